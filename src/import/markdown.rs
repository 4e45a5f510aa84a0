//! Markdown files as notes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::markdown::{FrontMatter, heading_of, is_markdown, leading_heading};
use crate::base::problem::Problem;
use crate::base::{fs, redact, text};
use crate::memory::{ImportedNote, MemoryKind, TEXT_LIMIT, Time};

/// Where a file comes from that the user named.
pub const SOURCE: &str = "markdown";
pub const MOST_FILES: usize = 10_000;
const FILE_LIMIT: u64 = 4 * fs::MB;
/// Holds links to the notes beside it, and short notes itself.
const INDEX: &str = "MEMORY.md";
/// A longer text is split at its headings.
const LONG: usize = 4000;
const TITLE: usize = 100;

pub fn read(path: &Path, source: &str, indexes: &mut Indexes) -> Result<Vec<ImportedNote>> {
    let file = NoteFile::read(path, source)?;
    let (front, body) = FrontMatter::split(&file.text);
    if path.ends_with(INDEX) {
        let note = |entry: &HeadedText| ImportedNote {
            tags: Vec::from_iter(entry.heading.map(String::from)),
            ..file.note(&text::sha256(entry.text.as_bytes()), entry.text, entry.text)
        };
        return Ok(entries(body).iter().map(note).collect());
    }
    let field = |name| front.text(name);
    let heading = leading_heading(body.trim_start()).map(|(heading, _)| heading.to_owned());
    let name = path.file_stem().unwrap_or_default().to_string_lossy().replace(['_', '-'], " ");
    let title = field("title").or_else(|| indexes.title_of(path)).or(field("description"));
    let title = title.or(heading).or(field("name")).unwrap_or(name);
    let category = match field("type").as_deref() {
        Some("user" | "feedback") => "preference".into(),
        Some("project") | None => "note".into(),
        Some(other) => other.to_owned(),
    };
    let description = field("description").unwrap_or_default();
    let body = if body.trim().is_empty() { &description } else { body };
    let mut notes = file.notes("", &title, body);
    for note in &mut notes {
        note.category.clone_from(&category);
        note.tags.extend(front.list("tags"));
    }
    if let [only] = notes.as_mut_slice() {
        only.topic_key = field("name");
    }
    Ok(notes)
}

pub struct NoteFile<'a> {
    path: PathBuf,
    source: &'a str,
    /// Redacted as a whole, since a secret or a private part may span several notes.
    pub text: String,
    at: Time,
}

impl<'a> NoteFile<'a> {
    pub fn read(path: &Path, source: &'a str) -> Result<NoteFile<'a>> {
        let bytes = fs::read(path, FILE_LIMIT)?;
        let bytes = bytes.context(Problem::new("there is no such file", "check the path"))?;
        let text = str::from_utf8(text::without_bom(&bytes))
            .map_err(|_| Problem::new("it is not UTF-8", "save it as that"))?;
        let text = redact::text(&text.replace("\r\n", "\n"));
        Ok(NoteFile { path: fs::real(path), source, text, at: Time::of_file(path) })
    }

    /// A text as one note, or a long one as a note for each section. `name` tells it from the
    /// file's other texts.
    pub fn notes(&self, name: &str, title: &str, body: &str) -> Vec<ImportedNote> {
        let whole = || vec![HeadedText { heading: None, text: body }];
        let parts = if body.len() > LONG { sections(body, heading_of) } else { whole() };
        let (mut notes, mut uses) = (Vec::new(), HashMap::<_, usize>::new());
        for HeadedText { heading, text } in parts {
            let heading = heading.filter(|heading| *heading != title);
            let title = heading.map_or(title.into(), |heading| format!("{title}: {heading}"));
            let mut rest = text.trim_start_matches('\n').trim_end();
            while !rest.is_empty() {
                let start = text::first_bytes(rest, TEXT_LIMIT);
                let lines = start.rfind('\n').filter(|_| start.len() < rest.len());
                let (content, more) = rest.split_at(lines.map_or(start.len(), |end| end + 1));
                let mut note =
                    self.note(&format!("{name}{}", heading.unwrap_or("")), &title, content);
                let uses = uses.entry(heading).or_default();
                *uses += 1;
                if *uses > 1 {
                    note.key += &format!(" ({uses})");
                }
                notes.push(note);
                rest = more;
            }
        }
        notes
    }

    fn note(&self, part: &str, title: &str, content: &str) -> ImportedNote {
        let key = format!("{}#{part}", self.path.display());
        ImportedNote {
            key: key.trim_end_matches('#').into(),
            source: self.source.into(),
            loaded_from: None,
            session: None,
            title: text::clip(&text::squeeze(title), TITLE),
            content: content.into(),
            category: String::new(),
            tags: Vec::new(),
            topic_key: None,
            kind: MemoryKind::Saved,
            at: self.at,
        }
    }
}

/// A text, and the heading above it.
pub struct HeadedText<'a> {
    pub heading: Option<&'a str>,
    pub text: &'a str,
}

/// Splits at each line outside a code block for which `heading` gives a title.
pub fn sections<'a>(
    text: &'a str,
    heading: impl Fn(&'a str) -> Option<&'a str>,
) -> Vec<HeadedText<'a>> {
    let (mut parts, mut current) = (Vec::new(), None);
    let (mut start, mut at, mut in_code) = (0, 0, false);
    for line in text.split_inclusive('\n') {
        in_code ^= is_fence(line);
        if let Some(next) = heading(line).filter(|_| !in_code) {
            parts.push(HeadedText { heading: current, text: &text[start..at] });
            (current, start) = (Some(next.trim()), at + line.len());
        }
        at += line.len();
    }
    parts.push(HeadedText { heading: current, text: &text[start..] });
    parts
}

fn is_fence(line: &str) -> bool {
    ["```", "~~~"].iter().any(|fence| line.trim_start().starts_with(fence))
}

/// The list items and paragraphs of an index, but for those that only point to a note.
fn entries(index: &str) -> Vec<HeadedText<'_>> {
    let mut entries = Vec::new();
    for HeadedText { heading, text } in sections(index, heading_of) {
        let (mut starts, mut at, mut in_code, mut after_gap) = (Vec::new(), 0, false, true);
        for line in text.split_inclusive('\n') {
            let continues = line.starts_with(char::is_whitespace) || is_fence(line) || in_code;
            if !continues && (after_gap || item(line).is_some()) {
                starts.push(at);
            }
            in_code ^= is_fence(line);
            after_gap = line.trim().is_empty();
            at += line.len();
        }
        starts.push(text.len());
        let mut start = 0;
        for end in starts {
            let entry = text[start..end].trim();
            let text = item(entry).unwrap_or(entry);
            if text.contains(char::is_alphanumeric) && link(text).is_none() {
                entries.push(HeadedText { heading, text });
            }
            start = end;
        }
    }
    entries
}

/// What follows the mark of a list item.
fn item(line: &str) -> Option<&str> {
    let (mark, rest) = line.split_once(' ')?;
    let is_number = mark.strip_suffix('.').is_some_and(|digits| digits.parse::<u16>().is_ok());
    (is_number || ["-", "*", "+"].contains(&mark)).then_some(rest)
}

/// The words and the target of the link to a note with which a text starts.
fn link(text: &str) -> Option<(&str, &str)> {
    let (words, rest) = text.strip_prefix('[')?.split_once("](")?;
    let target = rest.split_once(')')?.0.trim_start_matches("./");
    (is_markdown(Path::new(target)) && !target.contains("://")).then_some((words, target))
}

/// The titles that each folder's index gives to the notes beside it. Each index is read once.
#[derive(Default)]
pub struct Indexes(HashMap<PathBuf, HashMap<PathBuf, String>>);

impl Indexes {
    fn title_of(&mut self, note: &Path) -> Option<String> {
        let titles =
            self.0.entry(note.with_file_name(INDEX)).or_insert_with_key(|index| titles(index));
        titles.get(Path::new(note.file_name()?)).cloned()
    }
}

/// By file name. A folder need not have an index, and one that is unreadable is reported as a note.
fn titles(index: &Path) -> HashMap<PathBuf, String> {
    let Ok(file) = NoteFile::read(index, SOURCE) else { return HashMap::new() };
    let mut titles = HashMap::new();
    for (words, target) in file.text.lines().filter_map(|line| link(item(line)?)) {
        let target = Path::new(target);
        if let Some(name) = target.file_name()
            && index.with_file_name(name).ends_with(target)
            && Path::new(words) != target
            && !words.trim().is_empty()
        {
            titles.entry(name.into()).or_insert_with(|| words.into());
        }
    }
    titles
}
