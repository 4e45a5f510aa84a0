//! One thing of ours, in one place.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::recognise::OwnershipTests;
use crate::agent::command::command_words;
use crate::agent::spec::{FileTraits, MNEMO};
use crate::base::fs;
use crate::edit::config_file::{FILE_LIMIT, format_of};
use crate::edit::{self, Format, Item, Items, Located, UndoInfo};
use crate::package::placing::OwnershipTest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Surface {
    Mcp,
    Approval,
    Hooks,
    Instructions,
    Skill,
    Plugin,
    Marker,
    Ignore,
    Rules,
    Projection,
    /// `.agents/addons.lock`.
    Lock,
    /// Something that the Go mnemo left.
    Leftover,
    /// That of a kind which only add-ons have, by its noun.
    #[serde(untagged, skip_deserializing)]
    Kind(#[serde(skip_deserializing)] &'static str),
}

impl Surface {
    pub fn label(self) -> &'static str {
        match self {
            Surface::Mcp => "MCP server",
            Surface::Approval => "permissions",
            Surface::Hooks => "hooks",
            Surface::Instructions => "instructions",
            Surface::Skill => "skill",
            Surface::Plugin => "plugin",
            Surface::Marker => "marker",
            Surface::Ignore => "ignore list",
            Surface::Rules => "rules",
            Surface::Projection => "memory",
            Surface::Lock => "lock",
            Surface::Leftover => "old wiring",
            Surface::Kind(noun) => noun,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    Item(Format, Item),
    /// A link to this folder.
    Link(PathBuf),
    Mirror(Mirror),
}

/// A folder of the user's, made visible in another place. What is there without a record is theirs.
#[derive(Clone, Debug, PartialEq)]
pub struct Mirror {
    pub source: PathBuf,
    /// Of the files by which a copy is known. A link needs none.
    pub digest: Option<String>,
    /// Otherwise it is copied only where no link can be made.
    pub as_copy: bool,
    /// Those of the source's files that a copy has.
    pub files: Vec<PathBuf>,
    /// What a copy has in place of the source's files. The digest covers that.
    pub changes: fs::Changes,
    /// It is followed, so a copy goes when the source has gone.
    pub goes_with_source: bool,
}

impl Mirror {
    pub fn of(source: PathBuf, as_copy: bool) -> Mirror {
        Mirror {
            source,
            digest: None,
            as_copy,
            files: Vec::new(),
            changes: fs::Changes::new(),
            goes_with_source: false,
        }
    }

    /// Says what a copy holds.
    pub fn copy(&mut self, tree: &fs::Tree, changes: fs::Changes) {
        self.files = tree.files().cloned().collect();
        (self.digest, self.changes) = (Some(tree.digest(&changes)), changes);
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Piece {
    /// The name of its part.
    pub name: String,
    pub path: PathBuf,
    pub surface: Surface,
    pub content: Content,
    /// How it is known where the record does not.
    pub test: Option<OwnershipTest>,
    /// The project that the path must not lead out of.
    pub within: Option<PathBuf>,
    pub lock_folder: bool,
    /// A link names its folder by the way from where it lies.
    pub is_relative: bool,
    /// No record says that it is there. If it is not, or is not ours, nothing is said.
    pub guessed: bool,
    /// It came with the repository. We keep it up to date, and never take it out.
    pub inherited: bool,
    /// How the agent parses the file. Known only from its spec.
    pub traits: Option<FileTraits>,
    /// What it lets run unasked, as the agent spells that. Known only from its spec too.
    pub grants: Vec<String>,
}

impl Piece {
    pub fn new(path: PathBuf, surface: Surface, item: Item) -> Piece {
        let format = match item {
            Item::Section { .. } | Item::Line { .. } | Item::File { .. } => Format::Text,
            _ => format_of(&path),
        };
        Piece::with(path, surface, Content::Item(format, item))
    }

    pub fn with(path: PathBuf, surface: Surface, content: Content) -> Piece {
        let path = fs::native(&path);
        Piece {
            name: MNEMO.into(),
            test: None,
            grants: Vec::new(),
            path,
            surface,
            content,
            within: None,
            lock_folder: false,
            is_relative: false,
            guessed: surface == Surface::Leftover,
            inherited: false,
            traits: None,
        }
    }

    pub fn inside(self, project: Option<&Path>) -> Piece {
        Piece { within: project.map(Path::to_owned), ..self }
    }

    pub fn known_by(self, test: OwnershipTest) -> Piece {
        Piece { test: Some(test), ..self }
    }

    pub fn into_guess(self) -> Piece {
        Piece { guessed: true, ..self }
    }

    pub fn item(&self) -> Option<&Item> {
        match &self.content {
            Content::Item(_, item) => Some(item),
            Content::Link(_) | Content::Mirror(_) => None,
        }
    }

    pub fn mirror(&self) -> Option<&Mirror> {
        if let Content::Mirror(mirror) = &self.content { Some(mirror) } else { None }
    }

    /// The tests of these pieces, for an editor.
    pub fn tests<'a>(pieces: impl IntoIterator<Item = &'a Piece>) -> OwnershipTests<'a> {
        OwnershipTests::of(
            pieces.into_iter().filter_map(|piece| piece.item().zip(piece.test.as_ref())),
        )
    }

    /// The path with its links followed, but for the link that the piece itself is.
    pub fn real_path(&self, resolver: &mut fs::Resolver) -> PathBuf {
        let resolved = match self.content {
            Content::Item(..) => resolver.resolve(&self.path),
            Content::Link(_) | Content::Mirror(_) => resolver.resolve_folder_of(&self.path),
        };
        resolved.unwrap_or_else(|| self.path.clone())
    }

    /// Whether the two would take the same place in one file.
    pub fn same_slot(&self, other: &Piece) -> bool {
        match (self.item(), other.item()) {
            (Some(item), Some(other)) => item.same_slot(other),
            (item, other) => item.is_none() && other.is_none(),
        }
    }

    /// Whether the two are one piece, whatever their content.
    pub fn is_like(&self, other: &Piece) -> bool {
        self.path == other.path && self.same_slot(other)
    }

    /// Whether something of ours is in its place, up to date or not.
    pub fn is_present(&self) -> bool {
        let Content::Item(format, item) = &self.content else { return self.path.is_symlink() };
        let Ok(Some(before)) = fs::read(&self.path, FILE_LIMIT) else { return false };
        let previous = std::slice::from_ref(item);
        let items = Items { want: &[], previous, recogniser: &Piece::tests([self]) };
        let without = edit::reconcile(*format, Some(&before), items, &UndoInfo::default());
        without.is_ok_and(|edited| edited.after != Some(before))
    }

    /// The words of the command in a value that stands in its place.
    pub fn command_in(&self, value: &serde_json::Value) -> Vec<String> {
        self.test.as_ref().map_or_else(|| command_words(value), |test| test.words(value))
    }

    /// Our handlers in its place, as they stand in the file.
    pub fn handlers(&self) -> Vec<Located> {
        Piece::handlers_of(std::slice::from_ref(self)).concat()
    }

    /// The same for each of many pieces, with one reading of each file.
    pub fn handlers_of(pieces: &[Piece]) -> Vec<Vec<Located>> {
        let mut files: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
        for (index, piece) in pieces.iter().enumerate() {
            if let Some(Item::Element { .. }) = piece.item() {
                files.entry(&piece.path).or_default().push(index);
            }
        }
        let mut handlers = vec![Vec::new(); pieces.len()];
        for (path, indexes) in files {
            let Ok(Some(bytes)) = fs::read(path, FILE_LIMIT) else { continue };
            let here = || indexes.iter().map(|&index| &pieces[index]);
            let want = Vec::from_iter(here().filter_map(Piece::item).cloned());
            let items = Items { want: &want, previous: &[], recogniser: &Piece::tests(here()) };
            // A file that cannot be read shows no handlers, and a plan says why.
            let found = edit::locate(format_of(path), &bytes, items).unwrap_or_default();
            for (&index, found) in indexes.iter().zip(found) {
                handlers[index] = found;
            }
        }
        handlers
    }

    pub fn for_record(&self) -> Piece {
        let mut piece = Piece { traits: None, grants: Vec::new(), ..self.clone() };
        match &mut piece.content {
            Content::Item(_, item) => *item = item.digested(),
            Content::Mirror(mirror) => (mirror.files, mirror.changes) = Default::default(),
            Content::Link(_) => {}
        }
        piece
    }
}
