//! The user's add-ons: whether they are declared rightly, and whether their programs can run.

use super::{Finding, Status, Survey, live};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::hook::Activity;
use crate::package::kinds::server::Server;
use crate::package::launch::Launch;
use crate::package::{AddonFile, Part};
use crate::trial::mcp_client;

/// So many servers are started at a time.
const BATCH: usize = 8;

pub fn examine(survey: &Survey) -> Vec<Finding> {
    let (env, path) = (survey.env, AddonFile::path(survey.env));
    let invalid = |problem| Status::Error.problem("addon.invalid", problem).at(&path);
    let mut findings = Vec::from_iter(survey.addons.problems().into_iter().map(invalid));
    let is_in_use = |addon: &&Part| survey.wirings().any(|wiring| addon.is_for(&wiring.spec.id));
    let in_use = Vec::from_iter(survey.addons.parts.iter().filter(is_in_use));
    for addon in &in_use {
        findings.extend(unset_variables(env, addon));
        findings.extend(missing_program(env, addon));
    }
    for batch in in_use.chunks(BATCH) {
        let tried = live::side_by_side(batch, |addon| try_out(env, addon));
        findings.extend(tried.into_iter().flatten().flatten());
    }
    for (name, last) in Activity::load(env).addons {
        if let Some(error) =
            last.error.filter(|_| in_use.iter().any(|addon| addon.name.as_str() == name))
        {
            let message = format!(
                "the hook `{name}` failed at its last {} in {}: {error}",
                last.event, last.agent
            );
            findings.push(
                Status::Warning
                    .finding("addon.hook-failed", message)
                    .fix("mend the hook; its next run that works clears this"),
            );
        }
    }
    for name in survey.marked().iter().flat_map(|project| &project.marker.addons) {
        if !survey.addons.parts.iter().any(|addon| addon.name.as_str() == name) {
            let message =
                format!("this project asks for the add-on `{name}`, which you have not declared");
            findings.push(
                Status::Skipped
                    .finding("addon.undeclared", message)
                    .headline()
                    .fix("declare it with `mnemo add`, if you want it"),
            );
        }
    }
    findings
}

fn title(addon: &Part) -> String {
    format!("the {} `{}`", addon.kind.noun, addon.name.as_str())
}

fn unset_variables(env: &Env, addon: &Part) -> Option<Finding> {
    let unset = Vec::from_iter(addon.variables().into_iter().filter(|it| env.var(it).is_none()));
    let message = format!("{} needs what is not set here: {}", title(addon), unset.join(", "));
    let finding = Status::Warning.finding("addon.variable-unset", message);
    (!unset.is_empty()).then(|| finding.fix("set it where you start your agents"))
}

/// Nothing is known of a program whose own name needs a variable that is not set.
fn missing_program(env: &Env, addon: &Part) -> Option<Finding> {
    let launch = addon.body.launch().filter(|launch| launch.program.expand(env).is_ok())?;
    let Problem { cause, hint } = launch.find_program(env).err()?;
    let message = format!("{} cannot start: {cause}", title(addon));
    Some(Status::Error.finding("addon.no-program", message).fix(hint))
}

/// Only a local server that can start. A hook is not run, since it may do anything, and no connection
/// is opened to a remote server.
fn try_out(env: &Env, addon: &Part) -> Option<Finding> {
    let Some(Server::Local(launch)) = addon.body_as() else { return None };
    let (what, mut command) = (title(addon), launch.command(env).ok()?);
    // In a project, a launcher such as npx would prefer that project's own programs.
    command.current_dir(&env.home);
    let hide = |text: &str| without_values(env, launch, text);
    Some(match mcp_client::list_tools(command, &hide) {
        Ok(tools) => {
            let count = text::count(tools.len(), "tool", "tools");
            let names = text::clip(&hide(&tools.join(", ")), 200);
            Status::Ok
                .finding("addon.works", format!("{what} starts and lists {count}: {names}"))
                .headline()
        }
        Err(error) => Status::Error
            .finding("addon.fails", format!("{what} does not work: {error:#}"))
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
