//! Followed servers keep their fields, and their secrets stay where they are.

use serde_json::json;

use super::made_up::{following, home_with, states};

#[test]
fn each_field_arrives_in_the_agents_spelling_or_the_server_is_left_out() {
    let servers = json!({ "mcpServers": {
        "my.db v2": { "command": "db-mcp", "cwd": "/srv", "timeout": 30000 },
        "stream": { "type": "sse", "url": "https://stream.example.com/sse" },
        "barred": { "command": "barred-mcp", "excludeTools": ["drop"] },
        "only": { "command": "only-mcp", "includeTools": ["read"] },
        "login": { "httpUrl": "https://login.example.com/mcp", "oauth": { "clientId": "app" } },
    }});
    let sandbox = following("gemini", &[(".gemini/settings.json", &servers.to_string())]);
    let mut opencode = sandbox.json(".config/opencode/opencode.json")["mcp"].take();
    opencode.as_object_mut().unwrap().retain(|name, _| name != "mnemo");
    let codex = sandbox.read(".codex/config.toml");
    let codex = codex.split("\n\n").filter(|table| !table.contains("mcp_servers.mnemo"));
    let shown = format!(
        "{:#?}\n\n{opencode:#}\n\n{}",
        states(&sandbox),
        Vec::from_iter(codex).join("\n\n")
    );
    // Windows puts a drive before it.
    let shown = regex_lite::Regex::new("[A-Z]:/srv").unwrap().replace_all(&shown, "/srv");
    insta::assert_snapshot!(sandbox.redact(&shown));
}

#[test]
fn a_server_that_is_switched_off_starts_nowhere() {
    let config = "[mcp_servers.old]\ncommand = 'old-mcp'\nenabled = false\n";
    let sandbox = following("codex", &[(".codex/config.toml", config)]);
    assert_eq!(sandbox.json(".config/opencode/opencode.json")["mcp"]["old"]["enabled"], false);
    assert_eq!(sandbox.json(".claude.json")["mcpServers"]["old"], json!(null));
}

#[test]
fn an_agent_that_has_the_server_under_another_name_gets_no_second() {
    let sandbox = home_with(&[
        (".claude.json", r#"{"mcpServers": {"db": {"command": "db-mcp"}}}"#),
        (".codex/config.toml", "[mcp_servers.database]\ncommand = 'db-mcp'\n"),
    ]);
    sandbox.mnemo("setup codex").ok();
    sandbox.mnemo("follow claudecode").ok();
    assert_eq!(sandbox.read(".codex/config.toml").matches("db-mcp").count(), 1);
    sandbox.mnemo("addons db").ok().says("codex native it has the same as `database`");
}

#[cfg(unix)]
#[test]
fn a_secret_is_copied_nowhere_and_still_reaches_its_server() {
    use crate::support::scripts;
    let sandbox = home_with(&[]);
    scripts::install(&sandbox.path("bin/server"), scripts::SERVER);
    let env = json!({ "DB_TOKEN": "Zq7wombat", "DB_NOTE": "${NOTE:-none}" });
    let servers = json!({ "mcpServers": {
        "db": { "command": sandbox.path("bin/server"), "env": env },
        "flag": { "command": "flag-mcp", "args": ["--api-key", "Zq7wombat"] },
        "header": { "type": "http", "url": "https://a.example.com", "headers": { "X-Key": "Zq7wombat" } },
        "address": { "type": "http", "url": "https://b.example.com/mcp?token=Zq7wombat" },
    }});
    sandbox.write(".claude.json", servers.to_string());
    sandbox.mnemo("setup all").ok();
    for args in ["follow claudecode --dry-run", "follow claudecode -v", "addons --json"] {
        let output = sandbox.mnemo(args).ok();
        assert!(!format!("{output:?}").contains("Zq7wombat"), "{args}: {output:?}");
    }
    assert_eq!(super::made_up::files_with(&sandbox, "Zq7wombat"), [".claude.json"]);
    sandbox.mnemo("addons header").ok().says("in its place there, and set that variable");

    let entry = sandbox.json(".gemini/settings.json")["mcpServers"]["db"].take();
    let args = entry["args"].as_array().unwrap().iter().map(|arg| arg.as_str().unwrap());
    sandbox.program(entry["command"].as_str().unwrap(), &Vec::from_iter(args).join(" ")).ok();
    assert_eq!(sandbox.read("bin/server.got").trim_end(), "Zq7wombat\nnone");
}
