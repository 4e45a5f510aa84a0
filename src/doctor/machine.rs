//! mnemo's own things: its settings, specs, record, store, and what PATH calls mnemo.

use super::{Finding, Inventory, Status, failure, passed, skipped, warning};
use crate::agent::spec::MNEMO;
use crate::base::config::{self, Config};
use crate::base::env::Env;
use crate::base::fs::{self, MB};
use crate::base::problem::Problem;
use crate::base::text;
use crate::memory::{Health, Store};
use crate::wiring::install::{go_mnemo, program};

pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let env = inventory.env;
    let mut findings = settings(env).unwrap_or_else(|error| {
        let problem = Problem::of(&error, "correct it");
        vec![Status::Error.problem("config.invalid", problem).at(&Config::path(env))]
    });
    for (path, error) in &inventory.registry.broken {
        let message = format!("a spec of yours is ignored: {error:#}");
        findings.push(failure("spec.invalid", message).at(path).fix("correct or remove the file"));
    }
    if let Some(error) = &inventory.record_error {
        let problem = Problem::of(error, "move the file aside");
        findings.push(Status::Error.problem("record.unreadable", problem));
    }
    findings.extend(another_on_path(env));
    findings.extend(store(inventory));
    findings.extend(go_store(env));
    findings.extend(unwritable(env));
    findings
}

fn settings(env: &Env) -> anyhow::Result<Vec<Finding>> {
    let (config, path) = (Config::load(env)?, Config::path(env));
    let shown = env.show(&path);
    let switched_off = |id, what, key, variable| match env.var(variable) {
        Some(_) => {
            warning(id, format!("{variable} switches off {what} for agents started from here"))
                .fix(format!("unset {variable}"))
        }
        None => warning(id, format!("{shown} switches off {what}"))
            .at(&path)
            .fix(format!("take `{key}` out of it")),
    };
    let mut findings = Vec::new();
    if config::is_off(env) {
        findings.push(switched_off("config.hooks-off", "all hooks and tools", "", config::OFF));
    } else if !config.hooks_enabled {
        let variable =
            if config::hooks_disabled(env) { "MNEMO_DISABLE_HOOK" } else { "MNEMO_HOOKS" };
        findings.push(switched_off("config.hooks-off", "all hooks", "hooks.enabled", variable));
    }
    if !config.auto_save {
        let (what, key) = ("capture and save reminders", "hooks.auto_save");
        findings.push(switched_off("config.capture-off", what, key, "MNEMO_AUTO_SAVE"));
    }
    for key in &config.unknown_keys {
        let message = format!("`{key}` in {shown} is no setting of mnemo's");
        let fix = "correct its spelling, or take it out";
        findings.push(warning("config.unknown-key", message).at(&path).fix(fix));
    }
    if findings.is_empty() {
        findings.push(passed("config.ok", "mnemo's settings are valid"));
    }
    Ok(findings)
}

fn another_on_path(env: &Env) -> Option<Finding> {
    let other = program::locate(env, MNEMO)?;
    if program::leads_here(env, MNEMO) {
        return None;
    }
    let message = format!("`{MNEMO}` on your PATH is {}, not this program", env.show(&other));
    let finding = warning("path.other-mnemo", message).at(&other);
    Some(finding.fix("remove the one that you no longer want, or reorder PATH"))
}

fn store(inventory: &Inventory) -> Vec<Finding> {
    let env = inventory.env;
    let path = Store::path(env);
    let shown = env.show(&path);
    if !env.data_dir.is_dir() && (inventory.marked().is_some() || !inventory.installed.is_empty()) {
        let folder = env.show(&env.data_dir);
        let message = format!("{folder} is missing, so the hooks and the server stay idle");
        return vec![failure("store.no-folder", message).at(&env.data_dir).mendable()];
    }
    let Some(health) = Health::check(env) else {
        return vec![skipped("store.none", "nothing is stored yet").headline()];
    };
    let mut findings = vec![match &health.fault {
        Some(fault) => Status::Error.problem("store.unusable", fault.clone()),
        None => {
            let memories = text::count(health.memories, "memory", "memories");
            let (size, version) = (size(health.bytes), health.version);
            let message = format!("{shown} is sound: {memories}, {size}, version {version}");
            passed("store.ok", message).headline()
        }
    }];
    if path.is_file() && !health.private {
        let message = format!("other users have access to {shown}");
        findings.push(warning("store.exposed", message).mendable());
    }
    if path.metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly()) {
        let message = format!("{shown} is read-only, so nothing can be saved");
        findings.push(failure("store.read-only", message).mendable());
    }
    findings.into_iter().map(|finding| finding.at(&path)).collect()
}

fn unwritable(env: &Env) -> Option<Finding> {
    let (state, hint) = match fs::try_writing(&env.data_dir) {
        Err(error) if fs::is_full(&error) => ("on a full disk", "free some disk space"),
        Err(_) if env.data_dir.is_dir() => ("read-only", "make it writable"),
        _ => return None,
    };
    let message = format!("{} is {state}, so nothing can be saved", env.show(&env.data_dir));
    Some(failure("store.unwritable", message).at(&env.data_dir).fix(hint))
}

fn size(bytes: u64) -> String {
    if bytes < MB { format!("{} KB", bytes.div_ceil(1024)) } else { format!("{} MB", bytes / MB) }
}

/// Importing leaves the old store as it is, so its being there is no fault.
fn go_store(env: &Env) -> Option<Finding> {
    let path = go_mnemo::store(env)?;
    let finding = skipped("store.go-mnemo", "the Go mnemo's store is not read");
    Some(finding.at(&path).fix(format!("run `mnemo import {}` if you have not", env.show(&path))))
}
