//! What is installed, as a value. A package names no agent, and a spec names no package.

pub mod addon;
mod mnemo;
mod phrase;
mod sign;

use std::path::PathBuf;
use std::time::Duration;

use crate::agent::command::Trigger;
use crate::agent::spec::Moment;

pub use mnemo::{PROTOCOL, SKILL_NAME, TOOLS};
pub use phrase::{Part, Phrase, is_variable_name};
pub use sign::{Sign, is_named_mnemo, names_its_agent};

#[derive(Clone, Debug, Default)]
pub struct Package {
    /// What agents know its server, hooks and rule by.
    pub name: String,
    pub server: Option<Server>,
    pub skills: Vec<Skill>,
    pub rule: Option<RuleText>,
    pub hooks: Vec<Hook>,
    /// The tools of its server that may run unasked.
    pub allow: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Server {
    /// `mnemo mcp`.
    Memory,
    Local(Launch),
    Remote {
        url: Phrase,
        headers: Vec<(String, Phrase)>,
    },
}

/// A program of the user's, and how to start it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Launch {
    pub program: Phrase,
    pub args: Vec<Phrase>,
    pub env: Vec<(String, Phrase)>,
    /// It runs only where the project's marker lists it.
    pub per_project: bool,
}

impl Launch {
    pub fn phrases(&self) -> impl Iterator<Item = &Phrase> {
        [&self.program].into_iter().chain(&self.args).chain(self.env.iter().map(|(_, it)| it))
    }
}

#[derive(Clone, Debug)]
pub enum Skill {
    /// One that is nothing but this `SKILL.md`.
    Text { name: String, text: String },
    /// A folder of the user's. It has a digest unless it is too large to copy.
    Folder { name: String, path: PathBuf, digest: Option<String> },
}

/// Instructions for every project, in Markdown.
#[derive(Clone, Debug)]
pub struct RuleText {
    pub text: String,
    /// The file that it was read from, which an agent may be reading already.
    pub source: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Hook {
    /// `mnemo hook`, at this moment.
    Memory(Moment),
    /// A program of the user's, which `mnemo run` starts.
    Command { on: Trigger, launch: Launch, timeout: Duration },
}
