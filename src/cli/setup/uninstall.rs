//! `setup uninstall`.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::base::env::Env;
use crate::cli::change::Change;
use crate::cli::choose;
use crate::cli::mode::Mode;
use crate::wiring::install::Setup;
use crate::wiring::plan::{Record, Scope};

pub fn run(env: &Env, scope: Scope, names: &[String], mode: Mode) -> Result<()> {
    let registry = choose::registry(env);
    let change = Change { env, registry: &registry, mode, confirm: names.is_empty() };
    let mut elsewhere = BTreeSet::new();
    let mut report = change.revise(|record| {
        // The record can undo an agent whose spec is gone.
        let is_orphan = |name: &String| {
            registry.named(name).is_none()
                && record.installs.iter().any(|install| install.owner.is_agent(name))
        };
        let (orphans, known): (Vec<String>, Vec<String>) =
            names.iter().cloned().partition(is_orphan);
        let ids = [choose::only(&registry, &known)?.unwrap_or_default(), orphans].concat();
        elsewhere = left_in_projects(env, record);
        Setup::new(env, &registry, scope.clone(), record).uninstall(if names.is_empty() {
            None
        } else {
            Some(&ids)
        })
    })?;
    report.notes.push(if report.plan.steps.is_empty() {
        "Nothing of mnemo's was there to take out.".into()
    } else {
        format!("Your memories stay in {}.", env.show(&env.data_dir))
    });
    if scope == Scope::User && names.is_empty() {
        report.next_steps.extend(elsewhere);
    }
    report.finish()
}

/// For someone who is taking mnemo off the machine.
fn left_in_projects(env: &Env, record: &Record) -> BTreeSet<String> {
    let step = |scope: &Scope| {
        let command = match scope {
            Scope::Rules { .. } | Scope::Synced { .. } => "deinit",
            _ => "setup uninstall --project",
        };
        let tree = scope.tree().filter(|tree| tree.is_dir())?;
        Some(format!("To take mnemo out of {} too, run `mnemo {command}` there.", env.show(tree)))
    };
    record.installs.iter().filter_map(|install| step(&install.owner.scope)).collect()
}
