//! Reading one of git's refs, be it loose, packed or in a reftable.

use std::io::{self, BufRead, ErrorKind, Read, Seek};
use std::path::Path;

use super::binary::{self, array, bytes, git_number};
use super::layout::small_text;

pub enum Ref {
    Commit(String),
    Symbolic(String),
    Deleted,
}

pub fn is_commit_id(id: &str) -> bool {
    matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

pub fn read_ref(git_dir: &Path, name: &str) -> Option<Ref> {
    let folder = git_dir.join("reftable");
    if let Some(tables) = small_text(&folder.join("tables.list")) {
        return tables.lines().rev().find_map(|table| in_table(&folder.join(table), name).ok()?);
    }
    let Some(loose) = small_text(&git_dir.join(name)) else { return packed(git_dir, name) };
    Some(match loose.strip_prefix("ref:") {
        Some(target) => Ref::Symbolic(target.trim().into()),
        None => Ref::Commit(loose.trim().into()),
    })
}

fn packed(git_dir: &Path, name: &str) -> Option<Ref> {
    let list = binary::open(&git_dir.join("packed-refs")).ok()??.take(64 * crate::base::fs::MB);
    let ending = format!(" {name}");
    list.split(b'\n').map_while(Result::ok).find_map(|line| {
        Some(Ref::Commit(String::from_utf8_lossy(line.strip_suffix(ending.as_bytes())?).into()))
    })
}

/// The format is that of git's `technical/reftable` document. Blocks of sorted refs come first.
fn in_table(file: &Path, name: &str) -> io::Result<Option<Ref>> {
    let Some(mut reader) = binary::open(file)? else { return Ok(None) };
    let header: [u8; 24] = array(&mut reader)?;
    let is_sha256 = header[4] == 2 && array(&mut reader)? == *b"s256";
    let hash_length = if is_sha256 { 32 } else { 20 };
    // The first block's length counts the file's header.
    let mut start = 0;
    while let [b'r', high, middle, low] = array(&mut reader)? {
        let end = start + u64::from(u32::from_be_bytes([0, high, middle, low]));
        let length = end.saturating_sub(reader.stream_position()?);
        let mut block = Vec::new();
        reader.by_ref().take(length).read_to_end(&mut block)?;
        if let Some(found) = in_block(&block, name, hash_length)? {
            return Ok(Some(found));
        }
        while reader.fill_buf()?.first() == Some(&0) {
            reader.consume(1);
        }
        start = reader.stream_position()?;
    }
    Ok(None)
}

fn in_block(block: &[u8], name: &str, hash_length: usize) -> io::Result<Option<Ref>> {
    // The block ends with three bytes for each of its restart points, and their count.
    let (rest, count) = block.split_last_chunk().ok_or(ErrorKind::InvalidData)?;
    let length = rest.len().saturating_sub(3 * usize::from(u16::from_be_bytes(*count)));
    let (records, mut key) = (&mut &rest[..length], Vec::new());
    while !records.is_empty() {
        key.truncate(git_number(records)?);
        let length_and_kind = git_number(records)?;
        key.extend(bytes(records, length_and_kind >> 3)?);
        let _update_index = git_number(records)?;
        let value = match length_and_kind & 7 {
            0 => Ref::Deleted,
            // A tag has a second hash.
            hashes @ (1 | 2) => {
                Ref::Commit(binary::hex(&bytes(records, hashes * hash_length)?[..hash_length]))
            }
            _ => {
                let length = git_number(records)?;
                Ref::Symbolic(String::from_utf8_lossy(&bytes(records, length)?).into())
            }
        };
        if key == name.as_bytes() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}
