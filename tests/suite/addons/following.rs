//! `mnemo follow`: what arrives, and how it stays in step.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

use super::FILE;
use super::made_up::{CLAUDE, SIX_AGENTS, files_with, following, home_with, states};
use crate::support::sandbox::Sandbox;

const SHIP: &str = ".claude/commands/ship.md";
const SHIP_IN_GEMINI: &str = ".gemini/commands/ship.toml";

#[test]
fn every_kind_arrives_with_a_short_report_and_leaves_without_a_trace() {
    let sandbox = home_with(&CLAUDE);
    sandbox.write(".claude/settings.json", r#"{"permissions": {"allow": ["Bash(ls)"]}}"#);
    sandbox.write(FILE, "# Mine.\n");
    let before = sandbox.tree();
    sandbox.mnemo(&format!("setup {SIX_AGENTS}")).ok();
    let set_up = sandbox.tree();

    sandbox.mnemo("follow claudecode --dry-run").ok().says("+++ ~/.gemini/commands/ship.toml");
    let preview = sandbox.mnemo("follow claudecode --dry-run --json").ok().json();
    assert!(preview["dry_run"] == true && preview["files"][0]["diff"].is_string());
    sandbox.assert_tree(&set_up);

    let report = sandbox.mnemo("follow claudecode").ok().stdout;
    insta::assert_snapshot!(report.split("\nNext\n").next().unwrap());
    insta::assert_debug_snapshot!("states", states(&sandbox));
    insta::assert_snapshot!("explained", sandbox.mnemo("addons subagent:critic").ok().stdout);
    assert_eq!(sandbox.mnemo("follow claudecode --json").ok().json()["files"], json!([]));

    sandbox.mnemo("follow --stop claudecode").ok().says("Gemini CLI 6 removed");
    sandbox.assert_tree(&set_up);
    sandbox.mnemo("follow claudecode").ok();
    sandbox.mnemo("setup uninstall").ok();
    sandbox.write(FILE, "# Mine.\n");
    sandbox.assert_tree(&before);
}

#[test]
fn a_part_that_is_changed_renamed_or_deleted_is_so_everywhere() {
    let sandbox = following("claudecode", &CLAUDE);
    let holders = files_with(&sandbox, "wombat");
    for (path, _) in CLAUDE {
        sandbox.write(path, sandbox.read(path).replace("wombat", "pelican"));
    }
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(files_with(&sandbox, "wombat"), [""; 0]);
    assert_eq!(files_with(&sandbox, "pelican"), holders);

    fs::rename(sandbox.path(SHIP), sandbox.path(".claude/commands/launch.md")).unwrap();
    fs::rename(sandbox.path(".claude/skills/notes"), sandbox.path(".claude/skills/jot")).unwrap();
    sandbox.mnemo("setup refresh").ok();
    let paths = Vec::from_iter(sandbox.tree().into_keys()).join(" ");
    assert!(!paths.contains("ship") && !paths.contains("notes"), "{paths}");
    assert!(paths.contains(".gemini/commands/launch.toml") && paths.contains(".agents/skills/jot"));

    for folder in ["commands", "agents", "rules", "skills/jot"] {
        fs::remove_dir_all(sandbox.path(".claude").join(folder)).unwrap();
    }
    sandbox.write(".claude.json", "{}");
    sandbox.write(".claude/CLAUDE.md", "");
    sandbox.mnemo("setup refresh").ok();
    // Where a skill is a copy, the last one is kept.
    let left = files_with(&sandbox, "pelican");
    assert!(left.iter().all(|file| cfg!(windows) && file.contains("/set-aside/")), "{left:?}");
    assert!(states(&sandbox).is_empty() && !sandbox.path(".agents/skills/jot").is_symlink());
}

fn start_session(sandbox: &Sandbox, folder: &str) -> String {
    let payload = json!({ "session_id": "s", "cwd": sandbox.path(folder) });
    sandbox.mnemo("hook claudecode session-start").stdin(payload.to_string()).ok().stdout
}

/// For work that a hook has left to the background.
fn wait_until(is_done: impl Fn() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < Duration::from_secs(60));
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_session_start_passes_a_change_on_only_in_a_marked_project_and_with_auto_sync() {
    let homes = [("app", true), ("app", false), ("unmarked", true)].map(|(folder, auto)| {
        let sandbox = following("claudecode", &CLAUDE);
        sandbox.project("app");
        sandbox.repo("unmarked");
        sandbox.write(".config/mnemo/config.toml", format!("sync.auto = {auto}"));
        fs::rename(sandbox.path(SHIP), sandbox.path(".claude/commands/launch.md")).unwrap();
        (sandbox, folder)
    });
    // The one that is to change starts last, so the others have had as long.
    for (sandbox, folder) in homes.iter().rev() {
        start_session(sandbox, folder);
    }
    let has_arrived = |sandbox: &Sandbox| {
        sandbox.path(".gemini/commands/launch.toml").exists()
            && !sandbox.path(SHIP_IN_GEMINI).exists()
    };
    wait_until(|| has_arrived(&homes[0].0));
    assert!(!has_arrived(&homes[1].0) && !has_arrived(&homes[2].0));
}

#[test]
fn a_session_start_sees_a_change_deep_in_a_skill() {
    let mark = "policy:\n  allow_implicit_invocation: false\n";
    for (file, text, result) in [
        ("lax/notes/new.txt", "New.", ".agents/skills/lax/notes/new.txt"),
        ("sound/agents/openai.yaml", mark, ".gemini/commands/sound.toml"),
    ] {
        let sandbox = home_with(&[
            (".codex/skills/lax/SKILL.md", "No front matter."),
            (".codex/skills/lax/notes/old.txt", "Old."),
            (".codex/skills/sound/SKILL.md", "---\nname: sound\ndescription: A.\n---\nA."),
            (".codex/skills/sound/agents/openai.yaml", "interface: {}"),
        ]);
        sandbox.project("app");
        sandbox.mnemo("setup gemini").ok();
        sandbox.mnemo("follow codex").ok();
        sandbox.write(format!(".codex/skills/{file}"), text);
        start_session(&sandbox, "app");
        wait_until(|| sandbox.path(result).exists());
    }
}

#[test]
fn a_change_that_an_agent_could_not_take_is_tried_again_at_the_next_start() {
    let sandbox = following("claudecode", &CLAUDE);
    sandbox.project("app");
    let settings = sandbox.read(".gemini/settings.json");
    sandbox.write(".gemini/settings.json", "{");
    sandbox.write(".claude.json", sandbox.read(".claude.json").replace("wombat", "pelican"));
    sandbox.mnemo("setup refresh").exits(1);
    sandbox.write(".gemini/settings.json", settings);
    start_session(&sandbox, "app");
    wait_until(|| sandbox.read(".gemini/settings.json").contains("pelican"));
}

#[test]
fn what_stops_the_agents_from_staying_in_step_is_told_once_with_the_command() {
    for (file, name) in [
        (SHIP, "ship.md"),
        (".claude.json", ".claude.json"),
        (".gemini/settings.json", "settings.json"),
        (".local/share/mnemo/installs.json", "installs.json"),
    ] {
        let sandbox = following("claudecode", &CLAUDE);
        sandbox.project("app");
        sandbox.repo("unmarked");
        sandbox.write(SHIP, "Ship the pelican.");
        sandbox.write(file, b"{\xff");
        assert!(!start_session(&sandbox, "app").contains("Run `mnemo"));
        wait_until(|| sandbox.data_dir().join("breakages.json").exists());
        assert_eq!(start_session(&sandbox, "unmarked"), "");

        let reply: serde_json::Value =
            serde_json::from_str(&start_session(&sandbox, "app")).unwrap();
        let line = reply["systemMessage"].as_str().unwrap();
        assert!(line.contains(name) && line.ends_with("Run `mnemo setup refresh`."), "{line}");
        assert_eq!(line.lines().count(), 1);
        sandbox.mnemo("setup refresh").output().says(name);
        assert!(!start_session(&sandbox, "app").contains("Run `mnemo"));
    }
}

#[test]
fn a_source_that_was_mended_meanwhile_is_no_news() {
    let sandbox = following("claudecode", &CLAUDE);
    sandbox.project("app");
    let sound = sandbox.read(".claude.json");
    sandbox.write(".claude.json", "{");
    sandbox.mnemo("setup refresh").exits(1);
    sandbox.write(".claude.json", sound);
    sandbox.mnemo("setup refresh").ok();
    assert!(!start_session(&sandbox, "app").contains("Run `mnemo"));
}

#[test]
fn agents_that_follow_each_other_make_no_loop() {
    let sandbox = home_with(&CLAUDE);
    for (path, text) in [
        (".codex/config.toml", "[mcp_servers.docs]\ncommand = 'docs-mcp'\n"),
        (".codex/AGENTS.md", "Ask the pelican.\n"),
        (".codex/prompts/fix.md", "Fix $1 for the pelican.\n"),
        (".codex/agents/scout.toml", "description = 'Scouts.'\ndeveloper_instructions = 'Go.'"),
        (".agents/skills/plan/SKILL.md", "---\nname: plan\ndescription: Plans.\n---\nPlan.\n"),
        (".cursor/mcp.json", r#"{"mcpServers": {"web": {"url": "https://web.example.com/mcp"}}}"#),
        (".cursor/rules/types.mdc", "---\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\nNo any.\n"),
    ] {
        sandbox.write(path, text);
    }
    sandbox.mnemo("setup claudecode codex cursor gemini").ok();
    sandbox.mnemo("follow claudecode codex cursor gemini").ok();
    let settled = sandbox.tree();
    sandbox.mnemo("setup refresh").ok();
    sandbox.assert_tree(&settled);
    let mut in_claude = states(&sandbox);
    in_claude.values_mut().for_each(|states| states.truncate(states.find(' ').unwrap()));
    insta::assert_debug_snapshot!(in_claude);
    assert!(sandbox.read(".claude/commands/fix.md").contains("Fix $0 for"));
    assert!(sandbox.read(".claude/rules/types.md").contains("*.tsx"));

    // No copy keeps a part alive.
    fs::remove_file(sandbox.path(".codex/prompts/fix.md")).unwrap();
    fs::remove_file(sandbox.path(".codex/AGENTS.md")).unwrap();
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(files_with(&sandbox, "pelican"), [""; 0]);
}

#[test]
fn under_one_name_an_agent_keeps_its_own_and_the_others_get_the_first() {
    let sandbox = home_with(&CLAUDE);
    sandbox.write(".codex/config.toml", "[mcp_servers.db]\ncommand = 'other-mcp'\n");
    sandbox.mnemo("setup claudecode codex gemini").ok();
    let report = sandbox.mnemo("follow codex claudecode").ok();
    report.says("`db` is not passed on: Codex has another of that name, which comes first.");
    assert_eq!(sandbox.json(".gemini/settings.json")["mcpServers"]["db"]["command"], "other-mcp");
    assert_eq!(sandbox.json(".claude.json")["mcpServers"]["db"]["command"], "db-mcp");
}

#[test]
fn a_removed_part_is_skipped_and_its_original_stays() {
    let sandbox = following("claudecode", &CLAUDE);
    sandbox.mnemo("remove command:ship").ok().says("listed under `skip`");
    assert_eq!(files_with(&sandbox, "Ship "), [SHIP]);
    assert!(sandbox.read(FILE).contains(r#"skip = ["command:ship"]"#));
    sandbox.mnemo("addons ship").ok().says("gemini excluded `skip` lists it");
    sandbox.write(FILE, "follow = ['claudecode']");
    sandbox.mnemo("setup refresh").ok();
    assert!(sandbox.path(SHIP_IN_GEMINI).exists());
}

#[test]
fn an_edit_of_a_generated_file_stays_and_is_no_source() {
    let sandbox = following("claudecode gemini", &CLAUDE);
    let edited = sandbox.read(SHIP_IN_GEMINI).replace("wombat", "heron");
    sandbox.write(SHIP_IN_GEMINI, &edited);
    sandbox.write(SHIP, "Ship it, pelican.");
    sandbox.mnemo("setup refresh").ok().says("you wrote or changed");
    fs::remove_file(sandbox.path(SHIP)).unwrap();
    sandbox.mnemo("setup refresh").ok();
    sandbox.mnemo("setup uninstall").ok();
    assert_eq!(files_with(&sandbox, "heron"), [SHIP_IN_GEMINI]);
    assert_eq!(sandbox.read(SHIP_IN_GEMINI), edited);
}

#[test]
fn a_source_that_cannot_be_read_is_named_and_keeps_its_last_good_parts() {
    for (path, bytes, cause) in [
        (
            ".claude.json",
            &b"{\"mcpServ"[..],
            "cannot read ~/.claude.json: a string is never closed",
        ),
        (SHIP, b"\xff\x00\x01", "~/.claude/commands/ship.md cannot be a command: it is not UTF-8"),
        (".claude/agents/critic.md", b"", "critic.md cannot be a subagent: it has no text"),
        (".claude/rules/rust.md", b"```\nopen", "a code fence is left open"),
        (FILE, b"follow = 'claudecode'", "`follow` has a wrong value"),
    ] {
        let sandbox = following("claudecode", &CLAUDE);
        let mut holders = files_with(&sandbox, "wombat");
        holders.retain(|holder| holder != path);
        sandbox.write(path, bytes);
        sandbox.write(".claude/commands/new.md", "New.");
        sandbox.mnemo("setup refresh").output().says(cause);
        assert_eq!(files_with(&sandbox, "wombat"), holders, "{path}");
        assert_eq!(sandbox.path(".gemini/commands/new.toml").exists(), path != FILE);
    }
}

#[test]
fn each_odd_name_is_passed_on_under_a_plain_one_or_explained() {
    let names = ["git/pr", "two words", "v1.2", "größe", "mnemo-notes"];
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.write(format!(".claude/commands/{name}.md"), name);
    }
    sandbox.mnemo("setup gemini").ok();
    sandbox.mnemo("follow claudecode").ok().says("`mnemo-notes` is not passed on: its name");
    insta::assert_debug_snapshot!(states(&sandbox));
}

#[test]
fn an_adopted_copy_that_drifts_from_its_original_is_reported() {
    let sandbox = home_with(&CLAUDE[..1]);
    sandbox.mnemo("setup claudecode cursor").ok();
    sandbox.mnemo("adopt claudecode --yes").ok();
    assert!(!sandbox.mnemo("setup refresh").ok().stdout.contains("left out"));
    sandbox.write(".claude.json", sandbox.read(".claude.json").replace("wombat", "pelican"));
    sandbox.mnemo("setup refresh").ok().says("`db` is left out of Claude Code: it has one of that");
}

#[cfg(unix)]
mod links {
    use super::*;
    use crate::support::sandbox::MNEMO;
    use crate::support::system::{path_with, symlink};

    fn link(sandbox: &Sandbox, path: &str, target: &str) {
        fs::create_dir_all(sandbox.path(path).parent().unwrap()).unwrap();
        symlink(sandbox.path(target), sandbox.path(path)).unwrap();
    }

    #[test]
    fn a_link_into_dotfiles_that_dangles_keeps_its_last_good_parts() {
        let sandbox = home_with(&[("dotfiles/commands/ship.md", "Ship it.")]);
        link(&sandbox, ".claude/commands", "dotfiles/commands");
        sandbox.mnemo("setup gemini").ok();
        sandbox.mnemo("follow claudecode").ok();
        fs::rename(sandbox.path("dotfiles"), sandbox.path("unmounted")).unwrap();
        sandbox.mnemo("setup refresh").exits(1).says("it is a link that leads nowhere");
        assert!(sandbox.read(SHIP_IN_GEMINI).contains("Ship it."));
    }

    /// A link to itself stands for any folder that cannot be entered, since root may enter all others.
    #[test]
    fn a_folder_that_cannot_be_entered_is_named_once_and_keeps_its_last_good_parts() {
        let sandbox = home_with(&CLAUDE);
        sandbox.mnemo("setup gemini").ok();
        sandbox.mnemo("follow claudecode").ok();
        fs::rename(sandbox.path(".claude"), sandbox.path("elsewhere")).unwrap();
        link(&sandbox, ".claude", ".claude");
        let before = sandbox.tree();
        let warnings = sandbox.mnemo("setup refresh").exits(1).stderr;
        assert_eq!(warnings.matches("cannot read ~/.claude: Too many").count(), 1, "{warnings}");
        sandbox.assert_tree(&before);
    }

    #[test]
    fn an_agent_that_is_linked_to_the_source_gets_nothing_twice() {
        let sandbox = home_with(&CLAUDE);
        link(&sandbox, ".codex/AGENTS.md", ".claude/CLAUDE.md");
        link(&sandbox, ".gemini/GEMINI.md", ".claude/CLAUDE.md");
        link(&sandbox, ".agents/skills", ".claude/skills");
        link(&sandbox, ".pi/agent/prompts", ".claude/commands");
        link(&sandbox, ".config/opencode/commands", ".claude/commands");
        sandbox.write(".claude/commands/fix.md", "Fix $0 after !`git status`.");
        sandbox.write(FILE, "follow = ['claudecode']");
        let before = sandbox.tree();
        sandbox.mnemo(&format!("setup {SIX_AGENTS}")).ok();
        let settled = sandbox.tree();
        sandbox.mnemo("setup refresh").ok();
        sandbox.assert_tree(&settled);
        assert_eq!(sandbox.read(".claude/CLAUDE.md").matches("wombat").count(), 1);
        let states = states(&sandbox);
        assert_eq!(states["command ship"], "native wired wired wired native native");
        assert_eq!(states["command fix"], "native weakened weakened weakened native native");
        assert!(states["skill notes"].starts_with("native native native native native"));
        sandbox.mnemo("setup uninstall").ok();
        sandbox.assert_tree(&before);
    }

    #[test]
    fn a_bare_command_leaves_no_path_of_this_machine() {
        let sandbox = home_with(&CLAUDE);
        sandbox.write(".claude/rules/style.md", "See [the guide](../../guide.md).");
        sandbox.write("guide.md", "A guide.");
        let manual = "---\ndescription: Deploys.\ndisable-model-invocation: true\n---\nDeploy.";
        sandbox.write(".claude/skills/deploy/SKILL.md", manual);
        let server = json!({ "command": sandbox.path("bin/db"), "args": [sandbox.path("db")] });
        sandbox.write(".claude.json", json!({ "mcpServers": { "db": server } }).to_string());
        link(&sandbox, "bin/mnemo", MNEMO);
        for args in ["setup all --mnemo-bin mnemo", "follow claudecode"] {
            sandbox.mnemo(args).env("PATH", path_with(&[&sandbox.path("bin")])).ok();
        }
        let mut holders = files_with(&sandbox, sandbox.root.to_str().unwrap());
        holders.retain(|path| !path.starts_with(".local/share/mnemo"));
        assert_eq!(holders, [".claude.json"]);
    }
}
