//! mnemo's own server, `mnemo mcp`.

use super::entry::{self, after_settings, passed_on, workspace_variable};
use crate::agent::command::Job;
use crate::agent::spec::{Mcp, Object, Provenance, template};
use crate::base::config::SERVER_VARIABLES;
use crate::base::problem::Problem;
use crate::edit::{self, Item};
use crate::package::kinds::permissions;
use crate::package::part::{Body, Placement};
use crate::package::placing::{OwnershipTest, Piece, Surface, Target};

pub struct MemoryServer;

impl Body for MemoryServer {
    fn place(&self, target: &Target) -> Result<Placement, Problem> {
        Ok(after_settings(target, MemoryServer::in_config(target)).into())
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
        entry::inherit(mcp, &mut defaults, &SERVER_VARIABLES);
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
        variables.extend(SERVER_VARIABLES.iter().filter_map(|name| passed_on(mcp, name)));
    }
    let agent = if matches!(mcp.provenance, Provenance::Args) { Some(id.into()) } else { None };
    let command = target.invocation(Job::Mcp { agent, tools: None });
    entry::local(mcp, &command.program, &command.args(), variables)
}
