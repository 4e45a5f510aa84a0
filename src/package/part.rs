//! One thing to install, and what every kind of thing must be able to do.

use std::any::Any;
use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value, json};

use super::launch::Launch;
use super::phrase::Phrase;
use super::placing::{Origin, Piece, Surface, Target};
use super::table::Table;
use crate::agent::spec::Object;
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
    pub body: Arc<dyn Body>,
}

/// One kind of part. `kinds::KINDS` lists them.
pub struct Kind {
    /// Names its subcommand of `mnemo add`, and in the plural its table in `addons.toml`.
    pub noun: &'static str,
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
    pub find: fn(&Target) -> Vec<Found>,
}

/// What a part of some kind holds.
pub trait Body: Any + Send + Sync {
    /// What must be in the agent's files. An error says why it cannot have the part, and calls it "it".
    fn place(&self, target: &Target) -> Result<Vec<Piece>, Problem>;

    /// The program that it runs, which doctor looks for.
    fn launch(&self) -> Option<&Launch> {
        None
    }

    /// The texts that may refer to variables, which doctor checks.
    fn phrases(&self) -> Vec<&Phrase> {
        self.launch().into_iter().flat_map(Launch::phrases).collect()
    }
}

/// One thing of the user's in an agent's own files, as `addons.toml` would declare it.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub name: String,
    pub fields: Object,
    /// Equal for two that are the same, wherever they lie.
    pub content: String,
    /// The variables that now stand for the values that may be secret.
    pub variables: Vec<String>,
    /// Why it cannot be given to others.
    pub obstacle: Option<String>,
    /// The fields that only its own agent knows.
    pub left_behind: Vec<String>,
}

impl Part {
    pub fn is_for(&self, agent: &str) -> bool {
        self.agents.as_ref().is_none_or(|ids| ids.iter().any(|id| id == agent))
    }

    pub fn is_per_project(&self) -> bool {
        self.body.launch().is_some_and(|launch| launch.per_project)
    }

    /// The names of those that it refers to.
    pub fn variables(&self) -> BTreeSet<&str> {
        self.body.phrases().into_iter().flat_map(Phrase::variables).collect()
    }

    pub fn body_as<T: Body>(&self) -> Option<&T> {
        (&*self.body as &dyn Any).downcast_ref()
    }
}

impl Kind {
    /// Its table in `addons.toml`.
    pub fn table(&self) -> String {
        format!("{}s", self.noun)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Kind) -> bool {
        self.noun == other.noun
    }
}

impl Found {
    pub fn new(name: &str, fields: Object) -> Found {
        let mut content = json!(fields);
        content.sort_all_objects();
        Found { name: name.into(), fields, content: content.to_string(), ..Found::default() }
    }

    /// For a part that is a file or a folder.
    pub fn at(env: &Env, name: &str, path: &Path) -> Found {
        Found::new(name, Object::from_iter([("path".into(), env.portable(path).into())]))
    }
}

pub type Parsed = Result<Arc<dyn Body>, Problem>;
