//! The parts that `mnemo hook` serves, and so need no entry of their own in an agent.

use serde::{Deserialize, Serialize};

use super::{Hook, matcher};
use crate::agent::command::Trigger;
use crate::agent::spec::{Hooks, Moment};
use crate::base::problem::Problem;
use crate::package::part::Placement;
use crate::package::placing::{HookLevel, Piece, Target};
use crate::package::served::{Served, Source};

/// The agent's hooks, if mnemo has all of them.
pub fn serving<'a>(target: &Target<'a>) -> Result<&'a Hooks, Problem> {
    let hooks = target
        .agent
        .hooks
        .as_ref()
        .ok_or_else(|| Problem::new("it has no hooks that mnemo knows", ""))?;
    if target.env.is_sharing() {
        return Err(Problem::new(
            "that takes mnemo's hooks, so it arrives only where `mnemo init` is run",
            "",
        ));
    }
    if target.choices.hooks != HookLevel::All {
        return Err(Problem::new(
            "it was set up without most of mnemo's hooks",
            "set it up with `--hooks all`",
        ));
    }
    Ok(hooks)
}

/// A repository's hook, as its last sync saw it.
#[derive(Deserialize, Serialize)]
pub struct RepositoryHook {
    pub hook: Hook,
    pub source: Source,
    /// Its own agent runs it unless that was started in a subfolder.
    pub only_in_subfolders: bool,
}

pub(super) fn place(hook: &Hook, target: &Target) -> Result<Placement, Problem> {
    let hooks = serving(target)?;
    let losses =
        if hook.on.tools().is_empty() { at_an_event(hook, hooks) } else { at_a_tool(hook, hooks) };
    let losses = losses.map_err(|cause| Problem::new(cause, ""))?;
    Ok(Placement { pieces: pieces(hook, target, false), losses })
}

/// For an agent that passes over the repository's settings when it is started in a subfolder.
pub(super) fn beside_original(hook: &Hook, target: &Target) -> Vec<Piece> {
    let Ok(hooks) = serving(target) else { return Vec::new() };
    let is_lost_there = target.spec.traits(&hooks.file).only_from_the_root
        && target.origin.place() == target.path(&hooks.file);
    if is_lost_there { pieces(hook, target, true) } else { Vec::new() }
}

fn pieces(hook: &Hook, target: &Target, only_in_subfolders: bool) -> Vec<Piece> {
    let (agent, key) = (target.agent.hook_id(), ["hooks", target.name]);
    if !target.is_in_repository() {
        return Served::pieces(target.env, agent, key, hook);
    }
    let (hook, source) = (hook.clone(), Source::of(target.origin));
    Served::pieces(target.env, agent, key, &RepositoryHook { hook, source, only_in_subfolders })
}

/// What is lost, or as the error why nothing is left.
fn at_a_tool(hook: &Hook, hooks: &Hooks) -> Result<Vec<String>, String> {
    let is_before = hook.on.moment().precedes_a_tool();
    let wanted = matcher::TOOLS.into_iter().filter(|(tool, _)| hook.is_for_tool(tool));
    let (seen, unseen): (Vec<_>, Vec<_>) = wanted.partition(|(_, kind)| {
        if is_before { hooks.sees_before(*kind) } else { hooks.sees_after(*kind) }
    });
    match (seen.is_empty(), unseen.is_empty()) {
        (true, true) => return Err("its matcher names no tool that has a counterpart".into()),
        (true, false) => return Err(format!("it has no {} hook for such a tool", hook.on.name())),
        _ => {}
    }
    let mut losses = Vec::from_iter(unseen.iter().map(|(tool, _)| format!("the calls of {tool}")));
    if hook.on.tools().len() > 1 && matcher::names_others(&hook.matcher) {
        losses.push("the calls of tools that neither run a command nor read or edit a file".into());
    }
    if !is_before && !hooks.can_speak_at(Moment::AfterTool) {
        losses.push("a way to speak to the model".into());
    }
    Ok(losses)
}

fn at_an_event(hook: &Hook, hooks: &Hooks) -> Result<Vec<String>, String> {
    let (_, event) = hooks
        .event_for(hook.on.moment())
        .ok_or_else(|| format!("it has no {} hook that mnemo knows", hook.on.name()))?;
    let misses_its_cause = match hook.on {
        Trigger::SessionStart => !matcher::fits(&hook.matcher, "startup"),
        Trigger::SessionEnd | Trigger::BeforeCompact => !matcher::is_for_all(&hook.matcher),
        _ => false,
    };
    if misses_its_cause && !hooks.is_a_source {
        return Err("its matcher has no counterpart there".into());
    }
    let loss = match hook.on {
        Trigger::SessionStart if !hooks.can_speak_at(Moment::SessionStart) => {
            "a way to speak to the model"
        }
        Trigger::Prompt if event.deny.is_none() => "a way to hold the prompt back",
        Trigger::Stop if event.deny.is_none() && event.reply.is_none() => {
            "a way to make the model go on"
        }
        _ => return Ok(Vec::new()),
    };
    Ok(vec![loss.into()])
}
