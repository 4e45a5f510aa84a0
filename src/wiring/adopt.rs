//! What the user has set up by hand in one agent, as declarations that would give it to the others.

use serde_json::json;

use super::install::Wiring;
use super::install::follow::with_followed;
use super::plan::Record;
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::kinds::KINDS;
use crate::package::launch::secrets::variable_for;
use crate::package::{Addons, Declaration, Found, Held, Holder, Kind};

/// One thing of the user's, with the agents that have it just so.
#[derive(Clone)]
pub struct Candidate {
    pub kind: &'static Kind,
    pub found: Found,
    pub agents: Vec<String>,
    /// Another agent has something else under this name.
    pub is_disputed: bool,
    content: Option<String>,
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

/// What the `sources` have, is neither declared nor skipped, and one of the `targets` lacks. Also what could not be read.
pub fn candidates(
    env: &Env,
    registry: &Registry,
    record: &Record,
    sources: &[Wiring],
    targets: &[String],
) -> (Vec<Candidate>, Vec<Problem>) {
    let addons = with_followed(Addons::load(env, registry), env, registry, record);
    let is_known = |kind: &Kind, name: &str| {
        addons.parts.iter().any(|part| part.kind == kind && part.name == name)
    };
    let (mut all, mut faults) = (Vec::<Candidate>::new(), Vec::new());
    for (kind, wiring) in
        KINDS.into_iter().flat_map(|kind| sources.iter().map(move |wiring| (kind, wiring)))
    {
        let (id, holdings) = (&wiring.spec.id, wiring.holdings(record, kind));
        faults.extend(holdings.faults.into_iter().map(|fault| Problem::new(fault.cause, "")));
        for Held { found, content, part } in holdings.held {
            if found.holder == Holder::Borrowed
                || is_known(kind, &found.name)
                || part.is_among(&addons.lists.skip)
            {
                continue;
            }
            let mut candidate =
                Candidate { kind, found, content, agents: vec![id.clone()], is_disputed: false };
            match all
                .iter_mut()
                .find(|other| other.is_namesake(&candidate) && other.content == candidate.content)
            {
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
        candidate.is_disputed =
            namesakes.iter().filter(|other| other.found.obstacle.is_none()).count() > 1;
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
    (all, faults)
}
