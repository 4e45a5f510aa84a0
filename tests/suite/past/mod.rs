//! `mnemo import` of what other programs wrote: transcripts, memory files and databases.

mod changed_notes;
mod meaning;
mod notes;
mod page;
mod privacy;
mod repositories;
mod tools;
mod transcripts;

use std::path::Path;

use serde_json::{Value, json};

use crate::support::shop::Shop;

/// Five days before the shop's clock.
const RECENT: &str = "2027-01-10T08:00:00Z";

fn lines(rows: &[Value]) -> String {
    rows.iter().map(|row| format!("{row}\n")).collect()
}

fn slug(folder: &Path) -> String {
    folder.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

/// Claude Code's rows for these texts, said by the user and the model by turns.
fn claude_rows(id: &str, folder: &Path, time: &str, texts: &[&str]) -> String {
    let row = |(index, text): (usize, &&str)| {
        json!({
            "type": (["user", "assistant"][index % 2]), "sessionId": id, "cwd": folder,
            "gitBranch": "main", "timestamp": time,
            "message": {"content": [{"type": "text", "text": text}]},
        })
    };
    lines(&texts.iter().enumerate().map(row).collect::<Vec<_>>())
}

impl Shop {
    /// Writes a session of Claude Code's that began in this folder, and returns its file.
    fn claude_session(&self, id: &str, folder: &str, texts: &[&str]) -> String {
        let folder = self.0.path(folder);
        let file = format!(".claude/projects/{}/{id}.jsonl", slug(&folder));
        let rows = claude_rows(id, &folder, RECENT, texts);
        self.0.write(&file, format!("{{\"type\":\"queue-operation\"}}\n{rows}"));
        file
    }

    fn import_past(&self) -> Value {
        self.run("import --from-agents --json").ok().json()
    }

    /// Each turn as `agent session role: text`.
    fn turns(&self) -> Vec<String> {
        let sql = "SELECT agent || ' ' || s.id || ' ' || role || ': ' || content
                   FROM turns t JOIN sessions s ON key = session ORDER BY t.id";
        let db = self.database();
        let mut statement = db.prepare(sql).unwrap();
        statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    /// Each live memory as `agent, type, title: content`, sorted.
    fn memories(&self) -> Vec<String> {
        let list = self.run("list --json --limit 100").ok().json();
        let line = |memory: &Value| {
            let [agent, kind, title, content] =
                ["agent", "type", "title", "content"].map(|it| memory[it].as_str().unwrap());
            format!("{agent}, {kind}, {title}: {content}")
        };
        let mut lines: Vec<_> = list.as_array().unwrap().iter().map(line).collect();
        lines.sort();
        lines
    }

    fn event(&self, call: &str, id: &str, mut payload: Value) -> crate::support::sandbox::Run<'_> {
        payload["session_id"] = id.into();
        payload["cwd"] = json!(self.0.path("shop"));
        self.run(&format!("hook {call}")).stdin(payload.to_string())
    }

    fn sqlite(&self, path: &str, sql: &str) -> rusqlite::Connection {
        self.0.write(path, "");
        let db = rusqlite::Connection::open(self.0.path(path)).unwrap();
        db.execute_batch(&sql.replace("$HOME", self.0.home.to_str().unwrap())).unwrap();
        db
    }
}
