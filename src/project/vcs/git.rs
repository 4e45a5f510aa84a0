//! What version control knows about a file. git2 answers where it is exact and quick enough, and
//! otherwise `git` does.

use std::collections::HashMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use git2::{ErrorCode, Repository};

use super::layout::GitDirs;
use super::{index, jj};
use crate::base::checkout::FileSet;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;

/// Whether git or jj tracks this real path. If nothing can tell, the careful answer is yes.
pub fn is_tracked(real: &Path) -> bool {
    // A clone can hold what looks like a `.jj` folder, but never a `.git`, so only that ends the search.
    for (tree, relative) in folders_above(real) {
        if jj::tracks(tree, &with_slashes(relative)).unwrap_or(true) {
            return true;
        }
        if let Some(dirs) = GitDirs::of(tree) {
            let literally = ["--literal-pathspecs", "ls-files", "--error-unmatch"];
            return match index::mode_of(&dirs, &with_slashes(relative)) {
                Ok(mode) => mode.is_some(),
                Err(_) => ask(tree, &literally, relative).unwrap_or(true),
            };
        }
    }
    false
}

/// Without `core.symlinks`, as on Windows, git checks a link out as a file that holds its target.
/// Whatever is added to that file becomes part of the target.
pub fn is_link_as_text(real: &Path) -> bool {
    const LINK: u32 = 0o120000;
    if !real.is_file() {
        return false;
    }
    let Some((tree, dirs, relative)) = in_repository(real) else { return false };
    match index::mode_of(&dirs, &with_slashes(relative)) {
        Ok(mode) => mode == Some(LINK),
        Err(_) => {
            let args = ["--literal-pathspecs", "ls-files", "--stage", "--"].map(OsStr::new);
            let listed = run(tree, args.into_iter().chain([relative.as_os_str()]));
            listed.is_some_and(|output| output.stdout.starts_with(format!("{LINK:o}").as_bytes()))
        }
    }
}

/// The program that keeps this real path, for messages: `jj` in one of its workspaces, or else `git`.
pub fn tracker(real: &Path) -> &'static str {
    if jj::is_workspace(in_work_tree(real).0) { "jj" } else { "git" }
}

/// The command that untracks this real path, from the root of its work tree.
pub fn untrack_command(real: &Path) -> String {
    let (tree, relative) = in_work_tree(real);
    let command = if jj::is_workspace(tree) { "jj file untrack" } else { "git rm --cached" };
    format!("{command} {}", crate::base::fs::slashed(relative))
}

/// The nearest work tree of either program, and the path within it.
fn in_work_tree(real: &Path) -> (&Path, &Path) {
    let is_tree = |tree: &Path| jj::is_workspace(tree) || GitDirs::of(tree).is_some();
    folders_above(real).find(|(tree, _)| is_tree(tree)).unwrap_or((real, real))
}

/// The commits that `git rev-list` names. Arguments that name no commit are passed over.
pub fn commits<'a>(folder: &Path, args: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
    let listed =
        run(folder, ["rev-list", "--ignore-missing"].into_iter().chain(args).chain(["--"]));
    let listed = listed.filter(|output| output.status.success())?.stdout;
    Some(String::from_utf8_lossy(&listed).lines().map(String::from).collect())
}

/// A ref's log, newest first, as lines of `COMMIT REF@{TIME} MESSAGE`. It is empty if git cannot tell.
pub(super) fn reflog(tree: &Path, name: &str) -> String {
    let args =
        ["log", "-g", "--no-show-signature", "--date=unix", "--format=%H %gd %gs", name, "--"];
    run(tree, args).map(|output| String::from_utf8_lossy(&output.stdout).into()).unwrap_or_default()
}

/// Whether git tracks a file of this name in a folder below the root, hidden ones aside. This reads
/// the whole index.
pub fn tracks_below(tree: &Path, name: &str) -> bool {
    let ending = format!("/{name}");
    let is_below = |path: &[u8]| !path.starts_with(b".") && path.ends_with(ending.as_bytes());
    match Repository::open(tree).and_then(|repository| repository.index()) {
        Ok(index) => index.iter().any(|entry| is_below(&entry.path)),
        Err(_) => {
            let pattern = PathBuf::from(format!("[!.]*{ending}"));
            ask(tree, &["ls-files", "--error-unmatch"], &pattern).unwrap_or(false)
        }
    }
}

/// Every file that git tracks in this work tree. `None` if it cannot tell.
pub fn tracked_files(tree: &Path) -> Option<FileSet> {
    match Repository::open(tree).and_then(|repository| repository.index()) {
        Ok(index) => Some(file_set(tree, index.iter().map(|entry| entry.path))),
        Err(_) => listed_files(tree, &["--cached"]),
    }
}

/// The file that changes with each commit, pull and change of branch in this work tree.
pub fn history_file(tree: &Path) -> Option<PathBuf> {
    let own = GitDirs::of(tree)?.own;
    let in_reftable = own.join("reftable/tables.list");
    Some(if in_reftable.exists() { in_reftable } else { own.join("logs/HEAD") })
}

/// The tracked files, and the ones that `git add` would take.
pub fn unignored_files(tree: &Path) -> Option<FileSet> {
    listed_files(tree, &["--cached", "--others", "--exclude-standard"])
}

fn listed_files(tree: &Path, options: &[&str]) -> Option<FileSet> {
    GitDirs::of(tree)?;
    let listed = run(tree, [&["ls-files", "-z"], options].concat())?;
    let names = listed.stdout.split(|byte| *byte == 0).filter(|name| !name.is_empty());
    if listed.status.success() { Some(file_set(tree, names)) } else { None }
}

fn file_set(tree: &Path, names: impl Iterator<Item = impl AsRef<[u8]>>) -> FileSet {
    FileSet(names.map(|name| tree.join(&*String::from_utf8_lossy(name.as_ref()))).collect())
}

pub fn is_ignored(tree: &Path, relative: &Path) -> bool {
    let from_rules = open(tree).and_then(|repository| repository.is_path_ignored(relative).ok());
    from_rules.unwrap_or_else(|| confirms_ignored(&tree.join(relative)))
}

/// The line that matches just this path, from an ignore file's folder.
pub fn ignore_pattern(relative: &Path) -> String {
    let mut line = String::from("/");
    for c in String::from_utf8_lossy(&with_slashes(relative)).chars() {
        if "\\[]*? ".contains(c) {
            line.push('\\');
        }
        // A line end in a name must not start a rule of its own.
        line.push(if c.is_control() { '?' } else { c });
    }
    line
}

/// A jj workspace without `.git` goes by the ignore rules of the git folder behind it.
fn open(tree: &Path) -> Option<Repository> {
    Repository::open(tree).ok().or_else(|| {
        let repository = Repository::open(jj::git_dir(&jj::main_workspace(tree)?)?).ok()?;
        repository.set_workdir(tree, false).ok()?;
        Some(repository)
    })
}

/// git's own word, since git2 overlooks a `!` rule that undoes another file's.
pub fn confirms_ignored(real: &Path) -> bool {
    in_repository(real)
        .and_then(|(tree, _, relative)| ask(tree, &["check-ignore", "--no-index", "-q"], relative))
        .unwrap_or(false)
}

/// Those of these real paths that a `!` rule shows, whatever the exclude list says.
pub fn shown_by_a_rule(tree: &Path, paths: impl Iterator<Item = PathBuf>) -> FileSet {
    let relative = |path: PathBuf| Some(with_slashes(path.strip_prefix(tree).ok()?));
    // Starting git takes longer than looking for such a rule.
    let has_a_rule = |file: &Path| fs::read_or_empty(file, 64 * fs::MB).contains(&b'!');
    let is_in_the_list =
        GitDirs::of(tree).is_none_or(|dirs| has_a_rule(&dirs.common.join("info/exclude")));
    let mut folders = HashMap::new();
    let mut is_in_folder = |folder: &Path| {
        *folders
            .entry(folder.as_os_str().to_owned())
            .or_insert_with(|| has_a_rule(&folder.join(".gitignore")))
    };
    let may_be_shown = |path: &PathBuf| {
        let mut above = path.ancestors().skip(1).take_while(|folder| folder.starts_with(tree));
        is_in_the_list || above.any(&mut is_in_folder)
    };
    let asked = Vec::from_iter(paths.filter(may_be_shown).filter_map(relative)).join(&0);
    if asked.is_empty() {
        return FileSet::default();
    }
    let answer = || {
        let mut git = command(tree, ["check-ignore", "--no-index", "--verbose", "-z", "--stdin"]);
        let piped = git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = piped.spawn().ok()?;
        let mut input = child.stdin.take()?;
        // It answers while it reads, and may stop reading where there is no repository.
        std::thread::spawn(move || input.write_all(&asked));
        Some(child.wait_with_output().ok()?.stdout)
    };
    // Without git, nothing shows.
    let answer = answer().unwrap_or_default();
    // The rule's file, its line, the rule and the path.
    let fields = Vec::from_iter(answer.split(|byte| *byte == 0));
    let shown = fields.chunks_exact(4).filter(|found| found[2].starts_with(b"!"));
    file_set(tree, shown.map(|found| found[3]))
}

/// git does not work in a repository that belongs to another user, until it is told to.
pub fn is_refused(tree: &Path) -> bool {
    let Err(error) = Repository::open(tree) else { return false };
    match run(tree, ["rev-parse", "--git-dir"]) {
        // git has no exit code for this, but names the setting in every language.
        Some(output) => String::from_utf8_lossy(&output.stderr).contains("safe.directory"),
        None => error.code() == ErrorCode::Owner,
    }
}

pub fn refusal(env: &Env, tree: &Path) -> Problem {
    Problem::new(
        format!("git refuses {}, which belongs to another user", env.show(tree)),
        format!("if you trust it, run `git config --global --add safe.directory {tree:?}`"),
    )
}

/// The nearest git work tree above a path, and the path within it.
fn in_repository(real: &Path) -> Option<(&Path, GitDirs, &Path)> {
    folders_above(real).find_map(|(tree, relative)| Some((tree, GitDirs::of(tree)?, relative)))
}

/// Each with the path from there, nearest first.
fn folders_above(real: &Path) -> impl Iterator<Item = (&Path, &Path)> {
    real.ancestors().skip(1).filter_map(|folder| Some((folder, real.strip_prefix(folder).ok()?)))
}

fn with_slashes(relative: &Path) -> Vec<u8> {
    relative.iter().map(OsStr::as_encoded_bytes).collect::<Vec<_>>().join(&b'/')
}

fn ask(tree: &Path, question: &[&str], relative: &Path) -> Option<bool> {
    let args = question.iter().map(OsStr::new).chain([OsStr::new("--"), relative.as_os_str()]);
    match run(tree, args)?.status.code()? {
        0 => Some(true),
        1 => Some(false),
        _ => None,
    }
}

fn run(folder: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Option<Output> {
    command(folder, args).stdin(Stdio::null()).output().ok()
}

fn command(folder: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new("git");
    command
        // A repository's own config could name a program to run here, or a server to fetch from.
        .args(["-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-C"])
        .arg(folder)
        .args(args)
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .env_remove("GIT_COMMON_DIR")
        .env("GIT_NO_LAZY_FETCH", "1");
    command
}
