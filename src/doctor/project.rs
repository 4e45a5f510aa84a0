//! The project that the current folder is in, or why it is in none.

use std::path::Path;

use super::{Finding, Status, Survey};
use crate::memory::Store;
use crate::package::placing::Surface;
use crate::project::vcs::git;
use crate::project::{Exposure, MARKER, Project, ProjectionFile, Unmarked};
use crate::wiring::plan::{Plan, Scope};

/// Where other tools and habits keep a project's memory.
const MEMORY_FILES: [&str; 4] =
    ["MEMORY.md", ".claude/MEMORY.md", "memory-bank", ".serena/memories"];

pub fn examine(survey: &Survey, plan: &Plan) -> Vec<Finding> {
    let project = match &survey.project {
        Ok(project) => project,
        Err(why) => return vec![unmarked(survey, why)],
    };
    let root = &project.place.root;
    let message = format!("{} is opted in", survey.env.show(root));
    let mut findings = vec![Status::Ok.finding("project.ok", message).at(root).headline()];
    findings.extend(marker_in_git(survey, plan, project));
    if let Err(error) = survey.rules(project, true) {
        let message = format!("the project's rules were not checked: {error}");
        findings.push(Status::Skipped.finding("rules.unchecked", message));
    }
    findings.extend(exposed_projections(survey, project));
    if project.place.git_dir.is_some() && git::is_refused(root) {
        findings
            .push(Status::Warning.problem("git.refused", git::refusal(survey.env, root)).at(root));
    }
    findings.extend(memory_files(survey, project));
    findings.extend(full_twin(survey, project));
    findings
}

fn full_twin(survey: &Survey, project: &Project) -> Option<Finding> {
    let twin = Store::full_twin(survey.env, project.id(), &project.place)?;
    let message =
        format!("this project is empty, but the same repository has {}", twin.with_count());
    let fix = format!("to join that, run `mnemo init --id {}`", twin.id);
    Some(Status::Warning.finding("project.twin", message).fix(fix))
}

fn unmarked(survey: &Survey, why: &Unmarked) -> Finding {
    let explained = |status: Status, id| status.problem(id, why.problem(survey.env));
    match why {
        Unmarked::NoMarker => lost_marker(survey)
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
fn lost_marker(survey: &Survey) -> Option<Finding> {
    let place = survey.place.as_ref()?;
    let mut installs = survey.record.installs.iter().filter(|install| !install.leaving);
    installs
        .find(|it| matches!(&it.owner.scope, Scope::Rules { root, .. } if *root == place.root))?;
    let message = format!("{} was opted in, but its marker is gone", survey.env.show(&place.root));
    let finding = Status::Warning.finding("marker.missing", message).at(&place.marker_path());
    Some(
        finding
            .fix("run `mnemo init` to get its memory back, or `mnemo deinit` to finish opting out"),
    )
}

fn marker_in_git(survey: &Survey, plan: &Plan, project: &Project) -> Option<Finding> {
    let place = Some(&project.place).filter(|place| place.marker_is_in_checkout())?;
    let shown = survey.env.show(&place.marker_path());
    let tracker = git::tracker(&place.marker_path());
    let lacks_line = plan
        .steps
        .iter()
        .filter(|step| step.differs())
        .flat_map(|step| &step.wanted)
        .any(|claim| claim.piece.surface == Surface::Ignore);
    let finding = if place.marker_is_tracked() {
        Status::Warning
            .finding(
                "marker.tracked",
                format!("{tracker} tracks {shown}, so every clone gets this id"),
            )
            .fix(format!("run `{}`", git::untrack_command(&place.marker_path())))
    } else if !lacks_line && !git::is_ignored(&place.root, Path::new(MARKER)) {
        Status::Warning
            .finding("marker.not-ignored", format!("{tracker} does not ignore {shown}"))
            .fix(format!("make `{MARKER}` the last line of .gitignore"))
    } else {
        return None;
    };
    Some(finding.at(&place.marker_path()))
}

fn exposed_projections(survey: &Survey, project: &Project) -> Vec<Finding> {
    let mut findings = Vec::new();
    for spec in project.marker.projections.iter().filter_map(|id| survey.registry.get(id)) {
        let Some(rule) = &spec.project.projection else { continue };
        let file = ProjectionFile::new(&project.place, rule);
        let (id, exposure) = match file.exposure() {
            Some(it @ Exposure::Tracked) => ("projection.tracked", it),
            Some(it @ Exposure::NotIgnored) => ("projection.not-ignored", it),
            // The plan reports a link that leads outside.
            Some(Exposure::Outside) | None => continue,
        };
        let finding = Status::Warning.problem(id, file.problem(survey.env, exposure));
        findings.push(finding.of(spec).at(&file.path));
    }
    findings
}

fn memory_files(survey: &Survey, project: &Project) -> Vec<Finding> {
    let paths = MEMORY_FILES.iter().map(|file| (file, project.place.tree.join(file)));
    paths
        .filter(|(_, path)| path.exists())
        .map(|(file, path)| {
            let message = format!("agents may keep memories in {} instead", survey.env.show(&path));
            let finding = Status::Warning.finding("project.memory-file", message).at(&path);
            finding.fix(format!("take it in with `mnemo import {file}`, then remove it"))
        })
        .collect()
}
