//! What mnemo has installed, and what it needs to undo that exactly. It holds digests of our own
//! values and the values that they replaced, never whole files, which hold other tools' tokens.

mod made;
mod moves;
mod stored;
mod version_1;

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;

use super::{Install, Owner, Scope, Step};
use crate::base::env::Env;
use crate::base::{fs, record};
use crate::edit::UndoInfo;
use crate::package::placing::{Piece, Seen};
pub use made::Made;

const FILE: &str = "installs.json";
const VERSION: u32 = 3;

/// Also where a file that cannot be read gets its error.
fn load_earlier_version(env: &Env) -> Result<Option<stored::Home>> {
    let mut file: Value = record::load(env, FILE, VERSION)?;
    if file["version"] == 1 {
        version_1::upgrade(&mut file);
    }
    serde_json::from_value(file).with_context(|| record::damaged(env, FILE))
}

/// The part of the file that is about one home folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    home: PathBuf,
    pub installs: Vec<Install>,
    /// By the path that the agent knows, which stays the same when a folder is moved and linked back.
    undo: BTreeMap<PathBuf, UndoInfo>,
    /// The folders that we created.
    pub(super) folders: BTreeSet<PathBuf>,
    /// Those that share the data folder, such as a container's. They are only carried along.
    other_homes: Vec<Record>,
    /// It differs from what was loaded or last saved.
    is_changed: bool,
    /// It stands for a repository's lock.
    is_never_saved: bool,
    /// The real files, and the keys in files, that such a lock lists.
    pub committed: HashSet<(PathBuf, Vec<String>)>,
}

impl Record {
    /// As it holds for this home folder and the current project, should either have moved.
    pub fn load(env: &Env) -> Result<Record> {
        let stored = match record::load(env, FILE, VERSION) {
            Ok(Some(stored @ stored::Home { version: VERSION, .. })) => Some(stored),
            _ => load_earlier_version(env)?,
        };
        let home = fs::resolve(&env.home).unwrap_or_else(|_| env.home.clone());
        let mut record = stored.map(Record::from).unwrap_or_default().for_home(home);
        record.follow_project(env);
        record.is_changed = false;
        Ok(record)
    }

    /// For pieces that another machine may have written. All that leads to them counts as mnemo's too, and so
    /// goes once it is empty.
    pub fn unsaved(installs: Vec<Install>) -> Record {
        let mut record = Record { is_never_saved: true, ..Record::default() };
        for piece in installs.iter().flat_map(|install| &install.pieces) {
            if let Some(item) = piece.item().filter(|item| item.path().is_some()) {
                record.undo.entry(piece.path.clone()).or_default().note_as_ours(item);
            }
            let above = piece
                .path
                .ancestors()
                .skip(1)
                .take_while(|folder| Some(*folder) != piece.within.as_deref());
            record.folders.extend(above.map(Path::to_owned));
        }
        Record { installs, ..record }
    }

    /// As if mnemo had never written these pieces of a scope, so that a plan leaves them alone.
    pub fn without(&self, scope: &Scope, is_given_up: impl Fn(&Piece) -> bool) -> Record {
        let mut record = self.clone();
        for install in record.installs.iter_mut().filter(|install| install.owner.scope == *scope) {
            let count = install.pieces.len();
            install.pieces.retain(|piece| !is_given_up(piece));
            record.is_changed |= install.pieces.len() < count;
        }
        if record.is_changed {
            record.trim();
        }
        record
    }

    pub(super) fn save_if_changed(&mut self, env: &Env) -> Result<()> {
        if std::mem::take(&mut self.is_changed) && !self.is_never_saved {
            record::save(env, FILE, VERSION, &stored::Home::from(&*self))?;
        }
        Ok(())
    }

    pub fn get(&self, owner: &Owner) -> Option<&Install> {
        self.installs.iter().find(|install| install.owner == *owner)
    }

    pub fn pieces_of(&self, owner: &Owner) -> &[Piece] {
        self.get(owner).map_or(&[], |install| &install.pieces)
    }

    /// What mnemo made in any agent's folders and config files.
    pub fn made<'a>(&'a self, seen: &'a Seen) -> Made<'a> {
        Made::of(self, seen)
    }

    /// What `init` and `sync` did in each checkout of the project that is marked at this root.
    pub fn checkouts(&self, root: &Path) -> impl Iterator<Item = &Install> {
        self.installs.iter().filter(move |install| install.owner.scope.root() == Some(root))
    }

    pub(super) fn undo(&self, step: &Step) -> UndoInfo {
        step.paths().find_map(|path| self.undo.get(path)).cloned().unwrap_or_default()
    }

    pub(super) fn set_undo(&mut self, step: &Step, undo: &UndoInfo) {
        let mut paths = HashSet::new();
        if !undo.is_empty() {
            paths.extend(step.pieces_and_kept().map(|piece| piece.path.as_os_str()));
        }
        for path in HashSet::<_>::from_iter(step.paths().map(|path| path.as_os_str())) {
            let now = if paths.contains(path) { Some(undo) } else { None };
            if self.undo.get(Path::new(path)) != now {
                self.is_changed = true;
                match now {
                    Some(undo) => self.undo.insert(path.into(), undo.clone()),
                    None => self.undo.remove(Path::new(path)),
                };
            }
        }
    }

    pub(super) fn add_folder(&mut self, folder: &Path) {
        self.is_changed |= self.folders.insert(folder.into());
    }

    /// Keeps the owner's place in the list, and drops an owner that has left.
    pub(super) fn put(&mut self, mut install: Install) {
        install.folder_id = install.owner.scope.tree().and_then(moves::folder_id);
        let has_left = install.leaving && install.pieces.is_empty();
        self.is_changed |= self.get(&install.owner).map_or(!has_left, |known| *known != install);
        match self.installs.iter_mut().find(|known| known.owner == install.owner) {
            Some(known) => *known = install,
            None => self.installs.push(install),
        }
        self.installs.retain(|install| !(install.leaving && install.pieces.is_empty()));
    }

    /// Drops the undo info of paths that no piece has any more.
    pub(super) fn trim(&mut self) {
        let pieces = || self.installs.iter().flat_map(|install| &install.pieces);
        let paths: HashSet<&OsStr> = pieces().map(|piece| piece.path.as_os_str()).collect();
        let real_paths = LazyCell::new(|| {
            let mut resolver = fs::Resolver::default();
            BTreeSet::from_iter(pieces().map(|piece| piece.real_path(&mut resolver)))
        });
        let count = self.undo.len() + self.folders.len();
        self.undo.retain(|path, _| paths.contains(path.as_os_str()) || real_paths.contains(path));
        self.folders.retain(|folder| folder.exists());
        self.is_changed |= self.undo.len() + self.folders.len() < count;
    }
}
