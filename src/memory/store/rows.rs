//! Memories as rows. `put` and `remove` are the only writers, so the index and the counts keep step.

use anyhow::{Context, Result};
use rusqlite::{Params, Row, params};

use super::Store;
use super::index::MEMORIES;
use crate::base::problem::Problem;
use crate::base::text::{short_digest, squeeze};
use crate::memory::{Memory, MemoryKind, MemoryState, Origin, Time};

pub(super) const SELECT: &str = "
    SELECT m.id, uid, nullif(p.id, ''), title, content, type, tags, topic, kind, pinned, state,
           superseded_by, revision, created_at, updated_at, agent, source, client, transport,
           changes, anchor
    FROM memories m
    CROSS JOIN projects p ON p.key = m.project
    CROSS JOIN origins o ON o.key = m.origin";

pub fn memory(row: &Row) -> rusqlite::Result<Memory> {
    Ok(Memory {
        id: row.get(0)?,
        uid: row.get(1)?,
        project: row.get(2)?,
        title: row.get(3)?,
        content: row.get(4)?,
        category: row.get(5)?,
        tags: row.get::<_, String>(6)?.split_terminator(',').map(String::from).collect(),
        topic_key: row.get(7)?,
        kind: row.get(8)?,
        pinned: row.get(9)?,
        state: row.get(10)?,
        superseded_by: row.get(11)?,
        revision: row.get(12)?,
        created_at: Time(row.get(13)?),
        updated_at: Time(row.get(14)?),
        origin: Origin {
            agent: row.get(15)?,
            source: row.get(16)?,
            mcp_client: row.get(17)?,
            mcp_transport: row.get(18)?,
        },
        changes: serde_json::from_str(row.get_ref(19)?.as_str()?).unwrap_or_default(),
        anchor: serde_json::from_str(row.get_ref(20)?.as_str()?).unwrap_or_default(),
        standing: Default::default(),
    })
}

/// The same for texts that differ only in spacing.
pub fn digest(text: &str) -> String {
    short_digest(&squeeze(text))
}

impl Store {
    /// A memory in any state, if this project may see it.
    pub fn get(&self, project: &str, id: i64) -> Result<Memory> {
        let found = self.read(|| {
            let is_seen = |memory: &Memory| memory.project.as_ref().is_none_or(|it| it == project);
            let found = self.by_id(id)?.filter(is_seen);
            found.map_or(Ok(None), |memory| self.if_present(memory))
        })?;
        found.with_context(|| {
            Problem::new(
                format!("this project has no memory #{id}"),
                "search or list to find the right number",
            )
        })
    }

    /// As `get`, but a superseded or forgotten memory is an error.
    pub fn get_live(&self, project: &str, id: i64) -> Result<Memory> {
        let memory = self.get(project, id)?;
        let state = memory.state.name();
        anyhow::ensure!(
            memory.is_live(),
            Problem::new(format!("memory #{id} is {state}"), "search for what holds now")
        );
        Ok(memory)
    }

    /// All that a memory has superseded, newest first.
    pub fn earlier_versions(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let condition = "m.project = ?1 AND uid != ?2 AND uid IN (
              WITH RECURSIVE line (uid) AS (
                SELECT ?2 UNION
                SELECT e.uid FROM line JOIN memories e ON project = ?1 AND superseded_by = line.uid
              ) SELECT uid FROM line
            ) ORDER BY updated_at DESC, m.id DESC";
        self.read(|| {
            self.select(condition, (self.project_key(memory.project.as_deref())?, &memory.uid))
        })
    }

    /// The memory that superseded this one, if it is still there.
    pub fn successor(&self, memory: &Memory) -> Result<Option<Memory>> {
        let Some(uid) = &memory.superseded_by else { return Ok(None) };
        self.read(|| self.by_uid(&Memory { uid: uid.clone(), ..memory.clone() }))
    }

    /// The stored copy of this memory.
    pub(in crate::memory) fn by_uid(&self, memory: &Memory) -> Result<Option<Memory>> {
        let key = (self.project_key(memory.project.as_deref())?, &memory.uid);
        Ok(self.select("m.project = ?1 AND uid = ?2", key)?.pop())
    }

    pub(in crate::memory) fn by_id(&self, id: i64) -> Result<Option<Memory>> {
        Ok(self.select("m.id = ?1", [id])?.pop())
    }

    pub(in crate::memory) fn select(
        &self,
        condition: &str,
        params: impl Params,
    ) -> Result<Vec<Memory>> {
        self.all(&format!("{SELECT} WHERE {condition}"), params, memory)
    }

    /// The local memories beside this one, in any state, that have its content.
    pub(in crate::memory) fn same_content(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let key =
            (self.project_key(memory.project.as_deref())?, digest(&memory.content), &memory.uid);
        self.select("m.project = ?1 AND digest = ?2 AND uid != ?3 AND kind != 'shared'", key)
    }

    /// The other live, local memory with this title, content and topic key.
    pub(in crate::memory) fn identical(&self, memory: &Memory) -> Result<Option<Memory>> {
        let Memory { uid, title, content, topic_key, .. } = memory;
        let condition = "m.project = ? AND digest = ? AND title = ? AND topic IS ?
                         AND content = ? AND uid != ? AND +state = 'live' AND kind != 'shared'";
        let project_key = self.project_key(memory.project.as_deref())?;
        let key = (project_key, digest(content), title, topic_key, content, uid);
        Ok(self.select(condition, key)?.pop())
    }

    /// Stores a cleaned memory, in place of the one with its id if there is one. Returns the id.
    pub(in crate::memory) fn put(&self, memory: &Memory) -> Result<i64> {
        if let Some(project_key) = self.take_out(memory.id)? {
            self.outdate_vector(project_key, memory)?;
        }
        let project_key = self.ensure_project_key(memory.project.as_deref())?;
        self.run(
            "INSERT INTO memories (id, uid, project, origin, kind, state, superseded_by, pinned,
               revision, created_at, updated_at, digest, type, topic, tags, title, content,
               changes, anchor)
             VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                memory.id,
                memory.uid,
                project_key,
                self.origin_key(&memory.origin)?,
                memory.kind.name(),
                memory.state.name(),
                memory.superseded_by,
                memory.pinned,
                memory.revision,
                memory.created_at.0,
                memory.updated_at.0,
                digest(&memory.content),
                memory.category,
                memory.topic_key,
                memory.tags.join(","),
                memory.title,
                memory.content,
                serde_json::to_string(&memory.changes)?,
                serde_json::to_string(&memory.anchor)?,
            ],
        )?;
        let id = self.db.last_insert_rowid();
        if memory.is_live() {
            MEMORIES.add(self, project_key, id, &heading(memory), &memory.content)?;
            self.add_citations(project_key, id, memory)?;
            if let Some(branch) = memory.anchor.unmerged_branch() {
                let row = (project_key, id, branch, memory.topic_key.is_some());
                self.run("INSERT INTO unmerged VALUES (?, ?, ?, ?)", row)?;
                // No survey has asked about it yet.
                self.run(
                    "UPDATE surveys SET merged_here = NULL WHERE project = ?1",
                    [project_key],
                )?;
            }
            self.run("UPDATE projects SET live = live + 1 WHERE key = ?1", [project_key])?;
        }
        Ok(id)
    }

    pub(in crate::memory) fn remove(&self, id: i64) -> Result<()> {
        if let Some(project_key) = self.take_out(id)? {
            self.run("DELETE FROM vectors WHERE project = ?1 AND memory = ?2", [project_key, id])?;
            self.run("DELETE FROM uses WHERE memory = ?1", [id])?;
            self.run("DELETE FROM kept WHERE memory = ?1", [id])?;
            self.run("DELETE FROM team_ties WHERE memory = ?1", [id])?;
        }
        Ok(())
    }

    /// Deletes a row but not what outlasts a change to it. Returns its project's key.
    pub(in crate::memory) fn take_out(&self, id: i64) -> Result<Option<i64>> {
        let sql = "SELECT project, state FROM memories WHERE id = ?1";
        let found = self.first(sql, [id], |row| <(i64, MemoryState)>::try_from(row))?;
        let Some((project_key, state)) = found else { return Ok(None) };
        if state == MemoryState::Live {
            MEMORIES.remove(self, project_key, id)?;
            self.run("DELETE FROM citations WHERE memory = ?1", [id])?;
            self.run("DELETE FROM unmerged WHERE project = ?1 AND memory = ?2", [project_key, id])?;
            self.run("UPDATE projects SET live = live - 1 WHERE key = ?1", [project_key])?;
        }
        self.run("DELETE FROM memories WHERE id = ?1", [id])?;
        Ok(Some(project_key))
    }

    /// Indexes the next memory anew, and returns its id.
    pub(super) fn index_memory_after(&self, id: i64) -> Result<Option<i64>> {
        let condition = "m.id > ?1 AND +state = 'live' ORDER BY m.id LIMIT 1";
        let Some(memory) = self.select(condition, [id])?.pop() else { return Ok(None) };
        let project_key = self.project_key(memory.project.as_deref())?;
        MEMORIES.remove(self, project_key, memory.id)?;
        MEMORIES.add(self, project_key, memory.id, &heading(&memory), &memory.content)?;
        self.add_citations(project_key, memory.id, &memory)?;
        Ok(Some(memory.id))
    }

    fn origin_key(&self, origin: &Origin) -> Result<i64> {
        let values = [&origin.agent, &origin.source, &origin.mcp_client, &origin.mcp_transport];
        let sql = "SELECT key FROM origins WHERE (agent, source, client, transport) = (?, ?, ?, ?)";
        if let Some(key) = self.first(sql, values, |row| row.get(0))? {
            return Ok(key);
        }
        self.run("INSERT INTO origins VALUES (NULL, ?, ?, ?, ?)", values)?;
        Ok(self.db.last_insert_rowid())
    }
}

/// The words that say what a memory is about.
pub fn heading(memory: &Memory) -> String {
    let topic = memory.topic_key.as_deref().filter(|_| memory.kind != MemoryKind::Summary);
    let files = memory.anchor.files.iter().filter(|file| !memory.content.contains(*file));
    let files: String = files.flat_map(|file| [" ", file]).collect();
    format!("{} {} {}{files}", memory.title, memory.tags.join(" "), topic.unwrap_or_default())
}
