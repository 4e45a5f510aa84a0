//! Leading a repository to the memory that it has under another id.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::prompt;
use super::ui::{self, Exit};
use crate::base::env::Env;
use crate::base::text;
use crate::memory::{ProjectInfo, Store};
use crate::project::{Fingerprint, Folders, Lineage, Place, Project, ProjectId};

/// The id that the user chooses in place of this one.
pub fn offer(env: &Env, id: &ProjectId, place: &Place) -> Result<Option<String>> {
    let Some(twin) = Store::full_twin(env, id, place) else { return Ok(None) };
    let question = format!("This repository has a memory: {}. Join it?", twin.with_count());
    Ok(prompt::yes_or_no(&question)?.then_some(twin.id.0))
}

pub fn note(env: &Env, id: &ProjectId, place: &Place) -> Option<String> {
    let twin = Store::full_twin(env, id, place)?;
    Some(format!(
        "This repository has a memory under another id: {}. To join it, run\n`mnemo init --id {}`",
        twin.with_count(),
        twin.id
    ))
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
    let mut notes = Vec::new();
    for root in roots {
        let place = Place::to_mark(env, root)?;
        let own = Project::peek_with(env, root, &folders).ok().map(|it| it.marker.id);
        let own = own.unwrap_or_default();
        for twin in store.twins(&own, &place)?.iter().filter(|it| imported.contains_key(&it.id)) {
            let (folder, id) = (text::one_line(&env.show(root)), &twin.id);
            let merge = match store.has_memories(&own)? {
                true => format!("\n  mnemo projects merge {own} {id}"),
                false => String::new(),
            };
            notes.push(format!(
                "{} belongs to the repository in {folder}.\nTo join it, run there:{merge}\n  mnemo init --id {id}",
                twin.with_count()
            ));
        }
    }
    Ok(notes)
}
