use anyhow::Result;

use super::arguments;
use super::project_store::{Common, Intent, change};
use crate::base::env::Env;
use crate::cli::change::Consent;
use crate::cli::ui;
use crate::memory::{Draft, Origin, ProjectMemory};

/// Save a memory
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo save \"Tests need Postgres\" \"Start it with: make db\" --tags testing
  git log -1 | mnemo save \"Why we dropped Redis\" --type decision")]
pub struct Args {
    /// What it is about, in a few words
    #[arg(allow_hyphen_values = true, value_parser = text)]
    title: String,
    /// What to remember; read from standard input if missing or `-`
    #[arg(allow_hyphen_values = true, value_parser = text)]
    content: Option<String>,
    /// Such as decision, bugfix or convention
    #[arg(long = "type", value_name = "TYPE", default_value = "note")]
    category: String,
    /// Words to filter by later
    #[arg(long, alias = "tag", value_name = "TAG,...")]
    tags: Vec<String>,
    /// Supersede the memory that has this topic key
    #[arg(long, alias = "topic-key", value_name = "KEY")]
    topic: Option<String>,
    /// The files or folders that it is about; paths in its text count anyway
    #[arg(long, alias = "file", value_name = "PATH,...", conflicts_with = "personal")]
    files: Vec<String>,
    /// Show it in every marked project
    #[arg(long, conflicts_with = "project")]
    personal: bool,
    /// Show it first, and keep agents from changing it
    #[arg(long)]
    pin: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

/// Text may start with a hyphen, but a mistyped option must not be saved as a memory.
fn text(given: &str) -> Result<String, &'static str> {
    let is_name = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
    let name = given.strip_prefix("--").and_then(|rest| rest.split('=').next());
    let is_option = name.is_some_and(is_name) && !given.contains(char::is_whitespace);
    if is_option && !std::env::args_os().any(|arg| arg == "--") {
        return Err("no such option; if it is text, put `--` first");
    }
    Ok(given.into())
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let Args { title, category, tags, topic: topic_key, files, personal, common, .. } = args;
    let (content, pinned) = (arguments::content(args.content)?, args.pin);
    let draft = Draft { title, content, category, tags, topic_key, files, personal, pinned };
    let project = if personal {
        ProjectMemory::without_checkout(Intent::Change.open(env)?, None)?
    } else {
        common.open(env, Intent::Change)?
    };
    let saved =
        project.with_alike(change(&project, |change| change.save(draft, &Origin::person()))?);
    if common.json {
        return ui::json(&saved);
    }
    // Scripts read the number from standard output, so no other may stand there.
    say!("{}", saved.sentence());
    for line in saved.advice("`mnemo edit`") {
        remark!("{line}");
    }
    Ok(())
}
