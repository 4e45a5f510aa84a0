//! What a repository's commits say about files and branches. This starts no process.

use std::collections::HashMap;
use std::path::Path;

use git2::{
    Commit, Delta, Diff, DiffFindOptions, DiffOptions, ObjectType, Odb, Oid, Repository, Tree,
};

use super::vcs::layout::GitDirs;
use crate::project::Place;

/// Files are compared by likeness only in a commit that leaves at most so many pairs to try.
const MOST_PAIRS: usize = 2500;
/// How far back a squashed branch's files are looked for, in commits.
const SQUASH_DEPTH: usize = 100;

/// A file that a commit deleted or renamed.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    pub path: String,
    pub renamed_to: Option<String>,
}

pub struct Commits(Repository);

/// Files by path, each with the id of its content.
type Files = Vec<(String, Oid)>;

impl Commits {
    /// `None` outside git, and in a SHA-256 repository, which git2 cannot read.
    pub fn of(place: &Place) -> Option<Commits> {
        let dirs = GitDirs::of(&place.tree).filter(|dirs| dirs.hash_length() == 20)?;
        // git2 does not open a reftable repository, but its objects are as in any other.
        let objects_only = || {
            let objects = Odb::new().ok()?;
            objects.add_disk_alternate(dirs.common.join("objects").to_str()?).ok()?;
            Repository::from_odb(objects).ok()
        };
        Repository::open(&place.tree).ok().or_else(objects_only).map(Commits)
    }

    /// A commit and its first parents, newest first.
    pub fn line(&self, id: &str) -> impl Iterator<Item = String> {
        self.first_parents(id).map(|commit| commit.id().to_string())
    }

    /// The newest commit that this one shares with any of the others.
    pub fn fork(&self, id: &str, others: &[String]) -> Option<String> {
        let ids = std::iter::once(id).chain(others.iter().map(String::as_str));
        let ids: Vec<_> = ids.map(|id| id.parse().ok()).collect::<Option<_>>()?;
        Some(self.0.merge_base_many(&ids).ok()?.to_string())
    }

    pub fn contains(&self, head: &str, id: &str) -> bool {
        self.fork(id, &[head.into()]).is_some_and(|fork| fork == id)
    }

    /// Whether a branch changed any of these files between `fork` and `tip`, and `head` took all of
    /// those changes in, as it does in a squash. A file that is new since the fork only has to be there.
    pub fn took_in(&self, head: &str, fork: &str, tip: &str, paths: &[String]) -> bool {
        let (Some(fork), Some(tip)) = (self.commit(fork), self.commit(tip)) else { return false };
        let content = |commit: &Commit, path: &String| {
            Some(commit.tree().ok()?.get_path(Path::new(path)).ok()?.id())
        };
        let versions = paths.iter().map(|path| (path, content(&fork, path), content(&tip, path)));
        let changed: Vec<_> =
            versions.filter(|(_, before, after)| before.is_none() || before != after).collect();
        let has_them = |commit: Commit| {
            changed.iter().all(|&(path, before, after)| match before {
                None => content(&commit, path).is_some(),
                Some(_) => content(&commit, path) == after,
            })
        };
        let since_fork = self.first_parents(head).take_while(|commit| commit.id() != fork.id());
        !changed.is_empty() && since_fork.take(SQUASH_DEPTH).any(has_them)
    }

    /// What a commit removed from its first parent. One that cannot be read removed nothing.
    pub fn removals(&self, id: &str) -> Vec<Removal> {
        let trees = |commit: Commit<'_>| Some((commit.parent(0).ok()?.tree_id(), commit.tree_id()));
        let Some((before, after)) = self.commit(id).and_then(trees) else { return Vec::new() };
        let (Ok(before), Ok(after)) = (self.0.find_tree(before), self.0.find_tree(after)) else {
            return Vec::new();
        };
        let (mut removed, mut added) = (Files::new(), Files::new());
        self.only_in(&before, Some(&after), "", &mut removed);
        if !removed.is_empty() {
            self.only_in(&after, Some(&before), "", &mut added);
        }
        let mut renames = HashMap::new();
        pair_by(&mut removed, &mut added, &mut renames, |file| file.1.to_string());
        if removed.len() * added.len() > MOST_PAIRS {
            let name = |file: &(String, Oid)| file.0.rsplit('/').next().unwrap_or_default().into();
            pair_by(&mut removed, &mut added, &mut renames, name);
        }
        if (1..=MOST_PAIRS).contains(&(removed.len() * added.len())) {
            let paths = removed.iter().chain(&added).map(|file| file.0.as_str());
            renames.extend(self.similar(&before, &after, paths).unwrap_or_default());
        }
        removed.retain(|file| !renames.contains_key(&file.0));
        let deleted = removed.into_iter().map(|(path, _)| Removal { path, renamed_to: None });
        let renamed = renames.into_iter().map(|(path, to)| Removal { path, renamed_to: Some(to) });
        deleted.chain(renamed).collect()
    }

    pub fn has_file(&self, id: &str, path: &str) -> bool {
        let tree = self.commit(id).and_then(|commit| commit.tree().ok());
        tree.is_some_and(|tree| tree.get_path(Path::new(path)).is_ok())
    }

    /// Whether git leaves this file out of every commit.
    pub fn ignores(&self, head: Option<&str>, path: &str) -> bool {
        self.0.is_path_ignored(path).unwrap_or(false)
            && !head.is_some_and(|id| self.has_file(id, path))
    }

    /// The renames since a commit, staged or not. Only this reads the index and the work tree.
    pub fn uncommitted_renames(&self, id: &str) -> Option<Vec<Removal>> {
        let (tree, mut options) = (self.commit(id)?.tree().ok()?, DiffOptions::new());
        options.include_untracked(true).recurse_untracked_dirs(true).ignore_submodules(true);
        let diff = self.0.diff_tree_to_workdir_with_index(Some(&tree), Some(&mut options));
        let renames = renames_in(diff.ok()?)?.into_iter();
        Some(renames.map(|(path, to)| Removal { path, renamed_to: Some(to) }).collect())
    }

    fn commit(&self, id: &str) -> Option<Commit<'_>> {
        self.0.find_commit(id.parse().ok()?).ok()
    }

    fn first_parents(&self, id: &str) -> impl Iterator<Item = Commit<'_>> + use<'_> {
        let parent = |commit: &Commit| self.0.find_commit(commit.parent_id(0).ok()?).ok();
        std::iter::successors(self.commit(id), parent)
    }

    /// Collects the files that the other tree lacks. Unlike git2's diff, it skips equal folders.
    fn only_in(&self, tree: &Tree, other: Option<&Tree>, folder: &str, files: &mut Files) {
        for entry in tree {
            let theirs = other.and_then(|other| other.get_name_bytes(entry.name_bytes()));
            let theirs = theirs.map(|theirs| theirs.id());
            if theirs == Some(entry.id()) {
                continue;
            }
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            if entry.kind() != Some(ObjectType::Tree) {
                if theirs.is_none() {
                    files.push((path, entry.id()));
                }
            } else if let Ok(below) = self.0.find_tree(entry.id()) {
                let theirs = theirs.and_then(|id| self.0.find_tree(id).ok());
                self.only_in(&below, theirs.as_ref(), &format!("{path}/"), files);
            }
        }
    }

    /// The renames that git finds among these paths, old name first.
    fn similar<'a>(
        &self,
        before: &Tree,
        after: &Tree,
        paths: impl Iterator<Item = &'a str>,
    ) -> Option<Vec<(String, String)>> {
        let mut options = DiffOptions::new();
        options.disable_pathspec_match(true);
        for path in paths {
            options.pathspec(path);
        }
        renames_in(self.0.diff_tree_to_tree(Some(before), Some(after), Some(&mut options)).ok()?)
    }
}

fn renames_in(mut diff: Diff) -> Option<Vec<(String, String)>> {
    diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true))).ok()?;
    let path = |file: git2::DiffFile| Some(String::from_utf8_lossy(file.path_bytes()?).into());
    let renamed = diff.deltas().filter(|delta| delta.status() == Delta::Renamed);
    renamed.map(|delta| path(delta.old_file()).zip(path(delta.new_file()))).collect()
}

/// Moves each removed and added file to `renames` that share a key with no third one.
fn pair_by(
    removed: &mut Files,
    added: &mut Files,
    renames: &mut HashMap<String, String>,
    key: impl Fn(&(String, Oid)) -> String,
) {
    let mut groups = HashMap::<String, [Files; 2]>::new();
    for (side, files) in [&mut *removed, &mut *added].into_iter().enumerate() {
        for file in files.drain(..) {
            groups.entry(key(&file)).or_default()[side].push(file);
        }
    }
    for [old, new] in groups.into_values() {
        if let ([old], [new]) = (&old[..], &new[..]) {
            renames.insert(old.0.clone(), new.0.clone());
        } else {
            removed.extend(old);
            added.extend(new);
        }
    }
}
