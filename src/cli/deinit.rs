use std::collections::BTreeSet;

use anyhow::{Context, Result};

use super::change::Change;
use super::choose;
use super::mode::Mode;
use crate::base::env::Env;
use crate::project::{self, Place, Project};
use crate::wiring::install::{Rules, Setup};
use crate::wiring::plan::Scope;
use crate::wiring::sync;

/// Undo `init` and `sync`; the project's memories stay
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo deinit --dry-run")]
pub struct Args {
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let place = Place::here(env).with_context(|| format!("cannot read {}", env.show(&env.cwd)))?;
    let registry = choose::registry(env);
    let change = Change { env, registry: &registry, mode: args.mode, confirm: false };
    // A marker that does not count is taken out all the same.
    let project =
        Project::peek(env, &place.root).ok().filter(|project| project.place.root == place.root);
    let mut has_wiring = false;
    let mut report = change.revise(|record| {
        let setup = Setup::new(env, &registry, Scope::Project(place.tree.clone()), record);
        // In the home folder, the user's files would pass for a project's.
        has_wiring = !place.is_too_wide(env) && !setup.installed()?.is_empty();
        let mut request = sync::removal(env, record, &place.checkouts());
        request.goals.extend(Rules::removal(env, &registry, record, &place).goals);
        Ok(request)
    })?;
    if !args.mode.dry_run && env.data_dir.is_dir() {
        let ids = report.plan.goals.iter().filter_map(|goal| goal.install.project.as_ref());
        for id in BTreeSet::from_iter(ids.filter(|id| !id.is_empty())) {
            super::sync::forget(env, &place, id, &report.plan)?;
        }
        project::opt_out(env, &place, project.as_ref().map(|project| &**project.id()))?;
    }
    report.notes.push(if report.plan.steps.is_empty() {
        format!("{} is not opted in, so there is nothing to undo.", env.show(&place.tree))
    } else {
        "The project's memories stay, and `mnemo init` brings them back.".into()
    });
    report.count_instead();
    if has_wiring {
        let step = "`mnemo setup uninstall --project` takes out the project's MCP and hook files.";
        report.next_steps.push(step.into());
    }
    report.finish()
}
