//! Which folders are this project's, by the same rule that hooks go by, and since when.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::env::Env;
use crate::base::{fs, text};
use crate::memory::{ImportedNote, Marks, NoteOutcome, Store};
use crate::project::{Fingerprint, Folders, PathHistory, Period, Project, ProjectId};

/// Each question is answered with the checkout that the folder lies in, if that is the project's.
pub struct ProjectFolders<'a> {
    env: &'a Env,
    pub(super) project: &'a Project,
    record: Folders,
    pub(super) trees: Vec<PathBuf>,
    answers: RefCell<HashMap<String, Option<PathBuf>>>,
    /// By checkout.
    histories: HashMap<PathBuf, PathHistory>,
    strangers: Vec<Stranger<'a>>,
}

/// The project of another repository that has lain in one of those folders.
struct Stranger<'a> {
    project: ProjectId,
    sessions: HashSet<String>,
    marks: Marks<'a>,
}

impl<'a> ProjectFolders<'a> {
    pub fn new(env: &'a Env, store: &Store, project: &'a Project) -> Result<ProjectFolders<'a>> {
        let trees = Vec::from_iter(project.place.checkouts().into_iter().map(|place| place.tree));
        let record = Folders::load(env)?;
        let (mut histories, mut strangers) = (HashMap::new(), Vec::new());
        for tree in &trees {
            let history = PathHistory::of(env, &record, project, tree)?;
            for project in history.strangers().map(ProjectId::from) {
                let (sessions, marks) = (store.session_ids(&project)?, Marks::of(env, &project)?);
                strangers.push(Stranger { project, sessions, marks });
            }
            histories.insert(tree.clone(), history);
        }
        Ok(ProjectFolders {
            env,
            project,
            record,
            trees,
            answers: RefCell::default(),
            histories,
            strangers,
        })
    }

    /// Whether a checkout held this repository at that time.
    pub(super) fn held_it(&self, checkout: &Path, period: Period) -> bool {
        self.history(checkout).covers(period, &Fingerprint::default())
    }

    pub(super) fn is_anothers_session(&self, id: &str) -> bool {
        self.strangers.iter().any(|other| other.sessions.contains(id) || other.marks.has(id))
    }

    /// An agent that writes a file anew gives it a new date, and may leave old notes in it.
    pub(super) fn is_anothers_note(&self, store: &Store, note: &ImportedNote) -> bool {
        let mut previews =
            self.strangers.iter().map(|other| store.preview_note(&other.project, note));
        previews.any(|outcome| matches!(outcome, Ok(NoteOutcome::Unchanged)))
    }

    /// A folder that shares the project without being one of its checkouts goes by this one's.
    pub(super) fn history(&self, checkout: &Path) -> &PathHistory {
        self.histories.get(checkout).unwrap_or_else(|| &self.histories[&self.trees[0]])
    }

    /// For a path, or the SHA-256 of a checkout's path.
    pub(super) fn checkout_of(&self, folder: &str) -> Option<PathBuf> {
        self.remembered(folder, || {
            let path =
                folder.strip_prefix("~/").map_or(folder.into(), |rest| self.env.home.join(rest));
            if path.is_absolute() {
                return self.checkout_around(&path);
            }
            let hash = |tree: &Path| text::sha256(tree.to_string_lossy().as_bytes());
            self.trees.iter().find(|tree| hash(tree) == folder).cloned()
        })
    }

    /// A slug does not tell `app/old` from `app-old`, so it counts only if every folder on disk
    /// that it can stand for is the project's.
    pub(super) fn checkout_of_slug(&self, slug: &str) -> Option<PathBuf> {
        self.remembered(&format!("slug {slug}"), || {
            let wanted = words(slug);
            let tree = self.trees.iter().find(|tree| wanted.starts_with(&words_of(tree)))?;
            let mut folders = Vec::new();
            folders_with_words(tree.ancestors().last()?, &wanted, &mut folders);
            folders.extend(self.trees.iter().filter(|tree| words_of(tree) == wanted).cloned());
            let is_exact = |folder: &PathBuf| dashed(&folder.to_string_lossy()) == dashed(slug);
            if folders.iter().any(is_exact) {
                folders.retain(is_exact);
            }
            let checkouts = folders.iter().map(|folder| self.checkout_around(folder));
            checkouts.collect::<Option<Vec<_>>>()?.pop()
        })
    }

    /// A folder that is gone belongs where the nearest one above it does.
    fn checkout_around(&self, folder: &Path) -> Option<PathBuf> {
        let folder = folder.ancestors().find(|folder| folder.is_dir())?;
        let found = Project::peek_with(self.env, folder, &self.record).ok()?;
        if found.id() == self.project.id() { Some(found.place.tree) } else { None }
    }

    fn remembered(&self, key: &str, find: impl FnOnce() -> Option<PathBuf>) -> Option<PathBuf> {
        self.answers.borrow_mut().entry(key.into()).or_insert_with(find).clone()
    }
}

/// What the nearest file of this name above `file` holds.
pub fn named_above(file: &Path, name: &str) -> Option<String> {
    let read = |folder: &Path| fs::read(&folder.join(name), fs::MB).ok().flatten();
    let bytes = file.ancestors().skip(1).find_map(read)?;
    Some(text::decode_lossy(&bytes).trim().to_owned())
}

/// Agents differ in whether a run of punctuation makes one dash or several.
fn words(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

fn words_of(folder: &Path) -> Vec<String> {
    words(&folder.to_string_lossy())
}

fn dashed(text: &str) -> String {
    text.trim_start_matches(['/', '-']).replace(|c: char| !c.is_ascii_alphanumeric(), "-")
}

fn folders_with_words(folder: &Path, wanted: &[String], found: &mut Vec<PathBuf>) {
    let own = words_of(folder);
    if own == wanted {
        found.push(folder.into());
    }
    if wanted.starts_with(&own) {
        // A folder that may not be listed holds none of this user's checkouts.
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders_with_words(&entry.path(), wanted, found);
            }
        }
    }
}
