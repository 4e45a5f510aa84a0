//! Which agents are set up, and which are not although they might be.

use super::{Finding, Inventory, passed, skipped, warning};
use crate::agent::spec::{AgentSpec, names_of};
use crate::wiring::install::Wiring;
use crate::wiring::plan::{Install, Scope};

/// A longer list of agents would bury the findings.
const MOST_NAMED: usize = 12;

pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let specs = inventory.registry.specs.iter().filter(|spec| inventory.covers(&spec.id));
    let (wired, mut waiting): (Vec<&AgentSpec>, Vec<_>) =
        specs.partition(|spec| inventory.wirings().any(|wiring| wiring.spec.id == spec.id));
    waiting.retain(|spec| is_expected(inventory, spec));
    let mut findings = vec![summary(inventory, &wired, &waiting)];
    findings.extend(wired.iter().filter_map(|spec| other_profile(inventory, spec)));
    for spec in waiting {
        let fix = format!("run `mnemo setup {}`", spec.id);
        findings.push(skipped("agent.not-set-up", "it is not set up").of(spec).fix(fix));
    }
    let installs = inventory.record.installs.iter();
    findings.extend(installs.filter_map(|install| stranded(inventory, install)));
    findings
}

fn is_expected(inventory: &Inventory, spec: &AgentSpec) -> bool {
    inventory.named().contains(&spec.id)
        || inventory.marked().is_some_and(|project| project.marker.agents.contains(&spec.id))
        || spec.is_detected(inventory.env)
}

fn summary(inventory: &Inventory, wired: &[&AgentSpec], waiting: &[&AgentSpec]) -> Finding {
    if wired.is_empty() {
        let (which, flag) = match inventory.named() {
            [] => ("", String::new()),
            ids => (" that you named", format!(" --agent={}", ids.join(","))),
        };
        let finding = warning("agents.none", format!("no agent{which} is set up"));
        return finding.fix(format!("run `mnemo setup{flag}`"));
    }
    let names = |specs: &[&AgentSpec]| match specs.len() {
        0..=MOST_NAMED => names_of(specs),
        count => format!("{count} agents, which `mnemo setup status` lists"),
    };
    let mut message = format!("set up: {}", names(wired));
    if !waiting.is_empty() {
        message += &format!("; not set up: {}", names(waiting));
    }
    passed("agents.ok", message).headline()
}

fn other_profile(inventory: &Inventory, spec: &AgentSpec) -> Option<Finding> {
    let current = Wiring::new(inventory.env, spec, Scope::User);
    let is_profile = |wiring: &&Wiring| wiring.spec.id == spec.id && wiring.project().is_none();
    let other = inventory.wirings().find(is_profile)?;
    if inventory.wirings().filter(is_profile).any(|wiring| wiring.same_profile(&current)) {
        return None;
    }
    let (then, now) = (&other.owner.variables, &current.owner.variables);
    let differing = then.keys().chain(now.keys()).find(|name| then.get(*name) != now.get(*name))?;
    let setting = match then.get(differing) {
        Some(folder) => format!("with {differing}={}", inventory.env.show(folder)),
        None => format!("without {differing}"),
    };
    let message = format!("it was set up {setting}, so it has no mnemo if started from this shell");
    let fix = format!("start it that way, or run `mnemo setup {}` in this shell", spec.id);
    Some(warning("agent.other-profile", message).of(spec).fix(fix))
}

/// An install on record that no plan covers.
fn stranded(inventory: &Inventory, install: &Install) -> Option<Finding> {
    let id = install.owner.agent.as_ref().filter(|id| inventory.covers(id))?;
    let here = inventory.place.as_ref().map(|place| &place.tree);
    let flag = match &install.owner.scope {
        Scope::User => "",
        Scope::Project(tree) if Some(tree) == here => " --project",
        _ => return None,
    };
    let uninstall = format!("run `mnemo setup uninstall{flag} {id}`");
    let finding = match inventory.registry.get(id) {
        None => {
            warning("agent.no-spec", "it is set up, but its spec is gone, so its hooks are idle")
                .fix(format!("put {id}.toml back, or {uninstall}"))
        }
        Some(_) if install.leaving => {
            warning("agent.half-removed", "its uninstall did not finish").fix(uninstall)
        }
        Some(_) => return None,
    };
    Some(Finding { agent: Some(id.clone()), ..finding })
}
