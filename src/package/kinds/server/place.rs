//! A server's entry in an agent's file: the user's, and mnemo's own.

use serde_json::json;

use super::{Server, entry};
use crate::agent::command::Job;
use crate::agent::spec::{EntryPart, Mcp, Object, Provenance, leaves, template};
use crate::base::config::OFF;
use crate::base::problem::Problem;
use crate::edit::{self, Item};
use crate::package::kinds::permissions;
use crate::package::launch::Launch;
use crate::package::part::Body;
use crate::package::phrase::Phrase;
use crate::package::placing::{OwnershipTest, Piece, Surface, Target};

/// Names the project, for an agent that starts its servers elsewhere.
const WORKSPACE: &str = "MNEMO_WORKSPACE";

impl Body for Server {
    fn place(&self, target: &Target) -> Result<Vec<Piece>, Problem> {
        let Some((mcp, file, key)) = target.server_table() else {
            return target.cannot("it takes no MCP servers");
        };
        let fields = self.entry(target, mcp).map_err(|cause| Problem::new(cause, ""))?;
        let (path, defaults) = (mcp.entry_key(key, target.name), mcp.defaults.clone());
        let entry = Item::Entry { path, fields, defaults, yields: true };
        Ok(after_settings(target, target.config_piece(Surface::Mcp, file, entry)))
    }

    fn launch(&self) -> Option<&Launch> {
        if let Server::Local(launch) = self { Some(launch) } else { None }
    }

    fn phrases(&self) -> Vec<&Phrase> {
        match self {
            Server::Local(launch) => launch.phrases().collect(),
            Server::Remote { url, headers } => {
                headers.iter().map(|(_, value)| value).chain([url]).collect()
            }
        }
    }
}

impl Server {
    fn entry(&self, target: &Target, mcp: &Mcp) -> Result<Object, String> {
        let launch = match self {
            Server::Remote { url, headers } => return entry::remote(mcp, url, headers),
            Server::Local(launch) => launch,
        };
        if launch.per_project && mcp.starts_elsewhere && mcp.workspace.is_none() {
            return Err(
                "it starts servers outside the project, so none can be for chosen projects".into(),
            );
        }
        if mcp.variables.inherits_none && launch.variables().next().is_some() {
            return Err("it passes none of your variables on to a local server".into());
        }
        Ok(entry::direct(mcp, launch).unwrap_or_else(|| through_mnemo(target, mcp, launch)))
    }
}

/// The entry holds nothing of the declaration but the names of its variables, which some agents
/// would not pass on otherwise.
fn through_mnemo(target: &Target, mcp: &Mcp, launch: &Launch) -> Object {
    let names = Vec::from_iter(launch.variables());
    let mut variables = if launch.per_project { workspace_variable(mcp) } else { Object::new() };
    // An unset variable stops some agents, and a project that did not choose the server needs none.
    if !(launch.per_project && mcp.variables.inherits_all) {
        variables.extend(names.iter().filter_map(|name| passed_on(mcp, name)));
    }
    let command = target.invocation(Job::Serve { addon: target.name.into() });
    let mut entry = entry::local(mcp, &command.program, &command.args(), variables);
    entry::inherit(mcp, &mut entry, &names);
    entry
}

/// `mnemo mcp`.
pub struct MemoryServer;

impl Body for MemoryServer {
    fn place(&self, target: &Target) -> Result<Vec<Piece>, Problem> {
        Ok(after_settings(target, MemoryServer::in_config(target)))
    }
}

impl MemoryServer {
    pub fn in_config(target: &Target) -> Option<Piece> {
        let (mcp, file, key) = target.server_table()?;
        let key = mcp.entry_key(key, target.name);
        let is_set = |field: &String| target.has_key(file, &edit::join(&key, field));
        let is_user_deciding = mcp.approval_set_by.as_ref().is_some_and(is_set);
        MemoryServer::piece(target, key, is_user_deciding, |item| {
            target.config_piece(Surface::Mcp, file, item)
        })
    }

    /// `put` puts the entry into its file.
    pub fn piece(
        target: &Target,
        path: Vec<String>,
        is_user_deciding: bool,
        put: impl FnOnce(Item) -> Option<Piece>,
    ) -> Option<Piece> {
        let mcp = target.spec.mcp.as_ref()?;
        let fields = memory_entry(target, mcp);
        let mut defaults =
            if is_user_deciding { Object::new() } else { permissions::in_entry(target) };
        let grants =
            if defaults.is_empty() { Vec::new() } else { permissions::allowed_tools(target) };
        template::merge(&mut defaults, mcp.defaults.clone());
        template::merge(&mut defaults, mcp.always_load.clone());
        entry::inherit(mcp, &mut defaults, &[OFF]);
        let test =
            OwnershipTest::runs(&fields.clone().into(), &target.choices.program, "mcp", Vec::new());
        let piece = put(Item::Entry { path, fields, defaults, yields: false })?;
        Some(Piece { grants, ..piece.known_by(test) })
    }
}

fn memory_entry(target: &Target, mcp: &Mcp) -> Object {
    let id = target.spec.id.as_str();
    let mut variables = workspace_variable(mcp);
    for (name, value) in
        [("MNEMO_AGENT", id), ("MNEMO_MCP_CLIENT", id), ("MNEMO_MCP_TRANSPORT", "stdio")]
    {
        variables.insert(name.into(), value.into());
    }
    if mcp.variables.allows_unset {
        variables.extend(passed_on(mcp, OFF));
    }
    let agent = if matches!(mcp.provenance, Provenance::Args) { Some(id.into()) } else { None };
    let command = target.invocation(Job::Mcp { agent, tools: None });
    entry::local(mcp, &command.program, &command.args(), variables)
}

/// The entry, after the settings that its file needs.
fn after_settings(target: &Target, entry: Option<Piece>) -> Vec<Piece> {
    let (Some((mcp, file, _)), Some(entry)) = (target.server_table(), entry) else {
        return Vec::new();
    };
    let setting =
        |(path, value)| target.config_piece(Surface::Mcp, file, Item::Setting { path, value });
    leaves(&mcp.settings).into_iter().filter_map(setting).chain([entry]).collect()
}

/// A variable under its own name, if the agent can refer to one.
fn passed_on(mcp: &Mcp, name: &str) -> Option<(String, serde_json::Value)> {
    Some((name.into(), mcp.variables.reference(EntryPart::Env, name)?.into()))
}

fn workspace_variable(mcp: &Mcp) -> Object {
    mcp.workspace.iter().map(|folder| (WORKSPACE.into(), json!(folder))).collect()
}
