use std::collections::BTreeSet;

use anyhow::{Result, ensure};

use super::project_store::{Common, Intent, change};
use super::{arguments, display};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::change::Consent;
use crate::cli::ui;
use crate::memory::{Change, ForgottenSession, Memory, MemoryId, Origin, ProjectMemory};
use crate::session;

/// Forget memories, or what was said in a session
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo forget 12 15
  mnemo forget --session 01a2ab27-22af-7540-883b-9f4ab1a63fac --hard")]
pub struct Args {
    /// The memories' numbers
    #[arg(value_name = "ID", value_parser = arguments::id, required_unless_present = "session")]
    ids: Vec<MemoryId>,
    /// Delete this session's history, summaries and learnings; `mnemo sessions` shows session ids
    #[arg(long, value_name = "ID", conflicts_with = "ids")]
    session: Option<String>,
    /// Erase the text, and its earlier versions, from the store's files
    #[arg(long)]
    hard: bool,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    _consent: Consent,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let project = args.common.open(env, Intent::Change)?;
    let verb = if args.hard { "Erased" } else { "Forgot" };
    if !args.ids.is_empty() {
        let memories = change(&project, |change| change.commit(|| forget_all(change, &args)))?;
        if args.common.json && args.ids.len() > 1 {
            return display::say_json(&memories);
        }
        return memories.iter().try_for_each(|memory| display::report(&args.common, verb, memory));
    }
    let id = args.session.as_deref().unwrap_or_default();
    let done = forget_session(env, &project, id, args.hard)?;
    if args.common.json {
        return ui::json(&done);
    }
    let numbers =
        |ids: &[MemoryId]| Vec::from_iter(ids.iter().map(|id| format!("#{id}"))).join(", ");
    say!("{verb} {} of that session.", text::count(done.turns, "turn", "turns"));
    if done.copies > 0 {
        say!("{verb} {} that its forks had copied.", text::count(done.copies, "turn", "turns"));
    }
    if !done.memories.is_empty() {
        say!("{verb} the memories that were taken from it: {}.", numbers(&done.memories));
    }
    if !done.kept.is_empty() {
        say!("These were saved on purpose, and stay: {}.", numbers(&done.kept));
    }
    Ok(())
}

fn forget_session(
    env: &Env,
    project: &ProjectMemory,
    id: &str,
    hard: bool,
) -> Result<ForgottenSession> {
    let agents = project.store.agents_of_session(project.id()?, id)?;
    let unstored = session::forget_unstored(env, project.id()?, id, agents)?;
    let mut done =
        change(project, |change| change.forget_session(id, &unstored.fingerprints, hard))?;
    let cause = || format!("this project has no history of a session {id:?}");
    ensure!(done.was_known, Problem::new(cause(), "`mnemo sessions` shows session ids"));
    done.turns += unstored.turns;
    Ok(done)
}

/// All of them, or none if a number is wrong.
fn forget_all(change: &Change, args: &Args) -> Result<Vec<Memory>> {
    let ids = BTreeSet::from_iter(&args.ids).into_iter();
    let mut memories = ids.map(|&id| change.get(id)).collect::<Result<Vec<_>>>()?;
    for memory in &mut memories {
        // Erasing one takes its earlier versions along, which may be named too.
        if !args.hard || change.get(memory.id).is_ok() {
            *memory = change.forget(memory.id, args.hard, &Origin::person())?;
        }
    }
    Ok(memories)
}
