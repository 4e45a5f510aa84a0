//! The one way to change memory.

mod branch_edit;
pub mod edit;
mod erase;
pub mod forget_session;
pub mod review;
pub mod save;
mod share;

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result};

use crate::base::fs;
use crate::base::problem::Problem;
use crate::memory::context::projection::Projections;
use crate::memory::search::embedding::Embedder;
use crate::memory::{Memory, MemoryId, ProjectMemory};
use crate::project::Project;

/// What can write memories. Only `ProjectMemory::change` hands one out.
pub struct Change<'a> {
    memory: &'a ProjectMemory,
    affected: Cell<Affected>,
    has_committed: Cell<bool>,
    must_scrub: Cell<bool>,
    /// Files to delete once the transaction under way is committed.
    spent_files: RefCell<Vec<PathBuf>>,
}

/// Whose block a change may have altered.
#[derive(Clone, Copy, PartialEq)]
enum Affected {
    Nobody,
    Project,
    Everyone,
}

impl ProjectMemory {
    /// Does `work`, then refreshes the projections, makes vectors, and clears what was erased out
    /// of the store's files. A projection or a vector cannot make it fail: `report` is told of those.
    /// It makes vectors until the deadline, or without one a single batch.
    pub fn change<T>(
        &self,
        deadline: Option<Instant>,
        mut report: impl FnMut(Problem),
        work: impl FnOnce(&Change) -> Result<T>,
    ) -> Result<T> {
        let (has_committed, must_scrub, spent_files) = Default::default();
        let affected = Affected::Project.into();
        let change = Change { memory: self, affected, has_committed, must_scrub, spent_files };
        let result = work(&change);
        // What was committed before an error must show as well.
        if !self.store.keeps_changes()? || (result.is_err() && !change.has_committed.get()) {
            return result;
        }
        self.refresh_projections(change.affected.get()).into_iter().for_each(&mut report);
        if let Err(error) = self.make_vectors(deadline) {
            report(Problem::of(&error.context("cannot make vectors"), "run `mnemo model install`"));
        }
        if result.is_ok() && change.must_scrub.get() {
            let unfinished =
                "it is deleted, but its text stays on disk until the next run clears it";
            self.store.scrub().context(unfinished)?;
        }
        result
    }

    fn refresh_projections(&self, affected: Affected) -> Vec<Problem> {
        let only = match affected {
            Affected::Nobody => return Vec::new(),
            Affected::Project => self.project.as_ref(),
            Affected::Everyone => None,
        };
        let store = &self.store;
        // A command may run in no project.
        let here = self.here.clone().or_else(|| Project::peek(&store.env, &store.env.cwd).ok());
        Projections { store, here: here.as_ref() }.refresh(only).problems
    }

    fn make_vectors(&self, deadline: Option<Instant>) -> Result<()> {
        let has_time = || deadline.is_some_and(|deadline| Instant::now() < deadline);
        // Doctor tells of a damaged model, which would otherwise be reported at every save.
        if (deadline.is_none() || has_time())
            && let Ok(Some(embedder)) = Embedder::open(&self.store.env)
        {
            let ids = self.store.without_vectors(self.project.as_ref())?;
            self.store.make_vectors(&embedder, &ids, |_| has_time())?;
        }
        Ok(())
    }
}

impl Change<'_> {
    /// Does all of `work` or none of it, and gives the project its name if it has none. Calls nest,
    /// so several writes can share one commit.
    pub fn commit<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.store.db.is_autocommit() {
            return work();
        }
        let result = self.store.write(|| {
            if let Some((id, checkout)) = self.project.as_ref().zip(self.checkout.as_ref()) {
                self.store.ensure_name(id, &checkout.place.name())?;
            }
            work()
        });
        let (spent_files, value) = (self.spent_files.take(), result?);
        self.has_committed.set(true);
        for path in spent_files {
            fs::remove_leftovers(path.parent().unwrap_or(&path));
            let cause = format!("cannot delete {}", self.store.env.show(&path));
            let removed = fs::step().and_then(|()| fs::remove_file(&path));
            removed.context(Problem::new(cause, "delete it yourself"))?;
        }
        Ok(value)
    }

    /// Spares a hook the refresh when it has stored no memory.
    pub fn leave_projections(&self) {
        self.affected.set(Affected::Nobody);
    }

    /// Erases the project's memories and history.
    pub fn delete_project(&self) -> Result<()> {
        self.must_scrub.set(true);
        self.commit(|| self.store.delete_project(self.id()?))
    }

    pub fn get(&self, id: MemoryId) -> Result<Memory> {
        self.memory.get(id).inspect(|memory| self.affect(memory))
    }

    pub fn get_live(&self, id: MemoryId) -> Result<Memory> {
        self.memory.get_live(id).inspect(|memory| self.affect(memory))
    }

    /// A personal memory is in every project's block.
    fn affect(&self, memory: &Memory) {
        if memory.project.is_none() {
            self.affected.set(Affected::Everyone);
        }
    }
}

impl Deref for Change<'_> {
    type Target = ProjectMemory;

    fn deref(&self) -> &ProjectMemory {
        self.memory
    }
}
