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

/// The format is that of `man gitformat-index`, versions 2 to 4.
fn scan(file: &Path, hash_length: usize, path: &[u8]) -> io::Result<Option<u32>> {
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
        reader.seek_relative(more_flags as i64)?;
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
        // A sparse index has one entry for a whole folder.
        if name.ends_with(b"/") && path.starts_with(&name) {
            return Err(ErrorKind::Unsupported.into());
        }
        if name.as_slice() >= path {
            return Ok(if name == path { Some(mode) } else { None });
        }
    }
    Ok(None)
}
