use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::arguments::{self, Filters};
use super::project_store::{self, Common, Intent};
use crate::base::env::Env;
use crate::base::text;
use crate::cli::change::Consent;
use crate::cli::{progress, ui};
use crate::memory::{Extent, write_copy};
use crate::project::{Fingerprint, Lineage, ProjectId};

/// Write memories as JSON Lines, for another machine
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo export ~/memories.jsonl
  mnemo export --here --type decision --since 2w decisions.jsonl")]
#[command(mut_arg("project", |arg| arg.help("As --here, but this project, by id or name")))]
pub struct Args {
    /// Where to write; standard output if missing or `-`
    file: Option<PathBuf>,
    /// Only the current project, with no personal memories and no forgotten text
    #[arg(long, conflicts_with_all = ["project", "personal"])]
    here: bool,
    /// Say what would be written, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let intent = Intent::Read.unless(args.dry_run);
    let (store, only) = if args.here || args.common.project.is_some() {
        let opened = args.common.open(env, intent)?;
        (opened.store.clone(), Some(opened.id()?.clone()))
    } else {
        (intent.open(env)?.into(), None)
    };
    let mut projects = project_store::projects(env, &store)?;
    projects.retain(|project| only.as_ref().is_none_or(|id| *id == project.id));
    let extent = if only.is_some() { Extent::OneProject } else { Extent::Full };
    let filter = args.filters.into_filter(env);
    let export = || store.export(&projects, extent, &filter, |id| fingerprint(env, id));
    let (bytes, count) = progress::during("Exporting", export)?;
    let Some(file) = args.file.filter(|file| file.as_os_str() != "-") else {
        ui::raw(&bytes);
        return Ok(());
    };
    let path = arguments::destination(env, &file)?;
    let shown = env.show(&path);
    if !args.dry_run {
        write_copy(env, &path, |file| Ok(std::fs::write(file, &bytes)?))?;
    }
    if args.common.json {
        let (path, dry_run) = (path.to_string_lossy(), args.dry_run);
        return ui::json(&json!({ "path": path, "memories": count, "dry_run": dry_run }));
    }
    let verb = if args.dry_run { "Would export" } else { "Exported" };
    let count = text::count(count, "memory", "memories");
    say!("{}", ui::hang("", &format!("{verb} {count} to {shown}")));
    Ok(())
}

/// The record alone may lack the first commits, if a hook made it.
fn fingerprint(env: &Env, id: &ProjectId) -> Fingerprint {
    let mut fingerprint = Lineage::load(env, id).unwrap_or_default().fingerprint;
    if let Ok(Some(place)) = project_store::checkout_of(env, id) {
        fingerprint.merge(Fingerprint::of(&place));
    }
    fingerprint
}
