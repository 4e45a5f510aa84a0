//! A home with two specs and an `addons.toml`, before and after `setup` and `init --with`.

use std::fs;

use super::{Home, lay_out};
use crate::support::sandbox::Sandbox;
use crate::support::system::{slashed, symlink};

fn home() -> Home {
    serde_json::from_str(include_str!("2/home.json")).unwrap()
}

fn upgrade(sandbox: &Sandbox) {
    lay_out(sandbox, &home().after);
    for (path, target) in home().links {
        let path = sandbox.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        symlink(target.replace("$HOME", &slashed(&sandbox.home)), path).unwrap();
    }
}

/// Its `addons.toml` names a file by the way from Linux's config folder.
#[cfg(target_os = "linux")]
#[test]
fn the_specs_and_the_add_ons_mean_what_they_meant() {
    use crate::support::sandbox::MNEMO;
    use serde_json::json;
    let sandbox = Sandbox::new();
    let project = sandbox.repo("app");
    upgrade(&sandbox);
    sandbox.mnemo("setup refresh --mnemo-bin").arg(MNEMO).ok();
    let servers = sandbox.json(".acme/settings.json")["mcpServers"].take();
    assert_eq!(servers["tracker"]["headers"]["Authorization"], "Bearer ${TRACKER_TOKEN}");
    assert_eq!(servers["db"]["command"], MNEMO);
    assert!(sandbox.read(".acme/AGENTS.md").contains("Write short sentences."));
    assert!(sandbox.read(".acme/skills/review/SKILL.md").contains("Look twice."));

    let hooks = sandbox.json("dotfiles/codex-hooks.json");
    let command = hooks["hooks"]["PreToolUse"][0]["hooks"][0]["command"].as_str().unwrap();
    let payload = json!({ "cwd": project, "tool_name": "Bash", "tool_input": { "command": "ls" } });
    sandbox.program("sh", "-c").arg(command).stdin(payload.to_string()).ok().says("Not today.");
}

#[test]
fn a_project_keeps_the_add_ons_that_its_marker_had_chosen() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    upgrade(&sandbox);
    sandbox.mnemo("list").at("app").ok();
    let marker = sandbox.read("app/.mnemo");
    sandbox.write("app/.mnemo", marker.replace("db", "other"));
    sandbox.mnemo("init --agent codex").at("app").ok().says("add-ons that run here: db.");
}

#[test]
fn the_folder_record_gives_a_project_its_id_back() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    upgrade(&sandbox);
    let id = sandbox.json("app/.mnemo")["id"].take();
    fs::remove_file(sandbox.path("app/.mnemo")).unwrap();
    sandbox.mnemo("init --agent codex").at("app").ok();
    assert_eq!(sandbox.json("app/.mnemo")["id"], id);
}

#[test]
fn the_install_record_undoes_everything() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    lay_out(&sandbox, &home().before);
    let before = sandbox.tree();
    upgrade(&sandbox);
    sandbox.mnemo("deinit").at("app").ok();
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

/// This home has YAML, lists of named tables, hooks in a flat list and a skill that was copied.
#[test]
fn the_install_record_undoes_every_kind_of_file() {
    let home: Home = serde_json::from_str(include_str!("2/other-files.json")).unwrap();
    let sandbox = Sandbox::new();
    lay_out(&sandbox, &home.before);
    let before = sandbox.tree();
    lay_out(&sandbox, &home.after);
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}
