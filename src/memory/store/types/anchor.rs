//! Where in the code a memory was saved, and which files it is about.

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::Memory;
use crate::base::problem::Problem;
use crate::base::{redact, text};

/// The most files that one memory cites by name, and the most that are taken from its text.
pub const MOST_FILES: usize = 50;
/// In bytes.
const PATH_LIMIT: usize = 512;

/// Paths start at the project's root, and have `/` between their parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Anchor {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// Where its branch left the main one. It is cleared once the branch counts as merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forked_at: Option<String>,
    /// `None` at the root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// Those that it was given, and those that its text named and that existed then.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

impl Anchor {
    pub fn unmerged_branch(&self) -> Option<&str> {
        self.forked_at.as_ref().and(self.branch.as_deref())
    }

    /// An imported one must not lead out of the project.
    pub(in crate::memory) fn cleaned(self) -> Result<Anchor> {
        let clean = |text: Option<String>| text.map(|text| redact::text(&text));
        let mut files: Vec<_> = self.files.iter().map(|path| redact::text(path)).collect();
        files.sort();
        files.dedup();
        let anchor =
            Anchor { branch: clean(self.branch), folder: clean(self.folder), files, ..self };
        let cause = || format!("it cites over {} files", 2 * MOST_FILES);
        ensure!(anchor.files.len() <= 2 * MOST_FILES, Problem::new(cause(), "cite their folder"));
        let names = [&anchor.branch, &anchor.commit, &anchor.forked_at, &anchor.folder];
        let names = names.into_iter().flatten();
        if let Some(name) = names.chain(&anchor.files).find(|name| !is_plain_path(name)) {
            let cause = format!("{:?} is no name within a project", text::clip(name, 80));
            let hint = format!("give at most {PATH_LIMIT} bytes, from the project's root");
            bail!(Problem::new(cause, hint));
        }
        Ok(anchor)
    }
}

/// Whether it is relative, and stays below where it starts.
pub fn is_plain_path(path: &str) -> bool {
    let is_odd = |c: char| c.is_control() || (cfg!(windows) && matches!(c, '\\' | ':'));
    path.len() <= PATH_LIMIT
        && !path.contains(is_odd)
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// Whether a path is this folder, or lies in it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

impl Memory {
    /// What looks like a file's path in its text. Only the checkout can tell which of these are.
    pub(in crate::memory) fn named_paths(&self) -> Vec<String> {
        let mut paths = Vec::new();
        for path in [&self.title, &self.content].into_iter().flat_map(|text| paths_in(text)) {
            if paths.len() < MOST_FILES && !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths
    }
}

fn paths_in(text: &str) -> impl Iterator<Item = String> {
    let is_gap = |c: char| c.is_whitespace() || "`'\"“”‘’<>,;|=*{}，。、：（）".contains(c);
    // A block asks this of every memory in it, so plain words are dropped first.
    let may_hold_one =
        |word: &&str| word.ends_with("file") || !word.bytes().all(|b| b.is_ascii_alphanumeric());
    let words = text.split_ascii_whitespace().filter(may_hold_one);
    let words = words.flat_map(move |word| word.split(is_gap)).filter(|word| !word.contains("://"));
    words.flat_map(|word| word.split("](")).filter_map(as_path)
}

fn as_path(word: &str) -> Option<String> {
    if !word.contains(['.', '/', '\\']) && !word.contains("file") {
        return None;
    }
    // A line number or a test's name may follow, but a drive's colon comes early.
    let end = word.char_indices().find(|&(at, c)| at > 1 && matches!(c, ':' | '#'));
    let word = &word[..end.map_or(word.len(), |end| end.0)];
    let word = word.trim_start_matches(['(', '[', '@']).trim_end_matches(['.', '!', '?', ')', ']']);
    let path = word.replace('\\', "/");
    let path = path.trim_start_matches("./");
    let name = path.rsplit('/').next()?;
    let has_extension = name.rsplit_once('.').is_some_and(|(_, extension)| {
        extension.starts_with(|c: char| c.is_ascii_alphabetic())
            && extension.chars().all(|c| c.is_ascii_alphanumeric())
    });
    // Such as Makefile and Dockerfile.
    let is_known = name.starts_with(char::is_uppercase) && name.ends_with("file");
    let is_path = has_extension || is_known || (path.contains('/') && !name.is_empty());
    if is_path && path.len() <= PATH_LIMIT { Some(path.into()) } else { None }
}

#[test]
fn paths_are_found_in_prose() {
    let cases: [(_, &[_]); 8] = [
        ("Only `src/money.rs` rounds (see ./docs/cents.md).", &["src/money.rs", "docs/cents.md"]),
        ("It fails at src/a.py:12:3, in tests/b.py::test_c", &["src/a.py", "tests/b.py"]),
        ("Read [this](docs/x.md#top) and @README.md!", &["docs/x.md", "README.md"]),
        ("The Makefile calls bin/setup and reads .env.", &["Makefile", "bin/setup", ".env"]),
        (r"app/[id]/(shop)/page.tsx or C:\app\b.cs", &["app/[id]/(shop)/page.tsx", "C:/app/b.cs"]),
        ("数据在，données/été.csv。", &["données/été.csv"]),
        ("See https://example.com/a/b.html for 3.2.1...", &[]),
        ("A profile is a file. So / is src/", &[]),
    ];
    for (text, paths) in cases {
        assert_eq!(Vec::from_iter(paths_in(text)), paths, "{text}");
    }
}
