//! Which of an agent's events runs a command.

use std::time::Duration;

use crate::agent::command::{Invocation, Job};
use crate::agent::spec::{Event, Hooks, Moment};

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
        let tools: &[&Vec<String>] = match (moment, &command.job) {
            (Moment::AfterTool, Job::Run { .. }) => &[&hooks.tools.edit],
            (Moment::AfterTool, _) if hooks.tools.reads_by_shell => {
                &[&hooks.tools.shell, &hooks.tools.edit]
            }
            (Moment::AfterTool, _) => &[&hooks.tools.read, &hooks.tools.edit],
            (Moment::BeforeShell, _) => &[&hooks.tools.shell],
            _ => &[],
        };
        let tools = tools.iter().copied().flatten().map(String::as_str).collect();
        Some(Binding { name, event, command, tools, timeout: None })
    }
}
