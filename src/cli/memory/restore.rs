use anyhow::Result;

use super::project_store::{Common, Intent, change};
use super::{arguments, display};
use crate::base::env::Env;
use crate::cli::change::Consent;
use crate::memory::{Memory, MemoryId};

/// Serve a forgotten or superseded memory again
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo restore 12")]
pub struct Args {
    /// Its number; `mnemo list --forgotten` has it, or `mnemo show` among the earlier versions
    #[arg(value_parser = arguments::id)]
    id: MemoryId,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, Args { id, common, .. }: Args) -> Result<()> {
    let project = common.open(env, Intent::Change)?;
    let old = project.get(id)?;
    if old.is_live() {
        return display::report(&common, "Already serving", &old);
    }
    let successor = project.store.successor(&old)?.filter(Memory::is_live);
    let (memory, superseded) = change(&project, |change| change.restore(id))?;
    display::report(&common, "Restored", &memory)?;
    if let Some(holder) = superseded {
        remark!("It takes its topic key back, and supersedes #{holder}.");
    } else if let Some(successor) = successor {
        remark!("#{}, which had replaced it, is still served too.", successor.id);
    }
    Ok(())
}
