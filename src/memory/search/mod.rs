//! Finding memories and turns on request.

mod alike;
pub mod embedding;
mod lexicon;
pub mod lookup;
mod matches;
mod query;
mod rank;
pub mod recall;
mod vectors;

use std::cmp::Reverse;

use anyhow::Result;

use crate::memory::store::{MemoryField, TURNS, types};
use crate::memory::{Audience, Memory, MemoryId, ProjectMemory, Time, Turn};
use lookup::{Hit, Lookup, Ranked, best_memories};
use query::Query;
use vectors::Closeness;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    pub category: Option<String>,
    /// A memory must have all of them.
    pub tags: Vec<String>,
    pub topic_key: Option<String>,
    pub agent: Option<String>,
    /// Other names of `agent`. A server records whichever name it was started with.
    pub agent_aliases: Vec<String>,
    pub audience: Option<Audience>,
    /// Its text must have changed at this time or later.
    pub since: Option<Time>,
}

impl Filter {
    /// The test, with labels spelt as the store spells them.
    pub(super) fn test(&self) -> impl Fn(&Memory) -> bool {
        let [category, topic, agent] = [&self.category, &self.topic_key, &self.agent]
            .map(|wanted| wanted.as_deref().and_then(types::label));
        let (tags, audience, since) = (types::tags(&self.tags), self.audience, self.since);
        let agents = Vec::from_iter(agent.iter().chain(&self.agent_aliases).cloned());
        move |memory| {
            category.as_ref().is_none_or(|category| *category == memory.category)
                && (topic.is_none() || topic == memory.topic_key)
                && (agents.is_empty()
                    || agents.iter().any(|name| name.eq_ignore_ascii_case(&memory.origin.agent)))
                && audience.is_none_or(|audience| audience == memory.audience())
                && since.is_none_or(|since| memory.updated_at >= since)
                && tags.iter().all(|tag| memory.tags.contains(tag))
        }
    }
}

impl ProjectMemory {
    /// Live memories that hold any word of the query, or with the model are close to it; best first.
    pub fn search(&self, query: &str, filter: &Filter, limit: usize) -> Result<Vec<Hit<Memory>>> {
        let query = Query::of_search(query);
        let vectors = embedding::of_query(&self.store.env, query.texts(), None);
        self.store.read(|| {
            let lookup = Lookup::of_memories(self, &vectors)?;
            let test = filter.test();
            let load = |id| Ok(self.served(MemoryId(id))?.filter(&test));
            Ok(best_memories(lookup.rank(&query, limit, load)?.into_iter(), limit))
        })
    }

    /// As `search`, in what was said in the project's sessions.
    pub fn search_history(
        &self,
        query: &str,
        agent: Option<&str>,
        limit: usize,
    ) -> Result<Vec<Hit<Turn>>> {
        self.store.read(|| {
            let lookup = Lookup {
                store: &self.store,
                index: TURNS,
                project_keys: vec![self.key()?],
                rows: self.store.count_turns(self.id()?)?,
                commonest: u32::MAX,
                closeness: Closeness::default(),
            };
            let cutoff = self.store.history_cutoff()?;
            let condition = "t.id = ?1 AND agent = ifnull(?2, agent) COLLATE NOCASE AND at >= ?3";
            let load = |id| Ok(self.store.select_turns(condition, (id, agent, cutoff))?.pop());
            let ranked = lookup.rank(&Query::of_search(query), limit, load)?;
            Ok(ranked.into_iter().take(limit).map(Ranked::hit).collect())
        })
    }

    /// The memories that `restore` can bring back, the last to be forgotten first.
    pub fn forgotten(&self, filter: &Filter, limit: usize) -> Result<Vec<Memory>> {
        let condition = "m.project IN (?1, 0) AND state = 'forgotten' AND content != ''";
        let mut memories = self.store.read(|| self.store.select(condition, [self.key()?]))?;
        memories.retain(filter.test());
        memories.sort_by_key(|memory| {
            let stamps = memory.changes.get(&MemoryField::State);
            Reverse((stamps.and_then(|stamps| stamps.last()).map(|stamp| stamp.0), memory.id))
        });
        memories.truncate(limit);
        Ok(memories)
    }

    /// Live memories, newest first.
    pub fn list(&self, filter: &Filter, limit: usize) -> Result<Vec<Memory>> {
        self.store.read(|| {
            let sql = "SELECT id FROM memories WHERE project IN (?1, 0) AND state = 'live'
                       ORDER BY updated_at DESC, id DESC";
            let ids = self.store.values(sql, [self.key()?])?;
            let test = filter.test();
            let load = |id| Ok(self.served(id)?.filter(&test));
            ids.into_iter().map(load).filter_map(Result::transpose).take(limit).collect()
        })
    }
}
