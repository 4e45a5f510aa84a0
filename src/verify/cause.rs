//! Why a word did not arrive: what doctor finds wrong with its channel, or else how far the word came.

use std::path::Path;

use super::Verification;
use crate::agent::planted::Channel;
use crate::base::problem::Problem;
use crate::doctor::{self, Finding};
use crate::package::placing::Surface;

/// What is known of a word that is missing.
pub struct Trace {
    pub channel: Channel,
    /// The agent has called the hook or the server, or the file held the word.
    pub was_offered: bool,
}

/// The gravest fault that doctor finds in each channel goes before any guess.
pub struct Causes<'a> {
    verification: &'a Verification<'a>,
    faults: Vec<Finding>,
    /// The answer has words, but none of this check's.
    is_old: bool,
}

impl<'a> Causes<'a> {
    pub fn find(verification: &'a Verification<'a>, is_old: bool) -> Causes<'a> {
        let mut faults = doctor::examine_wiring(verification.inventory, &verification.wirings);
        faults.retain(|finding| {
            finding.status.is_fault()
                && finding.agent.as_ref().is_none_or(|id| *id == verification.spec.id)
        });
        faults.sort_by_key(|finding| std::cmp::Reverse(finding.status));
        Causes { verification, faults, is_old }
    }

    pub fn of(&self, trace: &Trace) -> Problem {
        match self.faults.iter().find(|fault| self.concerns(fault, trace.channel)) {
            Some(fault) => Problem::new(&fault.message, fault.fix.as_deref().unwrap_or_default()),
            None => self.guess(trace),
        }
    }

    fn concerns(&self, fault: &Finding, channel: Channel) -> bool {
        let (surface, ids): (_, &[&str]) = match channel {
            Channel::Hook => (Surface::Hooks, &["hooks.", "config.hooks-off", "config.invalid"]),
            Channel::Server => (Surface::Mcp, &["mcp.", "tools."]),
            Channel::Instructions => (Surface::Instructions, &["instructions."]),
            Channel::Skill => (Surface::Skill, &["skill."]),
        };
        let has = |starts: &[&str]| starts.iter().any(|start| fault.id.starts_with(start));
        let runs_mnemo = matches!(channel, Channel::Hook | Channel::Server);
        let mut pieces = self.verification.wirings.iter().flat_map(|wiring| wiring.pieces());
        let file = fault.path.as_deref().map(Path::new);
        has(ids)
            || has(&["plugin."])
            || (runs_mnemo && has(&["command.", "folder.", "store.unusable"]))
            || (has(&["file."])
                && pieces.any(|piece| piece.surface == surface && Some(&*piece.path) == file))
    }

    fn guess(&self, Trace { channel, was_offered }: &Trace) -> Problem {
        let id = &self.verification.spec.id;
        let restart = "restart it in this project, and check again in a new conversation";
        let (cause, fix) = match (channel, was_offered) {
            _ if self.is_old => ("the answer has only the words of another check", restart.into()),
            (Channel::Hook, false) => (
                "it did not call mnemo's hook at the start of a conversation in this project",
                format!("see that its settings allow hooks; then {restart}"),
            ),
            (Channel::Hook, true) => (
                "the hook answered, but the agent did not pass that on, or the model left it out",
                "check again; if it stays, upgrade the agent and mnemo".into(),
            ),
            (Channel::Server, false) => (
                "it did not ask mnemo's server for its tools in this project",
                format!("see that mnemo is on in its list of MCP servers; then {restart}"),
            ),
            (Channel::Server, true) => (
                "the server listed its tools, but the model was not shown them, or left the word out",
                "allow mnemo's tools in its settings, and check again".into(),
            ),
            (_, false) => (
                "its file did not hold the word, since it is read-only or was written anew",
                format!("make it writable, run `mnemo setup refresh {id}`, and check again"),
            ),
            (_, true) => (
                "the word was in its file, but the agent did not load that, or the model left it out",
                format!(
                    "see that its settings do not switch the {} off; then {restart}",
                    channel.name()
                ),
            ),
        };
        Problem::new(cause, fix)
    }
}
