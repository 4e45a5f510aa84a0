//! The cache of the memories' vectors. A memory that has none yet is ranked by its words alone.

use std::collections::BinaryHeap;

use anyhow::Result;

use super::embedding;
use super::embedding::{Embedder, Vector};
use crate::memory::store::digest;
use crate::memory::{Memory, MemoryId, Store};
use crate::project::ProjectId;

/// Below this cosine, meaning alone finds nothing.
pub const FLOOR: f64 = 0.25;
/// How many memories share a commit.
const BATCH: usize = 8;

/// Rough scores, each with its row's id, so that of two equal rows the newer comes first.
pub type Order = BinaryHeap<(i64, i64)>;

/// How close each memory is in meaning to a query, in the order of their ids.
#[derive(Default)]
pub struct Closeness(Vec<(i64, f64)>);

impl Closeness {
    /// Each memory's cosine with the closest of these vectors.
    pub fn to(asked: &[Vector], store: &Store, project_keys: &[i64]) -> Result<Closeness> {
        let mut cosines = Vec::new();
        if asked.is_empty() {
            return Ok(Closeness(cosines));
        }
        let sql = "SELECT memory, vector FROM vectors WHERE project = ?1 AND model = ?2";
        for key in project_keys {
            let rows = store.all(sql, (key, embedding::MODEL_KEY), |row| {
                let stored = Vector::from_bytes(row.get_ref(1)?.as_blob().unwrap_or_default());
                let best = |stored: Vector| {
                    asked.iter().map(|vector| vector.cosine(&stored)).fold(-1.0, f64::max)
                };
                let id = row.get(0)?;
                Ok(stored.map(|stored| (id, best(stored))))
            })?;
            cosines.extend(rows.into_iter().flatten());
        }
        cosines.sort_by_key(|&(id, _)| id);
        Ok(Closeness(cosines))
    }

    pub fn of(&self, id: i64) -> Option<f64> {
        let found = self.0.binary_search_by_key(&id, |&(id, _)| id).ok()?;
        Some(self.0[found].1)
    }

    pub fn order(&self) -> Order {
        let close = self.0.iter().filter(|(_, cosine)| *cosine >= FLOOR);
        close.map(|&(id, cosine)| ((cosine * 1e6) as i64, id)).collect()
    }
}

impl Store {
    /// The live memories that have no vector, newest first, in one project or in all.
    pub fn without_vectors(&self, project: Option<&ProjectId>) -> Result<Vec<MemoryId>> {
        let sql = "
            SELECT m.id FROM projects p CROSS JOIN memories m ON m.project = p.key
            WHERE (?1 IS NULL OR p.id IN (?1, '')) AND state = 'live' AND NOT EXISTS (
              SELECT 1 FROM vectors WHERE project = m.project AND memory = m.id AND model = ?2
            ) ORDER BY updated_at DESC, m.id DESC";
        self.read(|| self.values(sql, (project, embedding::MODEL_KEY)))
    }

    pub fn count_vectors(&self) -> Result<usize> {
        let sql = "SELECT count(*) FROM vectors WHERE model = ?1";
        let count = || self.value::<i64>(sql, [embedding::MODEL_KEY]);
        Ok(self.read(count)?.unwrap_or(0) as usize)
    }

    /// Makes vectors for these memories, a batch at a time, for as long as `goes_on` says so. That
    /// is told how many are done. The store is not locked while the model runs.
    pub fn make_vectors(
        &self,
        embedder: &Embedder,
        ids: &[MemoryId],
        goes_on: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let mut done = 0;
        for batch in ids.chunks(BATCH) {
            let load = || batch.iter().filter_map(|&id| self.by_id(id).transpose()).collect();
            let memories: Vec<Memory> = self.read(load)?;
            let texts: Vec<_> = memories.iter().map(Memory::embedded_text).collect();
            let vectors = embedder.embed(&texts)?;
            self.write(|| {
                for ((memory, text), vector) in memories.iter().zip(&texts).zip(&vectors) {
                    self.put_vector(memory.id, text, vector)?;
                }
                Ok(())
            })?;
            done += batch.len();
            if !goes_on(done) {
                break;
            }
        }
        Ok(())
    }

    pub fn remove_vectors(&self) -> Result<()> {
        self.write(|| self.run("DELETE FROM vectors", []))
    }

    /// Does nothing if the memory has changed or gone since its text was read.
    fn put_vector(&self, id: MemoryId, text: &str, vector: &Vector) -> Result<()> {
        let is_current = |now: Memory| now.is_live() && now.embedded_text() == text;
        if self.by_id(id)?.is_some_and(is_current) {
            let sql =
                "REPLACE INTO vectors SELECT project, id, ?2, ?3, ?4 FROM memories WHERE id = ?1";
            self.run(sql, (id, embedding::MODEL_KEY, digest(text), vector.bytes()))?;
        }
        Ok(())
    }
}
