//! Reading a project's past out of other programs' files, none of which is ever changed.

mod batch;
mod engram;
mod folders;
mod markdown;
mod memory_files;
mod other_tools;
mod outline;
mod pace;
mod pattern;
pub mod recent;
mod rows;
mod transcripts;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::agent::spec::{Registry, files_matching};
use crate::base::config::Config;
use crate::base::env::Env;
use crate::base::markdown::is_markdown;
use crate::base::problem::{self, Problem};
use crate::memory::{
    Change, EarlierNotes, ImportedNote, NoteOutcome, Store, Tally, Time, Withheld,
};
use crate::project::{Project, ProjectId};
use batch::TurnBatch;
use markdown::FileNotes;
use pace::Pace;
use transcripts::FoundSession;

pub use folders::ProjectFolders;
pub use other_tools::Tool;

/// So many notes are held before they are stored.
const NOTES_AT_ONCE: usize = 200;

/// What an import did, or would do.
#[derive(Default, Serialize)]
pub struct Imported {
    #[serde(flatten)]
    pub tally: Tally,
    #[serde(flatten)]
    pub details: Details,
}

#[derive(Default, Serialize)]
pub struct Details {
    /// What is new, by the id of the agent or the name of the tool that it came from.
    pub sources: BTreeMap<String, Gain>,
    /// Memories that were forgotten, since their files no longer have them.
    pub dropped: usize,
    /// Those that gained a turn.
    pub sessions: usize,
    /// Turns that the store had already.
    pub known: usize,
    /// Sessions with no turn as new as `history.days`.
    pub expired_sessions: usize,
    /// Sessions that were erased, or during which mnemo was switched off.
    pub off_the_record: usize,
    /// Turns that a fork had copied from such a session, or that had expired before.
    pub withheld: usize,
    /// Sessions that were not read, since history is off.
    pub history_off: usize,
    /// Lines that are torn, too large or no JSON object.
    pub unreadable_lines: usize,
    /// Rows with no words of the user's or the model's: tool calls, and kinds that no spec knows.
    pub other_rows: usize,
    /// Another tool's rows about other projects.
    pub other_projects: usize,
    /// The names that it has for those projects.
    pub other_project_names: BTreeSet<String>,
    /// A sentence for each file or note that could not be taken.
    pub problems: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct Gain {
    pub memories: usize,
    pub sessions: usize,
    pub turns: usize,
}

/// What the agents' folders hold of one project. Of a transcript, only the start has been read.
pub struct Past<'a> {
    notes: Vec<FileNotes>,
    transcripts: Vec<FoundSession<'a>>,
    problems: Vec<String>,
}

impl<'a> Past<'a> {
    pub fn find(
        env: &Env,
        store: &Store,
        registry: &'a Registry,
        project: &Project,
    ) -> Result<Past<'a>> {
        let folders = ProjectFolders::new(env, store, project)?;
        let mut problems = Vec::new();
        let mut notes = memory_files::find(env, registry, &folders, &mut problems);
        for file in &mut notes {
            file.notes.retain(|note| !folders.is_anothers_note(store, note));
        }
        let mut transcripts = Vec::new();
        for spec in &registry.specs {
            transcripts.extend(transcripts::find(
                env,
                spec,
                &folders,
                Time::default(),
                &mut problems,
            ));
        }
        transcripts.retain(|found| !folders.is_anothers_session(&found.session.id));
        Ok(Past { notes, transcripts, problems })
    }

    pub fn is_empty(&self) -> bool {
        self.notes.is_empty() && self.transcripts.is_empty() && self.problems.is_empty()
    }

    /// A measure of the work, in the unit that `Importer::progress` is told.
    pub fn bytes(&self) -> u64 {
        self.transcripts.iter().map(|transcript| transcript.bytes).sum()
    }

    /// The notes and sessions that the store knows nothing of yet, by source.
    pub fn news(
        &self,
        env: &Env,
        store: &Store,
        project: &ProjectId,
    ) -> Result<BTreeMap<String, Gain>> {
        let mut news = BTreeMap::<String, Gain>::new();
        for note in self.notes.iter().flat_map(|file| &file.notes) {
            if matches!(store.preview_note(project, note), Ok(NoteOutcome::Added)) {
                news.entry(note.source.clone()).or_default().memories += 1;
            }
        }
        if !Config::load(env)?.history_enabled {
            return Ok(news);
        }
        let (known, cutoff) = (store.session_ids(project)?, store.history_cutoff()?);
        for found in &self.transcripts {
            let id = &found.session.id;
            if !known.contains(id)
                && Time::of_file(&found.path).0 >= cutoff
                && !store.is_off_the_record(project, id)?
            {
                news.entry(found.spec.id.clone()).or_default().sessions += 1;
            }
        }
        Ok(news)
    }
}

/// One import into one project. It commits in small steps, and a second run goes on where an
/// interrupted one stopped.
pub struct Importer<'a> {
    env: &'a Env,
    change: &'a Change<'a>,
    store: &'a Store,
    project: &'a ProjectId,
    dry_run: bool,
    keeps_history: bool,
    /// Is told how many more bytes have been read.
    progress: &'a dyn Fn(u64),
    notes: Vec<ImportedNote>,
    earlier: EarlierNotes,
    batch: TurnBatch,
    withheld: Withheld,
    pace: Pace,
    outcome: Imported,
}

impl<'a> Importer<'a> {
    pub fn new(
        env: &'a Env,
        change: &'a Change<'a>,
        dry_run: bool,
        progress: &'a dyn Fn(u64),
    ) -> Result<Importer<'a>> {
        let (store, project) = (&*change.store, change.id()?);
        let keeps_history = Config::load(env)?.history_enabled;
        let (notes, batch, pace, outcome) = Default::default();
        Ok(Importer {
            env,
            change,
            store,
            project,
            dry_run,
            keeps_history,
            progress,
            notes,
            earlier: EarlierNotes::of(store, project)?,
            batch,
            withheld: store.withheld(project, None)?,
            pace,
            outcome,
        })
    }

    pub fn past(mut self, past: Past) -> Result<Imported> {
        self.outcome.details.problems = past.problems;
        past.notes.into_iter().try_for_each(|file| self.add_file(file))?;
        self.store_notes()?;
        // Those that are off the record come first, so that their turns are known in their forks.
        let mut transcripts = Vec::new();
        for found in &past.transcripts {
            let is_off_the_record =
                self.store.is_off_the_record(self.project, &found.session.id)?;
            transcripts.push((is_off_the_record, found));
        }
        transcripts.sort_by_key(|(is_off_the_record, _)| !is_off_the_record);
        transcripts.into_iter().try_for_each(|(_, found)| self.read_transcript(found))?;
        self.finish()
    }

    /// One Markdown file, or all that are below a folder.
    pub fn markdown(mut self, path: &Path) -> Result<Imported> {
        let files = if path.is_dir() { files_matching(path, "**/*") } else { vec![path.into()] };
        let files: Vec<_> = files.into_iter().filter(|file| is_markdown(file)).collect();
        ensure!(
            !files.is_empty(),
            Problem::new("it holds no Markdown file", "name a folder with `.md` files, or a file")
        );
        ensure!(
            files.len() <= markdown::MOST_FILES,
            Problem::new("it holds over 10,000 Markdown files", "name a folder inside it")
        );
        let mut indexes = markdown::Indexes::default();
        for file in &files {
            match markdown::read(file, markdown::SOURCE, None, &mut indexes) {
                Ok(notes) => self.add_file(notes)?,
                Err(error) if file == path => return Err(error),
                Err(error) => self.outcome.details.problems.push(unread(self.env, file, &error)),
            }
        }
        self.finish()
    }

    fn add_file(&mut self, FileNotes { file, source, mut notes }: FileNotes) -> Result<()> {
        let all = notes.len();
        self.earlier.follow(self.store, &file, &source, &mut notes)?;
        self.outcome.tally.unchanged += all - notes.len();
        notes.into_iter().try_for_each(|note| self.add_note(note))
    }

    fn add_note(&mut self, note: ImportedNote) -> Result<()> {
        match note.check() {
            Ok(()) => self.notes.push(note),
            Err(error) => {
                self.outcome.details.problems.push(format!("left out {}: {error}", note.key))
            }
        }
        if self.notes.len() >= NOTES_AT_ONCE { self.store_notes() } else { Ok(()) }
    }

    fn store_notes(&mut self) -> Result<()> {
        let Importer { change, store, project, dry_run, .. } = *self;
        let notes = std::mem::take(&mut self.notes);
        let Imported { tally, details } = &mut self.outcome;
        let mut take = |note: &ImportedNote| {
            let outcome =
                if dry_run { store.preview_note(project, note) } else { change.take_note(note) };
            match outcome? {
                NoteOutcome::Added => {
                    tally.added += 1;
                    details.sources.entry(note.source.clone()).or_default().memories += 1;
                }
                NoteOutcome::Updated => tally.updated += 1,
                NoteOutcome::Unchanged => tally.unchanged += 1,
            }
            Ok(())
        };
        if dry_run {
            notes.iter().try_for_each(&mut take)
        } else {
            self.pace.write_each(change, &notes, take)
        }
    }

    fn finish(mut self) -> Result<Imported> {
        self.store_notes()?;
        let (dropped, change) = (self.earlier.dropped(self.store)?, self.change);
        self.outcome.details.dropped = dropped.len();
        if !self.dry_run {
            self.pace.write_each(change, &dropped, |note| change.drop_note(note))?;
        }
        self.store_turns()?;
        self.batch.count_sessions(&mut self.outcome.details);
        Ok(self.outcome)
    }
}

fn unread(env: &Env, file: &Path, error: &anyhow::Error) -> String {
    format!("cannot read {}: {}", env.show(file), problem::explain(error))
}
