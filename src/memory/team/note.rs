//! One of the team's files.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::FOLDER;
use super::listing::Listing;
use crate::base::markdown::{self, FrontMatter};
use crate::base::problem::Problem;
use crate::base::{fs, redact, text};

const FILE_LIMIT: usize = 64 * 1024;
/// In bytes.
const SLUG: usize = 48;

/// A file says no more than this, so it cannot pin itself, be personal or take a topic key.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TeamNote {
    pub title: String,
    pub category: String,
    pub tags: Vec<String>,
    pub files: Vec<String>,
    pub content: String,
    /// What a rewrite of the file must keep.
    other_fields: String,
    has_crlf: bool,
}

impl TeamNote {
    pub fn read(tree: &Path, path: &str) -> Result<TeamNote> {
        let bytes = fs::read(&tree.join(path), FILE_LIMIT as u64)
            .map_err(|error| Problem::new(error.to_string(), "make it a short, readable file"))?;
        let bytes = bytes.unwrap_or_default();
        let text = str::from_utf8(text::without_bom(&bytes)).ok().filter(|it| !it.contains('\0'));
        let text = text.context(Problem::new("it is not UTF-8", "save it as that"))?;
        TeamNote::parse(text, path)
    }

    fn parse(text: &str, path: &str) -> Result<TeamNote> {
        let has_crlf = text.contains("\r\n");
        let text = visible(text);
        let has_line = |start| text.lines().any(|line| line.starts_with(start));
        ensure!(
            !has_line("<<<<<<< ") && !has_line(">>>>>>> "),
            Problem::new("it has conflict markers", "finish the merge")
        );
        let (front, body) = FrontMatter::split(text.trim_start_matches('\n'));
        // An escape between quotes can spell a hidden character.
        let field = |name| front.text(name).map(|value| visible(&value));
        let list = |name| Vec::from_iter(front.list(name).iter().map(|item| visible(item)));
        let body = body.trim_end().trim_start_matches('\n');
        let (title, content) = match field("title") {
            Some(title) => (Some(title), body),
            None => first_heading(body),
        };
        // Some agents keep a short note in this field alone.
        let description = field("description").unwrap_or_default();
        let content = if content.is_empty() { description.as_str() } else { content };
        ensure!(
            title.is_some() || !content.is_empty(),
            Problem::new("it is empty", "write the note, or delete the file")
        );
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        let title = title.unwrap_or_else(|| visible(&name).replace(['-', '_'], " "));
        Ok(TeamNote {
            content: if content.is_empty() { title.clone() } else { content.into() },
            title,
            category: markdown::without_comment(&field("type").unwrap_or_default()).into(),
            tags: list("tags"),
            files: list("files"),
            other_fields: front.without(&["title", "type", "tags", "files"]),
            has_crlf,
        })
    }

    /// A path that no file has. The id keeps apart what two branches share under one title.
    pub fn new_path(&self, tree: &Path) -> String {
        let title = self.title.to_lowercase();
        let words = title.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        let slug = Vec::from_iter(words).join("-");
        let slug = text::first_bytes(&slug, SLUG).trim_end_matches('-');
        loop {
            let id = uuid::Uuid::new_v4().simple().to_string();
            let name = format!("{slug}-{}.md", &id[..6]);
            let path = format!("{FOLDER}/{}", name.trim_start_matches('-'));
            if !tree.join(&path).exists() {
                return path;
            }
        }
    }

    /// The file's text, if it is fit to be committed and would be read back.
    pub fn render(&self) -> Result<String> {
        let texts = [&self.title, &self.category, &self.content].into_iter();
        // A hidden character may have kept a secret from being known.
        let mut texts = texts.chain(&self.tags).chain(&self.files).map(|text| visible(text));
        ensure!(
            texts.all(|text| redact::text(&text) == text),
            Problem::new("it holds what looks like a secret or is private", "edit that out first")
        );
        let list = |name: &str, items: &[String]| {
            let items = Vec::from_iter(items.iter().map(|item| markdown::quoted(item))).join(", ");
            if items.is_empty() { items } else { format!("{name}: [{items}]\n") }
        };
        let category = if self.category.is_empty() { "note" } else { &self.category };
        let text = visible(&format!(
            "---\ntitle: {}\ntype: {}\n{}{}{}---\n\n{}\n",
            markdown::quoted(&text::squeeze(&self.title)),
            markdown::quoted(category),
            list("files", &self.files),
            list("tags", &self.tags),
            self.other_fields,
            self.content.trim_end(),
        ));
        TeamNote::parse(&text, "")?;
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
        ensure!(
            text.len() <= FILE_LIMIT,
            Problem::new(
                "its file would be larger than 64 KB",
                "shorten it or split it in several"
            )
        );
        Ok(text)
    }

    pub fn write(&self, tree: &Path, path: &str) -> Result<()> {
        if let Some(link) = Listing::link_above(tree) {
            let cause = format!("{link} is a link, which is not followed");
            return Err(Problem::new(cause, "make it a folder").into());
        }
        let text = self.render()?;
        fs::remove_leftovers(&tree.join(path));
        std::fs::create_dir_all(tree.join(FOLDER))
            .and_then(|()| fs::replace(&tree.join(path), text.as_bytes(), fs::Access::Usual))
            .with_context(|| Problem::new(format!("cannot write {path}"), "check its permissions"))
    }
}

/// The first heading, and the text without it if it stands at the start.
fn first_heading(body: &str) -> (Option<String>, &str) {
    if let Some((heading, rest)) = markdown::leading_heading(body) {
        return (Some(heading.into()), rest.trim_start_matches('\n'));
    }
    let heading =
        markdown::sections(body, markdown::heading_of).iter().find_map(|section| section.heading);
    (heading.map(String::from), body)
}

/// A model must not read what a reviewer cannot see. Every line of the result ends in `\n` alone.
fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").replace('\r', "\n").chars() {
        let is_hidden = match c {
            '\n' | '\t' => false,
            // One of these after a letter or a picture shapes it, as in Persian and in emoji.
            '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}' => {
                shown.chars().next_back().is_none_or(|last| {
                    let is_selector = |c| matches!(c, '\u{fe0e}' | '\u{fe0f}');
                    last.is_ascii()
                        || matches!(last, '\u{200c}' | '\u{200d}')
                        || (is_selector(last) && is_selector(c))
                })
            }
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' => true,
            '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{1bca0}'..='\u{1bca3}' => true,
            '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' => true,
            '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' => true,
            '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}' => true,
            _ => c.is_control(),
        };
        if !is_hidden {
            shown.push(c);
        }
    }
    shown
}
