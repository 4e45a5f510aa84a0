//! A session's rows as bytes, one at a time, from a file or a database. Each `visit` returns
//! whether to go on.

use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;

use crate::agent::payload::PAYLOAD_LIMIT;
use crate::agent::spec::Transcripts;
use crate::base::{fs, text};
use crate::edit::config_file::FILE_LIMIT;
use crate::session::transcript;

/// Of a line that is larger than a payload may be, `visit` sees only the start.
pub fn of_file(
    path: &Path,
    format: &Transcripts,
    mut visit: impl FnMut(&[u8]) -> bool,
) -> Result<()> {
    if let Some(list) = &format.list
        && path.extension().is_some_and(|extension| extension == "json")
    {
        let bytes = fs::read(path, FILE_LIMIT)?.unwrap_or_default();
        let mut document: serde_json::Value = serde_json::from_str(&text::decode(&bytes)?)?;
        let list = document.pointer_mut(list).map(serde_json::Value::take).unwrap_or_default();
        // The document without its list is the first row.
        let mut rows = [&document].into_iter().chain(list.as_array().into_iter().flatten());
        rows.all(|row| visit(row.to_string().as_bytes()));
        return Ok(());
    }
    let mut lines = BufReader::with_capacity(1 << 16, transcript::open(path)?);
    let mut line = Vec::new();
    while lines.by_ref().take(PAYLOAD_LIMIT + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 > PAYLOAD_LIMIT && !line.ends_with(b"\n") {
            lines.skip_until(b'\n')?;
        }
        if !line.trim_ascii().is_empty() && !visit(&line) {
            break;
        }
        line.clear();
    }
    Ok(())
}

pub fn of_query(
    db: &Connection,
    query: &str,
    session: &str,
    mut visit: impl FnMut(&[u8]) -> bool,
) -> Result<()> {
    let mut statement = db.prepare_cached(query)?;
    let mut rows = statement.query([session])?;
    while let Some(row) = rows.next()? {
        // A row that is no text counts as unreadable.
        if !visit(row.get_ref(0)?.as_bytes().unwrap_or_default()) {
            break;
        }
    }
    Ok(())
}
