//! Turning a spec's paths into this machine's.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glob::{MatchOptions, Pattern};
use serde::Deserialize;

use super::{AgentSpec, Approve};
use crate::base::env::{Env, Os};
use crate::base::{fs, text};
use crate::edit::config_file::value_in;

/// Candidates in order. One that starts with an unset `$VARIABLE` is passed over.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "expected a list of paths, or a table of such lists: default, macos, windows, or else first_existing"
)]
pub enum Folder {
    Everywhere(Vec<String>),
    PerSystem {
        default: Vec<String>,
        macos: Option<Vec<String>>,
        windows: Option<Vec<String>>,
    },
    /// For an agent whose builds differ in their folder. If none exists, the last counts.
    FirstExisting {
        first_existing: Vec<String>,
        /// A file that names the path instead, if it exists.
        named_in: Option<String>,
        /// Where that file has the path. If left out, the path is all of its text.
        #[serde(default)]
        key: Vec<String>,
    },
}

impl Folder {
    pub fn named_in(&self) -> Option<&String> {
        if let Folder::FirstExisting { named_in, .. } = self { named_in.as_ref() } else { None }
    }

    pub fn candidates(&self, os: Os) -> &[String] {
        match (self, os) {
            (Folder::PerSystem { macos: Some(list), .. }, Os::Macos)
            | (Folder::PerSystem { windows: Some(list), .. }, Os::Windows)
            | (Folder::FirstExisting { first_existing: list, .. }, _)
            | (Folder::PerSystem { default: list, .. } | Folder::Everywhere(list), _) => list,
        }
    }
}

/// `{config}` is `~/.config` on every system; `{app}` is where desktop programs keep settings.
pub fn built_in_folder(name: &str, os: Os) -> Option<&'static [&'static str]> {
    match (name, os) {
        ("config", _) | ("app", Os::Linux) => Some(&["$XDG_CONFIG_HOME", "~/.config"]),
        ("app", Os::Macos) => Some(&["~/Library/Application Support"]),
        ("app", Os::Windows) => Some(&["$APPDATA", "~/AppData/Roaming"]),
        _ => None,
    }
}

/// What a path starts with.
pub enum Start<'a> {
    Home,
    Variable(&'a str),
    Folder(&'a str),
    /// Nothing: the path is relative.
    Plain,
}

pub fn split(path: &str) -> (Start<'_>, &str) {
    let (first, rest) = path.split_once('/').unwrap_or((path, ""));
    let folder = first.strip_prefix('{').and_then(|name| name.strip_suffix('}'));
    match (first, first.strip_prefix('$'), folder) {
        ("~", ..) => (Start::Home, rest),
        (_, Some(variable), _) => (Start::Variable(variable), rest),
        (.., Some(folder)) => (Start::Folder(folder), rest),
        _ => (Start::Plain, path),
    }
}

pub struct Paths<'a> {
    env: &'a Env,
    spec: &'a AgentSpec,
}

impl<'a> Paths<'a> {
    pub fn new(env: &'a Env, spec: &'a AgentSpec) -> Self {
        Paths { env, spec }
    }

    /// `None` if the path starts with an unset variable, or is relative.
    pub fn resolve(&self, path: &str) -> Option<PathBuf> {
        let (start, rest) = split(path);
        let base = match start {
            Start::Home => self.env.home.clone(),
            Start::Variable(name) => self.env.folder_var(name)?,
            Start::Folder(name) => match built_in_folder(name, self.env.os) {
                Some(candidates) => candidates.iter().find_map(|path| self.resolve(path))?,
                None => self.folder(self.spec.folders.get(name)?)?,
            },
            Start::Plain if Path::new(path).is_absolute() => return Some(path.into()),
            Start::Plain => return None,
        };
        Some(join(&base, rest))
    }

    fn folder(&self, folder: &Folder) -> Option<PathBuf> {
        let mut paths = folder.candidates(self.env.os).iter().filter_map(|path| self.resolve(path));
        match folder {
            Folder::FirstExisting { named_in, key, .. } => {
                let named = named_in.as_ref().and_then(|file| self.named_in(file, key));
                named.or_else(|| paths.clone().find(|path| path.exists())).or(paths.next_back())
            }
            _ => paths.next(),
        }
    }

    /// As with a variable, under `--home` no file may lead outside the home folder.
    fn named_in(&self, file: &str, key: &[String]) -> Option<PathBuf> {
        let file = self.resolve(file)?;
        let text = if key.is_empty() {
            let bytes = fs::read(&file, fs::MB).ok()??;
            text::decode_lossy(&bytes).trim().to_owned()
        } else {
            value_in(&file, key)?.as_str()?.to_owned()
        };
        let path = match text.strip_prefix("~/") {
            Some(rest) => join(&self.env.home, rest),
            None => PathBuf::from(text),
        };
        let is_allowed = !self.env.is_confined() || fs::real(&path).starts_with(&self.env.home);
        if path.is_absolute() && is_allowed { Some(path) } else { None }
    }

    /// As `resolve`, with relative paths below `folder`.
    pub fn resolve_in(&self, folder: Option<&Path>, path: &str) -> Option<PathBuf> {
        match split(path).0 {
            Start::Plain if !Path::new(path).is_absolute() => {
                folder.map(|folder| join(folder, path))
            }
            _ => self.resolve(path),
        }
    }

    /// The file that the agent really reads for this key, where the spec names `file`.
    pub fn config_file(
        &self,
        folder: Option<&Path>,
        file: &str,
        key: &[String],
    ) -> Option<PathBuf> {
        self.config_file_by(folder, file, |path| value_in(path, key).is_some())
    }

    /// The same, with the caller's own way to tell whether a file has the key.
    pub fn config_file_by(
        &self,
        folder: Option<&Path>,
        file: &str,
        has_key: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let traits = self.spec.traits(file);
        let stand_ins = traits.replaced_by.iter().chain(&traits.merged);
        let candidates = stand_ins.filter_map(|file| self.resolve_in(folder, file));
        let existing: Vec<PathBuf> = candidates.filter(|path| path.exists()).collect();
        let has_key = |path: &&PathBuf| existing.len() > 1 && has_key(path);
        let found = existing.iter().find(has_key).or(existing.first());
        found.cloned().or_else(|| self.resolve_in(folder, file))
    }

    /// The agent's settings as seen from a checkout, strongest first.
    pub fn setting_files(&self, tree: &Path) -> impl Iterator<Item = PathBuf> {
        let mut files = Vec::from_iter(&self.spec.setting_files);
        if let Some(mcp) = &self.spec.mcp
            && files.is_empty()
        {
            files.extend(mcp.project_file.iter().chain([&mcp.file]));
        }
        files.into_iter().filter_map(move |file| self.resolve_in(Some(tree), file))
    }

    /// The variables that move this agent's files and are set.
    pub fn variables(&self) -> BTreeMap<String, PathBuf> {
        let folders = self.spec.folders.values().flat_map(|folder| folder.candidates(self.env.os));
        let named = folders.chain(user_paths(self.spec)).filter_map(|path| match split(path).0 {
            Start::Variable(name) => Some(name),
            _ => None,
        });
        let all = named.chain(["XDG_CONFIG_HOME", "APPDATA"]);
        all.filter_map(|name| Some((name.to_owned(), self.env.folder_var(name)?))).collect()
    }
}

/// The plain files that fit, in order. No wildcard stands for a hidden name.
pub fn files_matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", Pattern::escape(&folder.to_string_lossy()));
    let options = MatchOptions { require_literal_leading_dot: true, ..MatchOptions::new() };
    let paths = glob::glob_with(&pattern, options).into_iter().flatten().flatten();
    paths.filter(|path| path.is_file()).collect()
}

/// Joins part by part, so that Windows gets its own separator.
fn join(base: &Path, relative: &str) -> PathBuf {
    let parts = relative.split('/').filter(|part| !part.is_empty());
    parts.fold(base.to_owned(), |path, part| path.join(part))
}

pub fn stays_inside(path: &str) -> bool {
    matches!(split(path).0, Start::Plain)
        && !path.contains(['\\', ':'])
        && path.split('/').all(|part| !matches!(part, "" | ".." | ".git"))
}

/// What the agent may read in place of its config files in a project, or of those outside one.
fn stand_ins(spec: &AgentSpec, in_project: bool) -> impl Iterator<Item = &String> {
    let files = spec.files.iter().filter(move |(file, _)| stays_inside(file) == in_project);
    files.flat_map(|(_, traits)| traits.merged.iter().chain(&traits.replaced_by))
}

pub fn user_paths(spec: &AgentSpec) -> Vec<&String> {
    let mut paths: Vec<&String> = spec.detect.iter().collect();
    paths.extend(stand_ins(spec, false));
    paths.extend(spec.mcp.iter().map(|mcp| &mcp.file));
    paths.extend(spec.hooks.iter().map(|hooks| &hooks.file));
    paths.extend(spec.hooks.iter().flat_map(|hooks| &hooks.copied_to).map(|copy| &copy.file));
    paths.extend(
        spec.skill.iter().flat_map(|skill| skill.link.iter().chain(&skill.copy).chain(&skill.own)),
    );
    paths.extend(spec.skill.iter().flat_map(|skill| &skill.reads));
    paths.extend(
        spec.commands.iter().flat_map(|own| own.file.iter().chain(&own.retired).chain(&own.reads)),
    );
    paths.extend(spec.subagents.iter().flat_map(|own| own.reads.iter().chain([&own.file])));
    paths.extend(spec.counted.iter().map(|counted| &counted.file));
    paths.extend(spec.mcp.iter().flat_map(|mcp| &mcp.denied_in).map(|rules| &rules.file));
    paths.extend(spec.plugin.iter().map(|plugin| &plugin.folder));
    if let Some(
        Approve::List { file, .. } | Approve::Table { file, .. } | Approve::File { file, .. },
    ) = &spec.approve
    {
        paths.push(file);
    }
    if let Some(texts) = &spec.instructions {
        paths.extend([&texts.section, &texts.hides, &texts.hidden_by].into_iter().flatten());
        paths.extend(
            texts.rule.iter().chain(&texts.scoped).map(|rule| &rule.file).chain(&texts.reads),
        );
        paths.extend(texts.listed_in.iter().map(|list| &list.file));
    }
    paths
}

pub fn relative_paths(spec: &AgentSpec) -> Vec<&String> {
    let project = &spec.project;
    let mut paths: Vec<&String> = project.reads.iter().chain(&project.section).collect();
    paths.extend(stand_ins(spec, true));
    paths.extend(project.rule.iter().chain(&project.projection).map(|rule| &rule.file));
    paths.extend(spec.mcp.iter().flat_map(|mcp| &mcp.project_file));
    paths.extend(spec.hooks.iter().flat_map(|hooks| &hooks.project_file));
    paths.extend(spec.skill.iter().flat_map(|skill| &skill.manual).flat_map(|mark| &mark.file));
    if let Some(plugin) = &spec.plugin {
        paths.extend(
            [&plugin.mcp, &plugin.hooks, &plugin.skills].into_iter().chain(plugin.manifests.keys()),
        );
        paths.extend(plugin.project_folder.iter().chain(&plugin.commands));
        paths.extend(plugin.rule.iter().map(|rule| &rule.file));
    }
    paths
}
