//! Where a text holds a query's terms.

use std::collections::HashMap;

use super::lexicon;
use super::lexicon::ABBREVIATION;
use super::query::Query;
use crate::memory::store::{each_word, openings, stem};

/// A word in the title, tags or topic key counts as this many in the content.
const HEADING_WEIGHT: f64 = 3.0;
/// What a synonym or an abbreviation counts for.
const RELATED: f64 = 0.4;

/// What one text holds of a query.
pub struct Matches {
    /// How often each term occurs in the heading, and in all; a heading's words count more.
    pub heading: Vec<f64>,
    pub whole: Vec<f64>,
    pub body: Vec<Match>,
    /// Whether it holds each literal.
    pub literals: Vec<bool>,
    pub words: usize,
}

#[derive(Clone, Copy)]
pub struct Match {
    pub term: usize,
    /// 1 for the term itself, less for a related one.
    pub count: f64,
    pub word: usize,
    pub byte: usize,
}

pub struct Matcher<'a> {
    query: &'a Query<'a>,
    synonyms: Vec<Vec<String>>,
    /// How a matching word may start, by first byte.
    openings: Vec<Vec<Vec<u8>>>,
    /// The terms that each word seen so far counts towards, and by how much.
    known: HashMap<String, Vec<(usize, f64)>>,
}

impl<'a> Matcher<'a> {
    pub fn new(query: &'a Query) -> Matcher<'a> {
        let synonyms: Vec<_> = query.terms.iter().map(|term| lexicon::synonyms(term)).collect();
        let mut by_byte = vec![Vec::new(); 256];
        let terms = query.terms.iter().chain(synonyms.iter().flatten());
        for opening in terms.flat_map(|term| openings(term)) {
            by_byte[first_byte(opening)].push(opening[..opening.len().min(ABBREVIATION)].to_vec());
        }
        Matcher { query, synonyms, openings: by_byte, known: HashMap::new() }
    }

    pub fn read(&mut self, heading: &str, body: &str) -> Matches {
        let holds = |literal: &&str| heading.contains(literal) || body.contains(literal);
        let literals = self.query.literals.iter().map(holds).collect();
        let (above, heading_words) = self.find(heading);
        let (body, body_words) = self.find(body);
        let mut heading = vec![0.0; self.query.terms.len()];
        for found in above {
            heading[found.term] += HEADING_WEIGHT * found.count;
        }
        let mut whole = heading.clone();
        for found in &body {
            whole[found.term] += found.count;
        }
        Matches { heading, whole, body, literals, words: heading_words + body_words }
    }

    /// The matches in a text, and how many words it has.
    fn find(&mut self, text: &str) -> (Vec<Match>, usize) {
        let (mut found, mut words) = (Vec::new(), 0);
        each_word(text, |word, byte| {
            if self.may_match(word) {
                if !self.known.contains_key(word) {
                    self.known.insert(word.into(), self.counts(&stem(word)));
                }
                let at = |&(term, count)| Match { term, count, word: words, byte };
                found.extend(self.known[word].iter().map(at));
            }
            words += 1;
        });
        (found, words)
    }

    fn may_match(&self, word: &str) -> bool {
        let word = word.as_bytes();
        self.openings[first_byte(word)].iter().any(|opening| word.starts_with(opening))
    }

    fn counts(&self, stem: &String) -> Vec<(usize, f64)> {
        let mut counts = Vec::new();
        for (index, (term, synonyms)) in self.query.terms.iter().zip(&self.synonyms).enumerate() {
            if term == stem {
                counts.push((index, 1.0));
            } else if synonyms.contains(stem) || lexicon::abbreviates(term, stem) {
                counts.push((index, RELATED));
            }
        }
        counts
    }
}

fn first_byte(word: &[u8]) -> usize {
    word.first().map_or(0, |&byte| byte.into())
}
