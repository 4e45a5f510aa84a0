//! The OpenAI Responses API, as Codex uses it.
//!
//! A tool in a namespace is named `namespace.tool` here. Codex's default model reaches MCP tools
//! by writing JavaScript for the `exec` tool, whose description declares them.

use regex_lite::Regex;
use serde_json::{Value, json};

use super::script::{Content, Reply};
use super::wire::{Body, Wire, items, name, new_id};

pub struct Responses;

impl Wire for Responses {
    fn offered_tools(&self, request: &Value) -> Vec<String> {
        let added = items(&request["input"]).flat_map(|item| items(&item["tools"]));
        let tools = items(&request["tools"]).chain(added);
        tools.flat_map(names_within).collect()
    }

    fn encode(&self, request: &Value, reply: &Reply) -> Body {
        let item = match &reply.content {
            Content::Text(text) => json!({
                "type": "message", "id": new_id("msg"), "role": "assistant",
                "content": [{"type": "output_text", "text": text, "annotations": []}],
            }),
            Content::Call { tool, arguments } => call(tool, arguments),
        };
        let tokens = reply.input_tokens;
        let response = json!({
            "id": new_id("resp"), "model": request["model"], "status": "completed", "output": [item],
            "usage": {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1},
        });
        Body::events(&[
            json!({"type": "response.created", "response": {"id": response["id"]}}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
            json!({"type": "response.completed", "response": response}),
        ])
    }
}

fn names_within(tool: &Value) -> Vec<String> {
    let own_name = name(tool).unwrap_or_default();
    if tool["type"] == "namespace" {
        let inner = items(&tool["tools"]).flat_map(names_within);
        return inner.map(|name| format!("{own_name}.{name}")).collect();
    }
    let mut names = vec![own_name];
    if tool["name"] == "exec" {
        let declaration =
            Regex::new(r"(mcp__\w+|apply_patch|exec_command)\((?:args|input)").unwrap();
        let declared = declaration.captures_iter(tool["description"].as_str().unwrap_or_default());
        names.extend(declared.map(|found| found[1].to_owned()));
    }
    names
}

fn call(tool: &str, arguments: &Value) -> Value {
    let (namespace, name) = tool.rsplit_once('.').unzip();
    let name = name.unwrap_or(tool);
    let run = |script: &str| {
        json!({
            "type": "custom_tool_call", "call_id": new_id("call"), "namespace": namespace,
            "name": "exec", "input": script,
        })
    };
    if name == "exec" {
        run(arguments.as_str().expect("a script"))
    } else if name.starts_with("mcp__") || ["apply_patch", "exec_command"].contains(&name) {
        run(&format!("text(await tools.{name}({arguments}))"))
    } else {
        json!({
            "type": "function_call", "call_id": new_id("call"), "namespace": namespace,
            "name": name, "arguments": arguments.to_string(),
        })
    }
}
