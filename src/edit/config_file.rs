//! Looking into an agent's config file.

use std::path::Path;

use serde_json::Value;

use crate::base::fs;
use crate::base::refusal::Refusal;
use crate::edit::{self, Format};

/// The largest file of an agent's that is read.
pub const FILE_LIMIT: u64 = 64 * fs::MB;

pub fn format_of(path: &Path) -> Format {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("toml") => Format::Toml,
        Some("yaml" | "yml") => Format::Yaml,
        _ => Format::Json,
    }
}

/// What these keys lead to in a file that has been read, or null.
pub fn value_at<'v>(config: &'v Value, key: &[String]) -> &'v Value {
    key.iter().fold(config, |value, name| &value[name])
}

/// The value at a key. A file that cannot be read has none, and a plan says why. That is also where
/// JSON5 is refused for an agent that does not take it.
pub fn value_in(path: &Path, key: &[String]) -> Option<Value> {
    read_value(path, key).ok()?
}

pub fn read_value(path: &Path, key: &[String]) -> Result<Option<Value>, Refusal> {
    let (format, Some(bytes)) = (format_of(path), fs::read(path, FILE_LIMIT)?) else {
        return Ok(None);
    };
    edit::get(format, &bytes, key).or_else(|refusal| match format {
        Format::Json => edit::get(format, &edit::json5_as_json(&bytes), key).or(Err(refusal)),
        _ => Err(refusal),
    })
}
