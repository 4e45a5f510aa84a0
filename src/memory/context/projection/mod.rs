//! The context block as a rule file, for agents that hooks cannot show it to. Only this module puts
//! memory into a work tree.

mod write;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::agent::spec::{Registry, Rule};
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::memory::{Budget, Store};
use crate::project::{Folders, Marker, Place, Project, ProjectionFile};
use write::Writer;

/// Whose block a change may have altered.
pub enum Affected {
    Nobody,
    /// By id.
    Project(String),
    Everyone,
}

impl Affected {
    /// For a memory of this project, or with `None` a personal one.
    pub fn by(project: Option<&str>) -> Affected {
        project.map_or(Affected::Everyone, |id| Affected::Project(id.into()))
    }

    fn includes(&self, id: &str) -> bool {
        match self {
            Affected::Nobody => false,
            Affected::Project(affected) => affected == id,
            Affected::Everyone => true,
        }
    }
}

/// What a refresh did.
#[derive(Default)]
pub struct Refreshed {
    /// By real path.
    pub written: Vec<PathBuf>,
    /// The projections that could not be kept up to date. The caller tells the user.
    pub problems: Vec<Problem>,
}

pub struct Projections<'a> {
    pub env: &'a Env,
    pub store: &'a Store,
    /// The checkout in use gets its files. Any other is kept fresh only if it has them.
    pub here: Option<&'a Project>,
}

impl Projections<'_> {
    /// The one way to change memory. Once the change is stored, no projection can make it fail.
    pub fn change<T>(
        &self,
        work: impl FnOnce() -> Result<(T, Affected)>,
    ) -> Result<(T, Vec<Problem>)> {
        let (value, affected) = work()?;
        Ok((value, self.refresh(&affected).problems))
    }

    pub fn refresh(&self, affected: &Affected) -> Refreshed {
        let mut writer = Writer::new(self.env);
        if matches!(affected, Affected::Nobody) {
            return writer.finish();
        }
        let here = self.here.filter(|project| affected.includes(project.id()));
        if let Some(project) = here {
            self.refresh_project(project, &mut writer);
        }
        let folders = Folders::load(self.env).unwrap_or_else(|error| {
            writer.report(&error);
            Folders::default()
        });
        let every_spec = LazyCell::new(|| Registry::load(self.env));
        for (folder, id) in folders.opted_in() {
            if !affected.includes(id) {
                continue;
            }
            // A moved project may have left a link.
            let Ok(folder) = &dunce::canonicalize(folder) else { continue };
            if here.is_some_and(|here| here.place.root == *folder) {
                continue;
            }
            match Project::peek_with(self.env, folder, &folders) {
                Ok(project) if project.place.root == *folder => {
                    self.refresh_project(&project, &mut writer)
                }
                _ => self.empty_former_project(folder, &every_spec, &mut writer),
            }
        }
        writer.finish()
    }

    fn refresh_project(&self, project: &Project, writer: &mut Writer) {
        let registry = Registry::load_only(self.env, &project.marker.projections);
        if rules(&registry).next().is_none() {
            return;
        }
        // Rendered under the lock, so that the last block to be written is the newest.
        if let Err(error) = writer.lock() {
            return writer.report(&error);
        }
        for place in project.place.checkouts() {
            let in_use = self.here.is_some_and(|here| here.place == place);
            let block = LazyCell::new(|| block(self.env, self.store, project.id(), &place));
            for rule in rules(&registry) {
                let file = ProjectionFile::new(&place, rule);
                if in_use || file.real.exists() {
                    writer.update(&file, &block, project.marker.private);
                }
            }
        }
    }

    /// Where the marker is gone or broken, nothing would keep a projection fresh.
    fn empty_former_project(&self, folder: &Path, registry: &Registry, writer: &mut Writer) {
        for place in Place::at(folder).checkouts() {
            for rule in rules(registry) {
                writer.abandon(&ProjectionFile::new(&place, rule));
            }
        }
    }
}

/// The block for a dry run or a check, if any projection is on. This changes no file.
pub fn preview(env: &Env, marker: &Marker) -> Result<Option<String>> {
    if marker.projections.is_empty() {
        return Ok(None);
    }
    block(env, &Store::open_read_only(env)?, &marker.id, &Place::here(env)?).map(Some)
}

fn block(env: &Env, store: &Store, project: &str, place: &Place) -> Result<String> {
    let budget = Budget::chars(Config::load(env)?.context_budget);
    store.visit(project, place, || Ok(store.context(project, budget)?.text))
}

/// Whether this agent's file in this checkout shows the block as it is now.
pub fn is_current(env: &Env, store: &Store, project: &Project, agent: &str) -> bool {
    if !project.marker.projections.iter().any(|id| id == agent) {
        return false;
    }
    let rule = Registry::load_one(env, agent).and_then(|spec| spec.project.projection);
    let (Some(rule), Ok(block)) = (rule, block(env, store, project.id(), &project.place)) else {
        return false;
    };
    let file = ProjectionFile::new(&project.place, &rule);
    file.read().is_ok_and(|found| found == Some(file.text_with(&block)))
}

fn rules(registry: &Registry) -> impl Iterator<Item = &Rule> {
    registry.specs.iter().filter_map(|spec| spec.project.projection.as_ref())
}
