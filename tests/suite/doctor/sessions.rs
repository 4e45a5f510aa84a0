//! What doctor reads out of an agent's own transcripts.

use serde_json::{Value, json};

use super::Machine;

const BLOCK: &str = "<mnemo-note>Use mnemo.</mnemo-note>";

/// Writes a session in `folder`, in which the agent records that a hook gave its model `text`.
fn write_session(machine: &Machine, agent: &str, id: &str, folder: &str, text: &str) {
    let cwd = machine.path(folder);
    let (file, head, given): (_, Value, Value) = match agent {
        "claudecode" => (
            format!(".claude/projects/shop/{id}.jsonl"),
            // That a hook answered is not that the model was told.
            json!({ "sessionId": id, "cwd": cwd, "attachment": { "type": "hook_success", "stdout": BLOCK } }),
            json!({ "attachment": { "type": "hook_additional_context", "content": [text] } }),
        ),
        "codex" => (
            format!(".codex/sessions/2027/rollout-{id}.jsonl"),
            json!({ "payload": { "id": id, "cwd": cwd } }),
            json!({ "payload": { "role": "developer", "content": [{ "text": text }] } }),
        ),
        "gemini" => (
            format!(".gemini/tmp/shop/chats/session-{id}.jsonl"),
            json!({ "sessionId": id, "projectHash": cwd }),
            json!({ "type": "user", "content": [{ "text": text.replace('<', "&lt;") }] }),
        ),
        "pi" => (
            format!(".pi/agent/sessions/shop/{id}.jsonl"),
            json!({ "id": id, "cwd": cwd }),
            json!({ "message": { "role": "system", "sections": { "mnemo": text } } }),
        ),
        _ => (
            format!(".copilot/session-state/{id}/events.jsonl"),
            json!({ "data": { "sessionId": id, "context": { "cwd": cwd } } }),
            json!({ "type": "hook.end", "data": { "output": { "additionalContext": text } } }),
        ),
    };
    machine.write(file, format!("{head}\n{{torn\n{given}\n"));
}

#[test]
fn the_block_is_found_and_sessions_without_hooks_are_a_warning() {
    for agent in ["claudecode", "codex", "gemini", "pi", "copilot"] {
        let machine = Machine::with(agent);
        write_session(&machine, agent, "one", "shop", "See ~/.agents/skills/mnemo-memory.");
        assert_eq!(machine.faults("doctor"), "warning hooks.silent", "{agent}");
        write_session(&machine, agent, "one", "shop", BLOCK);
        machine.run("doctor").ok().says("holds mnemo's block").says("All is well");
    }
}

#[test]
fn a_session_that_called_a_hook_but_shows_no_block_is_only_unconfirmed() {
    let machine = Machine::with("claudecode");
    let payload = json!({ "session_id": "one", "cwd": machine.path("shop") });
    let start = machine.run("hook claudecode session-start").env("MNEMO_TEST_NOW", "1700000000");
    start.stdin(payload.to_string()).ok();
    write_session(&machine, "claudecode", "one", "shop", "");
    machine.run("doctor").ok().says("does not confirm").says("All is well");

    // As after an upgrade of the agent that ends its hooks.
    let earlier = std::time::SystemTime::now();
    for id in ["two", "three"] {
        write_session(&machine, "claudecode", id, "shop", "");
        let file = machine.path(format!(".claude/projects/shop/{id}.jsonl"));
        crate::support::system::set_modified(&file, earlier + std::time::Duration::from_secs(5));
    }
    assert_eq!(machine.faults("doctor"), "warning hooks.silent");
}

#[test]
fn sessions_that_could_not_call_the_hooks_do_not_count() {
    let machine = Machine::new();
    machine.repo("other");
    write_session(&machine, "claudecode", "before", "shop", "");
    machine.ok("init --global --agent=claudecode");
    write_session(&machine, "claudecode", "elsewhere", "other", "");
    assert_eq!(machine.faults("doctor"), "");

    machine.ok("setup claudecode --hooks none");
    write_session(&machine, "claudecode", "unhooked", "shop", "");
    assert_eq!(machine.faults("doctor"), "");
}
