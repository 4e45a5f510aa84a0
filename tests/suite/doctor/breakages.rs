//! Damage to mnemo's own wiring, project files and store.

use serde_json::json;

use crate::support::system::{exe, make_read_only};

const STORE: &str = ".local/share/mnemo/memory.db";
const RECORD: &str = ".local/share/mnemo/installs.json";
const CONFIG: &str = ".config/mnemo/config.toml";
const SKILL: &str = ".agents/skills/mnemo-memory/SKILL.md";
const CLAUDE: &str = ".claude/settings.json";

// An agent's files.
super::table! {
    server_removed: "claudecode", "error mcp.missing", Mends,
        |m| m.set(".claude.json", "mcpServers", json!({}));
    server_outdated: "cursor", "warning mcp.stale", Mends,
        |m| m.set(".cursor/mcp.json", "mcpServers mnemo env MNEMO_AGENT", json!("old"));
    hook_file_deleted: "cursor", "error hooks.missing", Mends, |m| m.remove(".cursor/hooks.json");
    one_hook_removed: "claudecode", "error hooks.missing", Mends,
        |m| m.set(CLAUDE, "hooks Stop", json!([]));
    hook_twice: "cursor", "warning hooks.doubled", Mends, |m| {
        let hook = &m.json(".cursor/hooks.json")["hooks"]["stop"][0];
        m.set(".cursor/hooks.json", "hooks stop", json!([hook, hook]));
    };
    hook_outdated: "gemini", "warning hooks.stale", Mends,
        |m| m.replace(".gemini/settings.json", if cfg!(windows) { "; exit 0" } else { " || true" }, "");
    shim_deleted: "pi", "error hooks.missing", Mends, |m| m.remove(".pi/agent/extensions/mnemo.js");
    program_moved: "claudecode", "error hooks.dangling, error mcp.dangling", Mends,
        |m| m.remove(&exe("bin/mnemo"));
    permissions_removed: "claudecode", "warning permissions.missing", Mends,
        |m| m.set(CLAUDE, "permissions allow", json!([]));
    instructions_removed: "fx", "warning instructions.missing", Mends,
        |m| m.write(".fx/AGENTS.md", "Be brief.\n");
    instructions_outdated: "devin", "warning instructions.stale", Mends,
        |m| m.replace(".config/devin/AGENTS.md", "mem_context", "mem_find");
    instructions_twice: "fx", "warning instructions.doubled", Mends,
        |m| m.append(".fx/AGENTS.md", &m.read(".fx/AGENTS.md"));
    skill_deleted: "claudecode", "warning skill.missing", Mends, |m| m.remove(".agents");
    #[cfg(unix)]
    skill_link_deleted: "pi", "warning skill.missing", Mends,
        |m| m.remove(".pi/agent/skills/mnemo-memory");
    skill_edited: "fx", "warning file.edited", Leaves, |m| m.prepend(SKILL, "Mine.\n");
    path_taken: "cursor", "warning file.taken", Leaves,
        |m| m.write(".cursor/rules/mnemo.mdc", "Mine.\n");
    command_replaced: "cursor", "warning mcp.other-program", Mends,
        |m| m.set(".cursor/mcp.json", "mcpServers mnemo", json!({ "command": "other" }));
    hook_file_malformed: "cursor", "error file.malformed", Leaves,
        |m| m.write(".cursor/hooks.json", "{");
    toml_malformed: "codex", "error file.malformed", Leaves,
        |m| m.append(".codex/config.toml", "[mcp_servers.mnemo]\n");
    marker_unpaired: "fx", "error file.malformed", Leaves,
        |m| m.replace(".fx/AGENTS.md", "<!-- mnemo:end -->", "");
    comment_in_strict_file: "claudecode", "error file.rejected", Leaves,
        |m| m.prepend(CLAUDE, "// Mine.\n");
    byte_order_mark: "gemini", "error file.rejected", Leaves,
        |m| m.prepend(".gemini/settings.json", "\u{feff}");
    stray_top_level_key: "codex", "error file.rejected", Leaves,
        |m| m.set(".codex/hooks.json", "version", json!(1));
    #[cfg(unix)]
    pipe_for_a_file: "fx", "error file.unreadable", Leaves, |m| {
        m.remove(".fx/AGENTS.md");
        m.program("mkfifo", ".fx/AGENTS.md").ok();
    };
    read_only_and_empty: "cursor", "error mcp.missing", Leaves, |m| {
        m.write(".cursor/mcp.json", "{}");
        make_read_only(m.path(".cursor/mcp.json"));
    };
    go_mnemo_server: "claudecode", "warning file.leftover", Mends,
        |m| m.set(".claude/.mcp.json", "mcpServers mnemo", json!({ "command": "mnemo", "args": ["mcp"] }));
}

// Plugins, project scope and profiles.
super::table! {
    plugin_beside_config: "cursor", "warning plugin.doubled", Mends,
        |m| m.ok("plugin cursor --out ../.cursor/plugins/local/mnemo");
    config_beside_plugin: "cursor", "warning plugin.doubled", Mends, |m| {
        let hooks = m.read(".cursor/hooks.json");
        m.ok("plugin cursor --install");
        m.write(".cursor/hooks.json", hooks);
    };
    plugin_manifest_deleted: "claudecode", "error plugin.missing", Mends, |m| {
        m.ok("plugin claudecode --install");
        m.remove(".claude/skills/mnemo/.claude-plugin/plugin.json");
    };
    project_hooks_deleted: "cursor", "error hooks.missing", Mends, |m| {
        m.ok("setup --project cursor");
        m.remove("shop/.cursor/hooks.json");
    };
    project_command_not_on_path: "cursor", "warning command.not-found", Leaves, |m| {
        m.ok("setup --project cursor --mnemo-bin mnemo-nightly");
    };
    #[cfg(unix)]
    bare_command: "cursor", "warning command.needs-shell", Leaves, |m| {
        m.link("bin/mnemo", "bin/mnemo-nightly");
        m.ok("setup cursor --mnemo-bin mnemo-nightly");
    };
    other_profile: "pi", "warning agent.other-profile", Leaves, |m| {
        m.ok("setup uninstall pi");
        m.run("setup pi").env("PI_CODING_AGENT_DIR", m.path("work")).ok();
    };
    second_profile_broken: "pi", "error mcp.missing", Mends, |m| {
        m.run("setup pi").env("PI_CODING_AGENT_DIR", m.path("work")).ok();
        m.remove("work/mcp.json");
    };
    other_store: "cursor", "warning command.other-store", Leaves,
        |m| m.ok("init --global --agent=cursor --data-dir ../elsewhere");
    store_of_the_command_gone: "cursor", "warning hooks.stale, warning mcp.stale", Mends, |m| {
        m.ok("setup cursor --data-dir ../elsewhere");
        m.remove("elsewhere");
    };
    nothing_set_up: "fx", "warning agents.none", Leaves, |m| m.ok("setup uninstall fx");
    uninstall_cut_short: "fx,pi", "warning agent.half-removed", Leaves, |m| {
        make_read_only(m.path(".fx/mcp.json"));
        m.run("setup uninstall fx").exits(1);
    };
    spec_gone: "fx", "warning agent.no-spec", Leaves, |m| {
        m.write(".config/mnemo/agent-specs/acme.toml", super::healthy::USER_SPEC);
        m.ok("setup acme");
        m.remove(".config/mnemo/agent-specs");
    };
}

// The project.
super::table! {
    marker_malformed: "fx", "error marker.invalid", Leaves, |m| m.write("shop/.mnemo", "{");
    marker_cleaned_away: "fx", "warning marker.missing", Leaves, |m| m.remove("shop/.mnemo");
    marker_committed: "fx", "warning marker.tracked", Leaves, |m| _ = m.git("shop", "add -f .mnemo");
    marker_from_a_clone: "fx", "warning marker.cloned", Leaves, |m| {
        m.write("shop/.mnemo", r#"{"id": "theirs"}"#);
        m.git("shop", "add -f .mnemo");
    };
    marker_copied: "fx", "warning marker.copied", Leaves, |m| {
        m.run("init --agent=fx").at(m.repo("blog")).ok();
        m.write("shop/.mnemo", m.read("blog/.mnemo"));
    };
    ignore_line_removed: "fx", "warning ignore.missing", Mends, |m| m.remove("shop/.gitignore");
    ignore_line_undone: "fx", "warning marker.not-ignored", Leaves,
        |m| m.append("shop/.gitignore", "!.mne*\n");
    rules_deleted: "cursor", "warning rules.missing", Mends, |m| m.remove("shop/.cursor");
    rules_outdated: "fx", "warning rules.stale", Mends,
        |m| m.replace("shop/AGENTS.md", "mem_context", "mem_find");
    rules_lead_outside: "cursor", "warning file.outside", Leaves, |m| {
        m.remove("shop/.cursor");
        m.link(".agents", "shop/.cursor");
    };
    projection_deleted: "windsurf", "warning projection.missing", Mends,
        |m| m.remove("shop/.windsurf/rules/mnemo-memory.md");
    projection_committed: "windsurf", "warning projection.tracked", Leaves, |m| {
        m.git("shop", "add -f .windsurf");
        m.ok("init --agent=windsurf");
    };
    competing_memory: "fx", "warning project.memory-file", Leaves,
        |m| m.write("shop/MEMORY.md", "We use tabs.\n");
}

// mnemo's own files.
super::table! {
    store_damaged: "windsurf", "error store.unusable", Leaves, |m| m.write(STORE, [b'x'; 8192]);
    store_from_the_future: "fx", "error store.unusable", Leaves, |m| {
        let store = rusqlite::Connection::open(m.path(STORE)).unwrap();
        store.pragma_update(None, "user_version", 999).unwrap();
    };
    #[cfg(unix)]
    store_exposed: "fx", "warning store.exposed", Mends, |m| m.chmod(STORE, 0o644);
    #[cfg(unix)]
    store_read_only: "fx", "error store.read-only", Mends, |m| m.chmod(STORE, 0o400);
    data_folder_deleted: "cursor", "error store.no-folder", Mends, |m| m.remove(".local/share/mnemo");
    record_damaged: "cursor", "error mcp.missing, error record.unreadable", Leaves, |m| {
        m.write(RECORD, "{");
        m.remove(".cursor/mcp.json");
    };
    folder_record_damaged: "fx", "error record.unreadable", Leaves,
        |m| m.write(".local/share/mnemo/folders.json", "{");
    settings_malformed: "cursor", "error config.invalid", Leaves, |m| m.write(CONFIG, "[hooks");
    setting_misspelt: "fx", "warning config.unknown-key", Leaves,
        |m| m.write(CONFIG, "hooks.enable = false");
    own_hooks_switch: "cursor", "warning config.hooks-off", Leaves,
        |m| m.write(CONFIG, "hooks.enabled = false");
    own_capture_switch: "cursor", "warning config.capture-off", Leaves,
        |m| m.write(CONFIG, "hooks.auto_save = false");
    user_spec_broken: "fx", "error spec.invalid", Leaves,
        |m| m.write(".config/mnemo/agent-specs/acme.toml", "id =");
    hook_failed: "claudecode", "warning hooks.last-error", Leaves,
        |m| _ = m.run("hook claudecode prompt").stdin("{").ok();
    another_mnemo_on_path: "fx", "warning path.other-mnemo", Leaves, |m| {
        m.run("setup fx --mnemo-bin").arg(crate::support::sandbox::mnemo_path()).ok();
        m.remove(&exe("bin/mnemo"));
        m.script("bin/mnemo", "");
    };
}
