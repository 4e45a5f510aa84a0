//! The user's add-ons: whether they are declared rightly, and whether their programs can run.

use super::{Finding, Inventory, Status, failure, live, passed, skipped, warning};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::package::kinds::server::SERVER;
use crate::package::launch::Launch;
use crate::package::{AddonFile, Part};
use crate::trial::mcp_client;

/// So many servers are started at a time.
const BATCH: usize = 8;

pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let (env, path) = (inventory.env, AddonFile::path(inventory.env));
    let invalid = |problem| Status::Error.problem("addon.invalid", problem).at(&path);
    let mut findings = Vec::from_iter(inventory.addons.problems().into_iter().map(invalid));
    let mut in_use = inventory.addons_in_use();
    // One that is followed is its own agent's to start, and its entry may hold a secret.
    in_use.retain(|addon| !addon.origin.is_followed());
    for addon in &in_use {
        findings.extend(unset_variables(env, addon));
        findings.extend(missing_program(env, addon));
    }
    for batch in in_use.chunks(BATCH) {
        let tried = live::side_by_side(batch, |addon| try_out(env, addon));
        findings.extend(tried.into_iter().flatten());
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
    let Problem { cause, hint } = launch.find_program(env).err()?;
    let message = format!("{} cannot start: {cause}", title(addon));
    Some(failure("addon.no-program", message).fix(hint))
}

/// Only a local server that can start. A hook is not run, since it may do anything, and no connection
/// is opened to a remote server.
fn try_out(env: &Env, addon: &Part) -> Option<Finding> {
    let launch = addon.body.launch().filter(|launch| !launch.names_the_project())?;
    if addon.kind != &SERVER {
        return None;
    }
    let (what, mut command) = (title(addon), launch.command(env).ok()?);
    // In a project, a launcher such as npx would prefer that project's own programs.
    if launch.cwd.is_none() {
        command.current_dir(&env.home);
    }
    let hide = |text: &str| without_values(env, launch, text);
    Some(match mcp_client::list_tools(command, &hide) {
        Ok(tools) => {
            let count = text::count(tools.len(), "tool", "tools");
            let names = text::clip(&hide(&tools.join(", ")), 200);
            passed("addon.works", format!("{what} starts and lists {count}: {names}")).headline()
        }
        Err(error) => failure("addon.fails", format!("{what} does not work: {error:#}"))
            .fix("run its command by hand to see why"),
    })
}

fn without_values(env: &Env, launch: &Launch, text: &str) -> String {
    let mut text = text.to_owned();
    for name in launch.variables() {
        for line in env.var(name).into_iter().flat_map(str::lines).filter(|line| !line.is_empty()) {
            text = text.replace(line, &format!("${{{name}}}"));
        }
    }
    text
}
