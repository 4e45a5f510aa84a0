//! After `mnemo follow`, each kind of part of one agent's setup works in the others.

mod calls;
mod repository;
mod setups;

use std::fs;

use super::agents::Agent;
use super::machine::Machine;
use super::model::Request;
use super::test_with;
use setups::{COMMAND, IMPORTED, LAX_SKILL, MANUAL_SKILL, RULE, SCOPED, SKILL, SUBAGENT, Skill};

test_with!(codex, copilot, gemini, kilo, opencode, pi: claude_codes_setup_works);
fn claude_codes_setup_works(machine: &Machine, agent: &Agent) {
    setups::write_claude_codes(
        &machine.home,
        ".claude.json",
        machine.home.join("bin/server").to_str().unwrap(),
    );
    machine.wire(agent);
    machine.mnemo(&["follow", "claudecode", "--yes"]);

    let requests = use_every_kind(machine, agent);

    assert_eq!(requests[0].count(IMPORTED), 1, "copies of what the rule imports");
    let copies = Vec::from_iter(requests.iter().map(|request| request.count(SCOPED)));
    assert_eq!(copies, [0, 0, 0, 0, 0, 1, 1], "copies of the scoped rule");
}

test_with!(claudecode: codexs_setup_works);
fn codexs_setup_works(machine: &Machine, agent: &Agent) {
    setups::write_codexs(machine);
    machine.wire(agent);
    machine.mnemo(&["follow", "codex", "--yes"]);

    use_every_kind(machine, agent);
}

// It takes no command when it is headless.
test_with!(opencode2: claude_codes_rule_and_skills_arrive);
fn claude_codes_rule_and_skills_arrive(machine: &Machine, agent: &Agent) {
    setups::write_claude_codes(
        &machine.home,
        ".claude.json",
        machine.home.join("bin/server").to_str().unwrap(),
    );
    machine.wire(agent);
    machine.mnemo(&["follow", "claudecode", "--yes"]);

    let first = &machine.start(agent, "Say hello.", vec![])[0];

    let texts = [RULE, IMPORTED, SKILL.description, LAX_SKILL.description, MANUAL_SKILL.name];
    assert_eq!(texts.map(|text| first.count(text)), [1, 1, 1, 1, 0]);
}

/// Returns the requests of a conversation that ends with reading a text file and then two SQL files.
fn use_every_kind(machine: &Machine, agent: &Agent) -> Vec<Request> {
    let mut replies = vec![
        calls::use_server(agent),
        calls::load_skill(machine, agent, SKILL.name),
        calls::load_skill(machine, agent, LAX_SKILL.name),
    ];
    for name in ["notes.txt", "first.sql", "second.sql"] {
        let file = machine.repository.join("src").join(name);
        fs::write(&file, "one\ntwo\n").unwrap();
        replies.push(agent.read(&file));
    }
    let requests = calls::typed(machine, agent, COMMAND.name, false, replies);
    let (first, last) = (&requests[0], requests.last().unwrap());

    assert_eq!(first.count(RULE), 1, "copies of the rule");
    assert_command_has_its_arguments(agent, first);
    assert_servers_work(agent, last);
    for skill in [SKILL, LAX_SKILL] {
        assert_eq!(offers(agent, first, &skill), 1, "offers of {}", skill.name);
        assert!(!first.holds(skill.text) && last.holds(skill.text), "{} is not loaded", skill.name);
    }
    assert_eq!(offers(agent, last, &MANUAL_SKILL), 0, "offers of the manual skill");

    let delegation = calls::delegate(agent, "reviewer");
    let has_subagents = !delegation.is_empty();
    let later = calls::typed(machine, agent, MANUAL_SKILL.name, true, delegation);
    assert!(later[0].holds(MANUAL_SKILL.text), "the user cannot start the manual skill");
    assert_eq!(offers(agent, &later[0], &COMMAND), 0, "offers of the command");
    if has_subagents {
        assert_subagent_only_reads(agent, &later);
    }
    requests
}

fn offers(agent: &Agent, request: &Request, skill: &Skill) -> usize {
    if agent.id == "codex" {
        // It shows this model only the names and files.
        request.count(&format!("/{}/SKILL.md", skill.name))
    } else {
        request.count(skill.description)
    }
}

fn assert_command_has_its_arguments(agent: &Agent, request: &Request) {
    let arguments = match agent.id {
        "codex" => "All: <the user's arguments>; first: <the user's argument 1>;",
        "gemini" => "All: north south; first: <the user's argument 1>;",
        _ => "All: north south; first: north;",
    };
    assert!(request.holds("north south"), "the arguments are missing");
    assert_eq!(request.count(&format!("{} {arguments}", COMMAND.text)), 1, "copies of the command");
}

fn assert_servers_work(agent: &Agent, request: &Request) {
    assert!(request.holds(setups::SERVER_ANSWER), "the server did not answer");
    assert!(request.holds("wipe_shelf") && !request.holds("wipe_vault"), "{:?}", request.tools);
    // Copilot CLI cannot bar a tool, so it does not get that server.
    assert_eq!(request.holds("look_vault"), agent.id != "copilot", "{:?}", request.tools);
}

fn assert_subagent_only_reads(agent: &Agent, requests: &[Request]) {
    let request = requests.iter().find(|request| request.holds(SUBAGENT));
    let request = request.expect("the subagent never ran");
    assert!(!["sonnet", "gpt-5"].contains(&request.model.as_str()), "the model's name travelled");
    if agent.id == "codex" {
        assert!(request.holds("Use only tools that do what these do: Read, Grep."));
        return;
    }
    let offers = |words: &[&str]| {
        request.tools.iter().any(|tool| words.iter().any(|word| tool.to_lowercase().contains(word)))
    };
    let changing = ["bash", "shell", "edit", "write", "create", "replace", "patch", "wipe"];
    let reads = offers(&["read", "view"]) && offers(&["grep", "rg"]);
    assert!(reads && !offers(&changing), "{:?}", request.tools);
}
