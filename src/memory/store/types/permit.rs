//! Who may change which memory.

use anyhow::{Result, ensure};

use super::{Memory, MemoryKind};
use crate::base::problem::Problem;
use crate::memory::Origin;

/// Text in one repository must not steer the others, nor undo what a person pinned.
pub fn permit(memory: &Memory, by: &Origin) -> Result<()> {
    let id = memory.id;
    ensure!(
        by.is_person() || memory.project.is_some(),
        Problem::new(
            "personal memories reach every project, so only the user writes them",
            "ask them to, or save this for the project instead"
        )
    );
    ensure!(
        by.is_person() || !memory.pinned,
        Problem::new(
            format!("memory #{id} is pinned, so only the user changes it"),
            format!("ask them to run `mnemo edit {id}`")
        )
    );
    ensure!(
        by.is_person() || memory.kind != MemoryKind::Shared,
        Problem::new(
            format!("memory #{id} is the team's, so only the user changes its file"),
            "tell them why, or correct it with mem_update"
        )
    );
    Ok(())
}
