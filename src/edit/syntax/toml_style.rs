//! Writing TOML 1.0 in the style of the file around it.

use serde_json::Value;

use super::node::{Node, Shape};
use crate::edit::{Object, Refusal, Result, lines};

pub struct TomlStyle {
    pub line_end: &'static str,
    /// What stands around `=`, after a comma and inside braces.
    pub space: &'static str,
}

impl TomlStyle {
    pub fn of(text: &[u8], chain: &[&Node]) -> TomlStyle {
        let tables = chain.iter().filter(|node| node.shape == Shape::Object);
        let example = tables.rev().find_map(|table| table.literals().last());
        let tight = example.is_some_and(|v| lines::before(text, v.start).ends_with(b"="));
        TomlStyle { line_end: lines::line_end(text), space: if tight { "" } else { " " } }
    }

    /// A table and those inside it, each under its own header, so that the user can add to them.
    /// What lies more than `levels` deep goes in braces, a line each.
    pub fn tables(
        &self,
        header: &[&String],
        fields: &Object,
        levels: usize,
    ) -> Result<Vec<String>> {
        let (mut body, mut blocks) = (String::new(), Vec::new());
        for (key, value) in fields {
            match value.as_object().filter(|inner| !inner.is_empty() && levels > 0) {
                Some(inner) => {
                    blocks.extend(self.tables(&[header, &[key]].concat(), inner, levels - 1)?)
                }
                None => body += &self.line(&[key], value)?,
            }
        }
        if !body.is_empty() || blocks.is_empty() {
            blocks.insert(0, format!("[{}]{}{body}", dotted_key(header), self.line_end));
        }
        Ok(blocks)
    }

    /// Each member under a `[[header]]`, with its own tables in braces.
    pub fn list_of_tables(&self, header: &[&String], members: &[Value]) -> Result<String> {
        let mut blocks = Vec::new();
        for fields in members.iter().filter_map(Value::as_object) {
            let body = fields.iter().map(|(key, value)| self.line(&[key], value));
            let body = body.collect::<Result<String, _>>()?;
            blocks.push(format!("[[{}]]{}{body}", dotted_key(header), self.line_end));
        }
        Ok(blocks.join(self.line_end))
    }

    pub fn line(&self, keys: &[&String], value: &Value) -> Result<String> {
        Ok(self.pair(keys, value)? + self.line_end)
    }

    /// Without keys, an element of an array.
    pub fn pair(&self, keys: &[&String], value: &Value) -> Result<String> {
        let (value, space) = (self.value(value)?, self.space);
        let key = dotted_key(keys);
        Ok(if keys.is_empty() { value } else { format!("{key}{space}={space}{value}") })
    }

    pub fn value(&self, value: &Value) -> Result<String> {
        let space = self.space;
        let join =
            |members: Result<Vec<String>, _>| members.map(|all| all.join(&format!(",{space}")));
        Ok(match value {
            Value::Null => return Err(Refusal::malformed("TOML has no null")),
            Value::String(string) => quote(string),
            Value::Array(list) => {
                format!("[{}]", join(list.iter().map(|v| self.value(v)).collect())?)
            }
            Value::Object(map) if map.is_empty() => "{}".to_owned(),
            Value::Object(map) => {
                let pairs = join(map.iter().map(|(key, v)| self.pair(&[key], v)).collect())?;
                format!("{{{space}{pairs}{space}}}")
            }
            Value::Bool(_) | Value::Number(_) => value.to_string(),
        })
    }
}

pub fn dotted_key(keys: &[&String]) -> String {
    let is_bare = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let spell = |key: &&String| {
        if !key.is_empty() && key.chars().all(is_bare) { (*key).clone() } else { quote(key) }
    };
    keys.iter().map(spell).collect::<Vec<_>>().join(".")
}

/// JSON's escapes are all TOML 1.0, which asks for one more.
fn quote(string: &str) -> String {
    Value::from(string).to_string().replace('\u{7f}', r"\u007f")
}
