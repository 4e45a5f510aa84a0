//! Forgetting what hooks hold of a session, and what they could still read in its transcript.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::pending_journal::PendingJournal;
use super::state_file::{self, StateFile, Waiting};
use super::transcript::{self, Bookmark, fingerprints};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::memory::{Marks, Session, SessionInfo};
use crate::project::ProjectId;

/// What a session said that the store may not have.
#[derive(Default)]
pub struct Unstored {
    /// How many turns waited for the store.
    pub turns: usize,
    /// Of those, and of all in its transcript.
    pub fingerprints: Vec<String>,
}

/// `agents` are those that the store knows the session from.
pub fn forget_unstored(
    env: &Env,
    project: &ProjectId,
    id: &str,
    agents: Vec<String>,
) -> Result<Unstored> {
    let mut unstored = Unstored::default();
    // Words may have been waiting when their project was merged into this one.
    for project in Marks::of(env, project)?.projects() {
        let waiting = Waiting::in_project(env, project);
        let waiting = waiting.iter().map(Waiting::session).filter(|session| session.id == id);
        let agents = agents.iter().map(String::as_str).chain(waiting.map(|session| session.agent));
        for agent in BTreeSet::from_iter(agents) {
            close(env, &Session { project, agent, id }, &mut unstored)?;
        }
    }
    Ok(unstored)
}

/// As `forget_unstored`, for the sessions that are stored and those that wait.
pub fn forget_all_unstored(env: &Env, project: &ProjectId, stored: &[SessionInfo]) -> Result<()> {
    let waiting = Waiting::in_project(env, project);
    let stored = stored.iter().map(|info| info.session(project));
    for session in stored.chain(waiting.iter().map(Waiting::session)) {
        // One without a file is closed by its mark.
        if state_file::path(env, &session).exists() {
            close(env, &session, &mut Unstored::default())?;
        }
    }
    Ok(())
}

fn close(env: &Env, session: &Session, unstored: &mut Unstored) -> Result<()> {
    let (mut file, mut state) = StateFile::open(env, session, Duration::from_secs(5))?;
    let mut said = std::mem::take(&mut state.capture.buffer);
    unstored.turns += said.iter().filter(|message| message.kind.role().is_some()).count();
    let path = state.capture.bookmark().map(|known| known.path.clone());
    if let Some(hooks) = Registry::load_one(env, session.agent).and_then(|spec| spec.hooks) {
        said.extend(transcript::whole(env, &hooks, path.as_deref(), u64::MAX));
    }
    let fingerprints = fingerprints(&said);
    Marks::of(env, session.project)?.add(session.id, &fingerprints)?;
    state.pending = PendingJournal::default();
    state.capture.close_past(path.as_deref().and_then(Bookmark::at_end));
    unstored.fingerprints.extend(fingerprints);
    file.save(&state)
}
