//! A throwaway home folder with an empty project, and running commands inside it.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::base::env::{Env, Os};
use crate::base::problem::Problem;
use crate::base::process::{self, Ended};

/// Dropping it removes the folder.
pub struct ScratchHome {
    /// Its `cwd` is the project.
    pub env: Env,
    folder: TempDir,
}

impl ScratchHome {
    pub fn new(project: &str) -> Result<ScratchHome> {
        // An empty or relative TMPDIR would mean the user's current folder.
        let parent = std::env::temp_dir();
        let parent = if parent.is_absolute() { parent } else { "/tmp".into() };
        let folder = TempDir::with_prefix_in("mnemo-trial-", &parent).map_err(|error| {
            Problem::new(
                format!("cannot create a folder in {}: {}", parent.display(), error.kind()),
                "set TMPDIR (TMP on Windows) to a folder that you can write to",
            )
        })?;
        let mut env = Env::bare(Os::HOST, &dunce::canonicalize(folder.path())?);
        env.cwd = env.home.join(project);
        std::fs::create_dir(&env.cwd)?;
        Ok(ScratchHome { env, folder })
    }

    /// Leaves a command no variable that leads to the user's folders, settings or agents.
    pub fn confine(&self, command: &mut Command) {
        command.env_clear().current_dir(&self.env.cwd);
        for name in ["HOME", "USERPROFILE", "PATH", "TMPDIR", "TMP"] {
            command.env(name, &self.env.home);
        }
        // Windows starts next to nothing without the first two.
        for name in ["SystemRoot", "PATHEXT", "MNEMO_TEST_PATIENCE_MS"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
    }

    /// This program, confined.
    pub fn mnemo(&self, args: &[&str]) -> Result<Command> {
        let mut command = Command::new(std::env::current_exe().context("cannot find mnemo")?);
        self.confine(command.args(args).arg("--home").arg(&self.env.home));
        command.envs(std::env::var_os("MNEMO_TEST_FAULT").map(|fault| ("MNEMO_TEST_FAULT", fault)));
        Ok(command)
    }

    /// What one of this program's commands prints, if it succeeds.
    pub fn run(&self, args: &[&str]) -> Result<String> {
        let Ended { status, stdout, stderr } =
            process::run(self.mnemo(args)?, "", Duration::from_secs(120))?;
        let complaint = if stderr.is_empty() { &stdout } else { &stderr };
        ensure!(status.success(), "it ended with {status}, saying: {}", complaint.trim());
        Ok(stdout)
    }

    pub fn remove(self) -> Result<()> {
        let problem =
            Problem::new(format!("cannot remove {}", self.env.home.display()), "delete it by hand");
        self.folder.close().context(problem)
    }
}
