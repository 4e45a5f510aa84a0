//! What the user has set up in one agent by hand. What mnemo wrote there is never among it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::placing::{Origin, Target};
use super::{Body, Findings, Found, Kind, Part, Phrase, SKILL_NAME, Table, Unusable};
use crate::agent::spec::MNEMO;
use crate::base::problem::Problem;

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
    /// `is_ours` is as in `Findings`.
    pub fn of(
        target: &Target,
        is_ours: &dyn Fn(&Path, &[String]) -> bool,
        kind: &'static Kind,
    ) -> Holdings {
        let Findings { found, faults, mut looked_at, .. } = Holdings::find(target, is_ours, kind);
        let held = Vec::from_iter(found.into_iter().map(|found| Held::read(target, kind, found)));
        looked_at.extend(held.iter().map(|held| held.found.place.clone()));
        Holdings { held, faults, looked_at }
    }

    /// Without reading each as a part.
    pub fn find<'a>(
        target: &Target,
        is_ours: &'a dyn Fn(&Path, &[String]) -> bool,
        kind: &Kind,
    ) -> Findings<'a> {
        let mut findings = Findings::new(is_ours);
        (kind.find)(target, &mut findings);
        findings.found.retain(|found| {
            ![MNEMO, SKILL_NAME].contains(&found.name.to_lowercase().as_str())
                && !is_ours(&found.place, &found.key)
        });
        findings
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

    /// Keeps it from other agents.
    pub fn refuse(&mut self, cause: &str) {
        self.found.obstacle = Some(cause.into());
        self.part.body = Arc::new(Unusable { problem: Problem::new(cause, ""), keeps_last: false });
    }

    pub fn read(target: &Target, kind: &'static Kind, mut found: Found) -> Held {
        let agent = &target.spec.id;
        // The name of a repository's instruction file is its path, which nobody chose for this.
        if found.name.to_lowercase().split('-').next() == Some(MNEMO)
            && !found.fields.contains_key("folder")
        {
            found.obstacle = Some("its name begins like mnemo's own; rename it".into());
        }
        let read = || {
            let body =
                Table::of_found(target.env, agent, &found, |table| (kind.read)(&found.name, table));
            (body.as_ref().ok().map(|body| body.content()), body)
        };
        let (content, body) = if found.is_whole() {
            // Many agents read the same file, and only its fields say how.
            let source = format!("{} {:?} {:?}", kind.noun, found.place, found.fields);
            target.seen.once(source, read)
        } else {
            read()
        };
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
        let part = Part::new(&found.name, kind, origin, body);
        Held { found, part, content }
    }
}
