//! The user's own package: the parts that `addons.toml` declares, and those that it follows.

mod file;
mod lists;

use std::collections::HashSet;
use std::path::PathBuf;

use super::bundle::BUNDLE;
use super::kinds::KINDS;
use super::part::{Kind, Part};
use crate::agent::spec::{MNEMO, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;

pub use file::{AddonFile, Declaration};
use lists::Lists;

#[derive(Clone, Default)]
pub struct Addons {
    pub parts: Vec<Part>,
    pub broken: Vec<Broken>,
    /// Those that a command has just taken out of the file, each with its part if that was sound.
    pub withdrawn: Vec<(String, Option<Part>)>,
    /// The paths that they name, be they sound, broken or withdrawn.
    pub sources: Vec<PathBuf>,
    pub lists: Lists,
    /// The files and folders in which a change to any part would show.
    pub looked_at: Vec<PathBuf>,
    /// The place and the name of each followed part that its own agent loads, if only in some project.
    pub native: HashSet<(Option<PathBuf>, String)>,
    /// For each followed agent, a sentence about what it has that is no part.
    pub counted: Vec<String>,
    /// As they are declared. What they hold joins `parts`.
    pub bundles: Vec<Part>,
    /// What is wrong with those. Unlike what is `broken`, it hides no other add-on.
    pub bundle_faults: Vec<Problem>,
    /// The labels of a repository's bundles, and of the programs in the user's, that wait for approval.
    pub waiting: HashSet<String>,
}

/// A declaration that cannot be used. What was wired for it earlier stays.
#[derive(Clone)]
pub struct Broken {
    /// `None` if the fault may hide add-ons of any kind.
    pub kind: Option<&'static Kind>,
    /// `None` if the fault hides which add-on it is in.
    pub name: Option<String>,
    pub problem: Problem,
}

impl Addons {
    /// With the agents that they name checked against the registry.
    pub fn load(env: &Env, registry: &Registry) -> Addons {
        match AddonFile::read(env) {
            Ok(file) => file.addons(registry),
            Err(problem) => Addons {
                broken: vec![Broken { kind: None, name: None, problem }],
                ..Addons::default()
            },
        }
    }

    /// One part, without the cost of reading the others.
    pub fn load_one(env: &Env, kind: &Kind, name: &str) -> Result<Part, Problem> {
        let file = AddonFile::read(env)?;
        file.part(kind, name)?.ok_or_else(|| {
            let cause = format!("{} declares no {} named `{name}`", file.shown(), kind.label);
            Problem::new(cause, "run `mnemo setup refresh`")
        })
    }

    /// Whether `addons.toml` is there, and has no fault that could hide an add-on.
    pub fn is_sound(env: &Env) -> bool {
        let has_no_fault = |file: AddonFile| file.parse(None, |_, _| true).broken.is_empty();
        AddonFile::path(env).is_file() && AddonFile::read(env).is_ok_and(has_no_fault)
    }

    /// For `init --with`.
    pub fn require_per_project(env: &Env, name: &str) -> Result<(), Problem> {
        let file = AddonFile::read(env)?;
        let Addons { parts, broken, .. } = file.parse(None, |_, its_name| its_name == name);
        if parts.iter().any(Part::is_per_project) {
            return Ok(());
        }
        let broken = broken.into_iter().rfind(|broken| broken.name.as_deref() == Some(name));
        let cause =
            format!("{} declares no server or hook named `{name}` as per_project", file.shown());
        let hint = "any other add-on is in every project already; `mnemo addons` lists them";
        Err(broken.map_or(Problem::new(cause, hint), |broken| broken.problem))
    }

    /// Whether an add-on that is missing here may be missing only because of a wrong line. A damaged
    /// header makes a table part of the one above, so a fault does not tell which add-ons it hides.
    pub fn may_be_hidden(&self, kind: &Kind, name: &str) -> bool {
        self.broken.iter().any(|broken| broken.kind.is_none_or(|hidden| hidden == kind))
            && name != MNEMO
            && !self
                .parts
                .iter()
                .any(|part| part.kind == kind && part.name == name && !part.origin.is_followed())
            && !self.withdrawn.iter().any(|(withdrawn, _)| withdrawn == name)
    }

    pub fn withdrawn_parts(&self) -> impl Iterator<Item = &Part> {
        self.withdrawn.iter().flat_map(|(_, part)| part)
    }

    pub fn problems(&self) -> Vec<Problem> {
        // A folder that cannot be read is met once for each kind that it may hold.
        let mut causes = HashSet::new();
        let problems = self.broken.iter().map(|broken| &broken.problem).chain(&self.bundle_faults);
        problems.filter(|problem| causes.insert(&problem.cause)).cloned().collect()
    }
}

/// All that `addons.toml` has tables for.
pub fn declarable() -> impl Iterator<Item = &'static Kind> {
    KINDS.into_iter().chain([&BUNDLE])
}

fn kind_of_table(heading: &str) -> Option<&'static Kind> {
    declarable().find(|kind| kind.heading == heading)
}
