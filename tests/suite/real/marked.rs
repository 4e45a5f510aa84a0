//! In a marked project, memory flows between the store and the model.

use serde_json::json;

use super::agents::Agent;
use super::machine::Machine;
use super::model::{Reply, Request};
use super::test_with;

pub const MEMORY: &str = "Staging listens on port 7341";
const LEARNING: &str = "The importer needs its dates in UTC or it drops the last row";
const FIRST_ANSWER: &str = "The pelican module looks fine to me.";
pub const PROMPT: &str = "Good morning, colleague.";

test_with!(every agent: a_saved_memory_reaches_the_model_once_per_request);
fn a_saved_memory_reaches_the_model_once_per_request(machine: &Machine, agent: &Agent) {
    wire_with_a_memory(machine, agent);

    let search = Reply::call("mem_search", json!({"query": "xylophone"}));
    let requests = machine.start(agent, PROMPT, vec![search, Reply::text(FIRST_ANSWER)]);

    assert_eq!(requests.len(), 2, "mnemo forces no turn");
    assert_memory_once_in_each(&requests);
}

test_with!(every agent: a_resumed_conversation_holds_the_memory_once);
fn a_resumed_conversation_holds_the_memory_once(machine: &Machine, agent: &Agent) {
    wire_with_a_memory(machine, agent);
    machine.start(agent, PROMPT, vec![Reply::text(FIRST_ANSWER)]);
    // Claude Code would drop a second block by itself if it were the same as the first.
    machine.mnemo(&["save", "Releases", "Tags are signed"]);

    let requests = machine.resume(agent, "Carry on.", vec![]);

    assert!(requests[0].holds(FIRST_ANSWER), "the first answer is lost");
    assert!(requests[0].holds(PROMPT), "the first prompt is lost");
    assert_memory_once_in_each(&requests);
}

test_with!(every agent: the_models_save_is_stored_unasked_with_its_agent);
pub fn the_models_save_is_stored_unasked_with_its_agent(machine: &Machine, agent: &Agent) {
    machine.wire(agent);

    let save = Reply::call("mem_save", json!({"title": "Staging", "content": MEMORY}));
    machine.start(agent, PROMPT, vec![save]);

    let memories = machine.mnemo_json(&["list"]);
    assert_eq!(memories.len(), 1, "{memories:?}");
    assert_eq!(memories[0]["title"], "Staging");
    assert_eq!(memories[0]["content"], MEMORY);
    assert_eq!(memories[0]["agent"], agent.id);
}

test_with!(every agent: a_learning_reaches_another_agents_next_session);
fn a_learning_reaches_another_agents_next_session(machine: &Machine, agent: &Agent) {
    let candidates = ["claudecode", "codex"].map(Agent::named);
    let other = candidates.iter().find(|it| it.id != agent.id).unwrap();
    machine.wire(agent);
    machine.wire(other);

    machine.start(agent, PROMPT, vec![reply_with_a_learning()]);
    let requests = machine.start(other, PROMPT, vec![]);

    assert!(requests[0].holds(LEARNING), "the learning is missing");
}

test_with!(every agent: a_turn_is_archived_once_and_never_injected);
fn a_turn_is_archived_once_and_never_injected(machine: &Machine, agent: &Agent) {
    wire_with_a_memory(machine, agent);
    machine.start(agent, PROMPT, vec![Reply::text(FIRST_ANSWER)]);

    let archived = |query| machine.mnemo_json(&["search", "--history", query]);
    assert_eq!(archived("colleague").len(), 1, "copies of the prompt");
    assert_eq!(archived("pelican").len(), 1, "copies of the answer");
    let prompt = archived("colleague")[0].to_string();
    assert!(!prompt.contains(MEMORY), "injected text was archived");

    let requests = machine.start(agent, "What about the pelican module?", vec![]);
    assert!(!requests[0].holds(FIRST_ANSWER), "history was injected");
}

test_with!(every agent: memory_is_back_at_the_prompt_after_compaction);
fn memory_is_back_at_the_prompt_after_compaction(machine: &Machine, agent: &Agent) {
    wire_with_a_memory(machine, agent);
    machine.start(agent, PROMPT, vec![Reply::text(FIRST_ANSWER)]);
    machine.compact(agent);

    let requests = machine.resume(agent, "Carry on.", vec![]);

    assert!(!requests[0].holds(FIRST_ANSWER), "nothing was compacted");
    assert_memory_once_in_each(&requests);
}

// Copilot and Gemini fire no event between a compaction and the next prompt.
test_with!(claudecode, codex, kilo, opencode, pi, qwen: memory_is_back_within_the_turn_that_compacts);
fn memory_is_back_within_the_turn_that_compacts(machine: &Machine, agent: &Agent) {
    wire_with_a_memory(machine, agent);
    machine.start(agent, PROMPT, vec![Reply::text(FIRST_ANSWER)]);

    let requests = machine.compact(agent);

    assert!(!requests[0].holds(FIRST_ANSWER), "nothing was compacted");
    assert_memory_once_in_each(&requests);
}

mod a_subagent_is_briefed_and_its_learning_is_kept {
    use super::*;

    const TASK: &str = "Inspect the importer.";

    #[test]
    fn claudecode() {
        let task = json!({"description": "Inspect", "prompt": TASK, "run_in_background": false});
        delegate("claudecode", vec![Reply::call("Agent", task)]);
    }

    #[test]
    fn codex() {
        let task = json!({"task_name": "inspect", "message": TASK, "fork_turns": "none"});
        let spawn = Reply::call("spawn_agent", task);
        delegate("codex", vec![spawn, Reply::call("wait_agent", json!({}))]);
    }

    #[test]
    fn copilot() {
        let task = json!({"agent_type": "explore", "name": "inspect", "description": "Inspect", "prompt": TASK});
        delegate("copilot", vec![Reply::call("task", task)]);
    }

    #[test]
    fn opencode() {
        let task = json!({"subagent_type": "general", "description": "Inspect", "prompt": TASK});
        delegate("opencode", vec![Reply::call("task", task)]);
    }

    #[test]
    fn opencode2() {
        let task = json!({"agent": "general", "description": "Inspect", "prompt": TASK});
        delegate("opencode2", vec![Reply::call("subagent", task)]);
    }

    fn delegate(id: &str, mut replies: Vec<Reply>) {
        Machine::sealed(|machine| {
            let agent = Agent::named(id);
            wire_with_a_memory(machine, agent);
            replies.insert(0, reply_with_a_learning().unless_sent(PROMPT));

            let mut requests = machine.start(agent, PROMPT, replies);

            requests.retain(|request| !request.holds(PROMPT));
            assert_eq!(requests.len(), 1, "requests of the subagent");
            assert_eq!(blocks(&requests[0]), 1, "blocks sent to the subagent");
            let memories = json!(machine.mnemo_json(&["list"])).to_string();
            assert!(memories.contains(LEARNING), "{memories}");
            assert_eq!(machine.mnemo_json(&["sessions"]).len(), 1, "a subagent has no session");
            let session = machine.mnemo(&["sessions", "show", "--json"]);
            assert!(
                !session.contains(TASK) && session.contains(r#""finished": true"#),
                "{session}"
            );
        });
    }
}

fn wire_with_a_memory(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    machine.mnemo(&["save", "Staging", MEMORY]);
}

fn reply_with_a_learning() -> Reply {
    Reply::text(format!("Fixed.\n\n## Key Learnings\n\n- {LEARNING}\n"))
}

pub fn assert_memory_once_in_each(requests: &[Request]) {
    for (index, request) in requests.iter().enumerate() {
        assert_eq!(request.count(MEMORY), 1, "copies in request {index}");
        assert_eq!(blocks(request), 1, "blocks in request {index}");
    }
}

/// Counts closing tags, since instructions may name the opening one. Gemini escapes the brackets.
fn blocks(request: &Request) -> usize {
    request.count("</mnemo-memory>") + request.count("&lt;/mnemo-memory&gt;")
}

test_with!(kilo: a_first_start_after_setup_allows_no_shell_command);
fn a_first_start_after_setup_allows_no_shell_command(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    machine.start(agent, PROMPT, vec![]);
    for file in ["kilo.json", "kilo.jsonc"] {
        let config = std::fs::read_to_string(machine.home.join(".config/kilo").join(file));
        assert!(!config.unwrap_or_default().contains("bash"), "{file}");
    }
}
