//! What a hook of the user's reads: the same in every agent, with the fields that Claude Code sends.

use std::path::Path;

use serde_json::{Value, json};

use super::occasion::Occasion;
use crate::agent::command::Trigger;
use crate::base::fs;
use crate::hook::tool_use::Action;
use crate::package::kinds::hook::{Hook, Program, matcher};

/// One input for each run of the hook, and none if the event is not for it.
pub fn inputs(occasion: &Occasion, hook: &Hook, project: &Path) -> Vec<Value> {
    let mut inputs = for_its_event(occasion, hook, project);
    inputs.retain(|input| hook.foreign.as_ref().is_none_or(|foreign| foreign.is_for(input)));
    inputs
}

fn for_its_event(occasion: &Occasion, hook: &Hook, project: &Path) -> Vec<Value> {
    let Occasion { dialect, payload, actions, .. } = occasion;
    let fields = &dialect.hooks.payload;
    let mut input = json!({
        "event": hook.on.name(),
        "agent": dialect.agent,
        "session": dialect.session_id(payload),
        "project": project.to_string_lossy(),
        "hook_event_name": hook.on.claude_event(),
        "session_id": dialect.session_id(payload),
        "cwd": dialect.working_folder(payload).to_string_lossy(),
        "transcript_path": payload.text(&fields.transcript).unwrap_or_default(),
    });
    // What the event is about, which a matcher is held against.
    let mut cause = |field: &str, known: &[&str]| {
        let word = payload
            .value(&format!("/{field}"))
            .filter(|word| known.iter().any(|known| word == known));
        input[field] = word.unwrap_or_else(|| known[0].into());
        matcher::fits(&hook.matcher, input[field].as_str().unwrap_or_default())
    };
    let is_for_it = match hook.on {
        Trigger::SessionStart => cause("source", &["startup", "resume", "clear", "compact"]),
        Trigger::SessionEnd => cause("reason", &["other", "clear", "logout", "prompt_input_exit"]),
        Trigger::BeforeCompact => cause("trigger", &["auto", "manual"]),
        Trigger::Prompt => {
            input["prompt"] = payload.text(&fields.prompt).unwrap_or_default().into();
            true
        }
        Trigger::Stop => {
            input["stop_hook_active"] =
                dialect.event.defer.iter().any(|when| payload.passes(when)).into();
            input["last_assistant_message"] =
                payload.text(&fields.response).unwrap_or_default().into();
            true
        }
        _ => {
            let chosen =
                Vec::from_iter(actions.iter().filter(|action| hook.is_for_tool(action.tool())));
            let files = Vec::from_iter(
                chosen.iter().filter_map(|action| action.file()).map(fs::without_dots),
            );
            let mut inputs = Vec::from_iter(
                chosen.iter().map(|action| for_action(occasion, input.clone(), action)),
            );
            // Such a hook is given all files at once, so that a formatter starts once.
            if hook.on == Trigger::AfterEdit && matches!(hook.program, Program::Launch(_)) {
                inputs.truncate(1);
                for input in &mut inputs {
                    input["files"] = files.iter().map(|file| file.to_string_lossy()).collect();
                }
            }
            return inputs;
        }
    };
    if is_for_it { vec![input] } else { Vec::new() }
}

fn for_action(occasion: &Occasion, mut input: Value, action: &Action) -> Value {
    let mut arguments = match action {
        Action::Shell(command) => {
            input["command"] = command.as_str().into();
            json!({ "command": command })
        }
        Action::Read(_) => json!({}),
        Action::Write { content, .. } => json!({ "content": content }),
        Action::Edit { old, new, .. } => json!({ "old_string": old, "new_string": new }),
    };
    if let Some(file) = action.file() {
        arguments["file_path"] = fs::without_dots(file).to_string_lossy().into();
        input["files"] = json!([arguments["file_path"]]);
    }
    // An agent that has this very tool has more to tell of it.
    if occasion.payload.value("/tool_name").is_some_and(|name| name == action.tool())
        && let Some(Value::Object(own)) = occasion.payload.value("/tool_input")
    {
        for (field, value) in own {
            if arguments.get(&field).is_none() {
                arguments[field] = value;
            }
        }
    }
    (input["tool_name"], input["tool_input"]) = (action.tool().into(), arguments);
    if !occasion.dialect.event.means.precedes_a_tool() {
        input["tool_response"] =
            occasion.payload.value("/tool_response").unwrap_or_else(|| json!({}));
    }
    input
}
