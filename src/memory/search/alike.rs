//! The memories that may say the same as a text, or its opposite.

use anyhow::Result;

use super::embedding;
use super::lookup::Ranked;
use super::query::Query;
use crate::memory::{Memory, MemoryKind, ProjectMemory};

/// Either is enough: this share of the text's words, by weight, or this cosine.
const WORDS: f64 = 0.4;
const COSINE: f64 = 0.7;

impl ProjectMemory {
    /// At most `limit` live memories that are close to this one, the closest first. It is one of
    /// them itself. Summaries are not.
    pub(in crate::memory) fn alike(&self, memory: &Memory, limit: usize) -> Result<Vec<Memory>> {
        let text = memory.embedded_text();
        let vectors = embedding::of_query(&self.store.env, [text.as_str()].into_iter(), None);
        let mut ranked = self.rank_unasked(&Query::of_prompt(&text), &vectors, limit)?;
        let likeness = |other: &Ranked<Memory>| {
            (other.share / WORDS).max(other.cosine.unwrap_or(0.0) / COSINE)
        };
        ranked.retain(|other| likeness(other) >= 1.0 && other.found.kind != MemoryKind::Summary);
        ranked.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        Ok(ranked.into_iter().take(limit).map(|ranked| ranked.found).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::env::{Env, Os};
    use crate::memory::{Draft, Origin, Store};

    #[test]
    fn a_contradiction_is_alike_and_a_neighbour_is_not() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(&Env::bare(Os::Linux, home.path())).unwrap();
        let memory = ProjectMemory::without_checkout(store, Some(&"p".into())).unwrap();
        let alike = |title: &str, content: &str| {
            let draft = Draft { title: title.into(), content: content.into(), ..Draft::default() };
            let saved = memory.change(None, drop, |change| change.save(draft, &Origin::person()));
            Vec::from_iter(memory.with_alike(saved.unwrap()).alike.iter().map(|other| other.id.0))
        };
        alike("Pool size is 32", "Postgres allows the order service 32 connections.");
        alike("Postgres needs vacuuming", "A nightly job does it, since autovacuum lags.");
        assert!(alike("Postgres backups", "They go to the archive bucket weekly.").is_empty());
        assert_eq!(alike("Pool size is 64", "Postgres now takes 64 connections."), [1]);
    }
}
