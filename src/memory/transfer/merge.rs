//! Two copies of one memory into one, field by field.
//!
//! The copy that has seen all of the other's changes to a field is ahead in it, whatever the clocks
//! said. If each has seen one that the other has not, that is a conflict, and the later change wins.

use std::collections::BTreeSet;

use strum::VariantArray;

use crate::memory::store::{MemoryField, Stamp, lists_text_changes, types};
use crate::memory::{Anchor, Memory, MemoryKind, Time};

use MemoryField::{Branch, Content, Files, Pinned, State, Tags, Title, TopicKey, Type};

/// The merged memory, under our number, and the fields that were in conflict.
pub fn merge(ours: &Memory, theirs: &Memory) -> (Memory, Vec<MemoryField>) {
    // A copy without text says only that the memory is retired.
    let (base, other) =
        if theirs.has_text() && !ours.has_text() { (theirs, ours) } else { (ours, theirs) };
    let fields = if other.has_text() { MemoryField::VARIANTS } else { &[State] };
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

impl MemoryField {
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

    /// Decides where the lists of changes do not, the same way on every machine.
    fn precedence(self, memory: &Memory) -> impl Ord {
        let latest = self.stamps(memory).last().map(|stamp| stamp.0);
        let is_retired = self == State && !memory.is_live();
        let edited = if self.is_text() { memory.updated_at } else { Time(0) };
        // The successor is left out: it may be a duplicate that only this machine has.
        let value = if self == State { memory.state.name().into() } else { self.value(memory) };
        (latest, is_retired, edited, memory.revision, value)
    }
}
