//! One moment in one agent's dialect: the shapes that a reply can take there.

use std::path::PathBuf;

use serde_json::Value;

use super::reply::merged;
use crate::agent::payload::Payload;
use crate::agent::spec::{
    AgentSpec, Event, Hooks, Moment, Paths, Registry, Reply, Transcript, files_matching, template,
};
use crate::session;
use crate::session::transcript::Bookmark;

/// Stands for every conversation that has no id.
pub const UNNAMED: &str = "unnamed";

pub struct Dialect<'a> {
    pub agent: &'a str,
    pub hooks: &'a Hooks,
    pub event: &'a Event,
    /// The agent's own name for the event.
    pub name: &'a str,
}

pub fn idle(spec: &AgentSpec) -> Option<String> {
    Some(Value::from(spec.hooks.as_ref()?.idle.clone()?).to_string())
}

impl<'a> Dialect<'a> {
    pub fn of(spec: &'a AgentSpec, moment: Moment) -> Option<Dialect<'a>> {
        let hooks = spec.hooks.as_ref()?;
        let (name, event) = hooks.event_for(moment)?;
        Some(Dialect { agent: &spec.id, hooks, event, name })
    }

    pub fn moment(&self, payload: &Payload) -> Moment {
        if payload.shows(&self.event.subagent) { Moment::SubagentStart } else { self.event.means }
    }

    /// Whether the user's hooks have nothing to learn from this event.
    pub fn is_no_news(&self, payload: &Payload) -> bool {
        [&self.event.skip, &self.event.repeats, &self.event.subagent]
            .into_iter()
            .any(|test| payload.shows(test))
    }

    pub fn session_id(&self, payload: &Payload) -> String {
        payload.text(&self.hooks.payload.session).map_or(UNNAMED.into(), session::plain_id)
    }

    /// Not every event names the file.
    pub fn transcript_path(&self, payload: &Payload, known: Option<&Bookmark>) -> Option<PathBuf> {
        self.find_transcript(payload, self.hooks.transcript.as_ref()?)
            .or_else(|| Some(known?.path.clone()))
    }

    /// What the event names is the file, unless the spec has a pattern for that.
    fn find_transcript(&self, payload: &Payload, format: &Transcript) -> Option<PathBuf> {
        let named = payload.paths(&self.hooks.payload.transcript).pop();
        let Some(pattern) = format.file.as_deref() else { return named };
        let session = self.session_id(payload);
        if session.contains(['/', '\\']) {
            return None;
        }
        let spec = Registry::load_one(payload.env, self.agent)?;
        let paths = Paths::new(payload.env, &spec);
        let (base, rest) = match pattern.split_once('/') {
            Some((start, rest)) if pattern.starts_with(['~', '$', '{']) => {
                (paths.resolve(start)?, rest)
            }
            _ => (named?, pattern),
        };
        let rest = template::fill(rest, &[("session", &glob::Pattern::escape(&session))]);
        files_matching(&base, &rest).pop()
    }

    /// A reply with a line for the user beside it.
    pub fn with_notice(&self, reply: Option<String>, text: &str) -> Option<String> {
        merged(reply, self.notice(text))
    }

    /// The reply that reaches the model at this moment, if one does.
    pub fn shape(&self) -> Option<&'a Reply> {
        match &self.event.reply {
            _ if self.event.mute => None,
            None if self.event.means.precedes_the_model() => self.hooks.reply.as_ref(),
            own => own.as_ref(),
        }
    }

    pub fn reply(&self, text: &str) -> Option<String> {
        Some(self.fill(self.shape()?, text))
    }

    /// A line for the user, where the agent shows one.
    pub fn notice(&self, text: &str) -> Option<String> {
        let moment = self.event.means;
        if !matches!(moment, Moment::SessionStart | Moment::Prompt | Moment::Stop)
            && moment.tools().is_empty()
        {
            return None;
        }
        Some(self.fill(&Reply::Json(self.hooks.notice.clone()?), text))
    }

    /// A line that must reach the user. In an agent that shows no notices, the model is told.
    pub fn tell(&self, text: &str) -> Option<String> {
        self.notice(text).or_else(|| self.reply(&format!("Tell the user: {text}")))
    }

    /// A reply at the end of a turn would force another.
    pub fn can_tell(&self) -> bool {
        self.notice("").is_some() || (self.shape().is_some() && self.event.means != Moment::Stop)
    }

    pub fn fill(&self, shape: &Reply, text: &str) -> String {
        shape.fill(&[("text", text), ("event", self.name)])
    }

    pub fn event_at(&self, moment: Moment) -> Option<&'a Event> {
        self.hooks.events.values().find(|event| event.means == moment)
    }
}
