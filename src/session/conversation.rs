//! What hooks remember of a conversation between events.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::briefing::Briefing;
use super::capture::Capture;
use super::pending_journal::PendingJournal;
use super::reminder::Reminder;
use crate::base::env::DAY;
use crate::memory::{Candidate, MemoryId, Time, Verdict};

/// How many memories stand for a task.
const TASK: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    #[default]
    New,
    Open,
    Closed,
}

/// The fields without a default tell version 2 from version 1.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Conversation {
    pub phase: Phase,
    pub briefing: Briefing,
    /// The memories that it holds.
    pub shown: Vec<MemoryId>,
    /// A hash of each memory that it was given, by which a later change is noticed.
    #[serde(default)]
    pub texts: Vec<(MemoryId, String)>,
    /// Those that prompts and files have recalled in this turn. Its end counts them as used.
    pub used: Vec<MemoryId>,
    /// Those of which a prompt has brought only the title.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub titled: Vec<MemoryId>,
    /// Those that are nearest to its task, best first. They stand for the task, so that no word
    /// of a prompt has to be kept.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub task: Vec<MemoryId>,
    /// Those that a file has brought up.
    #[serde(default)]
    pub cited: Vec<MemoryId>,
    /// The names of the scoped rules that it holds.
    #[serde(default)]
    pub rules: Vec<String>,

    pub reminder: Reminder,
    /// The project's latest save, as last seen.
    pub last_save: Option<i64>,

    pub capture: Capture,
    #[serde(default, rename = "trail")]
    pub pending: PendingJournal,
    /// The user has spoken, so it is past being handed another's work.
    #[serde(default)]
    pub has_begun: bool,
}

impl Conversation {
    /// Whether anything waits for the store.
    pub fn is_waiting(&self) -> bool {
        !self.capture.buffer.is_empty() || !self.pending.is_empty()
    }

    /// A prompt that a memory answers sets the task. Any other may be an aside, and only adds to it.
    pub fn note_task(&mut self, nearest: &[Candidate]) {
        let answers =
            |near: &Candidate| near.verdict.comes() || near.verdict == Verdict::AlreadyGiven;
        let at = if nearest.iter().any(answers) { 0 } else { self.task.len() };
        self.task.splice(at..at, nearest.iter().map(|near| near.ranked.found.id));
        let mut listed = HashSet::new();
        self.task.retain(|&id| listed.insert(id));
        self.task.truncate(TASK);
    }

    /// Turns that are older than history is kept must get no new date, and no summary.
    pub fn drop_expired(&mut self, now: Time, history_days: usize) {
        let cutoff = now.0 - DAY * history_days as i64;
        let first_heard_at = *self.capture.first_heard_at.get_or_insert(now);
        self.capture.has_private_past |= first_heard_at.0 < cutoff;
        if self.pending.status.as_ref().is_some_and(|status| status.active_at.0 < cutoff) {
            let waiting = std::mem::take(&mut self.capture.buffer).into_iter();
            self.capture.buffer = waiting.filter_map(|message| message.kept(false)).collect();
            self.pending = PendingJournal::default();
        }
    }
}
