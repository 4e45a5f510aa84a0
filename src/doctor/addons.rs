//! The user's add-ons: whether they are declared rightly, and whether their programs can run.

use super::{Finding, Inventory, Status, failure, live, programs, servers, skipped, warning};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::kinds::hook::{Hook, Program};
use crate::package::{AddonFile, Part};
use crate::wiring::accounts::Accounts;
use crate::wiring::plan::{Plan, Scope, State};
use crate::wiring::sync::names_in;

/// So many servers are started at a time.
const BATCH: usize = 8;

pub fn examine(inventory: &Inventory, plan: &Plan) -> Vec<Finding> {
    let (env, path) = (inventory.env, AddonFile::path(inventory.env));
    let invalid = |problem| Status::Error.problem("addon.invalid", problem).at(&path);
    let mut findings = Vec::from_iter(inventory.addons.problems().into_iter().map(invalid));
    if let Some(waiting) = names_in(plan, State::Untrusted) {
        let message = format!("you have not approved {waiting}");
        findings.push(warning("addon.untrusted", message).fix("run `mnemo trust`"));
    }
    let (accounts, mut in_use) = (Accounts::of(plan), inventory.addons_in_use());
    for addon in inventory.addons.parts.iter().filter(|addon| !addon.origin.is_followed()) {
        if let Some(finding) = given_to_none(inventory, plan, &accounts, addon) {
            in_use.retain(|used| !std::ptr::eq(*used, addon));
            findings.push(finding);
        }
    }
    // One that is followed is its own agent's to start, and its entry may hold a secret.
    let (followed, declared): (Vec<_>, Vec<_>) =
        in_use.into_iter().partition(|addon| addon.origin.is_followed());
    findings.extend(followed.iter().filter_map(|addon| missing_code(inventory, addon)));
    for batch in declared.chunks(BATCH) {
        let with_agents = |addon| (addon, servers::sparing_agents(inventory, addon));
        let batch = Vec::from_iter(batch.iter().copied().map(with_agents));
        let tried =
            live::side_by_side(&batch, |(addon, sparing)| servers::try_out(env, addon, sparing));
        for ((addon, _), tried) in batch.iter().zip(tried) {
            findings.extend(unset_variables(env, addon));
            findings.extend(missing_program(env, addon));
            // What looks like a script may be a file that a working server has yet to write.
            let works = tried.as_ref().is_some_and(|finding| finding.status == Status::Ok);
            findings.extend(if works { tried } else { missing_code(inventory, addon).or(tried) });
        }
    }
    for name in inventory.marked().iter().flat_map(|project| &project.marker.addons) {
        if !inventory.addons.parts.iter().any(|addon| addon.name.as_str() == name) {
            let message =
                format!("this project asks for the add-on `{name}`, which you have not declared");
            let fix = "declare it with `mnemo add`, if you want it";
            findings.push(skipped("addon.undeclared", message).headline().fix(fix));
        }
    }
    findings
}

fn title(addon: &Part) -> String {
    format!("the {} `{}`", addon.kind.noun, addon.name.as_str())
}

fn unset_variables(env: &Env, addon: &Part) -> Option<Finding> {
    let unset =
        Vec::from_iter(addon.variables().into_iter().filter(|name| env.var(name).is_none()));
    if unset.is_empty() {
        return None;
    }
    let message = format!("{} needs what is not set here: {}", title(addon), unset.join(", "));
    Some(warning("addon.variable-unset", message).fix("set it where you start your agents"))
}

/// Nothing is known of a program whose own name needs a variable that is not set.
fn missing_program(env: &Env, addon: &Part) -> Option<Finding> {
    let launch = addon.body.launch().filter(|launch| launch.program.expand(env).is_ok())?;
    Some(cannot_start(addon, launch.find_program(env).err()?))
}

fn missing_code(inventory: &Inventory, addon: &Part) -> Option<Finding> {
    if let Some(Hook { program: Program::Line(line), .. }) = addon.body_as() {
        return Some(cannot_start(addon, programs::missing_in_line(inventory.env, line)?));
    }
    let (env, launch) = (inventory.env, addon.body.launch()?);
    let chooser = inventory.marked().filter(|project| project.marker.addons.contains(&addon.name));
    let script = programs::missing_script(env, launch, chooser.map(|project| &*project.place.tree));
    Some(cannot_start(addon, script.or_else(|| programs::missing_interpreter(env, launch))?))
}

fn cannot_start(addon: &Part, Problem { cause, hint }: Problem) -> Finding {
    failure("addon.no-program", format!("{} cannot start: {cause}", title(addon))).fix(hint)
}

/// That cannot be told where only some agents are asked about.
fn given_to_none(
    inventory: &Inventory,
    plan: &Plan,
    accounts: &Accounts,
    addon: &Part,
) -> Option<Finding> {
    let goals = 0..plan.goals.len();
    let of_user = goals.filter(|goal| plan.goals[*goal].install.owner.scope == Scope::User);
    let all = Vec::from_iter(of_user.map(|goal| accounts.get(goal, addon)));
    let is_left_out = |state| matches!(state, State::Impossible | State::Excluded);
    if !inventory.named().is_empty()
        || all.is_empty()
        || !all.iter().all(|account| is_left_out(account.state))
    {
        return None;
    }
    let message = |why| format!("no agent got {}: {why}", title(addon));
    Some(if all.iter().any(|account| account.state == State::Impossible) {
        let fix = format!("`mnemo addons {}` says why", addon.name);
        warning("addon.unused", message("none that is set up can take it")).fix(fix)
    } else {
        // One addons.toml may serve machines with different agents.
        skipped("addon.unused", message("it is for none that is set up")).headline()
    })
}
