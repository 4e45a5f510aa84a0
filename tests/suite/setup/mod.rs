//! `setup`, `plugin` and `agents`.

mod basics;
mod command;
mod conformance;
mod evidence;
#[cfg(debug_assertions)]
mod faults;
mod go_mnemo;
mod interactive;
mod keeping;
mod lived_in;
mod lost_record;
mod moves;
mod obstacles;
mod other_formats;
mod picker;
mod places;
mod plugins;
mod project_scope;
#[cfg(debug_assertions)]
mod systems;
mod user_specs;
mod users_choices;

use crate::support::sandbox::Sandbox;

impl Sandbox {
    /// The ids of the built-in agents.
    pub fn agent_ids(&self) -> Vec<String> {
        let agents = self.mnemo("agents --json").ok().json();
        agents
            .as_array()
            .unwrap()
            .iter()
            .map(|agent| agent["id"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn spec(&self, id: &str) -> serde_json::Value {
        self.mnemo("agents show --json").arg(id).ok().json()["spec"].take()
    }

    pub fn lose_record(&self) {
        std::fs::remove_file(self.data_dir().join("installs.json")).unwrap();
    }

    /// Asserts that the sandbox is as it was, and names the first path that is not.
    #[track_caller]
    pub fn assert_tree(&self, expected: &std::collections::BTreeMap<String, String>) {
        let actual = self.tree();
        for path in actual.keys().chain(expected.keys()) {
            assert_eq!(actual.get(path), expected.get(path), "{path}");
        }
    }
}
