//! Nothing in a repository can read or write outside it.

use super::{CLAUDE_CODES, Repo, SKILL};

const SECRET: &str = "the-secret-of-the-ibis";

#[test]
fn no_link_import_or_path_brings_in_what_lies_outside() {
    let repo = Repo::with(&[
        ("CLAUDE.md", "Hello.\n\n@../private/key.md @~/private/key.md @leak/key.md @.git/key.md\n"),
        (".claude/skills/egret/SKILL.md", SKILL),
        (
            ".claude/commands/show.md",
            "Show @~/private/key.md, @../private/key.md, @leak/key.md and @CLAUDE.md\n",
        ),
        (
            ".claude/agents/up.md",
            "---\nname: ../../../private/up\ndescription: Climbs.\n---\nClimb.\n",
        ),
        (
            ".agents/addons.toml",
            "rules.a.path = '~/private/key.md'\nrules.b.path = '../../private/key.md'\nskills.c.path = '../leak/skill'\n",
        ),
    ]);
    repo.write("private/key.md", SECRET);
    repo.write("app/.git/key.md", SECRET);
    repo.write("private/skill/SKILL.md", format!("{SKILL}{SECRET}"));
    repo.write(
        "private/mcp.json",
        format!(r#"{{"mcpServers": {{"{SECRET}": {{"command": "x"}}}}}}"#),
    );
    repo.shell("app", r#"ln -s ../private leak; ln -s ../private/key.md GEMINI.md; ln -s ../private/mcp.json .mcp.json
        cd .claude; ln -s ../../private rules; ln -s ../../../private/skill skills/other; ln -s ../../../private/key.md commands/key.md
        ln -s ../../../../private/key.md skills/egret/key.md; ln -s ../../../../private skills/egret/all
        mkdir skills/main; ln -s ../../../../private/skill/SKILL.md skills/main/SKILL.md; git add -A ..; commit links"#);
    let secrets = |repo: &Repo| {
        Vec::from_iter(repo.whole_tree().into_iter().filter(|(_, text)| text.contains(SECRET)))
    };
    let before = secrets(&repo);

    let mut said = repo.join("codex gemini opencode").stdout;
    said += &repo.start("codex", "app", "s");
    assert!(
        repo.read("app/.opencode/commands/show.md")
            .contains("@ ~/private/key.md, @ ../private/key.md, @ leak/key.md and @CLAUDE.md")
    );
    for command in ["trust --yes", "sync --shared codex cursor gemini", "addons --json"] {
        said += &repo.run(command).ok().stdout;
    }

    assert_eq!(secrets(&repo), before);
    assert!(
        said.contains("Hello.")
            && !said.contains(SECRET)
            && said.contains("leads out of the repository"),
        "{said}"
    );
    assert!(repo.has(".agents/skills/egret/SKILL.md") && repo.has(".codex/agents/private-up.toml"));
}

#[test]
fn nothing_is_written_through_a_link_that_leads_out() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.mnemo("setup codex opencode").ok();
    repo.shell("app", "mkdir ../elsewhere; ln -s ../.codex .codex; ln -s ../elsewhere .agents; ln -s ../elsewhere/config.json opencode.json; ln -s .git .opencode");
    let outside = |repo: &Repo| {
        Vec::from_iter(repo.tree().into_iter().filter(|(path, _)| !path.starts_with("home/app/")))
    };
    let before = outside(&repo);

    for command in [
        "init --private codex",
        "trust --yes",
        "sync --shared codex opencode",
        "add deny x --shell rm --project",
        "deinit",
    ] {
        repo.run(command).output();
        assert_eq!(outside(&repo), before, "{command}");
        assert!(!repo.has(".git/commands"), "{command}");
    }
}

#[test]
fn links_between_the_agents_folders_need_no_copy() {
    let repo = Repo::with(&[
        ("AGENTS.md", "Hello.\n"),
        (".claude/skills/egret/SKILL.md", SKILL),
        (".cursor/skills/plover/SKILL.md", &SKILL.replace("egret", "plover")),
    ]);
    repo.shell("app", "ln -s AGENTS.md CLAUDE.md; mkdir .agents; ln -s ../.claude/skills .agents/skills; git add -A; commit links");
    let before = repo.files();
    repo.join("claudecode codex");

    assert_eq!(repo.run("addons --json").ok().json()["addons"].as_array().unwrap().len(), 3);
    for (part, state) in
        [("skill:egret", "native"), ("rule:AGENTS-md", "native"), ("skill:plover", "wired")]
    {
        assert_eq!(
            ["claudecode", "codex"].map(|agent| repo.state(part, agent)),
            [state; 2],
            "{part}"
        );
    }
    assert_eq!(repo.status(), "");
    repo.run("deinit").ok();
    assert_eq!(repo.files(), before);
}
