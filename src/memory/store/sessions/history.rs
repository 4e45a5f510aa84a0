//! The archive of what was said in sessions.

use anyhow::Result;
use rusqlite::Params;

use super::Session;
use super::turn::EXPIRED_DIGITS;
use crate::base::config::Config;
use crate::base::env::DAY;
use crate::memory::store::chores::Chore;
use crate::memory::store::index;
use crate::memory::store::index::TURNS;
use crate::memory::{Marks, PreparedTurn, Role, Store, Time, Turn, redacted_start};
use crate::project::ProjectId;

/// How long, in seconds, expired turns may gather. Each round of expiry rewrites the index.
const EXPIRY_INTERVAL: i64 = 3600;

impl Store {
    pub fn count_turns(&self, project: &ProjectId) -> Result<usize> {
        let sql = &format!("SELECT count(*) {FROM} WHERE project = ?1");
        let count = || self.value(sql, [self.project_key(Some(project))?]);
        Ok(self.read(count)?.map_or(0, |count: u32| count as usize))
    }

    /// Archives redacted words as the last thing that this speaker said.
    pub fn archive(&self, session: &Session, role: Role, text: &str, at: Time) -> Result<()> {
        let sql = "UPDATE sessions SET last_request = iif(?2, ?3, last_request),
                   last_reply = iif(?2, last_reply, ?3) WHERE key = ?1";
        let turn = PreparedTurn::of_redacted(role, text, at);
        self.write(|| {
            self.archive_prepared(session, &turn)?;
            let key = self.known_session_key(session)?;
            self.run(sql, (key, role == Role::User, &turn.digest))
        })
    }

    /// Whether the user deleted the turn with this digest. It is then never archived again.
    fn has_erased(&self, session: &Session, digest: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM erased_turns
                   WHERE (project, session, fingerprint) = (?, ?, substr(?, 1, 8))";
        let key = (self.project_key(Some(session.project))?, session.id, digest);
        self.exists(sql, key)
    }

    /// Archives the first 64 KB of a turn, redacted. Returns whether it was new to the session.
    pub(in crate::memory) fn archive_in(&self, project: &ProjectId, turn: &Turn) -> Result<bool> {
        let session = Session { project, agent: &turn.agent, id: &turn.session };
        let text = redacted_start(&turn.content);
        self.archive_prepared(
            &session,
            &PreparedTurn::of_redacted(turn.role, &text, turn.created_at),
        )
    }

    pub fn archive_prepared(&self, session: &Session, turn: &PreparedTurn) -> Result<bool> {
        let &PreparedTurn { role, ref text, at, ref digest, ref terms } = turn;
        self.write(|| {
            if text.is_empty() || self.has_erased(session, digest)? {
                return Ok(false);
            }
            let sql = "INSERT OR IGNORE INTO turns (session, at, role, digest, content)
                       VALUES (?, ?, ?, ?, ?)";
            let key = self.session_key(session, at)?;
            self.run(sql, (key, at.0, role.name(), digest, text))?;
            let new = self.db.changes() > 0;
            if new {
                let id = self.db.last_insert_rowid();
                let terms = terms.clone().unwrap_or_else(|| index::entries("", text));
                TURNS.add(self, self.project_key(Some(session.project))?, id, &terms)?;
                let sql = "UPDATE sessions SET started_at = min(started_at, ?2),
                           active_at = max(ifnull(active_at, ?2), ?2) WHERE key = ?1";
                self.run(sql, [key, at.0])?;
            }
            Ok(new)
        })
    }

    /// Turns from before this time have expired, whether or not they are deleted yet.
    pub fn history_cutoff(&self) -> Result<i64> {
        Ok(self.now().0.saturating_sub(DAY * Config::load(&self.env)?.history_days as i64))
    }

    pub(in crate::memory) fn expiry_is_due(&self) -> Result<bool> {
        // Settings that cannot be read may ask for a longer time than the default.
        let Ok(cutoff) = self.history_cutoff() else { return Ok(false) };
        let sql = format!(
            "SELECT 1 FROM turns WHERE at < ?1 UNION ALL SELECT 1 FROM journal WHERE at < ?1
             UNION ALL SELECT 1 FROM sessions WHERE {SPENT}"
        );
        self.exists(&sql, [cutoff.saturating_sub(EXPIRY_INTERVAL)])
    }

    /// Deletes the oldest of the expired turns, in all projects. Returns whether there may be more.
    pub(in crate::memory) fn delete_expired_batch(&self) -> Result<bool> {
        let Ok(cutoff) = self.history_cutoff() else { return Ok(false) };
        let turns = self.turns_in_a_batch("at < ?1 ORDER BY at, id", cutoff)?;
        let (oldest, batch) = ("at < ?1 ORDER BY at, t.id LIMIT ?2", [cutoff, turns]);
        let sql = format!(
            "INSERT OR IGNORE INTO expired_turns
             SELECT project, substr(digest, 1, {EXPIRED_DIGITS}) {FROM} WHERE {oldest}"
        );
        self.run(&sql, batch)?;
        if self.delete_turns(oldest, batch)? > 0 {
            return Ok(true);
        }
        self.run("DELETE FROM journal WHERE at < ?1", [cutoff])?;
        self.run(&format!("DELETE FROM sessions WHERE {SPENT}"), [cutoff])?;
        Ok(false)
    }

    /// Indexes a batch of turns anew, and returns the last one's id. Of so many rows, only those
    /// are worth it whose terms may differ from version 1's.
    pub(in crate::memory) fn index_turns_after(&self, id: i64) -> Result<Option<i64>> {
        let batch = self.turns_in_a_batch("id > ?1 ORDER BY id", id)?;
        let sql = format!("SELECT t.id, project, content {FROM} WHERE t.id > ? ORDER BY 1 LIMIT ?");
        let turns = self.rows::<(i64, i64, String)>(&sql, [id, batch])?;
        for (id, project_key, text) in turns.iter().filter(|turn| has_new_terms(&turn.2)) {
            TURNS.remove(self, *project_key, *id)?;
            TURNS.add(self, *project_key, *id, &index::entries("", text))?;
        }
        Ok(turns.last().map(|turn| turn.0))
    }

    /// Hands one project's history to another.
    pub(in crate::memory) fn move_history(&self, from: &ProjectId, into: &ProjectId) -> Result<()> {
        let project_key = [self.project_key(Some(from))?];
        for turn in self.select_turns("s.project = ?1", project_key)? {
            self.archive_in(into, &turn)?;
        }
        self.delete_turns("s.project = ?1", project_key)?;
        for table in ["expired_turns", "session_memories"] {
            let sql = format!("UPDATE OR REPLACE {table} SET project = ?2 WHERE project = ?1");
            self.run(&sql, [project_key[0], self.ensure_project_key(Some(into))?])?;
        }
        Marks::of(&self.env, into)?.inherit(&Marks::of(&self.env, from)?)?;
        self.schedule(&[Chore::PurgeTurnIndex])?;
        self.move_sessions(from, into)
    }

    pub fn select_turns(&self, condition: &str, params: impl Params) -> Result<Vec<Turn>> {
        let sql = format!("SELECT t.id, s.id, agent, role, content, at {FROM} WHERE {condition}");
        self.all(&sql, params, |row| {
            let (id, session, agent, role, content, at) = row.try_into()?;
            Ok(Turn { id, session, agent, role, content, created_at: Time(at) })
        })
    }

    pub(in crate::memory) fn delete_turns(
        &self,
        condition: &str,
        params: impl Params,
    ) -> Result<usize> {
        let sql = format!("SELECT project, t.id {FROM} WHERE {condition}");
        let turns = self.rows::<(i64, i64)>(&sql, params)?;
        for &(project_key, id) in &turns {
            TURNS.remove(self, project_key, id)?;
            self.run("DELETE FROM turns WHERE id = ?1", [id])?;
        }
        Ok(turns.len())
    }
}

const FROM: &str = "FROM turns t JOIN sessions s ON s.key = t.session";
/// A session that began before `?1` and has nothing left.
const SPENT: &str =
    "started_at < ?1 AND NOT EXISTS (SELECT 1 FROM turns WHERE session = sessions.key)
     AND NOT EXISTS (SELECT 1 FROM journal WHERE session = sessions.key)";

/// Names such as `C++`, and the scripts from Greek to Khmer with their variant forms.
fn has_new_terms(text: &str) -> bool {
    let is_in_script = |c| matches!(c, '\u{370}'..='\u{1fff}' | '\u{fb1d}'..='\u{fefc}');
    let has_sign = |pair: &[u8]| pair[0].is_ascii_alphabetic() && b"+#".contains(&pair[1]);
    text.chars().any(is_in_script) || text.as_bytes().windows(2).any(has_sign)
}
