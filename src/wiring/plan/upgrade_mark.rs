//! The file by which an agent knows that its settings need no upgrade.

use std::io;
use std::path::{Path, PathBuf};

use super::Step;
use crate::agent::spec::Object;
use crate::base::fs;

const TEXT: &[u8] = b"mnemo wrote the first settings here, so they need no upgrade.\n";

impl Step {
    /// Ahead of the file's first settings, so that the agent never finds them without it.
    pub(super) fn put_upgrade_mark(&self) -> io::Result<()> {
        match self.upgrade_mark() {
            Some(mark) if is_blank(&self.before) && !is_blank(&self.after) && !mark.exists() => {
                std::fs::write(mark, TEXT)
            }
            _ => Ok(()),
        }
    }

    /// After the last settings. Any other file beside it may hold some, and then it must stay.
    pub(super) fn take_upgrade_mark(&self) -> io::Result<()> {
        let Some(mark) = self.upgrade_mark() else { return Ok(()) };
        if !is_blank(&self.after) || fs::read(&mark, fs::MB)?.as_deref() != Some(TEXT) {
            return Ok(());
        }
        let is_another =
            |path: &Path| path.is_file() && path != mark && fs::real(path) != self.real;
        let mut beside = mark.parent().unwrap_or(&mark).read_dir()?.flatten();
        if beside.any(|entry| is_another(&entry.path())) { Ok(()) } else { fs::remove_file(&mark) }
    }

    fn upgrade_mark(&self) -> Option<PathBuf> {
        self.pieces().find_map(|piece| {
            Some(piece.path.with_file_name(piece.traits.as_ref()?.upgrade_mark.as_ref()?))
        })
    }
}

fn is_blank(content: &Option<Vec<u8>>) -> bool {
    let bytes = content.as_deref().unwrap_or_default().trim_ascii();
    let sets_nothing = |settings: Object| settings.keys().all(|key| key == "$schema");
    bytes.is_empty() || serde_json::from_slice(bytes).is_ok_and(sets_nothing)
}
