//! Where a command joins a plan, which only creates and removes projections, with their memory.

use anyhow::Result;

use super::mode::Mode;
use super::report::Report;
use crate::base::env::Env;
use crate::base::problem;
use crate::memory::Store;
use crate::memory::projection::{self, Projections};
use crate::project::{Marker, Project};
use crate::wiring::plan::Outcome;

/// The block that a dry run shows in the project's projections.
pub fn preview(env: &Env, marker: &Marker, mode: Mode) -> Result<Option<String>> {
    if mode.dry_run { projection::preview(env, marker) } else { Ok(None) }
}

/// Fills the current project's projections after a plan was applied, and adds that to its report.
pub fn fill(env: &Env, report: &mut Report) {
    let Ok(project) = Project::find(env, &env.cwd) else { return };
    if project.marker.projections.is_empty() {
        return;
    }
    let store = match Store::open_to_read(env) {
        Ok(store) => store,
        Err(error) => return report.notes.push(problem::explain(&error)),
    };
    let projections = Projections { store: &store.into(), here: Some(&project) };
    let refreshed = projections.refresh(Some(project.id()));
    for step in &mut report.plan.steps {
        if matches!(step.outcome, Outcome::Unchanged) && refreshed.written.contains(&step.real) {
            step.outcome = Outcome::Updated;
        }
    }
    report.notes.extend(refreshed.problems.iter().map(|problem| problem.explain() + "."));
}
