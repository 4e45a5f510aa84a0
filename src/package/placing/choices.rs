//! What the user chose for an agent.

use serde::{Deserialize, Serialize};

use crate::agent::spec::MNEMO;

/// What the user chose, which later runs keep.
#[derive(Clone, Debug, PartialEq)]
pub struct Choices {
    /// The command that the agent runs.
    pub program: String,
    pub hooks: HookLevel,
    pub approve: bool,
    pub plugin: bool,
}

impl Choices {
    /// A program that is found on PATH is for files that go to other machines, so those name no folder of this one.
    pub fn is_portable(&self) -> bool {
        !self.program.contains(['/', '\\'])
    }
}

impl Default for Choices {
    fn default() -> Self {
        Choices { program: MNEMO.into(), hooks: HookLevel::All, approve: true, plugin: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum HookLevel {
    /// The whole lifecycle
    #[value(alias = "full")]
    All,
    /// Only the end-of-turn hook
    Minimal,
    /// No hook
    None,
}
