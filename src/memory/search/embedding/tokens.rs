//! Text into the ids of BERT's word pieces.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const UNKNOWN: u32 = 100;
const START: u32 = 101;
const END: u32 = 102;
/// In characters. A longer word is unknown.
const LONGEST_WORD: usize = 100;

pub struct Vocabulary<'a>(HashMap<&'a str, u32>);

impl<'a> Vocabulary<'a> {
    /// A piece on each line. One that continues a word starts with `##`.
    pub fn new(lines: &'a str) -> Vocabulary<'a> {
        let mut ids = HashMap::with_capacity(lines.len() / 7);
        ids.extend(lines.lines().zip(0..));
        Vocabulary(ids)
    }

    /// At most `limit` ids, the two that mark the start and the end included.
    pub fn tokens(&self, text: &str, limit: usize) -> Vec<u32> {
        let spaced = spaced(text);
        let words = spaced.split_whitespace();
        let pieces = words.flat_map(|word| self.pieces(word).unwrap_or(vec![UNKNOWN]));
        [START].into_iter().chain(pieces.take(limit - 2)).chain([END]).collect()
    }

    /// The longest piece that fits, again and again.
    fn pieces(&self, word: &str) -> Option<Vec<u32>> {
        if word.chars().count() > LONGEST_WORD {
            return None;
        }
        let (mut pieces, mut rest) = (Vec::new(), word);
        while !rest.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let marked = format!("{mark}{rest}");
            let piece = |end| Some((end, *self.0.get(marked.get(..mark.len() + end)?)?));
            let (end, id) = (1..=rest.len()).rev().find_map(piece)?;
            pieces.push(id);
            rest = &rest[end..];
        }
        Some(pieces)
    }
}

/// In lower case, without accents, and with each sign and each Chinese character as a word.
fn spaced(text: &str) -> String {
    let mut spaced = String::new();
    for c in text.nfd().flat_map(char::to_lowercase) {
        match c {
            c if c.is_whitespace() => spaced.push(' '),
            c if c.is_control() || is_combining_mark(c) => {}
            '\u{3400}'..='\u{9fff}' => spaced.extend([' ', c, ' ']),
            c if c.is_alphanumeric() => spaced.push(c),
            c => spaced.extend([' ', c, ' ']),
        }
    }
    spaced
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_become_their_longest_pieces() {
        let vocabulary = Vocabulary::new("un\nunit\n##s\n##test\n_\ncafe\n猫");
        let cases: [(_, &[_]); 5] = [
            ("Unittests", &[1, 3, 2]),
            ("unit_Café\u{7}", &[1, 4, 5]),
            ("猫猫 unix", &[6, 6, UNKNOWN]),
            ("un un un un un un", &[0, 0, 0]),
            ("", &[]),
        ];
        for (text, pieces) in cases {
            assert_eq!(vocabulary.tokens(text, 5), [&[START], pieces, &[END]].concat(), "{text}");
        }
    }
}
