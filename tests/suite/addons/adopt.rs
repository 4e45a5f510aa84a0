//! `adopt`.

use serde_json::json;

use super::{FILE, state};
use crate::support::sandbox::Sandbox;

const SECRET: &str = "Tr0ub4dor3xKq9Zp";

fn lived_in() -> Sandbox {
    let sandbox = Sandbox::new();
    let claude = json!({ "mcpServers": {
        "db": { "command": "db-mcp", "args": ["--token", SECRET], "env": { "API_KEY": SECRET, "PORT": 5432 } },
        "tracker": { "type": "http", "url": "https://example.com/mcp", "headers": { "Authorization": format!("Bearer {SECRET}") } },
        "search": { "command": "search-v1" },
        "legacy": { "type": "sse", "url": "https://example.com/events" },
        "everywhere": { "type": "stdio", "command": "same", "args": [] },
    }});
    sandbox.write(".claude.json", claude.to_string());
    sandbox.write(".claude/CLAUDE.md", "Be brief.\n");
    sandbox.write(".claude/skills/review/SKILL.md", "---\nname: review\n---\n");
    let codex = "[mcp_servers.search]\ncommand = 'search-v2'\n[mcp_servers.everywhere]\ncommand = 'same'\n\
                 [mcp_servers.wiki]\nurl = 'https://example.com/wiki'\nbearer_token_env_var = 'WIKI'\ntool_timeout_sec = 5\n";
    sandbox.write(".codex/config.toml", codex);
    let opencode = json!({ "mcp": {
        "files": { "type": "local", "command": ["/opt/my files", "--root"], "environment": { "ROOT": "{env:WORK}/a" } },
        "everywhere": { "type": "local", "command": ["same"], "enabled": true },
    }});
    sandbox.write(".config/opencode/opencode.json", opencode.to_string());
    sandbox
}

#[test]
fn it_spreads_what_one_agent_has_and_leaves_the_originals() {
    let sandbox = lived_in();
    let before = sandbox.tree();
    sandbox.mnemo("setup").ok();
    let wired = sandbox.tree();
    insta::assert_snapshot!(sandbox.mnemo("adopt").ok().stdout);
    let preview = sandbox.mnemo("adopt --dry-run --json").ok().stdout;
    sandbox.assert_tree(&wired);

    let output = sandbox.mnemo("adopt --yes").ok();
    output.says("Set DB_TOKEN and API_KEY where you start").says("Set TRACKER_TOKEN");
    let holders = sandbox.whole_tree().into_iter().filter(|(_, text)| text.contains(SECRET));
    assert_eq!(Vec::from_iter(holders.map(|(path, _)| path)), ["home/.claude.json"]);
    assert!(!output.stdout.contains(SECRET) && !preview.contains(SECRET));
    for (addon, own) in [
        ("server db", "yours"),
        ("server tracker", "yours"),
        ("skill review", "native"),
        ("rule claudecode-instructions", "native"),
    ] {
        assert_eq!(["claudecode", "codex"].map(|id| state(&sandbox, addon, id)), [own, "wired"]);
    }
    assert_eq!(sandbox.read(".codex/AGENTS.md").matches("## mnemo").count(), 1);
    assert_eq!(sandbox.json(".claude.json")["mcpServers"]["files"]["env"]["ROOT"], "${WORK}/a");

    assert!(!sandbox.read(FILE).contains("search"));
    sandbox.mnemo("adopt codex --yes").ok();
    assert_eq!(
        sandbox.json(".config/opencode/opencode.json")["mcp"]["search"]["command"],
        json!(["search-v2"])
    );
    sandbox.mnemo("setup uninstall").ok();
    std::fs::remove_dir_all(sandbox.path(".config/mnemo")).unwrap();
    sandbox.assert_tree(&before);
}

#[cfg(unix)]
#[test]
fn a_first_setup_on_a_terminal_offers_to_follow_and_adopt_lets_the_user_tick() {
    let sandbox = lived_in();
    let start = |args: &[&str]| {
        let mut command = sandbox.command(crate::support::sandbox::MNEMO);
        command.args(args).env("TERM", "xterm");
        rexpect::session::spawn_command(command, Some(120_000)).unwrap()
    };
    let mut setup = start(&["setup", "claudecode", "codex"]);
    setup.exp_string("Follow Claude Code?").unwrap();
    drop(setup);

    let mut adopt = start(&["adopt", "opencode"]);
    adopt.exp_string("server files, from OpenCode").unwrap();
    adopt.send("\r").and_then(|_| adopt.flush()).unwrap();
    adopt.exp_eof().unwrap();
    assert_eq!(state(&sandbox, "server files", "codex"), "wired");
}

#[test]
fn secrets_of_one_name_get_a_variable_each() {
    let sandbox = Sandbox::new();
    let entry = |end: u8| json!({ "command": "x", "env": { "API_KEY": format!("{SECRET}{end}") } });
    let servers = json!({ "mcpServers": { "work": entry(1), "home": entry(2) } });
    sandbox.write(".claude.json", servers.to_string());
    sandbox.mnemo("setup claudecode gemini").ok();
    sandbox.mnemo("adopt --yes").ok().says("Set WORK_API_KEY").says("Set HOME_API_KEY");
    let work = sandbox.json(".gemini/settings.json")["mcpServers"]["work"].take();
    assert_eq!(work["env"], json!({ "API_KEY": "${WORK_API_KEY}" }));
}

/// `zq` marks each made-up secret.
#[test]
fn only_what_is_plainly_harmless_is_copied() {
    let local = |line: &str| {
        let words = Vec::from_iter(line.split(' '));
        json!({ "command": words[0], "args": words[1..] })
    };
    let variable = |name: &str, value: &str| json!({ "command": "x", "env": { name: value } });
    let remote = |url: &str| json!({ "type": "http", "url": url });
    let header = |name: &str, value: &str| json!({ "type": "http", "url": "https://example.com", "headers": { name: value } });
    let secret = [
        local("x zqSwordfish"),
        local("x sync zqswordfish"),
        local("x -k zq7A9c1D77e04B5"),
        local("x -pzqhunter"),
        local("x --pw=zqhunter"),
        local("x --license zq-horse-battery"),
        local("x scott/zqtiger@db.example.com:1521/shop"),
        local(r#"x --config {"a":"zq"}"#),
        local("npx -y db-mcp zqswordfish"),
        local("docker run -e DB_PW=zqhunter image"),
        variable("ACME", "zqhunter"),
        variable("DSN", "https://zq@example.com/4"),
        variable("HOOK", "https://example.com/T0/zq7A9c1D77e0"),
        variable("BOTH", "${USER}:zqhunter"),
        variable("SALT", "/zq7A9c1D77e04B5a8C2"),
        remote("https://example.com/zq7a7a7f-3a9c-4d77-a04b-5a8c2d6e1f90/mcp"),
        remote("https://zq7a9c1d77.example.com/mcp"),
        remote("https://example.com/mcp?code=zqhunter"),
        remote("https://example.com/mcp#zq"),
        header("X-Acme", "zqhunter"),
    ];
    let harmless = [
        local("npx -y @modelcontextprotocol/server-filesystem /srv/Shared ~/code"),
        local("npx @playwright/mcp@latest --headless --browser firefox"),
        local("uvx mcp-server-time --local-timezone=Europe/Paris"),
        local("docker run -i --rm -e GITHUB_TOKEN ghcr.io/github/github-mcp-server:v1.2"),
        local("shop-cli sync"),
        local("python3 -m shop.server --port 8080"),
        local("db-mcp stdio --read-only postgresql://localhost:5432/shop"),
        variable("LOG_LEVEL", "debug"),
        variable("VERBOSE", "true"),
        variable("DB", "postgres://${DB_USER}:${DB_PASSWORD}@localhost/shop"),
        remote("https://mcp.context7.com/v1/mcp?read_only=true"),
        header("Authorization", "Bearer ${TOKEN}"),
    ];
    let sandbox = Sandbox::new();
    let entries = secret.iter().chain(&harmless).enumerate();
    let servers = entries.map(|(number, entry)| (format!("s{number:02}"), entry.clone()));
    let servers = serde_json::Map::from_iter(servers);
    sandbox.write(".claude.json", json!({ "mcpServers": servers }).to_string());
    sandbox.mnemo("setup claudecode gemini").ok();

    let output = sandbox.mnemo("adopt --yes --json").ok();
    let candidates = output.json()["candidates"].take();
    for (number, entry) in secret.iter().chain(&harmless).enumerate() {
        assert_eq!(candidates[number]["adopted"], true, "{entry}: {}", candidates[number]);
        let has_variable = candidates[number]["variables"] != json!([]);
        assert_eq!(has_variable, number < secret.len(), "{entry}");
    }
    for text in [output.stdout, sandbox.read(FILE), sandbox.read(".gemini/settings.json")] {
        assert!(!text.replace(sandbox.root.to_str().unwrap(), "").contains("zq"), "{text}");
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(sandbox.path(FILE).metadata().unwrap().mode() & 0o777, 0o600);
    }
}
