//! The permissions that let mnemo's tools run unasked. A stricter one of the user's always stays.

use serde_json::Value;

use crate::agent::spec::{Approve, Object, template};
use crate::base::problem::Problem;
use crate::edit::{Item, KnownBy, parse_named_step};
use crate::package::part::{Body, Placement};
use crate::package::placing::{Piece, Surface, Target, texts};

/// The server's everyday tools.
pub const TOOLS: [&str; 7] = [
    "mem_save",
    "mem_search",
    "mem_context",
    "mem_get_observation",
    "mem_update",
    "mem_session_summary",
    "mem_current_project",
];

pub struct Permissions;

impl Body for Permissions {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        Ok(Vec::from_iter(target.spec.approve.iter().flat_map(|approve| pieces(target, approve)))
            .into())
    }
}

/// A project's files are shared, so they never grant anything.
pub fn allowed_tools(target: &Target) -> Vec<String> {
    if target.choices.approve && target.project.is_none() {
        TOOLS.map(String::from).into()
    } else {
        Vec::new()
    }
}

/// The fields that go into the server's entry, if that is the agent's way.
pub fn in_entry(target: &Target) -> Object {
    match &target.spec.approve {
        Some(Approve::Entry(grant)) => for_each_tool(grant, &allowed_tools(target)),
        _ => Object::new(),
    }
}

pub fn pieces(target: &Target, approve: &Approve) -> Vec<Piece> {
    let tools = allowed_tools(target);
    if tools.is_empty() {
        return Vec::new();
    }
    let fill = |text: &str, tool: &str| template::fill(text, &[("tool", tool)]);
    let granting = |file: &str, item: Item, grants: Vec<String>| {
        Some(Piece { grants, ..target.config_piece(Surface::Approval, file, item)? })
    };
    match approve {
        Approve::List { file, key, add, unless_in } => {
            let moved = moved_to_stricter_lists(target, file, key, unless_in);
            let rules = tools.iter().map(|tool| fill(add, tool));
            let element = |rule: String| {
                let (path, value) = (key.clone(), rule.clone().into());
                let item = Item::Element { path, value, identity: KnownBy::Equal, group: None };
                granting(file, item, vec![rule])
            };
            rules
                .filter(|rule| !moved.iter().any(|moved| moved == rule))
                .filter_map(element)
                .collect()
        }
        Approve::Table { file, key, defaults } => {
            // With `{tool}` in the key each tool has a table, and otherwise they share one.
            let is_shared = !key.iter().any(|name| name.contains("{tool}"));
            let table = |tools: &[String]| {
                let path = Vec::from_iter(key.iter().map(|step| fill(step, &tools[0])));
                let step = path.last()?;
                let named = parse_named_step(step);
                let name = named.map_or(step.as_str(), |(_, name)| name);
                let fields =
                    Object::from_iter(named.map(|(field, name)| (field.into(), name.into())));
                let grants = if is_shared { tools.to_vec() } else { vec![name.into()] };
                let defaults = for_each_tool(defaults, tools);
                granting(file, Item::Entry { path, fields, defaults, yields: false }, grants)
            };
            let tools_per_table = if is_shared { usize::MAX } else { 1 };
            tools.chunks(tools_per_table).filter_map(table).collect()
        }
        Approve::File { file, text } => {
            let lines = text.split_inclusive('\n').map(|line| {
                if line.contains("{tool}") {
                    tools.iter().map(|tool| fill(line, tool)).collect()
                } else {
                    line.to_owned()
                }
            });
            let item = texts::with_checksum(lines.collect(), "#", "");
            let piece = target.text_piece(Surface::Approval, file, item);
            Vec::from_iter(piece.map(|piece| Piece { grants: tools.to_vec(), ..piece }))
        }
        Approve::Entry(_) => Vec::new(),
    }
}

/// The rules that are in one of the stricter lists, and not in the one at `key`.
fn moved_to_stricter_lists(
    target: &Target,
    file: &str,
    key: &[String],
    stricter: &[String],
) -> Vec<Value> {
    let (Some((own, parent)), [_, ..]) = (key.split_last(), stricter) else {
        return Vec::new();
    };
    let lists = target.config_path(file, key).and_then(|path| target.seen.value(&path, parent));
    let lists = lists.unwrap_or_default();
    let list = |name: &String| lists[name].as_array().cloned().unwrap_or_default();
    let allowed = list(own);
    stricter.iter().flat_map(list).filter(|rule| !allowed.contains(rule)).collect()
}

/// The fields, filled in for each tool and merged.
fn for_each_tool(fields: &Object, tools: &[String]) -> Object {
    let mut merged = Object::new();
    for tool in tools {
        template::merge(&mut merged, template::fill_object(fields, &[("tool", tool)]));
    }
    merged
}
