//! Playing an agent's side of a conversation, in the dialect that its spec describes.

use anyhow::{Context, Result};
use serde_json::Value;

use super::home::ScratchHome;
use super::mcp_client::call_tool;
use super::probe::{Probe, context_moments, reply_text};
use crate::agent::spec::{AgentSpec, Moment};

/// A hook gives up rather than be late, which a busy machine can bring about.
const ATTEMPTS: usize = 5;

pub struct StandIn<'a> {
    pub home: &'a ScratchHome,
    pub spec: &'a AgentSpec,
}

impl StandIn<'_> {
    /// Begins a conversation, and gives the text that the model would find before it.
    pub fn start(&self) -> Result<String> {
        let moment = context_moments(self.spec).next();
        let moment = moment.context("none of its hooks can give the model text")?;
        // Each attempt is a new conversation, since none is given the same text twice.
        let reply = self.send(moment, |_| {})?;
        reply_text(self.spec, moment, &reply)
    }

    /// The user's request and the model's reply, in the agent's first conversation.
    pub fn converse(&self, request: &str, reply: &str) -> Result<()> {
        let hooks = self.spec.hooks.as_ref().context("it has no hooks")?;
        let moments = [Moment::SessionStart, Moment::Prompt, Moment::Response, Moment::Stop];
        let is_sent = |moment: &Moment| hooks.events.values().any(|event| event.means == *moment);
        for moment in moments.into_iter().filter(is_sent) {
            self.send(moment, |event| {
                event.set(&hooks.payload.session, "1");
                match moment {
                    Moment::SessionStart => {}
                    Moment::Prompt => event.set(&hooks.payload.prompt, request),
                    _ => event.set(&hooks.payload.response, reply),
                }
            })?;
        }
        Ok(())
    }

    /// Gives the server's answer.
    pub fn call(&self, tool: &str, arguments: &Value) -> Result<String> {
        let server = self.home.mnemo(&["mcp", "--agent", &self.spec.id])?;
        call_tool(server, tool, arguments).context("mnemo's MCP server failed")
    }

    /// Gives what the hook printed.
    fn send(&self, moment: Moment, fill: impl Fn(&mut Probe)) -> Result<String> {
        let (env, name) = (&self.home.env, moment.name());
        let attempt = || {
            let mut event = Probe::new(self.spec, moment, &env.cwd)?;
            fill(&mut event);
            event.send(self.home.mnemo(&["hook", &self.spec.id, &name])?, env)
        };
        let outcome = (1..ATTEMPTS).fold(attempt(), |last, _| last.or_else(|_| attempt()));
        outcome.with_context(|| format!("the {name} hook failed"))
    }
}
