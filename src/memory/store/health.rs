//! The store's condition, found out without changing it.

use std::fs::Permissions;

use anyhow::{Context, Result, ensure};

use super::{Store, explain};
use crate::base::env::Env;
use crate::base::fs::side_file;
use crate::base::problem::Problem;
use crate::base::text;

#[derive(Debug, Default)]
pub struct Health {
    /// Why it cannot be used: damage, or another release's schema.
    pub fault: Option<Problem>,
    pub version: usize,
    /// On disk, with its log.
    pub bytes: u64,
    /// No other user may read the file.
    pub private: bool,
    /// Live memories, in all projects.
    pub memories: usize,
}

impl Health {
    /// `None` if there is no store yet.
    pub fn check(env: &Env) -> Option<Health> {
        let path = Store::path(env);
        let file = path.metadata().ok()?;
        let log = side_file(&path, "-wal").metadata().map_or(0, |log| log.len());
        let mut health = Health { bytes: file.len() + log, private: true, ..Health::default() };
        #[cfg(unix)]
        {
            health.private = std::os::unix::fs::MetadataExt::mode(&file) & 0o077 == 0;
        }
        // This read holds no lock, so a write that overtakes it can look like damage.
        let result = health.examine(env).or_else(|_| health.examine(env));
        health.fault =
            result.err().map(|error| Problem::of(&explain(env, error), "restore a backup"));
        Some(health)
    }

    /// Lets this user read and write the store's files, and no one else.
    pub fn restrict(env: &Env) -> Result<()> {
        for path in ["", "-wal", "-shm"].map(|suffix| side_file(&Store::path(env), suffix)) {
            if let Some(file) = path.metadata().ok().filter(|file| file.is_file()) {
                std::fs::set_permissions(&path, private(file.permissions()))
                    .with_context(|| format!("cannot set the mode of {}", env.show(&path)))?;
            }
        }
        Ok(())
    }

    fn examine(&mut self, env: &Env) -> Result<()> {
        let Some(store) = Store::peek(env)? else { return Ok(()) };
        self.version = store.version()?;
        if self.bytes == 0 {
            return Ok(());
        }
        store.view_as_current()?;
        let verdict: String = store.db.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
        let cause = format!("{} is damaged ({})", store.shown(), text::one_line(&verdict));
        let hint = "restore a backup or move it aside to start afresh";
        ensure!(verdict == "ok", Problem::new(cause, hint));
        let live: u32 = store.value("SELECT sum(live) FROM projects", [])?.unwrap_or(0);
        self.memories = live as usize;
        Ok(())
    }
}

/// Readable and writable for this user, and on Unix for no one else.
#[allow(clippy::permissions_set_readonly_false, reason = "the mode narrows it again")]
fn private(mut permissions: Permissions) -> Permissions {
    permissions.set_readonly(false);
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, 0o600);
    permissions
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::env::Os;
    use crate::memory::{Memory, MemoryKind, Origin, Time};

    #[test]
    fn damage_past_the_header_is_found() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::bare(Os::Linux, home.path());
        assert!(Health::check(&env).is_none());
        let blank = Memory::blank(None, MemoryKind::Saved, Time(0), Origin::person());
        Store::open(&env).unwrap().put(&blank).unwrap();
        let health = Health::check(&env).unwrap();
        assert_eq!((health.fault, health.memories, health.private), (None, 1, true));

        let mut bytes = std::fs::read(Store::path(&env)).unwrap();
        bytes[4096..8192].fill(7);
        std::fs::write(Store::path(&env), bytes).unwrap();
        assert!(Health::check(&env).unwrap().fault.unwrap().cause.contains("damaged"));
    }
}
