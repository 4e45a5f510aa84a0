//! How git lays a repository out on disk. git2 cannot open reftable or SHA-256 repositories, and this
//! runs on every prompt, so only a few small files are read. One that cannot be read counts as missing.

use std::path::{Path, PathBuf};

use crate::base::fs;

/// The git folders that a work tree's `.git` names.
pub struct GitDirs {
    /// Holds this checkout's `HEAD` and index.
    pub own: PathBuf,
    /// Shared by all worktrees.
    pub common: PathBuf,
}

impl GitDirs {
    pub fn of(tree: &Path) -> Option<GitDirs> {
        let dot_git = tree.join(".git");
        let is_folder = dot_git.metadata().ok()?.is_dir();
        let own = if is_folder { dot_git } else { pointer(&dot_git, "gitdir:")? };
        // Sandboxes and editors leave empty `.git` folders about, which git passes over too.
        own.join("HEAD").symlink_metadata().ok()?;
        let common = pointer(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
        Some(GitDirs { own, common })
    }

    pub fn is_linked(&self) -> bool {
        self.own != self.common
    }

    /// Anyone can write a `.git` file, but only the repository can list a worktree.
    pub fn points_back_to(&self, tree: &Path) -> bool {
        self.own.parent() == Some(&fs::real(&self.common.join("worktrees")))
            && pointer(&self.own.join("gitdir"), "") == Some(tree.join(".git"))
    }

    /// In bytes.
    pub fn hash_length(&self) -> usize {
        let format = setting(&self.common, "extensions", "objectformat");
        if format.as_deref() == Some("sha256") { 32 } else { 20 }
    }
}

/// The linked worktrees that a repository lists.
pub fn worktrees(git_dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = git_dir.join("worktrees").read_dir().into_iter().flatten().flatten();
    entries.filter_map(|entry| Some(pointer(&entry.path().join("gitdir"), "")?.parent()?.into()))
}

pub fn is_bare(git_dir: &Path) -> bool {
    let is_true = |value: String| ["true", "yes", "on", "1"].contains(&&*value.to_lowercase());
    git_dir.join("HEAD").is_file() && setting(git_dir, "core", "bare").is_some_and(is_true)
}

/// `None` also after `--separate-git-dir`, where git itself does not know.
pub fn main_checkout(git_dir: &Path) -> Option<PathBuf> {
    if is_bare(git_dir) {
        return None;
    }
    match setting(git_dir, "core", "worktree") {
        Some(tree) => dunce::canonicalize(git_dir.join(tree)).ok(),
        None if git_dir.ends_with(".git") => git_dir.parent().map(Path::to_owned),
        None => None,
    }
}

/// The value of a key for a repository's main checkout.
pub fn setting(git_dir: &Path, section: &str, key: &str) -> Option<String> {
    let last_in = |file: &&str| values(&git_dir.join(file), section, key).pop();
    ["config.worktree", "config"].iter().find_map(last_in)
}

/// Every value of a key in a git config file, in the sections whose header starts like this.
pub fn values(file: &Path, section: &str, key: &str) -> Vec<String> {
    let mut values = Vec::new();
    let mut in_section = false;
    for mut line in small_text(file).unwrap_or_default().lines().map(str::trim) {
        if let Some((header, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            in_section = header.to_lowercase().starts_with(section);
            line = rest;
        }
        let (name, value) = line.split_once('=').unwrap_or((line, "true"));
        if in_section && name.trim().eq_ignore_ascii_case(key) {
            values.push(unquoted(value));
        }
    }
    values
}

fn unquoted(value: &str) -> String {
    let (mut text, mut quoted) = (String::new(), false);
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' => quoted = !quoted,
            '\\' => text.extend(chars.next()),
            '#' | ';' if !quoted => break,
            _ => text.push(c),
        }
    }
    text.trim().into()
}

/// The existing path that a one-line file points to.
pub fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let target = small_text(file)?.strip_prefix(prefix)?.trim().to_owned();
    dunce::canonicalize(file.parent()?.join(target)).ok()
}

pub fn small_text(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(file, fs::MB).ok()??).into_owned())
}
