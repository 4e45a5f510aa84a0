//! The paragraphs about add-ons: counts for each agent, and what needs the user, grouped by cause.

use std::collections::{BTreeMap, BTreeSet};

use super::{MOST_FILES, Report};
use crate::agent::spec::MNEMO;
use crate::base::text;
use crate::wiring::accounts::{Account, Accounts, YOURS_AND_THE_SAME};
use crate::wiring::plan::{Claim, Condition, State, Step};

/// With more reasons why parts are left out, only those that the user can mend are given.
const MOST_CAUSES: usize = 6;

impl Report<'_> {
    pub(super) fn is_brief(&self) -> bool {
        let files = self.plan.steps.iter().filter(|step| is_only_for_addons(step)).count();
        !self.mode.verbose && (self.has_counts || files > MOST_FILES)
    }

    /// A line for each agent.
    pub(super) fn count_addons(&self) -> Vec<String> {
        let mut states = vec![BTreeMap::<State, usize>::new(); self.plan.goals.len()];
        for account in Accounts::of(&self.plan).all(true) {
            if account.name != MNEMO {
                *states[account.goal].entry(account.state).or_default() += 1;
            }
        }
        let mut rows = Vec::new();
        for (index, states) in states.into_iter().enumerate() {
            let mut counts = Vec::from_iter(states.into_iter().map(|(state, count)| match state {
                State::Impossible => format!("{count} left out"),
                state => format!("{count} {}", state.word()),
            }));
            let removed = self.count_removed(index);
            if removed > 0 {
                counts.push(format!("{removed} removed"));
            }
            if !counts.is_empty() {
                rows.push((&self.plan.goals[index], counts.join(", ")));
            }
        }
        self.agent_rows(rows)
    }

    /// The add-ons that this goal's agent had, and loses.
    fn count_removed(&self, goal: usize) -> usize {
        let earlier = self.plan.changes().flat_map(|step| &step.previous);
        let earlier = earlier.filter(|claim| claim.goal == goal && claim.piece.name != MNEMO);
        let mut removed =
            BTreeSet::from_iter(earlier.map(|claim| (claim.piece.surface, &claim.piece.name)));
        for piece in &self.plan.goals[goal].install.pieces {
            removed.remove(&(piece.surface, &piece.name));
        }
        removed.len()
    }

    /// A sentence for each reason why some agents did not get some parts.
    pub(super) fn left_out(&self, is_shown: impl Fn(&Account) -> bool) -> Vec<String> {
        let mut goals: BTreeMap<_, BTreeSet<usize>> = BTreeMap::new();
        let mut mendable = BTreeSet::new();
        for account in Accounts::of(&self.plan).all(true).into_iter().filter(is_shown) {
            if (account.has_remedy && !account.is_unusable) || account.state == State::Yours {
                mendable.insert(account.reason.clone());
            }
            let agents = goals.entry((account.state, account.reason, account.name)).or_default();
            if !account.is_unusable {
                agents.insert(account.goal);
            }
        }
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for ((state, reason, name), goals) in goals {
            groups.entry((state, goals, reason)).or_default().push(name);
        }
        let mut unexplained = BTreeSet::new();
        if !self.mode.verbose && !self.mode.json && groups.len() > MOST_CAUSES {
            groups.retain(|(_, _, reason), names| {
                let is_kept = mendable.contains(reason) || *names == [MNEMO];
                if !is_kept {
                    unexplained.extend(names.iter().copied());
                }
                is_kept
            });
        }
        let mut sentences = Vec::new();
        for ((state, goals, reason), names) in groups {
            let agents = goals.iter().map(|goal| self.title(&self.plan.goals[*goal]));
            let agents = Vec::from_iter(agents).join(", ");
            let verb = if names.len() == 1 { "is" } else { "are" };
            let subject = format!("{} {verb}", text::some_of(&names));
            sentences.push(match goals.len() {
                _ if names == [MNEMO] => format!("{reason}."),
                _ if state == State::Weakened => {
                    format!("{subject} weakened in {agents}: {reason}.")
                }
                0 => format!("{subject} not passed on: {reason}."),
                1 => format!("{subject} left out of {agents}: {reason}."),
                _ => format!("{subject} left out of {agents}, each because {reason}."),
            });
        }
        if !unexplained.is_empty() {
            let names = text::some_of(&Vec::from_iter(unexplained));
            sentences
                .push(format!("Not every agent gets all of {names}. `mnemo addons` says why."));
        }
        sentences
    }
}

pub(super) fn needs_the_user(account: &Account) -> bool {
    matches!(account.state, State::Impossible | State::Yours)
        && account.reason != YOURS_AND_THE_SAME
}

pub(super) fn is_only_for_addons(step: &Step) -> bool {
    let is_news = |claim: &&Claim| claim.found.is_none_or(Condition::is_drift);
    step.refusal().is_none()
        && step.claims().any(|claim| claim.piece.name != MNEMO)
        && step.wanted.iter().filter(is_news).all(|claim| claim.piece.name != MNEMO)
        && (step.outcome.is_change() || step.claims().all(|claim| claim.piece.name != MNEMO))
        && !(step.wanted.is_empty() && step.previous.iter().any(|claim| claim.piece.name == MNEMO))
}
