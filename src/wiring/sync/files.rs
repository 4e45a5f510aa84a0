//! What git knows of a checkout's files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::agent::spec::Registry;
use crate::base::checkout::{Checkout, FileSet};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::project::Place;
use crate::project::vcs::git;

/// How much of a folder outside git is looked through.
const MOST_ENTRIES: usize = 50_000;

pub struct Files {
    place: Place,
    /// `None` where git cannot list them.
    tracked: Option<FileSet>,
    checkout: Checkout,
}

impl Files {
    pub fn of(place: &Place) -> Files {
        let tracked = place.git_dir.as_ref().and_then(|_| git::tracked_files(&place.tree));
        Files { place: place.clone(), tracked, checkout: Checkout::new(&place.tree, "") }
    }

    /// Whether git tracks the file that this path leads to, or one in that folder.
    pub fn tracks(&self, path: &Path) -> bool {
        path.starts_with(&self.place.tree)
            && match &self.tracked {
                Some(tracked) => {
                    tracked.reaches(path) || tracked.reaches(&self.checkout.real(path))
                }
                None => self.place.tracks(path) || self.place.tracks(&path.join("SKILL.md")),
            }
    }

    /// The submodule, or other repository within this one, that the path leads into.
    pub fn submodule_of(&self, path: &Path) -> Option<PathBuf> {
        let (real, tree) = (self.checkout.real(path), &self.place.tree);
        let is_one = |folder: &&Path| {
            let git = folder.join(".git");
            (!self.checkout.lacks(&git) && git.exists())
                || self.tracked.as_ref().is_some_and(|FileSet(files)| files.contains(*folder))
        };
        let above = real.ancestors().skip(1);
        let mut folders = above.take_while(|folder| folder.starts_with(tree) && folder != tree);
        folders.find(is_one).map(Path::to_owned)
    }

    /// The subfolders that have something of their own. A skill's files and an agent's folder are none.
    pub fn subfolders(&self, registry: &Registry, unignored: Option<&FileSet>) -> Subfolders {
        let tree = &self.place.tree;
        let FileSet(files) = match unignored.or(self.tracked.as_ref()) {
            Some(files) => files,
            None => &walked(tree),
        };
        let (mut instructions, mut others) = (BTreeSet::new(), BTreeSet::new());
        for spec in registry.specs.iter().map(|spec| spec.in_repository()) {
            let below = spec.instructions.iter().flat_map(|own| &own.in_subfolders);
            instructions.extend(below.map(|name| format!("/{name}")));
            let skills = spec.skill.iter().flat_map(|places| {
                places.link.iter().chain(&places.own).chain(&places.reads).map(String::as_str)
            });
            let commands = spec.commands.iter().flat_map(|own| own.file.iter().chain(&own.retired));
            let prompts = commands.chain(spec.subagents.iter().map(|own| &own.file));
            let folders = skills.chain(prompts.filter_map(|file| Some(file.rsplit_once('/')?.0)));
            others.extend(
                folders.filter(|name| name.starts_with('.')).map(|name| format!("/{name}/")),
            );
        }
        let is_own = |folder: &str| {
            let is_an_agents = folder.starts_with('.') && !folder.contains('/');
            let mut above = Path::new(folder).ancestors().filter(|above| *above != Path::new(""));
            !is_an_agents && !above.any(|above| files.contains(&tree.join(above).join("SKILL.md")))
        };
        let mut subfolders = Subfolders::default();
        for file in files.iter().filter_map(|file| file.strip_prefix(tree).ok()).map(fs::slashed) {
            let folder_before = |name: &String| match name.ends_with('/') {
                true => file.split_once(name).map(|(folder, _)| folder),
                false => file.strip_suffix(name),
            };
            // `web/.claude/CLAUDE.md` is about `web`.
            let folder = instructions.iter().filter_map(folder_before).min();
            subfolders
                .with_instructions
                .extend(folder.filter(|folder| is_own(folder)).map(|folder| tree.join(folder)));
            if file.contains("/.") {
                let unread = others.iter().filter_map(|name| {
                    let folder = folder_before(name).filter(|folder| is_own(folder))?;
                    Some(format!("{folder}{}", name.trim_end_matches('/')))
                });
                subfolders.unread.extend(unread);
            }
        }
        subfolders
    }
}

#[derive(Default)]
pub struct Subfolders {
    pub with_instructions: BTreeSet<PathBuf>,
    /// Their folders of skills, commands and subagents. At the root, those would apply to all the rest.
    unread: BTreeSet<String>,
}

impl Subfolders {
    /// A sentence, unless none has such a folder.
    pub fn counted(&self) -> Option<String> {
        if self.unread.is_empty() {
            return None;
        }
        let folders = text::some_of(&Vec::from_iter(self.unread.iter().map(String::as_str)));
        Some(format!(
            "Not passed on, since it is not at the root: what is in {}.",
            text::one_line(&folders)
        ))
    }
}

/// The files that are committed, or could be.
pub fn unignored(env: &Env, place: &Place) -> Result<FileSet> {
    match git::unignored_files(&place.tree) {
        Some(files) => Ok(files),
        None if place.git_dir.is_none() => Ok(walked(&place.tree)),
        None if git::is_refused(&place.tree) => bail!(git::refusal(env, &place.tree)),
        None => bail!(Problem::new(
            format!("git cannot list the files of {}", env.show(&place.tree)),
            "install git, and check that `git status` works there"
        )),
    }
}

fn walked(tree: &Path) -> FileSet {
    let is_own = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || (entry.file_name() != "node_modules" && !entry.path().join(".git").exists())
    };
    // What cannot be listed cannot be read either.
    let entries = WalkDir::new(tree).sort_by_file_name().into_iter().filter_entry(is_own).flatten();
    FileSet(
        entries
            .take(MOST_ENTRIES)
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| entry.into_path())
            .collect(),
    )
}
