//! A repository's bundles.

use super::super::shared::elsewhere;
use super::{GUARD, PLUGIN, Repo};

const AGENTS: &str = "claudecode codex opencode";

/// The lead has shared a setup and a bundle.
fn lead() -> Repo {
    let lead = Repo::beside_a_bundle(&PLUGIN);
    lead.commit(&[(".claude/commands/moor.md", "Moor the barge.\n")]);
    lead.add_bundle("--project --yes").ok();
    assert_eq!(lead.waiting(), "hook server:shelf server:tracker");
    lead.run("trust --yes").ok();
    lead.run(&format!("sync --shared {AGENTS}")).ok().says("needs its bundle's own folder");
    lead.commit(&[]);
    lead
}

#[test]
fn a_lead_shares_a_teammate_joins_and_the_check_keeps_both_in_step() {
    let lead = lead();
    let root = lead.root.file_name().unwrap().to_str().unwrap();
    for (file, text) in lead.files() {
        assert!(file.ends_with("addons.toml") || !text.contains(root), "{file}");
    }

    // A teammate without mnemo, and CI.
    let mate = elsewhere(&lead, "");
    for file in [
        ".claude/skills/egret/notes.txt",
        ".claude/agents/reviewer.md",
        ".claude/rules/otter.md",
        ".agents/skills/egret/SKILL.md",
    ] {
        assert!(mate.has(file), "{file}");
    }
    let config = mate.read("app/opencode.json");
    assert!(config.contains("tracker") && config.contains("otter.md") && !config.contains("shelf"));
    let untouched = mate.whole_tree();
    mate.run("sync --check").ok();
    assert_eq!(mate.whole_tree(), untouched);
    mate.run("sync --shared").ok();
    assert_eq!(mate.status(), "");

    // One with mnemo.
    mate.join("claudecode codex cursor opencode").says("mnemo trust");
    mate.run("sync").ok();
    mate.run("update --yes").ok().says("waits for `mnemo trust`");
    assert_eq!(mate.waiting(), "bundle:house");
    assert!(!mate.data_dir().join("bundles").exists());
    mate.run("trust --yes").ok().says("fetches ").says("tools/guard.sh");
    assert!(mate.before("codex", "app", "forbidden").contains("The heron says no."));
    mate.run("serve shelf --project").ok().says("Nine jars.");
    assert_eq!(mate.start("codex", "app", "s").matches("Greet the otter.").count(), 1);
    assert_eq!(mate.status(), "");

    // A pull request that changes only a source.
    for repo in [&lead, &mate] {
        repo.commit(&[(".claude/commands/moor.md", "Moor it twice.\n")]);
        repo.run("sync --check").exits(1).says("out of step with .claude/commands/moor.md");
        repo.run("sync --shared").ok();
        repo.run("sync --check").ok();
        repo.commit(&[]);
    }
    assert_eq!(mate.git("app", "rev-parse HEAD^{tree}"), lead.git("app", "rev-parse HEAD^{tree}"));
}

#[test]
fn the_check_compares_a_bundle_by_its_pin_and_the_recorded_digests() {
    let lead = lead();
    let changes = [
        ("echo More. >>.agents/skills/egret/notes.txt", ".agents/skills/egret was edited"),
        ("echo More. >>.claude/commands/ship.md", ".claude/commands/ship.md was edited"),
        ("rm .claude/agents/reviewer.md", "reviewer.md is missing for bundle:house"),
        ("echo '{}' >.mcp.json", ".mcp.json was edited"),
        (
            "(echo 'skip = [\"ship\"]'; cat .agents/addons.toml) >new; mv new .agents/addons.toml",
            "bundle:house",
        ),
        (": >.agents/addons.toml", "left over from bundle:house"),
    ];
    let ci = elsewhere(&lead, "");
    for (script, complaint) in changes {
        ci.shell("app", script);
        ci.run("sync --check").exits(1).says(complaint);
        ci.shell("app", "git checkout -q .");
    }

    lead.publish(&[("commands/ship.md", "Stow it all.\n")]);
    lead.run("update house").ok().says("mnemo sync --shared");
    lead.commit(&[]);
    ci.shell("app", "git pull -q");
    ci.run("sync --check").exits(1).says("out of step with bundle:house");
    ci.run("sync --shared").exits(1).says("mnemo trust");
    ci.run("trust house --yes").ok();
    for repo in [&lead, &ci] {
        repo.run("sync --shared").ok();
        repo.run("sync --check").ok();
    }
    assert!(ci.read("app/.claude/commands/ship.md").contains("Stow it all."));
    assert_eq!(ci.files(), lead.files());

    lead.run("remove house --project").ok();
    lead.run("sync --shared").ok();
    assert!(
        !lead.has(".claude/skills/egret")
            && !lead.read("app/.agents/addons.lock").contains("house")
    );
}

#[test]
fn a_moved_pin_waits_for_a_sync_in_the_foreground_and_the_last_version_works_meanwhile() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.join("opencode codex");
    repo.add_bundle("--project").ok();
    repo.run("trust --yes").ok();
    let (file, old) = ("app/.agents/addons.toml", repo.git("house", "rev-parse HEAD"));
    repo.publish(&[
        ("skills/egret/notes.txt", "Ten.\n"),
        ("tools/guard.sh", &GUARD.replace("heron", "crow")),
    ]);
    repo.write(
        file,
        repo.read(file).replace(old.trim(), repo.git("house", "rev-parse HEAD").trim()),
    );

    repo.run("sync").env("MNEMO_IN_BACKGROUND", "sync").output();
    repo.run("sync --dry-run").output();
    repo.shell("", "mv house gone");
    repo.run("sync").exits(1).says("cannot fetch");
    assert_eq!(repo.read("app/.agents/skills/egret/notes.txt"), "Nine.\n");
    assert!(repo.before("codex", "app", "forbidden").contains("heron"));

    repo.shell("", "mv gone house");
    repo.run("sync --yes").ok();
    assert_eq!(repo.read("app/.agents/skills/egret/notes.txt"), "Ten.\n");
    assert_eq!(repo.waiting(), "hook");
    assert!(!repo.before("codex", "app", "forbidden").contains("says no"));
    repo.run("serve shelf --project").ok().says("Nine jars.");

    repo.run("trust house --revoke").ok();
    assert!(!repo.has(".agents/skills/egret"));
    assert_eq!(repo.state("bundle:house", "codex"), "untrusted");
    repo.run("serve shelf --project").exits(1);
}

#[test]
fn a_program_that_was_held_back_fails_the_check() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.add_bundle("--project").ok();
    repo.run("sync --shared opencode --yes").ok().says("mnemo trust");
    assert!(!repo.read("app/opencode.json").contains("tracker"));
    repo.run("sync --check").exits(1).says("out of step with bundle:house");

    repo.run("trust --yes").ok();
    repo.run("sync --shared").ok();
    repo.run("sync --check").ok();
}

#[test]
fn the_first_run_settles_a_file_of_servers_that_two_agents_read() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.add_bundle("--project").ok();
    repo.run("trust --yes").ok();
    repo.run("sync --shared claudecode copilot").ok();
    repo.commit(&[]);

    repo.run("sync --shared").ok();

    assert_eq!(repo.status(), "");
    elsewhere(&repo, "").run("sync --check").ok();
}
