//! mnemo's own things: its settings, specs, record, store, and what PATH calls mnemo.

use super::{Finding, Status, Survey};
use crate::agent::spec::MNEMO;
use crate::base::config::{self, Config};
use crate::base::env::Env;
use crate::base::fs::MB;
use crate::base::problem::Problem;
use crate::base::text;
use crate::memory::{Health, Store};
use crate::wiring::install::{go_mnemo, program};

pub fn examine(survey: &Survey) -> Vec<Finding> {
    let env = survey.env;
    let mut findings = settings(env);
    findings.extend(survey.registry.broken.iter().map(|(path, error)| {
        let message = format!("a spec of yours is ignored: {error:#}");
        Status::Error.finding("spec.invalid", message).at(path).fix("correct or remove the file")
    }));
    findings.extend(survey.record_error.as_ref().map(|error| {
        Status::Error.problem("record.unreadable", Problem::of(error, "move the file aside"))
    }));
    findings.extend(another_on_path(env));
    findings.extend(store(survey));
    findings.extend(go_store(env));
    findings
}

fn settings(env: &Env) -> Vec<Finding> {
    let path = Config::path(env);
    let shown = env.show(&path);
    let config = match Config::load(env) {
        Ok(config) => config,
        Err(error) => {
            let problem = Problem::of(&error, "correct it");
            return vec![Status::Error.problem("config.invalid", problem).at(&path)];
        }
    };
    let switched_off = |id, what, key, variable| match env.var(variable) {
        Some(_) => Status::Warning
            .finding(id, format!("{variable} switches off {what} for agents started from here"))
            .fix(format!("unset {variable}")),
        None => Status::Warning
            .finding(id, format!("{shown} switches off {what}"))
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
        let what = "capture and save reminders";
        findings.push(switched_off(
            "config.capture-off",
            what,
            "hooks.auto_save",
            "MNEMO_AUTO_SAVE",
        ));
    }
    findings.extend(config.unknown_keys.iter().map(|key| {
        Status::Warning
            .finding("config.unknown-key", format!("`{key}` in {shown} is no setting of mnemo's"))
            .at(&path)
            .fix("correct its spelling, or take it out")
    }));
    if findings.is_empty() {
        findings.push(Status::Ok.finding("config.ok", "mnemo's settings are valid"));
    }
    findings
}

fn another_on_path(env: &Env) -> Option<Finding> {
    let other = program::locate(env, MNEMO).filter(|_| !program::leads_here(env, MNEMO))?;
    let message = format!("`{MNEMO}` on your PATH is {}, not this program", env.show(&other));
    let finding = Status::Warning.finding("path.other-mnemo", message).at(&other);
    Some(finding.fix("remove the one that you no longer want, or reorder PATH"))
}

fn store(survey: &Survey) -> Vec<Finding> {
    let env = survey.env;
    let path = Store::path(env);
    let shown = env.show(&path);
    if !env.data_dir.is_dir() && (survey.marked().is_some() || !survey.installed.is_empty()) {
        let folder = env.show(&env.data_dir);
        let message = format!("{folder} is missing, so the hooks and the server stay idle");
        return vec![
            Status::Error.finding("store.no-folder", message).at(&env.data_dir).mendable(),
        ];
    }
    let Some(health) = Health::check(env) else {
        return vec![Status::Skipped.finding("store.none", "nothing is stored yet").headline()];
    };
    let mut findings = vec![match &health.fault {
        Some(fault) => Status::Error.problem("store.unusable", fault.clone()),
        None => {
            let memories = text::count(health.memories, "memory", "memories");
            let (size, version) = (size(health.bytes), health.version);
            let message = format!("{shown} is sound: {memories}, {size}, version {version}");
            Status::Ok.finding("store.ok", message).headline()
        }
    }];
    if path.is_file() && !health.private {
        let message = format!("other users have access to {shown}");
        findings.push(Status::Warning.finding("store.exposed", message).mendable());
    }
    if path.metadata().is_ok_and(|file| file.is_file() && file.permissions().readonly()) {
        let message = format!("{shown} is read-only, so nothing can be saved");
        findings.push(Status::Error.finding("store.read-only", message).mendable());
    }
    findings.into_iter().map(|finding| finding.at(&path)).collect()
}

fn size(bytes: u64) -> String {
    if bytes < MB { format!("{} KB", bytes.div_ceil(1024)) } else { format!("{} MB", bytes / MB) }
}

/// Importing leaves the old store as it is, so its being there is no fault.
fn go_store(env: &Env) -> Option<Finding> {
    let path = go_mnemo::store(env)?;
    let finding = Status::Skipped.finding("store.go-mnemo", "the Go mnemo's store is not read");
    Some(finding.at(&path).fix(format!("run `mnemo import {}` if you have not", env.show(&path))))
}
