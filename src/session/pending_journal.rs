//! What a conversation's events say of its session, until that reaches the store.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use crate::hook::event::{HookEvent};
use crate::agent::spec::Moment;
use crate::base::fs::{real, slashed};
use crate::base::redact;
use crate::base::text::clip;
use crate::memory::{EntryKind, JournalEntry, SessionStatus, Time};

const MOST_ENTRIES: usize = 500;
/// In characters.
const LONGEST_PATH: usize = 500;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Trail {
    /// `None` if the store has the latest.
    pub status: Option<SessionStatus>,
    pub journal: Vec<JournalEntry>,
    /// When the session began, if the store has yet to hear of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub begun_at: Option<Time>,
}

impl Trail {
    pub fn is_empty(&self) -> bool {
        self.status.is_none() && self.journal.is_empty()
    }

    /// Notes the start of a session that the store does not know.
    pub fn begin(&mut self, event: &HookEvent) {
        self.begun_at.get_or_insert(Time(event.env.now()));
        self.status.get_or_insert_with(|| status_now(event, true));
    }

    /// Notes an event of a turn that is on the record. Resuming or closing a session is no activity.
    pub fn follow(&mut self, event: &HookEvent) {
        let (now, edited) = (Time(event.env.now()), event.edited());
        let finished = match event.moment() {
            Moment::Stop => !event.has_failed(),
            Moment::Prompt => false,
            _ if !edited.is_empty() => false,
            _ => return,
        };
        self.status = Some(status_now(event, finished));
        for file in edited {
            let subject = Some(shown_path(event, &file));
            self.journal.retain(|entry| entry.kind != EntryKind::Edit || entry.subject != subject);
            self.add(JournalEntry { subject, ..JournalEntry::new(now, EntryKind::Edit) });
        }
    }

    pub fn add(&mut self, entry: JournalEntry) {
        self.journal.push(entry);
        self.journal.drain(..self.journal.len().saturating_sub(MOST_ENTRIES));
    }
}

fn status_now(event: &HookEvent, finished: bool) -> SessionStatus {
    let clock = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
    SessionStatus {
        checkout: Some(event.project.place.tree.to_string_lossy().into()),
        branch: event.project.place.head().branch,
        active_at: Time(event.env.now()),
        tick: clock.as_micros() as i64,
        finished,
    }
}

/// Relative to the checkout, if it lies there.
pub fn shown_path(event: &HookEvent, file: &Path) -> String {
    let (tree, resolved) = (&event.project.place.tree, real(file));
    let inside = file.strip_prefix(tree).or(resolved.strip_prefix(tree));
    let path = inside.map_or_else(|_| event.env.show(file), slashed);
    clip(&redact::text(&path), LONGEST_PATH)
}
