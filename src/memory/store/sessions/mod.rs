//! Where each session ran and how it stands.

mod history;
pub mod journal;
pub mod marks;
pub mod past_turns;
pub mod turn;
pub mod withheld;

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Store;
use crate::base::text::one_line;
use crate::memory::{Role, Time};
use crate::project::ProjectId;
use turn::Turn;

/// One conversation with one agent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Session<'a> {
    pub project: &'a ProjectId,
    pub agent: &'a str,
    /// The agent's own id for it.
    pub id: &'a str,
}

impl Session<'_> {
    pub(in crate::memory) fn summary_key(&self) -> String {
        format!("session/{}/{}", self.agent, self.id)
    }
}

/// A session as of its last event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionStatus {
    /// The project's folder in the worktree where it ran.
    pub checkout: Option<String>,
    pub branch: Option<String>,
    pub active_at: Time,
    /// Orders sessions that were active in the same second.
    pub tick: i64,
    /// Whether its last turn came to an end.
    pub finished: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct SessionInfo {
    pub agent: String,
    pub id: String,
    pub started_at: Time,
    /// The agent said that it closed the session.
    #[serde(rename = "closed")]
    pub is_closed: bool,
    #[serde(flatten)]
    pub status: SessionStatus,
}

impl SessionInfo {
    pub fn session<'a>(&'a self, project: &'a ProjectId) -> Session<'a> {
        Session { project, agent: &self.agent, id: &self.id }
    }

    pub fn ran_in(&self, checkout: &Path) -> bool {
        self.status.checkout.as_deref() == Some(&checkout.to_string_lossy())
    }

    /// `lead`, its branch, `detail`, and whether it is unfinished, on one line.
    pub fn describe(&self, lead: String, detail: Option<String>) -> String {
        let branch = self.status.branch.as_ref().map(|branch| format!("on {branch}"));
        let facts = Vec::from_iter([lead].into_iter().chain(branch).chain(detail)).join(", ");
        one_line(&facts) + if self.status.finished { "" } else { ", unfinished" }
    }
}

impl Store {
    /// Registers a session that began no later than this, or reopens it.
    pub fn begin_session(&self, session: &Session, at: Time) -> Result<()> {
        let sql = "UPDATE sessions SET ended_at = NULL, started_at = min(started_at, ?2)
                   WHERE key = ?1";
        self.write(|| self.run(sql, (self.session_key(session, at)?, at.0)))
    }

    pub fn has_session(&self, session: &Session) -> Result<bool> {
        Ok(self.known_session_key(session)?.is_some())
    }

    pub fn end_session(&self, session: &Session) -> Result<()> {
        let (sql, now) = ("UPDATE sessions SET ended_at = ?2 WHERE key = ?1", self.now());
        self.write(|| self.run(sql, (self.session_key(session, now)?, now.0)))
    }

    pub fn set_session_status(&self, session: &Session, status: &SessionStatus) -> Result<()> {
        let SessionStatus { checkout, branch, active_at, tick, finished } = status;
        let sql =
            "UPDATE sessions SET (checkout, branch, active_at, tick, finished) = (?, ?, ?, ?, ?)
                   WHERE key = ?";
        self.write(|| {
            let key = self.session_key(session, *active_at)?;
            self.run(sql, (checkout, branch, active_at.0, tick, finished, key))
        })
    }

    /// Says where a stored session ran, unless that is known.
    pub fn locate_session(
        &self,
        session: &Session,
        checkout: &Path,
        branch: Option<&str>,
    ) -> Result<()> {
        let sql = "UPDATE sessions SET checkout = ?, branch = ? WHERE key = ? AND checkout IS NULL";
        let checkout = checkout.to_string_lossy();
        self.write(|| self.run(sql, (checkout, branch, self.known_session_key(session)?)))
    }

    /// The agents that have had a session with this id in the project.
    pub fn agents_of_session(&self, project: &ProjectId, session: &str) -> Result<Vec<String>> {
        // The index has the agent before the id, so this steps from agent to agent.
        let sql = "WITH RECURSIVE agents (name) AS (
              SELECT min(agent) FROM sessions WHERE project = ?1 UNION ALL
              SELECT (SELECT min(agent) FROM sessions WHERE project = ?1 AND agent > name)
              FROM agents WHERE name IS NOT NULL
            ) SELECT name FROM agents CROSS JOIN sessions ON (project, agent, id) = (?1, name, ?2)";
        self.read(|| self.values(sql, (self.project_key(Some(project))?, session)))
    }

    /// Those that were active since then, the latest first.
    pub fn sessions(&self, project: &ProjectId, since: Time) -> Result<Vec<SessionInfo>> {
        self.select_sessions(project, since, "true", usize::MAX)
    }

    /// As `sessions`, but only the first `limit` of those in which something was said.
    pub fn sessions_with_turns(
        &self,
        project: &ProjectId,
        since: Time,
        limit: usize,
    ) -> Result<Vec<SessionInfo>> {
        let condition = "EXISTS (SELECT 1 FROM turns WHERE session = sessions.key)";
        self.select_sessions(project, since, condition, limit)
    }

    fn select_sessions(
        &self,
        project: &ProjectId,
        since: Time,
        condition: &str,
        limit: usize,
    ) -> Result<Vec<SessionInfo>> {
        let sql = format!(
            "SELECT agent, id, started_at, ended_at IS NOT NULL, checkout, branch,
                    ifnull(active_at, started_at), tick, finished
             FROM sessions WHERE project = ? AND ifnull(active_at, started_at) >= ? AND {condition}
             ORDER BY ifnull(active_at, started_at) DESC, tick DESC, key DESC LIMIT ?"
        );
        let limit = i64::try_from(limit).unwrap_or(i64::MAX);
        self.read(|| {
            self.all(&sql, (self.project_key(Some(project))?, since.0, limit), |row| {
                let (agent, id, started, is_closed, checkout, branch, active, tick, finished) =
                    row.try_into()?;
                let status =
                    SessionStatus { checkout, branch, active_at: Time(active), tick, finished };
                Ok(SessionInfo { agent, id, started_at: Time(started), is_closed, status })
            })
        })
    }

    /// Oldest first.
    pub fn turns_of(&self, session: &Session) -> Result<Vec<Turn>> {
        self.read(|| {
            let key = (self.known_session_key(session)?, self.history_cutoff()?);
            self.select_turns("session = ?1 AND at >= ?2 ORDER BY at, t.id", key)
        })
    }

    pub fn first_request(&self, session: &Session) -> Result<Option<String>> {
        // The inner query sorts without reading any text.
        let sql = "SELECT content FROM turns WHERE id = (
              SELECT id FROM turns WHERE session = ?1 AND role = 'user' AND at >= ?2 ORDER BY at, id)";
        self.read(|| self.value(sql, (self.known_session_key(session)?, self.history_cutoff()?)))
    }

    /// Up to so many of each speaker's, with the longest among them, oldest first. Words that are
    /// said again add no turn, so the last request and the last reply are moved to the end. A
    /// finished turn ends with its reply.
    pub fn last_turns(
        &self,
        session: &Session,
        most: usize,
        is_finished: bool,
    ) -> Result<Vec<(Time, Role, String)>> {
        let sql = "SELECT at, id, is_last, (SELECT content FROM turns WHERE id = last.id) FROM (
              SELECT at, t.id, digest IS last_request OR digest IS last_reply AS is_last
              FROM turns t JOIN sessions s ON s.key = t.session WHERE session = ?1 AND role = ?2 AND at >= ?3
              ORDER BY is_last DESC, t.id = (
                SELECT id FROM turns WHERE session = ?1 AND role = ?2 ORDER BY octet_length(content) DESC
              ) DESC, at DESC, t.id DESC LIMIT ?4) last";
        let mut turns = Vec::new();
        for role in [Role::User, Role::Assistant] {
            let rows: Vec<(i64, i64, bool, String)> = self.read(|| {
                let key = self.known_session_key(session)?;
                self.rows(sql, (key, role.name(), self.history_cutoff()?, most as i64))
            })?;
            let newest = rows.iter().map(|&(at, id, ..)| (at, id)).max();
            for (at, id, is_last, text) in rows {
                let is_repeat = is_last && Some((at, id)) != newest;
                turns.push(((at, id), is_repeat, role, text));
            }
        }
        turns.sort_by_key(|&(place, is_repeat, ..)| (is_repeat, place));
        let ends_with_repeat = turns.last().is_some_and(|turn| turn.1);
        if is_finished
            && ends_with_repeat
            && let Some(last) = turns.iter().rposition(|turn| turn.2 == Role::Assistant)
        {
            turns[last..].rotate_left(1);
        }
        Ok(turns.into_iter().map(|((at, _), _, role, text)| (Time(at), role, text)).collect())
    }

    pub(super) fn known_session_key(&self, session: &Session) -> Result<Option<i64>> {
        let sql = "SELECT key FROM sessions WHERE (project, agent, id) = (?, ?, ?)";
        let key = (self.project_key(Some(session.project))?, session.agent, session.id);
        self.value(sql, key)
    }

    pub(super) fn session_key(&self, session: &Session, started: Time) -> Result<i64> {
        if let Some(key) = self.known_session_key(session)? {
            return Ok(key);
        }
        let project_key = self.ensure_project_key(Some(session.project))?;
        let sql = "INSERT INTO sessions (project, agent, id, started_at) VALUES (?, ?, ?, ?)";
        self.run(sql, (project_key, session.agent, session.id, started.0))?;
        Ok(self.db.last_insert_rowid())
    }

    /// Hands one project's sessions to another, with their journals but not their turns.
    pub(super) fn move_sessions(&self, from: &ProjectId, into: &ProjectId) -> Result<()> {
        for SessionInfo { agent, id, started_at, status, .. } in
            self.sessions(from, Time(i64::MIN))?
        {
            let old = Session { project: from, agent: &agent, id: &id };
            let new = Session { project: into, ..old };
            let keys = (self.known_session_key(&old)?, self.session_key(&new, started_at)?);
            if status.checkout.is_some() {
                self.set_session_status(&new, &status)?;
            }
            self.run("UPDATE journal SET session = ?2 WHERE session = ?1", keys)?;
            self.run("DELETE FROM sessions WHERE key = ?1", [keys.0])?;
        }
        Ok(())
    }

    /// When someone, or this agent, last chose to save or update a memory in the project.
    pub fn last_save(&self, project: &ProjectId, agent: Option<&str>) -> Result<Option<i64>> {
        let sql = "SELECT max(at) FROM last_saves WHERE project = ?1 AND agent = ifnull(?2, agent)";
        let last = || self.value(sql, (self.project_key(Some(project))?, agent));
        Ok(self.read(last)?.flatten())
    }

    /// The keys of the sessions with this id, under whichever agent's name.
    pub fn session_keys(&self, project: &ProjectId, id: &str) -> Result<Vec<Option<i64>>> {
        let agents = self.agents_of_session(project, id)?;
        agents.iter().map(|agent| self.known_session_key(&Session { project, agent, id })).collect()
    }
}
