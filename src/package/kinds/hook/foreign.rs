//! A hook that was written for an agent with a contract of its own. Its input and its answer are translated
//! from and into Claude Code's, which serves everywhere else.

use clap::ValueEnum;
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::matcher::{self, TOOLS};
use crate::agent::command::Trigger;
use crate::agent::spec::{Contract, Object, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::text;
use crate::package::table::Table;

pub const KEYS: [&str; 3] = ["format", "event", "commands"];

#[derive(Clone, Deserialize, Serialize)]
pub struct Foreign {
    agent: String,
    /// That agent's name for it.
    event: String,
    /// A regular expression for the commands that it is about. Empty for all.
    pub commands: String,
}

/// With its contract at hand.
pub struct Translator<'a> {
    foreign: &'a Foreign,
    pub contract: Contract,
}

/// The trigger, the matcher in Claude Code's names, and the fields of a `Foreign`. `None` for an event that
/// has no counterpart.
pub(super) fn declaration(
    agent: &str,
    contract: &Contract,
    event: &str,
    own_matcher: &str,
) -> Option<(Trigger, String, Object)> {
    let known = contract.events.get(event)?;
    let on = Trigger::from_str(&known.on, false).ok()?;
    let mut fields =
        Object::from_iter([("format".into(), agent.into()), ("event".into(), event.into())]);
    let matcher = if known.matches_commands {
        if !matcher::is_for_all(own_matcher) {
            fields.insert("commands".into(), own_matcher.into());
        }
        "Bash".into()
    } else if on.tools().is_empty() || matcher::is_for_all(own_matcher) {
        if on == Trigger::SessionStart { own_matcher.into() } else { String::new() }
    } else {
        let fits = |tool: &&str| {
            matcher::fits(own_matcher, contract.tools.get(*tool).map_or(tool, String::as_str))
        };
        let tools = Vec::from_iter(TOOLS.iter().map(|(tool, _)| *tool).filter(fits));
        // An empty one would be for all tools.
        if tools.is_empty() { "None".into() } else { tools.join("|") }
    };
    Some((on, matcher, fields))
}

impl Foreign {
    pub(super) fn read(table: &Table) -> Result<Option<Foreign>, Problem> {
        let Some(spec) = table.format()? else { return Ok(None) };
        let event = table.required("event", table.text("event")?)?;
        if !spec.hook_contract.iter().any(|contract| contract.events.contains_key(&event)) {
            let cause = format!("mnemo knows no such event of {}", spec.name);
            return Err(table.fault(
                "event",
                &cause,
                "leave out `format` and `event` for a hook in Claude Code's form",
            ));
        }
        let commands = table.read("commands", "a regular expression", |item| {
            item.as_str().filter(|pattern| Regex::new(pattern).is_ok()).map(String::from)
        })?;
        Ok(Some(Foreign { agent: spec.id.clone(), event, commands: commands.unwrap_or_default() }))
    }

    /// Whether the hook is to be given this input. Its agent would limit how often it makes a turn go on, so
    /// here it may do that once.
    pub fn is_for(&self, input: &Value) -> bool {
        let command = input["command"].as_str().unwrap_or_default();
        input["stop_hook_active"] != true
            && Regex::new(&self.commands).is_ok_and(|pattern| pattern.is_match(command))
    }

    pub fn translator(&self, env: &Env) -> Result<Translator<'_>, Problem> {
        let contract =
            Registry::load_once(env, &self.agent).and_then(|spec| spec.hook_contract.clone());
        let missing = || {
            Problem::new(
                format!("no spec says how {} runs its hooks", self.agent),
                "run `mnemo setup refresh`",
            )
        };
        Ok(Translator { foreign: self, contract: contract.ok_or_else(missing)? })
    }
}

impl Translator<'_> {
    pub fn input(&self, usual: &Value) -> Value {
        let (mut input, event) = (usual.clone(), &self.foreign.event);
        let of_event = self.contract.events.get(event).into_iter().flat_map(|event| &event.input);
        for (field, shape) in self.contract.input.iter().chain(of_event) {
            input[field] = filled(shape, usual);
        }
        if let Some(name) =
            usual["tool_name"].as_str().and_then(|tool| self.contract.tools.get(tool))
        {
            input["tool_name"] = name.as_str().into();
        }
        input["hook_event_name"] = event.as_str().into();
        input
    }

    /// Its output as Claude Code's hook would have put it.
    pub fn answer(&self, output: &str) -> String {
        let Ok(own @ Value::Object(_)) =
            serde_json::from_slice(text::without_bom(output.as_bytes()))
        else {
            return String::new();
        };
        let (fields, mut usual) = (&self.contract.answer, own.clone());
        let text_at =
            |pointer: &String| own.pointer(pointer)?.as_str().filter(|text| !text.is_empty());
        if let Some(decision) = fields.decision.as_ref().and_then(text_at) {
            usual["decision"] = decision.into();
        }
        if let Some(reason) =
            fields.reason.iter().flat_map(|pointers| pointers.list()).find_map(text_at)
        {
            usual["reason"] = reason.into();
        }
        if let Some(task) = fields.goes_on.as_ref().and_then(text_at) {
            (usual["decision"], usual["reason"]) = ("block".into(), task.into());
        }
        if let Some(context) = fields.context.as_ref().and_then(text_at) {
            usual["hookSpecificOutput"] = json!({ "additionalContext": context });
        }
        // With this it counts as an answer even if it says nothing.
        usual["suppressOutput"] = true.into();
        usual.to_string()
    }
}

fn filled(shape: &Value, usual: &Value) -> Value {
    match shape {
        Value::String(pointer) if pointer.starts_with('/') => {
            usual.pointer(pointer).cloned().unwrap_or_else(|| "".into())
        }
        Value::Array(list) => list.iter().map(|member| filled(member, usual)).collect(),
        Value::Object(fields) => {
            fields.iter().map(|(name, field)| (name.clone(), filled(field, usual))).collect()
        }
        other => other.clone(),
    }
}
