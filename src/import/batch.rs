//! Turns on their way into the store. They are cleaned on all cores while the store is free.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use rayon::prelude::*;

use super::{Details, Imported, Importer};
use crate::agent::spec::Tags;
use crate::base::redact::KnownSecrets;
use crate::memory::{Comparison, HeldTurns, PreparedTurn, Role, Session, Time, turn_fingerprint};
use crate::project::ProjectId;
use crate::session;
use crate::session::transcript::{Message, MessageKind};

/// A batch is stored once a session ends with this many bytes waiting.
const FULL: usize = 1 << 18;
/// A long session is stored in parts of this size.
const OVERFULL: usize = 1 << 23;
/// What a turn counts for beyond its text.
const TURN_BYTES: usize = 200;

/// Words as a row has them.
pub struct Said {
    pub role: Role,
    pub text: String,
    /// It was said within a turn, beside the prompt and the replies.
    pub is_aside: bool,
    pub at: Time,
    /// The row's id, where rows can be replaced or taken back.
    pub row: Option<String>,
}

#[derive(Clone, Default)]
pub struct PastSession {
    pub agent: String,
    pub id: String,
    /// The checkout and the branch.
    pub place: Option<(PathBuf, Option<String>)>,
    pub tags: Tags,
}

#[derive(Default)]
struct OpenSession {
    session: PastSession,
    is_off_the_record: bool,
    waiting: Vec<Said>,
    /// Where in `waiting` each row with an id is.
    rows: HashMap<String, usize>,
    /// Read from the store for the first turn, and dropped with the session.
    held: Option<HeldTurns>,
    secrets: KnownSecrets,
    comparison: Comparison,
}

#[derive(Default)]
pub struct TurnBatch {
    /// The last one is being read.
    sessions: Vec<OpenSession>,
    bytes: usize,
    /// By agent and id: the sessions with a turn that is new, too old, or recent enough.
    gained: HashSet<(String, String)>,
    old: HashSet<(String, String)>,
    recent: HashSet<(String, String)>,
}

impl TurnBatch {
    /// Takes back the row with this id, and all after it.
    pub fn rewind_to(&mut self, row: &str) {
        if let Some(OpenSession { waiting, rows, .. }) = self.sessions.last_mut()
            && let Some(&at) = rows.get(row)
        {
            for row in waiting.drain(at..).filter_map(|said| said.row) {
                rows.remove(&row);
            }
        }
    }

    pub fn count_sessions(&self, details: &mut Details) {
        details.sessions = self.gained.len();
        details.expired_sessions = self.old.difference(&self.recent).count();
        for (agent, _) in &self.gained {
            details.sources.entry(agent.clone()).or_default().sessions += 1;
        }
    }
}

impl Importer<'_> {
    /// Returns whether to read it. Of one that is off the record, only fingerprints are taken.
    pub(super) fn begin_session(&mut self, session: PastSession) -> Result<bool> {
        if !self.keeps_history {
            self.outcome.details.history_off += 1;
            return Ok(false);
        }
        let is_off_the_record = self.store.is_off_the_record(self.project, &session.id)?;
        self.outcome.details.off_the_record += usize::from(is_off_the_record);
        self.batch.sessions.push(OpenSession { session, is_off_the_record, ..Default::default() });
        Ok(true)
    }

    pub(super) fn add_turn(&mut self, said: Said) -> Result<()> {
        if self.batch.bytes >= OVERFULL {
            self.store_turns()?;
        }
        self.batch.bytes += said.text.len() + TURN_BYTES;
        let Some(OpenSession { waiting, rows, .. }) = self.batch.sessions.last_mut() else {
            return Ok(());
        };
        let end = waiting.len();
        let at = said.row.clone().map_or(end, |row| *rows.entry(row).or_insert(end));
        match waiting.get_mut(at) {
            Some(earlier) => *earlier = said,
            None => waiting.push(said),
        }
        Ok(())
    }

    pub(super) fn end_session(&mut self) -> Result<()> {
        if let Some(OpenSession { session, waiting, .. }) = self.batch.sessions.last_mut()
            && session::is_in_a_turn(self.env, &session.within(self.project))
        {
            // Hooks will bring this turn's replies, and some join them into one.
            let prompt = waiting.iter().rposition(|said| said.role == Role::User && !said.is_aside);
            waiting.truncate(prompt.map_or(0, |at| at + 1));
        }
        if self.batch.bytes >= FULL { self.store_turns() } else { Ok(()) }
    }

    pub(super) fn store_turns(&mut self) -> Result<()> {
        let mut sessions = std::mem::take(&mut self.batch.sessions);
        let mut new = Vec::new();
        for open in &mut sessions {
            let turns = self.new_turns(open)?;
            new.extend(turns.into_iter().map(|turn| (&open.session, turn)));
        }
        if !self.dry_run {
            new.par_iter_mut().for_each(|(_, turn)| turn.find_terms());
            self.write_turns(&new)?;
        }
        // The last session may go on.
        self.batch.sessions.extend(sessions.pop());
        self.batch.bytes = 0;
        Ok(())
    }

    /// What waits in a session, redacted, and without what must not be kept. Each says whether it is
    /// an aside.
    fn cleaned_turns(&mut self, open: &mut OpenSession) -> Result<Vec<(PreparedTurn, bool)>> {
        let OpenSession { session, is_off_the_record, waiting, rows, secrets, comparison, .. } =
            open;
        let (cutoff, now) = (self.store.history_cutoff()?, Time(self.env.now()));
        let cleaned = |Said { role, text, is_aside, at, .. }| {
            let kind = if role == Role::User { MessageKind::Prompt } else { MessageKind::Response };
            Some((
                role,
                Message::new(kind, &text, &session.tags)?.with_aside(is_aside),
                now.min(at),
            ))
        };
        rows.clear();
        let messages: Vec<_> =
            std::mem::take(waiting).into_par_iter().filter_map(cleaned).collect();
        let mut turns = Vec::new();
        for (role, mut message, at) in messages {
            message.redact_echoes(secrets);
            let (text, is_aside) = (&message.text, message.is_aside);
            if *is_off_the_record {
                self.withheld.add(turn_fingerprint(role, text));
            } else if self.withheld.holds(self.store, comparison, role, is_aside, text)?
                && at.0 >= cutoff
            {
                self.outcome.details.withheld += 1;
            } else {
                turns.push((PreparedTurn::of_redacted(role, text, at), is_aside));
            }
        }
        Ok(turns)
    }

    /// Counts what waits in a session, and returns what the store lacks of it.
    fn new_turns(&mut self, open: &mut OpenSession) -> Result<Vec<PreparedTurn>> {
        let (turns, cutoff) = (self.cleaned_turns(open)?, self.store.history_cutoff()?);
        let OpenSession { session, held, .. } = open;
        let held = match held {
            Some(held) => held,
            None => held.insert(self.store.held_turns(self.project, &session.id)?),
        };
        let (key, mut new) = ((session.agent.clone(), session.id.clone()), Vec::new());
        let (all, mut old) = (turns.len(), 0);
        for (turn, is_aside) in turns {
            if turn.at.0 < cutoff {
                old += 1;
            } else if held.admit(&turn, is_aside) {
                new.push(turn);
            }
        }
        let (batch, Imported { tally, details }) = (&mut self.batch, &mut self.outcome);
        tally.expired += old;
        tally.history += new.len();
        details.known += all - old - new.len();
        if old > 0 {
            batch.old.insert(key.clone());
        }
        if old < all {
            batch.recent.insert(key.clone());
        }
        if !new.is_empty() {
            details.sources.entry(session.agent.clone()).or_default().turns += new.len();
            batch.gained.insert(key);
        }
        Ok(new)
    }

    fn write_turns(&mut self, turns: &[(&PastSession, PreparedTurn)]) -> Result<()> {
        let (store, project) = (self.store, self.project);
        let mut located = None;
        self.pace.write_each(self.change, turns, |&(past, ref turn)| {
            let session = past.within(project);
            store.archive_prepared(&session, turn)?;
            if let Some((checkout, branch)) = &past.place
                && located != Some(&past.id)
            {
                store.locate_session(&session, checkout, branch.as_deref())?;
                located = Some(&past.id);
            }
            Ok(())
        })
    }
}

impl PastSession {
    fn within<'a>(&'a self, project: &'a ProjectId) -> Session<'a> {
        Session { project, agent: &self.agent, id: &self.id }
    }
}
