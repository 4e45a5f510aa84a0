//! The hooks in an agent's own settings, if they keep to Claude Code's contract.

use serde_json::{Value, json};

use super::SERVED_TIMEOUT;
use super::matcher::{self, TOOLS};
use crate::agent::command::{Invocation, Trigger, command_words};
use crate::agent::spec::{Hooks, Object, Registry, leaves};
use crate::base::shell::{self, Shell};
use crate::edit::config_file::value_at;
use crate::package::found::{Findings, Found, Holder, name_from};
use crate::package::placing::Target;

const PROJECT: &str = "${CLAUDE_PROJECT_DIR}";

pub fn find(target: &Target, findings: &mut Findings) {
    in_settings(target, findings);
    let hosts = target.spec.hooks.iter().flat_map(|hooks| &hooks.runs_those_of);
    for host in hosts.filter_map(|id| Registry::load_once(target.env, id)) {
        // What cannot be read there is for the host to report.
        let mut borrowed = Findings::new(findings.is_ours);
        let host = if target.is_in_repository() { host.in_repository() } else { &host };
        in_settings(&Target { spec: host, ..*target }, &mut borrowed);
        findings.found.extend(
            borrowed.found.into_iter().map(|found| Found { holder: Holder::Borrowed, ..found }),
        );
    }
}

fn in_settings(target: &Target, findings: &mut Findings) {
    let Some(hooks) = target.spec.hooks.as_ref().filter(|hooks| hooks.is_a_source) else { return };
    for file in target.config_paths(&hooks.file, &hooks.key) {
        if let Some(config) = findings.read_config(target.env, &file, true) {
            in_config(hooks, &file, &config, findings);
        }
    }
}

fn in_config(hooks: &Hooks, file: &std::path::Path, config: &Value, findings: &mut Findings) {
    let is_off = leaves(&hooks.disabled_by).iter().any(|(key, off)| value_at(config, key) == off);
    let own_tools = [&hooks.tools.shell, &hooks.tools.read, &hooks.tools.edit];
    let is_own = |tool: &&str| own_tools.iter().any(|names| names.iter().any(|name| name == tool));
    for (event, groups) in value_at(config, &hooks.key).as_object().into_iter().flatten() {
        for group in groups.as_array().into_iter().flatten() {
            let handlers = group["hooks"].as_array().into_iter().flatten();
            for handler in
                handlers.filter(|handler| Invocation::parse(&command_words(handler)).is_none())
            {
                let matcher = group["matcher"].as_str().unwrap_or_default();
                let on = Trigger::of_claude_event(event);
                let (fields, mut obstacle) = match declaration(on, matcher, handler) {
                    Ok(fields) => (fields, None),
                    Err(cause) => (Object::new(), Some(cause.replace("{event}", event))),
                };
                let is_about_tools = matches!(on, Some(Trigger::BeforeTool | Trigger::AfterTool));
                if is_off {
                    obstacle = Some("hooks are switched off there".into());
                } else if is_about_tools
                    && TOOLS.iter().any(|(tool, _)| matcher::fits(matcher, tool) && !is_own(tool))
                {
                    obstacle = Some("it expects its own agent's form of an edit".into());
                }
                let name = name_from(
                    &format!("{event} {}", script_name(handler)),
                    &json!([
                        event,
                        matcher,
                        handler["command"],
                        handler["args"],
                        handler["prompt"],
                        handler["url"]
                    ])
                    .to_string(),
                );
                let key = [&hooks.key[..], &[event.clone(), name.clone()]].concat();
                findings.found.push(Found { key, obstacle, ..Found::new(&name, file, fields) });
            }
        }
    }
}

/// The error is a clause.
fn declaration(on: Option<Trigger>, matcher: &str, handler: &Value) -> Result<Object, String> {
    let on = on.ok_or("other agents have no counterpart of {event}")?;
    let (Some("command"), Some(command)) =
        (handler["type"].as_str().or(Some("command")), handler["command"].as_str())
    else {
        return Err("only a hook that runs a command can be passed on".into());
    };
    if let Some(field) =
        ["if", "asyncRewake"].into_iter().find(|field| handler.get(field).is_some())
    {
        return Err(format!("its `{field}` has no counterpart"));
    }
    if handler["shell"].as_str().is_some_and(|shell| shell != "bash") {
        return Err("its `shell` has no counterpart".into());
    }
    let mut line = command.to_owned();
    if handler["args"].is_array() {
        let words = command_words(&json!({ "exec": command, "args": handler["args"] }));
        line = Shell::Posix
            .join(&words)
            .unwrap_or_default()
            .replace(PROJECT, &format!("'\"{PROJECT}\"'"));
    }
    if handler["async"] == true {
        line = format!("event=$(cat); (printf %s \"$event\" | ({line}\n)) >/dev/null 2>&1 &");
    }
    let longest = SERVED_TIMEOUT.as_secs();
    let timeout = handler["timeout"]
        .as_f64()
        .map_or(longest, |seconds| (seconds.ceil() as u64).clamp(1, longest));
    let mut fields =
        Object::from_iter([("on".into(), on.name().into()), ("line".into(), line.into())]);
    if !matcher.is_empty() {
        fields.insert("matcher".into(), matcher.into());
    }
    fields.extend([("timeout".into(), timeout.into()), ("on_error".into(), "allow".into())]);
    Ok(fields)
}

/// The first file that its command names, or else its program.
fn script_name(handler: &Value) -> String {
    let words = shell::split(handler["command"].as_str().unwrap_or_default());
    let is_script = |word: &&String| word.contains('/') && !word.contains([':', '=', '>', ' ']);
    let word = words.iter().find(is_script).or(words.first()).filter(|word| !word.contains('='));
    let stem = word.and_then(|word| std::path::Path::new(word).file_stem());
    stem.unwrap_or_default().to_string_lossy().into()
}
