//! Whether an agent's files hold one of mnemo's hooks. A hook asks this so that no event is handled twice.

use std::path::Path;

use serde_json::Value;

use super::{Invocation, Job, command_words, nested, unguarded};
use crate::agent::spec::{AgentSpec, Moment, Paths};
use crate::base::env::Env;
use crate::edit::config_file::value_in;

/// In the user's files, or else in those of this checkout; plain or as a plugin.
pub fn has_hook(env: &Env, spec: &AgentSpec, checkout: Option<&Path>, moment: Moment) -> bool {
    let Some(hooks) = &spec.hooks else { return false };
    let Some((event, _)) = hooks.event_for(moment) else { return false };
    let paths = Paths::new(env, spec);
    let (file, key, plugin) = match checkout {
        None => (Some(&hooks.file), &hooks.key, spec.plugin.as_ref().map(|plugin| &plugin.folder)),
        Some(_) => (
            hooks.project_file.as_ref(),
            hooks.project_key.as_ref().unwrap_or(&hooks.key),
            spec.plugin.as_ref().and_then(|plugin| plugin.project_folder.as_ref()),
        ),
    };
    if hooks.shim.is_some() {
        let shim = file.and_then(|file| paths.resolve_in(checkout, file));
        return shim.is_some_and(|shim| shim.is_file());
    }
    let plain =
        file.and_then(|file| paths.config_file(checkout, file, key)).map(|path| (path, key));
    let plugin =
        plugin.and_then(|folder| paths.resolve_in(checkout, folder)).zip(spec.plugin.as_ref());
    let plugin = plugin.map(|(folder, plugin)| (folder.join(&plugin.hooks), &hooks.key));
    plain.into_iter().chain(plugin).any(|(path, key)| {
        let handlers = value_in(&path, &hooks.list_key(key, event));
        handlers.is_some_and(|handlers| run_hook(&handlers, spec, moment))
    })
}

/// Whether the user's files have a hook at one of these events, and the event's handlers here lack it.
pub fn hides_a_hook(env: &Env, spec: &AgentSpec, events: &Value) -> bool {
    spec.hooks.iter().flat_map(|hooks| &hooks.events).any(|(name, event)| {
        events.get(name).is_some_and(|handlers| !run_hook(handlers, spec, event.means))
            && has_hook(env, spec, None, event.means)
    })
}

fn run_hook(handlers: &Value, spec: &AgentSpec, moment: Moment) -> bool {
    nested(handlers).into_iter().any(|value| {
        let words = value.as_str().map_or_else(|| command_words(value), unguarded);
        let job = Invocation::parse(&words).map(|invocation| invocation.job);
        matches!(job, Some(Job::Hook { agent, moment: its, .. }) if agent == spec.id && its == moment)
    })
}
