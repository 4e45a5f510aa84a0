//! A made-up person's setup, and ways to look at what the agents get of it.

use std::collections::BTreeMap;

use crate::support::sandbox::Sandbox;

pub const SIX_AGENTS: &str = "claudecode codex copilot gemini opencode pi";

/// One part of each kind, in Claude Code.
pub const CLAUDE: [(&str, &str); 6] = [
    (".claude.json", r#"{"mcpServers": {"db": {"command": "db-mcp", "args": ["--wombat"]}}}"#),
    (".claude/CLAUDE.md", "Write short sentences, wombat.\n"),
    (".claude/rules/rust.md", "---\npaths: ['**/*.rs']\n---\nNo unwrap, wombat.\n"),
    (".claude/commands/ship.md", "---\ndescription: Ships.\n---\nShip $ARGUMENTS, wombat.\n"),
    (".claude/agents/critic.md", "---\nname: critic\ndescription: Reviews.\n---\nLook, wombat.\n"),
    (".claude/skills/notes/SKILL.md", "---\nname: notes\ndescription: Notes.\n---\nA wombat.\n"),
];

pub fn home_with(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    for (path, text) in files {
        sandbox.write(path, text);
    }
    sandbox
}

/// A home with these files, in which six agents are set up and follow `sources`.
pub fn following(sources: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = home_with(files);
    sandbox.mnemo(&format!("setup {SIX_AGENTS}")).ok();
    sandbox.mnemo(&format!("follow {sources}")).ok();
    sandbox
}

/// Each part's states as one line, by `KIND NAME`, with the agents in the order of their ids.
pub fn states(sandbox: &Sandbox) -> BTreeMap<String, String> {
    let grid = sandbox.mnemo("addons --json").ok().json();
    let mut states = BTreeMap::new();
    for part in grid["addons"].as_array().unwrap() {
        let mut cells = part["agents"].as_array().unwrap().clone();
        cells.sort_by_key(|cell| cell["agent"].to_string());
        let words = Vec::from_iter(cells.iter().map(|cell| cell["state"].as_str().unwrap()));
        let [kind, name] = ["kind", "name"].map(|field| part[field].as_str().unwrap());
        states.entry(format!("{kind} {name}")).or_insert(words.join(" "));
    }
    states
}

/// The files that hold these words, mnemo's own records included.
pub fn files_with(sandbox: &Sandbox, words: &str) -> Vec<String> {
    let files = sandbox.whole_tree().into_iter().filter(|(_, content)| content.contains(words));
    files.map(|(path, _)| path.trim_start_matches("home/").into()).collect()
}

/// These files one after the other, without their checksums.
pub fn shown(sandbox: &Sandbox, files: &[&str]) -> String {
    let mut shown = String::new();
    for file in files {
        let text = sandbox.read(file);
        let lines = Vec::from_iter(text.lines().filter(|line| !line.contains("mnemo:checksum")));
        shown += &format!("==> {file}\n{}\n\n", lines.join("\n").trim_end());
    }
    sandbox.redact(&shown)
}
