//! The one way to change memory.

mod corrections;
pub mod edit;
pub mod forget_session;
pub mod review;
pub mod save;
mod share;
