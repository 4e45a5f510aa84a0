//! A file to import, whichever of the three formats it has.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use super::{export, go};
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::memory::{Memory, MemoryKind, ProjectInfo, Turn, is_database};

pub const IMPORT_LIMIT: u64 = 1024 * fs::MB;

/// What a file holds, checked and cleaned.
#[derive(Default)]
pub struct Bundle {
    /// Project ids and their names.
    pub(in crate::memory) names: Vec<(String, String)>,
    pub fingerprints: export::Fingerprints,
    pub memories: Vec<Memory>,
    /// Each with its project's id.
    pub(in crate::memory) turns: Vec<(String, Turn)>,
}

impl Bundle {
    /// An export of ours, or the Go mnemo's export or database.
    pub fn read(path: &Path) -> Result<Bundle> {
        ensure!(
            path.exists(),
            Problem::new("there is no such file", "name one that `mnemo export` wrote")
        );
        ensure!(
            path.is_file(),
            Problem::new("it is not a plain file", "name one, or `-` for standard input")
        );
        if is_database(path) {
            return go::read_database(path);
        }
        Bundle::parse(&fs::read(path, IMPORT_LIMIT)?.unwrap_or_default())
    }

    pub fn parse(bytes: &[u8]) -> Result<Bundle> {
        ensure!(
            !matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]),
            Problem::new(
                "it is UTF-16, as PowerShell's `>` writes",
                "make it again with `mnemo export FILE`"
            )
        );
        let bytes = text::without_bom(bytes);
        export::parse(bytes).unwrap_or_else(|| go::parse_export(bytes))
    }

    pub(in crate::memory) fn add(&mut self, memory: Memory) -> Result<()> {
        ensure!(!memory.uid.is_empty(), Problem::new("its uid is empty", "give it one"));
        ensure!(
            memory.project.as_deref() != Some(""),
            Problem::new("its project is empty", "name one")
        );
        ensure!(
            memory.kind != MemoryKind::Shared,
            Problem::new(
                "only a file in the repository can be the team's",
                "set `kind` to `saved`"
            )
        );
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
        let info = |(id, memories): (&String, u32)| {
            let name = names.get(id).map_or(id, |name| name).clone();
            ProjectInfo { id: id.clone(), name, memories }
        };
        let mut projects: Vec<_> = counts.into_iter().map(info).collect();
        projects.sort_by(|a, b| a.name.cmp(&b.name));
        projects
    }

    /// Sends everything to one project. Personal memories would reach the others too, so they are
    /// left out; this returns how many.
    pub fn redirect(&mut self, into: &str, name: &str) -> usize {
        let personal = self.memories.extract_if(.., |memory| memory.project.is_none()).count();
        self.fingerprints.clear();
        self.names = vec![(into.into(), name.into())];
        let of_memories = self.memories.iter_mut().filter_map(|memory| memory.project.as_mut());
        for project in of_memories.chain(self.turns.iter_mut().map(|turn| &mut turn.0)) {
            into.clone_into(project);
        }
        personal
    }
}
