//! One path can be spelled in several ways on Windows and macOS.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

/// With this system's separator throughout.
pub fn native(path: &Path) -> PathBuf {
    path.components().collect()
}

/// With forward slashes throughout, which git and every shell on Windows take too.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// With its name as its folder lists it. Where case is ignored, a name in small letters also opens a
/// file that git knows by one with capitals. In a folder that cannot be listed, the name stays.
pub fn as_listed(path: &Path) -> PathBuf {
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return path.into() };
    if folder.join(name.to_ascii_uppercase()).symlink_metadata().is_err() {
        return path.into();
    }
    let names = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
    let alike = names.filter(|listed| listed.eq_ignore_ascii_case(name));
    alike.max_by_key(|listed| listed == name).map_or(path.into(), |listed| folder.join(listed))
}
