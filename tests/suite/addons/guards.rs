//! Claude Code's hooks in other agents, and guards that are never off in silence.

use serde_json::{Value, json};

use super::{FILE, with_dotfiles};
use crate::support::sandbox::{Output, Sandbox};
use crate::support::scripts;

/// With one hook in Claude Code's settings, followed by these agents.
fn following(agents: &str, event: &str, matcher: &str, line: &str) -> Sandbox {
    let sandbox = with_dotfiles();
    let group = json!({ "matcher": matcher, "hooks": [{ "type": "command", "command": line }] });
    sandbox.write(".claude/settings.json", json!({ "hooks": { event: [group] } }).to_string());
    sandbox.mnemo(&format!("setup claudecode {agents}")).ok();
    sandbox.mnemo("follow claudecode").ok();
    sandbox
}

fn send(sandbox: &Sandbox, command: &str, mut payload: Value) -> Output {
    (payload["cwd"], payload["session_id"]) = (json!(sandbox.path("app")), "s".into());
    sandbox.mnemo(command).at("app").stdin(payload.to_string()).ok()
}

fn tool(name: &str, input: Value) -> Value {
    json!({ "tool_name": name, "tool_input": input })
}

fn ls() -> Value {
    tool("Bash", json!({ "command": "ls" }))
}

fn inputs(sandbox: &Sandbox) -> Vec<Value> {
    let lines = std::fs::read_to_string(sandbox.path("app/got")).unwrap_or_default();
    lines.lines().map(|line| serde_json::from_str(&sandbox.redact(line)).unwrap()).collect()
}

const RECORD: &str = "cat >> \"$CLAUDE_PROJECT_DIR\"/got";

#[test]
fn a_patch_of_three_files_is_three_edits_in_claude_codes_form() {
    let sandbox = following("codex gemini", "PostToolUse", "Edit|MultiEdit|Write", RECORD);
    let patch = "*** Begin Patch\n*** Add File: a.rs\n+x\n*** Update File: b.rs\n@@\n-y\n+z\n*** Delete File: c.rs\n*** End Patch";
    send(&sandbox, "hook codex after-tool", tool("apply_patch", json!({ "command": patch })));
    send(&sandbox, "hook codex after-tool", ls());
    send(
        &sandbox,
        "hook gemini after-tool",
        tool("write_file", json!({ "file_path": "d.rs", "content": "" })),
    );
    let got = inputs(&sandbox);
    assert_eq!(
        Value::from_iter(got.iter().map(|input| json!([input["tool_name"], input["tool_input"]]))),
        json!([
            ["Write", { "content": "x\n", "file_path": "$HOME/app/a.rs" }],
            ["Edit", { "old_string": "y\n", "new_string": "z\n", "file_path": "$HOME/app/b.rs" }],
            ["Edit", { "old_string": "", "new_string": "", "file_path": "$HOME/app/c.rs" }],
            ["Write", { "content": "", "file_path": "$HOME/app/d.rs" }],
        ])
    );
    assert_eq!(
        [&got[0]["hook_event_name"], &got[0]["session_id"], &got[0]["cwd"]],
        ["PostToolUse", "s", "$HOME/app"]
    );
}

#[test]
fn it_runs_once_also_in_an_agent_that_reads_claude_codes_hooks() {
    let sandbox = following("cursor codex", "PreToolUse", "Bash", RECORD);
    send(&sandbox, "hook claudecode before-tool", ls());
    send(
        &sandbox,
        "hook cursor before-shell",
        json!({ "workspace_roots": [sandbox.path("app")], "command": "ls" }),
    );
    assert_eq!(inputs(&sandbox).len(), 0);
    send(&sandbox, "hook codex before-tool", ls());
    assert_eq!(inputs(&sandbox).len(), 1);
}

#[test]
fn each_answer_is_given_in_the_agents_own_form() {
    let sandbox = following("gemini", "PreToolUse", "^Bash$", ". ./answer");
    let specific = |fields: &str| format!("echo '{{\"hookSpecificOutput\": {{{fields}}}}}'");
    let denial = |reason: &str| json!({ "decision": "deny", "reason": reason });
    let cases = [
        ("echo No. >&2; exit 2".into(), denial("No.")),
        (
            specific(r#""permissionDecision": "deny", "permissionDecisionReason": "No.""#),
            denial("No."),
        ),
        (r#"echo '{"decision": "block", "reason": "No."}'"#.into(), denial("No.")),
        (r#"echo '{"continue": false, "stopReason": "No."}'"#.into(), denial("No.")),
        (
            specific(r#""permissionDecision": "ask", "permissionDecisionReason": "Sure?""#),
            denial("This needs the user's approval: Sure?"),
        ),
        (specific(r#""permissionDecision": "allow""#), Value::Null),
        ("echo chatter".into(), Value::Null),
        (r#"echo '{"systemMessage": "Seen."}'"#.into(), json!({ "systemMessage": "Seen." })),
    ];
    let ask = || {
        send(
            &sandbox,
            "hook gemini before-tool",
            tool("run_shell_command", json!({ "command": "ls" })),
        )
        .stdout
    };
    for (answer, expected) in cases {
        sandbox.write("app/answer", &answer);
        assert_eq!(serde_json::from_str::<Value>(&ask()).unwrap_or_default(), expected, "{answer}");
    }
    // As in Claude Code, a failure lets the tool through.
    sandbox.write("app/answer", "exit 1");
    let reply = ask();
    assert!(
        reply.contains("systemMessage") && reply.contains("exit code 1") && !reply.contains("deny"),
        "{reply}"
    );
}

#[test]
fn a_slow_hook_speaks_beside_the_memory_and_a_held_prompt_is_not_stored() {
    let line = "if grep -q heron; then echo Held. >&2; exit 2; fi; sleep 1; echo From the hook.";
    let sandbox = following("codex", "UserPromptSubmit", "", line);
    sandbox.mnemo("save Ports").arg("The shop listens on 8443.").at("app").ok();
    send(&sandbox, "hook codex prompt", json!({ "prompt": "Hello" }))
        .says("From the hook.")
        .says("8443");
    let held = send(&sandbox, "hook codex prompt", json!({ "prompt": "The heron is a secret" }));
    assert_eq!(held.json(), json!({ "decision": "block", "reason": "Held." }));
    assert!(!sandbox.whole_tree().values().any(|text| text.contains("is a secret")));
}

#[test]
fn what_has_no_counterpart_is_named_and_names_outlast_their_neighbours() {
    let sandbox = with_dotfiles();
    let command = |line: &str| json!([{ "type": "command", "command": line }]);
    let mut settings = json!({ "hooks": {
        "Notification": [{ "hooks": command("notify-send hi") }],
        "PreToolUse": [
            { "matcher": "WebFetch", "hooks": command("~/bin/web.sh") },
            { "matcher": "Read|Grep", "hooks": command("python3 ~/bin/reads.py") },
            { "matcher": "Bash", "hooks": [{ "type": "prompt", "prompt": "Is it safe?" }] },
        ],
        "SessionStart": [{ "matcher": "compact", "hooks": command("cat notes") }],
        "Stop": [{ "hooks": command("make test") }],
    }});
    sandbox.write(".claude/settings.json", settings.to_string());
    sandbox.mnemo("setup claudecode codex opencode").ok();
    sandbox.mnemo("follow claudecode").ok();
    let grid = sandbox.mnemo("addons").ok().stdout;
    insta::assert_snapshot!(grid);
    settings["hooks"]["PreToolUse"].as_array_mut().unwrap().remove(0);
    sandbox.write(".claude/settings.json", settings.to_string());
    for part in sandbox.mnemo("addons --json").ok().json()["addons"].as_array().unwrap() {
        assert!(grid.contains(part["name"].as_str().unwrap()), "{part}");
    }
}

#[test]
fn a_declared_guard_holds_when_its_file_has_a_slip_and_ends_when_it_is_taken_out() {
    let sandbox = with_dotfiles();
    sandbox.mnemo("setup claudecode").ok();
    sandbox.mnemo("add hook guard --on before-shell -- bin/guard").ok();
    let good = sandbox.read(FILE);
    let denies = |command: &str| {
        let output = send(
            &sandbox,
            "run guard claudecode before-shell",
            tool("Bash", json!({ "command": command })),
        );
        output.stdout.contains("\"deny\"")
    };
    for slip in [
        format!("{good}\n[rules"),
        format!("{good}\npath = 'x'"),
        good.replace("[hooks.guard]", ""),
    ] {
        sandbox.write(FILE, &slip);
        assert!(denies("forbidden") && !denies("ls"), "{slip}");
    }
    send(&sandbox, "run guard claudecode before-shell", ls()).says("runs as it was last set up");
    sandbox.write(FILE, "");
    assert!(!denies("forbidden"));
}

#[test]
fn guards_before_a_read_and_an_edit_get_each_file() {
    let sandbox = with_dotfiles();
    scripts::install(
        &sandbox.path("bin/guard"),
        "if grep -q 'file_path\":\"[^\"]*secret'; then echo No. >&2; exit 2; fi",
    );
    sandbox.mnemo("setup codex gemini").ok();
    sandbox.mnemo("add hook reads --on before-read -- bin/guard").ok().says("left out of Codex");
    sandbox.mnemo("add hook edits --on before-edit -- bin/guard").ok();
    let read = |file: &str| {
        send(
            &sandbox,
            "run reads gemini before-read",
            tool("read_file", json!({ "file_path": file })),
        )
        .stdout
    };
    assert!(read("secret").contains("No.") && read("plain").is_empty());
    let patch = json!({ "command": "*** Add File: plain\n*** Add File: secret" });
    send(&sandbox, "run edits codex before-edit", tool("apply_patch", patch)).says("\"deny\"");
}

#[test]
fn a_lost_marker_is_told_once_and_init_restores_its_choices() {
    let sandbox = with_dotfiles();
    sandbox.mnemo("setup claudecode").ok();
    sandbox.mnemo("add hook guard --on before-shell --per-project -- bin/guard").ok();
    sandbox.mnemo("init --agent codex --private --no-project-rules --with guard").at("app").ok();
    let marker = sandbox.json("app/.mnemo");
    let guard = || {
        send(
            &sandbox,
            "run guard claudecode before-shell",
            tool("Bash", json!({ "command": "forbidden" })),
        )
        .stdout
    };
    let start = || send(&sandbox, "hook claudecode session-start", json!({})).stdout;
    for first in [&guard as &dyn Fn() -> String, &start] {
        std::fs::remove_file(sandbox.path("app/.mnemo")).unwrap();
        assert!(first().contains("has lost its marker"));
        assert_eq!([guard(), start()], ["", ""]);
        sandbox.mnemo("init --agent codex").at("app").ok();
        assert_eq!(sandbox.json("app/.mnemo"), marker);
        assert!(guard().contains("\"deny\""));
    }
    sandbox.mnemo("deinit --yes").at("app").ok();
    assert_eq!([guard(), start()], ["", ""]);
}

#[cfg(target_os = "linux")]
#[test]
fn a_hook_that_times_out_is_ended_with_its_children() {
    let sandbox = with_dotfiles();
    scripts::install(&sandbox.path("bin/guard"), "sh -c 'echo $$ > child; exec sleep 600'; true");
    sandbox.mnemo("add hook guard --on before-shell --timeout 2 -- bin/guard").ok();
    send(&sandbox, "run guard claudecode before-shell", ls()).says("ran past its timeout");
    let stat = format!("/proc/{}/stat", sandbox.read("app/child").trim());
    let has_ended = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        std::fs::read_to_string(&stat).map_or(true, |stat| stat.contains(") Z"))
    };
    assert!((0..200).any(has_ended));
}

#[cfg(unix)]
#[test]
fn a_guard_with_windows_line_endings_denies_and_names_them() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = with_dotfiles();
    sandbox.write(FILE, "[hooks.guard]\non = 'before-shell'\ncommand = ['~/guard']\n");
    for start in ["#!/bin/sh", "#!/usr/bin/env sh"] {
        sandbox.write("guard", format!("{start}\r\nexit 0\r\n"));
        std::fs::set_permissions(sandbox.path("guard"), PermissionsExt::from_mode(0o755)).unwrap();
        sandbox.mnemo("setup codex").ok();
        send(&sandbox, "run guard codex before-shell", ls()).says("\"deny\"").says("CRLF");
    }
}

#[test]
fn a_followed_hook_asks_for_no_trust_of_its_own() {
    let sandbox = following("codex", "Stop", "", "true");
    sandbox.mnemo("follow --stop claudecode").ok();
    let said = sandbox.mnemo("follow claudecode").ok().stdout;
    assert!(said.contains("1 wired") && !said.contains("trust stop-true"), "{said}");
}
