//! The user's local servers, started as their agents would start them.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use super::{Finding, Inventory, failure, passed, warning};
use crate::agent::spec::{AgentSpec, names_of};
use crate::base::env::Env;
use crate::base::process::TimedOut;
use crate::base::text;
use crate::package::Part;
use crate::package::kinds::server::SERVER;
use crate::package::launch::Launch;
use crate::trial::mcp_client::{self, Listing, Quit};

/// A first start through `npx` or `uvx` downloads the server.
const PATIENCE: Duration = Duration::from_secs(30);
/// All that a server gets beside its entry's variables, in an agent that picks them.
const BASIC_VARIABLES: [&str; 8] =
    ["HOME", "PATH", "LANG", "TERM", "USER", "LOGNAME", "SHELL", "TMPDIR"];

/// The agents that would start it without the shell's other variables.
pub fn sparing_agents<'a>(inventory: &Inventory<'a>, addon: &Part) -> Vec<&'a AgentSpec> {
    let is_sparing = |spec: &&AgentSpec| {
        let mut all = spec.mcp.iter().map(|mcp| &mcp.variables);
        addon.is_for(&spec.id) && all.any(|its| its.inherits_none || its.inherit_list.is_some())
    };
    inventory.wirings().map(|wiring| wiring.spec).filter(is_sparing).collect()
}

/// Only a local server that can start. A hook is not run, since it may do anything, and no connection
/// is opened to a remote server.
pub fn try_out(env: &Env, addon: &Part, sparing: &[&AgentSpec]) -> Option<Finding> {
    let launch = addon.body.launch().filter(|launch| !launch.names_the_project())?;
    if addon.kind != &SERVER {
        return None;
    }
    let what = format!("the server `{}`", addon.name);
    let hide = |text: &str| without_values(env, launch, text);
    let list = |is_spare| {
        command(env, launch, is_spare)
            .map(|command| mcp_client::list_tools(command, PATIENCE, &hide))
    };
    // Windows' programs need many more variables, which every agent passes on.
    let is_spare = cfg!(unix) && !sparing.is_empty();
    let mut outcome = list(is_spare)?;
    if is_spare && outcome.as_ref().is_err_and(|error| !error.is::<TimedOut>()) {
        outcome = list(false)?;
        if outcome.is_ok() {
            let agents = names_of(sparing);
            let message =
                format!("{what} needs a variable of this shell's that it does not get in {agents}");
            let fix = "name it under `env` in addons.toml, as NAME = \"${NAME}\"";
            return Some(warning("addon.needs-variable", message).fix(fix));
        }
    }
    Some(finding(&what, launch, outcome, &hide))
}

fn command(env: &Env, launch: &Launch, is_spare: bool) -> Option<Command> {
    let mut command = launch.command(env).ok()?;
    // In a project, a launcher such as npx would prefer that project's own programs.
    if launch.cwd.is_none() {
        command.current_dir(&env.home);
    }
    let is_named = |name: &str| {
        BASIC_VARIABLES.contains(&name)
            || launch.variables().any(|used| used == name)
            || launch.env.iter().any(|(set, _)| set == name)
    };
    if is_spare {
        for name in env.vars.keys().filter(|name| !is_named(name)) {
            command.env_remove(name);
        }
    }
    Some(command)
}

fn finding(
    what: &str,
    launch: &Launch,
    outcome: Result<Listing>,
    hide: &dyn Fn(&str) -> String,
) -> Finding {
    let by_hand = "run its command by hand to see why";
    match outcome {
        Ok(Listing { tools, printed_text }) => {
            let count = text::count(tools.len(), "tool", "tools");
            let names = text::clip(&text::one_line(&hide(&tools.join(", "))), 200);
            let message = format!("{what} starts and lists {count}: {names}");
            if !printed_text {
                return passed("addon.works", message).headline();
            }
            let message =
                format!("{message}; but it also prints plain text, which some agents refuse");
            warning("addon.noisy", message).fix("have it print that to standard error")
        }
        Err(error) if error.is::<TimedOut>() => {
            let message = format!("{what} did not answer within {} s", PATIENCE.as_secs());
            warning("addon.slow", message).fix(format!("try again; if it stays, {by_hand}"))
        }
        Err(error) if error.is::<Quit>() && launch.cwd.is_none() => {
            let message = format!(
                "{what} does not work in the home folder, where doctor starts it: {error:#}"
            );
            let fix = format!("that is no fault if it needs a project; otherwise {by_hand}");
            warning("addon.quits", message).fix(fix)
        }
        Err(error) => {
            failure("addon.fails", format!("{what} does not work: {error:#}")).fix(by_hand)
        }
    }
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
