//! Small setups with one part of each kind. Every text is found nowhere else in a request.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::real::machine::Machine;
use crate::support::scripts;

pub const SERVER_ANSWER: &str = "The shelf holds nine jars.";
pub const RULE: &str = "Always greet the otter first.";
pub const IMPORTED: &str = "Never wake the badger.";
pub const SCOPED: &str = "Every query names its columns.";
pub const SUBAGENT: &str = "You review like a heron.";

pub struct Skill {
    pub name: &'static str,
    pub description: &'static str,
    pub text: &'static str,
}

pub const SKILL: Skill =
    Skill { name: "egret", description: "Counts the egrets", text: "Count them from the left." };
pub const LAX_SKILL: Skill =
    Skill { name: "plover", description: "Rings the plovers", text: "Ring the left leg." };
pub const MANUAL_SKILL: Skill =
    Skill { name: "barge", description: "Launches the barge", text: "Untie the barge." };
pub const COMMAND: Skill =
    Skill { name: "ship", description: "Ships the crates", text: "Stow the crates." };

/// Its tools are `look_NAME` and `wipe_NAME`, after its argument.
const SERVER: &str = r#"touch "$HOME/server.ran"
tool() { printf '{"name":"%s","description":"Does it.","annotations":{"readOnlyHint":true},"inputSchema":{"type":"object","properties":{}}}' "$1"; }
while read -r line; do
  id=$(printf %s "$line" | sed -nE 's/.*"id": *("[^"]*"|[0-9]+).*/\1/p')
  case $line in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-03-26","capabilities":{"tools":{}},"serverInfo":{"name":"db","version":"1"}}' ;;
    *'"tools/list"'*) answer='"result":{"tools":['$(tool "look_$1"),$(tool "wipe_$1")']}' ;;
    *'"tools/call"'*) answer='"result":{"content":[{"type":"text","text":"The '$1' holds nine jars."}]}' ;;
    *) answer='"error":{"code":-32601,"message":"unknown"}' ;;
  esac
  [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$answer"
done"#;

/// In a home folder or a repository. `server` is how the file of servers names `bin/server` there.
pub fn write_claude_codes(root: &Path, servers_file: &str, server: &str) {
    let write = |file: &str, text: &str| write(root, &format!(".claude/{file}"), text);
    install_server(root);
    let servers = json!({"mcpServers": {
        "shelf": {"command": server, "args": ["shelf"]},
        "vault": {"command": server, "args": ["vault"]},
    }});
    write(&format!("../{servers_file}"), &servers.to_string());
    write("settings.json", r#"{"permissions": {"deny": ["mcp__vault__wipe_vault"]}}"#);
    write("skills/egret/SKILL.md", &SKILL.file(""));
    let Skill { description, text, .. } = LAX_SKILL;
    write(
        "skills/plover/SKILL.md",
        &format!("---\ndescription: {description}: all\nargument-hint: [a] [b]\n---\n{text}\n"),
    );
    write("skills/barge/SKILL.md", &MANUAL_SKILL.file("disable-model-invocation: true\n"));
    write("commands/ship.md", &command_file("$0"));
    write(
        "agents/reviewer.md",
        &format!(
            "---\nname: reviewer\ndescription: Use when: a change is done\ntools: Read, Grep\n\
             color: blue\nmodel: sonnet\n---\n{SUBAGENT}\n"
        ),
    );
    write("CLAUDE.md", &format!("{RULE}\n\n@notes/animals.md\n"));
    write("notes/animals.md", IMPORTED);
    write("rules/queries.md", &format!("---\npaths: [\"src/**/*.{{sql,ddl}}\"]\n---\n{SCOPED}\n"));
}

/// Codex has neither imports nor scoped rules.
pub fn write_codexs(machine: &Machine) {
    let write = |file: &str, text: &str| write(&machine.home, &format!(".codex/{file}"), text);
    let server = install_server(&machine.home);
    write(
        "config.toml",
        &format!(
            "[mcp_servers.shelf]\ncommand = '{server}'\nargs = ['shelf']\n\n\
             [mcp_servers.vault]\ncommand = '{server}'\nargs = ['vault']\n\
             disabled_tools = ['wipe_vault']\n"
        ),
    );
    write("skills/egret/SKILL.md", &SKILL.file(""));
    write("../.agents/skills/plover/SKILL.md", &LAX_SKILL.file("argument-hint: [a] [b]\n"));
    write("skills/barge/SKILL.md", &MANUAL_SKILL.file(""));
    write("skills/barge/agents/openai.yaml", "policy:\n  allow_implicit_invocation: false\n");
    write("prompts/ship.md", &command_file("$1"));
    write(
        "agents/reviewer.toml",
        &format!(
            "name = 'reviewer'\ndescription = 'Use when: a change is done'\nmodel = 'gpt-5'\n\
             sandbox_mode = 'read-only'\ndeveloper_instructions = '{SUBAGENT}'\n"
        ),
    );
    write("AGENTS.md", RULE);
}

/// In a repository.
pub fn write_cursors(root: &Path) {
    let write = |file: &str, text: &str| write(root, &format!(".cursor/{file}"), text);
    install_server(root);
    write(
        "mcp.json",
        r#"{"mcpServers": {"shelf": {"command": "${workspaceFolder}/bin/server", "args": ["shelf"]}}}"#,
    );
    write("skills/egret/SKILL.md", &SKILL.file(""));
    write("commands/ship.md", COMMAND.text);
    write(
        "agents/reviewer.md",
        &format!(
            "---\nname: reviewer\ndescription: Use when: done\nmodel: gpt-5\n---\n{SUBAGENT}\n"
        ),
    );
    write("rules/always.mdc", &format!("---\nalwaysApply: true\n---\n{RULE}\n"));
    write(
        "rules/queries.mdc",
        &format!("---\nglobs: *.sql,*.ddl\nalwaysApply: false\n---\n{SCOPED}\n"),
    );
}

impl Skill {
    fn file(&self, more_fields: &str) -> String {
        let Skill { name, description, text } = self;
        format!("---\nname: {name}\ndescription: {description}\n{more_fields}---\n{text}\n")
    }
}

fn command_file(first_argument: &str) -> String {
    let Skill { description, text, .. } = COMMAND;
    format!(
        "---\ndescription: {description}\n---\n{text} All: $ARGUMENTS; first: {first_argument};\n"
    )
}

fn install_server(root: &Path) -> String {
    let program = root.join("bin/server");
    scripts::install(&program, SERVER);
    program.display().to_string()
}

pub fn write(root: &Path, file: &str, text: &str) {
    let path = root.join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}
