//! The kinds of part. Each says how it is declared, read, placed in an agent and found there again.

mod command;
mod command_text;
pub mod deny;
mod expansions;
pub mod hook;
pub mod manual;
pub mod permissions;
pub mod rule;
pub mod server;
pub mod skill;
mod subagent;
mod subagent_tools;

use super::part::Kind;

pub static KINDS: [&Kind; 7] = [
    &server::SERVER,
    &skill::SKILL,
    &rule::RULE,
    &command::COMMAND,
    &subagent::SUBAGENT,
    &hook::HOOK,
    &deny::DENY,
];
