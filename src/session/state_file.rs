//! The file that holds a conversation between events. It is small, so that a prompt needs no write to
//! the store.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::capture::Capture;
use super::conversation::Conversation;
use super::files;
use super::version_1::Version1;
use crate::base::env::{DAY, Env};
use crate::base::fs::{self, Lock};
use crate::base::problem::Problem;
use crate::base::{redact, text};
use crate::memory::{Marks, Session, Time};
use crate::project::ProjectId;

/// It is named for the first version, and holds all.
const FOLDER: &str = "sessions-v1";
const VERSION: u64 = 3;
const WAITING: &str = "waiting";
const LOCKS: &str = "locks";
const STATE_LIMIT: u64 = 32 * fs::MB;

#[derive(Serialize, Deserialize)]
struct Stored<State> {
    version: u64,
    #[serde(flatten)]
    state: State,
}

/// A conversation's file, which no other hook can use meanwhile.
pub struct StateFile<'a> {
    file: File,
    _lock: Option<File>,
    shown: String,
    written: Vec<u8>,
    /// While words wait, a file here tells other conversations' hooks whose they are.
    flag: PathBuf,
    owner: Waiting,
    /// These outlast the file.
    marks: Marks<'a>,
}

/// A conversation whose words have not reached the store.
#[derive(Serialize, Deserialize)]
pub struct Waiting {
    project: ProjectId,
    agent: String,
    id: String,
}

impl Waiting {
    pub fn session(&self) -> Session<'_> {
        Session { project: &self.project, agent: &self.agent, id: &self.id }
    }

    /// Its file as it is now. This takes no lock, so that no hook can hold a reader up.
    pub fn peek(&self, env: &Env) -> Option<Conversation> {
        peek(&path(env, &self.session()))
    }

    /// Whether only a newer mnemo can store its words.
    pub fn is_later(&self, env: &Env) -> bool {
        is_later_file(&path(env, &self.session()))
    }

    /// What cannot be read now stays flagged for the next event.
    pub fn in_project(env: &Env, project: &ProjectId) -> Vec<Waiting> {
        let read = |flag: &PathBuf| serde_json::from_slice(&fs::read(flag, fs::MB).ok()??).ok();
        let flags = fs::list(&files::path(env, WAITING)).unwrap_or_default();
        flags.iter().filter_map(read).filter(|flag: &Waiting| flag.project == *project).collect()
    }
}

impl<'a> StateFile<'a> {
    /// A damaged file counts as a new conversation. That of a later version is left as it is.
    pub fn open(
        env: &'a Env,
        session: &Session,
        timeout: Duration,
    ) -> Result<(StateFile<'a>, Conversation)> {
        let Session { project, agent, id } = *session;
        let name = file_name(session);
        let path = files::path(env, FOLDER).join(&name);
        let open = || {
            let (file, mut written) = (files::open_to_edit(&path)?, Vec::new());
            // On Windows a lock shuts readers out too, so there it is on a file of its own.
            let apart = || files::open_to_edit(&files::path(env, LOCKS).join(&name));
            let lock = if cfg!(windows) { Some(apart()?) } else { None };
            Lock::hold(lock.as_ref().unwrap_or(&file), timeout)?;
            (&file).take(STATE_LIMIT).read_to_end(&mut written)?;
            std::io::Result::Ok((file, lock, written))
        };
        let shown = env.show(&path);
        let (file, _lock, written) = open().with_context(|| unusable(&shown))?;
        let (state, marks) = (parse(&written), Marks::of(env, project)?);
        ensure!(
            state.is_some() || !is_later(&written),
            Problem::new(format!("{shown} was written by a newer mnemo"), "upgrade this one")
        );
        let anew =
            || Conversation { capture: Capture::anew(&marks, id), ..Conversation::default() };
        let state = state.unwrap_or_else(anew);
        let owner = Waiting { project: project.clone(), agent: agent.into(), id: id.into() };
        let flag = files::path(env, WAITING).join(name);
        Ok((StateFile { file, _lock, shown, written, flag, owner, marks }, state))
    }

    pub fn save(&mut self, state: &Conversation) -> Result<()> {
        let bytes = serde_json::to_vec(&Stored { version: VERSION, state })?;
        if bytes != self.written {
            files::overwrite(&self.file, &bytes).with_context(|| unusable(&self.shown))?;
            self.written = bytes;
        }
        if state.capture.has_private_past && !self.marks.has_private(&self.owner.id) {
            self.marks.add_private(&self.owner.id)?;
        }
        if !state.is_waiting() {
            // Mostly there is none, and one that stays does no harm.
            let _ = std::fs::remove_file(&self.flag);
            return Ok(());
        }
        let owner = serde_json::to_vec(&self.owner)?;
        files::open_to_edit(&self.flag)
            .and_then(|flag| files::overwrite(&flag, &owner))
            .with_context(|| unusable(&self.shown))
    }
}

pub fn path(env: &Env, session: &Session) -> PathBuf {
    files::path(env, FOLDER).join(file_name(session))
}

pub fn peek(path: &Path) -> Option<Conversation> {
    let read = || parse(&fs::read(path, STATE_LIMIT).ok()??);
    // The first try may have met a write.
    read().or_else(read)
}

fn file_name(Session { project, agent, id }: &Session) -> String {
    text::sha256(format!("{project} {agent} {id}").as_bytes()) + ".json"
}

fn parse(bytes: &[u8]) -> Option<Conversation> {
    if let Ok(Stored { version: VERSION, state }) = serde_json::from_slice(bytes) {
        return Some(state);
    }
    if is_later(bytes) {
        return None;
    }
    let version_1 = |_| serde_json::from_slice::<Version1>(bytes).map(Conversation::from);
    let mut state = serde_json::from_slice(bytes).or_else(version_1).ok()?;
    // Earlier versions knew fewer shapes of secrets.
    for message in &mut state.capture.buffer {
        message.text = redact::text(&message.text);
    }
    Some(state)
}

/// Whether a newer mnemo wrote it. Versions 1 and 2 do not name themselves.
fn is_later(bytes: &[u8]) -> bool {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    serde_json::from_slice(bytes).is_ok_and(|header: Header| header.version > VERSION)
}

fn is_later_file(path: &Path) -> bool {
    matches!(fs::read(path, STATE_LIMIT), Ok(Some(bytes)) if is_later(&bytes))
}

fn unusable(shown: &str) -> Problem {
    Problem::new(format!("cannot use {shown}"), "run `mnemo doctor`")
}

/// Deletes the state of conversations that have been quiet for this long, but for a later version's.
pub fn expire(env: &Env, days: usize) {
    let cutoff = env.now() - DAY * days as i64;
    // What cannot be listed or deleted is tried again tomorrow.
    let folders = [FOLDER, WAITING, LOCKS].map(|name| fs::list(&files::path(env, name)));
    for path in folders.into_iter().flatten().flatten() {
        let state = files::path(env, FOLDER).join(path.file_name().unwrap_or_default());
        if Time::of_file(&path).0 < cutoff && !is_later_file(&state) {
            let _ = std::fs::remove_file(path);
        }
    }
}
