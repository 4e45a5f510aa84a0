//! The team's memories as files in a checkout. The files are the truth; the store only indexes them.

pub mod corrections;
mod follow;
pub mod index;
pub mod listing;
pub mod note;
mod ties;

use std::path::Path;

use crate::base::problem::Problem;
use listing::Listing;
use note::TeamNote;

/// From a checkout's root.
pub const FOLDER: &str = ".agents/memory";

/// Reads every file. Returns how many are served, and why each other is not.
pub fn check(tree: &Path) -> (usize, Vec<(String, Problem)>) {
    let Listing { files, mut skipped, .. } = Listing::of(tree);
    let mut served = 0;
    for (path, _) in files {
        match TeamNote::read(tree, &path) {
            Ok(_) => served += 1,
            Err(error) => skipped.push((path, Problem::of(&error, "mend it"))),
        }
    }
    skipped.sort_by(|a, b| a.0.cmp(&b.0));
    (served, skipped)
}
