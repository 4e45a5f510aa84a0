//! Bundles from git, for a person and for a repository.

mod fetching;
mod personal;
mod team;

use serde_json::Value;

use super::{GUARD, Repo, SKILL};
use crate::support::sandbox::Run;

const HOOKS: &str = r#"{"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [
  {"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/tools/guard.sh"}]}]}}"#;
const SERVERS: &str = r#"{
  "shelf": {"command": "sh", "args": ["${CLAUDE_PLUGIN_ROOT}/tools/server.sh"]},
  "tracker": {"type": "http", "url": "https://tracker.example.com/mcp"}
}"#;

/// A Claude Code plugin with one part of each kind.
const PLUGIN: [(&str, &str); 12] = [
    (".claude-plugin/plugin.json", r#"{"name": "house"}"#),
    ("skills/egret/SKILL.md", SKILL),
    ("skills/egret/notes.txt", "Nine.\n"),
    ("commands/ship.md", "Stow $ARGUMENTS.\n"),
    ("commands/README.md", "Our commands.\n"),
    ("commands/chart.md", "Read ${CLAUDE_PLUGIN_ROOT}/tools/guard.sh.\n"),
    ("agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews.\n---\nReview.\n"),
    ("rules/otter.md", "Greet the otter.\n"),
    ("hooks/hooks.json", HOOKS),
    (".mcp.json", SERVERS),
    ("tools/guard.sh", GUARD),
    ("tools/server.sh", "echo Nine jars.\n"),
];

impl Repo {
    /// With an empty `app`, and beside it the repository `house` with these files.
    fn beside_a_bundle(files: &[(&str, &str)]) -> Repo {
        let repo = Repo::with(&[]);
        repo.repo("house");
        repo.publish(files);
        repo
    }

    fn publish(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(file, text)| self.write(format!("house/{file}"), text));
        self.shell("house", "git add -A; commit more");
    }

    fn add_bundle(&self, options: &str) -> Run<'_> {
        self.run(format!("add bundle {options}").trim()).arg(self.path("house"))
    }

    /// The labels of all parts, in order.
    fn labels(&self) -> String {
        labels_in(&self.run("addons --json").ok().json()["addons"])
    }

    /// The labels of what waits for approval.
    fn waiting(&self) -> String {
        labels_in(&self.run("trust --json").ok().json()["parts"])
    }
}

/// A hook's name, which is made up, is left out.
fn labels_in(parts: &Value) -> String {
    let label = |part: &Value| match part["kind"].as_str().unwrap() {
        "hook" => "hook".into(),
        kind => format!("{kind}:{}", part["name"].as_str().unwrap()),
    };
    let mut labels = Vec::from_iter(parts.as_array().unwrap().iter().map(label));
    labels.sort();
    labels.join(" ")
}
