use std::collections::BTreeMap;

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
use crate::wiring::install::counted::counted;
use crate::wiring::install::{Setup, Wiring};
use crate::wiring::plan::{Record, Scope};

/// Copy what one agent has into addons.toml, for the others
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
    let (found, remarks) = find(env, &registry, &agents)?;
    let offered =
        Vec::from_iter(found.iter().filter(|candidate| candidate.found.obstacle.is_none()));
    if !mode.json {
        print(&registry, &found, mode.verbose);
        remarks.iter().for_each(|remark| say!("{}\n", hang("", remark)));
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
            return ui::json(&json!({ "candidates": described, "not_passed_on": remarks }));
        }
        if !mode.may_ask() && offered.iter().any(|candidate| !candidate.is_disputed) {
            say!(
                "Nothing was changed. `--yes` takes all of these, and on a terminal you can pick."
            );
        }
        return Ok(());
    }
    let mut report = edit_and_refresh([env, env], &registry, mode, None, |file| {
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
        (whole["candidates"], whole["not_passed_on"]) = (described, remarks.into());
        ui::json(&whole)?;
        return report.verdict();
    }
    report.finish()
}

/// With sentences about what cannot be read, and what is no part.
pub fn find(
    env: &Env,
    registry: &Registry,
    names: &[String],
) -> Result<(Vec<Candidate>, Vec<String>)> {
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
    let (found, faults) = adopt::candidates(env, registry, &record, &here, &targets);
    let faults = faults.iter().map(|fault| format!("Left out, since mnemo {}.", fault.cause));
    Ok((
        found,
        faults
            .chain(
                here.iter().filter_map(|wiring| {
                    counted(&wiring.target(), record.pieces_of(&wiring.owner))
                }),
            )
            .collect(),
    ))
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

/// A line for each kind and holder, and one for each thing to know.
fn print(registry: &Registry, found: &[Candidate], is_verbose: bool) {
    if found.is_empty() {
        return say!("No agent has a part of yours that another lacks.\n");
    }
    let (mut offers, mut remarks) =
        (Vec::<(String, Vec<&str>)>::new(), BTreeMap::<String, Vec<&str>>::new());
    for candidate in found {
        let Found { name, obstacle, variables, left_behind, .. } = &candidate.found;
        let mut remark = |text: String| remarks.entry(text).or_default().push(name);
        if let Some(obstacle) = obstacle {
            remark(format!("Not on offer, since {obstacle}"));
            continue;
        }
        if candidate.is_disputed {
            remark("The agents disagree, so pick one, or name the agent to take it from".into());
        }
        if !variables.is_empty() {
            remark(format!("What may be secret is not copied, so set {}", variables.join(" and ")));
        }
        if !left_behind.is_empty() {
            remark(format!("Passed on without {}", left_behind.join(", ")));
        }
        let heading = format!(
            "{} in {}",
            candidate.kind.heading,
            text::one_line(&holders(registry, candidate))
        );
        match offers.iter_mut().find(|(known, _)| *known == heading) {
            Some((_, names)) => names.push(name),
            None => offers.push((heading, vec![name])),
        }
        if is_verbose {
            say!("{}", text::printable(&candidate.declaration().to_toml()));
        }
    }
    for (heading, names) in offers {
        say!(
            "{}",
            ui::wrap(
                ui::width(),
                &paint(BOLD, format!("{heading}: ")),
                "  ",
                &text::some_of(&names)
            )
        );
    }
    for (remark, mut names) in remarks {
        names.dedup();
        say!("{}", hang("- ", &format!("{remark}: {}.", text::some_of(&names))));
    }
    say!();
}
