//! A home folder, a marked project and a store with one memory, gone when doctor ends.

use std::process::Command;

use anyhow::Result;
use tempfile::TempDir;

use crate::base::env::Env;
use crate::doctor::{Survey, command};
use crate::memory::{Draft, Origin, ProjectMemory, Store};
use crate::project::{Folders, MARKER, Marker, Place};

const PROJECT: &str = "trial";
pub const MEMORY: &str = "The doctor was here";

pub struct Scratch {
    /// Its `cwd` is the project.
    pub env: Env,
    _home: TempDir,
}

impl Scratch {
    pub fn new(survey: &Survey) -> Result<Scratch> {
        let home = tempfile::Builder::new().prefix("mnemo-doctor-").tempdir()?;
        let mut env = Env::bare(survey.env.os, &dunce::canonicalize(home.path())?);
        env.cwd = env.home.join(PROJECT);
        std::fs::create_dir(&env.cwd)?;
        std::fs::write(env.cwd.join(MARKER), Marker::new(PROJECT.into()).render())?;

        let specs = env.config_dir.join("agent-specs");
        for spec in survey.registry.specs.iter().filter(|spec| spec.user_file.is_some()) {
            std::fs::create_dir_all(&specs)?;
            std::fs::write(specs.join(format!("{}.toml", spec.id)), &spec.source)?;
        }

        let store = Store::open(&env)?;
        let draft = Draft { title: MEMORY.into(), content: "A test.".into(), ..Draft::default() };
        let (id, place) = (PROJECT.into(), Place::at(&env.cwd));
        let memory = ProjectMemory::in_checkout(store.into(), &id, &place, &[], None)?;
        // A scratch home has no projections and no model, so there is nothing to report.
        memory.change(None, drop, |change| change.save(draft, &Origin::person()))?;
        Folders::assign(&env, &env.cwd, PROJECT, &[])?;
        Ok(Scratch { env, _home: home })
    }

    /// Leaves a command no variable that leads to the user's own folders.
    pub fn confine(&self, mut command: Command, real: &Env) -> Command {
        command.env_clear().current_dir(&self.env.cwd);
        command.env("PATH", command::desktop_path(real));
        command.env("HOME", &self.env.home).env("USERPROFILE", &self.env.home);
        command.env("MNEMO_DATA_DIR", &self.env.data_dir);
        command.env("MNEMO_CONFIG_DIR", &self.env.config_dir);
        // Windows starts next to nothing without the first two.
        let kept = ["SystemRoot", "PATHEXT", "MNEMO_TEST_PATIENCE_MS"];
        command.envs(kept.into_iter().filter_map(|it| Some((it, real.var(it)?))));
        command
    }
}
