//! Getting packages into agents' files, and out again.

pub mod accounts;
pub mod adopt;
mod holdings;
pub mod install;
pub mod plan;
