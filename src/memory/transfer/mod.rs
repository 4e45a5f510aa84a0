//! Memories to and from other places: exports, other programs, and other projects.

pub mod bundle;
pub mod export;
mod go;
pub mod import;
mod merge;
pub mod note_files;
pub mod notes;
pub mod same_repository;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::memory::is_database;
use bundle::{Bundle, IMPORT_LIMIT};

impl Bundle {
    /// An export of ours, or the Go mnemo's export or database.
    pub fn read(path: &Path) -> Result<Bundle> {
        let cause = "there is no such file";
        ensure!(path.exists(), Problem::new(cause, "name one that `mnemo export` wrote"));
        let cause = "it is not a plain file";
        ensure!(path.is_file(), Problem::new(cause, "name one, or `-` for standard input"));
        if is_database(path) {
            return go::read_database(path);
        }
        Bundle::parse(&fs::read(path, IMPORT_LIMIT)?.unwrap_or_default())
    }

    pub fn parse(bytes: &[u8]) -> Result<Bundle> {
        let text = text::decode(bytes)?;
        let bytes = text.as_bytes();
        export::parse(bytes).unwrap_or_else(|| go::parse_export(bytes))
    }
}
