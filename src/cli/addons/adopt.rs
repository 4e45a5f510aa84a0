use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::edit_and_refresh;
use crate::agent::spec::{Registry, names_of};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::mode::Mode;
use crate::cli::ui::{self, BOLD, hang, paint};
use crate::cli::{choose, prompt};
use crate::package::{Declaration, Found};
use crate::wiring::adopt::{self, Candidate};
use crate::wiring::install::{Setup, Wiring};
use crate::wiring::plan::{Record, Scope};

/// Give one agent's servers, skills and instructions to the others
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mnemo adopt\n  mnemo adopt claudecode --yes --dry-run")]
pub struct Args {
    /// Look in these agents, by id or alias [default: all that are here]
    #[arg(value_name = "AGENT", value_delimiter = ',')]
    agents: Vec<String>,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, Args { agents, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    let found = find(env, &registry, &agents)?;
    let offered =
        Vec::from_iter(found.iter().filter(|candidate| candidate.found.obstacle.is_none()));
    if !mode.json {
        print(&registry, &found);
    }
    let chosen = if mode.may_ask() && !offered.is_empty() {
        let rows = offered.iter().map(|candidate| {
            (
                format!("{}, from {}", title(candidate), holders(&registry, candidate)),
                !candidate.is_disputed,
            )
        });
        let picked = prompt::tick("Give which to the other agents?", rows.collect())?;
        picked.into_iter().filter_map(|index| offered.get(index).copied()).collect()
    } else if mode.yes || mode.dry_run {
        offered.iter().copied().filter(|candidate| !candidate.is_disputed).collect()
    } else {
        Vec::new()
    };
    let described = Value::from_iter(found.iter().map(|candidate| describe(candidate, &chosen)));
    if chosen.is_empty() {
        if mode.json {
            return ui::json(&json!({ "candidates": described }));
        }
        if !mode.may_ask() && offered.iter().any(|candidate| !candidate.is_disputed) {
            say!(
                "Nothing was changed. `--yes` takes all of these, and on a terminal you can pick."
            );
        }
        return Ok(());
    }
    let names = Vec::from_iter(chosen.iter().map(|candidate| &*candidate.found.name));
    let mut report = edit_and_refresh(env, &registry, mode, &names, |file| {
        for declaration in chosen.iter().map(|candidate| candidate.declaration()) {
            let Declaration { kind, name, .. } = &declaration;
            if file.declarations(name)?.iter().any(|other| other.kind == *kind) {
                let cause = format!("`{name}` can be declared only once");
                bail!(Problem::new(cause, "tick one agent's"));
            }
            file.declare(&declaration)?;
        }
        Ok(())
    })?;
    for candidate in chosen.iter().filter(|candidate| !candidate.found.variables.is_empty()) {
        let (names, agent) =
            (candidate.found.variables.join(" and "), holders(&registry, candidate));
        let step = format!(
            "Set {names} where you start your agents, to what it replaces in the `{}` of {agent}.",
            candidate.found.name
        );
        report.next_steps.insert(0, step);
    }
    if mode.json {
        let mut whole = report.as_json();
        whole["candidates"] = described;
        ui::json(&whole)?;
        return report.verdict();
    }
    report.finish()
}

/// A sentence for the end of a first setup, if there is something to adopt.
pub fn invitation(env: &Env, registry: &Registry) -> Option<String> {
    // Only an offer is lost, and `mnemo adopt` itself reports the error.
    let found = find(env, registry, &[]).ok()?;
    let count = found.iter().filter(|candidate| candidate.found.obstacle.is_none()).count();
    if count == 0 {
        return None;
    }
    let things = text::count(count, "server, skill or rule", "servers, skills or rules");
    Some(format!(
        "Some of your agents have {things} that others lack. `mnemo adopt` offers to pass that on."
    ))
}

fn find(env: &Env, registry: &Registry, names: &[String]) -> Result<Vec<Candidate>> {
    let record = Record::load(env)?;
    let installed = Setup::new(env, registry, Scope::User, &record).installed()?;
    let mut here = Vec::from_iter(installed.into_iter().map(|installed| installed.wiring));
    let only = choose::only(registry, names)?;
    for spec in &registry.specs {
        let is_named = only.iter().flatten().any(|id| *id == spec.id);
        if (is_named || spec.is_detected(env))
            && !here.iter().any(|wiring| wiring.spec.id == spec.id)
        {
            here.push(Wiring::new(env, spec, Scope::User));
        }
    }
    // A lone agent's things are worth declaring for the agents to come.
    let ids = here.iter().map(|wiring| wiring.spec.id.clone());
    let targets = if here.len() > 1 { ids.collect() } else { Vec::new() };
    here.retain(|wiring| only.as_ref().is_none_or(|ids| ids.contains(&wiring.spec.id)));
    Ok(adopt::candidates(env, registry, &record, &here, &targets))
}

fn title(candidate: &Candidate) -> String {
    text::one_line(&format!("{} {}", candidate.kind.noun, candidate.found.name))
}

fn holders(registry: &Registry, candidate: &Candidate) -> String {
    names_of(&Vec::from_iter(candidate.agents.iter().filter_map(|id| registry.get(id))))
}

/// One that is not on offer may still hold a secret, so its fields are not shown.
fn describe(candidate: &Candidate, chosen: &[&Candidate]) -> Value {
    json!({
        "name": candidate.found.name,
        "kind": candidate.kind.noun,
        "agents": candidate.agents,
        "declaration": if candidate.found.obstacle.is_none() { Some(&candidate.found.fields) } else { None },
        "variables": candidate.found.variables,
        "left_behind": candidate.found.left_behind,
        "disputed": candidate.is_disputed,
        "obstacle": candidate.found.obstacle,
        "adopted": chosen.iter().any(|chosen| std::ptr::eq(*chosen, candidate)),
    })
}

fn print(registry: &Registry, found: &[Candidate]) {
    if found.is_empty() {
        return say!("No agent has a server, skill or rule of yours that another lacks.");
    }
    for candidate in found {
        let agents = text::one_line(&holders(registry, candidate));
        say!("{}, in {agents}", paint(BOLD, title(candidate)));
        let Found { obstacle, variables, left_behind, .. } = &candidate.found;
        let mut lines = Vec::new();
        if let Some(obstacle) = obstacle {
            lines.push(format!("Not on offer: {obstacle}."));
        } else {
            let table = candidate.declaration().to_toml();
            lines.extend(table.lines().filter(|line| line.contains('=')).map(String::from));
            for name in variables {
                lines.push(format!("A value that may be secret is not copied: set {name}."));
            }
            if !left_behind.is_empty() {
                lines.push(format!("Not passed on: {}.", left_behind.join(", ")));
            }
        }
        if candidate.is_disputed {
            lines.push("The agents disagree: another has something else under this name. Pick one, or name the agent to take it from.".into());
        }
        lines.iter().for_each(|line| say!("{}", hang("  ", line)));
        say!();
    }
}
