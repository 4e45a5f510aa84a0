//! Leading a repository to the memory that it has under another id.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::prompt;
use super::ui::{self, Exit};
use crate::base::env::Env;
use crate::base::text;
use crate::memory::{ProjectInfo, Store, same_repository};
use crate::project::{Fingerprint, Folders, Lineage, Place, Project, ProjectId};

/// The id that the user chooses in place of this one.
pub fn offer(env: &Env, id: &ProjectId, place: &Place) -> Result<Option<String>> {
    let Some(other) = same_repository::fullest(env, id, place) else { return Ok(None) };
    let question = format!("This repository has a memory: {}. Join it?", other.with_count());
    Ok(if prompt::yes_or_no(&question)? { Some(other.id.0) } else { None })
}

pub fn note(env: &Env, id: &ProjectId, place: &Place) -> Option<String> {
    let other = same_repository::fullest(env, id, place)?;
    let memory = format!("This repository has a memory under another id: {}.", other.with_count());
    Some(format!("{memory} To join it, run\n`mnemo init --id {}`", other.id))
}

/// Names the projects of a file that are about to become one, which nothing can part again.
pub fn before_mixing(projects: &[ProjectInfo], into: &str, may_ask: bool) -> Result<()> {
    if projects.len() > 1 {
        let names = Vec::from_iter(projects.iter().map(ProjectInfo::with_count)).join(", ");
        ui::warn(&format!("this mixes several projects into {into}: {names}"));
        if may_ask && ui::is_interactive() {
            ensure!(prompt::no_or_yes("Mix them?")?, Exit::Cancelled);
        }
    }
    Ok(())
}

/// Keeps an import's fingerprints, and says how the repositories here can join its projects.
pub fn learn(
    env: &Env,
    store: &Store,
    imported: BTreeMap<ProjectId, Fingerprint>,
) -> Result<Vec<String>> {
    if imported.is_empty() {
        return Ok(Vec::new());
    }
    for (id, fingerprint) in &imported {
        Lineage::learn(env, id, fingerprint.clone())?;
    }
    let folders = Folders::load(env)?;
    let mut roots = BTreeSet::from_iter(folders.live().map(|(folder, _)| folder));
    let here = Place::here(env)?;
    roots.insert(&here.root);
    let (projects, mut notes) = (store.projects()?, Vec::new());
    for root in roots {
        // A folder that is not marked has no project to merge.
        let own = Project::peek_with(env, root, &folders).ok().map(|project| project.marker.id);
        let is_own = |project: &ProjectInfo| Some(&project.id) == own.as_ref();
        let own = projects.iter().find(|project| is_own(project) && project.memories > 0);
        let mut others = projects.clone();
        others.retain(|other| !is_own(other) && imported.contains_key(&other.id));
        for other in same_repository::among(env, others, &Place::to_mark(env, root)?) {
            let (folder, id) = (text::one_line(&env.show(root)), &other.id);
            let merge = own.map(|own| format!("\n  mnemo projects merge {} {id}", own.id));
            notes.push(format!(
                "{} belongs to the repository in {folder}.\nTo join it, run there:{}\n  mnemo init --id {id}",
                other.with_count(), merge.unwrap_or_default()
            ));
        }
    }
    Ok(notes)
}
