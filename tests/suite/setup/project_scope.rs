#[cfg(unix)]
use serde_json::Value;

use crate::support::sandbox::Sandbox;

#[cfg(unix)]
fn commands(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) if text.contains("mnemo hook ") && !text.contains("Get-Command") => {
            vec![text.clone()]
        }
        Value::Array(list) => list.iter().flat_map(commands).collect(),
        Value::Object(object) => object.values().flat_map(commands).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn project_files_hold_no_path_and_no_permission() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.write("app/src/main.rs", "");
    let run = sandbox
        .mnemo("setup --project --agent all")
        .at("app/src")
        .env("MNEMO_DATA_DIR", sandbox.root.join("data"));
    run.ok().says("Left out");
    assert_eq!(sandbox.home.read_dir().unwrap().count(), 1);
    for (path, content) in sandbox
        .tree()
        .iter()
        .filter(|(path, _)| path.starts_with("home/app/") && !path.contains(".git/"))
    {
        assert!(
            sandbox.redact(content) == *content && !content.contains("mem_context"),
            "{path}: {content}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_teammate_without_mnemo_is_not_disturbed() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("setup --project claude codex gemini copilot devin").at("app").ok();
    for file in [
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".github/hooks/mnemo.json",
        ".devin/hooks.v1.json",
    ] {
        let commands = commands(&sandbox.json(format!("app/{file}")));
        assert!(!commands.is_empty(), "{file}");
        for command in commands {
            let output = sandbox.program("sh", "-c").arg(&command).ok();
            assert_eq!(output.stdout + &output.stderr, "", "{command}");
        }
    }
}

#[test]
fn it_needs_a_project_and_an_agent_with_project_files() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("setup --project cursor").exits(1).says("is no project");
    sandbox.mnemo("setup --project fx").at("app").exits(1).says("no project-level files for fx");
}

#[test]
fn the_two_scopes_are_removed_apart() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("setup cursor").ok();
    sandbox.mnemo("setup cursor --project").at("app").ok();
    sandbox.mnemo("setup uninstall").at("app").ok();
    assert!(sandbox.path("app/.cursor/hooks.json").exists() && !sandbox.path(".cursor").exists());
}

#[test]
fn print_config_says_so_if_an_agent_has_no_project_files() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("setup print-config fx --project").at("app").exits(1).says("leave out --project");
}
