//! A home with a deny rule, a declared and a followed hook, a skill that is hidden in OpenCode, and two
//! projects. The user has been told that `lost` has lost its marker.

use serde_json::json;

use super::{Home, lay_out};
use crate::support::sandbox::Sandbox;

fn home() -> Home {
    serde_json::from_str(include_str!("3/guarding.json")).unwrap()
}

#[test]
fn the_install_record_undoes_everything() {
    let sandbox = Sandbox::new();
    lay_out(&sandbox, &home().before);
    let before = sandbox.tree();
    lay_out(&sandbox, &home().after);
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn the_lost_marker_is_restored_and_the_guards_are_still_served() {
    let sandbox = Sandbox::new();
    let [app, lost] = ["app", "lost"].map(|name| sandbox.repo(name));
    lay_out(&sandbox, &home().after);
    let start = |folder| {
        let payload = json!({ "session_id": "s", "cwd": folder });
        sandbox.mnemo("hook codex session-start").stdin(payload.to_string()).ok().stdout
    };
    assert!(start(&app).contains("has lost its marker"));
    assert!(!start(&lost).contains("has lost its marker"));
    // These tell of the repositories that the sample was made in.
    std::fs::remove_dir_all(sandbox.data_dir().join("fingerprints")).unwrap();
    sandbox.mnemo("init").at("app").ok();
    assert_eq!(sandbox.json("app/.mnemo")["id"], "f6a26d88-fa92-5d4b-9076-6d01c6b4e866");

    for (command, reason) in [("git push --force", "No force."), ("echo pelican", "No pelicans.")] {
        let payload = json!({ "session_id": "s", "cwd": app,
            "tool_name": "Bash", "tool_input": { "command": command } });
        sandbox.mnemo("hook codex before-tool").stdin(payload.to_string()).output().says(reason);
    }
    let payload = json!({ "session_id": "s", "cwd": app, "prompt": "Hello" });
    sandbox
        .mnemo("run greet codex prompt")
        .env("PATH", "/usr/bin:/bin")
        .stdin(payload.to_string())
        .ok()
        .says("heron");
}
