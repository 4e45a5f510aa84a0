use serde_json::json;

use crate::support::sandbox::{Sandbox, mnemo_path};
use crate::support::system::slashed;

/// Windows gets a copy of the skill where this shows a link.
#[cfg(unix)]
#[test]
fn setup_says_what_it_did_granted_and_left_to_do() {
    let sandbox = Sandbox::new();
    sandbox.write(".cursor/mcp.json", "{}\n");
    insta::assert_snapshot!(
        sandbox.mnemo("setup --global --agent=claudecode,codex,cursor").ok().stdout
    );
}

#[test]
fn print_config_shows_each_snippet_and_writes_nothing() {
    let sandbox = Sandbox::new();
    let printed =
        sandbox.mnemo("setup print-config codex --mnemo-bin mnemo --hooks minimal").ok().stdout;
    insta::assert_snapshot!(printed.split("==> ~/.agents").next().unwrap());
    assert_eq!(sandbox.whole_tree().len(), 1);
}

#[test]
fn only_detected_agents_are_set_up_and_none_is_an_error() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup").exits(1).says("no agent was detected").says("mnemo setup --agent=");
    assert_eq!(sandbox.whole_tree().len(), 1);
    sandbox.write(".fx/history", "");
    sandbox.mnemo("setup").ok();
    let folders: Vec<_> =
        sandbox.tree().into_keys().filter(|path| path.matches('/').count() == 1).collect();
    assert_eq!(folders, ["home/.agents", "home/.fx"]);
}

#[test]
fn agents_are_named_by_alias_in_any_case_and_typos_get_a_suggestion() {
    let sandbox = Sandbox::new();
    sandbox
        .mnemo("setup CLAUDE --agent Pi --agent=fx,pi")
        .ok()
        .says("Claude Code")
        .says("~/.pi/agent")
        .says("~/.fx");
    sandbox.mnemo("setup --agent=cursr").exits(2).says("did you mean `cursor`?");
}

#[test]
fn folder_variables_move_the_files() {
    let cases = [
        (
            "claudecode",
            "CLAUDE_CONFIG_DIR",
            &[".claude.json", "settings.json", "CLAUDE.md", "skills/mnemo-memory"][..],
        ),
        ("codex", "CODEX_HOME", &["config.toml", "hooks.json", "AGENTS.md"]),
        ("gemini", "GEMINI_CLI_HOME", &[".gemini/settings.json", ".agents/skills/mnemo-memory"]),
        (
            "copilot",
            "COPILOT_HOME",
            &["mcp-config.json", "hooks/mnemo.json", "skills/mnemo-memory"],
        ),
        ("pi", "PI_CODING_AGENT_DIR", &["mcp.json", "extensions/mnemo.js"]),
        ("opencode", "XDG_CONFIG_HOME", &["opencode/opencode.json", "opencode/plugins/mnemo.js"]),
        ("opencode", "OPENCODE_CONFIG_DIR", &["opencode.json", "AGENTS.md"]),
        #[cfg(unix)]
        ("devin", "XDG_CONFIG_HOME", &["devin/mcp_config.json"]),
    ];
    for (agent, variable, files) in cases {
        let sandbox = Sandbox::new();
        let (before, moved) = (sandbox.tree(), sandbox.root.join("moved"));
        sandbox.mnemo("setup").arg(agent).env(variable, &moved).ok();
        for file in files {
            assert!(moved.join(file).exists(), "{variable}: {file}");
        }
        // The record knows where they went.
        sandbox.mnemo("setup uninstall").ok();
        sandbox.assert_tree(&before);
    }
}

#[test]
fn two_profiles_of_one_agent_live_side_by_side() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup codex").ok();
    sandbox.mnemo("setup codex").env("CODEX_HOME", sandbox.path("work")).ok();
    std::fs::remove_file(sandbox.path("work/hooks.json")).unwrap();
    sandbox
        .mnemo("setup refresh --verbose")
        .ok()
        .says("created ~/work/hooks.json")
        .says("unchanged ~/.codex/hooks.json");
}

#[test]
fn a_refresh_that_changes_nothing_fits_a_screen() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup all").ok();
    let output = sandbox.mnemo("setup refresh").ok();
    assert!(output.stdout.starts_with("Nothing to change: "), "{}", output.stdout);
    assert!(output.stdout.lines().count() < 24, "{}", output.stdout);
}

#[test]
fn the_home_flag_shuts_out_every_variable() {
    let sandbox = Sandbox::new();
    let other = sandbox.root.join("other");
    std::fs::create_dir(&other).unwrap();
    let variables =
        ["CODEX_HOME", "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "MNEMO_DATA_DIR"];
    let run = sandbox.mnemo("setup --agent all --home").arg(&other);
    variables.iter().fold(run, |run, name| run.env(name, sandbox.path("leak"))).ok();
    assert!(other.join(".codex/config.toml").exists());
    assert_eq!(sandbox.home.read_dir().unwrap().count(), 0);
}

#[test]
fn a_copied_home_is_uninstalled_in_the_copy() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup cursor").ok();
    sandbox.shell("", "cp -a . ../copy");
    sandbox.mnemo("setup uninstall --home ../copy").home(&sandbox.root).ok();
    assert!(
        sandbox.path(".cursor/mcp.json").exists() && !sandbox.root.join("copy/.cursor").exists()
    );
}

#[test]
fn another_data_folder_goes_into_both_commands() {
    let sandbox = Sandbox::new();
    let data = sandbox.path("my data");
    sandbox.mnemo("setup cursor").env("MNEMO_DATA_DIR", &data).ok();
    assert_eq!(
        sandbox.json(".cursor/mcp.json")["mcpServers"]["mnemo"]["args"],
        json!(["mcp", "--data-dir", data])
    );
    let command =
        format!("{} hook cursor stop --data-dir '{}'", slashed(mnemo_path()), data.display());
    assert_eq!(sandbox.json(".cursor/hooks.json")["hooks"]["stop"][0]["command"], command);
}

#[test]
fn choices_are_remembered_and_can_be_changed() {
    let sandbox = Sandbox::new();
    let hooks = || {
        sandbox.json(".claude/settings.json")["hooks"].as_object().map_or(0, |events| events.len())
    };
    let output =
        sandbox.mnemo("setup claude codex gemini copilot --no-approve --hooks minimal").ok();
    assert!(!output.stdout.contains("without asking"));
    for lost in [false, true] {
        if lost {
            sandbox.lose_record();
        }
        sandbox.mnemo("setup refresh").ok();
        assert_eq!(hooks(), 1);
        assert!(
            !sandbox
                .tree()
                .iter()
                .any(|(path, text)| !path.ends_with(".md") && text.contains("mem_save"))
        );
    }
    sandbox.mnemo("setup claude --approve --hooks all").ok().says("see --verbose");
    sandbox.mnemo("setup claude --verbose").ok().says("mcp__mnemo__mem_save");
    assert!(hooks() > 5);
    sandbox.mnemo("setup claude --hooks none").ok();
    assert_eq!(hooks(), 0);
    sandbox.mnemo("setup status --check").ok();
}

#[test]
fn windsurf_brings_devin_where_that_is_installed() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup windsurf").ok();
    assert!(!sandbox.path(".config/devin").exists());
    sandbox.write(".config/devin/config.json", "{}");
    sandbox.mnemo("setup windsurf").ok().says("Devin succeeds Windsurf");
    assert!(sandbox.path(".config/devin/mcp_config.json").exists());
}

#[test]
fn the_file_that_the_agent_really_reads_is_chosen() {
    let cases = [
        ("claudecode", ".claude/.config.json", "{}", "/mcpServers/mnemo", ".claude.json"),
        (
            "opencode",
            ".config/opencode/opencode.jsonc",
            "{}",
            "/mcp/mnemo",
            ".config/opencode/opencode.json",
        ),
        ("fx", ".fx/mcp.json", r#"{"mcpServers": {}}"#, "/mcpServers/mnemo", ".fx/other"),
    ];
    for (agent, file, content, pointer, untouched) in cases {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        sandbox.mnemo("setup").arg(agent).ok();
        assert!(sandbox.json(file).pointer(pointer).is_some(), "{agent}");
        assert!(!sandbox.path(untouched).exists(), "{agent}");
    }
}

#[test]
fn opencode_keeps_seeing_the_users_claude_md() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup opencode claude").ok();
    assert!(sandbox.path(".config/opencode/AGENTS.md").exists());
    sandbox
        .write(".claude/CLAUDE.md", format!("Be brief.\n\n{}", sandbox.read(".claude/CLAUDE.md")));
    sandbox.mnemo("setup status --check").exits(1);
    sandbox.mnemo("setup refresh").ok();
    assert!(!sandbox.path(".config/opencode/AGENTS.md").exists());
    let listed = || sandbox.json(".config/opencode/opencode.json")["instructions"].take();
    assert_eq!(listed(), json!([sandbox.path(".claude/CLAUDE.md")]), "version 2 reads it only so");
    sandbox.mnemo("setup uninstall claude").ok();
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(listed(), json!([sandbox.path(".config/opencode/mnemo.md")]));
}

#[test]
fn status_is_a_grid_and_check_fails_on_drift() {
    let sandbox = Sandbox::new();
    sandbox.mnemo("setup cursor fx codex").ok();
    sandbox.mnemo("setup status --check").ok();
    sandbox.mnemo("setup status --check pi").exits(1);
    sandbox.write(".pi/agent/settings.json", "{}");
    sandbox.write(".codex/config.toml", "[broken");
    sandbox.write(".fx/AGENTS.md", "<!-- mnemo:start -->\nold\n<!-- mnemo:end -->\n");
    std::fs::remove_file(sandbox.path(".cursor/hooks.json")).unwrap();
    insta::assert_snapshot!(sandbox.mnemo("setup status --check").exits(1).stdout);
    assert_eq!(sandbox.mnemo("setup status --json").ok().json()["agents"][1]["hooks"], "missing");
}

#[test]
fn a_dry_run_writes_nothing_and_shows_no_secrets() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".cursor/mcp.json",
        r#"{"mcpServers":{"gh":{"env":{"TOKEN":"SECRET \" SECRET","PIN":123456789}}}}"#,
    );
    sandbox.write(".gemini/settings.json", "{\n  // SECRET\n  \"key\": \"SECRET\"\n}");
    sandbox.write(
        ".codex/config.toml",
        "[mcp_servers.mnemo]\ncommand = 'SECRET'\nkey = \"\"\"\nSECRET\"\"\" # SECRET\n",
    );
    sandbox.write(".codex/AGENTS.md", "The password is SECRET.\n");
    let before = sandbox.whole_tree();
    for flags in ["", "--json"] {
        let output = sandbox.mnemo(&format!("setup cursor gemini codex --dry-run {flags}")).ok();
        assert!(
            !output.stdout.contains("SECRET") && !output.stdout.contains("123456789"),
            "{}",
            output.stdout
        );
        output.says("@@").says("hook cursor stop");
    }
    let coloured = sandbox.mnemo("setup fx --dry-run").env("CLICOLOR_FORCE", "1").ok();
    assert!(coloured.stdout.contains("\x1b[32m+"));
    assert_eq!(sandbox.whole_tree(), before);
}

#[test]
fn a_closed_pipe_ends_quietly_after_the_work_is_done() {
    let sandbox = Sandbox::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = sandbox.mnemo("setup --agent all").command.stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
    sandbox.mnemo("setup status --check --agent all").ok();
}

#[test]
fn the_bare_command_says_what_to_run_next() {
    let sandbox = Sandbox::new();
    let repo = sandbox.repo("app");
    sandbox.mnemo("").at(&repo).ok().says("Next `mnemo setup`");
    sandbox.mnemo("setup fx").ok();
    sandbox.mnemo("").at(&repo).ok().says("Next `mnemo init`");
    sandbox.mnemo("init").at(&repo).ok();
    sandbox.mnemo("").at(&repo).ok().says("~/app, 0 memories").says("Next `mnemo doctor`");
}

#[test]
fn each_permission_is_named_once_and_every_line_fits() {
    let sandbox = Sandbox::new();
    let report = sandbox.mnemo("setup --agent all --dry-run --json").ok().json();
    for grant in report["permissions"].as_array().unwrap() {
        assert_eq!(grant["allow"].as_array().unwrap().len(), 7, "{grant}");
    }
    let output = sandbox.mnemo("setup --agent all --verbose").ok();
    output.says("Zed: mcp:mnemo:mem_save,").says("settings.json MCP server, permissions, hooks");
    // A path is never broken, and some are long on Windows and macOS.
    let is_a_path = |line: &str| line[12..].starts_with("~/") && !line[12..].contains("  ");
    assert!(output.stdout.lines().all(|line| line.len() <= 80 || is_a_path(line)));
    assert!(!output.stdout.ends_with("\n\n"));
}

#[test]
fn every_run_says_what_still_silences_mnemo() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/settings.json", r#"{"disableAllHooks": true}"#);
    for _ in 0..2 {
        let output = sandbox.mnemo("setup codex claude").ok();
        output.says("Claude Code: ~/.claude/settings.json switches its hooks off; take");
        assert_eq!(output.stdout.matches("- Codex:").count(), 1, "{}", output.stdout);
        output.says("trust");
    }
    let hookless = sandbox.mnemo("setup codex --hooks none").ok();
    assert!(!hookless.stdout.contains("trust"));
}

#[test]
fn refresh_and_uninstall_say_what_they_did_not_reach() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    sandbox.mnemo("init --global --agent cursor").at("app").ok();
    sandbox.mnemo("setup --project cursor").at("app").ok();
    sandbox.mnemo("setup refresh cursor codex").ok().says("not refreshed: codex.");
    let output = sandbox.mnemo("setup uninstall").ok();
    output.says("~/app too, run `mnemo deinit`").says("run `mnemo setup uninstall --project`");
}
