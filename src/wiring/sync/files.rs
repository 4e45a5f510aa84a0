//! What git knows of a checkout's files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::WalkDir;

use crate::agent::spec::Registry;
use crate::base::checkout::FileSet;
use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::project::Place;
use crate::project::vcs::git;

/// How much of a folder outside git is looked through.
const MOST_ENTRIES: usize = 50_000;

pub struct Files {
    place: Place,
    /// `None` where git cannot list them.
    tracked: Option<FileSet>,
}

impl Files {
    pub fn of(place: &Place) -> Files {
        let tracked = place.git_dir.as_ref().and_then(|_| git::tracked_files(&place.tree));
        Files { place: place.clone(), tracked }
    }

    /// Whether git tracks the file that this path leads to, or one in that folder.
    pub fn tracks(&self, path: &Path) -> bool {
        path.starts_with(&self.place.tree)
            && match &self.tracked {
                Some(tracked) => tracked.reaches(path) || tracked.reaches(&fs::real(path)),
                None => self.place.tracks(path) || self.place.tracks(&path.join("SKILL.md")),
            }
    }

    /// The subfolders that have instructions of their own. A skill's files and an agent's folder are none.
    pub fn folders_with_instructions(
        &self,
        registry: &Registry,
        unignored: Option<&FileSet>,
    ) -> Vec<PathBuf> {
        let tree = &self.place.tree;
        let FileSet(files) = match unignored.or(self.tracked.as_ref()) {
            Some(files) => files,
            None => &walked(tree),
        };
        let instructions =
            registry.specs.iter().filter_map(|spec| spec.in_repository().instructions.as_ref());
        let names = BTreeSet::from_iter(instructions.flat_map(|own| &own.in_subfolders));
        let is_an_agents = |folder: &Path| {
            folder.parent() == Some(tree)
                && folder.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
        };
        let is_in_a_skill = |folder: &Path| {
            folder
                .ancestors()
                .take_while(|above| above != tree)
                .any(|above| files.contains(&above.join("SKILL.md")))
        };
        let folders = files
            .iter()
            .filter(|file| names.iter().any(|name| file.ends_with(name)))
            .filter_map(|file| file.parent());
        let folders = folders
            .filter(|folder| folder != tree && !is_an_agents(folder) && !is_in_a_skill(folder));
        BTreeSet::from_iter(folders).into_iter().map(Path::to_owned).collect()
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
