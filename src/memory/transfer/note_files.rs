//! Following a file whose notes were imported before: which note carries on which earlier one, and
//! which earlier ones the file no longer has.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::notes::{DROPPED, ImportedNote, is_as_imported};
use crate::memory::store::digest;
use crate::memory::{Change, Memory, MemoryId, MemoryState, Store};
use crate::project::ProjectId;

/// With more pairs of new and lost notes than this, only equal texts are paired.
const MOST_PAIRS: usize = 100_000;

/// What an import noted of one note.
#[derive(Clone)]
pub struct NoteRow {
    key: String,
    memory: MemoryId,
    digest: String,
}

/// What earlier imports took.
#[derive(Default)]
pub struct EarlierNotes {
    by_key: HashMap<String, NoteRow>,
    by_file: HashMap<PathBuf, Vec<NoteRow>>,
    /// How many notes each memory stands for.
    uses: HashMap<MemoryId, usize>,
    /// Those that their files no longer have.
    lost: Vec<NoteRow>,
    /// The digests of the texts that this import has met.
    met: HashSet<String>,
}

impl EarlierNotes {
    pub fn of(store: &Store, project: &ProjectId) -> Result<EarlierNotes> {
        let sql = "SELECT key, memory, digest, file FROM imported_notes WHERE project = ?1";
        let rows = store.read(|| store.rows(sql, [store.project_key(Some(project))?]))?;
        let mut earlier = EarlierNotes::default();
        for (key, memory, digest, file) in rows {
            let row = NoteRow { key, memory, digest };
            if row.digest != DROPPED {
                *earlier.uses.entry(memory).or_default() += 1;
                if let Some::<String>(file) = file {
                    earlier.by_file.entry(file.into()).or_default().push(row.clone());
                }
            }
            earlier.by_key.insert(row.key.clone(), row);
        }
        Ok(earlier)
    }

    /// Takes all the notes that a file has now. It tells each which earlier one it carries on, and
    /// takes out those that would bring back a forgotten text in other pieces.
    pub fn follow(
        &mut self,
        store: &Store,
        file: &Path,
        source: &str,
        notes: &mut Vec<ImportedNote>,
    ) -> Result<()> {
        let keys = HashSet::<_>::from_iter(notes.iter().map(ImportedNote::key_digest));
        let mut lost = self.by_file.remove(file).unwrap_or_default();
        lost.retain(|row| !keys.contains(&row.key));
        // An agent's file that the user also names is read in two ways.
        let mut of_source = Vec::new();
        for row in lost {
            if store.by_id(row.memory)?.is_none_or(|memory| memory.origin.agent == source) {
                of_source.push(row);
            }
        }
        let (mut lost, mut new) = (of_source, Vec::new());
        for mut note in std::mem::take(notes) {
            self.met.insert(digest(&note.draft.content));
            let own = self.by_key.get(&note.key_digest());
            if own.is_none_or(|own| own.digest == DROPPED)
                && self.overlaps_forgotten(store, &note)?
            {
                // Its other words stay as they were imported.
                lost.retain(|row| note.overlapping_keys().all(|key| key != row.key));
            } else if let Some(own) = own {
                note.carries_on = self.key_if_alone(own);
                notes.push(note);
            } else {
                new.push(notes.len());
                notes.push(note);
            }
        }

        let mut by_digest = HashMap::<_, _>::from_iter(lost.iter().map(|row| (&row.digest, row)));
        for note in notes.iter_mut().filter(|note| !self.by_key.contains_key(&note.key_digest())) {
            note.carries_on = by_digest
                .remove(&digest(&note.draft.content))
                .and_then(|row| self.key_if_alone(row));
        }
        new.retain(|&at| notes[at].carries_on.is_none());
        let carried = |notes: &[ImportedNote]| {
            HashSet::<_>::from_iter(notes.iter().filter_map(|note| note.carries_on.clone()))
        };
        let paired = carried(notes);
        lost.retain(|row| !paired.contains(&row.key));
        if new.len() * lost.len() <= MOST_PAIRS {
            self.pair_alike(store, &lost, &new, notes)?;
        }
        let paired = carried(notes);
        self.lost.extend(lost.into_iter().filter(|row| !paired.contains(&row.key)));
        Ok(())
    }

    /// The notes that are in no file any more, and whose memories nobody has made their own.
    pub fn dropped(&self, store: &Store) -> Result<Vec<NoteRow>> {
        let (mut uses, mut dropped) = (self.uses.clone(), Vec::new());
        for row in &self.lost {
            let left = uses.entry(row.memory).or_default();
            *left = left.saturating_sub(1);
            if *left == 0 && !self.met.contains(&row.digest) && untouched(store, row)?.is_some() {
                dropped.push(row.clone());
            }
        }
        Ok(dropped)
    }

    /// Pairs those that share at least half of the shorter one's words, the most alike first.
    fn pair_alike(
        &self,
        store: &Store,
        lost: &[NoteRow],
        new: &[usize],
        notes: &mut [ImportedNote],
    ) -> Result<()> {
        let words = |text: &str| {
            let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
            HashSet::<_>::from_iter(words.map(str::to_lowercase))
        };
        let new = Vec::from_iter(new.iter().map(|&at| (at, words(&notes[at].draft.content))));
        let mut pairs = Vec::new();
        for row in lost.iter().filter(|row| !new.is_empty() && self.key_if_alone(row).is_some()) {
            let Some(old) = untouched(store, row)? else { continue };
            let before = words(&old.content);
            for (at, now) in &new {
                let shared = before.intersection(now).count();
                if shared > 0 && 2 * shared >= before.len().min(now.len()) {
                    pairs.push((1000 * shared / (before.len() + now.len()), *at, &row.key));
                }
            }
        }
        pairs.sort();
        let mut taken = HashSet::new();
        for (_, at, key) in pairs.into_iter().rev() {
            if notes[at].carries_on.is_none() && taken.insert(key) {
                notes[at].carries_on = Some(key.clone());
            }
        }
        Ok(())
    }

    fn key_if_alone(&self, row: &NoteRow) -> Option<String> {
        if self.uses.get(&row.memory) == Some(&1) { Some(row.key.clone()) } else { None }
    }

    fn overlaps_forgotten(&self, store: &Store, note: &ImportedNote) -> Result<bool> {
        for row in note.overlapping_keys().filter_map(|key| self.by_key.get(&key)) {
            let is_forgotten =
                |memory: Memory| memory.state == MemoryState::Forgotten && row.digest != DROPPED;
            if store.by_id(row.memory)?.is_none_or(is_forgotten) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn untouched(store: &Store, row: &NoteRow) -> Result<Option<Memory>> {
    Ok(store
        .by_id(row.memory)?
        .filter(|memory| memory.is_live() && is_as_imported(memory, &row.digest)))
}

impl Change<'_> {
    /// Forgets a memory whose note has left its file. It comes back with the note.
    pub fn drop_note(&self, row: &NoteRow) -> Result<()> {
        self.commit(|| {
            // Someone may have changed it since it was read.
            let Some(memory) = untouched(&self.store, row)? else { return Ok(()) };
            self.store
                .revise(&memory, Memory { state: MemoryState::Forgotten, ..memory.clone() })?;
            let sql = "UPDATE imported_notes SET digest = ?3 WHERE (project, key) = (?1, ?2)";
            self.store.run(sql, (self.key()?, &row.key, DROPPED))
        })
    }
}
