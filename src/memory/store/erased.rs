//! Keeping an erased memory from coming back.
//!
//! Each erased row leaves two fingerprints: a hash of its uid, and 32 bits of a hash of its text.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::Store;
use super::chores::Chore;
use super::rows::digest;
use crate::memory::{Memory, MemoryId};
use crate::project::ProjectId;

impl Store {
    pub(in crate::memory) fn leave_fingerprints(&self, memory: &Memory) -> Result<()> {
        let project_key = self.key_of(memory)?;
        for fingerprint in [digest(&memory.uid), text_fingerprint(memory)] {
            let sql = "REPLACE INTO erased_memories VALUES (?, ?, ?)";
            self.run(sql, (fingerprint, project_key, self.now().0))?;
        }
        Ok(())
    }

    /// When a memory with this title and content was erased from its project.
    pub(in crate::memory) fn text_erased_at(&self, memory: &Memory) -> Result<Option<i64>> {
        if !memory.has_text() {
            return Ok(None);
        }
        let sql = "SELECT at FROM erased_memories WHERE fingerprint = ?1 AND project = ?2";
        let key = (text_fingerprint(memory), self.key_of(memory)?);
        self.value(sql, key)
    }

    /// For a text that someone writes again on purpose.
    pub(in crate::memory) fn allow_text(&self, memory: &Memory) -> Result<()> {
        let sql = "DELETE FROM erased_memories WHERE fingerprint = ?1 AND project = ?2";
        let key = (text_fingerprint(memory), self.key_of(memory)?);
        self.run(sql, key)
    }

    /// Takes out and returns those of the arriving memories that were erased here, with their
    /// earlier versions.
    pub(in crate::memory) fn take_erased(&self, arriving: &mut Vec<Memory>) -> Result<Vec<Memory>> {
        if !self.exists("SELECT 1 FROM erased_memories", [])? {
            return Ok(Vec::new());
        }
        let (mut due, mut earlier) = (Vec::new(), HashMap::<_, Vec<_>>::new());
        for memory in arriving.iter() {
            if self.by_uid(memory)?.is_some() {
                continue;
            }
            if self.has_tombstone(memory)? {
                due.push((memory.project.clone(), memory.uid.clone()));
            } else if let Some(successor) = &memory.superseded_by {
                let successor = (memory.project.clone(), successor.clone());
                earlier.entry(successor).or_default().push(memory);
            }
        }
        // The successor may be one that was erased, although it does not arrive.
        for (project, uid) in earlier.keys() {
            let sql = "SELECT 1 FROM erased_memories WHERE fingerprint = ?1 AND project = ?2";
            if self.exists(sql, (digest(uid), self.project_key(project.as_ref())?))? {
                due.push((project.clone(), uid.clone()));
            }
        }
        let mut erased = HashSet::new();
        while let Some(key) = due.pop() {
            let versions = earlier.remove(&key).into_iter().flatten();
            due.extend(versions.map(|version| (version.project.clone(), version.uid.clone())));
            erased.insert(key);
        }
        let is_erased =
            |memory: &mut Memory| erased.contains(&(memory.project.clone(), memory.uid.clone()));
        Ok(arriving.extract_if(.., is_erased).collect())
    }

    fn has_tombstone(&self, memory: &Memory) -> Result<bool> {
        // A file may name a project that has since been merged into another.
        let is_from_file = memory.id == MemoryId::UNSTORED;
        let sql = "SELECT 1 FROM erased_memories WHERE fingerprint = ?1 AND (?2 OR project = ?3)";
        let project_key = self.key_of(memory)?;
        Ok(self.exists(sql, (digest(&memory.uid), is_from_file, project_key))?
            || self.text_erased_at(memory)?.is_some_and(|at| memory.updated_at.0 <= at))
    }

    /// Before a merge: what either project has erased leaves the other too, and `into` gets the
    /// tombstones of both.
    pub(in crate::memory) fn join_erasures(
        &self,
        from: &ProjectId,
        into: &ProjectId,
    ) -> Result<()> {
        let mut erased = Vec::new();
        for (holder, other) in [(from, into), (into, from)] {
            let condition = "m.project = ?1 AND kind != 'shared'";
            let mut memories = self.select(condition, [self.project_key(Some(holder))?])?;
            memories.iter_mut().for_each(|memory| memory.project = Some(other.clone()));
            erased.extend(self.take_erased(&mut memories)?);
        }
        erased.iter().try_for_each(|memory| self.remove(memory.id))?;

        let keys = [self.project_key(Some(from))?, self.ensure_project_key(Some(into))?];
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'erased_*'";
        for table in self.values::<String>(sql, [])? {
            self.run(
                &format!("UPDATE OR IGNORE {table} SET project = ?2 WHERE project = ?1"),
                keys,
            )?;
        }
        let is_erased = "s.project = ?1 AND EXISTS (SELECT 1 FROM erased_turns e
            WHERE (e.project, e.session, e.fingerprint) = (?1, s.id, substr(t.digest, 1, 8)))";
        if self.delete_turns(is_erased, [keys[1]])? + erased.len() > 0 {
            self.schedule(&[Chore::PurgeMemoryIndex, Chore::PurgeTurnIndex, Chore::EmptyLog])?;
        }
        Ok(())
    }
}

fn text_fingerprint(memory: &Memory) -> String {
    digest(&format!("{} {}", memory.title, memory.content))[..8].into()
}
