//! The databases of claude-mem and engram. Their columns come from migrations, so any may be missing.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use rusqlite::Connection;
use serde_json::{Map, Value};

use super::batch::{PastSession, Said};
use super::{Imported, Importer, ProjectFolders, engram};
use crate::agent::spec::Tags;
use crate::base::redact;
use crate::base::text::{clip, squeeze};
use crate::memory::{self, Draft, ImportedNote, MemoryKind, Role, Time};
use crate::project::Period;

#[derive(Clone, Copy, PartialEq)]
enum Maker {
    ClaudeMem,
    Engram,
}

pub struct Tool {
    maker: Maker,
    db: Connection,
    pub bytes: u64,
}

impl Tool {
    /// `None` for any other file, and for one that cannot be read, which the next reader reports.
    pub fn open(path: &Path) -> Option<Tool> {
        if !memory::is_database(path) {
            return None;
        }
        let db = memory::read_foreign(path).ok()?;
        let has = |table, column| db.column_exists(None, table, column).unwrap_or(false);
        // The Go mnemo has engram's tables, and more.
        let has_table = |table| db.table_exists(None, table).unwrap_or(false);
        let is_go = has_table("observation_tags") || has_table("provenance_contexts");
        let maker = if has("observations", "narrative") || has("sdk_sessions", "project") {
            Maker::ClaudeMem
        } else if has("observations", "content") && has("sessions", "directory") && !is_go {
            Maker::Engram
        } else {
            return None;
        };
        Some(Tool { maker, db, bytes: path.metadata().ok()?.len() })
    }

    fn name(&self) -> &'static str {
        match self.maker {
            Maker::ClaudeMem => "claude-mem",
            Maker::Engram => "engram",
        }
    }

    fn note(&self, table: &str, row: &ToolRow) -> Option<ImportedNote> {
        let (kind, title, content) = match (self.maker, table) {
            (Maker::Engram, _) => (MemoryKind::Saved, row.get("title"), row.get("content").into()),
            (_, "observations") => (MemoryKind::Captured, row.get("title"), observation(row)),
            _ => (MemoryKind::Summary, "Session summary", summary(row)),
        };
        let is_withheld = row.get("type") == "sensitive" || !row.get("deleted_at").is_empty();
        if is_withheld || content.trim().is_empty() {
            return None;
        }
        let title = if title.trim().is_empty() { &redact::text(&content) } else { title };
        let category =
            if kind == MemoryKind::Summary { "session_summary" } else { row.get("type") };
        // Another machine's database uses the same numbers.
        let key = format!("{} {table} {} of {}", self.name(), row.get("id"), row.get("created_at"));
        let draft = Draft {
            title: clip(&squeeze(&redact::text(title)), 200),
            content,
            category: category.into(),
            tags: row.list("concepts"),
            topic_key: Some(row.get("topic_key").into()),
            ..Draft::default()
        };
        Some(ImportedNote::new(key, self.name(), draft, kind, row.time()))
    }
}

struct ToolRow(HashMap<String, String>);

impl ToolRow {
    fn new(row: Map<String, Value>) -> ToolRow {
        let text = |(column, value)| match value {
            Value::Null => None,
            Value::String(text) => Some((column, text)),
            number => Some((column, number.to_string())),
        };
        ToolRow(row.into_iter().filter_map(text).collect())
    }

    fn get(&self, column: &str) -> &str {
        self.0.get(column).map_or("", String::as_str)
    }

    /// The first of these columns that has a value.
    fn first(&self, columns: &[&str]) -> &str {
        columns.iter().map(|column| self.get(column)).find(|value| !value.is_empty()).unwrap_or("")
    }

    fn list(&self, column: &str) -> Vec<String> {
        serde_json::from_str(self.get(column)).unwrap_or_default()
    }

    /// The agent's own id where the row has it, and else the tool's.
    fn session(&self) -> &str {
        self.first(&["content_session_id", "session_id", "memory_session_id"])
    }

    fn time(&self) -> Time {
        Time::parse(self.get("updated_at")).unwrap_or_else(|| self.created())
    }

    fn created(&self) -> Time {
        let times = ["created_at", "created_at_epoch"].map(|column| self.get(column));
        times.into_iter().find_map(Time::parse).unwrap_or(Time(0))
    }
}

fn observation(row: &ToolRow) -> String {
    let facts: Vec<_> = row.list("facts").iter().map(|fact| format!("- {fact}")).collect();
    let mut files = row.list("files_modified").join(", ");
    if !files.is_empty() {
        files.insert_str(0, "Changed: ");
    }
    let (title, story) = (row.get("title"), row.first(&["narrative", "text"]));
    // A captured memory is shown by its content alone.
    paragraphs([title, row.get("subtitle"), story, &facts.join("\n"), &files].map(String::from))
}

fn summary(row: &ToolRow) -> String {
    let columns = ["request", "investigated", "learned", "completed", "next_steps", "notes"];
    paragraphs(columns.map(|column| match row.get(column).trim() {
        "" => String::new(),
        text => format!("{}: {text}", column.replace('_', " ")),
    }))
}

fn paragraphs(texts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(texts.into_iter().filter(|text| !text.trim().is_empty())).join("\n\n")
}

/// Tells a project's rows from the others.
struct Selection<'a> {
    /// As the tool has it.
    name: String,
    folders: Option<&'a ProjectFolders<'a>>,
    /// By each of their ids.
    sessions: HashMap<String, ToolSession>,
}

#[derive(Clone, Default)]
struct ToolSession {
    id: String,
    project: String,
    folder: String,
}

impl Selection<'_> {
    fn session(&self, row: &ToolRow) -> ToolSession {
        let unlisted = || ToolSession { id: row.session().into(), ..ToolSession::default() };
        self.sessions.get(row.session()).cloned().unwrap_or_else(unlisted)
    }

    fn includes(&self, row: &ToolRow) -> bool {
        let session = self.session(row);
        let is_anothers = |folders: &ProjectFolders| {
            let checkout = folders.checkout_of(&session.folder).unwrap_or_default();
            folders.is_anothers_session(&session.id)
                || folders.history(&checkout).was_a_strangers(Period::at(row.created().0))
        };
        self.names_the_project(row, &session) && !self.folders.is_some_and(is_anothers)
    }

    /// By the project's exact name, or by the session's folder if the row has no project.
    fn names_the_project(&self, row: &ToolRow, session: &ToolSession) -> bool {
        match (project_of(row, session), self.folders) {
            (project, Some(folders)) if project.is_empty() => {
                folders.checkout_of(&session.folder).is_some()
            }
            (project, _) => project == self.name,
        }
    }
}

fn project_of(row: &ToolRow, session: &ToolSession) -> String {
    let named = row.first(&["merged_into_project", "project"]);
    let named = if named.is_empty() { &session.project } else { named };
    // claude-mem calls a worktree `parent/name`.
    engram::normalized(named.split('/').next().unwrap_or(named))
}

impl Importer<'_> {
    /// Takes the rows of the project that has this name and these folders; with no name, all rows.
    pub fn tool(
        mut self,
        tool: &Tool,
        name: Option<&str>,
        folders: Option<&ProjectFolders>,
    ) -> Result<Imported> {
        let own_name = match folders {
            Some(folders) if tool.maker == Maker::Engram => {
                engram::project_name(&folders.project.place)
            }
            _ => engram::normalized(name.unwrap_or_default()),
        };
        let mut selection = Selection { name: own_name, folders, sessions: HashMap::new() };
        let table = if tool.maker == Maker::Engram { "sessions" } else { "sdk_sessions" };
        memory::each_row(&tool.db, table, |row| {
            let row = ToolRow::new(row);
            let id = row.first(&["content_session_id", "id"]).to_owned();
            let (project, folder) = (row.get("project").into(), row.get("directory").into());
            let session = ToolSession { id: id.clone(), project, folder };
            for id in [&id, row.get("memory_session_id")].into_iter().filter(|id| !id.is_empty()) {
                selection.sessions.insert(id.into(), session.clone());
            }
            Ok(())
        })?;
        // Sessions that ran side by side have their prompts mixed.
        let mut prompts = BTreeMap::<String, Vec<Said>>::new();
        for table in ["observations", "session_summaries", "user_prompts"] {
            memory::each_row(&tool.db, table, |row| {
                let row = ToolRow::new(row);
                (self.progress)(row.0.values().map(|value| value.len() as u64).sum());
                if name.is_some() && !selection.includes(&row) {
                    let (details, project) =
                        (&mut self.outcome.details, project_of(&row, &selection.session(&row)));
                    details.other_projects += 1;
                    if !project.is_empty() {
                        details.other_project_names.insert(project);
                    }
                    return Ok(());
                }
                let id = selection.session(&row).id;
                if table == "user_prompts" {
                    let text = row.first(&["prompt_text", "content"]).into();
                    let said =
                        Said { role: Role::User, text, is_aside: false, at: row.time(), row: None };
                    prompts.entry(id).or_default().push(said);
                    return Ok(());
                }
                match tool.note(table, &row) {
                    // What the tool took from a session would retell it.
                    Some(note)
                        if note.kind != MemoryKind::Saved
                            && self.store.is_off_the_record(self.project, &id)? => {}
                    Some(note) => self.add_note(ImportedNote { session: Some(id), ..note })?,
                    None => self.outcome.details.other_rows += 1,
                }
                Ok(())
            })?;
        }
        for (id, prompts) in prompts {
            let (agent, tags) = (tool.name().into(), Tags::default());
            if self.begin_session(PastSession { agent, id, place: None, tags })? {
                prompts.into_iter().try_for_each(|said| self.add_turn(said))?;
                self.end_session()?;
            }
        }
        self.finish()
    }
}
