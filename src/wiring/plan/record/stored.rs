//! `installs.json` as it is stored. These types change only with its version, and so do `UndoInfo`,
//! `OwnershipTest`, `Surface` and `HookLevel`, which it holds as they are.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Not;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Record;
use crate::agent::spec::Object;
use crate::edit::{self, Item, KnownBy, UndoInfo};
use crate::package::kinds::KINDS;
use crate::package::placing::{Choices, Content, HookLevel, Mirror, OwnershipTest, Piece, Surface};
use crate::wiring::plan::{self, Scope};

#[derive(Serialize, Deserialize)]
pub struct Home {
    /// Only the outermost has one, which `record` writes.
    #[serde(default, skip_serializing)]
    pub version: u32,
    home: PathBuf,
    installs: Vec<StoredInstall>,
    undo: BTreeMap<PathBuf, UndoInfo>,
    folders: BTreeSet<PathBuf>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    other_homes: Vec<Home>,
}

#[derive(Serialize, Deserialize)]
struct StoredInstall {
    #[serde(skip_serializing_if = "Option::is_none")]
    agent: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    variables: BTreeMap<String, PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tree: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    root: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Not::not")]
    synced: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    project: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    folder_id: Option<String>,
    program: String,
    hooks: HookLevel,
    approve: bool,
    plugin: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    leaving: bool,
    pieces: Vec<StoredPiece>,
}

#[derive(Serialize, Deserialize)]
struct StoredPiece {
    package: String,
    path: PathBuf,
    #[serde(deserialize_with = "surface")]
    surface: Surface,
    content: StoredContent,
    #[serde(rename = "sign", skip_serializing_if = "Option::is_none")]
    test: Option<OwnershipTest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    within: Option<PathBuf>,
    #[serde(default, skip_serializing_if = "Not::not")]
    lock_folder: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    guessed: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    inherited: bool,
    #[serde(default, skip_serializing_if = "Not::not")]
    relative: bool,
}

/// That of a kind is stored as its noun.
fn surface<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Surface, D::Error> {
    let name = String::deserialize(source)?;
    let of_kind = KINDS
        .iter()
        .map(|kind| kind.surface)
        .find(|surface| matches!(surface, Surface::Kind(noun) if *noun == name));
    of_kind
        .map_or_else(|| Surface::deserialize(serde::de::value::StringDeserializer::new(name)), Ok)
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum StoredContent {
    Entry {
        path: Vec<String>,
        fields: Object,
        #[serde(default, skip_serializing_if = "Object::is_empty")]
        defaults: Object,
        #[serde(default, skip_serializing_if = "Not::not")]
        yields: bool,
    },
    Element {
        path: Vec<String>,
        value: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        job: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        group: Option<StoredGroup>,
    },
    Setting {
        path: Vec<String>,
        value: Value,
    },
    Pair {
        path: Vec<String>,
        value: Value,
    },
    Section {
        name: String,
        text: String,
    },
    Line {
        text: String,
    },
    File {
        signature: StoredSignature,
    },
    Link {
        target: PathBuf,
    },
    Mirror {
        source: PathBuf,
        digest: Option<String>,
        as_copy: bool,
        #[serde(default, skip_serializing_if = "Not::not")]
        goes_with_source: bool,
    },
}

#[derive(Serialize, Deserialize)]
struct StoredGroup {
    key: String,
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    fields: Object,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum StoredSignature {
    Checksum { open: String, close: String },
    Contains(Vec<String>),
    Place,
}

impl From<&Record> for Home {
    fn from(record: &Record) -> Home {
        Home {
            version: super::VERSION,
            home: record.home.clone(),
            installs: record.installs.iter().cloned().map(Into::into).collect(),
            undo: record.undo.clone(),
            folders: record.folders.clone(),
            other_homes: record.other_homes.iter().map(Into::into).collect(),
        }
    }
}

impl From<Home> for Record {
    fn from(Home { home, installs, undo, folders, other_homes, .. }: Home) -> Record {
        let installs = installs.into_iter().map(Into::into).collect();
        let other_homes = other_homes.into_iter().map(Into::into).collect();
        Record { home, installs, undo, folders, other_homes, ..Record::default() }
    }
}

impl From<plan::Install> for StoredInstall {
    fn from(install: plan::Install) -> StoredInstall {
        let plan::Install { owner, choices, leaving, project, folder_id, pieces } = install;
        let plan::Owner { scope, agent, variables } = owner;
        let Choices { program, hooks, approve, plugin } = choices;
        let (tree, root) = (scope.tree().map(Into::into), scope.root().map(Into::into));
        let pieces = pieces.into_iter().map(Into::into).collect();
        StoredInstall {
            agent,
            variables,
            tree,
            root,
            synced: matches!(scope, Scope::Synced { .. }),
            project,
            folder_id,
            program,
            hooks,
            approve,
            plugin,
            leaving,
            pieces,
        }
    }
}

impl From<StoredInstall> for plan::Install {
    fn from(stored: StoredInstall) -> plan::Install {
        let StoredInstall { program, hooks, approve, plugin, leaving, project, folder_id, .. } =
            stored;
        let scope = match (stored.root, stored.tree) {
            (Some(root), Some(tree)) if stored.synced => Scope::Synced { root, tree },
            (Some(root), Some(tree)) => Scope::Rules { root, tree },
            (None, Some(tree)) => Scope::Project(tree),
            (_, None) => Scope::User,
        };
        let owner = plan::Owner { scope, agent: stored.agent, variables: stored.variables };
        let choices = Choices { program, hooks, approve, plugin };
        let pieces = stored.pieces.into_iter().map(Into::into).collect();
        plan::Install { owner, choices, leaving, project, folder_id, pieces }
    }
}

impl From<Piece> for StoredPiece {
    fn from(piece: Piece) -> StoredPiece {
        let Piece { path, surface, within, lock_folder, guessed, inherited, .. } = piece;
        let content = match piece.content {
            Content::Item(_, item) => item.into(),
            Content::Link(target) => StoredContent::Link { target },
            Content::Mirror(Mirror { source, digest, as_copy, goes_with_source, .. }) => {
                StoredContent::Mirror { source, digest, as_copy, goes_with_source }
            }
        };
        let (package, test) = (piece.name, piece.test);
        StoredPiece {
            package,
            relative: piece.is_relative,
            path,
            surface,
            content,
            test,
            within,
            lock_folder,
            guessed,
            inherited,
        }
    }
}

impl From<StoredPiece> for Piece {
    fn from(stored: StoredPiece) -> Piece {
        let StoredPiece { test, within, lock_folder, guessed, inherited, .. } = stored;
        let piece = stored.content.at(stored.path, stored.surface);
        Piece {
            name: stored.package,
            is_relative: stored.relative,
            test,
            within,
            lock_folder,
            guessed,
            inherited,
            ..piece
        }
    }
}

impl From<Item> for StoredContent {
    fn from(item: Item) -> StoredContent {
        match item {
            Item::Entry { path, fields, defaults, yields } => {
                StoredContent::Entry { path, fields, defaults, yields }
            }
            Item::Element { path, value, identity, group } => {
                let job = if let KnownBy::Job(name) = identity { Some(name) } else { None };
                let group = group.map(|edit::Group { key, fields }| StoredGroup { key, fields });
                StoredContent::Element { path, value, job, group }
            }
            Item::Pair { path, value } => StoredContent::Pair { path, value },
            Item::Setting { path, value } => StoredContent::Setting { path, value },
            Item::Section { name, text } => StoredContent::Section { name, text },
            Item::Line { text } => StoredContent::Line { text },
            Item::File { signature, .. } => StoredContent::File {
                signature: match signature {
                    edit::Signature::Checksum { open, close } => {
                        StoredSignature::Checksum { open, close }
                    }
                    edit::Signature::Contains(texts) => StoredSignature::Contains(texts),
                    edit::Signature::Place => StoredSignature::Place,
                },
            },
        }
    }
}

impl StoredContent {
    fn at(self, file: PathBuf, surface: Surface) -> Piece {
        let item = match self {
            StoredContent::Mirror { source, digest, as_copy, goes_with_source } => {
                let mirror = Mirror { digest, goes_with_source, ..Mirror::of(source, as_copy) };
                return Piece::with(file, surface, Content::Mirror(mirror));
            }
            StoredContent::Link { target } => {
                return Piece::with(file, surface, Content::Link(target));
            }
            StoredContent::Entry { path, fields, defaults, yields } => {
                Item::Entry { path, fields, defaults, yields }
            }
            StoredContent::Element { path, value, job, group } => {
                let group = group.map(|StoredGroup { key, fields }| edit::Group { key, fields });
                let identity = job.map_or(KnownBy::Equal, KnownBy::Job);
                Item::Element { path, value, identity, group }
            }
            StoredContent::Pair { path, value } => Item::Pair { path, value },
            StoredContent::Setting { path, value } => Item::Setting { path, value },
            StoredContent::Section { name, text } => Item::Section { name, text },
            StoredContent::Line { text } => Item::Line { text },
            StoredContent::File { signature } => Item::File {
                text: String::new(),
                signature: match signature {
                    StoredSignature::Checksum { open, close } => {
                        edit::Signature::Checksum { open, close }
                    }
                    StoredSignature::Contains(texts) => edit::Signature::Contains(texts),
                    StoredSignature::Place => edit::Signature::Place,
                },
            },
        };
        Piece::new(file, surface, item.into_digested())
    }
}
