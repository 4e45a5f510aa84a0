//! The parts of a Markdown text, each with the headings that give it its sense.

use crate::base::markdown::{Block, blocks, heading_of, leading_heading, sections};

/// A top heading that ends in one of these says only what kind of file this is.
const FILE_KINDS: [&str; 5] = ["memory", "memories", "memory.md", "notes", "index"];
/// In bytes.
pub const LONGEST_HEADING: usize = 200;

pub struct Passage<'a> {
    /// From the outermost in.
    pub headings: Vec<&'a str>,
    /// The one right above it, even if that says nothing.
    pub nearest: Option<&'a str>,
    pub text: &'a str,
}

/// What stands between one heading and the next.
pub fn passages(text: &str) -> Vec<Passage<'_>> {
    let (mut passages, mut open) = (Vec::new(), Vec::<(usize, &str)>::new());
    for section in sections(text, |line| heading_of(line).and(Some(line))) {
        let nearest = section.heading.and_then(heading_of);
        if let Some((line, heading)) = section.heading.zip(nearest) {
            let level = line.len() - line.trim_start_matches('#').len();
            open.retain(|&(outer, _)| outer < level);
            if level > 1 || !names_a_kind_of_file(heading) {
                open.push((level, heading));
            }
        }
        let headings = open.iter().map(|&(_, heading)| heading).collect();
        passages.push(Passage { headings, nearest, text: section.text });
    }
    passages
}

fn names_a_kind_of_file(heading: &str) -> bool {
    let last = heading.rsplit(' ').next().unwrap_or_default();
    FILE_KINDS.iter().any(|kind| last.eq_ignore_ascii_case(kind))
}

/// A passage's list items and paragraphs. An underlined heading, a line in bold, and a paragraph
/// that leads up to a list count among the headings.
pub fn entries<'a>(passage: &Passage<'a>) -> Vec<Passage<'a>> {
    let (mut entries, mut underlined, mut bold, mut lead) = (Vec::new(), None, None, None);
    let mut blocks = blocks(passage.text).into_iter().peekable();
    while let Some(Block { is_item, mut text }) = blocks.next() {
        if !is_item {
            lead = None;
            if let Some((heading, rest)) = leading_heading(text) {
                underlined = if names_a_kind_of_file(heading) { None } else { Some(heading) };
                (bold, text) = (None, rest.trim());
            } else if let Some(heading) = in_bold(text)
                && blocks.peek().is_some_and(|next| next.is_item || in_bold(next.text).is_none())
            {
                bold = Some(heading);
                continue;
            } else if text.ends_with(':') && blocks.peek().is_some_and(|next| next.is_item) {
                // A long one is a note, of which the last sentence leads up to the list.
                let is_long = text.len() > LONGEST_HEADING;
                lead = if is_long { text.rsplit(". ").next() } else { Some(text) };
                if !is_long {
                    continue;
                }
            }
        }
        if text.contains(char::is_alphanumeric) {
            let more = [underlined, bold, if is_item { lead } else { None }].into_iter().flatten();
            let headings = passage.headings.iter().copied().chain(more).collect();
            entries.push(Passage { headings, nearest: passage.nearest, text });
        }
    }
    entries
}

/// A sentence in bold is a note, and no heading.
fn in_bold(text: &str) -> Option<&str> {
    let words = text.trim_end_matches(':').strip_prefix("**")?.strip_suffix("**")?;
    if words.contains(['*', '\n']) || words.ends_with(['.', '!']) { None } else { Some(words) }
}
