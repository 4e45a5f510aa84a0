//! The memories that a prompt brings back unasked.

use std::collections::HashSet;
use std::time::Instant;

use anyhow::Result;
use serde::Serialize;

use super::embedding;
use super::embedding::Vector;
use super::lexicon::Word;
use super::lookup::{Lookup, MEANING_BAR, Ranked, WORD_BAR};
use super::query::Query;
use crate::memory::{Memory, MemoryId, ProjectMemory};

const RECALLED: usize = 5;
/// A term that more memories hold says little, and would take long to look up.
const COMMONEST: u32 = 500;
/// Words weigh as if there were at least so many memories. In two of three, a word is not common.
const FEWEST_ROWS: usize = 50;
/// What each point of the score by words adds to the cosine.
const WORD_WORTH: f64 = 0.1;
/// Words that reach this many times their bar are enough, whatever the model says.
const WORDS_ALONE: f64 = 1.6;
/// The cosine that is enough for a memory that shares no topic with the prompt.
const MEANING_ALONE: f64 = 0.5;
/// The fit that is enough for one that shares several, which seldom happens by chance, and for a
/// convention, which the code does not show.
const LOWER_BAR: f64 = 0.9;
/// Among more rows some match better by chance, so the bars rise with their logarithm.
const USUAL_ROWS: f64 = 100.0;
const CROWDING: f64 = 0.05;
/// Once one memory passes, the prompt is about the project, and this fit earns the next few a title.
const COMPANION: f64 = 0.5;
/// The share of the best memory's merit that another needs for its text, and for its title.
const FOR_TEXT: f64 = 0.6;
const FOR_TITLE: f64 = 0.4;

/// What a prompt brings of a memory, or why it brings nothing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Text,
    Title,
    AlreadyGiven,
    NoTopic,
    TooWeak,
    FarBehind,
    NoRoom,
}

impl Verdict {
    pub fn comes(self) -> bool {
        matches!(self, Verdict::Text | Verdict::Title)
    }
}

/// One of the memories that are nearest to a prompt.
pub struct Candidate {
    pub ranked: Ranked<Memory>,
    /// How well it answers the prompt. The bar is 1, in a store of any size.
    pub fit: f64,
    pub verdict: Verdict,
}

/// The memories that a conversation has been given.
#[derive(Clone, Copy, Default)]
pub struct Given<'a> {
    pub texts: &'a [MemoryId],
    pub titles: &'a [MemoryId],
}

impl ProjectMemory {
    /// The memories that are nearest to a prompt, best first. At most five of them come, and often
    /// none. If the embedding model has not answered by the deadline, words decide alone.
    pub fn recall(&self, prompt: &str, given: Given, deadline: Instant) -> Result<Vec<Candidate>> {
        let query = Query::of_prompt(prompt);
        if query.words.iter().all(|&word| word == Word::General) && query.literals.is_empty() {
            return Ok(Vec::new());
        }
        self.candidates(&query, given, Some(deadline))
    }

    /// As `recall` in a new conversation, but it looks even where nothing can come, to say why.
    pub fn explain_recall(&self, prompt: &str) -> Result<Vec<Candidate>> {
        self.candidates(&Query::of_prompt(prompt), Given::default(), None)
    }

    fn candidates(
        &self,
        query: &Query,
        given: Given,
        deadline: Option<Instant>,
    ) -> Result<Vec<Candidate>> {
        let vectors = embedding::of_query(&self.store.env, query.texts(), deadline);
        let ranked = self.rank_unasked(query, &vectors, RECALLED)?;
        let rows = self.store.read(|| self.count())? as f64;
        let bar = Bar {
            crowding: 1.0 + CROWDING * (rows / USUAL_ROWS).max(1.0).ln(),
            prompt_has_topic: query.words.contains(&Word::Topic),
        };
        Ok(judge(ranked, &bar, given))
    }

    /// Unlike a search, this must be quick for any text, and its scores must mean the same in a
    /// store of any size.
    pub(super) fn rank_unasked(
        &self,
        query: &Query,
        vectors: &[Vector],
        limit: usize,
    ) -> Result<Vec<Ranked<Memory>>> {
        self.store.read(|| {
            let all = Lookup::of_memories(self, vectors)?;
            let lookup = Lookup { rows: all.rows.max(FEWEST_ROWS), commonest: COMMONEST, ..all };
            lookup.rank(query, limit, |id| self.served(MemoryId(id)))
        })
    }
}

/// Whether a memory is worth showing by itself.
struct Bar {
    crowding: f64,
    prompt_has_topic: bool,
}

impl Bar {
    fn fit(&self, ranked: &Ranked<Memory>) -> f64 {
        let by_words = ranked.words / WORD_BAR;
        let with_meaning = |cosine| {
            let by_both = (cosine + WORD_WORTH * ranked.words) / MEANING_BAR;
            f64::max(by_both, by_words / WORDS_ALONE)
        };
        ranked.cosine.map_or(by_words, with_meaning) / self.crowding
    }

    fn is_passed_by(&self, ranked: &Ranked<Memory>) -> bool {
        let is_close = |cosine| cosine >= MEANING_ALONE * self.crowding;
        match ranked.topics.as_slice() {
            [] => self.prompt_has_topic && ranked.cosine.is_some_and(is_close),
            [_] if ranked.found.category != "convention" => self.fit(ranked) >= 1.0,
            _ => self.fit(ranked) >= LOWER_BAR,
        }
    }
}

fn judge(ranked: Vec<Ranked<Memory>>, bar: &Bar, given: Given) -> Vec<Candidate> {
    let passing = ranked.iter().filter(|ranked| bar.is_passed_by(ranked));
    let best = passing.map(|ranked| ranked.merit).reduce(f64::max);
    let (mut candidates, mut answered, mut coming) = (Vec::new(), HashSet::new(), 0);
    for (place, ranked) in ranked.into_iter().enumerate() {
        let (fit, passes) = (bar.fit(&ranked), bar.is_passed_by(&ranked));
        // A prompt can be about several things, so each sentence's best answer stands by itself.
        let leads = passes && answered.insert(ranked.sentence);
        let is_within = |share: f64| best.is_some_and(|best| ranked.merit >= share * best);
        let is_companion = place < RECALLED && fit >= COMPANION;
        let deserved = if leads || (passes && is_within(FOR_TEXT)) {
            Verdict::Text
        } else if (passes || is_companion) && is_within(FOR_TITLE) {
            Verdict::Title
        } else if passes {
            Verdict::FarBehind
        } else if ranked.topics.is_empty() {
            Verdict::NoTopic
        } else {
            Verdict::TooWeak
        };
        let id = &ranked.found.id;
        let verdict = match deserved {
            Verdict::Text | Verdict::Title if given.texts.contains(id) => Verdict::AlreadyGiven,
            Verdict::Title if given.titles.contains(id) => Verdict::AlreadyGiven,
            Verdict::Text | Verdict::Title if coming == RECALLED => Verdict::NoRoom,
            deserved => deserved,
        };
        coming += usize::from(verdict.comes());
        candidates.push(Candidate { ranked, fit, verdict });
    }
    candidates
}
