//! What mnemo adds to a session's first request, before there is any memory.

use super::agents::Agent;
use super::machine::Machine;
use super::marked::PROMPT;
use super::test_with;

/// README.md and docs/mcp.md publish it.
const MOST_TOKENS: usize = 700;
const CHARACTERS_A_TOKEN: usize = 4;

test_with!(claudecode, codex, opencode: mnemo_adds_at_most_700_tokens);
fn mnemo_adds_at_most_700_tokens(machine: &Machine, agent: &Agent) {
    let without = machine.start(agent, PROMPT, vec![]).remove(0);
    machine.wire(agent);

    let with = machine.start(agent, PROMPT, vec![]).remove(0);

    assert!(with.holds("</mnemo-memory>") && with.holds("mem_save"), "mnemo is missing");
    let tokens = (with.characters - without.characters).div_ceil(CHARACTERS_A_TOKEN);
    assert!(tokens <= MOST_TOKENS, "mnemo adds {tokens} tokens");
}
