//! Looking one path up in git's index. The index is sorted, so reading stops where the path would
//! stand, and mnemo's paths stand near the start. git and git2 load all of it.

use std::io::{self, BufRead, ErrorKind, Read};
use std::path::Path;

use super::binary::{self, FIELD_LIMIT, array};
use super::layout::GitDirs;

/// The path's mode, at whatever stage of a merge. An error means that only git can tell.
pub fn mode_of(dirs: &GitDirs, path: &[u8]) -> io::Result<Option<u32>> {
    let hash_length = dirs.hash_length();
    if let Some(mode) = scan(&dirs.own.join("index"), hash_length, path)? {
        return Ok(Some(mode));
    }
    // A split index keeps most entries in a shared one, and may have struck them out since.
    for entry in dirs.own.read_dir()?.flatten() {
        let is_shared = entry.file_name().as_encoded_bytes().starts_with(b"sharedindex.");
        if is_shared && scan(&entry.path(), hash_length, path)?.is_some() {
            return Err(ErrorKind::Unsupported.into());
        }
    }
    Ok(None)
}

/// The files that a sparse checkout leaves off the disk, sorted. A folder, which ends in `/`, may
/// stand for all below it.
pub fn left_out(dirs: &GitDirs) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    if dirs.own.join("info/sparse-checkout").exists() {
        each_entry(&dirs.own.join("index"), dirs.hash_length(), |entry| {
            if entry.is_left_out {
                paths.push(String::from_utf8_lossy(entry.name).into());
            }
            None::<()>
        })?;
    }
    Ok(paths)
}

fn scan(file: &Path, hash_length: usize, path: &[u8]) -> io::Result<Option<u32>> {
    let found = each_entry(file, hash_length, |Entry { name, mode, .. }| {
        // A sparse index has one entry for a whole folder.
        if name.ends_with(b"/") && path.starts_with(name) {
            return Some(Err(ErrorKind::Unsupported.into()));
        }
        if name < path { None } else { Some(Ok(if name == path { Some(mode) } else { None })) }
    });
    found?.unwrap_or(Ok(None))
}

struct Entry<'a> {
    name: &'a [u8],
    mode: u32,
    is_left_out: bool,
}

/// Reads until `visit` has an answer. The format is that of `man gitformat-index`, versions 2 to 4.
fn each_entry<T>(
    file: &Path,
    hash_length: usize,
    mut visit: impl FnMut(Entry) -> Option<T>,
) -> io::Result<Option<T>> {
    const SKIP_WORKTREE: u16 = 0x4000;
    const BEFORE_MODE: usize = 24;
    const AFTER_MODE: usize = 12;
    const EXTENDED: u16 = 0x4000;
    const NAME_LENGTH: u16 = 0xfff;
    let Some(mut reader) = binary::open(file)? else { return Ok(None) };
    let signature: [u8; 4] = array(&mut reader)?;
    let version = u32::from_be_bytes(array(&mut reader)?);
    if signature != *b"DIRC" || !(2..=4).contains(&version) {
        return Err(ErrorKind::InvalidData.into());
    }
    let mut name = Vec::new();
    for _ in 0..u32::from_be_bytes(array(&mut reader)?) {
        reader.seek_relative(BEFORE_MODE as i64)?;
        let mode = u32::from_be_bytes(array(&mut reader)?);
        reader.seek_relative((AFTER_MODE + hash_length) as i64)?;
        let flags = u16::from_be_bytes(array(&mut reader)?);
        let more_flags = if flags & EXTENDED == 0 { 0 } else { 2 };
        let is_left_out =
            more_flags > 0 && u16::from_be_bytes(array(&mut reader)?) & SKIP_WORKTREE != 0;
        // Version 4 says how much of the previous name to drop, and pads nothing.
        let dropped = if version == 4 { binary::git_number(&mut reader)? } else { name.len() };
        name.truncate(name.len().checked_sub(dropped).ok_or(ErrorKind::InvalidData)?);
        reader.by_ref().take(FIELD_LIMIT).read_until(0, &mut name)?;
        if name.pop() != Some(0)
            || name.len().min(NAME_LENGTH.into()) != usize::from(flags & NAME_LENGTH)
        {
            return Err(ErrorKind::InvalidData.into());
        }
        if version < 4 {
            let length = BEFORE_MODE + 4 + AFTER_MODE + hash_length + 2 + more_flags + name.len();
            reader.seek_relative((7 - length % 8) as i64)?;
        }
        if let Some(answer) = visit(Entry { name: &name, mode, is_left_out }) {
            return Ok(Some(answer));
        }
    }
    Ok(None)
}
