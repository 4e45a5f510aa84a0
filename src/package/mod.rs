//! What is installed, as a value. A package is a list of parts, and names no agent.

mod addons;
mod built_in;
mod found;
pub mod kinds;
pub mod launch;
mod part;
mod phrase;
pub mod placing;
mod prompt_file;
pub mod served;
mod stamps;
mod table;

pub use addons::{AddonFile, Addons, Broken, Declaration};
pub use built_in::{PROTOCOL, SKILL_NAME, own_parts, own_rule, own_skill};
pub use found::{Findings, Found, Holder};
pub use part::{Body, Kind, Part, Placement, Unusable};
pub use phrase::Phrase;
pub use stamps::Stamps;
pub use table::Table;
