//! Merging memories from elsewhere: a file, or another project.

use std::collections::{BTreeSet, HashSet};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::merge::merge;
use crate::base::problem::Problem;
use crate::memory::change::save::fold;
use crate::memory::store::{MemoryField, earlier_version, revised};
use crate::memory::{Bundle, Change, Memory, MemoryId, MemoryKind};
use crate::project::ProjectId;

/// In pages, of 4 KB. An import writes all over the indexes, and comes back to each page often.
const IMPORT_CACHE: i64 = 16_000;

#[derive(Debug, Default, Serialize)]
pub struct Tally {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    /// Of the added and updated ones, those that every project now sees.
    pub personal: usize,
    /// Of the added and updated ones, those that are pinned or were.
    pub pinned: usize,
    pub history: usize,
    /// Turns that were left out, since they are older than the history that is kept.
    pub expired: usize,
    /// Memories that were left out, since they were erased here.
    pub erased: usize,
    pub conflicts: Vec<Conflict>,
}

/// A field that both sides changed, neither knowing of the other.
#[derive(Debug, Serialize)]
pub struct Conflict {
    pub id: MemoryId,
    pub project: Option<ProjectId>,
    pub title: String,
    pub field: MemoryField,
    /// The memory that won, where two had one topic key.
    pub superseded_by: Option<MemoryId>,
}

impl Conflict {
    fn new(memory: &Memory, field: MemoryField) -> Conflict {
        let (project, title) = (memory.project.clone(), memory.title.clone());
        Conflict { id: memory.id, project, title, field, superseded_by: None }
    }

    /// What happened, and how it was settled.
    pub fn sentence(&self) -> String {
        let changed = format!("Both sides changed its {}", self.field);
        match (self.superseded_by, self.field) {
            (Some(winner), _) => format!("#{winner} has the same topic key, and supersedes it."),
            (_, MemoryField::State) => "One side changed it, and the other retired it.".into(),
            (_, MemoryField::Tags) => format!("{changed}. It now has those of both."),
            (_, field) if field.is_text() => {
                format!("{changed}. The newer stands, and the other is an earlier version.")
            }
            _ => format!("{changed}. The newer stands."),
        }
    }
}

impl Tally {
    fn count(&mut self, held: Option<&Memory>, new: &Memory) {
        match held {
            Some(held) if held == new => {
                self.unchanged += 1;
                return;
            }
            Some(_) => self.updated += 1,
            None => self.added += usize::from(new.has_text()),
        }
        self.pinned +=
            usize::from(held.into_iter().chain([new]).any(|side| side.pinned && side.is_live()));
        self.personal += usize::from(new.project.is_none() && new.is_live());
    }
}

impl Change<'_> {
    /// All or nothing. `progress` is called for each memory.
    pub fn import(&self, bundle: Bundle, progress: impl FnMut()) -> Result<Tally> {
        self.store.cache_pages(IMPORT_CACHE)?;
        self.commit(|| {
            let named = bundle.names.iter().filter(|(id, name)| !id.is_empty() && id.0 != *name);
            for (id, name) in named {
                self.store.ensure_name(id, name)?;
            }
            let mut memories = bundle.memories;
            let erased = self.store.take_erased(&mut memories)?;
            let erased = erased.iter().filter(|memory| memory.is_live()).count();
            let mut tally = Tally { erased, ..self.absorb_all(memories, progress)? };
            let cutoff = if bundle.turns.is_empty() { 0 } else { self.store.history_cutoff()? };
            for (project, turn) in &bundle.turns {
                if turn.created_at.0 < cutoff {
                    tally.expired += 1;
                    continue;
                }
                tally.history += usize::from(self.store.archive_in(project, turn)?);
            }
            Ok(tally)
        })
    }

    /// Moves one project's memories and history into another. Memories keep their numbers.
    pub fn merge(&self, from: &ProjectId, into: &ProjectId) -> Result<Tally> {
        ensure!(from != into, Problem::new("both name the same project", "name two"));
        self.commit(|| {
            let project_key = [self.store.project_key(Some(from))?];
            // The team's files are read again when their checkout is next used.
            self.store.drop_team_folders(project_key[0])?;
            self.store.join_erasures(from, into)?;
            let memories = self.store.select("m.project = ?1 ORDER BY m.id", project_key)?;
            memories.iter().try_for_each(|memory| self.store.take_out(memory.id).map(drop))?;
            let moved = |memory| Memory { project: Some(into.clone()), ..memory };
            let tally = self.absorb_all(memories.into_iter().map(moved).collect(), || ())?;
            self.store.move_history(from, into)?;
            let keys = [project_key[0], self.store.ensure_project_key(Some(into))?];
            let sql = "UPDATE OR REPLACE imported_notes SET project = ?2 WHERE project = ?1";
            self.store.run(sql, keys)?;
            for table in ["uses", "kept", "team_ties"] {
                // A memory that was folded into its duplicate is gone.
                let moved = "project = ?1 AND memory IN (SELECT id FROM memories)";
                self.store.run(&format!("UPDATE {table} SET project = ?2 WHERE {moved}"), keys)?;
            }
            self.store.delete_project_rows(project_key[0])?;
            Ok(tally)
        })
    }

    fn absorb_all(&self, memories: Vec<Memory>, mut progress: impl FnMut()) -> Result<Tally> {
        // Finds a duplicate at once, however many memories share its content.
        self.store
            .db
            .execute_batch("CREATE INDEX by_text ON memories (project, digest, title, topic)")?;
        let arriving: HashSet<_> = memories.iter().map(|memory| memory.uid.clone()).collect();
        let (mut tally, mut topics, mut folded) = (Tally::default(), BTreeSet::new(), Vec::new());
        for memory in memories {
            progress();
            let project_key = self.store.ensure_project_key(memory.project.as_ref())?;
            let (held, new) = if let Some(held) = self.store.by_uid(&memory)? {
                let merged = match held.kind {
                    MemoryKind::Shared => held.clone(),
                    _ => self.merge_copies(&held, &memory, &arriving, &mut tally.conflicts)?,
                };
                (Some(held), merged)
            } else if memory.is_live()
                && let Some(held) = self.store.identical(&memory)?
            {
                folded.push((project_key, memory.uid.clone(), held.uid.clone()));
                let mut new = fold(&held, memory);
                if new != held {
                    new = revised(&held, new, self.store.now());
                }
                (Some(held), new)
            } else {
                (None, memory)
            };
            tally.count(held.as_ref(), &new);
            if held.as_ref() != Some(&new) {
                self.store.put(&new)?;
                topics.extend(new.topic_key.map(|topic| (project_key, topic)));
            }
        }
        // The one that stays inherits the earlier versions, so that erasing it reaches them.
        let sql =
            "UPDATE memories SET superseded_by = ?3 WHERE project = ?1 AND superseded_by = ?2";
        for uids in folded {
            self.store.run(sql, uids)?;
        }
        // Only now is it known which of the old holders are still live.
        for (project_key, topic) in topics {
            for (loser, winner) in self.store.settle_topic(project_key, &topic)? {
                let conflict = Conflict::new(&loser, MemoryField::TopicKey);
                tally.conflicts.push(Conflict { superseded_by: Some(winner), ..conflict });
            }
        }
        self.store.db.execute_batch("DROP INDEX by_text")?;
        Ok(tally)
    }

    /// Whichever text gives way is kept as an earlier version.
    fn merge_copies(
        &self,
        ours: &Memory,
        theirs: &Memory,
        arriving: &HashSet<String>,
        conflicts: &mut Vec<Conflict>,
    ) -> Result<Memory> {
        let (merged, mut fields) = merge(ours, theirs);
        // A text that one side has as an earlier version is no news to it.
        if !fields.is_empty()
            && (arriving.contains(&earlier_version(ours).uid)
                || self.store.by_uid(&earlier_version(theirs))?.is_some())
        {
            fields.retain(|field| !field.is_text());
        }
        conflicts.extend(fields.into_iter().map(|field| Conflict::new(&merged, field)));
        for side in [ours, theirs] {
            if self.store.text_erased_at(side)?.is_none() {
                self.store.keep_earlier_text(side, &merged)?;
            }
        }
        Ok(merged)
    }
}
