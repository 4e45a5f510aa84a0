//! Saving a memory, or folding it into one that says the same.

use anyhow::Result;
use serde::Serialize;

use super::Change;
use crate::base::redact;
use crate::base::text::{clip, one_line, squeeze};
use crate::memory::store::types::permit::permit;
use crate::memory::store::{revised, types};
use crate::memory::{
    Anchor, Memory, MemoryId, MemoryKind, Origin, ProjectMemory, Session, Source, Time,
};
use crate::project::ProjectId;

/// How many close memories the answer to a save names.
const MOST_ALIKE: usize = 3;

/// A memory to save. Only the title and the content are needed.
#[derive(Clone, Debug, Default)]
pub struct Draft {
    pub title: String,
    pub content: String,
    pub category: String,
    pub tags: Vec<String>,
    pub topic_key: Option<String>,
    /// Paths from the project's root or the current folder, or absolute ones.
    pub files: Vec<String>,
    pub personal: bool,
    pub pinned: bool,
}

impl Draft {
    /// Not cleaned yet, and without its files, which take a checkout to find.
    pub fn memory(
        &self,
        id: Option<&ProjectId>,
        kind: MemoryKind,
        at: Time,
        by: &Origin,
    ) -> Memory {
        let Draft { title, content, category, tags, topic_key, pinned, .. } = self.clone();
        let blank = Memory::blank(if self.personal { None } else { id }, kind, at, by.clone());
        Memory { title, content, category, tags, topic_key, pinned, ..blank }
    }
}

#[derive(Debug, Serialize)]
pub struct Saved {
    pub id: MemoryId,
    pub outcome: SaveStatus,
    /// The memory that held the topic key until now.
    pub superseded: Option<MemoryId>,
    /// A secret was taken out.
    pub redacted: bool,
    /// The files that it cites and that do not exist.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub missing_files: Vec<String>,
    /// Other memories that it may repeat or contradict.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alike: Vec<Mention>,
}

#[derive(Debug, Serialize)]
pub struct Mention {
    pub id: MemoryId,
    pub title: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum SaveStatus {
    Created,
    /// It was there already.
    Duplicate,
    /// It was there with other white space, which is now an earlier version.
    Corrected,
}

impl Saved {
    /// A line for each thing to look into. `correct` names the reader's way to change a memory.
    pub fn advice(&self, correct: &str) -> Vec<String> {
        let mut lines = Vec::new();
        for file in &self.missing_files {
            lines.push(format!("There is no {}, so it is marked as stale.", one_line(file)));
        }
        for Mention { id, title } in &self.alike {
            lines.push(format!("It is close to #{id}: {}", one_line(&clip(title, 120))));
        }
        if !self.alike.is_empty() {
            lines.push(format!("If that no longer holds, correct it with {correct}."));
        }
        lines
    }

    /// What happened, in a line.
    pub fn sentence(&self) -> String {
        let verb = match self.outcome {
            SaveStatus::Created => "Saved",
            SaveStatus::Duplicate => "Already saved",
            SaveStatus::Corrected => "Saved with its new spacing",
        };
        let superseded = self.superseded.map(|old| format!(", superseding #{old}"));
        let redacted = if self.redacted { " Secrets in it were redacted." } else { "" };
        format!("{verb} as #{}{}.{redacted}", self.id, superseded.unwrap_or_default())
    }
}

impl ProjectMemory {
    /// Adds what a new memory is close to. This may run the model, so call it outside a write.
    pub fn with_alike(&self, mut saved: Saved) -> Saved {
        let find = || self.alike(&self.get(saved.id)?, MOST_ALIKE + 1);
        // The memory is stored by now, which a failure here must not deny.
        let alike = if saved.outcome == SaveStatus::Created { find().ok() } else { None };
        let others = alike.into_iter().flatten().filter(|other| other.id != saved.id);
        let mention = |other: Memory| Mention { id: other.id, title: other.inline(&other.title) };
        saved.alike = others.take(MOST_ALIKE).map(mention).collect();
        saved
    }
}

impl Change<'_> {
    /// A deliberate save.
    pub fn save(&self, draft: Draft, by: &Origin) -> Result<Saved> {
        self.add(MemoryKind::Saved, draft, by)
    }

    /// Saves a learning that a hook found. One that was ever stored, even if forgotten since, folds,
    /// and one that was erased is passed over.
    pub fn capture(&self, learning: &str, by: &Origin) -> Result<Option<Saved>> {
        let draft = Draft {
            title: clip(&squeeze(&redact::text(learning)), 72),
            content: learning.into(),
            category: "learning".into(),
            ..Draft::default()
        };
        let memory = draft.memory(self.project.as_ref(), MemoryKind::Captured, Time(0), by);
        if self.store.text_erased_at(&memory.cleaned()?)?.is_some() {
            return Ok(None);
        }
        self.add(MemoryKind::Captured, draft, by).map(Some)
    }

    /// Saves a session's summary in place of its previous one, or beside it if that is pinned.
    pub fn summarize(&self, session: &Session, summary: &str, by: &Origin) -> Result<Saved> {
        self.commit(|| {
            let project_key = self.key()?;
            let pinned = "m.project = ?1 AND topic = ?2 AND pinned AND +state = 'live'";
            let mut key = types::label(&session.summary_key()).unwrap_or_default();
            while !self.store.select(pinned, (project_key, &key))?.is_empty() {
                key.push('+');
            }
            let draft = Draft {
                title: "Session summary".into(),
                content: summary.into(),
                category: "session_summary".into(),
                topic_key: Some(key),
                ..Draft::default()
            };
            self.add(MemoryKind::Summary, draft, by)
        })
    }

    fn add(&self, kind: MemoryKind, draft: Draft, by: &Origin) -> Result<Saved> {
        let marks = |title: &str, content: &str| {
            title.matches(redact::MARK).count() + content.matches(redact::MARK).count()
        };
        let mut new = draft.memory(self.project.as_ref(), kind, self.store.now(), by).checked()?;
        let files = [self.given_files(&new, &draft.files)?, self.named_files(&new)].concat();
        new.anchor = Anchor { files, ..self.anchor(&new) }.cleaned()?;
        let missing_files = self.with_standing(new.clone())?.standing.gone;
        permit(&new, by)?;
        self.affect(&new);
        let redacted = marks(&new.title, &new.content) > marks(&draft.title, &draft.content);
        let (outcome, (id, superseded)) = self.commit(|| {
            self.record_save(&new, by)?;
            let held = self.store.same_content(&new)?.into_iter().find(|old| folds_into(&new, old));
            let (outcome, memory) = match held {
                None => (SaveStatus::Created, new),
                // In a Makefile or in YAML, white space is the meaning.
                Some(held) if held.content != new.content && kind != MemoryKind::Captured => {
                    permit(&held, by)?;
                    let Memory { content, updated_at, origin, .. } = new.clone();
                    let new =
                        Memory { content, updated_at, origin, ..fold(&held, new) }.checked()?;
                    self.store.keep_earlier_text(&held, &new)?;
                    (SaveStatus::Corrected, revised(&held, new, self.store.now()))
                }
                Some(held) => {
                    let (outcome, folded) = (SaveStatus::Duplicate, fold(&held, new));
                    if folded == held || permit(&held, by).is_err() {
                        return Ok((outcome, (held.id, None)));
                    }
                    folded.check_tags()?;
                    (outcome, revised(&held, folded, self.store.now()))
                }
            };
            Ok((outcome, self.store.put_over_topic(memory, by)?))
        })?;
        Ok(Saved { id, outcome, superseded, redacted, missing_files, alike: Vec::new() })
    }

    /// For `last_save`. What a hook captures is nobody's choice.
    pub(super) fn record_save(&self, memory: &Memory, by: &Origin) -> Result<()> {
        if by.source != Source::Hook {
            self.store.allow_text(memory)?;
            let project_key = self.store.ensure_project_key(memory.project.as_ref())?;
            let sql = "REPLACE INTO last_saves VALUES (?, ?, ?)";
            self.store.run(sql, (project_key, &by.agent, self.store.now().0))?;
        }
        Ok(())
    }
}

fn folds_into(new: &Memory, old: &Memory) -> bool {
    let same_title = old.kind == MemoryKind::Captured || old.title == new.title;
    let two_topics = new.topic_key.is_some() && old.topic_key.is_some();
    let rival_topics = two_topics && new.topic_key != old.topic_key;
    // Either branch may be merged without the other.
    let branches = old.anchor.unmerged_branch().zip(new.anchor.unmerged_branch());
    let is_apart = rival_topics || branches.is_some_and(|(old, new)| old != new);
    new.kind == MemoryKind::Captured || (old.is_live() && same_title && !is_apart)
}

/// The old memory, with whatever a repeated save adds to it.
pub fn fold(old: &Memory, new: Memory) -> Memory {
    let mut folded = old.clone();
    if old.kind == MemoryKind::Captured && new.kind != MemoryKind::Captured {
        (folded.kind, folded.title, folded.category) = (new.kind, new.title, new.category);
    }
    folded.tags = types::tags(&[folded.tags, new.tags].concat());
    folded.topic_key = folded.topic_key.or(new.topic_key);
    folded.pinned |= new.pinned;
    if new.kind != MemoryKind::Captured {
        folded.anchor = fold_anchors(folded.anchor, new.anchor);
    }
    folded
}

/// What is saved again on the main branch no longer depends on another.
fn fold_anchors(old: Anchor, new: Anchor) -> Anchor {
    let is_bound = new.unmerged_branch().is_some();
    let files = [&old.files[..], &new.files].concat();
    let forked_at = if is_bound { old.forked_at.clone() } else { None };
    Anchor { files, forked_at, ..old.clone() }.cleaned().unwrap_or(old)
}
