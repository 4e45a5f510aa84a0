//! Writing a file that cannot be renamed over, and repairing it if that write is cut short.
//!
//! While the write lasts, a journal beside the file holds its old and its new bytes. The writer
//! keeps the journal locked, so one that can be locked was left by a run that died.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Access, Lock, MB, create_file, read, side_file, step};

const JOURNAL: &str = ".mnemo-journal";
const FILE_LIMIT: u64 = 128 * MB;
const PATIENCE: Duration = Duration::from_secs(5);

pub fn has_journal(real: &Path) -> bool {
    journal_of(real).symlink_metadata().is_ok_and(|metadata| metadata.is_file())
}

/// Undoes a write in place that was cut short, and says whether there was one. `keep` gets the old bytes of a file that someone
/// else has written since, and the journal stays if it fails.
pub fn repair(path: &Path, keep: impl FnOnce(&[u8]) -> io::Result<()>) -> io::Result<bool> {
    if !has_journal(path) {
        return Ok(false);
    }
    let journal_path = journal_of(path);
    let journal = File::open(&journal_path)?;
    Lock::hold(&journal, PATIENCE)?;
    let mut bytes = Vec::new();
    (&journal).take(2 * FILE_LIMIT).read_to_end(&mut bytes)?;
    let now = read(path, FILE_LIMIT)?.unwrap_or_default();
    let mut was_torn = false;
    // A journal that is not whole was cut short before the file was touched.
    if let Some((old, new)) = sides(&bytes)
        && now != old
        && now != new
    {
        was_torn = is_between(&now, old, new);
        if was_torn { overwrite(path, old)? } else { keep(old)? }
    }
    remove_journal(&journal_path)?;
    Ok(was_torn)
}

/// As `repair`, for a file of mnemo's own. What it held stays in the journal if it was overtaken.
pub fn repair_own(path: &Path) -> bool {
    // Reading the file comes next, and reports what is wrong with it.
    let real = if path.is_symlink() { super::real(path) } else { path.into() };
    repair(&real, |_| Err(ErrorKind::AlreadyExists.into())).unwrap_or(false)
}

pub(super) fn overwrite_with_journal(path: &Path, new: &[u8]) -> io::Result<()> {
    let old = read(path, FILE_LIMIT)?.unwrap_or_default();
    let journal_path = journal_of(path);
    remove_journal(&journal_path)?;
    let mut journal = create_file(&journal_path, Access::Private)?;
    let mut record = || {
        Lock::hold(&journal, PATIENCE)?;
        writeln!(journal, "{} {}", old.len(), new.len())?;
        step()?;
        journal.write_all(&old)?;
        journal.write_all(new)?;
        journal.sync_all()
    };
    if let Err(error) = record() {
        return remove_journal(&journal_path).and(Err(error));
    }
    let written = overwrite(path, new);
    if written.is_err() && read(path, FILE_LIMIT)?.as_ref() != Some(&old) {
        overwrite(path, &old)?;
    }
    remove_journal(&journal_path).and(written)
}

/// The file grows first, so that a full disk is mostly met before any old byte is lost.
pub(super) fn overwrite(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut file = File::options().write(true).create(true).truncate(false).open(path)?;
    let old_length = file.seek(SeekFrom::End(0))?;
    let (start, growth) = bytes.split_at(bytes.len().min(old_length as usize));
    if let Err(error) = file.write_all(growth).and_then(|()| step()) {
        file.set_len(old_length)?;
        return Err(error);
    }
    file.rewind()?;
    file.write_all(start)?;
    step()?;
    file.set_len(bytes.len() as u64)?;
    file.sync_all()
}

fn journal_of(path: &Path) -> PathBuf {
    side_file(path, JOURNAL)
}

fn remove_journal(journal: &Path) -> io::Result<()> {
    match fs::remove_file(journal) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

/// The old and the new bytes, which follow a line with their lengths.
fn sides(journal: &[u8]) -> Option<(&[u8], &[u8])> {
    let (header, body) = journal.split_at(journal.iter().position(|&byte| byte == b'\n')? + 1);
    let (old_length, new_length) = str::from_utf8(header).ok()?.trim_end().split_once(' ')?;
    let (old, new) = body.split_at_checked(old_length.parse().ok()?)?;
    if new_length.parse() == Ok(new.len()) { Some((old, new)) } else { None }
}

/// Whether a write from the one to the other, or its undoing, can have left this. Neither ever
/// makes the file shorter than both.
fn is_between(now: &[u8], old: &[u8], new: &[u8]) -> bool {
    let is_from_either = |(at, byte)| old.get(at) == Some(byte) || new.get(at) == Some(byte);
    now.len() >= old.len().min(new.len()) && now.iter().enumerate().all(is_from_either)
}

#[cfg(test)]
mod tests {
    use super::*;

    const SHORT: &str = r#"{"theirs": 1}"#;
    const LONG: &str = r#"{"ours": [1, 2, 3], "theirs": 1}"#;

    /// What a repair makes of the file, and what it hands over for keeping.
    fn repaired(now: &str, journal: &str) -> (String, Vec<u8>) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        fs::write(&path, now).unwrap();
        fs::write(journal_of(&path), journal).unwrap();
        let mut kept = Vec::new();
        repair(&path, |old| kept.write_all(old)).unwrap();
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        (fs::read_to_string(path).unwrap(), kept)
    }

    fn journal(old: &str, new: &str) -> String {
        format!("{} {}\n{old}{new}", old.len(), new.len())
    }

    #[test]
    fn a_write_that_is_cut_after_any_byte_is_undone() {
        for (old, new) in [(SHORT, LONG), (LONG, SHORT)] {
            let grown = format!("{old}{}", new.get(old.len()..).unwrap_or_default());
            let growing = (old.len()..=grown.len()).map(|end| grown[..end].to_owned());
            let changing = (0..=new.len()).map(|end| format!("{}{}", &new[..end], &grown[end..]));
            for torn in growing.chain(changing).filter(|torn| torn != new) {
                assert_eq!(repaired(&torn, &journal(old, new)), (old.into(), vec![]), "{torn}");
            }
            assert_eq!(repaired(new, &journal(old, new)).0, new);
        }
    }

    #[test]
    fn what_someone_wrote_since_stays_and_the_old_bytes_are_handed_over() {
        for theirs in ["", "{}", r#"{"theirs": 2}"#, &format!("{LONG}\n")] {
            assert_eq!(repaired(theirs, &journal(SHORT, LONG)), (theirs.into(), SHORT.into()));
        }
    }

    #[test]
    fn a_journal_that_is_not_whole_changes_nothing() {
        let (whole, torn) = (journal(SHORT, LONG), format!("{SHORT}{}", &LONG[SHORT.len()..]));
        for end in 0..whole.len() {
            assert_eq!(repaired(&torn, &whole[..end]), (torn.clone(), vec![]));
        }
    }

    #[test]
    fn a_write_grows_and_shrinks_a_file_and_leaves_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        for text in ["first", "a longer text", "short", ""] {
            overwrite_with_journal(&path, text.as_bytes()).unwrap();
            assert_eq!(fs::read_to_string(&path).unwrap(), text);
            assert_eq!(folder.path().read_dir().unwrap().count(), 1);
        }
    }
}
