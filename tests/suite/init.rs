//! `init`, `deinit` and the projection.

use serde_json::json;

use crate::support::sandbox::Sandbox;
use crate::support::system::symlink;

fn with_files(files: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    files.iter().for_each(|file| sandbox.write(format!("app/{file}"), "Mine.\n"));
    sandbox.git("app", "add -A");
    sandbox.git("app", "commit -q --allow-empty -m files");
    sandbox
}

/// What git sees as changed, on one line.
fn changes(sandbox: &Sandbox) -> String {
    let status = sandbox.git("app", "status --porcelain --untracked-files=all");
    status.lines().map(|line| &line[3..]).collect::<Vec<_>>().join(" ")
}

#[test]
fn init_from_a_subfolder_marks_the_root() {
    let sandbox = with_files(&["src/main.rs"]);
    // The usual folder's length differs between systems, and with it the line breaks.
    let init =
        sandbox.mnemo("init --agent=cursor").env("MNEMO_CONFIG_DIR", sandbox.path("my-own-config"));
    let output = init.at("app/src").ok();
    let namespace = uuid::uuid!("6f3e4b2a-1c5d-4e7f-8a9b-0c1d2e3f4a5b");
    let id = uuid::Uuid::new_v5(&namespace, sandbox.path("app").to_str().unwrap().as_bytes())
        .to_string();
    assert_eq!(sandbox.json("app/.mnemo"), json!({ "version": 1, "id": id, "agents": ["cursor"] }));
    assert_eq!(changes(&sandbox), ".cursor/rules/mnemo.mdc .gitignore AGENTS.md");
    insta::assert_snapshot!(output.stdout.replace(&id, "$ID"));
    for file in ["AGENTS.md", ".cursor/rules/mnemo.mdc"] {
        let text = sandbox.read(format!("app/{file}"));
        assert!(sandbox.redact(&text) == text && !text.contains(&id));
    }
}

#[test]
fn a_second_init_adds_agents_and_keeps_the_id_and_unknown_keys() {
    let sandbox = with_files(&[]);
    sandbox.write(
        "app/.mnemo",
        "\u{feff}{\"version\": 1, \"id\": \"kept\", \"agents\": [\"cursor\"], \"team\": [1]}",
    );
    sandbox.mnemo("init --agent=claude --path app").ok();
    let marker = sandbox.read("app/.mnemo");
    assert_eq!(
        marker.trim_start_matches('\u{feff}').parse::<serde_json::Value>().unwrap(),
        json!({ "version": 1, "id": "kept", "agents": ["cursor", "claudecode"], "team": [1] })
    );
}

#[test]
fn no_agent_loses_sight_of_the_users_instructions() {
    let cases: [(&[&str], &str, &str); 8] = [
        (&[], "claude", ".claude/rules/mnemo.md .gitignore AGENTS.md"),
        (&["AGENTS.md"], "claude", "AGENTS.md .claude/rules/mnemo.md .gitignore"),
        (&["CLAUDE.md"], "claude", "CLAUDE.md .gitignore"),
        (&["CLAUDE.md"], "opencode,pi,codex", "CLAUDE.md .gitignore"),
        (&["AGENTS.md", "CLAUDE.md"], "claude", "AGENTS.md CLAUDE.md .gitignore"),
        (&["web/CLAUDE.md"], "opencode", ".gitignore"),
        (&["GEMINI.md"], "gemini,pi", "GEMINI.md .gitignore AGENTS.md"),
        (&[".pi/APPEND_SYSTEM.md"], "gemini,pi", ".pi/APPEND_SYSTEM.md .gitignore AGENTS.md"),
    ];
    for (files, agents, changed) in cases {
        let sandbox = with_files(files);
        let output = sandbox.mnemo("init --agent").arg(agents).at("app").ok();
        assert_eq!(changes(&sandbox), changed, "{files:?}");
        assert_eq!(
            output.stdout.contains("Codex does not read CLAUDE.md"),
            agents.contains("codex")
        );
        sandbox.mnemo("deinit").at("app").ok();
        assert_eq!(changes(&sandbox), "");
    }
}

#[test]
fn an_agents_md_of_ours_gives_way_to_a_later_claude_md() {
    let sandbox = with_files(&[]);
    sandbox.mnemo("init --agent pi").at("app").ok();
    sandbox.write("app/CLAUDE.md", "Mine.\n");
    sandbox.mnemo("init --agent pi").at("app").ok();
    assert_eq!(changes(&sandbox), ".gitignore CLAUDE.md");
}

#[test]
fn private_and_no_project_rules_are_kept_by_later_runs() {
    for (flag, changed) in [("--private", ""), ("--no-project-rules", ".gitignore")] {
        let sandbox = with_files(&["AGENTS.md", "CLAUDE.md", ".gitignore"]);
        sandbox.mnemo("init --agent cursor").arg(flag).at("app").ok();
        sandbox.mnemo("init --agent claude,windsurf").at("app").ok();
        assert_eq!(changes(&sandbox), changed);
        assert_eq!(sandbox.path("app/.claude/rules/mnemo.md").exists(), flag == "--private");
        sandbox.mnemo("save It works").at("app").ok();
    }
}

#[test]
fn private_leaves_what_an_earlier_init_committed() {
    let sandbox = with_files(&["AGENTS.md"]);
    sandbox.mnemo("init --agent cursor").at("app").ok();
    sandbox.git("app", "add -A");
    sandbox.git("app", "commit -qm rules");
    sandbox.mnemo("init --private").at("app").ok();
    assert_eq!(changes(&sandbox), "");
}

#[test]
fn a_path_that_leads_outside_or_into_git_is_skipped() {
    let sandbox = with_files(&[]);
    sandbox.write("outside/secret.md", "Mine.\n");
    symlink("../outside/secret.md", sandbox.path("app/AGENTS.md")).unwrap();
    symlink("../outside", sandbox.path("app/.cursor")).unwrap();
    symlink(".git/config", sandbox.path("app/.gitignore")).unwrap();
    symlink("../outside/dangling.json", sandbox.path("app/.mcp.json")).unwrap();
    let mut before = sandbox.tree();
    before.retain(|path, _| path.contains("outside") || path.contains(".git/"));
    let output = sandbox.mnemo("init --agent cursor").at("app").ok();
    assert_eq!(output.stdout.matches("it leads outside the project").count(), 3);
    sandbox.mnemo("setup --project claude cursor").at("app").ok();
    let mut after = sandbox.tree();
    after.retain(|path, _| path.contains("outside") || path.contains(".git/"));
    assert_eq!(after, before);
}

#[test]
fn a_malformed_marker_is_left_and_an_empty_one_completed() {
    let sandbox = with_files(&[]);
    sandbox.write("app/.mnemo", "{\"id\": ");
    sandbox.mnemo("init").at("app").exits(1).says("~/app/.mnemo does not count: it is malformed");
    assert_eq!(changes(&sandbox), ".mnemo");
    sandbox.write("app/.mnemo", "");
    sandbox.mnemo("init").at("app").ok().says("No agent was chosen or detected");
    sandbox.mnemo("init --id").arg("no good").at("app").exits(2);
}

#[test]
fn dry_runs_write_nothing_at_all() {
    let sandbox = with_files(&["AGENTS.md"]);
    let before = sandbox.whole_tree();
    sandbox
        .mnemo("init --global --agent windsurf --dry-run")
        .at("app")
        .ok()
        .says("+++ ~/app/.mnemo");
    assert_eq!(sandbox.whole_tree(), before);
    sandbox.mnemo("init --global --agent windsurf").at("app").ok();
    let before = sandbox.whole_tree();
    for command in [
        "deinit",
        "context --write",
        "setup uninstall",
        "setup refresh",
        "plugin cursor --install",
        "plugin cursor --out x",
    ] {
        sandbox.mnemo(command).arg("--dry-run").at("app").ok().says("Dry run");
    }
    assert_eq!(sandbox.whole_tree(), before);
}

#[test]
fn memories_outlive_deinit() {
    let sandbox = with_files(&[]);
    sandbox.mnemo("init --id chosen").at("app").ok();
    sandbox.mnemo("save Port 8123").at("app").ok();
    sandbox.mnemo("deinit").at("app").ok();
    sandbox.mnemo("list").at("app").exits(1);
    sandbox.mnemo("deinit").at("app").ok().says("nothing to undo");
    sandbox.mnemo("init").at("app").ok();
    sandbox.mnemo("list").at("app").ok().says("Port");
}

#[test]
fn the_projection_is_the_block_and_follows_every_change() {
    let sandbox = with_files(&[]);
    sandbox.project("other");
    sandbox.mnemo("init --agent windsurf").at("app").ok();
    let visible = changes(&sandbox);
    sandbox.mnemo("context --write").at("app").ok();
    let files = [
        ("app/.cursor/rules/mnemo-memory.mdc", "alwaysApply: true"),
        ("app/.windsurf/rules/mnemo-memory.md", "trigger: always_on"),
    ];
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "mem_save", "arguments": { "title": "By", "content": "tool" } } });
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": { "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "t", "version": "1" } } });
    let mut last = String::new();
    for (folder, command) in [
        ("app", "save Port 8123"),
        ("other", "save --personal Tabs always"),
        ("other", "edit 1 --project app --title Harbour"),
        ("app", "mcp"),
        ("app", "forget 1"),
    ] {
        let input = if command == "mcp" { format!("{hello}\n{call}\n") } else { String::new() };
        sandbox.mnemo(command).at(folder).stdin(input).ok();
        let block = sandbox.mnemo("context").at("app").ok().stdout;
        assert_ne!(std::mem::replace(&mut last, block.clone()), block, "{command}");
        for (file, front_matter) in files {
            assert_eq!(
                sandbox.read(file),
                format!("---\n{front_matter}\n---\n\n{block}"),
                "{command}"
            );
        }
    }
    assert_eq!(changes(&sandbox), visible);
    sandbox.mnemo("deinit").at("app").ok();
    assert!(!sandbox.path("app/.cursor").exists() && !sandbox.path("app/.windsurf").exists());
}

#[test]
fn memory_is_never_projected_into_a_tracked_file() {
    const FILE: &str = ".windsurf/rules/mnemo-memory.md";
    let sandbox = with_files(&[]);
    let projection = || sandbox.read(format!("app/{FILE}"));
    sandbox.mnemo("init --agent windsurf").at("app").ok();
    sandbox.git("app", "add -f .windsurf");
    let tracked = projection();
    sandbox.mnemo("save Port 8123").at("app").ok();
    for command in ["context --write", "init", "doctor --fix"] {
        sandbox.mnemo(command).at("app").output().says("git tracks").says(FILE);
        assert_eq!(projection(), tracked, "{command}");
    }
    sandbox.git("app", &format!("rm -q --cached {FILE}"));
    sandbox.mnemo("save Host example").at("app").ok();
    assert!(projection().contains("8123") && !changes(&sandbox).contains(FILE));
}

#[test]
fn deinit_in_a_clone_leaves_the_rules_that_came_with_it() {
    let sandbox = with_files(&["AGENTS.md"]);
    sandbox.mnemo("init --agent cursor").at("app").ok();
    sandbox.git("app", "add -A");
    sandbox.git("app", "commit -qm rules");
    sandbox.git("", "clone -q app clone");
    let before = sandbox.tree();
    sandbox.mnemo("init --agent cursor").at("clone").ok();
    sandbox.mnemo("init --agent claude").at("clone").ok();
    let output = sandbox.mnemo("deinit").at("clone").ok();
    output.says("came with the repository stay: .cursor/rules/mnemo.mdc, AGENTS.md.");
    sandbox.assert_tree(&before);

    // Where they were written they are ours, even after the record is lost.
    sandbox.lose_record();
    sandbox.mnemo("init").at("app").ok();
    sandbox.mnemo("deinit").at("app").ok();
    assert_eq!(sandbox.read("app/AGENTS.md"), "Mine.\n");
}

#[test]
fn a_project_that_was_moved_is_still_undone_exactly() {
    let sandbox = with_files(&[]);
    sandbox.write("app/.gitignore", ".mnemo");
    sandbox.write("app/AGENTS.md", "No line end");
    sandbox.write("app/.mcp.json", r#"{"mcpServers": {"mnemo": {"command": "theirs"}}}"#);
    let before = sandbox.tree();
    let rename = |from, to| std::fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    sandbox.mnemo("init --agent cursor,windsurf").at("app").ok();
    sandbox.mnemo("setup --project claude").at("app").ok();
    rename("app", "moved");
    sandbox.mnemo("deinit").at("moved").ok().says("`mnemo setup uninstall --project`");
    sandbox.mnemo("setup uninstall --project").at("moved").ok();
    rename("moved", "app");
    sandbox.assert_tree(&before);
    assert_eq!(sandbox.json(sandbox.data_dir().join("installs.json"))["installs"], json!([]));
}

#[test]
fn with_nothing_to_undo_nothing_is_created() {
    let sandbox = with_files(&[]);
    let before = sandbox.whole_tree();
    for command in ["deinit", "setup uninstall", "setup uninstall codex", "setup refresh"] {
        sandbox.mnemo(command).at("app").ok();
    }
    assert_eq!(sandbox.whole_tree(), before);
}

#[test]
fn a_run_that_touches_part_of_a_file_remembers_the_rest() {
    let sandbox = with_files(&[]);
    let before = sandbox.tree();
    for command in ["init --private --agent claude", "context --write", "init", "deinit"] {
        sandbox.mnemo(command).at("app").ok();
    }
    sandbox.assert_tree(&before);
}

#[test]
fn a_blank_instruction_file_does_not_make_the_section_wander() {
    let sandbox = with_files(&["CLAUDE.md"]);
    sandbox.write("app/AGENTS.md", "");
    sandbox.write("app/GEMINI.md", "\n");
    sandbox.mnemo("init --agent codex,gemini").at("app").ok();
    let first = sandbox.tree();
    sandbox.mnemo("init").at("app").ok();
    sandbox.assert_tree(&first);
}

#[test]
fn a_worktrees_projection_follows_the_memory_and_goes_with_deinit() {
    let sandbox = with_files(&[]);
    sandbox.git("app", "worktree add -q ../side");
    sandbox.mnemo("init --agent windsurf").at("app").ok();
    sandbox.mnemo("save Port 8123").at("side").ok();
    let projection = || sandbox.read("side/.windsurf/rules/mnemo-memory.md");
    assert!(projection().contains("8123"));
    sandbox.mnemo("forget 1").at("app").ok();
    assert!(!projection().contains("8123"));
    sandbox.mnemo("deinit").at("app").ok();
    assert_eq!(sandbox.git("side", "status --porcelain"), "");
}

#[test]
fn without_the_record_deinit_finds_a_section_placed_for_a_detected_agent() {
    let sandbox = with_files(&["GEMINI.md"]);
    sandbox.write(".config/zed/settings.json", "{}");
    sandbox.mnemo("init --agent codex").at("app").ok();
    assert_eq!(changes(&sandbox), "GEMINI.md .gitignore");
    sandbox.lose_record();
    sandbox.mnemo("deinit").at("app").ok();
    assert_eq!(changes(&sandbox), "");
}

#[test]
fn a_file_that_imports_the_shared_one_gets_no_second_copy() {
    let cases = [
        ("@AGENTS.md", 0),
        ("See @./AGENTS.md first.", 0),
        ("@docs/all.md", 0),
        ("Write `@AGENTS.md` to import it.", 1),
        ("@CLAUDE.md", 1),
    ];
    for (text, copies) in cases {
        let sandbox = with_files(&["AGENTS.md"]);
        sandbox.write("app/docs/all.md", "@../AGENTS.md\n");
        for file in ["app/CLAUDE.md", "app/GEMINI.md"] {
            sandbox.write(file, text);
        }
        sandbox.mnemo("init --agent claude,gemini").at("app").ok();
        for file in ["app/CLAUDE.md", "app/GEMINI.md"] {
            assert_eq!(sandbox.read(file).matches("mem_context").count(), copies, "{file}: {text}");
        }
    }
}

#[cfg(unix)]
#[test]
fn a_link_that_git_checked_out_as_text_is_never_added_to() {
    for (link, target) in [
        ("CLAUDE.md", "AGENTS.md"),
        ("AGENTS.md", "CLAUDE.md"),
        ("AGENTS.md", "docs/agents.md"),
        ("GEMINI.md", "AGENTS.md"),
        (".gitignore", "config/ignore"),
    ] {
        let sandbox = with_files(&[target]);
        sandbox.shell("app", &format!("ln -s {target} {link}; git add -A; commit link"));
        sandbox.git("", "clone -q -c core.symlinks=false app clone");
        let before = sandbox.tree();
        sandbox.mnemo("init --agent claude,codex,gemini").at("clone").ok();
        assert_eq!(sandbox.read(format!("clone/{link}")), target);
        assert!(!sandbox.git("clone", "status --porcelain").contains(".mnemo"));
        let for_claude = ["CLAUDE.md", ".claude/rules/mnemo.md"].map(|file| {
            std::fs::read_to_string(sandbox.path("clone").join(file)).unwrap_or_default()
        });
        assert!(for_claude.concat().contains("mem_context"), "{link}");
        sandbox.mnemo("deinit").at("clone").ok();
        sandbox.assert_tree(&before);
    }
}

#[cfg(unix)]
#[test]
fn private_hides_what_it_writes_into_a_linked_rules_folder() {
    let sandbox = with_files(&["ai/rules/style.md"]);
    sandbox.shell(
        "app",
        "mkdir .windsurf; ln -s ../ai/rules .windsurf/rules; git add -A; commit link",
    );
    let before = sandbox.tree();
    sandbox.mnemo("init --private --agent windsurf").at("app").ok();
    assert!(sandbox.path("app/ai/rules/mnemo.md").exists());
    assert_eq!(changes(&sandbox), "");
    sandbox.mnemo("deinit").at("app").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn markers_front_matter_and_checksums_have_the_blank_lines_that_formatters_want() {
    let sandbox = with_files(&["AGENTS.md"]);
    sandbox.mnemo("init --agent windsurf").at("app").ok();
    let section = sandbox.read("app/AGENTS.md");
    assert!(section.starts_with("Mine.\n\n<!-- mnemo:start -->\n\n## mnemo\n"), "{section}");
    assert!(section.ends_with(".\n\n<!-- mnemo:end -->\n"), "{section}");
    let rule = sandbox.read("app/.windsurf/rules/mnemo.md");
    assert!(rule.contains("\n---\n\n## mnemo\n") && rule.contains(".\n\n<!-- mnemo:checksum"));
}
