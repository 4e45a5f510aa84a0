//! Telling what mnemo wrote in an agent's files from what the user did.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

use super::Record;
use crate::base::fs::Resolver;
use crate::package::placing::{Seen, texts};

/// It remembers what it has seen on disk, so it must not outlive a write.
pub struct Made<'a> {
    record: &'a Record,
    /// The links and copies, by their names.
    folders: HashMap<Option<&'a OsStr>, Vec<&'a Path>>,
    resolver: RefCell<Resolver>,
    seen: &'a Seen,
}

#[derive(Clone)]
struct IsSigned(bool);

impl<'a> Made<'a> {
    pub(super) fn of(record: &'a Record, seen: &'a Seen) -> Self {
        let mut folders: HashMap<_, Vec<&Path>> = HashMap::new();
        let pieces = record.installs.iter().flat_map(|install| &install.pieces);
        for piece in pieces.filter(|piece| piece.item().is_none()) {
            folders.entry(piece.path.file_name()).or_default().push(&piece.path);
        }
        Made { record, folders, resolver: RefCell::default(), seen }
    }

    /// The file or folder, or with a key that entry of the file.
    pub fn has(&self, place: &Path, key: &[String]) -> bool {
        let committed = &self.record.committed;
        if !committed.is_empty()
            && self.resolver.borrow_mut().resolve(place).is_some_and(|real| {
                committed.contains(&(real.join("SKILL.md"), Vec::new()))
                    || committed.contains(&(real, key.into()))
            })
        {
            return true;
        }
        if !key.is_empty() {
            let mut files = self.record.undo.iter();
            return files.any(|(file, undo)| undo.is_ours(key) && self.are_one(file, place));
        }
        self.has_folder(place) || self.seen.once(place, || IsSigned(is_signed(place))).0
    }

    fn has_folder(&self, path: &Path) -> bool {
        let mut namesakes = self.folders.get(&path.file_name()).into_iter().flatten();
        namesakes.any(|made| {
            made.parent().zip(path.parent()).is_some_and(|(one, other)| self.are_one(one, other))
        })
    }

    fn are_one(&self, one: &Path, other: &Path) -> bool {
        let mut resolver = self.resolver.borrow_mut();
        one == other
            || resolver.resolve(one).is_some_and(|real| Some(real) == resolver.resolve(other))
    }
}

fn is_signed(place: &Path) -> bool {
    if place.is_dir() { texts::is_signed(&place.join("SKILL.md")) } else { texts::is_signed(place) }
}
