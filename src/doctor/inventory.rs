//! What is set up for this user and in this project, and the plan that would bring it up to date.

use anyhow::{Error, Result};

use super::command;
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::memory::projection;
use crate::package::{Addons, Part};
use crate::project::{Place, Project, Unmarked};
use crate::wiring::install::follow::with_followed;
use crate::wiring::install::{Installed, Rules, Setup, Wiring};
use crate::wiring::plan::{Goal, Plan, Record, Request, Scope};

pub struct Inventory<'a> {
    pub env: &'a Env,
    pub registry: &'a Registry,
    only: Option<&'a [String]>,
    /// Empty if it cannot be read, and then the files tell what is set up.
    pub record: Record,
    pub record_error: Option<Error>,
    pub place: Option<Place>,
    pub project: Result<Project, Unmarked>,
    pub addons: Addons,
    pub installed: Vec<Installed<'a>>,
}

impl<'a> Inventory<'a> {
    /// For the agents with these ids, or for all.
    pub fn take(
        env: &'a Env,
        registry: &'a Registry,
        record: Result<Record>,
        only: Option<&'a [String]>,
    ) -> Result<Self> {
        let (record, record_error) = match record {
            Ok(record) => (record, None),
            Err(error) => (Record::default(), Some(error)),
        };
        // A folder that has no place is in no project, and `project` says why.
        let place = Place::here(env).ok().filter(|place| !place.is_too_wide(env));
        let here = place.as_ref().map(|place| Scope::Project(place.tree.clone()));
        let mut installed = Vec::new();
        for scope in [Scope::User].into_iter().chain(here) {
            installed.extend(Setup::new(env, registry, scope, &record).installed()?);
        }
        installed.retain(|agent| only.is_none_or(|ids| ids.contains(&agent.wiring.spec.id)));
        let addons = with_followed(Addons::load(env, registry), env, registry, &record);
        let project = Project::peek(env, &env.cwd);
        Ok(Inventory {
            env,
            registry,
            only,
            record,
            record_error,
            place,
            project,
            addons,
            installed,
        })
    }

    /// What `--fix` asks for. An agent that uses another store is left alone, since a refresh would
    /// part it from its memories.
    pub fn request(&self, dry_run: bool) -> Request {
        let ours =
            self.installed.iter().filter(|agent| command::other_store(&agent.wiring).is_none());
        // Rules that cannot be planned have a finding of their own.
        let rules = self.marked().and_then(|project| self.rules(project, dry_run).ok());
        Request {
            goals: ours.map(|agent| agent.goal(&self.addons, &self.record)).chain(rules).collect(),
            ..Request::default()
        }
    }

    pub fn plan(&self) -> Plan {
        Plan::new(self.record.clone(), self.request(true))
    }

    pub fn rules(&self, project: &Project, dry_run: bool) -> Result<Goal> {
        let (Project { place, marker, .. }, Inventory { env, registry, record, .. }) =
            (project, self);
        let block = if dry_run { projection::preview(env, marker)? } else { None };
        Ok(Rules { env, registry, record, place, marker, preview: block.as_deref() }.goal())
    }

    pub fn marked(&self) -> Option<&Project> {
        self.project.as_ref().ok()
    }

    pub fn wirings(&self) -> impl Iterator<Item = &Wiring<'a>> {
        self.installed.iter().map(|installed| &installed.wiring)
    }

    /// Those that are for an agent that is set up.
    pub fn addons_in_use(&self) -> Vec<&Part> {
        let is_in_use = |addon: &&Part| self.wirings().any(|wiring| addon.is_for(&wiring.spec.id));
        self.addons.parts.iter().filter(is_in_use).collect()
    }

    pub fn covers(&self, agent: &String) -> bool {
        self.only.is_none_or(|ids| ids.contains(agent))
    }

    /// The agents that were asked about by name.
    pub fn named(&self) -> &[String] {
        self.only.unwrap_or_default()
    }
}
