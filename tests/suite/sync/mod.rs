//! A repository's own setup: `sync`, `trust`, and the files that a team commits.

#[cfg(unix)]
mod bounds;
mod bundles;
mod consent;
mod foreign_hooks;
mod instructions;
mod keeping;
mod parts;
mod shared;

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::sandbox::{Output, Run, Sandbox};
use crate::support::scripts;

const SKILL: &str = "---\nname: egret\ndescription: Counts the egrets.\n---\nFrom the left.\n";
const SETTINGS: &str = r#"{
  "permissions": {"allow": ["Bash(ls *)"], "deny": ["Bash(git push *)", "Read(/secret/**)"]},
  "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "sh \"$CLAUDE_PROJECT_DIR\"/tools/guard.sh"}]}]}
}"#;
const SERVERS: &str = r#"{"mcpServers": {
  "shelf": {"command": "sh", "args": ["tools/server.sh", "top"], "env": {"DB_TOKEN": "${DB_TOKEN}"}},
  "tracker": {"type": "http", "url": "https://tracker.example.com/mcp"}
}}"#;
const GUARD: &str = "if grep -q forbidden; then echo 'The heron says no.' >&2; exit 2; fi\n";

/// One part of each kind.
const CLAUDE_CODES: [(&str, &str); 10] = [
    ("CLAUDE.md", "Greet the otter.\n"),
    (".claude/rules/sql.md", "---\npaths: ['**/*.sql']\n---\nName your columns.\n"),
    (".claude/skills/egret/SKILL.md", SKILL),
    (".claude/skills/egret/notes.txt", "Nine.\n"),
    (".claude/commands/ship.md", "Stow $ARGUMENTS.\n"),
    (
        ".claude/agents/reviewer.md",
        "---\nname: reviewer\ndescription: Use when: done\n---\nReview.\n",
    ),
    (".claude/settings.json", SETTINGS),
    (".mcp.json", SERVERS),
    ("tools/guard.sh", GUARD),
    ("tools/server.sh", "echo \"$1 $DB_TOKEN\"; cat tools/guard.sh\n"),
];

/// A scratch home with the repository `app`.
struct Repo(Sandbox);

impl std::ops::Deref for Repo {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.0
    }
}

impl Repo {
    fn with(files: &[(&str, &str)]) -> Repo {
        let repo = Repo(Sandbox::new());
        repo.repo("app");
        repo.commit(files);
        repo
    }

    /// With these agents set up, and opted in.
    fn synced(agents: &str, files: &[(&str, &str)]) -> Repo {
        let repo = Repo::with(files);
        repo.join(agents);
        repo
    }

    fn join(&self, agents: &str) -> Output {
        self.mnemo(&format!("setup {agents}")).ok();
        self.run(&format!("init --private {agents}")).ok()
    }

    fn commit(&self, files: &[(&str, &str)]) {
        files.iter().for_each(|(file, text)| self.write(format!("app/{file}"), text));
        self.shell("app", "git add -A; commit more");
    }

    fn run(&self, args: &str) -> Run<'_> {
        self.mnemo(args).at("app")
    }

    fn has(&self, file: &str) -> bool {
        self.path("app").join(file).exists()
    }

    fn status(&self) -> String {
        self.git("app", "status --porcelain --untracked-files=all")
    }

    /// The checkout's files, and git's own exclude list.
    fn files(&self) -> BTreeMap<String, String> {
        let mut files = self.tree();
        files.retain(|path, _| {
            path.starts_with("home/app/")
                && (!path.contains("/.git/") || path.ends_with("info/exclude"))
        });
        files
    }

    /// The state and the reason of a part, given as `KIND:NAME`.
    fn account(&self, label: &str, agent: &str) -> (String, String) {
        let grid = self.run(&format!("addons {label} --json")).ok().json();
        let row = grid["addons"]
            .as_array()
            .unwrap()
            .iter()
            .find(|row| row["scope"] == "project")
            .unwrap();
        let cell =
            row["agents"].as_array().unwrap().iter().find(|cell| cell["agent"] == agent).unwrap();
        let text = |field: &str| cell[field].as_str().unwrap_or_default().to_owned();
        (text("state"), text("reason"))
    }

    fn state(&self, label: &str, agent: &str) -> String {
        self.account(label, agent).0
    }

    /// All that a hook answers in a session that was started in that folder.
    fn hook(
        &self,
        agent_and_moment: &str,
        folder: &str,
        session: &str,
        mut payload: Value,
    ) -> String {
        (payload["session_id"], payload["cwd"]) = (session.into(), json!(self.path(folder)));
        let run = self
            .mnemo(&format!("hook {agent_and_moment}"))
            .at(folder)
            .env("CLAUDE_PROJECT_DIR", self.path(folder));
        run.stdin(payload.to_string()).ok().stdout
    }

    /// What the model has been told by the time of its first request.
    fn start(&self, agent: &str, folder: &str, session: &str) -> String {
        self.hook(
            &format!("{agent} session-start"),
            folder,
            session,
            json!({ "source": "startup" }),
        ) + &self.hook(&format!("{agent} prompt"), folder, session, json!({ "prompt": "Hello." }))
    }

    fn before(&self, agent: &str, folder: &str, command: &str) -> String {
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": command } });
        self.hook(&format!("{agent} before-tool"), folder, "s", call)
    }

    /// What Codex is told once it has read a file.
    fn after_reading(&self, folder: &str, session: &str, file: &str) -> String {
        let call =
            json!({ "tool_name": "Bash", "tool_input": { "command": format!("cat {file}") } });
        self.hook("codex after-tool", folder, session, call)
    }

    /// Starts a server as OpenCode would, from a subfolder.
    fn serve(&self, name: &str) -> Run<'_> {
        let command = self.json("app/opencode.json")["mcp"][name]["command"].take();
        let mut words = command.as_array().unwrap().iter().map(|word| word.as_str().unwrap());
        let run = self.program(words.next().unwrap(), "").at("app/tools");
        words.fold(run, Run::arg)
    }

    fn install(&self, file: &str, script: &str) {
        scripts::install(&self.path("app").join(file), script);
    }
}
