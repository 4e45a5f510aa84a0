//! Moving a memory into a file of the team's and back, and changing one that is there.

use anyhow::{Context, Result, ensure};

use super::Change;
use crate::base::problem::Problem;
use crate::memory::checkout::Checkout;
use crate::memory::store::{digest, types};
use crate::memory::team::listing::FILES_LIMIT;
use crate::memory::team::note::TeamNote;
use crate::memory::team::{FOLDER, corrections};
use crate::memory::{Draft, Edit, Memory, MemoryId, MemoryKind, Origin, ProjectMemory};

impl ProjectMemory {
    /// Fails as `share` would, and writes nothing.
    pub fn check_sharing(&self, id: MemoryId) -> Result<()> {
        let memory = self.get_live(id)?;
        let refusal = |cause: &str| Problem::new(cause, "save what the team should know anew");
        let check = || {
            ensure!(memory.project.is_some(), refusal("it is personal"));
            ensure!(memory.kind != MemoryKind::Summary, refusal("it is a session's summary"));
            self.checkout_to_share_in()?;
            note_of(&memory).render().map(drop)
        };
        check().with_context(|| format!("cannot share #{id}"))
    }

    fn checkout_to_share_in(&self) -> Result<&Checkout> {
        let unknown = Problem::new("no checkout of this project is known", "run this inside one");
        self.checkout.as_ref().context(unknown)
    }
}

impl Change<'_> {
    /// Moves a memory to a new file, unless a file has its text already or is what it corrects.
    pub fn share(&self, id: MemoryId) -> Result<Memory> {
        self.commit(|| {
            self.check_sharing(id)?;
            let memory = self.get(id)?;
            if memory.kind == MemoryKind::Shared {
                return Ok(memory);
            }
            if let Some(new) = self.join_file(&memory)? {
                self.store.supersede(&memory, &new)?;
                return self.pin(new.id, new.pinned || memory.pinned);
            }
            let Checkout { place, team, .. } = self.checkout_to_share_in()?;
            let cause = format!("{FOLDER} holds {FILES_LIMIT} files, which is the limit");
            ensure!(team.count()? < FILES_LIMIT, Problem::new(cause, "delete or join some"));
            let note = note_of(&memory);
            let path = note.new_path(&place.tree);
            self.write_team_file(&path, &note, &memory)
        })
    }

    /// Deletes a memory's file, and keeps it as a local one. Any other is returned as it is.
    pub fn unshare(&self, id: MemoryId) -> Result<Memory> {
        self.commit(|| {
            let old = self.get(id)?;
            let new = self.take_from_team(&old)?;
            // A run that was cut off before it deleted the file has made this copy already.
            match self.store.identical(&new)? {
                Some(same) if old.kind == MemoryKind::Shared => {
                    self.store.supersede(&new, &same)?;
                    self.pin(same.id, same.pinned || new.pinned)
                }
                _ => Ok(new),
            }
        })
    }

    /// Makes a memory a local one. Its file goes only once that is committed, so a copy always exists.
    pub(super) fn take_from_team(&self, old: &Memory) -> Result<Memory> {
        let Some(path) = &old.standing.team_file else { return Ok(old.clone()) };
        let Checkout { place, team, .. } = self.checkout_to_share_in()?;
        let mut new = Memory { kind: MemoryKind::Saved, origin: Origin::person(), ..old.clone() };
        if team.detach_file(path)? {
            (new.id, new.uid) = (MemoryId::UNSTORED, types::new_uid());
        }
        let id = self.store.revise(old, new)?;
        if let Some(tie) = self.store.tie(old.id)? {
            self.store.tie_to_file(id, path, &tie.digest)?;
        }
        self.spent_files.borrow_mut().push(place.tree.join(path));
        self.get(id)
    }

    /// A person's edit changes the file. An agent's leaves it, and is saved as a correction.
    pub(super) fn edit_shared(&self, old: &Memory, edit: Edit, by: &Origin) -> Result<Memory> {
        if !by.is_person() {
            return self.correct(old, edit, by);
        }
        let cause = "the team's memories have no topic keys";
        let hint = "unshare it first";
        ensure!(edit.topic_key.is_none_or(|key| key.is_empty()), Problem::new(cause, hint));
        self.rewrite(old, |mut note| {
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
    fn team_duplicate(&self, memory: &Memory) -> Result<Option<MemoryId>> {
        let condition = "m.project = ? AND digest = ? AND title = ? AND +kind = 'shared'";
        let key = (self.store.key_of(memory)?, digest(&memory.content), &memory.title);
        for same in self.store.select(condition, key)? {
            if let Some(same) = self.if_present(same)? {
                return Ok(Some(same.id));
            }
        }
        Ok(None)
    }

    /// The team's memory that takes a local one in, if it is a correction or a copy.
    fn join_file(&self, memory: &Memory) -> Result<Option<Memory>> {
        let same = self.team_duplicate(memory)?;
        let Some(id) = memory.standing.corrects.or(same) else { return Ok(None) };
        let old = self.get(id)?;
        let path = old.standing.team_file.as_deref().unwrap_or_default();
        let change = |note: TeamNote| {
            if corrections::is_based_on(memory, path, &note) {
                // The agent saw a secret as a mark, which must not replace it unnoticed.
                note.render()?;
                return Ok(corrections::corrected(note, &old, memory));
            }
            let cause = || format!("#{} corrects an earlier text of it", memory.id);
            let hint = || format!("carry over what still holds with `mnemo edit {id}`");
            ensure!(same == Some(id), Problem::new(cause(), hint()));
            Ok(joined(note, &old, memory))
        };
        self.rewrite(&old, change).map(Some)
    }

    fn rewrite(
        &self,
        old: &Memory,
        change: impl FnOnce(TeamNote) -> Result<TeamNote>,
    ) -> Result<Memory> {
        let path = old.standing.team_file.as_deref().unwrap_or_default();
        let rewrite = || {
            let before = TeamNote::read(&self.checkout_to_share_in()?.place.tree, path)?;
            match change(before.clone())? {
                note if note == before => Ok(old.clone()),
                note => self.write_team_file(path, &note, old),
            }
        };
        rewrite().with_context(|| format!("cannot change {path}"))
    }

    fn write_team_file(&self, path: &str, note: &TeamNote, own: &Memory) -> Result<Memory> {
        let Checkout { place, team, .. } = self.checkout_to_share_in()?;
        note.write(&place.tree, path)?;
        let id = team.index_file(path, None, Some(own))?;
        self.get(id.unwrap_or(own.id))
    }

    /// A correction of the same text is edited, so that a second loses nothing of the first.
    fn correct(&self, old: &Memory, edit: Edit, by: &Origin) -> Result<Memory> {
        let path = old.standing.team_file.as_deref().unwrap_or_default();
        let seen = self.store.tie(old.id)?.map(|tie| tie.digest).unwrap_or_default();
        let topic_key = Some(corrections::key(path, &seen));
        let earlier =
            self.store.topic_holders(&Memory { topic_key: topic_key.clone(), ..old.clone() })?;
        let edit = Edit { topic_key: None, ..edit };
        for correction in earlier {
            let correction = self.with_standing(correction)?;
            if correction.standing.other_branch.is_none() {
                return self.edit(correction.id, edit, by);
            }
        }
        let new = edit.applied_to(old).checked()?;
        let files = edit.files.unwrap_or_else(|| old.standing.files.clone());
        if new == *old && files == old.standing.files {
            return Ok(new);
        }
        let Memory { title, content, category, tags, .. } = new;
        let draft = Draft { title, content, category, tags, files, topic_key, ..Draft::default() };
        self.get(self.save(draft, by)?.id)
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
