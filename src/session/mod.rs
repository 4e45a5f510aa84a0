//! Conversations: what was said in them, and what is kept of them.

pub mod briefing;
pub mod capture;
pub mod conversation;
pub mod files;
pub mod flush;
mod handover;
mod import_guard;
pub mod pending_journal;
pub mod reminder;
mod sessions;
pub mod state_file;
pub mod transcript;
mod unstored;
mod version_1;

pub use handover::{Handover, Newcomer, Offer};
pub use import_guard::is_in_a_turn;
pub use sessions::{Sessions, Words};
pub use unstored::{forget_all_unstored, forget_unstored};

const LONGEST_ID: usize = 200;

/// An agent's id of a session, or its hash if it is not fit to be stored and shown.
pub fn plain_id(id: String) -> String {
    let is_plain = id.len() <= LONGEST_ID && !id.contains(char::is_control);
    if is_plain { id } else { crate::base::text::sha256(id.as_bytes()) }
}
