//! The paragraphs about files: their list, their diffs, and what to paste into those we cannot write.

use std::collections::BTreeSet;

use anstyle::Style;

use super::addons::is_only_for_addons;
use super::{MOST_FILES, Report, relevant, surfaces, titled};
use crate::base::text;
use crate::cli::ui::{self, ACCENT, BAD, BOLD, DIM, GOOD, WARN, hang, paint};
use crate::wiring::plan::{Goal, Outcome, SkipReason, Step};

/// The column where a file's path begins.
const PATH_AT: usize = 12;
/// Most purposes fit in this many columns at the line's end.
const PURPOSE_WIDTH: usize = 24;

impl Report<'_> {
    /// One list for each goal, and one for the files that several have a part in.
    pub(super) fn file_lists(&self) -> Vec<String> {
        let (is_brief, is_crowded) = (self.is_brief(), !self.counted_files().is_empty());
        let is_listed = |step: &Step| {
            let is_counted = (is_brief && is_only_for_addons(step))
                || (is_crowded && self.changes_an_agent(step));
            (self.mode.verbose || !is_unchanged(step)) && !is_counted
        };
        let sole_goal = |step: &Step| {
            let mut goals = relevant(step).map(|claim| claim.goal);
            goals.next().filter(|first| goals.all(|other| other == *first))
        };
        let goals = self.plan.goals.iter().enumerate();
        let titles = goals.map(|(index, goal)| (Some(index), self.title(goal)));
        let plugin =
            if self.plan.goals.is_empty() { Some((Some(0), "Plugin".into())) } else { None };
        let titles = titles.chain(plugin).chain([(None, "Shared".into())]);
        let list = |(title, goals): (String, Vec<Option<usize>>)| {
            let is_in_it = |step: &&Step| goals.contains(&sole_goal(step)) && is_listed(step);
            let steps = self.plan.steps.iter().filter(is_in_it);
            titled(&paint(BOLD, title), steps.map(|step| self.file_line(step, self.mode.dry_run)))
        };
        text::grouped(titles.map(|(goal, title)| (title, goal)))
            .into_iter()
            .filter_map(list)
            .collect()
    }

    /// Stands in for the agents' lists where they would not fit on a screen.
    pub(super) fn file_count(&self) -> Option<String> {
        let steps = self.counted_files();
        let row = |(index, goal): (usize, &'_ Goal)| {
            let claims = steps.iter().flat_map(|step| relevant(step));
            let what = surfaces(claims.filter(|claim| claim.goal == index));
            let verb = if goal.install.leaving { "removed " } else { "" };
            if what.is_empty() {
                None
            } else {
                Some((&self.plan.goals[index], format!("{verb}{what}")))
            }
        };
        let rows = self.agent_rows(self.plan.goals.iter().enumerate().filter_map(row).collect());
        let title = paint(BOLD, format!("Changed {} files", steps.len()));
        titled(&format!("{title} {}", paint(DIM, "(--verbose lists them)")), rows.into_iter())
    }

    fn counted_files(&self) -> Vec<&Step> {
        let is_brief = self.is_brief();
        let is_counted =
            |step: &&Step| self.changes_an_agent(step) && !(is_brief && is_only_for_addons(step));
        let steps = Vec::from_iter(self.plan.steps.iter().filter(is_counted));
        let is_listed = self.mode.verbose || self.mode.dry_run || steps.len() <= MOST_FILES;
        if is_listed { Vec::new() } else { steps }
    }

    fn changes_an_agent(&self, step: &Step) -> bool {
        let mut goals = relevant(step).map(|claim| self.plan.goals.get(claim.goal));
        step.outcome.is_change()
            && goals.all(|goal| goal.is_some_and(|goal| goal.install.owner.agent.is_some()))
    }

    /// Stands in for the lists where they would have no line.
    pub(super) fn all_unchanged(&self) -> Option<String> {
        let steps = &self.plan.steps;
        if self.mode.verbose || steps.is_empty() || !steps.iter().all(is_unchanged) {
            return None;
        }
        let files = text::count(steps.len(), "file is", "files are");
        Some(format!("Nothing to change: {files} up to date (--verbose lists them)."))
    }

    pub(super) fn file_line(&self, step: &Step, planned: bool) -> String {
        let (action, style) = match (&step.outcome, planned) {
            (Outcome::Created, true) => ("create", GOOD),
            (Outcome::Updated, true) => ("update", GOOD),
            (Outcome::Removed, true) => ("remove", GOOD),
            (outcome, _) => (outcome.label(), style_of(outcome)),
        };
        let action = format!("  {} ", paint(style, format!("{action:<9}")));
        if let Some(refusal) = step.refusal() {
            // A failure's remedy comes with its error.
            let why =
                if refusal.kind.is_failure() { refusal.cause.clone() } else { refusal.explain() };
            let place = step.place(self.env, refusal.line);
            return format!("{action}{place}\n{}", hang(&" ".repeat(PATH_AT), &why));
        }
        let (place, purpose) = (self.short_place(step), surfaces(relevant(step)));
        let used = PATH_AT + textwrap::core::display_width(&place);
        match ui::width().saturating_sub(purpose.len().max(PURPOSE_WIDTH)).max(used + 1) {
            column if column + purpose.len() > ui::width() => format!("{action}{place}"),
            column => {
                format!("{action}{place}{}{}", " ".repeat(column - used), paint(DIM, purpose))
            }
        }
    }

    /// A project's file needs only its path from there.
    fn short_place(&self, step: &Step) -> String {
        let goal = step.claims().next().and_then(|claim| self.plan.goals.get(claim.goal));
        let rules = goal.map(|goal| &goal.install.owner).filter(|owner| owner.agent.is_none());
        match rules.and_then(|owner| step.path.strip_prefix(owner.scope.tree()?).ok()) {
            Some(file) => text::one_line(&crate::base::fs::slashed(file)),
            None => self.env.show(&step.path),
        }
    }

    pub(super) fn diffs(&self) -> Vec<String> {
        let diff = |step: &Step| {
            let side = |prefix: &str, absent: bool| {
                let name = if absent { "/dev/null".into() } else { self.env.show(&step.path) };
                paint(BOLD, format!("{prefix} {name}"))
            };
            let mut lines = vec![
                side("---", matches!(step.outcome, Outcome::Created)),
                side("+++", matches!(step.outcome, Outcome::Removed)),
            ];
            lines.extend(text::printable(&step.diff()).lines().map(diff_line));
            lines.join("\n")
        };
        self.plan.changes().map(diff).collect()
    }

    pub(super) fn snippets(&self) -> impl Iterator<Item = String> {
        let is_left_to_the_user = |step: &&Step| {
            let kind = step.refusal().map(|refusal| refusal.kind);
            matches!(kind, Some(SkipReason::ReadOnly | SkipReason::Unsupported))
        };
        self.plan.steps.iter().filter(is_left_to_the_user).filter_map(|step| {
            let file = self.env.show(&step.path);
            if step.wanted.is_empty() {
                let title = paint(BOLD, format!("To take out of {file}"));
                return titled(&title, keys_to_remove(step).into_iter());
            }
            let title = paint(BOLD, format!("To paste into {file}"));
            Some(format!("{title}\n{}", text::printable(step.snippet().trim_end())))
        })
    }
}

fn keys_to_remove(step: &Step) -> BTreeSet<String> {
    let pieces = step.previous.iter().map(|claim| &claim.piece).filter(|piece| !piece.guessed);
    let keys = pieces.filter_map(|piece| piece.item()?.path());
    keys.map(|key| format!("  what mnemo put at {}", text::one_line(&key.join(".")))).collect()
}

fn style_of(outcome: &Outcome) -> Style {
    match outcome {
        Outcome::Unchanged => DIM,
        Outcome::Skipped(refusal) if refusal.kind.is_failure() => BAD,
        Outcome::Skipped(_) => WARN,
        _ => GOOD,
    }
}

fn diff_line(line: &str) -> String {
    let style = match line.chars().next() {
        Some('+') => GOOD,
        Some('-') => BAD,
        Some('@') => ACCENT,
        _ => Style::new(),
    };
    paint(style, line)
}

fn is_unchanged(step: &Step) -> bool {
    matches!(step.outcome, Outcome::Unchanged)
}
