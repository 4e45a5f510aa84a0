//! Version 1 of the record of what has stopped working.

use serde_json::json;

use crate::support::sandbox::Sandbox;

#[test]
fn what_was_not_told_yet_is_told_once_in_its_own_checkout() {
    let sandbox = Sandbox::new();
    let projects = ["other", "app"].map(|name| sandbox.project(name));
    let sample = sandbox.expand(include_str!("3/breakages.json"));
    sandbox.write(sandbox.data_dir().join("breakages.json"), sample);
    let notices = [0, 1, 1].map(|project| {
        let payload = json!({ "session_id": "s", "cwd": projects[project], "source": "startup" });
        let reply = sandbox.mnemo("hook claudecode session-start").stdin(payload.to_string()).ok();
        reply.json()["systemMessage"].as_str().map(String::from)
    });
    let line = "mnemo: work in the background failed: the disk is full. Run `mnemo list`.";
    assert_eq!(notices, [None, Some(line.into()), None]);
}
