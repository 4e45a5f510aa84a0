//! What mnemo itself gives an agent, through its hooks or `mnemo serve`. A plan writes these files into
//! the data folder like any other, so a hook reads one small file and never a source.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::placing::{Piece, Surface};
use crate::agent::spec::Object;
use crate::base::env::Env;
use crate::base::record;
use crate::edit::Item;

const VERSION: u32 = 1;
/// In place of an agent's id, for what is the same in all of them.
pub const ALL_AGENTS: &str = "all";

/// Its tables, each by the name of the part.
pub struct Served<'a> {
    env: &'a Env,
    file: String,
    tables: Object,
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

impl<'a> Served<'a> {
    pub fn load(env: &'a Env, agent: &str) -> Result<Served<'a>> {
        let file = file_of(agent);
        Ok(Served { env, tables: record::load(env, &file, VERSION)?, file })
    }

    pub fn table<T: DeserializeOwned>(&self, name: &str) -> Result<BTreeMap<String, T>> {
        let table = self.tables.get(name).map_or(Ok(BTreeMap::new()), Deserialize::deserialize);
        table.with_context(|| record::damaged(self.env, &self.file))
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
