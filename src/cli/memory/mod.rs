//! The commands for memory by hand, and what they share.

mod arguments;
mod display;
mod project_store;
mod recall;
mod session_report;

pub mod backup;
pub mod context;
pub mod edit;
pub mod export;
pub mod forget;
pub mod import;
pub mod list;
pub mod past;
pub mod pin;
pub mod projects;
pub mod restore;
pub mod review;
pub mod save;
pub mod search;
pub mod sessions;
pub mod share;
pub mod show;
