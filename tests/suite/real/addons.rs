//! The user's own server, skill, rule and hooks, declared once.

use std::fs;
use std::sync::mpsc::{self, Receiver};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use super::agents::Agent;
use super::machine::Machine;
use super::model::{Reply, Request};
use super::test_with;
use crate::support::scripts;

const REMOTE: &str = "127.0.0.1:8643";
const LITERAL: &str = "!a $HOME $(echo b)";
pub const RULE: &str = "Always greet the otter first.";
pub const HINT: &str = "Mind the stork.";
pub const COMMAND: &str = "printf 'forbidden-%s' 42";

test_with!(every agent: servers_skill_rule_and_guard_all_work);
fn servers_skill_rule_and_guard_all_work(machine: &mut Machine, agent: &Agent) {
    let tokens = declare(machine, agent);
    declare_hooks(machine);
    let (flag, tool, arguments) = shell_of(agent);
    let agent = with_tokens(agent, flag);

    let requests = machine.start(&agent, "Run it.", vec![Reply::call(tool, arguments.clone())]);
    assert_all_arrived(machine, &agent, &requests, &tokens);
    assert!(requests[0].holds(HINT), "the prompt hook's output is missing");
    assert!(requests[1].holds("The heron says no") && !requests[1].holds("forbidden-42"));

    machine.enter_new_repository("unmarked");
    let requests = machine.start(&agent, "Run it.", vec![Reply::call(tool, arguments)]);
    assert!(requests[1].holds("forbidden-42") && !requests[1].holds(HINT));
    assert_still_wired(machine);
}

test_with!(cline, crush: servers_skill_and_rule_all_work);
fn servers_skill_and_rule_all_work(machine: &Machine, agent: &Agent) {
    let tokens = declare(machine, agent);
    let requests = machine.start(&with_tokens(agent, None), "Say hello.", vec![]);
    assert_all_arrived(machine, agent, &requests, &tokens);
    assert_still_wired(machine);
}

/// Returns the `Authorization` headers that the remote server will see.
pub fn declare(machine: &Machine, agent: &Agent) -> Receiver<String> {
    let home = &machine.home;
    for name in ["direct", "literal"] {
        scripts::install(&home.join("bin").join(name), scripts::SERVER);
    }
    fs::create_dir_all(home.join("dotfiles/egret")).unwrap();
    fs::create_dir_all(home.join(".config/mnemo")).unwrap();
    let skill = "---\nname: egret\ndescription: Reviews a change.\n---\nLook closely.\n";
    fs::write(home.join("dotfiles/egret/SKILL.md"), skill).unwrap();
    fs::write(home.join("dotfiles/style.md"), RULE).unwrap();
    let declared = format!(
        "servers.direct = {{ command = '~/bin/direct', env = {{ DB_TOKEN = '${{DB_TOKEN}}' }} }}
         servers.literal = {{ command = '~/bin/literal', env = {{ DB_TOKEN = '${{SHOP_TOKEN}}', DB_NOTE = '{LITERAL}' }} }}
         servers.remote = {{ url = 'http://{REMOTE}/mcp', headers.Authorization = 'Bearer ${{SHOP_TOKEN}}' }}
         skills.egret.path = '~/dotfiles/egret'
         rules.style.path = '~/dotfiles/style.md'"
    );
    fs::write(home.join(".config/mnemo/addons.toml"), declared).unwrap();
    machine.wire(agent);
    remote_server()
}

pub fn declare_hooks(machine: &Machine) {
    scripts::install(&machine.home.join("bin/guard"), scripts::GUARD);
    scripts::install(&machine.home.join("bin/hint"), &format!("echo '{HINT}'"));
    machine.mnemo(&["add", "hook", "guard", "--on=before-shell", "--", "~/bin/guard"]);
    machine.mnemo(&["add", "hook", "hint", "--on=prompt", "--", "~/bin/hint"]);
}

pub fn local_servers_got_their_values(machine: &Machine) -> bool {
    let got = |name: &str| {
        fs::read_to_string(machine.home.join(format!("bin/{name}.got"))).unwrap_or_default()
    };
    got("direct") == "first-value\n\n" && got("literal").lines().eq(["second-value", LITERAL])
}

fn assert_all_arrived(
    machine: &Machine,
    agent: &Agent,
    requests: &[Request],
    tokens: &Receiver<String>,
) {
    assert!(local_servers_got_their_values(machine), "see home/bin/*.got");
    // Cline has no way to refer to a variable, and the grid says so.
    let expected = (agent.id != "cline").then_some("Bearer second-value");
    assert_eq!(tokens.try_iter().next().as_deref(), expected);
    assert_eq!(requests[0].count(RULE), 1, "copies of the rule");
    assert!(requests[0].holds("egret"), "the skill is missing");
}

/// An agent that rewrites its config must not make an entry look like the user's.
pub fn assert_still_wired(machine: &Machine) {
    assert!(!machine.mnemo(&["addons"]).contains("yours"));
}

pub fn with_tokens(agent: &Agent, flag: Option<&'static str>) -> Agent {
    let tokens = [("DB_TOKEN", "first-value"), ("SHOP_TOKEN", "second-value")];
    let mut command = agent.command.to_vec();
    command.retain(|word| *word != "--approval-mode=default");
    command.extend(flag);
    Agent { command: command.leak(), env: [agent.env, &tokens].concat().leak(), ..*agent }
}

/// The flag that lets a command run unasked, the tool, and its arguments.
pub fn shell_of(agent: &Agent) -> (Option<&'static str>, &'static str, Value) {
    let usual = json!({ "command": COMMAND, "description": "Prints." });
    match agent.id {
        "claudecode" => (Some("--allowedTools=Bash"), "Bash", usual),
        "codex" => {
            (Some("--sandbox=danger-full-access"), "exec_command", json!({ "cmd": COMMAND }))
        }
        "copilot" => (Some("--allow-all-tools"), "bash", usual),
        "gemini" | "qwen" => (Some("--yolo"), "run_shell_command", usual),
        "kilo" => (Some("--auto"), "bash", usual),
        _ => (None, "bash", usual),
    }
}

fn remote_server() -> Receiver<String> {
    let (sender, tokens) = mpsc::channel();
    let server = Server::http(REMOTE).unwrap();
    std::thread::spawn(move || {
        for mut request in server.incoming_requests() {
            let token = request
                .headers()
                .iter()
                .find(|it| it.field.equiv("authorization"))
                .map(|it| it.value.to_string());
            let message: Value = serde_json::from_reader(request.as_reader()).unwrap_or_default();
            let result = match message["method"].as_str() {
                Some("initialize") => {
                    sender.send(token.unwrap_or_default()).ok();
                    json!({ "result": { "protocolVersion": "2025-03-26", "capabilities": { "tools": {} }, "serverInfo": { "name": "remote", "version": "1" } } })
                }
                Some("tools/list") => json!({ "result": { "tools": [] } }),
                _ => json!({ "error": { "code": -32601, "message": "unknown" } }),
            };
            let mut answer = json!({ "jsonrpc": "2.0", "id": message["id"] });
            answer.as_object_mut().unwrap().extend(result.as_object().unwrap().clone());
            let (status, body) = match (&message, &message["id"]) {
                (Value::Null, _) => (405, String::new()),
                (_, Value::Null) => (202, String::new()),
                _ => (200, answer.to_string()),
            };
            let header = Header::from_bytes("content-type", "application/json").unwrap();
            request
                .respond(Response::from_string(body).with_status_code(status).with_header(header))
                .ok();
        }
    });
    tokens
}
