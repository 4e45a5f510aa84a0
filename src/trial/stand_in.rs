//! Playing an agent's side of a conversation, in the dialect that its spec describes.

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::home::{Home, output};
use crate::agent::spec::{AgentSpec, Moment};
use crate::doctor;
use crate::hook::{Activity, Probe, reply_text};

/// A hook gives up rather than be late, which a busy machine can bring about.
const ATTEMPTS: usize = 5;

pub struct StandIn<'a> {
    pub home: &'a Home,
    pub spec: &'a AgentSpec,
}

impl StandIn<'_> {
    /// Begins a conversation, and gives the text that the model would find before it.
    pub fn start(&self) -> Result<String> {
        let brings_context = |moment: &Moment| {
            Probe::new(self.spec, *moment, &self.home.env.cwd).is_some_and(|it| it.brings_context)
        };
        let moment = [Moment::SessionStart, Moment::Prompt].into_iter().find(brings_context);
        let moment = moment.context("none of its hooks can give the model text")?;
        // Each attempt is a new conversation, since none is given the same text twice.
        let reply = self.send(moment, |_| {})?;
        reply_text(self.spec, moment, &reply)
    }

    /// The user's request and the model's reply, in the agent's first conversation.
    pub fn converse(&self, request: &str, reply: &str) -> Result<()> {
        let hooks = self.spec.hooks.as_ref().context("it has no hooks")?;
        let moments = [Moment::SessionStart, Moment::Prompt, Moment::Response, Moment::Stop];
        let is_sent = |moment: &Moment| hooks.events.values().any(|it| it.means == *moment);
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
        doctor::call_tool(server, tool, arguments).context("mnemo's MCP server failed")
    }

    /// Gives what the hook printed.
    fn send(&self, moment: Moment, fill: impl Fn(&mut Probe)) -> Result<String> {
        let (env, name) = (&self.home.env, moment.name());
        let mut failure = String::new();
        for _ in 0..ATTEMPTS {
            let mut event = Probe::new(self.spec, moment, &env.cwd).context("no such event")?;
            fill(&mut event);
            let mut hook = self.home.mnemo(&["hook", &self.spec.id, &name])?;
            hook.envs(event.vars);
            let reply = output(hook, &event.payload.to_string())?;
            // A hook exits with 0 whatever happens, so only its log tells how it went.
            match Activity::load(env).last_fired.remove(&self.spec.id).map(|entry| entry.error) {
                Some(None) => return Ok(reply),
                Some(Some(error)) => failure = error,
                None => failure = "it ignored the event".into(),
            }
        }
        bail!("the {name} hook failed: {failure}")
    }
}
