//! Instructions reach an agent that would not read them, and none arrives twice.

use serde_json::json;

use super::Repo;

const A: &str = "Greet the otter.\n";
const B: &str = "Wake the badger.\n";

#[test]
fn an_agent_is_told_just_what_it_does_not_read() {
    let both = format!("# For Claude\n\n{A}\n{B}");
    let importing = format!("@AGENTS.md\n\n{B}");
    // How often the hooks of Claude Code, Codex and Gemini CLI give each text.
    let cases: [(&[_], _); 8] = [
        (&[("CLAUDE.md", A)], [[0, 0], [1, 0], [1, 0]]),
        (&[("AGENTS.md", A)], [[0, 0], [0, 0], [1, 0]]),
        (&[("AGENTS.md", A), ("CLAUDE.md", A)], [[0, 0], [0, 0], [1, 0]]),
        (&[("AGENTS.md", A), ("CLAUDE.md", B)], [[1, 0], [0, 1], [1, 1]]),
        (&[("AGENTS.md", A), ("CLAUDE.md", &both)], [[0, 0], [0, 1], [1, 1]]),
        (&[("AGENTS.md", A), ("CLAUDE.md", &importing)], [[0, 0], [0, 1], [1, 1]]),
        (
            &[("AGENTS.md", "See @docs/more.md"), ("docs/more.md", B), (".claude/rules/a.md", A)],
            [[0, 0], [1, 1], [1, 1]],
        ),
        (
            &[
                ("AGENTS.md", A),
                (".gemini/settings.json", r#"{"context": {"fileName": "AGENTS.md"}}"#),
            ],
            [[0, 0]; 3],
        ),
    ];
    for (files, expected) in cases {
        let repo = Repo::synced("claudecode codex gemini", files);
        let counts = ["claudecode", "codex", "gemini"].map(|agent| {
            let told = repo.start(agent, "app", "s")
                + &repo.hook(&format!("{agent} prompt"), "app", "s", json!({ "prompt": "More." }));
            [A, B].map(|text| told.matches(text.trim()).count())
        });
        assert_eq!(counts, expected, "{files:?}");
        assert_eq!(repo.status(), "");
    }
}

#[test]
fn a_subfolders_instructions_come_with_its_first_file_or_with_a_start_there() {
    let repo = Repo::synced(
        "codex",
        &[
            ("web/[id]/CLAUDE.md", A),
            ("web/[id]/page.ts", ""),
            ("api/AGENTS.md", B),
            ("api/main.rs", ""),
            (".claude/skills/egret/SKILL.md", super::SKILL),
            (".claude/skills/egret/AGENTS.md", "No instructions."),
        ],
    );
    let has = |told: String| [A, B].map(|text| told.contains(text.trim()));

    assert_eq!(has(repo.start("codex", "app", "root")), [false, false]);
    assert_eq!(has(repo.after_reading("app", "root", "'web/[id]/page.ts'")), [true, false]);
    assert_eq!(
        has(repo.after_reading("app", "root", "api/main.rs 'web/[id]/page.ts'")),
        [false, true]
    );
    assert_eq!(has(repo.start("codex", "app/web/[id]", "web")), [true, false]);
    // There Codex reads it by itself.
    assert_eq!(
        has(repo.start("codex", "app/api", "api")
            + &repo.after_reading("app/api", "api", "main.rs")),
        [false, false]
    );
    assert!(!repo.run("addons --json").ok().stdout.contains("egret-AGENTS"));
}

#[test]
fn an_agent_that_reads_subfolders_is_told_only_of_those_beside_its_start() {
    let repo = Repo::synced(
        "claudecode",
        &[("web/CLAUDE.md", A), ("web/ui/page.ts", ""), ("api/main.rs", "")],
    );
    let read = json!({ "tool_name": "Read", "tool_input": { "file_path": repo.path("app/web/ui/page.ts") } });
    let is_told = ["app", "app/web/ui", "app/api"].map(|start| {
        repo.hook("claudecode after-tool", start, start, read.clone()).contains(A.trim())
    });
    assert_eq!(is_told, [false, false, true]);
}

#[test]
fn what_is_too_long_for_a_hook_goes_through_a_setting_or_says_where_the_rest_is() {
    let long = String::from_iter((0..900).map(|number| format!("Mind rule {number}.\n\n")));
    let repo = Repo::synced("codex gemini", &[("CLAUDE.md", &long)]);
    assert!(
        repo.read("app/.codex/config.toml")
            .contains(r#"project_doc_fallback_filenames = ["CLAUDE.md"]"#)
    );
    assert!(!repo.start("codex", "app", "s").contains("Mind rule"));
    assert!(repo.start("gemini", "app", "s").contains("Mind rule 899."));

    repo.commit(&[("AGENTS.md", A)]);
    repo.run("sync").ok();
    let told = repo.start("codex", "app", "t");
    assert!(
        told.contains("Mind rule 400.")
            && told.contains("Read CLAUDE.md for the rest")
            && !told.contains("rule 899")
    );
    assert_eq!(repo.state("rule:CLAUDE-md", "codex"), "weakened");
    assert!(!repo.has(".codex"));
}

#[test]
fn an_agent_without_such_hooks_gets_a_rule_file_that_hides_nothing() {
    let repo = Repo::synced("windsurf", &[("CLAUDE.md", A)]);
    assert!(repo.read("app/.windsurf/rules/CLAUDE-md.md").contains(A));
    assert!(!repo.has("AGENTS.md") && repo.status().is_empty());
}

#[test]
fn a_subfolder_s_own_folder_for_an_agent_is_about_that_subfolder() {
    let repo = Repo::synced(
        "codex",
        &[
            ("web/.claude/CLAUDE.md", "Be quick.\n"),
            ("web/.claude/skills/egret/SKILL.md", super::SKILL),
            ("api/.cursor/rules/all.mdc", "---\nalwaysApply: true\n---\nBe strict.\n"),
            ("api/.cursor/rules/sql.mdc", "---\nglobs: *.sql\n---\nName your columns.\n"),
            ("web/a.sql", ""),
            ("api/a.rs", ""),
            ("api/db/a.sql", ""),
        ],
    );
    for (file, expected) in [
        ("web/a.sql", [true, false, false]),
        ("api/a.rs", [false, true, false]),
        ("api/db/a.sql", [false, true, true]),
    ] {
        let told = repo.after_reading("app", &file.replace(['/', '.'], "-"), file);
        assert_eq!(
            ["quick", "strict", "columns"].map(|word| told.contains(word)),
            expected,
            "{file}"
        );
    }
    repo.run("sync").ok().says("not at the root: what is in `web/.claude/skills`");
}

#[test]
fn init_asks_for_no_change_to_instructions_that_a_sync_passes_on() {
    let repo = Repo::with(&[("CLAUDE.md", "Greet the otter.\n")]);
    repo.mnemo("setup codex").ok();
    let init = repo.run("init codex").ok();
    assert!(!init.stdout.contains("does not read"), "{}", init.stdout);
    assert!(repo.start("codex", "app", "s").contains("Greet the otter."));
}
