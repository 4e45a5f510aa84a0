//! The user's own bundles.

use super::{GUARD, PLUGIN, Repo, SKILL};

const FILE: &str = ".config/mnemo/addons.toml";

#[test]
fn each_layout_gives_its_parts() {
    let plover = SKILL.replace("egret", "plover");
    let servers =
        r#"{"mcpServers": {"far": {"type": "streamable-http", "url": "https://example.com/mcp"}}}"#;
    let inline = r#"{"name": "house", "mcpServers": {"near": {"command": "near-mcp"}}}"#;
    let cases: [(&[_], _, _); 7] = [
        (&[("SKILL.md", SKILL), ("agents/grader.md", "Grade.")], "", "skill:egret"),
        (&[("SKILL.md", "Count.")], "", "skill:house"),
        (
            &[("egret/SKILL.md", SKILL), ("wet/plover/SKILL.md", &plover)],
            "",
            "skill:egret skill:plover",
        ),
        (
            &[("a/egret/SKILL.md", SKILL), ("b/SKILL.md", &plover)],
            "--subfolder ./b/",
            "skill:plover",
        ),
        (
            &[("plugin.json", "{}"), ("skills/egret/SKILL.md", SKILL), ("mcp.json", servers)],
            "",
            "server:far skill:egret",
        ),
        (&[(".claude-plugin/plugin.json", inline)], "", "server:near"),
        (
            &PLUGIN,
            "",
            "command:chart command:ship hook rule:otter server:shelf server:tracker skill:egret subagent:reviewer",
        ),
    ];
    for (files, options, labels) in cases {
        let repo = Repo::beside_a_bundle(files);
        repo.mnemo("setup claudecode").ok();
        repo.add_bundle(options).ok();
        assert_eq!(repo.labels(), labels);
    }
}

#[test]
fn text_arrives_at_once_and_programs_after_trust_and_all_goes_again() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.publish(&[(
        "skills/clock/SKILL.md",
        "---\nname: clock\ndescription: Tells.\n---\nIt is !`date`.\n",
    )]);
    repo.join("claudecode codex opencode");
    repo.write(FILE, "# Mine.\n");
    let before = repo.tree();
    repo.add_bundle("--dry-run").ok().says("egret");
    assert!(repo.tree() == before && !repo.data_dir().join("bundles").exists());

    repo.add_bundle("--yes").ok().says("Run `mnemo trust`");

    assert!(repo.read(FILE).contains(repo.git("house", "rev-parse HEAD").trim()));
    assert_eq!(repo.read(".agents/skills/egret/notes.txt"), "Nine.\n");
    assert!(repo.read(".codex/AGENTS.md").contains("Greet the otter."));
    assert!(repo.read(".claude/commands/chart.md").contains("/bundles/personal/house/"));
    assert!(
        !repo.read(".codex/config.toml").contains("shelf")
            && !repo.path(".agents/skills/clock").exists()
    );
    assert!(!repo.before("codex", "app", "forbidden").contains("heron"));

    repo.mnemo("doctor").output().says("addon.untrusted");
    repo.mnemo("status").ok().says("house (bundle)");

    // Outside any project.
    repo.mnemo("trust --yes").ok().says("uses the bundle's tools/guard.sh");

    assert!(
        repo.read(".codex/config.toml").contains("shelf")
            && repo.path(".agents/skills/clock").exists()
    );
    assert!(repo.before("codex", "app", "forbidden").contains("The heron says no."));
    repo.mnemo("serve shelf").ok().says("Nine jars.");
    repo.mnemo("setup status --check").ok();

    repo.mnemo("trust shelf --revoke").ok();
    repo.mnemo("serve shelf").exits(1).says("not as you approved it");
    repo.mnemo("remove ship").ok().says("`skip`");
    assert!(!repo.path(".claude/commands/ship.md").exists());
    repo.mnemo("remove house").ok();
    repo.write(FILE, "# Mine.\n");
    assert_eq!(repo.tree(), before);
}

#[test]
fn an_update_shows_the_changes_and_asks_again_only_for_changed_programs() {
    let repo = Repo::beside_a_bundle(&PLUGIN);
    repo.join("codex");
    repo.add_bundle("").ok();
    repo.run("trust --yes").ok();
    repo.write(FILE, repo.read(FILE).replace("commit =", "# Tried by Ana.\ncommit ="));
    repo.publish(&[("skills/egret/notes.txt", "Ten.\n")]);
    repo.mnemo("setup refresh").ok();
    repo.add_bundle("").ok();
    repo.run("update --dry-run").ok().says("skills/egret/notes.txt").says("+Ten.");
    assert_eq!(repo.read(".agents/skills/egret/notes.txt"), "Nine.\n");

    repo.run("update").ok().says("skills/egret/notes.txt");

    assert_eq!(repo.read(".agents/skills/egret/notes.txt"), "Ten.\n");
    assert!(repo.read(FILE).contains("# Tried by Ana.\ncommit ="));
    assert_eq!(repo.waiting(), "");
    assert!(repo.before("codex", "app", "forbidden").contains("heron"));
    repo.run("update house").ok().says("up to date");
    repo.run("update barn").exits(1).says("no bundle named `barn`");

    repo.publish(&[("tools/guard.sh", &GUARD.replace("heron", "crow"))]);
    repo.run("update --yes").ok().says("Run `mnemo trust`");
    assert_eq!(repo.waiting(), "hook");
    assert!(!repo.before("codex", "app", "forbidden").contains("says no"));
    repo.run("trust --yes").ok();
    assert!(repo.before("codex", "app", "forbidden").contains("The crow says no."));
}

#[test]
fn setup_on_another_machine_fetches_the_pin_and_not_the_latest() {
    let first = Repo::beside_a_bundle(&PLUGIN);
    first.add_bundle("--ref main").ok();
    first.publish(&[("skills/egret/notes.txt", "Ten.\n")]);
    let second = Repo::with(&[]);
    second.write(FILE, first.read(FILE));
    for preview in ["setup codex --dry-run", "addons", "status", "doctor"] {
        second.run(preview).output();
        assert!(!second.data_dir().join("bundles").exists(), "{preview}");
    }

    second.mnemo("setup codex").ok();

    assert_eq!(second.read(".agents/skills/egret/notes.txt"), "Nine.\n");
}

#[cfg(unix)]
#[test]
fn programs_find_their_files_in_a_data_folder_with_a_space() {
    let servers = r#"{"mcpServers": {"shelf": {"type": "stdio", "command": "sh", "args": ["tools/server.sh"]}}}"#;
    let repo = Repo::beside_a_bundle(&[&PLUGIN[..], &[(".mcp.json", servers)]].concat());
    repo.commit(&[("tools/server.sh", "echo The project's.\n")]);
    let run = |args: &str| repo.run(args).env("MNEMO_DATA_DIR", repo.path("my data"));
    run("setup codex").ok();
    run("init --private codex").ok();
    run("add bundle ../house").ok();
    run("trust --yes").ok();

    run("serve shelf").ok().says("Nine jars.");
    let call = serde_json::json!({
        "session_id": "s", "cwd": repo.path("app"), "tool_name": "Bash", "tool_input": { "command": "forbidden" },
    });
    run("hook codex before-tool").stdin(call.to_string()).ok().says("The heron says no.");
}
