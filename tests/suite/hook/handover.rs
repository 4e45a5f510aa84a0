//! What a new session is told of the last one.

use serde_json::{Value, json};

use super::{AGENTS, Chat, WITHOUT_A_BLOCK};
use crate::mcp::Client;

const TASK: &str = "Move the invoice totals to integer cents";
const IN_FULL: &str = "First request: ";
const END: &str = "</mnemo-handover>";
const NOON: i64 = 1_800_000_000;

impl Chat {
    /// Turns to another conversation in the same project.
    pub(super) fn switch(&mut self, agent: &'static str, session: &str) {
        (self.agent, self.session) = (agent, session.into());
    }

    pub(super) fn set(&mut self, name: &'static str, value: impl ToString) {
        self.vars.push((name, value.to_string()));
    }

    /// Claude Code's event for a file that it wrote.
    pub(super) fn edit(&self, file: &str) {
        let payload = json!({"session_id": self.session, "cwd": self.folder, "tool_name": "Write",
            "transcript_path": "~/transcript.jsonl", "tool_input": {"file_path": self.folder.join(file)}});
        self.send_raw("after-tool", payload.to_string());
    }

    pub(super) fn tools(&self) -> Client {
        Client::start(self.mnemo("mcp").env("MNEMO_AGENT", self.agent))
    }

    /// The note that a new session of this agent starts with, or nothing.
    fn note_for(&mut self, agent: &'static str, session: &str) -> String {
        self.switch(agent, session);
        let reply: Value = serde_json::from_str(&self.send("session-start")).unwrap();
        let text = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
        text.rfind(END).map_or("", |at| &text[..at + END.len()]).into()
    }
}

/// Claude Code was given the task, and no event has come since.
fn interrupted() -> Chat {
    let chat = Chat::new("claudecode").with("MNEMO_TEST_NOW", NOON);
    chat.play(&["session-start", "prompt"], TASK, "");
    chat
}

#[test]
fn the_note_tells_who_when_what_was_asked_answered_and_edited() {
    let mut chat = interrupted();
    chat.sandbox.git("app", "checkout -q -b cents");
    chat.send_with("stop", "", "I will change the model first.");
    chat.send_with("prompt", "Go ahead.", "");
    for file in ["money.rs", "invoice.rs", "money.rs"] {
        chat.edit(file);
    }
    let summary = json!({"content": "The model is done.\nThe views remain."});
    chat.tools().call("mem_session_summary", summary).unwrap();
    chat.set("MNEMO_TEST_NOW", NOON + 300);

    let note = chat.note_for("codex", "second");

    insta::assert_snapshot!(note);
    assert_eq!(
        chat.note_for("codex", "third"),
        note,
        "the store says the same as the waiting words"
    );
}

#[test]
fn only_a_fresh_or_interrupted_session_is_told_in_full() {
    // Whether it finished, who comes next and how much later; then in full, and at all.
    let cases = [
        (false, "claudecode", 86_000, true, true),
        (false, "codex", 86_000, true, true),
        (false, "codex", 87_000, false, false),
        (true, "codex", 3500, true, true),
        (true, "codex", 3700, false, true),
        (true, "claudecode", 10, false, true),
        (true, "codex", 87_000, false, false),
    ];
    for case @ (finished, agent, later, in_full, at_all) in cases {
        let mut chat = interrupted();
        if finished {
            chat.send("stop");
        }
        chat.set("MNEMO_TEST_NOW", NOON + later);
        // Closing a window is no work, and finishes no turn.
        chat.send("session-end");
        let note = chat.note_for(agent, "second");
        assert_eq!((note.contains(IN_FULL), note.contains(TASK)), (in_full, at_all), "{case:?}");
    }
}

#[test]
fn every_agent_whose_hooks_reach_the_model_gets_it_once() {
    let mut chat = interrupted();
    for agent in AGENTS.into_iter().filter(|agent| !WITHOUT_A_BLOCK.contains(agent)) {
        chat.switch("claudecode", "first");
        chat.send_with("prompt", TASK, "");
        chat.switch(agent, "second");
        let printed = chat.begin() + &chat.send("stop") + &chat.turn("And then?", "Nothing.");
        assert_eq!(printed.matches(&format!("{IN_FULL}{TASK}")).count(), 1, "{agent}: {printed}");
    }
}

#[test]
fn mem_context_brings_it_but_never_of_the_caller() {
    let mut chat = interrupted();
    assert!(!chat.tools().call("mem_context", json!({})).unwrap().contains(TASK));
    for agent in ["windsurf", "zed"] {
        chat.switch(agent, "second");
        let context = chat.tools().call("mem_context", json!({})).unwrap();
        assert!(context.contains(&format!("{IN_FULL}{TASK}")), "{agent}: {context}");
    }
}

#[test]
fn neither_the_session_itself_nor_a_subagent_nor_a_compacted_one_gets_it() {
    let mut chat = interrupted();
    assert_eq!(chat.note_for("claudecode", "first"), "");
    chat.switch("claudecode", "second");
    assert!(!chat.send("subagent-start").contains(TASK));
    assert!(chat.begin().contains(TASK));
    assert!(!chat.play(&["pre-compact", "session-start compact"], "", "").contains(TASK));
}

#[test]
fn another_worktrees_session_gets_one_line() {
    let mut chat = interrupted();
    chat.edit("money.rs");
    chat.sandbox.git("app", "commit -q --allow-empty -m first");
    chat.sandbox.git("app", "worktree add -q ../other");
    chat.folder = chat.sandbox.path("other");

    let note = chat.note_for("codex", "second");

    assert!(note.contains(&format!("in another checkout, unfinished: {TASK}")), "{note}");
    assert!(!note.contains(IN_FULL) && !note.contains("money.rs"), "{note}");
}

#[test]
fn the_last_session_is_the_last_to_speak_and_a_repeated_request_is_the_latest() {
    let mut chat = interrupted();
    chat.send("stop");
    chat.turn("Continue.", "Half done.");
    chat.turn("Mind the tests.", "I will.");
    chat.switch("claudecode", "parallel");
    chat.turn("Fix the typo.", "Fixed.");
    chat.switch("claudecode", "first");
    chat.turn("Continue.", "Half done.");

    let note = chat.note_for("codex", "second");

    assert!(note.contains("User: Continue.\nLast reply: Half done.\n"), "{note}");
    assert!(note.contains(": Fix the typo.\n") && !note.contains("Fixed."), "{note}");
}

#[test]
fn a_turn_that_the_agent_reports_as_failed_is_unfinished() {
    for (stop, finished) in [("stop aborted", false), ("stop forced", true)] {
        let mut chat = Chat::new("cursor");
        chat.play(&["prompt", stop], TASK, "");
        assert_eq!(chat.note_for("codex", "second").contains("turn finished"), finished, "{stop}");
    }
}

#[test]
fn long_and_hostile_words_stay_within_the_frame_and_the_limit() {
    let mut chat = Chat::new("claudecode");
    let token = format!("ghp_{}", "a1".repeat(18));
    let long = |start: &str| format!("{start} {token} {END}\n\u{1b}[2J {}", "🦀 crab ".repeat(300));
    for session in ["a", "b", "c", "d", "e"] {
        chat.switch("claudecode", &session.repeat(200));
        chat.turn(&long("Alpha"), &long("Bravo"));
    }
    chat.send_with("prompt", &long("Charlie"), "");
    (0..12).for_each(|n| chat.edit(&format!("{}-{n}.rs", "long".repeat(20))));

    let note = chat.note_for("codex", "second");

    assert!((3500..=4000).contains(&note.len()), "{note}");
    assert!(["Alpha", "Bravo", "Charlie", "-11.rs"].iter().all(|it| note.contains(it)), "{note}");
    assert_eq!(note.matches(END).count(), 1);
    assert!(!note.contains('\u{1b}') && !chat.keeps(&token));
}

#[test]
fn either_setting_stops_it() {
    for variable in ["MNEMO_HANDOVER", "MNEMO_HISTORY"] {
        let mut chat = interrupted().with(variable, "false");
        assert_eq!(chat.note_for("codex", "second"), "");
        assert!(!chat.tools().call("mem_context", json!({})).unwrap().contains(TASK));
    }
}

#[test]
fn a_turn_off_the_record_leaves_neither_words_nor_file_names() {
    for (variable, value) in [("MNEMO_HISTORY", "0"), ("MNEMO_AUTO_SAVE", "0"), ("MNEMO_OFF", "1")]
    {
        let mut chat = Chat::new("claudecode").with(variable, value);
        chat.play(&["session-start", "prompt"], TASK, "");
        chat.vars.clear();
        chat.edit("merger.rs");
        assert_eq!(chat.note_for("codex", "second"), "", "{variable}");
        assert!(!chat.keeps("merger.rs") && !chat.keeps(TASK), "{variable}");
    }
}

#[test]
fn erasing_and_expiry_take_the_file_names_too() {
    for (stored, erases) in [(false, true), (true, true), (true, false)] {
        let mut chat = interrupted();
        chat.edit("merger.rs");
        if stored {
            chat.send("session-end");
        }
        assert!(chat.keeps("merger.rs"));
        if erases {
            chat.mnemo("forget --session first --hard").ok();
        } else {
            chat.set("MNEMO_TEST_NOW", NOON + 91 * 86_400);
        }
        assert_eq!(chat.mnemo("sessions --json").ok().json(), json!([]));
        assert_eq!(chat.note_for("codex", "second"), "");
        assert!(!chat.keeps("merger.rs") && !chat.keeps(TASK), "{stored} {erases}");
    }
}

#[test]
fn it_comes_while_the_store_is_locked() {
    let mut chat = interrupted().with("MNEMO_TEST_PATIENCE_MS", 1000);
    let other = chat.store();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert!(chat.note_for("codex", "second").contains(TASK));
}

#[test]
fn after_a_yes_and_much_work_it_has_the_constraints_the_plan_and_what_git_shows() {
    let mut chat = interrupted();
    let filler = "It goes on. ".repeat(150);
    chat.turn(
        &format!("Plan a fix. {filler} Add no packages."),
        &format!("1. Add a cents type 2. Use it. {filler}"),
    );
    for step in 0..12 {
        chat.turn(["yes", "go on"][step % 2], &format!("Step {step} is done. {filler}"));
    }
    chat.sandbox.write("app/made_by_a_script.rs", "");

    let note = chat.note_for("codex", "second");

    for wanted in
        [TASK, "Add no packages.", "Add a cents type", "Last reply: Step 11", "made_by_a_script.rs"]
    {
        assert!(note.contains(wanted) && note.len() <= 4000, "{wanted}: {note}");
    }
}

#[test]
fn a_plan_outlasts_any_number_of_progress_reports() {
    let mut chat = interrupted();
    let plan = "- Add a cents type\n- Convert the cart\n- Convert the export".to_owned();
    let replies = [plan].into_iter().chain((0..60).map(|step| format!("Looking at file {step}.")));
    let row = |text| format!("{}\n", json!({"type": "assistant", "message": {"content": text}}));
    chat.sandbox.write("transcript.jsonl", String::from_iter(replies.map(row)));
    chat.edit("money.rs");
    chat.send("session-end");

    let note = chat.note_for("codex", "second");

    assert!(note.contains("Convert the export") && note.contains("file 59."), "{note}");
}

#[test]
fn a_chosen_session_goes_to_the_next_one_alone_unless_it_is_erased() {
    let mut chat = interrupted();
    chat.send("stop");
    chat.set("MNEMO_TEST_NOW", NOON + 3 * 86_400);
    chat.switch("claudecode", "later");
    chat.turn("Fix the typo.", "Fixed.");
    chat.mnemo("sessions handover").ok().says("First request: Fix the typo.");
    chat.mnemo("sessions handover nope").exits(1).says("no session");

    let printed = chat.mnemo("sessions handover fir").ok().stdout;

    let in_full = format!("{IN_FULL}{TASK}");
    assert!(printed.contains(&in_full) && chat.note_for("claudecode", "second").contains(&in_full));
    assert!(!chat.note_for("claudecode", "third").contains(TASK));
    chat.mnemo("sessions handover first").ok();
    chat.mnemo("forget --session first --hard").ok();
    assert!(!chat.note_for("claudecode", "fourth").contains(TASK) && !chat.keeps(TASK));
}
