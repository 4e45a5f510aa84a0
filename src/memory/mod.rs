//! The store, search and the context block. Nothing here prints.
//!
//! A project is named by its marker's id. Whatever takes one sees that project's memories and the
//! personal ones, and no others.

mod alike;
mod anchor;
mod background;
mod backup;
mod bundle;
mod checkout;
mod chores;
mod citations;
mod context;
mod edit;
mod export;
mod file;
mod forget_session;
mod go;
mod health;
mod history;
mod import;
mod index;
mod journal;
mod lexicon;
mod lookup;
mod marks;
mod matches;
mod merge;
mod model;
mod notes;
mod page;
mod past_turns;
mod permit;
mod projects;
mod query;
mod rank;
mod recall;
mod review;
mod rows;
mod save;
mod schema;
mod search;
mod sessions;
mod share;
mod staging;
mod standing;
mod store;
mod survey;
mod team_index;
mod team_rows;
mod terms;
mod time;
mod topics;
mod twins;
mod vectors;
mod versions;
mod withheld;
mod worth;

pub use anchor::Anchor;
pub use bundle::{Bundle, IMPORT_LIMIT};
pub use edit::Edit;
pub use export::Extent;
pub use file::{is_database, read_foreign};
pub use forget_session::ForgottenSession;
pub use health::Health;
pub use history::{Turn, turn_digest};
pub use import::{Conflict, Tally};
pub use journal::JournalEntry;
pub use lookup::Hit;
pub use marks::Marks;
pub use model::{
    Audience, EntryKind, Memory, MemoryKind, MemoryState, Origin, Role, TEXT_LIMIT, redacted_start,
};
pub use notes::{ImportedNote, NoteOutcome};
pub use page::{Block, Budget, defuse};
pub use past_turns::{HeldTurns, PreparedTurn};
pub use projects::ProjectInfo;
pub use review::Doubt;
pub use save::{Draft, SaveStatus, Saved};
pub use search::Filter;
pub use sessions::{Session, SessionInfo, SessionStatus};
pub use staging::write_copy;
pub use standing::Standing;
pub use store::Store;
pub use time::Time;
pub use withheld::{Comparison, Withheld, turn_fingerprint};
