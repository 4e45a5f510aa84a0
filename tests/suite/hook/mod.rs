//! `mnemo hook`, fed each agent's events. In `samples/`, those of Claude Code, Codex, Copilot and
//! Gemini were captured, those of OpenCode and Pi are our shims', and the rest follow the agents' docs.
//! The after-tool events are put together from the tools' names and arguments.

mod capture;
mod cited;
mod context;
mod corrections;
mod failures;
mod forks;
mod fuzz;
mod guests;
mod handover;
mod idle;
mod model_calls;
mod off_the_record;
mod page;
mod reminders;
mod sessions;
mod trouble;
mod upgrade;
mod whereabouts;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::sandbox::{Run, Sandbox};

const AGENTS: [&str; 28] = [
    "amp",
    "antigravity",
    "auggie",
    "claudecode",
    "codex",
    "commandcode",
    "copilot",
    "cursor",
    "dcode",
    "devin",
    "droid",
    "gemini",
    "goose",
    "grok",
    "hermes",
    "kilo",
    "kimi",
    "kiro",
    "mastracode",
    "omp",
    "opencode",
    "openhands",
    "pi",
    "qoder",
    "qwen",
    "vibe",
    "vscode",
    "windsurf",
];
/// No reply at a start or a prompt reaches their model.
const WITHOUT_A_BLOCK: [&str; 5] = ["goose", "grok", "mastracode", "vibe", "windsurf"];
/// Only the reply at their start does.
const ONLY_AT_THE_START: [&str; 2] = ["auggie", "commandcode"];
const MEMORY: &str = "Staging listens on port 7341";
const BLOCK_END: &str = "</mnemo-memory>";
const REMINDER: &str = "This is a good moment";
const LOG: &str = ".local/share/mnemo/hooks/log.jsonl";
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/suite/hook/samples");

fn sample(name: &str) -> String {
    std::fs::read_to_string(Path::new(SAMPLES).join(name)).unwrap()
}

/// One conversation with one agent, in a marked project.
struct Chat {
    sandbox: Sandbox,
    agent: &'static str,
    folder: PathBuf,
    session: String,
    vars: Vec<(&'static str, String)>,
}

impl Chat {
    fn new(agent: &'static str) -> Chat {
        let sandbox = Sandbox::new();
        let folder = sandbox.project("app").join("src");
        std::fs::create_dir(&folder).unwrap();
        Chat { sandbox, agent, folder, session: "first".into(), vars: Vec::new() }
    }

    fn with_memory(agent: &'static str) -> Chat {
        let chat = Chat::new(agent);
        chat.save("Staging", MEMORY);
        chat
    }

    fn with(mut self, name: &'static str, value: impl ToString) -> Chat {
        self.vars.push((name, value.to_string()));
        self
    }

    fn mnemo(&self, args: &str) -> Run<'_> {
        let run = self.sandbox.mnemo(args).at("app");
        self.vars.iter().fold(run, |run, (name, value)| run.env(name, value))
    }

    fn save(&self, title: &str, content: &str) {
        self.mnemo("save").arg(title).arg(content).ok();
    }

    fn samples(&self) -> Value {
        serde_json::from_str(&sample(&format!("{}.json", self.agent))).unwrap()
    }

    fn events(&self) -> Vec<String> {
        self.samples().as_object().unwrap().keys().cloned().collect()
    }

    fn has(&self, event: &str) -> bool {
        self.samples().get(event).is_some()
    }

    /// `event` is a moment, and perhaps a word for one of its cases.
    fn payload(&self, event: &str, prompt: &str, reply: &str) -> String {
        let values = [
            ("session", json!(self.session)),
            ("folder", json!(self.folder)),
            ("file", json!(self.folder.join("pay.rs"))),
            ("home", json!(self.sandbox.home)),
            ("prompt", json!(prompt)),
            ("reply", json!(reply)),
        ];
        values.iter().fold(
            self.samples().get(event).unwrap().to_string(),
            |payload, (name, value)| {
                payload.replace(&format!("\"{{{name}}}\""), &value.to_string())
            },
        )
    }

    /// Runs where the agent runs its hooks, with the variables that it sets.
    fn hook(&self, args: &str) -> Run<'_> {
        let run = self.mnemo(&format!("hook {args}"));
        match self.agent {
            "goose" | "windsurf" => run.at(&self.folder),
            "devin" => run.at("").env("DEVIN_PROJECT_DIR", &self.folder),
            "copilot" => run.at("").env("COPILOT_PROJECT_DIR", &self.folder),
            _ => run.at(""),
        }
    }

    #[track_caller]
    fn send_raw(&self, event: &str, payload: impl AsRef<[u8]>) -> String {
        let moment = event.split(' ').next().unwrap();
        quietly(self.hook(&format!("{} {moment}", self.agent)).stdin(payload))
    }

    #[track_caller]
    fn send_with(&self, event: &str, prompt: &str, reply: &str) -> String {
        self.send_raw(event, self.payload(event, prompt, reply))
    }

    #[track_caller]
    fn send(&self, event: &str) -> String {
        self.send_with(event, "Hello.", "Done.")
    }

    /// All that is printed for those of these events that the agent has.
    fn play(&self, events: &[&str], prompt: &str, reply: &str) -> String {
        let events = events.iter().filter(|event| self.has(event));
        events.map(|event| self.send_with(event, prompt, reply)).collect()
    }

    fn turn(&self, prompt: &str, reply: &str) -> String {
        self.play(&["prompt", "response", "stop"], prompt, reply)
    }

    fn begin(&self) -> String {
        self.play(&["session-start", "prompt"], "Hello.", "")
    }

    fn idle(&self) -> &'static str {
        if ["antigravity", "cursor"].contains(&self.agent) { "{}\n" } else { "" }
    }

    fn contents(&self, args: &str) -> Vec<String> {
        let found = self.mnemo(&format!("{args} --json --limit 100")).ok().json();
        let found = found.as_array().unwrap().iter();
        let mut contents: Vec<String> =
            found.map(|it| it["content"].as_str().unwrap().into()).collect();
        contents.sort();
        contents
    }

    fn store(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(self.sandbox.data_dir().join("memory.db")).unwrap()
    }

    /// The archive, in the order it was written.
    fn history(&self) -> Vec<String> {
        let store = self.store();
        let mut query =
            store.prepare("SELECT role || ': ' || content FROM turns ORDER BY id").unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    fn log(&self) -> Vec<Value> {
        self.sandbox.read(LOG).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    fn last_error(&self) -> String {
        self.log().last().unwrap()["error"].as_str().unwrap().into()
    }

    /// Whether any file in the data folder holds this text.
    fn keeps(&self, text: &str) -> bool {
        let tree = self.sandbox.whole_tree();
        tree.iter().any(|(path, content)| path.contains("share/mnemo") && content.contains(text))
    }
}

/// Stdout, given what must hold for every hook: exit 0, nothing on stderr, and JSON in one line.
#[track_caller]
fn quietly(run: Run) -> String {
    let output = run.ok();
    assert_eq!(output.stderr, "");
    assert!(
        !output.stdout.starts_with('{') || output.stdout.lines().count() == 1,
        "{}",
        output.stdout
    );
    output.stdout
}

fn blocks(printed: &str) -> usize {
    printed.matches(BLOCK_END).count()
}

#[test]
fn every_event_of_every_spec_has_a_sample() {
    let sandbox = Sandbox::new();
    for agent in sandbox.agent_ids() {
        let spec = sandbox.spec(&agent);
        if spec["hooks"]["shared_as"].as_str().is_some_and(|id| id != agent) {
            continue;
        }
        assert_eq!(AGENTS.contains(&&*agent), spec["hooks"].is_object(), "{agent}");
        let Some(events) = spec["hooks"]["events"].as_object() else { continue };
        let samples: Value = serde_json::from_str(&sample(&format!("{agent}.json"))).unwrap();
        // Only add-ons use those before a tool, and their tests have the payloads.
        for event in events.values().filter(|event| !event["means"].to_string().contains("before-"))
        {
            assert!(samples.get(event["means"].as_str().unwrap()).is_some(), "{agent}: {event}");
        }
    }
}
