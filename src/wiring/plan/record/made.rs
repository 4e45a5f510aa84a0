//! Telling what mnemo wrote in an agent's files from what the user did.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::Path;

use super::Record;
use crate::base::fs::Resolver;
use crate::edit::Item;
use crate::package::placing::{Seen, texts};

/// It remembers what it has seen on disk, so it must not outlive a write.
pub struct Made<'a> {
    record: &'a Record,
    /// The links and copies, by their names.
    folders: HashMap<Option<&'a OsStr>, Vec<&'a Path>>,
    /// The whole files, by their paths.
    files: HashSet<&'a OsStr>,
    resolver: RefCell<Resolver>,
    seen: &'a Seen,
}

#[derive(Clone)]
struct IsOurs(bool);

impl<'a> Made<'a> {
    pub(super) fn of(record: &'a Record, seen: &'a Seen) -> Self {
        let mut folders: HashMap<_, Vec<&Path>> = HashMap::new();
        let mut files = HashSet::new();
        for piece in record.installs.iter().flat_map(|install| &install.pieces) {
            match piece.item() {
                None => folders.entry(piece.path.file_name()).or_default().push(&piece.path),
                Some(Item::File { .. }) => _ = files.insert(piece.path.as_os_str()),
                Some(_) => {}
            }
        }
        Made { record, folders, files, resolver: RefCell::default(), seen }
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
        self.has_folder(place) || self.seen.once(place, || IsOurs(self.has_file(place))).0
    }

    /// One that a power cut has left empty bears no signature.
    fn has_file(&self, place: &Path) -> bool {
        let file = if place.is_dir() { place.join("SKILL.md") } else { place.into() };
        let is_empty = || file.metadata().is_ok_and(|metadata| metadata.len() == 0);
        texts::is_signed(&file) || (self.files.contains(file.as_os_str()) && is_empty())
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
