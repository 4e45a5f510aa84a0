//! The requests behind `setup`, `setup refresh` and `setup uninstall`.

use std::cell::OnceCell;

use anyhow::Result;

use super::{Installed, Wiring, program};
use crate::agent::spec::{AgentSpec, MNEMO, Registry};
use crate::base::env::Env;
use crate::package::Addons;
use crate::package::kinds::server::MemoryServer;
use crate::package::placing::{HookLevel, Piece, Surface};
use crate::wiring::plan::{Goal, Install, Record, Request, Scope};

/// What the command line says. What it leaves open stays as it was.
#[derive(Clone, Debug, Default)]
pub struct ChoiceFlags {
    pub program: Option<String>,
    pub hooks: Option<HookLevel>,
    pub approve: Option<bool>,
    pub plugin: Option<bool>,
}

pub struct Setup<'a, 'r> {
    env: &'a Env,
    registry: &'a Registry,
    scope: Scope,
    record: &'r Record,
    addons: OnceCell<Addons>,
}

impl<'a, 'r> Setup<'a, 'r> {
    pub fn new(env: &'a Env, registry: &'a Registry, scope: Scope, record: &'r Record) -> Self {
        Setup { env, registry, scope, record, addons: OnceCell::new() }
    }

    /// With these in place of those that `addons.toml` declares.
    pub fn with_addons(self, addons: Addons) -> Self {
        Setup { addons: addons.into(), ..self }
    }

    fn addons(&self) -> &Addons {
        self.addons.get_or_init(|| match self.scope {
            Scope::User => Addons::load(self.env, self.registry),
            _ => Addons::default(),
        })
    }

    fn request(&self, goals: impl Iterator<Item = Result<Goal>>) -> Result<Request> {
        let goals: Vec<Goal> = goals.collect::<Result<_>>()?;
        let problems = self.addons.get().map(Addons::problems).unwrap_or_default();
        Ok(Request { goals, problems, ..Request::default() })
    }

    /// With the commands that a refresh would leave in place.
    pub fn installed(&self) -> Result<Vec<Installed<'a>>> {
        let all = Installed::all(self.env, self.registry, self.record, &self.scope);
        all.into_iter().map(|installed| self.settle(installed, &ChoiceFlags::default())).collect()
    }

    pub fn wiring(&self, spec: &'a AgentSpec, flags: &ChoiceFlags) -> Result<Installed<'a>> {
        self.settle(Installed::current(self.env, spec, self.record, &self.scope), flags)
    }

    pub fn install(&self, specs: &[&'a AgentSpec], flags: &ChoiceFlags) -> Result<Request> {
        let goals =
            specs.iter().map(|spec| Ok(self.wiring(spec, flags)?.goal(self.addons(), self.record)));
        self.request(goals)
    }

    /// For the agents with these ids, or for all.
    pub fn refresh(&self, only: Option<&[String]>, flags: &ChoiceFlags) -> Result<Request> {
        let all = Installed::all(self.env, self.registry, self.record, &self.scope).into_iter();
        let chosen = all.filter(|found| only.is_none_or(|ids| ids.contains(&found.wiring.spec.id)));
        let goals = chosen
            .map(|installed| Ok(self.settle(installed, flags)?.goal(self.addons(), self.record)));
        self.request(goals)
    }

    /// For the agents with these ids, or for all. The record serves even where a spec is gone.
    pub fn uninstall(&self, only: Option<&[String]>) -> Result<Request> {
        let chosen = |id: &String| only.is_none_or(|ids| ids.contains(id));
        let recorded = self.record.installs.iter().filter(|install| {
            install.owner.scope == self.scope && install.owner.agent.as_ref().is_some_and(chosen)
        });
        let mut request = Request::default();
        for install in recorded {
            let mut goal = Goal::leaving(install.clone(), Vec::new());
            if let Some(spec) = install.owner.spec(self.registry) {
                let wiring = Wiring::recorded(self.env, spec, install);
                // Only a piece from the spec says how the agent parses its file.
                let is_recorded =
                    |piece: &Piece| install.pieces.iter().any(|old| old.is_like(piece));
                goal.sweep.extend(MemoryServer::in_config(&wiring.target()).filter(is_recorded));
                wiring.add_copies(&mut goal, &install.pieces);
            }
            request.goals.push(goal);
        }
        for Installed { wiring, .. } in
            self.installed()?.into_iter().filter(|installed| !installed.recorded)
        {
            let addons = self.addons().parts.iter().filter(|part| part.is_for(&wiring.spec.id));
            let of_addons = addons.flat_map(|part| wiring.recognisable_pieces(part));
            if chosen(&wiring.spec.id) {
                let mut sweep = wiring.pieces();
                sweep.extend(wiring.every_piece().into_iter().map(Piece::into_guess));
                sweep.extend(wiring.leftovers().into_iter().chain(of_addons));
                let mut goal = Goal::leaving(wiring.install(), sweep);
                wiring.add_copies(&mut goal, &[]);
                request.goals.push(goal);
            } else {
                request.spared.extend(wiring.pieces().into_iter().chain(of_addons));
            }
        }
        // An agent that is named but does not seem set up may still have a section or a link.
        for spec in only.into_iter().flatten().filter_map(|id| self.registry.get(id)) {
            if !request.goals.iter().any(|goal| goal.install.owner.is_agent(&spec.id)) {
                let wiring = Wiring::new(self.env, spec, self.scope.clone());
                let mut texts = wiring.every_piece();
                texts.retain(|piece| {
                    matches!(piece.surface, Surface::Instructions | Surface::Skill)
                });
                let sweep = texts.into_iter().map(Piece::into_guess).collect();
                request.goals.push(Goal::leaving(wiring.install(), sweep));
            }
        }
        for goal in &mut request.goals {
            goal.sources.clone_from(&self.addons().sources);
        }
        Ok(request)
    }

    fn settle(&self, mut installed: Installed<'a>, flags: &ChoiceFlags) -> Result<Installed<'a>> {
        let program = match (&flags.program, &self.scope) {
            (Some(program), _) => program.clone(),
            (None, Scope::User) => self.working_program(&installed.wiring)?,
            (None, _) if installed.recorded => installed.wiring.choices.program.clone(),
            (None, _) => MNEMO.into(),
        };
        let choices = &mut installed.wiring.choices;
        choices.program = program;
        choices.hooks = flags.hooks.unwrap_or(choices.hooks);
        choices.approve = flags.approve.unwrap_or(choices.approve);
        choices.plugin = flags.plugin.unwrap_or(choices.plugin);
        Ok(installed)
    }

    /// The command that is there, or one that another agent uses, as long as it leads to this program.
    fn working_program(&self, wiring: &Wiring) -> Result<String> {
        let on_disk = wiring.server_on_disk().and_then(|(_, words)| words.into_iter().next());
        let others =
            self.record.installs.iter().filter(|install| install.owner.scope == Scope::User);
        let installs = self.record.get(&wiring.owner).into_iter().chain(others);
        let mut known =
            on_disk.into_iter().chain(installs.map(|install| install.choices.program.clone()));
        let working = known.find(|command| program::leads_here(self.env, command));
        working.map_or_else(|| program::stable(self.env), Ok)
    }
}

impl Installed<'_> {
    /// mnemo, and the add-ons beside it.
    pub fn goal(&self, addons: &Addons, record: &Record) -> Goal {
        let wiring = &self.wiring;
        // A plugin and plain config are never both active, whoever put the other one there.
        let is_plugin = wiring.choices.plugin;
        let mut sweep = wiring.in_full(!is_plugin).pieces();
        sweep.retain(|piece| {
            piece.surface != Surface::Approval && !(is_plugin && piece.surface == Surface::Skill)
        });
        if !self.recorded {
            let all = wiring.in_full(is_plugin).pieces();
            sweep.extend(all.into_iter().filter(|piece| piece.surface == Surface::Hooks));
        }
        let (pieces, gaps) = wiring.pieces_and_gaps();
        let mut goal = Goal { gaps, ..Goal::new(Install { pieces, ..wiring.install() }) };
        goal.sweep = sweep.into_iter().map(Piece::into_guess).chain(wiring.leftovers()).collect();
        goal.sources.clone_from(&addons.sources);
        wiring.add_addons(&mut goal, addons, record);
        wiring.add_copies(&mut goal, record.pieces_of(&wiring.owner));
        goal
    }
}
