//! Every test that runs the real program, in one binary so that it links once.

mod addons;
mod agents_page;
mod code;
mod commands_page;
mod doctor;
mod first_minute;
mod formats;
mod hook;
mod identity;
mod init;
mod manual;
mod marker;
mod mcp;
mod memory;
mod other_systems;
mod past;
mod projection;
#[cfg(all(target_os = "linux", feature = "real-agents"))]
mod real;
mod recall;
mod search;
mod setup;
mod store;
mod structure;
mod support;
mod sync;
mod transfer;
