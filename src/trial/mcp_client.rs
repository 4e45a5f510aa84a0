//! An MCP handshake, as an agent makes it.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use crate::base::process::{Process};
use crate::package::kinds::permissions::TOOLS;

/// Says what the server did.
pub fn try_out(command: Command) -> Result<String> {
    let tools = list_tools(command, &str::to_owned)?;
    match TOOLS.iter().find(|name| !tools.iter().any(|tool| tool == *name)) {
        Some(name) => bail!("it does not offer {name}"),
        None => Ok(format!("starts and lists {} tools", tools.len())),
    }
}

/// `hide` goes over whatever an error quotes of the server's output.
pub fn list_tools(command: Command, hide: &dyn Fn(&str) -> String) -> Result<Vec<String>> {
    let mut server = Process::start(command)?.hiding(hide);
    let answer = greet(&mut server)?;
    if answer["capabilities"]
        .as_object()
        .is_some_and(|it| !it.is_empty() && !it.contains_key("tools"))
    {
        return Ok(Vec::new());
    }
    let listed = ask(&mut server, 2, "tools/list", json!({}))?;
    let tools = listed["tools"].as_array().context("it lists no tools")?;
    Ok(tools.iter().filter_map(|tool| tool["name"].as_str()).map(String::from).collect())
}

/// Gives the text of the tool's answer.
pub fn call_tool(command: Command, name: &str, arguments: &Value) -> Result<String> {
    let mut server = Process::start(command)?;
    greet(&mut server)?;
    let answer =
        ask(&mut server, 2, "tools/call", json!({ "name": name, "arguments": arguments }))?;
    let text = answer["content"][0]["text"].as_str().context("its answer holds no text")?;
    ensure!(answer["isError"] != true, "it refused {name}: {text}");
    server.finish()?;
    Ok(text.into())
}

fn greet(server: &mut Process) -> Result<Value> {
    let client = json!({ "name": "mnemo-doctor", "version": env!("CARGO_PKG_VERSION") });
    let hello =
        json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let answer = ask(server, 1, "initialize", hello)?;
    server.send(&json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
    Ok(answer)
}

fn ask(server: &mut Process, id: u32, method: &str, params: Value) -> Result<Value> {
    server.send(&json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }));
    while let Some(line) = server.line()? {
        let message: Value =
            serde_json::from_str(&line).ok().context("it printed something other than JSON")?;
        if message["id"] == id && message["method"].is_null() {
            return message
                .get("result")
                .cloned()
                .with_context(|| format!("it refused `{method}`"));
        }
    }
    server.finish()?;
    bail!("it ended without answering `{method}`")
}
