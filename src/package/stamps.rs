//! How the sources stood when the agents were last brought up to date. A session start compares this
//! with the disk, without opening any source.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::env::Env;
use crate::base::record;

const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamps {
    sources: BTreeMap<String, Stamp>,
}

/// The time of the last change in nanoseconds, and the size. `None` for what is missing.
type Stamp = Option<(u64, u64)>;

impl Stamps {
    /// Of sources that were read after `start`. One that has changed since then will count as changed.
    pub fn take(paths: &[PathBuf], start: SystemTime) -> Stamps {
        let meanwhile = nanoseconds(start)..=nanoseconds(SystemTime::now());
        let taken = |path: &PathBuf| {
            let stamp = stamp(path)
                .map(|(time, size)| (if meanwhile.contains(&time) { 0 } else { time }, size));
            (path.to_string_lossy().into(), stamp)
        };
        Stamps { sources: paths.iter().map(taken).collect() }
    }

    /// For a run that left something undone, so that the next session start tries again.
    pub fn outdated(mut self) -> Stamps {
        self.sources.values_mut().flatten().for_each(|(time, _)| *time = 0);
        self
    }

    pub fn load(env: &Env) -> Result<Stamps> {
        record::load(env, &file(env), VERSION)
    }

    pub fn save(&self, env: &Env) -> Result<()> {
        // One that cannot be read is replaced, since it holds nothing of its own.
        if Stamps::load(env).is_ok_and(|saved| saved == *self) {
            Ok(())
        } else {
            let file = file(env);
            std::fs::create_dir_all(env.data_dir.join(&file).with_file_name(""))?;
            record::save(env, &file, VERSION, self)
        }
    }

    /// Takes those of these files and the folders above them anew, since mnemo itself has written there.
    pub fn after_writing<'p>(mut self, files: impl Iterator<Item = &'p Path>) -> Stamps {
        for path in HashSet::<_>::from_iter(files.flat_map(Path::ancestors).map(Path::as_os_str)) {
            if let Some(known) = self.sources.get_mut(&*path.to_string_lossy()) {
                *known = stamp(path.as_ref());
            }
        }
        self
    }

    /// Whether any were saved. For a checkout, that says that it is synced.
    pub fn exist(env: &Env) -> bool {
        env.data_dir.join(file(env)).exists()
    }

    pub fn exist_in_project(env: &Env, project: &str) -> bool {
        env.data_dir.join(folder_of(project)).exists()
    }

    pub fn remove(env: &Env) -> std::io::Result<()> {
        let path = env.data_dir.join(file(env));
        if path.exists() {
            std::fs::remove_file(&path)?;
            // The project's folder stays while another checkout has a file there.
            let _ = std::fs::remove_dir(path.with_file_name(""));
        }
        Ok(())
    }

    pub fn are_outdated(&self) -> bool {
        self.sources.iter().any(|(path, then)| stamp(path.as_ref()) != *then)
    }
}

fn file(env: &Env) -> String {
    match &env.checkout {
        Some(checkout) => format!("{}/{}.json", folder_of(&checkout.project), checkout.key()),
        None => "sources.json".into(),
    }
}

fn folder_of(project: &str) -> String {
    format!("sources/of-{project}")
}

fn stamp(path: &Path) -> Stamp {
    let metadata = path.metadata().ok()?;
    Some((nanoseconds(metadata.modified().ok()?), metadata.len()))
}

fn nanoseconds(time: SystemTime) -> u64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64)
}
