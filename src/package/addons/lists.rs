//! The lists at the top of `addons.toml`.

use toml_edit::{Array, DocumentMut, Item};

use crate::agent::spec::Registry;
use crate::base::problem::Problem;
use crate::package::table::Table;

pub const KEYS: [&str; 3] = ["follow", "skip", "weaken"];

#[derive(Clone, Default)]
pub struct Lists {
    /// The agents whose parts the others get.
    pub follow: Vec<String>,
    /// The followed parts that they do not get.
    pub skip: Vec<String>,
    /// The parts that they get even where a limit is lost.
    pub weaken: Vec<String>,
}

impl Lists {
    /// With a registry, `follow` has ids. Any fault leaves all three empty, since a lost `skip` would
    /// pass on too much.
    pub(super) fn read(top: &Table, registry: Option<&Registry>) -> Result<Lists, Problem> {
        let [follow, skip, weaken] = KEYS.map(|key| top.list(key).map(Option::unwrap_or_default));
        let mut follow = top.agent_ids("follow", follow?, registry)?;
        let mut seen = std::collections::HashSet::new();
        follow.retain(|id| seen.insert(id.clone()));
        Ok(Lists { follow, skip: skip?, weaken: weaken? })
    }
}

/// The file's text with another value for one list, which goes with its last name. `None` if it is no TOML.
pub(super) fn with_list(text: &str, key: &str, change: impl FnOnce(&mut Array)) -> Option<String> {
    let document = toml_edit::Document::parse(text).ok()?;
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let Some((name, item)) = document.get_key_value(key) else {
        let mut list = Array::new();
        change(&mut list);
        // Below a table's header it would belong to that table.
        return Some(format!("{key} = {list}{line_end}{text}"));
    };
    let (start, span) = (name.span()?.start, item.span()?);
    let mut alone: DocumentMut = format!("list = {}", &text[span.clone()]).parse().ok()?;
    let list = alone.get_mut("list").and_then(Item::as_array_mut)?;
    change(list);
    if list.is_empty() {
        let rest = &text[span.end..];
        return Some(format!("{}{}", &text[..start], rest.strip_prefix(line_end).unwrap_or(rest)));
    }
    Some(format!(
        "{}{}{}",
        &text[..span.start],
        list.to_string().trim().replace("[ \"", "[\""),
        &text[span.end..]
    ))
}
