//! The record of which folders hold which project id. It tells a moved project from a copied one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::{MARKER, Marker};
use crate::base::env::Env;
use crate::base::fs::{self, Lock};
use crate::base::problem::Problem;
use crate::base::record;

const FILE: &str = "folders.json";
const VERSION: u32 = 3;
/// How many former ids are kept for one folder.
const FORMER_LIMIT: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Folders {
    /// The folders that are opted in.
    folders: BTreeMap<String, String>,
    /// The ids that a folder held before, newest first. Only `init` goes by them.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    former: BTreeMap<String, Vec<String>>,
    /// The per-project add-ons that the user chose in each folder. A marker cannot hold that consent,
    /// since a clone, a pull or an archive may bring one. Version 2 had no such list.
    #[serde(default)]
    addons: BTreeMap<String, Vec<String>>,
    /// Each folder's marker as it was last seen, from which `init` restores one that is lost.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    markers: BTreeMap<String, Marker>,
    /// The folders of whose lost marker the user has been told.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    told: BTreeSet<String>,
}

impl Folders {
    pub fn load(env: &Env) -> Result<Folders> {
        record::load(env, FILE, VERSION)
    }

    /// The id that this folder is opted in with, even if its marker is gone.
    pub fn id_of(&self, folder: &Path) -> Option<&String> {
        self.folders.get(&*folder.to_string_lossy())
    }

    /// Every id that this folder has held, newest first.
    pub(super) fn held_by(&self, folder: &Path) -> impl Iterator<Item = &String> {
        let former = self.former.get(&*folder.to_string_lossy());
        self.id_of(folder).into_iter().chain(former.into_iter().flatten())
    }

    /// Every folder on record with its id, whatever became of its marker.
    pub fn opted_in(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.folders.iter().map(|(folder, id)| (Path::new(folder), id.as_str()))
    }

    /// Every recorded folder whose marker still has the recorded id.
    pub fn live(&self) -> impl Iterator<Item = (&Path, &str)> {
        self.opted_in().filter(|(folder, id)| holds(folder, id))
    }

    pub fn holders<'a>(&'a self, id: &'a str) -> impl Iterator<Item = &'a Path> {
        let recorded = self.folders.iter().filter(move |(_, held)| *held == id);
        recorded.map(|(folder, _)| Path::new(folder)).filter(move |folder| holds(folder, id))
    }

    pub fn other_holder(&self, id: &str, here: &Path) -> Option<PathBuf> {
        // A moved folder may have left a link to its new place.
        let elsewhere = |folder: &&Path| fs::resolve(folder).is_ok_and(|folder| folder != here);
        self.holders(id).find(elsewhere).map(Path::to_owned)
    }

    /// The per-project add-ons that run in the folder with this marker, also after it was moved.
    pub fn chosen_addons(&self, folder: &Path, marker: &Marker) -> Vec<String> {
        let is_here = self.id_of(folder) == Some(&marker.id.0);
        let mut earlier = self.opted_in().filter(|(_, id)| *id == marker.id.0).map(|(old, _)| old);
        let holder =
            if is_here { Some(folder) } else { earlier.find(|old| has_moved(old, folder)) };
        let Some(holder) = holder else { return Vec::new() };
        // A folder that version 2 recorded has its choice in the marker, until it is next used.
        self.addons.get(&*holder.to_string_lossy()).unwrap_or(&marker.addons).clone()
    }

    pub(super) fn last_marker(&self, folder: &Path) -> Option<&Marker> {
        self.markers.get(&*folder.to_string_lossy())
    }

    pub(super) fn is_up_to_date(&self, folder: &Path, marker: &Marker) -> bool {
        self.id_of(folder) == Some(&marker.id.0)
            && self.last_marker(folder) == Some(marker)
            && !self.was_told(folder)
    }

    pub(super) fn put_with_addons(&mut self, folder: &Path, id: &str, addons: &[String]) {
        self.put(folder, id);
        let name = folder.to_string_lossy().into_owned();
        self.told.remove(&name);
        if let Ok(Some(marker)) = Marker::read(&folder.join(MARKER)) {
            self.markers.insert(name.clone(), marker);
        }
        self.addons.insert(name, addons.into());
    }

    pub(super) fn was_told(&self, folder: &Path) -> bool {
        self.told.contains(&*folder.to_string_lossy())
    }

    pub(super) fn note_told(&mut self, folder: &Path) {
        self.told.insert(folder.to_string_lossy().into());
    }

    /// Ends the folder's consent. `id` is that of its marker, which may not be on record yet.
    pub(super) fn withdraw(env: &Env, folder: &Path, id: Option<&str>) -> Result<()> {
        Folders::update(env, |record| {
            if let Some(id) = id {
                record.put(folder, id);
            }
            record.retire(folder);
            record.folders.retain(|link, _| fs::real(Path::new(link)) != folder);
            Ok(())
        })
    }

    fn put(&mut self, folder: &Path, id: &str) {
        if self.id_of(folder).is_some_and(|held| held != id) {
            self.retire(folder);
        }
        self.folders.retain(|old, held| held != id || !has_moved(Path::new(old), folder));
        self.folders.insert(folder.to_string_lossy().into(), id.into());
    }

    fn retire(&mut self, folder: &Path) {
        let Some((folder, id)) = self.folders.remove_entry(&*folder.to_string_lossy()) else {
            return;
        };
        let former = self.former.entry(folder).or_default();
        former.retain(|old| *old != id);
        former.insert(0, id);
        former.truncate(FORMER_LIMIT);
    }

    pub(super) fn update(env: &Env, change: impl FnOnce(&mut Folders) -> Result<()>) -> Result<()> {
        let _lock = Lock::acquire(&env.data_dir.join("folders.lock"), Duration::from_secs(10))
            .with_context(|| {
                let cause = format!("cannot update {}", env.show(&env.data_dir.join(FILE)));
                Problem::new(cause, "try again")
            })?;
        let before = Folders::load(env)?;
        let mut after = before.clone();
        change(&mut after)?;
        after.addons.retain(|folder, _| after.folders.contains_key(folder));
        after.markers.retain(|folder, _| after.folders.contains_key(folder));
        after.told.retain(|folder| after.folders.contains_key(folder));
        if after == before { Ok(()) } else { record::save(env, FILE, VERSION, &after) }
    }
}

/// What a move leaves behind is nothing, or a link.
fn has_moved(old: &Path, new: &Path) -> bool {
    !old.exists() || fs::real(old) == new
}

pub(super) fn holds(folder: &Path, id: &str) -> bool {
    matches!(Marker::read(&folder.join(MARKER)), Ok(Some(marker)) if marker.id.0 == id)
}
