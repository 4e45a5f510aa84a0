//! Migrating a conversation's file from version 1 of its format.

use serde::Deserialize;

use super::briefing::Briefing;
use super::capture::{Capture, CurrentTurn, ReadUpTo};
use super::conversation::{Conversation, Phase};
use super::reminder::Reminder;
use super::transcript::{Bookmark, Message};

use crate::memory::MemoryId;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Version1 {
    phase: Phase,
    briefed: bool,
    briefing_is_transient: bool,
    shown: Vec<MemoryId>,
    compacting: bool,
    last_save: Option<i64>,
    saved_this_turn: bool,
    had_a_turn: bool,
    turns_without_save: usize,
    reminder_due: bool,
    forced_turn: bool,
    transcript: Option<Bookmark>,
    replies_heard: bool,
    unstored: Vec<Message>,
}

impl From<Version1> for Conversation {
    fn from(old: Version1) -> Conversation {
        let briefing = match (old.briefed, old.compacting) {
            (true, _) if old.briefing_is_transient => Briefing::Transient,
            (true, true) => Briefing::Restored,
            (true, false) => Briefing::Held,
            (false, true) => Briefing::Compacted,
            (false, false) => Briefing::Missing,
        };
        let reminder = match (old.reminder_due, old.saved_this_turn || old.forced_turn) {
            (true, true) => Reminder::DueAfterTurn,
            (true, false) => Reminder::Due,
            (false, true) => Reminder::Excused,
            (false, false) => Reminder::Counting(old.turns_without_save),
        };
        Conversation {
            phase: old.phase,
            briefing,
            shown: old.shown,
            reminder,
            has_begun: old.had_a_turn,
            last_save: old.last_save,
            capture: Capture {
                read_up_to: old.transcript.map_or(ReadUpTo::LastTurn, ReadUpTo::Bookmark),
                turn: CurrentTurn {
                    replies_in_events: old.replies_heard,
                    ..CurrentTurn::default()
                },
                buffer: old.unstored,
                ..Capture::default()
            },
            ..Conversation::default()
        }
    }
}
