//! What an agent's tool is about to do, or has just done.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::dialect::Dialect;
use crate::agent::payload::Payload;
use crate::agent::spec::{Moment, OneOrMore, ToolKind};
use crate::base::{fs, patch, shell};

/// Of those that one call brings memories and rules for.
const MOST_FILES: usize = 100;

/// Each file is absolute, with links and dots as the agent gave them.
pub enum Action {
    Shell(String),
    Read(PathBuf),
    Write { file: PathBuf, content: String },
    Edit { file: PathBuf, old: String, new: String },
}

#[derive(Debug, PartialEq)]
pub struct FileUse {
    /// Absolute, with links as the agent gave them.
    pub files: Vec<PathBuf>,
    pub is_edit: bool,
}

impl Action {
    /// Claude Code's name for the tool that does this.
    pub fn tool(&self) -> &'static str {
        match self {
            Action::Shell(_) => "Bash",
            Action::Read(_) => "Read",
            Action::Write { .. } => "Write",
            Action::Edit { .. } => "Edit",
        }
    }

    pub fn file(&self) -> Option<&Path> {
        match self {
            Action::Shell(_) => None,
            Action::Read(file) | Action::Write { file, .. } | Action::Edit { file, .. } => {
                Some(file)
            }
        }
    }
}

impl Dialect<'_> {
    /// A patch is one for each of its files, and any tool but these three is none.
    pub fn actions(&self, payload: &Payload) -> Vec<Action> {
        let tools = &self.hooks.tools;
        let Some(kind) = self.tool_kind(payload) else { return Vec::new() };
        let text = |sources| argument(payload, sources);
        let absolute = |name: &str| self.working_folder(payload).join(payload.path(name.trim()));
        let file = || text(&tools.file).map(|name| absolute(&name));
        match kind {
            ToolKind::Shell => Vec::from_iter(text(&tools.command).map(Action::Shell)),
            ToolKind::Read => Vec::from_iter(file().map(Action::Read)),
            ToolKind::Edit => {
                let is_emptied =
                    |source: &String| payload.value(source).is_some_and(|value| value == "");
                let content = if tools.content.list().iter().any(is_emptied) {
                    Some(String::new())
                } else {
                    text(&tools.content)
                };
                let mut actions = Vec::from_iter(file().map(|file| match content {
                    Some(content) => Action::Write { file, content },
                    None => {
                        let [old, new] = [&tools.old, &tools.new]
                            .map(|sources| text(sources).unwrap_or_default());
                        Action::Edit { file, old, new }
                    }
                }));
                for patch::Change { file, is_new, old, new } in
                    patch::changes(&text(&tools.patch).unwrap_or_default())
                {
                    let file = absolute(&file);
                    actions.push(if is_new {
                        Action::Write { file, content: new }
                    } else {
                        Action::Edit { file, old, new }
                    });
                }
                actions
            }
        }
    }

    /// `None` for a tool that works on no file.
    pub fn file_use(&self, payload: &Payload) -> Option<FileUse> {
        let actions = self.actions(payload);
        let files = match actions.first()? {
            Action::Shell(line) if self.hooks.tools.reads_by_shell => {
                files_named(line, self.working_folder(payload))
            }
            _ => actions
                .iter()
                .filter_map(Action::file)
                .take(MOST_FILES)
                .map(fs::without_dots)
                .collect(),
        };
        let is_edit = matches!(actions[0], Action::Write { .. } | Action::Edit { .. });
        if files.is_empty() { None } else { Some(FileUse { files, is_edit }) }
    }

    /// Where the model is now, which need not be where the session was started.
    pub fn current_folder(&self, payload: &Payload) -> PathBuf {
        let fields = [&OneOrMore::One("/cwd".into()), &self.hooks.payload.folder];
        fields.into_iter().flat_map(|field| payload.paths(field)).next().unwrap_or_default()
    }

    /// A tool may be told a folder of its own.
    pub fn working_folder(&self, payload: &Payload) -> PathBuf {
        let folder = self.current_folder(payload);
        match argument(payload, &self.hooks.tools.folder) {
            Some(own) => folder.join(payload.path(&own)),
            None => folder,
        }
    }

    /// An event that fires for one kind of tool needs no names.
    fn tool_kind(&self, payload: &Payload) -> Option<ToolKind> {
        let tools = &self.hooks.tools;
        match self.event.means {
            Moment::BeforeShell if tools.shell.is_empty() => Some(ToolKind::Shell),
            Moment::BeforeRead => Some(ToolKind::Read),
            Moment::BeforeEdit => Some(ToolKind::Edit),
            Moment::AfterTool if tools.edit.is_empty() => Some(ToolKind::Edit),
            Moment::BeforeShell | Moment::BeforeTool | Moment::AfterTool => {
                let name = payload.text(&self.hooks.payload.tool)?;
                ToolKind::ALL.into_iter().find(|kind| tools.names(*kind).contains(&name))
            }
            _ => None,
        }
    }
}

/// The words of a command line that name a file, as seen from the folder that its `cd`s lead to.
fn files_named(line: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let (mut files, mut follows_cd) = (Vec::new(), false);
    for word in shell::split(line).iter().take(MOST_FILES) {
        let path = fs::without_dots(&folder.join(word.trim_matches(['<', '>', '(', ')'])));
        if follows_cd {
            folder = path;
        } else if path.is_file() {
            files.push(path);
        }
        follows_cd = word.trim_start_matches('(') == "cd";
    }
    files
}

/// Some builds send a tool's arguments as JSON in a string.
fn argument(payload: &Payload, sources: &OneOrMore) -> Option<String> {
    let in_string = |source: &String| {
        let (parent, key) = source.rsplit_once('/')?;
        let arguments: Value =
            serde_json::from_str(&payload.text(&OneOrMore::One(parent.into()))?).ok()?;
        Some(arguments.get(key)?.as_str()?.to_owned())
    };
    payload.text(sources).or_else(|| sources.list().iter().find_map(in_string))
}
