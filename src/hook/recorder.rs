//! An event's writes to the store. They come after the reply, and the conversation's file is not
//! locked while they wait.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::event::HookEvent;
use super::watchdog;
use crate::agent::spec::Moment;
use crate::base::problem::Problem;
use crate::memory::{Change, MemoryId, ProjectMemory};
use crate::session::capture::Recording;
use crate::session::conversation::{Conversation, Phase};
use crate::session::state_file::{self, Waiting};
use crate::session::{files, flush};

/// How long the end of a turn may spend on expiry and other chores.
const TIDY_BUDGET: Duration = Duration::from_millis(500);
/// Each start reads the files of the sessions that wait, so it lets no more of them gather.
const MOST_SILENT_SESSIONS: usize = 4;

/// `state` is as the event left it, and `used` are the memories that the turn's prompts recalled.
pub fn run(
    event: &HookEvent,
    memory: &ProjectMemory,
    state: &Conversation,
    used: &[MemoryId],
) -> Result<()> {
    let HookEvent { env, config, moment, .. } = *event;
    if event.ambiguous {
        bail!(Problem::new(
            "several opted-in projects are open at once, so nothing is captured",
            "open each in a window of its own"
        ));
    }
    memory.hurry(watchdog::catching_up(moment));
    // Only the end of a turn has time to make vectors.
    let deadline = if moment == Moment::Stop { watchdog::halfway(moment) } else { Instant::now() };
    let mut problems = Vec::new();
    let report = |problem| problems.push(problem);
    memory.change(Some(deadline), report, |change| {
        let (own, others) = (write_own(event, change, state)?, write_others(event, change));
        change.note_uses(used);
        if !own && !others && moment != Moment::SessionStart {
            change.leave_projections();
        }
        Ok(())
    })?;
    if moment == Moment::Stop && files::first_today(env, "swept") {
        state_file::expire(env, config.state_days);
    }
    if matches!(moment, Moment::Stop | Moment::SessionEnd) {
        memory.store.tidy(TIDY_BUDGET)?;
        memory.store.hand_on_vacuum()?;
    }
    problems.into_iter().next().map_or(Ok(()), |problem| Err(problem.into()))
}

/// Opens or closes the session and stores what waits, in one commit. Returns whether it opened
/// the session or stored a memory.
fn write_own(event: &HookEvent, change: &Change, state: &Conversation) -> Result<bool> {
    let (HookEvent { env, project, session, moment, .. }, store) = (event, &change.store);
    let phase = if *moment == Moment::SessionEnd { Phase::Closed } else { Phase::Open };
    // The model waits for these events, so what they bring waits for a later one.
    let is_hurried = matches!(moment, Moment::SessionStart | Moment::Prompt);
    let start_is_pending = is_hurried && state.pending.begun_at.is_some();
    let registers = state.phase != phase && !start_is_pending;
    let may_store = event.recording() != Recording::Nothing || state.capture.buffer.is_empty();
    let drains = state.is_waiting() && may_store && !is_hurried;
    if !registers && !drains {
        return Ok(false);
    }
    flush::commit(env, change, session, event.patience(), |state| {
        let remembered = drains && flush::drain(change, session, state)?;
        if registers {
            match phase {
                Phase::Closed => store.end_session(session)?,
                _ => store.begin_session(session, store.now())?,
            }
            let branch = project.place.head().branch;
            store.locate_session(session, &project.place.tree, branch.as_deref())?;
            state.phase = phase;
        }
        Ok(remembered || (registers && phase == Phase::Open))
    })
}

/// Stores what waits in this project, since a conversation that has ended gets no more events.
/// Returns whether it stored a memory.
fn write_others(event: &HookEvent, change: &Change) -> bool {
    let HookEvent { env, moment, .. } = *event;
    let mut remembered = false;
    if moment == Moment::Prompt || event.recording() == Recording::Nothing {
        return false;
    }
    let waiting = Waiting::in_project(env, event.session.project);
    let is_silent =
        |other: &Waiting| other.peek(env).is_some_and(|state| state.capture.buffer.is_empty());
    if moment == Moment::SessionStart
        && waiting.len() <= MOST_SILENT_SESSIONS
        && waiting.iter().all(is_silent)
    {
        return false;
    }
    for other in waiting {
        let session = &other.session();
        let drain = |state: &mut Conversation| flush::drain(change, session, state);
        match flush::commit(env, change, session, Duration::ZERO, drain) {
            Ok(stored) => remembered |= stored,
            Err(_) if other.is_later(env) => {}
            // It stays flagged for the next event.
            Err(_) => break,
        }
    }
    remembered
}
