//! A repository as a source of parts, and the bounds that keep a reader inside it.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::{fs, text};

/// It remembers where links lead, so it must not outlive a change to them.
#[derive(Debug)]
pub struct Checkout {
    /// A real path.
    pub root: PathBuf,
    /// The id of its project.
    pub project: String,
    /// Set while files are made to be committed: the only ones that may be read then.
    pub unignored: Option<FileSet>,
    /// The subfolders that have instructions of their own. Only a sync looks for them.
    pub folders_with_instructions: Vec<PathBuf>,
    /// It is a fetched bundle, whose parts are used somewhere else.
    pub is_bundle: bool,
    pub links: Mutex<fs::Resolver>,
}

/// Files by their whole paths.
#[derive(Debug, Default)]
pub struct FileSet(pub BTreeSet<PathBuf>);

impl FileSet {
    /// Whether this is one of the files, or a folder above one.
    pub fn reaches(&self, path: &Path) -> bool {
        let mut from_here = self.0.range::<Path, _>((Bound::Included(path), Bound::Unbounded));
        from_here.next().is_some_and(|file| file.starts_with(path))
    }
}

impl Checkout {
    pub fn new(root: &Path, project: &str) -> Checkout {
        Checkout {
            root: root.into(),
            project: project.into(),
            unignored: None,
            folders_with_instructions: Vec::new(),
            is_bundle: false,
            links: Mutex::new(fs::Resolver::knowing(root)),
        }
    }

    pub fn of_bundle(root: &Path) -> Checkout {
        Checkout { is_bundle: true, ..Checkout::new(root, "") }
    }

    fn links(&self) -> MutexGuard<'_, fs::Resolver> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// With its links followed, even if its end does not exist yet.
    pub fn real(&self, path: &Path) -> PathBuf {
        self.links().resolve(path).unwrap_or_else(|| path.into())
    }

    /// `false` where it takes a look to know.
    pub fn lacks(&self, path: &Path) -> bool {
        self.links().is_missing(path)
    }

    /// Whether the path, with its links followed, stays in the checkout and out of `.git`.
    pub fn holds(&self, path: &Path) -> bool {
        let is_git = |name: &std::ffi::OsStr| name.eq_ignore_ascii_case(".git");
        let is_inside = |real: PathBuf| {
            real.strip_prefix(&self.root)
                .is_ok_and(|rest| !rest.iter().any(|name| is_git(name) || name == ".."))
        };
        self.links().resolve(path).is_some_and(is_inside)
    }

    /// Whether it counts as missing, because others who clone the repository do not have it.
    pub fn ignores(&self, path: &Path) -> bool {
        self.unignored.as_ref().is_some_and(|files| {
            let link = self.links().resolve_folder_of(path).unwrap_or_else(|| path.into());
            !files.reaches(&link) || (self.holds(path) && !files.reaches(&self.real(path)))
        })
    }

    /// From the root, with forward slashes.
    pub fn relative(&self, path: &Path) -> Option<String> {
        path.strip_prefix(&self.root).ok().map(fs::slashed)
    }

    /// What its files in the data folder are called.
    pub fn key(&self) -> String {
        format!("{}-{:.16}", self.project, text::sha256(self.root.as_os_str().as_encoded_bytes()))
    }
}
