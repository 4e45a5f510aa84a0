//! An agent that reads another's folder also sees what mnemo writes there.

use serde_json::json;

use super::made_up::{files_with, home_with};
use super::{FILE, cell, state};
use crate::support::sandbox::Sandbox;

fn declared() -> Sandbox {
    home_with(&[
        (
            "my/deploy/SKILL.md",
            "---\nname: deploy\ndescription: D.\ndisable-model-invocation: true\n---\nGo.",
        ),
        ("my/ship.md", "Ship the wombat."),
        ("my/critic.md", "---\ndescription: C.\n---\nLook, heron."),
        ("my/reader.md", "---\ndescription: R.\ntools: Read\n---\nRead."),
        (
            FILE,
            "skills.deploy.path = '~/my/deploy'\ncommands.ship.path = '~/my/ship.md'\n\
             subagents.critic.path = '~/my/critic.md'\nsubagents.reader.path = '~/my/reader.md'",
        ),
    ])
}

#[test]
fn nothing_more_is_written_in_whichever_order_the_agents_come_and_go() {
    let own = [".cursor/skills/deploy", ".cursor/skills/ship", ".cursor/agents/critic.md"];
    for order in [
        &["claudecode codex cursor"][..],
        &["cursor", "codex", "claudecode"],
        &["codex claudecode", "cursor"],
    ] {
        let sandbox = declared();
        let before = sandbox.tree();
        for agents in order {
            sandbox.mnemo(&format!("setup {agents}")).ok();
        }
        sandbox.mnemo("setup status --check").ok();
        assert_eq!(own.map(|path| sandbox.path(path).exists()), [false; 3], "{order:?}");
        assert_eq!(state(&sandbox, "command ship", "cursor"), "wired");
        // Claude Code's list of tools would not limit it.
        assert!(sandbox.read(".cursor/agents/reader.md").contains("readonly"));

        sandbox.mnemo("setup uninstall claudecode codex").ok();
        assert!(sandbox.path(".codex/skills/ship/SKILL.md").exists());
        sandbox.mnemo("setup refresh").ok();
        assert_eq!(own.map(|path| sandbox.path(path).exists()), [true; 3], "{order:?}");
        sandbox.mnemo("setup uninstall").ok();
        sandbox.assert_tree(&before);
    }
}

#[test]
fn an_agent_that_ignores_the_mark_has_the_skill_hidden_or_is_said_to_be_weakened() {
    let sandbox = declared();
    sandbox.mnemo("setup opencode amp goose auggie devin").ok();
    assert_eq!(state(&sandbox, "skill deploy", "amp"), "impossible");
    sandbox.mnemo("setup claudecode cursor").ok();
    sandbox.mnemo("setup status --check").ok();
    let config = sandbox.json(".config/opencode/opencode.json");
    assert_eq!(config["permission"]["skill"], json!({ "deploy": "deny" }));
    let grid = sandbox.mnemo("addons --json").ok().json();
    let skills = ["amp", "goose", "auggie", "devin"].map(|agent| ("skill deploy", agent));
    for (addon, agent) in skills.into_iter().chain([("command ship", "devin")]) {
        let cell = cell(&grid, addon, agent);
        assert_eq!(cell["state"], "weakened", "{cell}");
        assert!(cell["reason"].as_str().unwrap().contains("ignores its mark"), "{cell}");
    }
}

#[test]
fn an_original_with_another_agents_mark_is_not_called_native() {
    let sandbox = home_with(&[
        (".codex/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: D.\n---\nGo."),
        (".codex/skills/deploy/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false"),
    ]);
    sandbox.mnemo("setup cursor").ok();
    sandbox.mnemo("follow codex").ok();
    assert_eq!(state(&sandbox, "skill deploy", "cursor"), "weakened");
}

#[test]
fn the_instruction_file_in_which_opencode_gets_its_sections_is_listed() {
    let sandbox = home_with(&[(".claude/CLAUDE.md", "Mine.\n")]);
    let before = sandbox.tree();
    sandbox.mnemo("setup claudecode opencode").ok();
    let listed = sandbox.json(".config/opencode/opencode.json")["instructions"].take();
    assert!(listed[0].as_str().unwrap().ends_with("CLAUDE.md") && listed[1].is_null(), "{listed}");
    assert_eq!(
        files_with(&sandbox, "<!-- mnemo:start -->")
            .iter()
            .filter(|file| file.ends_with(".md"))
            .count(),
        1
    );
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}
