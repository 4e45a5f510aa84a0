//! How the user and the model use each kind of part in each agent.

use std::process::Stdio;

use serde_json::json;

use super::setups::SUBAGENT;
use crate::real::agents::Agent;
use crate::real::machine::{Machine, wait_until};
use crate::real::model::{Reply, Request};
use crate::support::scripts;

/// The user calls a command, or a skill that only they can start.
pub fn typed(
    machine: &Machine,
    agent: &Agent,
    name: &'static str,
    is_skill: bool,
    mut replies: Vec<Reply>,
) -> Vec<Request> {
    let usual = format!("/{name} north south");
    let (agent, prompt) = match agent.id {
        "claudecode" => {
            let all_tools = [("ENABLE_TOOL_SEARCH", "false")];
            (agent.with(&["--allowedTools=Skill,mcp__shelf"], &all_tools), usual)
        }
        "codex" => {
            (agent.with(&["--sandbox=danger-full-access"], &[]), format!("${name} north south"))
        }
        "copilot" => (in_a_terminal(agent), usual),
        "gemini" => (agent.with(&["--yolo"], &[]), usual),
        "kilo" | "opencode" => {
            // Their skill tool would download ripgrep to list a skill's other files.
            scripts::install(&machine.home.join("bin/rg"), "exit 1");
            let path = [("PATH", "{home}/bin:{agents}/bin:/usr/bin:/bin")];
            (agent.with(&["--command", name, "north"], &path), "south".into())
        }
        "qwen" => (
            Agent { command: &["qwen", "--auth-type=openai", "--yolo"], ..agent.with(&[], &[]) },
            usual,
        ),
        _ if is_skill => (agent.with(&[], &[]), format!("/skill:{name} north south")),
        _ => (agent.with(&[], &[]), usual),
    };
    replies.push(Reply::text("Done."));
    machine.start(&agent, &prompt, replies)
}

/// Headless, Copilot CLI takes `/name` for plain text.
fn in_a_terminal(copilot: &Agent) -> Agent {
    const LINE: &str = r#"stty cols 120 rows 40; exec copilot --allow-all -i "$PROMPT""#;
    Agent {
        command: &["script", "--quiet", "--command", LINE, "/dev/null"],
        window: Some(|machine, command, prompt| {
            let _running = machine.spawn(command.env("PROMPT", prompt).stdin(Stdio::piped()));
            wait_until("the last reply", || machine.model.has_answered());
        }),
        // This also trusts the folder.
        ..copilot.with(&[], &[("COPILOT_ALLOW_ALL", "true")])
    }
}

pub fn use_server(agent: &Agent) -> Reply {
    if agent.id == "codex" {
        // It names a server's tools only to a script that asks for them.
        let script =
            "text(ALL_TOOLS.map(tool => tool.name)); text(await tools.mcp__shelf__look_shelf({}))";
        return Reply::call("functions.exec", json!(script));
    }
    Reply::call("look_shelf", json!({}))
}

pub fn load_skill(machine: &Machine, agent: &Agent, name: &str) -> Reply {
    match agent.id {
        "claudecode" => Reply::call("Skill", json!({ "skill": name })),
        "copilot" | "qwen" => Reply::call("skill", json!({ "skill": name })),
        "codex" | "pi" => {
            let files = [&machine.home, &machine.repository]
                .map(|root| root.join(format!(".agents/skills/{name}/SKILL.md")));
            agent.read(
                files.iter().find(|file| file.exists()).expect("a skill in the shared folder"),
            )
        }
        "gemini" => Reply::call("activate_skill", json!({ "name": name })),
        _ => Reply::call("skill", json!({ "name": name })),
    }
}

/// Empty for an agent that has no subagents.
pub fn delegate(agent: &Agent, name: &str) -> Vec<Reply> {
    let mut task = json!({"subagent_type": name, "description": "Review", "prompt": "Go."});
    match agent.id {
        "claudecode" => {
            task["run_in_background"] = false.into();
            vec![Reply::call("Agent", task)]
        }
        "codex" => {
            let task = json!({"agent_type": name, "task_name": "review", "message": "Go.", "fork_turns": "none"});
            vec![
                Reply::call("spawn_agent", task),
                Reply::call("wait_agent", json!({})).unless_sent(SUBAGENT),
            ]
        }
        "copilot" => {
            let task = json!({"agent_type": name, "name": "review", "description": "Review", "prompt": "Go."});
            vec![Reply::call("task", task)]
        }
        "gemini" => vec![
            Reply::call("invoke_agent", json!({"agent_name": name, "prompt": "Go."})),
            Reply::call("complete_task", json!({"result": "Fine."})),
        ],
        "pi" => Vec::new(),
        "qwen" => {
            task["run_in_background"] = false.into();
            vec![Reply::call("agent", task)]
        }
        _ => vec![Reply::call("task", task)],
    }
}
