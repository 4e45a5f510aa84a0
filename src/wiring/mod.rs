//! Getting packages into agents' files, and out again.

pub mod accounts;
pub mod adopt;
pub mod install;
pub mod plan;
pub mod sync;
