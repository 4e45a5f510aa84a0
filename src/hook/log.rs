//! A line for each handled event, with none of the conversation in it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};

use crate::base::env::Env;
use crate::base::fs;
use crate::base::problem::Problem;
use crate::base::text::one_line;
use crate::memory::Time;
use crate::session::files;

const FILE: &str = "log.jsonl";
const OLDER_FILE: &str = "log.old.jsonl";
const LOG_LIMIT: u64 = 256 * 1024;
const BAD_PAYLOAD: &str = "last-bad-payload.txt";
const BAD_PAYLOAD_LIMIT: usize = 4096;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LogEntry {
    pub time: Time,
    pub agent: String,
    pub event: String,
    /// Set for a hook of the user's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub addon: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub timed_out: bool,
}

/// Tells a person who set `MNEMO_DEBUG`. No one else may see a hook write to stderr.
pub fn debug(line: &str) {
    if std::env::var("MNEMO_DEBUG").is_ok_and(|value| !matches!(&*value, "" | "0")) {
        // There is nowhere left to report this failing.
        let _ = writeln!(io::stderr(), "mnemo: {}", one_line(line));
    }
}

/// An entry that waits for its event to end.
pub struct Log {
    path: PathBuf,
    pub entry: LogEntry,
}

impl Log {
    /// `addon` names a hook of the user's.
    pub fn new(env: &Env, agent: &str, event: String, addon: Option<String>) -> Log {
        let (time, agent) = (Time(env.now()), agent.into());
        let entry = LogEntry { time, agent, event, addon, error: None, timed_out: false };
        Log { path: files::path(env, FILE), entry }
    }

    pub fn write(mut self, error: Option<String>) {
        self.entry.error = error;
        // There is nowhere left to report this failing.
        let _ = self.append();
    }

    fn append(&self) -> io::Result<()> {
        if self.path.metadata().is_ok_and(|metadata| metadata.len() >= LOG_LIMIT) {
            std::fs::rename(&self.path, self.path.with_file_name(OLDER_FILE))?;
        }
        let line = serde_json::to_string(&self.entry)? + "\n";
        files::open(&self.path, File::options().append(true))?.write_all(line.as_bytes())
    }
}

/// Keeps the shape of a payload that cannot be parsed, and returns the error to log. No one can tell
/// where its words were said or whether they may be kept, so they are masked.
pub fn keep_payload(env: &Env, input: &[u8], cause: &Error) -> Error {
    let shape = masked(input.get(..BAD_PAYLOAD_LIMIT).unwrap_or(input));
    let path = files::path(env, BAD_PAYLOAD);
    let kept = files::open_to_edit(&path).and_then(|file| files::overwrite(&file, &shape));
    let hint = kept.map_or(String::new(), |()| format!("see its shape in {}", env.show(&path)));
    Problem::new(format!("cannot read the payload: {cause}"), hint).into()
}

fn masked(input: &[u8]) -> Vec<u8> {
    let is_syntax = |byte: u8| br#"{}[]:,"\"#.contains(&byte) || byte.is_ascii_whitespace();
    input.iter().map(|&byte| if is_syntax(byte) { byte } else { b'x' }).collect()
}

/// What the log remembers.
#[derive(Debug, Default)]
pub struct Activity {
    /// The last event of each agent, by its id.
    pub last_fired: BTreeMap<String, LogEntry>,
    pub last_error: Option<LogEntry>,
    /// The last failure of each hook of the user's, by its name.
    pub addons: BTreeMap<String, LogEntry>,
    /// Oldest first.
    pub timeouts: Vec<LogEntry>,
}

impl Activity {
    /// A line that is torn is passed over.
    pub fn load(env: &Env) -> Result<Activity> {
        let mut activity = Activity::default();
        for path in [OLDER_FILE, FILE].map(|name| files::path(env, name)) {
            let bytes = fs::read(&path, fs::MB)
                .with_context(|| format!("cannot read {}", env.show(&path)))?;
            let lines = bytes.iter().flat_map(|bytes| bytes.split(|&byte| byte == b'\n'));
            for entry in lines.flat_map(serde_json::from_slice::<LogEntry>) {
                if let Some(name) = entry.addon.clone() {
                    if entry.error.is_some() {
                        activity.addons.insert(name, entry);
                    }
                    continue;
                }
                if entry.timed_out {
                    activity.timeouts.push(entry.clone());
                }
                if entry.error.is_some() {
                    activity.last_error = Some(entry.clone());
                }
                activity.last_fired.insert(entry.agent.clone(), entry);
            }
        }
        Ok(activity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::env::Os;

    #[test]
    fn the_log_is_capped_and_remembers_across_one_rotation() {
        let home = tempfile::tempdir().unwrap();
        let env = Env::bare(Os::Linux, home.path());
        let long = "x".repeat(LOG_LIMIT as usize);
        Log::new(&env, "forgotten", "stop".into(), None).write(Some(long.clone()));
        Log::new(&env, "a", "prompt".into(), None).write(None);
        Log::new(&env, "a", "stop".into(), None).write(Some(long));
        Log::new(&env, "b", "prompt".into(), None).write(None);

        let activity = Activity::load(&env).unwrap();
        let last = activity.last_fired.values().map(|entry| (&*entry.agent, &*entry.event));
        assert_eq!(last.collect::<Vec<_>>(), [("a", "stop"), ("b", "prompt")]);
        assert_eq!(activity.last_error.unwrap().agent, "a");
    }
}
