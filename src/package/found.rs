//! What the user has set up in an agent's own files.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::placing::Target;
use crate::agent::spec::{MNEMO, Object};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::edit::Format;
use crate::edit::config_file::{format_of, read_value};

/// How many files of one kind are read in an agent's folder, and how deep.
const MOST_FILES: usize = 2000;
const DEEPEST: usize = 6;

/// One thing, as `addons.toml` would declare it.
#[derive(Clone, Default)]
pub struct Found {
    /// One that any agent takes.
    pub name: String,
    /// Its file or folder, or the config file that has it at `key`.
    pub place: PathBuf,
    pub key: Vec<String>,
    pub holder: Holder,
    /// With a variable in place of each value that may be secret.
    pub fields: Object,
    /// Those variables.
    pub variables: Vec<String>,
    /// If there are any, the fields with their values. These are never shown or stored.
    pub secret_fields: Option<Object>,
    /// Why it cannot be given to others.
    pub obstacle: Option<String>,
    /// The fields that only its own agent knows.
    pub left_behind: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Holder {
    /// It is the agent's own, and the agent loads it.
    #[default]
    Own,
    /// It is the agent's own, but the agent does not load it everywhere.
    Unloaded,
    /// It is another agent's, which this one reads too.
    Borrowed,
}

/// All of one kind in one agent.
pub struct Findings<'a> {
    /// Whether mnemo wrote this file or folder, or the entry at this key in it. That is never a source.
    pub is_ours: &'a dyn Fn(&Path, &[String]) -> bool,
    pub found: Vec<Found>,
    /// What could not be read, and so may hold anything.
    pub faults: Vec<Problem>,
    /// The files and folders in which a change would show.
    pub looked_at: Vec<PathBuf>,
}

impl Found {
    pub fn new(name: &str, place: &Path, fields: Object) -> Found {
        Found { name: plain_name(name), place: place.into(), fields, ..Found::default() }
    }

    /// For a part that is a file or a folder.
    pub fn at(env: &Env, name: &str, path: &Path) -> Found {
        Found::new(name, path, Object::from_iter([("path".into(), env.portable(path).into())]))
    }

    /// Whether it is all of a file or a folder, and no entry in one.
    pub fn is_whole(&self) -> bool {
        self.key.is_empty() && self.fields.contains_key("path")
    }

    pub fn with(mut self, field: &str, value: impl Into<serde_json::Value>) -> Found {
        self.fields.insert(field.into(), value.into());
        self
    }
}

impl<'a> Findings<'a> {
    pub fn new(is_ours: &'a dyn Fn(&Path, &[String]) -> bool) -> Self {
        Findings { is_ours, found: Vec::new(), faults: Vec::new(), looked_at: Vec::new() }
    }

    /// Notes the look, and says whether there can be anything to read.
    pub fn look_at(&mut self, env: &Env, path: &Path) -> bool {
        self.looked_at.push(path.into());
        // Most agents have nothing in a repository.
        if env.checkout.as_ref().is_some_and(|checkout| checkout.lacks(path)) {
            return false;
        }
        let Err(error) = path.metadata() else { return self.admits(env, path) };
        let nearest = path.ancestors().find(|path| path.symlink_metadata().is_ok()).unwrap_or(path);
        if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) {
            self.fault(env, nearest, &error.to_string());
        } else if !nearest.exists() {
            self.fault(env, nearest, "it is a link that leads nowhere");
        }
        false
    }

    /// What leads out of a repository is accounted for, and never opened.
    fn admits(&mut self, env: &Env, path: &Path) -> bool {
        let Some(checkout) = &env.checkout else { return true };
        if checkout.ignores(path) {
            return false;
        }
        let is_inside = checkout.holds(path);
        if !is_inside {
            let name = checkout.relative(path).unwrap_or_default();
            let obstacle = Some(format!("{} leads out of the repository", text::one_line(&name)));
            self.found.push(Found { obstacle, ..Found::new(&name, path, Object::new()) });
        }
        is_inside
    }

    pub fn fault(&mut self, env: &Env, path: &Path, cause: &str) {
        let cause = format!("cannot read {}: {cause}", env.show(path));
        self.faults
            .push(Problem::new(cause, "mend it; until then, what was passed on from it stays"));
    }

    /// All that a config file holds. An agent that rewrites its file may leave it empty for a moment.
    pub fn read_config(
        &mut self,
        env: &Env,
        path: &Path,
        may_be_empty: bool,
    ) -> Option<serde_json::Value> {
        if !self.look_at(env, path) {
            return None;
        }
        let is_empty = path.metadata().is_ok_and(|metadata| metadata.len() == 0);
        match read_value(path, &[]) {
            _ if is_empty && !may_be_empty && format_of(path) == Format::Json => {
                self.fault(env, path, "it is empty")
            }
            Ok(value) => return value,
            Err(refusal) => {
                let line = refusal.line.map_or(String::new(), |line| format!(", in line {line}"));
                self.fault(env, path, &format!("{}{line}", refusal.cause));
            }
        }
        None
    }

    /// What a folder holds, but for hidden names and what mnemo wrote.
    pub fn list(&mut self, env: &Env, folder: &Path) -> Vec<PathBuf> {
        if !self.look_at(env, folder) {
            return Vec::new();
        }
        let mut paths = fs::list(folder).unwrap_or_else(|error| {
            self.fault(env, folder, &error.to_string());
            Vec::new()
        });
        let is_hidden = |path: &Path| {
            path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        paths.retain(|path| {
            !is_hidden(path) && self.admits(env, path) && !(self.is_ours)(path, &[])
        });
        paths
    }

    /// The files that lie where mnemo's own would, as `ours`, or in folders below. Each has a name that
    /// tells of its folder too.
    pub fn files_like(&mut self, env: &Env, ours: &Path) -> Vec<Found> {
        let ending = ours.file_name().unwrap_or_default().to_string_lossy().replace(MNEMO, "");
        self.files_in(env, ours.parent().unwrap_or(ours), &ending)
    }

    /// The Markdown files in a further folder that an agent reads. One beside the folder of `ours` is its
    /// own too, and any other is another agent's.
    pub fn further_files(
        &mut self,
        target: &Target,
        folder: &Path,
        ours: Option<&Path>,
    ) -> Vec<Found> {
        let is_own = ours.and_then(|ours| ours.ancestors().nth(2)) == folder.parent();
        let held = |found: Found| match is_own {
            true => found.with("format", &*target.spec.id),
            false => Found { holder: Holder::Borrowed, ..found },
        };
        self.files_in(target.env, folder, ".md").into_iter().map(held).collect()
    }

    pub fn files_in(&mut self, env: &Env, root: &Path, ending: &str) -> Vec<Found> {
        let (mut files, mut folders, mut count) = (Vec::new(), vec![(root.to_owned(), 0)], 0);
        while let Some((folder, depth)) = folders.pop() {
            for path in self.list(env, &folder) {
                let name = fs::slashed(path.strip_prefix(root).unwrap_or(&path));
                match name.strip_suffix(ending) {
                    Some(name) => files.push(Found::at(env, name, &path)),
                    None if depth < DEEPEST && path.is_dir() => folders.push((path, depth + 1)),
                    None => {}
                }
                count += 1;
            }
            if count > MOST_FILES {
                self.fault(env, root, &format!("it holds more than {MOST_FILES} files"));
                return Vec::new();
            }
        }
        files
    }
}

/// A name goes into file names, keys and tool names in every agent.
pub fn plain_name(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-');
    let plain = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    let plain = plain.trim_start_matches(['-', '_']);
    if name.is_ascii() && (1..=64).contains(&plain.len()) {
        return plain.into();
    }
    // What was left out may be all that tells two names apart.
    format!("{plain:.55}-{:.8}", text::sha256(name.as_bytes())).trim_start_matches('-').into()
}

/// For what has no name of its own: some of its words, and a digest that tells it from its like.
pub fn name_from(words: &str, whole: &str) -> String {
    let words = words.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words = format!("{:.40}", Vec::from_iter(words).join("-").to_lowercase());
    let name = format!("{}-{:.5}", words.trim_end_matches('-'), text::sha256(whole.as_bytes()));
    name.trim_start_matches('-').into()
}
