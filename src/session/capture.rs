//! Which of a conversation's words may be kept. A transcript also holds what was said while mnemo
//! was off, so only what belongs to a turn that the hooks saw is taken from it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::transcript::{Bookmark, Delta, Message, MessageKind};
use crate::agent::spec::Moment;
use crate::base::config::Config;
use crate::base::redact::KnownSecrets;
use crate::base::text::first_bytes;
use crate::memory::{Marks, TEXT_LIMIT, Time};

const MOST_BUFFERED: usize = 200;

/// How much may be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Recording {
    Nothing,
    /// Learnings and summaries, but no history.
    Memories,
    #[default]
    Everything,
}

impl Recording {
    pub fn of(config: &Config) -> Recording {
        match (config.hooks_enabled && config.auto_save, config.history_enabled) {
            (false, _) => Recording::Nothing,
            (true, false) => Recording::Memories,
            (true, true) => Recording::Everything,
        }
    }
}

/// What capturing needs to know of an event.
pub struct EventFacts {
    pub moment: Moment,
    /// How much the settings allow now.
    pub allowed: Recording,
    pub transcript: Option<PathBuf>,
    /// The conversation began before its project was opted in.
    pub predates_marker: bool,
    pub is_fresh_start: bool,
    /// It is the end of a turn whose transcript is written late.
    pub awaits_transcript: bool,
    /// The agent sends each reply in an event of its own.
    pub has_reply_events: bool,
}

impl EventFacts {
    fn transcript_end(&self) -> Option<Bookmark> {
        Bookmark::at_end(self.transcript.as_deref()?)
    }
}

/// How far the transcript has been dealt with.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReadUpTo {
    #[default]
    Start,
    /// Its past is closed, but no event has named the file yet.
    LastTurn,
    Bookmark(Bookmark),
}

/// The turn under way, or else the last one.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct CurrentTurn {
    /// The least that any of its events allowed.
    pub recording: Recording,
    /// It has not ended, or the transcript has not caught up with its end.
    pub open: bool,
    /// Its replies came in events of their own, so the transcript's are not needed.
    pub replies_in_events: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Capture {
    pub read_up_to: ReadUpTo,
    pub turn: CurrentTurn,
    /// Part of the conversation is off the record, and a summary would retell it.
    pub has_private_past: bool,
    /// Redacted words that wait for the next write to the store.
    pub buffer: Vec<Message>,
    /// It was resumed or forked before any hook knew it.
    #[serde(default)]
    pub began_elsewhere: bool,
    #[serde(default)]
    pub secrets: KnownSecrets,
    /// When a hook first heard of it.
    #[serde(default)]
    pub first_heard_at: Option<Time>,
    /// Fingerprints of the first and the last prompt that an event brought.
    #[serde(default)]
    pub first_prompt: Option<String>,
    #[serde(default)]
    pub last_prompt: Option<String>,
    /// That of the transcript's first prompt, if it came before those.
    #[serde(default)]
    pub opening: Option<String>,
}

impl Capture {
    /// For a conversation that has no file. If it had one before, its marks tell what matters.
    pub fn anew(marks: &Marks, session: &str) -> Capture {
        let mut capture =
            Capture { has_private_past: marks.has_private(session), ..Capture::default() };
        if marks.has(session) {
            capture.close_past(None);
            capture.turn.open = true;
        }
        capture
    }

    pub fn bookmark(&self) -> Option<&Bookmark> {
        match &self.read_up_to {
            ReadUpTo::Bookmark(bookmark) => Some(bookmark),
            _ => None,
        }
    }

    /// How much may be kept of this event. A turn that began off the record stays so.
    pub fn recording(&self, moment: Moment, allowed: Recording) -> Recording {
        let goes_on = self.turn.open && moment != Moment::Prompt;
        if goes_on { self.turn.recording.min(allowed) } else { allowed }
    }

    /// Puts all that has been said so far, and the rest of this turn, off the record.
    pub fn close_past(&mut self, end: Option<Bookmark>) {
        self.skip_to(end);
        self.turn.recording = Recording::Nothing;
        self.has_private_past = true;
    }

    /// Notes an event of which nothing may be kept. It reads no words.
    pub fn pass_over(&mut self, moment: Moment, end: Option<Bookmark>) {
        match moment {
            Moment::SessionStart => self.skip_to(end),
            _ => self.close_past(end),
        }
        match moment {
            Moment::Prompt => self.turn.open = true,
            Moment::Stop | Moment::SessionEnd => self.turn.open = false,
            _ => {}
        }
    }

    fn skip_to(&mut self, end: Option<Bookmark>) {
        self.read_up_to = end.map_or(ReadUpTo::LastTurn, ReadUpTo::Bookmark);
    }

    /// Buffers what an event brings: `own` from its payload, and `delta` from the transcript.
    pub fn take_in(&mut self, event: &EventFacts, own: &[Message], delta: Option<Delta>) {
        let (moment, now) = (event.moment, event.allowed);
        self.has_private_past |= event.predates_marker;
        if event.predates_marker
            && matches!(self.read_up_to, ReadUpTo::Start)
            && moment != Moment::Prompt
        {
            self.skip_to(event.transcript_end());
            return self.take_in(event, own, None);
        }
        if now == Recording::Nothing {
            return self.pass_over(moment, event.transcript_end());
        }
        // History is on again, and a summary would retell the turns that it lacks.
        self.has_private_past |= self.turn.recording < now;
        self.turn.recording = self.turn.recording.min(now);
        let lags = delta.as_ref().is_some_and(|delta| event.awaits_transcript && !delta.caught_up);
        let of_turn = self.recording(moment, now);
        match moment {
            Moment::SessionStart if event.is_fresh_start => {}
            // No hook may have run while it was away.
            Moment::SessionStart => {
                self.began_elsewhere |= matches!(self.read_up_to, ReadUpTo::Start);
                self.skip_to(event.transcript_end());
            }
            Moment::Prompt => self.begin_turn(event, own, delta),
            // It may outlast the turn that started it.
            Moment::SubagentStop => {
                self.keep(own.to_vec(), self.turn.recording.min(Recording::Memories))
            }
            _ => {
                self.turn.replies_in_events |= moment == Moment::Response;
                if let Some(delta) = delta {
                    self.go_on(delta, now, lags);
                }
                self.keep(own.to_vec(), of_turn);
                if moment == Moment::Stop {
                    self.turn.open &= lags;
                }
            }
        }
    }

    /// Takes the rest of the last turn, and this one's start. Any turn between them went unseen.
    fn begin_turn(&mut self, event: &EventFacts, own: &[Message], delta: Option<Delta>) {
        let now = event.allowed;
        if let Some(Delta { mut messages, bookmark, rewritten, .. }) = delta {
            let last = prompts(&messages).next_back();
            let current = last.filter(|&at| own.first().is_none_or(|own| *own == messages[at]));
            let mut current = messages.split_off(current.unwrap_or(messages.len()));
            if self.bookmark().is_some() && !rewritten {
                let unseen = prompts(&messages).nth(usize::from(self.turn.open));
                messages.truncate(unseen.unwrap_or(messages.len()));
                self.keep_from_transcript(messages, self.turn.recording);
            }
            if event.has_reply_events {
                current.truncate(1);
            }
            self.keep(current, now);
            self.read_up_to = ReadUpTo::Bookmark(bookmark);
        } else if self.bookmark().is_none() {
            self.read_up_to = ReadUpTo::LastTurn;
        }
        self.turn = CurrentTurn { recording: now, open: true, replies_in_events: false };
        self.keep(own.to_vec(), now);
    }

    fn go_on(&mut self, delta: Delta, now: Recording, lags: bool) {
        let Delta { mut messages, bookmark, rewritten, .. } = delta;
        let mut later = Vec::new();
        if rewritten || matches!(self.read_up_to, ReadUpTo::LastTurn) {
            let waiting = prompts(&self.buffer).next().map(|at| &self.buffer[at]);
            let seen = messages.iter().rposition(|message| Some(message) == waiting);
            // Until a late transcript catches up, its last turn is an earlier one.
            let start = if lags { seen } else { seen.or(prompts(&messages).next_back()) };
            messages.drain(..start.unwrap_or(messages.len()));
        } else if !self.turn.open {
            // Not every turn is announced by a prompt event.
            let next = prompts(&messages).next();
            later = messages.split_off(next.unwrap_or(messages.len()));
        }
        self.keep_from_transcript(messages, self.turn.recording);
        if !later.is_empty() {
            self.turn.recording = now;
            self.keep_from_transcript(later, now);
        }
        self.read_up_to = ReadUpTo::Bookmark(bookmark);
    }

    fn keep_from_transcript(&mut self, mut messages: Vec<Message>, recording: Recording) {
        if self.turn.replies_in_events {
            messages.retain(|message| message.kind != MessageKind::Response || message.is_aside);
        }
        self.keep(messages, recording);
    }

    fn keep(&mut self, mut messages: Vec<Message>, recording: Recording) {
        if recording == Recording::Nothing {
            return;
        }
        messages.retain(|message| !message.is_withheld);
        if self.has_private_past {
            messages.retain(|message| message.kind != MessageKind::Summary);
        }
        let archives = recording == Recording::Everything;
        for message in messages.into_iter().filter_map(|message| message.kept(archives)) {
            if message.text.len() > TEXT_LIMIT {
                // A long reply's learnings are at its end.
                let text = first_bytes(&message.text, TEXT_LIMIT).into();
                self.buffer.push(Message::of_redacted(message.kind, text));
                if message.kind == MessageKind::Response {
                    self.buffer.extend(message.kept(false));
                }
            } else if !self.holds(&message) {
                self.buffer.push(message);
            }
            self.buffer.drain(..self.buffer.len().saturating_sub(MOST_BUFFERED));
        }
    }

    /// A prompt that comes again after another is kept again, since it is now the latest.
    fn holds(&self, message: &Message) -> bool {
        if message.begins_turn() {
            return prompts(&self.buffer).next_back().is_some_and(|at| self.buffer[at] == *message);
        }
        self.buffer.contains(message)
    }
}

/// Where a turn begins.
fn prompts(messages: &[Message]) -> impl DoubleEndedIterator<Item = usize> {
    (0..messages.len()).filter(|&at| messages[at].begins_turn())
}
