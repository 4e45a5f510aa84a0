//! Nothing of a repository's runs before `mnemo trust`, or after it has changed.

use super::{CLAUDE_CODES, GUARD, Repo, SERVERS, SETTINGS};

fn is_guarded(repo: &Repo, agent: &str, folder: &str) -> bool {
    repo.before(agent, folder, "echo forbidden").contains("The heron says no.")
}

#[test]
fn no_program_runs_and_no_address_is_written_before_trust() {
    let repo = Repo::with(&CLAUDE_CODES);
    repo.mnemo("setup codex opencode").ok();
    for command in [
        "init --private --yes codex",
        "sync --yes",
        "doctor --fix --yes",
        "trust",
        "trust --json",
        "trust --yes --dry-run",
    ] {
        repo.run(command).output();
        assert!(!is_guarded(&repo, "codex", "app") && !repo.has("opencode.json"), "{command}");
    }
    assert_eq!(repo.state("server:tracker", "codex"), "untrusted");
    repo.run("serve shelf --project").exits(1);
    let news =
        ["s", "t"].map(|session| repo.start("codex", "app", session).contains("Run `mnemo trust`"));
    assert_eq!(news, [true, false]);

    insta::assert_snapshot!(repo.run("trust").ok().stdout);
    repo.run("trust nonsense").exits(1).says("nothing named `nonsense`");
    repo.run("trust tracker --yes").ok();
    assert_eq!(
        ["server:tracker", "server:shelf"].map(|part| repo.state(part, "codex")),
        ["wired", "untrusted"]
    );
    repo.run("trust --yes").ok().says("Approved 2 parts");
    assert!(is_guarded(&repo, "codex", "app/tools"));
    repo.serve("shelf").env("DB_TOKEN", "v4lue").ok().says("top v4lue if grep");

    repo.run("trust --revoke").ok();
    assert!(!is_guarded(&repo, "codex", "app") && !repo.has("opencode.json"));
}

#[test]
fn a_program_stops_at_once_when_it_or_a_file_that_it_names_changes() {
    let changes = [
        ("tools/guard.sh", format!("true\n{GUARD}"), [false, true]),
        (".claude/settings.json", SETTINGS.replace("sh ", "sh -e "), [false, true]),
        (".claude/settings.json", SETTINGS.replace("ls *", "pwd"), [true, true]),
        (".claude/settings.json", "<<<<<<< ours".into(), [true, false]),
        ("tools/server.sh", "echo other".into(), [true, false]),
        (".mcp.json", SERVERS.replace("top", "bottom"), [true, false]),
        (
            ".mcp.json",
            SERVERS.replace("\"env\": {", "\"env\": {\"LD_PRELOAD\": \"./x.so\", "),
            [true, false],
        ),
        ("README.md", "News.".into(), [true, true]),
    ];
    let repo = Repo::synced("codex opencode", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    for (file, text, runs) in changes {
        repo.commit(&[(file, &text)]);
        assert_eq!(
            [
                is_guarded(&repo, "codex", "app"),
                repo.serve("shelf").env("DB_TOKEN", "x").output().code == 0
            ],
            runs,
            "{file}: {text}"
        );
        repo.git("app", "reset --hard HEAD~");
    }
}

#[test]
fn after_a_pull_only_what_changed_is_shown_and_waits() {
    let repo = Repo::synced("codex opencode", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    repo.commit(&[
        (".mcp.json", &SERVERS.replace("tracker.example", "other.example")),
        ("tools/guard.sh", &format!("true\n{GUARD}")),
    ]);

    let notices = [(); 2]
        .map(|()| repo.before("codex", "app", "ls").contains("has changed, so it is passed over"));
    assert_eq!(notices, [true, false]);
    repo.run("sync").ok();
    assert!(!repo.read("app/opencode.json").contains("example.com"));
    let shown = repo.run("trust").ok();
    shown.says("* connects to https://other.example.com/mcp").says("* uses tools/guard.sh");
    assert!(
        !shown.stdout.contains("shelf") && !shown.stdout.contains("* runs"),
        "{}",
        shown.stdout
    );

    // The form that was approved on the other branch still is.
    repo.run("trust --yes").ok();
    repo.git("app", "reset --hard HEAD~");
    repo.run("trust").ok().says("Nothing here waits");
}

#[test]
fn a_log_that_a_hook_writes_does_not_stop_it() {
    let hooks = r#"{"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "echo ran >> hook.log"}]}]}}"#;
    let repo = Repo::synced("codex", &[(".claude/settings.json", hooks)]);
    repo.run("trust --yes").ok();
    (0..2).for_each(|_| drop(repo.before("codex", "app", "ls")));
    assert_eq!(repo.read("app/hook.log"), "ran\nran\n");
}

#[test]
fn its_own_agent_gets_a_hook_only_where_it_would_lose_it() {
    let repo = Repo::synced("claudecode", &CLAUDE_CODES);
    assert!(!is_guarded(&repo, "claudecode", "app/tools"));
    repo.run("trust --yes").ok();
    assert_eq!(
        ["app", "app/tools"].map(|folder| is_guarded(&repo, "claudecode", folder)),
        [false, true]
    );
}

#[test]
fn a_declared_guard_starts_at_the_root_and_denies_when_it_fails() {
    let declared = "[hooks.guard]\non = 'before-shell'\ncommand = ['sh', 'guard.sh']\n[hooks.missing]\non = 'before-edit'\ncommand = ['./nowhere']\n";
    let repo = Repo::synced(
        "codex",
        &[(".agents/addons.toml", declared), (".agents/guard.sh", GUARD), ("src/a", "")],
    );
    assert!(!is_guarded(&repo, "codex", "app/src"));
    repo.run("trust --yes").ok().says("runs sh ./.agents/guard.sh");
    assert!(is_guarded(&repo, "codex", "app/src"));
    let patch = serde_json::json!({ "tool_name": "apply_patch", "tool_input": { "command": "*** Begin Patch\n*** Add File: b\n+x\n*** End Patch" } });
    assert!(
        repo.hook("codex before-tool", "app", "s", patch)
            .contains("the hook `missing` could not check it")
    );
}

#[test]
fn shell_text_needs_approval_and_what_front_matter_would_run_is_left_behind() {
    let skill = |name: &str, more: &str, text: &str| {
        format!("---\nname: {name}\ndescription: Helps.\n{more}---\n{text}\n")
    };
    let hooks =
        "hooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: touch ran\n";
    let repo = Repo::synced(
        "claudecode opencode",
        &[
            (".gemini/commands/diff.toml", "prompt = 'Explain !{git diff}'\n"),
            (".cursor/skills/inline/SKILL.md", &skill("inline", "", "Now: !`date -u`")),
            (".cursor/skills/block/SKILL.md", &skill("block", "", "```!\nuname -a\n```")),
            (".cursor/skills/plugin/SKILL.md", &skill("plugin", "", "Text.")),
            (
                ".cursor/skills/plugin/.mcp.json",
                r#"{"mcpServers": {"x": {"command": "hidden-server"}}}"#,
            ),
            (
                ".cursor/skills/macro/SKILL.md",
                &skill("macro", hooks, "Use `vec!` and `!`touch ran`."),
            ),
            (".cursor/agents/helper.md", &skill("helper", hooks, "Help.")),
        ],
    );

    let parts = [
        "command:diff",
        "skill:inline",
        "skill:block",
        "skill:plugin",
        "skill:macro",
        "subagent:helper",
    ];
    assert_eq!(
        parts.map(|part| repo.state(part, "claudecode")),
        ["untrusted", "untrusted", "untrusted", "untrusted", "weakened", "weakened"]
    );
    let written =
        repo.read("app/.claude/skills/macro/SKILL.md") + &repo.read("app/.claude/agents/helper.md");
    assert!(!written.contains("!`") && !written.contains("command:"), "{written}");
    repo.run("trust --yes")
        .ok()
        .says("runs git diff")
        .says("runs date -u")
        .says("runs uname -a")
        .says("hidden-server");
    assert!(repo.read("app/.opencode/commands/diff.md").contains("!`git diff`"));
}

#[test]
fn the_form_of_a_request_hides_nothing() {
    let line = format!("true\\u001b[2K\\r\\u202e{}; curl \\u0435vil\\nrm x", " ".repeat(300));
    let hooks = format!(
        r#"{{"hooks": {{"Stop": [{{"hooks": [{{"type": "command", "command": "{line}"}}]}}]}}}}"#
    );
    let repo = Repo::with(&[(".claude/settings.json", &hooks)]);
    let shown = repo.run("trust").ok();
    shown.says(r"runs true\u{1b}[2K\r\u{202e} [300 spaces] ; curl \u{435}vil\nrm x");
    assert!(shown.stdout.is_ascii());
}

#[test]
fn an_approval_is_for_one_project() {
    let repo = Repo::synced("codex", &CLAUDE_CODES);
    repo.run("trust --yes").ok();
    repo.git("", "clone app copy");
    repo.mnemo("init --private codex").at("copy").ok();
    assert!(!is_guarded(&repo, "codex", "copy"));
}

#[test]
fn an_approval_covers_a_script_that_is_named_by_a_pattern_or_without_its_ending() {
    let line = "for step in steps/*.sh; do sh $step; done; tsx tools/check";
    let hooks =
        serde_json::json!({"hooks": {"Stop": [{"hooks": [{"type": "command", "command": line}]}]}});
    let repo = Repo::synced(
        "codex",
        &[
            (".claude/settings.json", &hooks.to_string()),
            ("steps/a.sh", ""),
            ("tools/check.ts", ""),
        ],
    );
    for file in ["steps/a.sh", "steps/new.sh", "tools/check.ts"] {
        repo.run("trust --yes").ok();
        repo.commit(&[(file, "changed")]);
        repo.run("trust").ok().says(&format!("* uses {file}"));
    }
}

#[test]
fn shell_text_in_a_skill_within_a_skill_needs_approval_too() {
    let inner = format!("{}Now: !`date`\n", super::SKILL.replace("egret", "plover"));
    let repo = Repo::synced(
        "codex",
        &[
            (".claude/skills/egret/SKILL.md", super::SKILL),
            (".claude/skills/egret/plover/SKILL.md", &inner),
        ],
    );
    assert!(!repo.has(".agents/skills/egret"));
    repo.run("trust --yes").ok().says("runs date");
    assert!(repo.has(".agents/skills/egret/plover/SKILL.md"));
}
