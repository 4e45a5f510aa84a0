//! `mnemo init`.

mod agents;
mod notes;

use anyhow::{Context, Result, bail};

use super::change::Change;
use super::memory::past;
use super::mode::Mode;
use super::report::Report;
use super::{choose, projections, prompt, same_repository, setup, sync, ui};
use crate::agent::spec::{AgentSpec, Registry, names_of};
use crate::base::env::Env;
use crate::base::problem::{self, Problem};
use crate::memory::Store;
use crate::package::Addons;
use crate::project::vcs::git;
use crate::project::{self, Folders, Identity, Marker, Place};
use crate::wiring::install::{Rules, Setup};
use crate::wiring::plan::{Record, Request, Scope, State};
use agents::Agents;

/// Opt this project in: your agents get its setup, and one memory
#[derive(clap::Args)]
#[command(mut_arg("agents", |arg| arg.help("Add these agents to the project's, by id or alias, or `all`")))]
#[command(after_help = "Examples:
  mnemo init claudecode codex
  mnemo init --drop codex
  mnemo init --private --global")]
pub struct Args {
    #[command(flatten)]
    names: choose::AgentNames,
    /// Take these agents out of the project, with their rule files
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    drop: Vec<String>,
    /// Write only the marker and its ignore line, and do not sync
    #[arg(long)]
    no_project_rules: bool,
    /// Change no file that git tracks or would show
    #[arg(long)]
    private: bool,
    /// Share the memory of the project with this id
    #[arg(long, value_parser = valid_id)]
    id: Option<String>,
    /// Run this add-on here; it must be declared as per_project
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    with: Vec<String>,
    /// No longer run this add-on here
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    without: Vec<String>,
    /// Also run `mnemo setup` for these agents
    #[arg(long)]
    global: bool,
    #[command(flatten)]
    mode: Mode,
    #[command(flatten, next_help_heading = "With --global")]
    setup: setup::Options,
}

fn valid_id(id: &str) -> Result<String, String> {
    if Marker::is_valid_id(id) {
        Ok(id.into())
    } else {
        Err(format!("an id is {}", Marker::ID_RULE))
    }
}

/// `on_purpose` says that the folder was named with `--path`.
pub fn run(env: &Env, mut args: Args, on_purpose: bool) -> Result<()> {
    let place = Place::to_mark(env, &env.cwd)
        .with_context(|| format!("cannot read {}", env.show(&env.cwd)))?;
    if !on_purpose && place.is_too_wide(env) {
        let root = env.show(&place.root);
        let cause = format!("{root} is no project, and marking it would mark all below it");
        bail!(Problem::new(cause, "run this inside a project, or insist with --path"));
    }
    let registry = choose::registry(env);
    args.with.iter().try_for_each(|name| Addons::require_per_project(env, name))?;
    let agents = Agents::choose(env, &registry, &place, &args)?;
    if args.id.is_none() && args.asks() {
        args.id =
            same_repository::offer(env, &args.identity(env, &place, &agents)?.marker.id, &place)?;
    }
    let was_marked = place.marker_path().exists();
    let mut init = Init {
        env,
        registry: &registry,
        place: &place,
        args: &args,
        to_wire: Vec::new(),
        archive_note: if args.amends() && was_marked { None } else { notes::archive(env) },
        agents,
    };
    if args.global {
        init.to_wire = choose::with_successors(env, &registry, init.agents.joining.clone());
    }
    if args.asks() {
        init.ask()?;
    }
    init.apply()
}

struct Init<'a> {
    env: &'a Env,
    registry: &'a Registry,
    place: &'a Place,
    args: &'a Args,
    agents: Agents<'a>,
    /// The agents that this run sets up too.
    to_wire: Vec<&'a AgentSpec>,
    /// `None` once it has been shown.
    archive_note: Option<String>,
}

impl<'a> Init<'a> {
    fn change(&self) -> Change<'a> {
        Change { env: self.env, registry: self.registry, mode: self.args.mode, confirm: false }
    }

    fn identity(&self) -> Result<Identity> {
        self.args.identity(self.env, self.place, &self.agents)
    }

    /// Those chosen before, with this run's changes. They are asked for before the marker is written.
    fn chosen_addons(&self, id: &str) -> Result<Vec<String>> {
        // A folder whose marker is gone keeps its choice.
        let marker = self.place.readable_marker();
        let mut marker = marker.unwrap_or_else(|| Marker::new(id.into()));
        // Without `--id`, another id means another repository at this path.
        if self.args.id.is_none() {
            marker.id = id.into();
        }
        let mut addons = Folders::load(self.env)?.chosen_addons(&self.place.root, &marker);
        addons.extend(self.args.with.iter().cloned());
        addons.retain(|name| !self.args.without.contains(name));
        addons.sort();
        addons.dedup();
        Ok(addons)
    }

    fn request(&self, record: &Record, marker: &Marker) -> Result<Request> {
        let Init { env, registry, place, args, .. } = *self;
        let mut request = Setup::new(env, registry, Scope::User, record)
            .install(&self.to_wire, &args.setup.flags())?;
        let block = projections::preview(env, marker, args.mode)?;
        let rules = Rules { env, registry, record, place, marker, preview: block.as_deref() };
        let mut goal = rules.goal();
        for spec in self.agents.leaving.iter().filter_map(|id| registry.named(id)) {
            goal.sweep.extend(rules.left_by(spec));
        }
        request.goals.push(goal);
        Ok(request)
    }

    /// The joining agents that are not set up, and that this run does not set up either.
    fn unwired(&self, set_up: &[&AgentSpec]) -> Vec<&'a AgentSpec> {
        let is_wired = |id: &str| set_up.iter().chain(&self.to_wire).any(|spec| spec.id == id);
        self.agents.joining.iter().copied().filter(|spec| !is_wired(&spec.id)).collect()
    }

    fn set_up(&self) -> Result<Vec<&'a AgentSpec>> {
        choose::set_up(self.env, self.registry, &Record::load(self.env)?, Some(&self.place.tree))
    }

    /// Names the files and says what is archived, and only then asks.
    fn ask(&mut self) -> Result<()> {
        let unwired = self.unwired(&self.set_up()?);
        if unwired.is_empty() && !self.agents.are_proposed {
            return Ok(());
        }
        let mut preview = self.show_preview()?;
        if let Some(note) = self.archive_note.take() {
            say!("{}\n", ui::hang("", &note));
        }
        let question = format!("Not set up yet: {}. Set up now?", names_of(&unwired));
        if !unwired.is_empty() && prompt::yes_or_no(&question)? {
            self.to_wire = choose::with_successors(self.env, self.registry, unwired);
            if self.agents.are_proposed {
                preview = self.show_preview()?;
            }
        }
        if self.agents.are_proposed && preview.plan.changes().next().is_some() {
            prompt::confirm(|| preview.print_diffs())?;
        }
        Ok(())
    }

    fn show_preview(&self) -> Result<Report<'a>> {
        let preview =
            self.change().preview(|record| self.request(record, &self.identity()?.marker))?;
        if preview.plan.changes().next().is_some() {
            preview.print_summary();
            if !self.args.no_project_rules {
                say!("{}\n", ui::hang("", notes::sync(self.args.private)));
            }
        }
        Ok(preview)
    }

    fn sync(&self, id: &str) -> Result<Report<'a>> {
        let Init { env, registry, place, args, .. } = *self;
        let report = sync::private(env, registry, place, id, args.mode)?;
        let waits = crate::wiring::sync::names_in(&report.plan, State::Untrusted).is_some();
        if waits && args.asks() && sync::trust::offer(env, registry, place, id)? {
            return sync::private(env, registry, place, id, args.mode);
        }
        Ok(report)
    }

    fn apply(&self) -> Result<()> {
        let Init { env, registry, place, args, .. } = *self;
        let mut identity = self.identity()?;
        let addons = self.chosen_addons(&identity.marker.id)?;
        let mut report = self.change().run(|record| {
            identity = self.identity()?;
            self.request(record, &identity.marker)
        })?;

        let Identity { marker, passed_over } = identity;
        let is_marked = Marker::read(&place.marker_path())
            .is_ok_and(|found| found.is_some_and(|found| found.id == marker.id));
        let set_up = self.set_up()?;
        let mut past = None;
        if args.mode.dry_run {
            report.notes.extend(self.archive_note.clone());
        } else if is_marked {
            project::opt_in(env, place, &marker.id, &addons)?;
            if let Err(error) =
                Store::open(env).and_then(|store| store.ensure_name(&marker.id, &place.name()))
            {
                ui::warn(&problem::explain(&error));
            }
            projections::fill(env, &mut report);
            report.notes.push(format!("{} is opted in, with the id {}.", place.name(), marker.id));
            for id in &self.agents.leaving {
                let is_set_up = set_up.iter().any(|spec| spec.id == *id);
                report.notes.push(notes::dropped(registry, id, is_set_up));
            }
            if !addons.is_empty() || !args.without.is_empty() {
                report.notes.push(notes::chosen_addons(&addons));
            }
            report.notes.extend(notes::unchosen_addons(&marker, &addons));
            report.notes.extend(self.archive_note.clone());
            past = past::found(env, registry);
            report.notes.extend(past.clone());
        }
        if !marker.no_rules && (is_marked || args.mode.dry_run) {
            match self.sync(&marker.id.0) {
                Ok(synced) => report.add_sync(synced),
                Err(error) => report.plan.problems.push(Problem::of(&error, "run `mnemo sync`")),
            }
        }
        if !args.drop.is_empty() && self.agents.leaving.is_empty() {
            let names = args.drop.join(", ");
            report.notes.push(format!("Not among this project's agents, so not dropped: {names}."));
        }
        report.notes.extend(notes::team(place));
        if args.id.is_none() && !args.mode.may_ask() {
            report.notes.extend(same_repository::note(env, &marker.id, place));
        }
        report.notes.extend(passed_over.map(|id| {
            format!("Another repository was opted in with this path or marker, so this one gets a memory of its own. To share that one's, run `mnemo init --id {id}`.")
        }));
        if place.git_dir.is_some() && git::is_refused(&place.tree) {
            report.notes.push(git::refusal(env, &place.tree).explain() + ".");
        }
        setup::advise(env, &mut report);
        report.next_steps.push(next_step(&marker, &self.unwired(&set_up)));
        if past.is_some() {
            report.next_steps.push("To import that past, run `mnemo import --from-agents`.".into());
        }
        report.finish()?;
        if past.is_some() && args.mode.may_ask() { past::offer(env) } else { Ok(()) }
    }
}

fn next_step(marker: &Marker, unwired: &[&AgentSpec]) -> String {
    if marker.agents.is_empty() {
        "No agent was chosen or detected. Add one: `mnemo init --global cursor`.".into()
    } else if unwired.is_empty() {
        "Start an agent here, or check with `mnemo doctor`.".into()
    } else {
        let ids = Vec::from_iter(unwired.iter().map(|spec| &*spec.id)).join(",");
        format!("Not set up yet: {}. Run\n`mnemo setup --global --agent={ids}`", names_of(unwired))
    }
}

impl Args {
    fn amends(&self) -> bool {
        [&self.drop, &self.with, &self.without].iter().any(|list| !list.is_empty())
    }

    fn asks(&self) -> bool {
        self.mode.may_ask() && !self.mode.dry_run
    }

    fn identity(&self, env: &Env, place: &Place, agents: &Agents) -> Result<Identity> {
        let Identity { mut marker, passed_over } = Identity::of(env, place, self.id.as_deref())?;
        marker.no_rules |= self.no_project_rules;
        marker.private |= self.private;
        self.with.iter().for_each(|name| marker.add_addon(name));
        marker.addons.retain(|name| !self.without.contains(name));
        marker.agents.retain(|id| !agents.leaving.contains(id));
        marker.projections.retain(|id| !agents.leaving.contains(id));
        for spec in &agents.joining {
            marker.add_agent(&spec.id);
            if spec.project.needs_projection && !marker.no_rules {
                marker.add_projection(&spec.id);
            }
        }
        if marker.private
            && place.marker_is_tracked()
            && place.readable_marker().as_ref() != Some(&marker)
        {
            let path = place.marker_path();
            let (tracker, shown) = (git::tracker(&path), env.show(&path));
            bail!(Problem::new(
                format!("{tracker} tracks {shown}, which --private may not change"),
                format!("run `{}`, or leave out --private", git::untrack_command(&path))
            ));
        }
        Ok(Identity { marker, passed_over })
    }
}
