//! Which project the server works for. It never guesses.

use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use percent_encoding::percent_decode_str;

use super::arguments::ToolArguments;
use crate::base::env::{Env, Os};
use crate::base::fs::real;
use crate::base::problem::Problem;
use crate::project::{Place, Project};

const APPS_IN_HOME: &[&str] = &["AppData", "Applications", "Library", "snap"];
const APPS_IN_ROOT: &[&str] =
    &["Applications", "Program Files", "Program Files (x86)", "Windows", "opt", "snap", "usr"];
const TEMP_VARIABLES: &[&str] = &["TMPDIR", "TEMP", "TMP"];
/// An agent need not pass those variables on. macOS keeps each user's folder below the last of these.
const TEMP_FOLDERS: &[&str] = &["/tmp", "/var/tmp", "/var/folders"];

/// The folders that the agent has open; none if it has not said.
#[derive(Clone, Default)]
pub struct Workspace {
    folders: Vec<PathBuf>,
    /// The one of several that the agent named. A read may take it for granted, but no write.
    first: Option<PathBuf>,
}

impl Workspace {
    pub fn at_start(env: &Env) -> Workspace {
        let folder = |text: &str| match text.strip_prefix("~/") {
            Some(rest) => env.home.join(rest),
            None => PathBuf::from(text),
        };
        let named = env.var("MNEMO_WORKSPACE").map(folder);
        let list = env.var("WORKSPACE_FOLDER_PATHS").unwrap_or_default();
        let listed: Vec<_> = match serde_json::from_str::<Vec<String>>(list) {
            Ok(paths) => paths.iter().map(|path| folder(path)).collect(),
            Err(_) if folder(list).is_dir() => vec![folder(list)],
            Err(_) => list.split(',').map(folder).collect(),
        };
        // The variable names one root of a window, and the marker may lie in another.
        if named.as_ref().is_some_and(|named| listed.contains(named) && is_workspace(env, named)) {
            return Workspace { first: named, ..Workspace::among(env, listed) };
        }
        let started_in = Some(env.cwd.clone()).filter(|cwd| !is_an_apps_own(env, cwd));
        // An editor's list is inherited by agents started in its terminal, so it comes last.
        let candidates = [Vec::from_iter(named), Vec::from_iter(started_in), listed];
        let mut workspaces = candidates.into_iter().map(|folders| Workspace::among(env, folders));
        workspaces.find(|workspace| !workspace.is_unknown()).unwrap_or_default()
    }

    fn among(env: &Env, folders: Vec<PathBuf>) -> Workspace {
        let folders = folders.into_iter().filter(|folder| is_workspace(env, folder)).collect();
        Workspace { folders, first: None }
    }

    pub fn folders(&self) -> &[PathBuf] {
        &self.folders
    }

    /// The client's roots count if nothing else names a workspace, if this one's project is only one
    /// of several among them, or if they name another checkout of it.
    pub fn with_roots(&self, env: &Env, roots: &[String]) -> Workspace {
        let open = Workspace::among(env, roots.iter().map(|uri| from_uri(env.os, uri)).collect());
        if self.is_unknown() || (self.is_gone() && !open.is_unknown()) {
            return open;
        }
        let (projects, marked) = (open.marked(env), self.marked(env));
        let [own] = marked.as_slice() else { return self.clone() };
        match projects.iter().find(|listed| listed.id() == own.id()) {
            Some(listed) if projects.len() > 1 || listed.place.tree != own.place.tree => {
                Workspace { first: Some(listed.place.tree.clone()), ..open }
            }
            _ => self.clone(),
        }
    }

    /// Agents do not restart their servers when a session enters or leaves a worktree.
    pub fn may_have_been_left(&self, env: &Env) -> bool {
        self.is_gone() || self.marked(env).iter().any(|own| own.place.checkouts().len() > 1)
    }

    fn is_gone(&self) -> bool {
        !self.is_unknown() && !self.folders.iter().any(|folder| folder.exists())
    }

    pub fn is_unknown(&self) -> bool {
        self.folders.is_empty()
    }

    pub fn may_be_marked(&self, env: &Env) -> bool {
        self.is_unknown() || !self.marked(env).is_empty()
    }

    pub fn takes_path(&self, env: &Env) -> bool {
        self.is_unknown() || (self.folders.len() > 1 && self.marked(env).len() > 1)
    }

    /// The project that a call is for.
    pub fn project(&self, env: &Env, args: &ToolArguments, reads: bool) -> Result<Project> {
        let find = |folder: &Path| {
            Project::find(env, folder).map_err(|why| {
                let off = format!("mnemo is off in {}, so carry on without it", env.show(folder));
                let Problem { cause, hint } = why.problem(env);
                anyhow!(Problem::new(format!("{off}. For the user: {cause}"), hint))
            })
        };
        let marked = self.marked(env);
        match (marked.as_slice(), self.folders.first()) {
            ([only], _) => return Ok(only.clone()),
            ([], Some(folder)) => return find(folder),
            _ => {}
        }
        let path = args.text("path")?.map(PathBuf::from).filter(|path| path.is_absolute());
        let named = self.first.clone().filter(|first| reads && Project::peek(env, first).is_ok());
        let cause = "the project is not known";
        let unclear = Problem::new(cause, "pass `path`, the absolute path of the project's folder");
        let project = find(&path.or(named).context(unclear)?)?;
        if !self.is_unknown() && marked.iter().all(|open| open.id() != project.id()) {
            bail!(Problem::new("`path` is outside this workspace", "pass one of its folders"));
        }
        Ok(project)
    }

    fn marked(&self, env: &Env) -> Vec<Project> {
        let mut marked: Vec<_> =
            self.folders.iter().filter_map(|folder| Project::find(env, folder).ok()).collect();
        marked.sort_by(|a, b| a.id().cmp(b.id()));
        marked.dedup_by(|a, b| a.id() == b.id());
        marked
    }
}

/// The home folder and the root say nothing about what the user works on. Nor does a variable that
/// arrived unexpanded.
fn is_workspace(env: &Env, folder: &Path) -> bool {
    let narrow = |folder: PathBuf| folder.parent().is_some() && folder != real(&env.home);
    folder.is_absolute() && dunce::canonicalize(folder).is_ok_and(narrow)
}

/// An app may start its servers where it is installed, where it keeps its data, or in a temporary folder.
fn is_an_apps_own(env: &Env, folder: &Path) -> bool {
    let folder = real(folder);
    let (below, places) = match folder.strip_prefix(real(&env.home)) {
        Ok(below) => (below, APPS_IN_HOME),
        Err(_) => (&*folder, APPS_IN_ROOT),
    };
    let top = below.components().find(|part| matches!(part, Component::Normal(_)));
    let top = top.map(|top| top.as_os_str().to_string_lossy()).unwrap_or_default();
    let holds_electron = ["resources/app.asar", "resources/app/product.json"]
        .iter()
        .any(|file| folder.join(file).is_file());
    let is_project = || {
        Place::marked(env, &folder).is_ok_and(|place| !place.is_too_wide(env))
            || Place::to_mark(env, &folder).is_ok_and(|place| place.git_dir.is_some())
    };
    let is_in_apps_place = top.starts_with('.') || places.contains(&&*top);
    (is_in_apps_place || holds_electron || is_temporary(env, &folder)) && !is_project()
}

/// A container can have its home in the temporary folder, and what lies with the home is the user's.
fn is_temporary(env: &Env, folder: &Path) -> bool {
    let named = TEMP_VARIABLES.iter().filter_map(|name| env.folder_var(name));
    let usual = TEMP_FOLDERS.iter().map(PathBuf::from);
    let temps: Vec<PathBuf> = named.chain(usual).map(|temp| real(&temp)).collect();
    let is_temp = |path: &Path| temps.iter().any(|temp| temp == path);
    let made_there = folder.ancestors().find(|made| made.parent().is_some_and(is_temp));
    is_temp(folder) || made_there.is_some_and(|made| !real(&env.home).starts_with(made))
}

/// The path in a `file:` URI. Some clients send the path itself, or leave it unescaped.
fn from_uri(os: Os, uri: &str) -> PathBuf {
    let Some(rest) = uri.strip_prefix("file:") else { return uri.into() };
    // Any other host is a Windows share.
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//"));
    let path = local.filter(|local| local.starts_with('/')).unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8().unwrap_or(path.into());
    let bare = path.trim_start_matches('/');
    if os == Os::Windows && bare.get(1..2) == Some(":") {
        bare.into()
    } else {
        path.as_ref().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_is_read_in_every_spelling() {
        for (os, uri, path) in [
            (Os::Linux, "file:///a%20b/%C3%A9", "/a b/é"),
            (Os::Linux, "file://localhost/a", "/a"),
            (Os::Linux, "file:/a", "/a"),
            (Os::Linux, "file:///100% done", "/100% done"),
            (Os::Linux, "/a%20b", "/a%20b"),
            (Os::Windows, "file:///c%3A/a", "c:/a"),
            (Os::Windows, "file://C:/a", "C:/a"),
            (Os::Windows, "file://server/share/a", "//server/share/a"),
            (Os::Windows, "file:////server/share/a", "//server/share/a"),
            (Os::Windows, r"\\server\share\a", r"\\server\share\a"),
        ] {
            assert_eq!(from_uri(os, uri).to_str(), Some(path));
        }
    }
}
