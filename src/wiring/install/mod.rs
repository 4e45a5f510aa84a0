//! Specs and packages, turned into what should exist for a user, a project or a plugin.

mod addons;
mod adopt;
mod approval;
mod copies;
mod entries;
pub mod go_mnemo;
mod hooks;
mod installed;
mod plugin;
pub mod program;
mod rules;
mod seen;
mod server;
mod setup;
mod shims;
mod texts;
mod wiring;

pub use addons::surface_of;
pub use adopt::{Candidate, candidates, portable};
pub use installed::Installed;
pub use rules::Rules;
pub use setup::{ChoiceFlags, Setup};
pub use texts::SECTION;
pub use wiring::Wiring;
