//! Every built-in spec, with every kind of add-on.

use super::{FILE, HERON, cell, with_dotfiles};
use crate::support::sandbox::Sandbox;

const MORE: &str = r#"
[servers]
plain = { command = "x" }
chosen = { command = "x", per_project = true }
open = { url = "https://example.com" }
events = { url = "https://example.com/sse", transport = "sse" }

[skills.deploy]
path = "~/dotfiles/deploy"

[commands.ship]
path = "~/dotfiles/ship.md"

[subagents.critic]
path = "~/dotfiles/critic.md"

[rules.rust]
path = "~/dotfiles/rust.md"
paths = ["**/*.rs"]
"#;
const MANUAL_SKILL: &str =
    "---\nname: deploy\ndescription: Deploys.\ndisable-model-invocation: true\n---\nDeploy.\n";
const COMMAND: &str = "---\ndescription: Ships.\n---\nShip $ARGUMENTS.\n";
const SUBAGENT: &str = "---\nname: critic\ndescription: Reviews.\ntools: Read, Grep\n---\nRead.\n";

pub fn with_every_kind() -> Sandbox {
    let sandbox = with_dotfiles();
    sandbox.write("dotfiles/deploy/SKILL.md", MANUAL_SKILL);
    sandbox.write("dotfiles/ship.md", COMMAND);
    sandbox.write("dotfiles/critic.md", SUBAGENT);
    sandbox.write("dotfiles/rust.md", "Never unwrap.\n");
    sandbox.write(FILE, format!("{HERON}{MORE}"));
    sandbox
}

/// Agents that share a file would overwrite each other if their specs described it differently.
#[test]
fn every_kind_settles_in_all_agents_at_once_and_leaves_without_a_trace() {
    let sandbox = with_every_kind();
    let before = sandbox.tree();

    sandbox.mnemo("setup all").ok();
    let installed = sandbox.tree();
    sandbox.mnemo("setup status --check").ok();
    sandbox.mnemo("setup refresh").ok();
    sandbox.assert_tree(&installed);

    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn an_agent_that_reads_the_followed_file_gets_no_second_one() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/CLAUDE.md", "Write short sentences.\n");
    sandbox.write(".claude/skills/deploy/SKILL.md", MANUAL_SKILL);
    sandbox.write(".claude/commands/ship.md", COMMAND);
    sandbox.write(".claude/agents/critic.md", SUBAGENT);
    sandbox.write(".cursor/commands/tidy.md", "Tidy $ARGUMENTS.\n");
    sandbox.write(".gemini/GEMINI.md", "Ask before you delete.\n");
    sandbox.mnemo("setup antigravity auggie cursor devin").ok();

    sandbox.mnemo("follow claudecode cursor gemini").ok();

    let grid = sandbox.mnemo("addons --json").ok().json();
    for (addon, agent, state) in [
        ("skill deploy", "cursor", "native"),
        ("subagent critic", "cursor", "native"),
        ("command tidy", "cursor", "native"),
        ("command ship", "cursor", "wired"),
        ("command ship", "auggie", "native"),
        ("command tidy", "auggie", "wired"),
        ("rule claudecode-instructions", "devin", "native"),
        ("subagent critic", "devin", "wired"),
        ("rule gemini-instructions", "antigravity", "native"),
        ("rule claudecode-instructions", "antigravity", "wired"),
    ] {
        assert_eq!(cell(&grid, addon, agent)["state"], state, "{addon} in {agent}");
    }
}

/// Qwen Code takes an empty list for all tools.
#[test]
fn a_subagent_with_none_of_the_agents_tools_is_denied_them_by_name() {
    let sandbox = with_every_kind();
    sandbox.write("dotfiles/critic.md", SUBAGENT.replace("Read, Grep", "mcp__db__query"));

    sandbox.mnemo("setup qwen").ok();

    let written = sandbox.read(".qwen/agents/critic.md");
    let denied = written.lines().find(|line| line.starts_with("disallowedTools:")).unwrap();
    assert!(denied.contains("run_shell_command") && denied.contains("write_file"), "{written}");
}
