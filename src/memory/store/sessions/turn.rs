//! One thing that was said, and the hashes by which it is known again.

use serde::Serialize;

use crate::base::text::first_bytes;
use crate::memory::store::index;
use crate::memory::store::rows::digest;
use crate::memory::{Role, TEXT_LIMIT, Time};

/// How many digits of a turn's digest are kept. Expired turns are many, and need more to differ.
pub const ERASED_DIGITS: usize = 8;
pub(super) const EXPIRED_DIGITS: usize = 16;

#[derive(Clone, Debug, Serialize)]
pub struct Turn {
    pub id: i64,
    pub session: String,
    pub agent: String,
    pub role: Role,
    pub content: String,
    pub created_at: Time,
}

impl Turn {
    /// When, who and where.
    pub fn title(&self) -> String {
        let Turn { created_at, role, agent, session, .. } = self;
        format!("{}, {}, {agent} session {session}", created_at.date(), role.name())
    }
}

pub struct PreparedTurn {
    pub(in crate::memory) role: Role,
    pub(in crate::memory) text: String,
    pub at: Time,
    pub(in crate::memory) digest: String,
    pub(in crate::memory) terms: Option<String>,
}

impl PreparedTurn {
    pub fn of_redacted(role: Role, text: &str, at: Time) -> PreparedTurn {
        let text = first_bytes(text, TEXT_LIMIT);
        PreparedTurn { role, text: text.into(), at, digest: turn_digest(role, text), terms: None }
    }

    /// Does now what would otherwise be most of the write.
    pub fn find_terms(&mut self) {
        self.terms = Some(index::entries("", &self.text));
    }
}

pub fn turn_digest(role: Role, text: &str) -> String {
    digest(&format!("{} {text}", role.name()))
}

pub fn turn_fingerprint(role: Role, text: &str) -> String {
    turn_digest(role, first_bytes(text, TEXT_LIMIT))[..ERASED_DIGITS].into()
}
