//! What mnemo itself gives an agent, through its hooks or `mnemo serve`. A plan writes these files into
//! the data folder like any other, so a hook reads one small file and never a source.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::placing::{Piece, Surface};
use crate::base::env::Env;
use crate::base::record;
use crate::edit::Item;

const VERSION: u32 = 1;
/// In place of an agent's id, for what is the same in all of them.
pub const ALL_AGENTS: &str = "all";

/// Each table is by the name of the part.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Served {
    pub rules: BTreeMap<String, ScopedRule>,
    pub servers: BTreeMap<String, FollowedServer>,
}

#[derive(Deserialize, Serialize)]
pub struct ScopedRule {
    pub paths: Vec<String>,
    pub text: String,
}

/// Where the original entry stands.
#[derive(Clone, Deserialize, Serialize)]
pub struct FollowedServer {
    pub agent: String,
    pub file: PathBuf,
    pub key: Vec<String>,
}

impl Served {
    pub fn load(env: &Env, agent: &str) -> anyhow::Result<Served> {
        record::load(env, &file_of(agent), VERSION)
    }

    /// What puts one entry into one of the tables.
    pub fn pieces(env: &Env, agent: &str, key: [&str; 2], entry: &impl Serialize) -> Vec<Piece> {
        let (path, fields) =
            (key.map(String::from).into(), json!(entry).as_object().cloned().unwrap_or_default());
        let items = [
            Item::Setting { path: vec!["version".into()], value: VERSION.into() },
            Item::Entry { path, fields, defaults: Default::default(), yields: false },
        ];
        items.map(|item| Piece::new(env.data_dir.join(file_of(agent)), Surface::Hooks, item)).into()
    }
}

fn file_of(agent: &str) -> String {
    format!("served/{agent}.json")
}
