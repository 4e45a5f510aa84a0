//! Servers in each agent's shape, and what reaches them.

use serde_json::{Value, json};
use yaml_rust2::{Yaml, YamlLoader};

use super::{FILE, HERON, state, with_dotfiles};
use crate::support::sandbox::{Run, Sandbox};
use crate::support::scripts;

const HANDSHAKE: &str = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
{"jsonrpc":"2.0","id":2,"method":"tools/list"}
"#;

fn tools(serve: Run) -> Value {
    let output = serve.stdin(HANDSHAKE).ok().stdout;
    serde_json::from_str::<Value>(output.lines().last().unwrap()).unwrap()["result"]["tools"].take()
}

fn from_yaml(value: &Yaml) -> Value {
    match value {
        Yaml::Hash(map) => map.iter().map(|(k, v)| (k.as_str().unwrap(), from_yaml(v))).collect(),
        Yaml::Array(list) => list.iter().map(from_yaml).collect(),
        Yaml::Boolean(truth) => (*truth).into(),
        other => other.as_str().into(),
    }
}

/// In a table of servers, or a list of them.
fn named<'a>(servers: &'a Value, name: &str) -> Option<&'a Value> {
    servers.get(name).or_else(|| servers.as_array()?.iter().find(|entry| entry["name"] == name))
}

/// Each agent's entries other than mnemo's, a line each.
fn entries(sandbox: &Sandbox) -> String {
    let mut lines = String::new();
    for id in sandbox.agent_ids() {
        let files = sandbox.mnemo("setup print-config --json").arg(&id).ok().json();
        for file in files.as_array().unwrap() {
            let text = file["content"].as_str().unwrap();
            let config = match file["path"].as_str().unwrap().rsplit('.').next() {
                Some("yaml") => from_yaml(&YamlLoader::load_from_str(text).unwrap()[0]),
                Some("toml") => toml_edit::de::from_str(text).unwrap(),
                _ => serde_json::from_str(text).unwrap_or_default(),
            };
            let tables = config.as_object().into_iter().flat_map(|config| config.values());
            let tables = Vec::from_iter(tables.flat_map(|table| [table, &table["servers"]]));
            for name in ["heron", "tracker"] {
                for entry in tables.iter().filter_map(|servers| named(servers, name)) {
                    lines += &format!("{id}: {entry}\n");
                }
            }
        }
    }
    sandbox.redact(&lines)
}

#[test]
fn each_agent_gets_its_own_shape_and_spelling() {
    let sandbox = with_dotfiles();
    sandbox.write(FILE, HERON.split("[skills").next().unwrap());
    insta::assert_snapshot!(entries(&sandbox));
}

#[test]
fn a_literal_that_an_agent_might_interpret_is_never_shown_to_one() {
    let sandbox = with_dotfiles();
    let note = "!a $HOME $(id) `id` ${X:=y} {env:HOME}";
    let added = sandbox
        .mnemo("add server heron --env DB_TOKEN=<${SHOP_TOKEN}> --env")
        .arg(format!("DB_NOTE={note}"));
    added.arg("--").arg("bin/server").arg("$1").ok();
    let entries = entries(&sandbox);
    assert!(!entries.contains("vibe:"), "it would not pass the variable on");
    assert_eq!(
        entries.lines().filter(|it| it.contains(r#""serve","heron""#)).count(),
        sandbox.agent_ids().len() - 1
    );
    assert!(!entries.contains("$(id)"));

    assert_eq!(tools(sandbox.mnemo("serve heron").env("SHOP_TOKEN", "a $b"))[0]["name"], "ping_db");
    assert_eq!(sandbox.read("bin/server.got"), format!("<a $b>\n{note}\n$1\n"));
    for unset in ["", "${SHOP_TOKEN}"] {
        sandbox
            .mnemo("serve heron")
            .env("SHOP_TOKEN", unset)
            .exits(1)
            .says("SHOP_TOKEN is not set");
    }

    sandbox.mnemo("setup claudecode gemini").ok();
    sandbox
        .mnemo("add server odata --url https://example.com/$mcp")
        .ok()
        .says("left out of Gemini CLI");
    assert_eq!(
        sandbox.json(".claude.json")["mcpServers"]["odata"]["url"],
        "https://example.com/$mcp"
    );
}

#[test]
fn a_server_for_chosen_projects_has_no_tools_elsewhere() {
    let sandbox = with_dotfiles();
    sandbox.project("other");
    sandbox.mnemo("init --with db").at("app").exits(1).says("no server or hook named `db`");
    sandbox.mnemo("add server db --per-project -- bin/server").ok().says("mnemo init --with db");
    sandbox.mnemo("init --with db").at("app").ok().says("add-ons that run here: db.");
    assert_eq!(sandbox.json("app/.mnemo")["addons"], json!(["db"]));
    for folder in ["other", ""] {
        assert_eq!(tools(sandbox.mnemo("serve db").at(folder)), json!([]));
    }
    assert!(!sandbox.path("bin/server.got").exists());
    assert_eq!(tools(sandbox.mnemo("serve db").at("app"))[0]["name"], "ping_db");
    assert_ne!(
        tools(sandbox.mnemo("serve db").env("MNEMO_WORKSPACE", sandbox.path("app"))),
        json!([])
    );
    sandbox.mnemo("init --without db").at("app").ok();
    assert_eq!(tools(sandbox.mnemo("serve db").at("app")), json!([]));
}

#[test]
fn an_entry_that_the_user_wrote_or_changed_stays_and_no_permission_is_granted() {
    let sandbox = with_dotfiles();
    let mine = r#"{"mcpServers":{"db":{"type":"stdio","command":"db-mcp","args":[]}}}"#;
    sandbox.write(".claude.json", mine);
    sandbox.mnemo("setup claudecode codex gemini").ok();
    let settings = sandbox.read(".claude/settings.json");
    let added = sandbox.mnemo("add --json server db -- db-mcp").ok().json();
    assert_eq!(added["permissions"], json!([]));
    assert_eq!(sandbox.read(".claude/settings.json"), settings);
    assert!(!sandbox.read(".codex/config.toml").contains("db.tools"));

    sandbox.write(
        ".gemini/settings.json",
        sandbox.read(".gemini/settings.json").replace("db-mcp", "my-fork"),
    );
    sandbox.mnemo("setup refresh").ok().says("`db` is left out of Gemini CLI: it");
    sandbox.mnemo("setup status --check").ok();
    assert_eq!(
        ["claudecode", "codex", "gemini"].map(|id| state(&sandbox, "server db", id)),
        ["yours", "wired", "yours"]
    );
    sandbox.mnemo("setup uninstall").ok();
    assert_eq!(sandbox.read(".claude.json"), mine);
    assert!(sandbox.read(".gemini/settings.json").contains("my-fork"));
}

#[test]
fn doctor_starts_local_servers_and_names_what_is_missing() {
    let sandbox = with_dotfiles();
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    sandbox.write(FILE, HERON.replace("https://tracker.example.com", &address));
    sandbox.mnemo("setup claudecode").ok();
    let doctor =
        || sandbox.mnemo("doctor --verbose").env("SHOP_TOKEN", "v4lue").env("TRACKER_TOKEN", "t");
    doctor().ok().says("the server `heron` starts and lists 1 tool: ping_db");
    assert!(listener.accept().is_err() && !sandbox.path("bin/guard.got").exists());
    sandbox
        .mnemo("doctor")
        .ok()
        .says("`heron` needs what is not set here: SHOP_TOKEN")
        .says("TRACKER_TOKEN");

    scripts::install(&sandbox.path("bin/server"), "echo \"bad token $DB_TOKEN\" >&2; exit 3");
    assert!(
        !doctor()
            .ok()
            .says("[addon.quits]")
            .says("bad token ${SHOP_TOKEN}")
            .stdout
            .contains("v4lue")
    );
    std::fs::remove_dir_all(sandbox.path("bin")).unwrap();
    doctor().exits(1).says("the server `heron` cannot start").says("the hook `heron` cannot start");

    std::fs::remove_file(sandbox.path(".claude/skills/heron")).unwrap();
    doctor().exits(1).says("lacks the add-on `heron` [addon.missing]");
    sandbox.mnemo("doctor --fix").output();
    assert!(sandbox.path(".claude/skills/heron/SKILL.md").exists());
}

#[test]
fn doctor_names_a_missing_program_beside_an_unset_variable() {
    let sandbox = Sandbox::new();
    sandbox.write(
        FILE,
        "servers.db = { command = 'no-such-program', env = { TOKEN = '${DB_TOKEN}' } }\n\
         servers.docs = { command = '${DOCS_HOME}/server' }",
    );
    sandbox.mnemo("setup cursor").ok();
    let report = sandbox.mnemo("doctor").exits(1);
    report.says("`db` needs what is not set here: DB_TOKEN").says("`db` cannot start");
    report.says("`docs` needs what is not set here: DOCS_HOME");
    assert_eq!(report.stdout.matches("[addon.no-program]").count(), 1);
}

#[test]
fn an_entry_that_would_void_an_agents_file_is_left_out() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup fx warp").ok();
    sandbox.mnemo("add server db --env DB_URL=${SHOP_DB_URL} -- db-mcp").ok();
    assert!(!sandbox.read(".warp/.mcp.json").contains("${"));
    assert_eq!(state(&sandbox, "server db", "warp"), "wired");

    for (options, in_fx) in [
        ("--url https://example.com/mcp --header X-Team:shop", "wired"),
        ("--url https://example.com/mcp --header Authorization:Bearer·${TOKEN}", "wired"),
        ("--url http://localhost:8080/mcp", "wired"),
        ("--url http://localhost/mcp", "impossible"),
        ("--url http://tools.example.com:8080/mcp", "impossible"),
        ("--url https://me@example.com/mcp", "impossible"),
        ("--url https://example.com/mcp#tools", "impossible"),
        ("--url https://example.com/mcp --header Accept:text/plain", "impossible"),
        ("--url https://example.com/mcp --header MCP-Session-Id:1", "impossible"),
        ("--url https://example.com/mcp --header X-Team:a --header x-team:b", "impossible"),
    ] {
        let words = options.split(' ').map(|word| word.replace('·', " "));
        words.fold(sandbox.mnemo("add server api"), Run::arg).ok();
        assert_eq!(state(&sandbox, "server api", "fx"), in_fx, "{options}");
        assert_eq!(sandbox.read(".fx/mcp.json").contains("api"), in_fx == "wired", "{options}");
        sandbox.mnemo("remove api").ok();
    }
}

#[test]
fn a_file_that_moves_an_agents_config_is_followed() {
    let sandbox = Sandbox::new();
    sandbox.write(".lmstudio-home-pointer", format!("{}\r\n", sandbox.path("models").display()));
    sandbox.write(".rovodev/config.yml", "mcp:\n  mcpConfigPath: ~/.rovodev/mine.json\n");
    sandbox.mnemo("setup lmstudio rovodev").ok();
    for file in ["models/mcp.json", ".rovodev/mine.json"] {
        assert!(sandbox.json(file)["mcpServers"]["mnemo"].is_object(), "{file}");
    }
    sandbox.write(".rovodev/config.yml", "mcp:\n  disabledMcpServers: [mnemo]\n");
    sandbox.mnemo("setup refresh").ok();
    assert!(sandbox.mnemo("doctor --json").output().stdout.contains("mcp.off"));
}
