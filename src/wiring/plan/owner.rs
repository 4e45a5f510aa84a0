//! Whose pieces they are, and what the user chose for them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::agent::spec::{AgentSpec, Registry};
use crate::package::placing::{Choices, Piece};

/// All that one owner has, of every package.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Install {
    pub owner: Owner,
    pub choices: Choices,
    /// Its removal was asked for and is not finished.
    pub leaving: bool,
    /// For a project's rules and parts, its id, by which it is known after a move.
    pub project: Option<String>,
    /// What the system knows its checkout by, which a rename keeps.
    pub folder_id: Option<String>,
    pub pieces: Vec<Piece>,
}

impl Install {
    pub fn new(owner: Owner, choices: Choices) -> Install {
        Install { owner, choices, ..Install::default() }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Owner {
    pub scope: Scope,
    /// `None` for a project's rules, which serve all its agents.
    pub agent: Option<String>,
    /// The variables that moved the agent's files. An agent with two profiles is two owners.
    pub variables: BTreeMap<String, PathBuf>,
}

impl Owner {
    pub fn spec<'r>(&self, registry: &'r Registry) -> Option<&'r AgentSpec> {
        registry.get(self.agent.as_ref()?)
    }

    pub fn is_agent(&self, id: &str) -> bool {
        self.agent.as_deref() == Some(id)
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scope {
    #[default]
    User,
    /// `setup --project`, in this checkout.
    Project(PathBuf),
    /// `init`, in the checkout `tree` of the project marked at `root`.
    Rules { root: PathBuf, tree: PathBuf },
    /// `sync`, likewise.
    Synced { root: PathBuf, tree: PathBuf },
}

impl Scope {
    /// The checkout that gets the files, unless they are the user's.
    pub fn tree(&self) -> Option<&Path> {
        match self {
            Scope::Project(tree) | Scope::Rules { tree, .. } | Scope::Synced { tree, .. } => {
                Some(tree)
            }
            Scope::User => None,
        }
    }

    pub(super) fn root(&self) -> Option<&Path> {
        if let Scope::Rules { root, .. } | Scope::Synced { root, .. } = self {
            Some(root)
        } else {
            None
        }
    }
}
