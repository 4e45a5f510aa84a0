//! The export format: JSON Lines. A header, the personal memories, then each project's name and
//! its memories, oldest first.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::problem::Problem;
use crate::memory::{Bundle, Filter, IMPORT_LIMIT, Memory, MemoryKind, ProjectInfo, Source, Store};
use crate::project::{Fingerprint, ProjectId};

/// By project id.
pub type Fingerprints = BTreeMap<ProjectId, Fingerprint>;

const FORMAT: u32 = 1;

/// The first release reads past a new field here, but not on the other lines.
#[derive(Serialize, Deserialize)]
struct Header {
    mnemo_export: u32,
    #[serde(default, skip_serializing_if = "Fingerprints::is_empty")]
    fingerprints: Fingerprints,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Name {
    project: ProjectId,
    name: String,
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
        let personal = (extent == Extent::Full).then_some(None);
        let mut groups: Vec<_> = projects.iter().map(Some).chain(personal).collect();
        groups.sort_by_key(|project| project.map(|project| &project.id));
        let (mut bytes, mut count) = (Vec::new(), 0);
        let (mut fingerprints, test) = (Fingerprints::new(), filter.test());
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
                    add_line(&mut bytes, &Name { project: id.clone(), name: name.clone() })?;
                    fingerprints.insert(id.clone(), fingerprint(id));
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
        fingerprints.retain(|_, fingerprint| !fingerprint.is_empty());
        let mut header = Vec::new();
        add_line(&mut header, &Header { mnemo_export: FORMAT, fingerprints })?;
        bytes.splice(..0, header);
        ensure!(
            bytes.len() as u64 <= IMPORT_LIMIT,
            Problem::new(
                "this export would be over 1 GB, which is too large to import",
                "export one project at a time, or use `mnemo backup`"
            )
        );
        Ok((bytes, count))
    }
}

fn without_text(memory: Memory) -> Memory {
    Memory {
        title: String::new(),
        content: String::new(),
        category: "note".into(),
        tags: Vec::new(),
        topic_key: None,
        anchor: Default::default(),
        ..memory
    }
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
    ensure!(
        !line.starts_with(b"<<<<<<<"),
        Problem::new(
            "git left a conflict here",
            "delete only the lines that mark it, and both sides are merged"
        )
    );
    if let Ok(Name { project, name }) = serde_json::from_slice(line) {
        bundle.names.push((project, name));
        return Ok(());
    }
    let value: Value =
        serde_json::from_slice(line).ok().context(Problem::new("it is not JSON", "mend it"))?;
    // Exports that were joined have a header each.
    if let Ok(header) = Header::deserialize(&value) {
        ensure!(
            header.mnemo_export <= FORMAT,
            Problem::new("a newer mnemo wrote it", "upgrade this one")
        );
        bundle.fingerprints.extend(header.fingerprints);
        return Ok(());
    }
    // Left out, it would pass for null, which means every project.
    ensure!(value.get("project").is_some(), Problem::new("missing field `project`", "mend it"));
    bundle.add(
        serde_json::from_value(value)
            .map_err(|error| Problem::new(error.to_string(), "mend it"))?,
    )
}
