use anyhow::Result;
use serde_json::{Value, json};

use super::arguments::Filters;
use super::display;
use super::project_store::Common;
use crate::base::env::Env;
use crate::cli::ui;
use crate::memory::{Hit, Turn};

/// Find memories, best match first
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo search how do we run migrations
  mnemo search --history \"flaky test\" --limit 3")]
pub struct Args {
    /// Any words, or a whole question
    #[arg(allow_hyphen_values = true)]
    query: String,
    #[arg(hide = true)]
    more: Vec<String>,
    /// Search what was said in sessions instead
    #[arg(long, conflicts_with_all = ["category", "tags", "topic", "personal", "since"])]
    history: bool,
    /// Show at most this many
    #[arg(long, short = 'n', value_name = "N", default_value_t = 10)]
    limit: usize,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    filters: Filters,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let query = format!("{} {}", args.query, args.more.join(" "));
    let (filter, json) = (args.filters.into_filter(env), args.common.json);
    let project = args.common.open_for(env, &filter)?;
    if args.history {
        let hits = project.search_history(&query, filter.agent.as_deref(), args.limit)?;
        let to_json = |turn: &Turn| with(json!(turn), "title", &turn.title());
        report(&hits, json, to_json, |turn| ui::paint(ui::BOLD, ui::hang("", &turn.title())))
    } else {
        let hits = project.search(&query, &filter, args.limit)?;
        report(&hits, json, display::to_json, display::heading)
    }
}

fn report<T>(
    hits: &[Hit<T>],
    json: bool,
    to_json: impl Fn(&T) -> Value,
    heading: impl Fn(&T) -> String,
) -> Result<()> {
    if json {
        let objects = hits.iter().map(|hit| with(to_json(&hit.found), "snippet", &hit.snippet));
        return ui::json(&objects.collect::<Vec<_>>());
    }
    if hits.is_empty() {
        remark!("Nothing matches. Try other words, or `mnemo list`.");
        return Ok(());
    }
    let entry =
        |hit: &Hit<T>| format!("{}\n{}", heading(&hit.found), display::indented(&hit.snippet));
    say!("{}", Vec::from_iter(hits.iter().map(entry)).join("\n\n"));
    Ok(())
}

fn with(mut object: Value, key: &str, text: &str) -> Value {
    object[key] = text.into();
    object
}
