//! What a repository's commits say about files and branches.

mod authors;
mod squash;
mod work_tree;

use std::collections::HashMap;
use std::path::Path;

use git2::{
    BranchType, Commit, Delta, Diff, DiffFindOptions, DiffOptions, ObjectType, Odb, Oid,
    Repository, Tree, TreeEntry,
};

use super::vcs::layout::GitDirs;
use crate::project::Place;
pub use authors::Authorship;

/// Files are compared by likeness only in a commit that leaves at most so many pairs to try.
const MOST_PAIRS: usize = 2500;

/// A file that a commit deleted or renamed.
#[derive(Clone, Debug, PartialEq)]
pub struct Removal {
    pub path: String,
    pub renamed_to: Option<String>,
}

pub struct Commits(Repository);

/// A file that two trees do not have alike, with the id of its content in each that has it.
struct Difference {
    path: String,
    before: Option<Oid>,
    after: Option<Oid>,
}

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
            let repository = Repository::from_odb(objects).ok()?;
            repository.set_workdir(&place.tree, false).ok()?;
            Some(repository)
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

    /// The local branches, each with its commit. In a reftable repository, none.
    pub fn branches(&self) -> Vec<(String, String)> {
        let named = |(branch, _): (git2::Branch, _)| {
            Some((branch.name().ok()??.to_owned(), branch.get().target()?.to_string()))
        };
        let branches = self.0.branches(Some(BranchType::Local)).into_iter().flatten();
        branches.flatten().filter_map(named).collect()
    }

    /// What a commit removed from its first parent. One that cannot be read removed nothing.
    pub fn removals(&self, id: &str) -> Vec<Removal> {
        let trees = |commit: Commit<'_>| Some((commit.parent(0).ok()?.tree_id(), commit.tree_id()));
        let Some((before, after)) = self.commit(id).and_then(trees) else { return Vec::new() };
        let (Ok(before), Ok(after)) = (self.0.find_tree(before), self.0.find_tree(after)) else {
            return Vec::new();
        };
        let (mut removed, mut added) = (Files::new(), Files::new());
        for Difference { path, before, after } in self.differences(&before, &after) {
            match (before, after) {
                (Some(id), None) => removed.push((path, id)),
                (None, Some(id)) => added.push((path, id)),
                _ => {}
            }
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

    fn commit(&self, id: &str) -> Option<Commit<'_>> {
        self.0.find_commit(id.parse().ok()?).ok()
    }

    fn first_parents(&self, id: &str) -> impl Iterator<Item = Commit<'_>> + use<'_> {
        let parent = |commit: &Commit| self.0.find_commit(commit.parent_id(0).ok()?).ok();
        std::iter::successors(self.commit(id), parent)
    }

    /// Unlike git2's diff, this skips equal folders.
    fn differences(&self, before: &Tree, after: &Tree) -> Vec<Difference> {
        let mut found = Vec::new();
        self.compare([Some(before), Some(after)], "", &mut found);
        found
    }

    fn compare(&self, trees: [Option<&Tree>; 2], folder: &str, found: &mut Vec<Difference>) {
        let [before, after] = trees;
        let is_new = |entry: &TreeEntry| {
            before.is_none_or(|tree| tree.get_name_bytes(entry.name_bytes()).is_none())
        };
        for entry in before.into_iter().flatten().chain(after.into_iter().flatten().filter(is_new))
        {
            let sides = trees.map(|tree| {
                let side = tree?.get_name_bytes(entry.name_bytes())?;
                Some((side.id(), side.kind() == Some(ObjectType::Tree)))
            });
            if sides[0] == sides[1] {
                continue;
            }
            let path = format!("{folder}{}", String::from_utf8_lossy(entry.name_bytes()));
            let ids =
                |of_folders| sides.map(|side| Some(side.filter(|side| side.1 == of_folders)?.0));
            let folders = ids(true).map(|id| self.0.find_tree(id?).ok());
            self.compare(folders.each_ref().map(Option::as_ref), &format!("{path}/"), found);
            if let [before, after] = ids(false)
                && before != after
            {
                found.push(Difference { path, before, after });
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
