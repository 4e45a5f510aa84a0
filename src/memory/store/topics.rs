//! Which memory holds a topic key. One from an unmerged branch takes the key only where that branch
//! is checked out, until the branch is merged.

use anyhow::Result;

use super::Store;
use super::types::changes::revised;
use super::types::permit::permit;
use crate::memory::{Memory, MemoryId, MemoryState, Origin};

impl Store {
    /// Stores a memory, which takes the place, and the pin, of the one that held its topic key.
    /// Returns its id, and that one's.
    pub(in crate::memory) fn put_over_topic(
        &self,
        mut memory: Memory,
        by: &Origin,
    ) -> Result<(MemoryId, Option<MemoryId>)> {
        let mut superseded = None;
        for holder in self.topic_holders(&memory)? {
            let branch = holder.anchor.unmerged_branch();
            let is_beside_it = branch == memory.anchor.unmerged_branch();
            // One of no branch gives way on this branch now, and everywhere after a merge.
            if is_beside_it || branch.is_none() {
                permit(&holder, by)?;
                memory.pinned |= holder.pinned;
            }
            if is_beside_it {
                self.supersede(&holder, &memory)?;
                superseded = Some(holder.id);
            }
        }
        Ok((self.put(&memory)?, superseded))
    }

    /// The other live memories that have this one's topic key.
    pub(in crate::memory) fn topic_holders(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let Some(topic) = &memory.topic_key else { return Ok(Vec::new()) };
        let key = (self.key_of(memory)?, topic, &memory.uid);
        self.select("m.project = ?1 AND topic = ?2 AND uid != ?3 AND +state = 'live'", key)
    }

    /// Leaves one live memory with this topic key on each unmerged branch, and one besides: the
    /// pinned or else the newest. Returns each that gave way, with its successor's id.
    pub(in crate::memory) fn settle_topic(
        &self,
        project_key: i64,
        topic: &str,
    ) -> Result<Vec<(Memory, MemoryId)>> {
        let condition = "m.project = ?1 AND topic = ?2 AND +state = 'live'";
        let mut rivals = self.select(condition, (project_key, topic))?;
        rivals.sort_by_key(|memory| (memory.pinned, memory.updated_at, memory.uid.clone()));
        let mut superseded = Vec::new();
        while let Some(winner) = rivals.pop() {
            let branch = winner.anchor.unmerged_branch();
            for loser in rivals.extract_if(.., |rival| rival.anchor.unmerged_branch() == branch) {
                self.supersede(&loser, &winner)?;
                superseded.push((loser, winner.id));
            }
        }
        Ok(superseded)
    }

    /// Frees a memory of its branch. It takes its topic key, unless a later or pinned one has that.
    pub(in crate::memory) fn count_as_merged(&self, id: MemoryId) -> Result<()> {
        let Some(old) = self.by_id(id)? else { return Ok(()) };
        if !old.is_live() || old.anchor.forked_at.is_none() {
            return Ok(());
        }
        let mut merged = old.clone();
        merged.anchor.forked_at = None;
        let merged = revised(&old, merged, self.now());
        self.put(&merged)?;
        let claim = |memory: &Memory| (memory.pinned, memory.updated_at, memory.id);
        let mut holders = self.topic_holders(&merged)?.into_iter();
        match holders.find(|holder| holder.anchor.unmerged_branch().is_none()) {
            Some(holder) if claim(&holder) > claim(&merged) => self.supersede(&merged, &holder),
            Some(holder) => self.supersede(&holder, &merged),
            None => Ok(()),
        }
    }

    pub(in crate::memory) fn supersede(&self, old: &Memory, by: &Memory) -> Result<()> {
        let (state, superseded_by) = (MemoryState::Superseded, Some(by.uid.clone()));
        self.revise(old, Memory { state, superseded_by, ..old.clone() }).map(drop)
    }
}
