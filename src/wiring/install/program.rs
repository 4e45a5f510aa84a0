//! Which command goes into the configs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::agent::spec::MNEMO;
use crate::base::env::Env;
use crate::base::problem::Problem;

const NPM_PACKAGE: &str = "mnemo-agents";

/// An absolute path that survives upgrades: the entry on PATH or the link that we were started
/// through, not the versioned file that a package manager keeps behind it.
pub fn stable(env: &Env) -> Result<String> {
    let exe = std::env::current_exe().with_context(|| {
        Problem::new("cannot tell where mnemo is", "name it with --mnemo-bin PATH")
    })?;
    ensure!(
        !is_in_a_runners_cache(&exe),
        Problem::new(
            "mnemo was started from a cache that does not last, so your agents could lose it",
            format!("run `npm install --global {NPM_PACKAGE}`, and then `mnemo setup`")
        )
    );
    let started_as = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    let by_name = [Path::new(MNEMO), &started_as].into_iter().flat_map(|name| on_path(env, name));
    let is_versioned =
        |path: &PathBuf| path.starts_with("/nix/store") || path.iter().any(|part| part == "Cellar");
    let candidates = by_name.filter(|path| is_this(path)).filter_map(|path| tidy(&path));
    let chosen =
        candidates.min_by_key(is_versioned).unwrap_or_else(|| dunce::simplified(&exe).into());
    let chosen = version_managers_link(&chosen).unwrap_or(chosen);
    chosen.to_str().map(String::from).with_context(|| {
        Problem::new("mnemo's path is not UTF-8", "move it, or name it with --mnemo-bin PATH")
    })
}

/// Where `npx`, `pnpm dlx`, `yarn dlx` and `bunx` put a package for one run.
fn is_in_a_runners_cache(exe: &Path) -> bool {
    let mut folders = exe.iter().map(|folder| folder.to_string_lossy());
    let is_a_cache =
        folders.any(|folder| matches!(folder.split('-').next(), Some("_npx" | "dlx" | "bunx")));
    is_a_cache && folders.any(|folder| folder == "node_modules")
}

/// Whether the file is the command of the npm package that this program came with. That is a link
/// into the package, or on Windows a script beside `node_modules`.
fn is_npm_launcher_of(exe: &Path, file: &Path) -> bool {
    let package = Path::new("node_modules").join(NPM_PACKAGE);
    dunce::simplified(exe).ancestors().find(|folder| folder.ends_with(&package)).is_some_and(
        |installed| {
            installed == file.with_file_name(&package)
                || dunce::canonicalize(file).is_ok_and(|real| real.starts_with(installed))
        },
    )
}

/// mise and asdf keep a program in `installs/TOOL/VERSION/`, and even put that folder on PATH. What
/// outlives an upgrade is mise's `latest` link, or else their shim.
fn version_managers_link(path: &Path) -> Option<PathBuf> {
    let is_version =
        |folder: &&Path| folder.ancestors().nth(2).is_some_and(|above| above.ends_with("installs"));
    let version = path.ancestors().find(is_version)?;
    let latest = version.with_file_name("latest").join(path.strip_prefix(version).ok()?);
    if is_this(&latest) { Some(latest) } else { shim_of(path) }
}

fn shim_of(path: &Path) -> Option<PathBuf> {
    let manager = path.ancestors().find(|folder| folder.ends_with("installs"))?.parent()?;
    Some(manager.join("shims").join(path.file_name()?)).filter(|shim| shim.is_file())
}

/// Whether a command from a config, a bare name included, still starts this program.
pub fn leads_here(env: &Env, command: &str) -> bool {
    locate(env, command).is_some_and(|path| is_this(&path))
}

/// The file that a command starts. A relative path starts a different one in every folder.
pub fn locate(env: &Env, command: &str) -> Option<PathBuf> {
    let command = Path::new(command);
    if command.is_relative() && command.iter().count() != 1 {
        return None;
    }
    let found = on_path(env, command).into_iter().next()?;
    let is_our_shim = |exe: &PathBuf| {
        shim_of(exe).is_some_and(|shim| shim == found) || is_npm_launcher_of(exe, &found)
    };
    Some(std::env::current_exe().ok().filter(is_our_shim).unwrap_or(found))
}

fn on_path(env: &Env, name: &Path) -> Vec<PathBuf> {
    let cwd = std::env::current_dir().unwrap_or_default();
    which::which_in_all(name, Some(env.var("PATH").unwrap_or_default()), cwd)
        .map(Iterator::collect)
        .unwrap_or_default()
}

fn is_this(path: &Path) -> bool {
    let this = std::env::current_exe().and_then(dunce::canonicalize);
    this.is_ok_and(|this| dunce::canonicalize(path).is_ok_and(|path| path == this))
}

/// Absolute and without `..`, but with its links kept where that allows.
fn tidy(path: &Path) -> Option<PathBuf> {
    if path.iter().any(|part| part == "..") {
        return Some(dunce::canonicalize(path.parent()?).ok()?.join(path.file_name()?));
    }
    std::path::absolute(path).ok()
}
