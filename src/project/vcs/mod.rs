//! What git and jj know, read from their files where that is quicker than asking them.

mod binary;

pub mod git;
mod index;
pub(super) mod jj;
pub(super) mod layout;
pub(super) mod refs;
