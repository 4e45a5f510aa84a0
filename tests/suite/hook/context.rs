//! What reaches the model, and when.

use serde_json::{Value, json};

use super::*;

fn shown_memory() -> impl Iterator<Item = &'static str> {
    AGENTS.into_iter().filter(|agent| !WITHOUT_A_BLOCK.contains(agent))
}

fn context_of(printed: &str) -> String {
    let reply: Value = serde_json::from_str(printed).unwrap();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap().into()
}

#[test]
fn each_agent_gets_the_protocol_and_the_block_once_in_its_own_shape() {
    let claude = json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "TEXT"}});
    for agent in shown_memory() {
        let shape = match agent {
            "antigravity" => json!({"injectSteps": [{"systemMessage": {"systemMessage": "TEXT"}}]}),
            "copilot" | "openhands" => json!({"additionalContext": "TEXT"}),
            "cursor" => json!({"additional_context": "TEXT"}),
            "gemini" => json!({"hookSpecificOutput": {"additionalContext": "TEXT"}}),
            "kimi" => json!({"message": "TEXT"}),
            "amp" | "hermes" | "kilo" | "omp" | "opencode" | "pi" => json!({"context": "TEXT"}),
            _ => claude.clone(),
        };
        let chat = Chat::with_memory(agent).with("MNEMO_NOTICES", false);
        let block = chat.mnemo("context").ok().stdout;
        let text = json!(format!(
            "{}{}",
            include_str!("../../../templates/hook/start.md"),
            block.trim_end()
        ));
        let reply = match agent {
            "kiro" => text.as_str().unwrap().to_owned(),
            _ => shape.to_string().replace("\"TEXT\"", &text.to_string()),
        };
        let expected = format!("{reply}\n{}", chat.idle());

        assert_eq!(chat.begin(), expected, "{agent}");
        assert_eq!(chat.play(&["prompt"], "Hello.", ""), chat.idle(), "{agent}");
        assert!(chat.log().iter().all(|entry| entry["agent"] == agent && entry["error"].is_null()));
    }
}

#[test]
fn the_protocol_comes_even_with_no_memories() {
    assert!(Chat::new("claudecode").send("session-start").contains("mem_save"));
}

#[test]
fn gemini_gets_nothing_until_the_prompt_and_windsurf_nothing_at_all() {
    assert_eq!(Chat::with_memory("gemini").send("session-start"), "");
    assert_eq!(Chat::with_memory("windsurf").turn("Where does staging listen?", "Here."), "");
}

#[test]
fn a_prompt_that_overtakes_the_start_carries_the_block() {
    for agent in ["antigravity", "copilot", "cursor"] {
        let chat = Chat::with_memory(agent);
        assert!(chat.send("prompt").contains(MEMORY), "{agent}");
        assert_eq!(chat.send("session-start"), chat.idle(), "{agent}");
    }
}

#[test]
fn hooks_that_race_give_one_block() {
    let chat = Chat::with_memory("cursor");
    let printed: String = std::thread::scope(|scope| {
        let events = ["session-start", "prompt"].repeat(4).into_iter();
        let hooks: Vec<_> = events.map(|event| scope.spawn(|| chat.send(event))).collect();
        hooks.into_iter().map(|hook| hook.join().unwrap()).collect()
    });
    assert_eq!(blocks(&printed), 1);
}

#[test]
fn a_resume_gets_a_block_only_if_it_holds_none() {
    for agent in ["claudecode", "codex"] {
        let chat = Chat::with_memory(agent);
        let starts = ["session-start resume", "session-start resume", "session-start clear"];
        assert_eq!(starts.map(|start| blocks(&chat.send(start))), [1, 0, 1], "{agent}");
    }
}

#[test]
fn a_block_that_a_resume_loses_is_given_again() {
    for agent in ["copilot", "opencode", "pi"] {
        let chat = Chat::with_memory(agent);
        assert_eq!([chat.begin(), chat.begin()].map(|it| blocks(&it)), [1, 1], "{agent}");
    }
}

#[test]
fn the_block_comes_back_once_after_each_compaction() {
    let orders: [(_, &[_]); 11] = [
        ("claudecode", &["pre-compact", "session-start compact", "post-compact"]),
        ("claudecode", &["session-start compact"]),
        ("codex", &["pre-compact", "session-start resume", "session-start compact"]),
        ("copilot", &["pre-compact"]),
        ("cursor", &["pre-compact"]),
        ("devin", &["post-compact"]),
        ("opencode", &["post-compact", "session-start"]),
        ("pi", &["post-compact", "session-start"]),
        ("droid", &["pre-compact", "session-start compact"]),
        ("qwen", &["pre-compact", "session-start compact"]),
        ("vscode", &["pre-compact"]),
    ];
    for (agent, order) in orders {
        let chat = Chat::with_memory(agent);
        chat.begin();
        for _ in 0..2 {
            let printed = chat.play(order, "", "") + &chat.send("prompt");
            assert_eq!(printed.matches(MEMORY).count(), 1, "{agent} {order:?}");
        }
    }
}

#[test]
fn a_compaction_that_only_the_transcript_shows_brings_the_block_back() {
    let (chat, transcript) = (Chat::with_memory("gemini"), sample("gemini.jsonl"));
    chat.sandbox.write("transcript.jsonl", transcript.split_once("{\"$patch").unwrap().0);
    assert_eq!([chat.begin(), chat.send("prompt")].map(|it| blocks(&it)), [1, 0]);

    chat.sandbox.write("transcript.jsonl", &transcript);
    assert_eq!([chat.send("prompt"), chat.send("prompt")].map(|it| blocks(&it)), [1, 0]);
}

#[test]
fn a_subagent_gets_the_block_and_a_note_of_its_own() {
    for agent in ["claudecode", "codex", "copilot", "cursor", "opencode", "qoder"] {
        let chat = Chat::with_memory(agent);
        let own = chat.play(&["subagent-start", "prompt subagent"], "Inspect it.", "");
        let full = chat.send("session-start");
        assert!(own.contains(MEMORY) && full.contains(MEMORY), "{agent}");
        assert!(own.contains("Key Learnings") && !own.contains("mem_save"), "{agent}");
    }
}

#[test]
fn a_large_budget_yields_to_the_agents_cap() {
    let mut chat = Chat::new("claudecode").with("MNEMO_CONTEXT_BUDGET", 50_000);
    (0..25).for_each(|n| chat.save(&format!("Note {n}"), &format!("{n} {}", "😀".repeat(270))));

    let text = context_of(&chat.send("session-start"));
    assert!((9000..=10_000).contains(&text.encode_utf16().count()) && text.ends_with(BLOCK_END));
    chat.agent = "codex";
    let text = context_of(&chat.send("session-start"));
    assert!((9000..=10_000).contains(&text.len()) && text.ends_with(BLOCK_END));
}

#[test]
fn a_prompt_recalls_up_to_five_matches_that_were_not_shown() {
    let chat = Chat::with_memory("claudecode");
    chat.begin();
    (1..=6).for_each(|n| chat.save(&format!("Importer dates {n}"), "They must be in UTC"));
    let recalled = |prompt| chat.send_with("prompt", prompt, "").matches("- #").count();

    assert_eq!(recalled("Please tidy up the readme"), 0);
    assert_eq!(recalled("Which port does staging listen on?"), 0);
    assert_eq!(["Fix the importer dates"; 3].map(recalled), [5, 1, 0]);
}

#[test]
fn outside_a_marked_project_nothing_is_said_or_written() {
    for agent in AGENTS {
        let mut chat = Chat::with_memory(agent);
        chat.folder = chat.sandbox.repo("other");
        let before = chat.sandbox.whole_tree();
        for event in chat.events() {
            assert_eq!(
                chat.send_with(&event, "mnemo/mem_save", "Done."),
                chat.idle(),
                "{agent} {event}"
            );
            assert_eq!(chat.send_raw(&event, "{broken"), chat.idle(), "{agent} {event}");
        }
        assert_eq!(chat.sandbox.whole_tree(), before, "{agent}");
    }
}

#[test]
fn inside_one_only_the_data_folder_is_written() {
    for agent in AGENTS {
        let chat = Chat::with_memory(agent);
        let before = chat.sandbox.tree();
        chat.events().iter().for_each(|event| drop(chat.send(event)));
        assert_eq!(chat.sandbox.tree(), before, "{agent}");
        assert!(chat.log().iter().all(|entry| entry["error"].is_null()), "{agent}");
    }
}

#[test]
fn the_agents_variable_names_the_project_wherever_the_model_has_gone() {
    let chat = Chat::with_memory("claudecode");
    let start = |project: PathBuf| {
        let hook = chat.hook("claudecode session-start").env("CLAUDE_PROJECT_DIR", project);
        blocks(&quietly(hook.stdin(chat.payload("session-start", "", ""))))
    };
    assert_eq!([start(chat.sandbox.repo("other")), start(chat.sandbox.path("app"))], [0, 1]);
}

#[test]
fn each_off_switch_leaves_the_hook_idle() {
    for word in ["1", "true", "YES"] {
        assert_eq!(
            Chat::with_memory("cursor").with("MNEMO_DISABLE_HOOK", word).begin(),
            "{}\n{}\n"
        );
    }
    let chat = Chat::with_memory("claudecode");
    chat.sandbox.write(".config/mnemo/config.toml", "[hooks]\nenabled = false\n");
    assert_eq!(chat.begin(), "");
    assert!(!chat.sandbox.path(LOG).exists());
}

#[test]
fn without_the_data_folder_the_hook_stays_idle() {
    let chat = Chat::new("claudecode");
    std::fs::remove_dir(chat.sandbox.data_dir()).unwrap();
    assert_eq!(chat.begin(), "");
    assert!(!chat.sandbox.data_dir().exists());
}

#[test]
fn folder_flags_count_before_and_after_the_command() {
    let chat = Chat::with_memory("claudecode");
    std::fs::rename(chat.sandbox.data_dir(), chat.sandbox.path("data")).unwrap();
    for args in [
        "--data-dir ../data hook claudecode session-start",
        "hook claudecode session-start --data-dir=../data",
    ] {
        assert!(quietly(chat.mnemo(args).stdin("{}")).contains(MEMORY), "{args}");
    }
}

#[test]
fn only_the_everyday_tools_are_approved() {
    let chat = Chat::new("copilot");
    assert_eq!(chat.send_with("approve", "mnemo/mem_save", ""), "{\"behavior\":\"allow\"}\n");
    for tool in [
        "mnemo/mem_delete",
        "mnemo/mem_save_all",
        "other/mem_save",
        "xmnemo/mem_save",
        "mem_save",
        "",
    ] {
        assert_eq!(chat.send_with("approve", tool, ""), "", "{tool}");
    }
}

const NEW_AGENT: &str = r#"id = "newcomer"
name = "Newcomer"
[hooks]
file = "~/.newcomer/hooks.json"
handler = { command = "{command}" }
reply = { on = "{event}", say = "{text}" }
events = { Begin = { means = "session-start" } }
"#;

#[test]
fn a_new_agent_needs_only_a_spec() {
    let chat = Chat::with_memory("claudecode");
    chat.sandbox.write(".config/mnemo/agent-specs/newcomer.toml", NEW_AGENT);
    let printed =
        quietly(chat.hook("newcomer session-start").stdin(chat.payload("session-start", "", "")));
    assert!(
        printed.starts_with(r#"{"on":"Begin","say":"<mnemo-note>"#) && printed.contains(MEMORY)
    );
}

#[test]
fn a_projection_is_kept_fresh_and_not_injected_as_well() {
    const RULE: &str = "app/.cursor/rules/mnemo-memory.mdc";
    let mut chat = Chat::with_memory("cursor");
    chat.sandbox.write("app/.mnemo", r#"{"id": "app", "projections": ["cursor"]}"#);
    chat.sandbox.write("app/.gitignore", ".cursor\n");
    assert!(chat.begin().contains(MEMORY), "the file is not there yet");

    chat.session = "second".into();
    let printed = chat.play(&["session-start", "prompt"], "Which port does staging listen on?", "");
    assert!(printed.contains("mem_save") && !printed.contains(MEMORY), "{printed}");
    assert!(chat.sandbox.read(RULE).contains(MEMORY));

    chat.agent = "claudecode";
    assert!(chat.turn("Hello.", "## Key Learnings\n- Dates must be in UTC").contains(MEMORY));
    assert!(chat.sandbox.read(RULE).contains("Dates must be in UTC"));
}

#[test]
fn a_mistake_in_a_dialect_is_named_with_its_line() {
    let cases = [
        (r#"payload = { session = "id" }"#, "must be a JSON pointer"),
        (r#"notice = { message = "text" }"#, "needs `{text}`"),
        (r#"notice = { message = "{text}{txet}" }"#, "means nothing here"),
        (r#"transcript = { compacted = { "/gone" = { exists = true } } }"#, "{ set = true }"),
        (r#"limit = { lines = 3 }"#, "characters"),
    ];
    let sandbox = Sandbox::new();
    for (line, cause) in cases {
        sandbox.write("newcomer.toml", format!("{NEW_AGENT}{line}\n"));
        sandbox.mnemo("agents check newcomer.toml").exits(1).says("newcomer.toml:8").says(cause);
    }
}
