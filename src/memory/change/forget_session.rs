//! Deleting a session, with all that retells it: its summaries and learnings, and the turns and
//! summaries of its forks.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use serde::Serialize;

use super::Change;
use crate::memory::store::{Chore, DISTINCTIVE, ERASED_DIGITS, types};
use crate::memory::{Marks, MemoryId, MemoryKind, Origin, Session};

/// In seconds. A hook dates a session a little later than its transcript does.
const CLOCK_SLACK: i64 = 60;

#[derive(Default, Serialize)]
pub struct ForgottenSession {
    /// The store knew of the session.
    #[serde(skip)]
    pub was_known: bool,
    pub turns: usize,
    /// Turns that other sessions had copied from it.
    pub copies: usize,
    /// Its summaries and learnings.
    pub memories: Vec<MemoryId>,
    /// Memories that were saved or edited on purpose, and stay.
    pub kept: Vec<MemoryId>,
}

struct StoredTurn {
    id: i64,
    fingerprint: String,
    bytes: u32,
}

impl Change<'_> {
    /// Deletes a session's turns and journal, and forgets its memories, or with `hard` erases them.
    /// `unstored` are the fingerprints of its other turns.
    pub fn forget_session(
        &self,
        session: &str,
        unstored: &[String],
        hard: bool,
    ) -> Result<ForgottenSession> {
        let project = self.id()?;
        self.commit(|| {
            let key = (self.key()?, session);
            let (turns, mut memories) = (self.stored_turns(session)?, self.taken_from(session)?);
            let was_known = !self.store.agents_of_session(project, session)?.is_empty()
                || !memories.is_empty()
                || self.store.is_off_the_record(project, session)?;
            let mut done = ForgottenSession { was_known, turns: turns.len(), ..Default::default() };
            if !was_known {
                return Ok(done);
            }
            let mut fingerprints = unstored.to_vec();
            fingerprints.extend(turns.iter().map(|turn| turn.fingerprint.clone()));
            let marks = Marks::of(&self.store.env, project)?;
            marks.add(session, &fingerprints)?;
            let said = HashSet::from_iter(fingerprints);

            for (fork, copies) in self.forks(session, &said, turns.len())? {
                marks.add_private(&fork)?;
                memories.extend(self.summaries_of(&fork)?);
                done.copies += copies.len();
                self.erase_turns(key.0, session, &copies)?;
            }
            memories.extend(self.summaries_that_open_with(&said)?);
            self.erase_turns(key.0, session, &turns)?;
            self.store.run("DELETE FROM sessions WHERE (project, id) = (?, ?)", key)?;
            for id in memories {
                let Some(memory) = self.store.by_id(id)? else { continue };
                if matches!(memory.kind, MemoryKind::Captured | MemoryKind::Summary) {
                    done.memories.push(id);
                } else if memory.is_live() {
                    done.kept.push(id);
                }
            }
            for &id in &done.memories {
                // One that is only forgotten can be erased later.
                self.store.link_to_session(project, session, id, None)?;
                // Erasing a summary takes its other versions along.
                if self.store.by_id(id)?.is_some() {
                    self.forget(id, hard, &Origin::person())?;
                }
            }
            self.must_scrub.set(hard);
            self.store.schedule(&[Chore::PurgeTurnIndex, Chore::Vacuum, Chore::EmptyLog])?;
            Ok(done)
        })
    }

    fn erase_turns(&self, project_key: i64, session: &str, turns: &[StoredTurn]) -> Result<()> {
        for turn in turns {
            let sql = "INSERT OR IGNORE INTO erased_turns VALUES (?, ?, ?)";
            self.store.run(sql, (project_key, session, &turn.fingerprint))?;
            self.store.delete_turns("t.id = ?1", [turn.id])?;
        }
        Ok(())
    }

    /// Oldest first, under whichever agent's name.
    fn stored_turns(&self, id: &str) -> Result<Vec<StoredTurn>> {
        let sql = "SELECT id, substr(digest, 1, ?), octet_length(content) FROM turns
                   WHERE session = ? ORDER BY at, id";
        let mut turns = Vec::new();
        for key in self.store.session_keys(self.id()?, id)? {
            turns.extend(self.store.all(sql, (ERASED_DIGITS as i64, key), |row| {
                let (id, fingerprint, bytes) = row.try_into()?;
                Ok(StoredTurn { id, fingerprint, bytes })
            })?);
        }
        Ok(turns)
    }

    /// The sessions that begin with what this one said in its `length` turns, each with those copies.
    fn forks(
        &self,
        session: &str,
        said: &HashSet<String>,
        length: usize,
    ) -> Result<Vec<(String, Vec<StoredTurn>)>> {
        let sql =
            "SELECT DISTINCT id FROM sessions WHERE project = ?1 AND id != ?2 AND started_at >=
                     (SELECT min(started_at) - ?3 FROM sessions WHERE (project, id) = (?1, ?2))";
        let key = (self.key()?, session, CLOCK_SLACK);
        let mut forks = Vec::new();
        for other in self.store.values::<String>(sql, key)? {
            let mut turns = self.stored_turns(&other)?;
            let shared = turns.iter().take_while(|turn| said.contains(&turn.fingerprint)).count();
            // If this session went on where the other ends, this one is the fork.
            let is_original = shared == turns.len() && shared < length;
            turns.truncate(shared);
            let bytes: usize = turns.iter().map(|turn| turn.bytes as usize).sum();
            if !is_original && shared >= length.min(2) && bytes >= DISTINCTIVE {
                forks.push((other, turns));
            }
        }
        Ok(forks)
    }

    /// The memories that came out of a session. Version 2 noted them only in its journal.
    fn taken_from(&self, session: &str) -> Result<BTreeSet<MemoryId>> {
        let sql = "SELECT id FROM memories WHERE id IN (
                     SELECT memory FROM session_memories WHERE (project, session) = (?1, ?2))
                   UNION SELECT m.id FROM sessions s JOIN journal j ON j.session = s.key,
                     json_each(j.memories) saved JOIN memories m ON m.id = saved.value
                   WHERE (s.project, s.id) = (?1, ?2) AND j.kind IN ('save', 'summary')
                     AND m.created_at >= s.started_at AND m.project = ?1 AND NOT EXISTS (
                       SELECT 1 FROM session_memories WHERE project = ?1 AND memory = m.id)";
        let mut ids = self.store.values(sql, (self.key()?, session))?;
        ids.extend(self.summaries_of(session)?);
        Ok(BTreeSet::from_iter(ids))
    }

    fn summaries_of(&self, id: &str) -> Result<Vec<MemoryId>> {
        let (project, key) = (self.id()?, [self.key()?]);
        let mut summaries = self.store.select("m.project = ?1 AND kind = 'summary'", key)?;
        summaries.retain(|summary| {
            let topic = Session { project, agent: &summary.origin.agent, id }.summary_key();
            summary.topic_key.as_deref().map(|key| key.trim_end_matches('+'))
                == types::label(&topic).as_deref()
        });
        Ok(summaries.into_iter().map(|summary| summary.id).collect())
    }

    /// Those of forks that hooks followed, which hold no copy of the turns that they began with.
    fn summaries_that_open_with(&self, said: &HashSet<String>) -> Result<Vec<MemoryId>> {
        let sql = "SELECT session, memory, opening FROM session_memories
                   WHERE project = ? AND opening IS NOT NULL";
        let mut ids = Vec::new();
        for (session, id, opening) in
            self.store.rows::<(String, MemoryId, String)>(sql, [self.key()?])?
        {
            let is_own = |turn: &StoredTurn| turn.fingerprint == opening;
            if said.contains(&opening) && !self.stored_turns(&session)?.iter().any(is_own) {
                ids.push(id);
            }
        }
        Ok(ids)
    }
}
