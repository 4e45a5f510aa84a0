//! Who may change which memory.

use anyhow::{Result, ensure};

use super::{Memory, MemoryKind};
use crate::base::problem::Problem;
use crate::memory::Origin;

/// Text in one repository must not steer the others, nor undo what a person pinned.
pub fn permit(memory: &Memory, by: &Origin) -> Result<()> {
    let id = memory.id;
    let cause = "personal memories reach every project, so only the user writes them";
    let hint = "ask them to, or save this for the project instead";
    ensure!(by.is_person() || memory.project.is_some(), Problem::new(cause, hint));
    let cause = || format!("memory #{id} is pinned, so only the user changes it");
    let hint = || format!("ask them to run `mnemo edit {id}`");
    ensure!(by.is_person() || !memory.pinned, Problem::new(cause(), hint()));
    let cause = || format!("memory #{id} is the team's, so only the user changes its file");
    let hint = "tell them why, or correct it with mem_update";
    ensure!(by.is_person() || memory.kind != MemoryKind::Shared, Problem::new(cause(), hint));
    Ok(())
}
