//! Markdown files as notes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::markdown::{
    Block, FrontMatter, Section, blocks, heading_of, is_markdown, leading_heading, sections,
};
use crate::base::problem::Problem;
use crate::base::{fs, redact, text};
use crate::memory::{Draft, ImportedNote, MemoryKind, TEXT_LIMIT, Time};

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
        let note = |entry: &Section| {
            let mut note = file.note(&text::sha256(entry.text.as_bytes()), entry.text, entry.text);
            note.draft.tags.extend(entry.heading.map(String::from));
            note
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
        note.draft.category.clone_from(&category);
        note.draft.tags.extend(front.list("tags"));
    }
    if let [only] = notes.as_mut_slice() {
        only.draft.topic_key = field("name");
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
        let text = redact::text(&text::decode(&bytes)?.replace("\r\n", "\n"));
        Ok(NoteFile { path: fs::real(path), source, text, at: Time::of_file(path) })
    }

    /// A text as one note, or a long one as a note for each section. `name` tells it from the
    /// file's other texts.
    pub fn notes(&self, name: &str, title: &str, body: &str) -> Vec<ImportedNote> {
        let whole = || vec![Section { heading: None, text: body }];
        let parts = if body.len() > LONG { sections(body, heading_of) } else { whole() };
        let (mut notes, mut uses) = (Vec::new(), HashMap::<_, usize>::new());
        for Section { heading, text } in parts {
            let heading = heading.filter(|heading| *heading != title);
            let title = heading.map_or(title.into(), |heading| format!("{title}: {heading}"));
            let mut rest = text.trim_start_matches('\n').trim_end();
            while !rest.is_empty() {
                let start = text::first_bytes(rest, TEXT_LIMIT);
                let (content, more) = match start.rfind('\n') {
                    Some(end) if start.len() < rest.len() => rest.split_at(end + 1),
                    _ => rest.split_at(start.len()),
                };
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
        let title = text::clip(&text::squeeze(title), TITLE);
        ImportedNote {
            key: key.trim_end_matches('#').into(),
            source: self.source.into(),
            loaded_from: None,
            session: None,
            draft: Draft { title, content: content.into(), ..Draft::default() },
            kind: MemoryKind::Saved,
            at: self.at,
        }
    }
}

/// The list items and paragraphs of an index, but for those that only point to a note.
fn entries(index: &str) -> Vec<Section<'_>> {
    let mut entries = Vec::new();
    for Section { heading, text } in sections(index, heading_of) {
        for Block { text, .. } in blocks(text) {
            if text.contains(char::is_alphanumeric) && link(text).is_none() {
                entries.push(Section { heading, text });
            }
        }
    }
    entries
}

/// The words and the target of the link to a note with which a text starts.
fn link(text: &str) -> Option<(&str, &str)> {
    let (words, rest) = text.strip_prefix('[')?.split_once("](")?;
    let target = rest.split_once(')')?.0.trim_start_matches("./");
    let is_note = is_markdown(Path::new(target)) && !target.contains("://");
    if is_note { Some((words, target)) } else { None }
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
    let items = blocks(&file.text).into_iter().filter(|block| block.is_item);
    for (words, target) in items.filter_map(|item| link(item.text)) {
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
