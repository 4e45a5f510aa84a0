//! What mnemo knows of an agent: its spec, the commands in its files, and what it sends.

pub mod command;
pub mod payload;
pub mod planted;
pub mod spec;
