//! A project's sessions as they stand: what the store has, and what still waits for it. A start and
//! a prompt write nothing to the store, so a new session and an interrupted turn are only among the latter.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::conversation::Conversation;
use super::state_file::Waiting;
use crate::base::env::{DAY, Env};
use crate::base::problem::Problem;
use crate::memory::{
    EntryKind, JournalEntry, Memory, ProjectMemory, Role, Session, SessionInfo, Time,
};
use crate::project::{Place, ProjectId};

pub struct Sessions<'a> {
    memory: &'a ProjectMemory,
    project: &'a ProjectId,
    waiting: Vec<(Waiting, Conversation)>,
}

#[derive(Debug, Serialize)]
pub struct Words {
    pub at: Time,
    pub role: Role,
    pub content: String,
}

impl<'a> Sessions<'a> {
    /// The files are read before the store, so that words on their way there are not missed.
    pub fn read(env: &Env, memory: &'a ProjectMemory) -> Result<Sessions<'a>> {
        let (store, project) = (&memory.store, memory.id()?);
        let mut waiting = Vec::new();
        for owner in Waiting::in_project(env, project) {
            let Some(state) = owner.peek(env) else { continue };
            let active_at =
                state.pending.status.as_ref().map_or(store.now(), |status| status.active_at);
            if active_at.0 >= store.history_cutoff()? {
                waiting.push((owner, state));
            }
        }
        Ok(Sessions { memory, project, waiting })
    }

    /// The latest first.
    pub fn all(&self) -> Result<Vec<SessionInfo>> {
        let since = Time(self.memory.store.history_cutoff()?);
        Ok(self.with_waiting(self.memory.store.sessions(self.project, since)?, since))
    }

    /// Up to `limit` of those in which something was said since then.
    pub fn with_turns(&self, since: Time, limit: usize) -> Result<Vec<SessionInfo>> {
        let stored = self.memory.store.sessions_with_turns(self.project, since, limit)?;
        let mut sessions = self.with_waiting(stored.clone(), since);
        sessions.retain(|info| {
            let is_stored =
                stored.iter().any(|other| other.agent == info.agent && other.id == info.id);
            is_stored || self.waiting_words(info).next().is_some()
        });
        sessions.truncate(limit);
        Ok(sessions)
    }

    /// By its id, or by a start that no other id has.
    pub fn find(&self, id: &str) -> Result<SessionInfo> {
        let mut found = self.all()?;
        let is_whole = found.iter().any(|info| info.id == id);
        found.retain(|info| if is_whole { info.id == id } else { info.id.starts_with(id) });
        ensure!(
            found.iter().all(|info| info.id == found[0].id),
            Problem::new(format!("several sessions' ids start with {id:?}"), "give more of the id")
        );
        found.into_iter().next().with_context(|| {
            Problem::new(format!("this project has no session {id:?}"), "list the sessions first")
        })
    }

    /// The id of the session that this agent began last.
    pub fn latest(&self, agent: &str) -> Result<Option<String>> {
        let own = self.all()?.into_iter().filter(|info| info.agent == agent);
        Ok(own.min_by_key(|info| Reverse(info.started_at)).map(|info| info.id))
    }

    /// The session that a tool call is most likely from, if it names none.
    pub fn calling(&self, agent: &str, place: &Place) -> Result<Option<SessionInfo>> {
        let since = Time(self.memory.store.now().0 - DAY);
        let recent = self.with_waiting(self.memory.store.sessions(self.project, since)?, since);
        Ok(recent
            .into_iter()
            .find(|info| info.agent == agent && !info.is_closed && info.ran_in(&place.tree)))
    }

    fn with_waiting(&self, mut sessions: Vec<SessionInfo>, since: Time) -> Vec<SessionInfo> {
        for (owner, state) in &self.waiting {
            let Some(status) = state.pending.status.clone() else { continue };
            let Session { agent, id, .. } = owner.session();
            match sessions.iter_mut().find(|info| info.agent == agent && info.id == id) {
                Some(stored) => stored.status = status,
                None if status.active_at < since => {}
                None => sessions.push(SessionInfo {
                    agent: agent.into(),
                    id: id.into(),
                    started_at: state.pending.begun_at.unwrap_or(status.active_at),
                    is_closed: false,
                    status,
                }),
            }
        }
        sessions.sort_by_key(|info| Reverse((info.status.active_at, info.status.tick)));
        sessions
    }

    /// Oldest first.
    pub fn turns(&self, info: &SessionInfo) -> Result<Vec<Words>> {
        let stored = self.memory.store.turns_of(&info.session(self.project))?.into_iter();
        let mut turns = Vec::from_iter(stored.map(|turn| Words {
            at: turn.created_at,
            role: turn.role,
            content: turn.content,
        }));
        for (role, text) in self.waiting_words(info) {
            if !turns.iter().any(|turn| turn.role == role && turn.content == text) {
                turns.push(Words { at: info.status.active_at, role, content: text.into() });
            }
        }
        Ok(turns)
    }

    pub fn first_request(&self, info: &SessionInfo) -> Result<Option<String>> {
        let waiting = self.waiting_words(info).find(|(role, _)| *role == Role::User);
        let stored = self.memory.store.first_request(&info.session(self.project))?;
        Ok(stored.or(waiting.map(|(_, text)| text.into())))
    }

    /// Up to so many of each speaker's, oldest first. Words that were said again stand where they
    /// were said last.
    pub fn last_turns(&self, info: &SessionInfo, most: usize) -> Result<Vec<Words>> {
        let stored = self
            .memory
            .store
            .last_turns(&info.session(self.project), most, info.status.finished)?
            .into_iter();
        let mut turns =
            Vec::from_iter(stored.map(|(at, role, content)| Words { at, role, content }));
        for (role, text) in self.waiting_words(info) {
            turns.retain(|turn| turn.role != role || turn.content != text);
            turns.push(Words { at: info.status.active_at, role, content: text.into() });
        }
        Ok(turns)
    }

    /// Oldest first, of one kind or of all.
    pub fn journal(
        &self,
        info: &SessionInfo,
        kind: Option<EntryKind>,
    ) -> Result<Vec<JournalEntry>> {
        let mut journal = self.memory.store.journal(&info.session(self.project), kind)?;
        for entry in self.state(info).into_iter().flat_map(|state| &state.pending.journal) {
            if kind.is_none_or(|kind| kind == entry.kind) && !journal.contains(entry) {
                journal.push(entry.clone());
            }
        }
        Ok(journal)
    }

    /// Each once, the last to be edited first.
    pub fn edited_files(&self, info: &SessionInfo) -> Result<Vec<String>> {
        let edits = self.journal(info, Some(EntryKind::Edit))?;
        let mut seen = HashSet::new();
        let files = edits.into_iter().rev().filter_map(|edit| edit.subject);
        Ok(files.filter(|file| seen.insert(file.clone())).collect())
    }

    /// The last that its model wrote, unless that was forgotten.
    pub fn summary(&self, info: &SessionInfo) -> Result<Option<Memory>> {
        let last = self.journal(info, Some(EntryKind::Summary))?.pop();
        let id = last.and_then(|entry| entry.memories.first().copied());
        Ok(id.and_then(|id| self.memory.get_live(id).ok()))
    }

    fn state(&self, info: &SessionInfo) -> Option<&Conversation> {
        let session = info.session(self.project);
        self.waiting.iter().find(|(owner, _)| owner.session() == session).map(|(_, state)| state)
    }

    fn waiting_words(&self, info: &SessionInfo) -> impl Iterator<Item = (Role, &str)> {
        let messages = self.state(info).into_iter().flat_map(|state| &state.capture.buffer);
        messages.filter_map(|message| Some((message.kind.role()?, message.text.as_str())))
    }
}
