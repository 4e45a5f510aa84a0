//! A server on the command line, and in `addons.toml`.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{ArgMatches, Args, FromArgMatches};
use serde_json::{Value, json};

use super::options::{self, Options};
use super::{Reach, Server, pasted};
use crate::agent::spec::Object;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::launch::{Launch, secrets, with_whole_paths};
use crate::package::part::Body;
use crate::package::phrase::Phrase;
use crate::package::served::FollowedServer;
use crate::package::table::Table;

/// An MCP server: a command after `--`, an address, or its JSON
#[derive(Args)]
#[command(
    after_help = "Examples:\n  mnemo add server db -- db-mcp --read-only\n  mnemo add server tracker --url https://tracker.example.com/mcp \\\n    --header 'Authorization: Bearer ${TRACKER_TOKEN}'\n  mnemo add server docs '{\"command\": \"docs-mcp\"}'"
)]
pub struct Arguments {
    /// What agents will know it by
    name: String,
    /// Its entry or a whole config, as a README gives it
    #[arg(value_name = "JSON", conflicts_with_all = ["url", "command", "env"])]
    entry: Option<String>,
    /// A variable for a local server; '${NAME}' refers to one of yours
    #[arg(long, value_name = "KEY=VALUE", conflicts_with = "url")]
    env: Vec<String>,
    /// The address of a remote server
    #[arg(long)]
    url: Option<String>,
    /// How a remote server is spoken to [default: http]
    #[arg(long, value_parser = ["http", "sse"], requires = "url")]
    transport: Option<String>,
    /// A header for a remote server
    #[arg(long, value_name = "KEY: VALUE", requires = "url", conflicts_with = "command")]
    header: Vec<String>,
    /// The program and its arguments
    #[arg(last = true, conflicts_with = "url")]
    command: Vec<String>,
}

pub fn declare(env: &Env, matches: &ArgMatches) -> Result<(String, Value)> {
    let arguments = Arguments::from_arg_matches(matches)?;
    let is_pasted = |word: &&String| pasted::is_json(word);
    if let Some(text) = arguments.entry.as_ref().or(arguments.command.first().filter(is_pasted)) {
        return pasted::declare(Some(&arguments.name), text);
    }
    if pasted::is_json(&arguments.name) && arguments.command.is_empty() {
        return pasted::declare(None, &arguments.name);
    }
    if arguments.url.is_none() && arguments.command.is_empty() {
        bail!(Problem::new(
            "the server has no command and no address",
            "give one after `--`, or `--url`"
        ));
    }
    let words = with_whole_paths(env, &arguments.command);
    let fields = json!({
        "url": arguments.url,
        "transport": arguments.transport,
        "headers": pairs(&arguments.header, ':', "--header")?,
        "command": words.first(),
        "args": words.get(1..),
        "env": pairs(&arguments.env, '=', "--env")?,
    });
    Ok((arguments.name, fields))
}

/// The error does not quote the text, which may be a secret.
fn pairs(texts: &[String], separator: char, flag: &str) -> Result<Object> {
    let mut pairs = Object::new();
    for text in texts {
        let Some((key, value)) = text.split_once(separator) else {
            let cause = format!("{flag} takes a name and a value");
            bail!(Problem::new(cause, format!("put `{separator}` between them")));
        };
        pairs.insert(key.trim().into(), if separator == ':' { value.trim() } else { value }.into());
    }
    Ok(pairs)
}

pub fn read(name: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    let reach = if table.has("url") { remote(name, table)? } else { local(name, table)? };
    let original = table.found.map(|(agent, found)| FollowedServer {
        agent: agent.into(),
        file: found.place.clone(),
        key: found.key.clone(),
    });
    let secrets = table.found.map(|(_, found)| found.variables.clone()).unwrap_or_default();
    Ok(Arc::new(Server { reach, options: Options::read(name, table)?, original, secrets }))
}

fn allow_only(table: &Table, noun: &str, own: &[&str]) -> Result<(), Problem> {
    table.allow_only(noun, &[own, &options::KEYS, &["per_project", "agents"]].concat())
}

fn local(name: &str, table: &Table) -> Result<Reach, Problem> {
    allow_only(table, "local server", &["command", "args", "env", "cwd"])?;
    let mut words = vec![table.required("command", table.text("command")?)?];
    secrets::refuse_in_words(table, "command", name, &words)?;
    words.extend(table.list("args")?.unwrap_or_default());
    secrets::refuse_in_words(table, "args", name, &words)?;
    Ok(Reach::Local(Launch::read(table, &words[0], &words[1..])?))
}

fn remote(name: &str, table: &Table) -> Result<Reach, Problem> {
    if table.flag("per_project")? {
        let cause = "only a local server or a hook can be for chosen projects";
        return Err(table.fault("per_project", cause, "leave that out"));
    }
    allow_only(table, "remote server", &["url", "headers", "transport"])?;
    let is_sse = table.read("transport", "http or sse", |item| match item.as_str()? {
        "http" => Some(false),
        "sse" => Some(true),
        _ => None,
    })?;
    let url = table.required("url", table.text("url")?)?;
    if !["https://", "http://", "${"].iter().any(|start| url.starts_with(start))
        || url.contains(char::is_whitespace)
    {
        return Err(table.fault("url", "`url` is no web address", "begin it with https://"));
    }
    secrets::refuse_in_words(table, "url", name, std::slice::from_ref(&url))?;
    let mut headers = Vec::new();
    for (header, value) in table.pairs("headers")? {
        let is_token = !header.is_empty()
            && header.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_token || value.contains(char::is_control) {
            let hint = "give a name of letters, digits and dashes, and a value on one line";
            return Err(table.fault("headers", "one of `headers` is no HTTP header", hint));
        }
        let variable = secrets::variable_for(name, &header);
        secrets::refuse_in_pair(table, "headers", &header, &variable, &value)?;
        headers.push((header, Phrase(value)));
    }
    Ok(Reach::Remote { url: Phrase(url), headers, is_sse: is_sse.unwrap_or(false) })
}
