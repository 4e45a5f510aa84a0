//! The fetched versions of each bundle, in the data folder. A version appears whole, and never changes.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::git::Git;
use super::{Bundle, Contents, address, fetch};
use crate::base::env::Env;
use crate::base::fs::{self, Access};
use crate::base::problem::Problem;
use crate::base::text;
use crate::package::bundle_folders::{data_of, home_of};

/// Beside the one in use, for other branches and worktrees.
const MOST_VERSIONS: usize = 5;
const VERSIONS: &str = "versions";
/// The file that names the version which was last put to use.
const IN_USE: &str = "in-use";
const SCRATCH: &str = ".fetch-";

/// One version. If it is new, it goes again unless it is kept.
pub struct Fetched {
    pub commit: String,
    pub folder: PathBuf,
    is_new: bool,
}

/// Those of the user, or of the project whose checkout `env` has. It is a real path.
fn folder_of_scope(env: &Env) -> PathBuf {
    fs::real(&env.data_dir).join("bundles").join(env.scope_name())
}

/// Deletes all versions of one bundle, or of every one in the scope.
pub fn forget(env: &Env, name: Option<&str>) -> std::io::Result<()> {
    let folder = folder_of_scope(env).join(name.unwrap_or_default());
    if folder.exists() { std::fs::remove_dir_all(folder) } else { Ok(()) }
}

impl Bundle {
    fn home(&self, env: &Env) -> PathBuf {
        folder_of_scope(env).join(&self.name)
    }

    fn version(&self, env: &Env, commit: &str) -> PathBuf {
        let name = text::sha256(format!("{}:{}", commit.to_lowercase(), self.subfolder).as_bytes());
        self.home(env).join(VERSIONS).join(&name[..12])
    }

    /// Where the pinned commit lies, once it is fetched.
    pub fn pinned(&self, env: &Env) -> Option<PathBuf> {
        Some(self.version(env, self.commit.as_ref()?))
    }

    /// The pinned version. While that is missing, the one that worked last, though not for files to commit.
    pub fn working(&self, env: &Env) -> Option<PathBuf> {
        let last = || {
            let name = std::fs::read_to_string(self.home(env).join(IN_USE)).ok()?;
            Some(self.home(env).join(VERSIONS).join(name))
        };
        let last = if env.is_sharing() { None } else { last() };
        self.pinned(env).into_iter().chain(last).find(|folder| folder.is_dir())
    }

    /// Uses the network only if the pinned commit is not here. `None` if there is no pin.
    pub fn fetch_pinned(&self, env: &Env) -> Result<Option<Fetched>> {
        let Some(commit) = self.commit.clone() else { return Ok(None) };
        let folder = self.version(env, &commit);
        if folder.is_dir() {
            return Ok(Some(Fetched { commit, folder, is_new: false }));
        }
        self.fetch(env, &commit).map(Some)
    }

    /// What its `ref` stands for now.
    pub fn fetch_latest(&self, env: &Env) -> Result<Fetched> {
        self.fetch(env, self.reference.as_deref().unwrap_or("HEAD"))
    }

    fn fetch(&self, env: &Env, wanted: &str) -> Result<Fetched> {
        self.download(env, wanted).map_err(|error| {
            let Problem { cause, hint } =
                Problem::of(&error, "check that `git clone` works with its address and ref");
            Problem::new(format!("cannot fetch the bundle `{}`: {cause}", self.name), hint).into()
        })
    }

    fn download(&self, env: &Env, wanted: &str) -> Result<Fetched> {
        let _lock = env.lock("bundles")?;
        for path in fs::list(&env.data_dir)? {
            if path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SCRATCH)) {
                // A killed fetch left it. If its git is still at work there, the next fetch tries again.
                let _ = std::fs::remove_dir_all(path);
            }
        }
        let scratch =
            tempfile::Builder::new().prefix(SCRATCH).tempdir_in(fs::real(&env.data_dir))?;
        let git = Git::init(env, scratch.path())?;
        let commit = fetch::commit(&git, &address::for_git(env, &self.git), wanted)?;
        let folder = self.version(env, &commit);
        let is_new = !folder.is_dir();
        if is_new {
            let files = scratch.path().join("files");
            fetch::unpack(&git, &commit, &self.subfolder, &files)?;
            ensure!(
                !Contents::at(env, self, &files)?.is_empty(),
                Problem::new(
                    "it holds no skill and no plugin",
                    "name the folder of one with --subfolder"
                )
            );
            std::fs::create_dir_all(self.home(env).join(VERSIONS))?;
            fs::rename(&files, &folder)?;
        }
        Ok(Fetched { commit, folder, is_new })
    }
}

impl Fetched {
    /// Makes it the version that works while a later pin is not fetched, and drops the oldest others.
    pub fn keep(&mut self) -> Result<()> {
        self.is_new = false;
        let (home, name) = (home_of(&self.folder), self.folder.file_name().unwrap_or_default());
        if fs::read_or_empty(&home.join(IN_USE), fs::MB) == name.as_encoded_bytes() {
            return Ok(());
        }
        std::fs::create_dir_all(data_of(&self.folder))?;
        fs::replace(&home.join(IN_USE), name.as_encoded_bytes(), Access::Private)?;
        let mut others = fs::list(&home.join(VERSIONS))?;
        others.retain(|other| *other != self.folder);
        others.sort_by_cached_key(|other| std::cmp::Reverse(fs::modified(other)));
        for old in others.iter().skip(MOST_VERSIONS) {
            fs::remove_tree(old).context("cannot remove an old version of a bundle")?;
        }
        Ok(())
    }
}

impl Drop for Fetched {
    fn drop(&mut self) {
        // One that stays does no harm, and the folders above go only if they are empty.
        if self.is_new && fs::remove_tree(&self.folder).is_ok() {
            let _ = self.folder.ancestors().skip(1).take(4).try_for_each(std::fs::remove_dir);
        }
    }
}
