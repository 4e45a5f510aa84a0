//! Where an agent keeps its past, which `mnemo import --from-agents` reads.

use serde::Deserialize;

use super::{Object, OneOrMore, Rows, When};

/// The agent's record of its sessions, as rows of JSON in files or in a database.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Transcripts {
    /// A file in `agent-specs/dialects/` that this table builds on.
    #[allow(dead_code, reason = "read before the spec has a type")]
    pub dialect: Option<String>,
    /// Patterns with `*` and `**`. `{slug}` is a folder's path with dashes for its other signs.
    pub files: Vec<String>,
    /// Makes the files SQLite databases.
    pub queries: Option<Queries>,
    /// For the tables of an earlier release. A session that both find is read by `queries`.
    pub earlier_queries: Option<Queries>,
    /// In a file that ends in `.json`, the list of its rows.
    pub list: Option<String>,
    /// The session's id, as hooks are told it. Without it, the file's name is.
    pub session: Option<OneOrMore>,
    /// The folder that the session began in, or the SHA-256 of its path. The first one counts.
    pub folder: Option<OneOrMore>,
    /// A file in a folder above, which holds that path and goes before `folder`.
    pub folder_file: Option<String>,
    pub branch: Option<OneOrMore>,
    /// The address of the repository's `origin`, in the row that has the folder.
    pub origin: Option<OneOrMore>,
    /// The commit that was checked out, in that row too.
    pub commit: Option<OneOrMore>,
    /// As RFC 3339, or in seconds or milliseconds. Without it, the file's date counts.
    pub time: Option<OneOrMore>,
    /// Rows to pass over. If the row that names the folder is one, so is the whole session.
    pub skip: Option<When>,
    /// The user's rows, beside those of `[hooks.transcript]`.
    pub user: Option<Rows>,
    /// The model's rows, beside those of `[hooks.transcript]`.
    pub assistant: Option<Rows>,
    /// The rows that record what a hook gave the model. Doctor looks for mnemo's block there.
    pub injected: Option<When>,
    /// What the user said within a turn: in a refusal, an answer or a queued message.
    pub interjections: Vec<Rows>,
    /// The plans that the model put forward outside its replies.
    pub plans: Vec<Rows>,
    /// Of the rows that have the same value here, the last one counts.
    pub row_id: Option<OneOrMore>,
    /// Holds the id of a row that is taken back, with all that follow it.
    pub rewind: Option<OneOrMore>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Queries {
    /// Selects each session's id and folder.
    pub sessions: String,
    /// Selects the rows of the session `?1` in order, each as one JSON text.
    pub rows: String,
    /// One of these selects a row if the session `?1` ran in no repository that had a commit.
    #[serde(default)]
    pub outside_git: Vec<String>,
}

/// The Markdown files in which the agent keeps a memory of its own.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct MemoryFiles {
    /// Patterns, as in `[transcripts]`. A relative one lies in the project.
    pub files: Vec<String>,
    /// A file in a folder above, which holds the path of the project that they are about.
    pub folder_file: Option<String>,
    /// For a file that holds the memory of all projects.
    pub blocks: Option<Blocks>,
    /// A setting in `setting_files` that names another folder for them.
    pub moved_by: Option<String>,
    /// What the agent loads of them unasked, and so need not be told.
    pub loaded: Option<Loaded>,
    /// Settings in `setting_files` with which the agent no longer loads them.
    pub disabled_by: Object,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Blocks {
    /// Starts the first line of each memory, and is followed by its title.
    pub heading: String,
    /// The text before the path of the project that it is about.
    pub folder_after: String,
    /// How the headings and the lines start that are bookkeeping.
    #[serde(default)]
    pub skip: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Loaded {
    /// The file's name.
    pub file: String,
    /// It stops at whichever of these comes first.
    pub lines: Option<usize>,
    pub bytes: Option<usize>,
}
