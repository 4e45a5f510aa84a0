//! JSON-RPC on standard input and output. `rmcp`'s own transport passes over a line that is not
//! strictly JSON, so that its sender waits for ever, and takes no batch.

use std::collections::VecDeque;
use std::io::{self, BufRead, Read, Write};
use std::thread::{self, JoinHandle};

use regex_lite::Regex;
use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::base::fs::MB;
use crate::base::text;

const LINE_LIMIT: u64 = 16 * MB;
/// How much of each end of a longer line is searched for its id.
const EDGE: usize = 256;

/// A line's value, or the error that answers it.
type Incoming = Result<Value, Value>;

pub struct Wire {
    input: mpsc::Receiver<Incoming>,
    output: mpsc::UnboundedSender<Value>,
    unread: VecDeque<ClientJsonRpcMessage>,
    batches: Vec<Batch>,
    /// The ids of the tool calls under way. The end of the input waits for them.
    calls: Vec<Value>,
}

/// The answers to a batch go out together.
#[derive(Default)]
struct Batch {
    awaited: Vec<Value>,
    answers: Vec<Value>,
}

impl Wire {
    /// The thread ends once the wire is dropped and all is written.
    pub fn open() -> io::Result<(Wire, JoinHandle<()>)> {
        let (lines, input) = mpsc::channel(1);
        thread::Builder::new().spawn(move || {
            while let Ok(Some(line)) = read_line(&mut io::stdin().lock())
                && lines.blocking_send(line).is_ok()
            {}
        })?;
        let (output, mut answers) = mpsc::unbounded_channel::<Value>();
        let writer = thread::Builder::new().spawn(move || {
            while let Some(answer) = answers.blocking_recv()
                && io::stdout().write_all(format!("{answer}\n").as_bytes()).is_ok()
            {}
        })?;
        let (unread, batches, calls) = Default::default();
        Ok((Wire { input, output, unread, batches, calls }, writer))
    }

    fn write(&self, message: Value) {
        // If no one listens, the input is about to end too.
        let _ = self.output.send(message);
    }

    fn take_line(&mut self, line: Incoming) {
        let answer = match line {
            Ok(Value::Array(messages)) if !messages.is_empty() => return self.take_batch(messages),
            Ok(message) => self.take_message(&message).err(),
            Err(answer) => Some(answer),
        };
        if let Some(answer) = answer {
            self.write(answer);
        }
    }

    fn take_batch(&mut self, messages: Vec<Value>) {
        let mut batch = Batch::default();
        for message in messages {
            match self.take_message(&message) {
                Ok(id) => batch.awaited.extend(id),
                Err(answer) => batch.answers.push(answer),
            }
        }
        self.batches.push(batch);
        self.write_finished_batches();
    }

    /// Returns a request's id, or the error that answers the message.
    fn take_message(&mut self, message: &Value) -> Result<Option<Value>, Value> {
        let id = &message["id"];
        match serde_json::from_value(message.clone()) {
            Ok(request @ ClientJsonRpcMessage::Request(_)) => {
                if message["method"] == "tools/call" && !self.calls.contains(id) {
                    self.calls.push(id.clone());
                }
                self.unread.push_back(request);
                return Ok(Some(id.clone()));
            }
            Ok(other) => self.unread.push_back(other),
            Err(_) if id.is_null() && message["method"].is_string() => {}
            Err(_) => return Err(error(id, ErrorCode::INVALID_REQUEST, "not a valid request")),
        }
        if message["method"] == "notifications/cancelled" {
            self.settle(&message["params"]["requestId"], None);
        }
        Ok(None)
    }

    /// Ends a request. One that was cancelled has no answer.
    fn settle(&mut self, id: &Value, answer: Option<Value>) {
        self.calls.retain(|call| call != id);
        if let Some(batch) = self.batches.iter_mut().find(|batch| batch.awaited.contains(id)) {
            batch.awaited.retain(|awaited| awaited != id);
            batch.answers.extend(answer);
            self.write_finished_batches();
        } else if let Some(answer) = answer {
            self.write(answer);
        }
    }

    fn write_finished_batches(&mut self) {
        for batch in std::mem::take(&mut self.batches) {
            if !batch.awaited.is_empty() {
                self.batches.push(batch);
            } else if !batch.answers.is_empty() {
                self.write(batch.answers.into());
            }
        }
    }
}

impl Transport<RoleServer> for Wire {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let message = json!(message);
        match message.get("method") {
            Some(_) => self.write(message),
            None => self.settle(&message["id"].clone(), Some(message)),
        }
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while self.unread.is_empty() {
            match self.input.recv().await {
                Some(line) => self.take_line(line),
                None if self.calls.is_empty() => return None,
                // `rmcp` drops this wait to send an answer, and then asks again.
                None => std::future::pending().await,
            }
        }
        self.unread.pop_front()
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The next line that is not blank.
fn read_line(input: &mut impl BufRead) -> io::Result<Option<Incoming>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        if input.take(LINE_LIMIT + 1).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
    }
    if line.len() as u64 > LINE_LIMIT {
        let (id, message) = (skip_long_line(input, line)?, "the line is longer than 16 MB");
        return Ok(Some(Err(error(&id, ErrorCode::INVALID_REQUEST, message))));
    }
    let not_json = |_| error(&Value::Null, ErrorCode::PARSE_ERROR, "the line is not JSON");
    Ok(Some(text::agents_json(&line).map_err(not_json)))
}

/// Returns the request's id, which clients put before or after its parameters.
fn skip_long_line(input: &mut impl BufRead, mut line: Vec<u8>) -> io::Result<Value> {
    let first = id_in(line.get(..EDGE).unwrap_or(&line), r#"^\s*\{[^{]*"id"\s*:\s*(\d+|"[^"]*")"#);
    loop {
        line.drain(..line.len().saturating_sub(EDGE));
        if line.ends_with(b"\n") || input.take(MB).read_until(b'\n', &mut line)? == 0 {
            let last = || id_in(&line, r#""id"\s*:\s*(\d+|"[^"]*")[^}]*\}\s*$"#);
            return Ok(first.or_else(last).unwrap_or_default());
        }
    }
}

fn id_in(edge: &[u8], pattern: &str) -> Option<Value> {
    let edge = String::from_utf8_lossy(edge);
    Regex::new(pattern).ok()?.captures(&edge)?.get(1)?.as_str().parse().ok()
}

fn error(id: &Value, code: ErrorCode, message: &str) -> Value {
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } })
}
