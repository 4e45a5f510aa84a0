//! What the user has set up by hand in one agent, as declarations that would give it to the others.

use std::collections::BTreeSet;

use serde_json::json;

use super::install::Wiring;
use super::plan::Record;
use crate::agent::spec::{MNEMO, Registry};
use crate::base::env::Env;
use crate::package::kinds::KINDS;
use crate::package::launch::secrets::variable_for;
use crate::package::{Addons, Declaration, Found, Kind};

/// One thing of the user's, with the agents that have it just so.
#[derive(Clone)]
pub struct Candidate {
    pub kind: &'static Kind,
    pub found: Found,
    pub agents: Vec<String>,
    /// Another agent has something else under this name.
    pub is_disputed: bool,
}

impl Candidate {
    pub fn declaration(&self) -> Declaration {
        let Found { name, fields, .. } = self.found.clone();
        Declaration { kind: self.kind, name, fields }
    }

    /// Two servers may each have an `API_KEY` of their own, which one variable cannot hold.
    fn put_own_name_before(&mut self, variable: &str) {
        let own = variable_for(&self.found.name, variable);
        let fields = json!(self.found.fields).to_string();
        let fields = fields.replace(&format!("${{{variable}}}"), &format!("${{{own}}}"));
        self.found.fields = serde_json::from_str(&fields).unwrap_or_default();
        for name in self.found.variables.iter_mut().filter(|name| *name == variable) {
            name.clone_from(&own);
        }
    }

    fn is_namesake(&self, other: &Candidate) -> bool {
        self.kind == other.kind && self.found.name == other.found.name
    }
}

/// What the `sources` have, is not declared yet, and one of the `targets` lacks.
pub fn candidates(
    env: &Env,
    registry: &Registry,
    record: &Record,
    sources: &[Wiring],
    targets: &[String],
) -> Vec<Candidate> {
    let addons = Addons::load(env, registry);
    let recorded = record.installs.iter().flat_map(|install| &install.pieces);
    let wired = BTreeSet::from_iter(recorded.map(|piece| piece.name.as_str()));
    let is_known = |kind: &Kind, name: &str| {
        let namesakes = Vec::from_iter(addons.parts.iter().filter(|part| part.name == name));
        name.split('-').next() == Some(MNEMO)
            || namesakes.iter().any(|part| part.kind == kind)
            || (wired.contains(name) && namesakes.is_empty())
    };
    let mut all: Vec<Candidate> = Vec::new();
    let pairs = KINDS.into_iter().flat_map(|kind| sources.iter().map(move |wiring| (kind, wiring)));
    for (kind, wiring) in pairs {
        let (id, all_found) = (&wiring.spec.id, (kind.find)(&wiring.target()));
        for found in all_found.into_iter().filter(|found| !is_known(kind, &found.name)) {
            let mut candidate =
                Candidate { kind, found, agents: vec![id.clone()], is_disputed: false };
            let is_same = |other: &&mut Candidate| {
                other.is_namesake(&candidate) && other.found.content == candidate.found.content
            };
            match all.iter_mut().find(is_same) {
                Some(same) if same.agents.contains(id) => {}
                Some(same) => same.agents.push(id.clone()),
                None => {
                    if let Err(refusal) = candidate.declaration().check(env, registry) {
                        candidate.found.obstacle.get_or_insert(refusal.cause);
                    }
                    all.push(candidate);
                }
            }
        }
    }
    let before = all.clone();
    for candidate in &mut all {
        let (namesakes, others): (Vec<_>, Vec<_>) =
            before.iter().partition(|other| other.is_namesake(candidate));
        candidate.is_disputed = namesakes.len() > 1;
        for variable in candidate.found.variables.clone() {
            if others.iter().any(|other| other.found.variables.contains(&variable))
                || addons.parts.iter().any(|part| part.variables().contains(&*variable))
            {
                candidate.put_own_name_before(&variable);
            }
        }
    }
    all.retain(|candidate| {
        targets.is_empty() || targets.iter().any(|id| !candidate.agents.contains(id))
    });
    let position = |kind| KINDS.iter().position(|listed| *listed == kind);
    all.sort_by_key(|candidate| (position(candidate.kind), candidate.found.name.clone()));
    all
}
