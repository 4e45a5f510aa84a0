//! What a session was given, edited and saved. It expires and is erased with the session's turns.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Session;
use crate::memory::{EntryKind, MemoryId, Store, Time};
use crate::project::ProjectId;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalEntry {
    pub at: Time,
    pub kind: EntryKind,
    /// Each kind says what this is. `None` while history is off.
    pub subject: Option<String>,
    pub memories: Vec<MemoryId>,
    /// How many characters the model was sent.
    pub chars: usize,
}

impl JournalEntry {
    pub fn new(at: Time, kind: EntryKind) -> JournalEntry {
        JournalEntry { at, kind, subject: None, memories: Vec::new(), chars: 0 }
    }
}

impl Store {
    pub fn add_to_journal(&self, session: &Session, entry: &JournalEntry) -> Result<()> {
        let JournalEntry { at, kind, subject, memories, chars } = entry;
        let sql = "INSERT INTO journal (session, at, kind, subject, memories, chars)
                   VALUES (?, ?, ?, ?, ?, ?)";
        let memories = serde_json::to_string(memories)?;
        self.write(|| {
            let key = self.session_key(session, *at)?;
            if *kind == EntryKind::Summary {
                for &summary in &entry.memories {
                    self.link_to_session(session.project, session.id, summary, None)?;
                }
            }
            self.run(sql, (key, at.0, kind.name(), subject, memories, *chars as i64))
        })
    }

    /// Oldest first, of one kind or of all.
    pub fn journal(&self, session: &Session, kind: Option<EntryKind>) -> Result<Vec<JournalEntry>> {
        let sql = "SELECT at, kind, subject, memories, chars FROM journal
                   WHERE session = ?1 AND kind = ifnull(?2, kind) AND at >= ?3 ORDER BY at, id";
        self.read(|| {
            let key = self.known_session_key(session)?;
            self.all(sql, (key, kind.map(EntryKind::name), self.history_cutoff()?), |row| {
                let (at, kind, subject, memories, chars): (_, _, _, String, u32) =
                    row.try_into()?;
                // A damaged list costs only its numbers.
                let memories = serde_json::from_str(&memories).unwrap_or_default();
                Ok(JournalEntry { at: Time(at), kind, subject, memories, chars: chars as usize })
            })
        })
    }

    /// Notes that a memory was taken from a session. `opening` is the fingerprint of the first
    /// prompt in its transcript, which in a fork is another session's.
    pub fn link_to_session(
        &self,
        project: &ProjectId,
        session: &str,
        memory: MemoryId,
        opening: Option<&str>,
    ) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO session_memories VALUES (?, ?, ?, ?)";
        self.write(|| {
            let project_key = self.ensure_project_key(Some(project))?;
            self.run(sql, (project_key, session, memory, opening))
        })
    }
}
