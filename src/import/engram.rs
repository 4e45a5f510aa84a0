//! The name under which engram files a project's rows.

use std::path::Path;

use crate::base::{fs, text};
use crate::project::Place;

/// That of its settings, or the one that it has bound the clone to, or else `origin`'s or the folder's.
pub fn project_name(place: &Place) -> String {
    let configured = || text_in(&place.tree.join(".engram/config.json"), "project_name");
    let bound =
        || text_in(&place.git_dir.as_ref()?.join("engram-project-identity.json"), "project");
    let of_origin = || {
        let address = place.origin()?;
        let name = address.trim_end_matches('/').rsplit(['/', ':', '\\']).next()?;
        Some(name.trim_end_matches(".git").to_owned())
    };
    normalized(&configured().or_else(bound).or_else(of_origin).unwrap_or_else(|| place.name()))
}

pub fn normalized(name: &str) -> String {
    let mut letters = Vec::from_iter(name.trim().to_lowercase().chars());
    letters.dedup_by(|next, last| next == last && matches!(last, '-' | '_'));
    letters.into_iter().collect()
}

/// A file that is missing or damaged names nothing.
fn text_in(file: &Path, key: &str) -> Option<String> {
    let settings = text::agents_json(&fs::read(file, fs::MB).ok()??).ok()?;
    settings[key].as_str().filter(|name| !name.trim().is_empty()).map(String::from)
}
