//! Lists of tables that are told apart by a field, such as `name`. A path finds one by a step of the
//! form `[name=docs]`, and from there on it is treated like the member of an object.

use std::collections::BTreeSet;

use serde_json::Value;

use super::node::{Node, Shape};
use super::paths::Routes;
use crate::edit::Object;

pub fn named_step(field: &str, name: &str) -> String {
    format!("[{field}={name}]")
}

/// The field and the name, if the step is one of these.
pub fn parse(step: &str) -> Option<(&str, &str)> {
    step.strip_prefix('[')?.strip_suffix(']')?.split_once('=')
}

/// The shape of the container that a step leads into.
pub fn container_of(step: &str) -> Shape {
    if parse(step).is_some() { Shape::List } else { Shape::Object }
}

/// The path as far as its first such list.
pub fn up_to_list(path: &[String]) -> Vec<String> {
    path.iter().take_while(|step| parse(step).is_none()).cloned().collect()
}

/// Gives the members that the paths name their step as a key. The others are numbered among
/// themselves, so that they keep their keys when a named one comes or goes.
pub fn name_members(node: &mut Node, paths: &Routes, value_of: &dyn Fn(&Node) -> Value) {
    let steps = BTreeSet::from_iter(paths.next_steps());
    let fields = BTreeSet::from_iter(steps.iter().filter_map(|step| Some(parse(step)?.0)));
    if node.shape == Shape::List && !fields.is_empty() {
        let mut others = 0..;
        for member in &mut node.children {
            let names = member.children.iter().filter(|child| fields.contains(&*child.key));
            let mut its_steps =
                names.filter_map(|name| Some(named_step(&name.key, value_of(name).as_str()?)));
            let step = its_steps.find(|step| steps.contains(step));
            member.key = step.unwrap_or_else(|| others.next().unwrap_or(0).to_string());
        }
    }
    for child in &mut node.children {
        let below = paths.through(child.key.as_bytes());
        if !below.is_empty() {
            name_members(child, &below, value_of);
        }
    }
}

/// What it takes to add a value under new keys: those of them that are plain, and the value that
/// holds the rest. With no plain key, that is a member for the list.
pub fn spelt_out(keys: &[String], value: &Value) -> (Vec<String>, Value) {
    let plain = up_to_list(keys);
    match (nest(keys.get(plain.len()..).unwrap_or_default(), value), keys.len()) {
        (Value::Array(mut list), 1..) if plain.is_empty() => (plain, list.remove(0)),
        (value, _) => (plain, value),
    }
}

/// The value inside the containers that the keys stand for.
pub fn nest(keys: &[String], value: &Value) -> Value {
    keys.iter().rfold(value.clone(), |inner, key| match (parse(key), inner) {
        (Some((field, name)), Value::Object(fields)) => {
            let mut member = Object::from_iter([(field.to_owned(), name.into())]);
            member.extend(fields);
            Value::from_iter([member])
        }
        (_, inner) => Value::from_iter([(key.clone(), inner)]),
    })
}
