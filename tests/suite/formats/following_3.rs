//! A home before and after `setup` and `follow`: version 3 of the install record, with what mnemo
//! serves itself and the stamps of the sources.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use super::{Home, lay_out};
use crate::support::sandbox::Sandbox;
use crate::support::scripts;
use crate::support::system::symlink;

fn home() -> Home {
    serde_json::from_str(include_str!("3/following.json")).unwrap()
}

fn upgrade(sandbox: &Sandbox) {
    lay_out(sandbox, &home().after);
    for (path, target) in home().links {
        let path = sandbox.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(target, path).unwrap();
    }
}

#[test]
fn the_install_record_undoes_everything() {
    let sandbox = Sandbox::new();
    lay_out(&sandbox, &home().before);
    let before = sandbox.tree();
    upgrade(&sandbox);
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn the_scoped_rule_and_the_server_are_still_served() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("app");
    upgrade(&sandbox);
    sandbox.write("app/main.rs", "");
    let payload = json!({ "session_id": "s", "cwd": project,
        "tool_name": "Bash", "tool_input": { "command": "cat main.rs" } });
    sandbox.mnemo("hook codex after-tool").stdin(payload.to_string()).ok().says("No unwrap.");

    scripts::install(&sandbox.path("bin/server"), scripts::SERVER);
    sandbox.mnemo("serve db").ok();
    assert_eq!(sandbox.read("bin/server.got").trim_end(), "Zq7wombat");
}

#[test]
fn the_stamps_tell_a_session_start_that_a_source_has_changed() {
    let sandbox = Sandbox::new();
    let project = sandbox.project("app");
    upgrade(&sandbox);
    sandbox.write(".claude/commands/ship.md", "Ship the pelican.");
    let payload = json!({ "session_id": "s", "cwd": project });
    sandbox.mnemo("hook codex session-start").stdin(payload.to_string()).ok();
    let start = Instant::now();
    while !sandbox.read(".gemini/commands/ship.toml").contains("pelican") {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
}
