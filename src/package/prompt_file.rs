//! A text for a model with a few fields: Markdown with front matter, or TOML.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::placing::{Seen, texts};
use crate::agent::spec::Object;
use crate::base::markdown::{FrontMatter, quoted};
use crate::base::{fs, globs, text};
use crate::edit::config_file::format_of;
use crate::edit::{self, Format, Item};

const SIZE_LIMIT: u64 = fs::MB;
/// The longest description that every agent takes, in characters.
pub const LONGEST_DESCRIPTION: usize = 1024;

#[derive(Clone, Default)]
pub struct PromptFile {
    pub fields: Object,
    pub text: String,
    /// Only a lenient reader takes it as it is written.
    pub is_lax: bool,
}

impl PromptFile {
    /// `key` holds the text in a TOML file. The error is a clause.
    pub fn read(path: &Path, key: &str) -> Result<PromptFile, String> {
        let (whole, is_plain) = read_text(path)?;
        if format_of(path) == Format::Toml {
            let value =
                edit::get(Format::Toml, whole.as_bytes(), &[]).map_err(|refusal| refusal.cause)?;
            let mut fields = value.and_then(|value| value.as_object().cloned()).unwrap_or_default();
            let text =
                fields.shift_remove(key).and_then(|text| Some(text.as_str()?.trim().to_owned()));
            return Ok(PromptFile { fields, text: text.unwrap_or_default(), is_lax: false });
        }
        let (front, body) = FrontMatter::split(&whole);
        let strict = edit::get(Format::Yaml, front.lines().as_bytes(), &[]);
        let (fields, is_lax) = match strict {
            Ok(Some(Value::Object(fields))) => (fields, !is_plain),
            _ => (lenient_fields(front), true),
        };
        Ok(PromptFile { fields, text: body.trim().into(), is_lax })
    }

    /// Only the fields. A file that cannot be read has none, and is reported when it is read as a part.
    pub fn front_matter(seen: &Seen, path: &Path) -> Arc<PromptFile> {
        seen.once(path, || {
            let file = PromptFile::read(path, "").unwrap_or_default();
            Arc::new(PromptFile { text: String::new(), ..file })
        })
    }

    /// A field as one line of text, unless it is blank.
    pub fn line(&self, name: &str) -> Option<String> {
        let line = match self.fields.get(name)? {
            Value::String(line) => text::squeeze(line),
            // As in `argument-hint: [file]`, which YAML takes for a list.
            Value::Array(_) => format!("[{}]", self.list(name)?.join(", ")),
            Value::Null => return None,
            other => other.to_string(),
        };
        if line.is_empty() { None } else { Some(line) }
    }

    /// A field's items, whether they are a list or have commas between them.
    pub fn list(&self, name: &str) -> Option<Vec<String>> {
        match self.fields.get(name)? {
            Value::Array(items) => {
                Some(items.iter().filter_map(Value::as_str).flat_map(globs::split).collect())
            }
            Value::String(line) if !line.trim().is_empty() => {
                let within = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
                Some(globs::split(within.unwrap_or(line)))
            }
            _ => None,
        }
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.line(name).is_some_and(|line| line.eq_ignore_ascii_case("true"))
    }

    /// Its own, or else its first line, as Claude Code has it.
    pub fn description(&self) -> String {
        let first = || {
            self.text
                .lines()
                .map(|line| line.trim_matches(['#', ' ']))
                .find(|line| !line.is_empty())
        };
        let own = self.line("description").or_else(|| Some(text::clip(first()?, 100)));
        text::clip(&own.unwrap_or_else(|| "No description.".into()), LONGEST_DESCRIPTION)
    }

    pub fn to_markdown(&self) -> String {
        let line = |(name, value): (&String, &Value)| {
            // JSON is YAML too.
            format!(
                "{}: {}\n",
                quoted(name),
                value.as_str().map_or_else(|| value.to_string(), quoted)
            )
        };
        format!("---\n{}---\n\n{}\n", String::from_iter(self.fields.iter().map(line)), self.text)
    }

    /// As a file of ours at this path.
    pub fn to_item(&self, path: &Path, key: &str) -> Item {
        if format_of(path) != Format::Toml {
            return texts::markdown(self.to_markdown() + "\n");
        }
        let mut fields = self.fields.clone();
        fields.insert(key.into(), self.text.clone().into());
        texts::with_checksum(toml_edit::ser::to_string_pretty(&fields).unwrap_or_default(), "#", "")
    }
}

/// A file's text without mnemo's own sections, and whether it was plain UTF-8. The error is a clause.
pub fn read_text(path: &Path) -> Result<(String, bool), String> {
    let bytes = fs::read(path, SIZE_LIMIT).map_err(|error| error.to_string())?;
    let missing =
        if path.is_symlink() { "it is a link that leads nowhere" } else { "it does not exist" };
    let bytes = bytes.ok_or(missing)?;
    let decoded = text::decode(&bytes).map_err(|problem| problem.cause)?;
    let own = edit::without_sections(decoded.as_bytes(), |name| name.starts_with(texts::SECTION));
    let mut own = text::decode_lossy(&own).into_owned();
    if own.contains('\r') {
        own = own.replace("\r\n", "\n").replace('\r', "\n");
    }
    Ok((own, decoded.as_bytes() == bytes))
}

/// Each line at the margin begins a field, which is read by itself.
fn lenient_fields(front: FrontMatter) -> Object {
    let lines =
        front.lines().lines().filter(|line| line.starts_with(|c: char| c.is_ascii_alphabetic()));
    let names =
        lines.filter_map(|line| line.split_once(':')).filter(|(name, _)| !name.contains(' '));
    let field = |(name, rest): (&str, &str)| {
        let value = match front.text(name)? {
            _ if rest.trim().is_empty() => front.list(name).into(),
            word if word == "true" || word == "false" => (word == "true").into(),
            line => line.into(),
        };
        Some((name.to_owned(), value))
    };
    names.filter_map(field).collect()
}

/// Puts a space into each of these marks, so that the agent takes it for plain text.
pub fn defused(text: &str, marks: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let marks = Vec::from_iter(marks);
    let marks =
        Vec::from_iter(marks.iter().map(AsRef::as_ref).filter(|mark| mark.is_char_boundary(1)));
    let starts = BTreeSet::from_iter(marks.iter().filter_map(|mark| mark.chars().next()));
    let mut found = Vec::from_iter(starts.into_iter().flat_map(|start| text.match_indices(start)));
    found.retain(|(at, _)| marks.iter().any(|mark| text[*at..].starts_with(mark)));
    found.sort_unstable();
    with_spaces_after(text, found.into_iter().map(|(at, _)| at))
}

/// The offsets are those of one-byte marks, in order.
pub fn with_spaces_after(text: &str, marks: impl Iterator<Item = usize>) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for at in marks {
        result.extend([&text[done..=at], " "]);
        done = at + 1;
    }
    result + &text[done..]
}
