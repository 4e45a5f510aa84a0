//! What git and jj know, read from their files where that is quicker than asking them.

mod binary;
pub(super) mod commits;
pub mod git;
pub(super) mod head;
mod index;
pub(super) mod jj;
pub(super) mod layout;
