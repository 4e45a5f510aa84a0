//! Words that are erased, private or expired stay gone in a fork, a resumed session and an import.

use super::*;

const SECRET: &str = "We are buying Pelican Ltd in March.";
const ANSWER: &str = "Noted.\n\n## Key Learnings\n- Pelican Ltd is bought in March";
const SUMMARY: &str = "The user is buying Pelican Ltd.";
/// The ways in which a turn comes to be one that must stay gone.
const FATES: [&str; 6] =
    ["erased", "project deleted", "expired", "MNEMO_OFF=1", "MNEMO_HISTORY=0", "MNEMO_AUTO_SAVE=0"];

impl Chat {
    fn file(&self) -> String {
        format!(".claude/projects/app/{}.jsonl", self.session)
    }

    fn event(&self, moment: &str, mut payload: Value) -> String {
        payload["session_id"] = json!(self.session);
        payload["cwd"] = json!(self.folder);
        payload["transcript_path"] = json!(self.sandbox.path(self.file()));
        self.send_raw(moment, payload.to_string())
    }

    /// Its rows have no dates, like those of a fork that gives them new ones.
    fn write_rows(&self, prompt: &str, reply: &str) {
        let mut rows = std::fs::read_to_string(self.sandbox.path(self.file())).unwrap_or_default();
        for (kind, text) in [("user", prompt), ("assistant", reply)] {
            let row = json!({"type": kind, "cwd": self.folder, "message": {"content": text}});
            rows += &format!("{row}\n");
        }
        self.sandbox.write(self.file(), rows);
    }

    fn exchange(&self, prompt: &str, reply: &str) {
        self.event("prompt", json!({"prompt": prompt}));
        self.write_rows(prompt, reply);
        self.event("stop", json!({}));
    }

    fn compact(&self, summary: &str) {
        self.event("post-compact", json!({"compact_summary": summary}));
    }

    fn fork(&mut self) {
        let rows = self.sandbox.read(self.file());
        self.session = "fork".into();
        self.sandbox.write(self.file(), rows);
    }

    fn lose_hook_state(&self) {
        std::fs::remove_dir_all(self.sandbox.data_dir().join("hooks")).unwrap();
    }

    fn after(fate: &'static str) -> Chat {
        let mut chat = Chat::new("claudecode");
        chat.vars.extend(fate.split_once('=').map(|(name, value)| (name, value.into())));
        if fate == "expired" {
            let long_ago = jiff::Timestamp::now().as_second() - 91 * 86_400;
            chat.vars.push(("MNEMO_TEST_NOW", long_ago.to_string()));
        }
        // Learnings outlast history by design.
        let keeps_learnings = ["expired", "MNEMO_HISTORY=0"].contains(&fate);
        chat.exchange(SECRET, if keeps_learnings { "Pelican it is." } else { ANSWER });
        chat.vars.clear();
        let command = match fate {
            "erased" => "forget --session first --hard",
            "project deleted" => "projects delete app --yes",
            _ => "list",
        };
        chat.mnemo(command).ok();
        chat
    }

    #[track_caller]
    fn assert_gone(&self, case: &str) {
        assert!(!self.keeps("Pelican") && !self.keeps("pelican"), "{case}");
    }
}

#[test]
fn neither_a_fork_nor_a_resume_without_state_brings_them_back() {
    for fate in FATES {
        for (is_fork, first) in
            [(false, "stop"), (false, "session-start"), (true, "stop"), (true, "session-start")]
        {
            let mut chat = Chat::after(fate);
            chat.lose_hook_state();
            if is_fork {
                chat.fork();
            }
            chat.event(first, json!({"source": "resume"}));
            chat.exchange("And the walrus?", "It sleeps.");
            chat.compact(SUMMARY);
            chat.mnemo("import --from-agents").ok();
            let case = format!("{fate}, fork: {is_fork}, {first}");
            chat.assert_gone(&case);
            assert_eq!(
                chat.history(),
                ["user: And the walrus?", "assistant: It sleeps."],
                "{case}"
            );
        }
    }
}

#[test]
fn an_import_of_a_fork_takes_only_its_own_turns_even_after_a_merge() {
    for fate in FATES {
        let mut chat = Chat::after(fate);
        let original = chat.sandbox.path(chat.file());
        chat.fork();
        chat.write_rows("And the walrus?", "It sleeps.");
        std::fs::remove_file(original).unwrap();
        chat.mnemo("save Port 7341").ok();
        chat.sandbox.project("next");
        chat.sandbox.mnemo("save Host db").at("next").ok();
        chat.mnemo("projects merge app next").ok();
        chat.mnemo("init --yes --agent=claudecode --id next").ok();

        chat.mnemo("import --from-agents").ok().says("or expired: 2 turns");
        chat.assert_gone(fate);
        assert_eq!(chat.history(), ["user: And the walrus?", "assistant: It sleeps."], "{fate}");
    }
}

#[test]
fn erasing_takes_summaries_and_learnings_along_after_a_merge_or_expiry() {
    for between in ["", "projects merge app next", "forget --session first", "expiry"] {
        let mut chat = Chat::new("claudecode");
        chat.exchange(SECRET, ANSWER);
        chat.compact("Pelican, at first.");
        chat.compact(SUMMARY);
        if between != "expiry" {
            chat.event("prompt", json!({"prompt": "This Pelican only waits."}));
        }
        chat.save("Staging", MEMORY);
        chat.sandbox.project("next");
        chat.sandbox.mnemo("save Staging").arg(MEMORY).at("next").ok();
        if between == "expiry" {
            let later = jiff::Timestamp::now().as_second() + 91 * 86_400;
            chat.vars.push(("MNEMO_TEST_NOW", later.to_string()));
            chat.mnemo("list").ok();
        } else if !between.is_empty() {
            chat.mnemo(between).ok();
        }
        let project = if between.contains("merge") { "--project next" } else { "" };
        chat.mnemo(&format!("forget --session first --hard {project}")).ok().says("#1, #2, #3");
        chat.assert_gone(between);
        assert_eq!(chat.contents(&format!("list {project}")), [MEMORY]);
    }
}

#[test]
fn a_learning_that_another_session_gave_first_stays() {
    let mut chat = Chat::new("claudecode");
    chat.exchange("What do we know?", ANSWER);
    chat.session = "second".into();
    chat.exchange("Say it again, please.", ANSWER);
    chat.mnemo("forget --session second --hard").ok();
    assert_eq!((chat.contents("list").len(), chat.history().len()), (1, 2));
}

#[test]
fn erasing_reaches_a_fork_that_was_made_before() {
    for is_imported in [false, true] {
        let mut chat = Chat::new("claudecode");
        chat.exchange(SECRET, ANSWER);
        chat.fork();
        chat.event("session-start", json!({"source": "resume"}));
        if is_imported {
            chat.mnemo("import --from-agents").ok();
        }
        chat.exchange("And the walrus?", "It sleeps.");
        chat.compact(SUMMARY);
        chat.mnemo("forget --session first --hard").ok();
        chat.compact(SUMMARY);
        chat.assert_gone("fork");
        assert_eq!(chat.history(), ["user: And the walrus?", "assistant: It sleeps."]);
    }
}

#[test]
fn words_that_the_user_says_anew_are_kept_and_so_is_their_summary() {
    let mut chat = Chat::after("erased");
    chat.session = "second".into();
    chat.exchange(SECRET, "Good to know.");
    assert_eq!(chat.history(), [format!("user: {SECRET}"), "assistant: Good to know.".into()]);
    chat.compact("The walrus sleeps.");
    assert_eq!(chat.contents("list"), ["The walrus sleeps."]);
}

#[test]
fn a_turn_that_is_reported_again_after_erasing_gives_no_learning() {
    let chat = Chat::after("erased");
    for moment in ["stop", "subagent-stop"] {
        chat.event(moment, json!({"last_assistant_message": ANSWER, "agent_type": "helper"}));
    }
    chat.assert_gone("again");
}

#[test]
fn no_summary_retells_a_private_part() {
    for then in ["nothing", "lost state", "fork"] {
        let mut chat = Chat::new("claudecode");
        chat.exchange("Plan this: <private>we buy Pelican Ltd</private>", "Planned.");
        match then {
            "lost state" => chat.lose_hook_state(),
            "fork" => chat.fork(),
            _ => {}
        }
        chat.event("session-start", json!({"source": "resume"}));
        chat.compact(SUMMARY);
        chat.assert_gone(then);
    }
}

#[test]
fn a_password_is_kept_nowhere_even_where_the_model_repeats_it() {
    for is_imported in [false, true] {
        let mut chat = Chat::new("claudecode");
        let (prompt, reply) = ("The db password is Zq7wombat", "I got in by `Zq7wombat`.");
        if is_imported {
            chat.write_rows(prompt, reply);
            chat.mnemo("import --from-agents").ok();
        } else {
            chat.exchange(prompt, reply);
            chat.compact("They gave me Zq7wombat.");
        }
        let kept = ["user: The db password is [redacted]", "assistant: I got in by `[redacted]`."];
        assert_eq!(chat.history(), kept);
        (chat.agent, chat.session) = ("codex", "next".into());
        let given = chat.send("session-start");
        assert!(given.contains("The db password") && !given.contains("Zq7") && !chat.keeps("Zq7"));
    }
}
