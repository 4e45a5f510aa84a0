//! What an edit has to remember to be undone exactly. The install record stores it, so its form is
//! stable.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::syntax::paths::PathSet;
use super::{Item, lines};
use crate::base::text::sha256;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct UndoInfo {
    /// The file stays even if we leave nothing in it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) existed: bool,
    /// A digest of the last line, if we had to end it.
    #[serde(skip_serializing_if = "Option::is_none")]
    open_end: Option<String>,
    #[serde(skip_serializing_if = "Notes::is_empty")]
    #[serde(serialize_with = "as_pairs", deserialize_with = "from_pairs")]
    notes: Notes,
}

type Notes = BTreeMap<Vec<String>, Note>;

fn as_pairs<S: Serializer>(notes: &Notes, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(notes)
}

fn from_pairs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Notes, D::Error> {
    Vec::deserialize(deserializer).map(Notes::from_iter)
}

/// Where the thing at a path came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Note {
    Ours,
    Theirs,
    /// Their container, which held only this white space.
    Empty(String),
    /// Our value, in place of this one as they wrote it.
    Replaced(String),
    /// Our setting, made when the file held this many values of other people's.
    SetAmong(usize),
}

impl UndoInfo {
    pub fn is_empty(&self) -> bool {
        *self == UndoInfo::default()
    }

    /// Undo info that serves the file both before and after the edit that turned `earlier` into this
    /// one: the one to store while the write may still fail.
    pub fn covering(&self, earlier: &UndoInfo) -> UndoInfo {
        let mut both = self.clone();
        both.existed |= earlier.existed;
        both.open_end = both.open_end.or_else(|| earlier.open_end.clone());
        for (path, note) in &earlier.notes {
            both.note_if_new(path, note.clone());
        }
        both
    }

    /// For an item that was written elsewhere, along with the tables that hold it.
    pub fn note_as_ours(&mut self, item: &Item) {
        let slot = item.slot();
        (1..=slot.len()).for_each(|depth| self.note(&slot[..depth], Note::Ours));
        if let Item::Setting { .. } = item {
            self.note(&slot, Note::SetAmong(0));
        }
    }

    pub(super) fn noted(&self, path: &[String]) -> Option<&Note> {
        self.notes.get(path)
    }

    pub fn is_ours(&self, path: &[String]) -> bool {
        self.noted(path) == Some(&Note::Ours)
    }

    pub(super) fn is_theirs(&self, path: &[String]) -> bool {
        matches!(self.noted(path), Some(Note::Theirs | Note::Empty(_)))
    }

    pub(super) fn note(&mut self, path: &[String], note: Note) {
        self.notes.insert(path.to_vec(), note);
    }

    pub(super) fn note_if_new(&mut self, path: &[String], note: Note) {
        if self.noted(path).is_none() {
            self.note(path, note);
        }
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&[String]) -> bool) {
        self.notes.retain(|path, _| keep(path));
    }

    /// Forgets all but what concerns the items that are still in the file.
    pub fn keep_only_for<'a>(&mut self, items: impl IntoIterator<Item = &'a Item>) {
        let mut slots = items.into_iter().map(Item::slot).peekable();
        if slots.peek().is_none() {
            *self = UndoInfo::default();
        }
        let slots = PathSet::from_iter(slots);
        self.retain(|path| slots.touches(path));
    }

    pub(super) fn note_open_end(&mut self, text: &[u8]) {
        self.open_end.get_or_insert_with(|| last_line_digest(text));
    }

    /// Takes back the line end that we added, once that line is the last again.
    pub(super) fn reopen_end(&mut self, text: &mut Vec<u8>) {
        let open = lines::without_end(text);
        if self.open_end.take_if(|digest| *digest == last_line_digest(open)).is_some() {
            text.truncate(open.len());
        }
    }
}

fn last_line_digest(text: &[u8]) -> String {
    let line = text.rsplit(|&b| b == b'\n').next().unwrap_or_default();
    sha256(line).chars().take(8).collect()
}
