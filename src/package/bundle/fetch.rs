//! Getting one commit's files. They are read out of git's objects and never checked out, so that no hook,
//! filter or submodule has a part in it.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::git::Git;
use crate::base::fs::MB;
use crate::base::problem::Problem;
use crate::base::text;

const MOST_FILES: usize = 5000;
const MOST_BYTES: usize = 64 * MB as usize;
const LINK: &str = "120000";
/// In a copy that is committed, these would act on the user's own repository.
const GITS_OWN: [&str; 3] = [".gitattributes", ".gitignore", ".gitmodules"];

/// By their paths.
type Files<'a> = BTreeMap<String, File<'a>>;

#[derive(Clone, Copy)]
struct File<'a> {
    mode: &'a str,
    id: &'a str,
    size: usize,
    bytes: &'a [u8],
}

/// The id of the commit that a branch, a tag or an id stands for.
pub fn commit(git: &Git, address: &str, wanted: &str) -> Result<String> {
    let fetch = |options: &[&str], refs: &[&str]| {
        let start = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules"];
        git.run(&[&start, options, &["--", address], refs].concat(), "")
    };
    let name = match fetch(&["--depth=1"], &[wanted]) {
        Ok(_) => "FETCH_HEAD",
        // Not every server hands out a commit by its id, and none by the start of one.
        Err(_) if wanted.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            fetch(&[], &["refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*"])?;
            wanted
        }
        Err(error) => return Err(error),
    };
    let id = git.run(&["rev-parse", "--verify", &format!("{name}^{{commit}}")], "");
    let id =
        id.map_err(|_| Problem::new(format!("it has no commit {wanted}"), "run `mnemo update`"))?;
    Ok(String::from_utf8_lossy(&id).trim().into())
}

/// Writes plain files only: a link becomes a copy of what it leads to.
pub fn unpack(git: &Git, commit: &str, subfolder: &str, target: &Path) -> Result<()> {
    let tree = format!("{commit}:{subfolder}");
    ensure!(
        git.run(&["cat-file", "-t", &tree], "").is_ok_and(|kind| kind.starts_with(b"tree")),
        Problem::new(format!("it has no folder `{subfolder}`"), "check the subfolder")
    );
    let listing = git.run(&["ls-tree", "-r", "-l", "-z", &tree], "")?;
    let listing = String::from_utf8_lossy(&listing);
    let mut files = Files::from_iter(listing.split('\0').filter_map(listed_file));
    check_size(&files)?;
    if let Some(path) = files.keys().find(|path| !path.split('/').all(is_plain_name)) {
        bail!("`{}` cannot be a file's name", text::one_line(path));
    }
    let ids = String::from_iter(files.values().map(|file| format!("{}\n", file.id)));
    let blobs = git.run(&["cat-file", "--batch=%(objectsize)"], &ids)?;
    let mut rest = &blobs[..];
    for file in files.values_mut() {
        let blob = rest.strip_prefix(format!("{}\n", file.size).as_bytes());
        (file.bytes, rest) = blob
            .and_then(|blob| Some((blob.get(..file.size)?, blob.get(file.size + 1..)?)))
            .context("git did not give all of its files")?;
    }
    std::fs::create_dir(target)?;
    for (path, file) in with_links_followed(files)? {
        if !GITS_OWN.iter().any(|name| Path::new(&path).ends_with(name)) {
            write(&target.join(path), file)?;
        }
    }
    Ok(())
}

/// `None` for a submodule.
fn listed_file(line: &str) -> Option<(String, File<'_>)> {
    let (fields, path) = line.split_once('\t')?;
    let [mode, "blob", id, size] = Vec::from_iter(fields.split_whitespace())[..] else {
        return None;
    };
    Some((path.into(), File { mode, id, size: size.parse().ok()?, bytes: &[] }))
}

fn is_plain_name(name: &str) -> bool {
    // Windows drops dots and spaces at the end.
    let stem = name.trim_end_matches(['.', ' ']);
    let has_a_separator = cfg!(windows) && name.contains(['\\', ':']);
    !(stem.is_empty() || stem.eq_ignore_ascii_case(".git") || has_a_separator)
}

fn check_size(files: &Files) -> Result<()> {
    ensure!(
        files.len() <= MOST_FILES
            && files.values().map(|file| file.size).sum::<usize>() <= MOST_BYTES,
        Problem::new(
            "it has more than 5,000 files or 64 MB",
            "take only a part of it, with --subfolder"
        )
    );
    Ok(())
}

fn with_links_followed(all: Files) -> Result<Files> {
    let (links, mut files): (Files, Files) =
        all.into_iter().partition(|(_, file)| file.mode == LINK);
    let mut targets = Vec::new();
    for (path, link) in &links {
        let cause = format!("its link {} leads out of the bundle", text::one_line(path));
        let target = link_target(path, &String::from_utf8_lossy(link.bytes))
            .with_context(|| Problem::new(cause, "have its author put a copy there"))?;
        // One to a folder above it would never end.
        if !Path::new(path).starts_with(&target) {
            targets.push((path, target));
        }
    }
    // A link may lead to another.
    loop {
        let count = files.len();
        for (link, target) in &targets {
            let below = files
                .range(target.clone()..)
                .map_while(|(path, file)| Some((path.strip_prefix(target.as_str())?, *file)));
            let copies = below.filter(|(rest, _)| rest.is_empty() || rest.starts_with('/'));
            files
                .extend(Vec::from_iter(copies.map(|(rest, file)| (format!("{link}{rest}"), file))));
            check_size(&files)?;
        }
        if files.len() == count {
            return Ok(files);
        }
    }
}

/// From the bundle's root. `None` if it lies outside.
fn link_target(link: &str, target: &str) -> Option<String> {
    if target.starts_with('/') || target.contains(['\\', ':']) {
        return None;
    }
    let mut names = Vec::from_iter(link.split('/'));
    for name in [".."].into_iter().chain(target.split('/')) {
        match name {
            "" | "." => {}
            ".." => drop(names.pop()?),
            _ => names.push(name),
        }
    }
    Some(names.join("/"))
}

fn write(path: &Path, file: File) -> std::io::Result<()> {
    std::fs::create_dir_all(path.parent().unwrap_or(path))?;
    std::fs::write(path, file.bytes)?;
    #[cfg(unix)]
    if file.mode == "100755" {
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    }
    Ok(())
}
