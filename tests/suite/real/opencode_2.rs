//! OpenCode 2 shares a spec with version 1, but has other plugin calls and other tools. One service
//! runs its sessions of all folders, and outlives each of them.

use serde_json::json;

use super::addons::{COMMAND, HINT, declare_hooks};
use super::agents::Agent;
use super::machine::{Machine, wait_until};
use super::marked::{MEMORY, PROMPT, assert_memory_once_in_each};
use super::model::Reply;
use super::test_with;

test_with!(opencode2: memory_and_guard_hold_only_in_the_marked_project);
fn memory_and_guard_hold_only_in_the_marked_project(machine: &mut Machine, agent: &Agent) {
    machine.wire(agent);
    machine.mnemo(&["save", "Staging", MEMORY]);
    declare_hooks(machine);
    let agent = agent.with(&["--auto"], &[]);
    let replies =
        |answer| vec![Reply::call("shell", json!({ "command": COMMAND })), Reply::text(answer)];

    let requests = machine.start(&agent, PROMPT, replies("The pelican is fine."));
    assert_memory_once_in_each(&requests);
    assert!(requests[0].holds(HINT), "the prompt hook's output is missing");
    assert!(requests[1].holds("The heron says no") && !requests[1].holds("forbidden-42"));

    let marked = machine.repository.clone();
    machine.enter_new_repository("unmarked");
    let requests = machine.start(&agent, "Run it.", replies("The walrus is private."));
    assert!(requests[1].holds("forbidden-42") && !requests[1].holds(MEMORY));

    machine.repository = marked;
    machine.resume(&agent, "Once more.", vec![Reply::text("The otter is last.")]);
    let archived = |query| machine.mnemo_json(&["search", "--history", query]).len();
    wait_until("the last turn", || archived("otter") == 1);
    assert_eq!(["colleague", "pelican", "walrus"].map(archived), [1, 1, 0]);
}

test_with!(opencode2: the_models_save_is_stored);
fn the_models_save_is_stored(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    let memory = json!({ "title": "Staging", "content": MEMORY });
    let code = format!("return await tools.mnemo.mem_save({memory})");

    // It does not wait for its servers before the first request.
    let lists_the_tool = || machine.start(agent, PROMPT, vec![])[0].holds("tools.mnemo.mem_save");
    wait_until("the server", lists_the_tool);

    machine.start(agent, PROMPT, vec![Reply::call("execute", json!({ "code": code }))]);

    let memories = machine.mnemo_json(&["list"]);
    assert_eq!(
        (&memories[0]["content"], &memories[0]["agent"]),
        (&json!(MEMORY), &json!(agent.id))
    );
}

test_with!(opencode2: memory_is_back_after_a_compaction);
fn memory_is_back_after_a_compaction(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    machine.start(agent, PROMPT, vec![]);
    machine.mnemo(&["save", "Staging", MEMORY]);

    let look = Reply::call("read", json!({ "path": "." })).filling_the_context();
    machine.resume(agent, "Look around.", vec![look]);

    assert_memory_once_in_each(&machine.resume(agent, "Carry on.", vec![]));
}
