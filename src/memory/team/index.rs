//! Each of the team's files has a row among the memories, so it is found like any other. Checkouts
//! that hold the same file have one row for it. When the last of them loses the file, the row
//! stays as a forgotten memory, which is the team's again if the file comes back.

use std::cell::Cell;
use std::collections::HashSet;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;

use super::note::TeamNote;
use crate::base::{globs, redact, text};
use crate::memory::store::{MOST_FILES, is_plain_path};
use crate::memory::{Anchor, Memory, MemoryId, MemoryKind, Origin, Source, Store, Time};
use crate::project::{Authorship, ProjectId};

/// In bytes. A longer type would push the label `team` out of what a model is shown.
const LONGEST_TYPE: usize = 40;
/// In characters.
const LONGEST_AUTHOR: usize = 60;
/// Stands for the author of a text that no commit is known to have.
const NO_AUTHOR: &str = "team";

/// The team's memories as one checkout has them.
pub struct TeamIndex {
    pub(in crate::memory) store: Rc<Store>,
    pub(in crate::memory) project: ProjectId,
    pub(in crate::memory) tree: PathBuf,
    /// The checkout's key, once it has had such files.
    pub folder: Cell<Option<i64>>,
    /// The memories whose files have changed, and which a busy or read-only store could not follow.
    pub(super) outdated: HashSet<MemoryId>,
    /// Whether any change was left undone.
    pub is_behind: bool,
}

impl TeamIndex {
    /// Makes the store say what the file says now, and returns the memory's id. `own` is one that a
    /// person has just written there, which keeps its number and its pin.
    pub fn index_file(
        &self,
        path: &str,
        stamp: Option<i64>,
        own: Option<&Memory>,
    ) -> Result<Option<MemoryId>> {
        let (project_key, folder) = self.ensure_folder()?;
        let (old_id, old_digest) = self.store.unlist_team_file(folder, path)?.unzip();
        // A file that cannot be read gets a row without a memory, and doctor names it.
        let note = TeamNote::read(&self.tree, path).ok();
        let digest = note.as_ref().map(digest_of);
        let in_another_checkout = "SELECT memory FROM team_files WHERE path = ?2 AND digest = ?3
                                   AND folder IN (SELECT key FROM team_folders WHERE project = ?1)";
        let mut id = old_id;
        if id.is_none() || old_digest != digest {
            id = self.store.value(in_another_checkout, (project_key, path, &digest))?.flatten();
        }
        let changed_at = Time::of_file(&self.tree.join(path)).min(self.store.now());
        if id.is_none()
            && let Some((note, digest)) = note.zip(digest.as_ref())
            && let Ok(new) = memory_of(&self.project, note, changed_at)
        {
            let earlier = match own.map(|own| own.id).or(old_id) {
                Some(id) if !self.store.is_in_a_team_folder(id)? => Some(id),
                _ => self.lost_memory(project_key, path, digest)?,
            };
            let new_id = self.put_in_place_of(earlier, new, digest, own)?;
            self.store.tie_to_file(new_id, path, digest)?;
            self.store.ask_git_again(project_key)?;
            id = Some(new_id);
        }
        if own.is_some() {
            self.store.run("UPDATE team_ties SET is_own = 1 WHERE memory = ?1", [id])?;
        }
        let row = (folder, path, project_key, stamp, digest, id);
        self.store.run("INSERT INTO team_files VALUES (?, ?, ?, ?, ?, ?)", row)?;
        self.store.release(old_id, id)?;
        Ok(id)
    }

    /// The memory that this file had before it went, or was renamed.
    fn lost_memory(&self, project_key: i64, path: &str, digest: &str) -> Result<Option<MemoryId>> {
        let sql = "
            SELECT id FROM (
              SELECT * FROM team_ties WHERE project = ?1 AND path = ?2
              UNION SELECT * FROM team_ties WHERE project = ?1 AND digest = ?3
            ) t CROSS JOIN memories ON id = memory
            WHERE state = 'forgotten' OR (state = 'superseded' AND path = ?2 AND t.digest = ?3)
            ORDER BY path = ?2 DESC, t.digest = ?3 DESC, id DESC";
        self.store.value(sql, (project_key, path, digest))
    }

    /// The new memory takes the earlier one's number. The earlier text is kept, unless a teammate
    /// wrote it and someone else replaces it.
    fn put_in_place_of(
        &self,
        earlier: Option<MemoryId>,
        mut new: Memory,
        digest: &str,
        own: Option<&Memory>,
    ) -> Result<MemoryId> {
        new.pinned = own.is_some_and(|own| own.pinned);
        if let Some(id) = earlier
            && let Some(earlier) = self.store.by_id(id)?
        {
            let earlier = self.store.as_local(earlier)?;
            if own.is_some() || earlier.origin.source != Source::File {
                self.store.keep_earlier_text(&earlier, &new)?;
            }
            new.pinned |=
                earlier.pinned && self.store.tie(id)?.is_some_and(|tie| tie.digest == digest);
            (new.id, new.uid, new.created_at) = (id, earlier.uid, earlier.created_at);
            new.revision = earlier.revision.saturating_add(1);
        }
        self.store.put(&new)
    }

    /// Parts a memory from its file in this checkout. Returns whether another checkout still has it.
    pub fn detach_file(&self, path: &str) -> Result<bool> {
        let (_, folder) = self.ensure_folder()?;
        let old = self.store.unlist_team_file(folder, path)?;
        old.map_or(Ok(false), |(id, _)| self.store.is_in_a_team_folder(id))
    }

    /// The keys of the project and the folder. Its stamp is cleared, since a change follows.
    pub(super) fn ensure_folder(&self) -> Result<(i64, i64)> {
        let project_key = self.store.ensure_project_key(Some(&self.project))?;
        let sql = "INSERT INTO team_folders (project, tree) VALUES (?1, ?2)
                   ON CONFLICT DO UPDATE SET stamp = NULL RETURNING key";
        let folder = self.store.value(sql, (project_key, self.tree.to_string_lossy()))?;
        self.folder.set(folder);
        Ok((project_key, folder.unwrap_or_default()))
    }

    /// The path of a memory's file in this checkout, if it has one here.
    pub fn file_of(&self, id: MemoryId) -> Result<Option<String>> {
        let sql = "SELECT path FROM team_files WHERE memory = ?1 AND folder = ?2";
        let path = self.store.value(sql, (id, self.folder.get()))?;
        Ok(if self.outdated.contains(&id) { None } else { path })
    }

    /// The team's memories in this checkout, with their files' paths.
    pub fn files(&self) -> Result<Vec<(MemoryId, String)>> {
        let sql = "SELECT memory, path FROM team_files WHERE folder = ?1 AND memory NOT NULL";
        self.store.rows(sql, [self.folder.get()])
    }

    pub fn files_without_author(&self) -> Result<Vec<String>> {
        let Some(folder) = self.folder.get() else { return Ok(Vec::new()) };
        let sql = "SELECT path FROM team_files CROSS JOIN memories m ON m.id = memory
                   CROSS JOIN origins o ON o.key = m.origin WHERE folder = ?1 AND agent = ?2";
        self.store.values(sql, (folder, NO_AUTHOR))
    }

    /// Gives a file's memory the author and the date of its commit.
    pub fn credit(&self, Authorship { path, author, at }: &Authorship) -> Result<()> {
        let sql = "SELECT memory FROM team_files WHERE folder = ?1 AND path = ?2";
        let Some(id) = self.store.value(sql, (self.folder.get(), path))?.flatten() else {
            return Ok(());
        };
        let name = text::squeeze(&redact::text(&text::visible(author)));
        let by = Origin::new(&text::clip(&name, LONGEST_AUTHOR), Source::File);
        self.store.set_author(id, &by, Time((*at).max(0)).min(self.store.now()))
    }

    pub fn count(&self) -> Result<usize> {
        let Some(folder) = self.folder.get() else { return Ok(0) };
        let sql = "SELECT count(memory) FROM team_files WHERE folder = ?1";
        let count = self.store.read(|| self.store.value::<u32>(sql, [folder]))?;
        Ok((count.unwrap_or(0) as usize).saturating_sub(self.outdated.len()))
    }
}

pub fn digest_of(TeamNote { title, category, tags, files, content, .. }: &TeamNote) -> String {
    let fields = serde_json::json!([title, category, tags, files, content]);
    text::short_digest(&fields.to_string())
}

fn memory_of(project: &ProjectId, note: TeamNote, changed_at: Time) -> Result<Memory> {
    let files = note.files.iter().flat_map(|file| globs::choices(&file.replace('\\', "/")));
    let files = files.map(|file| cited_path(&file).to_owned());
    let files = files.filter(|file| is_plain_path(file)).take(2 * MOST_FILES).collect();
    let by = Origin::new(NO_AUTHOR, Source::File);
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

/// Without a line number or a name after it. A pattern stands for the folder that it starts in.
fn cited_path(mut file: &str) -> &str {
    if let Some(wildcard) = file.find(['*', '?']) {
        file = file[..wildcard].rsplit_once('/').map_or("", |(folder, _)| folder);
    }
    let name = file.rfind('/').map_or(0, |slash| slash + 1);
    let is_suffix = |&(at, _): &(usize, &str)| {
        file[name..name + at].contains('.') || file[name + at..].starts_with(':')
    };
    let end = file[name..]
        .match_indices([':', '#'])
        .find(is_suffix)
        .map_or(file.len(), |(at, _)| name + at);
    file[..end].trim_start_matches("./").trim_matches('/')
}
