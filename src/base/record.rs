//! mnemo's private JSON files in the data folder, each with a format version.

use anyhow::{Context, Result, ensure};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::env::Env;
use crate::base::fs::{self, Access};
use crate::base::problem::Problem;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: u32,
    #[serde(flatten)]
    body: T,
}

/// A missing file is an empty record.
pub fn load<T: Default + DeserializeOwned>(env: &Env, name: &str, version: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct VersionOnly {
        version: u32,
    }
    let path = env.data_dir.join(name);
    let damaged = || damaged(env, name);
    let Some(bytes) = fs::read(&path, 64 * fs::MB).with_context(damaged)? else {
        return Ok(T::default());
    };
    // As `save` begins a file of this version, which spares a pass over it.
    if bytes.starts_with(format!("{{\n  \"version\": {version},").as_bytes())
        && let Ok(record) = serde_json::from_slice(&bytes)
    {
        return Ok(record);
    }
    let header: VersionOnly = match serde_json::from_slice(&bytes) {
        Err(_) if fs::repair_own(&path) => return load(env, name, version),
        header => header.with_context(damaged)?,
    };
    let cause = format!("{} was written by a newer mnemo", env.show(&path));
    ensure!(header.version <= version, Problem::new(cause, "upgrade this one"));
    serde_json::from_slice(&bytes).with_context(damaged)
}

pub fn damaged(env: &Env, name: &str) -> Problem {
    let shown = env.show(&env.data_dir.join(name));
    Problem::new(format!("{shown} cannot be read"), "move it aside and run the command again")
}

pub fn save(env: &Env, name: &str, version: u32, body: &impl Serialize) -> Result<()> {
    let path = env.data_dir.join(name);
    let bytes = serde_json::to_vec_pretty(&Versioned { version, body })?;
    fs::replace(&path, &bytes, Access::Private).with_context(|| {
        let cause = format!("cannot write {}", env.show(&path));
        Problem::new(cause, "check its folder and the free space")
    })
}
