//! One event, as the agent sends it.

use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::base::process::{Process};
use crate::doctor::scratch::{MEMORY, Scratch};
use crate::agent::spec::{AgentSpec, Moment};
use crate::hook::{Activity, Probe, reply_text};
use crate::wiring::install::Wiring;

/// The first installed hook that brings memory to the model, else the one that ends a turn.
pub fn moment(wiring: &Wiring) -> Option<Moment> {
    let brings_context = |moment: &Moment| {
        Probe::new(wiring.spec, *moment, &wiring.env.cwd).is_some_and(|probe| probe.brings_context)
    };
    let injecting = [Moment::SessionStart, Moment::Prompt].into_iter().filter(brings_context);
    injecting.chain([Moment::Stop]).find(|moment| wiring.hook_for(*moment).is_some())
}

/// Says what the hook did.
pub fn try_out(
    mut command: Command,
    spec: &AgentSpec,
    moment: Moment,
    scratch: &Scratch,
) -> Result<String> {
    let probe =
        Probe::new(spec, moment, &scratch.env.cwd).context("the agent has no such event")?;
    command.envs(probe.vars);
    let mut hook = Process::start(command)?;
    hook.send(&probe.payload);
    let reply = hook.finish()?;

    // A hook exits with 0 whatever happens, so only its log tells how it went.
    let logged = Activity::load(&scratch.env).last_fired.remove(spec.hook_id());
    if let Some(error) = logged.as_ref().and_then(|entry| entry.error.as_ref()) {
        bail!("{error}");
    }
    if probe.brings_context {
        ensure!(
            reply_text(spec, moment, &reply)?.contains(MEMORY),
            "its reply lacks the test memory"
        );
        return Ok("brings a test memory back".into());
    }
    ensure!(logged.is_some(), "it ignored the event");
    Ok("handles a test event".into())
}
