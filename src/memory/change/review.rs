//! The memories that need a person's judgement.

use anyhow::Result;

use super::Change;
use crate::memory::{Memory, MemoryId, MemoryKind, ProjectMemory};

/// Each comparison is a search, so a review makes it for only so many of the newest memories.
const COMPARED: usize = 200;

/// Why a memory needs a look, the most pressing first.
#[derive(Debug)]
pub enum Doubt {
    /// An agent would change this memory of the team's.
    Correction(Box<Memory>),
    GoneFile,
    /// No checkout is on its branch, and nothing says whether that was squashed or abandoned.
    IdleBranch,
    /// It is close to this one, which is older or the team's.
    Alike(Box<Memory>),
    Captured,
}

impl Doubt {
    pub fn name(&self) -> &'static str {
        match self {
            Doubt::Correction(_) => "correction",
            Doubt::GoneFile | Doubt::IdleBranch => "stale",
            Doubt::Alike(_) => "alike",
            Doubt::Captured => "captured",
        }
    }
}

impl ProjectMemory {
    /// Corrections and stale memories, then the alike and the captured ones, each with the newest first.
    pub fn doubts(&self) -> Result<Vec<(Memory, Doubt)>> {
        let (mut doubts, mut compared) = (Vec::new(), 0);
        for memory in self.list(&Default::default(), usize::MAX)? {
            let is_open = matches!(memory.kind, MemoryKind::Saved | MemoryKind::Captured)
                && !self.was_kept(&memory)?;
            let mut doubt = match memory.standing.corrects {
                Some(id) if is_open => Some(Doubt::Correction(self.get(id)?.into())),
                _ => self.staleness(&memory),
            };
            if doubt.is_none() && is_open && compared < COMPARED {
                compared += 1;
                // Of such a pair, it is the local one that a person can decide on.
                let is_older = |other: &Memory| {
                    other.kind == MemoryKind::Shared
                        || (other.updated_at, other.id) < (memory.updated_at, memory.id)
                };
                let alike = self.alike(&memory, 4)?;
                doubt = alike.into_iter().find(is_older).map(|older| Doubt::Alike(older.into()));
            }
            if doubt.is_none() && memory.kind == MemoryKind::Captured {
                doubt = Some(Doubt::Captured);
            }
            doubts.extend(doubt.map(|doubt| (memory, doubt)));
        }
        doubts.sort_by_key(|(_, doubt)| match doubt {
            Doubt::Correction(_) | Doubt::GoneFile | Doubt::IdleBranch => 0,
            Doubt::Alike(_) => 1,
            Doubt::Captured => 2,
        });
        Ok(doubts)
    }

    fn staleness(&self, memory: &Memory) -> Option<Doubt> {
        let checkout = self.checkout_of(memory)?;
        let is_in_use = |branch: &String| {
            checkout.place.checkouts().iter().any(|at| at.head().branch.as_ref() == Some(branch))
        };
        match &memory.standing.other_branch {
            Some(branch) if !is_in_use(branch) => Some(Doubt::IdleBranch),
            // Its files may be new on that branch.
            Some(_) => None,
            None if memory.standing.gone.is_empty() => None,
            None => Some(Doubt::GoneFile),
        }
    }

    fn was_kept(&self, memory: &Memory) -> Result<bool> {
        let sql = "SELECT 1 FROM kept WHERE memory = ?1 AND updated_at = ?2";
        self.store.exists(sql, (memory.id, memory.updated_at.0))
    }
}

impl Change<'_> {
    /// A person says that a memory holds as it is: without its gone files, on every branch, and as
    /// if it were saved on purpose.
    pub fn keep(&self, id: MemoryId) -> Result<Memory> {
        self.commit(|| {
            let old = self.get_live(id)?;
            let mut new = old.clone();
            if !old.standing.gone.is_empty() {
                new.anchor.files.clone_from(&old.standing.files);
                new.anchor.commit = new.anchor.commit.or(self.anchor(&old).commit);
            }
            if new.kind == MemoryKind::Captured {
                new.kind = MemoryKind::Saved;
            }
            if new != old {
                self.store.revise(&old, new)?;
            }
            if old.standing.other_branch.is_some() {
                self.store.count_as_merged(id)?;
            }
            let project_key = self.store.key_of(&old)?;
            self.store
                .run("REPLACE INTO kept VALUES (?, ?, ?)", (id, project_key, old.updated_at.0))?;
            self.get(id)
        })
    }
}
