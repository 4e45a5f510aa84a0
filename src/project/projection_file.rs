//! Where a projection lies, how it is known, and whether it may hold memory. `projection` fills the
//! file; `init` and `deinit` only create and remove it.

use std::io;
use std::path::{Path, PathBuf};

use super::Place;
use super::vcs::git;
use crate::agent::spec::{MNEMO, Rule};
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;

const FILE_LIMIT: u64 = 8 * fs::MB;
const BLOCK_END: &str = "</mnemo-memory>";

pub struct ProjectionFile<'a> {
    rule: &'a Rule,
    tree: &'a Path,
    /// As the agent knows it.
    pub path: PathBuf,
    /// As version control knows it, with every link followed.
    pub real: PathBuf,
}

/// Why memory in a file could reach a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exposure {
    Outside,
    Tracked,
    NotIgnored,
}

impl<'a> ProjectionFile<'a> {
    /// Every projection holds this, as the start of the context block.
    pub const BLOCK_START: &'static str = "<mnemo-memory>";
    pub const EMPTY_BLOCK: &'static str =
        "<mnemo-memory>\nNo memory is kept in this file. Call mem_context.\n</mnemo-memory>\n";
    /// The first line of an ignore file that is all ours.
    pub const IGNORE_HEADER: &'static str =
        "# Keeps mnemo's memory out of commits. `mnemo deinit` deletes this file.";

    pub fn new(place: &'a Place, rule: &'a Rule) -> ProjectionFile<'a> {
        let path = place.tree.join(&rule.file);
        let real = fs::resolve(&path).unwrap_or_else(|_| path.clone());
        ProjectionFile { rule, tree: &place.tree, path, real }
    }

    /// What the user has written around the block stays. `read` reports a file that is unreadable.
    pub fn text_with(&self, block: &str) -> String {
        let now = self.read().ok().flatten().unwrap_or_default();
        match users_text_around_block(&now) {
            Some((above, below)) => format!("{above}{block}{below}"),
            None => self.rule.text_with(block),
        }
    }

    /// What remains of a projection that is taken out, if the user has written in it.
    pub fn without_block(bytes: &[u8]) -> Option<Vec<u8>> {
        let text = String::from_utf8_lossy(bytes);
        users_text_around_block(&text).map(|(above, below)| [above, below].concat().into())
    }

    /// A write that was cut short may have left it empty.
    pub fn is_ours(text: &str) -> bool {
        text.is_empty() || block_start(text).is_some()
    }

    /// The same for the ignore file beside it.
    pub fn without_ignore_lines(bytes: &[u8]) -> Option<Vec<u8>> {
        let is_ours = |line: &[u8]| {
            let line = String::from_utf8_lossy(line.trim_ascii_end());
            [Self::IGNORE_HEADER, "/.gitignore"].contains(&&*line)
                || (line.starts_with('/') && line.contains(MNEMO))
        };
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let rest = Vec::from_iter(lines.filter(|line| !is_ours(line)).flatten().copied());
        if rest.trim_ascii().is_empty() { None } else { Some(rest) }
    }

    /// `None` if there is no file. One that mnemo did not write is an error.
    pub fn read(&self) -> io::Result<Option<String>> {
        match read_text(&self.real)? {
            Some(text) if !Self::is_ours(&text) => {
                Err(io::Error::other("it is not a file that mnemo wrote"))
            }
            found => Ok(found),
        }
    }

    /// The one test before memory is written into a work tree. Where the ignore file is ours to
    /// write, that is taken as done.
    pub fn exposure(&self) -> Option<Exposure> {
        if !self.is_inside() {
            Some(Exposure::Outside)
        } else if git::is_tracked(&self.real) {
            Some(Exposure::Tracked)
        } else if self.ignore_text().is_some()
            || self.is_ignored_beside()
            || git::confirms_ignored(&self.real)
        {
            None
        } else {
            Some(Exposure::NotIgnored)
        }
    }

    pub fn is_inside(&self) -> bool {
        let is_private = |part: &std::ffi::OsStr| {
            part.eq_ignore_ascii_case(".git") || part.eq_ignore_ascii_case(".jj")
        };
        self.real.strip_prefix(self.tree).is_ok_and(|rest| !rest.iter().any(is_private))
    }

    /// The nearest ignore file outranks every other, and needs no repository yet. jj reads it too.
    pub fn ignore_path(&self) -> PathBuf {
        self.real.with_file_name(".gitignore")
    }

    /// What that ignore file should hold, unless it is the user's, as the one at the root always is.
    pub fn ignore_text(&self) -> Option<String> {
        if self.real.parent() == Some(self.tree) {
            return None;
        }
        let text = match self.read_ignore_file().ok()? {
            None => format!("{}\n/.gitignore\n", Self::IGNORE_HEADER),
            Some(text) if text.starts_with(Self::IGNORE_HEADER) => text,
            Some(_) => return None,
        };
        if self.is_ignored_by(&text) {
            return Some(text);
        }
        Some(format!("{}\n{}\n", text.trim_end(), self.ignore_line()))
    }

    pub fn is_ignored_beside(&self) -> bool {
        self.read_ignore_file().ok().flatten().is_some_and(|text| self.is_ignored_by(&text))
    }

    /// Our line must come after every `!` line, whatever those match.
    fn is_ignored_by(&self, text: &str) -> bool {
        let ours = self.ignore_line();
        text.lines().rev().take_while(|line| !line.starts_with('!')).any(|line| line == ours)
    }

    fn ignore_line(&self) -> String {
        git::ignore_pattern(self.real.file_name().unwrap_or_default().as_ref())
    }

    fn read_ignore_file(&self) -> io::Result<Option<String>> {
        let path = self.ignore_path();
        if path.is_symlink() {
            return Err(io::Error::other("git reads no ignore file through a link"));
        }
        read_text(&path)
    }

    pub fn problem(&self, env: &Env, exposure: Exposure) -> Problem {
        let (file, tracker) = (env.show(&self.real), git::tracker(&self.real));
        let (cause, hint) = match exposure {
            Exposure::Outside => (
                format!("{} leads outside the project or into .git", env.show(&self.path)),
                "replace the link".into(),
            ),
            Exposure::Tracked => (
                format!("{tracker} tracks {file}"),
                format!("run `{}`", git::untrack_command(&self.real)),
            ),
            Exposure::NotIgnored => {
                let (line, list) = (self.ignore_line(), env.show(&self.ignore_path()));
                (
                    format!("{tracker} would not ignore {file}"),
                    format!("make `{line}` the last line of {list}"),
                )
            }
        };
        Problem::new(format!("{cause}, so no memory is written to it"), hint)
    }
}

/// The tag has a line to itself, so a file that only speaks of it has no block.
fn block_start(text: &str) -> Option<usize> {
    let starts_block = |at: &usize| {
        let (above, rest) = text.split_at(*at);
        (matches!(above, "" | "\u{feff}") || above.ends_with('\n'))
            && rest.lines().next() == Some(ProjectionFile::BLOCK_START)
    };
    text.match_indices(ProjectionFile::BLOCK_START).map(|(at, _)| at).find(starts_block)
}

/// The text above and below the block, if that is more than front matter. A write that was cut
/// short may have left the block without its end, or with another end or a part of one after it.
fn users_text_around_block(text: &str) -> Option<(&str, &str)> {
    let (above, rest) = text.split_at(block_start(text)?);
    let below = rest.rsplit_once(BLOCK_END).map_or("", |(_, below)| below);
    let below = below.strip_prefix('\r').unwrap_or(below);
    let below = if BLOCK_END.ends_with(below.trim()) {
        ""
    } else {
        below.strip_prefix('\n').unwrap_or(below)
    };
    let top = above.trim_start_matches('\u{feff}').trim();
    let is_front_matter =
        top.starts_with("---") && top.ends_with("\n---") && top.matches("\n---").count() == 1;
    if below.is_empty() && (top.is_empty() || is_front_matter) {
        None
    } else {
        Some((above, below))
    }
}

fn read_text(path: &Path) -> io::Result<Option<String>> {
    Ok(fs::read(path, FILE_LIMIT)?.map(|bytes| String::from_utf8_lossy(&bytes).into_owned()))
}
