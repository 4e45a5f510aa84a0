//! Talking to an MCP server, as an agent does.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{TIMEOUT, output};
use crate::base::process::Process;

/// `hide` goes over whatever an error quotes of the server's output.
pub fn list_tools(command: Command, hide: &dyn Fn(&str) -> String) -> Result<Vec<String>> {
    let (mut server, capabilities) = Server::start(command, hide)?;
    if capabilities.as_object().is_some_and(|all| !all.is_empty() && !all.contains_key("tools")) {
        return Ok(Vec::new());
    }
    let listed = server.ask(2, "tools/list", json!({}))?;
    let tools = listed["tools"].as_array().context("it lists no tools")?;
    Ok(tools.iter().filter_map(|tool| tool["name"].as_str()).map(String::from).collect())
}

/// Gives the text of the tool's answer.
pub fn call_tool(command: Command, name: &str, arguments: &Value) -> Result<String> {
    let (mut server, _) = Server::start(command, &str::to_owned)?;
    let answer = server.ask(2, "tools/call", json!({ "name": name, "arguments": arguments }))?;
    let text = answer["content"][0]["text"].as_str().context("its answer holds no text")?;
    ensure!(answer["isError"] != true, "it refused {name}: {text}");
    output(server.process.finish()?, server.hide)?;
    Ok(text.into())
}

struct Server<'a> {
    process: Process,
    hide: &'a dyn Fn(&str) -> String,
}

impl<'a> Server<'a> {
    /// Also gives its capabilities.
    fn start(command: Command, hide: &'a dyn Fn(&str) -> String) -> Result<(Self, Value)> {
        let mut server = Server { process: Process::start(command, TIMEOUT)?, hide };
        let client = json!({ "name": "mnemo-doctor", "version": env!("CARGO_PKG_VERSION") });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let answer = server.ask(1, "initialize", hello)?;
        server.process.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
        Ok((server, answer["capabilities"].clone()))
    }

    fn ask(&mut self, id: u32, method: &str, params: Value) -> Result<Value> {
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.process.send(&request.to_string());
        while let line @ [_, ..] = &self.process.line()?[..] {
            let Ok(message) = serde_json::from_str::<Value>(&String::from_utf8_lossy(line)) else {
                bail!("it printed something other than JSON");
            };
            if message["id"] == id && message["method"].is_null() {
                return message.get("result").cloned().context(format!("it refused `{method}`"));
            }
        }
        output(self.process.finish()?, self.hide)?;
        bail!("it ended without answering `{method}`")
    }
}
