//! Which of the turns that arrive in bulk the store lacks.

use std::collections::HashSet;

use anyhow::Result;

use crate::memory::{PreparedTurn, Role, Store};
use crate::project::ProjectId;

/// What the store has of one session, under whichever agent's name.
#[derive(Default)]
pub struct HeldTurns {
    stored: HashSet<String>,
    /// The stored replies, sorted.
    replies: Vec<String>,
    /// The one that joins the replies of the turn under way.
    joined: Option<usize>,
    admitted: HashSet<String>,
    prompt_is_stored: bool,
}

impl HeldTurns {
    /// Whether a turn is new. Call it for each turn in order.
    pub fn admit(&mut self, turn: &PreparedTurn, is_aside: bool) -> bool {
        let is_stored = self.stored.contains(&turn.digest);
        if turn.role == Role::User && !is_aside {
            (self.prompt_is_stored, self.joined) = (is_stored, None);
        } else if !is_aside && self.prompt_is_stored && self.is_part_of_a_reply(&turn.text) {
            return false;
        }
        !is_stored && self.admitted.insert(turn.digest.clone())
    }

    /// Some agents give a hook all of a turn's replies as one, which then starts with the first.
    fn is_part_of_a_reply(&mut self, text: &str) -> bool {
        if self.joined.is_some_and(|at| self.replies[at].contains(text)) {
            return true;
        }
        let after = self.replies.partition_point(|reply| reply.as_str() <= text);
        let is_start = self.replies.get(after).is_some_and(|reply| reply.starts_with(text));
        if is_start {
            self.joined = Some(after);
        }
        is_start
    }
}

impl Store {
    pub fn held_turns(&self, project: &ProjectId, session: &str) -> Result<HeldTurns> {
        self.read(|| {
            let mut held = HeldTurns::default();
            for key in self.session_keys(project, session)? {
                let sql = "SELECT digest, iif(role = 'assistant', content, NULL) FROM turns
                           WHERE session = ?";
                for (digest, reply) in self.rows::<(String, Option<String>)>(sql, [key])? {
                    held.stored.insert(digest);
                    held.replies.extend(reply);
                }
            }
            held.replies.sort();
            Ok(held)
        })
    }

    pub fn session_ids(&self, project: &ProjectId) -> Result<HashSet<String>> {
        let sql = "SELECT id FROM sessions WHERE project = ?";
        let ids = self.read(|| self.values(sql, [self.project_key(Some(project))?]))?;
        Ok(ids.into_iter().collect())
    }
}
