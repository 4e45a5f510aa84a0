//! The `.mnemo` file. It may come from anywhere, so it is only ever read as data.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use super::ProjectId;
use crate::base::{fs, text};

pub const MARKER: &str = ".mnemo";
const VERSION: u32 = 1;
const SIZE_LIMIT: u64 = 64 * 1024;
/// The Go mnemo's namespace, so that both give a folder the same id.
const NAMESPACE: Uuid = uuid::uuid!("6f3e4b2a-1c5d-4e7f-8a9b-0c1d2e3f4a5b");

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Marker {
    #[serde(default = "first_version")]
    version: u32,
    #[serde(default)]
    pub id: ProjectId,
    #[serde(default, deserialize_with = "list_or_null")]
    pub agents: Vec<String>,
    /// `init --no-project-rules`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub no_rules: bool,
    /// `init --private`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
    /// The agents whose projection file is kept fresh.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projections: Vec<String>,
    /// The `per_project` add-ons that the project asks for. The folder record has those that run.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub addons: Vec<String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

fn add(ids: &mut Vec<String>, id: &str) {
    if !ids.iter().any(|known| known == id) {
        ids.push(id.into());
    }
}

fn first_version() -> u32 {
    1
}

/// Go writes an empty list as `null`.
fn list_or_null<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(source).map(Option::unwrap_or_default)
}

impl Marker {
    pub const ID_RULE: &str = "1 to 128 letters, digits, dots, dashes or underscores";

    pub fn new(id: String) -> Marker {
        Marker { version: VERSION, id: id.into(), ..Marker::default() }
    }

    pub fn add_agent(&mut self, id: &str) {
        add(&mut self.agents, id);
    }

    pub fn add_addon(&mut self, name: &str) {
        add(&mut self.addons, name);
    }

    pub fn add_projection(&mut self, id: &str) {
        add(&mut self.projections, id);
    }

    pub fn derived_id(root: &Path) -> String {
        Uuid::new_v5(&NAMESPACE, root.as_os_str().as_encoded_bytes()).to_string()
    }

    pub fn is_valid_id(id: &str) -> bool {
        (1..=128).contains(&id.len())
            && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    }

    /// The error is the cause, as a clause.
    pub fn read(path: &Path) -> Result<Option<Marker>, String> {
        match Marker::read_even_blank(path)? {
            Some(marker) if marker.id.is_empty() => Err("it is empty or has no id".into()),
            other => Ok(other),
        }
    }

    /// One that is empty or has no id holds nothing to lose, so `init` can complete it.
    pub(super) fn read_even_blank(path: &Path) -> Result<Option<Marker>, String> {
        if path.is_symlink() {
            return Err("it is a link, not a plain file".into());
        }
        let bytes = fs::read(path, SIZE_LIMIT).map_err(|error| error.to_string())?;
        bytes.as_deref().map(Marker::parse).transpose()
    }

    fn parse(bytes: &[u8]) -> Result<Marker, String> {
        let bytes = text::without_bom(bytes).trim_ascii();
        if bytes.is_empty() {
            return Ok(Marker::new(String::new()));
        }
        let marker: Marker =
            serde_json::from_slice(bytes).map_err(|error| format!("it is malformed ({error})"))?;
        if marker.version > VERSION {
            Err(format!("its version, {}, needs a newer mnemo", marker.version))
        } else if !marker.id.is_empty() && !Marker::is_valid_id(&marker.id) {
            Err(format!("its id is not {}", Marker::ID_RULE))
        } else {
            Ok(marker)
        }
    }

    pub fn render(&self) -> String {
        let value = serde_json::json!(self);
        // Indenting a great many unknown keys could make it too large to count.
        let indented = format!("{value:#}\n");
        if indented.len() as u64 <= SIZE_LIMIT { indented } else { format!("{value}\n") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SAMPLE: &[u8] =
        br#"{"version":1,"id":"a-1","agents":["x"],"private":true,"z":[{"\u00e9":-10.5},null]}"#;

    #[test]
    fn any_one_byte_change_is_refused_or_reads_back() {
        for (at, length) in (0..SAMPLE.len()).flat_map(|at| [(at, 0), (at, 1)]) {
            for byte in (0..=255).map(Some).chain([None]) {
                let mut bytes = SAMPLE.to_vec();
                bytes.splice(at..at + length, byte);
                if let Ok(marker) = Marker::parse(&bytes) {
                    assert!(marker.id.is_empty() || Marker::is_valid_id(&marker.id));
                    assert_eq!(Marker::parse(marker.render().as_bytes()), Ok(marker));
                }
            }
        }
    }

    #[test]
    fn a_marker_that_counts_still_does_once_it_is_written_again() {
        let text = format!(r#"{{"id": "a", "z": [{}0]}}"#, "0,".repeat(20_000));
        assert!(Marker::parse(text.as_bytes()).unwrap().render().len() as u64 <= SIZE_LIMIT);
    }
}
