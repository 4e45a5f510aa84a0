//! What hooks do for the user's parts and the repository's. They read what the last plan left for them.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;
use wait_timeout::ChildExt;

use super::event::HookEvent;
use super::watchdog;
use crate::agent::spec::Moment;
use crate::base::{fs, globs, process};
use crate::package::served::{ScopedRule, Served};
use crate::package::{Stamps, repository};

/// Each with a name that tells it from the others.
pub type Rules = Vec<(String, ScopedRule)>;

/// Has the agents brought up to date if one of the user's sources has changed.
pub fn catch_up(event: &HookEvent) -> Result<()> {
    if event.config.auto_sync && Stamps::load(event.env)?.are_outdated() {
        let args = ["setup", "refresh", "--only-addons"].map(OsStr::new);
        process::start_in_background(event.env, &args)?;
    }
    Ok(())
}

/// Whether the event must look at the repository's sources.
pub fn are_watched(HookEvent { env, config, started_in, moment, .. }: &HookEvent) -> bool {
    *moment == Moment::SessionStart
        && config.auto_sync
        && Stamps::exist_in_project(env, &started_in.id().0)
}

/// As `catch_up` for those, and for a new worktree. A second call only waits for the first.
pub fn catch_up_with_repository(event: &HookEvent) {
    event.synced.get_or_init(|| if are_watched(event) { sync_if_due(event) } else { Ok(()) });
}

fn sync_if_due(event: &HookEvent) -> Result<()> {
    let HookEvent { env, started_in: project, .. } = event;
    let within = repository::within(env, project);
    // Stamps that cannot be read are replaced by a sync.
    let is_due = if Stamps::exist(&within) {
        Stamps::load(&within).map_or(true, |stamps| stamps.are_outdated())
    } else {
        !project.marker.no_rules
    };
    if is_due {
        let args = [OsStr::new("sync"), OsStr::new("--path"), project.place.tree.as_os_str()];
        let mut sync = process::start_in_background(env, &args)?;
        // It is mostly done by then, so that the session is not given another branch's instructions.
        watchdog::off_the_clock(|| sync.wait_timeout(2 * watchdog::timeout(Some(event.moment))))?;
    }
    Ok(())
}

/// The repository's instructions that the agent would not read where it was started.
pub fn instructions(event: &HookEvent) -> Result<Rules> {
    catch_up_with_repository(event);
    let mut rules = of_repository(event, "instructions")?;
    if let Some(start) = start_folder(event).filter(|start| !start.as_os_str().is_empty()) {
        let mut below = of_repository(event, "rules")?;
        below.retain(|(_, rule)| {
            !rule.is_read_from_within
                && rule.folder.as_ref().is_some_and(|folder| start.starts_with(folder))
        });
        rules.extend(below);
    }
    Ok(rules)
}

/// The rules for these files that the agent cannot keep to them itself.
pub fn rules_for(event: &HookEvent, files: &[PathBuf]) -> Result<Rules> {
    let start = start_folder(event);
    let is_read = |rule: &ScopedRule, folder: &Path| {
        start.as_ref().is_some_and(|start| {
            (rule.is_read_from_within && start.starts_with(folder))
                || (rule.is_read_from_above && folder.starts_with(start))
        })
    };
    let applies = |rule: &ScopedRule| {
        let mut paths = files.iter().filter_map(|file| within(event, file));
        match &rule.folder {
            Some(folder) => {
                !is_read(rule, folder.as_ref()) && paths.any(|path| path.starts_with(folder))
            }
            None => paths.any(|path| globs::matches(&rule.paths, &path)),
        }
    };
    let users = Served::load(event.env, event.dialect.agent)?.table::<ScopedRule>("rules")?;
    let all = users.into_iter().chain(of_repository(event, "rules")?);
    Ok(all.filter(|(_, rule)| applies(rule)).collect())
}

fn of_repository(event: &HookEvent, table: &str) -> Result<Rules> {
    let rules =
        repository::served::<ScopedRule>(event.env, event.started_in, event.dialect.agent, table)?;
    Ok(rules.into_iter().map(|(name, rule)| (rule.file.clone().unwrap_or(name), rule)).collect())
}

/// Where the session was started, from the checkout's root.
fn start_folder(event: &HookEvent) -> Option<PathBuf> {
    within(event, event.payload.paths(&event.dialect.hooks.payload.folder).first()?)
}

/// From its checkout's root. A worktree may lie inside the main checkout, so the deeper one counts.
fn within(event: &HookEvent, path: &Path) -> Option<PathBuf> {
    let trees = [&event.project.place.tree, &event.started_in.place.tree];
    let inside = |path: &Path| {
        let below = trees.iter().filter_map(|tree| path.strip_prefix(tree).ok());
        below.min_by_key(|below| below.as_os_str().len()).map(Path::to_owned)
    };
    inside(&fs::without_dots(path)).or_else(|| inside(&fs::real(path)))
}
