//! What search and recall share: the index and the vectors give a shortlist, which is then read
//! and put in order.

use std::collections::HashSet;

use anyhow::Result;

use super::embedding::Vector;
use super::lexicon::Word;
use super::matches::Matcher;
use super::query::{Query, Sentence};
use super::rank;
use super::rank::{Score, TermWeights};
use super::vectors::{Closeness, FLOOR, Order};
use crate::base::text::{clip, squeeze};
use crate::memory::store::{Index, LONG_TEXT, MEMORIES, PROMINENT, heading};
use crate::memory::{Memory, MemoryKind, ProjectMemory, Store, Turn};

/// How many more rows are read than were asked for, and how many for each of several sentences.
const SHORTLIST: usize = 40;
const SENTENCE_SHORTLIST: usize = 6;
/// In bytes. Of the long texts on its shortlist, a hook has time to read only the first few.
const LONG_TEXTS_IN_A_HOOK: usize = 384 << 10;
/// A captured memory's share of the score that a deliberate one would get.
const CAPTURED: f64 = 0.7;
/// The same for one that is stale or from another branch, and for one of the current folder.
const IN_DOUBT: f64 = 0.7;
const NEAR: f64 = 1.5;
/// The score by words at which a memory is worth showing unasked, and the same for its cosine.
pub const WORD_BAR: f64 = 1.75;
pub const MEANING_BAR: f64 = 0.44;
/// The types of memory that say how things are done. One that was given no type may.
const RULES: [&str; 3] = ["convention", "preference", "note"];
/// About how many words of a text the model reads.
const EMBEDDED_WORDS: f64 = 80.0;
/// In characters.
const SNIPPET: usize = 200;
const LEAD_IN: usize = 40;

/// What can be searched.
pub trait Text {
    fn heading(&self) -> String;
    fn body(&self) -> &str;
    /// Multiplies its merit in the order, for what counts apart from the query. It decides where a
    /// text stands among the others, never whether it is found.
    fn weight(&self) -> f64 {
        1.0
    }
    /// Whether it says how things are done, rather than what once happened.
    fn is_rule(&self) -> bool {
        false
    }
}

impl Text for Memory {
    fn heading(&self) -> String {
        heading(self)
    }
    fn body(&self) -> &str {
        &self.content
    }
    fn weight(&self) -> f64 {
        let factors = [
            (self.kind == MemoryKind::Captured, CAPTURED),
            (self.standing.is_in_doubt(), IN_DOUBT),
            (self.standing.is_near, NEAR),
        ];
        factors.iter().filter(|factor| factor.0).map(|factor| factor.1).product()
    }
    fn is_rule(&self) -> bool {
        self.pinned || RULES.contains(&self.category.as_str())
    }
}

impl Text for Turn {
    fn heading(&self) -> String {
        String::new()
    }
    fn body(&self) -> &str {
        &self.content
    }
}

#[derive(Debug)]
pub struct Hit<T> {
    pub found: T,
    pub snippet: String,
}

pub struct Ranked<T> {
    pub found: T,
    /// Its score by words, and the position of the sentence that it answers best.
    pub words: f64,
    pub sentence: usize,
    /// The query's topics that it holds.
    pub topics: Vec<String>,
    /// How much of the query it holds, by weight, from 0 to 1.
    pub share: f64,
    /// `None` without the model, or without a vector.
    pub cosine: Option<f64>,
    /// What it is put in order by.
    pub merit: f64,
    passage_start: usize,
}

impl<T: Text> Ranked<T> {
    pub fn hit(self) -> Hit<T> {
        Hit { snippet: self.snippet(), found: self.found }
    }

    pub fn snippet(&self) -> String {
        snippet(self.found.body(), self.passage_start)
    }
}

/// One look into an index.
pub struct Lookup<'a> {
    pub store: &'a Store,
    pub index: Index,
    pub project_keys: Vec<i64>,
    /// How many rows those projects hold.
    pub rows: usize,
    /// A term that more rows hold is ignored.
    pub commonest: u32,
    pub closeness: Closeness,
}

/// How many rows hold a term, and a rough credit for each by its id.
struct Holders {
    count: usize,
    credits: Vec<(i64, i64)>,
}

impl<'a> Lookup<'a> {
    /// Among the memories that a project sees, by every term.
    pub fn of_memories(memory: &'a ProjectMemory, vectors: &[Vector]) -> Result<Lookup<'a>> {
        let store = &memory.store;
        let sql = "SELECT key FROM projects WHERE id IN (?1, '') AND live > 0";
        let project_keys = store.values(sql, [&memory.project])?;
        let (rows, closeness) = (memory.count()?, Closeness::to(vectors, store, &project_keys)?);
        Ok(Lookup { store, index: MEMORIES, project_keys, rows, commonest: u32::MAX, closeness })
    }

    /// At least `limit` of the rows that `load` lets through, if so many match; the best first.
    pub fn rank<T: Text>(
        &self,
        query: &Query,
        limit: usize,
        load: impl Fn(i64) -> Result<Option<T>>,
    ) -> Result<Vec<Ranked<T>>> {
        let holders =
            query.terms.iter().zip(&query.words).map(|(term, &word)| self.holders(term, word));
        let holders = holders.collect::<Result<Vec<_>>>()?;
        let mut sources = vec![
            (rough_order(&holders, &query.whole()), limit.saturating_add(SHORTLIST)),
            (self.closeness.order(), limit.saturating_add(SHORTLIST / 4)),
        ];
        if query.sentences.len() > 1 {
            let orders = query.sentences.iter().map(|sentence| rough_order(&holders, sentence));
            sources.extend(orders.map(|order| (order, SENTENCE_SHORTLIST)));
        }
        let mut shortlist = shortlist(sources, load)?;
        if self.store.deadline.get().is_some() {
            let mut room = LONG_TEXTS_IN_A_HOOK;
            shortlist.retain(|(_, text)| {
                if text.body().len() <= LONG_TEXT {
                    return true;
                }
                room = room.saturating_sub(text.body().len());
                room > 0
            });
        }

        let mut matcher = Matcher::new(query);
        let read = |(_, text): &(i64, T)| matcher.read(&text.heading(), text.body());
        let matches: Vec<_> = shortlist.iter().map(read).collect();
        let counts: Vec<_> = holders.iter().map(|holders| holders.count).collect();
        let [usual, for_rules] = [false, true]
            .map(|in_rule| TermWeights::new(query, &counts, self.rows, &matches, in_rule));
        let mut ranked = Vec::new();
        for ((id, found), matches) in shortlist.into_iter().zip(&matches) {
            let weights = if found.is_rule() { &for_rules } else { &usual };
            let Score { words, passage_start, sentence } = weights.score(matches);
            let (share, topics) = (weights.share(matches), weights.topics(matches));
            let cosine = self.closeness.of(id);
            let merit = merit(words, cosine, matches.words);
            ranked.push(Ranked {
                found,
                words,
                sentence,
                topics,
                share,
                cosine,
                merit,
                passage_start,
            });
        }
        let place = |ranked: &Ranked<T>| ranked.merit * ranked.found.weight();
        ranked.sort_by(|a, b| place(b).total_cmp(&place(a)));
        Ok(ranked)
    }

    fn holders(&self, term: &str, word: Word) -> Result<Holders> {
        let Lookup { store, index, project_keys, rows, commonest, .. } = self;
        let ids = index.holders(store, project_keys, term, commonest.saturating_add(1))?;
        if ids.len() > *commonest as usize {
            return Ok(Holders { count: *rows, credits: Vec::new() });
        }
        let weight =
            rank::rarity(ids.len() as f64, *rows as f64) * rank::content_share(word, false);
        let credit = (weight * 1000.0) as i64 + 2;
        let mut credits: Vec<_> = ids.iter().map(|&id| (id, credit)).collect();
        if !ids.is_empty() {
            let prominent =
                index.holders(store, project_keys, &format!("{PROMINENT}{term}"), u32::MAX)?;
            credits.extend(prominent.iter().map(|&id| (id, credit / 2)));
        }
        Ok(Holders { count: ids.len(), credits })
    }
}

/// Meaning is the better judge of whether a text fits at all, and words of which fits best. A cosine
/// speaks only for the part that the model has read; the rest counts as neither close nor far.
fn merit(words: f64, cosine: Option<f64>, length: usize) -> f64 {
    let read = (EMBEDDED_WORDS / length as f64).min(1.0);
    let meaning = cosine.map_or(0.0, |cosine| read * cosine.max(0.0) + (1.0 - read) * FLOOR);
    words / WORD_BAR + meaning / MEANING_BAR
}

fn rough_order(holders: &[Holders], sentence: &Sentence) -> Order {
    let mut credits: Vec<_> =
        sentence.terms.iter().flat_map(|&term| &holders[term].credits).copied().collect();
    credits.sort_by_key(|credit| credit.0);
    let total = |row: &[(i64, i64)]| row.iter().fold((0, 0), |sum, c| (sum.0 + c.1, c.0));
    credits.chunk_by(|a, b| a.0 == b.0).map(total).collect()
}

/// So many of the first rows of each order, each row once.
fn shortlist<T>(
    sources: Vec<(Order, usize)>,
    load: impl Fn(i64) -> Result<Option<T>>,
) -> Result<Vec<(i64, T)>> {
    let (mut rows, mut taken) = (Vec::new(), HashSet::new());
    for (mut order, mut wanted) in sources {
        while wanted > 0
            && let Some((_, id)) = order.pop()
        {
            if !taken.contains(&id) {
                let Some(row) = load(id)? else { continue };
                rows.push((id, row));
                taken.insert(id);
            }
            wanted -= 1;
        }
    }
    Ok(rows)
}

/// The first so many, of which those that are in doubt go last.
pub fn best_memories(
    ranked: impl Iterator<Item = Ranked<Memory>>,
    limit: usize,
) -> Vec<Hit<Memory>> {
    let mut hits: Vec<_> = ranked.take(limit).map(Ranked::hit).collect();
    hits.sort_by_key(|hit| hit.found.standing.tier());
    hits
}

/// The passage on one line, from the start of a line or word.
fn snippet(body: &str, passage_start: usize) -> String {
    let before = body.get(..passage_start).unwrap_or_default();
    let lead_in = || before.char_indices().rev().take(LEAD_IN);
    let line = lead_in().find(|(_, c)| *c == '\n');
    let start = match line.or_else(|| lead_in().filter(|(_, c)| *c == ' ').last()) {
        _ if before.len() <= LEAD_IN || body.len() <= SNIPPET => 0,
        gap => gap.map_or(before.len(), |(at, _)| at),
    };
    let rest: String = body[start..].chars().take(SNIPPET * 4).collect();
    format!("{}{}", if start > 0 { "…" } else { "" }, clip(&squeeze(&rest), SNIPPET))
}
