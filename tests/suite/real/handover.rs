//! One agent hits its rate limit in the middle of a task, and another is told to continue.

use serde_json::json;

use super::agents::Agent;
use super::machine::Machine;
use super::marked::{MEMORY, PROMPT};
use super::model::Reply;
use super::test_with;

const TASK: &str = "Move the invoice totals to integer cents";

test_with!(claudecode, codex: a_task_cut_short_by_a_429_is_in_the_others_first_request);
fn a_task_cut_short_by_a_429_is_in_the_others_first_request(machine: &Machine, agent: &Agent) {
    let file = machine.repository.join("src/money.rs");
    let (other, flags, edit): (_, &[_], _) = if agent.id == "claudecode" {
        let write = json!({"file_path": file, "content": "cents\n"});
        ("codex", &["--permission-mode=acceptEdits"], Reply::call("Write", write))
    } else {
        let patch = json!("*** Begin Patch\n*** Add File: money.rs\n+cents\n*** End Patch");
        let flags = &[
            "--sandbox=danger-full-access",
            "--config=model_providers.mock.request_max_retries=0",
            "--config=model_providers.mock.stream_max_retries=0",
        ];
        ("claudecode", flags, Reply::call("apply_patch", patch))
    };
    let other = Agent::named(other);
    machine.wire(agent);
    machine.wire(other);

    let impatient = agent.with(flags, &[("CLAUDE_CODE_MAX_RETRIES", "0")]);
    machine.fail(&impatient, TASK, vec![edit, Reply::rate_limit()]);
    assert!(file.exists(), "the agent edited nothing");
    let first = machine.start(other, "Continue.", vec![]).remove(0);

    assert_eq!(first.count(&format!("First request: {TASK}")), 1);
    assert!(first.holds("Its last turn did not finish"));
    assert!(first.holds("Files edited: src/money.rs\n"));
    assert!(!first.holds("Last reply: "), "the agent's error is no reply");
}

test_with!(pi: an_agent_that_ends_a_failed_turn_like_any_other_is_still_interrupted);
fn an_agent_that_ends_a_failed_turn_like_any_other_is_still_interrupted(
    machine: &Machine,
    agent: &Agent,
) {
    machine.wire(agent);
    let settings = machine.home.join(".pi/agent/settings.json");
    super::files::merge_json(&settings, r#"{"retry": {"enabled": false}}"#);

    machine.fail(agent, TASK, vec![Reply::rate_limit()]);

    assert_eq!(machine.mnemo_json(&["sessions"])[0]["finished"], false);
}

test_with!(every agent: a_finished_session_is_handed_over_both_ways);
fn a_finished_session_is_handed_over_both_ways(machine: &Machine, agent: &Agent) {
    let other = Agent::named(if agent.id == "codex" { "claudecode" } else { "codex" });
    machine.wire(agent);
    machine.wire(other);
    machine.start(other, TASK, vec![]);

    let first = machine.start(agent, PROMPT, vec![Reply::text("The views remain.")]).remove(0);
    assert_eq!(first.count(&format!("First request: {TASK}")), 1);
    assert!(!first.holds("mnemo recalled"), "the user's notice reached the model");

    let first = machine.start(other, "Continue.", vec![]).remove(0);
    assert!(first.holds("Its last turn finished") && first.holds("Last reply: The views remain."));
}

test_with!(every agent: one_variable_switches_off_hooks_and_tools);
fn one_variable_switches_off_hooks_and_tools(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    machine.mnemo(&["save", "Staging", MEMORY]);

    // In CI, Gemini CLI passes on only the variables that its settings name.
    let off = agent.with(&[], &[("MNEMO_OFF", "1"), ("GITHUB_SHA", "0")]);
    let first = machine.start(&off, PROMPT, vec![]).remove(0);

    assert!(!first.holds(MEMORY));
    assert_eq!(first.offered_name("mem_save"), None);
    assert!(machine.mnemo_json(&["sessions"]).is_empty());
}

test_with!(claudecode: a_session_that_enters_a_worktree_is_followed);
fn a_session_that_enters_a_worktree_is_followed(machine: &Machine, agent: &Agent) {
    let author = ["-c", "user.name=t", "-c", "user.email=t@example.com"];
    machine.program(
        "git",
        &[&author[..], &["commit", "--quiet", "--allow-empty", "--message=First"]].concat(),
    );
    machine.wire(agent);
    let agent = agent.with(&["--allowedTools=EnterWorktree"], &[("ENABLE_TOOL_SEARCH", "false")]);
    let replies = vec![
        Reply::call("EnterWorktree", json!({"name": "cents"})),
        Reply::call("mem_save", json!({"title": "Totals are in cents", "content": "Moved."})),
    ];

    machine.start(&agent, TASK, replies);

    let id = machine.mnemo_json(&["search", "cents"])[0]["id"].to_string();
    let saved = machine.mnemo(&["show", &id]);
    assert!(saved.contains("branch: worktree-cents"), "{saved}");
    assert_eq!(machine.mnemo_json(&["sessions"])[0]["branch"], "worktree-cents");
}
