use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::project_store::{Common, Intent, change};
use super::{arguments, display, past};
use crate::base::env::Env;
use crate::base::markdown::is_markdown;
use crate::base::problem::Problem;
use crate::base::text::count;
use crate::cli::change::Consent;
use crate::cli::{model, progress, same_repository, ui};
use crate::import::Tool;
use crate::memory::{Bundle, Conflict, IMPORT_LIMIT, ProjectMemory, Store, Tally};
use crate::session::transcript;

/// Take in agents' past sessions, notes, an export or a database
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo import --from-agents --dry-run
  mnemo import docs/notes/
  mnemo import ~/.claude-mem/claude-mem.db
  mnemo import ~/memories.jsonl
  mnemo import ~/.mnemo/memory.db --dry-run")]
#[command(mut_arg("project", |arg| arg.help("As --here, but into this project, by id or name")))]
pub struct Args {
    /// An export, a Markdown file or folder, or a database of the Go mnemo, claude-mem or engram;
    /// `-` reads an export from standard input
    #[arg(required_unless_present = "from_agents")]
    file: Option<PathBuf>,
    /// Take this project's transcripts and memory files from the agents' own folders
    #[arg(long, conflicts_with_all = ["file", "project"])]
    from_agents: bool,
    /// Put every project's memories into this one, and leave out personal ones
    #[arg(long, conflicts_with = "project")]
    here: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let past = past::Run { env, common: &args.common, dry_run: args.dry_run };
    let Some(file) = &args.file else { return past.agents() };
    if file.is_dir() || (is_markdown(file) && !holds_json(file)) {
        return past.markdown(file);
    }
    match Tool::open(file) {
        Some(tool) => past.tool(&tool, file, args.here || args.common.project.is_some()),
        None => merge(env, file, &args),
    }
}

/// An export may have any name.
fn holds_json(file: &Path) -> bool {
    let mut start = [0; 2];
    let read = transcript::open(file).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == *b"{\""
}

fn merge(env: &Env, file: &Path, args: &Args) -> Result<()> {
    let mut bundle = read(file).with_context(|| format!("cannot import {}", env.show(file)))?;
    let mut left_out = 0;
    if args.here || args.common.project.is_some() {
        let (project, name) =
            args.common.open_with_name(env, Intent::Change.unless(args.dry_run))?;
        let may_ask = !args.dry_run && !args.common.json && !args.consent.yes;
        same_repository::before_mixing(&bundle.projects(), &name, may_ask)?;
        left_out = bundle.redirect(project.id()?, &name);
    }
    let fingerprints = std::mem::take(&mut bundle.fingerprints);
    let store =
        if args.dry_run { Store::in_memory_copy(env)? } else { Intent::Change.open(env)? };
    let bar = progress::bar(bundle.memories.len() as u64, "Importing {bar:40} {pos}/{len}")?;
    let all = ProjectMemory::without_checkout(store, None)?;
    let tally = change(&all, |change| {
        let tally = change.import(bundle, || bar.inc(1));
        bar.finish_and_clear();
        tally
    })?;
    if !args.dry_run {
        model::catch_up(env, &all.store);
    }
    if left_out > 0 {
        let left_out = count(left_out, "personal memory", "personal memories");
        ui::warn(&format!("left out {left_out}; import without --here or --project to take those"));
    }
    let joins = if args.dry_run {
        Vec::new()
    } else {
        same_repository::learn(env, &all.store, fingerprints)?
    };
    if args.common.json {
        return ui::json(&tally);
    }
    let Tally { added, updated, unchanged, personal, pinned, history, expired, erased, conflicts } =
        tally;
    let verb = if args.dry_run { "Would import" } else { "Imported" };
    let added = count(added, "new memory", "new memories");
    say!("{verb} {added}; {updated} updated, {unchanged} already here.");
    for (label, n, (one, many)) in [
        ("Personal, so shown in every project", personal, ("memory", "memories")),
        ("Pinned, now or until now", pinned, ("memory", "memories")),
        ("For `search --history`", history, ("turn", "turns")),
        ("Left out, as older than `history.days`", expired, ("turn", "turns")),
        ("Left out, as erased here", erased, ("memory", "memories")),
    ] {
        if n > 0 {
            say!("{label}: {}.", count(n, one, many));
        }
    }
    for conflict in &conflicts {
        let Conflict { id, title, .. } = conflict;
        say!("{}", display::fit(&format!("Conflict in #{id}: {title}"), ui::width()));
        say!("{}", display::indented(&conflict.sentence()));
    }
    joins.iter().for_each(|note| say!("\n{note}"));
    Ok(())
}

fn read(file: &Path) -> Result<Bundle> {
    if file.as_os_str() != "-" {
        return progress::during("Reading the file", || Bundle::read(file));
    }
    let too_long = Problem::new("it is over 1 GB", "export by project");
    Bundle::parse(&arguments::stdin(IMPORT_LIMIT, too_long)?)
}
