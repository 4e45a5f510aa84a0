//! Following the links along many paths, which mostly lead through the same folders.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Answers as `resolve` does, but looks at each file and folder once, so it must not outlive a write.
#[derive(Default)]
pub struct Resolver {
    known: HashMap<OsString, Option<PathBuf>>,
}

impl Resolver {
    /// Spares the look at this real path, and at the folders above it.
    pub fn knowing(real: &Path) -> Resolver {
        Resolver { known: HashMap::from([(real.into(), Some(real.into()))]) }
    }

    pub fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        // With a slash at its end, a link would look like the folder that it leads to.
        let path = path.components().as_path();
        if let Some(known) = self.known.get(path.as_os_str()) {
            return known.clone();
        }
        // Elsewhere the system also settles how a name is spelt.
        let is_plain = cfg!(target_os = "linux")
            && path.is_absolute()
            && path.file_name().is_some()
            && match path.symlink_metadata() {
                Ok(metadata) => !metadata.is_symlink(),
                Err(error) => error.kind() == ErrorKind::NotFound,
            };
        let real = if is_plain { self.resolve_folder_of(path) } else { super::resolve(path).ok() };
        self.known.insert(path.into(), real.clone());
        real
    }

    /// Follows every link but the one that the path itself may be.
    pub fn resolve_folder_of(&mut self, path: &Path) -> Option<PathBuf> {
        Some(self.resolve(path.parent()?)?.join(path.file_name()?))
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_however_its_path_ends() {
    let folder = tempfile::tempdir().unwrap();
    let root = super::real(folder.path());
    std::fs::create_dir(root.join("target")).unwrap();
    std::os::unix::fs::symlink("target", root.join("link")).unwrap();
    for path in ["link", "link/", "link/.", "link//", "link/../link/"] {
        let real = Resolver::knowing(&root).resolve(&root.join(path));
        assert_eq!(real, Some(root.join("target")), "{path}");
    }
}
