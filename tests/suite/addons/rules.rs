//! Rules keep their meaning: their imports, their links and their scope.

use serde_json::json;

use super::made_up::{CLAUDE, files_with, following, shown};

#[test]
fn imports_and_links_lead_where_they_did() {
    let sandbox = following(
        "claudecode",
        &[
            (
                ".claude/CLAUDE.md",
                "Top.\n@parts/style.md\nMail a@b.example, or `@parts/code.md`.\n",
            ),
            (".claude/parts/style.md", "See [the guide](../../guide.md).\n@../CLAUDE.md\n"),
            (".claude/parts/code.md", "Never imported."),
            ("guide.md", "A guide."),
        ],
    );
    let rule = sandbox.read(".codex/AGENTS.md");
    let expected =
        "Top.\n\nMail a@b.example, or `@parts/code.md`.\n\nSee [the guide](~/guide.md).\n";
    assert!(rule.contains(expected) && rule.matches("Top.").count() == 1, "{rule}");
    assert_eq!(files_with(&sandbox, "Never imported"), [".claude/parts/code.md"]);
}

#[test]
fn a_scoped_rule_is_in_no_file_that_always_applies() {
    let sandbox = following("claudecode", &CLAUDE);
    let mut files = files_with(&sandbox, "No unwrap");
    files.retain(|file| !file.contains("mnemo/served/"));
    insta::assert_snapshot!(shown(&sandbox, &Vec::from_iter(files.iter().map(String::as_str))));
}

#[test]
fn the_hook_gives_a_scoped_rule_once_and_again_after_compaction() {
    let sandbox = following("claudecode", &CLAUDE);
    sandbox.project("app");
    sandbox.repo("unmarked");
    for file in ["app/src/a.rs", "app/src/b.rs", "app/notes.txt", "unmarked/src/a.rs"] {
        sandbox.write(file, "");
    }
    let gives_rule = |agent: &str, session: &str, folder: &str, tool: &str, input| {
        let payload = json!({ "session_id": session, "cwd": sandbox.path(folder),
            "tool_name": tool, "tool_input": input });
        let run = sandbox.mnemo(&format!("hook {agent} after-tool")).stdin(payload.to_string());
        run.ok().stdout.contains("No unwrap")
    };
    let runs = |session, folder, command: &str| {
        gives_rule("codex", session, folder, "Bash", json!({ "command": command }))
    };
    assert!(!runs("one", "app", "cat notes.txt") && !runs("one", "unmarked", "cat src/a.rs"));
    assert!(runs("one", "app", "cat src/a.rs"));
    assert!(!runs("one", "app", "cat src/b.rs"));
    assert!(runs("two", "app/src", "sed -n 1,9p b.rs"));
    let compacted = json!({ "session_id": "one", "cwd": sandbox.path("app"), "source": "compact" });
    sandbox.mnemo("hook codex session-start").stdin(compacted.to_string()).ok();
    assert!(runs("one", "app", "cat src/b.rs"));

    let file = json!({ "file_path": sandbox.path("app/src/a.rs") });
    assert!(gives_rule("gemini", "three", "app", "read_file", file.clone()));
    assert!(!gives_rule("claudecode", "four", "app", "Read", file));
}
