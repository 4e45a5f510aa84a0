//! A deny rule: commands that no agent may run, and files that none may read or change.

mod files;
mod matching;
mod native;

use std::sync::Arc;

use clap::{Args, FromArgMatches};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::hook;
use crate::agent::spec::{Hooks, ToolKind};
use crate::base::problem::Problem;
use crate::base::{globs, shell};
use crate::package::part::{Body, Kind, Placement};
use crate::package::placing::{Piece, Surface, Target};
use crate::package::served::Served;
use crate::package::table::Table;

pub use files::{FileAccess, accesses};

/// Of each of a rule's lists.
const MOST_ENTRIES: usize = 500;

pub static DENY: Kind = Kind {
    noun: "deny",
    label: "deny rule",
    heading: "deny",
    surface: Surface::Kind("deny"),
    spec_tables: &["deny"],
    arguments: Arguments::augment_args,
    declare: |env, matches| {
        let Arguments { name, shell, read, edit, reason } = Arguments::from_arg_matches(matches)?;
        // The user's shell has put the home folder in the place of `~`.
        let portable = |pattern: String| {
            if pattern.starts_with(&*env.home.to_string_lossy()) {
                env.portable(pattern.as_ref())
            } else {
                pattern
            }
        };
        let [read, edit] = [read, edit].map(|list| Vec::from_iter(list.into_iter().map(portable)));
        Ok((name, json!({ "shell": shell, "read": read, "edit": edit, "reason": reason })))
    },
    read,
    find: native::find,
};

/// Commands that no agent may run, and files that none may read or change
#[derive(Args)]
#[command(after_help = "Example:\n  mnemo add deny careful --shell 'git push --force' --read .env")]
struct Arguments {
    /// What a denial will call it
    name: String,
    /// A command that begins so; its options may stand anywhere
    #[arg(long, value_name = "WORDS")]
    shell: Vec<String>,
    /// Files that may not be read, as in .gitignore
    #[arg(long, value_name = "GLOB")]
    read: Vec<String>,
    /// Files that may not be changed
    #[arg(long, value_name = "GLOB")]
    edit: Vec<String>,
    /// What the model is told
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

#[derive(Default, Deserialize, Serialize)]
pub struct DenyRule {
    /// The words with which each command begins.
    shell: Vec<Vec<String>>,
    /// Whole commands, in which `*` stands for anything.
    whole: Vec<String>,
    read: Vec<String>,
    edit: Vec<String>,
    pub reason: String,
}

fn read(_: &str, table: &Table) -> Result<Arc<dyn Body>, Problem> {
    table.allow_only("deny rule", &["shell", "whole", "read", "edit", "reason", "agents"])?;
    let list = |key: &str| {
        let list = table.list(key)?.unwrap_or_default();
        if list.len() > MOST_ENTRIES || list.iter().any(|entry| entry.trim().is_empty()) {
            let cause = format!("`{key}` has an empty entry, or more than {MOST_ENTRIES}");
            return Err(table.fault(key, &cause, "take some out"));
        }
        Ok(list)
    };
    let patterns = |key: &str| match list(key)? {
        patterns if patterns.iter().all(|pattern| globs::is_valid(pattern)) => Ok(patterns),
        _ => Err(table.fault(
            key,
            &format!("`{key}` has a pattern that can match nothing"),
            "write it as in .gitignore",
        )),
    };
    let shell = Vec::from_iter(list("shell")?.iter().map(|line| shell::split(line)));
    let is_operator =
        |word: &String| word.is_empty() || word.starts_with([';', '&', '|', '<', '>']);
    if shell.iter().any(|words| words.is_empty() || words.iter().any(is_operator)) {
        let hint =
            "give the words of one command, since each command of a line is checked by itself";
        return Err(table.fault("shell", "`shell` has a pipe, a list or a redirection", hint));
    }
    let (whole, read, edit) = (list("whole")?, patterns("read")?, patterns("edit")?);
    if shell.is_empty() && whole.is_empty() && read.is_empty() && edit.is_empty() {
        return Err(table.fault(
            "",
            "the rule denies nothing",
            "give it `shell`, `read` or `edit`",
        ));
    }
    Ok(Arc::new(DenyRule {
        shell,
        whole,
        read,
        edit,
        reason: table.text("reason")?.unwrap_or_default(),
    }))
}

impl DenyRule {
    /// What has mnemo's hook enforce it.
    fn served<'a>(&self, target: &Target<'a>) -> Result<(&'a Hooks, Vec<Piece>), Problem> {
        let hooks = hook::serving(target)?;
        if !hooks.sees_before(ToolKind::Shell) {
            return Err(Problem::new("it has no hook before a tool that mnemo knows", ""));
        }
        Ok((hooks, Served::pieces(target.env, target.agent.hook_id(), ["deny", target.name], self)))
    }
}

impl Body for DenyRule {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        // A project's own rules vanish in subfolders, so they are only for those who lack mnemo.
        let is_private = target.is_in_repository() && !target.env.is_sharing();
        let mut pieces = if is_private { Vec::new() } else { native::pieces(self, target) };
        let hooks = match self.served(target) {
            Ok((hooks, served)) => {
                pieces.extend(served);
                hooks
            }
            Err(problem) if pieces.is_empty() => return Err(problem),
            Err(_) => {
                return Ok(Placement {
                    pieces,
                    losses: vec!["mnemo's hook, which catches what its own rules miss".into()],
                });
            }
        };
        let mut losses = Vec::new();
        if !self.read.is_empty()
            && !hooks.sees_before(ToolKind::Read)
            && !hooks.tools.reads_by_shell
        {
            losses.push("a hold on its tool for reading".into());
        }
        if !self.edit.is_empty() && !hooks.sees_before(ToolKind::Edit) {
            losses.push("a hold on its tools for editing".into());
        }
        Ok(Placement { pieces, losses })
    }

    /// An agent's own rules miss some spellings of a command.
    fn beside_original(&self, target: &Target) -> Vec<Piece> {
        // Where the hook cannot be had, the original is all there is.
        self.served(target).map(|(_, pieces)| pieces).unwrap_or_default()
    }

    fn content(&self) -> String {
        json!([self.shell, self.whole, self.read, self.edit]).to_string()
    }
}
