//! What the commands say is true, and helps.

use super::FILE;
use super::made_up::{CLAUDE, home_with};

#[test]
fn weakening_is_not_advised_where_it_cannot_help() {
    let skill = "---\nname: deploy\ndescription: D.\ndisable-model-invocation: true\n---\nGo.";
    let sandbox = home_with(&[("deploy/SKILL.md", skill)]);
    sandbox.mnemo("setup zed").ok();
    let output = sandbox.mnemo("add skill deploy").ok();
    assert!(!output.says("it reads only the skills").stdout.contains("weaken"));
}

#[test]
fn adopt_does_not_blame_its_source_and_leaves_what_is_skipped() {
    let servers = r#"{"mcpServers": {"old": {"command": "old"},
        "db": {"command": "db", "env": {"KEY": "Zq7wombat"}}, "ci": {"command": "ci", "env": {"KEY": "Zq7heron"}}}}"#;
    let sandbox = home_with(&[(".claude.json", servers), (FILE, "skip = ['old']\n")]);
    sandbox.mnemo("setup claudecode codex").ok();
    let said = sandbox.mnemo("adopt claudecode --yes").ok().stdout;
    assert!(!said.contains("left out"), "{said}");
    let declared = sandbox.read(FILE);
    assert!(declared.contains("servers.db") && !declared.contains("servers.old"), "{declared}");
}

#[test]
fn a_followed_server_that_names_nothing_to_start_is_reported() {
    let sandbox = home_with(&[(".claude.json", r#"{"mcpServers": {"db": {"comand": "x"}}}"#)]);
    sandbox.mnemo("setup codex").ok();
    sandbox.mnemo("follow claudecode").ok().says("neither a command nor an address");
}

#[test]
fn the_counts_stand_in_one_column() {
    let sandbox = home_with(&CLAUDE);
    sandbox.mnemo("setup codex copilot-intellij").ok();
    let said = sandbox.mnemo("follow claudecode").ok().stdout;
    let column = |agent: &str| {
        let line = said.lines().find(|line| line.starts_with(&format!("  {agent} "))).unwrap();
        line.find(|c: char| c.is_ascii_digit()).unwrap()
    };
    assert_eq!(column("Codex"), column("Copilot JetBrains"), "{said}");
}

#[test]
fn add_speaks_plainly() {
    let sandbox = home_with(&[("bad.md", "No description.")]);
    let output = sandbox.mnemo("add subagent bad.md").output();
    assert!(!output.says("cannot be a subagent").stderr.contains("cannot be added"));
    for (kind, has_flag) in [("rule", false), ("skill", false), ("server", true), ("hook", true)] {
        let help = sandbox.mnemo(&format!("add {kind} --help")).ok().stdout;
        assert_eq!(help.contains("--per-project"), has_flag, "{help}");
    }
    sandbox.mnemo("add rule bad.md --per-project").output().says("`per_project` means nothing");
    sandbox.mnemo("add deny x --shell sudo").ok().says("The deny rule `x` is declared");
}

#[test]
fn kilo_does_not_take_our_settings_for_an_earlier_releases() {
    let (config, mark) = (".config/kilo/kilo.json", ".config/kilo/.bash-permission-migrated");
    for (before, is_marked) in
        [(None, true), (Some("{}"), true), (Some(r#"{"model": "m"}"#), false)]
    {
        let sandbox = home_with(&[]);
        before.into_iter().for_each(|text| sandbox.write(config, text));
        sandbox.mnemo("setup kilo").ok();
        assert_eq!(sandbox.path(mark).exists(), is_marked, "{before:?}");
        sandbox.mnemo("setup uninstall kilo").ok();
        assert!(!sandbox.path(mark).exists(), "{before:?}");
    }

    let sandbox = home_with(&[]);
    sandbox.mnemo("setup kilo").ok();
    sandbox.write(".config/kilo/kilo.jsonc", r#"{"model": "m"}"#);
    sandbox.mnemo("setup uninstall kilo").ok();
    assert!(sandbox.path(mark).exists(), "the user's own settings need it now");
}
