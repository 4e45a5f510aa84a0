//! The demo's throwaway home folder, and running mnemo inside it.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, ensure};
use signal_hook::consts::signal;
use tempfile::TempDir;

use crate::base::env::{Env, Os};
use crate::base::problem::Problem;
use crate::cli::ui::Exit;

const INTERRUPTIONS: &[i32] = &[
    signal::SIGINT,
    signal::SIGTERM,
    #[cfg(unix)]
    signal::SIGHUP,
];

/// Dropping it removes the folder.
pub struct Home {
    /// Its `cwd` is the project.
    pub env: Env,
    folder: TempDir,
    interrupted: Arc<AtomicBool>,
}

impl Home {
    pub fn new(project: &str) -> Result<Home> {
        // A signal only sets the flag, so that the demo ends as after an error, and cleans up.
        let interrupted = Arc::new(AtomicBool::new(false));
        for &signal in INTERRUPTIONS {
            signal_hook::flag::register(signal, Arc::clone(&interrupted))?;
        }
        // An empty or relative TMPDIR would mean the user's current folder.
        let parent = Some(std::env::temp_dir()).filter(|it| it.is_absolute());
        let parent = parent.unwrap_or_else(|| PathBuf::from("/tmp"));
        let folder = tempfile::Builder::new().prefix("mnemo-demo-").tempdir_in(&parent);
        let folder = folder.map_err(|error| {
            Problem::new(
                format!("cannot create a folder in {}: {}", parent.display(), error.kind()),
                "set TMPDIR (TMP on Windows) to a folder that you can write to",
            )
        })?;
        let mut env = Env::bare(Os::HOST, &dunce::canonicalize(folder.path())?);
        env.cwd = env.home.join(project);
        std::fs::create_dir(&env.cwd)?;
        Ok(Home { env, folder, interrupted })
    }

    /// This program, with nothing that leads to the user's folders, settings or agents.
    pub fn mnemo(&self, args: &[&str]) -> Result<Command> {
        self.ensure_uninterrupted()?;
        let mut command = Command::new(std::env::current_exe().context("cannot find mnemo")?);
        command.args(args).arg("--home").arg(&self.env.home);
        command.env_clear().current_dir(&self.env.cwd);
        for name in ["HOME", "USERPROFILE", "PATH", "TMPDIR", "TMP"] {
            command.env(name, &self.env.home);
        }
        // Windows starts next to nothing without the first two.
        for name in ["SystemRoot", "PATHEXT", "MNEMO_TEST_PATIENCE_MS", "MNEMO_TEST_FAULT"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        Ok(command)
    }

    pub fn ensure_uninterrupted(&self) -> Result<()> {
        ensure!(!self.interrupted.load(Ordering::SeqCst), Exit::Cancelled);
        Ok(())
    }

    pub fn remove(self) -> Result<()> {
        let problem =
            Problem::new(format!("cannot remove {}", self.env.home.display()), "delete it by hand");
        self.folder.close().context(problem)
    }
}

/// What the command prints for this input, if it succeeds.
pub fn output(mut command: Command, input: &str) -> Result<String> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("it cannot be started")?;
    if let Some(mut stdin) = child.stdin.take() {
        // One that has stopped reading is found out by how it ends.
        let _ = stdin.write_all(input.as_bytes());
    }
    let ended = child.wait_with_output()?;
    let [stdout, stderr] = [&ended.stdout, &ended.stderr].map(|it| String::from_utf8_lossy(it));
    let complaint = if stderr.is_empty() { &stdout } else { &stderr };
    ensure!(ended.status.success(), "it ended with {}, saying: {}", ended.status, complaint.trim());
    Ok(stdout.into())
}
