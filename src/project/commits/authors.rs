//! Who last changed a file, and when.

use std::collections::HashSet;
use std::path::Path;

use git2::Commit;

use super::Commits;
use crate::base::fs;

/// After so many commits, the files that are left have no known author.
const MOST_COMMITS: usize = 50_000;

pub struct Authorship {
    pub path: String,
    pub author: String,
    pub at: i64,
}

impl Commits {
    /// The commit that `git log` names first for each of these files in `folder`. Those that differ
    /// from `head` in the work tree are left out.
    pub fn authors(&self, head: &str, folder: &str, paths: Vec<String>) -> Vec<Authorship> {
        let folder_in = |commit: &Commit| {
            let entry = commit.tree().ok()?.get_path(Path::new(folder)).ok()?;
            self.0.find_tree(entry.id()).ok()
        };
        let Some((head, files)) =
            self.commit(head).and_then(|head| Some((head.clone(), folder_in(&head)?)))
        else {
            return Vec::new();
        };
        let is_committed = |name: &str| {
            let blob = self.0.find_blob(files.get_path(Path::new(name)).ok()?.id()).ok()?;
            let on_disk = fs::read(&self.0.workdir()?.join(folder).join(name), fs::MB).ok()??;
            // git may have changed the line ends.
            let is_kept = |byte: &&u8| **byte != b'\r';
            Some(on_disk.iter().filter(is_kept).eq(blob.content().iter().filter(is_kept)))
        };
        let names = paths.iter().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
        let names = Vec::from_iter(names.filter(|name| is_committed(name) == Some(true)));

        let (mut open, mut found) = (vec![(head, files, names)], Vec::new());
        for _ in 0..MOST_COMMITS {
            let Some((commit, files, mut names)) = open.pop() else { break };
            // Each file is followed into the first parent that has it as it is.
            for parent in commit.parents() {
                let Some(earlier) = folder_in(&parent) else { continue };
                let mut same = std::mem::take(&mut names);
                if earlier.id() != files.id() {
                    let changes = self.differences(&earlier, &files).into_iter();
                    let changed = HashSet::<_>::from_iter(changes.map(|change| change.path));
                    names = same.extract_if(.., |name| changed.contains(*name)).collect();
                }
                if !same.is_empty() {
                    open.push((parent, earlier, same));
                }
            }
            let author = commit.author();
            found.extend(names.iter().map(|name| Authorship {
                path: format!("{folder}/{name}"),
                author: String::from_utf8_lossy(author.name_bytes()).into(),
                at: author.when().seconds(),
            }));
        }
        found
    }
}
