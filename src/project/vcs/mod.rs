//! What git and jj know, read from their files where that is quicker than asking them.

mod binary;

pub mod git;
pub(super) mod index;
pub(super) mod jj;
pub(super) mod layout;
pub(super) mod reflog;
pub(super) mod refs;
