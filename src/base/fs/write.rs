//! Replacing a file so that a reader sees all of the old bytes or all of the new.

use std::fs::{self, File, Metadata};
use std::io::ErrorKind::{CrossesDevices, PermissionDenied, ResourceBusy};
use std::io::{self, Write};
use std::path::Path;

use super::in_place::{overwrite, overwrite_with_journal};
use super::{Access, create_file, rename, resolve, step};

/// How the name of a file begins while it is written.
pub const TEMPORARY: &str = ".mnemo-tmp-";
/// How many letters and digits follow that in a temporary file's name.
const RANDOM: usize = 6;

/// Writes through any link.
pub fn replace(path: &Path, bytes: &[u8], access: Access) -> io::Result<()> {
    replace_if(&resolve(path)?, bytes, access, || Ok(true)).map(drop)
}

/// For a real path. `unchanged` is asked just before the rename; if it says no, nothing is
/// written and the result is `false`.
pub fn replace_if(
    target: &Path,
    bytes: &[u8],
    access: Access,
    unchanged: impl FnOnce() -> io::Result<bool>,
) -> io::Result<bool> {
    let folder = target.parent().unwrap_or(target);
    let old = fs::symlink_metadata(target).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return Err(io::Error::other("it is not a plain file"));
    }
    // Nobody else may read it before it has the old file's mode.
    let access = if old.is_some() { Access::Private } else { access };
    step()?;
    let mut temporary = tempfile::Builder::new()
        .prefix(TEMPORARY)
        .rand_bytes(RANDOM)
        .make_in(folder, |path| create_file(path, access))?;
    step()?;
    temporary.as_file_mut().write_all(bytes)?;
    if let Some(old) = &old {
        inherit(temporary.as_file(), old)?;
    }
    if access != Access::Generated {
        temporary.as_file().sync_all()?;
    }
    step()?;
    if !unchanged()? {
        return Ok(false);
    }
    if renames(temporary.path(), target)? {
        temporary.disable_cleanup(true);
    } else {
        drop(temporary);
        overwrite_with_journal(target, bytes)?;
    }
    Ok(true)
}

/// As `replace`, for a real path whose folder must never hold a second copy. The temporary file is
/// `staging`, which the caller has locked. It is not synced, so it must be cheap to make again.
pub fn replace_from(staging: &Path, target: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = fs::metadata(target).ok();
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(PermissionDenied, "it is read-only"));
    }
    let staged = || {
        let mut file = create_file(staging, Access::Usual)?;
        file.write_all(bytes)?;
        if let Some(old) = &old {
            inherit(&file, old)?;
        }
        step()?;
        if renames(staging, target)? { Ok(()) } else { overwrite(target, bytes) }
    };
    let result = staged();
    // After a rename there is nothing to remove.
    let _ = fs::remove_file(staging);
    result
}

/// `false` if the file must be written in place: no rename crosses file systems, or replaces a file
/// that is a mount point, as configs are in many containers.
fn renames(temporary: &Path, target: &Path) -> io::Result<bool> {
    match rename(temporary, target) {
        Err(error) if matches!(error.kind(), CrossesDevices | ResourceBusy) => Ok(false),
        renamed => renamed.map(|()| true),
    }
}

/// Deletes the temporary files that a killed run left in this folder. One that stays harms nothing.
pub fn remove_leftovers(folder: &Path) {
    let is_random =
        |rest: &str| rest.len() == RANDOM && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if entry.file_name().to_string_lossy().strip_prefix(TEMPORARY).is_some_and(is_random) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away, and only root needs to.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
    file.set_permissions(old.permissions())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_changed_meanwhile_is_left_with_nothing_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("file");
        let meddle = || std::fs::write(&path, "theirs").map(|()| false);
        assert!(!super::replace_if(&path, b"ours", super::Access::Private, meddle).unwrap());
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "theirs");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
