//! Projects that belong to one repository but have different ids, as when it lies at another path on
//! a second machine.

use anyhow::Result;

use crate::base::env::Env;
use crate::memory::{ProjectInfo, Store};
use crate::project::{Fingerprint, Lineage, Place, ProjectId};

impl Store {
    /// The fullest twin of a project that has no memories itself. A store in trouble has none.
    pub fn full_twin(env: &Env, project: &ProjectId, place: &Place) -> Option<ProjectInfo> {
        let store = Store::open_read_only(env).ok()?;
        if store.has_memories(project).ok()? {
            return None;
        }
        store.twins(project, place).ok()?.into_iter().next()
    }

    /// The other projects of this repository that have memories, the fullest first.
    pub fn twins(&self, project: &ProjectId, place: &Place) -> Result<Vec<ProjectInfo>> {
        // Taking it walks the history, which a first project is spared.
        let own = std::cell::LazyCell::new(|| Fingerprint::of(place));
        let mut twins = self.projects()?;
        twins.retain(|other| {
            other.id != *project
                && other.memories > 0
                && Lineage::load(&self.env, &other.id)
                    .is_ok_and(|it| !it.fingerprint.is_empty() && it.fingerprint.matches(&own))
        });
        twins.sort_by_key(|twin| std::cmp::Reverse(twin.memories));
        Ok(twins)
    }

    pub fn has_memories(&self, project: &ProjectId) -> Result<bool> {
        Ok(self.projects()?.iter().any(|it| it.id == *project && it.memories > 0))
    }
}

impl ProjectInfo {
    /// `shop (12 memories)`.
    pub fn with_count(&self) -> String {
        let count = crate::base::text::count(self.memories as usize, "memory", "memories");
        format!("{} ({count})", crate::base::text::one_line(&self.name))
    }
}
