//! `mnemo run`: a hook that `addons.toml` declares, which has an entry of its own in each agent.

use std::process::ExitCode;
use std::time::{Duration, Instant};

use serde_json::Value;

use super::occasion::Occasion;
use super::{Answer, failure};
use crate::agent::command::Trigger;
use crate::agent::payload::{self, Payload};
use crate::agent::spec::{AgentSpec, Registry};
use crate::base::env::{Env, Overrides};
use crate::base::problem::Problem;
use crate::hook::dialect::{self, Dialect};
use crate::hook::idle::Idle;
use crate::hook::input;
use crate::hook::reply::{self, Spoken};
use crate::package::Addons;
use crate::package::kinds::hook::{GRACE, HOOK, Hook};
use crate::package::served::Served;

/// With the hook's own timeout, this must stay within what the agent waits.
const INPUT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct AddonCall {
    pub addon: String,
    pub agent: String,
    pub trigger: Trigger,
    pub folders: Overrides,
}

/// Exits with 0 unless the agent takes a denial in no other way.
pub fn run_addon(call: &AddonCall) -> ExitCode {
    let start = Instant::now();
    let env = Env::detect(&call.folders);
    let spec = Registry::load_dialect(env.as_ref().ok(), &call.agent);
    let parsed = input::read(INPUT_TIMEOUT).and_then(|input| payload::parse(&input));
    let spoken = match (env, &spec) {
        (Err(error), _) => Err(Idle::NoFolders(Problem::of(&error, ""))),
        (_, None) => Err(Idle::UnknownAgent(call.agent.clone())),
        (Ok(env), Some(spec)) => answer(&env, spec, call, &parsed, start),
    };
    let Spoken { line, code, .. } = spoken.map_err(Idle::report).unwrap_or_default();
    reply::print(line.or_else(|| dialect::idle(spec.as_ref()?)), code);
    code.into()
}

fn answer(
    env: &Env,
    spec: &AgentSpec,
    call: &AddonCall,
    parsed: &anyhow::Result<Value>,
    start: Instant,
) -> Result<Spoken, Idle> {
    let dialect = &Dialect::of(spec, call.trigger.moment()).ok_or(Idle::UnknownEvent)?;
    let payload = &Payload::new(env, parsed.as_ref().unwrap_or(&Value::Null));
    // An agent that borrows this one's hooks gets the add-on from its own spec.
    if dialect.hooks.guests.iter().any(|guest| payload.passes(&guest.when)) {
        return Err(Idle::LeftToAnotherHook);
    }
    if parsed.is_ok() && dialect.is_no_news(payload) {
        return Err(Idle::SkippedBySpec);
    }
    let occasion =
        &match Occasion::of(dialect, payload, parsed.as_ref().err().map(ToString::to_string)) {
            Ok(occasion) => occasion,
            Err(idle) => return super::of_a_lost_marker(dialect, payload).ok_or(idle),
        };
    let (name, mut answer) = (call.addon.as_str(), Answer::default());
    let hook = match declared(env, call) {
        Ok(hook) => hook,
        // One that the user has taken out guards nothing any more.
        Err(problem) if Addons::is_sound(env) => {
            return Ok(failure(occasion, Some(name), false, &problem.into()).speak(dialect));
        }
        Err(problem) => match last_good(env, call) {
            Some(hook) => {
                answer.notices.push(format!(
                    "mnemo: the hook `{name}` runs as it was last set up, since {}",
                    problem.explain()
                ));
                hook
            }
            None => {
                return Ok(failure(
                    occasion,
                    Some(name),
                    call.trigger.moment().precedes_a_tool(),
                    &problem.into(),
                )
                .speak(dialect));
            }
        },
    };
    let deadline = start + Duration::from_secs(hook.timeout) + GRACE - Duration::from_secs(1);
    answer.add(super::run(occasion, name, &hook, deadline).ok_or(Idle::NotForThisHook)?);
    Ok(answer.speak(dialect))
}

fn declared(env: &Env, call: &AddonCall) -> Result<Hook, Problem> {
    let part = Addons::load_one(env, &HOOK, &call.addon)?;
    let hook = part.body_as::<Hook>().filter(|hook| hook.on == call.trigger);
    hook.cloned().ok_or_else(|| {
        Problem::new("it is declared for another event now", "run `mnemo setup refresh`")
    })
}

/// As the last plan had it. A file that cannot be read offers none.
fn last_good(env: &Env, call: &AddonCall) -> Option<Hook> {
    Served::load(env, &call.agent).ok()?.table("declared").ok()?.remove(&call.addon)
}
