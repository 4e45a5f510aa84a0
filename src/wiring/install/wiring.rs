//! One package in one agent, in one scope. The other files of this module each add a surface to it.

use std::path::{Path, PathBuf};

use super::seen::Seen;
use crate::agent::command::{Invocation, Job};
use crate::agent::spec::{AgentSpec, Paths};
use crate::base::env::{Env, Overrides};
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::package::Package;
use crate::wiring::plan::{self, Choices, Gap, HookLevel, Owner, Piece, Scope, Surface};

#[derive(Clone)]
pub struct Wiring<'a> {
    /// The machine as the agent sees it, with the variables that it was set up under.
    pub env: Env,
    /// As this package sees the agent.
    pub spec: &'a AgentSpec,
    pub package: &'a Package,
    pub owner: Owner,
    pub choices: Choices,
    pub seen: Seen,
}

impl<'a> Wiring<'a> {
    /// mnemo itself, for the agent as this process's variables place it.
    pub fn new(env: &Env, spec: &'a AgentSpec, scope: Scope) -> Self {
        let variables = if scope == Scope::User {
            Paths::new(env, spec).variables()
        } else {
            Default::default()
        };
        let owner = Owner { scope, agent: Some(spec.id.clone()), variables };
        Wiring {
            env: env.clone(),
            spec,
            package: Package::mnemo(),
            owner,
            choices: Choices::default(),
            seen: Seen::default(),
        }
    }

    /// For an install that the record knows.
    pub fn recorded(env: &Env, spec: &'a AgentSpec, install: &plan::Install) -> Self {
        let mut env = env.clone();
        if install.owner.scope == Scope::User {
            for name in Paths::new(&env, spec).variables().keys() {
                env.vars.remove(name);
            }
            let variables = install.owner.variables.iter();
            env.vars.extend(
                variables
                    .map(|(name, folder)| (name.clone(), folder.to_string_lossy().into_owned())),
            );
        }
        Wiring {
            env,
            spec,
            package: Package::mnemo(),
            owner: install.owner.clone(),
            choices: install.choices.clone(),
            seen: Seen::default(),
        }
    }

    /// Everything that the choices call for.
    pub fn pieces(&self) -> Vec<Piece> {
        if self.choices.plugin {
            return self
                .plugin_folder()
                .map(|folder| self.installed_plugin(&folder))
                .unwrap_or_default();
        }
        let mut pieces = self.server_with_settings();
        pieces.extend(self.hooks());
        if self.project().is_none() {
            pieces.extend(self.spec.approve.iter().flat_map(|approve| self.approval(approve)));
            pieces.extend(self.instructions());
            pieces.extend(self.skills());
        }
        for piece in &mut pieces {
            piece.package.clone_from(&self.package.name);
        }
        pieces
    }

    /// What the package has and this agent cannot be given.
    pub fn gaps(&self) -> Vec<Gap> {
        let plain = |cause| Problem::new(cause, "");
        let gaps = [
            (Surface::Mcp, self.server_gap().map(plain)),
            (Surface::Hooks, self.hook_gap()),
            (Surface::Instructions, self.rule_gap().map(plain)),
            (Surface::Skill, self.skill_gap().map(plain)),
        ];
        let gap = |(surface, problem): (_, Option<_>)| {
            Some(Gap {
                package: self.package.name.clone(),
                surface: Some(surface),
                problem: problem?,
            })
        };
        gaps.into_iter().filter_map(gap).collect()
    }

    /// Everything that any choices could have put there.
    pub fn every_piece(&self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> =
            [false, true].into_iter().flat_map(|plugin| self.in_full(plugin).pieces()).collect();
        if self.project().is_none() {
            pieces.extend(self.every_instruction());
        }
        pieces
    }

    pub(super) fn in_full(&self, plugin: bool) -> Wiring<'a> {
        let choices =
            Choices { hooks: HookLevel::All, approve: true, plugin, ..self.choices.clone() };
        Wiring { choices, ..self.clone() }
    }

    /// Whether the two would write to the same files.
    pub fn same_profile(&self, other: &Wiring) -> bool {
        let spec = self.spec;
        let files =
            spec.mcp.iter().map(|mcp| &mcp.file).chain(spec.hooks.iter().map(|hooks| &hooks.file));
        let real = |wiring: &Wiring, file: &str| crate::base::fs::resolve(&wiring.path(file)?).ok();
        self.owner.scope == other.owner.scope
            && spec.id == other.spec.id
            && files.into_iter().all(|file| {
                self.path(file) == other.path(file) || real(self, file) == real(other, file)
            })
    }

    /// The checkout, in project scope.
    pub fn project(&self) -> Option<&Path> {
        self.owner.scope.tree()
    }

    pub fn path(&self, file: &str) -> Option<PathBuf> {
        Paths::new(&self.env, self.spec).resolve_in(self.project(), file)
    }

    /// Of a surface's two files, the one for this scope.
    pub(super) fn scoped<'f>(&self, user: &'f str, project: &'f Option<String>) -> Option<&'f str> {
        if self.project().is_some() { project.as_deref() } else { Some(user) }
    }

    /// The file that the agent really reads for this key, where the spec names `file`.
    pub(super) fn config_path(&self, file: &str, key: &[String]) -> Option<PathBuf> {
        let has_key = |path: &Path| self.seen.has_key(path, key);
        Paths::new(&self.env, self.spec).config_file_by(self.project(), file, has_key)
    }

    /// An item of a config file.
    pub(super) fn config_piece(&self, surface: Surface, file: &str, item: Item) -> Option<Piece> {
        let key = item.path().unwrap_or_default();
        let traits = self.spec.traits(file);
        let piece = Piece::new(self.config_path(file, key)?, surface, item).inside(self.project());
        Some(Piece { lock_folder: traits.lock_folder, traits: Some(traits), ..piece })
    }

    pub(super) fn text_piece(&self, surface: Surface, file: &str, item: Item) -> Option<Piece> {
        Some(Piece::new(self.path(file)?, surface, item).inside(self.project()))
    }

    /// Agents do not pass the shell's variables on alike, so unusual folders go into the command.
    pub(super) fn invocation(&self, job: Job) -> Invocation {
        let usual = Env::bare(self.env.os, &self.env.home);
        let moved = |actual: &PathBuf, usual: PathBuf| {
            (*actual != usual && self.project().is_none()).then(|| actual.clone())
        };
        let folders = Overrides {
            data_dir: moved(&self.env.data_dir, usual.data_dir),
            config_dir: moved(&self.env.config_dir, usual.config_dir),
            ..Overrides::default()
        };
        Invocation { program: self.choices.program.clone(), job, folders }
    }
}
