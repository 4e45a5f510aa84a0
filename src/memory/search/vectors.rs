//! The cache of the memories' vectors. A memory that has none yet is ranked by its words alone.

use std::time::Instant;

use anyhow::Result;

use super::embedding;
use super::embedding::{Model, Vector};
use super::lookup::Order;
use crate::base::text::first_bytes;
use crate::memory::store::rows::digest;
use crate::memory::{Memory, Store};

/// Below this cosine, meaning alone finds nothing.
pub const FLOOR: f64 = 0.25;
/// More than the model reads of a text.
const TEXT_BYTES: usize = 2048;
/// How many memories share a commit.
const BATCH: usize = 8;

/// How close each memory is in meaning to a query, in the order of their ids.
#[derive(Default)]
pub struct Closeness(Vec<(i64, f64)>);

impl Closeness {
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
    /// Each memory's cosine with the closest of these vectors.
    pub(super) fn closeness(&self, project_keys: &[i64], asked: &[Vector]) -> Result<Closeness> {
        let mut cosines = Vec::new();
        if asked.is_empty() {
            return Ok(Closeness(cosines));
        }
        let sql = "SELECT memory, vector FROM vectors WHERE project = ?1 AND model = ?2";
        for key in project_keys {
            let rows = self.all(sql, (key, embedding::MODEL_KEY), |row| {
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

    /// The live memories that have no vector, newest first, in one project or in all.
    pub fn without_vectors(&self, project: Option<&str>) -> Result<Vec<i64>> {
        let sql = "
            SELECT m.id FROM projects p CROSS JOIN memories m ON m.project = p.key
            WHERE (?1 IS NULL OR p.id IN (?1, '')) AND state = 'live' AND NOT EXISTS (
              SELECT 1 FROM vectors WHERE project = m.project AND memory = m.id AND model = ?2
            ) ORDER BY updated_at DESC, m.id DESC";
        self.read(|| self.all(sql, (project, embedding::MODEL_KEY), |row| row.get(0)))
    }

    pub fn count_vectors(&self) -> Result<usize> {
        let sql = "SELECT count(*) FROM vectors WHERE model = ?1";
        let count = || self.first(sql, [embedding::MODEL_KEY], |row| row.get::<_, i64>(0));
        Ok(self.read(count)?.unwrap_or(0) as usize)
    }

    /// Makes vectors for these memories, a batch at a time, for as long as `goes_on` says so. That
    /// is told how many are done. The store is not locked while the model runs.
    pub fn make_vectors(
        &self,
        model: &Model,
        ids: &[i64],
        goes_on: impl Fn(usize) -> bool,
    ) -> Result<()> {
        let mut done = 0;
        for batch in ids.chunks(BATCH) {
            let load = || batch.iter().filter_map(|&id| self.by_id(id).transpose()).collect();
            let memories: Vec<Memory> = self.read(load)?;
            let texts: Vec<_> = memories.iter().map(text_of).collect();
            let vectors = model.embed(&texts)?;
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

    /// Makes vectors for the newest memories that have none, starting no batch after the deadline
    /// but the first. A failure costs nothing but meaning, and doctor reports what is left.
    pub fn catch_up(&self, project: Option<&str>, deadline: Instant) {
        if let Ok(Some(model)) = Model::open(&self.env)
            && let Ok(ids) = self.without_vectors(project)
        {
            let _ = self.make_vectors(&model, &ids, |_| Instant::now() < deadline);
        }
    }

    pub fn remove_vectors(&self) -> Result<()> {
        self.write(|| self.run("DELETE FROM vectors", []).map(drop))
    }

    /// Does nothing if the memory has changed or gone since its text was read.
    fn put_vector(&self, id: i64, text: &str, vector: &Vector) -> Result<()> {
        let is_current = |now: Memory| now.is_live() && text_of(&now) == text;
        if self.by_id(id)?.is_some_and(is_current) {
            let sql =
                "REPLACE INTO vectors SELECT project, id, ?2, ?3, ?4 FROM memories WHERE id = ?1";
            self.run(sql, (id, embedding::MODEL_KEY, digest(text), vector.bytes()))?;
        }
        Ok(())
    }

    /// Drops a memory's vector, unless it fits what the memory has become.
    pub(in crate::memory) fn outdate_vector(
        &self,
        project_key: i64,
        memory: &Memory,
    ) -> Result<()> {
        let fitting = memory.is_live().then(|| digest(&text_of(memory)));
        let sql =
            "DELETE FROM vectors WHERE project = ?1 AND memory = ?2 AND text_digest IS NOT ?3";
        self.run(sql, (project_key, memory.id, fitting)).map(drop)
    }
}

fn text_of(memory: &Memory) -> String {
    embedded_text(&memory.title, &memory.content)
}

pub(super) fn embedded_text(title: &str, content: &str) -> String {
    format!("{}. {}", first_bytes(title, TEXT_BYTES), first_bytes(content, TEXT_BYTES))
}
