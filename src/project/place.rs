//! Finding a folder's root by walking up.

use std::path::{Path, PathBuf};

use super::vcs::layout::{self, GitDirs};
use super::vcs::{git, jj};
use super::{Folders, MARKER, Marker, Unmarked};
use crate::base::env::Env;
use crate::base::fs;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Holds the marker: the main checkout, a bare repository, or a folder outside git.
    pub root: PathBuf,
    /// The checkout in use, which gets the rules. It is not `root` in a linked worktree.
    pub tree: PathBuf,
    /// The git folder that all worktrees share.
    pub git_dir: Option<PathBuf>,
}

impl Place {
    /// What `init` marks when run in this folder.
    pub fn to_mark(env: &Env, folder: &Path) -> std::io::Result<Place> {
        let folder = dunce::canonicalize(folder)?;
        Ok(repository(env, &folder).unwrap_or_else(|| Place::outside_git(&folder)))
    }

    /// The place that was marked at this root, whatever has become of its marker.
    pub fn at(root: &Path) -> Place {
        let place = checkout(root).filter(|place| place.root == root);
        place.unwrap_or_else(|| Place::outside_git(root))
    }

    /// The repository that the current folder is in; outside git, its marked folder or else itself.
    pub fn here(env: &Env) -> std::io::Result<Place> {
        let folder = dunce::canonicalize(&env.cwd)?;
        let repository = repository(env, &folder);
        let marked = Place::marked_from(env, &folder, repository.clone());
        let place = repository.unwrap_or_else(|| Place::outside_git(&folder));
        // A submodule is a place of its own, although the marker around it speaks for it.
        let is_inside = |marked: &Place| place.git_dir.is_none() || marked.git_dir.is_none();
        Ok(marked.filter(is_inside).unwrap_or(place))
    }

    /// The place whose marker, good or bad, speaks for this folder.
    pub fn marked(env: &Env, folder: &Path) -> Result<Place, Unmarked> {
        let folder = dunce::canonicalize(folder).map_err(|_| Unmarked::NoMarker)?;
        let repository = repository(env, &folder);
        Place::marked_from(env, &folder, repository.clone()).ok_or_else(|| match repository {
            Some(place) if place.is_unlisted_worktree() => Unmarked::Unlisted { tree: place.tree },
            _ => Unmarked::NoMarker,
        })
    }

    /// For a real folder, and the repository that it is in.
    fn marked_from(env: &Env, folder: &Path, repository: Option<Place>) -> Option<Place> {
        let Some(mut place) = repository else {
            let home = real_home(env);
            // The Go mnemo keeps its store in a folder named `~/.mnemo`.
            let is_marked = |place: &Place| {
                place.has_marker() && !(place.root == home && place.marker_path().is_dir())
            };
            return upwards(&home, folder).map(Place::outside_git).find(is_marked);
        };
        // A folder that was marked on its own inside a jj workspace stays a project.
        if !place.has_marker() && !place.tree.join(".git").exists() {
            let inside = folder.ancestors().take_while(|folder| folder.starts_with(&place.tree));
            return inside.map(Place::outside_git).find(Place::has_marker);
        }
        while !place.has_marker() {
            place = superproject(env, &place.tree)?;
        }
        Some(place)
    }

    /// Whether it claims to be a worktree of a marked repository, in vain.
    fn is_unlisted_worktree(&self) -> bool {
        let Some(dirs) = GitDirs::of(&self.tree).filter(GitDirs::is_linked) else { return false };
        let claimed = layout::main_checkout(&dirs.common).unwrap_or(dirs.common);
        self.root == self.tree && claimed.join(MARKER).is_file()
    }

    fn outside_git(folder: &Path) -> Place {
        Place { root: folder.into(), tree: folder.into(), git_dir: None }
    }

    /// A damaged marker counts as none here. Finding the project is what reports it.
    pub fn readable_marker(&self) -> Option<Marker> {
        Marker::read(&self.marker_path()).ok().flatten()
    }

    pub fn marker_path(&self) -> PathBuf {
        self.root.join(MARKER)
    }

    fn has_marker(&self) -> bool {
        self.marker_path().symlink_metadata().is_ok()
    }

    /// Whether the marker lies in a checkout, where git would see it.
    pub fn marker_is_in_checkout(&self) -> bool {
        self.git_dir.as_ref().is_some_and(|git_dir| *git_dir != self.root)
    }

    pub fn marker_is_tracked(&self) -> bool {
        git::is_tracked(&fs::as_listed(&self.marker_path()))
    }

    /// Whether git tracks the file that this path leads to.
    pub fn tracks(&self, path: &Path) -> bool {
        self.git_dir.is_some() && fs::resolve(path).is_ok_and(|real| git::is_tracked(&real))
    }

    /// The address of the remote `origin`.
    pub fn origin(&self) -> Option<String> {
        layout::setting(self.git_dir.as_ref()?, "remote \"origin\"", "url")
    }

    /// What `git rev-list` says of its repository.
    pub(super) fn rev_list<'a>(&self, args: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
        let git_dir = self.git_dir.as_ref()?;
        git::commits(if self.tree.join(".git").exists() { &self.tree } else { git_dir }, args)
    }

    /// The project as seen from each of its checkouts, this one first.
    pub fn checkouts(&self) -> Vec<Place> {
        let Some(git_dir) = &self.git_dir else { return vec![self.clone()] };
        let trees = layout::worktrees(git_dir).chain(jj::workspaces(&self.root));
        let mut places = vec![self.clone()];
        for other in trees.chain([self.root.clone()]).filter_map(|tree| checkout(&tree)) {
            let is_new = places.iter().all(|known| known.tree != other.tree);
            if is_new && other.git_dir.as_deref().map(fs::real) == Some(fs::real(git_dir)) {
                places.push(Place { tree: other.tree, ..self.clone() });
            }
        }
        places
    }

    /// The home folder, or one above it.
    pub fn is_too_wide(&self, env: &Env) -> bool {
        real_home(env).starts_with(&self.root) && self.git_dir.is_none()
    }

    /// A git folder that only serves the folder around it, as `shop/.bare` does, goes by that one's name.
    pub fn name(&self) -> String {
        let name_of = |folder: &Path| folder.file_name().unwrap_or_default().display().to_string();
        let (own, around) = (name_of(&self.root), self.root.parent().unwrap_or(&self.root));
        let serves_it = || GitDirs::of(around).is_some_and(|dirs| dirs.own == self.root);
        let is_inner =
            self.git_dir.as_ref() == Some(&self.root) && (own.starts_with('.') || serves_it());
        let name = if is_inner { name_of(around) } else { own };
        name.trim_end_matches(".git").to_owned()
    }
}

fn real_home(env: &Env) -> PathBuf {
    fs::real(&env.home)
}

/// The folder and its parents, no higher than the home folder.
fn upwards<'a>(home: &'a Path, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
    folder.ancestors().take_while(move |folder| Some(*folder) != home.parent())
}

fn repository(env: &Env, folder: &Path) -> Option<Place> {
    let home = real_home(env);
    let mut place = upwards(&home, folder).filter(|folder| *folder != home).find_map(checkout)?;
    if !place.marker_is_in_checkout() && !place.has_marker() && !layout::is_bare(&place.root) {
        place.root = opted_in_checkout(env, &place.root).unwrap_or(place.root);
    }
    Some(place)
}

/// After `--separate-git-dir` nothing leads from the git folder to the main checkout but our record.
fn opted_in_checkout(env: &Env, git_dir: &Path) -> Option<PathBuf> {
    let folders = Folders::load(env).ok()?;
    let uses_it = |tree: &&Path| GitDirs::of(tree).is_some_and(|dirs| dirs.own == git_dir);
    folders.opted_in().map(|(folder, _)| folder).find(uses_it).map(Path::to_owned)
}

/// The place whose work tree, or bare repository, is this very folder.
fn checkout(tree: &Path) -> Option<Place> {
    let place = |root: PathBuf, git_dir| Some(Place { root, tree: tree.into(), git_dir });
    let dot_git = tree.join(".git");
    match GitDirs::of(tree) {
        Some(dirs) if dirs.is_linked() && dirs.points_back_to(tree) => {
            let root = layout::main_checkout(&dirs.common).unwrap_or_else(|| dirs.common.clone());
            place(root, Some(dirs.common))
        }
        // The folder around a bare repository and its worktrees, unless that was marked itself.
        Some(GitDirs { own, .. }) if own.starts_with(tree) && layout::is_bare(&own) => {
            let is_marked = own == dot_git && tree.join(MARKER).exists();
            place(if is_marked { tree.into() } else { own.clone() }, Some(own))
        }
        Some(dirs) => place(tree.into(), Some(dirs.own)),
        None if dot_git.is_file() => place(tree.into(), Some(dot_git)),
        None if jj::is_workspace(tree) => {
            // A further workspace that was marked on its own stays a project.
            let alone = Place::outside_git(tree);
            let is_its_own = || alone.marker_path().exists() && !alone.marker_is_tracked();
            match jj::main_workspace(tree).filter(|main| main == tree || !is_its_own()) {
                Some(main) => place(main.clone(), jj::git_dir(&main)),
                None => place(tree.into(), None),
            }
        }
        None if layout::is_bare(tree) && !is_inner_store(tree) => {
            place(tree.into(), Some(tree.into()))
        }
        None => None,
    }
}

/// A git folder that jj keeps, or one that is checked in as test data, is no project of its own.
fn is_inner_store(git_dir: &Path) -> bool {
    git_dir.ends_with(".jj/repo/store/git") || git::is_tracked(&git_dir.join("HEAD"))
}

fn superproject(env: &Env, tree: &Path) -> Option<Place> {
    let outer = repository(env, tree.parent()?)?;
    let submodules = layout::values(&outer.tree.join(".gitmodules"), "submodule", "path");
    if submodules.iter().any(|path| outer.tree.join(path) == tree) { Some(outer) } else { None }
}
