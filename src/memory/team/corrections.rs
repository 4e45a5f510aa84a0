//! An agent's correction of one of the team's memories: a local memory, until a person shares it.
//!
//! Its topic key is `corrects:NAME@FILE-TEXT`. `FILE` is a hash of the file's exact path, since a
//! key keeps no capitals or spaces, and `TEXT` is one of what the agent saw in the file.

use anyhow::Result;

use super::index::{TeamIndex, digest_of};
use super::note::TeamNote;
use crate::base::text::short_digest;
use crate::memory::{Memory, MemoryId, team};

pub const CORRECTS: &str = "corrects:";

impl TeamIndex {
    /// The team's memory that a local one corrects.
    pub(in crate::memory) fn corrected_by(&self, memory: &Memory) -> Result<Option<MemoryId>> {
        if !memory.topic_key.as_ref().is_some_and(|key| key.starts_with(CORRECTS)) {
            return Ok(None);
        }
        let mut files = self.files()?.into_iter();
        Ok(files.find(|(_, path)| corrects(memory, path)).map(|(id, _)| id))
    }
}

/// Whether the file still says what the agent saw.
pub fn is_based_on(correction: &Memory, path: &str, note: &TeamNote) -> bool {
    correction.topic_key == Some(key(path, &digest_of(note)))
}

/// The note with what the correction changed in its memory `old`. All else stays as it was written.
pub fn corrected(mut note: TeamNote, old: &Memory, correction: &Memory) -> TeamNote {
    for (field, before, after) in [
        (&mut note.title, &old.title, &correction.title),
        (&mut note.content, &old.content, &correction.content),
        (&mut note.category, &old.category, &correction.category),
    ] {
        if before != after {
            field.clone_from(after);
        }
    }
    if old.tags != correction.tags {
        note.tags.clone_from(&correction.tags);
    }
    // The agent saw only the files that exist.
    let (before, after) = (&old.standing.files, &correction.anchor.files);
    note.files.retain(|file| !before.contains(file) || after.contains(file));
    let is_new = |file: &&String| !before.contains(file) && !note.files.contains(file);
    let added: Vec<_> = after.iter().filter(is_new).cloned().collect();
    note.files.extend(added);
    note
}

pub fn corrects(memory: &Memory, path: &str) -> bool {
    let rest = memory.topic_key.as_deref().and_then(|key| key.strip_prefix(&name_key(path)));
    // Version 2 of the store has keys that end with the name.
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(&format!("@{}-", hash(path))))
}

pub fn key(path: &str, digest: &str) -> String {
    format!("{}@{}-{}", name_key(path), hash(path), hash(digest))
}

fn name_key(path: &str) -> String {
    let name = path.strip_prefix(team::FOLDER).unwrap_or(path).trim_start_matches('/');
    // A name that redaction would change, as in `token=x.md`, must not take the hashes with it.
    let name =
        name.to_lowercase().replace(|c: char| !c.is_alphanumeric() && !"./_".contains(c), " ");
    format!("{CORRECTS}{}", Vec::from_iter(name.split_whitespace()).join("-"))
}

fn hash(text: &str) -> String {
    short_digest(text)[..8].into()
}
