//! The commands for the user's own add-ons.

pub mod add;
pub mod adopt;
pub mod follow;
pub mod grid;
pub mod remove;
pub mod start;
pub mod update;

use anyhow::{Result, ensure};

use super::change::Change;
use super::mode::Mode;
use super::report::Report;
use super::sync;
use crate::agent::spec::Registry;
use crate::base::checkout::Checkout;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::AddonFile;
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::Scope;

/// The machine, for the user's `addons.toml` or for the repository's.
fn scoped(env: &Env, is_for_project: bool) -> Result<Env> {
    if !is_for_project {
        return Ok(env.clone());
    }
    let (place, project) = sync::here(env)?;
    Ok(env.within(Checkout::new(&place.tree, &project)))
}

/// Changes the `addons.toml` that `scoped` has, and then does just what `setup refresh` or `sync` would. The
/// report is about these add-ons and whatever else changes, or else has counts of all.
fn edit_and_refresh<'a>(
    [env, scoped]: [&'a Env; 2],
    registry: &'a Registry,
    mode: Mode,
    names: Option<&[&str]>,
    edit: impl FnOnce(&mut AddonFile) -> Result<()>,
) -> Result<Report<'a>> {
    let _lock = if mode.dry_run { None } else { Some(env.lock("addons")?) };
    let mut file = AddonFile::read(scoped)?;
    edit(&mut file)?;
    let hint = "change it where it is managed, then run `mnemo setup refresh`";
    ensure!(!file.is_read_only(), Problem::new(format!("{} is read-only", file.shown()), hint));
    if !mode.dry_run {
        file.write()?;
    }
    if scoped.checkout.is_some() {
        return sync::after_an_edit(env, registry, mode);
    }
    let mut report = Change { env, registry, mode, confirm: false }.run(|record| {
        let setup =
            Setup::new(env, registry, Scope::User, record).with_addons(file.addons(registry));
        setup.refresh(None, &ChoiceFlags::for_addons())
    })?;
    match names {
        Some(names) => report.narrow_to(names),
        None => report.count_instead(),
    }
    if report.plan.goals.is_empty() {
        report
            .next_steps
            .push("No agent is set up yet. `mnemo setup` wires them, add-ons included.".into());
    }
    sync::advise_to_trust(&mut report);
    report.advise_a_restart();
    Ok(report)
}
