//! The memories that may say the same as a text, or its opposite.

use anyhow::Result;

use super::lookup::Ranked;
use super::query::Query;
use super::{embedding, vectors};
use crate::memory::{Memory, MemoryKind, Store};

/// Either is enough: this share of the text's words, by weight, or this cosine.
const WORDS: f64 = 0.4;
const COSINE: f64 = 0.7;

impl Store {
    /// At most `limit` live memories that are close to a title and its content, the closest first.
    /// A memory with that very text is one of them. Summaries are not.
    pub fn alike(
        &self,
        project: &str,
        title: &str,
        content: &str,
        limit: usize,
    ) -> Result<Vec<Memory>> {
        let text = vectors::embedded_text(title, content);
        let vectors = embedding::of_query(&self.env, [text.as_str()].into_iter(), None);
        let mut ranked = self.rank_unasked(project, &Query::of_prompt(&text), &vectors, limit)?;
        let likeness =
            |it: &Ranked<Memory>| (it.share / WORDS).max(it.cosine.unwrap_or(0.0) / COSINE);
        ranked.retain(|it| likeness(it) >= 1.0 && it.found.kind != MemoryKind::Summary);
        ranked.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        Ok(ranked.into_iter().take(limit).map(|ranked| ranked.found).collect())
    }
}

#[cfg(test)]
mod tests {
    use crate::base::env::{Env, Os};
    use crate::memory::{Draft, Origin, Store};

    #[test]
    fn a_contradiction_is_alike_and_a_neighbour_is_not() {
        let home = tempfile::tempdir().unwrap();
        let store = Store::open(&Env::bare(Os::Linux, home.path())).unwrap();
        for (title, content) in [
            ("Pool size is 32", "Postgres allows the order service 32 connections."),
            ("Postgres needs vacuuming", "A nightly job does it, since autovacuum lags."),
        ] {
            let draft = Draft { title: title.into(), content: content.into(), ..Draft::default() };
            store.save("p", draft, &Origin::person()).unwrap();
        }
        let alike = |title, content| {
            Vec::from_iter(store.alike("p", title, content, 5).unwrap().iter().map(|it| it.id))
        };
        assert_eq!(alike("Pool size is 64", "Postgres now takes 64 connections."), [1]);
        assert!(alike("Postgres backups", "They go to the archive bucket weekly.").is_empty());
    }
}
