//! Projects that belong to one repository but have different ids, as when it lies at another path on
//! a second machine.

use crate::base::env::Env;
use crate::base::text;
use crate::memory::{ProjectInfo, Store};
use crate::project::{Fingerprint, Lineage, Place, ProjectId};

/// The fullest of those, for a project that has no memories itself. A store in trouble has none.
pub fn fullest(env: &Env, project: &ProjectId, place: &Place) -> Option<ProjectInfo> {
    let projects = Store::open_read_only(env).and_then(|store| store.projects()).ok()?;
    if projects.iter().any(|own| own.id == *project && own.memories > 0) {
        return None;
    }
    among(env, projects, place).into_iter().next()
}

/// Those that have memories and belong to this repository, the fullest first.
pub fn among(env: &Env, mut projects: Vec<ProjectInfo>, place: &Place) -> Vec<ProjectInfo> {
    // Taking it walks the history, which a first project is spared.
    let own = std::cell::LazyCell::new(|| Fingerprint::of(place));
    let is_same = |other: Lineage| !other.fingerprint.is_empty() && other.fingerprint.matches(&own);
    projects.retain(|other| other.memories > 0 && Lineage::load(env, &other.id).is_ok_and(is_same));
    projects.sort_by_key(|other| std::cmp::Reverse(other.memories));
    projects
}

impl ProjectInfo {
    /// `shop (12 memories)`.
    pub fn with_count(&self) -> String {
        let count = text::count(self.memories as usize, "memory", "memories");
        format!("{} ({count})", text::one_line(&self.name))
    }
}
