//! What a plan means beyond its files: permissions granted, warnings, and what the user must still do.

use serde::Serialize;

use super::Report;
use super::addons::needs_the_user;
use crate::agent::planted;
use crate::agent::spec::MNEMO;
use crate::base::problem::Problem;
use crate::base::text;
use crate::doctor;
use crate::edit::Condition;
use crate::package::PROTOCOL;
use crate::package::placing::{Piece, Surface};
use crate::wiring::install::Wiring;
use crate::wiring::plan::{Claim, Install, Scope, State, Step};

/// The permissions in one file.
#[derive(Serialize)]
pub struct Grant {
    pub agent: String,
    path: String,
    pub allow: Vec<String>,
}

impl<'a> Report<'a> {
    /// The new ones, or with `--verbose` in a report for people also those that were there.
    pub(super) fn grants(&self) -> Vec<Grant> {
        let shows_all = self.mode.verbose && !self.mode.json;
        let mut grants = Vec::new();
        for (goal, wiring) in self.wirings() {
            for step in self.plan.steps.iter().filter(|step| step.refusal().is_none()) {
                let is_shown = |claim: &&Claim| match claim.found {
                    Some(Condition::Current) => shows_all,
                    found => step.outcome.is_change() && found.is_none_or(Condition::is_drift),
                };
                let shown = step.wanted.iter().filter(|claim| claim.goal == goal).filter(is_shown);
                grants.push(Grant {
                    agent: text::one_line(&wiring.spec.name),
                    path: step.path.to_string_lossy().into(),
                    allow: shown.flat_map(|claim| claim.piece.grants.clone()).collect(),
                });
            }
        }
        grants.retain(|grant| !grant.allow.is_empty());
        grants
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::from_iter(self.plan.problems.iter().map(Problem::explain));
        for step in &self.plan.steps {
            let goals = step.claims().filter_map(|claim| self.plan.goals.get(claim.goal));
            let specs: Vec<_> =
                goals.filter_map(|goal| goal.install.owner.spec(self.registry)).collect();
            let agent = specs.first().map_or("its agent", |spec| &spec.name);
            for (line, fault) in &step.unreadable {
                let place = step.place(self.env, *line);
                warnings
                    .push(format!("{place} has {fault}, so {agent} cannot read it; take that out"));
            }
            if step.outcome.is_change() {
                warnings.extend(self.stray_lines(step));
            }
            let positional =
                specs.iter().flat_map(|spec| &spec.hooks).any(|hooks| hooks.positional);
            if step.shifts_others && positional && step.outcome.is_change() {
                let place = step.place(self.env, None);
                warnings.push(format!(
                    "other hooks in {place} shifted position, so {agent} will ask you to trust them again"
                ));
            }
        }
        warnings
    }

    /// Leaves out the files that stay as they are, and what is no news about other packages.
    pub fn narrow_to(&mut self, packages: &[&str]) {
        let of_all = self.left_out(needs_the_user);
        self.notes.retain(|note| !of_all.contains(note));
        self.notes.extend(self.left_out(|account| {
            packages.contains(&account.name)
                && (needs_the_user(account) || account.state == State::Weakened)
        }));
        let is_named = |claim: &Claim| packages.contains(&&*claim.piece.name);
        for step in &mut self.plan.steps {
            step.wanted.retain(|claim| is_named(claim) || claim.found != Some(Condition::Yours));
            if step.claims().any(is_named) {
                step.wanted
                    .retain(|claim| is_named(claim) || claim.found.is_none_or(Condition::is_drift));
                step.previous.retain(is_named);
            }
        }
        self.plan.steps.retain(|step| step.differs() || step.refusal().is_some());
    }

    /// For parts that `mnemo addons` does not explain.
    pub fn name_losses(&mut self) {
        self.notes.extend(self.left_out(|account| account.state == State::Weakened));
    }

    /// Leaves out the files that stay as they are, and counts the add-ons.
    pub fn count_instead(&mut self) {
        self.has_counts = true;
        self.plan.steps.retain(|step| step.differs() || step.refusal().is_some());
    }

    pub(super) fn kept_copies(&self) -> impl Iterator<Item = String> {
        self.plan.steps.iter().filter_map(|step| {
            let copy = self.env.show(step.set_aside.as_ref()?);
            Some(format!("What {} held before is kept in {copy}.", step.place(self.env, None)))
        })
    }

    fn stray_lines(&self, step: &Step) -> Vec<String> {
        let place = step.place(self.env, None);
        let quoted = |lines: &[String]| {
            Vec::from_iter(lines.iter().map(|line| format!("\"{line}\""))).join(", ")
        };
        let mut warnings = Vec::new();
        if !step.strays.kept.is_empty() {
            let lines = text::clip(&quoted(&step.strays.kept), 200);
            warnings.push(format!("{place} had text of yours inside mnemo's section, which is kept outside it: {lines}"));
        }
        let mut dropped = step.strays.dropped.clone();
        // `mnemo verify` changes that line too.
        let is_ours = |line: String| PROTOCOL.lines().any(|own| own == line.trim());
        dropped.retain(|line| !is_ours(planted::without_sentence(line)));
        if !dropped.is_empty() {
            let lines = quoted(&dropped);
            warnings.push(format!("mnemo's section of {place} had been changed, and this text goes with the change; put it outside the markers if you want it: {lines}"));
        }
        warnings
    }

    /// What each spec says of a new server or hook, and what its settings show to be still undone.
    pub(super) fn steps_for_agents(&self) -> Vec<String> {
        let mut next = Vec::new();
        for (goal, wiring) in self.wirings() {
            let spec = wiring.spec;
            let new = || self.plan.changes().flat_map(|step| new_pieces(step, goal));
            let is_new =
                |surface| new().any(|piece| piece.surface == surface && piece.name == MNEMO);
            let for_server = match &spec.mcp {
                Some(mcp) if is_new(Surface::Mcp) => mcp.next_step.clone(),
                _ => None,
            };
            let for_hooks = match &spec.hooks {
                Some(hooks) if is_new(Surface::Hooks) => hooks.next_step.clone(),
                _ => new()
                    .filter(|piece| piece.surface == Surface::Hooks)
                    // The agent never sees what is left there for mnemo's own hook.
                    .filter(|piece| !piece.path.starts_with(&wiring.env.data_dir))
                    .last()
                    .and_then(|added| spec.for_part(&added.name, &["hooks"])?.hooks?.next_step),
            };
            let silencers = doctor::silencers(&wiring, for_hooks.is_none());
            let undone = silencers.iter().filter_map(|finding| {
                Some(format!("{}; {}.", finding.message, finding.fix.as_ref()?))
            });
            let steps = for_server.into_iter().chain(for_hooks).chain(undone);
            next.extend(steps.map(|step| (step, spec.name.as_str())));
        }
        let steps = text::grouped(next).into_iter();
        steps.map(|(step, agents)| format!("{}: {step}", agents.join(", "))).collect()
    }

    /// The agents that stay set up, by the index of their goal.
    fn wirings(&self) -> impl Iterator<Item = (usize, Wiring<'a>)> {
        let installs = self.plan.goals.iter().map(|goal| &goal.install).enumerate();
        let is_set_up = |install: &Install| {
            !install.leaving && !matches!(install.owner.scope, Scope::Synced { .. })
        };
        installs.filter(move |(_, install)| is_set_up(install)).filter_map(|(index, install)| {
            let spec = install.owner.spec(self.registry)?;
            Some((index, Wiring::recorded(self.env, spec, install)))
        })
    }
}

fn new_pieces(step: &Step, goal: usize) -> impl Iterator<Item = &Piece> {
    let is_new =
        move |claim: &&Claim| claim.goal == goal && claim.found.is_none_or(Condition::is_drift);
    step.wanted.iter().filter(is_new).map(|claim| &claim.piece)
}
