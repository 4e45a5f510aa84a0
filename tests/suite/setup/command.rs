//! The command that is written into configs.

use std::fs;
use std::path::PathBuf;

use crate::support::sandbox::{MNEMO, Sandbox, mnemo_path};
use crate::support::system::{exe, slashed, symlink};

/// `cp` does the writing: a file that this process had open could not be started at once.
pub fn copy_to(sandbox: &Sandbox, folder: &str) -> PathBuf {
    fs::create_dir_all(sandbox.path(folder)).unwrap();
    let copy = sandbox.path(folder).join(exe("mnemo"));
    sandbox.program("sh", "-c").arg(r#"cp "$0" "$1""#).arg(MNEMO).arg(&copy).ok();
    copy
}

fn server_command(sandbox: &Sandbox) -> PathBuf {
    sandbox.json(".cursor/mcp.json")["mcpServers"]["mnemo"]["command"].as_str().unwrap().into()
}

#[test]
fn a_path_with_spaces_quotes_and_dollars_runs_in_a_real_shell() {
    let sandbox = Sandbox::new();
    // No name holds a double quote on Windows.
    let bin = if cfg!(windows) { "bin" } else { "\"bin\"" };
    let program = copy_to(&sandbox, &format!("my {bin} it's $HOME `x` {{bin}}"));
    let project = sandbox.project("app");
    sandbox
        .program(&program, "setup claude")
        .env("MNEMO_DATA_DIR", sandbox.path("it's $data"))
        .ok();
    sandbox
        .program(&program, "save Port 8123")
        .env("MNEMO_DATA_DIR", sandbox.path("it's $data"))
        .at(&project)
        .ok();
    let command =
        sandbox.json(".claude/settings.json")["hooks"]["SessionStart"][0]["hooks"][0]["command"]
            .clone();
    for shell in ["sh", "bash"] {
        let payload =
            serde_json::json!({ "session_id": shell, "cwd": project, "source": "startup" });
        sandbox
            .program(shell, "-c")
            .arg(command.as_str().unwrap())
            .stdin(payload.to_string())
            .ok()
            .says("8123");
    }
}

#[test]
fn the_entry_on_path_is_written_rather_than_the_versioned_file() {
    let sandbox = Sandbox::new();
    let versioned = copy_to(&sandbox, "brew/Cellar/mnemo/1.0/bin");
    fs::create_dir(sandbox.path("brew/bin")).unwrap();
    symlink(&versioned, sandbox.path(exe("brew/bin/mnemo"))).unwrap();
    let path =
        std::env::join_paths([versioned.parent().unwrap(), &sandbox.path("brew/bin")]).unwrap();
    sandbox.program(&versioned, "setup cursor").env("PATH", path).ok();
    assert_eq!(server_command(&sandbox), sandbox.path(exe("brew/bin/mnemo")));
}

#[test]
fn after_a_move_the_handlers_are_updated_in_place() {
    let sandbox = Sandbox::new();
    sandbox.program(copy_to(&sandbox, "old"), "setup cursor").ok();
    let mut config = sandbox.json(".cursor/hooks.json");
    config["hooks"]["stop"].as_array_mut().unwrap().push(serde_json::json!({ "command": "mine" }));
    sandbox.write(".cursor/hooks.json", config.to_string());
    sandbox.lose_record();
    sandbox.mnemo("setup refresh").ok();
    let moved = config
        .to_string()
        .replace(&slashed(sandbox.path(exe("old/mnemo"))), &slashed(mnemo_path()));
    assert_eq!(sandbox.read(".cursor/hooks.json"), moved);
}

#[test]
fn a_given_command_is_kept_while_it_leads_here() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("bin")).unwrap();
    symlink(MNEMO, sandbox.path(exe("bin/mnemo"))).unwrap();
    sandbox.mnemo("setup cursor --mnemo-bin mnemo").ok().says("Make `mnemo` a command");
    sandbox.mnemo("setup refresh").env("PATH", sandbox.path("bin")).ok();
    sandbox.mnemo("follow claudecode").ok();
    assert_eq!(server_command(&sandbox), PathBuf::from("mnemo"));
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(server_command(&sandbox), mnemo_path());
}
