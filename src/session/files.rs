//! The hooks' own files in the data folder. They are written in place and never synced: a sync would
//! cost more than the rest of a hook, and a damaged one loses nothing that matters.

use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use crate::base::env::{DAY, Env};
use crate::base::fs;

pub fn path(env: &Env, name: &str) -> PathBuf {
    env.data_dir.join("hooks").join(name)
}

/// Opens or creates a plain file that only this user can read.
pub fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_file() => {}
        Ok(_) => return Err(io::Error::other("it is not a plain file")),
        Err(_) => path.parent().into_iter().try_for_each(fs::create_private_dir)?,
    }
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(options, 0o600);
    options.create(true).open(path)
}

pub fn open_to_edit(path: &Path) -> io::Result<File> {
    open(path, File::options().read(true).write(true))
}

pub fn overwrite(mut file: &File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    // Even to the same length, cutting a file takes longer than writing it.
    let length = bytes.len() as u64;
    if file.metadata()?.len() > length { file.set_len(length) } else { Ok(()) }
}

/// Says yes once in 24 hours for each name, and never if it cannot keep count.
pub fn first_today(env: &Env, name: &str) -> bool {
    let claim = || -> io::Result<bool> {
        let file = open_to_edit(&path(env, name))?;
        file.try_lock()?;
        let last = io::read_to_string((&file).take(32)).ok().and_then(|last| last.parse().ok());
        if last.is_some_and(|last: i64| env.now().abs_diff(last) < DAY as u64) {
            return Ok(false);
        }
        overwrite(&file, env.now().to_string().as_bytes()).map(|()| true)
    };
    claim().unwrap_or(false)
}
