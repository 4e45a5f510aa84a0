//! A prompt or a search, taken apart into sentences, terms and literals.

use std::collections::{HashSet, VecDeque};

use super::lexicon::Word;
use crate::base::text::first_bytes;
use crate::memory::store::terms::{self, Spelt};

/// This much is read from each end of a longer text.
const END_BYTES: usize = 8 * 1024;
const TERMS: usize = 256;
const LITERALS: usize = 32;
/// A longer sentence counts as several.
const SENTENCE_WORDS: usize = 64;
const SHORTEST_LITERAL: usize = 6;

#[derive(Default)]
pub struct Query<'a> {
    /// Its words were not chosen to find something, as those of a search are.
    pub is_prompt: bool,
    pub terms: Vec<String>,
    /// Each term as it was first typed.
    pub typed: Vec<String>,
    /// What each term says. In a search, all are topics.
    pub words: Vec<Word>,
    /// Paths and identifiers, which a text must hold letter for letter.
    pub literals: Vec<&'a str>,
    /// From the two ends inwards, since what is pasted usually lies between what is asked.
    pub sentences: Vec<Sentence<'a>>,
}

#[derive(Default)]
pub struct Sentence<'a> {
    pub text: &'a str,
    /// Positions in the query's lists.
    pub terms: Vec<usize>,
    pub literals: Vec<usize>,
}

impl<'a> Query<'a> {
    pub fn of_prompt(text: &'a str) -> Query<'a> {
        let query = Query::new(text, terms::key_terms);
        let words = query.typed.iter().map(|word| Word::of(word)).collect();
        Query { is_prompt: true, words, ..query }
    }

    /// A search for nothing but stop words is taken at its word.
    pub fn of_search(text: &'a str) -> Query<'a> {
        let query = Query::new(text, terms::key_terms);
        if query.terms.is_empty() { Query::new(text, terms::all_terms) } else { query }
    }

    fn new(text: &'a str, terms_of: fn(&str, usize) -> Vec<Spelt>) -> Query<'a> {
        let mut query = Query::default();
        for text in inwards(text) {
            let spelt = terms_of(text, TERMS);
            let terms = enlist(&mut query.terms, spelt.iter().map(|(term, _)| term.clone()), TERMS);
            let new = &query.terms[query.typed.len()..];
            let new = spelt.into_iter().filter(|(term, _)| new.contains(term));
            query.typed.extend(new.map(|(_, word)| word));
            let literals = enlist(&mut query.literals, literals(text), LITERALS);
            if !terms.is_empty() {
                query.sentences.push(Sentence { text, terms, literals });
            }
            if query.terms.len() == TERMS {
                break;
            }
        }
        query.words = vec![Word::Topic; query.terms.len()];
        query
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> {
        self.sentences.iter().map(|sentence| sentence.text)
    }

    /// All of it as one sentence.
    pub fn whole(&self) -> Sentence<'a> {
        let (terms, literals) = (0..self.terms.len(), 0..self.literals.len());
        Sentence { text: "", terms: terms.collect(), literals: literals.collect() }
    }
}

/// Where each item stands in the list, to which new ones are added up to the limit.
fn enlist<T: PartialEq>(
    list: &mut Vec<T>,
    items: impl IntoIterator<Item = T>,
    limit: usize,
) -> Vec<usize> {
    let mut positions = Vec::new();
    for item in items {
        let position = list.iter().position(|known| *known == item).unwrap_or(list.len());
        if position < limit && !positions.contains(&position) {
            positions.push(position);
            if position == list.len() {
                list.push(item);
            }
        }
    }
    positions
}

/// The first sentence, the last, the second, and so on, each once.
fn inwards(text: &str) -> Vec<&str> {
    let mut rest = VecDeque::new();
    if text.len() <= 2 * END_BYTES {
        rest.extend(sentences(text));
    } else {
        let end = &text[first_bytes(text, text.len() - END_BYTES).len()..];
        rest.extend([first_bytes(text, END_BYTES), end].into_iter().flat_map(sentences));
    }
    let (mut ordered, mut seen) = (Vec::new(), HashSet::new());
    while let Some(first) = rest.pop_front() {
        for sentence in std::iter::once(first).chain(rest.pop_back()) {
            if seen.insert(sentence) {
                ordered.push(sentence);
            }
        }
    }
    ordered
}

fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start, mut words, mut previous) = (Vec::new(), 0, 0, ' ');
    for (at, c) in text.char_indices() {
        let ends_word = c.is_whitespace() && !previous.is_whitespace();
        words += usize::from(ends_word);
        let is_over = c == '\n' || matches!(previous, '。' | '？' | '！');
        if is_over || ends_word && (matches!(previous, '.' | '?' | '!') || words == SENTENCE_WORDS)
        {
            sentences.push(text[start..at].trim());
            (start, words) = (at, 0);
        }
        previous = c;
    }
    sentences.push(text[start..].trim());
    sentences.retain(|sentence| !sentence.is_empty());
    sentences
}

/// Names such as `max_retries`, `std::fs` and `app.py`. A path gives its last two parts, since one
/// text may spell it from the root and another from the project.
fn literals(text: &str) -> Vec<&str> {
    let mut literals = Vec::new();
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-./:".contains(c));
    for word in words {
        // What follows a path's colon is a line number, or the name of a test.
        let is_path = word.contains(['/', '.']);
        for name in word.split(|c| c == ':' && is_path) {
            let name = name.trim_matches(['.', ':', '/', '-']);
            let name = name.rmatch_indices('/').nth(1).map_or(name, |(at, _)| &name[at + 1..]);
            let is_code = name.contains(['_', '.', '/', ':']);
            if is_code && name.len() >= SHORTEST_LITERAL && name.contains(char::is_alphabetic) {
                literals.push(name);
            }
        }
    }
    literals
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_come_from_both_ends() {
        let text = "Open app.py. Why?\n\nlog\nlog\n好。对";
        assert_eq!(inwards(text), ["Open app.py.", "对", "Why?", "好。", "log"]);
        assert_eq!(sentences(&"word ".repeat(130)).len(), 3);
    }

    #[test]
    fn paths_and_identifiers_are_literals() {
        let cases: [(_, &[_]); 5] = [
            ("see /home/me/app/src/money.rs:12:5.", &["src/money.rs"]),
            ("tests/cart.py::test_total fails", &["tests/cart.py", "test_total"]),
            ("is `std::fs` or MAX_RETRIES (app.py) used?", &["std::fs", "MAX_RETRIES", "app.py"]),
            ("a well-known fact, e.g. this: 10.200.3", &[]),
            ("::/.é_", &[]),
        ];
        for (text, expected) in cases {
            assert_eq!(literals(text), expected, "{text}");
        }
    }
}
