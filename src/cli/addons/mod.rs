//! The commands for the user's own add-ons.

pub mod add;
pub mod adopt;
pub mod follow;
pub mod grid;
pub mod remove;
pub mod start;

use anyhow::{Result, ensure};

use super::change::Change;
use super::mode::Mode;
use super::report::Report;
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::AddonFile;
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::Scope;

/// Changes `addons.toml`, and then does just what `setup refresh` would. The report is about these
/// add-ons and whatever else changes, or else has counts of all.
fn edit_and_refresh<'a>(
    env: &'a Env,
    registry: &'a Registry,
    mode: Mode,
    names: Option<&[&str]>,
    edit: impl FnOnce(&mut AddonFile) -> Result<()>,
) -> Result<Report<'a>> {
    let _lock = if mode.dry_run { None } else { Some(env.lock("addons")?) };
    let mut file = AddonFile::read(env)?;
    edit(&mut file)?;
    let hint = "change it where it is managed, then run `mnemo setup refresh`";
    ensure!(!file.is_read_only(), Problem::new(format!("{} is read-only", file.shown()), hint));
    if !mode.dry_run {
        file.write()?;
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
    report.advise_a_restart();
    Ok(report)
}
