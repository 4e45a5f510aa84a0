//! Where an agent keeps its own deny rules. The description serves for reading them and for writing.

use serde::Deserialize;

/// Only for an agent in which a denial wins over whatever else the user has.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct DenyRules {
    /// A config file with a list at `key`, or else a file of one rule's own, with one of `blocks` for each command.
    pub file: String,
    pub key: Option<Vec<String>>,
    /// The rule for a command that begins with some words: as they are in `{words}`, or in JSON as a `{line}` or
    /// a `{list}`, with the `{reason}` in JSON too.
    pub shell: Option<String>,
    /// The list's rule against reading a `{path}`.
    pub read: Option<String>,
    /// The same against writing.
    pub edit: Option<String>,
    /// How the user's own files beside `file` are read.
    pub blocks: Option<RuleBlocks>,
    /// Its rules are passed on, but none is written.
    #[serde(default)]
    pub read_only: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct RuleBlocks {
    /// What each rule begins with.
    pub start: String,
    /// The value of `decision` in one that denies.
    pub decision: String,
    /// The field with the command's words.
    pub words: String,
}
