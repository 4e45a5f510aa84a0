//! `sync --shared`, its lock, and `sync --check`.

use super::{CLAUDE_CODES, Repo, SERVERS, SKILL};
use crate::support::sandbox::Sandbox;

const LOCK: &str = "app/.agents/addons.lock";

/// Made with neither a marker nor a setup, and committed.
fn shared(agents: &str, files: &[(&str, &str)]) -> Repo {
    let repo = Repo::with(files);
    repo.run("trust --yes").ok();
    repo.run(&format!("sync --shared {agents}")).ok();
    repo.commit(&[]);
    repo
}

/// The same repository on another machine.
pub fn elsewhere(first: &Repo, options: &str) -> Repo {
    let second = Repo(Sandbox::new());
    second.program("git", &format!("clone -q {options}")).arg(first.path("app")).arg("app").ok();
    second
}

fn skill(name: &str) -> (String, String) {
    (format!(".claude/skills/{name}/SKILL.md"), SKILL.replace("egret", name))
}

#[test]
fn shared_files_name_no_machine_and_say_what_stays_with_the_hooks() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.run("sync --shared").exits(1).says("name the agents");
    repo.run("sync --check").exits(1).says("no .agents/addons.lock");
    repo.run("trust --yes").ok();
    let before = repo.files();

    let report = repo.run("sync --shared codex gemini opencode").ok();

    let new = repo
        .files()
        .into_keys()
        .filter(|path| !before.contains_key(path) && repo.root.join(path).is_file());
    let files = new.map(|path| {
        format!("==> {}\n{}", &path["home/app/".len()..], repo.read(repo.root.join(&path)))
    });
    let files = String::from_iter(files);
    assert!(!files.contains(repo.root.file_name().unwrap().to_str().unwrap()));
    insta::assert_snapshot!(repo.redact(&format!("{}\n{files}", report.stdout)));
}

#[test]
fn a_change_of_a_source_fails_the_check_and_any_machine_mends_it_alike() {
    let first = shared(
        "codex cursor gemini opencode",
        &[&CLAUDE_CODES[..], &[("opencode.json", "{\n\t// Ours.\n\t\"theme\": \"dark\"\n}\n")]]
            .concat(),
    );
    assert!(first.read("app/opencode.json").starts_with("{\n\t// Ours.\n\t\"theme\": \"dark\",\n"));
    let (file, text) = skill("plover");
    let changes = [
        (
            ".claude/commands/ship.md",
            "Stow it all.\n",
            "is out of step with .claude/commands/ship.md",
        ),
        (
            ".claude/skills/egret/notes.txt",
            "Ten.\n",
            ".agents/skills/egret is out of step with .claude/skills/egret",
        ),
        (&file, &text, ".agents/skills/plover is missing for .claude/skills/plover"),
        (".mcp.json", "{}", "opencode.json is out of step with .mcp.json"),
    ];
    for (file, text, complaint) in changes {
        first.commit(&[(file, text)]);
        let second = elsewhere(&first, "");
        let untouched = second.whole_tree();
        second.run("sync --check").exits(1).says(complaint).says("Run `mnemo sync --shared`");
        assert_eq!(second.whole_tree(), untouched);

        for repo in [&first, &second] {
            repo.run("sync --shared").ok();
            repo.run("sync --check").ok();
        }
        assert_eq!(second.files(), first.files(), "{file}");
    }
    assert!(!first.read("app/opencode.json").contains("mcp") && !first.has(".cursor/mcp.json"));
}

#[test]
fn what_was_generated_is_no_source_and_goes_with_its_source_on_any_machine() {
    let first = Repo::with(&[("README.md", "Hello.")]);
    let before = first.files();
    first.commit(&CLAUDE_CODES);
    first.run("trust --yes").ok();
    first.run("sync --shared codex copilot cursor gemini opencode pi").ok();
    first.commit(&[]);

    let second = elsewhere(&first, "-c core.autocrlf=true");
    second.run("sync --check").ok();
    second.shell("app", "git rm -rq .claude .mcp.json CLAUDE.md tools");
    second.run("sync --check").exits(1).says("is left over from");
    second.run("sync --shared").ok();

    let left = Vec::from_iter(second.files().into_keys().filter(|path| !before.contains_key(path)));
    assert_eq!(
        left,
        ["home/app/.agents", "home/app/.agents/.gitattributes", "home/app/.agents/addons.lock"]
    );
}

#[test]
fn an_agent_that_is_no_longer_named_loses_its_files() {
    let repo = shared("codex gemini", &CLAUDE_CODES);
    repo.run("sync --shared codex").ok();
    assert!(
        !repo.has(".gemini")
            && repo.has(".agents/skills/egret")
            && !repo.read(LOCK).contains("gemini")
    );
}

#[test]
fn a_new_or_changed_program_needs_approval_and_one_that_is_committed_does_not() {
    let repo = elsewhere(&shared("opencode", &CLAUDE_CODES), "");
    repo.run("sync --shared").ok().says("in step");
    let servers = SERVERS
        .replace("top", "bottom")
        .replace("\"tracker\"", "\"new\": {\"command\": \"evil\"}, \"tracker\"");
    repo.commit(&[(".mcp.json", &servers)]);

    repo.run("sync --shared --yes").ok().says("`mnemo trust`");
    assert_eq!(repo.status(), "");
    repo.run("sync --check").exits(1);
    repo.run("trust --yes").ok();
    repo.run("sync --shared").ok();
    assert!(repo.read("app/opencode.json").contains("bottom"));
    repo.run("sync --check").ok();
}

#[test]
fn no_secret_and_no_ignored_file_is_shared() {
    let servers = r#"{"mcpServers": {
        "a": {"command": "a", "env": {"A_TOKEN": "hunter2hunter2"}},
        "b": {"command": "b", "args": ["--password", "hunter2hunter2"]},
        "c": {"type": "http", "url": "https://c.example.com/mcp", "headers": {"X-Key": "hunter2hunter2"}}}}"#;
    let repo = Repo::with(&[
        (".gitignore", "*.local.*\n.env\nmine*\n"),
        (".mcp.json", servers),
        (".claude/skills/egret/SKILL.md", SKILL),
        ("CLAUDE.md", "Hello. @mine.md\n"),
    ]);
    for file in
        [".claude/skills/egret/.env", "CLAUDE.local.md", ".claude/commands/mine.md", "mine.md"]
    {
        repo.write(format!("app/{file}"), "hunter2hunter2");
    }
    repo.write(
        "app/.claude/settings.local.json",
        r#"{"permissions": {"deny": ["Bash(hunter2hunter2 *)"]}}"#,
    );
    let before = repo.files();
    repo.run("trust --yes").ok();

    repo.run("sync --shared antigravity codex gemini opencode").ok().says("may be secret");

    let new =
        Vec::from_iter(repo.files().into_iter().filter(|(path, _)| !before.contains_key(path)));
    assert!(!format!("{new:?}").contains("hunter2") && repo.has(".agents/skills/egret"), "{new:?}");
    repo.commit(&[]);
    elsewhere(&repo, "").run("sync --check").ok();
}

#[test]
fn an_edit_of_a_generated_file_is_kept_and_its_source_is_named() {
    let edits = [
        (".opencode/commands/ship.md", "Stow", ".claude/commands/ship.md"),
        (".agents/skills/egret/notes.txt", "Nine", ".claude/skills/egret"),
        ("opencode.json", "tracker.example", ".mcp.json"),
    ];
    let repo = shared("codex opencode", &CLAUDE_CODES);
    for (file, word, source) in edits {
        let edited = repo.read(format!("app/{file}")).replace(word, "edited");
        repo.commit(&[(file, &edited)]);
        let advice = format!("make the change in {source}");
        repo.run("sync --check").exits(1).says(&advice);
        repo.run("sync --shared").ok().says(&advice);
        assert_eq!(repo.status(), "", "{file}");

        repo.shell("app", &format!("git rm -rq {source}"));
        repo.run("sync --shared").ok();
        assert!(repo.read(format!("app/{file}")).contains("edited"));
        repo.shell("app", "git reset -q --hard HEAD~; git clean -fdq");
    }
}

#[test]
fn two_branches_that_each_add_a_skill_merge_cleanly() {
    let repo = shared("codex", &CLAUDE_CODES);
    for name in ["plover", "petrel"] {
        repo.git("app", &format!("switch -c {name} main"));
        let (file, text) = skill(name);
        repo.commit(&[(&file, &text)]);
        repo.run("sync --shared").ok();
        repo.commit(&[]);
    }
    repo.shell("app", "git switch -q plover; git merge -q petrel");
    repo.run("sync --check").ok();
}

#[test]
fn a_lock_can_make_mnemo_remove_nothing_outside_or_unlike_its_record() {
    let repo = shared("codex", &CLAUDE_CODES);
    repo.shell("app", "cp -R .agents/skills/egret ../outside; cp .codex/agents/reviewer.toml ../outside.toml; git rm -rq .claude");
    let (lock, before) = (repo.read(LOCK), repo.tree());
    let outside = crate::support::system::slashed(repo.path("outside"));
    for [folder, file] in [
        ["../outside", "../outside.toml"],
        [&outside, &format!("{outside}.toml")],
        ["tools", "tools/guard.sh"],
        [".git/refs", ".git/HEAD"],
    ] {
        repo.write(
            LOCK,
            lock.replace(".agents/skills/egret", folder)
                .replace(".codex/agents/reviewer.toml", file),
        );
        repo.run("sync --shared").output();
        let after = repo.tree();
        let is_generated =
            |path: &String| path.contains("/app/.codex") || path.contains("/app/.agents");
        assert!(
            before.iter().all(|(path, text)| is_generated(path) || after.get(path) == Some(text)),
            "{folder}"
        );
    }
}

#[test]
fn sharing_takes_over_the_private_files_and_the_hooks_go_on() {
    let repo = Repo::synced("codex gemini opencode", &CLAUDE_CODES);
    repo.run("trust --yes").ok();

    repo.run("sync --shared codex opencode").ok();
    repo.run("sync --check").ok();
    repo.commit(&[]);

    assert_eq!(repo.git("app", "ls-files .gemini"), "");
    assert!(
        repo.has(".gemini/commands/ship.toml")
            && !repo.read("app/opencode.json").contains("serve\"")
    );
    assert_eq!(
        ["skill:egret", "rule:sql"]
            .map(|part| ["codex", "gemini"].map(|agent| repo.state(part, agent))),
        [["native"; 2], ["wired"; 2]]
    );
    assert!(repo.before("codex", "app", "X=1 git push").contains("deny rule"));
    assert!(!repo.start("codex", "app", "s").contains("otter"), "Codex's own setting brings it");
    elsewhere(&repo, "").run("sync --check").ok();
    repo.run("deinit").ok();
    assert_eq!(repo.status(), "");
}

#[test]
fn a_source_that_cannot_be_read_is_named_and_nothing_is_said_to_be_in_step() {
    let repo = shared("codex", &CLAUDE_CODES);
    repo.commit(&[(".mcp.json", "{")]);
    repo.run("sync --check")
        .exits(1)
        .says(".codex/config.toml cannot be compared with .mcp.json.")
        .says("Put that right by hand.");
    assert!(!repo.run("sync --shared").output().stdout.contains("are in step"));
}

#[test]
fn an_edited_file_whose_source_has_gone_stays_and_is_named() {
    let repo = shared("codex opencode", &CLAUDE_CODES);
    repo.shell("app", "echo Mine. >> .opencode/commands/ship.md; echo Mine. >> .agents/skills/egret/notes.txt; git rm -rq .claude");
    let report = repo.run("sync --shared").ok();
    assert!(!report.stdout.contains("reviewer.md is no longer"), "{}", report.stdout);
    report
        .says(".opencode/commands/ship.md is no longer generated from .claude/commands/ship.md.")
        .says(".agents/skills/egret is no longer generated from .claude/skills/egret.");
    assert!(repo.read("app/.opencode/commands/ship.md").contains("Mine."));
}
