//! What a memory is.

pub mod anchor;
pub mod changes;
pub mod frame;
pub mod id;
pub mod origin;
pub mod permit;
pub mod standing;
pub mod time;

use anyhow::{Result, ensure};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ValueRef};
use serde::{Deserialize, Serialize};

use crate::base::problem::Problem;
use crate::base::redact;
use crate::base::text::{first_bytes, squeeze};
use crate::project::ProjectId;
use anchor::Anchor;
use changes::Changes;
use id::MemoryId;
use origin::Origin;
use standing::Standing;
use time::Time;

/// The most text that one memory may hold, in bytes.
pub const TEXT_LIMIT: usize = 64 * 1024;
/// In bytes. A hook has time to read only a few longer texts.
pub const LONG_TEXT: usize = 4096;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    #[serde(skip)]
    pub id: MemoryId,
    pub uid: String,
    /// `None` for a personal memory.
    pub project: Option<ProjectId>,
    pub title: String,
    pub content: String,
    #[serde(rename = "type")]
    pub category: String,
    pub tags: Vec<String>,
    pub topic_key: Option<String>,
    pub kind: MemoryKind,
    pub pinned: bool,
    pub state: MemoryState,
    /// The `uid` of the memory that took its place.
    pub superseded_by: Option<String>,
    /// Counts every change.
    pub revision: u32,
    pub created_at: Time,
    /// When its text last changed.
    pub updated_at: Time,
    #[serde(flatten)]
    pub origin: Origin,
    #[serde(flatten)]
    pub anchor: Anchor,
    #[serde(default, skip_serializing_if = "Changes::is_empty")]
    pub changes: Changes,
    /// Not stored: it depends on who is looking.
    #[serde(skip)]
    pub standing: Standing,
}

impl Memory {
    /// A live one with no text yet.
    pub fn blank(project: Option<&ProjectId>, kind: MemoryKind, at: Time, by: Origin) -> Self {
        let new = Memory { uid: new_uid(), revision: 1, kind, origin: by, ..Memory::default() };
        Memory { project: project.cloned(), created_at: at, updated_at: at, ..new }
    }

    pub fn is_live(&self) -> bool {
        self.state == MemoryState::Live
    }

    pub fn audience(&self) -> Audience {
        if self.project.is_some() { Audience::Project } else { Audience::Personal }
    }

    /// False for what a project's export keeps of a memory that is no longer live.
    pub fn has_text(&self) -> bool {
        self.is_live() || !self.title.is_empty() || !self.content.is_empty()
    }

    /// Its type, and whatever sets it apart: `decision, pinned`.
    pub fn labels(&self) -> String {
        let category = frame::type_label(&self.category);
        let labels = [
            (true, category.as_str()),
            (self.kind == MemoryKind::Captured, "captured"),
            (self.kind == MemoryKind::Shared, "team"),
            (self.project.is_none(), "personal"),
            (self.pinned, "pinned"),
            (!self.is_live(), self.state.name()),
        ];
        let shown = labels.iter().filter(|label| label.0).map(|label| label.1.to_owned());
        Vec::from_iter(shown.chain(self.standing.warnings())).join(", ")
    }

    /// The write boundary: every memory passes through here on its way into the store.
    pub(in crate::memory) fn cleaned(mut self) -> Result<Memory> {
        self.title = redact::text(&squeeze(&self.title));
        self.content =
            redact::text(&self.content).trim_end().trim_start_matches(['\r', '\n']).into();
        self.category = label(&self.category).unwrap_or_else(|| "note".into());
        self.topic_key = self.topic_key.as_deref().and_then(label);
        self.tags = tags(&self.tags);
        self.anchor = self.anchor.cleaned()?;
        let topic = self.topic_key.as_deref().unwrap_or_default();
        check_size(
            size(&self.content).max(size(&self.title) + size(&self.category) + size(topic)),
        )?;
        Ok(self)
    }

    /// As `cleaned`, for a save or an edit.
    pub(in crate::memory) fn checked(self) -> Result<Memory> {
        let memory = self.cleaned()?;
        memory.check_tags()?;
        let hint = "say in a few words what this is about";
        ensure!(!memory.title.is_empty(), Problem::new("the title is empty", hint));
        let cause = "the content is empty";
        ensure!(!memory.content.is_empty(), Problem::new(cause, "say what should be remembered"));
        Ok(memory)
    }

    /// Only a save or an edit is held to this. A merge keeps the tags of both sides, and its result
    /// must be fit to import.
    pub(in crate::memory) fn check_tags(&self) -> Result<()> {
        let labels = self.tags.iter().chain(&self.topic_key).chain([&self.title, &self.category]);
        check_size(labels.map(|label| size(label)).sum())
    }

    /// What its vector is made from: more than the embedding model reads.
    pub(in crate::memory) fn embedded_text(&self) -> String {
        format!("{}. {}", first_bytes(&self.title, 2048), first_bytes(&self.content, 2048))
    }
}

pub fn new_uid() -> String {
    uuid::Uuid::new_v4().simple().to_string()
}

/// A redaction counts as one byte, so that no new rule takes a stored text over the limit.
fn size(text: &str) -> usize {
    text.len() - text.matches(redact::MARK).count() * (redact::MARK.len() - 1)
}

fn check_size(bytes: usize) -> Result<()> {
    let cause = || format!("this memory is {} KB, and the limit is 64 KB", bytes.div_ceil(1024));
    ensure!(bytes <= TEXT_LIMIT, Problem::new(cause(), "shorten it or split it in several"));
    Ok(())
}

/// As much of a text as the store takes, redacted.
pub fn redacted_start(text: &str) -> String {
    // The margin lets a secret that straddles the limit be seen whole.
    let text = redact::text(first_bytes(text, TEXT_LIMIT + 4096));
    first_bytes(text.trim(), TEXT_LIMIT).into()
}

/// A type, tag or topic key in its one spelling, or `None` if it is blank.
pub fn label(text: &str) -> Option<String> {
    // The new spelling can hide a secret's shape, or give it one.
    let label = redact::text(&redact::text(&squeeze(text)).replace(' ', "-").to_lowercase());
    if label.is_empty() { None } else { Some(label) }
}

/// Sorted, each once. An item may itself be a comma-separated list.
pub fn tags(lists: &[String]) -> Vec<String> {
    let lists: Vec<_> = lists.iter().map(|list| redact::text(list)).collect();
    let mut tags: Vec<_> =
        lists.iter().flat_map(|list| list.split(',')).filter_map(label).collect();
    tags.sort();
    tags.dedup();
    tags
}

/// An enum that is spelt the same in SQL, in JSON and on the command line: in lower case.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident $variants:tt) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[derive(strum::EnumString, strum::IntoStaticStr)]
        #[serde(rename_all = "lowercase")]
        #[strum(serialize_all = "lowercase")]
        pub enum $name $variants

        impl $name {
            pub fn name(self) -> &'static str {
                self.into()
            }
        }

        impl FromSql for $name {
            fn column_result(value: ValueRef) -> FromSqlResult<Self> {
                value.as_str()?.parse().map_err(FromSqlError::other)
            }
        }
    };
}

named!(
    #[derive(Default)]
    MemoryKind {
        /// Someone chose to save it.
        #[default]
        Saved,
        /// A hook took it from an agent's reply.
        Captured,
        Summary,
        /// It is a copy of a file of the team's.
        Shared,
    }
);
named!(
    #[derive(Default)]
    MemoryState {
        #[default]
        Live,
        Superseded,
        Forgotten
    }
);
named!(Audience { Project, Personal });
named!(
    /// What a line of a session's journal tells of.
    EntryKind {
        /// The block was given, at the start or again after a compaction.
        Start,
        /// The subject is the session that was handed over in full.
        Handover,
        /// A prompt recalled memories. The subject is its turn's digest.
        Prompt,
        /// The subject is a file that brought the memories that cite it.
        File,
        /// The subject is the name of a rule that a file brought.
        Rule,
        Reminder,
        /// Memories that it held had changed.
        Correction,
        /// The subject is a file that the agent edited.
        Edit,
        Save,
        Summary,
    }
);
named!(Role { User, Assistant });
