//! The projects that the store knows. Each has a key; key 0 holds the personal memories.

use anyhow::{Result, ensure};
use serde::Serialize;

use super::Store;
use super::chores::Chore;
use crate::base::problem::Problem;
use crate::base::text::squeeze;
use crate::memory::Memory;
use crate::project::ProjectId;

pub const PERSONAL: i64 = 0;
/// The key of a project that has stored nothing yet.
const EMPTY: i64 = -1;

/// How many live memories a row of `projects` has, without the team's, which go by checkout.
const LOCAL: &str =
    "live - (SELECT count(*) FROM memories WHERE project = key AND kind = 'shared')";

#[derive(Clone, Debug, Serialize)]
pub struct ProjectInfo {
    pub id: ProjectId,
    pub name: String,
    /// Live ones, without the team's.
    pub memories: u32,
}

impl Store {
    /// By name.
    pub fn projects(&self) -> Result<Vec<ProjectInfo>> {
        let sql = &format!(
            "SELECT id, coalesce(name, id), {LOCAL} FROM projects WHERE key > 0 ORDER BY 2, 1"
        );
        let info = |(id, name, memories)| ProjectInfo { id, name, memories };
        Ok(self.read(|| self.rows(sql, []))?.into_iter().map(info).collect())
    }

    /// Gives a project its name, unless it has one.
    pub fn ensure_name(&self, project: &ProjectId, name: &str) -> Result<()> {
        let sql = "UPDATE projects SET name = nullif(?2, '') WHERE key = ?1 AND name IS NULL";
        self.write(|| self.run(sql, (self.ensure_project_key(Some(project))?, squeeze(name))))
    }

    pub fn rename(&self, project: &ProjectId, name: &str) -> Result<()> {
        let name = squeeze(name);
        ensure!(!name.is_empty(), Problem::new("the new name is empty", "give one"));
        let sql = "UPDATE projects SET name = ?2 WHERE key = ?1";
        self.write(|| self.run(sql, (self.ensure_project_key(Some(project))?, name)))
    }

    /// Erases a project's memories and history. `scrub` then clears their text from the files.
    pub(in crate::memory) fn delete_project(&self, project: &ProjectId) -> Result<()> {
        let project_key = self.project_key(Some(project))?;
        for id in self.values("SELECT id FROM memories WHERE project = ?1", [project_key])? {
            self.remove(id)?;
        }
        self.mark_all_sessions(project)?;
        self.delete_turns("s.project = ?1", [project_key])?;
        self.delete_project_rows(project_key)?;
        self.schedule(&[Chore::PurgeMemoryIndex, Chore::PurgeTurnIndex])?;
        self.schedule(&[Chore::Vacuum, Chore::EmptyLog])
    }

    /// Leaves nothing in any table, since the next project may get the same key.
    pub(in crate::memory) fn delete_project_rows(&self, project_key: i64) -> Result<()> {
        let sql = "SELECT t.name FROM sqlite_schema t, pragma_table_info(t.name) c
                   WHERE t.type = 'table' AND c.name = 'project' ORDER BY t.rowid DESC";
        for table in self.values::<String>(sql, [])? {
            self.run(&format!("DELETE FROM {table} WHERE project = ?1"), [project_key])?;
        }
        self.run("DELETE FROM projects WHERE key = ?1", [project_key])
    }

    /// How many live memories a project has, with the personal ones and without the team's.
    pub fn count(&self, project: Option<&ProjectId>) -> Result<usize> {
        let sql = &format!("SELECT sum({LOCAL}) FROM projects WHERE id IN (?1, '')");
        let count = self.read(|| self.value::<u32>(sql, [project]))?;
        Ok(count.unwrap_or(0) as usize)
    }

    pub(in crate::memory) fn project_key(&self, project: Option<&ProjectId>) -> Result<i64> {
        let Some(project) = project else { return Ok(PERSONAL) };
        let sql = "SELECT key FROM projects WHERE id = ?1 AND key > 0";
        Ok(self.value(sql, [project])?.unwrap_or(EMPTY))
    }

    pub(in crate::memory) fn ensure_project_key(&self, project: Option<&ProjectId>) -> Result<i64> {
        let project_key = self.project_key(project)?;
        if project_key != EMPTY {
            return Ok(project_key);
        }
        self.run("INSERT INTO projects (id) VALUES (?1)", [project])?;
        Ok(self.db.last_insert_rowid())
    }

    /// The key of a memory's project.
    pub(in crate::memory) fn key_of(&self, memory: &Memory) -> Result<i64> {
        self.project_key(memory.project.as_ref())
    }
}
