//! How each part stands in each agent: the one reading of a plan behind every grid and count.

use std::collections::{BTreeMap, HashMap};

use super::plan::{Condition, Plan, Remark, State};
use crate::agent::spec::MNEMO;
use crate::package::Part;
use crate::package::placing::Surface;

pub const YOURS: &str = "it has one of that name that you wrote or changed, which stays";
pub const WAITS: &str = "it waits for `mnemo trust`";
pub const YOURS_AND_THE_SAME: &str = "it has the same of its own, which stays";

pub struct Accounts<'a> {
    plan: &'a Plan,
    conditions: BTreeMap<(usize, &'a str, Surface), Condition>,
    remarks: HashMap<(usize, &'a str), Vec<&'a Remark>>,
}

/// One part in the agent of one goal.
pub struct Account<'a> {
    pub goal: usize,
    pub name: &'a str,
    pub state: State,
    /// Empty if there is nothing to explain.
    pub reason: String,
    /// The reason ends with what the user can do.
    pub has_remedy: bool,
    /// The reason lies in the part, and so holds for every agent.
    pub is_unusable: bool,
}

impl<'a> Accounts<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut remarks: HashMap<_, Vec<_>> = HashMap::new();
        for (index, goal) in plan.goals.iter().enumerate() {
            for remark in &goal.remarks {
                remarks.entry((index, remark.name.as_str())).or_default().push(remark);
            }
        }
        Accounts { plan, conditions: plan.conditions(), remarks }
    }

    pub fn get(&self, goal: usize, part: &'a Part) -> Account<'a> {
        let (name, surface) = (part.name.as_str(), part.kind.surface);
        let remarks = self.remarks.get(&(goal, name)).into_iter().flatten();
        let remark = remarks
            .copied()
            .find(|remark| remark.surface == surface && remark.origin == part.origin);
        let is_for =
            self.plan.goals[goal].install.owner.agent.as_ref().is_some_and(|id| part.is_for(id));
        match remark {
            None if !is_for => Account {
                goal,
                name,
                state: State::Excluded,
                reason: String::new(),
                has_remedy: false,
                is_unusable: false,
            },
            _ => self.account(goal, name, surface, remark),
        }
    }

    /// Those of all add-ons that are not excluded. With `is_applied`, what was to be written has been.
    pub fn all(&self, is_applied: bool) -> Vec<Account<'a>> {
        let mut all = Vec::new();
        for (goal, remarks) in self.plan.goals.iter().map(|goal| &goal.remarks).enumerate() {
            all.extend(
                remarks
                    .iter()
                    .map(|remark| self.account(goal, &remark.name, remark.surface, Some(remark))),
            );
        }
        for &(goal, name, surface) in self.conditions.keys().filter(|(_, name, _)| *name != MNEMO) {
            let mut remarks = self.remarks.get(&(goal, name)).into_iter().flatten();
            if !remarks.any(|remark| remark.surface == surface && remark.state != State::Impossible)
            {
                all.push(self.account(goal, name, surface, None));
            }
        }
        for account in &mut all {
            if is_applied && matches!(account.state, State::Missing | State::Stale) {
                account.state =
                    if account.reason.is_empty() { State::Wired } else { State::Weakened };
            }
        }
        all
    }

    fn account(
        &self,
        goal: usize,
        name: &'a str,
        surface: Surface,
        remark: Option<&Remark>,
    ) -> Account<'a> {
        let reason = remark.map(|remark| remark.reason.explain()).unwrap_or_default();
        let (state, reason) = match (
            remark.map(|remark| remark.state),
            self.conditions.get(&(goal, name, surface)),
        ) {
            (Some(state), _) if state != State::Weakened => (state, reason),
            (state, None | Some(Condition::Current)) => (state.unwrap_or(State::Wired), reason),
            (_, Some(Condition::Yours)) => (State::Yours, YOURS.into()),
            (_, Some(Condition::Stale | Condition::Doubled)) => (State::Stale, reason),
            (_, Some(Condition::Missing)) => (State::Missing, reason),
            (_, Some(Condition::Broken)) => (State::Broken, reason),
        };
        let is_unusable = remark.is_some_and(|remark| remark.is_unusable);
        let has_remedy = remark.is_some_and(|remark| !remark.reason.hint.is_empty());
        Account { goal, name, state, reason, has_remedy, is_unusable }
    }
}
