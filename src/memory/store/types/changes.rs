//! The changes that each of a memory's fields has been through, by which two copies are merged.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::Memory;
use crate::memory::{Anchor, Time};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    VariantArray,
    strum::Display,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum MemoryField {
    Title,
    Content,
    Type,
    Tags,
    #[strum(to_string = "topic key")]
    TopicKey,
    Files,
    /// With the commit and the folder.
    Branch,
    #[strum(to_string = "pin")]
    Pinned,
    State,
}

use MemoryField::{Branch, Content, Files, Pinned, State, Tags, Title, TopicKey, Type};

/// When a change was made, and a random number that tells it from others of that second.
pub type Stamp = (i64, u16);
pub type Changes = BTreeMap<MemoryField, BTreeSet<Stamp>>;

impl MemoryField {
    pub(in crate::memory) fn is_text(self) -> bool {
        matches!(self, Title | Content)
    }

    /// For comparing only.
    pub(in crate::memory) fn value(self, memory: &Memory) -> String {
        match self {
            Title => memory.title.clone(),
            Content => memory.content.clone(),
            Type => memory.category.clone(),
            Tags => memory.tags.join(","),
            TopicKey => memory.topic_key.clone().unwrap_or_default(),
            Files => memory.anchor.files.join("\n"),
            Branch => {
                let Anchor { branch, commit, forked_at, folder, .. } = &memory.anchor;
                format!("{:?}", [branch, commit, forked_at, folder])
            }
            Pinned => memory.pinned.to_string(),
            State => format!("{} {:?}", memory.state.name(), memory.superseded_by),
        }
    }

    /// The first release listed no changes, so the time of its last edit stands for one.
    pub(in crate::memory) fn stamps(self, memory: &Memory) -> BTreeSet<Stamp> {
        if self.is_text() && !lists_text_changes(memory) && memory.updated_at > memory.created_at {
            return BTreeSet::from([(memory.updated_at.0, 0)]);
        }
        memory.changes.get(&self).cloned().unwrap_or_default()
    }
}

pub fn lists_text_changes(memory: &Memory) -> bool {
    memory.changes.keys().any(|field| field.is_text())
}

/// `new` as the next revision of `old`, with its changes listed.
pub fn revised(old: &Memory, mut new: Memory, now: Time) -> Memory {
    let stamp = (now.0, uuid::Uuid::new_v4().as_u128() as u16);
    for &field in MemoryField::VARIANTS {
        let mut stamps = field.stamps(old);
        if field.value(old) != field.value(&new) {
            stamps.insert(stamp);
        }
        if !stamps.is_empty() {
            new.changes.insert(field, stamps);
        }
    }
    Memory { revision: old.revision.saturating_add(1), ..new }
}
