//! Finding a project's sessions among an agent's, and reading what was said in them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use rusqlite::Connection;

use super::batch::{PastSession, Said};
use super::folders::{self, ProjectFolders};
use super::pattern::{self, PathMatch};
use super::{Importer, rows, unread};
use crate::agent::payload::{self, Payload};
use crate::agent::spec::{AgentSpec, Expected, OneOrMore, Paths, Queries, Rows, Transcripts};
use crate::base::env::Env;
use crate::memory::{self, Role, Time};
use crate::project::{Fingerprint, Period};
use crate::session;
use crate::session::transcript::{MessageKind, RowKind, words_in};

/// A file that has named no folder after so many rows is no session.
const HEAD_ROWS: usize = 1000;

/// One session of the project's, in an agent's file or database.
pub struct FoundSession<'a> {
    pub spec: &'a AgentSpec,
    format: &'a Transcripts,
    pub session: PastSession,
    pub path: PathBuf,
    /// With the query for its rows, and the session's id as it is written there.
    database: Option<(Rc<Connection>, &'a str, String)>,
    /// Of a database, an equal share.
    pub bytes: u64,
    /// When its file last changed, or in a database when it began.
    pub at: Time,
}

/// A session's own file is not opened if it is older than `since`.
pub fn find<'a>(
    env: &Env,
    spec: &'a AgentSpec,
    folders: &ProjectFolders,
    since: Time,
    problems: &mut Vec<String>,
) -> Vec<FoundSession<'a>> {
    let Some(format) = &spec.transcripts else { return Vec::new() };
    let (finder, paths) = (Finder { env, spec, format, folders }, Paths::new(env, spec));
    let mut found = Vec::new();
    for file in pattern::expand(&paths, &folders.trees, &format.files) {
        let sessions = match &format.queries {
            Some(queries) => finder.in_database(&file.path, queries),
            None if Time::of_file(&file.path) < since => continue,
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
        let Finder { format, folders, .. } = *self;
        let (mut session, mut folder, mut branch) = (None, None, None);
        let (mut skipped, mut rows_read, mut began) = (false, 0, None);
        let mut repository = Fingerprint::default();
        rows::of_file(path, format, |line| {
            if let Ok(json) = payload::parse(line) {
                let row = Payload::new(self.env, &json);
                session = session.take().or_else(|| text(&row, &format.session));
                (folder, branch) = (text(&row, &format.folder), text(&row, &format.branch));
                repository =
                    Fingerprint::new(text(&row, &format.origin), text(&row, &format.commit));
                began = began.or_else(|| time(&row, format));
                skipped = row.shows(&format.skip);
            }
            rows_read += 1;
            format.folder.is_some() && folder.is_none() && rows_read < HEAD_ROWS
        })?;
        let beside = format.folder_file.as_ref().and_then(|name| folders::named_above(path, name));
        let checkout = match beside.or(folder) {
            Some(folder) => folders.checkout_of(&folder),
            None => slug.as_ref().and_then(|slug| folders.checkout_of_slug(slug)),
        };
        let period = Period::of_file(path);
        let period = began.map_or(period, |began| period.reaching_back_to(began.0));
        let was_outside_git = format.branch.is_some() && branch.is_none() && repository.is_empty();
        let is_ours = |tree: &PathBuf| {
            let history = folders.history(tree);
            !skipped
                && (history.covers(period, &repository)
                    || (was_outside_git && history.covers_outside_git(period)))
        };
        let Some(checkout) = checkout.filter(is_ours) else { return Ok(None) };
        let name = || path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Some(self.found(session.unwrap_or_else(name), (checkout, branch), path)?))
    }

    /// A database has the tables of either release, or of both.
    fn in_database(&self, path: &Path, queries: &'a Queries) -> Result<Vec<FoundSession<'a>>> {
        let db = Rc::new(memory::read_foreign(path)?);
        let has_tables = |queries: &&Queries| db.prepare(&queries.sessions).is_ok();
        let Some(earlier) = self.format.earlier_queries.as_ref().filter(has_tables) else {
            return self.in_tables(&db, path, queries);
        };
        let mut found =
            if has_tables(&queries) { self.in_tables(&db, path, queries)? } else { Vec::new() };
        let known = HashSet::<_>::from_iter(found.iter().map(|found| found.session.id.clone()));
        let others = self.in_tables(&db, path, earlier)?.into_iter();
        found.extend(others.filter(|other| !known.contains(&other.session.id)));
        Ok(found)
    }

    fn in_tables(
        &self,
        db: &Rc<Connection>,
        path: &Path,
        queries: &'a Queries,
    ) -> Result<Vec<FoundSession<'a>>> {
        let Finder { env, format, folders, .. } = *self;
        let mut statement = db.prepare(&queries.sessions)?;
        let sessions = statement.query_map([], |row| <(String, Option<String>)>::try_from(row))?;
        let sessions = sessions.collect::<Result<Vec<_>, _>>()?;
        let mut found = Vec::new();
        for (id, folder) in &sessions {
            let checkout = folder.as_ref().and_then(|folder| folders.checkout_of(folder));
            let Some(checkout) = checkout else { continue };
            let mut began = None;
            rows::of_query(db, &queries.rows, id, |line| {
                began =
                    payload::parse(line).map_or(None, |row| time(&Payload::new(env, &row), format));
                began.is_none()
            })?;
            let is_ours = |period| {
                folders.held_it(&checkout, period)
                    || (was_outside_git(db, queries, id)
                        && folders.history(&checkout).covers_outside_git(period))
            };
            if began.is_none_or(|began| is_ours(Period::at(began.0))) {
                let whole = self.found(id.clone(), (checkout, None), path)?;
                let bytes = whole.bytes / sessions.len() as u64;
                found.push(FoundSession {
                    database: Some((db.clone(), &queries.rows, id.clone())),
                    bytes,
                    at: began.unwrap_or_default(),
                    ..whole
                });
            }
        }
        Ok(found)
    }

    fn found(
        &self,
        id: String,
        place: (PathBuf, Option<String>),
        path: &Path,
    ) -> Result<FoundSession<'a>> {
        let Finder { spec, format, .. } = *self;
        let tags = spec.hooks.as_ref().map(|hooks| hooks.tags.clone()).unwrap_or_default();
        let (agent, id) = (spec.id.clone(), session::plain_id(id));
        let (session, bytes) =
            (PastSession { agent, id, place: Some(place), tags }, path.metadata()?.len());
        Ok(FoundSession {
            spec,
            format,
            session,
            path: path.into(),
            database: None,
            bytes,
            at: Time::of_file(path),
        })
    }
}

impl Importer<'_> {
    /// A file that cannot be read is reported and passed over. Only the store's errors end the import.
    pub(super) fn read_transcript(&mut self, transcript: &FoundSession) -> Result<()> {
        let FoundSession { format, path, session, .. } = transcript;
        let mut bytes_left = transcript.bytes;
        if self.begin_session(session.clone())? {
            let (mut reader, mut stored) = (RowReader::new(transcript), Ok(()));
            let visit = |line: &[u8]| {
                let bytes = bytes_left.min(line.len() as u64);
                bytes_left -= bytes;
                (self.progress)(bytes);
                stored = reader.read(line, self);
                stored.is_ok()
            };
            let read = match &transcript.database {
                Some((db, query, id)) => rows::of_query(db, query, id, visit),
                None => rows::of_file(path, format, visit),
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
    kinds: Vec<RowKind<'a>>,
    /// A row that matters holds one of these, which is much quicker to tell than to parse it.
    keywords: Vec<String>,
    /// The latest that a row has named, and until then the file's date.
    time: Time,
}

impl<'a> RowReader<'a> {
    fn new(FoundSession { spec, format, path, .. }: &FoundSession<'a>) -> RowReader<'a> {
        let of_hooks =
            spec.hooks.iter().flat_map(|hooks| &hooks.transcript).flat_map(RowKind::all_of);
        let mut kinds = Vec::from_iter(of_hooks.filter(|kind| kind.kind != MessageKind::Summary));
        let Transcripts { user, assistant, plans, interjections, .. } = format;
        kinds.extend(RowKind::list([user, assistant, &None], plans, interjections));
        let mut keywords: Vec<_> = kinds.iter().map(|kind| keyword(kind.rows)).collect();
        keywords.sort();
        keywords.dedup();
        let rewinds = format.rewind.iter().flat_map(OneOrMore::list);
        keywords.extend(rewinds.filter_map(|pointer| pointer.rsplit('/').next()).map(String::from));
        RowReader { format, kinds, keywords, time: Time::of_file(path) }
    }

    fn read(&mut self, line: &[u8], importer: &mut Importer) -> Result<()> {
        let (format, details) = (self.format, &mut importer.outcome.details);
        if self.is_whole_and_wordless(line) {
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
        let said = if row.shows(&format.skip) { Vec::new() } else { words_in(&row, &self.kinds) };
        if said.is_empty() {
            details.other_rows += 1;
            return Ok(());
        }
        self.time = time(&row, format).unwrap_or(self.time);
        let id = text(&row, &format.row_id);
        for (number, (&RowKind { kind, is_aside, .. }, text)) in said.into_iter().enumerate() {
            let role = if kind == MessageKind::Prompt { Role::User } else { Role::Assistant };
            let row = id
                .as_ref()
                .map(|id| if number == 0 { id.clone() } else { format!("{id} {number}") });
            importer.add_turn(Said { role, text, is_aside, at: self.time, row })?;
        }
        Ok(())
    }

    fn is_whole_and_wordless(&self, line: &[u8]) -> bool {
        let Ok(line) = str::from_utf8(line.trim_ascii()) else { return false };
        let is_whole = line.starts_with('{') && line.ends_with('}');
        is_whole && !self.keywords.iter().any(|keyword| line.contains(keyword))
    }
}

/// The longest string that such a row must hold. Any row holds the empty one.
fn keyword(rows: &Rows) -> String {
    let values =
        rows.when.iter().chain(&rows.with).filter_map(|(source, expected)| match expected {
            Expected::Equal(value) if source.starts_with('/') => value.as_str(),
            _ => None,
        });
    // JSON has more than one way to write any other.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-".contains(c);
    let longest =
        values.filter(|value| value.chars().all(is_plain)).max_by_key(|value| value.len());
    longest.map(|value| format!("\"{value}\"")).unwrap_or_default()
}

/// A database that cannot answer has not said so.
fn was_outside_git(db: &Connection, queries: &Queries, session: &str) -> bool {
    let finds = |sql: &String| db.query_row(sql, [session], |_| Ok(())).is_ok();
    queries.outside_git.iter().any(finds)
}

fn text(row: &Payload, sources: &Option<OneOrMore>) -> Option<String> {
    row.text(sources.as_ref()?)
}

fn time(row: &Payload, format: &Transcripts) -> Option<Time> {
    Time::parse(&text(row, &format.time)?)
}
