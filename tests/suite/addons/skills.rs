//! Followed skills load in stricter agents, and get no more than they had.

use super::FILE;
use super::made_up::{files_with, following, home_with, shown, states};

const MANUAL: (&str, &str) = (
    ".claude/skills/deploy/SKILL.md",
    "---\nname: deploy\ndescription: Deploys.\ndisable-model-invocation: true\n---\nDeploy now.\n",
);

#[test]
fn a_skill_that_only_a_lenient_reader_takes_is_mended_in_a_copy() {
    let sandbox = following(
        "claudecode",
        &[
            (".claude/skills/bare/SKILL.md", "# Tidy up\n\nNo front matter."),
            (".claude/skills/colon/SKILL.md", "---\nname: colon\ndescription: Use: now\n---\nA."),
            (
                ".claude/skills/hint/SKILL.md",
                "---\ndescription: B.\nargument-hint: [a] [b]\n---\nB.",
            ),
            (".claude/skills/hint/more.txt", "More."),
            (
                ".claude/skills/grant/SKILL.md",
                "---\nname: grant\ndescription: C.\nallowed-tools: Bash\n---\nC.",
            ),
        ],
    );
    let files =
        ["bare/SKILL.md", "colon/SKILL.md", "hint/SKILL.md", "hint/more.txt", "grant/SKILL.md"]
            .map(|file| format!(".agents/skills/{file}"));
    insta::assert_snapshot!(shown(&sandbox, &files.each_ref().map(String::as_str)));

    sandbox.write(".claude/skills/hint/more.txt", "Less.");
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(sandbox.read(".agents/skills/hint/more.txt"), "Less.");
}

#[test]
fn a_manual_skill_stays_manual() {
    let sandbox = following("claudecode", &[MANUAL]);
    assert!(!sandbox.path(".agents/skills/deploy").exists());
    let policy = sandbox.read(".codex/skills/deploy/agents/openai.yaml");
    assert!(policy.contains("allow_implicit_invocation: false"), "{policy}");
    assert!(sandbox.read(".gemini/commands/deploy.toml").contains("Deploy now."));
    for folder in [".copilot", ".pi/agent"] {
        assert_eq!(sandbox.read(format!("{folder}/skills/deploy/SKILL.md")), MANUAL.1);
    }
}

#[test]
fn codexs_mark_of_a_manual_skill_counts_in_claude_code() {
    let sandbox = following(
        "codex",
        &[
            (".codex/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys.\n---\nGo."),
            (
                ".codex/skills/deploy/agents/openai.yaml",
                "policy:\n  allow_implicit_invocation: false",
            ),
        ],
    );
    let skill = sandbox.read(".claude/skills/deploy/SKILL.md");
    assert!(skill.contains("disable-model-invocation") && skill.contains(": true"), "{skill}");
}

#[test]
fn an_agent_that_cannot_keep_a_skill_manual_gets_it_only_if_the_user_weakens_it() {
    let spec = "id = 'acme'\nname = 'Acme'\nskill.copy = '~/.acme/skills'";
    let sandbox = home_with(&[MANUAL, (".config/mnemo/agent-specs/acme.toml", spec)]);
    sandbox.mnemo("setup acme").ok();
    sandbox.mnemo("follow claudecode").ok().says("list it under `weaken`");
    assert_eq!(files_with(&sandbox, "Deploy now"), [MANUAL.0]);
    sandbox.write(FILE, "follow = ['claudecode']\nweaken = ['skill:deploy']");
    sandbox.mnemo("setup refresh").ok();
    assert_eq!(states(&sandbox)["skill deploy"], "weakened");
    assert_eq!(sandbox.read(".acme/skills/deploy/SKILL.md"), MANUAL.1);
}
