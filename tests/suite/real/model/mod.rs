//! A scripted model on loopback. The route of a request picks one of four wire formats.

mod anthropic;
mod gemini;
mod openai_chat;
mod openai_responses;
mod request;
mod script;
mod wire;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::{mem, thread};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

pub use request::Request;
pub use script::Reply;
use script::Script;
use wire::{Body, Wire};

/// Every test has a network of its own, so one port serves them all.
const ADDRESS: &str = "127.0.0.1:8642";

pub fn url() -> String {
    format!("http://{ADDRESS}")
}

pub struct Model(Arc<Mutex<State>>);

struct State {
    script: Script,
    turns: Vec<Request>,
    log: File,
}

impl Model {
    /// Serves until the test ends, writing each request to `log` as a line of JSON.
    pub fn start(log: &Path) -> Self {
        let server = Server::http(ADDRESS).unwrap();
        let state = Arc::new(Mutex::new(State {
            script: Script::default(),
            turns: Vec::new(),
            log: File::create(log).unwrap(),
        }));
        let model = Self(Arc::clone(&state));
        thread::spawn(move || {
            for request in server.incoming_requests() {
                serve(request, &state);
            }
        });
        model
    }

    /// Answers with `replies` while `agent` runs, and returns the conversation's requests.
    pub fn play(&self, replies: Vec<Reply>, agent: impl FnOnce()) -> Vec<Request> {
        self.0.lock().unwrap().script = Script::new(replies);
        agent();
        let mut state = self.0.lock().unwrap();
        state.script.assert_played();
        mem::take(&mut state.turns)
    }

    pub fn is_asked(&self) -> bool {
        !self.0.lock().unwrap().turns.is_empty()
    }

    /// Whether a conversation has begun, and every reply of its script is given.
    pub fn has_answered(&self) -> bool {
        self.is_asked() && self.0.lock().unwrap().script.is_played()
    }
}

fn serve(mut request: tiny_http::Request, state: &Mutex<State>) {
    let body = serde_json::from_reader(request.as_reader()).unwrap_or_default();
    let route = request.url().split('?').next().unwrap_or_default();
    let response = match state.lock().unwrap().answer(route, body) {
        Some(body) => Response::from_string(body.text)
            .with_status_code(body.status)
            .with_header(Header::from_bytes("content-type", body.content_type).unwrap()),
        None => Response::from_string("{}").with_status_code(404),
    };
    // An agent that exits does not wait for the answers to its side requests.
    request.respond(response).ok();
}

impl State {
    fn answer(&mut self, route: &str, body: Value) -> Option<Body> {
        let line = json!({"route": route, "body": body}).to_string();
        writeln!(self.log, "{line}").unwrap();

        let wire: &dyn Wire = match route.rsplit(['/', ':']).next()? {
            "messages" => &anthropic::Messages,
            "completions" => &openai_chat::Completions,
            "responses" => &openai_responses::Responses,
            "generateContent" => &gemini::GenerateContent { streamed: false },
            "streamGenerateContent" => &gemini::GenerateContent { streamed: true },
            "count_tokens" => return Some(Body::json(&json!({"input_tokens": 10}))),
            "countTokens" => return Some(Body::json(&json!({"totalTokens": 10}))),
            _ => return None,
        };
        let request = Request::new(&body, wire.offered_tools(&body));
        if request.is_side_request() {
            // Qwen Code wants these tags, and takes a summary of few tokens in for a failed one.
            // OpenCode 2 wants the heading.
            let summary =
                "<state_snapshot>A title or a summary.\n## Objective\nNone.</state_snapshot>";
            let summary = Reply::text(summary);
            return Some(wire.encode(&body, &summary.filling_the_context()));
        }
        let reply = self.script.reply_to(&request);
        self.turns.push(request);
        Some(if reply.is_rate_limit { Body::rate_limit() } else { wire.encode(&body, &reply) })
    }
}
