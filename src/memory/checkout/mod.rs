//! The checkout that a store is seen from: it anchors what is saved, and judges what is served.

mod citations;
mod git_answers;
pub mod standing;

use std::cell::{LazyCell, RefCell};
use std::collections::HashSet;
use std::path::{Component, Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, ensure};

use crate::base::fs;
use crate::base::problem::Problem;
use crate::memory::store::types::anchor::{MOST_FILES, is_plain_path};
use crate::memory::team::follow::TeamView;
use crate::memory::{Anchor, Memory, MemoryKind, Store};
use crate::project::{Commits, Head, Place};
use git_answers::GitAnswers;

pub(super) struct Checkout {
    pub project: String,
    pub place: Place,
    pub head: Head,
    /// Where the work goes on; `None` at the root.
    pub folder: Option<String>,
    pub survey: GitAnswers,
    pub team: TeamView,
    /// The memories whose topic key a memory of an unmerged branch holds here.
    pub overruled: Vec<i64>,
    /// Those that the reader has from elsewhere.
    pub withheld: RefCell<HashSet<i64>>,
}

impl Store {
    /// From now on, the project's memories are saved in this checkout and seen from it. The current
    /// folder is the first of `folders` that lies in it.
    pub fn enter(&self, project: &str, place: &Place, folders: &[PathBuf]) -> Result<()> {
        let head = place.head();
        let mut checkout = Checkout {
            project: project.into(),
            team: self.follow_team(project, &place.tree)?,
            survey: self.survey(project, place, &head)?,
            place: place.clone(),
            head,
            folder: None,
            overruled: Vec::new(),
            withheld: RefCell::default(),
        };
        self.drop_gone_checkouts(project)?;
        let folder = folders.iter().find_map(|folder| checkout.relative(folder));
        checkout.folder = folder.filter(|folder| is_plain_path(folder));
        checkout.overruled = self.read(|| self.overruled_in(&checkout))?;
        self.checkout.replace(Some(Rc::new(checkout)));
        Ok(())
    }

    /// Leaves these memories out of what is served in the checkout that was entered.
    pub fn withhold(&self, ids: Vec<i64>) {
        if let Some(checkout) = self.checkout.borrow().as_ref() {
            checkout.withheld.borrow_mut().extend(ids);
        }
    }

    /// Does some work as seen from another checkout's root.
    pub fn visit<T>(
        &self,
        project: &str,
        place: &Place,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let before = self.checkout.take();
        let result = self.enter(project, place, &[]).and_then(|()| work());
        self.checkout.replace(before);
        result
    }

    /// The root of the checkout that was entered.
    pub fn tree(&self, project: &str) -> Option<PathBuf> {
        self.checkout_of(Some(project)).map(|checkout| checkout.place.tree.clone())
    }

    /// `None` for personal memories, and for a project that was not entered.
    pub(super) fn checkout_of(&self, project: Option<&str>) -> Option<Rc<Checkout>> {
        self.checkout.borrow().clone().filter(|checkout| Some(&*checkout.project) == project)
    }

    /// Notes where a new memory is saved.
    pub(super) fn anchor(&self, memory: &Memory) -> Anchor {
        let Some(checkout) = self.checkout_of(memory.project.as_deref()) else {
            return Anchor::default();
        };
        let Checkout { place, head, folder, .. } = &*checkout;
        let fork = || {
            let trunk = place.trunk().filter(|trunk| Some(&trunk.name) != head.branch.as_ref())?;
            Commits::of(place)?.fork(head.commit.as_ref()?, &trunk.tips)
        };
        let branch = head.branch.clone().filter(|branch| is_plain_path(branch));
        // A summary says what happened, which is so on every branch.
        let is_bound = branch.is_some() && memory.kind != MemoryKind::Summary;
        Anchor {
            forked_at: if is_bound { fork() } else { None },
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
        ensure!(
            given.is_empty() || memory.project.is_some(),
            Problem::new("a personal memory belongs to no project", "leave its files out")
        );
        ensure!(
            given.len() <= MOST_FILES,
            Problem::new(format!("a memory cites at most {MOST_FILES} files"), "cite their folder")
        );
        let checkout = self.checkout_of(memory.project.as_deref());
        let locate = |given: &&str| {
            let path = match &checkout {
                Some(checkout) => checkout.locate(given),
                None => Some(given.trim_start_matches("./").trim_end_matches('/').into()),
            };
            path.filter(|path| is_plain_path(path)).with_context(|| {
                Problem::new(
                    format!("{:?} is no file in this project", crate::base::text::clip(given, 200)),
                    "give a path from the project's root or the current folder",
                )
            })
        };
        given.iter().map(locate).collect()
    }

    /// The files that a memory's text names, and that exist. One that git ignores, such as a build's
    /// output, comes and goes without making a memory stale.
    pub(super) fn named_files(&self, memory: &Memory) -> Vec<String> {
        let Some(checkout) = self.checkout_of(memory.project.as_deref()) else { return Vec::new() };
        if memory.kind == MemoryKind::Summary {
            return Vec::new();
        }
        let paths = memory.named_paths().into_iter().filter_map(|path| checkout.locate(&path));
        let commits = LazyCell::new(|| Commits::of(&checkout.place));
        let head = checkout.head.commit.as_deref();
        let is_ignored = |path: &str| commits.as_ref().is_some_and(|it| it.ignores(head, path));
        paths.filter(|path| checkout.place.tree.join(path).is_file() && !is_ignored(path)).collect()
    }
}

impl Checkout {
    pub fn has(&self, path: &str) -> bool {
        self.place.tree.join(path).symlink_metadata().is_ok()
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
