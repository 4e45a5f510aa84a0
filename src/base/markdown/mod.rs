//! The parts of a Markdown text, as CommonMark finds them.

mod front_matter;

use std::ops::Range;
use std::path::Path;

use pulldown_cmark::{Event, Parser, Tag};

pub use front_matter::{FrontMatter, quoted};

pub fn is_markdown(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("md") || extension.eq_ignore_ascii_case("markdown")
}

pub fn heading_of(line: &str) -> Option<&str> {
    let title = line.strip_prefix('#')?.trim_start_matches('#').strip_prefix(' ')?.trim();
    let title = title.trim_end_matches('#').strip_suffix(' ').unwrap_or(title);
    if title.is_empty() { None } else { Some(title) }
}

/// The heading with which a text starts, after `#` or underlined, and the rest of the text.
pub fn leading_heading(text: &str) -> Option<(&str, &str)> {
    let (first, rest) = text.split_once('\n').unwrap_or((text, ""));
    if let Some(title) = heading_of(first) {
        return Some((title, rest));
    }
    let (second, rest) = rest.split_once('\n').unwrap_or((rest, ""));
    let is_line_of = |mark| second.starts_with(mark) && second.trim_matches([mark, ' ']).is_empty();
    let is_heading = (is_line_of('=') || is_line_of('-')) && first.contains(char::is_alphanumeric);
    if is_heading { Some((first.trim(), rest)) } else { None }
}

/// The byte ranges outside code blocks, code spans and HTML comments, in order.
pub fn prose(text: &str) -> Vec<Range<usize>> {
    let mut hidden = Vec::new();
    for (event, range) in Parser::new(text).into_offset_iter() {
        match event {
            Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => hidden.push(range),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                hidden.extend(comments(text, range))
            }
            _ => {}
        }
    }
    around(&hidden, text)
}

/// A text as a preview shows it, and what that leaves out: HTML comments, and definitions that no
/// link uses.
pub fn shown_and_hidden(text: &str) -> (String, Vec<&str>) {
    if !text.contains("<!--") && !text.contains("]:") {
        return (text.into(), Vec::new());
    }
    let (mut hidden, mut used, mut covered) = (Vec::new(), Vec::new(), Vec::<Range<usize>>::new());
    for (event, range) in Parser::new(text).into_offset_iter() {
        match &event {
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => {
                hidden.extend(comments(text, range.clone()))
            }
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) => {
                used.push(format!("[{}]:", id.to_lowercase()))
            }
            _ => {}
        }
        let is_container = matches!(
            event,
            Event::End(_) | Event::Start(Tag::List(_) | Tag::Item | Tag::BlockQuote(_))
        );
        if !is_container && covered.last().is_none_or(|last| last.end <= range.start) {
            covered.push(range);
        }
    }
    // A definition is the one thing for which the parser has no event.
    for gap in around(&covered, text) {
        let starts = text[gap.clone()].match_indices('[').map(|(at, _)| gap.start + at);
        let opens_line = |&at: &usize| {
            at == gap.start || text[..at].trim_end_matches([' ', '>', '-', '*']).ends_with('\n')
        };
        let starts = Vec::from_iter(starts.filter(opens_line));
        for (&start, &end) in starts.iter().zip(starts.iter().skip(1).chain([&gap.end])) {
            let definition = text[start..end].to_lowercase();
            // A footnote, which GitHub shows, looks like one too.
            let is_shown = definition.starts_with("[^")
                || used.iter().any(|label| definition.starts_with(label));
            if definition.contains("]:") && !is_shown {
                hidden
                    .push(start..start + text[start..end].trim_end_matches([' ', '\n', '-']).len());
            }
        }
    }
    hidden.sort_by_key(|range| range.start);
    let shown = around(&hidden, text).into_iter().map(|range| &text[range]).collect();
    (shown, hidden.into_iter().map(|range| &text[range]).collect())
}

/// The comments in a stretch of HTML. One that is not closed runs to its end.
fn comments(text: &str, html: Range<usize>) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), html.start);
    while let Some(start) = text[at..html.end].find("<!--").map(|offset| at + offset) {
        at = text[start..html.end].find("-->").map_or(html.end, |end| start + end + 3);
        found.push(start..at);
    }
    found
}

/// What these sorted ranges leave of a text.
fn around(hidden: &[Range<usize>], text: &str) -> Vec<Range<usize>> {
    let starts = [0].into_iter().chain(hidden.iter().map(|range| range.end));
    let ends = hidden.iter().map(|range| range.start).chain([text.len()]);
    starts.zip(ends).map(|(start, end)| start..end).filter(|range| !range.is_empty()).collect()
}

/// The lines that are in no code block, each with its offset and its line end.
pub fn lines_outside_code(text: &str) -> Vec<(usize, &str)> {
    let events = Parser::new(text).into_offset_iter();
    let mut code = events.filter(|(event, _)| matches!(event, Event::Start(Tag::CodeBlock(_))));
    let (mut lines, mut block, mut at) = (Vec::new(), code.next(), 0);
    for line in text.split_inclusive('\n') {
        while block.as_ref().is_some_and(|(_, range)| range.end <= at) {
            block = code.next();
        }
        if block.as_ref().is_none_or(|(_, range)| range.start >= at + line.len()) {
            lines.push((at, line));
        }
        at += line.len();
    }
    lines
}

/// A text, and the heading above it.
pub struct Section<'a> {
    pub heading: Option<&'a str>,
    pub text: &'a str,
}

/// Splits at each line outside a code block for which `heading` gives a title.
pub fn sections<'a>(text: &'a str, heading: impl Fn(&str) -> Option<&str>) -> Vec<Section<'a>> {
    let (mut sections, mut current, mut start) = (Vec::new(), None, 0);
    for (at, line) in lines_outside_code(text) {
        if let Some(next) = heading(line) {
            sections.push(Section { heading: current, text: &text[start..at] });
            (current, start) = (Some(next.trim()), at + line.len());
        }
    }
    sections.push(Section { heading: current, text: &text[start..] });
    sections
}

/// An item of an outermost list, or any other outermost block, with the code blocks that follow it.
pub struct Block<'a> {
    pub is_item: bool,
    /// Without an item's mark.
    pub text: &'a str,
}

pub fn blocks(text: &str) -> Vec<Block<'_>> {
    let (mut starts, mut depth) = (vec![(0, false)], 0);
    for (event, range) in Parser::new(text).into_offset_iter() {
        match (&event, depth) {
            (Event::Start(Tag::List(_) | Tag::CodeBlock(_)), _) => {}
            (Event::Start(Tag::Item), 1) => starts.push((range.start, true)),
            (_, 0) => starts.push((range.start, false)),
            _ => {}
        }
        match event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    let ends = starts.iter().skip(1).map(|(start, _)| *start).chain([text.len()]);
    let block = |(&(start, is_item), end): (&(usize, bool), usize)| {
        let mut text = text[start..end].trim();
        if is_item {
            text = text.split_once(char::is_whitespace).map_or("", |(_, rest)| rest);
        }
        Block { is_item, text }
    };
    starts
        .iter()
        .zip(ends)
        .map(block)
        .filter(|block| block.is_item || !block.text.is_empty())
        .collect()
}

#[test]
fn prose_is_what_no_code_or_comment_hides() {
    let text = "a ``b ` c`` d <!-- e --> f\n````\n```\ng\n````\n<!--\n\nh\n--> i\n\n    j\n\n- k\n  ~~~\n  l";
    let words = prose(text).into_iter().flat_map(|range| text[range].split_whitespace());
    assert_eq!(Vec::from_iter(words), ["a", "d", "f", "i", "-", "k"]);
}
