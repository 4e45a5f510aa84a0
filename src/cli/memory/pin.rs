use anyhow::Result;

use super::project_store::{self, Common, Intent, ProjectStore};
use super::{arguments, display};
use crate::base::env::Env;
use crate::cli::change::Consent;

/// Show a memory first, and keep agents from changing it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo pin 12")]
pub struct Args {
    /// Its number
    #[arg(value_parser = arguments::id)]
    id: i64,
    /// Take the pin out
    #[arg(long, alias = "unpin")]
    off: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let ProjectStore { store, project, .. } = args.common.open(env, Intent::Change)?;
    let memory =
        project_store::change_one(env, &store, || store.pin(&project, args.id, !args.off))?;
    display::report(&args.common, if args.off { "Unpinned" } else { "Pinned" }, &memory)
}
