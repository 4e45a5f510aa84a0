//! Trying a hook out without its agent: an event to send, and a reading of the reply.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::{TIMEOUT, output};
use crate::agent::spec::{AgentSpec, Moment, OneOrMore, Reply, template};
use crate::base::env::Env;
use crate::base::process;
use crate::hook::{Activity, Dialect};

/// The moments of a new conversation at which the agent's hooks can bring the context block.
pub fn context_moments(spec: &AgentSpec) -> impl Iterator<Item = Moment> {
    let has_reply = |moment: &Moment| {
        Dialect::of(spec, *moment).is_some_and(|dialect| dialect.shape().is_some())
    };
    [Moment::SessionStart, Moment::Prompt].into_iter().filter(has_reply)
}

/// An event as the agent would send it.
pub struct Probe<'a> {
    spec: &'a AgentSpec,
    payload: Value,
    vars: Vec<(String, String)>,
}

impl<'a> Probe<'a> {
    /// Each is a new conversation.
    pub fn new(spec: &'a AgentSpec, moment: Moment, folder: &Path) -> Result<Probe<'a>> {
        let fields = &spec.hooks.as_ref().context("the agent has no hooks")?.payload;
        // Without notices, since the reply is checked for its exact shape.
        let vars = vec![("MNEMO_NOTICES".into(), "0".into())];
        let mut probe = Probe { spec, payload: json!({}), vars };
        probe.set(&fields.session, &uuid::Uuid::new_v4().to_string());
        probe.set(&fields.folder, &folder.to_string_lossy());
        if moment == Moment::Prompt {
            probe.set(&fields.prompt, "Hello.");
        }
        Ok(probe)
    }

    /// Gives what the hook printed. It exits with 0 whatever happens, so its log tells how it went.
    pub fn send(self, mut hook: Command, env: &Env) -> Result<String> {
        hook.envs(self.vars);
        let reply =
            output(process::run(hook, &self.payload.to_string(), TIMEOUT)?, &str::to_owned)?;
        let logged = Activity::load(env)?.last_fired.remove(self.spec.hook_id());
        match logged.context("it ignored the event")?.error {
            Some(error) => bail!("{error}"),
            None => Ok(reply),
        }
    }

    pub fn set(&mut self, sources: &OneOrMore, value: &str) {
        for source in sources.list() {
            if let Some(name) = source.strip_prefix('$') {
                self.vars.push((name.into(), value.into()));
            } else if let Some(pointer) = source.strip_prefix('/') {
                let keys = pointer.split('/').map(|key| key.replace("~1", "/").replace("~0", "~"));
                let nested = keys.rev().fold(json!(value), |inner, key| json!({ key: inner }));
                if let (Some(payload), Value::Object(nested)) =
                    (self.payload.as_object_mut(), nested)
                {
                    template::merge(payload, nested);
                }
            }
        }
    }
}

/// The text for the model in what a hook printed, if that is exactly the reply that the agent takes.
pub fn reply_text(spec: &AgentSpec, moment: Moment, stdout: &str) -> Result<String> {
    let dialect = Dialect::of(spec, moment).context("the agent has no such event")?;
    let shape = dialect.shape().context("no reply to this event reaches the model")?;
    ensure!(!stdout.trim().is_empty(), "it printed nothing");
    let reply = match shape {
        Reply::Json(_) => {
            serde_json::from_str(stdout).context("it printed something other than JSON")?
        }
        Reply::Text(_) => Value::from(stdout.strip_suffix('\n').unwrap_or(stdout)),
    };
    let text =
        text_at(&shape.to_value(), &reply).context("its reply holds no text for the model")?;
    ensure!(
        template::fill_value(&shape.to_value(), &[("text", text), ("event", dialect.name)])
            == reply,
        "its reply is not in the shape that {} takes",
        spec.name
    );
    Ok(text.into())
}

fn text_at<'a>(shape: &Value, reply: &'a Value) -> Option<&'a str> {
    match shape {
        Value::String(around) => {
            let (before, after) = around.split_once("{text}")?;
            reply.as_str()?.strip_prefix(before)?.strip_suffix(after)
        }
        Value::Array(list) => {
            list.iter().enumerate().find_map(|(at, item)| text_at(item, reply.get(at)?))
        }
        Value::Object(object) => {
            object.iter().find_map(|(key, value)| text_at(value, reply.get(key)?))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::payload::Payload;
    use crate::agent::spec::Registry;
    use crate::base::env::Os;

    #[test]
    fn every_agents_trial_is_understood_and_its_reply_read_back() {
        let home = tempfile::tempdir().unwrap();
        let mut env = Env::bare(Os::Linux, home.path());
        let specs = Registry::load(&env).specs;
        for spec in specs.iter().filter(|spec| spec.hooks.is_some()) {
            let Some(dialect) = Dialect::of(spec, Moment::Prompt) else { continue };
            let probe = Probe::new(spec, Moment::Prompt, home.path()).unwrap();
            env.vars = probe.vars.into_iter().collect();
            let (payload, fields) = (Payload::new(&env, &probe.payload), &dialect.hooks.payload);
            assert_eq!(payload.paths(&fields.folder), [home.path()], "{}", spec.id);
            assert!(payload.text(&fields.session).is_some(), "{}", spec.id);

            let read = |stdout: &str| reply_text(spec, Moment::Prompt, stdout).ok();
            let text = read(&dialect.reply("a {text}").unwrap_or_default());
            assert_eq!(text.as_deref(), dialect.shape().and(Some("a {text}")), "{}", spec.id);
            assert_eq!(
                read(if let Some(Reply::Text(_)) = dialect.shape() { "" } else { "{}" }),
                None
            );
        }
    }
}
