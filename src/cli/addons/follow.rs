use anyhow::{Result, ensure};

use super::edit_and_refresh;
use crate::agent::spec::{AgentSpec, Registry, names_of};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::mode::Mode;
use crate::cli::ui::{Exit, hang};
use crate::cli::{choose, prompt};
use crate::package::Addons;

/// Give your other agents what one has, and keep them in step
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  mnemo follow claudecode\n  mnemo follow --stop claudecode")]
pub struct Args {
    /// The agents that you configure by hand, by id or alias
    #[arg(value_name = "AGENT", value_delimiter = ',', required = true)]
    agents: Vec<String>,
    /// Follow them no longer, and take their parts out of the others
    #[arg(long)]
    stop: bool,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, Args { agents, stop, mode }: Args) -> Result<()> {
    let registry = choose::registry(env);
    ensure!(
        stop || !agents.iter().any(|name| name == "all"),
        Exit::Usage(Problem::new(
            "`all` would follow agents that you do not have",
            "name those that you configure by hand"
        ))
    );
    follow(env, &registry, &choose::named(&registry, &agents)?, stop, mode)
}

fn follow(
    env: &Env,
    registry: &Registry,
    specs: &[&AgentSpec],
    stop: bool,
    mode: Mode,
) -> Result<()> {
    let mut followed = Vec::new();
    let mut report = edit_and_refresh([env, env], registry, mode, None, |file| {
        for name in file.lists().follow {
            let is_named = registry
                .named(&name)
                .is_some_and(|listed| specs.iter().any(|spec| spec.id == listed.id));
            if stop && is_named {
                file.unlist("follow", &name)?;
            }
        }
        let listed = file.addons(registry).lists.follow;
        for spec in specs.iter().filter(|spec| !stop && !listed.contains(&spec.id)) {
            file.list("follow", &spec.id)?;
        }
        followed = Vec::from_iter(
            file.addons(registry).lists.follow.iter().filter_map(|id| registry.get(id)),
        );
        Ok(())
    })?;
    let verb = if mode.dry_run { "would follow" } else { "follow" };
    report.notes.insert(
        0,
        match &followed[..] {
            [] => format!("Your agents {verb} no other."),
            _ if !report.has_addons() => format!(
                "Your agents {verb} {}, but there is nothing to pass on yet.",
                names_of(&followed)
            ),
            _ => format!(
                "Your agents {verb} {}. `mnemo addons NAME` explains one part.",
                names_of(&followed)
            ),
        },
    );
    report.notes.extend(report.plan.counted.clone());
    report.finish()
}

/// At the end of a first setup on a terminal: the agent that has most of what the others lack.
pub fn offer(env: &Env, registry: &Registry, mode: Mode) -> Result<()> {
    if !Addons::load(env, registry).lists.follow.is_empty() {
        return Ok(());
    }
    let mut found = super::adopt::find(env, registry, &[])?.0;
    found.retain(|candidate| candidate.found.obstacle.is_none());
    let count = |spec: &AgentSpec| {
        found.iter().filter(|candidate| candidate.agents.contains(&spec.id)).count()
    };
    let sources = registry.specs.iter().filter(|spec| count(spec) > 0);
    let Some(richest) = sources.max_by_key(|spec| count(spec)) else { return Ok(()) };
    let things = text::count(count(richest), "thing", "things");
    let offer = format!(
        "{} has {things} of yours that other agents lack, such as servers, skills and rules. mnemo can pass that on, and keep them in step (`mnemo follow {}`).",
        richest.name, richest.id
    );
    say!("\n{}", hang("", &offer));
    if prompt::yes_or_no(&format!("Follow {}?", richest.name))? {
        follow(env, registry, &[richest], false, mode)?;
    }
    Ok(())
}
