//! Talking to an MCP server, as an agent does.

use std::fmt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Serialize;
use serde_json::{Value, json};

use super::{TIMEOUT, output};
use crate::base::process::Process;

/// The revision that has no `initialize`.
const STATELESS: &str = "2026-07-28";
const MOST_PAGES: usize = 100;
/// In bytes. A banner is shorter.
const MOST_TEXT: usize = 64 * 1024;

pub struct Listing {
    pub tools: Vec<String>,
    /// It printed lines that are no messages. The protocol forbids that, and many agents skip them.
    pub printed_text: bool,
}

#[derive(Serialize)]
struct NextPage<'a> {
    cursor: &'a str,
}

/// The server ended before it had answered.
#[derive(Debug)]
pub struct Quit(String);

impl fmt::Display for Quit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// `hide` goes over whatever an error quotes of the server's output.
pub fn list_tools(
    command: Command,
    timeout: Duration,
    hide: &dyn Fn(&str) -> String,
) -> Result<Listing> {
    let (mut server, capabilities) = Server::start(command, timeout, hide)?;
    let has_tools =
        capabilities.as_object().is_none_or(|all| all.is_empty() || all.contains_key("tools"));
    let (mut tools, mut page) = (Vec::new(), json!({}));
    for _ in 0..if has_tools { MOST_PAGES } else { 0 } {
        let listed = server.ask("tools/list", page)?;
        let more = listed["tools"].as_array().context("it lists no tools")?;
        tools.extend(more.iter().filter_map(|tool| tool["name"].as_str()).map(String::from));
        match listed["nextCursor"].as_str() {
            None | Some("") => break,
            Some(cursor) => page = json!(NextPage { cursor }),
        }
    }
    Ok(Listing { tools, printed_text: server.text_bytes > 0 })
}

/// Gives the text of the tool's answer.
pub fn call_tool(command: Command, name: &str, arguments: &Value) -> Result<String> {
    let (mut server, _) = Server::start(command, TIMEOUT, &str::to_owned)?;
    let answer = server.ask("tools/call", json!({ "name": name, "arguments": arguments }))?;
    let text = answer["content"][0]["text"].as_str().context("its answer holds no text")?;
    ensure!(answer["isError"] != true, "it refused {name}: {text}");
    output(server.process.finish()?, server.hide)?;
    Ok(text.into())
}

struct Server<'a> {
    process: Process,
    hide: &'a dyn Fn(&str) -> String,
    last_id: u32,
    /// What each request says of the client, where no handshake has said it.
    meta: Option<Value>,
    text_bytes: usize,
}

impl<'a> Server<'a> {
    /// Also gives its capabilities. The handshake comes first, since an older server may not
    /// survive a method that it does not know.
    fn start(
        command: Command,
        timeout: Duration,
        hide: &'a dyn Fn(&str) -> String,
    ) -> Result<(Self, Value)> {
        let process = Process::start(command, timeout)?;
        let mut server = Server { process, hide, last_id: 0, meta: None, text_bytes: 0 };
        let client = json!({ "name": "mnemo-doctor", "version": env!("CARGO_PKG_VERSION") });
        let hello =
            json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let answer = if let Some(answer) = server.try_asking("initialize", hello)? {
            server.process.send(r#"{"jsonrpc":"2.0","method":"notifications/initialized"}"#);
            answer
        } else {
            server.meta = Some(json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS,
                "io.modelcontextprotocol/clientInfo": client,
                "io.modelcontextprotocol/clientCapabilities": {},
            }));
            let answer = server.try_asking("server/discover", json!({}))?;
            answer.context("it refused both `initialize` and `server/discover`")?
        };
        Ok((server, answer["capabilities"].clone()))
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value> {
        self.try_asking(method, params)?.with_context(|| format!("it refused `{method}`"))
    }

    /// `None` if it answers with an error.
    fn try_asking(&mut self, method: &str, mut params: Value) -> Result<Option<Value>> {
        if let Some(meta) = &self.meta {
            params["_meta"] = meta.clone();
        }
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params });
        self.process.send(&request.to_string());
        while let line @ [_, ..] = &self.process.line()?[..] {
            match serde_json::from_str::<Value>(&String::from_utf8_lossy(line)) {
                Ok(message) if message["id"] == id && message["method"].is_null() => {
                    return Ok(message.get("result").cloned());
                }
                Ok(_) => {}
                Err(_) => self.text_bytes += line.trim_ascii().len(),
            }
            ensure!(self.text_bytes <= MOST_TEXT, "it printed something other than JSON");
        }
        match output(self.process.finish()?, self.hide) {
            Ok(_) if self.text_bytes > 0 => bail!("it printed something other than JSON"),
            Ok(_) => Err(anyhow!(Quit(format!("it ended without answering `{method}`")))),
            Err(error) => Err(anyhow!(Quit(error.to_string()))),
        }
    }
}
