//! Recognising turns that are erased, off the record or expired in a transcript that offers them
//! again. A fork has them under another session's id, and may give them new dates, so this goes by
//! their words.

use std::collections::HashSet;

use anyhow::Result;

use super::turn::{ERASED_DIGITS, EXPIRED_DIGITS};
use crate::base::text::first_bytes;
use crate::memory::{Marks, Role, Store, TEXT_LIMIT, turn_digest};
use crate::project::ProjectId;

/// In bytes. A shorter turn may come up in unrelated sessions.
pub const DISTINCTIVE: usize = 16;
/// A turn of only these words tells nothing, and unrelated sessions often begin with one.
const COMMONPLACE: &str = "hi hello hey there yes no ok okay sure thanks thank you please continue go \
    on ahead proceed do it done noted again try run fix the a all tests test build commit push and \
    review init this changes how can i help today what next";

fn is_commonplace(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.all(|word| COMMONPLACE.split(' ').any(|listed| listed.eq_ignore_ascii_case(word)))
}

/// The turns that a project must not take in.
pub struct Withheld {
    project_key: i64,
    erased: HashSet<String>,
    /// The digests of those that have expired and are not deleted yet.
    overdue: HashSet<String>,
}

/// How far one transcript has been compared with them.
#[derive(Default)]
pub struct Comparison {
    /// A prompt has come that is none of them.
    has_own_prompt: bool,
    has_copy: bool,
    /// The last prompt was erased or off the record, and so is the rest of its turn.
    in_erased_turn: bool,
}

impl Withheld {
    pub fn add(&mut self, fingerprint: String) {
        self.erased.insert(fingerprint);
    }

    /// Whether these words are one of them. Call it for each of a transcript's turns in order.
    pub fn holds(
        &self,
        store: &Store,
        so_far: &mut Comparison,
        role: Role,
        is_aside: bool,
        text: &str,
    ) -> Result<bool> {
        let digest = turn_digest(role, first_bytes(text, TEXT_LIMIT));
        let is_telling = !so_far.has_own_prompt
            || text.len() >= DISTINCTIVE
            || text.contains(|c: char| c.is_ascii_digit());
        let may_be_copy = so_far.has_copy || (is_telling && !is_commonplace(text));
        let is_erased = may_be_copy && self.erased.contains(&digest[..ERASED_DIGITS]);
        let is_copy = is_erased || (may_be_copy && self.has_expired(store, &digest)?);
        so_far.has_copy |= is_copy;
        if role == Role::User && !is_aside {
            so_far.has_own_prompt |= !is_copy && !is_commonplace(text);
            so_far.in_erased_turn = is_erased;
        }
        Ok(is_copy || so_far.in_erased_turn)
    }

    fn has_expired(&self, store: &Store, digest: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM expired_turns WHERE (project, fingerprint) = (?, ?)";
        let key = (self.project_key, &digest[..EXPIRED_DIGITS]);
        Ok(self.overdue.contains(digest) || store.exists(sql, key)?)
    }
}

impl Store {
    /// The marks of the session `except` are left out.
    pub fn withheld(&self, project: &ProjectId, except: Option<&str>) -> Result<Withheld> {
        let mut erased = HashSet::from_iter(Marks::of(&self.env, project)?.fingerprints(except)?);
        self.read(|| {
            let project_key = self.project_key(Some(project))?;
            let sql = "SELECT fingerprint FROM erased_turns WHERE project = ?";
            erased.extend(self.values(sql, [project_key])?);
            let sql = "SELECT digest FROM turns CROSS JOIN sessions ON key = session
                       WHERE project = ? AND at < ?";
            let overdue = self.values(sql, [project_key, self.history_cutoff()?])?;
            Ok(Withheld { project_key, erased, overdue: HashSet::from_iter(overdue) })
        })
    }

    /// Whether the session was erased, or any of it was said while hooks, capture or history were off.
    pub fn is_off_the_record(&self, project: &ProjectId, session: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM erased_turns WHERE (project, session) = (?, ?)";
        Ok(Marks::of(&self.env, project)?.has(session)
            || self.read(|| self.exists(sql, (self.project_key(Some(project))?, session)))?)
    }

    /// Before a project's rows are deleted: marks all that it has heard, since the transcripts stay.
    pub(in crate::memory) fn mark_all_sessions(&self, project: &ProjectId) -> Result<()> {
        let sql = format!(
            "SELECT session, group_concat(substr(digest, 1, {ERASED_DIGITS})) FROM (
               SELECT s.id AS session, digest FROM sessions s LEFT JOIN turns ON session = key
               WHERE project = ?1
               UNION ALL SELECT session, fingerprint FROM erased_turns WHERE project = ?1
               UNION ALL SELECT '', fingerprint FROM expired_turns WHERE project = ?1
             ) GROUP BY session"
        );
        let (marks, key) = (Marks::of(&self.env, project)?, [self.project_key(Some(project))?]);
        for (session, list) in self.rows::<(String, Option<String>)>(&sql, key)? {
            let fingerprints = list.iter().flat_map(|list| list.split(',')).map(String::from);
            marks.add(&session, &Vec::from_iter(fingerprints))?;
        }
        Ok(())
    }
}
