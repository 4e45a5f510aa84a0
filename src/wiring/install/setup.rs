//! The requests behind `setup`, `setup refresh` and `setup uninstall`.

use std::cell::OnceCell;
use std::time::SystemTime;

use anyhow::Result;

use super::{Installed, Wiring, program};
use crate::agent::spec::{AgentSpec, MNEMO, Registry};
use crate::base::env::Env;
use crate::package::kinds::server::MemoryServer;
use crate::package::placing::{HookLevel, Piece, Surface, texts};
use crate::package::{AddonFile, Addons, Stamps};
use crate::wiring::install::follow::with_followed;
use crate::wiring::plan::{Goal, Install, Record, Request, Scope};

/// What the command line says. What it leaves open stays as it was.
#[derive(Clone, Debug, Default)]
pub struct ChoiceFlags {
    pub program: Option<String>,
    pub hooks: Option<HookLevel>,
    pub approve: Option<bool>,
    pub plugin: Option<bool>,
    /// A bare `mnemo` stays even if it is not on this run's PATH, since dotfiles may hold it.
    pub keeps_bare_program: bool,
}

impl ChoiceFlags {
    /// For a command that is about add-ons, and not about mnemo's own wiring.
    pub fn for_addons() -> ChoiceFlags {
        ChoiceFlags { keeps_bare_program: true, ..ChoiceFlags::default() }
    }
}

/// From here on, a thread for each agent saves more time than it costs.
const MANY_PARTS: usize = 20;

pub struct Setup<'a, 'r> {
    env: &'a Env,
    registry: &'a Registry,
    scope: Scope,
    record: &'r Record,
    /// In place of what `addons.toml` declares.
    declared: Option<Addons>,
    addons: OnceCell<Addons>,
    start: SystemTime,
}

impl<'a, 'r> Setup<'a, 'r> {
    pub fn new(env: &'a Env, registry: &'a Registry, scope: Scope, record: &'r Record) -> Self {
        Setup {
            env,
            registry,
            scope,
            record,
            declared: None,
            addons: OnceCell::new(),
            start: SystemTime::now(),
        }
    }

    /// With these in place of those that `addons.toml` declares.
    pub fn with_addons(self, addons: Addons) -> Self {
        Setup { declared: Some(addons), ..self }
    }

    /// The declared ones, and those that are followed.
    pub fn addons(&self) -> &Addons {
        self.addons.get_or_init(|| {
            if self.scope != Scope::User {
                return Addons::default();
            }
            let declared =
                self.declared.clone().unwrap_or_else(|| Addons::load(self.env, self.registry));
            with_followed(declared, self.env, self.registry, self.record)
        })
    }

    fn request(&self, mut all: Vec<Installed>) -> Request {
        self.note_neighbours(&mut all);
        if all.is_empty() && self.addons.get().is_none() {
            return Request::default();
        }
        let (addons, record) = (self.addons(), self.record);
        let goal = |installed: Installed| installed.goal(addons, record);
        let goals = if addons.parts.len() < MANY_PARTS {
            Vec::from_iter(all.into_iter().map(goal))
        } else {
            std::thread::scope(|scope| {
                let threads = Vec::from_iter(
                    all.into_iter().map(|installed| scope.spawn(move || goal(installed))),
                );
                threads
                    .into_iter()
                    .map(|thread| {
                        thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
                    })
                    .collect()
            })
        };
        let mut users =
            self.record.installs.iter().filter(|install| install.owner.scope == Scope::User);
        let covers_all =
            users.all(|install| goals.iter().any(|goal| goal.install.owner == install.owner));
        let mut stamps = None;
        if covers_all && self.scope == Scope::User && AddonFile::path(self.env).exists() {
            let sources = addons.parts.iter().flat_map(|part| part.body.sources());
            stamps = Some(Stamps::take(
                &Vec::from_iter(sources.chain(addons.looked_at.clone())),
                self.start,
            ));
        }
        let counted = addons.counted.clone();
        Request { goals, problems: addons.problems(), counted, stamps, ..Request::default() }
    }

    /// Tells each agent which others are set up, since it may read their files.
    fn note_neighbours(&self, all: &mut [Installed]) {
        let mut sections = Vec::new();
        for Installed { wiring, .. } in
            all.iter().filter(|installed| !installed.wiring.choices.plugin)
        {
            let file = wiring
                .spec
                .instructions
                .as_ref()
                .and_then(|own| wiring.path(own.section.as_ref()?));
            sections.extend(file.map(|file| (wiring.spec.id.clone(), file)));
        }
        let mut neighbours = Vec::from_iter(all.iter().map(|installed| installed.wiring.install()));
        let is_in_plan = |install: &&Install| {
            all.iter().any(|installed| installed.wiring.owner == install.owner)
        };
        for install in
            self.record.installs.iter().filter(|install| !install.leaving && !is_in_plan(install))
        {
            neighbours.push(Install::new(install.owner.clone(), install.choices.clone()));
            let own = install
                .pieces
                .iter()
                .find(|piece| piece.surface == Surface::Instructions && piece.name == MNEMO);
            sections.extend(install.owner.agent.clone().zip(own.map(|piece| piece.path.clone())));
        }
        neighbours.retain(|install| install.owner.scope == Scope::User);
        // The choice between two of them must not depend on which are in this plan.
        neighbours.sort_by_key(|install| install.owner.agent.clone());
        for Installed { wiring, .. } in all {
            let is_other = |install: &&Install| !install.owner.is_agent(&wiring.spec.id);
            wiring.neighbours = neighbours.iter().filter(is_other).cloned().collect();
            wiring.sections = Vec::from_iter(
                sections.iter().filter(|(agent, _)| *agent != wiring.spec.id).cloned(),
            );
        }
    }

    /// With the commands that a refresh would leave in place.
    pub fn installed(&self) -> Result<Vec<Installed<'a>>> {
        let all = Installed::all(self.env, self.registry, self.record, &self.scope);
        let settled =
            all.into_iter().map(|installed| self.settle(installed, &ChoiceFlags::default()));
        let mut all = settled.collect::<Result<Vec<_>>>()?;
        self.note_neighbours(&mut all);
        Ok(all)
    }

    pub fn wiring(&self, spec: &'a AgentSpec, flags: &ChoiceFlags) -> Result<Installed<'a>> {
        self.settle(Installed::current(self.env, spec, self.record, &self.scope), flags)
    }

    pub fn install(&self, specs: &[&'a AgentSpec], flags: &ChoiceFlags) -> Result<Request> {
        let mut all =
            specs.iter().map(|spec| self.wiring(spec, flags)).collect::<Result<Vec<_>>>()?;
        // An agent that reads a newcomer's files would otherwise get some things twice.
        let section = |new: &Installed| {
            new.wiring.path(new.wiring.spec.instructions.as_ref()?.section.as_ref()?)
        };
        let new_files =
            Vec::from_iter(all.iter().filter(|installed| !installed.recorded).filter_map(section));
        let has_newcomer = all.iter().any(|installed| !installed.recorded);
        let mut readers = Vec::new();
        for install in self
            .record
            .installs
            .iter()
            .filter(|install| has_newcomer && install.owner.scope == self.scope)
        {
            let id =
                install.owner.agent.iter().find(|id| !specs.iter().any(|spec| spec.id == **id));
            readers.extend(
                id.and_then(|id| Registry::load_once(self.env, id)).map(|spec| (spec, install)),
            );
        }
        for (spec, install) in &readers {
            let wiring = Wiring::recorded(self.env, spec, install);
            let hidden =
                spec.instructions.as_ref().and_then(|own| wiring.path(own.hides.as_ref()?));
            let reads_file =
                hidden.is_some_and(|file| new_files.contains(&file) && texts::is_the_users(&file));
            let reads_folder = !self.addons().parts.is_empty()
                && all.iter().any(|new| !new.recorded && wiring.reads_from(&new.wiring));
            if !install.leaving && (reads_file || reads_folder) {
                all.push(Installed { wiring, recorded: true });
            }
        }
        Ok(self.request(all))
    }

    /// For the agents with these ids, or for all.
    pub fn refresh(&self, only: Option<&[String]>, flags: &ChoiceFlags) -> Result<Request> {
        let all = Installed::all(self.env, self.registry, self.record, &self.scope).into_iter();
        let chosen = all.filter(|found| only.is_none_or(|ids| ids.contains(&found.wiring.spec.id)));
        Ok(self
            .request(chosen.map(|installed| self.settle(installed, flags)).collect::<Result<_>>()?))
    }

    /// The add-ons of the agents on record. Nobody asked for it, so mnemo's own wiring stays as it is.
    pub fn refresh_addons(&self) -> Request {
        let installs = self
            .record
            .installs
            .iter()
            .filter(|install| install.owner.scope == self.scope && !install.leaving);
        let wirings = installs.filter_map(|install| {
            Some(Wiring::recorded(self.env, install.owner.spec(self.registry)?, install))
        });
        let mut request =
            self.request(wirings.map(|wiring| Installed { wiring, recorded: true }).collect());
        for goal in &mut request.goals {
            goal.install.pieces.retain(|piece| piece.name != MNEMO);
            goal.sweep.clear();
            let own = self
                .record
                .pieces_of(&goal.install.owner)
                .iter()
                .filter(|piece| piece.name == MNEMO);
            goal.frozen.extend(own.cloned());
        }
        request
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
            (None, _)
                if flags.keeps_bare_program
                    && installed.recorded
                    && installed.wiring.choices.program == MNEMO =>
            {
                MNEMO.into()
            }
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
        let (pieces, remarks) = wiring.pieces_and_remarks();
        let mut goal = Goal { remarks, ..Goal::new(Install { pieces, ..wiring.install() }) };
        goal.sweep = sweep.into_iter().map(Piece::into_guess).chain(wiring.leftovers()).collect();
        goal.sources.clone_from(&addons.sources);
        wiring.add_addons(&mut goal, addons, record);
        wiring.add_copies(&mut goal, record.pieces_of(&wiring.owner));
        goal
    }
}
