//! The specs that are compiled in.

use serde::de::DeserializeOwned;

use super::{AgentSpec, Hooks, MNEMO, template};

pub struct BuiltIn {
    pub id: &'static str,
    pub source: &'static str,
    /// As JSON, which a test validates so that no run has to.
    pub whole: &'static str,
    /// The same, as it reads a repository.
    pub in_repository: &'static str,
    /// Only what a hook needs.
    pub dialect: &'static str,
}

pub const BUILT_IN: &[BuiltIn] = include!(concat!(env!("OUT_DIR"), "/specs.rs"));

impl BuiltIn {
    pub fn find(id: &str) -> Option<&'static BuiltIn> {
        BUILT_IN.iter().find(|spec| spec.id == id)
    }

    pub fn spec(&self) -> Option<AgentSpec> {
        let (source, expanded) = (self.source.into(), self.whole.into());
        Some(AgentSpec { source, expanded, ..from_json(self.whole, MNEMO)? })
    }

    /// With only the id, the name and `[hooks]`.
    pub fn dialect(&self) -> Option<Box<AgentSpec>> {
        #[derive(serde::Deserialize)]
        struct Dialect {
            name: String,
            hooks: Option<Hooks>,
        }
        let Dialect { name, hooks } = from_json(self.dialect, MNEMO)?;
        Some(Box::new(AgentSpec { id: self.id.into(), name, hooks, ..AgentSpec::default() }))
    }
}

/// A package's name holds nothing that JSON would escape.
pub fn from_json<T: DeserializeOwned>(json: &str, package: &str) -> Option<T> {
    serde_json::from_str(&template::fill(json, &[("name", package)])).ok()
}
