//! The user's own servers, skills, rules and hooks.

mod adopt;
mod commands;
mod declaring;
mod deny;
mod following;
#[cfg(unix)]
mod guards;
mod hooks;
#[cfg(unix)]
mod keeping;
mod made_up;
mod neighbours;
mod page;
mod pasted;
mod reports;
mod repository;
mod rules;
mod server_fields;
mod servers;
mod skills;
mod specs;
mod subagents;
mod texts;
mod translating;

use serde_json::Value;

use crate::support::sandbox::Sandbox;
use crate::support::scripts;

const FILE: &str = ".config/mnemo/addons.toml";

/// One of each kind, all under one name, which makes them one made-up package.
const HERON: &str = r#"# Mine.
[servers.heron]
command = "~/bin/server"
env = { DB_TOKEN = "${SHOP_TOKEN}" }

[servers.tracker]
url = "https://tracker.example.com/mcp"
headers = { Authorization = "Bearer ${TRACKER_TOKEN}" }

[skills.heron]
path = "~/dotfiles/heron"

[rules.heron]
path = "~/dotfiles/style.md"

[hooks.heron]
on = "before-shell"
command = ["~/bin/guard"]
"#;

/// A home with the files that `HERON` names, and a marked project `app`.
fn with_dotfiles() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    scripts::install(&sandbox.path("bin/server"), scripts::SERVER);
    scripts::install(&sandbox.path("bin/guard"), scripts::GUARD);
    sandbox
        .write("dotfiles/heron/SKILL.md", "---\nname: heron\ndescription: Reviews.\n---\nLook.\n");
    sandbox.write("dotfiles/heron/assets/logo.bin", [0, 255, 13, 10]);
    scripts::install(&sandbox.path("dotfiles/heron/check.sh"), "true");
    sandbox.write("dotfiles/style.md", "Write short sentences.\n");
    sandbox
}

/// The grid's cell for an add-on, given as `KIND NAME`.
fn cell(grid: &Value, addon: &str, agent: &str) -> Value {
    let (kind, name) = addon.split_once(' ').unwrap();
    let rows = grid["addons"].as_array().unwrap().iter();
    let row = rows.clone().find(|it| it["kind"] == kind && it["name"] == name).unwrap();
    row["agents"].as_array().unwrap().iter().find(|it| it["agent"] == agent).unwrap().clone()
}

fn state(sandbox: &Sandbox, addon: &str, agent: &str) -> Value {
    cell(&sandbox.mnemo("addons --json").ok().json(), addon, agent)["state"].take()
}

#[test]
fn a_second_package_is_wired_into_every_agent_and_leaves_without_a_trace() {
    let sandbox = with_dotfiles();
    sandbox.write(FILE, HERON);
    sandbox.write(".claude.json", "{\r\n\t\"mcpServers\": {\"mine\": {\"command\": \"x\"}}\r\n}");
    sandbox.write(".claude/CLAUDE.md", "My rules");
    sandbox.write(".codex/config.toml", "model = 'o3' # why\n[mcp_servers.mine]\ncommand = 'x'");
    let before = sandbox.tree();
    let run = |args: &str| {
        sandbox.mnemo(args).env("SHOP_TOKEN", "v4lue").env("TRACKER_TOKEN", "v4lue").ok()
    };

    let preview = run("setup all --dry-run").stdout;
    sandbox.assert_tree(&before);
    run("setup all");
    let installed = sandbox.tree();
    let everything = format!("{preview}{:?}", sandbox.whole_tree());
    assert!(preview.contains("SHOP_TOKEN") && !everything.contains("v4lue"));
    let grid = run("addons --json").json();
    for id in sandbox.agent_ids() {
        let variables = sandbox.spec(&id)["mcp"]["variables"].take();
        for addon in ["server heron", "skill heron", "rule heron"] {
            let may_lack = addon != "server heron" || variables["inherits_none"] == true;
            let has_no_place = may_lack && cell(&grid, addon, &id)["reason"].is_string();
            assert!(cell(&grid, addon, &id)["state"] == "wired" || has_no_place, "{addon} in {id}");
        }
        let hooks = sandbox.spec(&id)["hooks"]["events"].to_string();
        assert_eq!(
            cell(&grid, "hook heron", &id)["state"] == "wired",
            hooks.contains("before-shell") || hooks.contains("before-tool"),
            "{id}"
        );
    }
    run("setup refresh");
    run("setup status --check");
    sandbox.assert_tree(&installed);
    run("setup uninstall");
    sandbox.assert_tree(&before);

    // Taken out of the file by hand, it leaves mnemo's own wiring just as it would be alone.
    sandbox.write(FILE, "");
    run("setup all");
    let alone = sandbox.tree();
    sandbox.write(FILE, HERON);
    sandbox.mnemo("setup status --check").exits(1);
    run("setup refresh");
    sandbox.write(FILE, "");
    run("setup refresh");
    sandbox.assert_tree(&alone);
}

#[test]
fn two_packages_that_claim_one_place_are_both_named() {
    let sandbox = with_dotfiles();
    let spec = "id = 'acme'\nname = 'Acme'\ninstructions.rule.file = '~/.acme/mnemo.md'";
    sandbox.write(".config/mnemo/agent-specs/acme.toml", spec);
    sandbox.write(FILE, "[rules.style]\npath = '~/dotfiles/style.md'");
    sandbox.mnemo("setup acme").exits(1).says("`mnemo` and `style` both claim the same place");
    assert!(!sandbox.path(".acme").exists());
}

#[test]
fn an_add_on_may_name_agents_that_are_set_up_one_by_one() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("add server docs --agent=claudecode,codex -- docs-mcp").ok();
    sandbox.mnemo("setup cursor").ok();
    sandbox.mnemo("setup claudecode").ok();
    let states = ["claudecode", "cursor"].map(|agent| state(&sandbox, "server docs", agent));
    assert_eq!(states, ["wired", "excluded"]);
}

#[test]
fn the_grid_says_what_is_wired_and_why_not() {
    let sandbox = with_dotfiles();
    sandbox.write(FILE, HERON);
    sandbox.write(".cursor/mcp.json", r#"{"mcpServers": {"tracker": {"url": "https://mine"}}}"#);
    sandbox.mnemo("setup claudecode cline codex cursor").ok();
    sandbox.mnemo("add server docs --agent codex --per-project -- docs-mcp").ok();
    insta::assert_snapshot!(sandbox.mnemo("addons").ok().stdout);
}

#[test]
fn without_a_record_what_is_plainly_ours_still_leaves() {
    let sandbox = with_dotfiles();
    let declared = "[servers.heron]\ncommand = 'x'\nper_project = true\n\
                    [rules.heron]\npath = '~/dotfiles/style.md'\n\
                    [hooks.heron]\non = 'before-shell'\ncommand = ['x']\n";
    for command in ["setup uninstall", "remove heron"] {
        sandbox.write(FILE, declared);
        sandbox.mnemo("setup claudecode codex copilot opencode").ok();
        std::fs::remove_file(sandbox.data_dir().join("installs.json")).unwrap();
        sandbox.mnemo(command).ok();
        let mut left = sandbox.tree();
        left.retain(|path, _| ["dotfiles", "bin/", FILE].iter().all(|it| !path.contains(it)));
        left.retain(|path, text| path.contains("heron") || text.contains("heron"));
        assert!(left.is_empty(), "{command}: {left:?}");
    }
}
