//! The specs that are compiled in.

use super::{AgentSpec, MNEMO, template};

pub struct BuiltIn {
    pub id: &'static str,
    pub source: &'static str,
    /// As JSON, which a test validates so that no run has to.
    pub whole: &'static str,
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
}

/// A package's name holds nothing that JSON would escape.
pub fn from_json(json: &str, package: &str) -> Option<AgentSpec> {
    serde_json::from_str(&template::fill(json, &[("name", package)])).ok()
}
