//! `mnemo verify --run`, with a model that repeats the words that it was sent.

use std::fs;
use std::path::PathBuf;

use regex_lite::Regex;
use serde_json::Value;

use super::agents::Agent;
use super::machine::Machine;
use super::model::Reply;
use super::test_with;

/// Each with the finding that names its file.
const CHANNELS: [(&str, &str); 4] = [
    ("hook", "hooks.ok"),
    ("server", "mcp.ok"),
    ("instructions", "instructions.ok"),
    ("skill", "skill.ok"),
];

test_with!(claudecode, codex, copilot, gemini, opencode, pi: it_passes_and_names_each_channel_that_is_cut);
fn it_passes_and_names_each_channel_that_is_cut(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    let checks = doctor(machine);
    let passed = machine.verify(agent, Reply::check_words());
    assert_eq!((&passed["verified"], missing(&passed)), (&true.into(), vec![]), "{passed:#}");
    assert!(passed["version"].is_string(), "{passed:#}");
    // OpenCode's transcript keeps no trace of the block.
    let has_block = doctor(machine).iter().any(|check| check["id"] == "hooks.arrived");
    assert_eq!(has_block, agent.id != "opencode");

    for (channel, id) in CHANNELS {
        let files = checks.iter().filter(|check| check["id"] == id);
        let files = files.map(|check| PathBuf::from(check["path"].as_str().unwrap()));
        let saved =
            Vec::from_iter(files.filter_map(|file| Some((fs::read_to_string(&file).ok()?, file))));
        for (text, file) in &saved {
            let rest = cut(channel, text);
            if rest.is_empty() { fs::remove_file(file) } else { fs::write(file, rest) }.unwrap();
        }
        let failed = machine.verify(agent, Reply::check_words());
        assert_eq!(missing(&failed), [channel], "{failed:#}");
        saved.iter().for_each(|(text, file)| fs::write(file, text).unwrap());
    }
}

test_with!(codex, copilot: what_the_agent_prints_beside_the_answer_does_not_count);
fn what_the_agent_prints_beside_the_answer_does_not_count(machine: &Machine, agent: &Agent) {
    machine.wire(agent);
    let report = machine.verify(agent, Reply::text("I see none."));
    assert_eq!(missing(&report), CHANNELS.map(|(channel, _)| channel));
}

/// What is left of a file. Hooks and the server may share a file with other things.
fn cut(channel: &str, text: &str) -> String {
    let replace = |pattern, new| Regex::new(pattern).unwrap().replace_all(text, new).into_owned();
    match channel {
        "hook" if text.starts_with('{') => replace(r#"\bhook("?,?\s+"?)[a-z]+"#, "hook${1}nobody"),
        "server" => replace(r#""mcp"(\s*[,\]])"#, r#""nothing"$1"#),
        "instructions" if text.starts_with('{') => text.into(),
        _ => String::new(),
    }
}

fn doctor(machine: &Machine) -> Vec<Value> {
    let report: Value = serde_json::from_str(&machine.mnemo(&["doctor", "--json"])).unwrap();
    report["checks"].as_array().unwrap().clone()
}

fn missing(report: &Value) -> Vec<&str> {
    let channels = report["channels"].as_array().unwrap().iter();
    let missing = channels.filter(|channel| channel["state"] != "arrived");
    missing.map(|channel| channel["channel"].as_str().unwrap()).collect()
}
