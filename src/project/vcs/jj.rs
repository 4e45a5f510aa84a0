//! How jj lays a repository out on disk. The numbers are those of fields in its protocol buffers.

use std::cmp::Ordering;
use std::io;
use std::path::{Path, PathBuf};

use super::binary::{self, protobuf_field};
use super::layout::pointer;

pub fn is_workspace(tree: &Path) -> bool {
    tree.join(".jj/repo").exists()
}

/// The workspace that holds this one's repository. Anyone can point at a repository, so a further
/// workspace must also name one of its operations.
pub fn main_workspace(tree: &Path) -> Option<PathBuf> {
    const OPERATION: u64 = 2;
    let repository = tree.join(".jj/repo");
    if repository.metadata().ok()?.is_dir() {
        return Some(tree.into());
    }
    let repository = pointer(&repository, "").filter(|path| path.ends_with(".jj/repo"))?;
    let mut checkout = binary::open(&tree.join(".jj/working_copy/checkout")).ok()??;
    let operation = binary::hex(&protobuf_field(&mut checkout, OPERATION).ok()??);
    let is_known = repository.join("op_store/operations").join(operation).is_file();
    if is_known { repository.ancestors().nth(2).map(Path::to_owned) } else { None }
}

/// The git folder that stores a main workspace's commits.
pub fn git_dir(main: &Path) -> Option<PathBuf> {
    pointer(&main.join(".jj/repo/store/git_target"), "")
}

/// The workspaces whose paths the repository keeps. Older versions of jj keep none.
pub fn workspaces(main: &Path) -> Vec<PathBuf> {
    const WORKSPACE: u64 = 1;
    const PATH: u64 = 2;
    let repository = main.join(".jj/repo");
    let mut trees = Vec::new();
    if let Ok(Some(mut list)) = binary::open(&repository.join("workspace_store/index")) {
        while let Ok(Some(workspace)) = protobuf_field(&mut list, WORKSPACE) {
            if let Ok(Some(path)) = protobuf_field(&mut workspace.as_slice(), PATH) {
                trees
                    .extend(dunce::canonicalize(repository.join(&*String::from_utf8_lossy(&path))));
            }
        }
    }
    trees
}

/// Whether the workspace tracks this path. The files are sorted, so reading stops where it would stand.
pub fn tracks(tree: &Path, path: &[u8]) -> io::Result<bool> {
    const FILE: u64 = 2;
    const NAME: u64 = 1;
    let Some(mut state) = binary::open(&tree.join(".jj/working_copy/tree_state"))? else {
        return Ok(false);
    };
    while let Some(file) = protobuf_field(&mut state, FILE)? {
        let name = protobuf_field(&mut file.as_slice(), NAME)?.unwrap_or_default();
        match name.split(|byte| *byte == b'/').cmp(path.split(|byte| *byte == b'/')) {
            Ordering::Less => {}
            order => return Ok(order == Ordering::Equal),
        }
    }
    Ok(false)
}
