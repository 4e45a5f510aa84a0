//! A model's edit on an unmerged branch. It makes a version for that branch, which shares a topic
//! key with the memory, and so takes its place there now and everywhere after a merge.

use anyhow::Result;

use super::Change;
use crate::base::text::short_digest;
use crate::memory::store::{revised, types};
use crate::memory::{Anchor, Memory, MemoryKind, Origin};

/// In a version's uid, this follows the uid of the memory that it was made from.
const VERSION_MARK: char = '+';

impl Change<'_> {
    /// Where a memory is being edited, if that is an unmerged branch other than its own.
    pub(super) fn other_branch_for(&self, old: &Memory) -> Option<Anchor> {
        let here = self.anchor(old);
        let branch = here.unmerged_branch()?;
        if old.anchor.unmerged_branch() == Some(branch) { None } else { Some(here) }
    }

    /// The version of a memory that this branch has already.
    pub(super) fn version_on(&self, here: &Anchor, old: &Memory) -> Result<Option<Memory>> {
        let mut holders = self.store.topic_holders(old)?.into_iter();
        Ok(holders.find(|holder| holder.anchor.unmerged_branch() == here.unmerged_branch()))
    }

    /// Stores `new` for the branch `here`. The old memory keeps its text.
    pub(super) fn add_version(
        &self,
        here: Anchor,
        old: &Memory,
        new: Memory,
        by: &Origin,
    ) -> Result<Memory> {
        let topic_key = new.topic_key.clone().or_else(|| Some(short_digest(&old.uid)[..8].into()));
        if topic_key != old.topic_key {
            let keyed = Memory { topic_key: topic_key.clone(), ..old.clone() };
            self.store.put_over_topic(revised(old, keyed, self.store.now()), by)?;
        }
        let Memory { title, content, category, tags, anchor, .. } = new;
        let version = Memory {
            uid: format!("{}{VERSION_MARK}{}", first_uid(old), &types::new_uid()[..12]),
            anchor: Anchor { files: anchor.files, ..here }.cleaned()?,
            title,
            content,
            category,
            tags,
            topic_key,
            ..Memory::blank(old.project.as_ref(), MemoryKind::Saved, self.store.now(), by.clone())
        };
        self.record_save(&version, by)?;
        self.get(self.store.put_over_topic(version, by)?.0)
    }

    /// A memory as each branch has it, in any state.
    pub(super) fn versions_on_branches(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let (uid, project_key) = (first_uid(memory), self.store.key_of(memory)?);
        let mut versions = self
            .store
            .select("m.project = ?1 AND uid BETWEEN ?2 AND ?2 || ','", (project_key, uid))?;
        versions.retain(|version| first_uid(version) == uid);
        Ok(versions)
    }
}

fn first_uid(memory: &Memory) -> &str {
    memory.uid.split_once(VERSION_MARK).map_or(&memory.uid, |(first, _)| first)
}
