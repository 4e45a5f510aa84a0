//! Checks that a spec declares for doctor.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A finding is raised if the value at `key` in `file` passes the one test that is given, or with
/// none, exists.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Check {
    /// The finding's id, such as `hooks.off`.
    pub id: String,
    /// Limits the check to one kind of install.
    pub only: Option<Only>,
    /// A relative path lies in the project. Of several files, strongest first, the first that has
    /// the key counts; `contains` looks in all. If left out, `setting_files`, or else the files of `[mcp]`.
    pub file: Option<OneOrMore>,
    /// `{root}` stands for the project's folder, and `{folder}` for that or the nearest folder above
    /// it that is there. A name with a `*` stands for the first that starts and ends so.
    #[serde(default)]
    pub key: Vec<String>,
    pub equals: Option<Value>,
    /// The value is a list with one of these. `{tool}` stands for any of the tools to allow.
    pub contains: Option<OneOrMore>,
    /// The value is a list without this. With `{tool}`, it lacks the first of the tools to allow.
    pub lacks: Option<String>,
    /// No file has the key.
    #[serde(default)]
    pub missing: bool,
    /// A test written in Rust.
    pub strategy: Option<Strategy>,
    /// A setting that makes the check pointless.
    pub unless: Option<Setting>,
    #[serde(default)]
    pub status: Status,
    /// A clause about the agent. `{file}` is where the value was found. The usual ids need none.
    pub message: Option<String>,
    /// The step that mends it. If left out, that is to undo the setting.
    pub fix: Option<String>,
}

impl Check {
    pub(super) fn new(id: &str, files: OneOrMore, key: Vec<String>) -> Check {
        Check { id: id.into(), file: Some(files), key, ..Check::default() }
    }

    pub fn files(&self) -> &[String] {
        self.file.as_ref().map_or(&[], OneOrMore::list)
    }

    pub(super) fn test_count(&self) -> usize {
        let Check { equals, contains, lacks, missing, strategy, .. } = self;
        let tests =
            [equals.is_some(), contains.is_some(), lacks.is_some(), *missing, strategy.is_some()];
        tests.into_iter().filter(|given| *given).count()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a string, or a list of them")]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub fn list(&self) -> &[String] {
        match self {
            OneOrMore::One(text) => std::slice::from_ref(text),
            OneOrMore::More(texts) => texts,
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Setting {
    pub file: String,
    pub key: Vec<String>,
    pub equals: Value,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Only {
    /// One with hooks.
    Hooks,
    Plugin,
    /// One that is no plugin.
    Plain,
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Ok,
    /// No fault, but a reason why doctor cannot tell yet.
    Skipped,
    #[default]
    Warning,
    Error,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Strategy {
    /// The table at `key` holds a SHA-256 of each trusted handler, by file, event and position. A
    /// handler without one raises the check; others are found to be changed or switched off.
    HandlerHash,
    /// The value holds the command of each trusted handler. A handler without one raises the check.
    HandlerCommand,
    /// The value is a server entry that runs something other than mnemo.
    OtherServer,
    /// The value is a table of events that holds handlers.
    HasHandlers,
    /// The value is a table of events, each of which replaces that of the hook file. It has an event
    /// that mnemo hooks, without mnemo's handler.
    HidesHooks,
    /// The file is in the project, and git ignores it. It needs no `key`.
    Ignored,
    /// The file is in the project and reached through a link, after `setup --project`. It needs no `key`.
    Linked,
}
