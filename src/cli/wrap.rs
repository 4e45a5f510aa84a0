//! Fitting text to the terminal without breaking a word.

use std::sync::LazyLock;

use dialoguer::console::Term;
use textwrap::core::{Word, display_width};
use textwrap::{Options, WordSeparator, WordSplitter};

use crate::base::text;

/// Sentences are hard to read in longer lines.
const WIDEST: usize = 80;
/// Leaves room for text behind any indent.
const NARROWEST: usize = 20;

/// The terminal's width, or `None` if the output goes to a pipe or a file.
pub fn columns() -> Option<usize> {
    static COLUMNS: LazyLock<Option<usize>> = LazyLock::new(|| {
        let (_, columns) = Term::stdout().size_checked()?;
        Some(usize::from(columns).max(NARROWEST))
    });
    *COLUMNS
}

/// The width of mnemo's own sentences and tables.
pub fn width() -> usize {
    columns().map_or(WIDEST, |columns| columns.min(WIDEST))
}

/// Safe text after `lead`, wrapped to the width under its own first word. Paths stay whole.
pub fn hang(lead: &str, text: &str) -> String {
    wrap(width(), lead, &" ".repeat(display_width(lead)), text)
}

/// Safe text that is the user's own: wrapped to the whole terminal, and in a pipe not at all.
pub fn flow(lead: &str, indent: &str, text: &str) -> String {
    wrap(columns().unwrap_or(usize::MAX), lead, indent, text)
}

/// Safe text after `lead`, with `indent` before each further line. A word that is longer than a
/// line stays whole, so that it can be copied.
pub fn wrap(width: usize, lead: &str, indent: &str, text: &str) -> String {
    let options = Options::new(width)
        .initial_indent(lead)
        .subsequent_indent(indent)
        .break_words(false)
        .word_separator(WordSeparator::Custom(words))
        .word_splitter(WordSplitter::NoHyphenation);
    textwrap::fill(&text::printable(text), options)
}

fn words(line: &str) -> Box<dyn Iterator<Item = Word<'_>> + '_> {
    let mut words = Vec::new();
    let mut rest = line;
    while !rest.is_empty() {
        let whole = quoted_length(rest).unwrap_or(0);
        let end = rest[whole..].find(' ').map_or(rest.len(), |space| whole + space + 1);
        let (run, after) = rest.split_at(end);
        words.extend(pieces(run).into_iter().map(Word::from));
        rest = after;
    }
    Box::new(words.into_iter())
}

/// A short command in backticks stays on one line, so that it can be copied.
fn quoted_length(text: &str) -> Option<usize> {
    let length = text.strip_prefix('`')?.find('`')? + 2;
    if length <= width() / 2 { Some(length) } else { None }
}

/// Chinese and Japanese have no spaces, and a line may end before any of their letters.
fn pieces(run: &str) -> Vec<&str> {
    if run.is_ascii() || is_path(run) {
        return vec![run];
    }
    let is_hangul = |c| matches!(c, '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7af}');
    let is_wide = |c: char| display_width(c.encode_utf8(&mut [0; 4])) == 2;
    let mut pieces = Vec::new();
    let mut start = 0;
    for (at, c) in run.char_indices().skip(1) {
        if c.is_alphabetic() && is_wide(c) && !is_hangul(c) {
            pieces.push(&run[start..at]);
            start = at;
        }
    }
    pieces.push(&run[start..]);
    pieces
}

/// A sentence without spaces may well hold a slash, but does not begin like this.
fn is_path(run: &str) -> bool {
    let start = run.split(|c: char| !c.is_ascii()).next().unwrap_or_default();
    start.contains(['/', '\\'])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_between_words() {
        let cases = [
            ("one well-known word", "one|well-known|word"),
            ("see https://example.com/a/b now", "see|https://example.com/a/b|now"),
            ("金額は整数。セントで持つ", "金額は整|数。セント|で持つ"),
            ("in ~/文書/長い名前の場所", "in|~/文書/長い名前の場所"),
            ("금액은 정수로 저장한다", "금액은|정수로|저장한다"),
            ("run `mnemo init`, then `it", "run|`mnemo init`,|then `it"),
            ("déjà écrit là-bas", "déjà écrit|là-bas"),
        ];
        for (text, lines) in cases {
            assert_eq!(wrap(10, "", "", text), lines.replace('|', "\n"));
        }
    }
}
