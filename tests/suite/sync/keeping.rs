//! Tracked files, the user's own, and other branches and worktrees.

use super::{CLAUDE_CODES, Repo, SKILL};

#[test]
fn a_tracked_file_is_never_changed_and_the_report_says_what_that_costs() {
    let repo = Repo::synced(
        "codex opencode",
        &[&CLAUDE_CODES[..], &[(".codex/config.toml", "model = 'o3'\n")]].concat(),
    );
    repo.run("trust --yes").ok().says("`shelf` and `tracker` are left out of Codex: it would take a change to .codex/config.toml, which git tracks");
    assert_eq!(repo.status(), "");
    assert!(repo.has("opencode.json"));
}

#[test]
fn a_private_file_that_is_committed_or_added_to_leaves_the_exclude_list_and_stays() {
    let repo = Repo::synced("codex opencode", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    repo.shell("app", "git add -f .agents/skills .codex/agents; commit theirs; echo Mine. >> .opencode/commands/ship.md");
    let config = repo.read("app/.codex/config.toml");
    repo.write("app/.codex/config.toml", format!("model = 'o3'\n{config}"));

    repo.run("sync").ok();
    assert_eq!(repo.status(), "?? .codex/config.toml\n?? .opencode/commands/ship.md\n");
    assert!(!repo.read("app/.git/info/exclude").contains("egret"));
    repo.shell("app", "git rm -rq .claude; commit gone");
    repo.run("sync").ok();
    repo.run("deinit").ok();

    assert_eq!(repo.status(), "?? .codex/config.toml\n?? .opencode/commands/ship.md\n");
    assert_eq!(repo.read("app/.codex/config.toml"), "model = 'o3'\n");
    assert!(repo.read("app/.opencode/commands/ship.md").contains("Mine."));
}

#[test]
fn deinit_spares_what_was_committed_since_the_last_sync() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.shell("app", "git add -f .agents/skills .codex; commit theirs");
    repo.run("deinit").ok();
    assert_eq!(repo.status(), "");
}

#[test]
fn a_session_start_follows_a_change_of_branch() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.shell("app", "git switch -qc other; git rm -rq .claude/skills .claude/settings.json");
    repo.commit(&[
        ("CLAUDE.md", "Wake the badger.\n"),
        ("web/CLAUDE.md", "Be quick.\n"),
        (".cursor/skills/plover/SKILL.md", &SKILL.replace("egret", "plover")),
    ]);

    let told = repo.start("codex", "app", "s");
    assert!(told.contains("badger") && !told.contains("otter"), "{told}");
    assert!(repo.after_reading("app", "s", "web/CLAUDE.md").contains("Be quick."));
    assert_eq!(
        [".agents/skills/egret", ".agents/skills/plover"].map(|skill| repo.has(skill)),
        [false, true]
    );
    assert_eq!(
        (repo.before("codex", "app", "git push"), repo.status()),
        (String::new(), String::new())
    );

    repo.write(".config/mnemo/config.toml", "sync.auto = false\n");
    repo.git("app", "switch main");
    repo.start("codex", "app", "t");
    assert!(!repo.has(".agents/skills/egret"));
}

#[test]
fn a_start_after_a_sync_starts_nothing() {
    let repo = Repo::synced("codex gemini opencode", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    std::fs::remove_file(repo.data_dir().join("installs.lock")).unwrap();
    repo.start("codex", "app", "s");
    assert!(!repo.data_dir().join("installs.lock").exists());
}

#[test]
fn a_new_worktree_has_the_guards_at_once_and_the_files_with_its_first_session() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    let before = repo.read("app/.git/info/exclude");
    repo.git("app", "worktree add ../side");

    assert!(repo.before("codex", "side", "git push").contains("deny rule"));
    assert!(repo.before("codex", "side", "echo forbidden").contains("The heron says no."));
    assert!(repo.start("codex", "side", "s").contains("otter"));
    assert!(repo.path("side/.codex/config.toml").exists());
    assert_eq!(
        (repo.git("side", "status --porcelain"), repo.read("app/.git/info/exclude")),
        (String::new(), before)
    );

    repo.run("deinit").ok();
    assert_eq!(repo.git("side", "status --porcelain --ignored"), "");
}

#[test]
fn a_source_that_cannot_be_read_keeps_its_last_good_parts_and_is_told_once() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    repo.commit(&[(".claude/settings.json", "{")]);

    let news =
        ["s", "t"].map(|session| repo.start("codex", "app", session).contains("Run `mnemo sync`"));
    assert_eq!(news, [true, false]);
    assert!(repo.before("codex", "app", "git push").contains("deny rule"));
    assert!(repo.read("app/.codex/config.toml").contains("tracker"));
    assert_eq!(repo.status(), "");
}

#[test]
fn a_project_outside_git_and_one_that_has_moved_are_synced_too() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.shell("app", "rm -rf .git; mkdir web; echo Be quick. > web/CLAUDE.md");
    repo.join("codex");
    repo.shell("", "mv app moved");

    assert!(repo.start("codex", "moved/web", "s").contains("Be quick."));
    repo.mnemo("deinit").at("moved").ok();
    assert!(!repo.path("moved/.codex").exists() && !repo.path("moved/.agents").exists());
}

#[test]
fn a_copy_of_a_checkout_knows_the_private_files_that_came_along() {
    let repo = Repo::synced("codex opencode", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    let original = repo.files();
    repo.shell("", "cp -a app copy");
    repo.write("copy/.claude/skills/egret/notes.txt", "Ten.\n");

    repo.mnemo("init --private").at("copy").ok();
    assert_eq!(repo.read("copy/.agents/skills/egret/notes.txt"), "Ten.\n");
    // The original's approval does not hold for it.
    assert!(!repo.path("copy/opencode.json").exists());

    repo.mnemo("deinit").at("copy").ok();
    assert!(!repo.path("copy/.agents").exists() && !repo.path("copy/.codex").exists());
    assert!(!repo.read("copy/.git/info/exclude").contains("egret"));
    assert_eq!(repo.files(), original);
    repo.run("sync").ok().says("Nothing has changed");
}

#[test]
fn a_clone_with_the_same_id_keeps_a_file_that_was_copied_into_it_by_hand() {
    let repo = Repo::synced("cursor", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    repo.shell("", "git clone -q app clone; cp app/.mnemo clone; mkdir clone/.cursor");
    repo.write("clone/.cursor/mcp.json", repo.read("app/.cursor/mcp.json"));

    repo.mnemo("init --private").at("clone").ok();
    repo.mnemo("deinit").at("clone").ok();
    assert_eq!(repo.read("clone/.cursor/mcp.json"), repo.read("app/.cursor/mcp.json"));
}

#[test]
fn a_generated_file_that_a_power_cut_left_empty_is_written_again() {
    let repo = Repo::synced("gemini", &CLAUDE_CODES);
    let before = repo.files();
    repo.write("app/.gemini/commands/ship.toml", "");
    repo.run("sync").ok();
    assert_eq!(repo.files(), before);
}

#[cfg(unix)]
#[test]
fn what_came_through_a_link_stays_while_that_leads_nowhere() {
    let repo = Repo::with(&[("cfg/commands/ship.md", "Stow it.\n")]);
    repo.shell("app", "ln -s cfg .claude; git add -A; commit link");
    repo.join("gemini");
    repo.shell("app", "mv cfg elsewhere");
    repo.run("sync").output().says("a link that leads nowhere");
    assert!(repo.has(".gemini/commands/ship.toml"));
}

#[test]
fn what_a_later_rule_in_the_exclude_list_would_show_is_taken_out() {
    let repo = Repo::synced("gemini", &CLAUDE_CODES);
    repo.shell("app", "echo '!*.toml' >> .git/info/exclude");
    repo.run("sync").ok().says("because of a `!` rule");
    assert_eq!(repo.status(), "");
}

#[test]
fn what_a_rule_in_gitignore_would_show_is_left_out_and_named() {
    let rules = [(".gitignore", ".gemini/*\n!.gemini/settings.json\n!.agents/skills/**\n")];
    let repo = Repo::synced("codex gemini", &[&CLAUDE_CODES[..], &rules].concat());
    repo.run("trust --yes")
        .ok()
        .says("git would show .gemini/settings.json, because of a `!` rule");
    assert_eq!(repo.status(), "");
    assert_eq!(repo.state("skill:egret", "codex"), "impossible");
    assert!(repo.has(".codex/config.toml") && repo.has(".gemini/commands/ship.toml"));
}

#[test]
fn nothing_is_written_into_a_submodule() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.repo("kit");
    repo.write("kit/notes.md", "Hello.\n");
    repo.shell("kit", "git add -A; commit notes");
    repo.shell(
        "app",
        "git -c protocol.file.allow=always submodule add -q ../kit .codex; commit kit",
    );
    repo.join("codex").says(".codex, which is a repository of its own");
    assert_eq!(repo.status(), "");
    repo.run("sync --shared codex").ok();
    assert_eq!(repo.git("app/.codex", "status --porcelain --ignored"), "");
}

#[test]
fn git_does_not_show_a_file_that_a_killed_sync_left_half_written() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.write("app/.codex/.mnemo-tmp-a1B2c3", "name = ");
    assert_eq!(repo.status(), "");
}

#[test]
fn one_sync_is_enough_where_an_agent_prefers_the_file_that_is_made_for_another() {
    let servers = r#"{"mcpServers": {"tracker": {"url": "https://tracker.example.com/mcp"}}}"#;
    let repo = Repo::synced("claudecode copilot", &[(".cursor/mcp.json", servers)]);
    repo.run("trust --yes").ok();
    assert!(repo.has(".mcp.json") && !repo.has(".github/mcp.json"));
    repo.run("sync").ok().says("Nothing has changed.");
    repo.run("status").ok().says("1 from this repository");
}
