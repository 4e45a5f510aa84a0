//! The built-in specs with the user's on top. Specs are never read from a project.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::built_in::{BUILT_IN, BuiltIn};
use super::{AgentSpec, parse_file, validate};
use crate::base::env::Env;
use crate::base::fs;

#[derive(Default)]
pub struct Registry {
    /// In order of id.
    pub specs: Vec<AgentSpec>,
    /// The user's files that could not be used, each with its error.
    pub broken: Vec<(PathBuf, anyhow::Error)>,
}

impl Registry {
    pub fn load(env: &Env) -> Registry {
        let (mut registry, folder) = (Registry::default(), user_folder(env));
        let files = fs::list(&folder).unwrap_or_else(|error| {
            let error =
                anyhow::Error::new(error).context(format!("cannot read {}", env.show(&folder)));
            registry.broken.push((folder, error));
            Vec::new()
        });
        let names =
            files.iter().filter_map(|file| file.file_name()).map(|name| name.to_string_lossy());
        let user_ids = names.filter_map(|name| Some(name.strip_suffix(".toml")?.to_owned()));
        let built_in_ids = BUILT_IN.iter().map(|spec| spec.id.to_owned());
        let ids: BTreeSet<String> =
            user_ids.filter(|id| !id.starts_with('.')).chain(built_in_ids).collect();
        ids.iter().for_each(|id| registry.add(env, id));
        registry
    }

    pub fn has_user_specs(env: &Env) -> bool {
        user_folder(env).exists()
    }

    /// One spec by its exact id, without the cost of parsing the others.
    pub fn load_one(env: &Env, id: &str) -> Option<AgentSpec> {
        Registry::load_only(env, &[id.to_owned()]).specs.pop()
    }

    /// As `load_one`, for a caller that asks for the same spec again and again.
    pub fn load_once(env: &Env, id: &str) -> Option<Arc<AgentSpec>> {
        static LOADED: Mutex<BTreeMap<PathBuf, Option<Arc<AgentSpec>>>> =
            Mutex::new(BTreeMap::new());
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        loaded
            .entry(user_file(env, id))
            .or_insert_with(|| Registry::load_one(env, id).map(Arc::new))
            .clone()
    }

    /// As `load_one`, but of a built-in spec only the id, the name and `[hooks]` are filled in. It is
    /// boxed, since each copy on the stack would cost a hook page faults.
    pub fn load_dialect(env: Option<&Env>, id: &str) -> Option<Box<AgentSpec>> {
        match env.filter(|env| user_file(env, id).exists()) {
            Some(env) => Registry::load_one(env, id).map(Box::new),
            None => BuiltIn::find(id)?.dialect(),
        }
    }

    /// An agent's name, or its id if it has no spec. This costs far less than loading one.
    pub fn name_of(env: &Env, id: &str) -> String {
        #[derive(serde::Deserialize)]
        struct Named {
            name: String,
        }
        let name = match BuiltIn::find(id) {
            Some(spec) if !user_file(env, id).exists() => {
                serde_json::from_str(spec.dialect).ok().map(|Named { name }| name)
            }
            _ => Registry::load_one(env, id).map(|spec| spec.name),
        };
        name.unwrap_or_else(|| id.into())
    }

    pub fn load_only(env: &Env, ids: &[String]) -> Registry {
        let mut registry = Registry::default();
        let ids: BTreeSet<&String> = ids.iter().filter(|id| validate::is_id(id)).collect();
        ids.iter().for_each(|id| registry.add(env, id));
        registry
    }

    /// A broken file of the user's leaves the built-in spec of that name in force.
    fn add(&mut self, env: &Env, id: &str) {
        let path = user_file(env, id);
        if path.symlink_metadata().is_ok() {
            match parse_file(env, &path) {
                Ok(spec) => return self.specs.push(spec),
                Err(error) => self.broken.push((path, error)),
            }
        }
        self.specs.extend(BuiltIn::find(id).and_then(BuiltIn::spec));
    }

    pub fn get(&self, id: &str) -> Option<&AgentSpec> {
        self.specs.iter().find(|spec| spec.id == id)
    }

    /// By id or alias, in any letter case.
    pub fn named(&self, name: &str) -> Option<&AgentSpec> {
        let name = name.trim().to_lowercase();
        self.get(&name).or_else(|| self.specs.iter().find(|spec| spec.aliases.contains(&name)))
    }

    /// The id that a mistyped name most likely meant.
    pub fn suggest(&self, name: &str) -> Option<&str> {
        let name = name.to_lowercase();
        let likeness = |spec: &AgentSpec| {
            let names = spec.aliases.iter().chain([&spec.id]);
            names.map(|known| strsim::jaro_winkler(known, &name)).fold(0.0, f64::max)
        };
        let best = self.specs.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
        if likeness(best) > 0.8 { Some(&best.id) } else { None }
    }
}

fn user_folder(env: &Env) -> PathBuf {
    env.config_dir.join("agent-specs")
}

fn user_file(env: &Env, id: &str) -> PathBuf {
    user_folder(env).join(format!("{id}.toml"))
}
