//! A tool's arguments, read leniently: models quote numbers and send lists for strings. Unknown
//! ones are never looked at.

use anyhow::{Context, Result};
use serde_json::{Map, Value};

use crate::base::problem::Problem;
use crate::memory::MemoryId;

pub struct ToolArguments(pub Map<String, Value>);

impl ToolArguments {
    /// An empty string counts as missing, since some models fill in every field.
    pub fn text(&self, name: &str) -> Result<Option<String>> {
        let text = match self.0.get(name) {
            None | Some(Value::Null) => return Ok(None),
            Some(value) => as_text(value).with_context(|| wrong_type(name, "a string"))?,
        };
        Ok(Some(text).filter(|text| !text.trim().is_empty()))
    }

    pub fn required(&self, name: &str) -> Result<String> {
        self.text(name)?
            .with_context(|| Problem::new(format!("`{name}` is missing or empty"), "pass it"))
    }

    /// A list, a string that holds one in JSON, or any other string.
    pub fn list(&self, name: &str) -> Result<Option<Vec<String>>> {
        let items: Vec<Value> = match self.0.get(name) {
            Some(Value::Array(items)) => items.clone(),
            _ => match self.text(name)? {
                Some(text) => serde_json::from_str(&text).unwrap_or(vec![text.into()]),
                None => return Ok(None),
            },
        };
        let texts: Option<_> = items.iter().map(as_text).collect();
        texts.with_context(|| wrong_type(name, "a comma-separated string")).map(Some)
    }

    pub fn number(&self, name: &str) -> Result<Option<u32>> {
        let parse =
            |text: String| text.trim().trim_start_matches('#').trim_end_matches(".0").parse();
        let number = self.text(name).ok().and_then(|text| text.map(parse).transpose().ok());
        number.with_context(|| wrong_type(name, "a whole number"))
    }

    pub fn id(&self) -> Result<MemoryId> {
        let missing = Problem::new("`id` is missing", "pass a memory's number");
        Ok(MemoryId(self.number("id")?.context(missing)?.into()))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|value| *value == true || value == "true")
    }
}

fn wrong_type(name: &str, wanted: &str) -> Problem {
    Problem::new(format!("`{name}` has the wrong type"), format!("pass {wanted}"))
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}
