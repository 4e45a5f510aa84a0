//! What mnemo itself gives an agent, through its hooks or `mnemo serve`. A plan writes these files into
//! the data folder like any other, so a hook reads one small file and never a source.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::placing::{Origin, Piece, Surface};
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

#[derive(Default, Deserialize, Serialize)]
pub struct ScopedRule {
    /// Empty for a repository's instructions, which always apply or go by `folder`.
    pub paths: Vec<String>,
    pub text: String,
    /// The repository's file that it comes from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The subfolder that it is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// The agent reads it by itself when it is started in that folder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_read_from_within: bool,
    /// The same when it is started above that folder.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_read_from_above: bool,
}

/// Where a repository's program is read again before it runs.
#[derive(Default, Deserialize, Serialize)]
pub struct Source {
    /// The agent in whose files it stands. `None` for `addons.toml` and for a bundle.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bundle: Option<String>,
}

/// Where the original entry stands.
#[derive(Clone, Deserialize, Serialize)]
pub struct FollowedServer {
    pub agent: String,
    pub file: PathBuf,
    pub key: Vec<String>,
}

impl Source {
    pub fn of(origin: &Origin) -> Source {
        Source {
            agent: origin.agent().map(String::from),
            bundle: origin.bundle().map(String::from),
        }
    }
}

impl<'a> Served<'a> {
    pub fn load(env: &'a Env, agent: &str) -> Result<Served<'a>> {
        Served::read(env, file_of(env, agent, ""))
    }

    /// One table of the checkout that `env` has.
    pub fn of_checkout<T: DeserializeOwned>(
        env: &Env,
        agent: &str,
        table: &str,
    ) -> Result<BTreeMap<String, T>> {
        Served::read(env, file_of(env, agent, table))?.table(table)
    }

    /// A quick way to learn that no project need be looked for.
    pub fn any_checkout_has(env: &Env, agent: &str, table: &str) -> bool {
        env.data_dir.join(folder_of(agent, table)).exists()
    }

    fn read(env: &'a Env, file: String) -> Result<Served<'a>> {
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
        let file = env.data_dir.join(file_of(env, agent, key[0]));
        items.map(|item| Piece::new(file.clone(), Surface::Hooks, item)).into()
    }
}

/// A checkout has a file for each table, since its instructions can be long.
fn file_of(env: &Env, agent: &str, table: &str) -> String {
    match &env.checkout {
        Some(checkout) => format!("{}/{}.json", folder_of(agent, table), checkout.key()),
        None => format!("served/{agent}.json"),
    }
}

fn folder_of(agent: &str, table: &str) -> String {
    format!("served/{agent}.{table}")
}
