//! Memories that come from another program's files. The store remembers where each came from, so
//! that a second import follows a changed file and brings back nothing that was forgotten.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::text::sha256;
use crate::memory::store::digest;
use crate::memory::{
    Change, Draft, Memory, MemoryId, MemoryKind, MemoryState, Origin, ProjectMemory, Source, Store,
    Time,
};
use crate::project::ProjectId;

/// In place of a text's digest: an import forgot the memory, since its note had left the file.
pub(super) const DROPPED: &str = "";

pub struct ImportedNote {
    /// The same at every import, such as its file's path.
    pub key: String,
    /// The agent's id, or the tool's name.
    pub source: String,
    pub file: Option<PathBuf>,
    /// That agent loads it from there by itself.
    pub is_loaded: bool,
    /// The keys of the notes that would hold its words if the file were split in another way.
    pub overlaps: Vec<String>,
    /// The digest of the key under which it was imported before, if its memory stands for it alone.
    pub carries_on: Option<String>,
    /// The session that another tool took it from.
    pub session: Option<String>,
    pub draft: Draft,
    pub kind: MemoryKind,
    pub at: Time,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NoteOutcome {
    Added,
    Updated,
    Unchanged,
}

/// What a note means for the store.
enum NoteAction {
    Add,
    /// The memory has the note's earlier text.
    Update(Box<Memory>),
    /// The memory with this id stands for it, or did until it was forgotten or erased.
    Keep(MemoryId),
}

impl NoteAction {
    fn outcome(&self) -> NoteOutcome {
        match self {
            NoteAction::Add => NoteOutcome::Added,
            NoteAction::Update(_) => NoteOutcome::Updated,
            NoteAction::Keep(_) => NoteOutcome::Unchanged,
        }
    }
}

impl ImportedNote {
    pub fn new(
        key: String,
        source: &str,
        draft: Draft,
        kind: MemoryKind,
        at: Time,
    ) -> ImportedNote {
        let (file, is_loaded, overlaps, carries_on, session) = Default::default();
        ImportedNote {
            key,
            source: source.into(),
            file,
            is_loaded,
            overlaps,
            carries_on,
            session,
            draft,
            kind,
            at,
        }
    }

    /// Whether it can be a memory.
    pub fn check(&self) -> Result<()> {
        self.memory(None, self.at)?.check_tags()
    }

    fn memory(&self, project: Option<&ProjectId>, now: Time) -> Result<Memory> {
        let by = Origin::new(&self.source, Source::Import);
        self.draft.memory(project, self.kind, self.at.min(now), &by).cleaned()
    }

    pub(super) fn key_digest(&self) -> String {
        sha256(self.key.as_bytes())
    }

    pub(super) fn overlapping_keys(&self) -> impl Iterator<Item = String> {
        self.overlaps.iter().map(|key| sha256(key.as_bytes()))
    }
}

/// What someone has edited or pinned since is theirs. `taken` is the digest of the imported text.
pub(super) fn is_as_imported(memory: &Memory, taken: &str) -> bool {
    memory.origin.source == Source::Import && !memory.pinned && digest(&memory.content) == taken
}

impl Change<'_> {
    pub fn take_note(&self, note: &ImportedNote) -> Result<NoteOutcome> {
        let project = self.id()?;
        let mut new = note.memory(Some(project), self.store.now())?;
        let text_digest = digest(&new.content);
        self.commit(|| {
            let action = self.store.action_for(note, &new)?;
            let outcome = action.outcome();
            let id = match action {
                NoteAction::Keep(id) => id,
                NoteAction::Add => {
                    // Another note's name is no reason to retire a memory.
                    if !self.store.topic_holders(&new)?.is_empty() {
                        new.topic_key = None;
                    }
                    let id = self.store.put(&new)?;
                    if let Some(session) = &note.session {
                        self.store.link_to_session(project, session, id, None)?;
                    }
                    id
                }
                NoteAction::Update(old) => {
                    let Memory { title, content, category, updated_at, .. } = new;
                    let updated_at = updated_at.max(old.updated_at);
                    let state = MemoryState::Live;
                    let new =
                        Memory { title, content, category, updated_at, state, ..*old.clone() };
                    self.store.keep_earlier_text(&old, &new)?;
                    self.store.revise(&old, new)?
                }
            };
            let sql = "
                INSERT INTO imported_notes VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                ON CONFLICT DO UPDATE SET memory = ?3, digest = ?4,
                  agent = ifnull(?5, nullif(agent, ?7)), file = ?6";
            let (key, source) = (note.key_digest(), &note.source);
            let file = note.file.as_ref().map(|file| file.to_string_lossy());
            let agent = if note.is_loaded { Some(source) } else { None };
            let project_key = self.store.ensure_project_key(Some(project))?;
            self.store.run(sql, (project_key, &key, id, &text_digest, agent, &file, source))?;
            if let Some(earlier) = note.carries_on.as_ref().filter(|earlier| **earlier != key) {
                let sql = "DELETE FROM imported_notes WHERE (project, key) = (?, ?)";
                self.store.run(sql, (project_key, earlier))?;
            }
            Ok(outcome)
        })
    }
}

impl ProjectMemory {
    /// The live memories whose text an agent has in files of its own, each with the file.
    pub fn notes_of(&self, agent: &str) -> Result<Vec<(MemoryId, PathBuf)>> {
        let sql =
            "SELECT m.id, n.file FROM imported_notes n CROSS JOIN memories m ON m.id = n.memory
                   WHERE (n.project, n.agent) = (?, ?) AND m.digest = n.digest AND state = 'live'";
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, String>(1)?.into()));
        self.store.read(|| self.store.all(sql, (self.key()?, agent), read))
    }
}

impl Store {
    /// What `take_note` would do.
    pub fn preview_note(&self, project: &ProjectId, note: &ImportedNote) -> Result<NoteOutcome> {
        let new = note.memory(Some(project), self.now())?;
        Ok(self.read(|| self.action_for(note, &new))?.outcome())
    }

    fn action_for(&self, note: &ImportedNote, new: &Memory) -> Result<NoteAction> {
        if self.text_erased_at(new)?.is_some() {
            return Ok(NoteAction::Keep(MemoryId::UNSTORED));
        }
        let sql = "SELECT memory, digest FROM imported_notes WHERE (project, key) = (?, ?)";
        let key = (self.key_of(new)?, note.carries_on.clone().unwrap_or_else(|| note.key_digest()));
        if let Some((id, taken)) = self.row::<(MemoryId, String)>(sql, key)? {
            let Some(old) = self.by_id(id)? else { return Ok(NoteAction::Keep(id)) };
            if taken == DROPPED && old.state == MemoryState::Forgotten {
                return Ok(NoteAction::Update(Box::new(old)));
            }
            let is_same = taken == digest(&new.content);
            let is_retitled = note.carries_on.is_some() && old.title != new.title;
            if old.is_live() && is_as_imported(&old, &taken) && (!is_same || is_retitled) {
                return Ok(NoteAction::Update(Box::new(old)));
            }
            // Otherwise the new text goes beside it.
            if !old.is_live() || is_same {
                return Ok(NoteAction::Keep(id));
            }
        }
        let duplicates = self.same_content(new)?;
        if let Some(same) = duplicates.iter().find(|old| old.is_live()) {
            return Ok(NoteAction::Keep(same.id));
        }
        for same in duplicates {
            if !self.left_its_file(&same)? {
                return Ok(NoteAction::Keep(same.id));
            }
        }
        Ok(NoteAction::Add)
    }

    /// Whether a text is no longer served only because a file changed, and not by anyone's choice.
    fn left_its_file(&self, memory: &Memory) -> Result<bool> {
        let successor = self.successor(memory)?;
        let latest = successor.as_ref().unwrap_or(memory);
        let sql = "SELECT 1 FROM imported_notes WHERE (project, memory, digest) = (?, ?, ?)";
        Ok((latest.is_live() && latest.origin.source == Source::Import)
            || self.exists(sql, (self.key_of(latest)?, latest.id, DROPPED))?)
    }
}
