//! The permissions that let a package's tools run unasked. A stricter one of the user's always stays.

use serde_json::Value;

use super::{Wiring, texts};
use crate::agent::spec::{Approve, Object, template};
use crate::edit::{Item, KnownBy, parse_named_step};
use crate::wiring::plan::{Piece, Surface};

impl Wiring<'_> {
    /// A project's files are shared, so they never grant anything.
    pub(super) fn allowed_tools(&self) -> &[String] {
        if self.choices.approve && self.project().is_none() { &self.package.allow } else { &[] }
    }

    /// The fields that go into the server's entry, if that is the agent's way.
    pub(super) fn entry_approval(&self) -> Object {
        match &self.spec.approve {
            Some(Approve::Entry(grant)) => for_each_tool(grant, self.allowed_tools()),
            _ => Object::new(),
        }
    }

    pub(super) fn approval(&self, approve: &Approve) -> Vec<Piece> {
        let tools = self.allowed_tools();
        if tools.is_empty() {
            return Vec::new();
        }
        let fill = |text: &str, tool: &str| template::fill(text, &[("tool", tool)]);
        let granting = |file: &str, item: Item, grant: String| {
            Some(Piece { grants: vec![grant], ..self.config_piece(Surface::Approval, file, item)? })
        };
        match approve {
            Approve::List { file, key, add, unless_in } => {
                let moved = self.moved_to_stricter_lists(file, key, unless_in);
                let rules = tools.iter().map(|tool| fill(add, tool));
                let element = |rule: String| {
                    let (path, value) = (key.clone(), rule.clone().into());
                    granting(
                        file,
                        Item::Element { path, value, identity: KnownBy::Equal, group: None },
                        rule,
                    )
                };
                rules
                    .filter(|rule| !moved.iter().any(|it| it == rule))
                    .filter_map(element)
                    .collect()
            }
            Approve::Table { file, key, defaults } => {
                // With `{tool}` in the key each tool has a table, and otherwise they share one.
                let is_shared = !key.iter().any(|name| name.contains("{tool}"));
                let table = |tools: &[String]| {
                    let path = Vec::from_iter(key.iter().map(|it| fill(it, &tools[0])));
                    let step = path.last()?;
                    let named = parse_named_step(step);
                    let name = named.map_or(step.as_str(), |(_, name)| name);
                    let fields =
                        Object::from_iter(named.map(|(field, name)| (field.into(), name.into())));
                    let grants = if is_shared { tools.to_vec() } else { vec![name.into()] };
                    let defaults = for_each_tool(defaults, tools);
                    let item = Item::Entry { path, fields, defaults, yields: false };
                    Some(Piece { grants, ..self.config_piece(Surface::Approval, file, item)? })
                };
                let tools_per_table = if is_shared { usize::MAX } else { 1 };
                tools.chunks(tools_per_table).filter_map(table).collect()
            }
            Approve::File { file, text } => {
                let lines = text.split_inclusive('\n').map(|line| match line.contains("{tool}") {
                    true => tools.iter().map(|tool| fill(line, tool)).collect(),
                    false => line.to_owned(),
                });
                let item = texts::signed(lines.collect(), "#", "");
                let piece = self.text_piece(Surface::Approval, file, item);
                Vec::from_iter(piece.map(|piece| Piece { grants: tools.to_vec(), ..piece }))
            }
            Approve::Entry(_) => Vec::new(),
        }
    }

    /// The rules that are in one of the stricter lists, and not in the one at `key`.
    fn moved_to_stricter_lists(
        &self,
        file: &str,
        key: &[String],
        stricter: &[String],
    ) -> Vec<Value> {
        let Some((own, parent)) = key.split_last().filter(|_| !stricter.is_empty()) else {
            return Vec::new();
        };
        let lists = self.config_path(file, key).and_then(|path| self.seen.value(&path, parent));
        let lists = lists.unwrap_or_default();
        let list = |name: &String| lists[name].as_array().cloned().unwrap_or_default();
        let allowed = list(own);
        stricter.iter().flat_map(list).filter(|rule| !allowed.contains(rule)).collect()
    }
}

/// The fields, filled in for each tool and merged.
fn for_each_tool(fields: &Object, tools: &[String]) -> Object {
    let mut merged = Object::new();
    for tool in tools {
        template::merge(&mut merged, template::fill_object(fields, &[("tool", tool)]));
    }
    merged
}
