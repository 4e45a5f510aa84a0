//! Finding a branch's changes in commits that are not the branch's.

use std::collections::HashMap;
use std::path::Path;

use git2::{Commit, MergeFileInput, Oid};

use super::{Commits, Difference};

/// How far back they are looked for, in commits.
const DEPTH: usize = 100;
/// In bytes. A larger file must be there exactly as the branch left it.
const LARGEST_MERGED: usize = 1 << 20;

impl Commits {
    /// Whether `head`, or a commit before it, has all that `tip` changed since the two parted. `None`
    /// if that is nothing.
    pub fn took_in(&self, head: &str, tip: &str) -> Option<bool> {
        let fork = self.commit(&self.fork(tip, &[head.into()])?)?;
        let changes = self.differences(&fork.tree().ok()?, &self.commit(tip)?.tree().ok()?);
        if changes.is_empty() {
            return None;
        }
        let mut known = HashMap::new();
        let has_all = |commit: Commit| {
            let Ok(tree) = commit.tree() else { return false };
            changes.iter().all(|change| {
                let found = tree.get_path(Path::new(&change.path)).ok().map(|entry| entry.id());
                found == change.after
                    || *known
                        .entry((&change.path, found))
                        .or_insert_with(|| self.holds_among_others(found, change) == Some(true))
            })
        };
        let since_fork = self.first_parents(head).take_while(|commit| commit.id() != fork.id());
        Some(since_fork.take(DEPTH).any(has_all))
    }

    /// Whether merging the change into this version of its file would add nothing.
    fn holds_among_others(&self, found: Option<Oid>, change: &Difference) -> Option<bool> {
        if found == change.before {
            return Some(false);
        }
        let blob = |id: Option<Oid>| {
            self.0
                .find_blob(id?)
                .ok()
                .filter(|blob| blob.size() <= LARGEST_MERGED && !blob.is_binary())
        };
        let blobs = [blob(change.before)?, blob(found)?, blob(change.after)?];
        let [before, ours, theirs] = blobs.each_ref().map(|blob| {
            let mut input = MergeFileInput::new();
            input.content(blob.content());
            input
        });
        let merged = git2::merge_file(&before, &ours, &theirs, None).ok()?;
        Some(merged.is_automergeable() && merged.content() == blobs[1].content())
    }
}
