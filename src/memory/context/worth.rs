//! Which memories are most worth knowing when nothing has been asked yet.
//!
//! Worth is a date: when the text last changed, moved ahead for what lasts and for what gets used.
//! Each source of candidates reads the end of one index, so a large store costs no more.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;

use crate::memory::store::{LOCK_TIMEOUT, PERSONAL};
use crate::memory::{MemoryId, MemoryKind, ProjectMemory};

const YEAR: i64 = 365 * 24 * 60 * 60;
/// The types that hold until someone changes them. The index `by_lasting_type` lists the same.
const LASTING: [(&str, i64); 4] = [
    ("convention", 4 * YEAR),
    ("preference", 4 * YEAR),
    ("decision", 3 * YEAR),
    ("architecture", 3 * YEAR),
];
/// The kinds that are ranked together, each with its lead. Only the first has types that last.
pub(super) type Kinds = &'static [(MemoryKind, i64)];
pub(super) const TEAM: Kinds = &[(MemoryKind::Shared, 0)];
pub const LOCAL: Kinds =
    &[(MemoryKind::Saved, 0), (MemoryKind::Captured, -YEAR), (MemoryKind::Summary, -10 * YEAR)];
/// Each use adds this much, so that the most used catch up with conventions.
const USE: i64 = YEAR;
const MOST_USES: i64 = 4;

/// A date or a worth, and whose it is.
type Dated = (i64, MemoryId);

impl ProjectMemory {
    /// Notes that an agent was given these memories for a task, or asked for them. It is not worth
    /// a wait or an error, so a store that is busy or read-only misses the use.
    pub fn note_uses(&self, ids: &[MemoryId]) {
        let sql = "
            INSERT INTO uses SELECT id, project, 1, ?3 FROM memories
            WHERE id = ?1 AND project IN (?2, 0) AND state = 'live'
            ON CONFLICT DO UPDATE SET count = count + 1, at = ?3";
        let note_one = |id| self.store.run(sql, (id, self.key()?, self.store.now().0));
        let note = || ids.iter().try_for_each(note_one);
        if !ids.is_empty() {
            let _ = self.store.waiting_at_most(LOCK_TIMEOUT, || self.store.write(note));
        }
    }

    /// The ids of the `limit` memories of most worth, the worthiest first. Pinned ones may be missing.
    pub(super) fn by_worth(&self, key: i64, kinds: Kinds, limit: usize) -> Result<Vec<MemoryId>> {
        let mut worths = HashMap::new();
        let mut offer = |id: MemoryId, worth: i64| {
            let known = worths.entry(id).or_insert(worth);
            *known = worth.max(*known);
        };
        for &(kind, lead) in kinds {
            for (at, id) in self.newest(key, kind.name(), limit)? {
                offer(id, at + lead);
            }
        }
        let first = kinds[0].0.name();
        for key in [key, PERSONAL] {
            for (category, lead) in LASTING {
                let sql = "
                    SELECT updated_at, id FROM memories
                    WHERE state = 'live'
                      AND type IN ('convention', 'preference', 'decision', 'architecture')
                      AND project = ?1 AND kind = ?4 AND type = ?2
                    ORDER BY updated_at DESC, id DESC LIMIT ?3";
                for (at, id) in
                    self.store.rows::<Dated>(sql, (key, category, limit as i64, first))?
                {
                    offer(id, at + lead);
                }
            }
            let sql = "
                SELECT id, type, max(at, updated_at), count
                FROM uses CROSS JOIN memories ON id = memory
                WHERE uses.project = ?1 AND state = 'live' AND kind != 'summary'
                  AND (kind = 'shared') = (?3 = 'shared')
                ORDER BY at DESC LIMIT ?2";
            for (id, category, at, uses) in
                self.store.rows::<(_, String, i64, i64)>(sql, (key, 2 * limit as i64, first))?
            {
                let lasting = LASTING.iter().find(|lasting| lasting.0 == category);
                offer(id, at + lasting.map_or(0, |lasting| lasting.1) + USE * uses.min(MOST_USES));
            }
        }
        let mut worths: Vec<_> = worths.into_iter().collect();
        worths.sort_by_key(|&(id, worth)| Reverse((worth, id)));
        Ok(worths.into_iter().take(limit).map(|(id, _)| id).collect())
    }

    /// The dates and ids of the newest memories that are `pinned`, or else of this kind.
    pub(super) fn newest(&self, key: i64, group: &str, limit: usize) -> Result<Vec<Dated>> {
        let sql = "
            SELECT updated_at, id FROM memories
            WHERE project = ?1 AND state = 'live' AND iif(pinned, 'pinned', kind) = ?2
            UNION ALL SELECT updated_at, id FROM memories
            WHERE project = 0 AND state = 'live' AND iif(pinned, 'pinned', kind) = ?2
            ORDER BY 1 DESC, 2 DESC LIMIT ?3";
        self.store.rows::<Dated>(sql, (key, group, limit as i64))
    }
}
