//! The formats of config files. Each reads a text into an outline, and spells what is spliced into it.

pub mod brackets;
mod json;
pub mod json5;
pub mod json_scan;
pub mod named;
pub mod node;
pub mod paths;
mod toml;
mod toml_style;
mod yaml;
pub mod yaml_scan;

use serde_json::Value;

use super::lines::Splice;
use super::{Format, Refusal, Result};
use node::Node;
use paths::PathSet;

pub fn of(format: Format) -> Result<&'static dyn Syntax> {
    match format {
        Format::Json => Ok(&json::Json),
        Format::Toml => Ok(&toml::Toml),
        Format::Yaml => Ok(&yaml::Yaml),
        Format::Text => Err(Refusal::wrong_format()),
    }
}

/// The node in question, as the last of a chain that runs from the text's root.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub text: &'a [u8],
    pub chain: &'a [&'a Node],
}

/// What differs between the formats.
pub trait Syntax {
    /// The outline must be complete along, at and below the paths of `scope`.
    fn outline(&self, text: &str, scope: &PathSet) -> Result<Node>;
    /// Why a text that can be read must not be edited.
    fn obstacle(&self, _text: &str) -> Option<Refusal> {
        None
    }
    fn scalar(&self, raw: &[u8]) -> Value;
    /// Spells a value that is to take the node's place.
    fn render(&self, site: Site, value: &Value) -> Result<String>;
    /// Adds a value under nested new `keys`, or to a list under none.
    fn insert(&self, site: Site, keys: &[String], value: &Value) -> Result<Insertion>;
    /// Removes a node that is in one piece.
    fn remove(&self, site: Site) -> Result<Vec<Splice>>;
    /// Undoes what `Insertion::blank` stands for, if the container is empty again.
    fn restore_blank(&self, text: &[u8], node: &Node, blank: &str) -> Option<Splice>;
}

pub struct Insertion {
    /// In the order of the file.
    pub splices: Vec<Splice>,
    /// What the container held, if it had to be opened up for its first member.
    pub blank: Option<String>,
    /// It says itself where it belongs, as a TOML table does.
    pub has_header: bool,
}

impl Insertion {
    pub fn opening(splices: Vec<Splice>, blank: String) -> Insertion {
        Insertion { blank: Some(blank), ..splices.into() }
    }

    /// The one place where it adds text, if it does nothing else. More can then be added there.
    pub fn point(&self) -> Option<usize> {
        let at = self.splices.first()?.span.start;
        let only_adds =
            self.blank.is_none() && self.splices.iter().all(|splice| splice.span == (at..at));
        if only_adds { Some(at) } else { None }
    }
}

impl From<Vec<Splice>> for Insertion {
    fn from(splices: Vec<Splice>) -> Insertion {
        Insertion { splices, blank: None, has_header: false }
    }
}

pub fn check_size(text: &[u8], max_bytes: usize) -> Result<()> {
    if text.len() > max_bytes {
        return Err(Refusal::malformed(format!("it is larger than {} MB", max_bytes >> 20)));
    }
    Ok(())
}
