//! A folder as one thing: its digest, and copying or removing it whole.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{MB, read, rename, side_file, slashed};
use crate::base::text::sha256;

const MOST_ENTRIES: usize = 2000;
const MOST_BYTES: u64 = 64 * MB;

/// Each file below a folder, relative to it and in order. Links are followed, and `.git` is left out.
fn files(root: &Path) -> io::Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    let (mut entries, mut bytes) = (0, 0);
    while let Some(folder) = folders.pop() {
        for entry in root.join(&folder).read_dir()? {
            let path = folder.join(entry?.file_name());
            match root.join(&path).metadata() {
                _ if path.ends_with(".git") => {}
                Ok(metadata) if metadata.is_dir() => folders.push(path),
                Ok(metadata) if metadata.is_file() => {
                    bytes += metadata.len();
                    files.push(path);
                }
                _ => {}
            }
            entries += 1;
            if entries > MOST_ENTRIES || bytes > MOST_BYTES {
                return Err(io::Error::other("it holds more than 2,000 files or 64 MB"));
            }
        }
    }
    files.sort();
    Ok(files)
}

pub fn tree_digest(root: &Path) -> io::Result<String> {
    let mut listing = String::new();
    for file in files(root)? {
        let bytes = read(&root.join(&file), MOST_BYTES)?.unwrap_or_default();
        listing += &format!("{} {}\n", sha256(&bytes), slashed(&file));
    }
    Ok(sha256(listing.as_bytes()))
}

/// The digest of a folder that holds only what `copy_tree` makes. A link, an empty folder or a
/// `.git` is someone's addition, although no digest shows it.
pub fn copy_digest(root: &Path) -> Option<String> {
    let digest = tree_digest(root).ok()?;
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let mut entries = folder.read_dir().ok()?.peekable();
        entries.peek()?;
        for entry in entries {
            let entry = entry.ok()?;
            match entry.file_type().ok()? {
                _ if entry.file_name() == ".git" => return None,
                kind if kind.is_dir() => folders.push(entry.path()),
                kind if kind.is_file() => {}
                _ => return None,
            }
        }
    }
    Some(digest)
}

/// Nothing may be at `target`. The copy appears there whole or not at all.
pub fn copy_tree(source: &Path, target: &Path) -> io::Result<()> {
    let staging = cleared_staging(target)?;
    for file in files(source)? {
        let copy = staging.join(&file);
        fs::create_dir_all(copy.parent().unwrap_or(&staging))?;
        fs::copy(source.join(&file), copy)?;
    }
    rename(&staging, target)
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
