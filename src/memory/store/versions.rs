//! Keeping a memory's text when it is replaced.

use anyhow::Result;

use super::Store;
use super::rows::digest;
use super::types::changes::Changes;
use crate::base::text::sha256;
use crate::memory::{Memory, MemoryId, MemoryState};

impl Store {
    /// Whether the text changes; if so, the old text is stored as a superseded memory.
    pub(in crate::memory) fn keep_earlier_text(&self, old: &Memory, new: &Memory) -> Result<bool> {
        if !old.has_text() || same_text(old, new) {
            return Ok(false);
        }
        let mut copy = earlier_version(old);
        let mut held = self.by_uid(&copy)?;
        // The usual uid is the same for texts that differ only in spacing.
        if held.as_ref().is_some_and(|held| held.has_text() && !same_text(held, old)) {
            copy.uid = digest(&sha256(format!("{} {}", copy.uid, old.content).as_bytes()));
            held = self.by_uid(&copy)?;
        }
        if !held.as_ref().is_some_and(Memory::has_text) {
            self.put(&Memory { id: held.map_or(MemoryId::UNSTORED, |held| held.id), ..copy })?;
        }
        Ok(true)
    }
}

fn same_text(a: &Memory, b: &Memory) -> bool {
    (&a.title, &a.content) == (&b.title, &b.content)
}

/// The memory that keeps this text once it is replaced. Its uid is derived, so that two machines
/// keeping the same text keep it once.
pub fn earlier_version(memory: &Memory) -> Memory {
    Memory {
        id: MemoryId::UNSTORED,
        uid: digest(&format!("{} {} {}", memory.uid, memory.title, memory.content)),
        state: MemoryState::Superseded,
        superseded_by: Some(memory.uid.clone()),
        revision: memory.revision.saturating_add(1),
        changes: Changes::new(),
        ..memory.clone()
    }
}
