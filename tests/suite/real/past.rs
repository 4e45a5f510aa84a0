//! What an agent wrote before mnemo was installed becomes history.

use serde_json::Value;

use super::agents::Agent;
use super::machine::Machine;
use super::model::Reply;
use super::test_with;

const PROMPT: &str = "Good morning, colleague.";
const ANSWER: &str = "The pelican module looks fine to me.";

test_with!(every agent: a_session_from_before_mnemo_is_imported_once);
fn a_session_from_before_mnemo_is_imported_once(machine: &Machine, agent: &Agent) {
    machine.start(agent, PROMPT, vec![Reply::text(ANSWER)]);
    machine.wire(agent);

    assert_eq!(imported_turns(machine), 2);
    for (word, text, role) in [("colleague", PROMPT, "user"), ("pelican", ANSWER, "assistant")] {
        let found = machine.mnemo_json(&["search", "--history", word]);
        assert_eq!(found.len(), 1, "{found:?}");
        assert_eq!(found[0]["content"].as_str().unwrap().trim_matches('"'), text);
        assert_eq!([&found[0]["role"], &found[0]["agent"]], [role, agent.id]);
    }

    machine.resume(agent, "Carry on with the walrus.", vec![Reply::text("It is done.")]);
    assert_eq!(imported_turns(machine), 0, "hooks have captured the rest");
    assert_eq!(machine.mnemo_json(&["search", "--history", "walrus"]).len(), 1);
    assert_eq!(machine.mnemo_json(&["search", "--history", "colleague"]).len(), 1);
}

test_with!(opencode2: the_newer_tables_are_imported);
fn the_newer_tables_are_imported(machine: &Machine, agent: &Agent) {
    machine.start(agent, PROMPT, vec![Reply::text(ANSWER)]);
    machine.wire(agent);

    assert_eq!(imported_turns(machine), 2);
    assert_eq!(machine.mnemo_json(&["search", "--history", "pelican"])[0]["content"], ANSWER);
}

fn imported_turns(machine: &Machine) -> Value {
    let report = machine.mnemo(&["import", "--from-agents", "--json"]);
    serde_json::from_str::<Value>(&report).unwrap()["history"].clone()
}
