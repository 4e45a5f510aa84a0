//! An agent's correction of one of the team's memories: a local memory, until a person shares it.
//!
//! Its topic key is `corrects:NAME@FILE-TEXT`. `FILE` is a hash of the file's exact path, since a
//! key keeps no capitals or spaces, and `TEXT` is one of what the agent saw in the file.

use anyhow::Result;

use crate::base::text::short_digest;
use crate::memory::checkout::Checkout;
use crate::memory::team::note::TeamNote;
use crate::memory::team::rows::digest_of;
use crate::memory::{Draft, Edit, Memory, Origin, Store, team};

const CORRECTS: &str = "corrects:";

impl Store {
    /// A correction of the same text is edited, so that a second loses nothing of the first.
    pub(super) fn correct(
        &self,
        project: &str,
        old: &Memory,
        edit: Edit,
        by: &Origin,
    ) -> Result<Memory> {
        let path = old.standing.team_file.as_deref().unwrap_or_default();
        let seen = self.tie(old.id)?.map(|tie| tie.digest).unwrap_or_default();
        let topic_key = Some(key(path, &seen));
        let earlier =
            self.topic_holders(&Memory { topic_key: topic_key.clone(), ..old.clone() })?;
        let edit = Edit { topic_key: None, ..edit };
        for correction in earlier {
            let correction = self.with_standing(correction)?;
            if correction.standing.other_branch.is_none() {
                return self.edit(project, correction.id, edit, by);
            }
        }
        let new = edit.applied_to(old).checked()?;
        let files = edit.files.unwrap_or_else(|| old.standing.files.clone());
        if new == *old && files == old.standing.files {
            return Ok(new);
        }
        let Memory { title, content, category, tags, .. } = new;
        let draft = Draft { title, content, category, tags, files, topic_key, ..Draft::default() };
        self.get(project, self.save(project, draft, by)?.id)
    }

    /// The team's memory that a local one corrects.
    pub(in crate::memory) fn corrected_by(
        &self,
        checkout: &Checkout,
        memory: &Memory,
    ) -> Result<Option<i64>> {
        if !memory.topic_key.as_ref().is_some_and(|key| key.starts_with(CORRECTS)) {
            return Ok(None);
        }
        let mut files = self.team_files(&checkout.team)?.into_iter();
        Ok(files.find(|(_, path)| corrects(memory, path)).map(|(id, _)| id))
    }

    /// The corrections of one of the team's memories, in any state.
    pub(super) fn corrections_of(&self, shared: &Memory) -> Result<Vec<Memory>> {
        let Some(path) = &shared.standing.team_file else { return Ok(Vec::new()) };
        let key = (self.project_key(shared.project.as_deref())?, format!("{CORRECTS}*"));
        let mut corrections = self.select("m.project = ?1 AND topic GLOB ?2", key)?;
        corrections.retain(|correction| corrects(correction, path));
        Ok(corrections)
    }
}

/// Whether the file still says what the agent saw.
pub(super) fn is_based_on(correction: &Memory, path: &str, note: &TeamNote) -> bool {
    correction.topic_key == Some(key(path, &digest_of(note)))
}

/// The note with what the correction changed in its memory `old`. All else stays as it was written.
pub(super) fn corrected(mut note: TeamNote, old: &Memory, correction: &Memory) -> TeamNote {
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

fn corrects(memory: &Memory, path: &str) -> bool {
    let rest = memory.topic_key.as_deref().and_then(|key| key.strip_prefix(&name_key(path)));
    // Version 2 of the store has keys that end with the name.
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(&format!("@{}-", hash(path))))
}

fn key(path: &str, digest: &str) -> String {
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
