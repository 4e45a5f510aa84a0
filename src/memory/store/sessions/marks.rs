//! Which sessions are off the record: erased, or held while mnemo or its history was off. These are
//! files beside the store, since a hook that is off opens no store and a deleted project leaves
//! nothing in it. They never expire, as a transcript may not.

use std::fs::File;
use std::io::{self, Write};
use std::ops::Deref;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::base::text::{sha256, short_digest};
use crate::project::ProjectId;

/// It has a folder for each project. There, a session's file lists the fingerprints of its turns.
const FOLDER: &str = "off-the-record";
/// Lists the ids of the projects that were merged into this one.
const MERGED: &str = "merged";
/// Version 2 left an empty file here for each session.
const VERSION_2: &str = "hooks/off-the-record";
const FILE_LIMIT: u64 = 64 * fs::MB;

pub struct Marks<'a> {
    env: &'a Env,
    projects: Vec<ProjectId>,
}

impl<'a> Marks<'a> {
    pub fn of(env: &'a Env, project: &ProjectId) -> Result<Marks<'a>> {
        let mut projects = vec![project.to_owned()];
        projects.extend(read(env, &folder(env, project).join(MERGED))?.into_iter().map(ProjectId));
        Ok(Marks { env, projects })
    }

    /// The project's id, then those that were merged into it.
    pub fn projects(&self) -> &[ProjectId] {
        &self.projects
    }

    /// Puts a session off the record, with these of its turns.
    pub fn add(&self, session: &str, fingerprints: &[String]) -> Result<()> {
        self.append(&short_digest(session), fingerprints)
    }

    pub fn has(&self, session: &str) -> bool {
        let old_folder = self.env.data_dir.join(VERSION_2);
        let old_mark = |id| old_folder.join(sha256(format!("{id} {session}").as_bytes()));
        self.holds(&short_digest(session)) || self.projects.iter().any(|id| old_mark(id).exists())
    }

    /// Notes that a summary of the session would retell something private. Its turns stay on record.
    pub fn add_private(&self, session: &str) -> Result<()> {
        self.append(&private_name(session), &Vec::<String>::new())
    }

    pub fn has_private(&self, session: &str) -> bool {
        self.holds(&private_name(session))
    }

    /// Whether any session of the project has either mark.
    pub fn exist(&self) -> bool {
        self.projects.iter().any(|project| folder(self.env, project).exists())
    }

    /// Those of all sessions but one.
    pub(in crate::memory) fn fingerprints(&self, except: Option<&str>) -> Result<Vec<String>> {
        let (except, mut fingerprints) = (except.map(short_digest), Vec::new());
        for folder in self.projects.iter().map(|project| folder(self.env, project)) {
            for file in fs::list(&folder).with_context(|| unusable(self.env, &folder))? {
                if !file.ends_with(MERGED) && except.as_ref().is_none_or(|own| !file.ends_with(own))
                {
                    fingerprints.extend(read(self.env, &file)?);
                }
            }
        }
        Ok(fingerprints)
    }

    /// From now on, the other project's marks count here too.
    pub(super) fn inherit(&self, other: &Marks) -> Result<()> {
        self.append(MERGED, &other.projects)
    }

    fn holds(&self, name: &str) -> bool {
        self.projects.iter().any(|project| folder(self.env, project).join(name).exists())
    }

    fn append(&self, name: &str, lines: &[impl Deref<Target = str>]) -> Result<()> {
        let folder = folder(self.env, &self.projects[0]);
        // The line end comes first, so that a torn write spoils no later one.
        let text: String = lines.iter().flat_map(|line| ["\n", line]).collect();
        let write = || -> io::Result<()> {
            fs::create_private_dir(&folder)?;
            let mut options = File::options();
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
            options.create(true).append(true).open(folder.join(name))?.write_all(text.as_bytes())
        };
        write().with_context(|| unusable(self.env, &folder))
    }
}

fn folder(env: &Env, project: &ProjectId) -> PathBuf {
    env.data_dir.join(FOLDER).join(short_digest(project))
}

fn private_name(session: &str) -> String {
    short_digest(session) + ".private"
}

fn read(env: &Env, file: &Path) -> Result<Vec<String>> {
    let bytes = fs::read(file, FILE_LIMIT).with_context(|| unusable(env, file))?;
    let text = String::from_utf8_lossy(bytes.as_deref().unwrap_or_default());
    Ok(text.lines().filter(|line| !line.is_empty()).map(String::from).collect())
}

fn unusable(env: &Env, path: &Path) -> Problem {
    Problem::new(format!("cannot use {}", env.show(path)), "check its permissions")
}
