//! One of the team's files.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::FOLDER;
use super::listing::Listing;
use crate::base::markdown::{self, FrontMatter};
use crate::base::problem::Problem;
use crate::base::text::visible;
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
    comments: String,
    has_crlf: bool,
}

impl TeamNote {
    pub fn read(tree: &Path, path: &str) -> Result<TeamNote> {
        let bytes = fs::read(&tree.join(path), FILE_LIMIT as u64)
            .map_err(|error| Problem::new(error.to_string(), "make it a short, readable file"))?;
        let bytes = bytes.unwrap_or_default();
        // git shows any other file as binary, so no reviewer would see its text.
        let is_plain = str::from_utf8(&bytes).is_ok_and(|text| !text.contains('\0'));
        ensure!(is_plain, Problem::new("it is not UTF-8", "save it as that"));
        TeamNote::parse(&text::decode(&bytes)?, path)
    }

    fn parse(text: &str, path: &str) -> Result<TeamNote> {
        let has_crlf = text.contains("\r\n");
        let text = visible(text);
        let has_line = |start| text.lines().any(|line| line.starts_with(start));
        let cause = "it has conflict markers";
        let hint = "finish the merge";
        ensure!(!has_line("<<<<<<< ") && !has_line(">>>>>>> "), Problem::new(cause, hint));
        let (front, body) = FrontMatter::split(text.trim_start_matches('\n'));
        // An escape between quotes can spell a hidden character.
        let field = |name| front.text(name).map(|value| visible(&value));
        let list = |name| Vec::from_iter(front.list(name).iter().map(|item| visible(item)));
        let (body, comments) = markdown::shown_and_hidden(body);
        let body = body.trim_end().trim_start_matches('\n');
        let (title, content) = match field("title") {
            Some(title) => (Some(title), body),
            None => first_heading(body),
        };
        // Some agents keep a short note in this field alone.
        let description = field("description").unwrap_or_default();
        let content = if content.is_empty() { description.as_str() } else { content };
        let hint = "write the note, or delete the file";
        ensure!(title.is_some() || !content.is_empty(), Problem::new("it is empty", hint));
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
        let title = title.unwrap_or_else(|| visible(&name).replace(['-', '_'], " "));
        Ok(TeamNote {
            content: if content.is_empty() { title.clone() } else { content.into() },
            title,
            category: field("type").unwrap_or_default(),
            tags: list("tags"),
            files: list("files"),
            other_fields: front.without(&["title", "type", "tags", "files"]),
            comments: comments.iter().flat_map(|comment| ["\n", comment, "\n"]).collect(),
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
        let cause = "it holds what looks like a secret or is private";
        let hint = "edit that out first";
        ensure!(texts.all(|text| redact::text(&text) == text), Problem::new(cause, hint));
        let list = |name: &str, items: &[String]| {
            let items = Vec::from_iter(items.iter().map(|item| markdown::quoted(item))).join(", ");
            if items.is_empty() { items } else { format!("{name}: [{items}]\n") }
        };
        let category = if self.category.is_empty() { "note" } else { &self.category };
        let text = visible(&format!(
            "---\ntitle: {}\ntype: {}\n{}{}{}---\n\n{}\n{}",
            markdown::quoted(&text::squeeze(&self.title)),
            markdown::quoted(category),
            list("files", &self.files),
            list("tags", &self.tags),
            self.other_fields,
            self.content.trim_end(),
            self.comments,
        ));
        TeamNote::parse(&text, "")?;
        let text = if self.has_crlf { text.replace('\n', "\r\n") } else { text };
        let cause = "its file would be larger than 64 KB";
        ensure!(text.len() <= FILE_LIMIT, Problem::new(cause, "shorten it or split it in several"));
        Ok(text)
    }

    pub fn write(&self, tree: &Path, path: &str) -> Result<()> {
        if let Some(link) = Listing::link_above(tree) {
            let cause = format!("{link} is a link, which is not followed");
            return Err(Problem::new(cause, "make it a folder").into());
        }
        let text = self.render()?;
        fs::remove_leftovers(tree.join(path).parent().unwrap_or(tree));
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
