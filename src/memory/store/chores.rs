//! Work that may take too long for one run: expiry, clearing deleted text out of the files, and
//! indexing anew after an upgrade. What is due stands in the table `chores` and is done in small
//! commits, so any run can carry on where another was cut off.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use strum::VariantArray;

use super::index::{MEMORIES, TURNS};
use super::{Store, background, explain, staging};
use crate::base::fs;
use crate::base::problem::Problem;

/// How many turns one commit takes, and how many bytes of their text.
const BATCH: usize = 1000;
const BATCH_BYTES: usize = 512 << 10;
/// How long one commit of memories takes. No more than this is lost to a hook's deadline.
pub const SLICE: Duration = Duration::from_millis(40);
/// The size, in bytes, up to which even a hook has time to rewrite the file.
const SMALL_STORE: i64 = 16 << 20;
/// Chores are not worth a long wait for another writer.
pub const LOCK_TIMEOUT: Duration = Duration::from_millis(200);

/// In the order in which they are done.
#[derive(Clone, Copy, PartialEq, VariantArray, strum::Display)]
#[strum(serialize_all = "title_case")]
pub enum Chore {
    DeleteBackup,
    IndexMemories,
    Expire,
    PurgeMemoryIndex,
    PurgeTurnIndex,
    IndexTurns,
    Vacuum,
    EmptyLog,
}

impl Chore {
    fn name(self) -> String {
        self.to_string().to_lowercase()
    }
}

/// A row of `chores`. Scheduling a chore again gives it a new id.
struct Due {
    chore: Chore,
    id: i64,
    position: i64,
}

impl Store {
    /// Does the chores that are due, for about as long as `budget`; `Duration::MAX` finishes them.
    /// With none due, it only reads.
    pub fn tidy(&self, budget: Duration) -> Result<()> {
        self.waiting_at_most(LOCK_TIMEOUT, || self.do_chores(budget))
    }

    /// A large store cannot be rewritten in parts, so a hook leaves that to a command.
    pub fn hand_on_vacuum(&self) -> Result<()> {
        if self.due(Chore::Vacuum)?.is_some() && self.next_chore(false)?.is_none() {
            background::start(&self.env, None)?;
        }
        Ok(())
    }

    /// As `tidy`, but it only indexes the memories that wait for that after an upgrade.
    pub fn finish_indexing(&self, budget: Duration) -> Result<()> {
        let start = Instant::now();
        while start.elapsed() < budget
            && let Some(due) = self.due(Chore::IndexMemories)?
        {
            self.waiting_at_most(Duration::ZERO, || self.advance(&due).map(drop))?;
        }
        Ok(())
    }

    fn due(&self, chore: Chore) -> Result<Option<Due>> {
        let sql = "SELECT id, position FROM chores WHERE name = ?1";
        Ok(self.row(sql, [chore.name()])?.map(|(id, position)| Due { chore, id, position }))
    }

    /// For work that can be left undone if another process is writing.
    pub(in crate::memory) fn waiting_at_most(
        &self,
        timeout: Duration,
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let usual = self.patience()?;
        self.db.busy_timeout(timeout)?;
        let result = work();
        self.db.busy_timeout(usual)?;
        result
    }

    /// How long this connection waits for a lock.
    pub(in crate::memory) fn patience(&self) -> Result<Duration> {
        let wait: u32 = self.db.pragma_query_value(None, "busy_timeout", |row| row.get(0))?;
        Ok(Duration::from_millis(wait.into()))
    }

    /// Clears what was erased out of the indexes, the free pages and the log.
    pub fn scrub(&self) -> Result<()> {
        self.do_chores(Duration::MAX)?;
        let cause =
            format!("another program is reading {}-wal, which holds the text", self.shown());
        let hint = "run any mnemo command once that has ended";
        ensure!(self.next_chore(true)?.is_none(), Problem::new(cause, hint));
        Ok(())
    }

    /// Call it in the transaction that makes the chores necessary.
    pub(in crate::memory) fn schedule(&self, chores: &[Chore]) -> Result<()> {
        // What has to leave an index has to leave the backup too.
        let erases = [Chore::PurgeMemoryIndex, Chore::PurgeTurnIndex];
        let backup = erases.iter().any(|purge| chores.contains(purge));
        for chore in chores.iter().chain(if backup { Some(&Chore::DeleteBackup) } else { None }) {
            self.run("REPLACE INTO chores (name) VALUES (?1)", [chore.name()])?;
        }
        Ok(())
    }

    fn do_chores(&self, budget: Duration) -> Result<()> {
        staging::remove_abandoned(&self.env);
        let start = Instant::now();
        let work = || {
            while start.elapsed() < budget
                && let Some(due) = self.next_chore(budget == Duration::MAX)?
            {
                let step = Instant::now();
                fs::step()?;
                if !self.advance(&due)? {
                    break;
                }
                // SQLite keeps no queue, so other writers get in only if there are gaps.
                std::thread::sleep((step.elapsed() / 5).min(Duration::from_millis(25)));
            }
            Ok(())
        };
        work().map_err(|error| explain(&self.env, error))
    }

    fn next_chore(&self, has_time: bool) -> Result<Option<Due>> {
        let sql = "SELECT name, id, position FROM chores";
        let rows = self.rows::<(String, i64, i64)>(sql, [])?;
        let find = |chore: Chore| {
            let &(_, id, position) = rows.iter().find(|row| row.0 == chore.name())?;
            Some(Due { chore, id, position })
        };
        // More deletions would make a purge that is under way start again.
        let is_expiring = find(Chore::Expire).or(find(Chore::PurgeTurnIndex)).is_some();
        if !is_expiring && self.expiry_is_due()? {
            self.schedule(&[Chore::Expire])?;
            return self.next_chore(has_time);
        }
        for due in Chore::VARIANTS.iter().copied().filter_map(find) {
            if due.chore != Chore::Vacuum || has_time || self.is_small()? {
                return Ok(Some(due));
            }
        }
        Ok(None)
    }

    /// Does one step. Returns false if a reader is in its way.
    fn advance(&self, due: &Due) -> Result<bool> {
        match due.chore {
            Chore::DeleteBackup => {
                self.delete_upgrade_backup()?;
                self.batch(due, || Ok(None))?;
            }
            Chore::IndexMemories => self.batch(due, || self.index_memories_after(due.position))?,
            Chore::IndexTurns => self.batch(due, || self.index_turns_after(due.position))?,
            Chore::Expire => self.batch(due, || self.expire())?,
            Chore::PurgeMemoryIndex => self.batch(due, || MEMORIES.purge(self, due.position))?,
            Chore::PurgeTurnIndex => self.batch(due, || TURNS.purge(self, due.position))?,
            Chore::Vacuum => {
                self.db.execute_batch("VACUUM")?;
                self.batch(due, || self.schedule(&[Chore::EmptyLog]).map(|()| None))?;
            }
            Chore::EmptyLog => {
                let sql = "PRAGMA wal_checkpoint(TRUNCATE)";
                let is_busy: bool = self.db.query_row(sql, [], |row| row.get(0))?;
                if is_busy {
                    return Ok(false);
                }
                self.batch(due, || Ok(None))?;
            }
        }
        Ok(true)
    }

    /// Commits some work together with the position that it returns, or `None` at the chore's end.
    fn batch(&self, due: &Due, work: impl FnOnce() -> Result<Option<i64>>) -> Result<()> {
        self.write(|| match work()? {
            Some(next) => self.run("UPDATE chores SET position = ?2 WHERE id = ?1", [due.id, next]),
            None => self.run("DELETE FROM chores WHERE id = ?1", [due.id]),
        })
    }

    /// How many of the first turns that meet a condition, in its order, one commit takes.
    pub(super) fn turns_in_a_batch(&self, condition: &str, value: i64) -> Result<i64> {
        let sql =
            format!("SELECT octet_length(content) FROM turns WHERE {condition} LIMIT {BATCH}");
        let (mut turns, mut bytes) = (0, 0);
        for size in self.values::<u32>(&sql, [value])? {
            if bytes < BATCH_BYTES {
                (turns, bytes) = (turns + 1, bytes + size as usize);
            }
        }
        Ok(turns)
    }

    fn index_memories_after(&self, mut id: i64) -> Result<Option<i64>> {
        let start = Instant::now();
        while let Some(next) = self.index_memory_after(id)? {
            if start.elapsed() >= SLICE {
                return Ok(Some(next));
            }
            id = next;
        }
        Ok(None)
    }

    fn expire(&self) -> Result<Option<i64>> {
        if self.delete_expired_batch()? {
            return Ok(Some(0));
        }
        self.schedule(&[Chore::PurgeTurnIndex, Chore::EmptyLog])?;
        // Freed pages are zeroed anyway, so a large store is spared the rewrite.
        if self.is_small()? {
            self.schedule(&[Chore::Vacuum])?;
        }
        Ok(None)
    }

    fn is_small(&self) -> Result<bool> {
        let number = |name| self.db.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
        let pages = number("page_count")? - number("freelist_count")?;
        Ok(pages * number("page_size")? <= SMALL_STORE)
    }

    /// For a write that can be left undone if another process is writing.
    pub(in crate::memory) fn write_if_free(&self, work: impl FnOnce() -> Result<()>) -> Result<()> {
        self.waiting_at_most(Duration::ZERO, || self.write(work))
    }
}
