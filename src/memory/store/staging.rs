//! Writing a backup or an export so that it appears whole, and a killed run leaves no copy for long.
//!
//! The copy is made in a hidden folder beside its target, which a note in the data folder names.
//! The next run deletes such a folder unless its writer still holds the lock in it. Noting and
//! cleaning up may fail without harm to the copy, so their errors are dropped.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};

use super::file::create_private;
use crate::base::env::Env;
use crate::base::fs::{self, Lock};
use crate::base::problem::Problem;

const PREFIX: &str = ".mnemo-copy-";

/// `fill` is given an empty private file. A file that is replaced keeps its mode.
pub fn write_copy(env: &Env, path: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let write = || -> Result<()> {
        let target = fs::resolve(path)?;
        let parent = target.parent().unwrap_or(&target);
        // Where the data folder is read-only, there are no notes to go by.
        fs::list(parent).iter().flatten().for_each(|folder| remove_if_abandoned(folder));
        let name = format!("{PREFIX}{}", uuid::Uuid::new_v4().simple());
        let (folder, note) = (parent.join(&name), notes(env).join(&name));
        std::fs::create_dir(&folder)?;
        let stage = || {
            let _lock = Lock::acquire(&folder.join("lock"), Duration::ZERO)?;
            std::fs::write(folder.join(".gitignore"), "*\n")?;
            let copy = folder.join("copy");
            create_private(&copy)?;
            let _ = note.parent().map(std::fs::create_dir);
            let _ = std::fs::write(&note, folder.to_string_lossy().as_bytes());
            fill(&copy)?;
            std::fs::File::options().write(true).open(&copy)?.sync_all()?;
            if let Ok(old) = target.metadata() {
                std::fs::set_permissions(&copy, old.permissions())?;
            }
            fs::step()?;
            Ok(fs::rename(&copy, &target)?)
        };
        let result = stage();
        let _ = std::fs::remove_dir_all(&folder);
        let _ = std::fs::remove_file(&note);
        let _ = std::fs::remove_dir(notes(env));
        result
    };
    write().with_context(|| {
        let cause = format!("cannot write {}", env.show(path));
        Problem::new(cause, "check its folder and the free space")
    })
}

/// Deletes what killed backups and exports left, wherever they were going.
pub(super) fn remove_abandoned(env: &Env) {
    for note in fs::list(&notes(env)).unwrap_or_default() {
        let bytes = fs::read(&note, fs::MB).ok().flatten().unwrap_or_default();
        let folder = PathBuf::from(String::from_utf8_lossy(&bytes).into_owned());
        remove_if_abandoned(&folder);
        // A drive that is not mounted now may be later.
        if folder.parent().is_some_and(Path::exists) && !folder.join("copy").exists() {
            let _ = std::fs::remove_file(note);
        }
    }
}

fn remove_if_abandoned(folder: &Path) {
    let is_ours = folder.file_name().is_some_and(|name| name.to_string_lossy().starts_with(PREFIX));
    // The writer takes the lock before it makes the copy.
    if is_ours
        && folder.join("copy").exists()
        && Lock::acquire(&folder.join("lock"), Duration::ZERO).is_ok()
    {
        let _ = std::fs::remove_dir_all(folder);
    }
}

fn notes(env: &Env) -> PathBuf {
    env.data_dir.join("copying")
}
