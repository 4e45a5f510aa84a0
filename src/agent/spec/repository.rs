//! An agent as it reads a repository. That is a spec too, so the same code serves both scopes.

use serde::Deserialize;
use serde_json::Value;

use super::built_in::BuiltIn;
use super::{AgentSpec, MNEMO, overlay, template};

/// The tables of a spec that `[repository]` may change.
pub const TABLES: [&str; 10] = [
    "files",
    "mcp",
    "hooks",
    "instructions",
    "skill",
    "commands",
    "subagents",
    "deny",
    "counted",
    "consent",
];

/// What the agent asks of the user before it takes some of a repository's files.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Consent {
    /// The kinds of part that it holds back, such as `server`.
    pub kinds: Vec<String>,
    /// What the user must do.
    pub step: String,
    /// Where the agent notes that this is done. `{root}` in the key is the checkout.
    pub given: Option<Given>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Given {
    pub file: String,
    pub key: Vec<String>,
    pub equals: Value,
}

/// A list in a project's config that makes the agent read further instruction files.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct InstructionList {
    pub file: String,
    pub key: Vec<String>,
    /// The user's own config, which counts if the project's has no such list.
    pub user_file: Option<String>,
    /// It holds paths of files that are always read, and not names that join `project.reads`.
    #[serde(default)]
    pub has_paths: bool,
}

impl AgentSpec {
    /// With `[repository]` laid over it. Only its relative paths count.
    pub fn in_repository(&self) -> &AgentSpec {
        self.in_repository.get_or_init(|| {
            // A spec is checked for this when it is read.
            Box::new(self.with_repository().unwrap_or_else(|_| self.clone()))
        })
    }

    pub(super) fn with_repository(&self) -> Result<AgentSpec, serde_json::Error> {
        let expanded = match BuiltIn::find(&self.id).filter(|own| own.whole == self.expanded) {
            Some(built_in) => built_in.in_repository.into(),
            None => overlay::in_repository(serde_json::from_str(&self.expanded)?).to_string(),
        };
        let spec = serde_json::from_str(&template::fill(&expanded, &[("name", MNEMO)]))?;
        Ok(AgentSpec { expanded, ..spec })
    }
}
