//! Values that are given to a secret's name. This file finds the name, and knows where it stands.

mod extent;
mod headers;
mod verdict;

use super::joints::{self, Joint};
use super::literal::Literal;
use super::names::{self, Secrecy};
use super::values::is_capitals;
use super::{Span, leading, lists};

pub fn find(text: &str) -> Vec<Span> {
    let (mut spans, mut from) = (Vec::new(), 0);
    while let Some(gap) = text[from..].find(is_in_name) {
        let mut start = from + gap;
        from = start + leading(&text[start..], is_in_name).len();
        // In pasted JSON, a line starts after `\n`.
        if text[..start].ends_with('\\') && text[start..].starts_with(['n', 't']) {
            start += 1;
        }
        let Some(assignment) = Assignment::at(text, start..from) else { continue };
        let mut next = assignment.secret();
        while let Some(span) = next {
            from = span.end;
            spans.push(span);
            next = assignment.next_item(from);
        }
    }
    spans
}

fn is_in_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

struct Assignment<'a> {
    text: &'a str,
    before: &'a str,
    name: &'a str,
    secrecy: Secrecy,
    joint: Joint,
    /// What stands between the name and the value.
    gap: &'a str,
    /// The text from the value on.
    rest: &'a str,
}

impl<'a> Assignment<'a> {
    fn at(text: &'a str, name: Span) -> Option<Assignment<'a>> {
        let (before, after, name) = (&text[..name.start], &text[name.end..], &text[name]);
        let mut secrecy = names::secrecy(name)?;
        // `API key`, `public key` and `tests pass` are names too.
        if let Some(earlier) = before.strip_suffix(' ')
            && lists("key pass", name)
        {
            let word = earlier.rsplit(|c: char| !c.is_ascii_alphabetic()).next()?;
            let of_both = names::secrecy(&format!("{word} {name}"))?;
            if lists("key", name) {
                secrecy = of_both;
            }
        }
        let (joint, rest) = joints::after_name(before, after)?;
        let gap = &after[..after.len() - rest.len()];
        // `${TOKEN:-default}` and `${TOKEN:?message}` only name it, and so does a sentence's last word.
        if before.ends_with("${") || name.ends_with('.') {
            return None;
        }
        Some(Assignment { text, before, name, secrecy, joint, gap, rest })
    }

    fn secret(&self) -> Option<Span> {
        if let Some(inside) = self.enclosed() {
            let span = self.span_from(self.rest, inside.len());
            return if self.takes_string(inside) { Some(span) } else { None };
        }
        let value = Literal::at(self.rest);
        if self.joint == Joint::Argument && !value.is_quoted() {
            return None;
        }
        // The text from the value on, without a quote.
        let inner = &self.text[self.text.len() - value.after.len() - value.text.len()..];
        if let Some(credentials) = self.after_scheme(inner) {
            return self.credentials(&credentials, value.quote);
        }
        if self.secrecy == Secrecy::Cookie {
            return self.cookies(inner, value.quote);
        }
        let is_secret =
            if value.is_quoted() { self.takes_quoted(&value) } else { self.takes_bare(&value) };
        if is_secret { Some(value.span(self.text)) } else { None }
    }

    /// The first bytes of `rest`, which ends where the text does.
    fn span_from(&self, rest: &str, length: usize) -> Span {
        let start = self.text.len() - rest.len();
        start..start + length
    }

    /// `--name value`, or `--set name=value`.
    fn is_option(&self) -> bool {
        self.name.starts_with('-')
            || (self.joint == Joint::Tight && self.earlier_words()[0].starts_with("--"))
    }

    /// `NAME=value`, as in a `.env` file.
    fn is_variable(&self) -> bool {
        is_capitals(self.name) && self.joint == Joint::Tight
    }

    fn is_equation(&self) -> bool {
        self.gap.trim_end().ends_with(['=', '>'])
    }

    /// The two words before the name, the nearest first.
    fn earlier_words(&self) -> [&'a str; 2] {
        let start = self.before.char_indices().nth_back(100).map_or(0, |(at, _)| at);
        let mut words = self.before[start..].split_whitespace().rev();
        [words.next().unwrap_or(""), words.next().unwrap_or("")]
    }

    /// After indentation, a list's dash or a quote. The `value` of a named field counts too.
    fn starts_line(&self) -> bool {
        let before = self.before.trim_end_matches([' ', '\t', '-', '"', '\'']);
        before.is_empty()
            || before.ends_with('\n')
            || before.ends_with("\\n")
            || before.ends_with("name:")
    }
}

fn ends_line(after: &str) -> bool {
    let after = after.trim_start_matches([' ', '\t']);
    after.is_empty() || after.starts_with(['\r', '\n', '#', '\\', '`'])
}
