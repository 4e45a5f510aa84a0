//! What is installed, as a value. A package is a list of parts, and names no agent.

mod addons;
mod built_in;
pub mod kinds;
pub mod launch;
mod part;
mod phrase;
pub mod placing;
mod table;

pub use addons::{AddonFile, Addons, Declaration};
pub use built_in::{PROTOCOL, SKILL_NAME, own_parts, own_rule, own_skill};
pub use part::{Body, Found, Kind, Part};
pub use phrase::Phrase;
