//! `memory.db`: the connection, the schema, transactions and rows. It knows no checkout.

pub mod background;
mod backup;
mod chores;
mod erased;
pub mod file;
pub mod health;
mod index;
pub mod projects;
mod rows;
mod schema;
pub mod sessions;
pub mod staging;
pub mod terms;
mod topics;
pub mod types;
mod versions;

use std::cell::Cell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rusqlite::config::DbConfig;
use rusqlite::types::FromSql;
use rusqlite::{
    Connection, ErrorCode, OpenFlags, OptionalExtension, Params, Row, Transaction,
    TransactionBehavior,
};

use crate::base::env::Env;
use crate::base::fs::{self, MB, side_file};
use crate::base::problem::Problem;
pub(super) use background::time_left;
pub(super) use chores::{Chore, LOCK_TIMEOUT, SLICE};
use file::{create_private, read_only};
pub(super) use index::{Index, MEMORIES, PROMINENT, TURNS};
pub(super) use projects::PERSONAL;
pub(super) use rows::{digest, folder_entry, heading};
use schema::{MIGRATIONS, VERSION};
pub(super) use sessions::turn::ERASED_DIGITS;
pub(super) use sessions::withheld::DISTINCTIVE;
pub(super) use terms::{each_word, openings, root, stem};
pub(super) use types::LONG_TEXT;
pub(super) use types::anchor::{MOST_FILES, is_plain_path, is_within};
pub(super) use types::changes::{MemoryField, Stamp, lists_text_changes, revised};
use types::time::Time;
pub(super) use versions::earlier_version;

const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// In pages. A short run reads most of them once, and fresh memory for each costs more than the read.
const SMALL_CACHE: i64 = 20;
/// The size up to which a hook has time to back the store up and migrate it.
const QUICK_UPGRADE: u64 = 2 * MB;

pub trait Tuple: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error> {}
impl<T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error>> Tuple for T {}

pub struct Store {
    pub(super) db: Connection,
    pub(super) env: Env,
    /// When a hook must stop catching up with a checkout. Other callers have none.
    pub(super) deadline: Cell<Option<Instant>>,
}

impl Store {
    pub(super) fn new(env: &Env, db: Connection) -> Result<Store> {
        // Without this, SQLite compiles a cached statement again whenever its values change.
        db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        // Deleted text is overwritten, not only marked as free.
        db.pragma_update(None, "secure_delete", true)?;
        db.set_prepared_statement_cache_capacity(64);
        Ok(Store { db, env: env.clone(), deadline: Cell::default() })
    }

    pub fn path(env: &Env) -> PathBuf {
        env.data_dir.join("memory.db")
    }

    /// For a person's command: creates what is missing, and migrates.
    pub fn open(env: &Env) -> Result<Store> {
        env.create_data_dir()?;
        Store::connect(env)
    }

    /// For a person's command that only reads: it creates no store, and works where it may not
    /// write, as in an agent's sandbox.
    pub fn open_to_read(env: &Env) -> Result<Store> {
        if !Store::path(env).exists() {
            return Store::in_memory(env);
        }
        match Store::connect(env) {
            Ok(store) => store.cache_pages(SMALL_CACHE).map(|()| store),
            Err(error) => Store::open_read_only(env).or(Err(error)),
        }
    }

    /// For a hook. It creates no folder, and waits at most this long for each lock.
    pub fn open_for_hook(env: &Env, timeout: Duration) -> Result<Store> {
        let store = Store::attach(env, timeout)?;
        let size =
            |suffix| side_file(&Store::path(env), suffix).metadata().map_or(0, |file| file.len());
        let version = store.version()?;
        if version < VERSION && size("") + size("-wal") > QUICK_UPGRADE {
            background::start(env, None)?;
            let cause = format!("{} is being backed up and upgraded", store.shown());
            bail!(Problem::new(cause, "what is said meanwhile is stored afterwards"));
        }
        store.upgrade(version, timeout)?;
        store.cache_pages(SMALL_CACHE)?;
        // A hook closes the store at once, which syncs what it wrote.
        store.db.pragma_update(None, "synchronous", "normal")?;
        Ok(store)
    }

    /// Creates and changes no file. Where there is no store yet, this is an empty one.
    pub fn open_read_only(env: &Env) -> Result<Store> {
        let open = || match Store::peek(env)? {
            Some(store) if store.version()? > 0 => store.view_as_current().map(|()| store),
            _ => Store::in_memory(env),
        };
        open().map_err(|error| explain(env, error))
    }

    /// The file as it is, whatever its version.
    pub(super) fn peek(env: &Env) -> Result<Option<Store>> {
        let path = Store::path(env);
        if path.exists() { Store::new(env, read_only(&path)?).map(Some) } else { Ok(None) }
    }

    fn in_memory(env: &Env) -> Result<Store> {
        let store = Store::new(env, Connection::open_in_memory()?)?;
        store.apply(MIGRATIONS)?;
        Ok(store)
    }

    /// As `open`, but it creates no folder.
    pub fn connect(env: &Env) -> Result<Store> {
        let store = Store::attach(env, BUSY_TIMEOUT)?;
        store.upgrade(store.version()?, BUSY_TIMEOUT)?;
        Ok(store)
    }

    fn upgrade(&self, version: usize, timeout: Duration) -> Result<()> {
        if version < VERSION {
            self.migrate(MIGRATIONS, timeout).map_err(|error| explain(&self.env, error))?;
        }
        if version == VERSION { Ok(()) } else { self.require_current() }
    }

    /// Opens the file for writing, whatever its version.
    fn attach(env: &Env, timeout: Duration) -> Result<Store> {
        let path = Store::path(env);
        create_private(&path).with_context(|| {
            let cause = format!("cannot open {}", env.show(&path));
            Problem::new(cause, "check its folder's permissions")
        })?;
        let open = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            let store = Store::new(env, Connection::open_with_flags(&path, flags)?)?;
            store.db.busy_timeout(timeout)?;
            Ok(store)
        };
        open().map_err(|error| explain(env, error))
    }

    /// How many of the file's pages this connection keeps in memory.
    pub(super) fn cache_pages(&self, pages: i64) -> Result<()> {
        let set = self.db.pragma_update(None, "cache_size", pages);
        set.map_err(|error| explain(&self.env, error.into()))
    }

    /// Does all of `work` or none of it. Calls nest, so several writes can share one commit.
    pub(super) fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Immediate, work)
    }

    /// Gives `work` one snapshot.
    pub(super) fn read<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction(TransactionBehavior::Deferred, work)
    }

    fn transaction<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        if !self.db.is_autocommit() {
            return work();
        }
        let run = || {
            let transaction = Transaction::new_unchecked(&self.db, behavior)?;
            let value = work()?;
            transaction.commit()?;
            Ok(value)
        };
        run().map_err(|error| explain(&self.env, error))
    }

    pub(super) fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        Ok(self.db.prepare_cached(sql)?.execute(params).map(drop)?)
    }

    pub(super) fn exists(&self, sql: &str, params: impl Params) -> Result<bool> {
        Ok(self.db.prepare_cached(sql)?.exists(params)?)
    }

    /// The first row's first column.
    pub(super) fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params)?.map(|(value,)| value))
    }

    pub(super) fn values<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.get(0))
    }

    pub(super) fn row<T: Tuple>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.db.prepare_cached(sql)?.query_row(params, |row| row.try_into()).optional()?)
    }

    pub(super) fn rows<T: Tuple>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.try_into())
    }

    pub(super) fn all<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        Ok(self.db.prepare_cached(sql)?.query_map(params, read)?.collect::<Result<_, _>>()?)
    }

    pub fn now(&self) -> Time {
        Time(self.env.now())
    }

    pub(super) fn shown(&self) -> String {
        self.env.show(&Store::path(&self.env))
    }

    /// False where it was opened for a dry run.
    pub(super) fn keeps_changes(&self) -> Result<bool> {
        Ok(self.db.path() != Some("") && !self.db.is_readonly("main")?)
    }
}

/// Gives an error of SQLite's the file's name and a next step.
pub(super) fn explain(env: &Env, error: anyhow::Error) -> anyhow::Error {
    let Some(cause) = error.downcast_ref::<rusqlite::Error>() else { return error };
    let step = match cause.sqlite_error_code() {
        Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => "try again in a moment",
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            "it is damaged, so restore a backup or move it aside to start afresh"
        }
        Some(ErrorCode::DiskFull) => "free some disk space",
        _ if fs::try_writing(&env.data_dir).is_err_and(|error| fs::is_full(&error)) => {
            "free some disk space"
        }
        _ => "check its permissions, and run `mnemo doctor`",
    };
    Problem::new(format!("cannot use {}: {cause}", env.show(&Store::path(env))), step).into()
}
