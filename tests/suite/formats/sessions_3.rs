//! Version 3 of a conversation's state, with the marks of sessions and a folder's earlier tenant.

use serde_json::{Value, json};

use super::lay_out;
use crate::support::sandbox::{Run, Sandbox};

fn upgraded() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    lay_out(&sandbox, &serde_json::from_str(include_str!("3/sessions.json")).unwrap());
    sandbox
}

/// At the time of writing, since history expires.
fn run<'a>(sandbox: &'a Sandbox, args: &str) -> Run<'a> {
    sandbox.mnemo(args).at("app").env("MNEMO_TEST_NOW", "1800000000")
}

fn send(sandbox: &Sandbox, moment: &str, payload: Value) {
    run(sandbox, &format!("hook claudecode {moment}")).stdin(payload.to_string()).ok();
}

#[test]
fn the_state_keeps_its_waiting_turn_and_knows_its_secret() {
    let sandbox = upgraded();
    send(
        &sandbox,
        "stop",
        json!({"session_id": "first", "last_assistant_message": "A heron, Zq7wombat"}),
    );
    run(&sandbox, "search --history heron").ok().says("its new name").says("A heron, [redacted]");
}

#[test]
fn the_marks_and_the_tenants_still_keep_words_out() {
    let sandbox = upgraded();
    for (id, year, text) in [
        ("erased", 2027, "Hello."),
        ("fork", 2027, "We are buying Pelican Ltd."),
        ("strangers", 2021, "Hello."),
        ("ours", 2027, "Hello."),
    ] {
        let row = json!({"type": "user", "cwd": sandbox.path("app"),
            "timestamp": format!("{year}-01-10T08:00:00Z"), "message": {"content": text}});
        sandbox.write(format!(".claude/projects/app/{id}.jsonl"), row.to_string());
    }
    let report = run(&sandbox, "import --from-agents --json").ok().json();
    assert_eq!(
        ["history", "off_the_record", "withheld", "expired"].map(|name| &report[name]),
        [1, 1, 1, 0]
    );
    send(&sandbox, "post-compact", json!({"session_id": "private", "compact_summary": "Retold."}));
    assert_eq!(run(&sandbox, "list --json").ok().json(), json!([]));
}
