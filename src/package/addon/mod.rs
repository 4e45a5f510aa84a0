//! The user's own servers, skills, rules and hooks, declared in `addons.toml`. Each is a package.

mod declaration;
mod file;
mod launch;
mod scripts;
mod secrets;
mod table;

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::agent::spec::{MNEMO, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::{Hook, Launch, Package, Phrase, Server};

pub use file::{AddonFile, Declaration};
pub use launch::{command_for, program_for};
pub use scripts::relative_scripts;
pub use secrets::{holds_secret, option_and_value, variable_for};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AddonKind {
    Server,
    Skill,
    Rule,
    Hook,
}

impl AddonKind {
    pub const ALL: [AddonKind; 4] =
        [AddonKind::Server, AddonKind::Skill, AddonKind::Rule, AddonKind::Hook];

    pub fn noun(self) -> &'static str {
        match self {
            AddonKind::Server => "server",
            AddonKind::Skill => "skill",
            AddonKind::Rule => "rule",
            AddonKind::Hook => "hook",
        }
    }

    /// Its table in the file.
    fn table(self) -> String {
        format!("{}s", self.noun())
    }
}

#[derive(Clone, Debug)]
pub struct Addon {
    pub kind: AddonKind,
    pub package: Package,
    /// By id or alias. `None` for every agent that is set up.
    agents: Option<Vec<String>>,
    /// As in `~/.config/mnemo/addons.toml:7`.
    place: String,
}

/// A declaration that cannot be used. What was wired for it earlier stays.
#[derive(Clone, Debug)]
pub struct Broken {
    /// `None` if the fault hides which add-on it is in.
    pub name: Option<String>,
    pub problem: Problem,
}

#[derive(Clone, Debug, Default)]
pub struct Addons {
    pub valid: Vec<Addon>,
    pub broken: Vec<Broken>,
    /// Those that a command has just taken out of the file.
    pub withdrawn: Vec<Package>,
    /// The paths that skills and rules name, be they valid, broken or withdrawn.
    pub sources: Vec<PathBuf>,
}

impl Addons {
    pub fn path(env: &Env) -> PathBuf {
        env.config_dir.join("addons.toml")
    }

    /// With the agents that they name checked against the registry.
    pub fn load(env: &Env, registry: &Registry) -> Addons {
        match AddonFile::read(env) {
            Ok(file) => file.addons(registry),
            Err(problem) => {
                Addons { broken: vec![Broken { name: None, problem }], ..Addons::default() }
            }
        }
    }

    /// One server or hook, without the cost of reading any skill or rule.
    pub fn load_one(env: &Env, kind: AddonKind, name: &str) -> Result<Addon, Problem> {
        let mut found =
            AddonFile::read(env)?.parse(|its_kind, its| (its_kind, its) == (kind, name));
        found.broken.retain(|it| it.name.as_deref().is_none_or(|it| it == name));
        found.valid.pop().ok_or_else(|| match found.broken.pop() {
            Some(broken) => broken.problem,
            None => Problem::new(
                format!(
                    "{} declares no {} named `{name}`",
                    env.show(&Addons::path(env)),
                    kind.noun()
                ),
                "run `mnemo setup refresh`",
            ),
        })
    }

    /// For `init --with`.
    pub fn require_per_project(env: &Env, name: &str) -> Result<(), Problem> {
        let file = AddonFile::read(env)?;
        let Addons { valid, mut broken, .. } = file.parse(|_, its| its == name);
        broken.retain(|it| it.name.as_deref() == Some(name));
        if valid.iter().any(|addon| addon.launch().is_some_and(|launch| launch.per_project)) {
            return Ok(());
        }
        Err(broken.pop().map(|it| it.problem).unwrap_or_else(|| {
            let cause = format!(
                "{} declares no server or hook named `{name}` as per_project",
                file.shown()
            );
            Problem::new(
                cause,
                "any other add-on is in every project already; `mnemo addons` lists them",
            )
        }))
    }

    /// Whether an add-on that is missing here may be missing only because of a wrong line. A damaged
    /// header makes a table part of the one above, so a fault does not tell which add-ons it hides.
    pub fn may_be_hidden(&self, kind: AddonKind, name: &str) -> bool {
        !self.broken.is_empty()
            && name != MNEMO
            && !self.valid.iter().any(|it| it.kind == kind && it.name() == name)
            && !self.withdrawn.iter().any(|it| it.name == name)
    }

    pub fn problems(&self) -> Vec<Problem> {
        self.broken.iter().map(|broken| broken.problem.clone()).collect()
    }
}

impl Addon {
    pub fn name(&self) -> &str {
        &self.package.name
    }

    pub fn is_for(&self, agent: &str) -> bool {
        self.agents.as_ref().is_none_or(|ids| ids.iter().any(|id| id == agent))
    }

    /// The names of those that it refers to.
    pub fn variables(&self) -> BTreeSet<&str> {
        let phrases: Vec<&Phrase> = match &self.package.server {
            Some(Server::Remote { url, headers }) => {
                headers.iter().map(|(_, it)| it).chain([url]).collect()
            }
            _ => self.launch().into_iter().flat_map(Launch::phrases).collect(),
        };
        phrases.into_iter().flat_map(Phrase::variables).collect()
    }

    /// The program of a local server or a hook.
    pub fn launch(&self) -> Option<&Launch> {
        match (&self.package.server, self.package.hooks.first()) {
            (Some(Server::Local(launch)), _) | (_, Some(Hook::Command { launch, .. })) => {
                Some(launch)
            }
            _ => None,
        }
    }
}

/// A name goes into file names, keys and tool names in every agent.
pub fn check_name(name: &str) -> Result<(), Problem> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let hint = match name.to_lowercase().split('-').next() {
        Some(MNEMO) => "choose a name that does not begin like mnemo's own",
        _ if !is_plain => "use up to 64 letters, digits, dashes and underscores",
        _ => return Ok(()),
    };
    Err(Problem::new(format!("`{name}` cannot name an add-on"), hint))
}
