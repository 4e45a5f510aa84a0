//! Skills and rules.

#[cfg(unix)]
use std::fs;

#[cfg(unix)]
use super::state;
use super::with_dotfiles;
#[cfg(unix)]
use crate::support::system::symlink;

#[cfg(unix)]
#[test]
fn a_skill_is_linked_or_copied_with_all_its_files() {
    use std::os::unix::fs::PermissionsExt;
    let sandbox = with_dotfiles();
    sandbox.mnemo("setup claudecode kiro").ok();
    sandbox.mnemo("add skill dotfiles/heron").ok();
    for link in [".agents/skills/heron", ".claude/skills/heron"] {
        assert_eq!(fs::read_link(sandbox.path(link)).unwrap(), sandbox.path("dotfiles/heron"));
    }
    let copy = sandbox.path(".kiro/skills/heron");
    assert!(!copy.is_symlink());
    assert_eq!(fs::read(copy.join("assets/logo.bin")).unwrap(), [0, 255, 13, 10]);
    assert_eq!(copy.join("check.sh").metadata().unwrap().permissions().mode() & 0o100, 0o100);

    fs::rename(sandbox.path("dotfiles/heron/check.sh"), sandbox.path("dotfiles/heron/new.sh"))
        .unwrap();
    assert_eq!(state(&sandbox, "skill heron", "kiro"), "stale");
    sandbox.mnemo("setup refresh").ok();
    assert!(copy.join("new.sh").exists() && !copy.join("check.sh").exists());

    sandbox.write(copy.join("notes.md"), "Mine.");
    assert_eq!(state(&sandbox, "skill heron", "kiro"), "yours");
    sandbox.mnemo("remove heron").ok();
    assert!(copy.join("notes.md").exists() && !sandbox.path(".claude/skills/heron").exists());
    assert!(sandbox.path("dotfiles/heron/SKILL.md").exists());
}

#[cfg(unix)]
#[test]
fn the_users_own_link_or_equal_copy_is_never_taken_for_ours() {
    let sandbox = with_dotfiles();
    fs::create_dir_all(sandbox.path(".claude/skills")).unwrap();
    fs::create_dir_all(sandbox.path(".kiro/skills")).unwrap();
    symlink(sandbox.path("dotfiles/heron"), sandbox.path(".claude/skills/heron")).unwrap();
    sandbox.program("cp", "-r dotfiles/heron .kiro/skills/").ok();
    sandbox.mnemo("add skill dotfiles/heron").ok();
    let before = sandbox.tree();
    for command in ["setup claudecode", "setup kiro", "setup refresh", "setup uninstall claudecode"]
    {
        sandbox.mnemo(command).ok();
        assert!(sandbox.path(".claude/skills/heron").is_symlink());
        assert!(sandbox.path(".kiro/skills/heron/SKILL.md").is_file());
    }
    sandbox.mnemo("setup uninstall").ok();
    sandbox.assert_tree(&before);
}

#[test]
fn a_rule_follows_its_file_and_keeps_within_an_agents_limit() {
    let sandbox = with_dotfiles();
    sandbox.write("dotfiles/style.md", "---\r\ndescription: x\r\n---\r\nFirst.\r\nSecond.\r\n");
    sandbox.mnemo("setup cursor windsurf").ok();
    sandbox.mnemo("add rule dotfiles/style.md").ok();
    assert!(
        sandbox
            .read(".cursor/rules/style.mdc")
            .contains("alwaysApply: true\n---\n\nFirst.\nSecond.\n")
    );
    let global = ".codeium/windsurf/memories/global_rules.md";
    sandbox.write("dotfiles/style.md", "First.\n");
    sandbox.mnemo("setup refresh").ok();
    assert!(sandbox.read(global).contains("First.") && !sandbox.read(global).contains("Second."));

    sandbox.write("dotfiles/long.md", "word ".repeat(1190));
    sandbox
        .mnemo("add rule dotfiles/long.md")
        .ok()
        .says("left out of Windsurf: it reads 6000 characters");
    assert!(
        sandbox.path(".cursor/rules/long.mdc").exists()
            && !sandbox.read(global).contains("word word")
    );

    sandbox.write("dotfiles/open.md", "```sh\nls\n");
    sandbox.mnemo("add rule dotfiles/open.md").exits(1).says("a code fence is left open");
}
