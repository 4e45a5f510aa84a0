//! Which project a folder belongs to, if any.

mod commits;
mod fingerprint;
mod folders;
mod head;
mod id;
mod identity;
mod marker;
mod merges;
mod path_history;
mod place;
mod projection_file;
pub mod vcs;

use std::path::{Path, PathBuf};

use vcs::git;

use crate::base::env::Env;
use crate::base::problem::Problem;

pub use commits::{Authorship, Commits, Removal};
pub use fingerprint::{Fingerprint, Lineage};
pub use folders::Folders;
pub use head::Head;
pub use id::ProjectId;
pub use identity::{Identity, opt_in, opt_out};
pub use marker::{MARKER, Marker};
pub use merges::{BranchPoint, Merges};
pub use path_history::{PathHistory, Period};
pub use place::Place;
pub use projection_file::{Exposure, ProjectionFile};

/// A marked project whose marker counts.
#[derive(Clone, Debug)]
pub struct Project {
    pub marker: Marker,
    pub place: Place,
    /// The per-project add-ons that the user chose here.
    pub addons: Vec<String>,
}

/// Why a folder is in no project.
#[derive(Debug)]
pub enum Unmarked {
    NoMarker,
    BadMarker {
        path: PathBuf,
        cause: String,
    },
    /// Git tracks the marker, so it may have come with a clone.
    Tracked {
        path: PathBuf,
    },
    /// The `.git` file names a marked repository, which does not list this folder as a worktree.
    Unlisted {
        tree: PathBuf,
    },
    /// git does not trust the repository, so neither do we.
    Refused {
        root: PathBuf,
    },
    /// The marker was copied from a folder that still holds its id.
    Copied {
        path: PathBuf,
        original: PathBuf,
    },
    /// mnemo's own record of folders cannot be read.
    NoRecord(anyhow::Error),
}

impl Project {
    /// The gate. A marker that counts but was not seen here before is adopted, if the data folder exists.
    pub fn find(env: &Env, folder: &Path) -> Result<Project, Unmarked> {
        Project::find_at(env, Place::marked(env, folder)?)
    }

    /// As `find`, from the place that `Place::marked` gave.
    pub fn find_at(env: &Env, place: Place) -> Result<Project, Unmarked> {
        let (project, recorded) = Project::look_up(env, place, None)?;
        if env.data_dir.is_dir() {
            // The project counts without these notes, so a full or read-only disk must not close the
            // gate. The next call tries again, and `init` reports what stands in the way.
            if !recorded {
                let _ = Folders::assign(env, &project.place.root, project.id(), &project.addons);
            }
            let _ = Lineage::complete(env, project.id(), &project.place);
        }
        Ok(project)
    }

    /// As `find`, but writes nothing.
    pub fn peek(env: &Env, folder: &Path) -> Result<Project, Unmarked> {
        Project::look_up(env, Place::marked(env, folder)?, None).map(|(project, _)| project)
    }

    /// As `peek`, for a caller that asks about many folders.
    pub fn peek_with(env: &Env, folder: &Path, folders: &Folders) -> Result<Project, Unmarked> {
        Project::look_up(env, Place::marked(env, folder)?, Some(folders))
            .map(|(project, _)| project)
    }

    /// For a folder that is in no project: the root that was opted in and has lost its marker. Each loss is
    /// returned once.
    pub fn newly_lost(env: &Env, folder: &Path) -> Option<PathBuf> {
        let folders = Folders::load(env).ok()?;
        folders.opted_in().next()?;
        let place = Place::to_mark(env, folder).ok()?;
        let above = if place.git_dir.is_some() { 1 } else { usize::MAX };
        let root = place.root.ancestors().take(above).find(|root| folders.id_of(root).is_some())?;
        if folders.was_told(root) || Place::at(root).readable_marker().is_some() {
            return None;
        }
        // If this cannot be noted, the user is told again.
        let _ = Folders::update(env, |record| {
            record.note_told(root);
            Ok(())
        });
        Some(root.into())
    }

    /// Also says whether the record is up to date.
    fn look_up(
        env: &Env,
        place: Place,
        folders: Option<&Folders>,
    ) -> Result<(Project, bool), Unmarked> {
        let path = place.marker_path();
        let marker = match Marker::read(&path) {
            Ok(Some(marker)) => marker,
            Ok(None) => return Err(Unmarked::NoMarker),
            Err(cause) => return Err(Unmarked::BadMarker { path, cause }),
        };
        let folders = match folders {
            Some(folders) => folders,
            None => &Folders::load(env).map_err(Unmarked::NoRecord)?,
        };
        let recorded = folders.id_of(&place.root) == Some(&marker.id.0);
        if recorded {
            let is_foreign = identity::came_with_a_stranger(env, &place, &marker.id);
            if is_foreign.map_err(Unmarked::NoRecord)? {
                return Err(Unmarked::Tracked { path });
            }
        } else {
            if place.git_dir.is_some() && git::is_refused(&place.root) {
                return Err(Unmarked::Refused { root: place.root });
            }
            if place.marker_is_tracked() {
                return Err(Unmarked::Tracked { path });
            }
            if let Some(original) = folders.other_holder(&marker.id, &place.root) {
                return Err(Unmarked::Copied { path, original });
            }
        }
        let is_up_to_date = folders.is_up_to_date(&place.root, &marker);
        let addons = folders.chosen_addons(&place.root, &marker);
        Ok((Project { marker, place, addons }, is_up_to_date))
    }

    pub fn id(&self) -> &ProjectId {
        &self.marker.id
    }

    /// What a project is called until someone renames it.
    pub fn name(&self) -> String {
        self.place.name()
    }
}

impl Unmarked {
    pub fn problem(&self, env: &Env) -> Problem {
        let not_counting = |path, why: &str, hint: &str| {
            Problem::new(format!("{} does not count: {why}", env.show(path)), hint)
        };
        match self {
            Unmarked::NoMarker => {
                Problem::new("this folder is in no mnemo project", "run `mnemo init` to opt it in")
            }
            Unmarked::BadMarker { path, cause } => {
                not_counting(path, cause, "mend or remove it, then run `mnemo init`")
            }
            Unmarked::Tracked { path } => not_counting(
                path,
                &format!("{} tracks it, so it may have come with a clone", git::tracker(path)),
                "run `mnemo init` to accept it",
            ),
            Unmarked::Copied { path, original } => not_counting(
                path,
                &format!("{} holds the same id", env.show(original)),
                "run `mnemo init` for a memory of its own, or add `--id` to share that one",
            ),
            Unmarked::Unlisted { tree } => Problem::new(
                format!("{} is no worktree of the repository that it names", env.show(tree)),
                "if you moved it here, run `git worktree repair`",
            ),
            Unmarked::Refused { root } => git::refusal(env, root),
            Unmarked::NoRecord(error) => Problem::of(error, "move the file aside"),
        }
    }
}
