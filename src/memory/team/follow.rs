//! Keeping the store in step with the team's files in a checkout.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::index::{TeamIndex, digest_of};
use super::listing::Listing;
use super::note::TeamNote;
use crate::memory::store::{LOCK_TIMEOUT, SLICE, background};
use crate::memory::{MemoryId, Store};
use crate::project::ProjectId;

/// A file of more bytes waits for the smaller ones.
const LARGE_FILE: u64 = 8 * 1024;
/// A caller with less time than this takes large files only if they are this small together.
const SHORT_TIME: Duration = Duration::from_millis(200);
const FEW_BYTES: u64 = 64 * 1024;

/// How a file differs from the index.
enum FileChange {
    Written { stamp: Option<i64>, bytes: u64 },
    Deleted,
}

impl FileChange {
    /// The file's size, if it is a large one.
    fn large_size(&self) -> Option<u64> {
        match *self {
            FileChange::Written { bytes, .. } if bytes > LARGE_FILE => Some(bytes),
            _ => None,
        }
    }
}

impl TeamIndex {
    /// Opens only the files that have changed.
    pub fn open(store: &Rc<Store>, project: &ProjectId, tree: &Path) -> Result<TeamIndex> {
        let mut index = TeamIndex {
            store: store.clone(),
            project: project.clone(),
            tree: tree.into(),
            folder: Cell::default(),
            outdated: HashSet::new(),
            is_behind: false,
        };
        let listing = Listing::of(tree);
        let known = store.read(|| index.stored_folder())?;
        index.folder.set(known.map(|(folder, _)| folder));
        let is_same = |(_, stamp): (i64, Option<i64>)| stamp.is_some() && stamp == listing.stamp();
        if !known.map_or(listing.files.is_empty(), is_same) {
            (index.outdated, index.is_behind) = index.follow(&listing)?;
        }
        Ok(index)
    }

    /// Returns the memories that are outdated, and whether any change was left undone.
    fn follow(&self, listing: &Listing) -> Result<(HashSet<MemoryId>, bool)> {
        let changes = self.store.read(|| self.changes(listing))?;
        // A command works for half as long as it would wait for a lock. The next caller goes on.
        let deadline =
            self.store.deadline.get().unwrap_or(Instant::now() + self.store.patience()? / 2);
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let large = Vec::from_iter(changes.iter().filter_map(|(_, change)| change.large_size()));
        // One large file can outlast a hook that the model waits for.
        let skips_large = time_left() < SHORT_TIME && large.iter().sum::<u64>() > FEW_BYTES;
        let due = &changes[..changes.len() - if skips_large { large.len() } else { 0 }];
        let take = |done: usize| {
            let until = deadline.min(Instant::now() + SLICE);
            let done = done + self.take_changes(&due[done..], until)?;
            if done == changes.len() {
                // Another process may have added rows from an older listing.
                let sql = "UPDATE team_folders SET stamp = ?2
                           WHERE key = ?1 AND ?3 = (SELECT count(*) FROM team_files WHERE folder = ?1)";
                let (_, folder) = self.ensure_folder()?;
                self.store.run(sql, (folder, listing.stamp(), listing.files.len() as i64))?;
            }
            Ok(done)
        };
        let commits =
            || self.store.db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0));
        let mut done = 0;
        // Whatever stops this, the other memories are still served.
        let _ = self.store.waiting_at_most(LOCK_TIMEOUT.min(time_left() / 2), || {
            while !time_left().is_zero() && (done < due.len() || changes.is_empty()) {
                let before = commits()?;
                match self.store.write(|| take(done)) {
                    Ok(further) if further == due.len() => {
                        done = further;
                        break;
                    }
                    Ok(further) => done = further,
                    // A writer that keeps committing leaves gaps, so another try may get in.
                    Err(_) if commits()? != before => {}
                    Err(error) => return Err(error),
                }
                std::thread::sleep(SLICE / 8);
            }
            Ok(())
        });
        if skips_large {
            // If this fails, the end of a turn has more time for them.
            let _ = background::start(&self.store.env, Some(&self.tree));
        }
        let left = &changes[done..];
        self.store.read(|| {
            let folder = self.stored_folder()?.map(|(folder, _)| folder);
            let sql =
                "SELECT path, memory, digest FROM team_files WHERE folder = ?1 AND memory NOT NULL";
            let rows = self.store.rows::<(String, MemoryId, String)>(sql, [folder])?;
            let changed: HashSet<_> = left.iter().map(|(path, _)| path).collect();
            // With no time to look, a file that may have changed is left out.
            let is_same = |path: &str, digest: &str| {
                !time_left().is_zero()
                    && TeamNote::read(&self.tree, path).is_ok_and(|note| digest_of(&note) == digest)
            };
            let outdated = rows
                .iter()
                .filter(|(path, _, digest)| changed.contains(path) && !is_same(path, digest));
            let outdated = outdated.map(|&(_, memory, _)| memory).collect();
            self.folder.set(folder);
            Ok((outdated, !left.is_empty()))
        })
    }

    fn changes(&self, listing: &Listing) -> Result<Vec<(String, FileChange)>> {
        let sql = "SELECT path, stamp FROM team_files WHERE folder = ?1";
        let indexed: Vec<(String, Option<i64>)> = self.store.rows(sql, [self.folder.get()])?;
        let (mut indexed, mut changes) = (HashMap::<_, _>::from_iter(indexed), Vec::new());
        for (path, stamp) in &listing.files {
            if indexed.remove(path) != Some(*stamp) || stamp.is_none() {
                let bytes = self.tree.join(path).metadata().map_or(0, |file| file.len());
                changes.push((path.clone(), FileChange::Written { stamp: *stamp, bytes }));
            }
        }
        changes.sort_by_cached_key(|(path, change)| (change.large_size().is_some(), path.clone()));
        Ok(indexed.into_keys().map(|path| (path, FileChange::Deleted)).chain(changes).collect())
    }

    /// Takes one change, and more until the time is up. Returns how many.
    fn take_changes(&self, changes: &[(String, FileChange)], until: Instant) -> Result<usize> {
        let (_, folder) = self.ensure_folder()?;
        for (taken, (path, change)) in (1..).zip(changes) {
            match *change {
                FileChange::Written { stamp, .. } => {
                    self.index_file(path, stamp, None)?;
                }
                FileChange::Deleted => {
                    let old = self.store.unlist_team_file(folder, path)?;
                    self.store.release(old.map(|(id, _)| id), None)?;
                }
            }
            if Instant::now() >= until {
                return Ok(taken);
            }
        }
        Ok(changes.len())
    }

    /// The key and the stamp.
    fn stored_folder(&self) -> Result<Option<(i64, Option<i64>)>> {
        let sql = "SELECT key, stamp FROM team_folders
                   WHERE project = (SELECT key FROM projects WHERE id = ?1) AND tree = ?2";
        self.store.row(sql, (&self.project, self.tree.to_string_lossy()))
    }
}
