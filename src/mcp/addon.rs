//! `mnemo serve`: starting a user's server where the agent cannot do that by itself.

use std::process::Command;

use anyhow::{Context, Result, ensure};
use rmcp::ServerHandler;
use rmcp::model::{Implementation, ServerCapabilities, ServerConfig};

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::approvals::Approvals;
use crate::package::kinds::server::{SERVER, followed};
use crate::package::launch::PROJECT;
use crate::package::served::ALL_AGENTS;
use crate::package::{AddonFile, Addons, Part, repository};
use crate::project::Project;

/// Stands in for a server that this project has not chosen.
struct NoTools(String);

impl ServerHandler for NoTools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(&self.0, env!("CARGO_PKG_VERSION")))
    }
}

pub fn serve_addon(env: &Env, name: &str) -> Result<()> {
    let server = match Addons::load_one(env, &SERVER, name) {
        Ok(declared) => declared.body,
        Err(problem) => match from_a_bundle(env, name)? {
            Some(part) => part.body,
            None => followed(env, name)?.ok_or(problem)?,
        },
    };
    let launch = server.launch().with_context(|| {
        Problem::new(format!("`{name}` is a remote server now"), "run `mnemo setup refresh`")
    })?;
    let workspace = env.folder_var("MNEMO_WORKSPACE").filter(|folder| folder.is_dir());
    let is_chosen = || {
        let project = Project::find(env, workspace.as_ref().unwrap_or(&env.cwd));
        project.is_ok_and(|project| project.addons.iter().any(|chosen| chosen == name))
    };
    if launch.per_project && !is_chosen() {
        return super::answer_with(NoTools(name.into()));
    }
    let (project, mut env) = (workspace.unwrap_or_else(|| env.cwd.clone()), env.clone());
    env.vars.insert(PROJECT.into(), project.to_string_lossy().into());
    let mut command = launch.command(&env).with_context(|| format!("cannot start `{name}`"))?;
    if launch.cwd.is_none() && launch.needs_the_project() {
        command.current_dir(project);
    }
    become_program(command).with_context(|| format!("cannot start `{name}`"))
}

/// An error unless it is just what the user approved.
fn from_a_bundle(env: &Env, name: &str) -> Result<Option<Part>> {
    for bundle in AddonFile::read(env).iter().flat_map(AddonFile::bundles) {
        if let Some(part) = repository::in_bundle(env, &bundle.name, &SERVER, name)? {
            let cause = format!(
                "the server `{name}` of the bundle `{}` is not as you approved it",
                bundle.name
            );
            ensure!(
                repository::is_approved(env, &Approvals::load(env)?, &part),
                Problem::new(cause, "run `mnemo trust`")
            );
            return Ok(Some(part));
        }
    }
    Ok(None)
}

/// It starts only while it is just what the user approved.
pub fn serve_from_repository(env: &Env, name: &str) -> Result<()> {
    let project = Project::find(env, &env.cwd).map_err(|why| why.problem(env))?;
    let (mut env, tree) = (repository::within(env, &project), &project.place.tree);
    let source = repository::served(&env, &project, ALL_AGENTS, "servers")?.remove(name);
    let part = source
        .map(|source| repository::read_again(&env, &SERVER, name, &source))
        .transpose()?
        .flatten();
    let part = part.with_context(|| {
        Problem::new(format!("this repository has no server `{name}` now"), "run `mnemo sync`")
    })?;
    let cause = format!("this repository's server `{name}` is not as you approved it");
    ensure!(
        repository::is_approved(&env, &Approvals::load(&env)?, &part),
        Problem::new(cause, "run `mnemo trust`")
    );
    let launch = part.body.launch().with_context(|| {
        Problem::new(format!("`{name}` is a remote server now"), "run `mnemo sync`")
    })?;
    env.vars.insert(PROJECT.into(), tree.to_string_lossy().into());
    let mut command = launch.command(&env).with_context(|| format!("cannot start `{name}`"))?;
    command.env("CLAUDE_PROJECT_DIR", tree);
    become_program(command).with_context(|| format!("cannot start `{name}`"))
}

#[cfg(unix)]
fn become_program(mut command: Command) -> std::io::Result<()> {
    Err(std::os::unix::process::CommandExt::exec(&mut command))
}

#[cfg(not(unix))]
fn become_program(mut command: Command) -> std::io::Result<()> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
