//! One agent in one scope, as the part that is being placed sees it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::{Choices, Content, Piece, Seen, Surface};
use crate::agent::command::{Invocation, Job};
use crate::agent::spec::{AgentSpec, Hooks, Mcp, Paths};
use crate::base::env::{Env, Os, Overrides};
use crate::base::problem::Problem;
use crate::base::shell::Shell;
use crate::edit::Item;

/// Where a part comes from.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// It is part of mnemo's own wiring.
    BuiltIn,
    /// The user declared it in `addons.toml`.
    Declared,
    /// The user set it up in an agent that is followed, in this file or folder.
    Followed { agent: String, place: PathBuf },
}

impl Origin {
    pub fn is_followed(&self) -> bool {
        self.agent().is_some()
    }

    pub fn agent(&self) -> Option<&str> {
        if let Origin::Followed { agent, .. } = self { Some(agent) } else { None }
    }

    pub fn place(&self) -> Option<PathBuf> {
        if let Origin::Followed { place, .. } = self { Some(place.clone()) } else { None }
    }
}

#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub env: &'a Env,
    /// With the part's name in the place of `{name}`.
    pub spec: &'a AgentSpec,
    /// The whole spec, as mnemo's own parts see it.
    pub agent: &'a AgentSpec,
    pub name: &'a str,
    pub origin: &'a Origin,
    /// The checkout, in project scope.
    pub project: Option<&'a Path>,
    pub choices: &'a Choices,
    pub seen: &'a Seen,
    /// The user allows this part to lose a limit.
    pub may_weaken: bool,
    /// The real files of this kind that the agent reads without mnemo.
    pub loaded: &'a HashSet<PathBuf>,
    /// The instruction files in which other agents get this part.
    pub sections: &'a [PathBuf],
    /// The names of the skills among the user's parts.
    pub skill_names: &'a BTreeSet<String>,
}

impl<'a> Target<'a> {
    /// For a surface that the agent lacks. That is news only about an add-on.
    pub fn cannot<T: Default>(&self, cause: &str) -> Result<T, Problem> {
        if *self.origin == Origin::BuiltIn {
            Ok(T::default())
        } else {
            Err(Problem::new(cause, ""))
        }
    }

    /// For a limit that the agent cannot keep: the loss if the user allows it, and otherwise an error.
    pub fn weakened(&self, cause: &str, loss: &str) -> Result<Vec<String>, Problem> {
        if self.may_weaken {
            return Ok(vec![loss.into()]);
        }
        Err(Problem::new(
            cause,
            "to pass it on all the same, list it under `weaken` in addons.toml",
        ))
    }

    /// A skill's link or copy.
    pub fn folder_piece(&self, path: PathBuf, content: Content) -> Piece {
        Piece {
            is_relative: self.choices.is_portable(),
            ..Piece::with(path, Surface::Skill, content)
        }
    }

    pub fn path(&self, file: &str) -> Option<PathBuf> {
        Paths::new(self.env, self.spec).resolve_in(self.project, file)
    }

    /// Of a surface's two files, the one for this scope.
    pub fn scoped<'f>(&self, user: &'f str, project: &'f Option<String>) -> Option<&'f str> {
        if self.project.is_some() { project.as_deref() } else { Some(user) }
    }

    /// The file that the agent really reads for this key, where the spec names `file`.
    pub fn config_path(&self, file: &str, key: &[String]) -> Option<PathBuf> {
        let has_key = |path: &Path| self.seen.has_key(path, key);
        Paths::new(self.env, self.spec).config_file_by(self.project, file, has_key)
    }

    pub fn has_key(&self, file: &str, key: &[String]) -> bool {
        self.config_path(file, key).is_some_and(|path| self.seen.has_key(&path, key))
    }

    /// An item of a config file.
    pub fn config_piece(&self, surface: Surface, file: &str, item: Item) -> Option<Piece> {
        let path = self.config_path(file, item.path().unwrap_or_default())?;
        let (piece, traits) = (Piece::new(path, surface, item), self.spec.traits(file));
        let lock_folder = traits.lock_folder;
        Some(Piece { lock_folder, traits: Some(traits), ..piece.inside(self.project) })
    }

    pub fn text_piece(&self, surface: Surface, file: &str, item: Item) -> Option<Piece> {
        Some(Piece::new(self.path(file)?, surface, item).inside(self.project))
    }

    /// The spec's name for the file of servers, and the key that they have there.
    pub fn server_table(&self) -> Option<(&'a Mcp, &'a str, &'a [String])> {
        let mcp = self.spec.mcp.as_ref()?;
        let file = self.scoped(&mcp.file, &mcp.project_file)?;
        let is_in_use =
            |alias: &&Vec<String>| self.has_key(file, alias) && !self.has_key(file, &mcp.key);
        Some((mcp, file, mcp.key_alias.as_ref().filter(is_in_use).unwrap_or(&mcp.key)))
    }

    pub fn shared_skills(&self) -> PathBuf {
        self.env.home.join(".agents").join("skills")
    }

    pub fn shell(&self, hooks: &Hooks) -> Shell {
        if self.env.os == Os::Windows { hooks.windows_shell } else { Shell::Posix }
    }

    /// Agents do not pass the shell's variables on alike, so unusual folders go into the command.
    pub fn invocation(&self, job: Job) -> Invocation {
        let usual = Env::bare(self.env.os, &self.env.home);
        let moved = |actual: &PathBuf, usual: PathBuf| {
            if *actual != usual && self.project.is_none() { Some(actual.clone()) } else { None }
        };
        let folders = Overrides {
            data_dir: moved(&self.env.data_dir, usual.data_dir),
            config_dir: moved(&self.env.config_dir, usual.config_dir),
            ..Overrides::default()
        };
        Invocation { program: self.choices.program.clone(), job, folders }
    }
}
