//! Subagents, in each agent's form.

use super::made_up::{following, shown, states};

#[test]
fn a_subagent_keeps_its_limit_and_leaves_its_own_agents_fields_behind() {
    let text = "---\r\nname: critic\r\ndescription: Reviews: closely\r\ntools: Read, Grep\r\nmodel: sonnet\r\n\
                color: blue\r\npermissionMode: bypassPermissions\r\n---\r\nLook at ${HOME} and {file:a}.\r\n";
    let sandbox = following("claudecode", &[(".claude/agents/review/any-name.md", text)]);
    let files = [
        ".codex/agents/critic.toml",
        ".copilot/agents/critic.agent.md",
        ".gemini/agents/critic.md",
        ".config/opencode/agents/critic.md",
    ];
    let explained = sandbox.mnemo("addons critic").ok().stdout;
    insta::assert_snapshot!(shown(&sandbox, &files) + &explained);
}

#[test]
fn what_is_no_subagent_or_would_replace_a_built_in_one_is_left_out() {
    let sandbox = following(
        "claudecode",
        &[
            (".claude/agents/README.md", "# My subagents"),
            (".claude/agents/build.md", "---\ndescription: Builds.\n---\nBuild."),
        ],
    );
    let states = states(&sandbox);
    assert_eq!(states["subagent README"], format!("native{}", " impossible".repeat(5)));
    assert_eq!(states["subagent build"], "native wired wired wired impossible impossible");
}

#[test]
fn a_read_only_subagent_of_codex_cannot_write_in_claude_code() {
    let text = "name = 'scout'\ndescription = 'Scouts.'\nsandbox_mode = 'read-only'\n\
                developer_instructions = '''\nLook around.\n'''";
    let sandbox = following("codex", &[(".codex/agents/scout.toml", text)]);
    insta::assert_snapshot!(shown(&sandbox, &[".claude/agents/scout.md"]));
}
