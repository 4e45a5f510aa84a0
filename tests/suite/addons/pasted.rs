//! `add server` with the JSON of a README.

use super::FILE;
use super::made_up::files_with;
use crate::support::sandbox::Sandbox;

#[test]
fn each_usual_shape_declares_the_same_server() {
    let entry = r#"{"command": "npx", "args": ["-y", "db-mcp"], "env": {"KEY": "${KEY}"}}"#;
    let vscode = entry.replace("${", "${env:");
    let opencode = r#"{"type": "local", "command": ["npx", "-y", "db-mcp"], "environment": {"KEY": "{env:KEY}"}}"#;
    for (name, json) in [
        ("db", entry.into()),
        ("", format!(r#"{{"mcpServers": {{"db": {entry}}}}}"#)),
        ("", format!(r#""db": {entry},"#)),
        ("", format!("{{\r\n  // Mine.\r\n  \"db\": {entry},\r\n}}")),
        ("", format!(r#"{{"mcp": {{"servers": {{"db": {vscode}}}}}}}"#)),
        ("", format!(r#"{{"mcp": {{"db": {opencode}}}}}"#)),
        ("db", format!(r#"{{"servers": {{"other": {{"command": "x"}}, "db": {entry}}}}}"#)),
    ] {
        let sandbox = Sandbox::new();
        sandbox.mnemo(&format!("add server {name}")).arg(&json).ok();
        let expected = "[servers.db]\ncommand = \"npx\"\nargs = [\"-y\", \"db-mcp\"]\n\n\
                        [servers.db.env]\nKEY = \"${KEY}\"\n";
        assert_eq!(sandbox.read(FILE), expected, "{json}");
    }
}

#[test]
fn what_cannot_be_declared_gets_its_cause_and_is_not_repeated() {
    let secret = "ghp_Zq7wombatZq7wombatZq7wombatZq7wombat";
    let with_secret = format!(r#"{{"db": {{"command": "x", "env": {{"TOKEN": "{secret}"}}}}}}"#);
    for (json, cause) in [
        (r#"{"command": "x"}"#, "gives the server no name"),
        (r#"{"a": {"command": "x"}, "b": {"command": "y"}}"#, "one of their names before it: a, b"),
        (r#"{"mcpServers": {}}"#, "has no server"),
        (r#"{"db": {"command": "x", "envFile": ".env"}}"#, "it depends on `envFile`"),
        (r#"{"db": {"command": "x", "env": {"API_KEY": "<YOUR_KEY>"}}}"#, "write ${API_KEY} in"),
        (r#"{"db": {"command": "x", "env": {"ORG": "your-org-here"}}}"#, "write ${ORG} in"),
        (r#"{"db": {"command": "x", "args": ["--key", "YOUR_KEY"]}}"#, "still has a placeholder"),
        (r#"{"db": {"url": "https://a.b", "headers": {"A": "Bearer <token>"}}}"#, "a placeholder"),
        (&with_secret[..with_secret.len() - 2], "the JSON cannot be read"),
        (&with_secret, "secret"),
    ] {
        let sandbox = Sandbox::new();
        let output = sandbox.mnemo("add server").arg(json).output();
        assert!(output.code != 0 && !output.says(cause).stderr.contains(secret));
        assert!(!sandbox.path(FILE).exists() && files_with(&sandbox, secret).is_empty());
    }
}
