//! A repository's parts at the moment when a hook or a server needs one.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::de::DeserializeOwned;

use super::approvals::Approvals;
use super::bundle::{BUNDLE, Contents};
use super::placing::{Choices, Seen, Target};
use super::served::{Served, Source};
use super::{AddonFile, Held, Holdings, Kind, Part, Programs, Stamps};
use crate::agent::spec::Registry;
use crate::base::checkout::Checkout;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::project::Project;

/// The machine, for reading the parts of the checkout that is in use.
pub fn within(env: &Env, project: &Project) -> Env {
    env.within(Checkout::new(&project.place.tree, &project.id().0))
}

/// What the last sync left for an agent. A new worktree goes by the main checkout's until it has had one.
pub fn served<T: DeserializeOwned>(
    env: &Env,
    project: &Project,
    agent: &str,
    table: &str,
) -> Result<BTreeMap<String, T>> {
    if !Served::any_checkout_has(env, agent, table) {
        return Ok(BTreeMap::new());
    }
    let mut env = within(env, project);
    if project.place.tree != project.place.root && !Stamps::exist(&env) {
        env = env.within(Checkout::new(&project.place.root, &project.id().0));
    }
    Served::of_checkout(&env, agent, table)
}

/// The part as its source has it now. `None` if that no longer has it, and an error if it cannot be read.
pub fn read_again(
    env: &Env,
    kind: &'static Kind,
    name: &str,
    source: &Source,
) -> Result<Option<Part>, Problem> {
    if let Some(bundle) = &source.bundle {
        return in_bundle(env, bundle, kind, name);
    }
    let Some(agent) = &source.agent else {
        return AddonFile::read(env)?.part(kind, name);
    };
    let Some(spec) = Registry::load_once(env, agent) else { return Ok(None) };
    let (choices, seen) = (Choices::default(), Seen::default());
    let target = Target::new(env, spec.in_repository(), &choices, &seen);
    let mut findings = Holdings::find(&target, &|_, _| false, kind);
    match findings.found.into_iter().find(|found| found.name == name) {
        Some(found) => Ok(Some(Held::read(&target, kind, found).part)),
        None => findings.faults.pop().map_or(Ok(None), Err),
    }
}

/// As `read_again`, for a bundle of either scope.
pub fn in_bundle(
    env: &Env,
    bundle: &str,
    kind: &'static Kind,
    name: &str,
) -> Result<Option<Part>, Problem> {
    let declared = AddonFile::read(env)?.part(&BUNDLE, bundle)?;
    let Some(bundle) = declared.as_ref().and_then(Part::body_as) else { return Ok(None) };
    Ok(Contents::of(env, bundle)?.and_then(|contents| contents.part(kind, name)))
}

/// Whether the user has approved what the part would run now.
pub fn is_approved(env: &Env, approvals: &Approvals, part: &Part) -> bool {
    let programs = Programs::of(env.checkout.as_deref(), part);
    programs.is_some_and(|programs| approvals.has(&part.label(), &programs))
}
