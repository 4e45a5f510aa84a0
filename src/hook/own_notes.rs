//! The imported memories that an agent still loads from its own files, and so need not be told.

use anyhow::Result;

use super::event::HookEvent;
use crate::agent::spec::{Paths, Registry, leaves};
use crate::edit::config_file::value_in;
use crate::memory::ProjectMemory;

pub fn withhold(event: &HookEvent, memory: &mut ProjectMemory) -> Result<()> {
    let mut notes = memory.notes_of(event.dialect.agent)?;
    notes.retain(|(_, file)| file.is_file());
    if !notes.is_empty()
        && let Some(loaded) = loaded_file(event)
    {
        notes.retain(|(_, file)| file.ends_with(&loaded));
        memory.withhold(notes.into_iter().map(|(id, _)| id).collect());
    }
    Ok(())
}

/// The name of the file that the agent loads, unless its memory is switched off.
fn loaded_file(HookEvent { env, project, dialect, .. }: &HookEvent) -> Option<String> {
    let spec = Registry::load_one(env, dialect.agent)?;
    let (format, paths) = (spec.memory_files.as_ref()?, Paths::new(env, &spec));
    let is_on = leaves(&format.disabled_by).into_iter().all(|(key, off)| {
        paths.setting_files(&project.place.tree).find_map(|file| value_in(&file, &key)) != Some(off)
    });
    if is_on { Some(format.loaded.as_ref()?.file.clone()) } else { None }
}
