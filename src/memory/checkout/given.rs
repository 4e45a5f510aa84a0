//! Whether the memories that a conversation was given still stand as they did.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::base::text::short_digest;
use crate::memory::{Memory, MemoryId, ProjectMemory};

/// A chain of successors is followed so far.
const MOST_SUCCESSORS: usize = 32;

/// The memories that have changed or gone, and those that are served in their place.
pub struct Outdated {
    pub ids: Vec<MemoryId>,
    pub replacements: Vec<Memory>,
}

impl ProjectMemory {
    /// `given` are earlier results of `text_hashes`.
    pub fn outdated(&self, given: &[(MemoryId, String)]) -> Result<Outdated> {
        let now = self.text_hashes(&Vec::from_iter(given.iter().map(|(id, _)| *id)))?;
        let is_current = |(id, hash): &(MemoryId, String)| now.get(id) == Some(hash);
        let (current, changed): (Vec<_>, Vec<_>) = given.iter().partition(|text| is_current(text));
        let ids = Vec::from_iter(changed.iter().map(|(id, _)| *id));
        let mut replacements = Vec::<Memory>::new();
        for &id in &ids {
            let is_new = |memory: &Memory| {
                !replacements.contains(memory) && current.iter().all(|(id, _)| *id != memory.id)
            };
            let replacement = self.in_place_of(id)?.filter(is_new);
            replacements.extend(replacement);
        }
        Ok(Outdated { ids, replacements })
    }

    /// A hash of each one's title and text, for those that this checkout still serves. A summary
    /// has none, since a later one corrects nothing.
    pub fn text_hashes(&self, ids: &[MemoryId]) -> Result<BTreeMap<MemoryId, String>> {
        if ids.is_empty() {
            return Ok(BTreeMap::new());
        }
        let sql = "SELECT m.id, digest || title FROM json_each(?1) given
                   CROSS JOIN memories m ON m.id = given.value WHERE state = 'live' AND kind != 'summary'";
        let mut rows = self.store.rows::<(MemoryId, String)>(sql, [serde_json::to_string(ids)?])?;
        rows.retain(|(id, _)| {
            self.checkout.as_ref().is_none_or(|here| !here.overruled.contains(id))
        });
        Ok(rows.into_iter().map(|(id, text)| (id, short_digest(&text)[..8].into())).collect())
    }

    /// What this checkout serves in a memory's place: its new text, or what took over from it.
    fn in_place_of(&self, id: MemoryId) -> Result<Option<Memory>> {
        let mut next = self.store.by_id(id)?;
        for _ in 0..MOST_SUCCESSORS {
            let Some(memory) = next else { break };
            if memory.is_live() {
                let holders = self.store.topic_holders(&memory)?;
                for candidate in [memory].into_iter().chain(holders) {
                    let is_at_home =
                        |served: &Memory| served.id == id || served.standing.other_branch.is_none();
                    if let Some(served) = self.served(candidate.id)?.filter(is_at_home) {
                        return Ok(Some(served));
                    }
                }
                break;
            }
            next = self.store.successor(&memory)?;
        }
        Ok(None)
    }
}
