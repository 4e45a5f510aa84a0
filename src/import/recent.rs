//! What an agent's own transcripts show of its latest sessions in a project.

use std::time::SystemTime;

use super::transcripts::{self, FoundSession};
use super::{ProjectFolders, rows};
use crate::agent::payload::{self, Payload};
use crate::agent::spec::AgentSpec;
use crate::base::env::Env;
use crate::base::fs::{self, MB};
use crate::memory::Time;

/// Only so many are read, and of each only the start.
const MOST_SESSIONS: usize = 5;
const HEAD: u64 = 4 * MB;
/// What a session start gives has one of these. Some agents escape the `<`.
const SIGNS: [&str; 3] = ["mnemo-note", "</mnemo-memory", "&lt;/mnemo-memory"];

pub struct RecentSession {
    pub id: String,
    pub at: Time,
    /// `None` if the spec does not know where the agent records what a hook gave its model.
    pub holds_block: Option<bool>,
}

/// Newest first. A transcript that cannot be read shows nothing, and an import names it.
pub fn sessions(
    env: &Env,
    spec: &AgentSpec,
    folders: &ProjectFolders,
    since: SystemTime,
) -> Vec<RecentSession> {
    let mut found = transcripts::find(env, spec, folders, Time::of(since), &mut Vec::new());
    // A file's own date is finer than a second.
    found.retain(|session| session.at >= Time::of(since) && fs::modified(&session.path) > since);
    found.sort_by_key(|session| std::cmp::Reverse(session.at));
    let recent = |found: &FoundSession| RecentSession {
        id: found.session.id.clone(),
        at: found.at,
        holds_block: holds_block(env, found),
    };
    found.iter().take(MOST_SESSIONS).map(recent).collect()
}

fn holds_block(env: &Env, found: &FoundSession) -> Option<bool> {
    let format = found.spec.transcripts.as_ref()?;
    let injected = format.injected.as_ref()?;
    let (mut holds, mut bytes) = (false, 0);
    let visit = |line: &[u8]| {
        holds = payload::parse(line).is_ok_and(|row| {
            Payload::new(env, &row).passes(injected)
                && SIGNS.iter().any(|sign| row.to_string().contains(sign))
        });
        bytes += line.len() as u64;
        !holds && bytes < HEAD
    };
    rows::of_file(&found.path, format, visit).ok()?;
    Some(holds)
}
