//! One thing to install, and what every kind of thing must be able to do.

use std::any::Any;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::Value;

use super::found::{Findings, plain_name};
use super::launch::{Launch, PROJECT};
use super::phrase::Phrase;
use super::placing::{Origin, Piece, Surface, Target};
use super::table::Table;
use crate::base::env::Env;
use crate::base::problem::Problem;

#[derive(Clone)]
pub struct Part {
    /// What agents know it by.
    pub name: String,
    pub kind: &'static Kind,
    pub origin: Origin,
    /// By id. `None` for every agent that is set up.
    pub agents: Option<Vec<String>>,
    /// It is passed on even where a limit is lost.
    pub may_weaken: bool,
    pub body: Arc<dyn Body>,
}

/// One kind of part. `kinds::KINDS` lists them.
pub struct Kind {
    /// Names its subcommand of `mnemo add`.
    pub noun: &'static str,
    /// What a sentence calls it.
    pub label: &'static str,
    /// Names its table in `addons.toml`.
    pub heading: &'static str,
    /// What its pieces are recorded as.
    pub surface: Surface,
    /// The tables of a spec that say where it goes.
    pub spec_tables: &'static [&'static str],
    /// Gives its subcommand the help and the arguments.
    pub arguments: fn(clap::Command) -> clap::Command,
    /// Those arguments as a name, and the fields of a table in `addons.toml`.
    pub declare: fn(&Env, &clap::ArgMatches) -> anyhow::Result<(String, Value)>,
    /// Such a table, checked.
    pub read: fn(&str, &Table) -> Parsed,
    /// What the user has set up in an agent by hand.
    pub find: fn(&Target, &mut Findings),
}

pub type Parsed = Result<Arc<dyn Body>, Problem>;

/// What a part of some kind holds.
pub trait Body: Any + Send + Sync {
    /// What must be in the agent's files. An error says why it cannot have the part, and calls it "it".
    fn place(&self, target: &Target) -> Result<Placement, Problem>;

    /// What an agent gets although it reads the original.
    fn beside_original(&self, _: &Target) -> Vec<Piece> {
        Vec::new()
    }

    /// Equal for two that are the same, wherever they lie and whatever they are called.
    fn content(&self) -> String {
        String::new()
    }

    /// Whether it works as it is in an agent that reads it in another agent's folder.
    fn can_be_borrowed(&self, _by: &Target) -> bool {
        true
    }

    /// If only the user may start it: the names of the skills as which the agent sees it in another
    /// agent's folder, without a mark that it heeds. `others` is what mnemo writes there.
    fn seen_unmarked(&self, _by: &Target, _others: &[Piece]) -> Vec<String> {
        Vec::new()
    }

    /// The user's files that it is made from.
    fn sources(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// A line for all that it would run, connect to or set. From a repository, that needs approval.
    fn programs(&self) -> Vec<String> {
        Vec::new()
    }

    /// The program that it runs, which doctor looks for.
    fn launch(&self) -> Option<&Launch> {
        None
    }

    /// The texts that may refer to variables, which doctor checks.
    fn phrases(&self) -> Vec<&Phrase> {
        self.launch().into_iter().flat_map(Launch::phrases).collect()
    }
}

/// With neither pieces nor losses, the agent reads the original.
#[derive(Default)]
pub struct Placement {
    pub pieces: Vec<Piece>,
    /// What the part arrives without.
    pub losses: Vec<String>,
}

impl From<Vec<Piece>> for Placement {
    fn from(pieces: Vec<Piece>) -> Placement {
        Placement { pieces, losses: Vec::new() }
    }
}

/// The body of a followed part that no other agent can have.
pub struct Unusable {
    pub problem: Problem,
    /// It could not be read, so what was passed on earlier stays.
    pub keeps_last: bool,
}

impl Body for Unusable {
    fn place(&self, _: &Target) -> Result<Placement, Problem> {
        Err(self.problem.clone())
    }
}

impl Part {
    /// For every agent.
    pub fn new(name: &str, kind: &'static Kind, origin: Origin, body: Arc<dyn Body>) -> Part {
        Part { name: name.into(), kind, origin, agents: None, may_weaken: false, body }
    }

    /// Whether one of these is its `NAME` or `KIND:NAME`.
    pub fn is_among(&self, labels: &[String]) -> bool {
        let is_label = |label: &String| match label.split_once(':') {
            Some((noun, name)) if noun == self.kind.noun => plain_name(name) == self.name,
            _ => plain_name(label) == self.name,
        };
        labels.iter().any(is_label)
    }

    /// `KIND:NAME`.
    pub fn label(&self) -> String {
        format!("{}:{}", self.kind.noun, self.name)
    }

    pub fn is_for(&self, agent: &str) -> bool {
        self.agents.as_ref().is_none_or(|ids| ids.iter().any(|id| id == agent))
    }

    pub fn is_per_project(&self) -> bool {
        self.body.launch().is_some_and(|launch| launch.per_project)
    }

    /// The names of those that it cannot do without.
    pub fn variables(&self) -> BTreeSet<&str> {
        self.body
            .phrases()
            .into_iter()
            .flat_map(Phrase::required)
            .filter(|name| *name != PROJECT)
            .collect()
    }

    pub fn body_as<T: Body>(&self) -> Option<&T> {
        (&*self.body as &dyn Any).downcast_ref()
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Kind) -> bool {
        self.noun == other.noun
    }
}
