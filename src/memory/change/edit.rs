//! Changing a memory that is there: editing, pinning, forgetting and restoring.

use anyhow::{Result, bail, ensure};

use super::Change;
use crate::base::problem::Problem;
use crate::memory::store::revised;
use crate::memory::store::types::permit::permit;
use crate::memory::{Memory, MemoryId, MemoryKind, MemoryState, Origin, Source};

/// The fields to change. An empty topic key removes the key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edit {
    pub title: Option<String>,
    pub content: Option<String>,
    pub category: Option<String>,
    pub tags: Option<Vec<String>>,
    pub topic_key: Option<String>,
    pub files: Option<Vec<String>>,
}

impl Edit {
    /// The memory with these changes, but for its files, which take a checkout to find.
    pub(super) fn applied_to(&self, memory: &Memory) -> Memory {
        let (edit, old) = (self.clone(), memory.clone());
        Memory {
            title: edit.title.unwrap_or(old.title),
            content: edit.content.unwrap_or(old.content),
            category: edit.category.unwrap_or(old.category),
            tags: edit.tags.unwrap_or(old.tags),
            topic_key: edit.topic_key.or(old.topic_key),
            ..old
        }
    }
}

impl Change<'_> {
    /// Changes a memory under its id, and keeps its earlier text. Returns it as it now is, which is
    /// another memory after a model's edit of the team's, or on an unmerged branch.
    pub fn edit(&self, id: MemoryId, edit: Edit, by: &Origin) -> Result<Memory> {
        self.commit(|| {
            let old = self.get_live(id)?;
            if old.kind == MemoryKind::Shared {
                return self.edit_shared(&old, edit, by);
            }
            permit(&old, by)?;
            let branch = if by.is_person() { None } else { self.other_branch_for(&old) };
            if let Some(here) = &branch
                && let Some(version) = self.version_on(here, &old)?
            {
                return self.edit(version.id, edit, by);
            }
            let mut new = edit.applied_to(&old);
            new.anchor.files = self.files_after(&old, &new, &edit)?;
            let mut new = new.checked()?;
            if new == old {
                return Ok(old);
            }
            self.refuse_repeat(&new, &format!("forget #{id} instead"))?;
            let says_the_same =
                (&new.title, &new.content, &new.anchor) == (&old.title, &old.content, &old.anchor);
            if let Some(here) = branch
                && !says_the_same
            {
                return self.add_version(here, &old, new, by);
            }
            if self.store.keep_earlier_text(&old, &new)? {
                (new.updated_at, new.origin) = (self.store.now(), by.clone());
            }
            if new.kind == MemoryKind::Captured {
                new.kind = MemoryKind::Saved;
            }
            self.record_save(&new, by)?;
            self.store.put_over_topic(revised(&old, new, self.store.now()), by)?;
            self.get(id)
        })
    }

    pub fn pin(&self, id: MemoryId, pinned: bool) -> Result<Memory> {
        self.commit(|| {
            let memory = self.get_live(id)?;
            if memory.pinned != pinned {
                self.store.revise(&memory, Memory { pinned, ..memory.clone() })?;
            }
            self.get(id)
        })
    }

    /// Stops serving a memory. `hard` deletes it and its earlier versions.
    pub fn forget(&self, id: MemoryId, hard: bool, by: &Origin) -> Result<Memory> {
        self.commit(|| {
            let old = self.get(id)?;
            permit(&old, by)?;
            let mut memory = self.take_from_team(&old)?;
            if memory.is_live() {
                let forgotten = Memory { state: MemoryState::Forgotten, ..memory.clone() };
                memory = revised(&memory, forgotten, self.store.now());
                self.store.put(&memory)?;
            }
            if hard {
                self.erase([self.corrections_of(&old)?, vec![memory.clone()]].concat(), by)?;
            }
            Ok(memory)
        })
    }

    /// Serves a forgotten or superseded memory again. It takes its topic key back, so this also
    /// returns the id of the one that held that.
    pub fn restore(&self, id: MemoryId) -> Result<(Memory, Option<MemoryId>)> {
        self.commit(|| {
            let old = self.get(id)?;
            if old.is_live() {
                return Ok((old, None));
            }
            let cause = || format!("memory #{id} came without its text, from a project's export");
            let hint = "restore it on the machine that has the text";
            ensure!(old.has_text(), Problem::new(cause(), hint));
            let mut new = Memory { state: MemoryState::Live, superseded_by: None, ..old.clone() };
            if new.origin.source == Source::File {
                new.origin = Origin::person();
            }
            self.refuse_repeat(&new, "use that one")?;
            let new = revised(&old, new, self.store.now());
            let (_, superseded) = self.store.put_over_topic(new, &Origin::person())?;
            Ok((self.get(id)?, superseded))
        })
    }

    /// Files that were given stay until others are, and those of the text come and go with it.
    fn files_after(&self, old: &Memory, new: &Memory, edit: &Edit) -> Result<Vec<String>> {
        let (before, now) = (old.named_paths(), new.named_paths());
        let kept = match &edit.files {
            Some(given) => self.given_files(new, given)?,
            None if before == now => return Ok(old.anchor.files.clone()),
            None => {
                let is_in = |paths: &[String], file: &String| {
                    paths.iter().any(|path| std::path::Path::new(file).ends_with(path))
                };
                let stays = |file: &&String| is_in(&now, file) || !is_in(&before, file);
                old.anchor.files.iter().filter(stays).cloned().collect()
            }
        };
        Ok([kept, self.named_files(new)].concat())
    }

    fn refuse_repeat(&self, memory: &Memory, hint: &str) -> Result<()> {
        if let Some(other) = self.store.identical(memory)? {
            bail!(Problem::new(format!("that would repeat memory #{}", other.id), hint));
        }
        Ok(())
    }
}
