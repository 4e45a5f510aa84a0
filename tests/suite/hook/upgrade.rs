//! A conversation goes on across an upgrade.

use super::*;

#[test]
fn version_1_state_keeps_its_block_its_count_and_its_waiting_words() {
    let chat = Chat::with_memory("claudecode");
    chat.begin();
    // Version 1 did not know this shape of secret.
    let words = format!("Before the upgrade dckr_pat_{}", "a1".repeat(14));
    let old = json!({
        "phase": "open", "briefed": true, "briefing_is_transient": false, "shown": [1],
        "recalled": 0, "compacting": false, "last_save": null, "saved_anything": false,
        "saved_this_turn": false, "had_a_turn": true, "turns_without_save": 14,
        "reminder_due": false, "forced_turn": false, "transcript": null, "replies_heard": false,
        "unstored": [{"kind": "prompt", "text": words}],
    });
    for state in std::fs::read_dir(chat.sandbox.data_dir().join("hooks/sessions-v1")).unwrap() {
        std::fs::write(state.unwrap().path(), old.to_string()).unwrap();
    }
    chat.send("stop");
    assert_eq!(chat.history(), ["user: Before the upgrade [redacted]", "assistant: Done."]);
    let printed = chat.send("prompt");
    assert!(printed.contains(REMINDER) && blocks(&printed) == 0, "{printed}");
}

#[test]
fn a_later_versions_state_is_refused_and_left_as_it_is() {
    let mut chat = Chat::with_memory("claudecode");
    chat.begin();
    let mut states = std::fs::read_dir(chat.sandbox.data_dir().join("hooks/sessions-v1")).unwrap();
    let file = states.next().unwrap().unwrap().path();
    let later = json!({"version": 4, "words": ["From a later version"]}).to_string();
    std::fs::write(&file, &later).unwrap();

    assert!(chat.send("session-start").contains(MEMORY));
    chat.turn("Hello.", "Done.");
    assert!(chat.last_error().contains("newer mnemo"));
    chat.mnemo("forget --session first").exits(1).says("newer mnemo");
    chat.vars.push(("MNEMO_OFF", "1".into()));
    chat.send("stop");
    // Another conversation goes on, and sweeps old state away.
    chat.vars =
        vec![("MNEMO_TEST_NOW", (jiff::Timestamp::now().as_second() + 40 * 86_400).to_string())];
    chat.session = "second".into();
    chat.turn("Hi.", "Yes.");
    assert_eq!(chat.history(), ["user: Hi.", "assistant: Yes."]);
    assert_eq!(std::fs::read_to_string(file).unwrap(), later);
}
