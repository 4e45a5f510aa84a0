//! An agent's own tools, as its hooks are told of them.

use serde::Deserialize;

use super::OneOrMore;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolKind {
    Shell,
    Read,
    Edit,
}

impl ToolKind {
    pub const ALL: [ToolKind; 3] = [ToolKind::Shell, ToolKind::Read, ToolKind::Edit];
}

/// The defaults for the pointers are Claude Code's.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AgentTools {
    /// The names of the tools that run a command. Leave them out if the event fires for no others.
    pub shell: Vec<String>,
    /// The same for the tools that write a file.
    pub edit: Vec<String>,
    /// The tools that read one.
    pub read: Vec<String>,
    /// It has no such tool, so the files that a shell command names count as read.
    pub reads_by_shell: bool,
    /// Where the payload has the command.
    pub command: OneOrMore,
    /// Where it has the file.
    pub file: OneOrMore,
    /// Where it has the folder for a command, if the model can choose one.
    pub folder: OneOrMore,
    /// Where it has a file's whole new text.
    pub content: OneOrMore,
    /// Where it has the text that an edit replaces.
    pub old: OneOrMore,
    /// Where it has the text that takes its place.
    pub new: OneOrMore,
    /// Where it has a patch that names its files on lines such as `*** Update File: a.rs`.
    pub patch: OneOrMore,
    /// A handler, or its group, takes a `matcher`: the names joined by `|`.
    pub has_matcher: bool,
}

impl AgentTools {
    pub fn names(&self, kind: ToolKind) -> &[String] {
        match kind {
            ToolKind::Shell => &self.shell,
            ToolKind::Read => &self.read,
            ToolKind::Edit => &self.edit,
        }
    }
}

impl Default for AgentTools {
    fn default() -> AgentTools {
        AgentTools {
            shell: Vec::new(),
            edit: Vec::new(),
            read: Vec::new(),
            reads_by_shell: false,
            command: OneOrMore::One("/tool_input/command".into()),
            file: OneOrMore::One("/tool_input/file_path".into()),
            folder: OneOrMore::More(Vec::new()),
            content: OneOrMore::One("/tool_input/content".into()),
            old: OneOrMore::One("/tool_input/old_string".into()),
            new: OneOrMore::One("/tool_input/new_string".into()),
            patch: OneOrMore::More(Vec::new()),
            has_matcher: true,
        }
    }
}
