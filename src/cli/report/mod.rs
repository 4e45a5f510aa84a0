//! A plan in words: what happened to each file, what was granted, and what is left to do.

mod addons;
mod agent_rows;
mod effects;
mod files;
mod json;

use std::collections::BTreeSet;

use anstyle::Style;
use anyhow::Result;

use super::mode::Mode;
use super::ui::{self, BAD, BOLD, DIM, Exit, GOOD, WARN, hang, paint};
use crate::agent::spec::{MNEMO, Registry};
use crate::base::env::Env;
use crate::base::text;
use crate::wiring::accounts::{Account, Accounts};
use crate::wiring::plan::{Claim, Condition, Goal, Plan, Scope, State, Step};

const REPOSITORYS: &str = "This repository's setup";
/// With more files than this, a list gives way to counts.
const MOST_FILES: usize = 12;

pub struct Report<'a> {
    env: &'a Env,
    registry: &'a Registry,
    mode: Mode,
    pub plan: Plan,
    pub notes: Vec<String>,
    pub next_steps: Vec<String>,
    /// Counts of the add-ons take the place of their files, however few those are.
    has_counts: bool,
    /// Those counts, taken before the plan is narrowed.
    counts: Vec<String>,
    /// The same for a repository's parts, if the command has synced too.
    synced_counts: Vec<String>,
    /// The files that another plan of the same command could not write.
    failures_elsewhere: Vec<Step>,
}

impl<'a> Report<'a> {
    pub fn new(env: &'a Env, registry: &'a Registry, plan: Plan, mode: Mode) -> Self {
        let notes = plan.goals.iter().flat_map(|goal| goal.notes.clone()).collect();
        let mut report = Report {
            env,
            registry,
            mode,
            plan,
            notes,
            next_steps: Vec::new(),
            has_counts: false,
            counts: Vec::new(),
            synced_counts: Vec::new(),
            failures_elsewhere: Vec::new(),
        };
        report.notes.extend(report.left_out(addons::needs_the_user));
        report.counts = report.count_addons();
        report.notes.extend(Vec::from_iter(report.kept_copies()));
        report.next_steps = report.steps_for_agents();
        report
    }

    pub fn has_addons(&self) -> bool {
        !self.counts.is_empty()
    }

    /// Takes over what a sync has to say, unless every agent reads all by itself.
    pub fn add_sync(&mut self, sync: Report) {
        let is_news = |account: &Account| !matches!(account.state, State::Native | State::Excluded);
        if Accounts::of(&sync.plan).all(true).iter().any(is_news) {
            self.synced_counts = sync.counts;
            self.notes.extend(sync.notes);
        }
        self.next_steps.extend(sync.next_steps);
        self.plan.problems.extend(sync.plan.problems);
        self.failures_elsewhere
            .extend(sync.plan.steps.into_iter().filter(|step| step.failure().is_some()));
    }

    /// Only if a file changes.
    pub fn advise_a_restart(&mut self) {
        if self.plan.changes().next().is_some() {
            let step = "Restart any agent that is open, then check with `mnemo doctor`.";
            self.next_steps.push(step.into());
        }
    }

    /// Prints it all, and fails if a file could not be done.
    pub fn finish(&self) -> Result<()> {
        if self.mode.json {
            ui::json(&self.as_json())?;
        } else {
            self.print_result();
            self.print_trouble();
        }
        self.verdict()
    }

    pub fn verdict(&self) -> Result<()> {
        if self.plan.has_failures() { Err(Exit::Reported.into()) } else { Ok(()) }
    }

    fn print_result(&self) {
        let dry_run = self.mode.dry_run;
        let mut paragraphs = if dry_run { self.diffs() } else { Vec::new() };
        paragraphs.extend(self.file_lists());
        paragraphs.extend(self.file_count());
        paragraphs.extend(self.all_unchanged());
        if self.is_brief() {
            let is_synced = |goal: &Goal| matches!(goal.install.owner.scope, Scope::Synced { .. });
            let title = if self.plan.goals.iter().any(is_synced) { REPOSITORYS } else { "Add-ons" };
            paragraphs.extend(titled(&paint(BOLD, title), self.counts.iter().cloned()));
        }
        paragraphs.extend(titled(&paint(BOLD, REPOSITORYS), self.synced_counts.iter().cloned()));
        paragraphs.extend(self.grant_list(dry_run));
        paragraphs.extend(self.snippets());
        paragraphs.extend(self.notes.iter().map(|note| hang("", note)));
        if dry_run {
            paragraphs.push("Dry run: nothing was written.".into());
        } else {
            let steps = self.next_steps.iter().map(|step| hang("  - ", step));
            paragraphs.extend(titled(&paint(BOLD, "Next"), steps));
        }
        if !paragraphs.is_empty() {
            say!("{}", paragraphs.join("\n\n"));
        }
    }

    /// Last, so that it does not scroll away.
    fn print_trouble(&self) {
        for warning in self.warnings() {
            remark!("");
            ui::warn(&warning);
        }
        for step in self.plan.steps.iter().chain(&self.failures_elsewhere) {
            if let Some(refusal) = step.failure() {
                let place = step.place(self.env, refusal.line);
                let message = format!("{place} was left untouched: {}", refusal.explain());
                remark!("\n{}", hang(&paint(BAD.bold(), "error: "), &message));
            }
        }
    }

    /// What is about to happen: a line for each agent, and each of a project's files by name.
    pub fn print_summary(&self) {
        let changed = text::count(self.plan.changes().count(), "file", "files");
        say!("{}", paint(BOLD, format!("This changes {changed}")));
        let mut rows = Vec::new();
        let mut files = Vec::new();
        for (index, goal) in self.plan.goals.iter().enumerate() {
            let is_its = |claim: &&Claim| claim.goal == index;
            if goal.install.owner.agent.is_none() {
                let steps =
                    self.plan.changes().filter(|step| relevant(step).any(|claim| is_its(&claim)));
                files.extend(steps.map(|step| self.file_line(step, true)));
                continue;
            }
            let what = surfaces(self.plan.changes().flat_map(relevant).filter(is_its));
            rows.push((goal, if what.is_empty() { "nothing to do".into() } else { what }));
        }
        self.agent_rows(rows).iter().chain(&files).for_each(|line| say!("{line}"));
        say!();
        self.grant_list(true).iter().for_each(|list| say!("{list}\n"));
    }

    pub fn print_diffs(&self) {
        self.diffs().iter().for_each(|diff| say!("{diff}\n"));
    }

    fn grant_list(&self, planned: bool) -> Option<String> {
        let grants = self.grants();
        if !grants.is_empty() && !self.mode.verbose && !self.mode.dry_run {
            let line = "mnemo's tools may run without asking (see --verbose, --no-approve).";
            return Some(ui::wrap(ui::width(), &paint(BOLD, "Permissions: "), "  ", line));
        }
        let title =
            if planned { "Will run without asking" } else { "Allowed to run without asking" };
        let title =
            format!("{} {}", paint(BOLD, title), paint(DIM, "(--no-approve leaves this out)"));
        let grants = grants.into_iter();
        titled(
            &title,
            grants.map(|grant| hang(&format!("  {}: ", grant.agent), &grant.allow.join(", "))),
        )
    }

    fn title(&self, goal: &Goal) -> String {
        let owner = &goal.install.owner;
        match (&owner.scope, owner.spec(self.registry)) {
            (Scope::Rules { tree, .. }, _) => format!("Project {}", self.env.show(tree)),
            (Scope::Synced { tree, .. }, _) if owner.agent.is_none() => {
                format!("Project {}", self.env.show(tree))
            }
            (_, Some(spec)) => text::one_line(&spec.name),
            (_, None) => text::one_line(owner.agent.as_deref().unwrap_or_default()),
        }
    }
}

/// How a grid shows a condition.
pub fn wording(condition: Condition) -> (&'static str, Style) {
    match condition {
        Condition::Current => ("ok", GOOD),
        Condition::Yours => ("yours", WARN),
        Condition::Stale => ("stale", WARN),
        Condition::Doubled => ("doubled", WARN),
        Condition::Missing => ("missing", BAD),
        Condition::Broken => ("broken", BAD),
    }
}

/// A paragraph, unless there is nothing to put under the title.
fn titled(title: &str, lines: impl Iterator<Item = String>) -> Option<String> {
    let body: String = lines.map(|line| format!("\n{line}")).collect();
    if body.is_empty() { None } else { Some(format!("{title}{body}")) }
}

/// The claims that say what a file is about: what is wanted there, else what leaves it.
fn relevant(step: &Step) -> impl Iterator<Item = &Claim> {
    let known = step.wanted.is_empty() && step.previous.iter().any(|claim| !claim.piece.guessed);
    let claims = if step.wanted.is_empty() { &step.previous } else { &step.wanted };
    claims.iter().filter(move |claim| !(known && claim.piece.guessed))
}

/// As in "MCP server, hooks", and then the names of add-ons.
fn surfaces<'c>(claims: impl Iterator<Item = &'c Claim>) -> String {
    let (own, addons): (Vec<_>, Vec<_>) =
        claims.map(|claim| &claim.piece).partition(|piece| piece.name == MNEMO);
    let surfaces = BTreeSet::from_iter(own.iter().map(|piece| piece.surface)).into_iter();
    let mut addons = BTreeSet::from_iter(addons.iter().map(|piece| piece.name.as_str()));
    let count = text::count(addons.len(), "add-on", "add-ons");
    if addons.len() > 5 {
        addons = BTreeSet::from([count.as_str()]);
    }
    Vec::from_iter(surfaces.map(|surface| surface.label()).chain(addons)).join(", ")
}
