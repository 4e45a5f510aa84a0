//! Two copies of one memory into one, field by field.
//!
//! A memory lists the changes that each of its fields has been through. The copy that has seen all
//! of the other's changes to a field is ahead in it, whatever the clocks said. If each has seen one
//! that the other has not, that is a conflict, and the later change wins.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::{Memory, MemoryKind};
use crate::memory::store::types;
use crate::memory::{Anchor, Time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryField {
    Title,
    Content,
    Type,
    Tags,
    TopicKey,
    Files,
    /// With the commit and the folder.
    Branch,
    Pinned,
    State,
}

use MemoryField::{Branch, Content, Files, Pinned, State, Tags, Title, TopicKey, Type};

/// When a change was made, and a random number that tells it from others of that second.
type Stamp = (i64, u16);
pub type Changes = BTreeMap<MemoryField, BTreeSet<Stamp>>;

impl MemoryField {
    const ALL: [MemoryField; 9] =
        [Title, Content, Type, Tags, TopicKey, Files, Branch, Pinned, State];

    pub fn name(self) -> &'static str {
        match self {
            Title => "title",
            Content => "content",
            Type => "type",
            Tags => "tags",
            TopicKey => "topic key",
            Files => "files",
            Branch => "branch",
            Pinned => "pin",
            State => "state",
        }
    }

    pub(in crate::memory) fn is_text(self) -> bool {
        matches!(self, Title | Content)
    }

    /// For comparing only.
    fn value(self, memory: &Memory) -> String {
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

    fn copy(self, from: &Memory, to: &mut Memory) {
        match self {
            Title => to.title.clone_from(&from.title),
            Content => to.content.clone_from(&from.content),
            Type => to.category.clone_from(&from.category),
            Tags => to.tags.clone_from(&from.tags),
            TopicKey => to.topic_key.clone_from(&from.topic_key),
            Files => to.anchor.files.clone_from(&from.anchor.files),
            Branch => to.anchor = Anchor { files: to.anchor.files.clone(), ..from.anchor.clone() },
            Pinned => to.pinned = from.pinned,
            State => (to.state, to.superseded_by) = (from.state, from.superseded_by.clone()),
        }
    }

    /// The first release listed no changes, so the time of its last edit stands for one.
    fn stamps(self, memory: &Memory) -> BTreeSet<Stamp> {
        if self.is_text() && !lists_text_changes(memory) && memory.updated_at > memory.created_at {
            return BTreeSet::from([(memory.updated_at.0, 0)]);
        }
        memory.changes.get(&self).cloned().unwrap_or_default()
    }

    /// Decides where the lists of changes do not, the same way on every machine.
    fn precedence(self, memory: &Memory) -> impl Ord {
        let latest = self.stamps(memory).last().map(|stamp| stamp.0);
        let is_retired = self == State && !memory.is_live();
        let edited = if self.is_text() { memory.updated_at } else { Time(0) };
        // The successor is left out: it may be a twin that only this machine has.
        let value = if self == State { memory.state.name().into() } else { self.value(memory) };
        (latest, is_retired, edited, memory.revision, value)
    }
}

fn lists_text_changes(memory: &Memory) -> bool {
    memory.changes.keys().any(|field| field.is_text())
}

/// `new` as the next revision of `old`, with its changes listed.
pub fn revised(old: &Memory, mut new: Memory, now: Time) -> Memory {
    let stamp = (now.0, uuid::Uuid::new_v4().as_u128() as u16);
    for field in MemoryField::ALL {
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

/// The merged memory, under our number, and the fields that were in conflict.
pub fn merge(ours: &Memory, theirs: &Memory) -> (Memory, Vec<MemoryField>) {
    // A copy without text says only that the memory is retired.
    let (base, other) =
        if theirs.has_text() && !ours.has_text() { (theirs, ours) } else { (ours, theirs) };
    let fields = if other.has_text() { &MemoryField::ALL[..] } else { &[State] };
    let (mut merged, mut conflicts) = (Memory { id: ours.id, ..base.clone() }, Vec::new());
    for &field in fields {
        let (of_base, of_other) = (field.stamps(base), field.stamps(other));
        let is_ahead = |a: &BTreeSet<Stamp>, b| a.is_superset(b) && a != b;
        if is_ahead(&of_other, &of_base) {
            field.copy(other, &mut merged);
        } else if !is_ahead(&of_base, &of_other) && field.value(base) != field.value(other) {
            let are_rivals = of_base != of_other;
            if field == Tags && are_rivals {
                merged.tags = types::tags(&[&base.tags[..], &other.tags].concat());
            } else if field.precedence(other) > field.precedence(base) {
                field.copy(other, &mut merged);
            }
            if are_rivals || field.is_text() {
                conflicts.push(field);
            }
        }
        let lists_it = |memory| !field.is_text() || lists_text_changes(memory);
        let stamps = &of_base | &of_other;
        if !stamps.is_empty() && (lists_it(base) || lists_it(other)) {
            merged.changes.insert(field, stamps);
        }
    }
    if other.has_text() {
        let is_others = |field: MemoryField| field.value(&merged) != field.value(base);
        if is_others(Title) || is_others(Content) {
            (merged.origin, merged.kind) = (other.origin.clone(), other.kind);
        }
        if merged.kind == MemoryKind::Captured {
            merged.kind = other.kind;
        }
        merged.updated_at = base.updated_at.max(other.updated_at);
    }
    merged.revision = base.revision.max(other.revision);
    if retires_unseen_edit(ours, theirs) || retires_unseen_edit(theirs, ours) {
        conflicts.push(State);
    }
    conflicts.dedup();
    (merged, conflicts)
}

/// One side forgot or superseded the memory without knowing of the other's correction.
fn retires_unseen_edit(retired: &Memory, live: &Memory) -> bool {
    let is_unseen = |field: MemoryField| !field.stamps(live).is_subset(&field.stamps(retired));
    !retired.is_live() && live.is_live() && (is_unseen(Title) || is_unseen(Content))
}
