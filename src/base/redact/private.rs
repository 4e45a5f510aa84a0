//! `<private>` spans, but not `PKey<Private>` or MSBuild's `<Private>false</Private>`.

use super::{Span, leading, lists, lookahead};

const NAME: &str = "private";

struct Tag<'a> {
    span: Span,
    name: &'a str,
    closes: bool,
}

/// Spans nest, and one that is never closed runs to the end.
pub fn find(text: &str) -> Vec<Span> {
    let tags: Vec<_> = text.match_indices('<').filter_map(|(at, _)| tag(text, at)).collect();
    let (mut spans, mut start, mut depth) = (Vec::new(), 0, 0);
    for (index, tag) in tags.iter().enumerate() {
        if tag.closes && depth > 0 {
            depth -= 1;
            if depth == 0 {
                spans.push(start..tag.span.end);
            }
        } else if !tag.closes && opens(text, tag, tags.get(index + 1)) {
            if depth == 0 {
                start = tag.span.start;
            }
            depth += 1;
        }
    }
    if depth > 0 {
        spans.push(start..text.len());
    }
    spans
}

fn tag(text: &str, at: usize) -> Option<Tag<'_>> {
    let ahead = lookahead(&text[at + 1..]);
    let closes = ahead.trim_start().starts_with('/');
    let rest = ahead.trim_start_matches(|c: char| c == '/' || c.is_whitespace());
    let name = leading(rest, |c| c.is_ascii_alphanumeric() || "-_".contains(c));
    if !name.eq_ignore_ascii_case(NAME) {
        return None;
    }
    let (attributes, after) = rest[name.len()..].split_once('>')?;
    // `<private key>` is a placeholder.
    let is_tag =
        attributes.trim().is_empty() || attributes.contains("=\"") || attributes.contains("='");
    let span = at..at + 1 + ahead.len() - after.len();
    if !is_tag || attributes.ends_with('/') || attributes.contains('<') {
        return None;
    }
    Some(Tag { span, name, closes })
}

fn opens(text: &str, tag: &Tag, next: Option<&Tag>) -> bool {
    let (before, after) = (&text[..tag.span.start], &text[tag.span.end..]);
    if before.ends_with('`') && after.starts_with('`') {
        return false;
    }
    let follows_a_name = before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == ':');
    if tag.name == NAME || (tag.name == "PRIVATE" && !follows_a_name) {
        return true;
    }
    // With a capital it is a type or an element, unless it is closed around words.
    let Some(closing) = next.filter(|next| next.closes && next.name == tag.name) else {
        return false;
    };
    let inside = text[tag.span.end..closing.span.start].trim();
    !(inside.is_empty() || lists("true false", inside) || inside.starts_with(['<', '{', '$', '%']))
}
