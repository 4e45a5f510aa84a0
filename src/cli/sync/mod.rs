//! `mnemo sync`, and what other commands need of it.

mod shared;
pub mod trust;

use anyhow::{Context, Result};

use super::change::Change;
use super::mode::Mode;
use super::report::Report;
use super::{bundles, choose};
use crate::agent::spec::Registry;
use crate::base::checkout::Checkout;
use crate::base::env::Env;
use crate::base::{breakage, problem};
use crate::package::approvals::Approvals;
use crate::package::{Stamps, bundle, repository};
use crate::project::{Identity, Place, Project};
use crate::wiring::plan::{Outcome, Plan, Record, Request, State};
use crate::wiring::sync::{self, Purpose, Repository};

/// Give your agents what this repository has for other agents
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo sync
  mnemo sync --shared codex opencode
  mnemo sync --check")]
pub struct Args {
    /// Write files that are fit to commit, and work without mnemo
    #[arg(long)]
    shared: bool,
    /// The agents that those are for [default: as .agents/addons.lock says]
    #[arg(value_name = "AGENT", requires = "shared", value_delimiter = ',')]
    agents: Vec<String>,
    /// Exit with 1 if the committed files are out of step, and write nothing
    #[arg(long, conflicts_with = "shared")]
    check: bool,
    #[command(flatten)]
    mode: Mode,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = choose::registry(env);
    if args.check {
        return shared::check(env, &registry, args.mode);
    } else if args.shared {
        return shared::write(env, &registry, &args.agents, args.mode);
    }
    let project = Project::find(env, &env.cwd).map_err(|why| why.problem(env))?;
    let fetched = bundles::fetch_missing(&repository::within(env, &project), &registry, args.mode);
    let mut report = private(env, &registry, &project.place, &project.id().0, args.mode)?;
    if report.plan.goals.iter().all(|goal| goal.install.owner.agent.is_none()) {
        report.next_steps.push("No agent is set up yet. `mnemo setup` wires them.".into());
    } else if !report.has_addons() {
        report.notes.push("This repository has no setup for agents to pass on.".into());
    } else if report.plan.changes().next().is_none() {
        report.notes.insert(0, "Nothing has changed. `mnemo addons` shows who has what.".into());
    }
    report.advise_a_restart();
    report.finish().and(fetched)
}

/// Writes what git does not show. `project` is the id.
pub fn private<'a>(
    env: &'a Env,
    registry: &'a Registry,
    place: &Place,
    project: &str,
    mode: Mode,
) -> Result<Report<'a>> {
    let mut read = None;
    let mut report = settle(&Change { env, registry, mode, confirm: false }, |record| {
        let repository = Repository::read(env, registry, place, project, Purpose::Private(record))?;
        Ok(read.insert(repository).private_request(env))
    })?;
    if let Some(repository) = &read {
        if !mode.dry_run {
            repository.finish(&report.plan)?;
        }
        advise(repository, &mut report);
    }
    report.count_instead();
    Ok(report)
}

/// Runs the change twice if an agent reads a file that was just made for another in place of its own.
fn settle<'a>(
    change: &Change<'a>,
    mut request: impl FnMut(&Record) -> Result<Request>,
) -> Result<Report<'a>> {
    let report = change.run(&mut request)?;
    let agents = report.plan.goals.iter().filter_map(|goal| goal.install.owner.agent.as_ref());
    let files = agents
        .filter_map(|id| change.registry.get(id))
        .flat_map(|spec| spec.in_repository().files.values());
    let is_new = |file: &String| {
        let mut steps = report.plan.steps.iter();
        steps.any(|step| matches!(step.outcome, Outcome::Created) && step.path.ends_with(file))
    };
    if !change.mode.dry_run && files.filter_map(|file| file.replaced_by.as_ref()).any(is_new) {
        change.run(request)?;
    }
    Ok(report)
}

/// What the user must still do.
fn advise(repository: &Repository, report: &mut Report) {
    report.notes.extend(report.plan.counted.clone());
    advise_to_trust(report);
    let steps = repository.consents(&report.plan).into_iter();
    report
        .next_steps
        .extend(steps.map(|(spec, consent)| format!("{}: {}", spec.name, consent.step)));
}

pub fn advise_to_trust(report: &mut Report) {
    if let Some(waiting) = sync::names_in(&report.plan, State::Untrusted) {
        report
            .next_steps
            .push(format!("Run `mnemo trust` to see and approve what would run: {waiting}."));
    }
}

/// The checkout that this folder is in, and its project's id, even if that is not marked yet.
pub fn here(env: &Env) -> Result<(Place, String)> {
    if let Ok(project) = Project::peek(env, &env.cwd) {
        return Ok((project.place, project.marker.id.0));
    }
    let place = Place::here(env).with_context(|| format!("cannot read {}", env.show(&env.cwd)))?;
    let cause = format!("{} is no project", env.show(&place.root));
    anyhow::ensure!(
        !place.is_too_wide(env),
        problem::Problem::new(cause, "run this inside a repository")
    );
    let id = Identity::of(env, &place, None)?.marker.id.0;
    Ok((place, id))
}

/// Syncs the checkout again if it has been synced before.
pub fn again<'a>(
    env: &'a Env,
    registry: &'a Registry,
    place: &Place,
    project: &str,
    mode: Mode,
) -> Result<Option<Report<'a>>> {
    if Stamps::exist_in_project(env, project) {
        private(env, registry, place, project, mode).map(Some)
    } else {
        Ok(None)
    }
}

/// For a command that has changed `.agents/addons.toml`.
pub fn after_an_edit<'a>(env: &'a Env, registry: &'a Registry, mode: Mode) -> Result<Report<'a>> {
    let (place, project) = here(env)?;
    let synced = if mode.dry_run { None } else { again(env, registry, &place, &project, mode)? };
    let mut report = synced.unwrap_or_else(|| {
        let mut report = Report::new(env, registry, Plan::of_pieces(Vec::new()), mode);
        let first = if Project::peek(env, &env.cwd).is_ok() { "sync" } else { "init" };
        report
            .next_steps
            .push(format!("Run `mnemo {first}` to give your agents this repository's setup."));
        report
    });
    if sync::has_shared_files(&place) {
        report.next_steps.push("Run `mnemo sync --shared`, and commit the result.".into());
    }
    Ok(report)
}

/// For `deinit`, once the files are gone.
pub fn forget(env: &Env, place: &Place, project: &str, plan: &Plan) -> Result<()> {
    let trees = plan.goals.iter().filter_map(|goal| goal.install.owner.scope.tree());
    for tree in trees.chain([&*place.tree]) {
        Stamps::remove(&env.within(Checkout::new(tree, project)))?;
        ["sync", "trust"]
            .iter()
            .try_for_each(|command| breakage::note(env, command, Some(tree), None))?;
    }
    let within = env.within(Checkout::new(&place.tree, project));
    if Approvals::path(&within).exists() && !Stamps::exist_in_project(env, project) {
        Approvals::change(&within, |approvals| approvals.revoke(|_| true))?;
        bundle::forget(&within, None)?;
    }
    Ok(())
}
