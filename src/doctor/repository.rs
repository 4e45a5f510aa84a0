//! Whether the repository's own setup reaches the agents, and what holds it back.

use super::{Finding, Inventory, Status, passed, skipped, warning};
use crate::base::problem::Problem;
use crate::base::text;
use crate::wiring::plan::State;
use crate::wiring::sync::{Repository, names_in};

pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let (Some(project), env) = (inventory.marked(), inventory.env) else { return Vec::new() };
    let (repository, plan) =
        match Repository::preview(env, inventory.registry, &inventory.record, project) {
            Ok(both) => both,
            Err(error) => {
                return vec![
                    Status::Warning.problem("sync.broken", Problem::of(&error, "run `mnemo sync`")),
                ];
            }
        };
    let is_outdated = plan.changes().next().is_some();
    if !repository.is_synced() {
        let finding =
            skipped("sync.none", "this repository has a setup that some of your agents lack");
        return if is_outdated {
            vec![finding.fix("run `mnemo sync`").headline()]
        } else {
            Vec::new()
        };
    }
    let mut findings = Vec::new();
    if let Some(fault) = plan.first_fault(env) {
        findings.push(warning("sync.broken", fault).fix("then run `mnemo sync`"));
    }
    if is_outdated {
        findings.push(
            warning("sync.stale", "this repository's setup has changed since the last sync")
                .fix("run `mnemo sync`"),
        );
    } else if !repository.addons.parts.is_empty() {
        let parts = text::count(repository.addons.parts.len(), "part", "parts");
        findings
            .push(passed("sync.ok", format!("this repository's setup is synced, with {parts}")));
    }
    if let Some(waiting) = names_in(&plan, State::Untrusted) {
        findings.push(
            warning("sync.untrusted", format!("you have not approved {waiting}"))
                .fix("run `mnemo trust`"),
        );
    }
    for (spec, consent) in
        repository.consents(&plan).into_iter().filter(|(spec, _)| inventory.covers(&spec.id))
    {
        // Where the agent keeps no note that mnemo knows, the user may have done it already.
        let finding = match consent.given {
            Some(_) => warning("sync.held-back", "it holds back some of this repository's setup"),
            None => skipped("sync.held-back", "it may hold back some of this repository's setup")
                .headline(),
        };
        findings.push(finding.of(spec).fix(&consent.step));
    }
    findings
}
