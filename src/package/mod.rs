//! What is installed, as a value. A package is a list of parts, and names no agent.

mod addons;
pub mod approvals;
mod built_in;
pub mod bundle;
mod bundle_folders;
mod found;
mod holdings;
pub mod kinds;
pub mod launch;
mod part;
mod phrase;
pub mod placing;
mod programs;
mod prompt_file;
pub mod repository;
pub mod served;
mod stamps;
mod table;

pub use addons::{AddonFile, Addons, Broken, Declaration, declarable};
pub use built_in::{PROTOCOL, SKILL_NAME, own_parts, own_rule, own_skill};
pub use found::{Findings, Found, Holder};
pub use holdings::{Held, Holdings};
pub use part::{Body, Kind, Part, Placement, Unusable};
pub use phrase::Phrase;
pub use programs::Programs;
pub use stamps::Stamps;
pub use table::Table;
