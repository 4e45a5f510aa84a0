//! What the user has set up in one agent by hand. What mnemo wrote there is never among it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plan::Record;
use crate::agent::spec::MNEMO;
use crate::base::problem::Problem;
use crate::package::placing::{Origin, Target};
use crate::package::{Body, Findings, Found, Kind, Part, Phrase, SKILL_NAME, Table, Unusable};

/// Those of one kind.
pub struct Holdings {
    pub held: Vec<Held>,
    pub faults: Vec<Problem>,
    pub looked_at: Vec<PathBuf>,
}

pub struct Held {
    pub found: Found,
    pub part: Part,
    /// Equal for two that are the same, wherever they lie. `None` if it cannot be read.
    pub content: Option<String>,
}

impl Holdings {
    pub fn of(target: &Target, record: &Record, kind: &'static Kind) -> Holdings {
        let made = record.made();
        let is_ours = |place: &Path, key: &[String]| made.has(place, key);
        let mut findings = Findings::new(&is_ours);
        (kind.find)(target, &mut findings);
        let Findings { mut found, faults, mut looked_at, .. } = findings;
        found.retain(|found| {
            ![MNEMO, SKILL_NAME].contains(&found.name.to_lowercase().as_str())
                && !is_ours(&found.place, &found.key)
        });
        let held = Vec::from_iter(found.into_iter().map(|found| Held::read(target, kind, found)));
        looked_at.extend(held.iter().map(|held| held.found.place.clone()));
        Holdings { held, faults, looked_at }
    }
}

impl Held {
    /// Whether the part is this with variables in place of its secrets, as `adopt` declares it.
    pub fn is_but_for_secrets(&self, target: &Target, part: &Part) -> bool {
        if self.found.secret_fields.is_none() {
            return false;
        }
        let copy =
            Held::read(target, part.kind, Found { secret_fields: None, ..self.found.clone() });
        let literals =
            |content: String| Vec::from_iter(Phrase(content).literals().map(String::from));
        copy.content.map(literals) == Some(literals(part.body.content()))
    }

    fn read(target: &Target, kind: &'static Kind, mut found: Found) -> Held {
        let agent = &target.spec.id;
        if found.name.to_lowercase().split('-').next() == Some(MNEMO) {
            found.obstacle = Some("its name begins like mnemo's own; rename it".into());
        }
        let body =
            Table::of_found(target.env, agent, &found, |table| (kind.read)(&found.name, table));
        let content = body.as_ref().ok().map(|body| body.content());
        let body: Arc<dyn Body> = match (&found.obstacle, body) {
            (None, Ok(body)) => body,
            (Some(obstacle), _) => {
                Arc::new(Unusable { problem: Problem::new(obstacle, ""), keeps_last: false })
            }
            (None, Err(problem)) => {
                found.obstacle = Some(problem.cause.clone());
                Arc::new(Unusable { problem, keeps_last: true })
            }
        };
        let origin = Origin::Followed { agent: agent.clone(), place: found.place.clone() };
        let part =
            Part { name: found.name.clone(), kind, origin, agents: None, may_weaken: false, body };
        Held { found, part, content }
    }
}
