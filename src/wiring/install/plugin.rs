//! The same wiring, as the agent's plugin.

use std::path::{Path, PathBuf};

use super::{Wiring, texts};
use crate::agent::spec::{FileTraits, template};
use crate::edit::{self, Item};
use crate::wiring::plan::{Piece, Surface};

const COMMANDS: [(&str, &str); 2] = [
    ("recall.md", include_str!("../../../templates/commands/recall.md")),
    ("remember.md", include_str!("../../../templates/commands/remember.md")),
];

impl Wiring<'_> {
    /// Where the agent loads a local plugin from, in this scope.
    pub fn plugin_folder(&self) -> Option<PathBuf> {
        let plugin = self.spec.plugin.as_ref()?;
        self.path(self.scoped(&plugin.folder, &plugin.project_folder)?)
    }

    /// The plugin, and the permissions, which no plugin can grant itself.
    pub(super) fn installed_plugin(&self, folder: &Path) -> Vec<Piece> {
        let approve = self
            .spec
            .plugin
            .iter()
            .flat_map(|plugin| plugin.approve.as_ref().or(self.spec.approve.as_ref()));
        self.plugin_in(folder)
            .into_iter()
            .chain(approve.flat_map(|approve| self.approval(approve)))
            .collect()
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
            let (name, seal) = (format!("\"name\": \"{}\"", self.package.name), edit::seal(&text));
            let item = texts::recognised(text, &[&name, &seal]);
            pieces.push(Piece::new(folder.join(file), Surface::Plugin, item));
        }
        pieces.extend(self.plugin_server(folder));
        pieces.extend(self.plugin_hooks(folder));
        let skills = folder.join(&plugin.skills);
        pieces.extend(self.package.skills.iter().map(|skill| texts::skill_in(&skills, skill)));
        if let Some((rule, text)) = plugin.rule.as_ref().zip(self.package.rule.as_ref()) {
            pieces.push(Piece::new(
                folder.join(&rule.file),
                Surface::Instructions,
                texts::rule_file(rule, &text.text),
            ));
        }
        for (commands, (name, text)) in
            plugin.commands.iter().flat_map(|it| COMMANDS.map(|command| (it, command)))
        {
            pieces.push(Piece::new(
                folder.join(commands).join(name),
                Surface::Plugin,
                texts::markdown(text.into()),
            ));
        }
        pieces.into_iter().map(|piece| piece.inside(self.project())).collect()
    }

    pub(super) fn plugin_server(&self, folder: &Path) -> Option<Piece> {
        let (plugin, mcp) = self.spec.plugin.as_ref().zip(self.spec.mcp.as_ref())?;
        let place = |item| Some(strict(folder.join(&plugin.mcp), Surface::Mcp, item));
        self.server_piece(mcp, mcp.entry_key(&mcp.key, &self.package.name), false, place)
    }

    pub(super) fn plugin_hooks(&self, folder: &Path) -> Vec<Piece> {
        let Some((plugin, hooks)) = self.spec.plugin.as_ref().zip(self.spec.hooks.as_ref()) else {
            return Vec::new();
        };
        self.handlers(hooks, &hooks.key, |surface, item| {
            Some(strict(folder.join(&plugin.hooks), surface, item))
        })
    }
}

fn strict(path: PathBuf, surface: Surface, item: Item) -> Piece {
    Piece { traits: Some(FileTraits::default()), ..Piece::new(path, surface, item) }
}
