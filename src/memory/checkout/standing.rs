//! Which memories a checkout sees, and how each stands there.

use anyhow::{Context, Result, ensure};

use super::citations::Fate;
use crate::base::problem::Problem;
use crate::memory::store::{is_plain_path, is_within};
use crate::memory::{Memory, MemoryId, MemoryKind, ProjectMemory, Standing};

impl ProjectMemory {
    /// A memory in any state, if this project may see it.
    pub fn get(&self, id: MemoryId) -> Result<Memory> {
        let is_seen = |memory: &Memory| memory.project.is_none() || memory.project == self.project;
        let present = |memory| self.if_present(memory);
        let found =
            self.store.read(|| self.store.by_id(id)?.filter(is_seen).map_or(Ok(None), present));
        let hint = "search or list to find the right number";
        found?.with_context(|| Problem::new(format!("this project has no memory #{id}"), hint))
    }

    /// As `get`, but a superseded or forgotten memory is an error.
    pub fn get_live(&self, id: MemoryId) -> Result<Memory> {
        let memory = self.get(id)?;
        let state = memory.state.name();
        let cause = || format!("memory #{id} is {state}");
        ensure!(memory.is_live(), Problem::new(cause(), "search for what holds now"));
        Ok(memory)
    }

    /// A memory with its standing, unless it is withheld or another has its topic key in this checkout.
    pub(in crate::memory) fn served(&self, id: MemoryId) -> Result<Option<Memory>> {
        let is_overruled = self.checkout.as_ref().is_some_and(|here| here.overruled.contains(&id));
        if is_overruled || self.withheld.contains(&id) {
            return Ok(None);
        }
        self.store.by_id(id)?.map_or(Ok(None), |memory| self.if_present(memory))
    }

    /// A memory with its standing, unless it is the team's in another checkout only.
    pub(in crate::memory) fn if_present(&self, memory: Memory) -> Result<Option<Memory>> {
        let memory = self.with_standing(memory)?;
        let is_absent = memory.kind == MemoryKind::Shared && memory.standing.team_file.is_none();
        Ok(if is_absent { None } else { Some(memory) })
    }

    pub(in crate::memory) fn with_standing(&self, memory: Memory) -> Result<Memory> {
        let Some(checkout) = self.checkout_of(&memory) else { return Ok(memory) };
        let (anchor, mut standing) = (&memory.anchor, Standing::default());
        // Nobody has checked the paths in a text that came without a commit, as from an import.
        let is_unchecked = anchor.commit.is_none() && memory.kind != MemoryKind::Summary;
        let mut named = if is_unchecked { self.paths_named_by(&memory)? } else { Vec::new() };
        named.retain(|path| is_plain_path(path) && !anchor.files.contains(path));
        for path in anchor.files.iter().chain(&named) {
            if checkout.has(path) {
                standing.files.push(path.clone());
                continue;
            }
            self.find_uncommitted_renames(checkout, path);
            match self.fate(checkout, path)? {
                Fate::Renamed(name) => {
                    standing.files.push(name.clone());
                    standing.renamed.push((path.clone(), name));
                }
                Fate::Unknown if !anchor.files.contains(path) => {}
                Fate::Deleted | Fate::Unknown => standing.gone.push(path.clone()),
            }
        }
        standing.files.sort();
        standing.files.dedup();
        let branch = anchor.unmerged_branch().filter(|branch| !checkout.holds(memory.id, branch));
        standing.other_branch = branch.map(String::from);
        if let Some(here) = &checkout.folder {
            let is_around = |folder: &String| is_within(here, folder) || is_within(folder, here);
            standing.is_near = anchor.folder.iter().chain(&standing.files).any(is_around);
        }
        if memory.kind == MemoryKind::Shared {
            standing.team_file = checkout.team.file_of(memory.id)?;
        }
        standing.corrects = checkout.team.corrected_by(&memory)?;
        Ok(Memory { standing, ..memory })
    }
}
