//! Getting packages into agents' files, and out again.

pub mod install;
pub mod plan;
