//! How a memory stands in the checkout that it is seen from.

use anyhow::Result;

use super::Checkout;
use super::citations::Fate;
use crate::base::text::clip;
use crate::memory::store::types::anchor::{is_plain_path, is_within};
use crate::memory::store::types::frame::name_in_label;
use crate::memory::{Memory, MemoryKind, Store};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    /// The files that it cites and that are here, by their present names.
    pub files: Vec<String>,
    /// Those of them that had another name, by that name.
    pub renamed: Vec<(String, String)>,
    pub gone: Vec<String>,
    /// The branch that it comes from, if this checkout has not merged that.
    pub other_branch: Option<String>,
    /// It was saved in the current folder, or cites a file there.
    pub is_near: bool,
    /// The file that holds it, if it is the team's.
    pub team_file: Option<String>,
    /// The team's memory that it would change.
    pub corrects: Option<i64>,
}

impl Standing {
    /// Memories are shown in this order before any other.
    pub fn tier(&self) -> (bool, bool) {
        (!self.gone.is_empty(), self.other_branch.is_some())
    }

    pub fn is_in_doubt(&self) -> bool {
        self.tier() != (false, false)
    }

    /// What a reader should know before trusting the memory.
    pub fn warnings(&self) -> Vec<String> {
        let gone = self.gone.first().map(|first| match self.gone.len() - 1 {
            0 => format!("stale: {} is gone", name_in_label(&clip(first, 60))),
            more => format!("stale: {} and {more} more are gone", name_in_label(&clip(first, 60))),
        });
        let branch = self
            .other_branch
            .as_ref()
            .map(|name| format!("from branch {}", name_in_label(&clip(name, 40))));
        let corrects = self.corrects.map(|id| format!("corrects #{id}"));
        gone.into_iter().chain(branch).chain(corrects).collect()
    }
}

impl Store {
    /// A memory with its standing, unless it is withheld or another has its topic key in this checkout.
    pub(in crate::memory) fn served(&self, id: i64) -> Result<Option<Memory>> {
        if let Some(here) = self.checkout.borrow().as_ref()
            && (here.overruled.contains(&id) || here.withheld.borrow().contains(&id))
        {
            return Ok(None);
        }
        self.by_id(id)?.map_or(Ok(None), |memory| self.if_present(memory))
    }

    /// A memory with its standing, unless it is the team's in another checkout only.
    pub(in crate::memory) fn if_present(&self, memory: Memory) -> Result<Option<Memory>> {
        let memory = self.with_standing(memory)?;
        let is_absent = memory.kind == MemoryKind::Shared && memory.standing.team_file.is_none();
        Ok((!is_absent).then_some(memory))
    }

    pub(in crate::memory) fn with_standing(&self, memory: Memory) -> Result<Memory> {
        let Some(checkout) = self.checkout_of(memory.project.as_deref()) else { return Ok(memory) };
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
            self.survey_work_tree(&checkout, path);
            match self.fate(&checkout, path)? {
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
            standing.team_file = self.team_file(&checkout.team, memory.id)?;
        }
        standing.corrects = self.corrected_by(&checkout, &memory)?;
        Ok(Memory { standing, ..memory })
    }
}

impl Checkout {
    /// Whether a memory of this unmerged branch is at home here.
    pub fn holds(&self, id: i64, branch: &str) -> bool {
        self.head.branch.as_deref() == Some(branch) || self.survey.merged_here.contains(&id)
    }
}
