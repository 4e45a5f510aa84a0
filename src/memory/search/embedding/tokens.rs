//! Text into the ids of BERT's word pieces.

use std::collections::HashMap;

use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_normalization::UnicodeNormalization;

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

/// As BERT reads it: in lower case, without accents or invisible characters, and with each
/// punctuation mark and each Chinese character as a word.
fn spaced(text: &str) -> String {
    use GeneralCategory::{Control, Format, NonspacingMark, PrivateUse};
    let mut spaced = String::new();
    for c in text.nfd().flat_map(char::to_lowercase) {
        match get_general_category(c) {
            _ if c.is_whitespace() => spaced.push(' '),
            _ if c == char::REPLACEMENT_CHARACTER => {}
            Control | Format | NonspacingMark | PrivateUse => {}
            category if category.abbreviation().starts_with('P') || stands_alone(c) => {
                spaced.extend([' ', c, ' ']);
            }
            _ => spaced.push(c),
        }
    }
    spaced
}

fn stands_alone(c: char) -> bool {
    c.is_ascii_punctuation()
        || matches!(c, '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
        || matches!(c, '\u{20000}'..='\u{2ceaf}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_split_as_bert_splits_it() {
        for (text, words) in [
            ("\u{feff}mi\u{ad}gra\u{200b}tion", "migration"),
            ("20°C, 5€", "20°c , 5€"),
            ("«a»—$b", "« a » — $ b"),
            ("किताब", "किताब"),
            ("𠀀𠀀", "𠀀 𠀀"),
        ] {
            assert_eq!(Vec::from_iter(spaced(text).split_whitespace()).join(" "), words);
        }
    }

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
