//! Specs and packages, turned into what should exist for a user, a project or a plugin.

mod addons;
pub mod bundles;
mod copies;
pub mod counted;
pub mod follow;
pub mod go_mnemo;
mod installed;
pub mod merge;
mod neighbours;
mod plugin;
pub mod program;
mod rules;
mod setup;
mod wiring;

pub use installed::Installed;
pub use rules::Rules;
pub use setup::{ChoiceFlags, Setup};
pub use wiring::{Wiring, remark};
