//! The full-text index: which rows hold which terms.
//!
//! A row's key there starts with its project's key, so one project's rows are a range and other projects
//! cost a search nothing.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Store;
use super::terms::{each_word, stem};

pub struct Index(&'static str);

pub const MEMORIES: Index = Index("memory_terms");
pub const TURNS: Index = Index("turn_terms");

const ID_BITS: u32 = 40;
const PURGE_PAGES: i64 = 200;
/// Marks a second entry for a term that a row's heading holds, or its body repeats.
pub const PROMINENT: char = '§';
const REPEATED: usize = 3;

impl Index {
    pub fn add(&self, store: &Store, project_key: i64, id: i64, entries: &str) -> Result<()> {
        let sql = format!("INSERT INTO {} (rowid, terms) VALUES (?1, ?2)", self.0);
        store.run(&sql, (project_key << ID_BITS | id, entries))
    }

    pub fn remove(&self, store: &Store, project_key: i64, id: i64) -> Result<()> {
        let sql = format!("DELETE FROM {} WHERE rowid = ?1", self.0);
        store.run(&sql, [project_key << ID_BITS | id])
    }

    /// A removed row's terms stay in the index until its segments are merged into one. This does a
    /// part of that, and returns the number of the next part, if there is one.
    pub fn purge(&self, store: &Store, part: i64) -> Result<Option<i64>> {
        // A negative number of pages starts a merge of everything, and a positive one goes on.
        let pages = if part == 0 { -PURGE_PAGES } else { PURGE_PAGES };
        let before = store.db.total_changes();
        store.run(&format!("INSERT INTO {0} ({0}, rank) VALUES ('merge', ?1)", self.0), [pages])?;
        Ok(if store.db.total_changes() - before > 1 { Some(part + 1) } else { None })
    }

    /// The ids of at most `limit` rows in each project that hold the term.
    pub fn holders(
        &self,
        store: &Store,
        project_keys: &[i64],
        term: &str,
        limit: u32,
    ) -> Result<Vec<i64>> {
        let sql = format!(
            "SELECT rowid FROM {0} WHERE {0} MATCH ?1 AND rowid >= ?2 AND rowid < ?3 LIMIT ?4",
            self.0
        );
        let mut ids = Vec::new();
        for project_key in project_keys {
            let first = project_key << ID_BITS;
            // A term holds no ASCII but letters and digits, so it cannot end its quotes.
            let params = (format!("\"{term}\""), first, first + (1 << ID_BITS), limit);
            ids.extend(store.all(&sql, params, |row| Ok(row.get::<_, i64>(0)? - first))?);
        }
        Ok(ids)
    }
}

/// What the index holds for a row.
pub fn entries(heading: &str, body: &str) -> String {
    let mut counts = BTreeMap::<String, usize>::new();
    each_word(heading, |word, _| *counts.entry(word.into()).or_default() += REPEATED);
    each_word(body, |word, _| *counts.entry(word.into()).or_default() += 1);
    let entries = counts.iter().map(|(word, &count)| match stem(word) {
        term if count >= REPEATED => format!("{term} {PROMINENT}{term} "),
        term => term + " ",
    });
    entries.collect()
}
