//! The paragraphs about add-ons: counts for each agent, and what needs the user, grouped by cause.

use std::collections::{BTreeMap, BTreeSet};

use super::{Report, titled};
use crate::agent::spec::MNEMO;
use crate::base::text;
use crate::cli::ui::{BOLD, hang, paint};
use crate::wiring::accounts::{Account, Accounts};
use crate::wiring::plan::{Claim, Condition, State, Step};

/// With more files of add-ons than this, counts take the place of their list.
const MOST_FILES: usize = 12;

impl Report<'_> {
    pub(super) fn is_brief(&self) -> bool {
        let files = self.plan.steps.iter().filter(|step| is_only_for_addons(step)).count();
        !self.mode.verbose && (self.has_counts || files > MOST_FILES)
    }

    pub(super) fn count_addons(&self) -> Option<String> {
        let mut counts: BTreeMap<usize, BTreeMap<State, usize>> = BTreeMap::new();
        for account in
            Accounts::of(&self.plan).all(true).iter().filter(|account| account.name != MNEMO)
        {
            *counts.entry(account.goal).or_default().entry(account.state).or_default() += 1;
        }
        let line = |(goal, counts): (usize, BTreeMap<State, usize>)| {
            let count = |(state, count): (State, usize)| {
                format!(
                    "{count} {}",
                    if state == State::Impossible { "left out".into() } else { state.word() }
                )
            };
            let counts = Vec::from_iter(counts.into_iter().map(count)).join(", ");
            hang(&format!("  {:<16} ", self.title(&self.plan.goals[goal])), &counts)
        };
        titled(&paint(BOLD, "Add-ons"), counts.into_iter().map(line))
    }

    /// A sentence for each reason why some agents did not get some parts.
    pub(super) fn left_out(&self, is_shown: impl Fn(&Account) -> bool) -> Vec<String> {
        let mut agents: BTreeMap<(State, String, &str), BTreeSet<usize>> = BTreeMap::new();
        for account in Accounts::of(&self.plan).all(true).into_iter().filter(is_shown) {
            agents
                .entry((account.state, account.reason, account.name))
                .or_default()
                .insert(account.goal);
        }
        let mut groups: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for ((state, reason, name), goals) in agents {
            groups.entry((state, reason, goals)).or_default().push(name);
        }
        let sentence =
            |((state, reason, goals), names): ((State, String, BTreeSet<usize>), Vec<&str>)| {
                let agents =
                    Vec::from_iter(goals.iter().map(|goal| self.title(&self.plan.goals[*goal])))
                        .join(", ");
                let subject = format!(
                    "{} {}",
                    text::some_of(&names),
                    if names.len() == 1 { "is" } else { "are" }
                );
                match goals.len() {
                    _ if names == [MNEMO] => format!("{reason}."),
                    _ if state == State::Weakened => {
                        format!("{subject} weakened in {agents}: {reason}.")
                    }
                    1 => format!("{subject} left out of {agents}: {reason}."),
                    _ => format!("{subject} left out of {agents}, each because {reason}."),
                }
            };
        groups.into_iter().map(sentence).collect()
    }
}

pub(super) fn needs_the_user(account: &Account) -> bool {
    matches!(account.state, State::Impossible | State::Yours)
}

pub(super) fn is_only_for_addons(step: &Step) -> bool {
    let is_news = |claim: &&Claim| claim.found.is_none_or(Condition::is_drift);
    step.refusal().is_none()
        && step.claims().any(|claim| claim.piece.name != MNEMO)
        && step.wanted.iter().filter(is_news).all(|claim| claim.piece.name != MNEMO)
        && (step.outcome.is_change() || step.claims().all(|claim| claim.piece.name != MNEMO))
        && !(step.wanted.is_empty() && step.previous.iter().any(|claim| claim.piece.name == MNEMO))
}
