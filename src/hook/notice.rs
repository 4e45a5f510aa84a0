//! The line that tells the user what the model was given.

use super::event::HookEvent;
use crate::base::text::{self, clip, count};
use crate::memory::{EntryKind, JournalEntry, ProjectMemory, defuse};

/// In characters.
const LIMIT: usize = 160;
const TITLE: usize = 50;

/// `handed_over` names the agent whose session was handed over in full.
pub fn recalled(
    event: &HookEvent,
    memory: &ProjectMemory,
    given: &[JournalEntry],
    handed_over: Option<&str>,
) -> Option<String> {
    let mut parts = Vec::from_iter(handed_over.map(|agent| format!("where {agent} stopped")));
    for JournalEntry { kind, memories, .. } in given.iter().filter(|it| !it.memories.is_empty()) {
        if *kind == EntryKind::Start {
            parts.push(count(memories.len(), "memory", "memories"));
            continue;
        }
        let named = memories.iter().filter_map(|&id| memory.get(id).ok());
        parts.extend(named.map(|memory| {
            format!("#{} {}", memory.id, defuse(&memory.inline(&clip(&memory.title, TITLE))))
        }));
    }
    let line = clip(&text::one_line(&format!("mnemo recalled {}", parts.join("; "))), LIMIT);
    (event.config.notices && !parts.is_empty()).then_some(line)
}
