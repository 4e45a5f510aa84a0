//! A server in an agent's own shape. A variable's name is written, and never its value.

use serde_json::{Value, json};

use crate::agent::spec::{EntryPart, Mcp, Object, Provenance, leaves, template};
use crate::edit::Item;
use crate::package::launch::Launch;
use crate::package::phrase::{Phrase, Stretch, is_variable_name};
use crate::package::placing::{Piece, Surface, Target};

/// Names the project, for an agent that starts its servers elsewhere.
const WORKSPACE: &str = "MNEMO_WORKSPACE";

/// The variables are left out where an entry can have none.
pub(super) fn local(mcp: &Mcp, program: &str, args: &[String], variables: Object) -> Object {
    let mut fields = template::fill_object(&mcp.entry, &[("bin", program)]);
    template::fill_arguments(&mut fields, args);
    if let Some(key) = variables_key(mcp)
        && !variables.is_empty()
    {
        template::merge(&mut fields, Object::from_iter([(key.into(), variables.into())]));
    }
    fields
}

pub(super) fn variables_key(mcp: &Mcp) -> Option<&'static str> {
    match mcp.provenance {
        Provenance::Env => Some("env"),
        Provenance::Environment => Some("environment"),
        Provenance::Envs => Some("envs"),
        Provenance::Args => None,
    }
}

/// Lets these variables through, in an agent that has to be told.
pub(super) fn inherit(mcp: &Mcp, entry: &mut Object, names: &[&str]) {
    if let Some(key) = mcp.variables.inherit_list.clone()
        && !names.is_empty()
    {
        entry.insert(key, json!(std::collections::BTreeSet::from_iter(names)));
    }
}

/// The entry that starts the program itself. `None` unless it is sure to get just what was declared.
pub(super) fn direct(mcp: &Mcp, launch: &Launch) -> Option<Object> {
    let has_no_room = !launch.env.is_empty() && variables_key(mcp).is_none();
    if launch.per_project
        || has_no_room
        || launch.program.variables().next().is_some()
        || launch.phrases().flat_map(Phrase::literals).any(may_be_interpreted)
    {
        return None;
    }
    let args: Option<Vec<_>> =
        launch.args.iter().map(|arg| arg.spelt(&mcp.variables, EntryPart::Args)).collect();
    let (mut variables, mut inherited) = (Object::new(), Vec::new());
    for (name, value) in &launch.env {
        if mcp.variables.expands_bare_names && is_variable_name(&value.0) {
            return None;
        }
        if mcp.variables.inherit_list.is_some()
            && value.stretches() == [Stretch::Variable(name, None)]
        {
            inherited.push(name.as_str());
        } else {
            variables.insert(name.clone(), value.spelt(&mcp.variables, EntryPart::Env)?.into());
        }
    }
    let mut entry = local(mcp, &launch.program.0, &args?, variables);
    inherit(mcp, &mut entry, &inherited);
    Some(entry)
}

/// Agents expand, run or unescape these, and hardly any says how to keep it from that.
fn may_be_interpreted(literal: &str) -> bool {
    literal.starts_with(['!', '~'])
        || literal.contains(['$', '`'])
        || literal.matches('%').count() > 1
        || ["{env:", "{file:"].iter().any(|mark| literal.contains(mark))
}

/// The error says why the agent cannot express it.
pub(super) fn remote(
    mcp: &Mcp,
    url: &Phrase,
    headers: &[(String, Phrase)],
    is_sse: bool,
) -> Result<Object, String> {
    let shape = mcp.remote.as_ref().ok_or("mnemo knows no way to give it a remote server")?;
    let shape = if is_sse {
        mcp.sse.as_ref().ok_or("mnemo knows no way to give it an SSE server")?
    } else {
        shape
    };
    let variables = &mcp.variables;
    for phrase in headers.iter().map(|(_, value)| value).chain([url]) {
        let is_in = |mark: &&String| match mark.strip_prefix('^') {
            Some(start) => phrase.0.starts_with(start),
            None => phrase.literals().any(|literal| literal.contains(*mark)),
        };
        if let Some(mark) = variables.interprets.iter().find(is_in) {
            let mark = mark.trim_start_matches('^');
            return Err(format!("it would not leave a literal `{mark}` as it is"));
        }
    }
    let url = url
        .spelt(&mcp.variables, EntryPart::Url)
        .ok_or("it cannot take a variable in an address")?;
    if mcp.refuses.insecure_address && !is_secure(&url) {
        return Err("it takes only a plain https address, or http to a port of this machine".into());
    }
    let mut entry = template::fill_object(shape, &[("url", &url)]);
    let mut names = Vec::new();
    let table =
        leaves(shape).into_iter().find(|(_, value)| value == "{headers}").map(|(path, _)| path);
    entry.retain(|key, _| Some(key) != table.as_ref().and_then(|path| path.first()));
    for (name, value) in headers {
        let small = name.to_lowercase();
        if names.contains(&small) {
            return Err(format!("it would get the header `{name}` twice"));
        }
        let is_authorization = small == "authorization";
        let is_refused = mcp.refuses.headers.iter().any(|pattern| {
            glob::Pattern::new(pattern).is_ok_and(|pattern| pattern.matches(&small))
        });
        names.push(small);
        let field = match (value.spelt(&mcp.variables, EntryPart::Headers), &value.stretches()[..])
        {
            (Some(_), _) if is_refused => {
                return Err(format!("it does not take the header `{name}`"));
            }
            (Some(text), _) => table.as_ref().map(|path| {
                path.iter().rev().fold(json!({ name: text }), |inner, key| json!({ key: inner }))
            }),
            (_, [Stretch::Literal("Bearer "), Stretch::Variable(variable, None)])
                if is_authorization =>
            {
                variables.bearer_field.as_ref().map(|key| json!({ key: variable }))
            }
            (_, [Stretch::Variable(variable, None)]) => {
                variables.header_table.as_ref().map(|key| json!({ key: { name: variable } }))
            }
            _ => None,
        };
        let Some(Value::Object(field)) = field else {
            return Err(format!("it cannot take a variable in the header `{name}`"));
        };
        template::merge(&mut entry, field);
    }
    Ok(entry)
}

fn is_secure(url: &str) -> bool {
    let Some((scheme, rest)) = url.split_once("://") else { return false };
    let host = rest.split(['/', '?']).next().unwrap_or_default();
    let is_local = host.rsplit_once(':').is_some_and(|(name, port)| {
        ["localhost", "127.0.0.1", "[::1]"].contains(&name) && port.parse::<u16>().is_ok()
    });
    !host.is_empty()
        && !host.contains('@')
        && !rest.contains('#')
        && (scheme == "https" || is_local)
}

/// The entry, after the settings that its file needs.
pub(super) fn after_settings(target: &Target, entry: Option<Piece>) -> Vec<Piece> {
    let (Some((mcp, file, _)), Some(entry)) = (target.server_table(), entry) else {
        return Vec::new();
    };
    let setting =
        |(path, value)| target.config_piece(Surface::Mcp, file, Item::Setting { path, value });
    leaves(&mcp.settings).into_iter().filter_map(setting).chain([entry]).collect()
}

/// A variable under its own name, if the agent can refer to one.
pub(super) fn passed_on(mcp: &Mcp, name: &str) -> Option<(String, serde_json::Value)> {
    Some((name.into(), mcp.variables.reference(EntryPart::Env, name)?.into()))
}

pub(super) fn workspace_variable(mcp: &Mcp) -> Object {
    mcp.workspace.iter().map(|folder| (WORKSPACE.into(), json!(folder))).collect()
}
