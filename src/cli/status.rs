//! `mnemo status`, and bare `mnemo`: where you stand, and what to run next.

use anyhow::Result;
use serde_json::json;

use super::choose;
use super::ui::{self, BOLD, hang, paint};
use crate::agent::spec::{AgentSpec, Registry, names_of};
use crate::base::env::Env;
use crate::base::text;
use crate::doctor::Proof;
use crate::memory::Store;
use crate::package::{AddonFile, Addons, Part};
use crate::project::{Project, Unmarked};
use crate::wiring::install::{ChoiceFlags, Setup};
use crate::wiring::plan::{Plan, Record, Scope, State};
use crate::wiring::sync::{Repository, names_in};

/// Show your agents, add-ons and project, and the next step
#[derive(Default, clap::Args)]
#[command(after_help = "`mnemo` with no command does the same.

Example:
  mnemo status")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

struct Overview<'a> {
    env: &'a Env,
    set_up: Vec<&'a AgentSpec>,
    /// Detected on this machine, but not set up.
    waiting: Vec<&'a AgentSpec>,
    /// One for each that is set up.
    proofs: Vec<Proof<'a>>,
    /// `setup refresh` would change a file.
    is_stale: bool,
    /// `sync` would.
    needs_sync: bool,
    needs_trust: bool,
    /// How many parts the repository's own setup has.
    parts_here: usize,
    addons: Addons,
    project: Result<Project, Unmarked>,
}

pub fn run(env: &Env, args: Args) -> Result<()> {
    let registry = choose::registry(env);
    let overview =
        super::progress::during(super::change::READING, || Overview::find(env, &registry))?;
    if args.json {
        return overview.print_json();
    }
    let version = env!("CARGO_PKG_VERSION");
    let title = format!("mnemo {version}: one setup and one memory for all your coding agents");
    say!("{}\n", hang("", &title));
    let rows = [
        ("Agents", overview.agents()),
        ("Proof", overview.proofs()),
        ("Add-ons", overview.addons()),
        ("Project", overview.project()),
        ("Next", overview.next_step()),
    ];
    for (label, text) in rows.iter().filter(|(_, text)| !text.is_empty()) {
        say!("{}", hang(&paint(BOLD, format!("{label:<9}")), text));
    }
    say!("\n`mnemo --help` lists every command.");
    Ok(())
}

impl<'a> Overview<'a> {
    fn find(env: &'a Env, registry: &'a Registry) -> Result<Self> {
        let (project, record) = (Project::peek(env, &env.cwd), Record::load(env)?);
        let tree = project.as_ref().ok().map(|project| &*project.place.tree);
        let set_up = choose::set_up(env, registry, &record, tree)?;
        let is_waiting = |spec: &&AgentSpec| {
            set_up.iter().all(|known| known.id != spec.id) && spec.is_detected(env)
        };
        let waiting = registry.specs.iter().filter(is_waiting).collect();
        let setup = Setup::new(env, registry, Scope::User, &record);
        let addons = setup.addons().clone();
        let refresh = setup.refresh(None, &ChoiceFlags::default())?;
        // Doctor says why a repository cannot be read.
        let sync = project
            .iter()
            .find_map(|project| Repository::preview(env, registry, &record, project).ok());
        let needs_sync = sync.iter().any(|(_, plan)| plan.changes().next().is_some());
        let needs_trust = sync.iter().any(|(_, plan)| names_in(plan, State::Untrusted).is_some());
        let parts_here = sync.map_or(0, |(repository, _)| repository.addons.parts.len());
        let plan = Plan::new(record, refresh);
        let is_stale = plan.changes().next().is_some() || plan.has_failures();
        let proofs = Proof::of(env, &set_up)?;
        Ok(Overview {
            env,
            set_up,
            waiting,
            proofs,
            is_stale,
            needs_sync,
            needs_trust,
            parts_here,
            addons,
            project,
        })
    }

    fn agents(&self) -> String {
        let set_up =
            if self.set_up.is_empty() { "none set up".into() } else { names_of(&self.set_up) };
        match &self.waiting[..] {
            [] => set_up,
            waiting => format!("{set_up}\ndetected, but not set up: {}", names_of(waiting)),
        }
    }

    fn proofs(&self) -> String {
        let (checked, unchecked): (Vec<_>, Vec<_>) =
            self.proofs.iter().partition(|proof| proof.last.is_some());
        let line = |proof: &&Proof| format!("{}: {}", proof.spec.name, proof.describe());
        let mut lines = Vec::from_iter(checked.iter().map(line));
        let ids = Vec::from_iter(unchecked.iter().map(|proof| proof.spec.id.as_str()));
        lines.extend(super::verify::unverified(&ids));
        lines.join("\n")
    }

    fn addons(&self) -> String {
        let describe = |addon: &Part| format!("{} ({})", addon.name, addon.kind.noun);
        let unbundled = self.addons.parts.iter().filter(|part| part.origin.bundle().is_none());
        let (followed, declared): (Vec<_>, Vec<_>) =
            unbundled.partition(|part| part.origin.is_followed());
        let mut parts =
            Vec::from_iter(declared.into_iter().chain(&self.addons.bundles).map(describe));
        if !self.addons.lists.follow.is_empty() {
            parts.push(format!(
                "{} followed from {}",
                followed.len(),
                self.addons.lists.follow.join(", ")
            ));
        }
        if self.parts_here > 0 {
            parts.push(format!("{} from this repository", self.parts_here));
        }
        if !self.addons.broken.is_empty() {
            let faults = text::count(self.addons.broken.len(), "fault", "faults");
            parts.push(format!("{faults} in {}", self.env.show(&AddonFile::path(self.env))));
        }
        if parts.is_empty() {
            return "none; `mnemo add` gives all agents a server, skill, rule or hook".into();
        }
        parts.join(", ")
    }

    fn project(&self) -> String {
        match &self.project {
            Ok(project) => {
                let memories = match self.count_memories(project) {
                    Some(count) => text::count(count, "memory", "memories"),
                    None => "its store cannot be read".into(),
                };
                format!("{}, {memories}", self.env.show(&project.place.root))
            }
            Err(Unmarked::NoMarker) => "this folder is not opted in".into(),
            Err(other) => other.problem(self.env).explain(),
        }
    }

    fn count_memories(&self, project: &Project) -> Option<usize> {
        Store::open_read_only(self.env).and_then(|store| store.count(Some(project.id()))).ok()
    }

    fn next_step(&self) -> String {
        let step = match &self.project {
            _ if self.set_up.is_empty() => {
                "`mnemo setup` connects your agents; `mnemo demo` shows it all first"
            }
            _ if !self.addons.broken.is_empty() => "`mnemo addons` says what is wrong with them",
            _ if self.is_stale => {
                "`mnemo setup refresh`, since your agents' files are not as setup would write them"
            }
            Err(Unmarked::NoMarker) => "`mnemo init`, in a project, opts it in",
            Err(_) => "`mnemo doctor` says why this project does not count",
            Ok(_) if self.needs_sync => {
                "`mnemo sync` gives your agents what this repository has for others"
            }
            Ok(_) if self.needs_trust => {
                "`mnemo trust` shows what this repository would run, for you to approve"
            }
            Ok(_) => "`mnemo doctor` checks the setup; `mnemo list` shows what is remembered",
        };
        step.into()
    }

    fn print_json(&self) -> Result<()> {
        let ids = |specs: &[&AgentSpec]| Vec::from_iter(specs.iter().map(|spec| spec.id.clone()));
        let addon = |addon: &Part| json!({ "name": addon.name, "kind": addon.kind.noun });
        let project = |project: &Project| {
            json!({
                "id": project.id(),
                "root": project.place.root.to_string_lossy(),
                "agents": project.marker.agents,
                "memories": self.count_memories(project),
            })
        };
        let proof = |proof: &Proof| {
            let last = proof.last.as_ref();
            json!({
                "agent": proof.spec.id,
                "verified": proof.holds(),
                "at": last.map(|last| last.at),
                "version": last.map(|last| &last.version),
                "missing": last.map(|last| &last.missing),
                "new_version": proof.new_version,
            })
        };
        let mut problems = self.addons.problems();
        let fault = self.project.as_ref().err().filter(|why| !matches!(why, Unmarked::NoMarker));
        problems.extend(fault.map(|why| why.problem(self.env)));
        ui::json(&json!({
            "version": env!("CARGO_PKG_VERSION"),
            "agents": { "set_up": ids(&self.set_up), "not_set_up": ids(&self.waiting) },
            "proofs": Vec::from_iter(self.proofs.iter().map(proof)),
            "drift": self.is_stale,
            "addons": Vec::from_iter(self.addons.parts.iter().map(addon)),
            "project": self.project.as_ref().ok().map(project),
            "problems": Vec::from_iter(problems.iter().map(|problem| problem.explain())),
            "next_step": self.next_step(),
        }))
    }
}
