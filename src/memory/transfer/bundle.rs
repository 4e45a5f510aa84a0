//! A file to import, whichever of the three formats it has.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use crate::base::fs;
use crate::base::problem::Problem;
use crate::memory::{Memory, MemoryKind, ProjectInfo, Turn};
use crate::project::{Fingerprint, ProjectId};

pub const IMPORT_LIMIT: u64 = 1024 * fs::MB;

/// What a file holds, checked and cleaned.
#[derive(Default)]
pub struct Bundle {
    /// Project ids and their names.
    pub(in crate::memory) names: Vec<(ProjectId, String)>,
    pub fingerprints: BTreeMap<ProjectId, Fingerprint>,
    pub memories: Vec<Memory>,
    /// Each with its project's id.
    pub(in crate::memory) turns: Vec<(ProjectId, Turn)>,
}

impl Bundle {
    pub(in crate::memory) fn add(&mut self, memory: Memory) -> Result<()> {
        ensure!(!memory.uid.is_empty(), Problem::new("its uid is empty", "give it one"));
        let cause = "its project is empty";
        ensure!(memory.project.as_deref() != Some(""), Problem::new(cause, "name one"));
        let cause = "only a file in the repository can be the team's";
        ensure!(memory.kind != MemoryKind::Shared, Problem::new(cause, "set `kind` to `saved`"));
        self.memories.push(memory.cleaned()?);
        Ok(())
    }

    /// The projects that have memories in it, by name.
    pub fn projects(&self) -> Vec<ProjectInfo> {
        let mut counts = BTreeMap::new();
        for memory in &self.memories {
            if let Some(id) = &memory.project {
                *counts.entry(id).or_insert(0) += u32::from(memory.is_live());
            }
        }
        let names = BTreeMap::from_iter(self.names.iter().map(|(id, name)| (id, name)));
        let info = |(id, memories): (&ProjectId, u32)| {
            let name = names.get(id).map_or(id.to_string(), |name| name.to_string());
            ProjectInfo { id: id.clone(), name, memories }
        };
        let mut projects: Vec<_> = counts.into_iter().map(info).collect();
        projects.sort_by(|a, b| a.name.cmp(&b.name));
        projects
    }

    /// Sends everything to one project. Personal memories would reach the others too, so they are
    /// left out; this returns how many.
    pub fn redirect(&mut self, into: &ProjectId, name: &str) -> usize {
        let personal = self.memories.extract_if(.., |memory| memory.project.is_none()).count();
        self.fingerprints.clear();
        self.names = vec![(into.clone(), name.into())];
        let of_memories = self.memories.iter_mut().filter_map(|memory| memory.project.as_mut());
        for project in of_memories.chain(self.turns.iter_mut().map(|turn| &mut turn.0)) {
            into.clone_into(project);
        }
        personal
    }
}
