//! The machine as a value: its OS, folders, variables and clock.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::base::checkout::Checkout;
use anyhow::{Context, Result, ensure};
use directories::BaseDirs;

use crate::base::fs::{self, Lock};
use crate::base::problem::Problem;

pub const DAY: i64 = 24 * 60 * 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Linux,
    Macos,
    Windows,
}

impl Os {
    pub const HOST: Os = if cfg!(windows) {
        Os::Windows
    } else if cfg!(target_os = "macos") {
        Os::Macos
    } else {
        Os::Linux
    };

    /// Debug builds let tests see what another system would get.
    fn assumed() -> Os {
        match std::env::var("MNEMO_TEST_OS").as_deref() {
            Ok("windows") if cfg!(debug_assertions) => Os::Windows,
            Ok("macos") if cfg!(debug_assertions) => Os::Macos,
            Ok("linux") if cfg!(debug_assertions) => Os::Linux,
            _ => Os::HOST,
        }
    }

    /// Where programs keep their data and their settings, unless the user has moved those folders.
    fn usual_bases(self, home: &Path) -> [PathBuf; 2] {
        let below_home = match self {
            Os::Linux => [".local/share", ".config"],
            Os::Macos => ["Library/Application Support"; 2],
            Os::Windows => ["AppData/Local", "AppData/Roaming"],
        };
        below_home.map(|folder| home.join(folder))
    }

    /// mnemo's data and config folders, within the system's.
    fn own_folders(self, [data, config]: [PathBuf; 2]) -> [PathBuf; 2] {
        let (data, config) = (data.join("mnemo"), config.join("mnemo"));
        let folders = match self {
            Os::Linux | Os::Macos => [data, config],
            Os::Windows => {
                // The roaming folder may be on a share, where SQLite's log does not work. Only a
                // store that an earlier release put there stays there.
                let (local, roaming) = (data.join("data"), config.join("data"));
                let stays = !local.exists() && roaming.is_dir();
                [if stays { roaming } else { local }, config.join("config")]
            }
        };
        folders.map(|folder| fs::native(&folder))
    }
}

/// Folders named on the command line.
#[derive(Clone, Debug, Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Folders")]
pub struct Overrides {
    /// Act as if started in this folder
    #[arg(long, global = true, value_name = "DIR")]
    pub path: Option<PathBuf>,
    /// Use this as the home folder, and ignore variables that lead outside it
    #[arg(long, global = true, value_name = "DIR")]
    pub home: Option<PathBuf>,
    /// Keep the store and mnemo's records here
    #[arg(long, global = true, value_name = "DIR")]
    pub data_dir: Option<PathBuf>,
    /// Read config.toml and agent-specs/ from here
    #[arg(long, global = true, value_name = "DIR")]
    pub config_dir: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Env {
    pub os: Os,
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub data_dir: PathBuf,
    pub config_dir: PathBuf,
    pub vars: BTreeMap<String, String>,
    /// Set while parts are read from a repository, and not from the user's own files.
    pub checkout: Option<Arc<Checkout>>,
    /// Set by `--home`: no variable may lead outside the home folder.
    confined: bool,
}

impl Env {
    /// A machine with this home folder and no variables.
    pub fn bare(os: Os, home: &Path) -> Env {
        let [data_dir, config_dir] = os.own_folders(os.usual_bases(home));
        let (home, cwd) = (home.into(), home.into());
        Env {
            os,
            home,
            cwd,
            data_dir,
            config_dir,
            vars: BTreeMap::new(),
            checkout: None,
            confined: false,
        }
    }

    pub fn detect(overrides: &Overrides) -> Result<Env> {
        let home = match &overrides.home {
            Some(home) => existing_folder(home, "--home")?,
            None => std::env::home_dir().filter(|home| home.is_absolute()).with_context(|| {
                Problem::new("cannot find your home folder", "set HOME or pass --home DIR")
            })?,
        };
        let mut env = Env::bare(Os::assumed(), &home);
        env.confined = overrides.home.is_some();
        env.vars = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .map(|(name, value)| (env.spelling(&name), value))
            .collect();
        env.cwd = match &overrides.path {
            Some(path) => existing_folder(path, "--path")?,
            None => std::env::current_dir().with_context(|| {
                Problem::new("the current folder is gone", "change to another or pass --path DIR")
            })?,
        };
        if !env.confined {
            [env.data_dir, env.config_dir] = env.os.own_folders(env.bases());
        }
        if let Some(dir) = env.chosen(&overrides.data_dir, "MNEMO_DATA_DIR") {
            env.data_dir = std::path::absolute(dir).context("--data-dir names no folder")?;
        }
        if let Some(dir) = env.chosen(&overrides.config_dir, "MNEMO_CONFIG_DIR") {
            env.config_dir = std::path::absolute(dir).context("--config-dir names no folder")?;
        }
        Ok(env)
    }

    /// Where this user's programs keep their data and their settings.
    fn bases(&self) -> [PathBuf; 2] {
        let mut bases = match BaseDirs::new() {
            Some(host) if self.os == Os::HOST => {
                [host.data_local_dir().into(), host.config_dir().into()]
            }
            _ => self.os.usual_bases(&self.home),
        };
        // The crate asks Windows itself, but there too a variable moves the folder.
        if self.os == Os::Windows {
            for (base, variable) in bases.iter_mut().zip(["LOCALAPPDATA", "APPDATA"]) {
                if let Some(moved) = self.var(variable).filter(|path| Path::new(path).is_absolute())
                {
                    *base = moved.into();
                }
            }
        }
        bases
    }

    fn chosen(&self, flag: &Option<PathBuf>, variable: &str) -> Option<PathBuf> {
        flag.clone().or_else(|| self.folder_var(variable))
    }

    /// Windows ignores the case of variable names.
    fn spelling(&self, name: &str) -> String {
        match self.os {
            Os::Windows => name.to_uppercase(),
            _ => name.to_owned(),
        }
    }

    /// A variable's value. An empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(&self.spelling(name)).map(String::as_str).filter(|value| !value.is_empty())
    }

    pub fn is_confined(&self) -> bool {
        self.confined
    }

    /// A variable that moves a folder.
    pub fn folder_var(&self, name: &str) -> Option<PathBuf> {
        if self.confined {
            return None;
        }
        let value = self.var(name)?;
        Some(match value.strip_prefix("~/") {
            Some(rest) => fs::native(&self.home.join(rest)),
            None if self.os != Os::HOST => value.into(),
            None => fs::native(&self.cwd.join(value)),
        })
    }

    /// Seconds since 1970, UTC. Debug builds let tests set the clock.
    pub fn now(&self) -> i64 {
        let pinned = if cfg!(debug_assertions) { self.var("MNEMO_TEST_NOW") } else { None };
        pinned.and_then(|now| now.parse().ok()).unwrap_or_else(|| {
            let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
            elapsed.map_or(0, |elapsed| elapsed.as_secs() as i64)
        })
    }

    /// A path as people read it: with `~` and forward slashes, and safe to print. A checkout's counts from its root.
    pub fn show(&self, path: &Path) -> String {
        if let Some(file) = self.checkout.as_ref().and_then(|checkout| checkout.relative(path)) {
            return crate::base::text::one_line(&file);
        }
        let shown = match path.strip_prefix(&self.home) {
            Ok(rest) if rest.as_os_str().is_empty() => "~".into(),
            Ok(rest) => Path::new("~").join(rest),
            Err(_) => path.into(),
        };
        crate::base::text::one_line(&fs::slashed(&shown))
    }

    /// The same machine, for reading a repository's parts.
    pub fn within(&self, checkout: Checkout) -> Env {
        Env { checkout: Some(Arc::new(checkout)), ..self.clone() }
    }

    /// Set while a bundle is read.
    pub fn bundle_root(&self) -> Option<&Path> {
        self.checkout.as_ref().filter(|checkout| checkout.is_bundle).map(|checkout| &*checkout.root)
    }

    /// What the data folder calls the things of this checkout's project, or else the user's.
    pub fn scope_name(&self) -> String {
        self.checkout
            .as_ref()
            .map_or("personal".into(), |checkout| format!("of-{}", checkout.project))
    }

    /// With its links followed.
    pub fn real(&self, path: &Path) -> PathBuf {
        self.checkout.as_ref().map_or_else(|| fs::real(path), |checkout| checkout.real(path))
    }

    /// Whether a part may be made from this file.
    pub fn may_read(&self, path: &Path) -> bool {
        self.checkout
            .as_ref()
            .is_none_or(|checkout| checkout.holds(path) && !checkout.ignores(path))
    }

    /// Whether the files that are being made are to be committed.
    pub fn is_sharing(&self) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| checkout.unignored.is_some())
    }

    /// A path that means the same in another home folder, or in another checkout.
    pub fn portable(&self, path: &Path) -> String {
        if self.bundle_root().is_some() {
            return fs::slashed(path);
        }
        if let Some(rest) = self.checkout.as_ref().and_then(|checkout| checkout.relative(path)) {
            return format!("./{rest}");
        }
        match path.strip_prefix(&self.home) {
            Ok(rest) => {
                rest.iter().fold("~".into(), |all, name| format!("{all}/{}", name.display()))
            }
            Err(_) => path.to_string_lossy().into(),
        }
    }

    /// Links stay as they were named, unless only following them tells where `..` leads.
    pub fn whole_path(&self, path: &Path) -> PathBuf {
        let path = self.cwd.join(path);
        if path.iter().any(|name| name == "..") {
            fs::real(&path)
        } else {
            path.components().collect()
        }
    }

    /// Waits its turn among the commands that change the thing of this name.
    pub fn lock(&self, name: &str) -> Result<Lock> {
        self.create_data_dir()?;
        let path = self.data_dir.join(format!("{name}.lock"));
        Lock::acquire(&path, Duration::from_secs(60)).with_context(|| {
            let cause = format!("cannot lock {}", self.show(&path));
            Problem::new(cause, "let other mnemo commands finish and try again")
        })
    }

    /// Only commands that a person runs call this: `hook` and `mcp` stay idle without the folder.
    pub fn create_data_dir(&self) -> Result<()> {
        fs::create_private_dir(&self.data_dir).with_context(|| {
            let cause = format!("cannot create {}", self.show(&self.data_dir));
            Problem::new(cause, "make it writable or pass --data-dir DIR")
        })
    }
}

fn existing_folder(path: &Path, flag: &str) -> Result<PathBuf> {
    let cause = format!("{flag} {}: no such folder", path.display());
    ensure!(path.is_dir(), Problem::new(cause, "name one that exists"));
    Ok(std::path::absolute(path)?)
}
