//! The checkout that memory is seen from: it anchors what is saved, and judges what is served.

mod citations;
mod git_answers;
pub mod given;
mod standing;

use std::cell::OnceCell;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::memory::store::{MOST_FILES, is_plain_path};
use crate::memory::team::index::TeamIndex;
use crate::memory::{Anchor, Memory, MemoryId, MemoryKind, ProjectMemory, Store};
use crate::project::vcs::git;
use crate::project::{Commits, Head, Place, ProjectId};
use git_answers::{BranchMemories, GitAnswers};

pub(super) struct Checkout {
    pub place: Place,
    pub head: Head,
    /// Where the work goes on; `None` at the root.
    pub folder: Option<String>,
    pub git: GitAnswers,
    pub team: TeamIndex,
    /// The memories whose topic key a memory of an unmerged branch holds here.
    pub overruled: Vec<MemoryId>,
    commits: OnceCell<Option<Commits>>,
    /// What a sparse checkout has off the disk.
    left_out: OnceCell<Vec<String>>,
}

impl ProjectMemory {
    /// `None` for a personal memory.
    pub(super) fn checkout_of(&self, memory: &Memory) -> Option<&Checkout> {
        memory.project.as_ref().and(self.checkout.as_ref())
    }

    /// Notes where a new memory is saved.
    pub(super) fn anchor(&self, memory: &Memory) -> Anchor {
        let Some(checkout) = self.checkout_of(memory) else {
            return Anchor::default();
        };
        let Checkout { place, head, folder, .. } = checkout;
        let mut branch = head.branch.clone();
        // A summary says what happened, which is so on every branch.
        let commit = if memory.kind == MemoryKind::Summary { None } else { head.commit.as_deref() };
        let forked_at = commit.and_then(|commit| place.fork_of(branch.as_deref(), commit));
        if branch.is_none() && forked_at.is_some() {
            branch = commit.and_then(|commit| place.branch_at(commit));
        }
        let branch = branch.filter(|branch| is_plain_path(branch));
        Anchor {
            forked_at: branch.as_ref().and(forked_at),
            branch,
            commit: head.commit.clone(),
            folder: folder.clone(),
            files: Vec::new(),
        }
    }

    /// The paths that someone gave, as a memory keeps them. An item may be a comma-separated list.
    pub(super) fn given_files(&self, memory: &Memory, lists: &[String]) -> Result<Vec<String>> {
        let given = lists.iter().flat_map(|list| list.split(',')).map(str::trim);
        let given: Vec<_> = given.filter(|path| !path.is_empty()).collect();
        let cause = "a personal memory belongs to no project";
        let hint = "leave its files out";
        ensure!(given.is_empty() || memory.project.is_some(), Problem::new(cause, hint));
        let cause = || format!("a memory cites at most {MOST_FILES} files");
        ensure!(given.len() <= MOST_FILES, Problem::new(cause(), "cite their folder"));
        let checkout = self.checkout_of(memory);
        let locate = |given: &&str| {
            let path = match &checkout {
                Some(checkout) => checkout.locate(given),
                None => Some(given.trim_start_matches("./").trim_end_matches('/').into()),
            };
            path.filter(|path| is_plain_path(path)).with_context(|| {
                let cause = format!("{:?} is no file in this project", text::clip(given, 200));
                Problem::new(cause, "give a path from the project's root or the current folder")
            })
        };
        given.iter().map(locate).collect()
    }

    /// The files that a memory's text names, and that exist. One that git ignores, such as a build's
    /// output, comes and goes without making a memory stale.
    pub(super) fn named_files(&self, memory: &Memory) -> Vec<String> {
        let Some(checkout) = self.checkout_of(memory) else { return Vec::new() };
        if memory.kind == MemoryKind::Summary {
            return Vec::new();
        }
        let paths = memory.named_paths().into_iter().filter_map(|path| checkout.locate(&path));
        let is_ignored = |path: &str| {
            checkout.place.git_dir.is_some()
                && !checkout.is_committed(path)
                && git::is_ignored(&checkout.place.tree, path.as_ref())
        };
        paths.filter(|path| checkout.place.tree.join(path).is_file() && !is_ignored(path)).collect()
    }
}

impl Checkout {
    /// Catches up with its team's files and its commits. The current folder is the first of
    /// `folders` that lies in it.
    pub fn open(
        store: &Rc<Store>,
        project: &ProjectId,
        place: &Place,
        folders: &[PathBuf],
    ) -> Result<Checkout> {
        let (team, mut head) = (TeamIndex::open(store, project, &place.tree)?, place.head());
        head.branch = head.branch.or_else(|| place.rebased_branch());
        let git = GitAnswers::of(store, project, place, &head, &team)?;
        let (folder, overruled, commits, left_out) = Default::default();
        let place = place.clone();
        let mut checkout =
            Checkout { place, head, folder, git, team, overruled, commits, left_out };
        let folder = folders.iter().find_map(|folder| checkout.relative(folder));
        checkout.folder = folder.filter(|folder| is_plain_path(folder));
        checkout.overruled = store.read(|| checkout.find_overruled(store, project))?;
        Ok(checkout)
    }

    /// The memories that give way in this checkout, and stay as they are in the others.
    fn find_overruled(&self, store: &Store, project: &ProjectId) -> Result<Vec<MemoryId>> {
        let sql = "SELECT memory, branch FROM unmerged
                   WHERE project = (SELECT key FROM projects WHERE id = ?1) AND has_topic
                   ORDER BY memory DESC";
        let mut overruled = Vec::new();
        for (id, branch) in store.rows::<(_, String)>(sql, [project])? {
            if !self.holds(id, &branch) || overruled.contains(&id) {
                continue;
            }
            let Some(winner) = store.by_id(id)? else { continue };
            for rival in store.topic_holders(&winner)? {
                let branch = rival.anchor.unmerged_branch();
                let is_here = branch.is_none_or(|branch| self.holds(rival.id, branch));
                if is_here && (winner.pinned || !rival.pinned) {
                    overruled.push(rival.id);
                }
            }
        }
        Ok(overruled)
    }

    /// Whether a memory of this unmerged branch is at home here.
    pub fn holds(&self, id: MemoryId, branch: &str) -> bool {
        let BranchMemories { merged_here, abandoned } = &self.git.branches;
        (self.head.branch.as_deref() == Some(branch) && !abandoned.contains(&id))
            || merged_here.contains(&id)
    }

    pub fn has(&self, path: &str) -> bool {
        self.place.tree.join(path).symlink_metadata().is_ok() || self.leaves_out(path)
    }

    /// Whether it is off the disk only because the checkout is sparse.
    fn leaves_out(&self, path: &str) -> bool {
        let left_out = self.left_out.get_or_init(|| self.place.left_out());
        let from =
            |start: &str| left_out.get(left_out.partition_point(|entry| entry.as_str() < start));
        let is_listed = |name: &str| from(name).is_some_and(|entry| entry == name);
        let as_folder = format!("{path}/");
        is_listed(path)
            || from(&as_folder).is_some_and(|entry| entry.starts_with(&as_folder))
            || (path.match_indices('/').any(|(at, _)| is_listed(&path[..=at]))
                && self.is_committed(path))
    }

    fn commits(&self) -> Option<&Commits> {
        self.commits.get_or_init(|| Commits::of(&self.place)).as_ref()
    }

    fn is_committed(&self, path: &str) -> bool {
        self.commits()
            .zip(self.head.commit.as_ref())
            .is_some_and(|(git, head)| git.has_file(head, path))
    }

    /// The way from the root to an absolute path in this checkout, or in the main one.
    pub fn relative(&self, path: &Path) -> Option<String> {
        let below_root = |path: &Path| {
            let Place { tree, root, .. } = &self.place;
            let mut parts = Vec::new();
            for part in path.strip_prefix(tree).or(path.strip_prefix(root)).ok()?.components() {
                if part == Component::ParentDir {
                    parts.pop()?;
                } else {
                    parts.push(part.as_os_str().to_str()?);
                }
            }
            Some(parts.join("/"))
        };
        below_root(path).or_else(|| below_root(&fs::resolve(path).ok()?))
    }

    /// A path counts from the current folder or one above it, whichever has it; else from the root.
    fn locate(&self, given: &str) -> Option<String> {
        let here = Path::new(self.folder.as_deref().unwrap_or_default());
        let from = |folder| self.relative(&self.place.tree.join(folder).join(given));
        let mut paths: Vec<_> = here.ancestors().filter_map(from).collect();
        paths.retain(|path| is_plain_path(path));
        paths.iter().find(|path| self.has(path)).or(paths.last()).cloned()
    }
}
