//! How the hooks that were written for an agent are run in the others, if they differ from Claude Code's.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Object, OneOrMore};

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Contract {
    /// The variable that names the project.
    pub variable: String,
    /// The folder in which the user's own hooks start, if not the project.
    pub starts_in: Option<String>,
    /// The handler's field that makes a failure deny.
    pub fails_closed: Option<String>,
    /// Its names for Claude Code's tools, where they differ.
    #[serde(default)]
    pub tools: BTreeMap<String, String>,
    /// More fields for every input. A text that begins with `/` points into mnemo's own input.
    #[serde(default)]
    pub input: Object,
    /// Where an answer says what Claude Code's says elsewhere.
    #[serde(default)]
    pub answer: AnswerFields,
    /// By its own name for each.
    pub events: BTreeMap<String, ContractEvent>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AnswerFields {
    /// `deny` or `ask`.
    pub decision: Option<String>,
    /// The first that is there counts.
    pub reason: Option<OneOrMore>,
    /// Text for the model.
    pub context: Option<String>,
    /// A text that makes the model go on at the end of a turn.
    pub goes_on: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ContractEvent {
    /// One of the events of `addons.toml`.
    pub on: String,
    /// It is about commands alone, and a matcher is held against the command.
    #[serde(default)]
    pub matches_commands: bool,
    /// As the contract's own `input`.
    #[serde(default)]
    pub input: Object,
}
