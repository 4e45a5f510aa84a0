//! Each of the team's files has a row among the memories, so it is found like any other. Checkouts
//! that hold the same file have one row for it. When the last of them loses the file, the row
//! stays as a forgotten memory, which is the team's again if the file comes back.

use std::path::Path;

use anyhow::Result;

use super::note::TeamNote;
use crate::base::text;
use crate::memory::store::chores::Chore;
use crate::memory::store::types::anchor::{MOST_FILES, is_plain_path};
use crate::memory::store::types::changes::revised;
use crate::memory::{Anchor, Memory, MemoryKind, MemoryState, Origin, Store, Time};

/// In bytes. A longer type would push the label `team` out of what a model is shown.
const LONGEST_TYPE: usize = 40;

/// The `source` of what was read from a file.
pub const FROM_FILE: &str = "file";

pub struct TeamRow {
    pub memory: i64,
    /// Of the note that the memory was made from.
    pub digest: String,
}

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
    /// Makes the store say what the file says now, and returns the memory's id. `own` is one that a
    /// person has just written there, which keeps its number and its pin.
    pub(in crate::memory) fn index_team_file(
        &self,
        project: &str,
        tree: &Path,
        path: &str,
        stamp: Option<i64>,
        own: Option<&Memory>,
    ) -> Result<Option<i64>> {
        let (project_key, folder) = self.ensure_team_folder(project, tree)?;
        let old = self.unlist_team_file(folder, path)?;
        let old_id = old.as_ref().map(|row| row.memory);
        let note = TeamNote::read(tree, path).ok();
        let digest = note.as_ref().map(digest_of);
        let in_another_checkout = "SELECT memory FROM team_files WHERE path = ?2 AND digest = ?3
                                   AND folder IN (SELECT key FROM team_folders WHERE project = ?1)";
        let mut id = match old {
            Some(row) if Some(&row.digest) == digest.as_ref() => old_id,
            _ => self
                .first(in_another_checkout, (project_key, path, &digest), |row| row.get(0))?
                .flatten(),
        };
        let changed_at = Time::of_file(&tree.join(path)).min(self.now());
        if id.is_none()
            && let Some((note, digest)) = note.zip(digest.as_ref())
            && let Ok(new) = memory_of(project, note, changed_at)
        {
            let earlier = match own.map(|own| own.id).or(old_id) {
                Some(id) if !self.is_in_a_team_folder(id)? => Some(id),
                _ => self.lost_memory(project_key, path, digest)?,
            };
            let new_id = self.put_in_place_of(earlier, new, digest, own)?;
            self.tie_to_file(new_id, path, digest)?;
            id = Some(new_id);
        }
        if own.is_some() {
            self.run("UPDATE team_ties SET is_own = 1 WHERE memory = ?1", [id])?;
        }
        let row = (folder, path, project_key, stamp, digest, id);
        self.run("INSERT INTO team_files VALUES (?, ?, ?, ?, ?, ?)", row)?;
        self.release(old_id, id)?;
        Ok(id)
    }

    /// The memory that this file had before it went, or was renamed.
    fn lost_memory(&self, project_key: i64, path: &str, digest: &str) -> Result<Option<i64>> {
        let sql = "
            SELECT id FROM (
              SELECT * FROM team_ties WHERE project = ?1 AND path = ?2
              UNION SELECT * FROM team_ties WHERE project = ?1 AND digest = ?3
            ) t CROSS JOIN memories ON id = memory
            WHERE state = 'forgotten' OR (state = 'superseded' AND path = ?2 AND t.digest = ?3)
            ORDER BY path = ?2 DESC, t.digest = ?3 DESC, id DESC";
        self.first(sql, (project_key, path, digest), |row| row.get(0))
    }

    /// The new memory takes the earlier one's number. The earlier text is kept, unless a teammate
    /// wrote it and someone else replaces it.
    fn put_in_place_of(
        &self,
        earlier: Option<i64>,
        mut new: Memory,
        digest: &str,
        own: Option<&Memory>,
    ) -> Result<i64> {
        new.pinned = own.is_some_and(|own| own.pinned);
        if let Some(id) = earlier
            && let Some(earlier) = self.by_id(id)?
        {
            let earlier = self.as_local(earlier)?;
            if own.is_some() || earlier.origin.source != FROM_FILE {
                self.keep_earlier_text(&earlier, &new)?;
            }
            new.pinned |= earlier.pinned && self.tie(id)?.is_some_and(|tie| tie.digest == digest);
            (new.id, new.uid, new.created_at) = (id, earlier.uid, earlier.created_at);
            new.revision = earlier.revision.saturating_add(1);
        }
        self.put(&new)
    }

    pub(in crate::memory) fn tie(&self, id: i64) -> Result<Option<Tie>> {
        let sql = "SELECT path, digest, is_own FROM team_ties WHERE memory = ?1";
        self.first(sql, [id], |row| {
            Ok(Tie { path: row.get(0)?, digest: row.get(1)?, is_own: row.get(2)? })
        })
    }

    pub(in crate::memory) fn tie_to_file(&self, id: i64, path: &str, digest: &str) -> Result<()> {
        let sql = "INSERT INTO team_ties SELECT id, project, ?2, ?3, 0 FROM memories WHERE id = ?1
                   ON CONFLICT DO UPDATE SET path = ?2, digest = ?3, is_own = is_own AND digest = ?3";
        self.run(sql, (id, path, digest)).map(drop)
    }

    /// A memory as it is kept without its file.
    fn as_local(&self, mut memory: Memory) -> Result<Memory> {
        if memory.kind == MemoryKind::Shared {
            memory.kind = MemoryKind::Saved;
            if self.tie(memory.id)?.is_some_and(|tie| tie.is_own) {
                memory.origin = Origin::person();
            }
        }
        Ok(memory)
    }

    /// Parts a memory from its file in this checkout. Returns whether another checkout still has it.
    pub(in crate::memory) fn detach_team_file(
        &self,
        project: &str,
        tree: &Path,
        path: &str,
    ) -> Result<bool> {
        let (_, folder) = self.ensure_team_folder(project, tree)?;
        let old = self.unlist_team_file(folder, path)?;
        old.map_or(Ok(false), |row| self.is_in_a_team_folder(row.memory))
    }

    /// Forgets all of a project's checkouts.
    pub(in crate::memory) fn drop_team_folders(&self, project_key: i64) -> Result<()> {
        let sql = "SELECT key FROM team_folders WHERE project = ?1";
        for folder in self.all(sql, [project_key], |row| row.get(0))? {
            while self.drop_a_file_of(folder)? {}
        }
        Ok(())
    }

    /// Forgets one file of a checkout, or else the checkout. Returns whether there is more to do.
    pub(super) fn drop_a_file_of(&self, folder: i64) -> Result<bool> {
        let sql = "SELECT path FROM team_files WHERE folder = ?1";
        let Some(path) = self.first(sql, [folder], |row| row.get::<_, String>(0))? else {
            return self.run("DELETE FROM team_folders WHERE key = ?1", [folder]).map(|_| false);
        };
        self.run("UPDATE team_folders SET stamp = NULL WHERE key = ?1", [folder])?;
        self.release(self.unlist_team_file(folder, &path)?.map(|row| row.memory), None)?;
        Ok(true)
    }

    /// A checkout that still has the memory's file reads it anew.
    pub(in crate::memory) fn unlist_everywhere(&self, id: i64) -> Result<()> {
        let sql = "UPDATE team_folders SET stamp = NULL
                   WHERE key IN (SELECT folder FROM team_files WHERE memory = ?1)";
        self.run(sql, [id])?;
        self.run("DELETE FROM team_files WHERE memory = ?1", [id]).map(drop)
    }

    /// The keys of the project and the folder. Its stamp is cleared, since a change follows.
    pub(super) fn ensure_team_folder(&self, project: &str, tree: &Path) -> Result<(i64, i64)> {
        let project_key = self.ensure_project_key(Some(project))?;
        let sql = "INSERT INTO team_folders (project, tree) VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET stamp = NULL RETURNING key";
        let folder = self.first(sql, (project_key, tree.to_string_lossy()), |row| row.get(0))?;
        if let Some(entered) = self.checkout_of(Some(project)).filter(|it| it.place.tree == tree) {
            entered.team.folder.set(folder);
        }
        Ok((project_key, folder.unwrap_or_default()))
    }

    fn team_row(&self, folder: i64, path: &str) -> Result<Option<TeamRow>> {
        let sql = "SELECT memory, digest FROM team_files
                   WHERE folder = ?1 AND path = ?2 AND memory NOT NULL";
        self.first(sql, (folder, path), |row| {
            Ok(TeamRow { memory: row.get(0)?, digest: row.get(1)? })
        })
    }

    pub(super) fn unlist_team_file(&self, folder: i64, path: &str) -> Result<Option<TeamRow>> {
        let old = self.team_row(folder, path)?;
        self.run("DELETE FROM team_files WHERE folder = ?1 AND path = ?2", (folder, path))?;
        Ok(old)
    }

    fn is_in_a_team_folder(&self, id: i64) -> Result<bool> {
        self.exists("SELECT 1 FROM team_files WHERE memory = ?1", [id])
    }

    /// Retires a memory once no checkout has its file. `successor` is what the file holds now.
    pub(super) fn release(&self, id: Option<i64>, successor: Option<i64>) -> Result<()> {
        let Some(id) = id else { return Ok(()) };
        if self.is_in_a_team_folder(id)? {
            return Ok(());
        }
        let Some(old) = self.by_id(id)? else { return Ok(()) };
        let old = self.as_local(old)?;
        // Another branch or checkout still had the file of an erased memory.
        if old.origin.source == FROM_FILE && self.text_erased_at(&old)?.is_some() {
            self.remove(id)?;
            return self.schedule(&[Chore::PurgeMemoryIndex, Chore::EmptyLog]);
        }
        if let Some(successor) = successor
            && let Some(successor) = self.by_id(successor)?
        {
            return self.supersede(&old, &successor);
        }
        let forgotten = Memory { state: MemoryState::Forgotten, ..old.clone() };
        self.put(&revised(&old, forgotten, self.now())).map(drop)
    }
}

pub fn digest_of(TeamNote { title, category, tags, files, content, .. }: &TeamNote) -> String {
    let fields = serde_json::json!([title, category, tags, files, content]);
    text::short_digest(&fields.to_string())
}

fn memory_of(project: &str, note: TeamNote, changed_at: Time) -> Result<Memory> {
    let files = note.files.iter().map(|file| file.replace('\\', "/"));
    let files = files.map(|file| file.trim_start_matches("./").trim_matches('/').to_owned());
    let files = files.filter(|file| is_plain_path(file)).take(2 * MOST_FILES).collect();
    let by = Origin { agent: "team".into(), source: FROM_FILE.into(), ..Origin::default() };
    Memory {
        title: note.title,
        content: note.content,
        category: text::first_bytes(&note.category, LONGEST_TYPE).into(),
        tags: note.tags,
        anchor: Anchor { files, ..Anchor::default() },
        ..Memory::blank(Some(project), MemoryKind::Shared, changed_at, by)
    }
    .cleaned()
}
