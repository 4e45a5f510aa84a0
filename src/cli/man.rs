use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::CommandFactory;

use super::change::Consent;
use crate::base::problem::Problem;

/// Print the man page
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mnemo man | man -l -\n  mnemo man --out ~/.local/share/man/man1"
)]
pub struct Args {
    /// Write a page for every command into this folder instead
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Name the folder that --out would fill, and write nothing
    #[arg(long, requires = "out")]
    dry_run: bool,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(args: Args) -> Result<()> {
    let command = super::Cli::command();
    let Some(folder) = args.out else {
        let mut page = Vec::new();
        clap_mangen::Man::new(command).render(&mut page)?;
        super::ui::raw(&page);
        return Ok(());
    };
    let shown = crate::base::text::one_line(&folder.to_string_lossy());
    if !args.dry_run {
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(command, &folder))
            .with_context(|| {
                Problem::new(format!("cannot write to {shown}"), "name a folder of yours")
            })?;
    }
    say!("{} mnemo*.1 into {shown}", if args.dry_run { "Would write" } else { "Wrote" });
    Ok(())
}
