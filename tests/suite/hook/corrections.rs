//! A session hears when a memory that it was given changes.

use super::{Chat, MEMORY};

#[test]
fn the_next_prompt_brings_each_kind_of_change_once() {
    for (command, told) in [
        ("edit 1 --content 9000", Some("9000")),
        ("edit 1 --title Proving", Some("Proving")),
        ("save Staging 9000 --topic port", Some("9000")),
        ("forget 1 --hard", None),
    ] {
        let chat = Chat::new("claudecode");
        chat.mnemo("save Staging --topic port").arg(MEMORY).ok();
        assert!(chat.begin().contains(MEMORY));
        chat.mnemo("pin 1").ok();
        assert_eq!(chat.send("prompt"), "");
        chat.mnemo(command).ok();

        let printed = chat.send("prompt");

        assert!(
            printed.contains("No longer true as you were given it: #1."),
            "{command}: {printed}"
        );
        assert!(
            told.map_or(!printed.contains("Staging"), |told| printed.contains(told)),
            "{printed}"
        );
        assert_eq!(chat.send("prompt"), "", "{command}");
    }
}
