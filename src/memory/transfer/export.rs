//! The export format: JSON Lines. A header, the personal memories, then a line for each
//! project and its memories, oldest first.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::problem::Problem;
use crate::memory::{Bundle, Filter, IMPORT_LIMIT, Memory, MemoryKind, ProjectInfo, Source, Store};
use crate::project::{Fingerprint, ProjectId};

const FORMAT: u32 = 2;

#[derive(Deserialize)]
struct Header {
    mnemo_export: u32,
    /// Only in format 1.
    #[serde(default)]
    fingerprints: BTreeMap<ProjectId, Fingerprint>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct ProjectLine {
    project: ProjectId,
    name: String,
    #[serde(default, skip_serializing_if = "Fingerprint::is_empty")]
    fingerprint: Fingerprint,
}

/// How much an export holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// Personal memories too, and the text of those that are no longer live.
    Full,
    /// Of what is forgotten or superseded, only that it is.
    OneProject,
}

impl Store {
    /// These projects' memories, and how many of them have their text. A filter passes only live ones.
    pub fn export(
        &self,
        projects: &[ProjectInfo],
        extent: Extent,
        filter: &Filter,
        fingerprint: impl Fn(&ProjectId) -> Fingerprint,
    ) -> Result<(Vec<u8>, usize)> {
        let mut groups: Vec<_> = projects.iter().map(Some).collect();
        if extent == Extent::Full {
            groups.push(None); // Personal memories.
        }
        groups.sort_by_key(|project| project.map(|project| &project.id));
        let (mut bytes, mut count, test) = (Vec::new(), 0, filter.test());
        add_line(&mut bytes, &serde_json::json!({ "mnemo_export": FORMAT }))?;
        self.read(|| {
            for project in groups {
                let project_key = self.project_key(project.map(|project| &project.id))?;
                let mut memories =
                    self.select("m.project = ?1 AND kind != 'shared'", [project_key])?;
                // What teammates wrote is no more ours to export once its file has gone.
                memories.retain(|memory| memory.is_live() || memory.origin.source != Source::File);
                if *filter != Filter::default() {
                    memories.retain(|memory| memory.is_live() && test(memory));
                }
                memories.sort_by_key(|memory| (memory.created_at, memory.id));
                if let Some(ProjectInfo { id, name, .. }) = project
                    && !memories.is_empty()
                {
                    let (project, name, fingerprint) = (id.clone(), name.clone(), fingerprint(id));
                    add_line(&mut bytes, &ProjectLine { project, name, fingerprint })?;
                }
                for mut memory in memories {
                    if let Some(successor) = self.successor(&memory)?
                        && successor.kind == MemoryKind::Shared
                        && let Some(tie) = self.tie(successor.id)?
                    {
                        memory.superseded_by = Some(tie.file_uid());
                    }
                    if extent == Extent::OneProject && !memory.is_live() {
                        memory = without_text(memory);
                    }
                    add_line(&mut bytes, &memory)?;
                    count += usize::from(memory.has_text());
                }
            }
            Ok(())
        })?;
        let cause = "this export would be over 1 GB, which is too large to import";
        let hint = "export one project at a time, or use `mnemo backup`";
        ensure!(bytes.len() as u64 <= IMPORT_LIMIT, Problem::new(cause, hint));
        Ok((bytes, count))
    }
}

fn without_text(memory: Memory) -> Memory {
    let (title, content, tags, topic_key, anchor) = Default::default();
    Memory { title, content, category: "note".into(), tags, topic_key, anchor, ..memory }
}

fn add_line(bytes: &mut Vec<u8>, line: &impl Serialize) -> Result<()> {
    serde_json::to_writer(&mut *bytes, line)?;
    bytes.push(b'\n');
    Ok(())
}

/// `None` unless the bytes start with our header.
pub fn parse(bytes: &[u8]) -> Option<Result<Bundle>> {
    let lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).zip(1..);
    let mut lines = lines.filter(|(line, _)| !line.is_empty()).peekable();
    serde_json::from_slice::<Header>(lines.peek()?.0).ok()?;
    let mut bundle = Bundle::default();
    let read = lines.try_for_each(|(line, number)| {
        read_line(line, &mut bundle).with_context(|| format!("line {number}"))
    });
    Some(read.map(|()| bundle))
}

fn read_line(line: &[u8], bundle: &mut Bundle) -> Result<()> {
    let cause = "git left a conflict here";
    let hint = "delete only the lines that mark it, and both sides are merged";
    ensure!(!line.starts_with(b"<<<<<<<"), Problem::new(cause, hint));
    if let Ok(ProjectLine { project, name, fingerprint }) = serde_json::from_slice(line) {
        if !fingerprint.is_empty() {
            bundle.fingerprints.insert(project.clone(), fingerprint);
        }
        bundle.names.push((project, name));
        return Ok(());
    }
    let value: Value =
        serde_json::from_slice(line).ok().context(Problem::new("it is not JSON", "mend it"))?;
    // Exports that were joined have a header each.
    if let Ok(header) = Header::deserialize(&value) {
        let cause = "a newer mnemo wrote it";
        ensure!(header.mnemo_export <= FORMAT, Problem::new(cause, "upgrade this one"));
        bundle.fingerprints.extend(header.fingerprints);
        return Ok(());
    }
    // Left out, it would pass for null, which means every project.
    ensure!(value.get("project").is_some(), Problem::new("missing field `project`", "mend it"));
    let memory = serde_json::from_value(value);
    bundle.add(memory.map_err(|error| Problem::new(error.to_string(), "mend it"))?)
}
