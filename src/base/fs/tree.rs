//! A folder as one thing: its digest, and copying or removing it whole.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use walkdir::{DirEntry, WalkDir};

use super::{MB, list, read, rename, side_file, slashed};
use crate::base::text::sha256;

const MOST_ENTRIES: usize = 2000;
const MOST_BYTES: u64 = 64 * MB;
/// What programs leave in a folder by being run in it, or by showing it.
const CACHES: [&str; 5] =
    ["__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"];

/// The text that a copy has in place of these files, or beside the others.
pub type Changes = BTreeMap<PathBuf, String>;

fn is_cache(path: &Path) -> bool {
    CACHES.iter().any(|name| path.ends_with(name))
}

/// Each file below a folder, relative to it and in order. Links are followed, and `.git` and caches are left out.
fn files(root: &Path, admits: &dyn Fn(&Path) -> bool) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut bytes) = (Vec::new(), 0);
    let is_wanted = |entry: &DirEntry| {
        entry.file_name() != ".git" && !is_cache(entry.path()) && admits(entry.path())
    };
    let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
    for (count, entry) in (1..).zip(walk.filter_entry(is_wanted)) {
        match entry {
            Ok(file) if file.file_type().is_file() => {
                bytes += file.metadata()?.len();
                files.push(file.path().components().skip(root.components().count()).collect());
            }
            Err(error) if !is_dead_end(&error) => return Err(error.into()),
            _ => {}
        }
        if count > MOST_ENTRIES || bytes > MOST_BYTES {
            return Err(io::Error::other("it holds more than 2,000 files or 64 MB"));
        }
    }
    files.sort();
    Ok(files)
}

/// A link that leads nowhere, or in a circle.
fn is_dead_end(error: &walkdir::Error) -> bool {
    error.loop_ancestor().is_some()
        || (error.depth() > 0 && error.path().is_some_and(|path| !path.exists()))
}

/// The digest of each file below a folder.
pub struct Tree(BTreeMap<PathBuf, String>);

impl Tree {
    pub fn read(root: &Path) -> io::Result<Tree> {
        Tree::of_files(root, files(root, &|_| true)?, sha256)
    }

    /// Of the files that pass the test. Line ends do not count, since git changes them from one system to the next.
    pub fn in_repository(root: &Path, admits: &dyn Fn(&Path) -> bool) -> io::Result<Tree> {
        let digest = |bytes: &[u8]| match str::from_utf8(bytes) {
            Ok(text) if text.contains('\r') => sha256(text.replace("\r\n", "\n").as_bytes()),
            _ => sha256(bytes),
        };
        Tree::of_files(root, files(root, admits)?, digest)
    }

    fn of_files(root: &Path, files: Vec<PathBuf>, digest: fn(&[u8]) -> String) -> io::Result<Tree> {
        let mut digests = BTreeMap::new();
        for file in files {
            let bytes = read(&root.join(&file), MOST_BYTES)?.unwrap_or_default();
            digests.insert(file, digest(&bytes));
        }
        Ok(Tree(digests))
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// Of a copy with these changes.
    pub fn digest(&self, changes: &Changes) -> String {
        let mut files = self.0.clone();
        files.extend(changes.iter().map(|(file, text)| (file.clone(), sha256(text.as_bytes()))));
        let lines = files.iter().map(|(file, digest)| format!("{digest} {}\n", slashed(file)));
        sha256(String::from_iter(lines).as_bytes())
    }
}

/// Whether a folder holds only what `copy_tree` makes. A link, an empty folder or a `.git` is
/// someone's addition, although no digest shows it.
pub fn is_plain_copy(root: &Path) -> bool {
    let is_copied = |entry: DirEntry| {
        let is_filled_folder = || {
            entry.file_type().is_dir() && list(entry.path()).is_ok_and(|paths| !paths.is_empty())
        };
        entry.file_name() != ".git" && (entry.file_type().is_file() || is_filled_folder())
    };
    let mut entries = WalkDir::new(root).into_iter().filter_entry(|entry| !is_cache(entry.path()));
    entries.all(|entry| entry.is_ok_and(is_copied))
}

/// Nothing may be at `target`.
pub fn copy_tree(source: &Path, target: &Path, changes: &Changes) -> io::Result<()> {
    copy_files(source, &files(source, &|_| true)?, target, changes)
}

/// The same for only these of the source's files.
pub fn copy_files(
    source: &Path,
    files: &[PathBuf],
    target: &Path,
    changes: &Changes,
) -> io::Result<()> {
    let staging = cleared_staging(target)?;
    let copy = || {
        for file in files.iter().chain(changes.keys()) {
            let copy = staging.join(file);
            fs::create_dir_all(copy.parent().unwrap_or(&staging))?;
            match changes.get(file) {
                Some(text) => fs::write(copy, text)?,
                None => drop(fs::copy(source.join(file), copy)?),
            }
        }
        Ok(())
    };
    let staged = copy().and_then(|()| rename(&staging, target));
    // The first error is the one to report, and the next run deals with what stays.
    staged.inspect_err(|_| drop(fs::remove_dir_all(staging)))
}

/// The folder vanishes at once, so that a run that is cut short leaves no half of it in its place.
pub fn remove_tree(target: &Path) -> io::Result<()> {
    let staging = cleared_staging(target)?;
    rename(target, &staging)?;
    fs::remove_dir_all(staging)
}

fn cleared_staging(target: &Path) -> io::Result<PathBuf> {
    let staging = side_file(target, ".mnemo-tmp");
    if staging.exists() {
        fs::remove_dir_all(&staging)?;
    }
    Ok(staging)
}

#[cfg(unix)]
#[test]
fn a_digest_follows_links_and_passes_over_dead_ends() {
    let folder = tempfile::tempdir().unwrap();
    let [source, copy] = ["source", "copy"].map(|name| folder.path().join(name));
    fs::create_dir_all(source.join("a/.git")).unwrap();
    for file in ["a/b", "a.md", "a/.git/HEAD"] {
        fs::write(source.join(file), "x").unwrap();
    }
    for (link, target) in [("c", "a"), ("gone", "nowhere"), ("a/up", ".."), ("self", "self")] {
        super::link_folder(target.as_ref(), &source.join(link)).unwrap();
    }
    let listing = ["a/b", "a.md", "c/b"].map(|file| format!("{} {file}\n", sha256(b"x")));
    let digest = sha256(listing.concat().as_bytes());
    assert_eq!(Tree::read(&source).unwrap().digest(&Changes::new()), digest);
    copy_tree(&source, &copy, &Changes::new()).unwrap();
    assert_eq!((is_plain_copy(&source), is_plain_copy(&copy)), (false, true));
    assert_eq!(Tree::read(&copy).unwrap().digest(&Changes::new()), digest);
}
