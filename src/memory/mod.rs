//! The store, search and the context block. Nothing here prints.
//!
//! A project is named by its marker's id. Whatever takes one sees that project's memories and the
//! personal ones, and no others.

mod change;
mod checkout;
mod context;
mod search;
mod store;
pub mod team;
mod transfer;

pub use change::edit::Edit;
pub use change::forget_session::ForgottenSession;
pub use change::review::Doubt;
pub use change::save::{Draft, SaveStatus, Saved};
pub use checkout::standing::Standing;
pub use context::page::{Block, Budget};
pub use context::projection;
pub use search::lookup::Hit;
pub use search::{Filter, embedding};
pub use store::Store;
pub use store::file::{is_database, read_foreign};
pub use store::health::Health;
pub use store::projects::ProjectInfo;
pub use store::sessions::history::{Turn, turn_digest};
pub use store::sessions::journal::JournalEntry;
pub use store::sessions::marks::Marks;
pub use store::sessions::past_turns::{HeldTurns, PreparedTurn};
pub use store::sessions::withheld::{Comparison, Withheld, turn_fingerprint};
pub use store::sessions::{Session, SessionInfo, SessionStatus};
pub use store::staging::write_copy;
pub use store::types::anchor::Anchor;
pub use store::types::frame::defuse;
pub use store::types::time::Time;
pub use store::types::{
    Audience, EntryKind, Memory, MemoryKind, MemoryState, Origin, Role, TEXT_LIMIT, redacted_start,
};
pub use transfer::bundle::{Bundle, IMPORT_LIMIT};
pub use transfer::export::Extent;
pub use transfer::import::{Conflict, Tally};
pub use transfer::notes::{ImportedNote, NoteOutcome};
