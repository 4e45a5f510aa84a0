//! Finding secrets in text, and taking them out. Hashes stay, and so does code that only names a
//! secret.
//!
//! Each finder reads the text once and looks ahead only so far, so time is linear.

mod assignments;
mod commands;
mod echoes;
mod joints;
mod keys;
mod literal;
mod names;
mod private;
mod sentences;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;
mod values;

use std::ops::Range;

use crate::base::text::lists;

pub use echoes::KnownSecrets;

pub const MARK: &str = "[redacted]";
/// How many bytes decide whether something is a secret. One that is longer still goes whole.
const LOOKAHEAD: usize = 400;
/// Taking a secret out can uncover one that was joined to it.
const PASSES: usize = 8;

type Span = Range<usize>;

/// The text with `MARK` for each secret. Redacting that changes nothing, so a text is the same
/// after an export and an import.
pub fn text(text: &str) -> String {
    let mut text = text.to_owned();
    for _ in 0..PASSES {
        let redacted = once(&text);
        if redacted == text {
            break;
        }
        text = redacted;
    }
    text
}

/// Whether the literal value of a variable, header or option with this name is or holds a secret.
/// A reference such as `${TOKEN}` is none.
pub fn is_secret(name: &str, value: &str) -> bool {
    let quote = if value.contains('"') { '\'' } else { '"' };
    let setting = format!("{name}={quote}{value}{quote}");
    once(&setting) != setting
}

pub fn has_private_part(text: &str) -> bool {
    !private::find(text).is_empty()
}

fn once(text: &str) -> String {
    without(text, secrets(text))
}

fn secrets(text: &str) -> Vec<Span> {
    let finders = [
        private::find,
        keys::find,
        tokens::find,
        urls::find,
        assignments::find,
        commands::find,
        sentences::find,
    ];
    finders.iter().flat_map(|find| find(text)).collect()
}

fn without(text: &str, mut spans: Vec<Span>) -> String {
    spans.sort_by_key(|span| span.start);
    let (mut kept, mut from) = (String::with_capacity(text.len()), 0);
    for span in spans {
        if span.start >= from {
            kept.extend([&text[from..span.start], MARK]);
        }
        from = from.max(span.end);
    }
    kept + &text[from..]
}

/// The start of the text, for as long as its characters pass.
fn leading(text: &str, passes: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !passes(c)).unwrap_or(text.len())]
}

fn lookahead(text: &str) -> &str {
    crate::base::text::first_bytes(text, LOOKAHEAD)
}
