//! The agent's side, as its own transcripts show it: whether its sessions in this project called
//! mnemo's hooks, and whether the block reached them.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;

use super::{Finding, Inventory, passed, skipped, warning};
use crate::agent::spec::Moment;
use crate::base::config::Config;
use crate::base::env::DAY;
use crate::base::{fs, text};
use crate::hook::Activity;
use crate::import::ProjectFolders;
use crate::import::recent::{self, RecentSession};
use crate::memory::{Session, Store};
use crate::project::Project;
use crate::session::state_file;
use crate::trial;
use crate::wiring::install::Wiring;

const RECENT: i64 = 14 * DAY;

/// Settings, a store or a log that cannot be read have findings of their own.
pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    inventory.marked().and_then(|project| of_project(inventory, project).ok()).unwrap_or_default()
}

fn of_project(inventory: &Inventory, project: &Project) -> Result<Vec<Finding>> {
    let env = inventory.env;
    let (config, store) = (Config::load(env)?, Store::open_read_only(env)?);
    let (folders, activity) = (ProjectFolders::new(env, &store, project)?, Activity::load(env)?);
    // A hook's trace of a session lasts no longer than this.
    let span = RECENT.min(config.state_days as i64 * DAY);
    let oldest = UNIX_EPOCH + Duration::from_secs((env.now() - span).max(0).unsigned_abs());
    let marked = fs::modified(&project.place.marker_path());
    let mut findings = Vec::new();
    for wiring in inventory.wirings() {
        let Some(hook) = wiring.hook_for(Moment::Stop).filter(|hook| hook.is_present()) else {
            continue;
        };
        // What came before the hooks or the marker could not have called them.
        let since = oldest.max(marked).max(fs::modified(&hook.path));
        let sessions = recent::sessions(&wiring.env, wiring.spec, &folders, since);
        let Some(latest) = sessions.first() else { continue };
        let agent = wiring.spec.hook_id();
        let has_called = |session: &RecentSession| {
            let known = Session { project: project.id(), agent, id: &session.id };
            session.holds_block == Some(true) || state_file::path(env, &known).exists()
        };
        let silent = sessions.iter().take_while(|session| !has_called(session)).count();
        // One session may have been started with its hooks off, on purpose.
        let is_silent = (silent == sessions.len() || silent > 1)
            && activity.last_fired.get(agent).is_none_or(|last| last.time < latest.at);
        let finding = if is_silent { Some(silence(silent)) } else { block(wiring, latest) };
        findings.extend(finding.map(|finding| finding.of(wiring.spec)));
    }
    Ok(findings)
}

fn silence(sessions: usize) -> Finding {
    let sessions = text::count(sessions, "session", "sessions");
    let message =
        format!("it has lately had {sessions} in this project, and none called mnemo's hooks");
    let fix = "restart it, and see that it allows hooks; `mnemo verify` then tells what arrives";
    warning("hooks.silent", message).fix(fix)
}

/// A transcript's format can change, so a miss proves nothing.
fn block(wiring: &Wiring, latest: &RecentSession) -> Option<Finding> {
    trial::context_moments(wiring.spec).find(|moment| wiring.hook_for(*moment).is_some())?;
    let ago = text::ago(wiring.env.now().saturating_sub(latest.at.0));
    let transcript = format!("the transcript of its last session here, {ago},");
    Some(if latest.holds_block? {
        passed("hooks.arrived", format!("{transcript} holds mnemo's block")).headline()
    } else {
        let message = format!("{transcript} does not confirm that mnemo's block arrived");
        let fix = format!("run `mnemo verify {}`", wiring.spec.id);
        skipped("hooks.unconfirmed", message).fix(fix).headline()
    })
}
