//! Memories as rows. Only `put` and `remove` add or change a text, so the index and the counts keep step.

use anyhow::Result;
use rusqlite::{Params, Row, params};

use super::index::MEMORIES;
use super::types::anchor::is_plain_path;
use super::types::changes::revised;
use super::{Store, index};
use crate::base::text::{short_digest, squeeze};
use crate::memory::{Memory, MemoryId, MemoryKind, MemoryState, Origin, Time};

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
            source: row.get_ref(16)?.as_str()?.into(),
            mcp_client: row.get(17)?,
            mcp_transport: row.get(18)?,
        },
        // A memory is still worth serving if either of these is damaged.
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
    /// All that a memory has superseded, newest first.
    pub fn earlier_versions(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let condition = "m.project = ?1 AND uid != ?2 AND uid IN (
              WITH RECURSIVE line (uid) AS (
                SELECT ?2 UNION
                SELECT e.uid FROM line JOIN memories e ON project = ?1 AND superseded_by = line.uid
              ) SELECT uid FROM line
            ) ORDER BY updated_at DESC, m.id DESC";
        self.read(|| self.select(condition, (self.key_of(memory)?, &memory.uid)))
    }

    /// The memory that superseded this one, if it is still there.
    pub fn successor(&self, memory: &Memory) -> Result<Option<Memory>> {
        let Some(uid) = &memory.superseded_by else { return Ok(None) };
        self.read(|| self.by_uid(&Memory { uid: uid.clone(), ..memory.clone() }))
    }

    /// The stored copy of this memory.
    pub(in crate::memory) fn by_uid(&self, memory: &Memory) -> Result<Option<Memory>> {
        let key = (self.key_of(memory)?, &memory.uid);
        Ok(self.select("m.project = ?1 AND uid = ?2", key)?.pop())
    }

    pub(in crate::memory) fn by_id(&self, id: MemoryId) -> Result<Option<Memory>> {
        Ok(self.select("m.id = ?1", [id])?.pop())
    }

    pub fn select(&self, condition: &str, params: impl Params) -> Result<Vec<Memory>> {
        self.all(&format!("{SELECT} WHERE {condition}"), params, memory)
    }

    /// The local memories beside this one, in any state, that have its content.
    pub(in crate::memory) fn same_content(&self, memory: &Memory) -> Result<Vec<Memory>> {
        let key = (self.key_of(memory)?, digest(&memory.content), &memory.uid);
        self.select("m.project = ?1 AND digest = ?2 AND uid != ?3 AND kind != 'shared'", key)
    }

    /// The other live, local memory with this title, content and topic key.
    pub(in crate::memory) fn identical(&self, memory: &Memory) -> Result<Option<Memory>> {
        let Memory { uid, title, content, topic_key, .. } = memory;
        let condition = "m.project = ? AND digest = ? AND title = ? AND topic IS ?
                         AND content = ? AND uid != ? AND +state = 'live' AND kind != 'shared'";
        let project_key = self.key_of(memory)?;
        let key = (project_key, digest(content), title, topic_key, content, uid);
        Ok(self.select(condition, key)?.pop())
    }

    /// Stores a cleaned memory, in place of the one with its id if there is one. Returns the id.
    pub(in crate::memory) fn put(&self, memory: &Memory) -> Result<MemoryId> {
        if let Some(project_key) = self.take_out(memory.id)? {
            self.outdate_vector(project_key, memory)?;
        }
        let project_key = self.ensure_project_key(memory.project.as_ref())?;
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
        let id = MemoryId(self.db.last_insert_rowid());
        if memory.is_live() {
            self.add_to_indexes(project_key, id, memory)?;
            if let Some(branch) = memory.anchor.unmerged_branch() {
                let row = (project_key, id, branch, memory.topic_key.is_some());
                self.run("INSERT INTO unmerged VALUES (?, ?, ?, ?)", row)?;
                self.ask_git_again(project_key)?;
            }
            self.run("UPDATE projects SET live = live + 1 WHERE key = ?1", [project_key])?;
        }
        Ok(id)
    }

    /// For a memory about which git has not been asked yet.
    pub(in crate::memory) fn ask_git_again(&self, project_key: i64) -> Result<()> {
        self.run("UPDATE surveys SET merged_here = NULL WHERE project = ?1", [project_key])
    }

    pub(in crate::memory) fn set_author(&self, id: MemoryId, by: &Origin, at: Time) -> Result<()> {
        let sql =
            "UPDATE memories SET origin = ?2, updated_at = ?3, created_at = min(created_at, ?3)
                   WHERE id = ?1";
        self.run(sql, (id, self.origin_key(by)?, at.0))
    }

    pub(in crate::memory) fn remove(&self, id: MemoryId) -> Result<()> {
        if let Some(project_key) = self.take_out(id)? {
            self.run("DELETE FROM vectors WHERE project = ?1 AND memory = ?2", (project_key, id))?;
            self.run("DELETE FROM uses WHERE memory = ?1", [id])?;
            self.run("DELETE FROM kept WHERE memory = ?1", [id])?;
            self.run("DELETE FROM team_ties WHERE memory = ?1", [id])?;
        }
        Ok(())
    }

    /// Deletes a row but not what outlasts a change to it. Returns its project's key.
    pub(in crate::memory) fn take_out(&self, id: MemoryId) -> Result<Option<i64>> {
        let sql = "SELECT project, state FROM memories WHERE id = ?1";
        let found = self.row::<(i64, MemoryState)>(sql, [id])?;
        let Some((project_key, state)) = found else { return Ok(None) };
        if state == MemoryState::Live {
            MEMORIES.remove(self, project_key, id.0)?;
            self.run("DELETE FROM citations WHERE memory = ?1", [id])?;
            self.run("DELETE FROM unmerged WHERE project = ?1 AND memory = ?2", (project_key, id))?;
            self.run("UPDATE projects SET live = live - 1 WHERE key = ?1", [project_key])?;
        }
        self.run("DELETE FROM memories WHERE id = ?1", [id])?;
        Ok(Some(project_key))
    }

    /// Indexes the next memory anew, and returns its id.
    pub(super) fn index_memory_after(&self, id: i64) -> Result<Option<i64>> {
        let condition = "m.id > ?1 AND +state = 'live' ORDER BY m.id LIMIT 1";
        let Some(memory) = self.select(condition, [id])?.pop() else { return Ok(None) };
        let project_key = self.key_of(&memory)?;
        MEMORIES.remove(self, project_key, memory.id.0)?;
        self.add_to_indexes(project_key, memory.id, &memory)?;
        Ok(Some(memory.id.0))
    }

    fn origin_key(&self, origin: &Origin) -> Result<i64> {
        let source = origin.source.to_string();
        let values = [&origin.agent, &source, &origin.mcp_client, &origin.mcp_transport];
        let sql = "SELECT key FROM origins WHERE (agent, source, client, transport) = (?, ?, ?, ?)";
        if let Some(key) = self.value(sql, values)? {
            return Ok(key);
        }
        self.run("INSERT INTO origins VALUES (NULL, ?, ?, ?, ?)", values)?;
        Ok(self.db.last_insert_rowid())
    }

    /// Lists a live memory under its terms, its files, the paths in its text, and its folder.
    fn add_to_indexes(&self, project_key: i64, id: MemoryId, memory: &Memory) -> Result<()> {
        MEMORIES.add(
            self,
            project_key,
            id.0,
            &index::entries(&heading(memory), &memory.content),
        )?;
        if memory.project.is_none() || memory.kind == MemoryKind::Summary {
            return Ok(());
        }
        let named = memory.named_paths().into_iter().filter(|path| is_plain_path(path));
        let folder = memory.anchor.folder.as_deref().map(folder_entry);
        for path in memory.anchor.files.iter().cloned().chain(named).chain(folder) {
            self.run("INSERT OR IGNORE INTO citations VALUES (?, ?, ?)", (project_key, path, id))?;
        }
        Ok(())
    }

    /// Drops a memory's vector, unless it fits what the memory has become.
    fn outdate_vector(&self, project_key: i64, memory: &Memory) -> Result<()> {
        let fitting = if memory.is_live() { Some(digest(&memory.embedded_text())) } else { None };
        let sql =
            "DELETE FROM vectors WHERE project = ?1 AND memory = ?2 AND text_digest IS NOT ?3";
        self.run(sql, (project_key, memory.id, fitting))
    }

    /// Stores `new` as the next revision of `old`.
    pub(in crate::memory) fn revise(&self, old: &Memory, new: Memory) -> Result<MemoryId> {
        self.put(&revised(old, new, self.now()))
    }
}

/// The words that say what a memory is about.
pub fn heading(memory: &Memory) -> String {
    let topic = if memory.kind == MemoryKind::Summary { None } else { memory.topic_key.as_deref() };
    let files = memory.anchor.files.iter().filter(|file| !memory.content.contains(*file));
    let files: String = files.flat_map(|file| [" ", file]).collect();
    format!("{} {} {}{files}", memory.title, memory.tags.join(" "), topic.unwrap_or_default())
}

/// No file has this path, so a memory is not taken to cite the folder that it was saved in.
pub fn folder_entry(folder: &str) -> String {
    format!("{folder}/.")
}
