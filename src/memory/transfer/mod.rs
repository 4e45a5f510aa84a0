//! Memories to and from other places: exports, other programs, and other projects.

pub mod bundle;
pub mod export;
mod go;
pub mod import;
pub mod notes;
mod same_repository;
