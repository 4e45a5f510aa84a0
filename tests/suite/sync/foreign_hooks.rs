//! Hooks that were written for Cursor or Gemini CLI, in Claude Code.

use serde_json::{Value, json};

use super::Repo;

/// It keeps its input, and answers with the file that its argument names.
const HOOK: &str =
    "cat >got.json; echo \"$CURSOR_PROJECT_DIR$GEMINI_PROJECT_DIR\" >folder.txt; cat \"$1\"\n";

fn with_hook(file: &str, config: Value, answer: Value) -> Repo {
    let repo = Repo::synced(
        "claudecode",
        &[(file, &config.to_string()), ("hook.sh", HOOK), ("answer.json", &answer.to_string())],
    );
    repo.run("trust --yes").ok();
    repo
}

#[test]
fn cursors_hooks_get_its_input_and_their_answers_count() {
    let tool = |name: &str, input: Value| json!({ "tool_name": name, "tool_input": input });
    let (shell, edit) = (
        tool("Bash", json!({ "command": "git push" })),
        tool("Edit", json!({ "file_path": "a.ts", "old_string": "x", "new_string": "y" })),
    );
    let denial =
        json!({ "permission": "deny", "user_message": "No.", "agent_message": "Not that." });
    // The event and its matcher; Claude Code's moment and payload; the answer; a field of the input; a part of the reply.
    let cases = [
        (
            "beforeShellExecution",
            "push|pull",
            "before-tool",
            &shell,
            &denial,
            Some(("/command", "git push")),
            r#""deny","permissionDecisionReason":"Not that.""#,
        ),
        ("beforeShellExecution", "^rm", "before-tool", &shell, &denial, None, ""),
        (
            "beforeShellExecution",
            "",
            "before-tool",
            &shell,
            &json!({ "permission": "allow" }),
            Some(("/conversation_id", "s")),
            "",
        ),
        (
            "beforeShellExecution",
            "",
            "before-tool",
            &shell,
            &json!({ "permission": "ask" }),
            Some(("/command", "git push")),
            r#""ask""#,
        ),
        (
            "preToolUse",
            "Shell",
            "before-tool",
            &shell,
            &denial,
            Some(("/tool_name", "Shell")),
            "Not that.",
        ),
        ("preToolUse", "Shell", "before-tool", &edit, &denial, None, ""),
        (
            "afterFileEdit",
            "",
            "after-tool",
            &edit,
            &json!({}),
            Some(("/edits/0/new_string", "y")),
            "",
        ),
        (
            "beforeSubmitPrompt",
            "",
            "prompt",
            &json!({ "prompt": "Hi." }),
            &json!({ "continue": false, "user_message": "Later." }),
            Some(("/prompt", "Hi.")),
            "Later.",
        ),
        (
            "sessionStart",
            "",
            "session-start",
            &json!({}),
            &json!({ "additional_context": "Mind the stork." }),
            Some(("/session_id", "s")),
            "Mind the stork.",
        ),
        (
            "stop",
            "",
            "stop",
            &json!({}),
            &json!({ "followup_message": "Test it." }),
            Some(("/status", "completed")),
            r#""block","reason":"Test it.""#,
        ),
        (
            "stop",
            "",
            "stop",
            &json!({ "stop_hook_active": true }),
            &json!({ "followup_message": "Test it." }),
            None,
            "",
        ),
    ];
    for (event, matcher, moment, payload, answer, field, expected) in cases {
        let config = json!({ "version": 1, "hooks": { event: [{ "command": "sh hook.sh answer.json", "matcher": matcher }] } });
        let repo = with_hook(".cursor/hooks.json", config, answer.clone());

        let reply = repo.hook(&format!("claudecode {moment}"), "app", "s", payload.clone());

        assert!(
            reply.contains(expected) && reply.is_empty() == expected.is_empty(),
            "{event}: {reply}"
        );
        assert_eq!(repo.has("got.json"), field.is_some(), "{event} {matcher}");
        if let Some((pointer, value)) = field {
            let input = repo.json("app/got.json");
            assert_eq!(
                (input.pointer(pointer), &input["hook_event_name"]),
                (Some(&json!(value)), &json!(event))
            );
            assert_eq!(input["workspace_roots"], json!([repo.path("app")]));
            assert!(repo.read("app/folder.txt").trim_end().ends_with("app"));
        }
    }
}

#[test]
fn a_hook_that_fails_closed_there_does_so_here() {
    for fails_closed in [false, true] {
        let config = json!({ "hooks": { "beforeShellExecution": [{ "command": "exit 1", "failClosed": fails_closed }] } });
        let repo = with_hook(".cursor/hooks.json", config, json!({}));
        assert_eq!(repo.before("claudecode", "app", "ls").contains(r#""deny""#), fails_closed);
    }
}

#[test]
fn geminis_hooks_get_its_names_for_tools() {
    let handler = json!({ "type": "command", "command": "sh \"$GEMINI_PROJECT_DIR/hook.sh\" answer.json", "timeout": 60_000 });
    let config = json!({ "hooks": { "BeforeTool": [{ "matcher": "run_shell_command|replace", "hooks": [handler] }] } });
    let repo = with_hook(
        ".gemini/settings.json",
        config,
        json!({ "decision": "deny", "reason": "Not that." }),
    );

    assert!(repo.before("claudecode", "app", "ls").contains("Not that."));
    assert_eq!(repo.json("app/got.json")["tool_name"], "run_shell_command");
}

#[test]
fn a_persons_own_start_in_cursors_folder() {
    let repo = Repo::synced("claudecode", &[("README.md", "")]);
    repo.write(
        ".cursor/hooks.json",
        r#"{"hooks": {"beforeShellExecution": [{"command": "sh hooks/guard.sh"}]}}"#,
    );
    repo.write(
        ".cursor/hooks/guard.sh",
        r#"echo '{"permission": "deny", "userMessage": "Mine."}'"#,
    );
    repo.write("app/hooks/guard.sh", "exit 0");
    repo.mnemo("follow cursor").ok();
    assert!(repo.before("claudecode", "app", "ls").contains("Mine."));
}
