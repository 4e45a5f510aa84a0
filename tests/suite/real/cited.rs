//! A file that the model reads or edits brings the memories that cite it.

use std::path::PathBuf;

use serde_json::json;

use super::agents::Agent;
use super::machine::Machine;
use super::marked::PROMPT;
use super::model::Reply;
use super::test_with;

const NOTE: &str = "Amounts are integer cents, since floats lost one in March";

test_with!(claudecode, codex, copilot, gemini, kilo, opencode, opencode2, pi, qwen: a_cited_file_brings_its_memory_once);
fn a_cited_file_brings_its_memory_once(machine: &Machine, agent: &Agent) {
    let [cited, other] = wire_with_files(machine, agent);
    let reads = [&other, &cited, &cited].map(|file| agent.read(file));

    let requests = machine.start(agent, PROMPT, reads.into());

    let copies: Vec<_> = requests.iter().map(|request| request.count(NOTE)).collect();
    assert_eq!(copies, [0, 0, 1, 1]);
}

test_with!(claudecode: a_subagents_read_leaves_the_memory_for_its_parent);
fn a_subagents_read_leaves_the_memory_for_its_parent(machine: &Machine, agent: &Agent) {
    let [cited, _] = wire_with_files(machine, agent);
    let read = || Reply::call("Read", json!({ "file_path": cited }));
    let task = json!({"description": "Look", "prompt": "Look at it.", "run_in_background": false});
    let replies = vec![
        read().unless_sent(PROMPT),
        Reply::text("Seen.").unless_sent(PROMPT),
        Reply::call("Agent", task),
        read(),
    ];

    let requests = machine.start(agent, PROMPT, replies);

    let copies: Vec<_> = requests.iter().map(|it| (it.holds(PROMPT), it.count(NOTE))).collect();
    // The subagent's own block cuts the padding short, and so has one copy from the start.
    assert_eq!(copies, [(true, 0), (false, 1), (false, 2), (true, 0), (true, 1)]);
}

/// Returns a file that is cited, and one that is not.
fn wire_with_files(machine: &Machine, agent: &Agent) -> [PathBuf; 2] {
    let [cited, other] =
        ["money.txt", "other.txt"].map(|it| machine.repository.join("src").join(it));
    for file in [&cited, &other] {
        std::fs::write(file, "one\ntwo\n").unwrap();
    }
    machine.wire(agent);
    // A pinned memory fills the start block, so that only the file can bring the other's text.
    machine.mnemo(&["save", "--pin", "Padding", &"Nothing to see here. ".repeat(270)]);
    machine.mnemo(&[
        "save",
        "Money",
        &format!("{} {NOTE}", "Mind this. ".repeat(20)),
        "--files",
        "src/money.txt",
    ]);
    [cited, other]
}
