//! How well a text's words answer a query: BM25 over all of it and over its best passage, plus
//! credit for the query's phrases and literals.
//!
//! One mention of a word that no other row holds scores 1, whatever the size of the store.

use std::collections::BTreeSet;

use super::lexicon::Word;
use super::matches::{Match, Matches};
use super::query::{Query, Sentence};

/// BM25's usual constants.
const SATURATION: f64 = 1.2;
const LENGTH_PENALTY: f64 = 0.75;
/// In words: two or three sentences, and the length of a phrase.
const PASSAGE: usize = 50;
const PHRASE: usize = 3;
/// The share of its weight that a word keeps if it is no topic.
const GENERAL: f64 = 0.4;
/// A path or an identifier counts as this many words, on top of those that it is made of.
const LITERAL: f64 = 1.5;
/// What the rest of a query counts for, beside the sentence that a text answers best.
const OTHER_SENTENCES: f64 = 0.3;

/// The fewer of `all` hold a term, the more it weighs.
pub fn rarity(holders: f64, all: f64) -> f64 {
    (1.0 + ((all - holders).max(0.0) + 0.5) / (holders + 0.5)).ln()
}

/// How much of its weight a term keeps, going by the language alone.
pub fn content_share(word: Word, in_rule: bool) -> f64 {
    match word {
        Word::Topic => 1.0,
        Word::Routine if in_rule => 1.0,
        Word::Routine | Word::General => GENERAL,
    }
}

/// What each part of a query weighs.
pub struct TermWeights<'a> {
    query: &'a Query<'a>,
    whole: Sentence<'a>,
    in_rule: bool,
    in_rows: Vec<f64>,
    in_passages: Vec<f64>,
    literals: Vec<f64>,
    usual_words: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Score {
    pub words: f64,
    /// The byte of the body at which the best passage starts.
    pub passage_start: usize,
    /// The position of the sentence that the text answers best.
    pub sentence: usize,
}

impl<'a> TermWeights<'a> {
    /// `holders` says for each term how many of the `rows` hold it. `texts` are the shortlist.
    pub fn new(
        query: &'a Query,
        holders: &[usize],
        rows: usize,
        texts: &[Matches],
        in_rule: bool,
    ) -> Self {
        let words: usize = texts.iter().map(|text| text.words).sum();
        let usual_words = words.max(1) as f64 / texts.len().max(1) as f64;
        let passages_a_row = (usual_words / PASSAGE as f64).max(1.0);
        let rows = rows.max(1) as f64;
        let unit = rarity(1.0, rows);
        let (mut in_rows, mut in_passages) = (Vec::new(), Vec::new());
        for (index, &word) in query.words.iter().enumerate() {
            let (holders, scale) =
                (holders[index].max(1) as f64, content_share(word, in_rule) / unit);
            // The index knows only rows, so the texts at hand say how often a row repeats the term.
            let counts = texts.iter().map(|text| text.whole[index]).filter(|&n| n >= 1.0);
            let repeats = counts.clone().sum::<f64>() / counts.count().max(1) as f64;
            let passages = holders * repeats.clamp(1.0, passages_a_row);
            in_rows.push(scale * rarity(holders, rows));
            in_passages.push(scale * rarity(passages, rows * passages_a_row));
        }
        let weigh_literal = |index: usize| {
            let holders = texts.iter().filter(|text| text.literals[index]).count();
            LITERAL * rarity(holders as f64, rows) / unit
        };
        let literals = (0..query.literals.len()).map(weigh_literal).collect();
        TermWeights {
            query,
            whole: query.whole(),
            in_rule,
            in_rows,
            in_passages,
            literals,
            usual_words,
        }
    }

    /// Never less than for any one sentence alone, so that a long prompt loses nothing.
    pub fn score(&self, text: &Matches) -> Score {
        let sentences = self.query.sentences.iter().enumerate();
        let scores = sentences
            .map(|(at, sentence)| Score { sentence: at, ..self.score_sentence(sentence, text) });
        let mut best = scores.max_by(|a, b| a.words.total_cmp(&b.words)).unwrap_or_default();
        if self.query.sentences.len() > 1 {
            let whole = self.score_sentence(&self.whole, text).words;
            best.words += OTHER_SENTENCES * (whole - best.words).max(0.0);
        }
        best
    }

    /// The query's topics that a text holds. A rule is about a routine that its heading names.
    pub fn topics(&self, text: &Matches) -> Vec<String> {
        let Query { typed, words, literals, .. } = self.query;
        let is_shared = |&term: &usize| match words[term] {
            Word::Topic => text.whole[term] > 0.0,
            Word::Routine => self.in_rule && text.heading[term] > 0.0,
            Word::General => false,
        };
        let terms = (0..typed.len()).filter(is_shared).map(|term| typed[term].clone());
        let literals = literals.iter().zip(&text.literals).filter(|(_, is_held)| **is_held);
        literals.map(|(&literal, _)| literal.into()).chain(terms).collect()
    }

    /// How much of the query a text holds, by weight. A mention in a long text counts for less.
    pub fn share(&self, text: &Matches) -> f64 {
        let length = text.words as f64 / self.usual_words;
        let held = |(weight, &count): (&f64, &f64)| weight * gain(count, length).min(1.0);
        self.in_rows.iter().zip(&text.whole).map(held).sum::<f64>()
            / self.in_rows.iter().sum::<f64>()
    }

    fn score_sentence(&self, sentence: &Sentence, text: &Matches) -> Score {
        if sentence.terms.iter().all(|&term| text.whole[term] == 0.0) {
            return Score::default();
        }
        let length = text.words as f64 / self.usual_words;
        let in_whole = |&term: &usize| self.in_rows[term] * gain(text.whole[term], length);
        let whole: f64 = sentence.terms.iter().map(in_whole).sum();

        // From here on a term goes by its position in the sentence.
        let renumber = |found: &Match| {
            Some(Match {
                term: sentence.terms.iter().position(|&own| own == found.term)?,
                ..*found
            })
        };
        let body: Vec<_> = text.body.iter().filter_map(renumber).collect();
        let pick = |all: &[f64]| Vec::from_iter(sentence.terms.iter().map(|&term| all[term]));
        let weights = pick(&self.in_passages);
        let passage = best_passage(&weights, pick(&text.heading), &body);

        let held = sentence.literals.iter().filter(|&&literal| text.literals[literal]);
        let literals: f64 = held.map(|&literal| self.literals[literal]).sum();
        let words = (whole + passage.score + phrases(&weights, &body)) / 2.0 + literals;
        // A short prompt has few words to reach the bar with. To hold all of them doubles the score.
        let share = passage.terms as f64 / sentence.terms.len() as f64;
        let bonus = if self.query.is_prompt { share.powi(3) } else { 0.0 };
        Score { words: words * (1.0 + bonus), passage_start: passage.start, sentence: 0 }
    }
}

/// BM25's reward for so many mentions. `length` is a multiple of the usual one.
fn gain(count: f64, length: f64) -> f64 {
    let half_way = SATURATION * (1.0 - LENGTH_PENALTY + LENGTH_PENALTY * length);
    count * (SATURATION + 1.0) / (count + half_way)
}

#[derive(Clone, Copy)]
struct Passage {
    score: f64,
    /// How many of the terms it holds.
    terms: usize,
    start: usize,
}

/// Slides a window over the body. The heading's counts belong to every passage.
fn best_passage(weights: &[f64], mut counts: Vec<f64>, body: &[Match]) -> Passage {
    // Adding and taking away leaves a rounding error where nothing is held.
    const TRACE: f64 = 1e-6;
    let worth = |term: usize, count: f64| weights[term] * gain(count, 1.0);
    let held = |counts: &[f64]| counts.iter().filter(|&&count| count > TRACE).count();
    let mut score = counts.iter().enumerate().map(|(term, &count)| worth(term, count)).sum();
    let (mut best, mut first) = (Passage { score, terms: held(&counts), start: 0 }, 0);
    for last in body {
        let mut change = |term: usize, by: f64| {
            score += worth(term, counts[term] + by) - worth(term, counts[term]);
            counts[term] += by;
        };
        change(last.term, last.count);
        while last.word - body[first].word >= PASSAGE {
            change(body[first].term, -body[first].count);
            first += 1;
        }
        if score > best.score + TRACE {
            best = Passage { score, terms: held(&counts), start: body[first].byte };
        }
    }
    best
}

/// Credit, once each, for terms that stand side by side in the query and close together here.
fn phrases(weights: &[f64], body: &[Match]) -> f64 {
    let exact = || body.iter().filter(|found| found.count == 1.0);
    let pairs = exact().zip(exact().skip(1));
    let close = pairs.filter(|(a, b)| a.term.abs_diff(b.term) == 1 && b.word - a.word <= PHRASE);
    let firsts: BTreeSet<_> = close.map(|(a, b)| a.term.min(b.term)).collect();
    firsts.into_iter().map(|first| weights[first].min(weights[first + 1])).sum()
}
