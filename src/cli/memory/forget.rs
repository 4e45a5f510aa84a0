use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};

use super::project_store::{self, Common, Intent, ProjectStore};
use super::{arguments, display};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::cli::change::Consent;
use crate::cli::ui;
use crate::memory::projection::Affected;
use crate::memory::{ForgottenSession, Memory, Origin, Store};
use crate::session;

pub const UNFINISHED: &str =
    "it is deleted, but its text stays on disk until the next run clears it";

/// Forget memories, or what was said in a session
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mnemo forget 12 15
  mnemo forget --session 01a2ab27-22af-7540-883b-9f4ab1a63fac --hard")]
pub struct Args {
    /// The memories' numbers
    #[arg(value_name = "ID", value_parser = arguments::id, required_unless_present = "session")]
    ids: Vec<i64>,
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
    let ProjectStore { store, project, .. } = args.common.open(env, Intent::Change)?;
    let finish = || if args.hard { store.scrub() } else { Ok(()) };
    let verb = if args.hard { "Erased" } else { "Forgot" };
    if !args.ids.is_empty() {
        let memories = forget_all(env, &store, &project, &args)?;
        finish().context(UNFINISHED)?;
        if args.common.json && args.ids.len() > 1 {
            return display::say_json(&memories);
        }
        return memories.iter().try_for_each(|it| display::report(&args.common, verb, it));
    }
    let id = args.session.as_deref().unwrap_or_default();
    let done = forget_session(env, &store, &project, id, args.hard)?;
    finish().context(UNFINISHED)?;
    if args.common.json {
        return ui::json(&done);
    }
    let numbers = |ids: &[i64]| Vec::from_iter(ids.iter().map(|id| format!("#{id}"))).join(", ");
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
    store: &Store,
    project: &str,
    id: &str,
    hard: bool,
) -> Result<ForgottenSession> {
    let unstored =
        session::forget_unstored(env, project, id, store.agents_of_session(project, id)?)?;
    let mut done = project_store::change(env, store, || {
        let done = store.forget_session(project, id, &unstored.fingerprints, hard)?;
        Ok((done, Affected::Project(project.into())))
    })?;
    ensure!(
        done.was_known,
        Problem::new(
            format!("this project has no history of a session {id:?}"),
            "`mnemo sessions` shows session ids"
        )
    );
    done.turns += unstored.turns;
    Ok(done)
}

/// All of them, or none if a number is wrong.
fn forget_all(env: &Env, store: &Store, project: &str, args: &Args) -> Result<Vec<Memory>> {
    let forget = || {
        let ids = BTreeSet::from_iter(&args.ids).into_iter();
        let mut memories = ids.map(|&id| store.get(project, id)).collect::<Result<Vec<_>>>()?;
        for memory in &mut memories {
            // Erasing one takes its earlier versions along, which may be named too.
            if !args.hard || store.get(project, memory.id).is_ok() {
                *memory = store.forget(project, memory.id, args.hard, &Origin::person())?;
            }
        }
        let has_personal = memories.iter().any(|memory| memory.project.is_none());
        Ok((memories, Affected::by((!has_personal).then_some(project))))
    };
    project_store::change(env, store, || store.write(forget))
}
