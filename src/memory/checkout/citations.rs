//! From a file to the memories that cite it, and from a file's name to its other names.

use std::path::Path;

use anyhow::Result;

use super::Checkout;
use crate::memory::store::{LONG_TEXT, folder_entry, is_plain_path, is_within};
use crate::memory::{Memory, MemoryId, MemoryKind, ProjectMemory};

/// A chain of renames is followed for so many names.
const MOST_NAMES: usize = 16;
/// Of the memories that cite one path, only so many of the newest are looked at.
const MOST_CITING: i64 = 200;
/// Many folders have a file that is named like these, so the name alone points to none of them.
const COMMON_STEMS: [&str; 8] =
    ["__init__", "index", "lib", "main", "mod", "page", "route", "README"];

/// What became of a path that leads to no file.
pub(super) enum Fate {
    Renamed(String),
    Deleted,
    /// No commit is known to have removed it.
    Unknown,
}

impl ProjectMemory {
    /// The paths in a memory's text, and perhaps others that it is listed under. A hook has no time
    /// to search many long texts again.
    pub(super) fn paths_named_by(&self, memory: &Memory) -> Result<Vec<String>> {
        if memory.content.len() <= LONG_TEXT || memory.id == MemoryId::UNSTORED || !memory.is_live()
        {
            return Ok(memory.named_paths());
        }
        self.store.values("SELECT path FROM citations WHERE memory = ?1", [memory.id])
    }

    /// The ids that may cite this file, the surest first. For most files there are none, and this is
    /// all that is read.
    fn maybe_citing(&self, checkout: &Checkout, key: i64, file: &str) -> Result<Vec<MemoryId>> {
        let slashes = || file.match_indices('/').map(|(at, _)| at);
        let endings = slashes().map(|at| file[at + 1..].to_owned());
        let folders = slashes().rev().map(|at| file[..at].to_owned());
        let mut ids = Vec::new();
        for path in self.earlier_names(checkout, file)?.into_iter().chain(endings).chain(folders) {
            let sql = "SELECT memory FROM citations WHERE project = ?1 AND path = ?2
                       ORDER BY memory DESC LIMIT ?3";
            ids.extend(self.store.values::<MemoryId>(sql, (key, path, MOST_CITING))?);
        }
        Ok(ids)
    }

    /// The memories that cite the file at this absolute path, the surest and newest first.
    pub fn citing(&self, file: &Path) -> Result<Vec<Memory>> {
        let Some(checkout) = self.checkout.as_ref() else { return Ok(Vec::new()) };
        let Some(file) = checkout.relative(file) else { return Ok(Vec::new()) };
        self.store.read(|| {
            let mut found = Vec::<Memory>::new();
            for id in self.maybe_citing(checkout, self.key()?, &file)? {
                if found.iter().all(|known| known.id != id) {
                    found.extend(self.served(id)?.filter(|memory| cites(checkout, memory, &file)));
                }
            }
            let is_captured = |memory: &Memory| memory.kind == MemoryKind::Captured;
            found.sort_by_key(|memory| {
                (memory.standing.tier(), !memory.pinned, is_captured(memory))
            });
            Ok(found)
        })
    }

    /// The ids of the newest memories that may belong to the current folder.
    pub(in crate::memory) fn maybe_near(&self, limit: usize) -> Result<Vec<MemoryId>> {
        let folder = self.checkout.as_ref().and_then(|here| here.folder.clone());
        let Some(folder) = folder else { return Ok(Vec::new()) };
        let (project_key, mut ids) = (self.key()?, Vec::new());
        let above = folder.rmatch_indices('/').map(|(at, _)| folder_entry(&folder[..at]));
        // `0` is the character after `/`.
        let below = (format!("{folder}/"), format!("{folder}0"));
        for (first, last) in [below].into_iter().chain(above.map(|entry| (entry.clone(), entry))) {
            let sql = "SELECT memory FROM citations WHERE project = ?1 AND path BETWEEN ?2 AND ?3
                       ORDER BY memory DESC LIMIT ?4";
            let range = (project_key, first, last, limit as i64);
            ids.extend(self.store.values::<MemoryId>(sql, range)?);
        }
        ids.dedup();
        ids.truncate(limit);
        Ok(ids)
    }

    pub(super) fn fate(&self, here: &Checkout, path: &str) -> Result<Fate> {
        let names = follow(path, |name| {
            let sql = "SELECT renamed_to FROM removals
                       WHERE project = (SELECT key FROM projects WHERE id = ?1) AND path = ?2";
            let mut names = self.store.values(sql, (&self.project, name))?;
            let unstored = here.git.unstored.borrow();
            let unstored = unstored.iter().filter(|removal| removal.path == name);
            names.extend(unstored.map(|removal| removal.renamed_to.clone().unwrap_or_default()));
            Ok(names)
        })?;
        // A deletion leads to the empty name.
        Ok(match names.iter().find(|name| is_plain_path(name) && here.has(name)) {
            Some(name) => Fate::Renamed(name.clone()),
            None if names.len() > 1 => Fate::Deleted,
            None => Fate::Unknown,
        })
    }

    /// A file's name, and then those that it had.
    fn earlier_names(&self, here: &Checkout, path: &str) -> Result<Vec<String>> {
        follow(path, |name| {
            let sql = "SELECT path FROM removals
                       WHERE project = (SELECT key FROM projects WHERE id = ?1) AND renamed_to = ?2";
            let mut names = self.store.values(sql, (&self.project, name))?;
            let unstored = here.git.unstored.borrow();
            let unstored =
                unstored.iter().filter(|removal| removal.renamed_to.as_deref() == Some(name));
            names.extend(unstored.map(|removal| removal.path.clone()));
            Ok(names)
        })
    }
}

/// A name and all that `next` leads to from it, each once.
fn follow(first: &str, next: impl Fn(&str) -> Result<Vec<String>>) -> Result<Vec<String>> {
    let mut names = vec![first.to_owned()];
    for at in 0..MOST_NAMES {
        let Some(name) = names.get(at) else { break };
        if name.is_empty() {
            continue;
        }
        for found in next(name)? {
            if !names.contains(&found) {
                names.push(found);
            }
        }
    }
    Ok(names)
}

/// Text often gives only the end of a path, which counts if it leads to no file by itself.
fn cites(checkout: &Checkout, memory: &Memory, file: &str) -> bool {
    let ends_with = |path: &str, end: &str| path.ends_with(&format!("/{end}"));
    let is_short_for_it = |named: &String| {
        ends_with(file, named)
            && !COMMON_STEMS.contains(&named.split('.').next().unwrap_or_default())
            && !checkout.has(named)
            && !memory.anchor.files.iter().any(|cited| cited == named || ends_with(cited, named))
    };
    let named = memory.named_paths();
    // A text may name a file before it exists.
    memory.standing.files.iter().any(|cited| is_within(file, cited))
        || named.iter().any(|named| named == file && memory.anchor.folder.is_none())
        || named.iter().any(is_short_for_it)
}
