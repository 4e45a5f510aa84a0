//! Wiring that is right, and silenced by the user's or the agent's own settings. `--fix` leaves them.

use serde_json::json;

const CLAUDE: &str = ".claude/settings.json";
const CODEX: &str = ".codex/config.toml";
const GEMINI: &str = ".gemini/settings.json";
const GEMINI_TRUST: &str = ".gemini/trustedFolders.json";

// Trust.
super::table! {
    hooks_untrusted: "codex", "warning hooks.untrusted", Leaves,
        |m| m.replace(CODEX, "trusted_hash", "# trusted_hash");
    hook_changed_since: "codex", "warning hooks.changed", Leaves,
        |m| m.replace(".codex/hooks.json", "codex stop\"", "codex stop\", \"statusMessage\": \"Hm\"");
    hook_shifted: "codex", "warning hooks.untrusted", Leaves,
        |m| m.replace(".codex/hooks.json", "\"Stop\": [", "\"Stop\": [{\"hooks\": []},");
    trusted_hook_disabled: "codex", "warning hooks.off", Leaves, |m| m.append(CODEX, "enabled = false\n");
    project_hooks_untrusted: "codex", "warning hooks.untrusted", Leaves,
        |m| m.ok("setup --project codex");
    claude_distrusts_folder: "claudecode", "warning folder.untrusted", Leaves,
        |m| m.set(".claude.json", "projects $HOME/shop hasTrustDialogAccepted", json!(false));
    codex_distrusts_folder: "codex", "warning folder.untrusted", Leaves,
        |m| m.append(CODEX, "[projects.\"$HOME/shop\"]\ntrust_level = \"untrusted\"\n");
    gemini_distrusts_parent: "gemini", "warning folder.untrusted", Leaves,
        |m| m.set(GEMINI_TRUST, "$HOME", json!("DO_NOT_TRUST"));
}

// Off switches and deny rules.
super::table! {
    claude_hooks: "claudecode", "warning hooks.off", Leaves,
        |m| m.set(CLAUDE, "disableAllHooks", json!(true));
    claude_hooks_in_project: "claudecode", "warning hooks.off", Leaves,
        |m| m.set("shop/.claude/settings.local.json", "disableAllHooks", json!(true));
    claude_server: "claudecode", "warning mcp.off", Leaves,
        |m| m.set(".claude.json", "projects $HOME/shop disabledMcpServers", json!(["mnemo"]));
    claude_tool: "claudecode", "warning tools.denied", Leaves,
        |m| m.set(CLAUDE, "permissions deny", json!(["mcp__mnemo__mem_save"]));
    claude_plugin: "claudecode", "warning plugin.off", Leaves, |m| {
        m.ok("plugin claudecode --install");
        m.set(CLAUDE, "enabledPlugins mnemo@skills-dir", json!(false));
    };
    claude_catalogue_plugin: "claudecode", "warning plugin.doubled", Leaves,
        |m| m.set(CLAUDE, "enabledPlugins mnemo@team", json!(true));
    codex_inline_hooks: "codex", "warning hooks.two-files", Leaves,
        |m| m.append(CODEX, "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ntype = \"command\"\ncommand = \"true\"\n");
    codex_hooks: "codex", "warning hooks.off", Leaves, |m| m.append(CODEX, "[features]\nhooks = false\n");
    codex_server_in_project: "codex", "warning mcp.off", Leaves,
        |m| m.write("shop/.codex/config.toml", "mcp_servers.mnemo.enabled = false");
    gemini_hooks: "gemini", "warning hooks.off", Leaves,
        |m| m.set(GEMINI, "hooksConfig disabled", json!(["mnemo"]));
    gemini_allows_others: "gemini", "warning mcp.off", Leaves,
        |m| m.set(GEMINI, "mcp allowed", json!(["github"]));
    copilot_hooks: "copilot", "warning hooks.off", Leaves,
        |m| m.set("shop/.github/copilot/settings.json", "disableAllHooks", json!(true));
    cursor_tools: "cursor", "warning tools.denied", Leaves,
        |m| m.set(".cursor/cli-config.json", "permissions deny", json!(["Mcp(mnemo:*)"]));
    antigravity_hooks: "antigravity", "warning hooks.off", Leaves,
        |m| m.set(".gemini/config/hooks.json", "mnemo enabled", json!(false));
    droid_hooks: "droid", "warning hooks.off", Leaves,
        |m| m.set(".factory/settings.json", "hooks hooksDisabled", json!(true));
    droid_hooks_in_their_own_file: "droid", "warning hooks.off", Leaves,
        |m| m.set(".factory/hooks.json", "hooksDisabled", json!(true));
    grok_server: "grok", "warning mcp.off", Leaves,
        |m| m.replace(".grok/config.toml", "[mcp_servers.mnemo]\n", "[mcp_servers.mnemo]\nenabled = false\n");
    devin_server: "devin", "warning mcp.off", Leaves,
        |m| m.set(".config/devin/mcp_config.json", "mcpServers mnemo disabled", json!(true));
    windsurf_server: "windsurf", "warning mcp.off", Leaves,
        |m| m.set(".codeium/windsurf/mcp_config.json", "mcpServers mnemo disabled", json!(true));
    opencode_server: "opencode", "warning mcp.off", Leaves,
        |m| m.set(".config/opencode/opencode.json", "mcp mnemo enabled", json!(false));
    pi_server: "pi", "warning mcp.off", Leaves,
        |m| m.set(".pi/agent/mcp.json", "mcpServers mnemo enabled", json!(false));
    fx_server: "fx", "warning mcp.off", Leaves,
        |m| m.set(".fx/mcp.json", "mcp mnemo enabled", json!(false));
}

// Hidden, cut off or shadowed.
super::table! {
    droid_event_replaced: "droid", "warning hooks.hidden", Leaves,
        |m| m.set(".factory/hooks.json", "Stop", json!([]));
    droid_event_replaced_in_the_older_file: "droid", "warning hooks.hidden", Leaves,
        |m| m.write(".factory/hooks/hooks.json", r#"{"SessionStart": []}"#);
    openhands_project_hooks: "openhands", "warning hooks.hidden", Leaves,
        |m| m.write("shop/.openhands/hooks.json", "{}");
    override_in_home: "codex", "warning instructions.hidden", Leaves,
        |m| m.write(".codex/AGENTS.override.md", "Be brief.\n");
    override_in_project: "codex", "warning rules.hidden", Leaves,
        |m| m.write("shop/AGENTS.override.md", "");
    instructions_too_long: "windsurf", "warning instructions.cut", Leaves,
        |m| m.prepend(".codeium/windsurf/memories/global_rules.md", &"Be brief.\n".repeat(599));
    rules_too_long: "codex", "warning rules.cut", Leaves,
        |m| m.prepend("shop/AGENTS.md", &"Be brief.\n".repeat(3270));
    project_server: "cursor", "warning mcp.shadowed", Leaves,
        |m| m.set("shop/.cursor/mcp.json", "mcpServers mnemo command", json!("other"));
    local_server: "claudecode", "warning mcp.shadowed", Leaves,
        |m| m.set(".claude.json", "projects $HOME/shop mcpServers mnemo command", json!("other"));
}

// What looks like one of those, and is none.
super::table! {
    project_turns_hooks_back_on: "claudecode", "", Leaves, |m| {
        m.set(CLAUDE, "disableAllHooks", json!(true));
        m.set("shop/.claude/settings.json", "disableAllHooks", json!(false));
    };
    hooks_off_but_not_chosen: "claudecode", "", Leaves, |m| {
        m.ok("setup claudecode --hooks none");
        m.set(CLAUDE, "disableAllHooks", json!(true));
    };
    other_tools_denied: "claudecode", "", Leaves,
        |m| m.set(CLAUDE, "permissions deny", json!(["mcp__mnemonic", "mcp__mnemo__mem_delete"]));
    nearest_trust_wins: "gemini", "", Leaves, |m| {
        m.set(GEMINI_TRUST, "$HOME", json!("DO_NOT_TRUST"));
        m.set(GEMINI_TRUST, "$HOME/shop/", json!("TRUST_FOLDER"));
    };
    folder_trust_off: "gemini", "", Leaves, |m| {
        m.set(GEMINI_TRUST, "$HOME/shop", json!("DO_NOT_TRUST"));
        m.set(GEMINI, "security folderTrust enabled", json!(false));
    };
    empty_override_in_home: "codex", "", Leaves, |m| m.write(".codex/AGENTS.override.md", "\n");
    long_text_after_the_section: "codex", "", Leaves,
        |m| m.append("shop/AGENTS.md", &"Be brief.\n".repeat(4000));
    project_server_is_ours: "copilot,claudecode", "", Leaves, |m| m.ok("setup --project claudecode");
}
