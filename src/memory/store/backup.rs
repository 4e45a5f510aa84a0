//! Whole copies of the store.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::Store;
use super::schema::MIGRATIONS;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::memory::write_copy;

impl Store {
    /// A copy in memory, on which a change can be tried out.
    pub fn in_memory_copy(env: &Env) -> Result<Store> {
        let real = Store::open_read_only(env)?;
        let mut db = Connection::open_in_memory()?;
        real.copy_into(&mut db)?;
        let copy = Store::new(env, db)?;
        copy.apply(MIGRATIONS)?;
        Ok(copy)
    }

    /// Writes a consistent copy, even while others write. The file appears whole or not at all.
    pub fn backup(&self, path: &Path) -> Result<()> {
        write_copy(&self.env, path, |file| self.copy_into(&mut Connection::open(file)?))
    }

    /// Keeps the store as the earlier release left it, in place of any older such copy.
    pub(super) fn back_up_before_upgrade(&self) -> Result<()> {
        let may_hold_erased_text =
            self.version()? == 1 || self.exists("SELECT 1 FROM chores", [])?;
        write_copy(&self.env, &self.upgrade_backup(), |file| {
            let mut copy = Connection::open(file)?;
            self.copy_into(&mut copy)?;
            if may_hold_erased_text {
                copy.execute_batch(
                    "INSERT INTO memory_terms (memory_terms) VALUES ('optimize');
                     INSERT INTO turn_terms (turn_terms) VALUES ('optimize');
                     VACUUM",
                )?;
            }
            // Closing would do this too, but would not report a full disk.
            Ok(copy.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(()))?)
        })
    }

    /// Deletes that copy, with the side files of anyone who has looked into it.
    pub(super) fn delete_upgrade_backup(&self) -> Result<()> {
        for suffix in ["", "-wal", "-shm"] {
            let path = fs::side_file(&self.upgrade_backup(), suffix);
            match fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                result => result.with_context(|| {
                    let cause = format!("cannot delete {}", self.env.show(&path));
                    Problem::new(cause, "delete it, since it holds what was erased")
                })?,
            }
        }
        Ok(())
    }

    fn upgrade_backup(&self) -> PathBuf {
        fs::side_file(&Store::path(&self.env), ".before-upgrade")
    }

    fn copy_into(&self, copy: &mut Connection) -> Result<()> {
        // All pages in one step are one snapshot.
        let step = Backup::new(&self.db, copy)?.step(-1)?;
        let shown = self.shown();
        ensure!(step == StepResult::Done, Problem::new(format!("{shown} is busy"), "try again"));
        Ok(())
    }
}
