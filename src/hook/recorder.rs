//! An event's writes to the store. They come after the reply, and the conversation's file is not
//! locked while they wait.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::event::HookEvent;
use super::{log, watchdog};
use crate::agent::spec::Moment;
use crate::base::problem::Problem;
use crate::memory::{Change, MemoryId, ProjectMemory, Session};
use crate::session::capture::Recording;
use crate::session::conversation::{Conversation, Phase};
use crate::session::state_file::{self, Waiting};
use crate::session::{files, flush};

/// How long the end of a turn may spend on expiry and other chores.
const TIDY_BUDGET: Duration = Duration::from_millis(500);
/// Each start reads the files of the sessions that wait, so it lets no more of them gather.
const MOST_SILENT_SESSIONS: usize = 4;

pub struct Recorder<'a> {
    pub event: &'a HookEvent<'a>,
    pub memory: &'a ProjectMemory,
    pub session: Session<'a>,
    /// As the event left it.
    pub state: &'a Conversation,
    pub timeout: Duration,
}

impl Recorder<'_> {
    /// `used` are the memories that the turn's prompts recalled.
    pub fn run(&self, used: &[MemoryId]) -> Result<()> {
        let HookEvent { env, config, .. } = *self.event;
        let (store, moment) = (&self.memory.store, self.event.moment());
        if self.event.ambiguous {
            bail!(Problem::new(
                "several opted-in projects are open at once, so nothing is captured",
                "open each in a window of its own"
            ));
        }
        self.memory.hurry(watchdog::catching_up(moment));
        // Only the end of a turn has time to make vectors.
        let deadline =
            if moment == Moment::Stop { watchdog::halfway(moment) } else { Instant::now() };
        let mut problems = Vec::new();
        let report = |problem| problems.push(problem);
        self.memory.change(Some(deadline), report, |change| {
            let (own, others) = (self.write_own(change)?, self.write_others(change));
            change.note_uses(used);
            if !own && !others && moment != Moment::SessionStart {
                change.leave_projections();
            }
            Ok(())
        })?;
        if moment == Moment::Stop && files::first_today(env, "swept") {
            state_file::expire(env, config.state_days);
            log::forget_unmasked_payload(env);
        }
        if matches!(moment, Moment::Stop | Moment::SessionEnd) {
            store.tidy(TIDY_BUDGET)?;
            store.hand_on_vacuum()?;
        }
        problems.into_iter().next().map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Opens or closes the session and stores what waits, in one commit. Returns whether it opened
    /// the session or stored a memory.
    fn write_own(&self, change: &Change) -> Result<bool> {
        let (HookEvent { env, project, .. }, store, session) =
            (self.event, &change.store, &self.session);
        let phase =
            if self.event.moment() == Moment::SessionEnd { Phase::Closed } else { Phase::Open };
        // The model waits for these events, so what they bring waits for a later one.
        let is_hurried = matches!(self.event.moment(), Moment::SessionStart | Moment::Prompt);
        let start_is_pending = is_hurried && self.state.pending.begun_at.is_some();
        let registers = self.state.phase != phase && !start_is_pending;
        let may_store =
            self.event.recording() != Recording::Nothing || self.state.capture.buffer.is_empty();
        let drains = self.state.is_waiting() && may_store && !is_hurried;
        if !registers && !drains {
            return Ok(false);
        }
        flush::commit(env, change, session, self.timeout, |state| {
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
    fn write_others(&self, change: &Change) -> bool {
        let (env, mut remembered) = (self.event.env, false);
        let moment = self.event.moment();
        if moment == Moment::Prompt || self.event.recording() == Recording::Nothing {
            return false;
        }
        let waiting = Waiting::in_project(env, self.session.project);
        let is_silent = |it: &Waiting| it.peek(env).is_some_and(|it| it.capture.buffer.is_empty());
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
}
