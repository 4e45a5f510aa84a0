//! Moving a memory into a file of the team's and back, and changing one that is there.

use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use super::corrections;
use crate::base::problem::Problem;
use crate::memory::checkout::Checkout;
use crate::memory::store::rows::digest;
use crate::memory::store::types;
use crate::memory::store::types::changes::revised;
use crate::memory::team::note::TeamNote;
use crate::memory::{Edit, Memory, MemoryKind, Origin, Store, team};

impl Store {
    /// Fails as `share` would, and writes nothing.
    pub fn check_sharing(&self, project: &str, id: i64) -> Result<()> {
        let memory = self.get_live(project, id)?;
        let refusal = |cause: &str| Problem::new(cause, "save what the team should know anew");
        let check = || {
            ensure!(memory.project.is_some(), refusal("it is personal"));
            ensure!(memory.kind != MemoryKind::Summary, refusal("it is a session's summary"));
            self.checkout_to_share_in(project)?;
            note_of(&memory).render().map(drop)
        };
        check().with_context(|| format!("cannot share #{id}"))
    }

    /// Moves a memory to a new file, unless a file has its text already or is what it corrects.
    pub fn share(&self, project: &str, id: i64) -> Result<Memory> {
        self.write(|| {
            self.check_sharing(project, id)?;
            let memory = self.get(project, id)?;
            if memory.kind == MemoryKind::Shared {
                return Ok(memory);
            }
            if let Some(new) = self.join_file(project, &memory)? {
                self.supersede(&memory, &new)?;
                return self.pin(project, new.id, new.pinned || memory.pinned);
            }
            ensure!(
                self.count_team(project)? < team::listing::MOST_FILES,
                Problem::new(
                    format!(
                        "{} holds {} files, which is the limit",
                        team::FOLDER,
                        team::listing::MOST_FILES
                    ),
                    "delete or join some"
                )
            );
            let note = note_of(&memory);
            let path = note.new_path(&self.checkout_to_share_in(project)?.place.tree);
            self.write_team_file(project, &path, &note, &memory)
        })
    }

    /// Deletes a memory's file, and keeps it as a local one. Any other is returned as it is.
    pub fn unshare(&self, project: &str, id: i64) -> Result<Memory> {
        self.write(|| {
            let old = self.get(project, id)?;
            let new = self.take_from_team(project, &old)?;
            // A run that was cut off before it deleted the file has made this copy already.
            match self.identical(&new)? {
                Some(twin) if old.kind == MemoryKind::Shared => {
                    self.supersede(&new, &twin)?;
                    self.pin(project, twin.id, twin.pinned || new.pinned)
                }
                _ => Ok(new),
            }
        })
    }

    /// Makes a memory a local one. Its file goes only once that is committed, so a copy always exists.
    pub(super) fn take_from_team(&self, project: &str, old: &Memory) -> Result<Memory> {
        let Some(path) = &old.standing.team_file else { return Ok(old.clone()) };
        let tree = &self.checkout_to_share_in(project)?.place.tree;
        let mut new = Memory { kind: MemoryKind::Saved, origin: Origin::person(), ..old.clone() };
        if self.detach_team_file(project, tree, path)? {
            (new.id, new.uid) = (0, types::new_uid());
        }
        let id = self.put(&revised(old, new, self.now()))?;
        if let Some(tie) = self.tie(old.id)? {
            self.tie_to_file(id, path, &tie.digest)?;
        }
        self.spent_files.borrow_mut().push(tree.join(path));
        self.get(project, id)
    }

    /// A person's edit changes the file. An agent's leaves it, and is saved as a correction.
    pub(super) fn edit_shared(
        &self,
        project: &str,
        old: &Memory,
        edit: Edit,
        by: &Origin,
    ) -> Result<Memory> {
        if !by.is_person() {
            return self.correct(project, old, edit, by);
        }
        ensure!(
            edit.topic_key.is_none_or(|key| key.is_empty()),
            Problem::new("the team's memories have no topic keys", "unshare it first")
        );
        self.rewrite(project, old, |mut note| {
            note.title = edit.title.unwrap_or(note.title);
            note.content = edit.content.unwrap_or(note.content);
            note.category = edit.category.unwrap_or(note.category);
            note.tags = edit.tags.map_or(note.tags, |tags| types::tags(&tags));
            if let Some(files) = edit.files {
                note.files = self.given_files(old, &files)?;
            }
            let (title, content) = (note.title.clone(), note.content.clone());
            Memory { title, content, ..old.clone() }.checked().map(|_| note)
        })
    }

    /// The team's memory in this checkout that has a local one's title and content.
    fn team_twin(&self, memory: &Memory) -> Result<Option<i64>> {
        let condition = "m.project = ? AND digest = ? AND title = ? AND +kind = 'shared'";
        let project_key = self.project_key(memory.project.as_deref())?;
        for twin in self.select(condition, (project_key, digest(&memory.content), &memory.title))? {
            if let Some(twin) = self.if_present(twin)? {
                return Ok(Some(twin.id));
            }
        }
        Ok(None)
    }

    /// The team's memory that takes a local one in, if it is a correction or a copy.
    fn join_file(&self, project: &str, memory: &Memory) -> Result<Option<Memory>> {
        let twin = self.team_twin(memory)?;
        let Some(id) = memory.standing.corrects.or(twin) else { return Ok(None) };
        let old = self.get(project, id)?;
        let path = old.standing.team_file.as_deref().unwrap_or_default();
        let change = |note: TeamNote| {
            if corrections::is_based_on(memory, path, &note) {
                // The agent saw a secret as a mark, which must not replace it unnoticed.
                note.render()?;
                return Ok(corrections::corrected(note, &old, memory));
            }
            ensure!(
                twin == Some(id),
                Problem::new(
                    format!("#{} corrects an earlier text of it", memory.id),
                    format!("carry over what still holds with `mnemo edit {id}`")
                )
            );
            Ok(joined(note, &old, memory))
        };
        self.rewrite(project, &old, change).map(Some)
    }

    fn rewrite(
        &self,
        project: &str,
        old: &Memory,
        change: impl FnOnce(TeamNote) -> Result<TeamNote>,
    ) -> Result<Memory> {
        let path = old.standing.team_file.as_deref().unwrap_or_default();
        let rewrite = || {
            let before = TeamNote::read(&self.checkout_to_share_in(project)?.place.tree, path)?;
            match change(before.clone())? {
                note if note == before => Ok(old.clone()),
                note => self.write_team_file(project, path, &note, old),
            }
        };
        rewrite().with_context(|| format!("cannot change {path}"))
    }

    fn write_team_file(
        &self,
        project: &str,
        path: &str,
        note: &TeamNote,
        own: &Memory,
    ) -> Result<Memory> {
        let place = &self.checkout_to_share_in(project)?.place;
        note.write(&place.tree, path)?;
        let id = self.index_team_file(project, &place.tree, path, None, Some(own))?;
        self.get(project, id.unwrap_or(own.id))
    }

    fn checkout_to_share_in(&self, project: &str) -> Result<Rc<Checkout>> {
        self.checkout_of(Some(project))
            .context(Problem::new("no checkout of this project is known", "run this inside one"))
    }
}

/// The note of the memory `old`, with what a copy of it adds.
fn joined(mut note: TeamNote, old: &Memory, copy: &Memory) -> TeamNote {
    let TeamNote { category, tags, files, .. } = note_of(copy);
    if note.category.is_empty() && category != old.category {
        note.category = category;
    }
    note.tags.extend(tags.into_iter().filter(|tag| !old.tags.contains(tag)));
    let is_new =
        |file: &String| !old.anchor.files.contains(file) && !old.standing.files.contains(file);
    note.files.extend(files.into_iter().filter(is_new));
    note
}

fn note_of(memory: &Memory) -> TeamNote {
    let mut note = TeamNote::default();
    let Memory { title, category, tags, content, anchor, standing, .. } = memory.clone();
    // A file that was renamed goes by its present name.
    let present = |file: String| {
        standing.renamed.iter().find(|(old, _)| *old == file).map_or(file, |(_, new)| new.clone())
    };
    note.files = anchor.files.into_iter().map(present).collect();
    (note.title, note.category, note.tags, note.content) = (title, category, tags, content);
    note
}
