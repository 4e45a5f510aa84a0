//! Which of an agent's events runs a command.

use std::time::Duration;

use crate::agent::command::{Invocation, Job};
use crate::agent::spec::{Event, Hooks, Moment, ToolKind};

/// A command, at the event that this agent has for it.
pub struct Binding<'a> {
    /// The agent's name for the event.
    pub name: &'a str,
    pub event: &'a Event,
    pub command: Invocation,
    /// The tools that it is about, if the event is one of a tool's.
    pub tools: Vec<&'a str>,
    /// If the agent's usual one does not serve.
    pub timeout: Option<Duration>,
}

impl<'a> Binding<'a> {
    pub(super) fn new(hooks: &'a Hooks, moment: Moment, command: Invocation) -> Option<Self> {
        let (name, event) = hooks.event_for(moment)?;
        let kinds: &[ToolKind] = match (&command.job, moment) {
            (Job::Run { trigger, .. }, _) => trigger.tools(),
            // Where the event fires for edits alone, a name would shut those out.
            (_, Moment::AfterTool) if hooks.tools.edit.is_empty() => &[ToolKind::Read],
            _ => moment.tools(),
        };
        let tools =
            kinds.iter().flat_map(|kind| hooks.tools.names(*kind)).map(String::as_str).collect();
        Some(Binding { name, event, command, tools, timeout: None })
    }
}
