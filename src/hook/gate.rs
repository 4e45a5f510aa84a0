//! Whose event this is, in which project, and whether another of mnemo's hooks will handle it.

use std::path::Path;

use anyhow::Result;

use super::dialect::Dialect;
use super::idle::Idle;
use crate::agent::command::has_hook;
use crate::agent::payload::Payload;
use crate::agent::spec::{AgentSpec, Moment, Registry};
use crate::base::env::Env;
use crate::project::{Place, Project, Unmarked};

/// The marked projects among the agent's folders, each once and at least one. The inner error means
/// that a folder has a marker, but that mnemo cannot tell whether it counts.
pub fn projects(
    env: &Env,
    dialect: &Dialect,
    payload: &Payload,
    readable: bool,
    on_marker: impl Fn(),
) -> Result<Result<Vec<Project>>, Idle> {
    let mut folders = payload.paths(&dialect.hooks.payload.folder);
    if !readable {
        folders.push(env.cwd.clone());
    }
    let (mut projects, mut idle) = (Vec::<Project>::new(), Idle::NoFolderNamed);
    for folder in folders {
        let place = Place::marked(env, &folder).inspect(|_| on_marker());
        match place.and_then(|place| Project::find_at(env, place)) {
            Ok(project) if projects.iter().any(|known| known.id() == project.id()) => {}
            Ok(project) => projects.push(project),
            Err(Unmarked::NoRecord(error)) => return Ok(Err(error)),
            Err(why) => idle = Idle::Unmarked(why.problem(env)),
        }
        // These folders are guesses at one.
        if !readable && !projects.is_empty() {
            break;
        }
    }
    if projects.is_empty() { Err(idle) } else { Ok(Ok(projects)) }
}

/// The project as seen from another of its checkouts, if the session has moved on to one.
pub fn entered_checkout(dialect: &Dialect, payload: &Payload, start: &Project) -> Option<Project> {
    let folder = dialect.current_folder(payload);
    if payload.paths(&dialect.hooks.payload.folder).first() == Some(&folder) {
        return None;
    }
    let place = Place::marked(payload.env, &folder).ok()?;
    let is_another = place.root == start.place.root && place.tree != start.place.tree;
    if is_another { Some(Project { place, ..start.clone() }) } else { None }
}

pub struct Caller {
    /// The agent that the command line names.
    host: Box<AgentSpec>,
    /// The agent that is calling, if it only borrows the host's hooks.
    guest: Option<Box<AgentSpec>>,
    runs_hosts_user_hooks: bool,
}

impl Caller {
    pub fn identify(env: &Env, host: Box<AgentSpec>, payload: &Payload) -> Result<Caller, Idle> {
        let guests = &host.hooks.as_ref().ok_or(Idle::UnknownEvent)?.guests;
        let Some(guest) = guests.iter().find(|guest| payload.passes(&guest.when)).cloned() else {
            return Ok(Caller { host, guest: None, runs_hosts_user_hooks: true });
        };
        let spec = Registry::load_dialect(Some(env), &guest.id)
            .ok_or_else(|| Idle::UnknownAgent(guest.id.clone()))?;
        Ok(Caller { host, guest: Some(spec), runs_hosts_user_hooks: !guest.project_only })
    }

    pub fn spec(&self) -> &AgentSpec {
        self.guest.as_ref().unwrap_or(&self.host)
    }

    /// An agent's own hook goes before a borrowed one, and the user's before a project's
    /// unless the spec says otherwise.
    pub fn has_another_hook(
        &self,
        env: &Env,
        tree: &Path,
        moment: Moment,
        from_project: bool,
    ) -> bool {
        let has = |spec: &AgentSpec, checkouts: &[Option<&Path>]| {
            let Some(whole) = Registry::load_one(env, &spec.id) else { return false };
            checkouts.iter().any(|checkout| has_hook(env, &whole, *checkout, moment))
        };
        if self.guest.as_ref().is_some_and(|guest| has(guest, &[None, Some(tree)])) {
            return true;
        }
        if self.host.hooks.as_ref().is_some_and(|hooks| hooks.project_first) {
            // Started in a folder below the root, the agent may not load the project's hooks.
            return !from_project && has(&self.host, &[Some(&env.cwd)]);
        }
        from_project && self.runs_hosts_user_hooks && has(&self.host, &[None])
    }
}
