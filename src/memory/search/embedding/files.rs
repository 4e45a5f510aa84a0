//! The model's two files: putting them in place, and telling whether they are whole.

use std::fs::File;
use std::io::ErrorKind::{DirectoryNotEmpty, NotFound};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use sha2::{Digest, Sha256};

use super::download::Source;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;

pub struct Pinned {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
}

pub const VOCABULARY: Pinned = Pinned {
    name: "vocab.txt",
    bytes: 231_508,
    sha256: "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3",
};
pub const WEIGHTS: Pinned = Pinned {
    name: "model.safetensors",
    bytes: 90_868_376,
    sha256: "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
};
pub const BYTES: u64 = VOCABULARY.bytes + WEIGHTS.bytes;

/// A checksum takes longer than a hook may. So a file that has passed gets this date, which any
/// later write replaces, and a file that still has it is trusted.
const CHECKED: Duration = Duration::from_secs(1_700_000_000);
/// Holds the time at which the model last missed a hook's deadline.
const LATE: &str = "late";

pub fn folder(env: &Env) -> PathBuf {
    env.data_dir.join("model")
}

/// Reads every byte, whatever the files' dates.
pub fn verify(env: &Env) -> Result<()> {
    [VOCABULARY, WEIGHTS].iter().try_for_each(|file| file.verify(env))
}

/// Fetches what is missing or damaged. `advance` is told of every so many bytes.
pub fn install(env: &Env, source: &Source, advance: impl Fn(u64)) -> Result<()> {
    env.create_data_dir()?;
    let folder = folder(env);
    if folder.exists() {
        return fill(env, &folder, source, advance);
    }
    // Hooks must not meet half a model. What an install that was cut short leaves here, the next one uses.
    let staging = fs::side_file(&folder, ".part");
    fs::create_private_dir(&staging).with_context(|| cannot_write(env, &staging))?;
    // The folder goes only if it is empty.
    fill(env, &staging, source, advance).inspect_err(|_| drop(std::fs::remove_dir(&staging)))?;
    fs::rename(&staging, &folder).with_context(|| cannot_write(env, &folder))
}

fn fill(env: &Env, folder: &Path, source: &Source, advance: impl Fn(u64)) -> Result<()> {
    for file in [VOCABULARY, WEIGHTS] {
        let path = folder.join(file.name);
        if file.check(&path).is_ok() {
            advance(file.bytes);
        } else {
            if folder.is_symlink() && path.exists() {
                let cause = "is not the model's file, and lies in a folder that you linked";
                let cause = format!("{} {cause}", env.show(&path));
                bail!(Problem::new(cause, "move it away, or remove the link"));
            }
            let part = fs::side_file(&path, ".part");
            file.fetch(env, source, &part, &advance)?;
            fs::rename(&part, &path).with_context(|| cannot_write(env, &path))?;
        }
        mark_checked(&path);
    }
    Ok(())
}

/// Whether there was a model to remove.
pub fn remove(env: &Env) -> Result<bool> {
    let folder = folder(env);
    let remove = |folder: &Path| remove_from(folder).with_context(|| cannot_write(env, folder));
    remove(&fs::side_file(&folder, ".part"))?;
    remove(&folder)
}

/// Whether any of the model is there, whole or not.
pub fn is_there(env: &Env) -> bool {
    let folder = folder(env);
    let has = |file: &Pinned| folder.join(file.name).symlink_metadata().is_ok();
    folder.exists() && [VOCABULARY, WEIGHTS].iter().any(has)
}

/// Takes out our files, and the folder if that empties it. Of a link to a folder, only the link goes.
fn remove_from(folder: &Path) -> io::Result<bool> {
    if folder.is_symlink() {
        return fs::remove_link(folder).map(|()| true);
    }
    let model = [VOCABULARY, WEIGHTS].map(|file| folder.join(file.name));
    let parts = model.each_ref().map(|path| fs::side_file(path, ".part"));
    let mut found = false;
    for path in model.iter().chain(&parts).chain([&folder.join(LATE)]) {
        if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_dir()) {
            fs::remove_file(path)?;
            found = true;
        }
    }
    match std::fs::remove_dir(folder) {
        Err(error) if matches!(error.kind(), NotFound | DirectoryNotEmpty) => Ok(found),
        removed => removed.map(|()| true),
    }
}

/// It only informs doctor, so a failure is dropped.
pub fn note_late(env: &Env) {
    let _ = std::fs::write(folder(env).join(LATE), env.now().to_string());
}

/// When the model last missed a hook's deadline, in seconds since 1970.
pub fn last_late(env: &Env) -> Option<i64> {
    let bytes = fs::read(&folder(env).join(LATE), 1024).ok()??;
    str::from_utf8(&bytes).ok()?.parse().ok()
}

impl Pinned {
    pub fn trusted_path(&self, env: &Env) -> Result<PathBuf> {
        let path = folder(env).join(self.name);
        let stamp = path.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
        if stamp.ok() != Some((self.bytes, SystemTime::UNIX_EPOCH + CHECKED)) {
            self.verify(env)?;
            mark_checked(&path);
        }
        Ok(path)
    }

    fn verify(&self, env: &Env) -> Result<()> {
        let path = folder(env).join(self.name);
        self.check(&path).with_context(|| {
            Problem::new(format!("cannot use {}", env.show(&path)), "run `mnemo model install`")
        })
    }

    fn check(&self, path: &Path) -> Result<()> {
        let metadata = path.metadata()?;
        let (bytes, expected) = (metadata.len(), self.bytes);
        ensure!(metadata.is_file(), "it is not a plain file");
        ensure!(bytes == expected, "it has {bytes} bytes in place of {expected}");
        let mut sha256 = Sha256::new();
        io::copy(&mut File::open(path)?, &mut sha256)?;
        ensure!(format!("{:x}", sha256.finalize()) == self.sha256, "its checksum is wrong");
        Ok(())
    }

    /// Goes on where an earlier run stopped. Bytes that turn out wrong are not kept.
    fn fetch(&self, env: &Env, source: &Source, to: &Path, advance: &dyn Fn(u64)) -> Result<()> {
        let kept = to.metadata().map_or(0, |file| file.len());
        advance(kept);
        if kept < self.bytes {
            self.append(env, source, to, kept, advance)?;
        }
        let Err(error) = self.check(to) else { return Ok(()) };
        fs::remove_file(to).with_context(|| cannot_write(env, to))?;
        if kept > 0 {
            return self.fetch(env, source, to, advance);
        }
        Err(error.context(source.problem(env, self.name, "refused")))
    }

    fn append(
        &self,
        env: &Env,
        source: &Source,
        to: &Path,
        offset: u64,
        advance: &dyn Fn(u64),
    ) -> Result<()> {
        let unreadable = || source.problem(env, self.name, "cannot read");
        let reader = source.open(env, self.name, offset).with_context(unreadable)?;
        // One byte more shows that a file is too long.
        let mut reader = reader.take(self.bytes - offset + 1);
        let mut buffer = vec![0; 64 * 1024];
        // A source that gives nothing leaves no file.
        let mut read = reader.read(&mut buffer).with_context(unreadable)?;
        let file = File::options().create(true).append(true).open(to);
        let mut file = file.with_context(|| cannot_write(env, to))?;
        while read > 0 {
            file.write_all(&buffer[..read]).with_context(|| cannot_write(env, to))?;
            advance(read as u64);
            read = reader.read(&mut buffer).with_context(unreadable)?;
        }
        file.sync_all().with_context(|| cannot_write(env, to))
    }
}

/// Where this fails, the file is only slower to trust.
fn mark_checked(path: &Path) {
    let file = File::options().write(true).open(path);
    let _ = file.and_then(|file| file.set_modified(SystemTime::UNIX_EPOCH + CHECKED));
}

fn cannot_write(env: &Env, path: &Path) -> Problem {
    let hint = "check its folder's permissions, and the free space";
    Problem::new(format!("cannot write {}", env.show(path)), hint)
}
