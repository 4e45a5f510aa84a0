//! An event's writes to the store. They come after the reply, and the conversation's file is not
//! locked while they wait.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::event::HookEvent;
use super::{log, watchdog};
use crate::agent::spec::Moment;
use crate::base::problem::Problem;
use crate::memory::projection::{Affected, Projections};
use crate::memory::{Session, Store};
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
    pub store: &'a Store,
    pub session: Session<'a>,
    /// As the event left it.
    pub state: &'a Conversation,
    pub timeout: Duration,
}

impl Recorder<'_> {
    /// `used` are the memories that the turn's prompts recalled.
    pub fn run(&self, used: &[i64]) -> Result<()> {
        let HookEvent { env, config, project, .. } = *self.event;
        let (store, moment) = (self.store, self.event.moment());
        if self.event.ambiguous {
            bail!(Problem::new(
                "several opted-in projects are open at once, so nothing is captured",
                "open each in a window of its own"
            ));
        }
        store.hurry(watchdog::catching_up(moment));
        let ((), problems) = Projections { env, store, here: Some(project) }.change(|| {
            let changed = self.write_own()?;
            let changed_by_others = self.write_others();
            store.note_uses(project.id(), used);
            let stale = changed || changed_by_others || moment == Moment::SessionStart;
            Ok(((), if stale { Affected::Project(project.id().into()) } else { Affected::Nobody }))
        })?;
        if moment == Moment::Stop && files::first_today(env, "swept") {
            state_file::expire(env, config.state_days);
            log::forget_unmasked_payload(env);
        }
        if matches!(moment, Moment::Stop | Moment::SessionEnd) {
            store.tidy(TIDY_BUDGET)?;
            store.hand_on_vacuum()?;
        }
        if moment == Moment::Stop && Instant::now() < watchdog::halfway(moment) {
            store.catch_up(Some(project.id()), watchdog::halfway(moment));
        }
        problems.into_iter().next().map_or(Ok(()), |problem| Err(problem.into()))
    }

    /// Opens or closes the session and stores what waits, in one commit. Returns whether it opened
    /// the session or stored a memory.
    fn write_own(&self) -> Result<bool> {
        let (HookEvent { env, project, .. }, store, session) =
            (self.event, self.store, &self.session);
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
        flush::commit(env, store, session, self.timeout, |state| {
            let remembered = drains && flush::drain(store, session, state)?;
            if registers {
                store.ensure_name(project.id(), &project.name())?;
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
    fn write_others(&self) -> bool {
        let (env, store, mut remembered) = (self.event.env, self.store, false);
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
            let drain = |state: &mut Conversation| {
                // This may open the session, which then does not name the project by itself.
                store.ensure_name(session.project, &self.event.project.name())?;
                flush::drain(store, session, state)
            };
            match flush::commit(env, store, session, Duration::ZERO, drain) {
                Ok(stored) => remembered |= stored,
                Err(_) if other.is_later(env) => {}
                // It stays flagged for the next event.
                Err(_) => break,
            }
        }
        remembered
    }
}
