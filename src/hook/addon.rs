//! `mnemo run`: a hook of the user's, given the same JSON by every agent and answered in each one's dialect.

use std::io::{self, Write};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::dialect::{self, Dialect};
use super::idle::Idle;
use super::log::{self, Log};
use super::{gate, input};
use crate::agent::command::Trigger;
use crate::agent::payload::{self, Payload};
use crate::agent::spec::{AgentSpec, Deny, Limit, Registry};
use crate::base::env::{Env, Overrides};
use crate::base::problem::{self, Problem};
use crate::base::{process, text};
use crate::package::Addons;
use crate::package::kinds::hook::{HOOK, Hook};
use crate::project::Project;

const INPUT_TIMEOUT: Duration = Duration::from_secs(3);
/// Of each of a hook's two outputs, in bytes.
const OUTPUT_LIMIT: usize = 10_000;

pub struct AddonCall {
    pub addon: String,
    pub agent: String,
    pub trigger: Trigger,
    pub folders: Overrides,
}

enum Verdict {
    /// With what the hook printed.
    Pass(String),
    /// With the reason.
    Deny(String),
}

/// Exits with 0 unless the agent takes a denial in no other way.
pub fn run_addon(call: &AddonCall) -> ExitCode {
    let env = Env::detect(&call.folders);
    let spec = Registry::load_dialect(env.as_ref().ok(), &call.agent);
    // An event that never came is reported as one that cannot be parsed.
    let input = input::read(INPUT_TIMEOUT).unwrap_or_default();
    let reply = match (env, &spec) {
        (Err(error), _) => Err(Idle::NoFolders(Problem::of(&error, ""))),
        (_, None) => Err(Idle::UnknownAgent(call.agent.clone())),
        (Ok(env), Some(spec)) => answer(&env, spec, call, &input),
    };
    let (line, code) = reply.map_err(Idle::report).unwrap_or((None, 0));
    if let Some(line) = line.or_else(|| dialect::idle(spec.as_ref()?)) {
        let out: &mut dyn Write = if code == 0 { &mut io::stdout() } else { &mut io::stderr() };
        // An agent that has stopped listening cannot be told.
        let _ = writeln!(out, "{line}");
    }
    code.into()
}

/// What to print, and the exit code.
fn answer(
    env: &Env,
    spec: &AgentSpec,
    call: &AddonCall,
    input: &[u8],
) -> Result<(Option<String>, u8), Idle> {
    let dialect = Dialect::of(spec, call.trigger.moment()).ok_or(Idle::UnknownEvent)?;
    let parsed = payload::parse(input);
    let payload = Payload::new(env, parsed.as_ref().unwrap_or(&Value::Null));
    // An agent that borrows this one's hooks gets the add-on from its own spec.
    if dialect.hooks.guests.iter().any(|guest| payload.passes(&guest.when)) {
        return Err(Idle::LeftToAnotherHook);
    }
    let projects = gate::projects(env, &dialect, &payload, parsed.is_ok())?;
    let is_skipped = payload.shows(&dialect.event.skip) || payload.shows(&dialect.event.repeats);
    if parsed.is_ok() && (is_skipped || dialect.moment(&payload) != call.trigger.moment()) {
        return Err(Idle::SkippedBySpec);
    }
    let verdict = match (&parsed, projects) {
        (Err(cause), _) => Err(anyhow::anyhow!("cannot read the payload: {cause}")),
        (_, Err(error)) => Err(error),
        (_, Ok(projects)) => {
            let event = event(call, &dialect, &payload).ok_or(Idle::OtherTool)?;
            start(env, call, &projects, event).transpose().ok_or(Idle::NotChosen)?
        }
    };
    let failure = verdict.as_ref().err().map(problem::explain).inspect(|line| log::debug(line));
    Log::new(env, dialect.agent, call.trigger.name(), Some(call.addon.clone())).write(failure);
    Ok(match (verdict, &dialect.event.deny) {
        (Ok(Verdict::Deny(reason)), Some(Deny::ExitCode(code))) => (Some(reason), *code),
        (Ok(Verdict::Deny(reason)), Some(Deny::Reply(shape))) => {
            (Some(dialect.fill(shape, &reason)), 0)
        }
        // A reply at the end of a turn would force another.
        (Ok(Verdict::Pass(text)), _) if !text.is_empty() && call.trigger != Trigger::Stop => {
            let limit = dialect.hooks.limit.unwrap_or(Limit::Bytes(OUTPUT_LIMIT));
            let (Limit::Bytes(most) | Limit::Characters(most)) = limit;
            (dialect.reply(text::first_bytes(&text, most)), 0)
        }
        _ => (None, 0),
    })
}

/// `None` if the event is about a tool that the hook is not for.
fn event(call: &AddonCall, dialect: &Dialect, payload: &Payload) -> Option<Value> {
    let mut event = json!({ "event": call.trigger.name(), "agent": call.agent, "session": dialect.session_id(payload), "project": null });
    match call.trigger {
        Trigger::BeforeShell => event["command"] = dialect.shell_command(payload)?.into(),
        Trigger::AfterEdit => {
            let files = dialect.file_use(payload).filter(|used| used.is_edit)?.files;
            event["files"] = files.iter().map(|file| file.to_string_lossy()).collect();
        }
        Trigger::Prompt => {
            event["prompt"] = payload.text(&dialect.hooks.payload.prompt).unwrap_or_default().into()
        }
        Trigger::SessionStart | Trigger::Stop => {}
    }
    Some(event)
}

/// `None` if the hook is for chosen projects, and none of these has chosen it.
fn start(
    env: &Env,
    call: &AddonCall,
    projects: &[Project],
    mut event: Value,
) -> Result<Option<Verdict>> {
    let addon = Addons::load_one(env, &HOOK, &call.addon)?;
    let Some(Hook { on, launch, timeout }) = addon.body_as() else { return Ok(None) };
    if *on != call.trigger {
        bail!(Problem::new("it is declared for another event now", "run `mnemo setup refresh`"));
    }
    let has_chosen =
        |project: &&Project| !launch.per_project || project.addons.contains(&call.addon);
    let Some(project) = projects.iter().find(has_chosen) else { return Ok(None) };
    event["project"] = project.place.tree.to_string_lossy().into();
    let mut command = launch.command(env)?;
    command.current_dir(&project.place.tree);
    let ended = process::run(command, &event.to_string(), *timeout)?;
    let [stdout, stderr] = [ended.stdout, ended.stderr]
        .map(|output| text::first_bytes(&output, OUTPUT_LIMIT).trim().to_owned());
    // The log must hold none of what it printed, which may quote the conversation or a secret.
    Ok(Some(match ended.status.code() {
        Some(0) => Verdict::Pass(stdout),
        Some(2) if *on == Trigger::BeforeShell && !stderr.is_empty() => Verdict::Deny(stderr),
        Some(2) if *on == Trigger::BeforeShell => {
            Verdict::Deny(format!("The hook `{}` denied this command.", call.addon))
        }
        Some(code) => bail!("it ended with the exit code {code}"),
        None => bail!("a signal ended it"),
    }))
}
