//! A server as its README gives it: JSON for one agent or another.

use anyhow::{Context, Result, bail};
use regex_lite::Regex;
use serde_json::{Value, json};

use super::reading;
use crate::agent::command::nested;
use crate::agent::spec::{Mcp, Object};
use crate::base::problem::Problem;
use crate::edit::{self, Format};
use crate::package::launch::secrets::variable_for;
use crate::package::phrase::Phrase;

/// The keys under which configs have their servers.
const TABLES: [&str; 5] = ["mcpServers", "servers", "mcp", "context_servers", "mcp_servers"];
const PLACEHOLDER: &str = r"(?i)<[a-z][\w .-]*>|(^|[^a-z])your([-_]| api| key| token)|[-_]here$|x{6}|^\.\.\.$|^(change|replace)[-_]?me$";

pub fn is_json(word: &str) -> bool {
    word.trim_start().starts_with(['{', '"'])
}

/// A whole config, a table of servers, or one entry. No error quotes it, since it may hold a secret.
pub fn declare(name: Option<&str>, text: &str) -> Result<(String, Value)> {
    // People often copy an entry with its name, and without the braces around both.
    let whole =
        if text.trim_start().starts_with('"') { format!("{{{text}\n}}") } else { text.into() };
    let mut value = edit::get(Format::Json, whole.as_bytes(), &[])
        .map_err(|refusal| {
            Problem::new(
                format!("the JSON cannot be read: {}", refusal.cause),
                "paste all of it, in single quotes",
            )
        })?
        .unwrap_or_default();
    while let Some(inner) =
        TABLES.iter().find_map(|key| value.get(key).filter(|inner| !is_entry(inner)))
    {
        value = inner.clone();
    }
    let servers = Vec::from_iter(
        value.as_object().into_iter().flatten().filter(|(_, entry)| is_entry(entry)),
    );
    let named = servers.iter().find(|(own, _)| Some(own.as_str()) == name);
    let (name, entry) = match (name, named, &servers[..]) {
        (Some(name), ..) if is_entry(&value) => (name, &value),
        (_, Some((own, entry)), _) | (None, _, [(own, entry)]) => (own.as_str(), *entry),
        (Some(name), _, [(_, entry)]) => (name, *entry),
        (None, ..) if is_entry(&value) => {
            bail!(Problem::new("the JSON gives the server no name", "put one before it"))
        }
        (.., []) => bail!(Problem::new(
            "the JSON has no server with a `command` or a `url`",
            "paste its whole entry"
        )),
        _ => {
            let names = Vec::from_iter(servers.iter().map(|(own, _)| own.as_str())).join(", ");
            bail!(Problem::new(
                "the JSON has several servers",
                format!("put one of their names before it: {names}")
            ))
        }
    };
    let found =
        entry.as_object().and_then(|fields| reading::read(&shape_of(entry)?, name, fields, false));
    let found = found.with_context(|| {
        Problem::new("the JSON has no server that can be added", "check its `command`")
    })?;
    if let Some(obstacle) = found.obstacle {
        bail!(Problem::new(
            format!("`{name}` cannot be added: {obstacle}"),
            "change that in the JSON"
        ));
    }
    let fields = found.secret_fields.unwrap_or(found.fields);
    refuse_placeholders(&found.name, &fields)?;
    Ok((found.name, fields.into()))
}

/// A README leaves the reader's own values open, as in `<API_KEY>` or `your-token-here`.
fn refuse_placeholders(server: &str, fields: &Object) -> Result<()> {
    let placeholder = Regex::new(PLACEHOLDER)?;
    let is_open = |value: &Value| {
        let mut texts = nested(value).into_iter().filter_map(Value::as_str);
        texts.any(|text| Phrase(text.into()).literals().any(|text| placeholder.is_match(text)))
    };
    for (field, value) in fields {
        let name = match value.as_object() {
            Some(pairs) => pairs.iter().find(|(_, value)| is_open(value)).map(|(name, _)| name),
            None if is_open(value) => Some(field),
            None => None,
        };
        let Some(name) = name else { continue };
        let variable = if field == "env" { name.clone() } else { variable_for(server, name) };
        bail!(Problem::new(
            format!("`{name}` in the JSON still has a placeholder"),
            format!(
                "write ${{{variable}}} in its place and set that variable, or fill in a value that is no secret"
            ),
        ));
    }
    Ok(())
}

fn is_entry(value: &Value) -> bool {
    ["command", "url", "httpUrl", "serverUrl"]
        .iter()
        .any(|key| value[key].is_string() || value[key].is_array())
}

/// A spec for the agent that this entry seems to be for.
fn shape_of(entry: &Value) -> Option<Mcp> {
    let text = entry.to_string();
    let spelling =
        ["${env:", "{env:"].into_iter().find(|start| text.contains(start)).unwrap_or("${");
    let shape = json!({
        "file": "",
        "provenance": if entry["environment"].is_object() { "environment" } else { "env" },
        "sse": {},
        "variables": { "spelling": format!("{spelling}VAR}}"), "interprets": [] },
        "fields": { "oauth": { "clientId": "{client_id}", "clientSecret": "{client_secret}", "scopes": "{scopes}", "callbackPort": "{callback_port}" } },
    });
    serde_json::from_value(shape).ok()
}
