//! What an agent's tool is about to run, or has just read or written.

use std::path::{Component, PathBuf};

use serde_json::Value;

use super::dialect::Dialect;
use crate::agent::payload::Payload;
use crate::agent::spec::OneOrMore;
use crate::base::shell;

const MOST_FILES: usize = 100;
const PATCH_HEADINGS: [&str; 4] =
    ["*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "];

#[derive(Debug, PartialEq)]
pub struct FileUse {
    /// Absolute, with links as the agent gave them.
    pub files: Vec<PathBuf>,
    pub is_edit: bool,
}

impl Dialect<'_> {
    /// `None` for any tool but the shell.
    pub fn shell_command(&self, payload: &Payload) -> Option<String> {
        let tools = &self.hooks.tools;
        if self.is_one_of(payload, &tools.shell) { argument(payload, &tools.command) } else { None }
    }

    /// `None` for a tool that works on no file.
    pub fn file_use(&self, payload: &Payload) -> Option<FileUse> {
        let tools = &self.hooks.tools;
        let is_edit = self.is_one_of(payload, &tools.edit);
        // The model's folder may be below the project's.
        let folders = [&OneOrMore::One("/cwd".into()), &self.hooks.payload.folder];
        let folder =
            || folders.iter().flat_map(|field| payload.paths(field)).next().unwrap_or_default();
        let files = if is_edit || (!tools.read.is_empty() && self.is_one_of(payload, &tools.read)) {
            let patch = argument(payload, &tools.patch).unwrap_or_default();
            let file_in =
                |line| PATCH_HEADINGS.iter().find_map(|start| str::strip_prefix(line, start));
            let (file, folder) = (argument(payload, &tools.file), folder());
            let named = file.as_deref().into_iter().chain(patch.lines().filter_map(file_in));
            let absolute = |name: &str| without_dots(folder.join(payload.path(name.trim())));
            named.take(MOST_FILES).map(absolute).collect()
        } else if tools.reads_by_shell {
            files_named(&self.shell_command(payload)?, folder())
        } else {
            Vec::new()
        };
        if files.is_empty() { None } else { Some(FileUse { files, is_edit }) }
    }

    /// An event that fires for one kind of tool needs no names.
    fn is_one_of(&self, payload: &Payload, names: &[String]) -> bool {
        names.is_empty()
            || payload.text(&self.hooks.payload.tool).is_some_and(|tool| names.contains(&tool))
    }
}

/// The words of a command line that name a file, as seen from the folder that its `cd`s lead to.
fn files_named(line: &str, mut folder: PathBuf) -> Vec<PathBuf> {
    let (mut files, mut follows_cd) = (Vec::new(), false);
    for word in shell::split(line).iter().take(MOST_FILES) {
        let path = without_dots(folder.join(word.trim_matches(['<', '>', '(', ')'])));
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

fn without_dots(path: PathBuf) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}
