//! Keeping the store in step with the team's files in a checkout, and which of them it sees.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::listing::Listing;
use super::note::TeamNote;
use super::rows::digest_of;
use crate::memory::Store;
use crate::memory::store::background;
use crate::memory::store::chores::{LOCK_TIMEOUT, SLICE};

/// A file of more bytes waits for the smaller ones.
const LARGE_FILE: u64 = 8 * 1024;
/// A caller with less time than this takes large files only if they are this small together.
const SHORT_TIME: Duration = Duration::from_millis(200);
const FEW_BYTES: u64 = 64 * 1024;

/// Which of the team's memories a checkout sees.
#[derive(Default)]
pub struct TeamView {
    /// The checkout's key, once it has had such files.
    pub folder: Cell<Option<i64>>,
    /// The memories whose files have changed, and which a busy or read-only store could not follow.
    outdated: HashSet<i64>,
    /// Whether any change was left undone.
    pub is_behind: bool,
}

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

impl Store {
    /// Opens only the files that have changed.
    pub(in crate::memory) fn follow_team(&self, project: &str, tree: &Path) -> Result<TeamView> {
        let listing = Listing::of(tree);
        let known = self.read(|| self.team_folder(project, tree))?;
        let folder = known.map(|(folder, _)| folder);
        let is_same = |(_, stamp): (i64, Option<i64>)| stamp.is_some() && stamp == listing.stamp();
        if known.map_or(listing.files.is_empty(), is_same) {
            return Ok(TeamView { folder: folder.into(), ..TeamView::default() });
        }
        let changes = self.read(|| self.team_changes(folder, tree, &listing))?;
        // A command works for half as long as it would wait for a lock. The next caller goes on.
        let deadline = self.deadline.get().unwrap_or(Instant::now() + self.patience()? / 2);
        let time_left = || deadline.saturating_duration_since(Instant::now());
        let large = Vec::from_iter(changes.iter().filter_map(|(_, change)| change.large_size()));
        // One large file can outlast a hook that the model waits for.
        let skips_large = time_left() < SHORT_TIME && large.iter().sum::<u64>() > FEW_BYTES;
        let due = &changes[..changes.len() - if skips_large { large.len() } else { 0 }];
        let take = |done: usize| {
            let until = deadline.min(Instant::now() + SLICE);
            let done = done + self.take_team_changes(project, tree, &due[done..], until)?;
            if done == changes.len() {
                // Another process may have added rows from an older listing.
                let sql = "UPDATE team_folders SET stamp = ?2
                           WHERE key = ?1 AND ?3 = (SELECT count(*) FROM team_files WHERE folder = ?1)";
                let (_, folder) = self.ensure_team_folder(project, tree)?;
                self.run(sql, (folder, listing.stamp(), listing.files.len() as i64))?;
            }
            Ok(done)
        };
        let commits =
            || self.db.pragma_query_value(None, "data_version", |row| row.get::<_, i64>(0));
        let mut done = 0;
        // Whatever stops this, the other memories are still served.
        let _ = self.waiting_at_most(LOCK_TIMEOUT.min(time_left() / 2), || {
            while !time_left().is_zero() && (done < due.len() || changes.is_empty()) {
                let before = commits()?;
                match self.write(|| take(done)) {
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
            let _ = background::start(&self.env, Some(tree));
        }
        let left = &changes[done..];
        self.read(|| {
            let folder = self.team_folder(project, tree)?.map(|(folder, _)| folder);
            let sql =
                "SELECT path, memory, digest FROM team_files WHERE folder = ?1 AND memory NOT NULL";
            let rows = self.all(sql, [folder], |row| <(String, i64, String)>::try_from(row))?;
            let changed: HashSet<_> = left.iter().map(|(path, _)| path).collect();
            // With no time to look, a file that may have changed is left out.
            let is_same = |path: &str, digest: &str| {
                !time_left().is_zero()
                    && TeamNote::read(tree, path).is_ok_and(|note| digest_of(&note) == digest)
            };
            let outdated = rows
                .iter()
                .filter(|(path, _, digest)| changed.contains(path) && !is_same(path, digest));
            let outdated = outdated.map(|&(_, memory, _)| memory).collect();
            Ok(TeamView { folder: folder.into(), outdated, is_behind: !left.is_empty() })
        })
    }

    /// Forgets the checkouts that were deleted, so that what only they held can be restored. A
    /// busy or read-only store leaves that to the next caller.
    pub fn drop_gone_checkouts(&self, project: &str) -> Result<()> {
        let has_time = || self.deadline.get().is_none_or(|deadline| Instant::now() < deadline);
        let sql = "SELECT f.key, tree FROM team_folders f CROSS JOIN projects p ON p.key = project
                   WHERE p.id = ?1";
        for (folder, tree) in self.all(sql, [project], |row| <(i64, String)>::try_from(row))? {
            let mut is_due = Path::new(&tree).try_exists().is_ok_and(|exists| !exists);
            while is_due && has_time() {
                let start = Instant::now();
                let slice = || {
                    while is_due && start.elapsed() < SLICE {
                        is_due = self.drop_a_file_of(folder)?;
                    }
                    Ok(())
                };
                if self.waiting_at_most(Duration::ZERO, || self.write(slice)).is_err() {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// For a command that may change no file: this store, or a copy that has followed the team's files.
    pub fn with_team_files(self, project: &str) -> Result<Store> {
        let Some(checkout) = self.checkout_of(Some(project)).filter(|it| it.team.is_behind) else {
            return Ok(self);
        };
        let copy = Store::in_memory_copy(&self.env)?;
        copy.enter(project, &checkout.place, std::slice::from_ref(&self.env.cwd))?;
        Ok(copy)
    }

    /// The path of a memory's file in this checkout, if it has one here.
    pub(in crate::memory) fn team_file(&self, view: &TeamView, id: i64) -> Result<Option<String>> {
        let sql = "SELECT path FROM team_files WHERE memory = ?1 AND folder = ?2";
        let path = self.first(sql, (id, view.folder.get()), |row| row.get(0))?;
        Ok(path.filter(|_| !view.outdated.contains(&id)))
    }

    /// The team's memories in this checkout, with their files' paths.
    pub(in crate::memory) fn team_files(&self, view: &TeamView) -> Result<Vec<(i64, String)>> {
        let sql = "SELECT memory, path FROM team_files WHERE folder = ?1 AND memory NOT NULL";
        self.all(sql, [view.folder.get()], |row| row.try_into())
    }

    pub(in crate::memory) fn has_team_folder(&self, project: &str) -> bool {
        self.checkout_of(Some(project)).is_some_and(|it| it.team.folder.get().is_some())
    }

    /// How many of the team's memories the entered checkout has.
    pub(in crate::memory) fn count_team(&self, project: &str) -> Result<usize> {
        let Some(checkout) = self.checkout_of(Some(project)) else { return Ok(0) };
        let Some(folder) = checkout.team.folder.get() else { return Ok(0) };
        let sql = "SELECT count(memory) FROM team_files WHERE folder = ?1";
        let count = self.read(|| self.first(sql, [folder], |row| row.get::<_, u32>(0)))?;
        Ok((count.unwrap_or(0) as usize).saturating_sub(checkout.team.outdated.len()))
    }

    fn team_changes(
        &self,
        folder: Option<i64>,
        tree: &Path,
        listing: &Listing,
    ) -> Result<Vec<(String, FileChange)>> {
        let sql = "SELECT path, stamp FROM team_files WHERE folder = ?1";
        let indexed = self.all(sql, [folder], |row| <(String, Option<i64>)>::try_from(row))?;
        let (mut indexed, mut changes) = (HashMap::<_, _>::from_iter(indexed), Vec::new());
        for (path, stamp) in &listing.files {
            if indexed.remove(path) != Some(*stamp) || stamp.is_none() {
                let bytes = tree.join(path).metadata().map_or(0, |file| file.len());
                changes.push((path.clone(), FileChange::Written { stamp: *stamp, bytes }));
            }
        }
        changes.sort_by_cached_key(|(path, change)| (change.large_size().is_some(), path.clone()));
        Ok(indexed.into_keys().map(|path| (path, FileChange::Deleted)).chain(changes).collect())
    }

    /// Takes one change, and more until the time is up. Returns how many.
    fn take_team_changes(
        &self,
        project: &str,
        tree: &Path,
        changes: &[(String, FileChange)],
        until: Instant,
    ) -> Result<usize> {
        let (_, folder) = self.ensure_team_folder(project, tree)?;
        for (taken, (path, change)) in (1..).zip(changes) {
            match *change {
                FileChange::Written { stamp, .. } => {
                    self.index_team_file(project, tree, path, stamp, None)?;
                }
                FileChange::Deleted => {
                    self.release(self.unlist_team_file(folder, path)?.map(|row| row.memory), None)?;
                }
            }
            if Instant::now() >= until {
                return Ok(taken);
            }
        }
        Ok(changes.len())
    }

    /// The key and the stamp.
    fn team_folder(&self, project: &str, tree: &Path) -> Result<Option<(i64, Option<i64>)>> {
        let sql = "SELECT key, stamp FROM team_folders
                   WHERE project = (SELECT key FROM projects WHERE id = ?1) AND tree = ?2";
        self.first(sql, (project, tree.to_string_lossy()), |row| row.try_into())
    }
}
