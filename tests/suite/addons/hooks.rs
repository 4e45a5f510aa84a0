//! One contract for a user's hook, in every dialect.

use serde_json::{Value, json};

use super::{FILE, with_dotfiles};
use crate::support::sandbox::{MNEMO, Output, Sandbox};
use crate::support::scripts;
use crate::support::system::{slashed, symlink};

fn send(sandbox: &Sandbox, agent: &str, event: &str, folder: &str, payload: &Value) -> Output {
    let payload = payload.to_string().replace("$DIR", &slashed(sandbox.path(folder)));
    sandbox.mnemo(&format!("run guard {agent} {event}")).at(folder).stdin(payload).output()
}

fn shell(command: &str) -> Value {
    json!({ "session_id": "s", "cwd": "$DIR", "tool_name": "Bash", "tool_input": { "command": command } })
}

#[test]
fn a_guard_denies_in_each_dialect_and_only_in_a_marked_project() {
    let (command, reason) = ("echo forbidden", "The heron says no.");
    let usual = |tool: &str| json!({ "session_id": "s", "cwd": "$DIR", "tool_name": tool, "tool_input": { "command": command } });
    let nested = json!({ "hookSpecificOutput": { "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason } });
    let copilot = |args: Value| json!({ "sessionId": "s", "cwd": "$DIR", "toolName": "bash", "toolArgs": args });
    let flat = json!({ "permissionDecision": "deny", "permissionDecisionReason": reason });
    let cases = [
        ("claudecode", usual("Bash"), nested.clone()),
        ("codex", usual("Bash"), nested.clone()),
        ("droid", usual("Execute"), nested),
        ("devin", usual("exec"), json!({ "decision": "block", "reason": reason })),
        ("qwen", usual("run_shell_command"), json!({ "decision": "block", "reason": reason })),
        ("gemini", usual("run_shell_command"), json!({ "decision": "deny", "reason": reason })),
        ("copilot", copilot(json!({ "command": command })), flat.clone()),
        ("copilot", copilot(json!({ "command": command }).to_string().into()), flat),
        ("opencode", usual("bash"), json!({ "deny": reason })),
        ("pi", usual("bash"), json!({ "deny": reason })),
        (
            "cursor",
            json!({ "conversation_id": "s", "workspace_roots": ["$DIR"], "command": command }),
            json!({ "permission": "deny", "user_message": reason, "agent_message": reason }),
        ),
        ("qoder", usual("Bash"), Value::Null),
        ("commandcode", usual("shell_command"), Value::Null),
        ("mastracode", usual("execute_command"), Value::Null),
        (
            "auggie",
            json!({ "conversation_id": "s", "workspace_roots": ["$DIR"], "tool_name": "launch-process", "tool_input": { "command": command } }),
            Value::Null,
        ),
        (
            "windsurf",
            json!({ "trajectory_id": "s", "tool_info": { "command_line": command } }),
            Value::Null,
        ),
    ];
    let sandbox = with_dotfiles();
    sandbox.repo("plain");
    sandbox.write("app/src/a", "");
    sandbox.mnemo("add hook guard --on before-shell -- bin/guard").ok();
    for (agent, payload, denial) in cases {
        let before = sandbox.whole_tree();
        let idle = send(&sandbox, agent, "before-shell", "plain", &payload);
        assert!(idle.code == 0 && matches!(idle.stdout.trim(), "" | "{}"), "{agent}: {idle:?}");
        assert!(sandbox.whole_tree() == before, "{agent}");

        let output = send(&sandbox, agent, "before-shell", "app/src", &payload);
        match denial {
            Value::Null => assert_eq!((output.code, output.stderr.trim()), (2, reason)),
            denial => assert_eq!((output.code, output.json()), (0, denial), "{agent}"),
        }
        let project = sandbox.path("app");
        let expected = json!({ "event": "before-shell", "agent": agent, "session": "s", "project": project, "command": command,
            "hook_event_name": "PreToolUse", "session_id": "s", "tool_name": "Bash", "tool_input": { "command": command } });
        let got = sandbox.json("bin/guard.got");
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(got[field], *value, "{agent}: {field}");
        }
        assert!(sandbox.read("bin/guard.folder").ends_with("/home/app\n"));
    }
}

#[test]
fn a_guard_that_fails_denies_unless_told_otherwise_and_doctor_remembers() {
    let cases = [
        ("echo hidden; echo hidden >&2; exit 1", "it ended with the exit code 1"),
        #[cfg(unix)]
        ("kill -9 $$", "a signal ended it"),
        ("exec sleep 600", "it ran past its timeout of 1 s"),
    ];
    let sandbox = with_dotfiles();
    sandbox.mnemo("setup copilot").ok();
    let payload = json!({ "cwd": "$DIR", "toolName": "bash", "toolArgs": { "command": "ls" } });
    let ask = |payload: &Value| send(&sandbox, "copilot", "before-shell", "app", payload);
    for (body, complaint) in cases {
        let timeout = if body.contains("sleep") { 1 } else { 60 };
        let declared = format!(
            "[hooks.guard]\non = 'before-shell'\ncommand = ['~/bin/guard']\ntimeout = {timeout}\n"
        );
        scripts::install(&sandbox.path("bin/guard"), body);
        sandbox.write(FILE, &declared);
        let output = ask(&payload);
        output.says(complaint).says("on_error");
        assert!(output.json()["permissionDecision"] == "deny" && !output.stdout.contains("hidden"));
        sandbox.write(FILE, declared + "on_error = 'allow'");
        let output = ask(&payload);
        assert_eq!((output.code, &*output.stdout, &*output.stderr), (0, "", ""));
        scripts::install(&sandbox.path("bin/guard"), "true");
        ask(&payload);
        sandbox.mnemo("doctor").ok().says(&format!("in copilot: {complaint}"));
    }
    assert!(!sandbox.read(sandbox.data_dir().join("hooks/log.jsonl")).contains("hidden"));
    sandbox.write(FILE, "[hooks.guard");
    for input in [payload.clone(), json!("torn")] {
        assert_eq!(ask(&input).json()["permissionDecision"], "deny");
    }
    let output = send(&sandbox, "copilot", "later", "app", &json!({}));
    assert_eq!((output.code, &*output.stdout), (0, ""));
}

#[test]
fn what_a_hook_prints_goes_to_the_model_and_grants_nothing() {
    let patch = "*** Begin Patch\n*** Add File: a.rs\n+x\n*** Update File: ../b.rs\n*** End Patch";
    let edit =
        json!({ "cwd": "$DIR", "tool_name": "apply_patch", "tool_input": { "command": patch } });
    let cases = [
        (
            "session-start",
            json!({ "cwd": "$DIR" }),
            "SessionStart",
            "event",
            json!("session-start"),
        ),
        (
            "prompt",
            json!({ "cwd": "$DIR", "prompt": "Hi" }),
            "UserPromptSubmit",
            "prompt",
            json!("Hi"),
        ),
        ("before-shell", shell("ls"), "PreToolUse", "command", json!("ls")),
        (
            "after-edit",
            edit,
            "PostToolUse",
            "files",
            json!(["$HOME/app/src/a.rs", "$HOME/app/b.rs"]),
        ),
        ("stop", json!({ "cwd": "$DIR" }), "", "event", json!("stop")),
    ];
    let sandbox = with_dotfiles();
    sandbox.write("app/src/a.rs", "");
    let said = r#"{"decision": "approve"} {event}"#;
    // What it leaves running holds its outputs open.
    scripts::install(
        &sandbox.path("bin/guard"),
        &format!("cat >\"$0.got\"; echo '{said}'; sleep 2 &"),
    );
    for (event, payload, name, field, value) in cases {
        sandbox.write(
            FILE,
            format!("[hooks.guard]\non = '{event}'\ncommand = ['~/bin/guard']\ntimeout = 60"),
        );
        let output = send(&sandbox, "codex", event, "app/src", &payload);
        let reply =
            json!({ "hookSpecificOutput": { "hookEventName": name, "additionalContext": said } });
        assert_eq!(
            output.stdout.trim(),
            if name.is_empty() { String::new() } else { reply.to_string() }
        );
        assert_eq!(
            sandbox.redact(&sandbox.json("bin/guard.got")[field].to_string()),
            value.to_string()
        );
    }
}

#[test]
fn a_hook_runs_only_for_its_tool_its_agent_and_the_projects_that_chose_it() {
    let sandbox = with_dotfiles();
    sandbox.mnemo("add hook guard --on before-shell --per-project -- bin/guard").ok();
    let denies = |payload: Value| {
        !send(&sandbox, "claudecode", "before-shell", "app", &payload).stdout.is_empty()
    };
    assert!(!denies(shell("forbidden")));
    sandbox.mnemo("init --with guard").at("app").ok();
    assert!(denies(shell("forbidden")) && !denies(shell("ls")));
    for (field, value) in [("tool_name", "mcp__db__query"), ("cursor_version", "3")] {
        let mut payload = shell("forbidden");
        payload[field] = value.into();
        assert!(!denies(payload), "{field}");
    }
}

#[test]
fn each_hook_is_a_handler_of_its_own_that_the_agent_waits_for() {
    let sandbox = with_dotfiles();
    sandbox.mnemo("setup antigravity claudecode gemini").ok();
    sandbox
        .mnemo("add hook one --on before-shell --timeout 30 -- x")
        .ok()
        .says("left out of Antigravity");
    sandbox.mnemo("add hook two --on before-shell -- x").ok();
    let group = |name: &str, timeout: u32| {
        let command = format!("$MNEMO run {name} claudecode before-shell");
        json!({ "matcher": "Bash|PowerShell", "hooks": [{ "type": "command", "command": command, "timeout": timeout }] })
    };
    let groups = sandbox.json(".claude/settings.json")["hooks"]["PreToolUse"].take();
    let groups = json!([groups[1], groups[2]]).to_string();
    assert_eq!(sandbox.redact(&groups), json!([group("one", 35), group("two", 15)]).to_string());
    let handler = &sandbox.json(".gemini/settings.json")["hooks"]["BeforeTool"][1]["hooks"][0];
    assert_eq!((&handler["name"], &handler["timeout"]), (&json!("one"), &json!(35_000)));
    assert!(!sandbox.read(".gemini/config/hooks.json").contains("PreToolUse"));
}

#[test]
fn a_missing_mnemo_denies_nothing_in_agents_that_deny_on_failure() {
    let sandbox = with_dotfiles();
    let program = sandbox.path("bin/mnemo");
    symlink(MNEMO, &program).unwrap();
    sandbox.mnemo("setup copilot gemini --mnemo-bin").arg(&program).ok();
    sandbox.mnemo("add hook guard --on before-shell -- bin/guard").ok();
    let command = json!({ "command": "echo forbidden" });
    let cases = [
        (
            ".copilot/hooks/guard.json",
            "/hooks/preToolUse/0/bash",
            json!({ "toolName": "bash", "toolArgs": command }),
        ),
        (
            ".gemini/settings.json",
            "/hooks/BeforeTool/1/hooks/0/command",
            json!({ "tool_name": "run_shell_command", "tool_input": command }),
        ),
    ];
    for is_installed in [true, false] {
        if !is_installed {
            std::fs::remove_file(&program).unwrap();
        }
        for (file, pointer, mut payload) in cases.clone() {
            payload["cwd"] = json!(sandbox.path("app"));
            let config = sandbox.json(file);
            let line = config.pointer(pointer).and_then(Value::as_str).unwrap();
            let output = sandbox.program("sh", "-c").arg(line).stdin(payload.to_string()).ok();
            assert_eq!(output.stdout.contains("deny"), is_installed, "{file}");
        }
    }
}
