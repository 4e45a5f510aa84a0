//! The prompts, in a real pseudo-terminal.
#![cfg(unix)]

use rexpect::session::{PtySession, spawn_command};

use crate::support::sandbox::{MNEMO, Sandbox};

/// A shell around mnemo reports its exit code, and whether the terminal still echoes.
fn in_terminal(sandbox: &Sandbox, args: &str) -> PtySession {
    let script = format!(
        "stty echo rows 40 cols 80; trap : INT; cd app; \"$0\" {args}; echo \"exit $?\"; stty -a; echo done"
    );
    let mut command = sandbox.command("sh");
    command.args(["-c", &script, MNEMO]).env("TERM", "xterm").env("NO_COLOR", "1");
    spawn_command(command, Some(60_000)).unwrap()
}

fn press(terminal: &mut PtySession, after: &str, keys: &str) -> String {
    let seen = terminal.exp_string(after).unwrap();
    terminal.send(keys).unwrap();
    terminal.flush().unwrap();
    seen
}

fn with_cursor_and_pi() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.write(".cursor/argv.json", "{}");
    sandbox.write(".pi/agent/auth", "");
    sandbox
}

#[test]
fn detected_agents_come_first_and_ticked_then_one_confirmation() {
    let sandbox = with_cursor_and_pi();
    let mut terminal = in_terminal(&sandbox, "setup");
    let list = press(&mut terminal, "Antigravity", "j \r");
    assert!(list.contains("[x] Cursor (detected)\r\n  [x] Pi (detected)\r\n  [ ] A"), "{list}");
    let summary = press(&mut terminal, "Apply these changes?", "d");
    assert!(summary.contains("This changes 4 files") && !summary.contains("\x1b[32m"), "{summary}");
    terminal.exp_string("+++ ~/.cursor/mcp.json").unwrap();
    assert!(!sandbox.path(".cursor/mcp.json").exists());
    press(&mut terminal, "Apply these changes?", "\r");
    assert!(press(&mut terminal, "(91 MB) from Hugging Face? [y/N]", "\r").contains("Next"));
    assert!(terminal.exp_string("exit 0").unwrap().contains("mnemo model install"));
    assert!(
        sandbox.path(".cursor/mcp.json").exists() && !sandbox.path(".pi/agent/mcp.json").exists()
    );
}

#[test]
fn the_first_setup_offers_to_follow_the_agent_that_has_most() {
    for (answer, is_followed) in [("y\r", true), ("n\r", false)] {
        let sandbox = with_cursor_and_pi();
        sandbox.write(".cursor/mcp.json", r#"{"mcpServers": {"db": {"command": "db-mcp"}}}"#);
        let mut terminal = in_terminal(&sandbox, "setup cursor pi");
        press(&mut terminal, "Follow Cursor?", answer);
        terminal.exp_string("exit 0").unwrap();
        assert_eq!(sandbox.read(".pi/agent/mcp.json").contains("db-mcp"), is_followed);
        let again = in_terminal(&sandbox, "setup cursor pi").exp_string("exit 0").unwrap();
        assert!(!again.contains("Follow"), "{again}");
    }
}

#[test]
fn escape_or_ctrl_c_changes_nothing_and_restores_the_terminal() {
    for (command, at_confirmation, key) in [
        ("setup", false, "\x1b"),
        ("setup", false, "\x03"),
        ("setup", true, "\x1b"),
        ("setup", true, "\x03"),
        ("setup", true, "n"),
        ("init", false, "\x03"),
    ] {
        let sandbox = with_cursor_and_pi();
        let before = sandbox.whole_tree();
        let mut terminal = in_terminal(&sandbox, command);
        if at_confirmation {
            press(&mut terminal, "Antigravity", "\r");
        }
        press(&mut terminal, if at_confirmation { "shows the diff]" } else { "Antigravity" }, key);
        let output = terminal.exp_string("exit 130").unwrap();
        assert!(
            output.contains("Nothing was changed") && output.contains("\x1b[?25h"),
            "{key:?}: {output}"
        );
        let settings = terminal.exp_string("done").unwrap();
        assert!(
            settings.contains(" echo ") && settings.contains(" icanon "),
            "{key:?}: {settings}"
        );
        assert_eq!(sandbox.whole_tree(), before);
    }
}

#[test]
fn init_offers_to_set_up_an_agent_that_is_not() {
    for (answer, wired) in [("y", true), ("n", false)] {
        let sandbox = with_cursor_and_pi();
        let mut terminal = in_terminal(&sandbox, "init --agent cursor");
        press(&mut terminal, "Set up now?", answer);
        let output = terminal.exp_string("exit 0").unwrap();
        assert_eq!(sandbox.path(".cursor/mcp.json").exists(), wired);
        assert_eq!(output.contains("mnemo setup --global --agent=cursor"), !wired);
    }
}

#[test]
fn with_yes_nothing_is_asked() {
    let sandbox = with_cursor_and_pi();
    in_terminal(&sandbox, "init --global --yes").exp_string("exit 0").unwrap();
    assert_eq!(sandbox.json("app/.mnemo")["agents"], serde_json::json!(["cursor", "pi"]));
}
