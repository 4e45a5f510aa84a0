//! Commands, in each agent's spelling.

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use serde_json::json;

use super::made_up::{following, shown, states};
use crate::support::sandbox::Sandbox;
use crate::support::shop::seeded;

#[test]
fn a_command_is_translated_for_each_agent() {
    let text = "---\ndescription: Ships: now {env:HOME}\nargument-hint: [branch] [note]\nmodel: opus\n\
                allowed-tools: Bash(git:*)\n---\nShip $0 for $5.00, given !`git log $1`.\n\
                All: $ARGUMENTS. Plain: !{ls} {file:a} {{args}} $@. Read @$ARGUMENTS\n";
    let sandbox = following("claudecode", &[(".claude/commands/ship.md", text)]);
    insta::assert_snapshot!(shown(
        &sandbox,
        &[
            ".codex/skills/ship/SKILL.md",
            ".codex/skills/ship/agents/openai.yaml",
            ".copilot/skills/ship/SKILL.md",
            ".gemini/commands/ship.toml",
            ".config/opencode/commands/ship.md",
            ".pi/agent/prompts/ship.md",
        ]
    ));
    sandbox.mnemo("addons ship").ok().says("opencode weakened it arrives without its model's name");
}

#[test]
fn a_command_is_the_same_however_its_file_was_saved() {
    let clean = "---\ndescription: Ships größer.\n---\nShip $ARGUMENTS.\nThen rest.\n";
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [(&str, Vec<u8>); 7] = [
        ("clean", clean.into()),
        ("crlf", clean.replace('\n', "\r\n").into()),
        ("cr", clean.replace('\n', "\r").into()),
        ("bom", format!("\u{feff}{clean}").into()),
        ("utf16", utf16),
        ("spaces", clean.replace("---\n", "--- \n").into()),
        ("unended", clean.trim_end().into()),
    ];
    let sandbox = Sandbox::new();
    for (name, bytes) in &saved {
        sandbox.write(format!(".claude/commands/{name}.md"), bytes);
    }
    sandbox.mnemo("setup gemini").ok();
    sandbox.mnemo("follow claudecode").ok();
    let in_gemini = |name: &str| sandbox.read(format!(".gemini/commands/{name}.toml"));
    assert!(in_gemini("clean").contains("Ship {{args}}.\nThen rest."));
    for (name, _) in saved {
        assert_eq!(in_gemini(name), in_gemini("clean"), "{name}");
    }
}

#[test]
fn a_stand_in_makes_way_for_a_skill_of_the_same_name() {
    let skill = "---\nname: ship\ndescription: Ships.\n---\nThe skill.\n";
    let files =
        [(".claude/commands/ship.md", "The command."), (".claude/skills/ship/SKILL.md", skill)];
    let sandbox = following("claudecode", &files);
    assert!(sandbox.read(".codex/skills/ship-command/SKILL.md").contains("The command."));
    assert!(sandbox.read(".agents/skills/ship/SKILL.md").contains("The skill."));
    assert_eq!(states(&sandbox)["command ship"], "native wired wired wired wired wired");
}

/// Texts made of the marks that some agent expands, and of their halves.
fn tricky_texts() -> Vec<String> {
    let words = "$ARGUMENTS $0 $1 $ARGUMENTS[0] $ @ ! ` { } {{args}} !` !{ @{ ls 1 file: env: ARGUMENTS [0] \
                 !`ls` !{ls} !`a!` !{a!} @{a}";
    let word = prop::sample::select(Vec::from_iter(words.split(' ').chain([" ", "\n"])));
    let (texts, mut runner) = (prop::collection::vec(word, 1..7), seeded(1));
    (0..400).map(|_| texts.new_tree(&mut runner).unwrap().current().concat() + ".").collect()
}

/// As Claude Code and OpenCode find it.
fn count_shell_texts(text: &str) -> usize {
    regex_lite::Regex::new("!`[^`]+`").unwrap().find_iter(text).count()
}

fn has_numbered_argument(text: &str) -> bool {
    (0..10).any(|digit| text.contains(&format!("${digit}"))) || text.contains("$ARGUMENTS[")
}

#[test]
fn no_placeholder_or_shell_text_arises_from_claude_codes_spelling() {
    let (sandbox, texts) = (Sandbox::new(), tricky_texts());
    for (index, text) in texts.iter().enumerate() {
        let file = format!("---\ndescription: A.\n---\nDo {text}");
        sandbox.write(format!(".claude/commands/{index}.md"), file);
    }
    sandbox.mnemo("setup gemini opencode pi").ok();
    sandbox.mnemo("follow claudecode").ok();
    for (index, text) in texts.iter().enumerate() {
        let gemini = sandbox.read(format!(".gemini/commands/{index}.toml"));
        let opencode = sandbox.read(format!(".config/opencode/commands/{index}.md"));
        let pi = sandbox.read(format!(".pi/agent/prompts/{index}.md"));
        let has_arguments = text.contains("$ARGUMENTS") || has_numbered_argument(text);
        let is_sound = gemini.matches("!{").count() <= count_shell_texts(text)
            && !gemini.contains("@{")
            && (has_arguments || !gemini.contains("{{args}}"))
            && count_shell_texts(&opencode) <= count_shell_texts(text)
            && !["{file:", "{env:", "$0"].iter().any(|mark| opencode.contains(mark))
            && !["$@", "${@", "$0", "$11"].iter().any(|mark| pi.contains(mark))
            && (has_numbered_argument(text) || !has_numbered_argument(&opencode));
        assert!(is_sound, "{text}\n{gemini}\n{opencode}\n{pi}");
    }
}

#[test]
fn no_placeholder_or_shell_text_arises_from_gemini_clis_spelling() {
    let (sandbox, texts) = (Sandbox::new(), tricky_texts());
    for (index, text) in texts.iter().enumerate() {
        let file = format!("description = 'A.'\nprompt = {}", json!(format!("Do {text}")));
        sandbox.write(format!(".gemini/commands/{index}.toml"), file);
    }
    sandbox.mnemo("setup claudecode").ok();
    sandbox.mnemo("follow gemini").ok();
    for (index, text) in texts.iter().enumerate() {
        let claude = sandbox.read(format!(".claude/commands/{index}.md"));
        let is_sound = count_shell_texts(&claude) <= text.matches("!{").count()
            && claude.matches("$ARGUMENTS").count() <= text.matches("{{args}}").count()
            && !has_numbered_argument(&claude);
        assert!(is_sound, "{text}\n{claude}");
    }
}
