//! Filling a projection, or emptying one that cannot be kept up to date.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Error, Result, bail};

use super::Refreshed;
use crate::base::env::Env;
use crate::base::fs::{self, Lock};
use crate::base::problem::Problem;
use crate::project::{Exposure, ProjectionFile};

const LOCK_TIMEOUT: Duration = Duration::from_secs(30);
const HINT: &str = "remove the cause, then run `mnemo doctor --fix`";

pub struct Writer<'a> {
    env: &'a Env,
    lock: Option<Lock>,
    /// By real path, since links can give two agents one file.
    seen: Vec<PathBuf>,
    done: Refreshed,
}

impl<'a> Writer<'a> {
    pub fn new(env: &'a Env) -> Writer<'a> {
        Writer { env, lock: None, seen: Vec::new(), done: Refreshed::default() }
    }

    pub fn finish(self) -> Refreshed {
        self.done
    }

    pub fn report(&mut self, error: &Error) {
        self.done.problems.push(Problem::of(error, HINT));
    }

    /// Held until `finish`.
    pub fn lock(&mut self) -> Result<()> {
        if self.lock.is_none() {
            let path = self.env.data_dir.join("projections.lock");
            let lock = Lock::acquire(&path, LOCK_TIMEOUT).with_context(|| {
                format!("cannot lock {}, so no projection is refreshed", self.env.show(&path))
            })?;
            self.lock = Some(lock);
            // A run that was cut off may have left text there that has been erased since.
            let _ = std::fs::remove_file(self.staging_path());
        }
        Ok(())
    }

    /// With `private`, a tracked file is not even emptied.
    pub fn update(&mut self, file: &ProjectionFile, block: &Result<String>, private: bool) {
        if self.seen.contains(&file.real) {
            return;
        }
        self.seen.push(file.real.clone());
        let Err(error) = self.fill(file, block) else { return };
        let mut problem = Problem::of(&error, HINT);
        if holds_memory(file) {
            let is_protected = private && file.exposure() == Some(Exposure::Tracked);
            let emptied = !is_protected && self.empty(file).is_ok();
            problem.cause +=
                if emptied { ", and it was emptied" } else { ", and it still holds old memories" };
        }
        self.done.problems.push(problem);
    }

    /// For a file in a folder that is no project any more.
    pub fn abandon(&mut self, file: &ProjectionFile) {
        if holds_memory(file) && file.exposure().is_none() {
            let outcome = if self.empty(file).is_ok() { "was emptied" } else { "is out of date" };
            self.done.problems.push(Problem::new(
                format!("{} {outcome}, since its marker does not count", self.env.show(&file.path)),
                "run `mnemo doctor` there",
            ));
        }
    }

    fn fill(&mut self, file: &ProjectionFile, block: &Result<String>) -> Result<()> {
        let env = self.env;
        let failed = || format!("cannot refresh {}", env.show(&file.path));
        let block = match block {
            Ok(block) => block,
            Err(error) => return Err(Error::new(Problem::of(error, HINT)).context(failed())),
        };
        if let Some(exposure) = file.exposure() {
            bail!(file.problem(env, exposure));
        }
        let before = file.read().with_context(failed)?;
        if let Some(text) = file.ignore_text()
            && !file.is_ignored_beside()
        {
            self.write(&file.ignore_path(), &text).with_context(failed)?;
        }
        let text = file.text_with(block);
        if before.as_ref() != Some(&text) {
            self.write(&file.real, &text).with_context(failed)?;
        }
        Ok(())
    }

    fn empty(&mut self, file: &ProjectionFile) -> Result<()> {
        if !file.is_inside() {
            bail!(file.problem(self.env, Exposure::Outside));
        }
        self.write(&file.real, &file.text_with(ProjectionFile::EMPTY_BLOCK))
    }

    fn write(&mut self, real: &Path, text: &str) -> Result<()> {
        self.lock()?;
        if let Some(folder) = real.parent() {
            std::fs::create_dir_all(folder)?;
        }
        fs::replace_from(&self.staging_path(), real, text.as_bytes())?;
        self.done.written.push(real.into());
        Ok(())
    }

    /// Outside the work tree, where a temporary file could be committed.
    fn staging_path(&self) -> PathBuf {
        self.env.data_dir.join("projection.tmp")
    }
}

/// A block shows each memory with its number.
fn holds_memory(file: &ProjectionFile) -> bool {
    let text = file.read().ok().flatten().unwrap_or_default();
    text.split('#').skip(1).any(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
