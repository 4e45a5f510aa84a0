//! The memories that a prompt brings back unasked.

use std::time::Instant;

use anyhow::Result;

use super::embedding;
use super::embedding::Vector;
use super::lookup::{Lookup, Ranked, best_memories};
use super::query::Query;
use crate::memory::{Hit, Memory, MemoryId, ProjectMemory};

const RECALLED: usize = 5;
/// A term that more memories hold says little, and would take long to look up.
const COMMONEST: u32 = 500;
/// Words weigh as if there were at least so many memories. In two of three, a word is not common.
const FEWEST_ROWS: usize = 50;
/// Once one memory fits, the prompt is about the project. Then this fit is enough for the next
/// few, unless they are far behind.
const COMPANION: f64 = 0.5;
const FAR_BEHIND: f64 = 4.0;

impl ProjectMemory {
    /// At most five memories that fit a prompt, leaving out those that the model has `seen`; often
    /// none. If the embedding model has not answered by the deadline, words decide alone.
    pub fn recall(
        &self,
        prompt: &str,
        seen: &[MemoryId],
        deadline: Instant,
    ) -> Result<Vec<Hit<Memory>>> {
        let query = Query::of_prompt(prompt);
        let vectors = embedding::of_query(&self.store.env, query.texts(), Some(deadline));
        let ranked = self.rank_unasked(&query, &vectors, RECALLED)?;
        let best = ranked.iter().map(|ranked| ranked.fit).fold(0.0, f64::max);
        let for_companions = if best >= 1.0 { COMPANION.max(best / FAR_BEHIND) } else { 1.0 };
        let is_recalled = |(place, Ranked { found, fit, .. }): &(usize, Ranked<Memory>)| {
            let needed = if *place < RECALLED { for_companions.min(1.0) } else { 1.0 };
            *fit >= needed && !seen.contains(&found.id)
        };
        let recalled = ranked.into_iter().enumerate().filter(is_recalled);
        Ok(best_memories(recalled.map(|(_, ranked)| ranked), RECALLED))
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
