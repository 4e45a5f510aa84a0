//! The user's hooks and deny rules. `mnemo hook` serves those that a plan has left for it, and `mnemo run`
//! starts one declared hook.

mod answer;
mod contract;
mod declared;
mod occasion;
mod repository;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};

use super::dialect::Dialect;
use super::idle::Idle;
use super::log::{self, Log};
use super::reply::Spoken;
use crate::agent::payload::Payload;
use crate::agent::spec::Moment;
use crate::base::env::Env;
use crate::base::{problem, process};
use crate::package::kinds::deny::DenyRule;
use crate::package::kinds::hook::{Hook, Program, RepositoryHook, SERVED_TIMEOUT};
use crate::package::repository::served;
use crate::package::served::Served;
use crate::project::Project;
use answer::Answer;
use occasion::Occasion;

pub use declared::{AddonCall, run_addon};

/// What `mnemo hook` serves at one event, by name.
pub struct Due {
    hooks: BTreeMap<String, Hook>,
    deny: BTreeMap<String, DenyRule>,
}

/// `None` if there is nothing, as mostly. What a repository has is looked up once its project is known.
pub fn due(payload: &Payload, dialect: &Dialect) -> Result<Option<Due>> {
    let (served, moment) = (Served::load(payload.env, dialect.agent)?, dialect.event.means);
    let mut hooks = served.table::<Hook>("hooks")?;
    hooks.retain(|_, hook| is_at(hook, moment));
    let deny = if moment.precedes_a_tool() { served.table("deny")? } else { BTreeMap::new() };
    let any_checkout_has = |table| Served::any_checkout_has(payload.env, dialect.agent, table);
    let has_any = !hooks.is_empty()
        || !deny.is_empty()
        || any_checkout_has("hooks")
        || (moment.precedes_a_tool() && any_checkout_has("deny"));
    Ok(if has_any { Some(Due { hooks, deny }) } else { None })
}

fn is_at(hook: &Hook, moment: Moment) -> bool {
    hook.on.moment() == moment || (hook.on.moment().precedes_a_tool() && moment.precedes_a_tool())
}

/// What the repositories of an occasion have for it.
#[derive(Default)]
struct OfRepositories<'p> {
    hooks: Vec<(&'p Project, String, RepositoryHook)>,
    deny: Vec<(String, DenyRule)>,
}

fn of_repositories<'p>(occasion: &'p Occasion) -> Result<OfRepositories<'p>> {
    let (env, agent, moment) =
        (occasion.payload.env, occasion.dialect.agent, occasion.dialect.event.means);
    let mut all = OfRepositories::default();
    for project in &occasion.projects {
        let hooks = served::<RepositoryHook>(env, project, agent, "hooks")?.into_iter();
        all.hooks.extend(
            hooks
                .filter(|(_, served)| is_at(&served.hook, moment))
                .map(|(name, served)| (project, name, served)),
        );
        if moment.precedes_a_tool() {
            all.deny.extend(served(env, project, agent, "deny")?);
        }
    }
    Ok(all)
}

pub fn serve(
    dialect: &Dialect,
    payload: &Payload,
    unreadable: Option<String>,
    due: Result<Due>,
) -> Result<Spoken, Idle> {
    let occasion = &match Occasion::of(dialect, payload, unreadable) {
        Ok(occasion) => occasion,
        Err(idle) => return of_a_lost_marker(dialect, payload).ok_or(idle),
    };
    let is_guarded = dialect.event.means.precedes_a_tool();
    let (due, repositories) = match due.and_then(|due| Ok((due, of_repositories(occasion)?))) {
        Ok(both) => both,
        Err(error) => return Ok(failure(occasion, None, is_guarded, &error).speak(dialect)),
    };
    let users = due.deny.iter().map(|(name, rule)| ("The user's", name, rule));
    let mut rules = users
        .chain(repositories.deny.iter().map(|(name, rule)| ("This repository's", name, rule)))
        .peekable();
    let mut answer = Answer::default();
    match &occasion.fault {
        Some(fault) if rules.peek().is_some() => {
            answer = failure(occasion, None, true, &anyhow!("{fault}"))
        }
        _ => answer
            .denials
            .extend(rules.find_map(|(whose, name, rule)| occasion.denial(whose, name, rule))),
    }
    if answer.denials.is_empty() {
        let deadline = Instant::now() + SERVED_TIMEOUT;
        // Side by side, as Claude Code runs them.
        std::thread::scope(|scope| {
            let users = due
                .hooks
                .iter()
                .map(|(name, hook)| scope.spawn(move || run(occasion, name, hook, deadline)));
            let others = repositories.hooks.iter().map(|(project, name, served)| {
                scope.spawn(move || repository::run(occasion, project, name, served, deadline))
            });
            for outcome in
                Vec::from_iter(users.chain(others)).into_iter().filter_map(|run| run.join().ok()?)
            {
                answer.add(outcome);
            }
        });
    }
    Ok(answer.speak(dialect))
}

/// Tells the user, once, that a project has lost its marker.
pub fn of_a_lost_marker(dialect: &Dialect, payload: &Payload) -> Option<Spoken> {
    if !dialect.can_tell() {
        return None;
    }
    let folders = payload.paths(&dialect.hooks.payload.folder);
    let root = folders.iter().find_map(|folder| Project::newly_lost(payload.env, folder))?;
    let text = format!(
        "mnemo: {} has lost its marker, so your guards, hooks and memory are off there. Run `mnemo init` in it to restore them.",
        payload.env.show(&root)
    );
    Some(Spoken { line: dialect.tell(&text), ..Spoken::default() })
}

/// `None` if the event, or its project, is not for this hook.
fn run(occasion: &Occasion, name: &str, hook: &Hook, deadline: Instant) -> Option<Answer> {
    let has_chosen =
        |chosen: &[String]| !hook.is_per_project() || chosen.iter().any(|addon| addon == name);
    let env = occasion.payload.env;
    match occasion.checkouts().find(|project| has_chosen(&project.addons)) {
        Some(project) => run_in(occasion, env, &project.place.tree, name, hook, deadline),
        // Then there is a fault, and the hook only fails.
        None if occasion.projects.is_empty() => {
            run_in(occasion, env, &env.cwd, name, hook, deadline)
        }
        None => None,
    }
}

fn run_in(
    occasion: &Occasion,
    env: &Env,
    tree: &Path,
    name: &str,
    hook: &Hook,
    deadline: Instant,
) -> Option<Answer> {
    let failed = |error: anyhow::Error| failure(occasion, Some(name), hook.denies_on_error, &error);
    if let Some(fault) = &occasion.fault {
        return Some(failed(anyhow!("{fault}")));
    }
    let inputs = contract::inputs(occasion, hook, tree);
    let mut answer = Answer::default();
    for input in &inputs {
        let ask = || {
            let mut command = match &hook.program {
                Program::Launch(launch) => launch.command(env)?,
                Program::Line(line) => in_a_shell(line),
            };
            command.current_dir(tree).env("CLAUDE_PROJECT_DIR", tree);
            let timeout = Duration::from_secs(hook.timeout)
                .min(deadline.saturating_duration_since(Instant::now()));
            let script = tree.join(command.get_program());
            let translator =
                hook.foreign.as_ref().map(|foreign| foreign.translator(env)).transpose()?;
            command.envs(translator.iter().map(|translator| (&translator.contract.variable, tree)));
            let input = translator
                .as_ref()
                .map_or_else(|| input.clone(), |translator| translator.input(input));
            let answer =
                process::run(command, &input.to_string(), timeout).and_then(|mut ended| {
                    if let Some(translator) = &translator {
                        ended.stdout = translator.answer(&ended.stdout);
                    }
                    Answer::of(name, hook, &ended)
                });
            answer.map_err(|error| with_its_cause(error, &script))
        };
        match ask() {
            Ok(one) => answer.add(one),
            Err(error) => {
                answer.add(failed(error));
                return Some(answer);
            }
        }
    }
    if inputs.is_empty() { None } else { Some(answer) }
}

/// The system blames a missing file for a script whose first line ends as on Windows.
fn with_its_cause(error: anyhow::Error, script: &Path) -> anyhow::Error {
    let mut line = Vec::new();
    let read = File::open(script)
        .and_then(|file| BufReader::new(file.take(256)).read_until(b'\n', &mut line));
    if cfg!(unix) && read.is_ok() && line.starts_with(b"#!") && line.ends_with(b"\r\n") {
        return anyhow!("its script has Windows line endings (CRLF), and must be saved with LF");
    }
    error
}

fn in_a_shell(line: &str) -> Command {
    // Claude Code's hooks are written for bash, which a small system may lack.
    let mut command = Command::new(which::which_global("bash").unwrap_or_else(|_| "sh".into()));
    command.args(["-c", line]);
    command
}

/// Tells the user and doctor. `name` is that of the hook, if only one is concerned.
fn failure(occasion: &Occasion, name: Option<&str>, denies: bool, error: &anyhow::Error) -> Answer {
    let (dialect, cause) = (occasion.dialect, problem::explain(error));
    log::debug(&cause);
    Log::new(
        occasion.payload.env,
        dialect.agent,
        dialect.event.means.name(),
        name.map(String::from),
    )
    .write(Some(cause.clone()));
    let what = name.map_or("your deny rules and hooks".into(), |name| format!("the hook `{name}`"));
    let mut answer =
        Answer { notices: vec![format!("mnemo: {what} failed: {cause}")], ..Answer::default() };
    if denies {
        let fix = match name {
            Some(_) => "mend it, or to give it `on_error = \"allow\"` in addons.toml",
            None => "run `mnemo doctor`",
        };
        answer.denials.push(format!(
            "This is denied because {what} could not check it: {cause}. Ask the user to {fix}."
        ));
    }
    answer
}
