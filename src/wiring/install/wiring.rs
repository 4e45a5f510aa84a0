//! One agent in one scope, and mnemo's own parts in it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::agent::command::Invocation;
use crate::agent::spec::{AgentSpec, Moment, Paths};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::edit::config_file::value_in;
use crate::package::kinds::hook::{self, MemoryHooks};
use crate::package::kinds::server::MemoryServer;
use crate::package::placing::{Choices, HookLevel, OwnershipTest, Piece, Seen, Target};
use crate::package::{Body, Holdings, Kind, Part, Unusable, own_parts, own_rule};
use crate::wiring::plan::{Install, Owner, Record, Remark, Scope, State};

#[derive(Clone)]
pub struct Wiring<'a> {
    /// The machine as the agent sees it, with the variables that it was set up under.
    pub env: Env,
    pub spec: &'a AgentSpec,
    pub owner: Owner,
    pub choices: Choices,
    pub seen: Seen,
    /// The other agents that are set up, each with the file that has its sections.
    pub sections: Vec<(String, PathBuf)>,
    /// The other agents that are set up, without their pieces.
    pub neighbours: Vec<Install>,
    /// For a repository's parts: the names of the servers that it has in every project.
    pub personal_servers: BTreeSet<String>,
}

impl<'a> Wiring<'a> {
    /// The agent as this process's variables place it.
    pub fn new(env: &Env, spec: &'a AgentSpec, scope: Scope) -> Self {
        let mut owner = Owner { scope, agent: Some(spec.id.clone()), ..Owner::default() };
        if owner.scope == Scope::User {
            owner.variables = Paths::new(env, spec).variables();
        }
        Wiring {
            env: env.clone(),
            spec,
            owner,
            choices: Choices::default(),
            seen: Seen::default(),
            sections: Vec::new(),
            neighbours: Vec::new(),
            personal_servers: BTreeSet::new(),
        }
    }

    /// The profile that was set up first, so that it is the same whichever session asks.
    pub fn of_user(env: &Env, spec: &'a AgentSpec, record: &Record) -> Self {
        let is_its = |install: &&Install| {
            install.owner.scope == Scope::User && install.owner.is_agent(&spec.id)
        };
        let first = record.installs.iter().find(is_its);
        first.map_or_else(
            || Wiring::new(env, spec, Scope::User),
            |install| Wiring::recorded(env, spec, install),
        )
    }

    /// For an install that the record knows.
    pub fn recorded(env: &Env, spec: &'a AgentSpec, install: &Install) -> Self {
        let mut env = env.clone();
        if install.owner.scope == Scope::User {
            for name in Paths::new(&env, spec).variables().keys() {
                env.vars.remove(name);
            }
            for (name, folder) in &install.owner.variables {
                env.vars.insert(name.clone(), folder.to_string_lossy().into_owned());
            }
        }
        let spec = if env.checkout.is_some() { spec.in_repository() } else { spec };
        let (owner, choices) = (install.owner.clone(), install.choices.clone());
        let (sections, neighbours, personal_servers) = Default::default();
        Wiring {
            env,
            spec,
            owner,
            choices,
            seen: Seen::default(),
            sections,
            neighbours,
            personal_servers,
        }
    }

    /// The agent as mnemo's own parts see it.
    pub fn target(&self) -> Target<'_> {
        let Wiring { env, spec, choices, seen, .. } = self;
        Target {
            project: self.project(),
            personal_servers: &self.personal_servers,
            ..Target::new(env, spec, choices, seen)
        }
    }

    /// The files in which these other agents get their sections.
    pub(super) fn sections_of(
        &self,
        counts: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        self.sections.iter().filter(move |(agent, _)| counts(agent)).map(|(_, file)| file.clone())
    }

    /// What the user has set up there by hand.
    pub fn holdings(&self, record: &Record, kind: &'static Kind) -> Holdings {
        let made = record.made(&self.seen);
        Holdings::of(&self.target(), &|place, key| made.has(place, key), kind)
    }

    pub fn install(&self) -> Install {
        Install::new(self.owner.clone(), self.choices.clone())
    }

    /// Everything of mnemo's own that the choices call for.
    pub fn pieces(&self) -> Vec<Piece> {
        self.pieces_and_remarks().0
    }

    pub(super) fn pieces_and_remarks(&self) -> (Vec<Piece>, Vec<Remark>) {
        let (mut pieces, mut remarks) = (Vec::new(), Vec::new());
        let sections = &Vec::from_iter(self.sections_of(|_| true));
        for part in own_parts() {
            match part.body.place(&Target { sections, ..self.target() }) {
                Ok(placed) => pieces.extend(placed.pieces),
                Err(problem) => remarks.push(remark(part, State::Impossible, problem)),
            }
        }
        if self.choices.plugin {
            pieces = self.installed_plugin();
        }
        (pieces, remarks)
    }

    /// Everything that any choices could have put there.
    pub fn every_piece(&self) -> Vec<Piece> {
        let mut pieces: Vec<Piece> =
            [false, true].into_iter().flat_map(|plugin| self.in_full(plugin).pieces()).collect();
        if self.project().is_none() {
            pieces.extend(own_rule().in_every_form(&self.target()));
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
        self.target().path(file)
    }

    /// Our entry as it stands in the agent's file, with the words of its command.
    pub fn server_on_disk(&self) -> Option<(Value, Vec<String>)> {
        let piece = if self.choices.plugin {
            self.plugin_server(&self.plugin_folder()?)
        } else {
            MemoryServer::in_config(&self.target())
        }?;
        let entry = value_in(&piece.path, piece.item()?.path()?)?;
        let words = piece.command_in(&entry);
        Some((entry, words))
    }

    pub fn hook_command(&self, moment: Moment) -> Invocation {
        MemoryHooks::command(&self.target(), moment)
    }

    /// The piece that handles this moment, if the choices call for one.
    pub fn hook_for(&self, moment: Moment) -> Option<Piece> {
        let bindings = MemoryHooks::bindings(&self.target(), self.spec.hooks.as_ref()?);
        let words =
            bindings.iter().find(|binding| binding.event.means == moment)?.command.job.words();
        let pieces = if self.choices.plugin {
            self.plugin_hooks(&self.plugin_folder()?)
        } else {
            MemoryHooks.place(&self.target()).ok()?.pieces
        };
        pieces.into_iter().find(|piece| match &piece.test {
            Some(OwnershipTest::Runs { args, .. }) => *args == words,
            _ => matches!(piece.item(), Some(Item::File { .. })),
        })
    }

    /// The file or folder that would hold its hooks. That is far quicker to learn than they are.
    fn hooks_place(&self) -> Option<PathBuf> {
        if self.choices.plugin {
            return self.plugin_folder();
        }
        let (target, hooks) = (self.target(), self.spec.hooks.as_ref()?);
        target.config_path(target.scoped(&hooks.file, &hooks.project_file)?, &[])
    }

    pub(super) fn has_hook(&self, moment: Moment) -> bool {
        if !self.hooks_place().is_some_and(|place| place.exists()) {
            return false;
        }
        let Some(piece) = self.hook_for(moment).filter(Piece::is_present) else { return false };
        let is_shim = matches!(piece.item(), Some(Item::File { .. }));
        !(is_shim && hook::leaves_out(&piece.path, moment))
    }
}

pub fn remark(part: &Part, state: State, reason: Problem) -> Remark {
    Remark {
        name: part.name.clone(),
        surface: part.kind.surface,
        origin: part.origin.clone(),
        state,
        reason,
        is_unusable: state == State::Impossible && part.body_as::<Unusable>().is_some(),
    }
}
