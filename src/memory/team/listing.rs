//! Which files the team's folder holds, found without opening any.

use std::fs::{DirEntry, Metadata};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::FOLDER;
use crate::base::markdown::is_markdown;
use crate::base::problem::Problem;

pub const FILES_LIMIT: usize = 5000;
/// Of any kind, so that a stray tree costs little.
const MOST_ENTRIES: usize = 4 * FILES_LIMIT;
const WORTH_A_THREAD: usize = 400;
const DEEPEST: usize = 16;
/// Part of every stamp. Raise it when files come to be read in another way, so that all are read anew.
const READER: u8 = 2;

#[derive(Default)]
pub struct Listing {
    /// Paths from the checkout's root, each with a stamp that changes with the file. One that
    /// was written just now has none, since a second write in the same tick would not show.
    pub files: Vec<(String, Option<i64>)>,
    pub skipped: Vec<(String, Problem)>,
    entries: usize,
}

impl Listing {
    pub fn of(tree: &Path) -> Listing {
        let mut listing = Listing::default();
        if !tree.join(FOLDER).is_dir() {
            return listing;
        }
        match Listing::link_above(tree) {
            Some(link) => listing.skipped.push((link.into(), link_problem())),
            None => listing.walk(tree, FOLDER, SystemTime::now()),
        }
        if listing.files.len() > FILES_LIMIT || listing.entries > MOST_ENTRIES {
            listing.files.sort_unstable();
            listing.files.truncate(FILES_LIMIT);
            let cause = format!("it holds too many files, and at most {FILES_LIMIT} are read");
            listing.skipped.push((FOLDER.into(), Problem::new(cause, "delete or join some")));
        }
        listing
    }

    /// The team's folder or its parent, if that is a link, which could lead out of the repository.
    pub fn link_above(tree: &Path) -> Option<&'static str> {
        let folders = Path::new(FOLDER).ancestors().filter_map(Path::to_str);
        folders.filter(|name| !name.is_empty()).find(|folder| tree.join(folder).is_symlink())
    }

    /// The same for as long as no file changes, comes or goes.
    pub fn stamp(&self) -> Option<i64> {
        // A sum, since the order of a folder's entries means nothing.
        self.files.iter().try_fold(0, |sum: i64, file| file.1.map(|_| sum.wrapping_add(hash(file))))
    }

    fn walk(&mut self, tree: &Path, folder: &str, now: SystemTime) {
        let entries = match tree.join(folder).read_dir() {
            Ok(entries) if folder.matches('/').count() <= DEEPEST => entries,
            Ok(_) => return self.skip(folder, "it lies too deep", "move it up"),
            Err(error) => return self.skip(folder, &error.to_string(), "check its permissions"),
        };
        let room = (MOST_ENTRIES + 1).saturating_sub(self.entries);
        let entries: Vec<_> = entries.flatten().take(room).collect();
        self.entries += entries.len();
        for (entry, metadata) in entries.iter().zip(metadata_of(&entries)) {
            let (name, Some(metadata)) = (entry.file_name(), metadata) else { continue };
            let path = [folder, &name.to_string_lossy()].join("/");
            let is_folder = metadata.is_dir() || (metadata.is_symlink() && entry.path().is_dir());
            let may_hold_notes = is_folder || is_markdown(name.as_ref());
            if name.as_encoded_bytes().starts_with(b".") || !may_hold_notes {
                continue;
            } else if metadata.is_symlink() {
                self.skipped.push((path, link_problem()));
            } else if name.to_str().is_none() {
                self.skip(&path, "its name is not UTF-8", "rename it");
            } else if is_folder {
                self.walk(tree, &path, now);
            } else {
                self.files.push((path, stamp(&metadata, now)));
            }
        }
    }

    fn skip(&mut self, path: &str, cause: &str, hint: &str) {
        self.skipped.push((path.into(), Problem::new(cause, hint)));
    }
}

/// This is most of what a hook pays for a large folder, so a second core takes half.
fn metadata_of(entries: &[DirEntry]) -> Vec<Option<Metadata>> {
    // A file may go while its folder is listed.
    let look = |part: &[DirEntry]| Vec::from_iter(part.iter().map(|file| file.metadata().ok()));
    if entries.len() < WORTH_A_THREAD {
        return look(entries);
    }
    let (first, second) = entries.split_at(entries.len() / 2);
    std::thread::scope(|scope| {
        let helper = std::thread::Builder::new().spawn_scoped(scope, || look(second));
        let mut all = look(first);
        all.extend(helper.ok().and_then(|done| done.join().ok()).unwrap_or_else(|| look(second)));
        all
    })
}

fn link_problem() -> Problem {
    Problem::new("it is a link, which is not followed", "put the text itself there")
}

fn stamp(metadata: &Metadata, now: SystemTime) -> Option<i64> {
    let modified = metadata.modified().ok()?;
    // A file system that keeps whole seconds may round to two.
    let is_coarse = modified.duration_since(SystemTime::UNIX_EPOCH).ok()?.subsec_nanos() == 0;
    let tick = Duration::from_millis(if is_coarse { 2000 } else { 20 });
    if now.duration_since(modified).is_ok_and(|age| age < tick) {
        return None;
    }
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = metadata.created().ok();
    Some(hash(&(READER, metadata.len(), modified, identity)))
}

/// Another build may hash differently, which costs one more reading of the files.
fn hash(value: &impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish().cast_signed()
}
