//! The imported memories that an agent still loads from its own files, and so need not be told.

use anyhow::Result;

use super::event::HookEvent;
use crate::agent::spec::{Paths, Registry, leaves};
use crate::edit::config_file::value_in;
use crate::memory::ProjectMemory;

pub fn withhold(event: &HookEvent, memory: &mut ProjectMemory) -> Result<()> {
    let mut notes = memory.notes_of(event.dialect.agent)?;
    notes.retain(|(_, file)| file.is_file());
    if !notes.is_empty() && loads_its_files(event) {
        memory.withhold(notes.into_iter().map(|(id, _)| id).collect());
    }
    Ok(())
}

fn loads_its_files(HookEvent { env, project, dialect, .. }: &HookEvent) -> bool {
    let Some(spec) = Registry::load_one(env, dialect.agent) else { return false };
    let Some(format) = &spec.memory_files else { return false };
    let paths = Paths::new(env, &spec);
    leaves(&format.disabled_by).into_iter().all(|(key, off)| {
        paths.setting_files(&project.place.tree).find_map(|file| value_in(&file, &key)) != Some(off)
    })
}
