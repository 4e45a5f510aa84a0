//! Where an agent would take a followed part for something else than its own agent does.

use serde_json::json;

use super::cell;
use crate::support::sandbox::Sandbox;

const CONFIG: &str = ".config/opencode/opencode.json";
const MANUAL: &str =
    "---\nname: barge\ndescription: Goes.\ndisable-model-invocation: true\n---\nGo.";

fn follow(sandbox: &Sandbox, source: &str, agent: &str) {
    sandbox.mnemo(&format!("setup --agent {agent} --yes")).ok();
    sandbox.mnemo(&format!("follow {source} --yes")).ok();
}

fn state(sandbox: &Sandbox, addon: &str, agent: &str) -> serde_json::Value {
    cell(&sandbox.mnemo("addons --json").ok().json(), addon, agent)["state"].take()
}

#[test]
fn a_manual_skill_is_hidden_from_an_agent_that_reads_the_original_while_it_is_followed() {
    let cases = [
        (json!({"bash": "ask"}), json!("deny"), "wired"),
        (json!({"skill": {"*": "allow"}}), json!("deny"), "wired"),
        (json!({"skill": {"barge": "deny"}}), json!("deny"), "wired"),
        (json!({"skill": "allow"}), json!(null), "weakened"),
        (json!("allow"), json!(null), "weakened"),
    ];
    for (permission, rule, expected) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(".claude/skills/barge/SKILL.md", MANUAL);
        sandbox.write(CONFIG, json!({ "permission": permission }).to_string());

        follow(&sandbox, "claudecode", "opencode");

        let mut config = sandbox.json(CONFIG);
        assert_eq!(config["permission"]["skill"]["barge"], rule, "{permission}");
        assert_eq!(state(&sandbox, "skill barge", "opencode"), expected, "{permission}");

        config["$schema"] = "added by the agent".into();
        sandbox.write(CONFIG, config.to_string());
        sandbox.mnemo("follow --stop claudecode --yes").ok();
        assert_eq!(sandbox.json(CONFIG)["permission"], permission);
    }
}

#[test]
fn a_lax_skill_is_mended_for_an_agent_that_would_drop_the_original() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/lax/SKILL.md", "---\ndescription: Rings.\n---\nRing.");
    sandbox.write(".claude/skills/fine/SKILL.md", "---\nname: fine\ndescription: Is.\n---\nBe.");

    follow(&sandbox, "claudecode", "opencode");

    assert!(sandbox.read(".agents/skills/lax/SKILL.md").contains("name: lax"));
    assert_eq!(state(&sandbox, "skill fine", "opencode"), "native");
}

#[test]
fn a_borrowed_instruction_file_is_listed_only_while_it_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/CLAUDE.md", "Greet the otter.\n");
    let listings = || sandbox.read(CONFIG).matches("CLAUDE.md").count();

    follow(&sandbox, "claudecode,opencode", "opencode,kilo");
    sandbox.mnemo("setup refresh --yes").ok();

    assert_eq!(listings(), 1);
    for agent in ["opencode", "kilo"] {
        assert_eq!(state(&sandbox, "rule claudecode-instructions", agent), "native");
    }
    sandbox.mnemo("follow --stop claudecode --yes").ok();
    assert_eq!(listings(), 0);
}

#[test]
fn the_last_numbered_argument_neither_gains_nor_loses_the_further_ones() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/commands/ship.md", "Ship $0 to $1");
    sandbox.write(".config/opencode/commands/fix.md", "Fix $1");

    follow(&sandbox, "claudecode,opencode", "claudecode,opencode");

    let ship = sandbox.read(".config/opencode/commands/ship.md");
    assert!(ship.contains("Ship $1 to $2\n\n<!-- further arguments: $3 -->"), "{ship}");
    let fix = sandbox.read(".claude/commands/fix.md");
    assert!(fix.contains("Fix $0\n\nAll arguments: $ARGUMENTS"), "{fix}");
    assert!(fix.contains("disable-model-invocation: true"), "{fix}");
}
