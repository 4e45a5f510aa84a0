//! The project that the current folder is in, or why it is in none.

use std::path::Path;

use super::{Finding, Inventory, Status, passed, skipped, warning};
use crate::base::problem::Problem;
use crate::base::text;
use crate::memory::same_repository;
use crate::memory::team::{self, FOLDER};
use crate::package::placing::Surface;
use crate::project::vcs::git;
use crate::project::{Exposure, MARKER, Project, ProjectionFile, Unmarked};
use crate::wiring::plan::{Plan, Scope};

/// Where other tools and habits keep a project's memory.
const MEMORY_FILES: [&str; 4] =
    ["MEMORY.md", ".claude/MEMORY.md", "memory-bank", ".serena/memories"];

pub fn examine(inventory: &Inventory, plan: &Plan) -> Vec<Finding> {
    let project = match &inventory.project {
        Ok(project) => project,
        Err(why) => return vec![unmarked(inventory, why)],
    };
    let root = &project.place.root;
    let message = format!("{} is opted in", inventory.env.show(root));
    let mut findings = vec![passed("project.ok", message).at(root).headline()];
    findings.extend(marker_in_git(inventory, plan, project));
    if let Err(error) = inventory.rules(project, true) {
        let message = format!("the project's rules were not checked: {error}");
        findings.push(skipped("rules.unchecked", message));
    }
    findings.extend(exposed_projections(inventory, project));
    if project.place.git_dir.is_some() && git::is_refused(root) {
        let problem = git::refusal(inventory.env, root);
        findings.push(Status::Warning.problem("git.refused", problem).at(root));
    }
    findings.extend(MEMORY_FILES.iter().filter_map(|file| memory_file(inventory, project, file)));
    findings.extend(fuller_project(inventory, project));
    findings.extend(team_files(project));
    findings
}

fn fuller_project(inventory: &Inventory, project: &Project) -> Option<Finding> {
    let other = same_repository::fullest(inventory.env, project.id(), &project.place)?;
    let message =
        format!("this project is empty, but the same repository has {}", other.with_count());
    let fix = format!("to join that, run `mnemo init --id {}`", other.id);
    Some(warning("project.twin", message).fix(fix))
}

fn unmarked(inventory: &Inventory, why: &Unmarked) -> Finding {
    let explained = |status: Status, id| status.problem(id, why.problem(inventory.env));
    match why {
        Unmarked::NoMarker => lost_marker(inventory)
            .unwrap_or_else(|| explained(Status::Skipped, "project.none").headline()),
        Unmarked::BadMarker { path, .. } => explained(Status::Error, "marker.invalid").at(path),
        Unmarked::Tracked { path } => explained(Status::Warning, "marker.cloned").at(path),
        Unmarked::Copied { path, .. } => explained(Status::Warning, "marker.copied").at(path),
        Unmarked::Unlisted { tree } => explained(Status::Warning, "worktree.unlisted").at(tree),
        Unmarked::Refused { root } => explained(Status::Warning, "git.refused").at(root),
        Unmarked::NoRecord(_) => explained(Status::Error, "record.unreadable"),
    }
}

/// `git clean` takes the marker and leaves the record.
fn lost_marker(inventory: &Inventory) -> Option<Finding> {
    let place = inventory.place.as_ref()?;
    let mut installs = inventory.record.installs.iter().filter(|install| !install.leaving);
    let is_here = |scope: &Scope| matches!(scope, Scope::Rules { root, .. } if *root == place.root);
    installs.find(|install| is_here(&install.owner.scope))?;
    let message =
        format!("{} was opted in, but its marker is gone", inventory.env.show(&place.root));
    let fix = "run `mnemo init` to get its memory back, or `mnemo deinit` to finish opting out";
    Some(warning("marker.missing", message).at(&place.marker_path()).fix(fix))
}

fn marker_in_git(inventory: &Inventory, plan: &Plan, project: &Project) -> Option<Finding> {
    let (place, marker) = (&project.place, &project.place.marker_path());
    if !place.marker_is_in_checkout() {
        return None;
    }
    let (shown, tracker) = (inventory.env.show(marker), git::tracker(marker));
    let mut to_write =
        plan.steps.iter().filter(|step| step.differs()).flat_map(|step| &step.wanted);
    let lacks_line = to_write.any(|claim| claim.piece.surface == Surface::Ignore);
    let finding = if place.marker_is_tracked() {
        warning("marker.tracked", format!("{tracker} tracks {shown}, so every clone gets this id"))
            .fix(format!("run `{}`", git::untrack_command(marker)))
    } else if !lacks_line && !git::is_ignored(&place.root, Path::new(MARKER)) {
        warning("marker.not-ignored", format!("{tracker} does not ignore {shown}"))
            .fix(format!("make `{MARKER}` the last line of .gitignore"))
    } else {
        return None;
    };
    Some(finding.at(marker))
}

fn exposed_projections(inventory: &Inventory, project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for spec in project.marker.projections.iter().filter_map(|id| inventory.registry.get(id)) {
        let Some(rule) = &spec.project.projection else { continue };
        let file = ProjectionFile::new(&project.place, rule);
        let (id, exposure) = match file.exposure() {
            Some(Exposure::Tracked) => ("projection.tracked", Exposure::Tracked),
            Some(Exposure::NotIgnored) => ("projection.not-ignored", Exposure::NotIgnored),
            // The plan reports a link that leads outside.
            Some(Exposure::Outside) | None => continue,
        };
        let finding = Status::Warning.problem(id, file.problem(inventory.env, exposure));
        findings.push(finding.of(spec).at(&file.path));
    }
    findings
}

fn memory_file(inventory: &Inventory, project: &Project, file: &str) -> Option<Finding> {
    let path = Some(project.place.tree.join(file)).filter(|path| path.exists())?;
    let message = format!("agents may keep memories in {} instead", inventory.env.show(&path));
    let fix = format!("take it in with `mnemo import {file}`, then remove it");
    Some(warning("project.memory-file", message).at(&path).fix(fix))
}

/// The team's files that are not served, and why.
fn team_files(project: &Project) -> Vec<Finding> {
    let tree = &project.place.tree;
    let (served, left_out) = team::check(tree);
    let mut findings = Vec::new();
    if served > 0 {
        let count = text::count(served, "shared memory", "shared memories");
        findings.push(passed("team.ok", format!("{FOLDER} holds {count}")).headline());
    }
    for (path, Problem { cause, hint }) in left_out {
        let message = format!("{} is skipped: {cause}", text::one_line(&path));
        findings.push(warning("team.skipped", message).fix(hint).at(&tree.join(path)));
    }
    findings
}
