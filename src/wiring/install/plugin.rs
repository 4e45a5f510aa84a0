//! The same wiring, as the agent's plugin.

use std::path::{Path, PathBuf};

use super::Wiring;
use crate::agent::spec::{FileTraits, MNEMO, template};
use crate::edit::{self, Item};
use crate::package::kinds::hook::{MemoryHooks, handlers};
use crate::package::kinds::permissions;
use crate::package::kinds::server::MemoryServer;
use crate::package::placing::{Piece, Surface, texts};
use crate::package::{PROTOCOL, own_skill};

const COMMANDS: [(&str, &str); 2] = [
    ("recall.md", include_str!("../../../templates/commands/recall.md")),
    ("remember.md", include_str!("../../../templates/commands/remember.md")),
];

impl Wiring<'_> {
    /// Where the agent loads a local plugin from, in this scope.
    pub fn plugin_folder(&self) -> Option<PathBuf> {
        let plugin = self.spec.plugin.as_ref()?;
        self.path(self.target().scoped(&plugin.folder, &plugin.project_folder)?)
    }

    /// The plugin, and the permissions, which no plugin can grant itself.
    pub(super) fn installed_plugin(&self) -> Vec<Piece> {
        let (Some(plugin), Some(folder)) = (&self.spec.plugin, self.plugin_folder()) else {
            return Vec::new();
        };
        let mut pieces = self.plugin_in(&folder);
        if let Some(approve) = plugin.approve.as_ref().or(self.spec.approve.as_ref()) {
            pieces.extend(permissions::pieces(&self.target(), approve));
        }
        pieces
    }

    pub fn plugin_in(&self, folder: &Path) -> Vec<Piece> {
        let Some(plugin) = &self.spec.plugin else { return Vec::new() };
        let about = [
            ("version", env!("CARGO_PKG_VERSION")),
            ("description", env!("CARGO_PKG_DESCRIPTION")),
        ];
        let mut pieces = Vec::new();
        for (file, manifest) in &plugin.manifests {
            let text =
                format!("{:#}\n", serde_json::Value::from(template::fill_object(manifest, &about)));
            let (name, seal) = (format!("\"name\": \"{MNEMO}\""), edit::seal(&text));
            let item = texts::recognised(text, &[&name, &seal]);
            pieces.push(Piece::new(folder.join(file), Surface::Plugin, item));
        }
        pieces.extend(self.plugin_server(folder));
        pieces.extend(self.plugin_hooks(folder));
        pieces.push(own_skill().in_folder(&folder.join(&plugin.skills)));
        if let Some(rule) = &plugin.rule {
            let file = texts::rule_file(rule, PROTOCOL);
            pieces.push(Piece::new(folder.join(&rule.file), Surface::Instructions, file));
        }
        if let Some(commands) = &plugin.commands {
            for (name, text) in COMMANDS {
                let path = folder.join(commands).join(name);
                pieces.push(Piece::new(path, Surface::Plugin, texts::markdown(text.into())));
            }
        }
        pieces.into_iter().map(|piece| piece.inside(self.project())).collect()
    }

    pub(super) fn plugin_server(&self, folder: &Path) -> Option<Piece> {
        let (plugin, mcp) = self.spec.plugin.as_ref().zip(self.spec.mcp.as_ref())?;
        let place = |item| Some(strict(folder.join(&plugin.mcp), Surface::Mcp, item));
        MemoryServer::piece(&self.target(), mcp.entry_key(&mcp.key, MNEMO), false, place)
    }

    pub(super) fn plugin_hooks(&self, folder: &Path) -> Vec<Piece> {
        let Some((plugin, hooks)) = self.spec.plugin.as_ref().zip(self.spec.hooks.as_ref()) else {
            return Vec::new();
        };
        let target = self.target();
        handlers(&target, &MemoryHooks::bindings(&target, hooks), &hooks.key, |surface, item| {
            Some(strict(folder.join(&plugin.hooks), surface, item))
        })
    }
}

fn strict(path: PathBuf, surface: Surface, item: Item) -> Piece {
    Piece { traits: Some(FileTraits::default()), ..Piece::new(path, surface, item) }
}
