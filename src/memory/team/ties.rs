//! What ties a memory to a file of the team's, and what becomes of it when no checkout has the file.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;

use crate::base::text;
use crate::memory::store::{Chore, SLICE, time_left};
use crate::memory::{Memory, MemoryId, MemoryKind, MemoryState, Origin, Source, Store};
use crate::project::ProjectId;

/// The file that a memory has or last had.
pub struct Tie {
    path: String,
    pub digest: String,
    /// Whether its text was written there from this store.
    is_own: bool,
}

impl Tie {
    /// What stands for the memory's uid in an export, since each machine gives a file its own.
    pub fn file_uid(&self) -> String {
        text::short_digest(&self.path)
    }
}

impl Store {
    pub(in crate::memory) fn tie(&self, id: MemoryId) -> Result<Option<Tie>> {
        let sql = "SELECT path, digest, is_own FROM team_ties WHERE memory = ?1";
        Ok(self.row(sql, [id])?.map(|(path, digest, is_own)| Tie { path, digest, is_own }))
    }

    pub fn tie_to_file(&self, id: MemoryId, path: &str, digest: &str) -> Result<()> {
        let sql = "INSERT INTO team_ties SELECT id, project, ?2, ?3, 0 FROM memories WHERE id = ?1
                   ON CONFLICT DO UPDATE SET path = ?2, digest = ?3, is_own = is_own AND digest = ?3";
        self.run(sql, (id, path, digest))
    }

    /// A memory as it is kept without its file.
    pub(super) fn as_local(&self, mut memory: Memory) -> Result<Memory> {
        if memory.kind == MemoryKind::Shared {
            memory.kind = MemoryKind::Saved;
            if self.tie(memory.id)?.is_some_and(|tie| tie.is_own) {
                memory.origin = Origin::person();
            }
        }
        Ok(memory)
    }

    /// Forgets all of a project's checkouts.
    pub(in crate::memory) fn drop_team_folders(&self, project_key: i64) -> Result<()> {
        let sql = "SELECT key FROM team_folders WHERE project = ?1";
        for folder in self.values(sql, [project_key])? {
            while self.drop_a_file_of(folder)? {}
        }
        Ok(())
    }

    /// Forgets the checkouts that were deleted, so that what only they held can be restored. A
    /// busy or read-only store leaves that to the next caller.
    pub(in crate::memory) fn drop_gone_checkouts(&self, project: &ProjectId) -> Result<()> {
        let sql = "SELECT f.key, tree FROM team_folders f CROSS JOIN projects p ON p.key = project
                   WHERE p.id = ?1";
        for (folder, tree) in self.rows::<(i64, String)>(sql, [project])? {
            let mut is_due = Path::new(&tree).try_exists().is_ok_and(|exists| !exists);
            while is_due && !time_left(self.deadline.get()).is_zero() {
                let start = Instant::now();
                let slice = || {
                    while is_due && start.elapsed() < SLICE {
                        is_due = self.drop_a_file_of(folder)?;
                    }
                    Ok(())
                };
                if self.write_if_free(slice).is_err() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// Forgets one file of a checkout, or else the checkout. Returns whether there is more to do.
    pub(super) fn drop_a_file_of(&self, folder: i64) -> Result<bool> {
        let sql = "SELECT path FROM team_files WHERE folder = ?1";
        let Some(path) = self.value::<String>(sql, [folder])? else {
            return self.run("DELETE FROM team_folders WHERE key = ?1", [folder]).map(|()| false);
        };
        self.run("UPDATE team_folders SET stamp = NULL WHERE key = ?1", [folder])?;
        self.release(self.unlist_team_file(folder, &path)?.map(|(id, _)| id), None)?;
        Ok(true)
    }

    /// A checkout that still has the memory's file reads it anew.
    pub(in crate::memory) fn unlist_everywhere(&self, id: MemoryId) -> Result<()> {
        let sql = "UPDATE team_folders SET stamp = NULL
                   WHERE key IN (SELECT folder FROM team_files WHERE memory = ?1)";
        self.run(sql, [id])?;
        self.run("DELETE FROM team_files WHERE memory = ?1", [id])
    }

    /// Returns the memory that the file had, and the digest of the note that it was made from.
    pub(super) fn unlist_team_file(
        &self,
        folder: i64,
        path: &str,
    ) -> Result<Option<(MemoryId, String)>> {
        let sql = "SELECT memory, digest FROM team_files
                   WHERE folder = ?1 AND path = ?2 AND memory NOT NULL";
        let old = self.row(sql, (folder, path))?;
        self.run("DELETE FROM team_files WHERE folder = ?1 AND path = ?2", (folder, path))?;
        Ok(old)
    }

    pub(super) fn is_in_a_team_folder(&self, id: MemoryId) -> Result<bool> {
        self.exists("SELECT 1 FROM team_files WHERE memory = ?1", [id])
    }

    /// Retires a memory once no checkout has its file. `successor` is what the file holds now.
    pub(super) fn release(&self, id: Option<MemoryId>, successor: Option<MemoryId>) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        if self.is_in_a_team_folder(id)? {
            return Ok(());
        }
        let Some(old) = self.by_id(id)? else { return Ok(()) };
        let old = self.as_local(old)?;
        // Another branch or checkout still had the file of an erased memory.
        if old.origin.source == Source::File && self.text_erased_at(&old)?.is_some() {
            self.remove(id)?;
            return self.schedule(&[Chore::PurgeMemoryIndex, Chore::EmptyLog]);
        }
        if let Some(successor) = successor
            && let Some(successor) = self.by_id(successor)?
        {
            return self.supersede(&old, &successor);
        }
        let forgotten = Memory { state: MemoryState::Forgotten, ..old.clone() };
        self.revise(&old, forgotten).map(drop)
    }
}
