//! The context block as a rule file, for agents that hooks cannot show it to. Only this module puts
//! memory into a work tree.

mod write;

use std::cell::LazyCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;

use crate::agent::spec::{Registry, Rule};
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::memory::{Budget, ProjectMemory, Store};
use crate::project::{Folders, Marker, Place, Project, ProjectId, ProjectionFile};
use write::Writer;

/// What a refresh did.
#[derive(Default)]
pub struct Refreshed {
    /// By real path.
    pub written: Vec<PathBuf>,
    /// The projections that could not be kept up to date. The caller tells the user.
    pub problems: Vec<Problem>,
}

pub struct Projections<'a> {
    pub store: &'a Rc<Store>,
    /// The checkout in use gets its files. Any other is kept fresh only if it has them.
    pub here: Option<&'a Project>,
}

impl Projections<'_> {
    /// Those of one project, or of all.
    pub fn refresh(&self, only: Option<&ProjectId>) -> Refreshed {
        let (env, mut writer) = (&self.store.env, Writer::new(&self.store.env));
        let is_affected = |id: &str| only.is_none_or(|only| **only == *id);
        let here = self.here.filter(|project| is_affected(project.id()));
        if let Some(project) = here {
            self.refresh_project(project, &mut writer);
        }
        let folders = Folders::load(env).unwrap_or_else(|error| {
            writer.report(&error);
            Folders::default()
        });
        let every_spec = LazyCell::new(|| Registry::load(env));
        for (folder, id) in folders.opted_in() {
            if !is_affected(id) {
                continue;
            }
            // A moved project may have left a link.
            let Ok(folder) = &dunce::canonicalize(folder) else { continue };
            if here.is_some_and(|here| here.place.root == *folder) {
                continue;
            }
            match Project::peek_with(env, folder, &folders) {
                Ok(project) if project.place.root == *folder => {
                    self.refresh_project(&project, &mut writer)
                }
                _ => self.empty_former_project(folder, &every_spec, &mut writer),
            }
        }
        writer.finish()
    }

    fn refresh_project(&self, project: &Project, writer: &mut Writer) {
        let registry = Registry::load_only(&self.store.env, &project.marker.projections);
        if rules(&registry).next().is_none() {
            return;
        }
        // Rendered under the lock, so that the last block to be written is the newest.
        if let Err(error) = writer.lock() {
            return writer.report(&error);
        }
        for place in project.place.checkouts() {
            let in_use = self.here.is_some_and(|here| here.place == place);
            let block = LazyCell::new(|| block(self.store, project.id(), &place));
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
    block(&Store::open_read_only(env)?.into(), &marker.id, &Place::here(env)?).map(Some)
}

fn block(store: &Rc<Store>, id: &ProjectId, place: &Place) -> Result<String> {
    let budget = Budget::chars(Config::load(&store.env)?.context_budget);
    Ok(ProjectMemory::in_checkout(store.clone(), id, place, &[])?.context(budget)?.text)
}

/// Whether this agent's file in this checkout shows the block as it is now.
pub fn is_current(memory: &ProjectMemory, project: &Project, agent: &str) -> bool {
    if !project.marker.projections.iter().any(|id| id == agent) {
        return false;
    }
    let rule =
        Registry::load_one(&memory.store.env, agent).and_then(|spec| spec.project.projection);
    let block = block(&memory.store, project.id(), &project.place);
    let (Some(rule), Ok(block)) = (rule, block) else {
        return false;
    };
    let file = ProjectionFile::new(&project.place, &rule);
    file.read().is_ok_and(|found| found == Some(file.text_with(&block)))
}

fn rules(registry: &Registry) -> impl Iterator<Item = &Rule> {
    registry.specs.iter().filter_map(|spec| spec.project.projection.as_ref())
}
