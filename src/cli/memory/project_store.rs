//! The project that a command works on, and the store opened for it.

use std::slice;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::cli::{progress, ui};
use crate::memory::{Audience, Change, Filter, ProjectInfo, ProjectMemory, Store};
use crate::project::{Folders, Place, Project, ProjectId, Unmarked};

/// The flags of every command that works on one project.
#[derive(clap::Args)]
pub struct Common {
    /// Work on this project, by id or name, instead of the current one
    #[arg(long, value_name = "PROJECT")]
    pub project: Option<String>,
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

/// What a command may do to mnemo's files.
#[derive(Clone, Copy, PartialEq)]
pub enum Intent {
    Change,
    /// Creates no store, but brings an older one up to date, and does its chores.
    Read,
    /// Leaves every file as it is.
    Peek,
}

impl Intent {
    pub fn unless(self, dry_run: bool) -> Intent {
        if dry_run { Intent::Peek } else { self }
    }

    pub fn open(self, env: &Env) -> Result<Store> {
        progress::during("Tidying the store; if you stop this, the next run goes on", || {
            let store = match self {
                Intent::Change => Store::open(env)?,
                Intent::Read => Store::open_to_read(env)?,
                Intent::Peek => return Store::open_read_only(env),
            };
            // Chores stay due while the store is busy or read-only, and must not stop the command.
            let _ = store.tidy(Duration::MAX);
            Ok(store)
        })
    }
}

impl Common {
    /// In a folder that is no project, this fails before it creates anything.
    pub fn open(&self, env: &Env, intent: Intent) -> Result<ProjectMemory> {
        Ok(self.open_with_name(env, intent)?.0)
    }

    pub fn open_with_name(&self, env: &Env, intent: Intent) -> Result<(ProjectMemory, String)> {
        let folders = slice::from_ref(&env.cwd);
        let Some(wanted) = &self.project else {
            let gate = if intent == Intent::Peek { Project::peek } else { Project::find };
            let project = gate(env, &env.cwd).map_err(|why| {
                let mut problem = why.problem(env);
                if matches!(why, Unmarked::NoMarker) {
                    problem.hint += ", or name one with --project";
                }
                problem
            })?;
            return Ok((
                ProjectMemory::open(intent.open(env)?, &project, folders, None)?,
                project.name(),
            ));
        };
        let store = intent.open(env)?;
        let ProjectInfo { id, name, .. } = project_named(env, &store, wanted)?;
        let project = match checkout_of(env, &id)? {
            Some(place) => ProjectMemory::in_checkout(store.into(), &id, &place, folders)?,
            None => ProjectMemory::without_checkout(store, Some(&id))?,
        };
        Ok((project, name))
    }

    /// For a search or a list. Personal memories need no project.
    pub fn open_for(&self, env: &Env, filter: &Filter) -> Result<ProjectMemory> {
        if filter.audience != Some(Audience::Personal) || self.project.is_some() {
            return self.open(env, Intent::Read);
        }
        ProjectMemory::without_checkout(Intent::Read.open(env)?, None)
    }
}

/// A command has no deadline, and warns of what could not be kept up to date.
pub fn change<T>(project: &ProjectMemory, work: impl FnOnce(&Change) -> Result<T>) -> Result<T> {
    let change = || project.change(None, |problem| ui::warn(&problem.explain()), work);
    progress::during("Writing to the store", change)
}

/// The current checkout if it is this project's, or else the first that is on record.
pub fn checkout_of(env: &Env, id: &ProjectId) -> Result<Option<Place>> {
    let folders = Folders::load(env)?;
    let candidates = [env.cwd.as_path()].into_iter().chain(folders.holders(id));
    let mut projects =
        candidates.filter_map(|folder| Project::peek_with(env, folder, &folders).ok());
    Ok(projects.find(|project| project.id() == id).map(|project| project.place))
}

/// The store's projects, and the marked folders that have stored nothing yet.
pub fn projects(env: &Env, store: &Store) -> Result<Vec<ProjectInfo>> {
    let mut projects = store.projects()?;
    for (folder, id) in Folders::load(env)?.live() {
        let name = Place { root: folder.into(), tree: folder.into(), git_dir: None }.name();
        match projects.iter_mut().find(|project| *project.id == *id) {
            Some(unnamed) if unnamed.name == id => unnamed.name = name,
            Some(_) => {}
            None => projects.push(ProjectInfo { id: id.into(), name, memories: 0 }),
        }
    }
    projects.sort_by(|a, b| (&a.name, &a.id).cmp(&(&b.name, &b.id)));
    Ok(projects)
}

pub fn project_named(env: &Env, store: &Store, wanted: &str) -> Result<ProjectInfo> {
    let mut found = projects(env, store)?;
    if found.iter().any(|project| *project.id == *wanted) {
        found.retain(|project| *project.id == *wanted);
    } else {
        found.retain(|project| project.name.to_lowercase() == wanted.to_lowercase());
    }
    if found.len() > 1 {
        let ids: Vec<_> = found.iter().map(|project| &*project.id).collect();
        let ids = ids.join(", ");
        let cause = format!("several projects are called {wanted:?}");
        bail!(Problem::new(cause, format!("name one by its id: {ids}")));
    }
    found.pop().with_context(|| {
        Problem::new(format!("there is no project {wanted:?}"), "`mnemo projects` lists them")
    })
}
