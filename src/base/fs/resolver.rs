//! Following the links along many paths, which mostly lead through the same folders.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

/// Answers as `resolve` does, but looks at each file and folder once, so it must not outlive a write.
#[derive(Debug, Default)]
pub struct Resolver {
    known: HashMap<OsString, Option<Real>>,
}

#[derive(Clone, Debug)]
struct Real {
    path: PathBuf,
    /// So is all below it, then, without a look.
    is_missing: bool,
}

impl Resolver {
    /// Spares the look at this real path, and at the folders above it.
    pub fn knowing(real: &Path) -> Resolver {
        let known = Real { path: real.into(), is_missing: false };
        Resolver { known: HashMap::from([(real.into(), Some(known))]) }
    }

    pub fn resolve(&mut self, path: &Path) -> Option<PathBuf> {
        Some(self.look_up(path)?.path)
    }

    /// Whether nothing is there, and no link on the way to it, which might lead nowhere.
    pub fn is_missing(&mut self, path: &Path) -> bool {
        self.look_up(path).is_some_and(|real| real.is_missing && real.path == path)
    }

    fn look_up(&mut self, path: &Path) -> Option<Real> {
        // With a slash at its end, a link would look like the folder that it leads to.
        let path = path.components().as_path();
        if let Some(known) = self.known.get(path.as_os_str()) {
            return known.clone();
        }
        let real = self
            .plain(path)
            .or_else(|| Some(Real { path: super::resolve(path).ok()?, is_missing: false }));
        self.known.insert(path.into(), real.clone());
        real
    }

    /// `None` for a link, and for whatever else only the system can settle.
    fn plain(&mut self, path: &Path) -> Option<Real> {
        // Elsewhere the system also settles how a name is spelt.
        if !cfg!(target_os = "linux") || !path.is_absolute() {
            return None;
        }
        let (name, folder) = (path.file_name()?, self.look_up(path.parent()?)?);
        let is_missing = folder.is_missing
            || match path.symlink_metadata() {
                Ok(metadata) if !metadata.is_symlink() => false,
                Err(error) if error.kind() == ErrorKind::NotFound => true,
                _ => return None,
            };
        Some(Real { path: folder.path.join(name), is_missing })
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
