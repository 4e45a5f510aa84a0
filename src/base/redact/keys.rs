//! Private keys in armour: PEM, OpenSSH, PGP, SSH2 and PuTTY.

use super::{Span, leading, lookahead};

const DASHES: &str = "----";
/// A shorter run of base 64 may be a word.
const LINE: usize = 16;

pub fn find(text: &str) -> Vec<Span> {
    let armoured = text.match_indices("BEGIN ").filter_map(|(at, _)| armoured(text, at));
    let putty = text.match_indices("Private-Lines: ").filter_map(|(at, label)| {
        let count = leading(&text[at + label.len()..], |c| c.is_ascii_digit() || c.is_whitespace());
        let start = at + label.len() + count.len();
        Some(start..start + body_length(&text[start..])?)
    });
    armoured.chain(putty).collect()
}

fn armoured(text: &str, at: usize) -> Option<Span> {
    let before = text[..at].strip_suffix(' ').unwrap_or(&text[..at]).strip_suffix(DASHES)?;
    let start = before.strip_suffix('-').unwrap_or(before).len();
    let title = title(&text[at..])?;
    if !title.contains("PRIVATE KEY") {
        return None;
    }
    let body = at + title.len();
    let end = closed_length(&text[body..]).or_else(|| body_length(&text[body..]))?;
    Some(start..body + end)
}

/// `BEGIN …-----` or `END …-----`.
fn title(text: &str) -> Option<&str> {
    let words =
        leading(lookahead(text), |c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' ');
    let dashes = leading(&text[words.len()..], |c| c == '-').len().min(5);
    if dashes >= DASHES.len() { Some(&text[..words.len() + dashes]) } else { None }
}

/// Up to the end of the closing line. Code that names both lines has no key between them.
fn closed_length(text: &str) -> Option<usize> {
    let body = &text[..text.find(DASHES)?];
    let closing = text[body.len()..].trim_start_matches(['-', ' ']);
    let is_key = body.split(|c| !is_base64(c)).any(|run| run.len() >= LINE)
        || (body.contains(is_base64) && body.chars().all(|c| is_base64(c) || "\r\n\\".contains(c)));
    let title = title(closing).filter(|title| is_key && title.starts_with("END "))?;
    Some(text.len() - closing.len() + title.len())
}

/// Of a key that was cut off: its lines, with the headers, quotes and escapes between them.
fn body_length(text: &str) -> Option<usize> {
    let (mut rest, mut length) = (text, None);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "\"'>#".contains(c));
        let run = leading(rest, is_base64);
        let headers = ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"];
        if rest.starts_with("\\n") || rest.starts_with("\\r") {
            rest = &rest[2..];
        } else if headers.iter().any(|header| rest.starts_with(header)) {
            let line = leading(lookahead(rest), |c| !"\n\\".contains(c));
            if line.contains(DASHES) || line.contains("Private-Lines") {
                return length;
            }
            rest = &rest[line.len()..];
        } else if run.len() >= LINE || (length.is_some() && run.ends_with('=')) {
            rest = &rest[run.len()..];
            length = Some(text.len() - rest.len());
        } else {
            return length;
        }
    }
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=".contains(c)
}
