//! What is the user's and what is not, in every agent's transcript, imported or captured.

use serde_json::{Value, json};

use super::{RECENT, lines, slug};
use crate::support::shop::Shop;

const REFUSAL: &str = "The user doesn't want to proceed with this tool use. The tool use was rejected. \
    To tell you how to proceed, the user said:\n";

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

fn claude(kind: &str, content: Value) -> Value {
    json!({"type": kind, "message": {"content": content}})
}

fn tool_result(is_error: bool, content: Value) -> Value {
    claude("user", json!([{"type": "tool_result", "is_error": is_error, "content": content}]))
}

/// One turn of Claude Code's, and what is kept of it.
fn claude_turn() -> (Vec<Value>, [&'static str; 7]) {
    let queued = |prompt: &str, mode: &str, origin: &str| {
        let attachment = json!({"type": "queued_command", "prompt": prompt, "commandMode": mode, "origin": {"kind": origin}});
        json!({"type": "attachment", "attachment": attachment})
    };
    let command = "<command-message>fix</command-message>\n<command-name>/fix</command-name>\n<command-args>the totals</command-args>";
    let answer = r#"User has answered your questions: "Which?"="Cents". You can now continue."#;
    let rows = vec![
        claude("user", json!(command)),
        claude(
            "assistant",
            json!([{"type": "text", "text": "Look."}, {"type": "tool_use", "name": "ExitPlanMode", "input": {"plan": "1. Round"}}]),
        ),
        tool_result(true, text(&format!("{REFUSAL}No packages, <private>zebra</private>"))),
        tool_result(false, json!(format!("{REFUSAL}Zebra"))),
        tool_result(true, json!(format!("grep: {REFUSAL}Zebra"))),
        tool_result(false, json!(answer)),
        queued("Mind the tests", "prompt", "human"),
        queued("Zebra", "prompt", "peer"),
        queued("Zebra", "task-notification", "human"),
        claude("assistant", text("Done now.")),
    ];
    let kept = [
        "user: /fix the totals",
        "assistant: Look.",
        "assistant: 1. Round",
        "user: No packages, [redacted]",
        r#"user: "Which?"="Cents""#,
        "user: Mind the tests",
        "assistant: Done now.",
    ];
    (rows, kept)
}

impl Shop {
    /// Writes these rows with every agent's way to name the session, its folder and its time.
    fn transcript(&self, file: &str, id: &str, rows: &[Value]) {
        let cwd = self.0.path("shop");
        let head = json!({"id": id, "sessionId": id, "cwd": cwd, "timestamp": RECENT,
            "payload": {"id": id, "cwd": cwd}, "data": {"sessionId": id, "context": {"cwd": cwd}}});
        self.0.write(file.replace("SLUG", &slug(&cwd)), lines(&[&[head], rows].concat()));
    }

    fn words(&self) -> Vec<String> {
        self.turns().iter().map(|turn| turn.splitn(3, ' ').last().unwrap().into()).collect()
    }
}

#[test]
fn an_import_keeps_the_users_words_and_plans_and_nothing_that_was_inserted() {
    let codex = |item| json!({"type": "event_msg", "payload": {"item": item}});
    let asked = |prompt| codex(json!({"type": "UserMessage", "content": text(prompt)}));
    let (claude_rows, claude_kept) = claude_turn();
    let cases: [(&str, Vec<Value>, &[&str]); 7] = [
        (".claude/projects/SLUG/a.jsonl", claude_rows, &claude_kept),
        (
            ".codex/sessions/rollout-a.jsonl",
            vec![
                asked(
                    "# Context from my IDE setup:\n\n## Open tabs:\n- a.rs\n\n## My request for Codex:\nAsk\n",
                ),
                codex(json!({"type": "Plan", "text": "1. Round"})),
                asked(
                    "\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nLook",
                ),
                asked("# Mine\n\n## My request:\nAll of it"),
            ],
            &[
                "user: Ask",
                "assistant: 1. Round",
                "user: Look",
                "user: # Mine\n\n## My request:\nAll of it",
            ],
        ),
        (
            ".copilot/session-state/a/events.jsonl",
            vec![
                json!({"type": "assistant.message", "data": {"content": "", "toolRequests": [{"name": "exit_plan_mode", "arguments": {"summary": "1. Round"}}]}}),
                json!({"type": "tool.execution_complete", "data": {"error": {"message": "The user rejected this tool call. User feedback: No"}}}),
                json!({"type": "tool.execution_complete", "data": {"result": {"content": "Zebra"}}}),
            ],
            &["assistant: 1. Round", "user: No"],
        ),
        (
            ".cursor/projects/SLUG/agent-transcripts/a.jsonl",
            vec![
                json!({"role": "assistant", "message": {"content": [{"name": "CreatePlan", "input": {"plan": "1. Round"}}]}}),
            ],
            &["assistant: 1. Round"],
        ),
        (
            ".gemini/tmp/shop/chats/session-a.jsonl",
            vec![
                json!({"type": "user", "content": text("Here is the user's editor context as a JSON object. For you.\n```json\n{}\n```")}),
                json!({"type": "user", "content": text("Read @a\n--- Content from referenced files ---\nZebra")}),
                json!({"type": "gemini", "toolCalls": [{"name": "exit_plan_mode", "resultDisplay": "Feedback: No"}, {"name": "cat", "resultDisplay": "Feedback: Zebra"}]}),
                json!({"type": "user", "content": text("User steering update:\n<user_input>\nStop\n</user_input>\nInternal instruction: Zebra")}),
            ],
            &["user: Read @a", "user: No", "user: Stop"],
        ),
        (
            ".pi/agent/sessions/shop/a.jsonl",
            vec![
                json!({"message": {"role": "user", "content": text("<skill name=\"a\" location=\"b\">\nZebra\n</skill>\n\nAsk")}}),
            ],
            &["user: Ask"],
        ),
        (
            ".qwen/projects/shop/chats/a.jsonl",
            vec![
                json!({"type": "system", "subtype": "slash_command", "systemPayload": {"rawCommand": "/fix it", "sentToModel": true}}),
                json!({"type": "assistant", "message": {"parts": [{"functionCall": {"name": "exit_plan_mode", "args": {"plan": "1. Round"}}}]}}),
                json!({"type": "user", "subtype": "mid_turn_user_message", "provenance": "real_user",
                    "message": {"parts": text("\n[User message received during tool execution]: Stop")}}),
            ],
            &["user: /fix it", "assistant: 1. Round", "user: Stop"],
        ),
    ];
    for (file, rows, kept) in cases {
        let shop = Shop::new();
        shop.0.write(".gemini/tmp/shop/.project_root", shop.0.path("shop").to_str().unwrap());
        shop.transcript(file, "a", &rows);
        shop.import_past();
        assert_eq!(shop.words(), kept, "{file}");
    }
}

#[test]
fn hooks_keep_the_same_whether_or_not_the_turn_ends() {
    for last in ["stop", "prompt"] {
        let (shop, (rows, kept), file) =
            (Shop::new(), claude_turn(), ".claude/projects/SLUG/a.jsonl");
        let path = shop.0.path(file.replace("SLUG", &slug(&shop.0.path("shop"))));
        let send = |moment: &str, prompt: &str| {
            let payload = json!({"transcript_path": path, "prompt": prompt});
            shop.event(&format!("claudecode {moment}"), "a", payload).ok();
        };
        send("prompt", "/fix the totals");
        shop.transcript(file, "a", &rows);
        send(last, "");
        send("session-end", "");
        assert_eq!(shop.words(), kept, "{last}");
        assert_eq!(shop.import_past()["history"], 0);
    }
}

#[test]
fn a_plugin_reports_what_was_said_within_a_turn_at_its_end() {
    for agent in ["opencode", "pi"] {
        let shop = Shop::new();
        shop.event(&format!("{agent} prompt"), "a", json!({"prompt": "Ask"})).ok();
        let turn = json!({"prompt": "Ask", "interjections": [{"text": " No"}], "last_assistant_message": "Answer"});
        shop.event(&format!("{agent} stop"), "a", turn).ok();
        assert_eq!(shop.words(), ["user: Ask", "user: No", "assistant: Answer"], "{agent}");
    }
}

#[test]
fn a_fork_brings_back_nothing_that_was_said_within_an_erased_turn() {
    let (shop, (rows, _)) = (Shop::new(), claude_turn());
    shop.event("claudecode prompt", "a", json!({"prompt": "/fix the totals"})).ok();
    shop.run("forget --session a --hard").ok();
    shop.transcript(
        ".claude/projects/SLUG/b.jsonl",
        "b",
        &[rows, vec![claude("user", json!("Mine"))]].concat(),
    );
    shop.import_past();
    assert_eq!(shop.words(), ["user: Mine"]);
}

#[test]
fn opencode_is_read_from_the_tables_of_both_versions() {
    let shop = Shop::new();
    let refusal =
        "The user rejected permission to use this specific tool call with the following feedback:";
    let sql = r#"
        CREATE TABLE session (id, directory, parent_id);
        CREATE TABLE message (id, session_id, time_created, data);
        CREATE TABLE part (id, message_id, data);
        INSERT INTO session VALUES ('copied', '$HOME/shop', NULL), ('old', '$HOME/shop', NULL);
        INSERT INTO message VALUES (1, 'copied', 1799900000000, '{"role": "user"}'), (2, 'old', 1799900000000, '{"role": "assistant"}');
        INSERT INTO part VALUES (1, 1, '{"type": "text", "text": "Ask"}'),
          (2, 2, '{"type": "tool", "state": {"error": "REFUSAL Never"}}'),
          (3, 2, '{"type": "tool", "tool": "bash", "state": {"output": "REFUSAL Zebra"}}');
        CREATE TABLE session_v2 (id, directory, parent_id);
        CREATE TABLE session_message (session_id, type, seq, time_created, data);
        INSERT INTO session_v2 VALUES ('copied', '$HOME/shop', NULL), ('sub', '$HOME/shop', 'copied');
        INSERT INTO session_message VALUES ('copied', 'user', 1, 1799900000000, '{"text": "Ask"}'),
          ('copied', 'synthetic', 2, 1799900000000, '{"text": "Zebra"}'), ('copied', 'user', 3, 0, 'torn'),
          ('copied', 'assistant', 4, 1799900000000, '{"content": [{"type": "reasoning", "text": "Zebra"}, "odd",
            {"type": "text", "text": "Answer"}, {"type": "tool", "state": {"error": {"message": "REFUSAL No"}}}]}'),
          ('sub', 'user', 1, 1799900000000, '{"text": "Zebra"}');"#;
    drop(shop.sqlite(".local/share/opencode/opencode.db", &sql.replace("REFUSAL", refusal)));

    let report = shop.import_past();

    assert_eq!(shop.words(), ["user: Ask", "assistant: Answer", "user: No", "user: Never"]);
    assert_eq!([&report["history"], &report["problems"]], [&json!(4), &json!([])]);
}
