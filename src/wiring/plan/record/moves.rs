//! Finding what is on record after a home folder or a project has moved, or was copied.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use super::Record;
use crate::base::env::Env;
use crate::base::{fs, text};
use crate::edit::Item;
use crate::edit::config_file::FILE_LIMIT;
use crate::package::placing::Piece;
use crate::project::Place;
use crate::project::vcs::git;
use crate::wiring::plan::{Install, Scope};

impl Record {
    /// A home that is new here may be a moved or copied one, or a stranger that shares the data
    /// folder. So it takes over only the installs whose files it has, and takes nothing away.
    pub(super) fn for_home(mut self, home: PathBuf) -> Record {
        let others = std::mem::take(&mut self.other_homes);
        let mut homes = Vec::from_iter([self].into_iter().chain(others));
        let mut record = match homes.iter().position(|known| known.home == home) {
            Some(index) => homes.remove(index),
            None => {
                let mut copies = homes.iter().map(|other| other.as_found_in(&home));
                let copy = copies.find(|copy| !copy.installs.is_empty());
                copy.unwrap_or(Record { home, ..Record::default() })
            }
        };
        homes.retain(|other| !other.installs.is_empty());
        record.other_homes = homes;
        record
    }

    fn as_found_in(&self, home: &Path) -> Record {
        let mut copy = Record { home: home.into(), ..self.clone() };
        copy.relocate(&self.home, home);
        copy.installs.retain(|install| install.pieces.iter().any(Piece::is_present));
        copy.trim();
        copy
    }

    pub(super) fn follow_project(&mut self, env: &Env) {
        if self.installs.iter().all(|install| install.owner.scope == Scope::User) {
            return;
        }
        let Ok(place) = Place::here(env) else { return };
        let id = folder_id(&place.tree);
        let marker = place.readable_marker();
        let is_here = |install: &Install| install.owner.scope.tree() == Some(&place.tree);
        if marker.is_none() {
            // Another folder has taken the place of the one that `init` ran in.
            let is_replaced = |old: &Install| old.folder_id.is_some() && old.folder_id != id;
            let count = self.installs.len();
            self.installs
                .retain(|old| !(is_here(old) && old.project.is_some() && is_replaced(old)));
            if self.installs.len() < count {
                self.trim();
            }
        }
        if self.installs.iter().any(is_here) {
            return;
        }
        let former_tree = self.installs.iter().find_map(|install| {
            let tree = install.owner.scope.tree()?;
            let is_same = (id.is_some() && install.folder_id == id) || fs::real(tree) == place.tree;
            if is_same { Some(tree.to_owned()) } else { None }
        });
        if let Some(old) = former_tree {
            return self.relocate(&old, &place.tree);
        }
        // A move to another disk makes a new folder, so then only the marker tells.
        let project = marker.map(|marker| marker.id.0);
        let installs =
            self.installs.iter().filter(|old| project.is_some() && old.project == project);
        let roots = BTreeSet::from_iter(
            installs.filter_map(|install| install.owner.scope.root()).map(Path::to_owned),
        );
        if self.checkouts(&place.root).next().is_some() {
            return;
        }
        if let Some(old) = roots.iter().find(|root| !root.exists()) {
            return self.relocate(old, &place.root);
        }
        let copies = roots.iter().filter_map(|original| self.as_copied(original, &place));
        let size = |copy: &Record| copy.installs.iter().map(|own| own.pieces.len()).sum::<usize>();
        if let Some(copy) = copies.max_by_key(size) {
            self.installs.extend(copy.installs);
            self.undo.extend(copy.undo);
            self.folders.extend(copy.folders);
        }
    }

    /// The private files of a sync that came along in a copy of its checkout, and must not pass for the
    /// user's own. They are known by git's exclude list, which no clone has.
    fn as_copied(&self, original: &Path, place: &Place) -> Option<Record> {
        let list = place.git_dir.as_ref()?.join("info/exclude");
        let lines = fs::read_or_empty(&list, FILE_LIMIT);
        let lines = text::decode_lossy(&lines);
        let lines = HashSet::<_>::from_iter(lines.lines());
        let came_along = |piece: &Piece| match piece.item() {
            Some(Item::Line { text }) => piece.path == list && lines.contains(text.as_str()),
            _ => fs::real(&piece.path)
                .strip_prefix(&place.root)
                .is_ok_and(|file| lines.contains(git::ignore_pattern(file).as_str())),
        };
        let scope = Scope::Synced { root: original.into(), tree: original.into() };
        let mut copy = self.clone();
        copy.installs.retain(|install| install.owner.scope == scope);
        copy.relocate(original, &place.root);
        copy.installs.iter_mut().for_each(|install| install.pieces.retain(came_along));
        copy.installs.retain(|install| !install.pieces.is_empty());
        copy.trim();
        if copy.installs.is_empty() { None } else { Some(copy) }
    }

    /// A link's target stays, since that is what the link on disk still says.
    fn relocate(&mut self, old: &Path, new: &Path) {
        let moved = |path: &PathBuf| match path.strip_prefix(old) {
            Ok(rest) => new.iter().chain(rest).collect(),
            Err(_) => path.clone(),
        };
        self.folders = self.folders.iter().map(moved).collect();
        self.undo = self.undo.iter().map(|(path, undo)| (moved(path), undo.clone())).collect();
        for install in &mut self.installs {
            let mut paths: Vec<&mut PathBuf> = install.owner.variables.values_mut().collect();
            match &mut install.owner.scope {
                Scope::User => {}
                Scope::Project(tree) => paths.push(tree),
                Scope::Rules { root, tree } | Scope::Synced { root, tree } => {
                    paths.extend([root, tree])
                }
            }
            for piece in &mut install.pieces {
                paths.extend(piece.within.iter_mut().chain([&mut piece.path]));
            }
            for path in paths {
                *path = moved(path);
            }
        }
    }
}

/// A folder's number alone is given out again as soon as it is deleted, so its time of birth counts too.
/// `None` on a system that keeps none.
pub(super) fn folder_id(folder: &Path) -> Option<String> {
    let metadata = folder.metadata().ok()?;
    let born = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos();
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let number = 0;
    Some(format!("{number}-{born}"))
}
