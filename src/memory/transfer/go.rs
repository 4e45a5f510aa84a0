//! Reading what the Go mnemo wrote: its JSON export and its `memory.db`.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use rusqlite::Connection;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::base::problem::Problem;
use crate::memory::store::digest;
use crate::memory::{
    Bundle, Memory, MemoryKind, MemoryState, Origin, Role, Time, Turn, each_row, read_foreign,
};
use crate::project::ProjectId;

/// Go writes an empty list as `null`.
#[derive(Deserialize)]
struct Export {
    #[serde(deserialize_with = "Option::deserialize")]
    observations: Option<Vec<Observation>>,
    sessions: Option<Vec<GoSession>>,
    prompts: Option<Vec<Prompt>>,
}

#[derive(Deserialize)]
struct Observation {
    id: i64,
    sync_id: Option<String>,
    #[serde(default)]
    session_id: String,
    #[serde(rename = "type", default)]
    category: String,
    title: String,
    content: String,
    project: Option<String>,
    scope: Option<String>,
    topic_key: Option<String>,
    tags: Option<Vec<String>>,
    revision_count: Option<u32>,
    created_at: Time,
    updated_at: Option<Time>,
    deleted_at: Option<String>,
    #[serde(flatten)]
    source: GoSource,
}

#[derive(Deserialize)]
struct GoSession {
    id: String,
    project: String,
    summary: Option<String>,
    started_at: Time,
    #[serde(flatten)]
    source: GoSource,
}

#[derive(Deserialize)]
struct Prompt {
    session_id: String,
    content: String,
    project: Option<String>,
    created_at: Time,
    #[serde(flatten)]
    source: GoSource,
}

/// An export holds the provenance itself, the database its id.
#[derive(Deserialize)]
struct GoSource {
    provenance: Option<GoProvenance>,
    provenance_id: Option<i64>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct GoProvenance {
    id: i64,
    agent_id: String,
    source_kind_id: String,
    mcp_client_id: String,
    mcp_client_transport: String,
}

/// What only the database holds.
#[derive(Default)]
struct Tables {
    names: Vec<(ProjectId, String)>,
    tags: HashMap<i64, Vec<String>>,
    /// Superseded observations, each with its successor if that is known.
    superseded: HashMap<i64, Option<i64>>,
    provenance: HashMap<i64, GoProvenance>,
}

pub fn parse_export(bytes: &[u8]) -> Result<Bundle> {
    let export = serde_json::from_slice(bytes).map_err(|error| {
        let cause = format!("it is no export of this mnemo or the Go one ({error})");
        Problem::new(cause, "export it again")
    })?;
    convert(export, Tables::default())
}

pub fn read_database(path: &Path) -> Result<Bundle> {
    let db = read_foreign(path)?;
    let snapshot = db.unchecked_transaction()?;
    let cause = "it is no database of claude-mem, engram or the Go mnemo";
    let hint = "to restore a backup, stop your agents and copy it over memory.db, whose path `mnemo doctor` shows";
    ensure!(db.table_exists(None, "observations")?, Problem::new(cause, hint));
    let export = Export {
        observations: Some(table(&snapshot, "observations")?),
        sessions: Some(table(&snapshot, "sessions")?),
        prompts: Some(table(&snapshot, "user_prompts")?),
    };
    convert(export, Tables::read(&snapshot)?)
}

impl Tables {
    fn read(db: &Connection) -> Result<Tables> {
        let rows = |name| table::<Value>(db, name);
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let mut tables = Tables::default();
        for project in rows("projects")? {
            tables.names.push((text(&project["id"]).into(), text(&project["name"])));
        }
        for tag in rows("observation_tags")? {
            let id = tag["observation_id"].as_i64().unwrap_or_default();
            tables.tags.entry(id).or_default().push(text(&tag["tag"]));
        }
        for review in rows("observation_reviews")?.iter().filter(|row| row["state"] == "superseded")
        {
            let id = review["observation_id"].as_i64().unwrap_or_default();
            tables.superseded.insert(id, review["superseded_by"].as_i64());
        }
        let clients = rows("mcp_clients")?;
        for mut provenance in table::<GoProvenance>(db, "provenance_contexts")? {
            if let Some(client) = clients.iter().find(|row| row["id"] == provenance.mcp_client_id) {
                provenance.mcp_client_transport = text(&client["transport"]);
            }
            tables.provenance.insert(provenance.id, provenance);
        }
        Ok(tables)
    }

    fn origin(&self, source: &GoSource) -> Origin {
        let by_id = || self.provenance.get(&source.provenance_id?);
        let Some(found) = source.provenance.as_ref().or_else(by_id).cloned() else {
            return Origin::new("unknown", "unknown".into());
        };
        Origin {
            agent: found.agent_id,
            source: found.source_kind_id.as_str().into(),
            mcp_client: Some(found.mcp_client_id).filter(|id| id != "none").unwrap_or_default(),
            mcp_transport: found.mcp_client_transport,
        }
    }
}

fn table<T: DeserializeOwned>(db: &Connection, name: &str) -> Result<Vec<T>> {
    let mut rows = Vec::new();
    each_row(db, name, |row| {
        rows.push(serde_json::from_value(row.into()).with_context(|| format!("a row of {name}"))?);
        Ok(())
    })?;
    Ok(rows)
}

fn convert(export: Export, tables: Tables) -> Result<Bundle> {
    let observations = export.observations.unwrap_or_default();
    let sessions = export.sessions.unwrap_or_default();
    let uids: HashMap<_, _> = observations.iter().map(|old| (old.id, uid(old))).collect();
    let homes: HashMap<_, _> = sessions.iter().map(|old| (&old.id, old.project.as_str())).collect();
    let project = |own: Option<&str>, session: &String| {
        let mut known = own.into_iter().chain(homes.get(session).copied());
        ProjectId::from(known.find(|id| !id.is_empty()).unwrap_or("unknown"))
    };
    let mut bundle = Bundle { names: tables.names.clone(), ..Bundle::default() };
    for old in observations {
        let successor = tables.superseded.get(&old.id);
        let state = match (&old.deleted_at, successor) {
            (Some(_), _) => MemoryState::Forgotten,
            (None, Some(_)) => MemoryState::Superseded,
            (None, None) => MemoryState::Live,
        };
        let kind = match old.category.as_str() {
            "session_summary" => MemoryKind::Summary,
            "passive" => MemoryKind::Captured,
            _ => MemoryKind::Saved,
        };
        let home = project(old.project.as_deref(), &old.session_id);
        let home = if old.scope.as_deref() == Some("personal") { None } else { Some(&home) };
        let is_retired = state != MemoryState::Live;
        let memory = Memory {
            uid: uid(&old),
            title: if kind == MemoryKind::Summary { "Session summary".into() } else { old.title },
            content: old.content,
            category: old.category,
            tags: old.tags.or_else(|| tables.tags.get(&old.id).cloned()).unwrap_or_default(),
            topic_key: old.topic_key,
            state,
            superseded_by: successor.and_then(|id| uids.get(id.as_ref()?)).cloned(),
            revision: old.revision_count.unwrap_or(1).saturating_add(is_retired.into()),
            updated_at: old.updated_at.unwrap_or(old.created_at),
            ..Memory::blank(home, kind, old.created_at, tables.origin(&old.source))
        };
        bundle.add(memory).with_context(|| format!("observation {}", old.id))?;
    }
    let mut said = |own, session: &String, source, role, content: &str, created_at| {
        let (agent, content) = (tables.origin(source).agent, content.into());
        let turn = Turn { id: 0, session: session.clone(), agent, role, content, created_at };
        bundle.turns.push((project(own, session), turn));
    };
    let prompts = export.prompts.unwrap_or_default();
    for Prompt { project, session_id, source, content, created_at } in &prompts {
        said(project.as_deref(), session_id, source, Role::User, content, *created_at);
    }
    for GoSession { id, source, summary, started_at, .. } in &sessions {
        said(None, id, source, Role::Assistant, summary.as_deref().unwrap_or(""), *started_at);
    }
    Ok(bundle)
}

fn uid(old: &Observation) -> String {
    let derived = || digest(&format!("{} {} {}", old.id, old.session_id, old.created_at.0));
    old.sync_id.clone().filter(|id| !id.is_empty()).unwrap_or_else(derived)
}
