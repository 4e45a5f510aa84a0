//! What an agent's own trust dialog still holds back. mnemo never answers one.

use super::Repository;
use crate::agent::spec::{AgentSpec, Consent, Paths};
use crate::edit::config_file::value_in;
use crate::wiring::install::Wiring;
use crate::wiring::plan::{Goal, Plan};

impl<'a> Repository<'a> {
    /// What the user must do in each agent so that it takes the files of this plan.
    pub fn consents(&self, plan: &Plan) -> Vec<(&'a AgentSpec, &'a Consent)> {
        let mut steps = Vec::new();
        for goal in &plan.goals {
            let Some(spec) = goal.install.owner.spec(self.registry) else { continue };
            let is_open = |consent: &&Consent| {
                self.holds_back(consent, goal) && !self.is_given(consent, spec)
            };
            steps.extend(
                spec.in_repository().consent.iter().filter(is_open).map(|consent| (spec, consent)),
            );
        }
        steps
    }

    fn holds_back(&self, consent: &Consent, goal: &Goal) -> bool {
        let kinds = crate::package::kinds::KINDS
            .iter()
            .filter(|kind| consent.kinds.iter().any(|noun| noun == kind.noun));
        let mut files = goal.install.pieces.iter().filter(|piece| !self.is_served(piece));
        files.any(|piece| kinds.clone().any(|kind| kind.surface == piece.surface))
    }

    fn is_given(&self, consent: &Consent, spec: &AgentSpec) -> bool {
        let Some(given) = &consent.given else { return false };
        let env = Wiring::of_user(&self.env, spec, &self.record).env;
        let Some(file) = Paths::new(&env, spec).resolve(&given.file) else { return false };
        [&self.place.tree, &self.place.root].iter().any(|root| {
            let key = Vec::from_iter(
                given.key.iter().map(|step| step.replace("{root}", &root.to_string_lossy())),
            );
            value_in(&file, &key).as_ref() == Some(&given.equals)
        })
    }
}
