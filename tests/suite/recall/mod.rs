//! What the hooks bring to the model's mind. `docs/recall.md` describes the sets.

mod download;
mod no_model;
mod prompt;
#[cfg(feature = "real-model")]
mod real_model;
mod score;
mod start;

use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::shop::Shop;

/// One conversation with Claude Code in the shop.
struct Conversation<'a> {
    shop: &'a Shop,
    id: String,
    /// What the start hook gave the model.
    briefing: String,
}

impl Conversation<'_> {
    fn start(shop: &Shop, id: impl ToString) -> Conversation<'_> {
        let mut conversation = Conversation::resume(shop, id);
        conversation.briefing = conversation.send("session-start", json!({ "source": "startup" }));
        conversation
    }

    fn resume(shop: &Shop, id: impl ToString) -> Conversation<'_> {
        Conversation { shop, id: id.to_string(), briefing: String::new() }
    }

    /// What the prompt hook gives the model.
    fn ask(&self, prompt: &str) -> String {
        self.send("prompt", json!({ "prompt": prompt }))
    }

    fn send(&self, moment: &str, mut payload: Value) -> String {
        payload["session_id"] = json!(self.id);
        payload["cwd"] = json!(self.shop.0.path("shop"));
        let hook = self.shop.run(&format!("hook claudecode {moment}"));
        let output = hook.stdin(payload.to_string()).ok();
        if output.stdout.is_empty() {
            return String::new();
        }
        output.json()["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
    }
}

/// The numbers of the memories that a block names.
fn named(block: &str) -> Vec<i64> {
    let entries = block.lines().filter_map(|line| line.strip_prefix("- #"));
    entries.map(|entry| entry.split(' ').next().unwrap().parse().unwrap()).collect()
}

/// A shop, and the ids of so many conversations that began before it had these memories.
fn shop_with(
    conversations: usize,
    memories: impl IntoIterator<Item = Value>,
) -> (Shop, Vec<String>) {
    let shop = Shop::new();
    let ids = (0..conversations).map(|n| Conversation::start(&shop, n).id).collect();
    shop.load(memories);
    (shop, ids)
}

/// Notes of no lasting use, all of one day.
fn chores(count: usize) -> impl Iterator<Item = Value> {
    const JOBS: [&str; 4] = ["Renamed a helper", "Sorted imports", "Mended a typo", "Moved a test"];
    (0..count).map(|n| {
        let content = format!("Done in the module part{n}, after a request in the review.");
        json!({ "title": format!("{} in part{n}", JOBS[n % 4]), "content": content })
    })
}

fn call(shop: &Shop, tool: &str, arguments: Value) -> String {
    Client::start(shop.run("mcp")).call(tool, arguments).unwrap()
}

fn count(shop: &Shop, table: &str) -> i64 {
    let sql = format!("SELECT count(*) FROM {table}");
    shop.database().query_row(&sql, [], |row| row.get(0)).unwrap()
}

/// The ids of what doctor finds out about the model.
fn model_findings(shop: &Shop) -> Vec<String> {
    let report = shop.run("doctor --json").output().json();
    let ids = report["checks"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
    ids.filter(|id| id.starts_with("model.")).map(String::from).collect()
}
