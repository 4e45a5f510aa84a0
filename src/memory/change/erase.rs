//! Erasing a memory with all its versions.

use std::collections::HashSet;

use anyhow::Result;

use super::Change;
use crate::memory::store::types::permit::permit;
use crate::memory::store::{Chore, digest};
use crate::memory::team::corrections;
use crate::memory::{Memory, MemoryKind, Origin};

impl Change<'_> {
    /// Deletes these memories and all their versions.
    pub(super) fn erase(&self, mut due: Vec<Memory>, by: &Origin) -> Result<()> {
        let mut seen: HashSet<_> = due.iter().map(|memory| memory.id).collect();
        while let Some(memory) = due.pop() {
            permit(&memory, by)?;
            for version in
                [self.versions_next_to(&memory)?, self.versions_on_branches(&memory)?].concat()
            {
                let version = self.with_standing(version)?;
                // A file in this checkout is its own memory, and only a person touches the others.
                let stays = version.kind == MemoryKind::Shared
                    && (version.standing.team_file.is_some() || !by.is_person());
                if !stays && seen.insert(version.id) {
                    due.push(version);
                }
            }
            self.store.leave_fingerprints(&memory)?;
            self.store.unlist_everywhere(memory.id)?;
            self.store.remove(memory.id)?;
        }
        self.must_scrub.set(true);
        self.store.schedule(&[Chore::PurgeMemoryIndex, Chore::Vacuum, Chore::EmptyLog])
    }

    /// What it superseded, its retired copies, and what its file has held in any checkout.
    fn versions_next_to(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let condition = "m.id IN (
            SELECT id FROM memories WHERE project = ?1 AND superseded_by IN (?2, ?6)
            UNION SELECT id FROM memories
              WHERE project = ?1 AND digest = ?3 AND title = ?4 AND state != 'live' AND content != ''
            UNION SELECT id FROM team_ties own
              CROSS JOIN team_ties other ON (other.project, other.path) = (own.project, own.path)
              CROSS JOIN memories ON id = other.memory
              WHERE own.memory = ?5 AND (state != 'live' OR kind = 'shared'))";
        let project_key = self.store.key_of(memory)?;
        let Memory { uid, content, title, id, .. } = memory;
        let file_uid = self.store.tie(*id)?.map(|tie| tie.file_uid());
        self.store.select(condition, (project_key, uid, digest(content), title, id, file_uid))
    }

    /// The corrections of one of the team's memories, in any state.
    pub(super) fn corrections_of(&self, shared: &Memory) -> Result<Vec<Memory>> {
        let Some(path) = &shared.standing.team_file else { return Ok(Vec::new()) };
        let key = (self.store.key_of(shared)?, format!("{}*", corrections::CORRECTS));
        let mut corrections = self.store.select("m.project = ?1 AND topic GLOB ?2", key)?;
        corrections.retain(|correction| corrections::corrects(correction, path));
        Ok(corrections)
    }
}
