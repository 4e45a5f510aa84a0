//! Which id `init` gives a folder, and how it and `deinit` record the user's consent.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::folders::holds;
use super::{Folders, Lineage, MARKER, Marker, Place, ProjectId, Unmarked, path_history};
use crate::base::env::Env;

pub struct Identity {
    /// The marker that is there, or a new one, with the id that it should have.
    pub marker: Marker,
    /// An id that the folder would have got, had it not been another repository's.
    pub passed_over: Option<String>,
}

impl Identity {
    /// Only `chosen` can give a folder the id of an unrelated one.
    pub fn of(env: &Env, place: &Place, chosen: Option<&str>) -> Result<Identity> {
        let (root, path) = (&place.root, place.marker_path());
        let found = Marker::read_even_blank(&path)
            .map_err(|cause| Unmarked::BadMarker { path, cause }.problem(env))?;
        let is_lost = found.is_none();
        let mut marker = found.unwrap_or_else(|| Marker::new(String::new()));
        if let Some(id) = chosen {
            marker.id = id.into();
            return Ok(Identity { marker, passed_over: None });
        }

        let folders = Folders::load(env)?;
        let held_here: Vec<&String> = folders.held_by(root).collect();
        let is_free = |id: &String| {
            held_here.first() == Some(&id) || folders.other_holder(id, root).is_none()
        };
        let mut passed_over = None;
        if !marker.id.is_empty() && is_free(&marker.id.0) {
            if !came_with_a_stranger(env, place, &marker.id)? {
                return Ok(Identity { marker, passed_over });
            }
            passed_over = Some(marker.id.to_string());
        }
        if let Some(id) = id_of_worktrees(place) {
            marker.id = id;
            return Ok(Identity { marker, passed_over: None });
        }
        // A sibling that is on record with the id shares it on purpose.
        let is_taken =
            |id: &String| siblings_with(root, id).any(|folder| folders.id_of(&folder) != Some(id));
        marker.id = uuid::Uuid::new_v4().to_string().into();
        for id in held_here.iter().copied().chain([&Marker::derived_id(root)]) {
            if !is_free(id) || is_taken(id) {
                continue;
            }
            if Lineage::load(env, id)?.admits(place) {
                if let Some(last) =
                    folders.last_marker(root).filter(|last| is_lost && last.id.0 == *id)
                {
                    marker = last.clone();
                }
                marker.id = id.into();
                return Ok(Identity { marker, passed_over: None });
            }
            passed_over.get_or_insert_with(|| id.clone());
        }
        Ok(Identity { marker, passed_over })
    }
}

impl Folders {
    /// Records that this folder holds the id and has chosen these add-ons, and forgets the folders
    /// that it moved from.
    pub fn assign(env: &Env, folder: &Path, id: &str, addons: &[String]) -> Result<()> {
        Folders::update(env, |record| {
            path_history::record_arrival(env, record, folder, id)?;
            record.put_with_addons(folder, id, addons);
            Ok(())
        })
    }
}

/// After `init` has written the marker.
pub fn opt_in(env: &Env, place: &Place, id: &str, addons: &[String]) -> Result<()> {
    Lineage::record(env, id, place)?;
    Folders::assign(env, &place.root, id, addons)
}

/// After `deinit`. `id` is that of the marker, if one counted.
pub fn opt_out(env: &Env, place: &Place, id: Option<&str>) -> Result<()> {
    if let Some(id) = id {
        Lineage::record(env, id, place)?;
    }
    Folders::withdraw(env, &place.root, id)
}

/// Whether git tracks a marker whose id is on record for an unrelated repository. Anyone can work
/// out the id of a well-known path, such as a container's workspace.
pub(super) fn came_with_a_stranger(env: &Env, place: &Place, id: &str) -> Result<bool> {
    if !place.marker_is_tracked() {
        return Ok(false);
    }
    let lineage = Lineage::load(env, id)?;
    Ok(!lineage.fingerprint.is_empty() && !lineage.admits(place))
}

/// A linked worktree marks a separate git folder while it knows of no main checkout.
fn id_of_worktrees(place: &Place) -> Option<ProjectId> {
    let git_dir = place.git_dir.as_ref().filter(|git_dir| **git_dir != place.root)?;
    Some(Marker::read(&git_dir.join(MARKER)).ok()??.id)
}

/// Catches a project that was renamed and has not been used since, which no record can know of.
/// A parent that cannot be listed shows none.
fn siblings_with(root: &Path, id: &str) -> impl Iterator<Item = PathBuf> {
    let siblings =
        root.parent().and_then(|parent| parent.read_dir().ok()).into_iter().flatten().flatten();
    let folders = siblings.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    folders.map(|entry| entry.path()).filter(move |folder| folder != root && holds(folder, id))
}
