//! What each agent gets, and where.

use super::{CLAUDE_CODES, Repo, SKILL};

#[test]
fn each_agent_gets_what_it_cannot_read_and_git_shows_none_of_it() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.mnemo("setup claudecode codex copilot cursor gemini opencode pi").ok();
    let (before, home) = (repo.files(), repo.tree());

    repo.run("init --private codex")
        .ok()
        .says("Run `mnemo trust`")
        .says("Not passed on from Claude Code: 1 allow rule.");
    repo.run("trust --yes").ok();

    assert_eq!(repo.status(), "");
    let new = repo
        .files()
        .into_iter()
        .filter(|(path, text)| !before.contains_key(path) && text != "folder");
    let new = Vec::from_iter(new.map(|(path, _)| path["home/app/".len()..].to_owned())).join("\n");
    insta::assert_snapshot!(format!("{new}\n\n{}", repo.run("addons").ok().stdout));
    let synced = repo.whole_tree();
    repo.run("sync").ok().says("Nothing has changed");
    assert_eq!(repo.whole_tree(), synced);
    repo.run("deinit").ok();
    repo.assert_tree(&home);
    let left = Vec::from_iter(repo.whole_tree().into_keys().filter(|path| {
        ["served/", "sources/of", "approvals/of"].iter().any(|name| path.contains(name))
    }));
    assert_eq!(left, [""; 0]);
}

#[test]
fn deny_rules_and_scoped_rules_hold_in_subfolders_and_nowhere_else() {
    let repo = Repo::synced(
        "claudecode codex",
        &[&CLAUDE_CODES[..], &[("db/a.sql", ""), ("secret/key", "")]].concat(),
    );
    repo.project("other");

    for agent in ["claudecode", "codex"] {
        assert!(
            repo.before(agent, "app/db", "X=1 git push origin")
                .contains("This repository's deny rule")
        );
        assert!(repo.before(agent, "app/db", "cat ../secret/key").contains("forbids reading"));
        assert_eq!(repo.before(agent, "app/db", "git pull"), "");
        assert_eq!(repo.before(agent, "other", "git push"), "");
    }
    let told = ["../CLAUDE.md", "a.sql", "a.sql"]
        .map(|file| repo.after_reading("app/db", "s", file).contains("Name your columns."));
    assert_eq!(told, [false, true, false]);
}

#[test]
fn cursors_setup_reaches_claude_code() {
    let repo = Repo::synced(
        "claudecode",
        &[
            (
                ".cursor/mcp.json",
                r#"{"mcpServers": {"docs": {"command": "sh", "args": ["${workspaceFolder}/docs.sh"], "env": {"KEY": "${env:KEY}"}}}}"#,
            ),
            (".cursor/rules/always.mdc", "---\nalwaysApply: true\n---\nGreet the otter.\n"),
            (
                ".cursor/rules/typed.mdc",
                "---\ndescription:\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\nType it.\n",
            ),
            (
                ".cursor/rules/asked.mdc",
                "---\ndescription: Writing a migration\nalwaysApply: false\n---\nGo slowly.\n",
            ),
            (".cursor/rules/manual.mdc", "---\nalwaysApply: false\n---\nNever mind.\n"),
            (".cursor/commands/ship.md", "Stow it.\n"),
            (".cursor/skills/egret/SKILL.md", SKILL),
            (
                ".cursor/agents/reviewer.md",
                "---\nname: reviewer\ndescription: Reviews.\n---\nReview.\n",
            ),
            (".cursor/cli.json", r#"{"permissions": {"deny": ["Shell(rm)"]}}"#),
            ("docs.sh", "true\n"),
        ],
    );
    repo.run("trust --yes")
        .ok()
        .says("runs sh ${MNEMO_PROJECT}/docs.sh with KEY=${KEY} uses docs.sh");

    for file in [
        ".mcp.json",
        ".claude/commands/ship.md",
        ".claude/skills/egret/SKILL.md",
        ".claude/agents/reviewer.md",
    ] {
        assert!(repo.has(file), "{file}");
    }
    let told = repo.start("claudecode", "app", "s");
    let texts = [
        "Greet the otter.",
        "Read ./.cursor/rules/asked.mdc when this applies: Writing a migration",
        "Go slowly",
        "Type it",
        "Never mind",
    ];
    assert_eq!(texts.map(|text| told.contains(text)), [true, true, false, false, false], "{told}");
    assert_eq!(
        ["rule:typed", "rule:manual"].map(|rule| repo.state(rule, "claudecode")),
        ["wired", "impossible"]
    );
    assert!(repo.before("claudecode", "app", "rm x").contains("deny"));
    assert_eq!(repo.status(), "");
}

#[test]
fn copies_count_once_and_a_clash_goes_to_neither_until_one_is_chosen() {
    let other = SKILL.replace("left", "right");
    let repo = Repo::synced(
        "claudecode cursor gemini",
        &[
            (".claude/commands/ship.md", "Stow it.\n"),
            (".cursor/commands/ship.md", "Stow it.\n"),
            (".claude/skills/egret/SKILL.md", SKILL),
            (".cursor/skills/egret/SKILL.md", &other),
        ],
    );

    assert_eq!(repo.run("addons ship --json").ok().json()["addons"].as_array().unwrap().len(), 1);
    assert!(repo.has(".gemini/commands/ship.toml") && !repo.has(".agents/skills"));
    repo.run("sync").ok().says(".claude/skills and .cursor/skills differ in it");

    repo.commit(&[(".agents/addons.toml", "follow = ['cursor']\n")]);
    repo.run("sync").ok();
    assert_eq!(repo.read("app/.agents/skills/egret/SKILL.md"), other);
    assert_eq!(repo.read("app/.claude/skills/egret/SKILL.md"), SKILL);
}

#[test]
fn one_odd_file_never_stops_the_rest() {
    let repo = Repo::synced(
        "codex opencode",
        &[
            (".mcp.json", "{ not json"),
            (".claude/agents/README.md", "# Our helpers\n"),
            (
                ".claude/agents/team/lax.md",
                "\u{feff}---\r\nname: lax\r\ndescription: Use when: asked\r\ncolor: blue\r\n---\r\nHelp.\r\n",
            ),
            (".claude/skills/rules.json", "{}"),
            (".claude/skills/empty/notes.md", "Nothing."),
            (".claude/skills/birds/egret/SKILL.md", SKILL),
            (
                ".agents/skills/nameless/SKILL.md",
                "---\ndescription: Has no name.\n---\nStill works.\n",
            ),
            (
                ".agents/addons.toml",
                "[rules.gone]\npath = 'gone.md'\n[deny.careful]\nshell = ['rm']\n",
            ),
        ],
    );

    repo.run("sync")
        .ok()
        .says("cannot read .mcp.json")
        .says("`README` is not passed on")
        .says("gone.md cannot be a rule");
    for (label, states) in [
        ("subagent:lax", ["wired", "wired"]),
        ("skill:egret", ["wired", "native"]),
        ("skill:nameless", ["native", "wired"]),
        ("deny:careful", ["wired", "wired"]),
    ] {
        assert_eq!(["codex", "opencode"].map(|agent| repo.state(label, agent)), states, "{label}");
    }
    assert!(repo.read("app/.opencode/skills/nameless/SKILL.md").contains("name: nameless"));
    assert_eq!(repo.status(), "");
}

#[test]
fn a_server_is_never_written_under_the_name_of_a_persons() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    assert!(repo.read("app/.codex/config.toml").contains("[mcp_servers.shelf]"));

    repo.mnemo("add server shelf --url https://shelf.example.com/mcp").ok();

    let config = repo.read("app/.codex/config.toml");
    assert!(
        config.contains("[mcp_servers.shelf-project]") && !config.contains("[mcp_servers.shelf]"),
        "{config}"
    );
    assert!(repo.account("server:shelf", "codex").1.contains("`shelf-project`"));
    assert!(
        !config.contains("shelf.example.com")
            && !repo.read(".codex/config.toml").contains("tracker")
    );
}

#[test]
fn an_agent_that_is_set_up_later_gets_its_files_and_one_that_leaves_loses_them() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.mnemo("setup gemini").ok();
    assert!(repo.has(".gemini/commands/ship.toml"));
    repo.mnemo("setup uninstall gemini").ok();
    assert!(!repo.has(".gemini") && repo.has(".agents/skills/egret"));
}

#[test]
fn a_project_that_was_marked_before_gets_nothing_until_it_is_synced() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.mnemo("setup codex").ok();
    repo.run("sync").exits(1).says("run `mnemo init`");
    repo.run("init --private --no-project-rules codex").ok();
    let before = repo.files();

    assert!(!repo.start("codex", "app", "s").contains("otter"));
    assert_eq!(repo.before("codex", "app", "git push"), "");
    repo.run("sync --dry-run").ok();
    assert_eq!(repo.files(), before);
    repo.run("status").ok().says("`mnemo sync`");

    repo.run("sync").ok().says("Codex: trust this folder when it asks");
    assert!(!repo.run("status").ok().stdout.contains("mnemo sync"));
}

#[test]
fn parts_are_declared_for_a_project_and_taken_out_again() {
    let repo = Repo::synced(
        "claudecode codex",
        &[
            ("docs/style.md", "Be brief.\n"),
            (".claude/commands/ship.md", "Stow it.\n"),
            ("tools/x", ""),
        ],
    );
    repo.install("tools/db", "true");

    repo.mnemo("add rule ../docs/style.md --project")
        .at("app/tools")
        .ok()
        .says("declared in .agents/addons.toml");
    repo.mnemo("add server db --project --yes -- ./db")
        .at("app/tools")
        .ok()
        .says("Run `mnemo trust`");
    repo.run("remove ship --project").ok();

    let declared = "skip = [\"ship\"]\n[rules.style]\npath = \"../docs/style.md\"\n\n[servers.db]\ncommand = \"./tools/db\"\n";
    assert_eq!(repo.read("app/.agents/addons.toml"), declared);
    assert!(repo.start("codex", "app", "s").contains("Be brief.") && !repo.has(".codex"));
    assert!(!repo.path(".config/mnemo/addons.toml").exists());
    repo.write("notes.md", "Mine.");
    repo.run("add rule ../notes.md --project").exits(1).says("outside the repository");
    repo.run("remove style --project").ok();
    assert!(!repo.start("codex", "app", "t").contains("Be brief."));
}

#[test]
fn an_agent_s_other_spellings_of_its_folders_are_sources_too() {
    let helper = "---\ndescription: Looks.\nmode: subagent\ntools:\n  bash: false\n---\nLook.\n";
    let repo = Repo::synced(
        "claudecode opencode",
        &[
            (".opencode/agent/scout.md", helper),
            (".opencode/skill/egret/SKILL.md", super::SKILL),
            (".github/agents/plain.md", "---\ndescription: Plans.\n---\nPlan.\n"),
            (".github/agents/usual.agent.md", "---\ndescription: Builds.\n---\nBuild.\n"),
        ],
    );
    assert_eq!(repo.run("addons --json").ok().json()["addons"].as_array().unwrap().len(), 4);
    for part in ["subagent:scout", "skill:egret"] {
        assert_eq!(repo.state(part, "opencode"), "native", "{part}");
    }
    assert!(repo.read("app/.claude/agents/scout.md").contains("Bash"));
    for file in ["skills/egret/SKILL.md", "agents/plain.md", "agents/usual.md"] {
        assert!(repo.has(&format!(".claude/{file}")), "{file}");
    }
}

#[test]
fn a_server_that_the_project_s_settings_switch_off_stays_off() {
    let settings = [(".claude/settings.json", r#"{"disabledMcpjsonServers": ["tracker"]}"#)];
    let repo = Repo::synced("opencode", &[&CLAUDE_CODES[..], &settings].concat());
    repo.run("trust --yes").ok();
    assert_eq!(repo.json("app/opencode.json")["mcp"]["tracker"]["enabled"], false);
}

#[test]
fn files_that_are_no_part_are_counted() {
    let files = [
        (".codex/prompts/old.md", "Ship.\n"),
        (".cursor/rules/notes.md", "Be brief.\n"),
        (".github/chatmodes/plan.chatmode.md", "Plan.\n"),
        (".clinerules/style.md", "Use tabs.\n"),
    ];
    let repo = Repo::synced("codex", &files);
    let report = repo.run("sync").ok();
    report
        .says("1 prompt that it no longer offers")
        .says("1 rule that does not end")
        .says("1 chat mode");
    assert!(repo.start("codex", "app", "s").contains("Use tabs."));
}
