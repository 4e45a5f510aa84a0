//! The server's entry.

use serde_json::{Value, json};

use super::{Wiring, entries};
use crate::agent::command::Job;
use crate::agent::spec::{EntryPart, Mcp, Object, Provenance, leaves, template};
use crate::base::config::OFF;
use crate::edit::{self, Item};
use crate::package::{Launch, Phrase, Server, Sign};
use crate::wiring::plan::{Piece, Surface};

/// Names the project, for an agent that starts its servers elsewhere.
const WORKSPACE: &str = "MNEMO_WORKSPACE";

impl Wiring<'_> {
    /// The entry, after the settings that it needs.
    pub(super) fn server_with_settings(&self) -> Vec<Piece> {
        let (Some(mcp), Some((file, _)), Some(server)) =
            (&self.spec.mcp, self.server_table(), self.server())
        else {
            return Vec::new();
        };
        let settings = leaves(&mcp.settings).into_iter().filter_map(|(path, value)| {
            self.config_piece(Surface::Mcp, file, Item::Setting { path, value })
        });
        settings.chain([server]).collect()
    }

    pub fn server(&self) -> Option<Piece> {
        let mcp = self.spec.mcp.as_ref()?;
        let (file, key) = self.server_table()?;
        let key = mcp.entry_key(key, &self.package.name);
        let is_user_deciding = mcp
            .approval_set_by
            .as_ref()
            .is_some_and(|it| self.has_key(file, &edit::join(&key, it)));
        self.server_piece(mcp, key, is_user_deciding, |item| {
            self.config_piece(Surface::Mcp, file, item)
        })
    }

    /// The spec's name for the file of servers, and the key that they have there.
    pub(super) fn server_table(&self) -> Option<(&str, &[String])> {
        let mcp = self.spec.mcp.as_ref()?;
        let file = self.scoped(&mcp.file, &mcp.project_file)?;
        let alias = mcp
            .key_alias
            .as_ref()
            .filter(|it| self.has_key(file, it) && !self.has_key(file, &mcp.key));
        Some((file, alias.unwrap_or(&mcp.key)))
    }

    fn has_key(&self, file: &str, key: &[String]) -> bool {
        self.config_path(file, key).is_some_and(|path| self.seen.has_key(&path, key))
    }

    /// Our entry as it stands in the agent's file, with the words of its command.
    pub fn server_on_disk(&self) -> Option<(Value, Vec<String>)> {
        let piece = if self.choices.plugin {
            self.plugin_server(&self.plugin_folder()?)
        } else {
            self.server()
        }?;
        let entry = self.seen.value(&piece.path, piece.item()?.path()?)?;
        let words = piece.command_in(&entry);
        Some((entry, words))
    }

    /// Why the agent cannot have the package's server.
    pub(super) fn server_gap(&self) -> Option<String> {
        let server = self.package.server.as_ref().filter(|it| **it != Server::Memory)?;
        match &self.spec.mcp {
            Some(mcp) => self.entry(mcp, server).err(),
            None => Some("it takes no MCP servers".into()),
        }
    }

    /// `place` puts the entry into its file.
    pub(super) fn server_piece(
        &self,
        mcp: &Mcp,
        path: Vec<String>,
        is_user_deciding: bool,
        place: impl FnOnce(Item) -> Option<Piece>,
    ) -> Option<Piece> {
        let server = self.package.server.as_ref()?;
        let fields = self.entry(mcp, server).ok()?;
        let mut defaults = if is_user_deciding { Object::new() } else { self.entry_approval() };
        let grants = if defaults.is_empty() { Vec::new() } else { self.package.allow.clone() };
        template::merge(&mut defaults, mcp.defaults.clone());
        if *server != Server::Memory {
            return place(Item::Entry { path, fields, defaults, yields: true });
        }
        template::merge(&mut defaults, mcp.always_load.clone());
        entries::inherit(mcp, &mut defaults, &[OFF]);
        let sign = Sign::runs(&fields.clone().into(), &self.choices.program, "mcp", Vec::new());
        let piece = place(Item::Entry { path, fields, defaults, yields: false })?;
        Some(Piece { grants, ..piece.known_by(sign) })
    }

    fn entry(&self, mcp: &Mcp, server: &Server) -> Result<Object, String> {
        match server {
            Server::Memory => Ok(self.memory_entry(mcp)),
            Server::Remote { url, headers } => entries::remote(mcp, url, headers),
            Server::Local(launch)
                if launch.per_project && mcp.starts_elsewhere && mcp.workspace.is_none() =>
            {
                Err("it starts servers outside the project, so none can be for chosen projects"
                    .into())
            }
            Server::Local(launch)
                if mcp.variables.inherits_none
                    && launch.phrases().flat_map(Phrase::variables).next().is_some() =>
            {
                Err("it passes none of your variables on to a local server".into())
            }
            Server::Local(launch) => Ok(entries::direct(mcp, launch)
                .unwrap_or_else(|| self.entry_through_mnemo(mcp, launch))),
        }
    }

    fn memory_entry(&self, mcp: &Mcp) -> Object {
        let id = self.spec.id.as_str();
        let mut variables = workspace_variable(mcp);
        for (name, value) in
            [("MNEMO_AGENT", id), ("MNEMO_MCP_CLIENT", id), ("MNEMO_MCP_TRANSPORT", "stdio")]
        {
            variables.insert(name.into(), value.into());
        }
        if mcp.variables.allows_unset {
            let reference = mcp.variables.reference(EntryPart::Env, OFF);
            variables.extend(reference.map(|reference| (OFF.into(), json!(reference))));
        }
        let agent = matches!(mcp.provenance, Provenance::Args).then(|| id.into());
        let command = self.invocation(Job::Mcp { agent, tools: None });
        entries::local(mcp, &command.program, &command.args(), variables)
    }

    /// The entry holds nothing of the declaration but the names of its variables, which some agents
    /// would not pass on otherwise.
    fn entry_through_mnemo(&self, mcp: &Mcp, launch: &Launch) -> Object {
        let names = Vec::from_iter(launch.phrases().flat_map(Phrase::variables));
        let mut variables =
            if launch.per_project { workspace_variable(mcp) } else { Object::new() };
        // An unset variable stops some agents, and a project that did not choose the server needs none.
        if !(launch.per_project && mcp.variables.inherits_all) {
            for name in &names {
                variables.extend(
                    mcp.variables
                        .reference(EntryPart::Env, name)
                        .map(|it| ((*name).into(), json!(it))),
                );
            }
        }
        let command = self.invocation(Job::Serve { addon: self.package.name.clone() });
        let mut entry = entries::local(mcp, &command.program, &command.args(), variables);
        entries::inherit(mcp, &mut entry, &names);
        entry
    }
}

fn workspace_variable(mcp: &Mcp) -> Object {
    mcp.workspace.iter().map(|folder| (WORKSPACE.into(), json!(folder))).collect()
}
