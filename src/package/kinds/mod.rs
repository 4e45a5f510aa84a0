//! The kinds of part. Each says how it is declared, read, placed in an agent and found there again.

pub mod hook;
pub mod permissions;
pub mod rule;
pub mod server;
pub mod skill;

use super::part::Kind;

pub static KINDS: [&Kind; 4] = [&server::SERVER, &skill::SKILL, &rule::RULE, &hook::HOOK];
