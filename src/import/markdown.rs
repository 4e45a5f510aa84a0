//! Markdown files as notes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::outline::{LONGEST_HEADING, Passage, entries, passages};
use crate::agent::spec::Loaded;
use crate::base::markdown::{FrontMatter, blocks, is_markdown, leading_heading};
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
/// In characters, after the headings above it.
const TITLE: usize = 100;

/// All that one file holds now.
pub struct FileNotes {
    pub file: PathBuf,
    pub source: String,
    pub notes: Vec<ImportedNote>,
}

/// `loaded` is what the agent loads by itself of the files in this one's folder.
pub fn read(
    path: &Path,
    source: &str,
    loaded: Option<&Loaded>,
    indexes: &mut Indexes,
) -> Result<FileNotes> {
    let mut file = NoteFile::read(path, source)?;
    if let Some(Loaded { lines, bytes, .. }) = loaded.filter(|loaded| path.ends_with(&loaded.file))
    {
        let start = text::first_bytes(&file.text, bytes.unwrap_or(usize::MAX));
        file.loaded_bytes =
            start.split_inclusive('\n').take(lines.unwrap_or(usize::MAX)).map(str::len).sum();
    }
    let (front, body) = FrontMatter::split(&file.text);
    if path.ends_with(INDEX) {
        let entries = passages(body).into_iter().flat_map(|passage| entries(&passage));
        let notes =
            entries.filter(|entry| link(entry.text).is_none()).map(|entry| file.entry("", &entry));
        return Ok(file.holding(notes.collect()));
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
    let mut notes = file.sections(&title, body);
    for note in &mut notes {
        note.draft.category.clone_from(&category);
        note.draft.tags.extend(front.list("tags"));
    }
    if let [only] = notes.as_mut_slice() {
        only.draft.topic_key = field("name");
    }
    Ok(file.holding(notes))
}

pub struct NoteFile<'a> {
    path: PathBuf,
    source: &'a str,
    /// Redacted as a whole, since a secret or a private part may span several notes.
    pub text: String,
    at: Time,
    /// How much of the text its agent loads by itself.
    loaded_bytes: usize,
}

impl<'a> NoteFile<'a> {
    pub fn read(path: &Path, source: &'a str) -> Result<NoteFile<'a>> {
        let bytes = fs::read(path, FILE_LIMIT)?;
        let bytes = bytes.context(Problem::new("there is no such file", "check the path"))?;
        let text = redact::text(&text::decode(&bytes)?.replace("\r\n", "\n"));
        Ok(NoteFile {
            path: fs::real(path),
            source,
            text,
            at: Time::of_file(path),
            loaded_bytes: 0,
        })
    }

    /// Notes with the same key are numbered.
    pub fn holding(&self, mut notes: Vec<ImportedNote>) -> FileNotes {
        let mut uses = HashMap::<_, usize>::new();
        for note in &mut notes {
            let uses = uses.entry(note.key.clone()).or_default();
            *uses += 1;
            if *uses > 1 {
                note.key += &format!(" ({uses})");
            }
        }
        FileNotes { file: self.path.clone(), source: self.source.into(), notes }
    }

    /// A list item or a paragraph, which is short enough to begin with its headings. `name` tells
    /// the part of the file that it is in from the others.
    pub fn entry(&self, name: &str, Passage { headings, nearest, text }: &Passage) -> ImportedNote {
        let lead = lead_of(headings);
        let mut note =
            self.note(&format!("{name}{}", text::sha256(text.as_bytes())), &lead, text, text);
        note.draft.content.insert_str(0, &lead);
        note.draft.tags.extend(nearest.map(String::from));
        if !name.is_empty() {
            note.overlaps =
                vec![self.key(name), self.key(&format!("{name}{}", nearest.unwrap_or_default()))];
        }
        note
    }

    /// The text as one note, or a long one as a note for each section.
    fn sections(&self, title: &str, body: &str) -> Vec<ImportedNote> {
        let parts = passages(body);
        let own_heading = |part: &Passage| {
            part.nearest.filter(|heading| *heading != title).unwrap_or_default().to_owned()
        };
        if body.len() <= LONG {
            let overlaps = Vec::from_iter(parts.iter().map(|part| self.key(&own_heading(part))));
            let whole = self.pieces("", "", title, body).into_iter();
            return whole.map(|note| ImportedNote { overlaps: overlaps.clone(), ..note }).collect();
        }
        let mut notes = Vec::new();
        for part in &parts {
            let headings = part.headings.iter().copied().filter(|heading| *heading != title);
            let mut headings = Vec::from_iter([title].into_iter().chain(headings));
            let last = headings.pop().unwrap_or(title);
            let pieces =
                self.pieces(&own_heading(part), &lead_of(&headings), last, part.text).into_iter();
            notes.extend(pieces.map(|note| ImportedNote { overlaps: vec![self.key("")], ..note }));
        }
        notes
    }

    /// As many notes as it takes to hold the text.
    fn pieces(&self, part: &str, lead: &str, title: &str, text: &str) -> Vec<ImportedNote> {
        let (mut notes, mut rest) = (Vec::new(), text.trim_start_matches('\n').trim_end());
        while !rest.is_empty() {
            let start = text::first_bytes(rest, TEXT_LIMIT);
            let (content, more) = match start.rfind('\n') {
                Some(end) if start.len() < rest.len() => rest.split_at(end + 1),
                _ => rest.split_at(start.len()),
            };
            notes.push(self.note(part, lead, title, content));
            rest = more;
        }
        notes
    }

    fn note(&self, part: &str, lead: &str, title: &str, content: &str) -> ImportedNote {
        let title = lead.to_owned() + &text::clip(&text::squeeze(title), TITLE);
        let draft = Draft { title, content: content.into(), ..Draft::default() };
        let loaded = self.text.as_bytes()[..self.loaded_bytes].as_ptr_range();
        ImportedNote {
            file: Some(self.path.clone()),
            is_loaded: loaded.contains(&content.as_ptr())
                && content.as_bytes().as_ptr_range().end <= loaded.end,
            ..ImportedNote::new(self.key(part), self.source, draft, MemoryKind::Saved, self.at)
        }
    }

    fn key(&self, part: &str) -> String {
        format!("{}#{part}", self.path.display()).trim_end_matches('#').into()
    }
}

/// `Never do these: `.
fn lead_of(headings: &[&str]) -> String {
    let shortened = |heading: &str| text::squeeze(text::first_bytes(heading, LONGEST_HEADING));
    headings.iter().map(|heading| shortened(heading.trim_end_matches(':')) + ": ").collect()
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
