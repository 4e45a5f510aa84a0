//! The memories that cite what an agent has just read or edited. Most files have none, and then this
//! costs a few looks into one index.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::event::HookEvent;
use super::own_notes;
use crate::memory::{Memory, ProjectMemory};
use crate::session::pending_journal::shown_path;

const INDEXING_BUDGET: Duration = Duration::from_millis(100);

pub struct Cited {
    pub memory: ProjectMemory,
    /// The files that are cited, as a person is shown them.
    pub files: String,
    pub memories: Vec<Memory>,
}

impl Cited {
    pub fn find(event: &HookEvent, used: &[PathBuf]) -> Result<Cited> {
        let (store, _) = event.open_store()?;
        // What a busy or read-only store has not indexed is only missed for now.
        let _ = store.finish_indexing(INDEXING_BUDGET);
        let mut memory = event.memory(store)?;
        own_notes::withhold(event, &mut memory)?;
        let (mut files, mut memories) = (Vec::new(), Vec::new());
        for file in used {
            let mut citing = memory.citing(file)?;
            citing.retain(|memory| !memories.contains(memory));
            if !citing.is_empty() {
                files.push(shown_path(event.env, &event.project.place, file));
                memories.extend(citing);
            }
        }
        Ok(Cited { memory, files: files.join(", "), memories })
    }
}
