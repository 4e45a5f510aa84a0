//! One server's entry in an agent's shape, read back into a declaration.

use regex_lite::{Captures, Regex};
use serde_json::{Value, json};

use super::entry::variables_key;
use super::harmless::without_secrets;
use crate::agent::command::command_words;
use crate::agent::spec::{Mcp, Object, leaves};
use crate::edit::parse_named_step;
use crate::package::found::Found;
use crate::package::launch::{PROJECT, is_relative_path, relative_scripts};
use crate::package::phrase::Phrase;
use crate::package::placing::is_named_mnemo;

const ADDRESS_KEYS: [&str; 4] = ["url", "uri", "httpUrl", "serverUrl"];
/// Without one of these the server would not work as it does.
const VITAL_KEYS: [&str; 7] =
    ["working_directory", "requestInit", "envFile", "env_keys", "oauth", "auth", "headersHelper"];
/// The usual names for the lists of tools, which count also where a spec does not give them.
const DENY_LISTS: [&str; 4] = ["disabledTools", "disabled_tools", "excludeTools", "blockedTools"];
const ALLOW_LISTS: [&str; 5] =
    ["enabledTools", "enabled_tools", "includeTools", "allowedTools", "available_tools"];

/// `None` for one of mnemo's.
pub fn read(mcp: &Mcp, name: &str, entry: &Object, is_in_repository: bool) -> Option<Found> {
    let mut rest = entry.clone();
    // Agents that write their own config spell out the fields that are not set.
    rest.retain(|_, value| !value.is_null() && *value != "");
    let mut reading =
        Reading { mcp, is_in_repository, rest, fields: Object::new(), obstacle: None };
    match ADDRESS_KEYS.into_iter().find(|key| reading.rest.get(*key).is_some_and(Value::is_string))
    {
        Some(key) => reading.remote(key),
        None => reading.local()?,
    }
    reading.limits();
    reading.optional_fields();
    let Reading { mut rest, mut fields, mut obstacle, .. } = reading;
    fields.retain(|key, value| key == "only_tools" || ![json!([]), json!({})].contains(value));
    rest.retain(|key, value| {
        ![json!([]), json!({})].contains(value)
            && !["type", "transport", "name"].contains(&key.as_str())
            && !mcp.defaults.contains_key(key)
    });
    if let Some(key) =
        VITAL_KEYS.into_iter().find(|key| rest.get(*key).is_some_and(|value| *value != false))
    {
        obstacle = Some(format!("it depends on `{key}`, which an add-on cannot carry"));
    }
    let mut found = Found {
        obstacle,
        left_behind: rest.keys().cloned().collect(),
        ..Found::new(name, "".as_ref(), fields.clone())
    };
    found.variables = without_secrets(&found.name, &mut found.fields, is_in_repository);
    if !found.variables.is_empty() {
        found.secret_fields = Some(fields);
    }
    Some(found)
}

/// What its own agent calls it.
pub fn own_name(found: &Found) -> &str {
    let step = found.key.last().map_or("", String::as_str);
    parse_named_step(step).map_or(step, |(_, name)| name)
}

struct Reading<'a> {
    mcp: &'a Mcp,
    is_in_repository: bool,
    /// The fields that are not read yet.
    rest: Object,
    /// Those of the declaration.
    fields: Object,
    obstacle: Option<String>,
}

impl Reading<'_> {
    fn local(&mut self) -> Option<()> {
        let command = self.rest.shift_remove("command").or_else(|| self.rest.shift_remove("cmd"));
        let Some(command) = command else { return self.without_program() };
        // Where the agent takes a list of words, a string is a line that it splits.
        let command = match self.mcp.entry.get("command") {
            Some(Value::Array(_)) => command_words(&json!({ "command": command })).into(),
            _ => command,
        };
        let words =
            command_words(&json!({ "exec": command, "args": self.rest.shift_remove("args") }));
        let words = Vec::from_iter(words.iter().map(|word| self.unspelt(word)));
        let Some((program, args)) = words.split_first() else { return self.without_program() };
        if is_named_mnemo(program) {
            return None;
        }
        let mut env = self.pairs(variables_key(self.mcp));
        let inherited =
            self.mcp.variables.inherit_list.as_ref().and_then(|key| self.rest.shift_remove(key));
        for name in inherited.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_str)
        {
            env.insert(name.into(), format!("${{{name}}}").into());
        }
        self.fields.extend([
            ("command".into(), json!(program)),
            ("args".into(), json!(args)),
            ("env".into(), env.into()),
        ]);
        // A relative folder counts from where the agent starts its servers.
        let starts_elsewhere = self.mcp.starts_elsewhere && !self.is_in_repository;
        let start = if starts_elsewhere { "~".into() } else { format!("${{{PROJECT}}}") };
        let own =
            self.rest.shift_remove("cwd").and_then(|folder| Some(self.unspelt(folder.as_str()?)));
        let is_fixed =
            |folder: &String| folder.starts_with(['/', '~', '$']) || folder.get(1..2) == Some(":");
        let has_fixed_folder =
            own.as_ref().is_some_and(|folder| is_fixed(folder) && !folder.contains(PROJECT));
        let folder = match own {
            Some(folder) if is_fixed(&folder) => Some(folder),
            Some(folder) if folder != "." => {
                Some(format!("{start}/{}", folder.trim_start_matches("./")))
            }
            _ if starts_elsewhere && args.iter().any(|arg| is_relative_path(arg)) => Some(start),
            _ => None,
        };
        self.fields.extend(folder.map(|folder| ("cwd".into(), folder.into())));
        let has_script =
            !relative_scripts(&Vec::from_iter(words.iter().map(String::as_str))).is_empty();
        let is_relative = has_script || (program.contains('/') && !is_fixed(program));
        if is_relative && !has_fixed_folder && !self.is_in_repository {
            self.obstacle = Some("its program is named by a relative path".into());
        }
        // Some agents take a whole command line here, which may hold anything.
        if program.contains(' ')
            && (program.contains('=') || program.contains(" -") || !is_fixed(program))
        {
            self.obstacle = Some("its program and its arguments are written as one".into());
        }
        Some(())
    }

    fn without_program(&mut self) -> Option<()> {
        self.obstacle = Some("its entry has neither a command nor an address".into());
        Some(())
    }

    fn remote(&mut self, key: &str) {
        let url = self.rest.shift_remove(key).unwrap_or_default();
        let url = self.unspelt(url.as_str().unwrap_or_default());
        let transport = ["type", "transport"].iter().find_map(|key| self.rest.get(*key)?.as_str());
        let has_sse_key =
            |shape: &Option<Object>| shape.as_ref().is_some_and(|shape| shape.contains_key(key));
        let is_sse = match transport {
            Some("sse") => true,
            _ if has_sse_key(&self.mcp.sse) && !has_sse_key(&self.mcp.remote) => true,
            // Without a word for it in the entry, the agent finds out by itself.
            _ => {
                self.mcp.sse.is_some()
                    && (transport.is_none() || self.mcp.sse == self.mcp.remote)
                    && url.trim_end_matches('/').ends_with("/sse")
            }
        };
        let shape = self.mcp.remote.clone().unwrap_or_default();
        let table =
            shape.iter().find(|(_, value)| *value == "{headers}").map_or("headers", |(key, _)| key);
        let mut headers = self.pairs(Some(table));
        let variables = &self.mcp.variables;
        if let Some(Value::String(name)) =
            variables.bearer_field.as_ref().and_then(|key| self.rest.shift_remove(key))
        {
            headers.insert("Authorization".into(), format!("Bearer ${{{name}}}").into());
        }
        for (header, name) in self.pairs(variables.header_table.as_deref()) {
            headers.insert(header, format!("${{{}}}", name.as_str().unwrap_or_default()).into());
        }
        self.fields.extend([("url".into(), url.into()), ("headers".into(), headers.into())]);
        if is_sse {
            self.fields.insert("transport".into(), "sse".into());
        }
    }

    fn limits(&mut self) {
        let mcp = self.mcp;
        let mut take = |own: &Option<String>, usual: &[&str]| {
            let key = own
                .as_deref()
                .into_iter()
                .chain(usual.iter().copied())
                .find(|key| self.rest.contains_key(*key));
            self.rest.shift_remove(key?)
        };
        let only = take(&mcp.allow_list, &ALLOW_LISTS)
            .filter(|list| !list.as_array().is_some_and(|list| list.contains(&json!("*"))));
        let mut never = take(&mcp.deny_list, &DENY_LISTS);
        for (field, mark) in &mcp.hidden_by {
            if let Some(Value::Object(tools)) = self.rest.shift_remove(field) {
                never = Some(
                    tools
                        .into_iter()
                        .filter(|(_, its)| its == mark)
                        .map(|(tool, _)| tool)
                        .collect(),
                );
            }
        }
        // An agent that writes every field has an empty list where it means no limit.
        let only = only.filter(|list| mcp.allow_list.is_some() || *list != json!([]));
        self.fields.extend(only.map(|list| ("only_tools".into(), list)));
        self.fields.extend(never.map(|list| ("never_tools".into(), list)));
        let usual = [("disabled".into(), true.into()), ("enabled".into(), false.into())];
        for (key, off) in mcp.disabled_by.clone().into_iter().chain(usual) {
            if self.rest.shift_remove(&key) == Some(off) {
                self.fields.insert("disabled".into(), true.into());
            }
        }
    }

    /// Those that the spec's `fields` place.
    fn optional_fields(&mut self) {
        let mut oauth = Object::new();
        for (path, shape) in leaves(&self.mcp.fields) {
            let value = match &path[..] {
                [key] => self.rest.shift_remove(key),
                [table, key] => self
                    .rest
                    .get_mut(table)
                    .and_then(|table| table.as_object_mut()?.shift_remove(key)),
                _ => None,
            };
            let Some(value) = value else { continue };
            let seconds = |per_second: f64| {
                json!((value.as_f64().unwrap_or(0.0) / per_second).ceil().max(1.0) as i64)
            };
            match shape.as_str().unwrap_or_default().trim_matches(['{', '}']) {
                "seconds" => self.fields.insert("timeout".into(), seconds(1.0)),
                "milliseconds" => self.fields.insert("timeout".into(), seconds(1000.0)),
                "scope_line" => oauth.insert(
                    "scopes".into(),
                    value.as_str().unwrap_or_default().split_whitespace().collect(),
                ),
                name @ ("client_id" | "client_secret") => oauth
                    .insert(name.into(), self.unspelt(value.as_str().unwrap_or_default()).into()),
                name @ ("scopes" | "callback_port") => oauth.insert(name.into(), value),
                _ => None,
            };
        }
        self.fields.insert("oauth".into(), oauth.into());
    }

    fn pairs(&mut self, key: Option<&str>) -> Object {
        let Some(Value::Object(table)) = key.and_then(|key| self.rest.shift_remove(key)) else {
            return Object::new();
        };
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        table
            .iter()
            .map(|(name, value)| (name.clone(), self.unspelt(&text(value)).into()))
            .collect()
    }

    /// With the agent's references in mnemo's spelling.
    fn unspelt(&mut self, text: &str) -> String {
        const NAME: &str = "([A-Z_][A-Za-z0-9_]*)";
        let variables = &self.mcp.variables;
        if !text.contains(['$', '{', '!']) {
            return text.into();
        }
        if variables.spelling.is_none() && Phrase(text.into()).variables().next().is_some() {
            self.obstacle =
                Some("it has `${…}` as plain text, which would become a variable".into());
        }
        let mut spellings = Vec::from_iter(variables.spelling.as_deref());
        // Those that expand `${VAR}` and are known to interpret every `$` take a bare `$VAR` too.
        if spellings == ["${VAR}"] && variables.interprets.iter().any(|mark| mark == "$") {
            spellings.push("$VAR");
        }
        let mut text = text
            .replace("${userHome}", "${HOME}")
            .replace("${workspaceFolder}", &format!("${{{PROJECT}}}"));
        for pattern in spellings
            .into_iter()
            .flat_map(|spelling| Regex::new(&regex_lite::escape(spelling).replace("VAR", NAME)))
        {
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
        let expands = variables.spelling.is_some();
        if runs
            || (expands && phrase.literals().any(is_agents_own))
            || phrase.variables().any(is_placeholder)
        {
            self.obstacle = Some("it holds a placeholder that only this agent fills in".into());
        }
        phrase.0
    }
}
