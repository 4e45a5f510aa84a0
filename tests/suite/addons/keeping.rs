//! Whatever was moved, linked or edited since, nothing of the user's is removed or replaced.

use super::with_dotfiles;
use crate::support::sandbox::Sandbox;

const COMMANDS: [&str; 4] =
    ["remove heron", "setup uninstall", "setup refresh", "setup claudecode kiro"];

/// Each command meets the home as the script leaves it, and must not touch what is under `kept`.
fn survives(script: &str, kept: &str) {
    for command in COMMANDS {
        let sandbox = with_dotfiles();
        sandbox.mnemo("setup claudecode kiro").ok();
        sandbox.mnemo("add skill dotfiles/heron").ok();
        sandbox.shell("", script);
        let below = |sandbox: &Sandbox| {
            Vec::from_iter(sandbox.tree().into_iter().filter(|(path, _)| path.contains(kept)))
        };
        let before = below(&sandbox);
        assert!(!before.is_empty(), "{script}");
        sandbox.mnemo(command).output();
        assert_eq!(below(&sandbox), before, "`{command}` after `{script}`");
    }
}

#[test]
fn the_original_stays_when_a_folder_of_skills_becomes_a_link_to_it() {
    for skills in [".claude/skills", ".kiro/skills"] {
        survives(&format!("rm -r {skills}; ln -s \"$PWD/dotfiles\" {skills}"), "dotfiles/heron");
    }
}

#[test]
fn the_original_stays_when_it_is_moved_into_an_agent() {
    for place in [".claude/skills/heron", ".kiro/skills/heron"] {
        let moved = format!("rm -r {place}; mv dotfiles/heron {place}");
        survives(&moved, place);
        survives(&format!("{moved}; ln -s \"$PWD/{place}\" dotfiles/heron"), place);
    }
}

#[test]
fn a_folder_in_place_of_our_link_stays() {
    let place = ".claude/skills/heron";
    survives(&format!("rm {place}; cp -r dotfiles/heron {place}"), place);
}

#[test]
fn a_copy_stays_with_additions_that_no_digest_shows() {
    let additions = [
        "mkdir .git; echo work > .git/HEAD",
        "ln -s nowhere later",
        "rm SKILL.md; ln -s ../../../dotfiles/heron/SKILL.md .",
    ];
    for addition in additions {
        let script = format!(
            "cd .kiro/skills/heron; {addition}; cd ../../..; echo More. > dotfiles/heron/more.md"
        );
        survives(&script, ".kiro/skills/heron");
    }
}

#[test]
fn a_rule_file_of_ours_that_became_the_source_stays() {
    for command in ["remove style", "setup uninstall", "setup refresh"] {
        let sandbox = with_dotfiles();
        sandbox.mnemo("setup cursor").ok();
        sandbox.mnemo("add rule dotfiles/style.md").ok();
        let rule = ".cursor/rules/style.mdc";
        sandbox.shell(
            "",
            &format!("mv {rule} dotfiles/style.md; ln -s \"$PWD/dotfiles/style.md\" {rule}"),
        );
        let before = sandbox.read("dotfiles/style.md");
        sandbox.mnemo(command).output();
        assert_eq!(sandbox.read("dotfiles/style.md"), before, "{command}");
    }
}
