use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::arguments;
use super::project_store::Intent;
use crate::base::env::Env;
use crate::cli::change::Consent;
use crate::cli::{progress, ui};

/// Copy the whole store, safely even while agents write to it
#[derive(clap::Args)]
#[command(after_help = "Example:\n  mnemo backup ~/backups/mnemo.db")]
pub struct Args {
    /// The copy; a file that is there is replaced
    file: PathBuf,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let path = arguments::destination(env, &args.file)?;
    let store = Intent::Read.unless(args.dry_run).open(env)?;
    if !args.dry_run {
        progress::during("Copying the store", || store.backup(&path))?;
    }
    if args.json {
        return ui::json(&json!({ "path": path.to_string_lossy(), "dry_run": args.dry_run }));
    }
    let verb = if args.dry_run { "Would back up" } else { "Backed up" };
    say!("{}", ui::hang("", &format!("{verb} the store to {}", env.show(&path))));
    Ok(())
}
