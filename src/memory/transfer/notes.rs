//! Memories that come from another program's files. The store remembers where each came from, so
//! that a second import follows a changed file and brings back nothing that was forgotten.

use std::path::PathBuf;

use anyhow::Result;

use crate::base::text::sha256;
use crate::memory::store::digest;
use crate::memory::{
    Change, Draft, Memory, MemoryId, MemoryKind, Origin, ProjectMemory, Source, Store, Time,
};
use crate::project::ProjectId;

pub struct ImportedNote {
    /// The same at every import, such as its file's path.
    pub key: String,
    /// The agent's id, or the tool's name.
    pub source: String,
    /// The file from which that agent loads it by itself.
    pub loaded_from: Option<PathBuf>,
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
    /// Whether it can be a memory.
    pub fn check(&self) -> Result<()> {
        self.memory(None, self.at)?.check_tags()
    }

    fn memory(&self, project: Option<&ProjectId>, now: Time) -> Result<Memory> {
        let by = Origin::new(&self.source, Source::Import);
        self.draft.memory(project, self.kind, self.at.min(now), &by).cleaned()
    }

    fn key_digest(&self) -> String {
        sha256(self.key.as_bytes())
    }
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
                    let new = Memory { title, content, category, updated_at, ..*old.clone() };
                    self.store.keep_earlier_text(&old, &new)?;
                    self.store.revise(&old, new)?
                }
            };
            let sql = "
                INSERT INTO imported_notes VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                ON CONFLICT DO UPDATE SET memory = ?3, digest = ?4,
                  agent = ifnull(?5, agent), file = ifnull(?6, file)";
            let file = note.loaded_from.as_ref().map(|file| file.to_string_lossy());
            let agent = file.as_ref().map(|_| &note.source);
            let project_key = self.store.ensure_project_key(Some(project))?;
            self.store
                .run(sql, (project_key, note.key_digest(), id, &text_digest, agent, &file))?;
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
        let key = (self.key_of(new)?, note.key_digest());
        if let Some((id, taken)) = self.row::<(MemoryId, String)>(sql, key)? {
            let old = match self.by_id(id)? {
                Some(old) if old.is_live() && taken != digest(&new.content) => old,
                _ => return Ok(NoteAction::Keep(id)),
            };
            // What someone has edited or pinned since is theirs, and the new text goes beside it.
            if old.origin.source == Source::Import && !old.pinned && digest(&old.content) == taken {
                return Ok(NoteAction::Update(Box::new(old)));
            }
        }
        let duplicates = self.same_content(new)?;
        let same = duplicates.iter().find(|old| old.is_live()).or(duplicates.first());
        Ok(same.map_or(NoteAction::Add, |same| NoteAction::Keep(same.id)))
    }
}
