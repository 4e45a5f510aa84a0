//! What an event holds, read as its agent's spec says.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Error, Result};

use super::dialect::Dialect;
use super::watchdog;
use crate::agent::payload::Payload;
use crate::agent::spec::{Limit, Moment, OneOrMore};
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::fs::MB;
use crate::memory::{ProjectMemory, Session, Store};
use crate::package::kinds::permissions::TOOLS;
use crate::project::Project;
use crate::session::capture::{Capture, EventFacts, Recording};
use crate::session::transcript::{Delta, Message, MessageKind, Reader};

/// How long the end of a turn waits for a transcript that is written late.
const LAG: Duration = Duration::from_millis(700);

/// One event in a marked project.
pub struct HookEvent<'a> {
    pub env: &'a Env,
    pub config: &'a Config,
    /// As seen from the checkout that the session works in now.
    pub project: &'a Project,
    /// As seen from the one that it was started in, whose setup the agent has loaded.
    pub started_in: &'a Project,
    /// Other projects are open too, so no one can tell which the words belong to.
    pub ambiguous: bool,
    pub dialect: &'a Dialect<'a>,
    pub payload: &'a Payload<'a>,
    pub moment: Moment,
    pub session: Session<'a>,
    /// How many bytes of the reply the user's own hooks have taken.
    pub spoken: usize,
    /// How catching up with the repository ended.
    pub synced: OnceLock<Result<()>>,
}

impl HookEvent<'_> {
    /// How long it may wait for a lock.
    pub fn patience(&self) -> Duration {
        watchdog::timeout(Some(self.moment)) / 2
    }

    /// What is left of the agent's cap on a reply.
    pub fn limit(&self) -> Option<Limit> {
        self.dialect.hooks.limit.map(|limit| match limit {
            Limit::Bytes(most) => Limit::Bytes(most.saturating_sub(self.spoken)),
            Limit::Characters(most) => Limit::Characters(most.saturating_sub(self.spoken)),
        })
    }

    pub fn recording(&self) -> Recording {
        if self.ambiguous { Recording::Nothing } else { Recording::of(self.config) }
    }

    /// The store, and why it can only be read, if that is so.
    pub fn open_store(&self) -> Result<(Store, Option<Error>)> {
        match Store::open_for_hook(self.env, self.patience()) {
            Ok(store) => Ok((store, None)),
            Err(error) => match Store::open_read_only(self.env) {
                Ok(store) => Ok((store, Some(error))),
                Err(_) => Err(error),
            },
        }
    }

    /// The memories as seen from this event's checkout and folder.
    pub fn memory(&self, store: Store) -> Result<ProjectMemory> {
        let folders = if self.project.place == self.started_in.place {
            self.payload.paths(&self.dialect.hooks.payload.folder)
        } else {
            vec![self.dialect.current_folder(self.payload)]
        };
        let deadline = Instant::now() + watchdog::catching_up(self.moment);
        ProjectMemory::open(store, self.project, &folders, Some(deadline))
    }

    /// The files that the agent has just edited.
    pub fn edited(&self) -> Vec<PathBuf> {
        match self.dialect.file_use(self.payload) {
            Some(used) if used.is_edit && self.moment == Moment::AfterTool => used.files,
            _ => Vec::new(),
        }
    }

    pub fn approval(&self) -> Option<String> {
        let fields = &self.dialect.hooks.payload;
        let asked = self.payload.text(&fields.tool)?;
        if TOOLS.contains(&asked.strip_prefix(&fields.tool_prefix)?) {
            self.dialect.reply("")
        } else {
            None
        }
    }

    /// Whether all of this event may be kept, and not only its memories.
    pub fn is_on_record(&self, capture: &Capture) -> bool {
        capture.recording(self.moment, self.recording()) == Recording::Everything
    }

    pub fn facts(&self, capture: &Capture) -> EventFacts {
        let transcript = self.dialect.transcript_path(self.payload, capture.bookmark());
        let format = self.dialect.hooks.transcript.as_ref();
        EventFacts {
            moment: self.moment,
            allowed: self.recording(),
            predates_marker: capture.bookmark().is_none()
                && transcript.as_ref().is_some_and(|path| self.predates_marker(path)),
            transcript,
            is_fresh_start: self.payload.passes(&self.dialect.hooks.payload.fresh),
            awaits_transcript: self.moment == Moment::Stop
                && format.is_some_and(|format| format.caught_up.is_some()),
            has_reply_events: self.dialect.event_at(Moment::Response).is_some(),
        }
    }

    /// A transcript that is missing or empty has no past.
    fn predates_marker(&self, transcript: &Path) -> bool {
        let Ok(file) = transcript.metadata() else { return false };
        let marked = self.project.place.marker_path().metadata().and_then(|file| file.modified());
        let begun = file.created().or(file.modified());
        file.len() > 0 && matches!((begun, marked), (Ok(begun), Ok(marked)) if begun < marked)
    }

    /// What the transcript has gained, if this event is one that reads it.
    pub fn delta(&self, facts: &EventFacts, capture: &Capture) -> Option<Delta> {
        let window = match self.moment {
            Moment::Prompt | Moment::Stop | Moment::PostCompact | Moment::SessionEnd => MB,
            // What the model said before an edit may be the last that it gets to say.
            Moment::AfterTool if !facts.has_reply_events => MB,
            // Compaction is rare and slow anyway, and the last chance to catch up.
            Moment::PreCompact => 16 * MB,
            _ => return None,
        };
        let reader = Reader::of(self.env, self.dialect.hooks)?;
        let path = facts.transcript.as_ref()?;
        let waits = facts.awaits_transcript && self.recording() != Recording::Nothing;
        let (since, start) = (capture.bookmark().cloned().unwrap_or_default(), Instant::now());
        loop {
            let delta = reader.read_on(path, &since, window);
            if !waits || delta.caught_up || start.elapsed() >= LAG {
                return Some(delta);
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }
}

/// The words in the payload itself.
pub fn own_messages(dialect: &Dialect, payload: &Payload) -> Vec<Message> {
    let (fields, tags) = (&dialect.hooks.payload, &dialect.hooks.tags);
    let (prompt, response) =
        ((MessageKind::Prompt, &fields.prompt), (MessageKind::Response, &fields.response));
    let expected = match dialect.moment(payload) {
        Moment::Prompt if !payload.shows(&dialect.event.repeats) => vec![prompt],
        Moment::Stop => vec![prompt, response],
        Moment::Response | Moment::SubagentStop => vec![response],
        Moment::PostCompact => vec![(MessageKind::Summary, &fields.summary)],
        _ => Vec::new(),
    };
    let message = |(kind, sources)| Message::new(kind, &payload.text(sources)?, tags);
    let mut messages = Vec::from_iter(expected.into_iter().filter_map(message));
    if let Some(list) = &fields.interjections {
        let text = OneOrMore::One("/text".into());
        let said = |item: Payload| Message::new(MessageKind::Prompt, &item.text(&text)?, tags);
        let asides = payload.members(list).filter_map(said).map(|said| said.with_aside(true));
        let after_prompt = messages.iter().take_while(|message| message.begins_turn()).count();
        messages.splice(after_prompt..after_prompt, asides);
    }
    messages
}
