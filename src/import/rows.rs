//! A session's rows as bytes, one at a time, from a file or a database.

use std::io::{BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use rusqlite::types::ValueRef;

use crate::agent::payload::PAYLOAD_LIMIT;
use crate::agent::spec::Transcripts;
use crate::base::{fs, text};
use crate::edit::config_file::FILE_LIMIT;
use crate::session::transcript;

/// Of a line that is larger than a payload may be, `visit` sees only the start.
pub fn of_file(
    path: &Path,
    format: &Transcripts,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<()> {
    if let Some(list) = &format.list
        && path.extension().is_some_and(|extension| extension == "json")
    {
        return of_document(path, list, visit);
    }
    let mut lines = BufReader::with_capacity(1 << 16, transcript::open(path)?);
    let mut line = Vec::new();
    while lines.by_ref().take(PAYLOAD_LIMIT + 1).read_until(b'\n', &mut line)? > 0 {
        if line.len() as u64 > PAYLOAD_LIMIT && !line.ends_with(b"\n") {
            lines.skip_until(b'\n')?;
        }
        if !line.trim_ascii().is_empty() && visit(&line).is_break() {
            break;
        }
        line.clear();
    }
    Ok(())
}

/// The document without its list is the first row.
fn of_document(
    path: &Path,
    list: &str,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<()> {
    let bytes = fs::read(path, FILE_LIMIT)?.unwrap_or_default();
    let mut document: serde_json::Value = serde_json::from_slice(text::without_bom(&bytes))?;
    let list = document.pointer_mut(list).map(serde_json::Value::take).unwrap_or_default();
    let mut rows = std::iter::once(&document).chain(list.as_array().into_iter().flatten());
    let _ = rows.try_for_each(|row| visit(row.to_string().as_bytes()));
    Ok(())
}

pub fn of_query(
    db: &Connection,
    query: &str,
    session: &str,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> Result<()> {
    let mut statement = db.prepare_cached(query)?;
    let mut rows = statement.query([session])?;
    while let Some(row) = rows.next()? {
        let bytes = match row.get_ref(0)? {
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => bytes,
            _ => b"",
        };
        if visit(bytes).is_break() {
            break;
        }
    }
    Ok(())
}
