//! Keeps what is private out of an event's words: a secret that is repeated, turns that a fork or a
//! transcript read anew has copied, and summaries that would retell either.

use anyhow::Result;

use super::event::HookEvent;
use crate::agent::spec::Moment;
use crate::base::fs::MB;
use crate::memory::{Comparison, Marks, Store};
use crate::session::capture::Capture;
use crate::session::transcript::{self, Bookmark, Delta, Message, MessageKind};

/// How much of a transcript is searched for what a summary would retell.
const PAST_WINDOW: u64 = 16 * MB;

pub struct PrivacyFilter<'a> {
    pub event: &'a HookEvent<'a>,
    pub capture: &'a mut Capture,
}

impl PrivacyFilter<'_> {
    /// `own` are the payload's words.
    pub fn run(&mut self, own: &mut [Message], delta: Option<&mut Delta>) {
        let is_read_anew = self.capture.bookmark().is_none_or(Bookmark::is_at_start)
            || delta.as_ref().is_some_and(|delta| delta.rewritten);
        let read = delta.map(|delta| delta.messages.as_mut_slice()).unwrap_or_default();
        let is_prompt = self.event.moment == Moment::Prompt;
        if is_prompt {
            self.capture.last_prompt = own.first().and_then(Message::fingerprint);
            if self.capture.first_prompt.is_none() {
                self.capture.first_prompt.clone_from(&self.capture.last_prompt);
            }
        }
        if read.iter().chain(&*own).any(|message| message.kind == MessageKind::Summary) {
            self.look_back();
        }
        for message in read.iter_mut().chain(&mut *own) {
            self.take_note_of(message);
        }
        if is_read_anew || self.capture.has_private_past {
            let live = self.start_of_live_turn(read);
            self.withhold_copies(&mut read[..live]);
        }
        // An agent may report the end of a turn twice.
        if self.capture.has_private_past && !self.capture.turn.open && !is_prompt {
            self.withhold_copies(own);
        }
    }

    fn take_note_of(&mut self, message: &mut Message) {
        message.redact_echoes(&mut self.capture.secrets);
        self.capture.has_private_past |= message.had_private_part;
    }

    /// What a hook has just heard the user say is no copy, whoever said the same before.
    fn start_of_live_turn(&self, read: &[Message]) -> usize {
        let last = read.iter().rposition(Message::begins_turn);
        let is_live = |&at: &usize| {
            let is_answered_early = self.event.moment == Moment::Prompt && at + 1 < read.len();
            read[at].fingerprint() == self.capture.last_prompt && !is_answered_early
        };
        last.filter(is_live).unwrap_or(read.len())
    }

    /// A summary covers the whole transcript, also where no hook of this conversation has read it.
    fn look_back(&mut self) {
        let HookEvent { env, dialect, payload, .. } = self.event;
        let path = dialect.transcript_path(payload, self.capture.bookmark());
        let mut past = transcript::whole(env, dialect.hooks, path.as_deref(), PAST_WINDOW);
        past.iter_mut().for_each(|message| self.take_note_of(message));
        if !past.iter().any(Message::begins_turn) && self.capture.began_elsewhere {
            // With nothing to look at, it may be a fork of any session.
            let marks = Marks::of(env, self.event.session.project);
            self.capture.has_private_past |= marks.map_or(true, |marks| marks.exist());
        }
        if let Some(heard) = &self.capture.first_prompt
            && let Some(at) =
                past.iter().rposition(|message| message.fingerprint().as_ref() == Some(heard))
        {
            past.truncate(at);
        }
        self.withhold_copies(&mut past);
        let first = past.iter().find(|message| message.begins_turn());
        self.capture.opening = first.and_then(Message::fingerprint);
    }

    /// If the store cannot tell, they all are. The event then fails on the store, and reports it.
    fn withhold_copies(&mut self, messages: &mut [Message]) {
        if !messages.is_empty() && self.compare(messages).is_err() {
            messages.iter_mut().for_each(|message| message.is_withheld = true);
        }
        self.capture.has_private_past |= messages.iter().any(|message| message.is_withheld);
    }

    fn compare(&self, messages: &mut [Message]) -> Result<()> {
        let HookEvent { env, session, .. } = self.event;
        let store = Store::open_read_only(env)?;
        // With history off, a conversation's own turns are marked, and still give memories.
        let except = if self.capture.has_private_past { None } else { Some(session.id) };
        let withheld = store.withheld(session.project, except)?;
        let mut so_far = Comparison::default();
        for message in messages {
            if let Some(role) = message.kind.role() {
                message.is_withheld =
                    withheld.holds(&store, &mut so_far, role, message.is_aside, &message.text)?;
            }
        }
        Ok(())
    }
}
