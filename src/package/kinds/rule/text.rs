//! A rule's text in a form that means the same in any folder: with what it imports by `@PATH`, and with
//! whole paths in its links.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::base::env::Env;
use crate::base::markdown::{self, FrontMatter};
use crate::package::prompt_file::read_text;

/// Agents follow imports no deeper.
const DEEPEST: usize = 5;
const MOST_FILES: usize = 100;

pub struct Passage {
    /// The real file that it comes from.
    pub file: Option<PathBuf>,
    pub text: String,
}

/// The file's own text, and after it that of each import. No file comes twice.
pub fn passages(env: &Env, path: &Path, text: &str, has_imports: bool) -> Vec<Passage> {
    let mut passages = Vec::new();
    add(env, path, text, if has_imports { DEEPEST } else { 0 }, &mut passages);
    passages
}

fn add(env: &Env, path: &Path, text: &str, depth: usize, passages: &mut Vec<Passage>) {
    let real = env.real(path);
    // A file that is a link into dotfiles may count from either of its folders.
    let resolve = |name: &str| {
        let beside = |file: &Path| match name.strip_prefix("~/") {
            Some(rest) => env.home.join(rest),
            None => file.with_file_name("").join(name),
        };
        [beside(path), beside(&real)].into_iter().find(|path| path.exists() && env.may_read(path))
    };
    let (mut changes, mut imported) = (Vec::new(), Vec::new());
    for (range, name) in imports(text) {
        let Some(file) = resolve(name).filter(|file| depth > 0 && file.is_file()) else { continue };
        let is_whole_line = text.lines().any(|line| line.trim() == &text[range.clone()]);
        // The agent itself passes over an import that is no text.
        let Ok((imported_text, _)) = read_text(&file) else { continue };
        changes.push((range, if is_whole_line { String::new() } else { name.into() }));
        imported.push((file, imported_text));
    }
    for (range, name) in links(text) {
        let file =
            resolve(name).map(|file| env.portable(&env.whole_path(&file)).replace(' ', "%20"));
        changes.extend(file.map(|file| (range, file)));
    }
    passages.push(Passage { file: Some(real), text: changed(text, changes) });
    for (file, text) in imported {
        let real = Some(env.real(&file));
        if passages.len() < MOST_FILES && passages.iter().all(|known| known.file != real) {
            add(env, &file, FrontMatter::split(&text).1, depth - 1, passages);
        }
    }
}

/// Empty if they all are, and otherwise with one line end.
pub fn join<'p>(passages: impl Iterator<Item = &'p Passage>) -> String {
    let texts = passages.map(|passage| passage.text.trim()).filter(|text| !text.is_empty());
    Vec::from_iter(texts.map(|text| format!("{text}\n"))).join("\n")
}

/// For an agent that would import what the rule's own agent took for plain text.
pub fn without_imports(env: &Env, text: &str) -> String {
    let is_file = |name: &str| {
        env.home.join(name.trim_start_matches("~/")).is_file() || name.ends_with(".md")
    };
    let files = imports(text).into_iter().filter(|(_, name)| is_file(name));
    changed(text, files.map(|(range, name)| (range, format!("`@{name}`"))).collect())
}

/// Each `@PATH` outside code and comments.
fn imports(text: &str) -> Vec<(Range<usize>, &str)> {
    let starts_a_word =
        |at: &usize| text[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let named = |at: usize| {
        let word = text[at + 1..].split(char::is_whitespace).next().unwrap_or_default();
        let name = word.trim_end_matches(['.', ',', ';', ':', ')', '!', '?']);
        (at..at + 1 + name.len(), name)
    };
    in_prose(text, "@")
        .into_iter()
        .filter(starts_a_word)
        .map(named)
        .filter(|(_, name)| !name.is_empty())
        .collect()
}

/// The relative path in each `[text](PATH)`.
fn links(text: &str) -> Vec<(Range<usize>, &str)> {
    let named = |at: usize| {
        let name = text[at + 2..].split([')', '#', ' ', '\n']).next().unwrap_or_default();
        (at + 2..at + 2 + name.len(), name)
    };
    let is_relative =
        |name: &str| !name.is_empty() && !name.starts_with(['/', '~']) && !name.contains(':');
    in_prose(text, "](").into_iter().map(named).filter(|(_, name)| is_relative(name)).collect()
}

fn in_prose(text: &str, mark: &str) -> Vec<usize> {
    if !text.contains(mark) {
        return Vec::new();
    }
    let within = |prose: Range<usize>| {
        text[prose.clone()].match_indices(mark).map(move |(at, _)| prose.start + at)
    };
    markdown::prose(text).into_iter().flat_map(within).collect()
}

fn changed(text: &str, mut changes: Vec<(Range<usize>, String)>) -> String {
    changes.sort_by_key(|(range, _)| range.start);
    let (mut result, mut done) = (String::new(), 0);
    for (range, new) in changes {
        if range.start >= done {
            result.extend([&text[done..range.start], &new]);
            done = range.end;
        }
    }
    result + &text[done..]
}
