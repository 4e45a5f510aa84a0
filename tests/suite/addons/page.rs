//! The table in docs/addons.md, made by asking the program what it would do for each agent.

use std::fs;

use serde_json::Value;

use super::specs::with_every_kind;
use super::{FILE, cell};
use crate::support::generated::{assert_current_ending, rows};

const HEAD: &str = "
| Agent | Servers | Skill | Manual-only skill | Command | Subagent | Rule | Scoped rule | Deny rule | Hooks | Tested |
| --- | --- | --- | --- | --- | --- | --- | --- | --- | --- | --- |
";
/// Each with its word in the table.
const EVENTS: [(&str, &str); 9] = [
    ("session-start", "start"),
    ("prompt", "prompt"),
    ("before-shell", "shell"),
    ("before-read", "read"),
    ("before-edit", "edit"),
    ("after-edit", "edited"),
    ("stop", "stop"),
    ("before-compact", "compact"),
    ("session-end", "end"),
];
const DENY: &str = "[deny.careful]\nshell = ['sudo']\nread = ['.env']\nedit = ['gen']\n";

#[test]
fn the_table_on_the_addons_page_is_current() {
    let sandbox = with_every_kind();
    let hooks =
        EVENTS.map(|(event, _)| format!("[hooks.{event}]\non = '{event}'\ncommand = ['x']\n"));
    sandbox.write(FILE, sandbox.read(FILE) + DENY + &hooks.concat());
    sandbox.mnemo("setup all").ok();
    let grid = sandbox.mnemo("addons --json").ok().json();
    let following = tested_with_a_followed_setup();
    let mut agents = Vec::new();
    for agent in sandbox.mnemo("agents --json").ok().json().as_array().unwrap() {
        let spec = sandbox.spec(agent["id"].as_str().unwrap());
        let cells = row(&grid, agent, &spec).join(" | ");
        let name = agent["name"].as_str().unwrap().to_owned();
        agents.push((name, format!("{cells} | {}", tested(agent, &following))));
    }
    assert_current_ending("docs/addons.md", &[HEAD, &rows(agents)].concat());
}

fn row(grid: &Value, agent: &Value, spec: &Value) -> Vec<String> {
    let id = agent["id"].as_str().unwrap();
    let has = |addon: &str| {
        let state = cell(grid, addon, id)["state"].take();
        state == "wired" || state == "weakened"
    };
    let plain = |addon: &str| if has(addon) { "Yes" } else { "No" };
    // The spec's field says that the agent has a way of its own.
    let own_or = |addon: &str, field: &Value, other_way: &'static str| {
        if has(addon) && field.is_null() { other_way } else { plain(addon) }
    };
    // An agent with neither way still sees it in another's folder, but not as manual-only.
    let if_not_manual = if spec["commands"]["file"].is_null() { "No" } else { "As a command" };
    let cells = [
        &*servers(has),
        plain("skill heron"),
        own_or("skill deploy", &spec["skill"]["manual"], if_not_manual),
        own_or("command ship", &spec["commands"]["file"], "As a skill"),
        own_or("subagent critic", &spec["subagents"]["tools"], "No tool list"),
        plain("rule heron"),
        own_or("rule rust", &spec["instructions"]["scoped"], "By hook"),
        if cell(grid, "deny careful", id)["state"] == "weakened" {
            "Partly"
        } else {
            plain("deny careful")
        },
        &hooks(has),
    ];
    cells.map(String::from).into()
}

fn servers(has: impl Fn(&str) -> bool) -> String {
    let sorts = [
        ("plain", "local"),
        ("chosen", "per project"),
        ("open", "HTTP"),
        ("tracker", "token"),
        ("events", "SSE"),
    ];
    let given = sorts.into_iter().filter(|(name, _)| has(&format!("server {name}")));
    let given = Vec::from_iter(given.map(|(_, word)| word));
    if given.len() == sorts.len() { "All".into() } else { given.join(", ") }
}

fn hooks(has: impl Fn(&str) -> bool) -> String {
    let words = |is_given: bool| {
        let events =
            EVENTS.into_iter().filter(|(event, _)| has(&format!("hook {event}")) == is_given);
        Vec::from_iter(events.map(|(_, word)| word))
    };
    match (words(true), words(false)) {
        (given, _) if given.is_empty() => "None".into(),
        (_, missing) if missing.is_empty() => "All".into(),
        (given, missing) if given.len() > missing.len() => {
            format!("All but {}", missing.join(", "))
        }
        (given, _) => given.join(", "),
    }
}

/// The agents for which the real-agent tests have a scenario named `…_setup_works`.
fn tested_with_a_followed_setup() -> Vec<String> {
    let files = glob::glob("tests/suite/real/**/*.rs").unwrap();
    let code = String::from_iter(files.map(|file| fs::read_to_string(file.unwrap()).unwrap()));
    let lists = code.lines().filter_map(|line| {
        line.strip_prefix("test_with!(")?.strip_suffix("_setup_works);")?.split_once(':')
    });
    lists.flat_map(|(ids, _)| ids.split(", ")).map(String::from).collect()
}

fn tested(agent: &Value, following: &[String]) -> &'static str {
    if following.iter().any(|id| agent["id"] == *id) {
        "Every kind"
    } else if agent["evidence_level"] == "probed" {
        "Basics"
    } else {
        "No"
    }
}
