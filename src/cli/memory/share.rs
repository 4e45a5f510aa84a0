use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::project_store::{Common, Intent, change};
use super::{arguments, display};
use crate::base::env::Env;
use crate::base::text;
use crate::cli::change::Consent;
use crate::cli::ui;
use crate::memory::{Memory, MemoryId, ProjectMemory, team};
use crate::project::vcs::git;

#[derive(clap::Args)]
pub struct Args {
    /// The memories' numbers
    #[arg(value_name = "ID", value_parser = arguments::id, required = true)]
    ids: Vec<MemoryId>,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

pub fn share(env: &Env, Args { ids, common, .. }: Args) -> Result<()> {
    let project = common.open(env, Intent::Change)?;
    ids.iter().try_for_each(|&id| project.check_sharing(id))?;
    let mut shared = Vec::new();
    for id in BTreeSet::from_iter(ids) {
        let memory = share_one(&project, id)?;
        if !common.json {
            say_shared(&memory);
        }
        shared.push(memory);
    }
    if common.json {
        return display::say_json(&shared);
    }
    remark!("Read what was written, and commit it like code.");
    Ok(())
}

pub fn share_one(project: &ProjectMemory, id: MemoryId) -> Result<Memory> {
    let memory = change(project, |change| change.share(id))?;
    if let (Some(tree), Some(path)) = (project.tree(), &memory.standing.team_file)
        && git::is_ignored(tree, Path::new(path))
    {
        let folder = team::FOLDER;
        ui::warn(&format!("git ignores {path}, so nobody gets it; stop ignoring {folder}"));
    }
    Ok(memory)
}

pub fn say_shared(memory: &Memory) {
    let path = memory.standing.team_file.as_deref().unwrap_or_default();
    say!("Shared #{} as {}", memory.id, text::one_line(path));
}

pub fn unshare(env: &Env, Args { ids, common, .. }: Args) -> Result<()> {
    let project = common.open(env, Intent::Change)?;
    let ids = BTreeSet::from_iter(ids).into_iter();
    let mut memories = ids.map(|id| project.get_live(id)).collect::<Result<Vec<_>>>()?;
    for memory in &mut memories {
        let verb = if memory.standing.team_file.is_some() { "Unshared" } else { "Not shared:" };
        *memory = change(&project, |change| change.unshare(memory.id))?;
        if !common.json {
            display::report(&common, verb, memory)?;
        }
    }
    if common.json { display::say_json(&memories) } else { Ok(()) }
}
