//! A database as files on disk.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use serde_json::{Map, Value};

use crate::base::fs::side_file;
use crate::base::problem::Problem;

/// SQLite gives its side files the mode of the main one.
pub fn create_private(path: &Path) -> std::io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    match options.write(true).create_new(true).open(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        Err(_) if !path.is_file() => Err(std::io::Error::other("it is not a plain file")),
        _ => Ok(()),
    }
}

pub fn is_database(path: &Path) -> bool {
    let mut start = [0; 16];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite format 3\0"
}

/// Opens a database, with the commits in its log. A plain read-only connection would leave side
/// files behind.
pub fn read_only(path: &Path) -> Result<Connection> {
    let shown = path.display();
    ensure!(path.is_file(), Problem::new(format!("{shown} is not a plain file"), "move it aside"));
    let path = dunce::canonicalize(path)?;
    // Writers create and delete the side files, so the way that was right may not be a moment later.
    for _ in 0..20 {
        match try_read_only(&path) {
            Ok(db) => return Ok(db),
            Err(_) => std::thread::sleep(Duration::from_millis(5)),
        }
    }
    try_read_only(&path)
}

/// As `read_only`, for another program's database, beside which not even an index of its log is made.
pub fn read_foreign(path: &Path) -> Result<Connection> {
    let path = &dunce::canonicalize(path)?;
    if !side_file(path, "-wal").exists() || side_file(path, "-shm").exists() {
        return read_only(path);
    }
    // With no index, no one has it open. Without locks and shared memory, SQLite keeps one in memory.
    let vfs = if cfg!(windows) { "win32-none" } else { "unix-none" };
    let db = Connection::open_with_flags_and_vfs(path, OpenFlags::SQLITE_OPEN_READ_ONLY, vfs)?;
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    db.pragma_update(None, "locking_mode", "exclusive")?;
    Ok(db)
}

/// Visits a table's rows by column name, since releases differ in both. A missing table has none.
pub fn each_row(
    db: &Connection,
    table: &str,
    mut visit: impl FnMut(Map<String, Value>) -> Result<()>,
) -> Result<()> {
    if !db.table_exists(None, table)? {
        return Ok(());
    }
    let mut query = db.prepare(&format!("SELECT * FROM {table}"))?;
    let columns: Vec<String> = query.column_names().map(String::from).collect();
    let mut rows = query.query([])?;
    while let Some(row) = rows.next()? {
        let mut object = Map::new();
        for (index, column) in columns.iter().enumerate() {
            let value = match row.get_ref(index)? {
                ValueRef::Integer(number) => number.into(),
                ValueRef::Text(text) => String::from_utf8_lossy(text).into(),
                _ => Value::Null,
            };
            object.insert(column.clone(), value);
        }
        visit(object)?;
    }
    Ok(())
}

fn try_read_only(path: &Path) -> Result<Connection> {
    let mode = match ["-wal", "-shm"].map(|suffix| side_file(path, suffix).exists()) {
        [false, _] => "immutable=1",
        [true, true] => "readonly_shm=1",
        [true, false] => "mode=ro",
    };
    let escaped = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    let db = Connection::open_with_flags(format!("file:{escaped}?{mode}"), flags)?;
    // The first read takes the lock that keeps the side files in place.
    db.pragma_query(None, "user_version", |_| Ok(()))?;
    Ok(db)
}
