//! The schema's versions, and moving from one to the next.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode};

use super::Store;
use crate::base::fs::Lock;
use crate::base::problem::Problem;

pub(super) const MIGRATIONS: &[&str] = &[
    include_str!("migrations/1.sql"),
    include_str!("migrations/2.sql"),
    include_str!("migrations/3.sql"),
];
pub(super) const VERSION: usize = MIGRATIONS.len();

impl Store {
    /// 0 for an empty database.
    pub(super) fn version(&self) -> Result<usize> {
        self.read(|| {
            let version: u32 =
                self.db.pragma_query_value(None, "user_version", |row| row.get(0))?;
            if version == 0 && self.exists("SELECT 1 FROM sqlite_schema", [])? {
                let cause = format!("{} is another program's database", self.shown());
                bail!(Problem::new(cause, "move it aside (`mnemo import` reads the Go mnemo's)"));
            }
            Ok(version as usize)
        })
    }

    pub(super) fn require_current(&self) -> Result<()> {
        let (version, file) = (self.version()?, self.shown());
        let cause = || format!("{file} was written by a newer mnemo");
        ensure!(version <= VERSION, Problem::new(cause(), "upgrade this one"));
        let cause = || format!("{file} is from an older mnemo");
        ensure!(version == VERSION, Problem::new(cause(), "run `mnemo projects` once"));
        Ok(())
    }

    pub(super) fn migrate(&self, migrations: &[&str], timeout: Duration) -> Result<()> {
        // SQLite does not wait its turn when two processes switch to WAL at once.
        let _lock =
            Lock::acquire(&self.env.data_dir.join("memory.lock"), timeout).with_context(|| {
                Problem::new(format!("cannot prepare {}", self.shown()), "try again")
            })?;
        match self.version()? {
            version if version >= migrations.len() => return Ok(()),
            0 => self.switch_to_wal(timeout)?,
            _ => self.back_up_before_upgrade()?,
        }
        if (1..3).contains(&self.version()?) {
            // The hooks of those versions kept a bad payload's words. Mostly there is no such file.
            let _ = std::fs::remove_file(self.env.data_dir.join("hooks/last-bad-payload.txt"));
        }
        self.apply(migrations)
    }

    /// The switch fails at once where a statement would wait for another program's lock.
    fn switch_to_wal(&self, timeout: Duration) -> rusqlite::Result<()> {
        let start = Instant::now();
        loop {
            match self.db.pragma_update(None, "journal_mode", "wal") {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && start.elapsed() < timeout =>
                {
                    std::thread::sleep(Duration::from_millis(5));
                }
                result => return result,
            }
        }
    }

    pub(super) fn apply(&self, migrations: &[&str]) -> Result<()> {
        self.write(|| {
            for migration in migrations.iter().skip(self.version()?) {
                self.db.execute_batch(migration)?;
            }
            Ok(self.db.pragma_update(None, "user_version", migrations.len() as i64)?)
        })
    }

    /// Makes an older store that may not be written look current to this connection. A temporary
    /// view stands in for each table that is missing or lacks a column.
    pub(super) fn view_as_current(&self) -> Result<()> {
        if self.version()? >= VERSION {
            return self.require_current();
        }
        let current = Connection::open_in_memory()?;
        current.execute_batch(&MIGRATIONS.concat())?;
        self.db.pragma_update(None, "temp_store", "memory")?;
        let stored = columns(&self.db)?;
        for (table, wanted) in columns(&current)? {
            let held = stored.get(&table);
            let missing =
                wanted.iter().filter(|column| held.is_none_or(|has| !has.contains(column)));
            let missing = missing.map(String::as_str).collect::<Vec<_>>().join(", ");
            let query = match held {
                _ if missing.is_empty() => continue,
                Some(_) => format!("SELECT *, {missing} FROM main.{table}"),
                None => format!("SELECT {missing} WHERE false"),
            };
            self.db.execute_batch(&format!("CREATE TEMP VIEW {table} AS {query}"))?;
        }
        Ok(())
    }
}

/// Each table's columns, as `DEFAULT AS "name"`.
fn columns(db: &Connection) -> Result<BTreeMap<String, Vec<String>>> {
    let mut query = db.prepare(
        r#"SELECT t.name, ifnull(c.dflt_value, 'NULL') || ' AS "' || c.name || '"'
           FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'"#,
    )?;
    let mut tables = BTreeMap::<_, Vec<_>>::new();
    for row in query.query_map([], |row| <(String, String)>::try_from(row))? {
        let (table, column) = row?;
        tables.entry(table).or_default().push(column);
    }
    Ok(tables)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::env::{Env, Os};

    #[test]
    fn a_failed_migration_changes_nothing() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(&Env::bare(Os::Linux, home.path())).unwrap();
        store.ensure_name(&"shop".into(), "Shop").unwrap();

        let broken = [MIGRATIONS, &["DELETE FROM projects; nonsense"]].concat();
        assert!(store.migrate(&broken, Duration::ZERO).is_err());
        assert_eq!((store.version().unwrap(), store.projects().unwrap().len()), (VERSION, 1));
    }
}
