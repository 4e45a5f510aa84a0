//! Trying a hook out without its agent: an event to send, and a reading of the reply.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::hook::dialect::{Dialect};
use crate::agent::spec::{AgentSpec, Moment, OneOrMore, Reply, template};

/// An event as the agent would send it. Run the hook in the same folder.
#[derive(Debug)]
pub struct Probe {
    pub payload: Value,
    pub vars: Vec<(String, String)>,
    /// The reply will hold the context block.
    pub brings_context: bool,
}

impl Probe {
    /// Each is a new conversation. `None` if the agent has no event for this moment.
    pub fn new(spec: &AgentSpec, moment: Moment, folder: &Path) -> Option<Probe> {
        let dialect = Dialect::of(spec, moment)?;
        let fields = &dialect.hooks.payload;
        let brings_context = moment.precedes_the_model() && dialect.shape().is_some();
        let mut probe = Probe { payload: json!({}), vars: Vec::new(), brings_context };
        // The reply is checked for its exact shape.
        probe.vars.push(("MNEMO_NOTICES".into(), "0".into()));
        probe.set(&fields.session, &uuid::Uuid::new_v4().to_string());
        probe.set(&fields.folder, &folder.to_string_lossy());
        if moment == Moment::Prompt {
            probe.set(&fields.prompt, "Hello.");
        }
        Some(probe)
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
            list.iter().enumerate().find_map(|(at, it)| text_at(it, reply.get(at)?))
        }
        Value::Object(object) => object.iter().find_map(|(key, it)| text_at(it, reply.get(key)?)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::agent::payload::Payload;
    use crate::agent::spec::Registry;
    use crate::base::env::{Env, Os};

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
            assert_eq!(text.as_deref(), probe.brings_context.then_some("a {text}"), "{}", spec.id);
            assert_eq!(
                read(if let Some(Reply::Text(_)) = dialect.shape() { "" } else { "{}" }),
                None
            );
        }
    }
}
