//! The servers in an agent's own config.

use std::path::Path;

use serde_json::{Value, json};

use super::{declare, reading};
use crate::agent::spec::{Mcp, Object, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::edit::JsonExtension;
use crate::edit::config_file::{value_at, value_in};
use crate::package::found::{Findings, Found, Holder};
use crate::package::part::Body;
use crate::package::placing::Target;
use crate::package::served::{ALL_AGENTS, FollowedServer, Served};
use crate::package::table::Table;

pub fn find(target: &Target, findings: &mut Findings) {
    let Some((mcp, file, key)) = target.server_table() else { return };
    let may_be_empty = target.spec.traits(file).accepts.contains(&JsonExtension::Empty);
    let Some(path) = target.config_path(file, key) else { return };
    in_file(target, findings, (&path, key, may_be_empty), Holder::Own);
    // A repository's file is a source even while another one hides it from its agent.
    if let Some(hidden) = target.path(file).filter(|own| *own != path && target.is_in_repository())
    {
        in_file(target, findings, (&hidden, key, true), Holder::Unloaded);
    }
    for other in mcp.reads.iter().filter_map(|file| target.path(file)) {
        in_file(target, findings, (&other, &["mcpServers".into()], true), Holder::Borrowed);
    }
}

/// The file comes with the key of its servers, and with whether it may be empty.
fn in_file(
    target: &Target,
    findings: &mut Findings,
    file: (&Path, &[String], bool),
    holder: Holder,
) {
    let ((path, key, may_be_empty), Some(mcp)) = (file, &target.spec.mcp) else { return };
    let faults = findings.faults.len();
    let Some(config) = findings.read_config(target.env, path, may_be_empty) else { return };
    let mut rules = Vec::new();
    for file in mcp.denied_in.iter().flat_map(|rules| target.config_paths(&rules.file, &rules.key))
    {
        rules.extend(if file == path {
            Some(config.clone())
        } else {
            findings.read_config(target.env, &file, true)
        });
    }
    // Without its limits, a server would be passed on with more than it has.
    if findings.faults.len() > faults {
        return;
    }
    let at = |value: &Value, key: &[String]| value_at(value, key).clone();
    let mut servers = at(&config, key);
    if let Some(table) = servers.as_object_mut() {
        table.retain(|name, _| !(findings.is_ours)(path, &mcp.entry_key(key, name)));
    }
    for mut found in entries(target, mcp, path, key, servers) {
        let name = reading::own_name(&found).to_owned();
        let mut is_off = mcp.disabled_in.iter().any(|key| {
            let mut lists = [&config].into_iter().chain(&rules).map(|config| value_at(config, key));
            lists.any(|list| list.as_array().is_some_and(|list| list.contains(&json!(name))))
        });
        let mut barred = Vec::new();
        for (shape, config) in mcp.denied_in.iter().cycle().zip(&rules) {
            let (whole, tools) = shape.barred(&at(config, &shape.key), &name);
            is_off |= whole;
            barred.extend(tools);
        }
        for fields in [&mut found.fields].into_iter().chain(&mut found.secret_fields) {
            if is_off {
                fields.insert("disabled".into(), true.into());
            }
            if !barred.is_empty() {
                fields.insert("never_tools".into(), json!(barred));
            }
        }
        findings.found.push(Found { holder, ..found });
    }
    let projects =
        mcp.projects_key.as_ref().map(|projects| at(&config, projects)).unwrap_or_default();
    for (folder, own) in projects.as_object().into_iter().flatten() {
        for found in entries(target, mcp, path, key, at(own, key)) {
            let obstacle =
                Some(format!("it is set up only for {}", target.env.show(folder.as_ref())));
            findings.found.push(Found {
                obstacle,
                holder: Holder::Unloaded,
                key: Vec::new(),
                ..found
            });
        }
    }
}

/// Those of the agent's table or list of servers.
fn entries(target: &Target, mcp: &Mcp, file: &Path, key: &[String], servers: Value) -> Vec<Found> {
    let by_name: Object = match (servers, &mcp.named_by) {
        (Value::Object(table), None) => table,
        (Value::Array(list), Some(field)) => list
            .into_iter()
            .filter_map(|entry| Some((entry.get(field)?.as_str()?.to_owned(), entry)))
            .collect(),
        _ => Object::new(),
    };
    let read = |(name, entry): (&String, &Value)| {
        let found = reading::read(mcp, name, entry.as_object()?, target.is_in_repository())?;
        Some(Found { place: file.into(), key: mcp.entry_key(key, name), ..found })
    };
    by_name.iter().filter_map(read).collect()
}

/// A followed server as its own agent has it now. `None` if none has this name.
pub fn followed(env: &Env, name: &str) -> anyhow::Result<Option<std::sync::Arc<dyn Body>>> {
    let Some(original) =
        Served::load(env, ALL_AGENTS)?.table::<FollowedServer>("servers")?.remove(name)
    else {
        return Ok(None);
    };
    let mcp = Registry::load_one(env, &original.agent).and_then(|spec| spec.mcp);
    let entry = value_in(&original.file, &original.key);
    let found = mcp
        .zip(entry)
        .and_then(|(mcp, entry)| reading::read(&mcp, name, entry.as_object()?, false));
    let Some(found) = found.filter(|found| found.obstacle.is_none()) else {
        let cause = format!(
            "{} no longer has `{name}` in a form that can be passed on",
            env.show(&original.file)
        );
        return Err(Problem::new(cause, "run `mnemo setup refresh`").into());
    };
    let found = Found { place: original.file, ..found };
    Ok(Some(Table::of_found(env, &original.agent, &found, |table| declare::read(name, table))?))
}
