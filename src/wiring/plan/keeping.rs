//! What a plan must not lose: the user's own files, and their text in files of ours.

use std::collections::HashSet;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use super::{Refusal, SkipReason, Step};
use crate::base::env::Env;
use crate::base::fs::{self, Access, Resolver};
use crate::base::text::sha256;
use crate::edit::Item;
use crate::package::placing::Surface;
use crate::project::{Marker, ProjectionFile};

/// The user's files and folders that packages are made from, wherever links have put them by now.
#[derive(Default)]
pub(super) struct Sources {
    paths: HashSet<OsString>,
    folders_above: HashSet<OsString>,
}

impl Sources {
    pub fn of<'a>(paths: impl Iterator<Item = &'a PathBuf>, resolver: &mut Resolver) -> Sources {
        let mut sources = Sources::default();
        for path in
            HashSet::<_>::from_iter(paths.map(|path| path.as_os_str())).into_iter().map(Path::new)
        {
            for real in resolver.resolve(path).into_iter().chain(resolver.resolve_folder_of(path)) {
                for folder in real.ancestors().skip(1) {
                    if !sources.folders_above.insert(folder.into()) {
                        break;
                    }
                }
                sources.paths.insert(real.into());
            }
        }
        sources
    }

    /// Whether a real path is a source, lies in one, or holds one.
    pub fn meet(&self, real: &Path) -> bool {
        !self.paths.is_empty()
            && (self.folders_above.contains(real.as_os_str())
                || real.ancestors().any(|path| self.paths.contains(path.as_os_str())))
    }
}

impl Step {
    /// What the file is to hold in place of `after`, so that nothing of the user's goes.
    pub(super) fn sparing_the_users(
        &self,
        before: &[u8],
        after: Option<Vec<u8>>,
    ) -> Result<Option<Vec<u8>>, Refusal> {
        if after.as_deref() == Some(before) {
            return Ok(after);
        }
        let is_whole = self.pieces().any(|piece| matches!(piece.item(), Some(Item::File { .. })));
        if self.is_source && is_whole {
            return Err(SkipReason::NotOurs.because("an add-on of yours is made from it"));
        }
        if self.is_source {
            return Ok(after.or(Some(Vec::new())));
        }
        if self.serves(Surface::Projection)
            && !ProjectionFile::is_ours(&String::from_utf8_lossy(before))
        {
            return Err(Refusal::foreign_file());
        }
        let users_text = match after {
            None if self.serves(Surface::Projection) => ProjectionFile::without_block(before),
            None if self.serves(Surface::Ignore) && is_whole => {
                ProjectionFile::without_ignore_lines(before)
            }
            _ => None,
        };
        Ok(users_text.or(after))
    }

    /// A file that is ours only by its look or its place may have been edited, and nothing tells.
    pub(super) fn unproven_content(&self) -> Option<&[u8]> {
        let mut files =
            self.pieces().filter(|piece| matches!(piece.item(), Some(Item::File { .. })));
        let is_unproven = files.any(|piece| match piece.surface {
            Surface::Leftover => piece.is_present(),
            Surface::Marker => Marker::read(&self.real).is_err(),
            _ => false,
        });
        if is_unproven { self.before.as_deref() } else { None }
    }

    fn serves(&self, surface: Surface) -> bool {
        self.pieces().any(|piece| piece.surface == surface)
    }
}

/// Keeps what a file held in the data folder, and returns where.
pub(super) fn set_aside(env: &Env, file: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
    let folder = env.data_dir.join("set-aside");
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let copy = folder.join(format!("{:.8}-{name}", sha256(bytes)));
    fs::create_private_dir(&folder)?;
    fs::replace(&copy, bytes, Access::Private)?;
    Ok(copy)
}

/// The same for a folder.
pub(super) fn set_folder_aside(env: &Env, folder: &Path) -> io::Result<PathBuf> {
    let (digest, name) = (
        fs::Tree::read(folder)?.digest(&fs::Changes::new()),
        folder.file_name().unwrap_or_default(),
    );
    let copy = env.data_dir.join("set-aside").join(format!("{digest:.8}-{}", name.display()));
    fs::create_private_dir(&env.data_dir.join("set-aside"))?;
    if !copy.exists() {
        fs::copy_tree(folder, &copy, &fs::Changes::new())?;
    }
    Ok(copy)
}
