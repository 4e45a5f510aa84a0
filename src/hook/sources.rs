//! What hooks do for the user's parts. They read what the last plan left for them, and never a source.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::event::HookEvent;
use crate::base::{fs, globs, process};
use crate::package::Stamps;
use crate::package::served::{ScopedRule, Served};

/// Has the agents brought up to date if a source has changed.
pub fn catch_up(event: &HookEvent) -> Result<()> {
    if event.config.auto_sync && Stamps::load(event.env)?.are_outdated() {
        let args = ["setup", "refresh", "--only-addons"].map(OsStr::new);
        process::start_in_background(event.env, &args)?;
    }
    Ok(())
}

/// The rules for these files that the agent cannot keep to them itself, each with its name.
pub fn rules_for(event: &HookEvent, files: &[PathBuf]) -> Result<Vec<(String, ScopedRule)>> {
    let tree = &event.project.place.tree;
    let within = |file: &Path| Some(file.strip_prefix(tree).ok()?.to_owned());
    let applies = |rule: &ScopedRule| {
        let mut paths =
            files.iter().filter_map(|file| within(file).or_else(|| within(&fs::real(file))));
        paths.any(|path| globs::matches(&rule.paths, &path))
    };
    let rules = Served::load(event.env, event.dialect.agent)?.table::<ScopedRule>("rules")?;
    Ok(rules.into_iter().filter(|(_, rule)| applies(rule)).collect())
}
