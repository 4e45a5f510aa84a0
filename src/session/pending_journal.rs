//! What a conversation's events say of its session, until that reaches the store.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::env::Env;
use crate::base::fs::{real, slashed};
use crate::base::redact;
use crate::base::text::clip;
use crate::memory::{EntryKind, JournalEntry, SessionStatus, Time};
use crate::project::Place;

const MOST_ENTRIES: usize = 500;
/// In characters.
const LONGEST_PATH: usize = 500;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct PendingJournal {
    /// `None` if the store has the latest.
    pub status: Option<SessionStatus>,
    pub journal: Vec<JournalEntry>,
    /// When the session began, if the store has yet to hear of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub begun_at: Option<Time>,
}

impl PendingJournal {
    pub fn is_empty(&self) -> bool {
        self.status.is_none() && self.journal.is_empty()
    }

    /// Notes the start of a session that the store does not know.
    pub fn begin(&mut self, env: &Env, place: &Place) {
        self.begun_at.get_or_insert(Time(env.now()));
        if self.status.is_none() {
            self.note_activity(env, place, true);
        }
    }

    /// `finished` says that a turn has come to its proper end.
    pub fn note_activity(&mut self, env: &Env, place: &Place, finished: bool) {
        self.status = Some(SessionStatus {
            checkout: Some(place.tree.to_string_lossy().into()),
            branch: place.head().branch,
            active_at: Time(env.now()),
            tick: jiff::Timestamp::now().as_microsecond(),
            finished,
        });
    }

    /// Only a file's last edit is kept.
    pub fn note_edit(&mut self, env: &Env, place: &Place, file: &Path) {
        let subject = Some(shown_path(env, place, file));
        self.journal.retain(|entry| entry.kind != EntryKind::Edit || entry.subject != subject);
        self.add(JournalEntry { subject, ..JournalEntry::new(Time(env.now()), EntryKind::Edit) });
    }

    pub fn add(&mut self, entry: JournalEntry) {
        self.journal.push(entry);
        self.journal.drain(..self.journal.len().saturating_sub(MOST_ENTRIES));
    }
}

/// Relative to the checkout, if it lies there.
pub fn shown_path(env: &Env, place: &Place, file: &Path) -> String {
    let (tree, resolved) = (&place.tree, real(file));
    let inside = file.strip_prefix(tree).or(resolved.strip_prefix(tree));
    let path = inside.map_or_else(|_| env.show(file), slashed);
    clip(&redact::text(&path), LONGEST_PATH)
}
