//! An agent's server entry, read back into a declaration.

use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use super::entry::variables_key;
use super::harmless::{Arguments, SCHEMES, is_harmless};
use crate::agent::command::command_words;
use crate::agent::spec::{Mcp, Object};
use crate::base::text::lists;
use crate::edit::config_file::value_in;
use crate::package::launch::relative_scripts;
use crate::package::launch::secrets::{option_and_value, variable_for};
use crate::package::part::Found;
use crate::package::phrase::Phrase;
use crate::package::placing::{Target, is_named_mnemo};

const ADDRESS_KEYS: [&str; 4] = ["url", "uri", "httpUrl", "serverUrl"];
/// Without one of these the server would not work as it does.
const VITAL_KEYS: &str =
    "cwd working_directory requestInit envFile env_keys oauth auth headersHelper";

pub fn find(target: &Target) -> Vec<Found> {
    let Some((mcp, file, key)) = target.server_table() else { return Vec::new() };
    let table = target.config_path(file, key).and_then(|path| value_in(&path, key));
    let entries = by_name(mcp, table.unwrap_or_default());
    entries.iter().filter_map(|(name, entry)| read(mcp, name, entry.as_object()?)).collect()
}

/// The entries of the agent's table or list of servers.
fn by_name(mcp: &Mcp, servers: Value) -> Object {
    match (servers, &mcp.named_by) {
        (Value::Object(table), None) => table,
        (Value::Array(list), Some(field)) => {
            let named = |entry: Value| Some((entry.get(field)?.as_str()?.to_owned(), entry));
            list.into_iter().filter_map(named).collect()
        }
        _ => Object::new(),
    }
}

/// `None` for what is no server, or is one of mnemo's.
fn read(mcp: &Mcp, name: &str, entry: &Object) -> Option<Found> {
    let mut reading =
        Reading { mcp, name, rest: entry.clone(), variables: Vec::new(), obstacle: None };
    let is_given = |key: &&str| entry.get(*key).is_some_and(|url| url.is_string() && url != "");
    let fields = match ADDRESS_KEYS.into_iter().find(is_given) {
        Some(key) => reading.remote(key),
        None => reading.local()?,
    };
    let Reading { mut rest, variables, mut obstacle, .. } = reading;
    // Agents that write their own config spell out the fields that are not set.
    rest.retain(|_, value| ![Value::Null, json!(""), json!([])].contains(value));
    if let Some(key) = VITAL_KEYS.split(' ').find(|key| rest.contains_key(*key)) {
        obstacle = Some(format!("it depends on `{key}`, which an add-on cannot carry"));
    }
    if mcp.disabled_by.iter().any(|(key, off)| rest.get(key) == Some(off)) {
        obstacle = Some("it is switched off".into());
    }
    rest.retain(|key, _| !mcp.defaults.contains_key(key) && !mcp.disabled_by.contains_key(key));
    rest.retain(|_, value| *value != json!({}));
    let is_told_anew = |key: &&String| ["type", "transport", "name"].contains(&key.as_str());
    let left_behind = rest.keys().filter(|key| !is_told_anew(key)).cloned().collect();
    Some(Found { variables, obstacle, left_behind, ..Found::new(name, fields) })
}

struct Reading<'a> {
    mcp: &'a Mcp,
    name: &'a str,
    /// The fields that are not read yet.
    rest: Object,
    variables: Vec<String>,
    obstacle: Option<String>,
}

impl Reading<'_> {
    fn local(&mut self) -> Option<Object> {
        let command =
            self.rest.shift_remove("command").or_else(|| self.rest.shift_remove("cmd"))?;
        // Where the agent takes a list of words, a string is a line that it splits.
        let command = match self.mcp.entry.get("command") {
            Some(Value::Array(_)) => command_words(&json!({ "command": command })).into(),
            _ => command,
        };
        let args = self.rest.shift_remove("args");
        let words = command_words(&json!({ "exec": command, "args": args }));
        let (program, args) =
            words.split_first().filter(|(program, _)| !is_named_mnemo(program))?;
        let is_relative = program.contains('/')
            && !program.starts_with(['/', '~', '$'])
            && program.get(1..2) != Some(":");
        let words = Vec::from_iter(words.iter().map(String::as_str));
        if is_relative || !relative_scripts(&words).is_empty() {
            self.obstacle = Some("its program is named by a relative path".into());
        }
        // Some agents take a whole command line here, which may hold anything.
        if program.contains(' ') && program.contains(['=', '-']) && !is_harmless("", program) {
            self.obstacle = Some("its program and its arguments are written as one".into());
        }
        let mut fields = Object::from_iter([("command".into(), self.unspelt(program).into())]);
        let mut read = Vec::new();
        let mut arguments = Arguments::of(program);
        for (index, word) in args.iter().enumerate() {
            let word = self.unspelt(word);
            let (option, value) = option_and_value(&args[..index], &word);
            read.push(if arguments.is_harmless(option, value) {
                word.clone()
            } else {
                let name = if option.is_empty() { "argument" } else { option };
                let start = &word[..word.len() - value.len()];
                start.to_owned() + &self.new_reference(variable_for(self.name, name))
            });
        }
        let mut env = Object::new();
        for (key, value) in self.pairs(variables_key(self.mcp)) {
            env.insert(key.clone(), self.without_secret(&key, &value, key.clone()).into());
        }
        let inherited =
            self.mcp.variables.inherit_list.as_ref().and_then(|key| self.rest.shift_remove(key));
        for name in inherited.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str)
        {
            env.insert(name.into(), format!("${{{name}}}").into());
        }
        if !read.is_empty() {
            fields.insert("args".into(), read.into());
        }
        if !env.is_empty() {
            fields.insert("env".into(), env.into());
        }
        Some(fields)
    }

    fn remote(&mut self, key: &str) -> Object {
        let shape = self.mcp.remote.clone().unwrap_or_default();
        let is_sse = |key| self.rest.get(key).is_some_and(|value| value == "sse");
        let says_sse = is_sse("type") || is_sse("transport");
        let url = self.rest.shift_remove(key).unwrap_or_default();
        let url = self.unspelt(url.as_str().unwrap_or_default());
        if says_sse || url.trim_end_matches('/').ends_with("/sse") {
            self.obstacle = Some("it uses SSE, and an add-on only streamable HTTP".into());
        }
        let url = self.without_secret("", &url, variable_for(self.name, "url"));
        let table =
            shape.iter().find(|(_, value)| *value == "{headers}").map_or("headers", |(key, _)| key);
        let mut headers = Object::new();
        for (header, value) in self.pairs(Some(table)) {
            let scheme = match value.split_once(' ') {
                Some((first, _)) if lists(SCHEMES, first) => format!("{first} "),
                _ => String::new(),
            };
            let plain = self.without_secret(&header, &value, variable_for(self.name, &header));
            headers.insert(header, if plain == value { value } else { scheme + &plain }.into());
        }
        let variables = &self.mcp.variables;
        if let Some(Value::String(name)) =
            variables.bearer_field.as_ref().and_then(|key| self.rest.shift_remove(key))
        {
            headers.insert("Authorization".into(), format!("Bearer ${{{name}}}").into());
        }
        for (header, name) in self.pairs(variables.header_table.as_deref()) {
            headers.insert(header, format!("${{{name}}}").into());
        }
        let mut fields = Object::from_iter([("url".into(), url.into())]);
        if !headers.is_empty() {
            fields.insert("headers".into(), headers.into());
        }
        fields
    }

    fn pairs(&mut self, key: Option<&str>) -> Vec<(String, String)> {
        let Some(Value::Object(table)) = key.and_then(|key| self.rest.shift_remove(key)) else {
            return Vec::new();
        };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        table.iter().map(|(name, value)| (name.clone(), self.unspelt(&text(value)))).collect()
    }

    /// With the agent's references in mnemo's spelling.
    fn unspelt(&mut self, text: &str) -> String {
        const NAME: &str = "([A-Z_][A-Za-z0-9_]*)";
        let variables = &self.mcp.variables;
        let mut spellings = Vec::from_iter(variables.spelling.as_deref());
        // Those that expand `${VAR}` and are known to interpret every `$` take a bare `$VAR` too.
        if spellings == ["${VAR}"] && variables.interprets.iter().any(|mark| mark == "$") {
            spellings.push("$VAR");
        }
        let mut text = text.to_owned();
        let pattern = |spelling| Regex::new(&regex_lite::escape(spelling).replace("VAR", NAME));
        for pattern in spellings.into_iter().flat_map(pattern) {
            text =
                pattern.replace_all(&text, |found: &Captures| format!("${{{}}}", &found[1])).into();
        }
        let phrase = Phrase(text);
        let is_agents_own = |literal: &str| {
            ["${", "{env:", "{file:", "$("].iter().any(|mark| literal.contains(mark))
        };
        let is_placeholder = |name: &str| {
            name.starts_with(|c: char| c.is_ascii_lowercase()) && name.contains(char::is_uppercase)
        };
        let runs =
            phrase.0.starts_with('!') && variables.interprets.iter().any(|mark| mark == "^!");
        if runs || phrase.literals().any(is_agents_own) || phrase.variables().any(is_placeholder) {
            self.obstacle = Some("it holds a placeholder that only this agent fills in".into());
        }
        phrase.0
    }

    fn without_secret(&mut self, name: &str, value: &str, variable: String) -> String {
        if is_harmless(name, value) { value.into() } else { self.new_reference(variable) }
    }

    fn new_reference(&mut self, variable: String) -> String {
        let numbered = (2..).map(|number| format!("{variable}_{number}"));
        let free = [variable.clone()]
            .into_iter()
            .chain(numbered)
            .find(|name| !self.variables.contains(name));
        let variable = free.unwrap_or_default();
        self.variables.push(variable.clone());
        format!("${{{variable}}}")
    }
}
