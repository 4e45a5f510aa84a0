//! Locks between mnemo's own processes, and the kind that some agents use.

use std::fs::{self, File};
use std::io;
use std::io::ErrorKind::{AlreadyExists, TimedOut, WouldBlock};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::busy::retry_while;

/// An OS lock on a side file. It ends with the process, however that ends.
pub struct Lock {
    _file: File,
}

impl Lock {
    pub fn acquire(path: &Path, patience: Duration) -> io::Result<Lock> {
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::other("its lock is not a plain file"));
        }
        let file = File::options().write(true).create(true).truncate(false).open(path)?;
        Lock::hold(&file, patience)?;
        Ok(Lock { _file: file })
    }

    /// Locks a file that is never replaced, until it is closed.
    pub fn hold(file: &File, patience: Duration) -> io::Result<()> {
        wait_for(patience, || Ok(file.try_lock()?))
    }
}

/// A lock that is held by creating a folder.
pub struct FolderLock(PathBuf);

impl FolderLock {
    /// A live holder touches its folder more often than this.
    const ABANDONED: Duration = Duration::from_secs(10);

    /// The folder is named for the file, with `.lock` added.
    pub fn beside(file: &Path) -> io::Result<FolderLock> {
        let path = &super::side_file(file, ".lock");
        let create = || fs::create_dir(path).inspect_err(|_| Self::clear_if_abandoned(path));
        wait_for(Self::ABANDONED + Duration::from_secs(2), create)?;
        Ok(FolderLock(path.into()))
    }

    fn clear_if_abandoned(path: &Path) {
        let touched = fs::metadata(path).and_then(|metadata| metadata.modified());
        // A time far in the future tells of a clock that was set back since.
        let age = |time: SystemTime| time.elapsed().unwrap_or_else(|ahead| ahead.duration());
        if touched.is_ok_and(|time| age(time) > Self::ABANDONED) {
            // If it stays, the wait for it ends in an error.
            let _ = fs::remove_dir(path);
        }
    }
}

impl Drop for FolderLock {
    fn drop(&mut self) {
        // If it stays, it counts as abandoned before long.
        let _ = fs::remove_dir(&self.0);
    }
}

fn wait_for(patience: Duration, attempt: impl FnMut() -> io::Result<()>) -> io::Result<()> {
    let is_held = |error: &io::Error| matches!(error.kind(), WouldBlock | AlreadyExists);
    match retry_while(patience, is_held, attempt) {
        Err(error) if is_held(&error) => {
            Err(io::Error::new(TimedOut, "another program holds its lock"))
        }
        result => result,
    }
}
