//! One setup and one memory for all your coding agents.
//!
//! The program is the interface: this library exposes only its entry point.

mod agent;
mod base;
mod cli;
mod doctor;
mod edit;
mod hook;
mod import;
mod mcp;
mod memory;
mod package;
mod project;
mod session;
mod trial;
mod verify;
mod wiring;

pub use cli::run;
