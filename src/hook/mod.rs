//! `mnemo hook`: one lifecycle, spoken in each agent's dialect. Whatever goes wrong, the agent gets
//! its idle reply in good time.

mod addons;
mod cited;
mod dialect;
mod event;
mod gate;
mod idle;
mod injection;
mod input;
mod lifecycle;
mod log;
mod news;
mod own_notes;
mod privacy;
mod recorder;
mod reply;
mod sources;
mod tool_use;
mod watchdog;

use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;

use crate::agent::payload::{self, Payload};
use crate::agent::spec::{Moment, Registry};
use crate::base::config::{self, Config};
use crate::base::env::{Env, Overrides};
use crate::base::fs::MB;
use crate::base::problem::{self, Problem};
use crate::memory::{Marks, Session};
use crate::project::Project;
use crate::session::state_file::StateFile;
use crate::session::transcript::{Bookmark, Reader, fingerprints};
use event::HookEvent;
use gate::Caller;
use idle::Idle;
use log::Log;
use watchdog::Watchdog;

pub use addons::{AddonCall, run_addon};
pub use dialect::Dialect;
pub use log::{Activity, LogEntry};

/// After this, an event before a tool counts as one that cannot be read.
const GUARDS_PATIENCE: Duration = Duration::from_secs(30);

/// The command line of a hook, as far as it could be read.
#[derive(Debug, Default)]
pub struct Call {
    pub agent: String,
    /// `None` if anything about the command line was wrong.
    pub moment: Option<Moment>,
    /// The hook is in a project's files, not the user's.
    pub from_project: bool,
    pub folders: Overrides,
}

/// Handles the event on stdin, and answers on stdout.
pub fn run(call: &Call) -> ExitCode {
    let watchdog = Watchdog::start(call.moment);
    let reporter = watchdog.clone();
    // A panic's message can quote the conversation, so only its place is logged.
    panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        reporter.report(Some(format!("mnemo has a bug at {place}; please report it")));
    }));
    if let Ok(Err(idle)) = panic::catch_unwind(AssertUnwindSafe(|| admit(call, &watchdog))) {
        idle.report();
    }
    watchdog.answer(None);
    watchdog.owed().spoken.code.into()
}

/// Lets the event through to the lifecycle if it is this hook's to handle, in a marked project.
fn admit(call: &Call, watchdog: &Watchdog) -> Result<(), Idle> {
    let env = Env::detect(&call.folders);
    let host = Registry::load_dialect(env.as_ref().ok(), &call.agent);
    watchdog.owed().idle = host.as_deref().and_then(dialect::idle);
    // Read even if it is not needed: an agent may take a closed pipe for a failure.
    let is_before_a_tool = call.moment.is_some_and(Moment::precedes_a_tool);
    let input = input::read(if is_before_a_tool {
        GUARDS_PATIENCE
    } else {
        watchdog::timeout(call.moment) * 9 / 10
    });
    let env = env.map_err(|error| Idle::NoFolders(Problem::of(&error, "")))?;
    let moment = call.moment.ok_or(Idle::BadCommandLine)?;
    let host = host.ok_or_else(|| Idle::UnknownAgent(call.agent.clone()))?;
    if !env.data_dir.is_dir() {
        return Err(Idle::NoDataFolder);
    }

    let (parsed, input) = match input {
        Ok(input) => (payload::parse(&input), input),
        Err(error) => (Err(error), Vec::new()),
    };
    let payload = Payload::new(&env, parsed.as_ref().unwrap_or(&serde_json::Value::Null));
    let caller = Caller::identify(&env, host, &payload)?;
    watchdog.owed().idle = dialect::idle(caller.spec());
    let dialect = Dialect::of(caller.spec(), moment).ok_or(Idle::UnknownEvent)?;
    if let Some(due) = addons::due(&payload, &dialect).transpose()
        && !dialect.is_no_news(&payload)
        && !caller.has_another_hook(&env, &env.cwd, moment, call.from_project)
    {
        let unreadable = parsed.as_ref().err().map(ToString::to_string);
        let spoken =
            watchdog::off_the_clock(|| addons::serve(&dialect, &payload, unreadable, due))?;
        // A prompt that is held back may hold what must not be stored.
        let is_done = is_before_a_tool || (spoken.denies && moment == Moment::Prompt);
        watchdog.owed().spoken = spoken;
        if is_done {
            return Ok(());
        }
    }
    // The watchdog never wakes before a tool, since to give up would be to let that through.
    if is_before_a_tool {
        return Err(Idle::NothingToEnforce);
    }
    let projects = gate::projects(&env, &dialect, &payload, parsed.is_ok(), || watchdog.wake())
        .inspect_err(|_| {
            if matches!(moment, Moment::SessionStart | Moment::Prompt) {
                watchdog.answer(
                    addons::of_a_lost_marker(&dialect, &payload).and_then(|spoken| spoken.line),
                );
            }
        })?;
    let config = Config::load(&env);
    let open = projects.as_deref().unwrap_or_default();
    let tree = open.first().map(|project| &project.place.tree);
    if tree.is_some_and(|tree| caller.has_another_hook(&env, tree, moment, call.from_project)) {
        return Err(Idle::LeftToAnotherHook);
    }
    // A payload that cannot be read lacks every field, which says nothing about the event.
    if parsed.is_ok() && payload.shows(&dialect.event.skip) {
        return Err(Idle::SkippedBySpec);
    }
    let off =
        config::hooks_disabled(&env) || config.as_ref().is_ok_and(|config| !config.hooks_enabled);
    // Settings that cannot be read may say "off". Only the first project's hook runs in any case.
    let passed_over = if off || config.is_err() { open } else { open.get(1..).unwrap_or_default() };
    if parsed.is_ok() {
        for project in passed_over {
            if let Err(error) = pass_over(&env, &dialect, &payload, project) {
                log::debug(&problem::explain(&error));
            }
        }
    }
    if off {
        return Err(Idle::SwitchedOff);
    }

    watchdog.owed().log = Some(Log::new(&env, dialect.agent, moment.name(), None));
    let outcome = match &parsed {
        Ok(_) => handle(&env, &dialect, &payload, projects, config, watchdog),
        Err(cause) => Err(log::keep_payload(&env, &input, cause)),
    };
    watchdog.report(outcome.err().map(|error| problem::explain(&error)));
    Ok(())
}

/// Notes how far the conversation has come, and a fingerprint of each turn, so that no later hook or
/// import takes these words from its transcript or from a fork's.
fn pass_over(env: &Env, dialect: &Dialect, payload: &Payload, project: &Project) -> Result<()> {
    let (moment, id) = (dialect.moment(payload), &dialect.session_id(payload));
    let session = Session { project: project.id(), agent: dialect.agent, id };
    let opened = StateFile::open(env, &session, watchdog::timeout(Some(moment)) / 2);
    let marks = Marks::of(env, project.id())?;
    let was_marked = marks.has(id);
    marks.add(id, &fingerprints(&event::own_messages(dialect, payload)))?;
    let (mut file, mut state) = opened?;
    let known = state.capture.bookmark().cloned();
    let path = dialect.transcript_path(payload, known.as_ref());
    state.capture.pass_over(moment, path.as_deref().and_then(Bookmark::at_end));
    file.save(&state)?;
    let Some((reader, path)) = Reader::of(env, dialect.hooks).zip(path) else { return Ok(()) };
    // A fork is best known by its first turns, so those count too.
    let since = if was_marked { known.unwrap_or_default() } else { Bookmark::default() };
    marks.add(id, &fingerprints(&reader.read_on(&path, &since, MB).messages))
}

/// Its stack frame is large, and an idle hook must not pay for those pages.
#[inline(never)]
fn handle(
    env: &Env,
    dialect: &Dialect,
    payload: &Payload,
    projects: Result<Vec<Project>>,
    config: Result<Config>,
    watchdog: &Watchdog,
) -> Result<()> {
    let answer = |reply| watchdog.answer(reply);
    let outcome = projects.and_then(|projects| {
        let [started_in, others @ ..] = projects.as_slice() else { return Ok(()) };
        let entered = gate::entered_checkout(dialect, payload, started_in);
        let project = entered.as_ref().unwrap_or(started_in);
        let (config, ambiguous) = (&config?, !others.is_empty());
        let (moment, id) = (dialect.moment(payload), &dialect.session_id(payload));
        let session = Session { project: project.id(), agent: dialect.agent, id };
        let spoken = watchdog.owed().spoken.line.as_ref().map_or(0, String::len);
        let event = HookEvent {
            env,
            config,
            project,
            started_in,
            ambiguous,
            dialect,
            payload,
            moment,
            session,
            spoken,
            synced: OnceLock::new(),
        };
        if moment != Moment::SessionStart {
            return lifecycle::run(&event, answer);
        }
        let outcome = std::thread::scope(|scope| {
            if sources::are_watched(&event) {
                // Looking at each source takes a while. Without a thread, this one does it in time.
                let look = || sources::catch_up_with_repository(&event);
                let _ = std::thread::Builder::new().spawn_scoped(scope, look);
            }
            let outcome = lifecycle::run(&event, answer);
            sources::catch_up_with_repository(&event);
            outcome
        });
        let caught_up = sources::catch_up(&event);
        outcome.and(event.synced.into_inner().unwrap_or(Ok(()))).and(caught_up)
    });
    let is_answered = watchdog.owed().answered;
    if let Err(error) = &outcome
        && !is_answered
    {
        let trouble = format!("memory is unavailable: {}", problem::explain(error));
        answer(news::reply(env, dialect, None, Some(&trouble)));
    }
    outcome
}
