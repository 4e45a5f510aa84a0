//! `mnemo sync`: files that git ignores, and what mnemo's hooks serve.

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use super::files::Files;
use super::goal::HeldBack;
use super::lock::Lock;
use super::{Repository, scope_of};
use crate::agent::spec::{MNEMO, Registry};
use crate::base::checkout::{Checkout, FileSet};
use crate::base::env::Env;
use crate::base::{breakage, fs, problem, text};
use crate::edit::Item;
use crate::package::approvals::Approvals;
use crate::package::kinds::hook::HOOK;
use crate::package::placing::{Piece, Surface};
use crate::package::{Part, Stamps};
use crate::project::vcs::git;
use crate::project::{Place, Project};
use crate::wiring::accounts::{Accounts, WAITS};
use crate::wiring::install::{Installed, Wiring};
use crate::wiring::plan::{Goal, Install, Plan, Record, Request, Scope, State, Step};

impl Repository<'_> {
    /// For the agents that are set up. `env` is the machine without the checkout.
    pub fn private_request(&self, env: &Env) -> Request {
        let scopes = [Scope::User, Scope::Project(self.place.tree.clone())];
        let mut set_up = Vec::<Wiring>::new();
        for Installed { wiring, .. } in
            scopes.iter().flat_map(|scope| Installed::all(env, self.registry, &self.record, scope))
        {
            if set_up.iter().all(|other| other.spec.id != wiring.spec.id) {
                set_up.push(wiring);
            }
        }
        let installs = Vec::from_iter(set_up.iter().map(|agent| Install {
            choices: agent.choices.clone(),
            ..self.install(Some(&agent.spec.id))
        }));
        let unapproved = HashSet::<_>::from_iter(self.unapproved().map(|(part, _)| part.label()));
        let has_servers = self.addons.parts.iter().any(|part| part.kind.surface == Surface::Mcp);
        let goal = |(mut wiring, personal): (Wiring, &Wiring)| {
            if has_servers {
                wiring.personal_servers = server_names(personal);
            }
            self.goal(&wiring)
        };
        let mut goals: Vec<_> =
            self.wirings(&installs).into_par_iter().zip(&set_up).map(goal).collect();
        let files = goals.iter().flat_map(|goal| &goal.install.pieces);
        let files = files.map(|piece| self.env.real(&piece.path));
        let shown = git::shown_by_a_rule(&self.place.tree, files);
        for goal in &mut goals {
            let agent = goal.install.owner.agent.clone().unwrap_or_default();
            self.hold_back(goal, |part, pieces| {
                self.judge(&agent, part, pieces, &unapproved, &shown)
            });
        }
        let is_over = |old: &&Install| match &old.owner.scope {
            Scope::Synced { tree, .. } if *tree == self.place.tree => {
                old.owner.agent.is_some() && installs.iter().all(|new| new.owner != old.owner)
            }
            Scope::Synced { tree, .. } => !tree.exists(),
            _ => false,
        };
        goals.extend(
            self.record
                .checkouts(&self.place.root)
                .filter(is_over)
                .map(|old| Goal::leaving(old.clone(), Vec::new())),
        );
        let mut request = self.request(goals);
        // It comes first, so that no new file ever shows.
        let exclusions = self.exclusions(&request);
        request.goals.insert(0, Goal::new(Install { pieces: exclusions, ..self.install(None) }));
        request
    }

    fn judge(
        &self,
        agent: &str,
        part: &Part,
        pieces: &[Piece],
        unapproved: &HashSet<String>,
        FileSet(shown): &FileSet,
    ) -> Option<HeldBack> {
        let files = Vec::from_iter(pieces.iter().filter(|piece| !self.is_served(piece)));
        // mnemo's hook catches what a committed deny rule misses.
        if part.kind.surface != Surface::Kind("deny")
            && self.lock.gives(&self.env, agent, part, &files)
        {
            return Some(HeldBack::new(
                State::Native,
                "it reads what `mnemo sync --shared` wrote",
                "",
            ));
        }
        let visible = files.iter().find_map(|piece| {
            let file = || self.env.show(&piece.path);
            if self.files.tracks(&piece.path) || self.lock.has_file(&self.env, &piece.path) {
                Some(format!("it would take a change to {}, which git tracks", file()))
            } else if !shown.is_empty() && shown.contains(&self.env.real(&piece.path)) {
                Some(format!("git would show {}, because of a `!` rule in .gitignore", file()))
            } else {
                None
            }
        });
        if let Some(cause) = visible {
            let hint = "`mnemo sync --shared` makes one to commit";
            return Some(HeldBack::new(State::Impossible, cause, hint));
        }
        if let Some(held_back) = self.for_a_submodule(pieces) {
            return Some(held_back);
        }
        if unapproved.contains(&part.label()) {
            // A hook is checked each time that it is due.
            return Some(HeldBack {
                keeps_pieces: *part.kind == HOOK,
                ..HeldBack::new(State::Untrusted, WAITS, "")
            });
        }
        None
    }

    /// A line in git's own exclude list for each file that holds nothing but mnemo's.
    fn exclusions(&self, request: &Request) -> Vec<Piece> {
        let Some(git_dir) = &self.place.git_dir else { return Vec::new() };
        let ours = self.files_of_ours(request);
        let inside = ours.iter().filter_map(|file| file.strip_prefix(&self.place.tree).ok());
        let frozen = request
            .goals
            .iter()
            .flat_map(|goal| &goal.frozen)
            .filter_map(|piece| piece.path.strip_prefix(&self.place.tree).ok());
        let earlier = self.record.pieces_of(&self.install(None).owner);
        let line = |text: String| {
            let list = git_dir.join("info/exclude");
            Piece::new(list, Surface::Ignore, Item::Line { text }).inside(Some(git_dir))
        };
        let piece = |file: &Path| line(git::ignore_pattern(file));
        let kept = BTreeSet::from_iter(frozen)
            .into_iter()
            .map(piece)
            .filter(|line| earlier.contains(line));
        let mut lines =
            Vec::from_iter(BTreeSet::from_iter(inside).into_iter().map(piece).chain(kept));
        if !lines.is_empty() {
            // What a sync leaves that is killed while it writes.
            lines.push(line(format!("{}*", fs::TEMPORARY)));
        }
        lines
    }

    /// The real paths that will hold nothing else. A new one will, and of the others a plan tells.
    fn files_of_ours(&self, request: &Request) -> Vec<PathBuf> {
        let (mut new, mut goals) = (Vec::new(), Vec::new());
        for Goal { install, frozen, sources, .. } in &request.goals {
            let mut pieces = Vec::new();
            for piece in install.pieces.iter().filter(|piece| !self.is_served(piece)) {
                match &self.env.checkout {
                    Some(checkout) if checkout.lacks(&piece.path) => {
                        new.push(checkout.real(&piece.path));
                    }
                    _ => pieces.push(piece.clone()),
                }
            }
            if !pieces.is_empty() {
                let install = Install { pieces, ..self.install(install.owner.agent.as_deref()) };
                goals.push(Goal {
                    frozen: frozen.clone(),
                    sources: sources.clone(),
                    ..Goal::new(install)
                });
            }
        }
        let steps = Plan::new(Record::default(), self.request(goals)).steps.into_iter();
        steps.filter(Step::holds_only_ours).map(|step| step.real).chain(new).collect()
    }

    /// After the plan is applied: notes how the sources stood, and what the next session start must tell.
    pub fn finish(&self, plan: &Plan) -> Result<()> {
        let tree = &self.place.tree;
        let sources = self.addons.parts.iter().flat_map(|part| part.body.sources());
        let named = self.programs.iter().flat_map(|(_, programs)| programs.files.clone());
        // A pull may bring instructions in any subfolder.
        let history = git::history_file(tree);
        let own = [Lock::path(tree), Approvals::path(&self.env)].into_iter().chain(history);
        let paths = sources.chain(self.addons.looked_at.clone()).chain(named).chain(own);
        let mut paths = Vec::from_iter(paths.map(PathBuf::into_os_string));
        paths.sort();
        paths.dedup();
        let mut paths = Vec::from_iter(paths.iter().map(|path| first_missing(path.as_ref(), tree)));
        paths.dedup();
        let stamps = Stamps::take(&paths, self.read_at);
        let stamps =
            stamps.after_writing(plan.changes().flat_map(|step| [&*step.path, &*step.real]));
        if plan.has_failures() { stamps.outdated() } else { stamps }.save(&self.env)?;

        let waiting = names_in(plan, State::Untrusted).map(|names| {
            format!("this repository has what will not run until you approve it: {names}")
        });
        breakage::note(&self.env, "trust", Some(tree), waiting.as_deref())?;
        let fault = plan
            .first_fault(&self.env)
            .map(|fault| format!("this repository's setup is out of step: {fault}"));
        breakage::note(&self.env, "sync", Some(tree), fault.as_deref())
    }
}

/// Some of the parts that are in this state in any agent, for a sentence.
pub fn names_in(plan: &Plan, state: State) -> Option<String> {
    let accounts =
        Accounts::of(plan).all(true).into_iter().filter(|account| account.state == state);
    let names = Vec::from_iter(BTreeSet::from_iter(accounts.map(|account| account.name)));
    if names.is_empty() { None } else { Some(text::some_of(&names)) }
}

/// One look at a missing folder stands for all that could be in it.
fn first_missing(path: &Path, tree: &Path) -> PathBuf {
    let missing = path
        .ancestors()
        .take_while(|above| above.starts_with(tree) && above.symlink_metadata().is_err());
    missing.last().unwrap_or(path).into()
}

/// Those that the agent has in every project.
fn server_names(wiring: &Wiring) -> BTreeSet<String> {
    let target = wiring.target();
    let table = target.server_table().filter(|_| wiring.project().is_none());
    let servers =
        table.and_then(|(_, file, key)| target.seen.value(&target.config_path(file, key)?, key));
    let names =
        servers.iter().filter_map(|servers| servers.as_object()).flat_map(|servers| servers.keys());
    names.cloned().chain([MNEMO.into()]).collect()
}

/// Syncs each checkout on record again, after a change to the user's own agents or servers.
pub fn everywhere(env: &Env, record: &Record, lock: &fs::Lock) -> Result<()> {
    let scopes = record
        .installs
        .iter()
        .filter(|install| !install.leaving)
        .map(|install| &install.owner.scope);
    let trees = BTreeSet::from_iter(
        scopes.filter(|scope| matches!(scope, Scope::Synced { .. })).filter_map(Scope::tree),
    );
    let registry = LazyCell::new(|| Registry::load(env));
    let sync = |project: &Project| {
        let (repository, mut plan) =
            Repository::preview(env, &registry, &Record::load(env)?, project)?;
        plan.apply(env, lock)?;
        repository.finish(&plan)
    };
    // A checkout that is gone or unmarked has nothing to keep up.
    for project in trees.into_iter().filter_map(|tree| Project::peek(env, tree).ok()) {
        if let Err(error) = sync(&project) {
            breakage::note(
                env,
                "sync",
                Some(&project.place.tree),
                Some(&problem::explain(&error)),
            )?;
        }
    }
    Ok(())
}

/// Takes the private files out of these checkouts, but for those that have been committed since.
pub fn removal(env: &Env, record: &Record, places: &[Place]) -> Request {
    let mut record = record.clone();
    for place in places {
        let (files, env) = (Files::of(place), env.within(Checkout::new(&place.tree, "")));
        // A lock that cannot be read lists nothing.
        let lock = Lock::read(&env).unwrap_or_default();
        record = record.without(&scope_of(place), |piece| {
            files.tracks(&piece.path) || lock.has_file(&env, &piece.path)
        });
    }
    let is_meant = |install: &&Install| match &install.owner.scope {
        Scope::Synced { root, tree } => places
            .iter()
            .any(|place| place.tree == *tree || (place.root == *root && !tree.exists())),
        _ => false,
    };
    let mut goals = Vec::from_iter(
        record
            .installs
            .iter()
            .filter(is_meant)
            .map(|install| Goal::leaving(install.clone(), Vec::new())),
    );
    // A file must be gone before it is no longer ignored.
    goals.sort_by_key(|goal| goal.install.owner.agent.is_none());
    Request { goals, record: Some(record), ..Request::default() }
}
