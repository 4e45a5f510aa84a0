//! A repository as a source of parts, and the bounds that keep a reader inside it.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::{Path, PathBuf};

use super::{fs, text};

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
        let (root, project) = (root.into(), project.into());
        Checkout {
            root,
            project,
            unignored: None,
            folders_with_instructions: Vec::new(),
            is_bundle: false,
        }
    }

    pub fn of_bundle(root: &Path) -> Checkout {
        Checkout { is_bundle: true, ..Checkout::new(root, "") }
    }

    /// Whether the path, with its links followed, stays in the checkout and out of `.git`.
    pub fn holds(&self, path: &Path) -> bool {
        let is_git = |name: &std::ffi::OsStr| name.eq_ignore_ascii_case(".git");
        let is_inside = |real: PathBuf| {
            real.strip_prefix(&self.root)
                .is_ok_and(|rest| !rest.iter().any(|name| is_git(name) || name == ".."))
        };
        fs::Resolver::knowing(&self.root).resolve(path).is_some_and(is_inside)
    }

    /// Whether it counts as missing, because others who clone the repository do not have it.
    pub fn ignores(&self, path: &Path) -> bool {
        self.unignored.as_ref().is_some_and(|files| {
            let mut resolver = fs::Resolver::default();
            let link = resolver.resolve_folder_of(path).unwrap_or_else(|| path.into());
            !files.reaches(&link) || (self.holds(path) && !files.reaches(&fs::real(path)))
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
