//! The plan read as a report: how each part of a goal stands today.

use std::collections::BTreeMap;

use super::{Claim, Plan, SkipReason, Step};
use crate::edit::Condition;
use crate::package::placing::{Piece, Surface};

impl Step {
    pub fn condition(&self, claim: &Claim) -> Condition {
        use SkipReason::*;
        match self.refusal().map(|refusal| refusal.kind) {
            Some(Malformed | Unsupported | Failed | Contested) => Condition::Broken,
            Some(NotOurs | Edited | Outside) => Condition::Yours,
            _ if !self.unreadable.is_empty() => Condition::Broken,
            _ => claim.found.unwrap_or(Condition::Broken),
        }
    }

    /// Whether the only thing wrong with the file is something of ours that should go.
    pub fn has_only_extras(&self) -> bool {
        self.differs()
            && self.wanted.iter().all(|claim| claim.found.is_some_and(|found| !found.is_drift()))
    }
}

impl Plan {
    /// The worst for each goal, package and surface that has a piece.
    pub fn conditions(&self) -> BTreeMap<(usize, &str, Surface), Condition> {
        let mut worst = BTreeMap::new();
        for step in &self.steps {
            for claim in &step.wanted {
                let key = (claim.goal, &*claim.piece.name, claim.piece.surface);
                let known = worst.entry(key).or_insert(Condition::Current);
                *known = step.condition(claim).max(*known);
            }
        }
        worst
    }

    /// The worst among those of a goal's pieces that pass the test, if it has any.
    pub fn condition(&self, goal: usize, counts: impl Fn(&Piece) -> bool) -> Option<Condition> {
        let claims =
            self.steps.iter().flat_map(|step| step.wanted.iter().map(move |claim| (step, claim)));
        let relevant = claims.filter(|(_, claim)| claim.goal == goal && counts(&claim.piece));
        relevant.map(|(step, claim)| step.condition(claim)).max()
    }
}
