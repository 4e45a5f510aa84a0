use anyhow::Result;

use super::project_store::{Common, Intent, change};
use super::{arguments, display};
use crate::base::env::Env;
use crate::cli::change::Consent;
use crate::memory::MemoryId;

/// Show a memory first, and keep agents from changing it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo pin 12")]
pub struct Args {
    /// Its number
    #[arg(value_parser = arguments::id)]
    id: MemoryId,
    /// Take the pin out
    #[arg(long, alias = "unpin")]
    off: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let project = args.common.open(env, Intent::Change)?;
    let memory = change(&project, |change| change.pin(args.id, !args.off))?;
    display::report(&args.common, if args.off { "Unpinned" } else { "Pinned" }, &memory)
}
