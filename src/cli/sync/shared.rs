//! `mnemo sync --shared` and `mnemo sync --check`.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde_json::json;

use super::{advise, again, here, settle};
use crate::agent::spec::Registry;
use crate::base::checkout::Checkout;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::change::Change;
use crate::cli::mode::Mode;
use crate::cli::ui::{self, Exit, hang};
use crate::cli::{bundles, choose};
use crate::project::Place;
use crate::project::vcs::git;
use crate::wiring::plan::{Plan, Record, State};
use crate::wiring::sync::{self, Drift, Purpose, Repository};

const NO_LOCK: &str = "this repository has no .agents/addons.lock that names an agent";
const FIRST_RUN: &str = "name the agents, as in `mnemo sync --shared codex opencode`";

pub fn write(env: &Env, registry: &Registry, names: &[String], mode: Mode) -> Result<()> {
    let (place, project) = here(env)?;
    bundles::fetch_missing(&env.within(Checkout::new(&place.tree, &project)), registry, mode)?;
    let read = || Repository::read(env, registry, &place, &project, Purpose::Shared);
    let agents =
        match Vec::from_iter(choose::named(registry, names)?.iter().map(|spec| spec.id.clone())) {
            named if !named.is_empty() => named,
            _ => agents_of(&read()?, registry)?,
        };
    let change = Change { env, registry, mode, confirm: false };
    // What cannot be read must stop it before the private files go.
    require_bundles(&read()?, &agents)?;
    if !mode.dry_run {
        change.revise(|record| Ok(sync::removal(env, record, std::slice::from_ref(&place))))?;
    }
    let mut repository = None;
    let written = settle(&change, |_| Ok(repository.insert(read()?).shared_request(&agents, true)));
    let private = if mode.dry_run { None } else { again(env, registry, &place, &project, mode)? };
    let mut report = written?;
    report.name_losses();
    repository.iter().for_each(|repository| advise(repository, &mut report));
    report.notes.extend(ignored_files(env, &place, &report.plan));
    if report.plan.changes().next().is_some() {
        report.next_steps.insert(
            0,
            "Commit these files. In CI, `mnemo sync --check` finds when they are out of step."
                .into(),
        );
    } else if repository.is_some_and(|repository| repository.drift(&report.plan).is_empty())
        && sync::names_in(&report.plan, State::Untrusted).is_none()
    {
        report.notes.insert(0, "The shared files are in step.".into());
    }
    report.count_instead();
    report.finish()?;
    private.map_or(Ok(()), |private| private.verdict())
}

pub fn check(env: &Env, registry: &Registry, mode: Mode) -> Result<()> {
    // With no project, no bundle is approved, so each is compared by its pin on every machine alike.
    let repository = Repository::read(env, registry, &Place::here(env)?, "", Purpose::Shared)?;
    let plan = Plan::new(
        Record::default(),
        repository.shared_request(&agents_of(&repository, registry)?, false),
    );
    let drift = repository.drift(&plan);
    let problems = Vec::from_iter(plan.problems.iter().map(Problem::explain));
    if mode.json {
        ui::json(&json!({ "in_step": drift.is_empty(), "files": drift, "problems": problems }))?;
    } else {
        problems.iter().for_each(|problem| ui::warn(problem));
        drift.iter().for_each(|drift| say!("{}", hang("", &Drift::explain(drift))));
        say!(
            "{}",
            if drift.is_empty() {
                "The shared files are in step."
            } else if drift.iter().any(Drift::needs_a_person) {
                "\nPut that right by hand. Then run `mnemo sync --shared`, and commit the result."
            } else {
                "\nRun `mnemo sync --shared`, and commit the result."
            }
        );
    }
    if drift.is_empty() { Ok(()) } else { Err(Exit::Reported.into()) }
}

/// Without a bundle, what was generated from it can only stay as it is.
fn require_bundles(repository: &Repository, agents: &[String]) -> Result<()> {
    let has_same_agents =
        BTreeSet::from_iter(agents) == BTreeSet::from_iter(&repository.shared_agents());
    ensure!(
        !repository.has_unread_bundles()
            || (has_same_agents && repository.drift_by_pins().is_empty()),
        Problem::new(
            "this needs a bundle of the repository that is not fetched",
            "approve it with `mnemo trust`, or pin it with `mnemo update`"
        )
    );
    Ok(())
}

/// Those of the lock. Without its spec, an agent's files would pass for left over.
fn agents_of(repository: &Repository, registry: &Registry) -> Result<Vec<String>> {
    let agents = repository.shared_agents();
    ensure!(!agents.is_empty(), Problem::new(NO_LOCK, FIRST_RUN));
    if let Some(id) = agents.iter().find(|id| registry.get(id).is_none()) {
        let cause = format!(
            ".agents/addons.lock names the agent `{}`, which has no spec here",
            text::one_line(id)
        );
        bail!(Problem::new(cause, "upgrade mnemo, or add that spec"));
    }
    Ok(agents)
}

/// A note if git would leave some of the new files out of a commit.
fn ignored_files(env: &Env, place: &Place, plan: &Plan) -> Option<String> {
    let visible = git::unignored_files(&place.tree)?;
    let written = plan.steps.iter().filter(|step| !step.wanted.is_empty() && step.real.exists());
    let ignored = Vec::from_iter(
        written.filter(|step| !visible.reaches(&step.real)).map(|step| env.show(&step.path)),
    );
    if ignored.is_empty() {
        return None;
    }
    let files = text::some_of(&Vec::from_iter(ignored.iter().map(String::as_str)));
    Some(format!(
        "git ignores {files}. Add them with `git add --force`, or change the rule that ignores them."
    ))
}
