//! How a memory stands in the checkout that it is seen from.

use super::frame::name_in_label;
use crate::base::text::clip;
use crate::memory::MemoryId;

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
    pub corrects: Option<MemoryId>,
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
        let from = |name: &String| format!("from branch {}", name_in_label(&clip(name, 40)));
        let branch = self.other_branch.as_ref().map(from);
        let corrects = self.corrects.map(|id| format!("corrects #{id}"));
        gone.into_iter().chain(branch).chain(corrects).collect()
    }
}
