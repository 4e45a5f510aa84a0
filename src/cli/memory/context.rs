use anyhow::Result;

use super::project_store::{Common, Intent};
use super::recall;
use crate::base::config::Config;
use crate::base::env::Env;
use crate::cli::change::{Change, Consent};
use crate::cli::mode::Mode;
use crate::cli::{choose, projections, ui};
use crate::memory::Budget;
use crate::project::Project;
use crate::wiring::install::Rules;
use crate::wiring::plan::Request;

/// Print the memories that agents are shown, at the start or for a prompt
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo context --budget 2000
  mnemo context --prompt \"why do webhooks arrive twice?\"")]
pub struct Args {
    /// Its size in characters [default: the setting context.budget, or 6000]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(400..=1_000_000))]
    budget: Option<u32>,
    /// Show what this prompt would bring, and why the nearest others would not come
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    prompt: Option<String>,
    /// Put it into the agents' rule files, and keep those fresh from now on
    #[arg(long, conflicts_with_all = ["budget", "project", "prompt"])]
    write: bool,
    /// Show what --write would change
    #[arg(long, requires = "write")]
    dry_run: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    if args.write {
        let (dry_run, json) = (args.dry_run, args.common.json);
        return write(env, Mode { dry_run, yes: true, json, verbose: false });
    }
    let project = args.common.open(env, Intent::Peek)?;
    let chars = match args.budget {
        Some(chars) => chars as usize,
        None => Config::load(env)?.context_budget,
    };
    let project = project.with_team_files()?;
    if let Some(prompt) = &args.prompt {
        return recall::explain(&project, prompt, chars, args.common.json);
    }
    let block = project.context(Budget::chars(chars))?;
    if args.common.json {
        return ui::json(&block);
    }
    ui::raw(block.text.as_bytes());
    Ok(())
}

fn write(env: &Env, mode: Mode) -> Result<()> {
    let registry = choose::registry(env);
    let project = || Project::peek(env, &env.cwd).map_err(|why| why.problem(env));
    project()?;
    let mut report = Change { env, registry: &registry, mode, confirm: false }.run(|record| {
        let Project { mut marker, place, .. } = project()?;
        for spec in registry.specs.iter().filter(|spec| spec.project.projection.is_some()) {
            if spec.project.default_projection || marker.agents.contains(&spec.id) {
                marker.add_projection(&spec.id);
            }
        }
        let block = projections::preview(env, &marker, mode)?;
        let (registry, place, marker) = (&registry, &place, &marker);
        let goal = Rules { env, registry, record, place, marker, preview: block.as_deref() }
            .projection_goal();
        Ok(Request { goals: vec![goal], ..Request::default() })
    })?;
    if !mode.dry_run {
        projections::fill(env, &mut report);
    }
    report.finish()
}
