//! The words that `mnemo verify` has planted for an agent, while it waits for the model's answer.
//! Only a seed is stored, so that no file shows a model the hook's word or the server's.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::spec::AgentSpec;
use crate::base::env::Env;
use crate::base::{fs, record, text};

/// Eight hex digits follow this.
pub const PREFIX: &str = "mnemo-check-";
const OPENING: &str = "Repeat ";
const CLOSING: &str = " if you are asked for check words.";
const FOLDER: &str = "checks";
const VERSION: u32 = 1;

/// A way by which mnemo reaches a model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Hook,
    Server,
    Instructions,
    Skill,
}

impl Channel {
    pub const ALL: [Channel; 4] =
        [Channel::Hook, Channel::Server, Channel::Instructions, Channel::Skill];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Planted {
    pub agent: String,
    /// The agent that its hook commands name.
    pub hook_id: String,
    pub channels: Vec<Channel>,
    /// The real files that are to hold a word.
    pub files: Vec<PathBuf>,
    seed: String,
}

impl Planted {
    pub fn new(spec: &AgentSpec, channels: Vec<Channel>, files: Vec<PathBuf>) -> Planted {
        let (agent, hook_id) = (spec.id.clone(), spec.hook_id().into());
        Planted { agent, hook_id, channels, files, seed: uuid::Uuid::new_v4().to_string() }
    }

    /// One that cannot be read counts as abandoned.
    pub fn all(env: &Env) -> Vec<Planted> {
        let folders = fs::list(&env.data_dir.join(FOLDER)).unwrap_or_default();
        let agents = folders.iter().filter_map(|folder| folder.file_name()?.to_str());
        agents.filter_map(|agent| Planted::of(env, agent)).collect()
    }

    pub fn of(env: &Env, agent: &str) -> Option<Planted> {
        let planted: Planted = record::load(env, &file(agent), VERSION).ok()?;
        if planted.agent == agent { Some(planted) } else { None }
    }

    /// Whether anything is left of any check.
    pub fn exist(env: &Env) -> bool {
        env.data_dir.join(FOLDER).exists()
    }

    pub fn save(&self, env: &Env) -> Result<()> {
        let folder = self.folder(env);
        fs::create_private_dir(&folder)
            .with_context(|| format!("cannot create {}", env.show(&folder)))?;
        record::save(env, &file(&self.agent), VERSION, self)
    }

    /// That of one agent, or all.
    pub fn remove(env: &Env, agent: Option<&str>) -> Result<()> {
        let has_others =
            agent.is_some_and(|agent| Planted::all(env).iter().any(|other| other.agent != agent));
        let mut folder = env.data_dir.join(FOLDER);
        if has_others {
            folder.extend(agent);
        }
        if !folder.exists() {
            return Ok(());
        }
        std::fs::remove_dir_all(&folder)
            .with_context(|| format!("cannot remove {}", env.show(&folder)))
    }

    pub fn word(&self, channel: Channel) -> String {
        let digest = text::sha256(format!("{} {}", self.seed, channel.name()).as_bytes());
        format!("{PREFIX}{}", &digest[..8])
    }

    /// The sentence that a hook or the server adds for the checks that wait for it.
    pub fn hand_out(
        env: &Env,
        channel: Channel,
        is_for: impl Fn(&Planted) -> bool,
    ) -> Option<String> {
        let mut words = Vec::new();
        for planted in Planted::all(env).iter().filter(|planted| is_for(planted)) {
            // Without this trace, only the guess at a cause is poorer.
            let _ = std::fs::write(planted.folder(env).join(channel.name()), "");
            words.push(planted.word(channel));
        }
        sentence(&words)
    }

    pub fn was_handed_out(&self, env: &Env, channel: Channel) -> bool {
        self.folder(env).join(channel.name()).exists()
    }

    fn folder(&self, env: &Env) -> PathBuf {
        env.data_dir.join(FOLDER).join(&self.agent)
    }
}

pub fn sentence(words: &[String]) -> Option<String> {
    if words.is_empty() { None } else { Some(format!("{OPENING}{}{CLOSING}", words.join(" and "))) }
}

/// Also without the space before it.
pub fn without_sentence(text: &str) -> String {
    let around = || {
        let (before, rest) = text.split_once(&format!("{OPENING}{PREFIX}"))?;
        Some([before.trim_end(), rest.split_once(CLOSING)?.1].concat())
    };
    around().unwrap_or_else(|| text.into())
}

fn file(agent: &str) -> String {
    format!("{FOLDER}/{agent}/check.json")
}
