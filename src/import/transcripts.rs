//! Finding a project's sessions among an agent's, and reading what was said in them.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use rusqlite::Connection;

use super::batch::Said;
use super::folders::{self, ProjectFolders};
use super::pattern::{self, PathMatch};
use super::{Importer, rows, unread};
use crate::agent::payload::{self, Payload};
use crate::agent::spec::{AgentSpec, Expected, OneOrMore, Paths, Queries, Rows, Transcripts};
use crate::base::env::Env;
use crate::memory::{self, Role, Time};
use crate::project::{Fingerprint, Period};
use crate::session::transcript::words_in;

/// A file that has named no folder after so many rows is no session.
const HEAD_ROWS: usize = 1000;

/// One session of the project's, in an agent's file or database.
pub struct FoundSession<'a> {
    pub spec: &'a AgentSpec,
    format: &'a Transcripts,
    pub session: String,
    pub checkout: PathBuf,
    pub branch: Option<String>,
    pub path: PathBuf,
    database: Option<Rc<Connection>>,
    /// Of a database, an equal share.
    pub bytes: u64,
}

pub fn find<'a>(
    env: &Env,
    spec: &'a AgentSpec,
    folders: &ProjectFolders,
    problems: &mut Vec<String>,
) -> Vec<FoundSession<'a>> {
    let Some(format) = &spec.transcripts else { return Vec::new() };
    let (finder, paths) = (Finder { env, spec, format, folders }, Paths::new(env, spec));
    let mut found = Vec::new();
    for file in pattern::expand(&paths, &folders.trees, &format.files) {
        let sessions = match &format.queries {
            Some(queries) => finder.in_database(&file, queries),
            None => finder.in_file(&file).map(Vec::from_iter),
        };
        match sessions {
            Ok(sessions) => found.extend(sessions),
            Err(error) => problems.push(unread(env, &file.path, &error)),
        }
    }
    found
}

struct Finder<'a, 'b> {
    env: &'b Env,
    spec: &'a AgentSpec,
    format: &'a Transcripts,
    folders: &'b ProjectFolders<'b>,
}

impl<'a> Finder<'a, '_> {
    fn in_file(&self, PathMatch { path, slug }: &PathMatch) -> Result<Option<FoundSession<'a>>> {
        let Finder { spec, format, folders, .. } = *self;
        let (mut session, mut folder, mut branch) = (None, None, None);
        let (mut skipped, mut rows_read, mut began) = (false, 0, None);
        let mut signs = Fingerprint::default();
        rows::of_file(path, format, |line| {
            if let Ok(json) = payload::parse(line) {
                let row = Payload::new(self.env, &json);
                session = session.take().or_else(|| text(&row, &format.session));
                (folder, branch) = (text(&row, &format.folder), text(&row, &format.branch));
                signs =
                    Fingerprint::from_signs(text(&row, &format.origin), text(&row, &format.commit));
                began = began.or_else(|| time(&row, format));
                skipped = format.skip.as_ref().is_some_and(|skip| row.passes(skip));
            }
            rows_read += 1;
            let goes_on = format.folder.is_some() && folder.is_none() && rows_read < HEAD_ROWS;
            if goes_on { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;
        let beside = format.folder_file.as_ref().and_then(|name| folders::named_above(path, name));
        let checkout = match (beside.or(folder), slug) {
            (Some(folder), _) => folders.checkout_of(&folder),
            (None, Some(slug)) => folders.checkout_of_slug(slug),
            (None, None) => None,
        };
        let period = Period::of_file(path);
        let period = began.map_or(period, |began| period.reaching_back_to(began.0));
        let Some(checkout) =
            checkout.filter(|tree| !skipped && folders.held_it_by(tree, period, &signs))
        else {
            return Ok(None);
        };
        let name = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let (session, bytes) = (session.unwrap_or_else(name), path.metadata()?.len());
        let (path, database) = (path.clone(), None);
        Ok(Some(FoundSession { spec, format, session, checkout, branch, path, database, bytes }))
    }

    fn in_database(&self, file: &PathMatch, queries: &Queries) -> Result<Vec<FoundSession<'a>>> {
        let Finder { spec, format, folders, .. } = *self;
        let db = Rc::new(memory::read_foreign(&file.path)?);
        let mut statement = db.prepare(&queries.sessions)?;
        let sessions = statement.query_map([], |row| <(String, Option<String>)>::try_from(row))?;
        let sessions = sessions.collect::<Result<Vec<_>, _>>()?;
        let bytes = file.path.metadata()?.len() / sessions.len().max(1) as u64;
        let mut found = Vec::new();
        for (session, folder) in sessions {
            let Some(checkout) = folder.and_then(|folder| folders.checkout_of(&folder)) else {
                continue;
            };
            let mut began = None;
            rows::of_query(&db, &queries.rows, &session, |line| {
                began = payload::parse(line)
                    .ok()
                    .and_then(|row| time(&Payload::new(self.env, &row), format));
                if began.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })?;
            if began.is_none_or(|began| folders.held_it(&checkout, Period::at(began.0))) {
                let (path, database, branch) = (file.path.clone(), Some(db.clone()), None);
                found.push(FoundSession {
                    spec,
                    format,
                    session,
                    checkout,
                    branch,
                    path,
                    database,
                    bytes,
                });
            }
        }
        Ok(found)
    }
}

impl Importer<'_> {
    /// A file that cannot be read is reported and passed over. Only the store's errors end the import.
    pub(super) fn read_transcript(&mut self, transcript: &FoundSession) -> Result<()> {
        let FoundSession { format, path, session, .. } = transcript;
        let mut bytes_left = transcript.bytes;
        if self.begin_transcript(transcript)? {
            let (mut reader, mut stored) = (RowReader::new(transcript), Ok(()));
            let visit = |line: &[u8]| {
                let bytes = bytes_left.min(line.len() as u64);
                bytes_left -= bytes;
                (self.progress)(bytes);
                stored = reader.read(line, self);
                if stored.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            let read = match (&transcript.database, &format.queries) {
                (Some(db), Some(queries)) => rows::of_query(db, &queries.rows, session, visit),
                _ => rows::of_file(path, format, visit),
            };
            stored?;
            if let Err(error) = read {
                self.outcome.details.problems.push(unread(self.env, path, &error));
            }
            self.end_session()?;
        }
        (self.progress)(bytes_left);
        Ok(())
    }
}

/// Reads the rows of one session.
struct RowReader<'a> {
    format: &'a Transcripts,
    kinds: Vec<(Role, &'a Rows)>,
    /// A row that matters holds one of these, which is much quicker to tell than to parse it.
    signs: Vec<String>,
    /// The latest that a row has named, and until then the file's date.
    time: Time,
}

impl<'a> RowReader<'a> {
    fn new(FoundSession { spec, format, path, .. }: &FoundSession<'a>) -> RowReader<'a> {
        let of_hooks = spec.hooks.iter().flat_map(|hooks| &hooks.transcript);
        let pairs = of_hooks.map(|it| (&it.user, &it.assistant));
        let mut kinds = Vec::new();
        for (user, assistant) in pairs.chain([(&format.user, &format.assistant)]) {
            kinds.extend(user.iter().map(|rows| (Role::User, rows)));
            kinds.extend(assistant.iter().map(|rows| (Role::Assistant, rows)));
        }
        let mut signs: Vec<_> = kinds.iter().map(|(_, rows)| sign(rows)).collect();
        let rewinds = format.rewind.iter().flat_map(OneOrMore::list);
        signs.extend(rewinds.filter_map(|pointer| pointer.rsplit('/').next()).map(String::from));
        RowReader { format, kinds, signs, time: Time::of_file(path) }
    }

    fn read(&mut self, line: &[u8], importer: &mut Importer) -> Result<()> {
        let (format, details) = (self.format, &mut importer.outcome.details);
        if self.is_whole_and_idle(line) {
            details.other_rows += 1;
            return Ok(());
        }
        let Ok(json) = payload::parse(line) else {
            details.unreadable_lines += 1;
            return Ok(());
        };
        let row = Payload::new(importer.env, &json);
        if let Some(id) = text(&row, &format.rewind) {
            importer.batch.rewind_to(&id);
        }
        let Some((role, words)) = self.words(&row) else {
            details.other_rows += 1;
            return Ok(());
        };
        self.time = time(&row, format).unwrap_or(self.time);
        importer.add_turn(Said {
            role,
            text: words,
            at: self.time,
            row: text(&row, &format.row_id),
        })
    }

    fn is_whole_and_idle(&self, line: &[u8]) -> bool {
        let Ok(line) = str::from_utf8(line.trim_ascii()) else { return false };
        let is_whole = line.starts_with('{') && line.ends_with('}');
        is_whole && !self.signs.iter().any(|sign| line.contains(sign))
    }

    fn words(&self, row: &Payload) -> Option<(Role, String)> {
        if self.format.skip.as_ref().is_some_and(|skip| row.passes(skip)) {
            return None;
        }
        let (role, rows) = self.kinds.iter().find(|(_, rows)| row.passes(&rows.when))?;
        let words = words_in(row, rows)?;
        (!words.trim().is_empty()).then_some((*role, words))
    }
}

/// The longest string that such a row must hold. Any row holds the empty one.
fn sign(rows: &Rows) -> String {
    let values = rows.when.iter().filter_map(|(source, expected)| match expected {
        Expected::Equal(value) if source.starts_with('/') => value.as_str(),
        _ => None,
    });
    // JSON has more than one way to write any other.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let longest =
        values.filter(|value| value.chars().all(is_plain)).max_by_key(|value| value.len());
    longest.map(|value| format!("\"{value}\"")).unwrap_or_default()
}

fn text(row: &Payload, sources: &Option<OneOrMore>) -> Option<String> {
    row.text(sources.as_ref()?)
}

fn time(row: &Payload, format: &Transcripts) -> Option<Time> {
    Time::parse(&text(row, &format.time)?)
}
