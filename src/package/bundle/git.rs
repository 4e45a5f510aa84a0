//! The user's own git, at work in a bare repository that lasts for one fetch.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;
use walkdir::WalkDir;

use crate::base::env::Env;
use crate::base::fs::MB;
use crate::base::problem::Problem;
use crate::base::{process, redact, text};

/// Of all that git may write, the rest of the repository included.
const MOST_BYTES: u64 = 512 * MB;
const TIMEOUT: Duration = Duration::from_secs(600);
/// No hook runs, and nothing stays behind to tidy up.
const SETTINGS: [&str; 4] =
    ["core.hooksPath=/dev/null", "protocol.ext.allow=never", "gc.auto=0", "maintenance.auto=false"];
/// git sets these for its hooks, where they lead to the user's own repository.
const INHERITED: [&str; 6] = [
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_SHALLOW_FILE",
];

pub struct Git<'a> {
    program: PathBuf,
    folder: &'a Path,
}

impl<'a> Git<'a> {
    pub fn init(env: &Env, folder: &'a Path) -> Result<Self> {
        let program = process::find(env, "git")
            .with_context(|| Problem::new("there is no `git` to run", "install it"))?;
        let git = Git { program, folder };
        git.run(&["init", "--quiet", "--bare", "--template="], "")?;
        Ok(git)
    }

    /// Its output. It stays in the terminal's process group, so that it can ask for a password.
    pub fn run(&self, args: &[&str], input: &str) -> Result<Vec<u8>> {
        let [stdin, stdout, stderr] = ["in", "out", "err"].map(|name| self.folder.join(name));
        std::fs::write(&stdin, input)?;
        let mut command = Command::new(&self.program);
        command.args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args);
        command.current_dir(self.folder).env("GIT_DIR", self.folder.join("git"));
        for variable in INHERITED {
            command.env_remove(variable);
        }
        command.stdin(Stdio::from(File::open(stdin)?));
        let mut child =
            command.stdout(File::create(&stdout)?).stderr(File::create(&stderr)?).spawn()?;
        let start = Instant::now();
        let status = loop {
            let status = child.wait_timeout(Duration::from_millis(200))?;
            if start.elapsed() > TIMEOUT || self.size() > MOST_BYTES {
                // This fails only if it has ended meanwhile.
                let _ = child.kill().and_then(|()| child.wait());
                bail!("it takes more than 10 minutes or 512 MB");
            } else if let Some(status) = status {
                break status;
            }
        };
        let said = String::from_utf8_lossy(&std::fs::read(stderr)?).into_owned();
        ensure!(
            status.success(),
            "git says: {}",
            text::clip(&text::one_line(&redact::text(&said)), 400)
        );
        Ok(std::fs::read(stdout)?)
    }

    /// git renames its files while they are counted.
    fn size(&self) -> u64 {
        let files = WalkDir::new(self.folder).into_iter().flatten();
        files.filter_map(|file| Some(file.metadata().ok()?.len())).sum()
    }
}
