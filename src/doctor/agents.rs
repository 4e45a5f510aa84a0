//! Which agents are set up, and which are not although they might be.

use super::{Finding, Status, Survey};
use crate::agent::spec::{AgentSpec, names_of};
use crate::wiring::install::Wiring;
use crate::wiring::plan::{Install, Scope};

/// A longer list of agents would bury the findings.
const MOST_NAMED: usize = 12;

pub fn examine(survey: &Survey) -> Vec<Finding> {
    let specs = survey.registry.specs.iter().filter(|spec| survey.covers(&spec.id));
    let (wired, others): (Vec<&AgentSpec>, Vec<_>) =
        specs.partition(|spec| survey.wirings().any(|wiring| wiring.spec.id == spec.id));
    let waiting: Vec<&AgentSpec> =
        others.into_iter().filter(|it| is_expected(survey, it)).collect();
    let mut findings = vec![summary(survey, &wired, &waiting)];
    findings.extend(wired.iter().filter_map(|spec| other_profile(survey, spec)));
    findings.extend(waiting.iter().map(|spec| {
        let finding = Status::Skipped.finding("agent.not-set-up", "it is not set up").of(spec);
        finding.fix(format!("run `mnemo setup {}`", spec.id))
    }));
    findings.extend(survey.record.installs.iter().filter_map(|it| stranded(survey, it)));
    findings
}

fn is_expected(survey: &Survey, spec: &AgentSpec) -> bool {
    survey.named().contains(&spec.id)
        || survey.marked().is_some_and(|project| project.marker.agents.contains(&spec.id))
        || spec.is_detected(survey.env)
}

fn summary(survey: &Survey, wired: &[&AgentSpec], waiting: &[&AgentSpec]) -> Finding {
    if wired.is_empty() {
        let (which, flag) = match survey.named() {
            [] => ("", String::new()),
            ids => (" that you named", format!(" --agent={}", ids.join(","))),
        };
        let finding = Status::Warning.finding("agents.none", format!("no agent{which} is set up"));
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
    Status::Ok.finding("agents.ok", message).headline()
}

fn other_profile(survey: &Survey, spec: &AgentSpec) -> Option<Finding> {
    let current = Wiring::new(survey.env, spec, Scope::User);
    let profiles = || {
        survey.wirings().filter(|wiring| wiring.spec.id == spec.id && wiring.project().is_none())
    };
    let other = profiles().next().filter(|_| !profiles().any(|it| it.same_profile(&current)))?;
    let (then, now) = (&other.owner.variables, &current.owner.variables);
    let differing = then.keys().chain(now.keys()).find(|name| then.get(*name) != now.get(*name))?;
    let setting = match then.get(differing) {
        Some(folder) => format!("with {differing}={}", survey.env.show(folder)),
        None => format!("without {differing}"),
    };
    let message = format!("it was set up {setting}, so it has no mnemo if started from this shell");
    let fix = format!("start it that way, or run `mnemo setup {}` in this shell", spec.id);
    Some(Status::Warning.finding("agent.other-profile", message).of(spec).fix(fix))
}

/// An install on record that no plan covers.
fn stranded(survey: &Survey, install: &Install) -> Option<Finding> {
    let id = install.owner.agent.as_ref()?;
    let flag = match &install.owner.scope {
        Scope::User => "",
        Scope::Project(tree) if survey.place.as_ref().is_some_and(|it| it.tree == *tree) => {
            " --project"
        }
        _ => return None,
    };
    let uninstall = format!("run `mnemo setup uninstall{flag} {id}`");
    let finding = match survey.registry.get(id) {
        None => Status::Warning
            .finding("agent.no-spec", "it is set up, but its spec is gone, so its hooks are idle")
            .fix(format!("put {id}.toml back, or {uninstall}")),
        Some(_) if install.leaving => Status::Warning
            .finding("agent.half-removed", "its uninstall did not finish")
            .fix(uninstall),
        Some(_) => return None,
    };
    survey.covers(id).then(|| Finding { agent: Some(id.clone()), ..finding })
}
