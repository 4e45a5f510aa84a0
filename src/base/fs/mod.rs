//! Bounded reads, and the one way in which mnemo writes a file.

mod busy;
mod fault;
mod in_place;
mod lock;
mod resolver;
mod spelling;
mod tree;
mod write;

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

pub use busy::{remove_file, rename};
pub use fault::step;
pub use in_place::{has_journal, repair, repair_own};
pub use lock::{FolderLock, Lock};
pub use resolver::Resolver;
pub use spelling::{as_listed, native, slashed};
pub use tree::{Changes, Tree, copy_files, copy_tree, is_plain_copy, remove_tree};
pub use write::{TEMPORARY, remove_leftovers, replace, replace_from, replace_if};

pub const MB: u64 = 1 << 20;

/// Who may read a file that we create. An existing file keeps its mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Private,
    Usual,
    /// As `Usual`, for a file that is made from others in its checkout. Like git, mnemo does not wait for the
    /// disk when it creates one.
    Generated,
}

/// A plain file's bytes, or `None` if it does not exist. A pipe or a device is an error, not a wait.
pub fn read(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    if metadata.len() > limit {
        let size =
            if limit >= MB { format!("{} MB", limit / MB) } else { format!("{} KB", limit / 1024) };
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is larger than {size}")));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// For a look that only guides a plan, which reports the file if it cannot be read.
pub fn read_or_empty(path: &Path, limit: u64) -> Vec<u8> {
    read(path, limit).ok().flatten().unwrap_or_default()
}

/// Where a path leads once every link along it is followed, even if its end does not exist yet.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    // One look spares the walk along a path that is not there.
    match path.symlink_metadata().and_then(|_| dunce::canonicalize(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
                return Err(error);
            };
            let parent = resolve(parent)?;
            match fs::read_link(parent.join(name)) {
                Ok(target) => resolve(&parent.join(target)),
                Err(_) => Ok(parent.join(name)),
            }
        }
        other => other,
    }
}

/// With each `..` taken as the way back, whatever link led there.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != std::path::Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}

/// An existing path with its links followed. Any other stays as it is.
pub fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.into())
}

/// Whether two paths lead to one folder, be it through links or through mounts.
pub fn is_same_folder(one: &Path, other: &Path) -> bool {
    #[cfg(unix)]
    let identity = |path: &Path| {
        use std::os::unix::fs::MetadataExt;
        path.metadata().map(|metadata| (metadata.dev(), metadata.ino())).ok()
    };
    #[cfg(not(unix))]
    let identity = real;
    identity(one) == identity(other)
}

/// 1970 for what is missing.
pub fn modified(path: &Path) -> std::time::SystemTime {
    path.metadata().and_then(|file| file.modified()).unwrap_or(std::time::UNIX_EPOCH)
}

/// The path with this added to its name, as for a file's lock or a database's log.
pub fn side_file(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn create_file(path: &Path, access: Access) -> io::Result<File> {
    let mut options = File::options();
    if access == Access::Private {
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    options.write(true).create_new(true).open(path)
}

/// Creates a folder that only this user can enter.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent)?;
    }
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Whether a folder takes a small file. It leaves none.
pub fn try_writing(folder: &Path) -> io::Result<()> {
    step()?;
    io::Write::write_all(&mut tempfile::tempfile_in(folder)?, &[1; 64 * 1024])
}

pub fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
}

pub fn link_folder(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return std::os::windows::fs::symlink_dir(target, link);
}

/// To Windows, a link to a folder is a folder.
pub fn remove_link(link: &Path) -> io::Result<()> {
    if cfg!(windows) { fs::remove_dir(link) } else { fs::remove_file(link) }
}

/// What a folder holds, in order. One that is missing holds nothing.
pub fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match folder.read_dir() {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// The way from a real folder to a path, by `..` and names.
pub fn relative(from: &Path, to: &Path) -> PathBuf {
    let shared = from.iter().zip(to).take_while(|(one, other)| one == other).count();
    let up = from.iter().skip(shared).map(|_| "..".as_ref());
    up.chain(to.iter().skip(shared)).collect()
}
