//! Which repository lay at a path at which time. Agents file their past by path alone.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Fingerprint, Folders, Lineage, Marker, Place, Project};
use crate::base::env::Env;
use crate::base::record;

const FILE: &str = "tenants.json";
const VERSION: u32 = 1;

/// Since 1970. A repository can replace another within a second.
type Millis = i64;

/// How long before a repository's start a session outside git may have been work towards it.
const LEAD_IN: Millis = 60 * 60 * 1000;

/// When a session or a file began, and when it last changed.
#[derive(Clone, Copy)]
pub struct Period {
    began: Millis,
    ended: Millis,
}

impl Period {
    pub fn of_file(path: &Path) -> Period {
        let ended = modified(path).unwrap_or_else(now);
        Period { began: created(path).map_or(ended, |time| time.min(ended)), ended }
    }

    /// Some time within this second.
    pub fn at(second: i64) -> Period {
        let time = second.saturating_mul(1000).saturating_add(999);
        Period { began: time, ended: time }
    }

    /// A file that was copied is newer than what it tells of.
    pub fn reaching_back_to(self, second: i64) -> Period {
        Period { began: self.began.min(Period::at(second).began), ..self }
    }
}

/// The projects that each folder has held, oldest first.
#[derive(Default, Serialize, Deserialize)]
struct Holders {
    folders: BTreeMap<String, Vec<Holder>>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Holder {
    id: String,
    since: Millis,
    /// When mnemo found it there.
    seen: Millis,
}

impl Holders {
    /// Version 2 kept no such record, but knew when each project's repositories were created.
    fn of(&self, env: &Env, folders: &Folders, folder: &Path) -> Result<Vec<Holder>> {
        if let Some(holders) = self.folders.get(&*folder.to_string_lossy()) {
            return Ok(holders.clone());
        }
        let mut holders = Vec::new();
        for id in folders.held_by(folder).chain([&Marker::derived_id(folder)]) {
            let holder = |since| Holder { id: id.clone(), since, seen: since };
            holders.extend(Lineage::load(env, id)?.creation_times().map(holder));
        }
        holders.sort_by_key(|holder| holder.since);
        Ok(holders)
    }
}

/// Notes that a folder holds this id. `folders` does not know of that yet.
pub(super) fn record_arrival(env: &Env, folders: &Folders, folder: &Path, id: &str) -> Result<()> {
    let mut record: Holders = record::load(env, FILE, VERSION)?;
    let mut holders = record.of(env, folders, folder)?;
    let has_moved = folders.opted_in().any(|(old, held)| held == id && !old.exists());
    let births = if has_moved { Vec::new() } else { births(folder) };
    arrive(&mut holders, id, &births, last_moved(folder).unwrap_or_else(now));
    record.folders.insert(folder.to_string_lossy().into(), holders);
    record::save(env, FILE, VERSION, &record)
}

/// A repository that was created after the last one was seen came then. Another was moved here.
fn arrive(holders: &mut Vec<Holder>, id: &str, births: &[Millis], seen: Millis) {
    if holders.last().is_none_or(|last| last.id != id) {
        let last_seen = holders.last().map_or(Millis::MIN, |last| last.seen);
        let since = births.iter().copied().filter(|&birth| birth > last_seen).min();
        holders.push(Holder { id: id.into(), since: since.unwrap_or(seen), seen });
    }
}

/// The times at which one of a project's checkouts held its repository.
pub struct PathHistory {
    place: Place,
    /// From when on, and the other repository's project, if it was not this one.
    spans: Vec<(Millis, Option<String>)>,
    /// Of the oldest clone that is known on this machine.
    created: Option<Millis>,
    first_work: OnceCell<Option<Millis>>,
}

impl PathHistory {
    pub fn of(env: &Env, folders: &Folders, project: &Project, tree: &Path) -> Result<PathHistory> {
        let place = &project.place;
        let mut holders = record::load::<Holders>(env, FILE, VERSION)?.of(env, folders, tree)?;
        let marked = modified(&place.marker_path()).unwrap_or_else(now);
        arrive(&mut holders, project.id(), &births(tree), marked);
        let mut spans = Vec::new();
        for Holder { id, since, .. } in holders {
            let is_ours = id == project.id().0 || Lineage::load(env, &id)?.admits(place);
            spans.push((since, if is_ours { None } else { Some(id) }));
        }
        let lineage = Lineage::load(env, project.id())?;
        let created = lineage.creation_times().chain(births(&place.root)).min();
        Ok(PathHistory { place: place.clone(), spans, created, first_work: OnceCell::new() })
    }

    /// The projects of the other repositories that are known to have lain here.
    pub fn strangers(&self) -> impl Iterator<Item = &String> {
        self.spans.iter().filter_map(|(_, stranger)| stranger.as_ref())
    }

    /// `said` is what a session says of its repository, which may be nothing.
    pub fn covers(&self, period: Period, said: &Fingerprint) -> bool {
        !self.was_a_strangers(period) && !self.was_an_unknown_repositorys(period.ended, said)
    }

    /// For a session that says it ran in no repository, and so in no other. Its folder may have been
    /// made anew soon after, by a generator or a fresh clone.
    pub fn covers_outside_git(&self, period: Period) -> bool {
        let later = period.ended.saturating_add(LEAD_IN);
        !self.was_a_strangers(period)
            && !self.was_an_unknown_repositorys(later, &Fingerprint::default())
    }

    pub fn was_a_strangers(&self, period: Period) -> bool {
        [period.began, period.ended].into_iter().any(|time| {
            let holder =
                self.spans.iter().rfind(|(since, _)| *since <= time).or(self.spans.first());
            holder.is_some_and(|(_, stranger)| stranger.is_some())
        })
    }

    /// Before this clone was made, the path held either an earlier clone or another repository.
    fn was_an_unknown_repositorys(&self, time: Millis, said: &Fingerprint) -> bool {
        if self.created.is_none_or(|created| time >= created) {
            return false;
        }
        if !said.is_empty() {
            return !said.fits(&self.place);
        }
        self.first_work.get_or_init(|| first_work(&self.place)).is_some_and(|first| time < first)
    }
}

/// The first commit, or without one the oldest file. `None` if the history's start is missing.
fn first_work(place: &Place) -> Option<Millis> {
    if place.git_dir.as_ref().is_some_and(|git_dir| git_dir.join("shallow").exists()) {
        return None;
    }
    let roots = place.rev_list(["--max-parents=0", "--format=%at", "--all"].into_iter());
    let seconds = roots.iter().flatten().filter_map(|line| line.parse::<i64>().ok());
    seconds.min().map(|second| second.saturating_mul(1000)).or_else(|| {
        let entries = place.root.read_dir().ok()?.flatten();
        entries.filter_map(|entry| modified(&entry.path())).min()
    })
}

/// None on a file system that does not keep the time.
fn births(tree: &Path) -> Vec<Millis> {
    [tree, &tree.join(".git")].into_iter().filter_map(created).collect()
}

fn created(path: &Path) -> Option<Millis> {
    path.metadata().and_then(|file| file.created()).ok().map(millis).filter(|&time| time > 0)
}

fn modified(path: &Path) -> Option<Millis> {
    path.metadata().and_then(|file| file.modified()).ok().map(millis)
}

/// No earlier than a folder's last move.
#[cfg(unix)]
fn last_moved(folder: &Path) -> Option<Millis> {
    use std::os::unix::fs::MetadataExt;
    let folder = folder.metadata().ok()?;
    Some(folder.ctime() * 1000 + folder.ctime_nsec() / 1_000_000)
}

#[cfg(not(unix))]
fn last_moved(_: &Path) -> Option<Millis> {
    None
}

/// By the clock that dates files.
fn now() -> Millis {
    millis(SystemTime::now())
}

fn millis(time: SystemTime) -> Millis {
    time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as Millis
}
