//! A home and a repository that people have used for years come back byte for byte.

use serde_json::json;

use crate::support::sandbox::Sandbox;
use crate::support::system::symlink;

const HOME: &[(&str, &[u8])] = &[
    (".claude.json", b"\xef\xbb\xbf{\"numStartups\":123456789012345678901234567890,\"ratio\":1.10,\"mcpServers\":{\"mnemo-like\":{\"command\":\"x\"}}}"),
    (".claude/settings.json", b"{\r\n\t\"permissions\": { \"allow\": [\"mcp__mnemo__mem_search\"] },\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [{ \"hooks\": [{ \"type\": \"command\", \"command\": \"say done\" }] }]\r\n\t}\r\n}\r\n"),
    (".claude/CLAUDE.md", b"Caf\xe9 rules\r\n```\r\n<!-- mnemo:start -->\r\n```"),
    (".claude/skills/mine/SKILL.md", b"mine"),
    (".codex/config.toml", b"model = 'o'  # mine\r\nmcp_servers = { other = { command = 'x' } }\r\n# the end"),
    (".codex/hooks.json", b"{\"hooks\": {\n\n}}"),
    (".codex/AGENTS.md", b""),
    (".cursor/mcp.json", b"{\n    \"mcpServers\": {\n        \"mnemo\": { \"command\": \"someone-elses\", \"env\": { \"KEY\": \"k\" } }\n    }\n}\n"),
    (".cursor/hooks.json", b"{\"hooks\":{\"stop\":[{\"command\":\"mnemo-helper hook cursor stop\"}]}}"),
    (".gemini/settings.json", "{\n  // 主题\n  \"theme\": \"dünn\" /* last */\n}\n".as_bytes()),
    (".gemini/GEMINI.md", b"# Mine\n\n\n"),
    (".config/opencode/opencode.jsonc", b"{\n  \"mcp\": {}, // none yet\n  \"instructions\": [\"a.md\",],\n}"),
    (".copilot/mcp-config.json", b""),
    (".codeium/windsurf/mcp_config.json", b"{ }"),
    ("dotfiles/pi.json", b"{\n  \"mcpServers\": {}\n}\n"),
    ("app/.gitignore", b"target\r\nnode_modules"),
    ("app/AGENTS.md", b"# Agents"),
    ("app/CLAUDE.md", b"@AGENTS.md\n"),
    ("app/GEMINI.md", b"\xef\xbb\xbfHello\n"),
];

pub fn lived_in() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    HOME.iter().for_each(|(path, bytes)| sandbox.write(path, bytes));
    std::fs::create_dir_all(sandbox.path(".pi/agent/extensions")).unwrap();
    #[cfg(unix)]
    symlink("../../dotfiles/pi.json", sandbox.path(".pi/agent/mcp.json")).unwrap();
    sandbox
}

#[test]
fn everything_comes_back_byte_for_byte() {
    let sandbox = lived_in();
    let before = sandbox.tree();
    sandbox.mnemo("setup --agent all").ok();
    sandbox.mnemo("init --agent all").at("app").ok();
    sandbox.mnemo("context --write").at("app").ok();
    #[cfg(unix)]
    assert!(
        sandbox.path(".pi/agent/mcp.json").is_symlink()
            && sandbox.read("dotfiles/pi.json").contains("mnemo")
    );

    let installed = sandbox.tree();
    for command in ["setup --agent all", "setup refresh", "init --agent all"] {
        let files = sandbox.mnemo(command).arg("--json").at("app").ok().json()["files"].clone();
        assert!(
            files.as_array().unwrap().iter().all(|file| file["action"] == "unchanged"),
            "{files:#}"
        );
    }
    sandbox.assert_tree(&installed);

    sandbox.mnemo("deinit").at("app").ok();
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn installing_only_inserts_bytes() {
    let sandbox = lived_in();
    sandbox.mnemo("setup --agent all").ok();
    sandbox.mnemo("init --agent all").at("app").ok();
    // That file has a stranger under our name, whose values are replaced.
    for (path, before) in HOME.iter().filter(|(path, _)| *path != ".cursor/mcp.json") {
        let after = std::fs::read(sandbox.path(path)).unwrap();
        let mut rest = after.iter();
        assert!(before.iter().all(|byte| rest.any(|kept| kept == byte)), "{path}");
    }
}

#[test]
fn agents_come_and_go_in_any_order() {
    let sandbox = lived_in();
    let (before, ids) = (sandbox.tree(), sandbox.agent_ids());
    ids.iter().for_each(|id| drop(sandbox.mnemo("setup").arg(id).ok()));
    let (odd, even): (Vec<_>, Vec<_>) =
        ids.iter().enumerate().partition(|(index, _)| index % 2 == 1);
    for (_, id) in odd {
        sandbox.mnemo("setup uninstall").arg(id).ok();
    }
    sandbox.mnemo("setup status --check").ok();
    for (_, id) in even.into_iter().rev() {
        sandbox.mnemo("setup uninstall").arg(id).ok();
    }
    sandbox.assert_tree(&before);
}

#[test]
fn what_the_user_changed_since_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup cursor fx").ok();
    let mut config = sandbox.json(".fx/mcp.json");
    config["mcp"]["mnemo"]["enabled"] = json!(false);
    config["mcp"]["theirs"] = json!({});
    sandbox.write(".fx/mcp.json", config.to_string());
    sandbox.write(".fx/AGENTS.md", sandbox.read(".fx/AGENTS.md") + "Mine.\n");
    let rule = sandbox.read(".cursor/rules/mnemo.mdc").replace("memory", "old memory");
    sandbox.write(".cursor/rules/mnemo.mdc", &rule);

    sandbox.mnemo("setup refresh").ok().says("it was edited");
    assert_eq!(sandbox.json(".fx/mcp.json"), config);
    sandbox.mnemo("setup uninstall").ok();
    assert_eq!(sandbox.json(".fx/mcp.json"), json!({ "mcp": { "theirs": {} } }));
    assert_eq!(sandbox.read(".fx/AGENTS.md").trim(), "Mine.");
    assert_eq!(sandbox.read(".cursor/rules/mnemo.mdc"), rule);
}

#[test]
fn a_file_that_two_agents_share_stays_until_both_have_left() {
    for lost in [false, true] {
        let sandbox = Sandbox::new();
        sandbox.write(".codex/AGENTS.md", "Mine.\n");
        std::fs::create_dir(sandbox.path(".fx")).unwrap();
        symlink("../.codex/AGENTS.md", sandbox.path(".fx/AGENTS.md")).unwrap();
        sandbox.mnemo("setup codex fx").ok();
        assert_eq!(sandbox.read(".codex/AGENTS.md").matches("mnemo:start").count(), 1);
        if lost {
            sandbox.lose_record();
        }
        sandbox.mnemo("setup uninstall codex").ok();
        sandbox.mnemo("setup status fx --check").ok();
        sandbox.mnemo("setup uninstall fx").ok();
        assert_eq!(sandbox.read(".codex/AGENTS.md").trim_end(), "Mine.");
    }
}

#[test]
fn without_the_record_every_trace_still_goes() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("init --global --agent all").at("app").ok();
    sandbox.lose_record();
    sandbox.mnemo("deinit").at("app").ok();
    sandbox.mnemo("setup uninstall").ok();
    for (path, content) in sandbox.tree() {
        let is_git = path.contains(".git/");
        assert!(
            !content.contains("mnemo")
                && !path.contains("mnemo")
                && (is_git || content == "folder"),
            "{path}: {content}"
        );
    }
}

#[test]
fn the_record_holds_no_other_tools_secrets() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude.json", r#"{"mcpServers": {"gh": {"env": {"TOKEN": "SECRET"}}}}"#);
    sandbox.mnemo("setup claude").ok();
    assert!(!sandbox.read(sandbox.data_dir().join("installs.json")).contains("SECRET"));
}

#[test]
fn a_removal_that_shifts_another_codex_hook_says_so() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup codex").ok();
    let mut config = sandbox.json(".codex/hooks.json");
    config["hooks"]["Stop"]
        .as_array_mut()
        .unwrap()
        .push(json!({ "hooks": [{ "type": "command", "command": "mine" }] }));
    sandbox.write(".codex/hooks.json", config.to_string());
    sandbox
        .mnemo("setup uninstall")
        .ok()
        .says("shifted position, so Codex will ask you to trust them again");
}

#[test]
fn the_users_own_choices_about_our_tools_stay() {
    const ZED: &str = ".config/zed/settings.json";
    const KIRO: &str = ".kiro/settings/mcp.json";
    let sandbox = Sandbox::new();
    let denial = r#"{"agent": {"tool_permissions": {"tools": {"mcp:mnemo:mem_save": {"default": "deny"}}}}}"#;
    sandbox.write(ZED, denial);
    sandbox.mnemo("setup zed kiro").ok();
    sandbox.write(KIRO, sandbox.read(KIRO).replace(r#""mem_save""#, r#""mem_delete", "mem_save""#));
    sandbox.mnemo("setup refresh").ok();

    let tools = sandbox.json(ZED)["agent"]["tool_permissions"]["tools"].take();
    assert_eq!(tools["mcp:mnemo:mem_save"]["default"], "deny");
    assert_eq!(tools["mcp:mnemo:mem_search"]["default"], "allow");
    assert!(sandbox.read(KIRO).contains("mem_delete"));
    sandbox.mnemo("setup uninstall").ok();
    assert_eq!(sandbox.read(ZED), denial);
    assert!(!sandbox.path(KIRO).exists());
}

#[test]
fn a_projects_jsonc_is_used_where_the_agent_reads_either() {
    let sandbox = Sandbox::new();
    sandbox.project("app");
    sandbox.write("app/.amp/settings.jsonc", "{}");
    sandbox.mnemo("setup amp --project").at("app").ok();
    assert!(sandbox.json("app/.amp/settings.jsonc")["amp.mcpServers"]["mnemo"].is_object());
    assert!(!sandbox.path("app/.amp/settings.json").exists());
}
