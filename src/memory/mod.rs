//! What is remembered, and how it is found and changed. Nothing here prints.
//!
//! Each folder builds on those before it: `store`, `team`, `checkout`, `search`, `context`, `change`
//! and `transfer`.

mod change;
mod checkout;
mod context;
mod search;
mod store;
pub mod team;
mod transfer;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::project::{Place, Project, ProjectId};
pub use change::Change;
pub use change::edit::Edit;
pub use change::forget_session::ForgottenSession;
pub use change::review::Doubt;
pub use change::save::{Draft, SaveStatus, Saved};
use checkout::Checkout;
pub use checkout::given::Outdated;
pub use context::page::{Block, Budget};
pub use context::{RECALL_BUDGET, projection};
pub use search::lookup::Hit;
pub use search::recall::{Candidate, Given, Verdict};
pub use search::{Filter, embedding};
pub use store::Store;
pub use store::file::{each_row, is_database, read_foreign};
pub use store::health::Health;
pub use store::projects::ProjectInfo;
pub use store::sessions::journal::JournalEntry;
pub use store::sessions::marks::Marks;
pub use store::sessions::past_turns::HeldTurns;
pub use store::sessions::turn::{PreparedTurn, Turn, turn_digest, turn_fingerprint};
pub use store::sessions::withheld::{Comparison, Withheld};
pub use store::sessions::{Session, SessionInfo, SessionStatus};
pub use store::staging::write_copy;
pub use store::types::anchor::Anchor;
pub use store::types::frame::defuse;
pub use store::types::id::MemoryId;
pub use store::types::origin::{Origin, Source};
pub use store::types::standing::Standing;
pub use store::types::time::Time;
pub use store::types::{
    Audience, EntryKind, Memory, MemoryKind, MemoryState, Role, TEXT_LIMIT, redacted_start,
};
pub use transfer::bundle::{Bundle, IMPORT_LIMIT};
pub use transfer::export::Extent;
pub use transfer::import::{Conflict, Tally};
pub use transfer::note_files::EarlierNotes;
pub use transfer::notes::{ImportedNote, NoteOutcome};
pub use transfer::same_repository;

/// One project's memories and the personal ones, as a checkout sees them.
pub struct ProjectMemory {
    pub store: Rc<Store>,
    /// `None` for the personal memories alone.
    project: Option<ProjectId>,
    checkout: Option<Checkout>,
    /// The project, if it is the one in use.
    here: Option<Project>,
    /// The memories that the reader has from elsewhere.
    withheld: HashSet<MemoryId>,
}

impl ProjectMemory {
    /// For the project in use. The current folder is the first of `folders` that lies in it.
    pub fn open(
        store: Store,
        project: &Project,
        folders: &[PathBuf],
        deadline: Option<Instant>,
    ) -> Result<ProjectMemory> {
        store.deadline.set(deadline);
        let memory = Self::in_checkout(store.into(), project.id(), &project.place, folders)?;
        Ok(ProjectMemory { here: Some(project.clone()), ..memory })
    }

    pub fn in_checkout(
        store: Rc<Store>,
        id: &ProjectId,
        place: &Place,
        folders: &[PathBuf],
    ) -> Result<ProjectMemory> {
        let checkout = Some(Checkout::open(&store, id, place, folders)?);
        Ok(ProjectMemory { checkout, ..Self::without_checkout(store, Some(id))? })
    }

    /// For a project of which no checkout is known, or with `None` for no project.
    pub fn without_checkout(store: impl Into<Rc<Store>>, id: Option<&ProjectId>) -> Result<Self> {
        let (store, project) = (store.into(), id.cloned());
        id.map_or(Ok(()), |id| store.drop_gone_checkouts(id))?;
        Ok(ProjectMemory { store, project, checkout: None, here: None, withheld: HashSet::new() })
    }

    /// For a command that may change no file: this, or a copy that has followed the team's files.
    pub fn with_team_files(self) -> Result<ProjectMemory> {
        let Some(behind) = self.checkout.as_ref().filter(|here| here.team.is_behind) else {
            return Ok(self);
        };
        let (copy, cwd) = (Store::in_memory_copy(&self.store.env)?, self.store.env.cwd.clone());
        Self::in_checkout(copy.into(), self.id()?, &behind.place, &[cwd])
    }

    /// Leaves these memories out of what is served.
    pub fn withhold(&mut self, ids: Vec<MemoryId>) {
        self.withheld.extend(ids);
    }

    /// For a hook: from now on, catching up with checkouts may take this long in all.
    pub fn hurry(&self, budget: Duration) {
        self.store.deadline.set(Some(Instant::now() + budget));
    }

    pub fn id(&self) -> Result<&ProjectId> {
        self.project.as_ref().context("this needs a project")
    }

    pub fn place(&self) -> Option<&Place> {
        self.checkout.as_ref().map(|checkout| &checkout.place)
    }

    /// The checkout's root.
    pub fn tree(&self) -> Option<&Path> {
        self.place().map(|place| &*place.tree)
    }

    /// How many live memories it sees.
    pub fn count(&self) -> Result<usize> {
        let of_team = self.checkout.as_ref().map_or(Ok(0), |checkout| checkout.team.count())?;
        Ok(self.store.count(self.project.as_ref())? + of_team)
    }

    fn key(&self) -> Result<i64> {
        self.store.project_key(self.project.as_ref())
    }
}
