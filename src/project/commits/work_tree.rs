//! What is not committed yet. This reads git's whole index, and looks at every file.

use git2::{Diff, DiffOptions, Index};

use super::{Commits, Removal, renames_in};
use crate::project::vcs::layout::GitDirs;

impl Commits {
    /// The renames since a commit, staged or not.
    pub fn uncommitted_renames(&self, id: &str) -> Option<Vec<Removal>> {
        let diff = self.uncommitted(Some(id), DiffOptions::new().recurse_untracked_dirs(true))?;
        let renames = renames_in(diff)?.into_iter();
        Some(renames.map(|(path, to)| Removal { path, renamed_to: Some(to) }).collect())
    }

    /// The paths that `git status` lists.
    pub fn changed_files(&self, head: Option<&str>) -> Option<Vec<String>> {
        let diff = self.uncommitted(head, &mut DiffOptions::new())?;
        let path = |delta: git2::DiffDelta| {
            Some(String::from_utf8_lossy(delta.new_file().path_bytes()?).into())
        };
        diff.deltas().map(path).collect()
    }

    fn uncommitted(&self, head: Option<&str>, options: &mut DiffOptions) -> Option<Diff<'_>> {
        let tree = match head {
            Some(id) => Some(self.commit(id)?.tree().ok()?),
            None => None,
        };
        // Where only the objects are open, git2 does not know of the index.
        let index = GitDirs::of(self.0.workdir()?)?.own.join("index");
        self.0.set_index(&mut Index::open(&index).ok()?).ok()?;
        options.include_untracked(true).ignore_submodules(true);
        self.0.diff_tree_to_workdir_with_index(tree.as_ref(), Some(options)).ok()
    }
}
