//! Which agents a command is about.

use std::path::Path;

use anyhow::Result;

use super::ui::{self, Exit};
use super::{mode::Mode, prompt};
use crate::agent::spec::{AgentSpec, Registry};
use crate::base::env::Env;
use crate::base::problem::{self, Problem};
use crate::package::AddonFile;
use crate::wiring::install::Setup;
use crate::wiring::plan::{Record, Scope};

/// Agents on the command line, with or without a flag.
#[derive(clap::Args)]
pub struct AgentNames {
    /// Agents by id or alias, or `all`
    #[arg(value_name = "AGENT", value_delimiter = ',')]
    agents: Vec<String>,
    /// The same as naming them
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    agent: Vec<String>,
}

impl AgentNames {
    pub fn all(&self) -> Vec<String> {
        [&self.agents[..], &self.agent].concat()
    }
}

/// Every spec, with a warning for each broken one.
pub fn registry(env: &Env) -> Registry {
    let registry = Registry::load(env);
    for (path, error) in &registry.broken {
        let is_spec = path.extension().is_some();
        let what = if is_spec { "This spec is" } else { "Your specs are" };
        ui::warn(&format!("{}. {what} ignored until that is mended.", problem::explain(error)));
    }
    registry
}

/// Only the specs that these names need, if they are plain ids: parsing all takes longer than the rest.
pub fn registry_for(env: &Env, names: &[String]) -> Registry {
    let few = Registry::load_only(env, names);
    let enough = !names.is_empty()
        && few.specs.len() == names.len()
        && few.specs.iter().all(|spec| spec.successor.is_none());
    // The user's own files may name any agent.
    let has_own_files = Registry::has_user_specs(env) || AddonFile::path(env).exists();
    if enough && !has_own_files { few } else { registry(env) }
}

pub fn one<'r>(registry: &'r Registry, name: &str) -> Result<&'r AgentSpec> {
    registry.named(name).ok_or_else(|| {
        let hint = match registry.suggest(name) {
            _ if name.starts_with('.') || name.contains(['/', '\\']) => {
                "to name a folder, put --path before it".into()
            }
            Some(id) => format!("did you mean `{id}`? `mnemo agents` lists them all"),
            None => "`mnemo agents` lists them all".into(),
        };
        Exit::Usage(Problem::new(format!("no agent is called `{name}`"), hint)).into()
    })
}

/// In the order given, each once.
pub fn named<'r>(registry: &'r Registry, names: &[String]) -> Result<Vec<&'r AgentSpec>> {
    let mut specs = Vec::new();
    for name in names {
        if name.trim().eq_ignore_ascii_case("all") {
            registry.specs.iter().for_each(|spec| add(&mut specs, spec));
        } else {
            add(&mut specs, one(registry, name)?);
        }
    }
    Ok(specs)
}

/// The named agents' ids, or `None` for no restriction.
pub fn only(registry: &Registry, names: &[String]) -> Result<Option<Vec<String>>> {
    let ids = named(registry, names)?.into_iter().map(|spec| spec.id.clone());
    Ok(if names.is_empty() { None } else { Some(ids.collect()) })
}

/// The named agents; else those picked on a terminal; else the detected ones.
pub fn agents<'r>(
    env: &Env,
    registry: &'r Registry,
    names: &[String],
    mode: &Mode,
    question: &str,
) -> Result<Vec<&'r AgentSpec>> {
    if !names.is_empty() {
        return named(registry, names);
    }
    picked_or_detected(env, registry, mode, question, |_| false)
}

/// In the picker, an agent that is in use elsewhere starts out ticked although it is not detected.
pub fn picked_or_detected<'r>(
    env: &Env,
    registry: &'r Registry,
    mode: &Mode,
    question: &str,
    is_in_use: impl Fn(&AgentSpec) -> bool,
) -> Result<Vec<&'r AgentSpec>> {
    let (detected, others): (Vec<_>, Vec<_>) =
        registry.specs.iter().partition(|spec| spec.is_detected(env));
    if !mode.may_ask() {
        return Ok(detected);
    }
    let (elsewhere, others): (Vec<_>, Vec<_>) =
        others.into_iter().partition(|spec| is_in_use(spec));
    prompt::pick(question, detected, &elsewhere, others)
}

/// The agents that are set up for the user, or in this checkout.
pub fn set_up<'r>(
    env: &Env,
    registry: &'r Registry,
    record: &Record,
    tree: Option<&Path>,
) -> Result<Vec<&'r AgentSpec>> {
    let mut ids = Vec::new();
    for scope in tree.map(|tree| Scope::Project(tree.into())).into_iter().chain([Scope::User]) {
        let installed = Setup::new(env, registry, scope, record).installed()?;
        ids.extend(installed.iter().map(|installed| installed.wiring.spec.id.clone()));
    }
    Ok(registry.specs.iter().filter(|spec| ids.contains(&spec.id)).collect())
}

/// Adds each agent's successor where that is detected, and says so.
pub fn with_successors<'r>(
    env: &Env,
    registry: &'r Registry,
    mut specs: Vec<&'r AgentSpec>,
) -> Vec<&'r AgentSpec> {
    for spec in specs.clone() {
        if let Some(successor) = spec.successor.as_ref().and_then(|id| registry.get(id))
            && successor.is_detected(env)
            && !specs.iter().any(|known| known.id == successor.id)
        {
            remark!(
                "{} succeeds {} and is installed, so it is set up too.\n",
                successor.name,
                spec.name
            );
            specs.push(successor);
        }
    }
    specs
}

fn add<'r>(specs: &mut Vec<&'r AgentSpec>, spec: &'r AgentSpec) {
    if !specs.iter().any(|known| known.id == spec.id) {
        specs.push(spec);
    }
}
