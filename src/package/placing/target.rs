//! One agent in one scope, as the part that is being placed sees it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use super::{Choices, Content, Piece, Seen, Surface, Told};
use crate::agent::command::{Invocation, Job};
use crate::agent::spec::{AgentSpec, Hooks, MNEMO, Mcp, Paths, stays_inside};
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
    /// It was set up for an agent that is followed, in this file or folder. In a repository, all are.
    Followed { agent: String, place: PathBuf },
    /// It lies in this file or folder of a bundle, whose working version is at `root`.
    Bundle { name: String, root: PathBuf, place: PathBuf },
}

impl Origin {
    /// Whether it was found in an agent or a bundle, and so has no table of its own in `addons.toml`.
    pub fn is_followed(&self) -> bool {
        matches!(self, Origin::Followed { .. } | Origin::Bundle { .. })
    }

    pub fn bundle(&self) -> Option<&str> {
        if let Origin::Bundle { name, .. } = self { Some(name) } else { None }
    }

    pub fn agent(&self) -> Option<&str> {
        if let Origin::Followed { agent, .. } = self { Some(agent) } else { None }
    }

    pub fn place(&self) -> Option<PathBuf> {
        match self {
            Origin::Followed { place, .. } | Origin::Bundle { place, .. } => Some(place.clone()),
            Origin::BuiltIn | Origin::Declared => None,
        }
    }

    /// For a sentence. `None` for what is declared.
    pub fn show(&self, env: &Env) -> Option<String> {
        match self {
            Origin::Bundle { name, .. } => Some(format!("the bundle `{name}`")),
            _ => Some(env.show(&self.place()?)),
        }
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
    /// For a repository's parts: the names of the servers that the agent has in every project.
    pub personal_servers: &'a BTreeSet<String>,
    /// For a repository's rules: what the agent is told already.
    pub told: Option<&'a Told>,
}

impl<'a> Target<'a> {
    /// The agent as mnemo's own parts see it. It is in the checkout that `env` has, if any.
    pub fn new(env: &'a Env, spec: &'a AgentSpec, choices: &'a Choices, seen: &'a Seen) -> Self {
        static NO_FILES: LazyLock<HashSet<PathBuf>> = LazyLock::new(HashSet::new);
        static NO_NAMES: BTreeSet<String> = BTreeSet::new();
        Target {
            env,
            spec,
            agent: spec,
            name: MNEMO,
            origin: &Origin::BuiltIn,
            project: env.checkout.as_ref().map(|checkout| &*checkout.root),
            choices,
            seen,
            may_weaken: false,
            loaded: &NO_FILES,
            sections: &[],
            skill_names: &NO_NAMES,
            personal_servers: &NO_NAMES,
            told: None,
        }
    }

    /// Whether the parts are a repository's.
    pub fn is_in_repository(&self) -> bool {
        self.env.checkout.is_some()
    }

    /// A repository's parts are never in the user's own files.
    fn is_in_scope(&self, file: &str) -> bool {
        !self.is_in_repository() || stays_inside(file)
    }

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
        if !self.is_in_scope(file) {
            return None;
        }
        Paths::new(self.env, self.spec).resolve_in(self.project, file)
    }

    /// Of a surface's two files, the one for this scope.
    pub fn scoped<'f>(&self, user: &'f str, project: &'f Option<String>) -> Option<&'f str> {
        if self.project.is_some() { project.as_deref() } else { Some(user) }
    }

    /// The file that the agent really reads for this key, where the spec names `file`.
    pub fn config_path(&self, file: &str, key: &[String]) -> Option<PathBuf> {
        if !self.is_in_scope(file) {
            return None;
        }
        let has_key = |path: &Path| self.seen.has_key(path, key);
        Paths::new(self.env, self.spec).config_file_by(self.project, file, has_key)
    }

    /// That file, and those that the agent reads along with it.
    pub fn config_paths(&self, file: &str, key: &[String]) -> Vec<PathBuf> {
        let others = self.spec.traits(file).joined_by;
        let others = others.iter().filter_map(|other| self.path(other));
        self.config_path(file, key).into_iter().chain(others).collect()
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
        let checkout = self.env.checkout.as_ref();
        checkout.map_or(&self.env.home, |checkout| &checkout.root).join(".agents").join("skills")
    }

    pub fn shell(&self, hooks: &Hooks) -> Shell {
        if self.env.os == Os::Windows { hooks.windows_shell } else { Shell::Posix }
    }

    /// Agents do not pass the shell's variables on alike, so unusual folders go into the command.
    pub fn invocation(&self, job: Job) -> Invocation {
        let usual = Env::bare(self.env.os, &self.env.home);
        let moved = |actual: &PathBuf, usual: PathBuf| {
            let stays_here = self.project.is_none() || self.is_in_repository();
            if *actual != usual && stays_here { Some(actual.clone()) } else { None }
        };
        let folders = Overrides {
            data_dir: moved(&self.env.data_dir, usual.data_dir),
            config_dir: moved(&self.env.config_dir, usual.config_dir),
            path: self.env.checkout.as_ref().map(|checkout| checkout.root.clone()),
            ..Overrides::default()
        };
        Invocation { program: self.choices.program.clone(), job, folders }
    }
}
