//! The hooks in an agent's own settings, if they keep to Claude Code's contract or its spec describes its own.

use serde_json::{Value, json};

use super::matcher::{self, TOOLS};
use super::{SERVED_TIMEOUT, foreign};
use crate::agent::command::{Invocation, Trigger, command_words};
use crate::agent::spec::{Hooks, Object, Registry, leaves};
use crate::base::fs;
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
    let is_a_source = |hooks: &&Hooks| hooks.is_a_source || target.spec.hook_contract.is_some();
    let Some(hooks) = target.spec.hooks.as_ref().filter(is_a_source) else { return };
    for file in target.config_paths(&hooks.file, &hooks.key) {
        let Some(config) = findings.read_config(target.env, &file, true) else { continue };
        let is_off =
            leaves(&hooks.disabled_by).iter().any(|(key, off)| value_at(&config, key) == off);
        for (event, matcher, handler) in handlers(hooks, &config) {
            let declared = if is_off {
                Err("hooks are switched off there".into())
            } else {
                declaration(target, hooks, event, matcher, handler)
            };
            let whole = json!([
                event,
                matcher,
                handler["command"],
                handler["args"],
                handler["prompt"],
                handler["url"]
            ]);
            let name = name_from(&format!("{event} {}", script_name(handler)), &whole.to_string());
            let key = [&hooks.key[..], &[event.into(), name.clone()]].concat();
            let obstacle = declared.as_ref().err().cloned();
            findings.found.push(Found {
                key,
                obstacle,
                ..Found::new(&name, &file, declared.unwrap_or_default())
            });
        }
    }
}

/// Those that are not mnemo's, each with its event and its matcher.
fn handlers<'c>(hooks: &Hooks, config: &'c Value) -> Vec<(&'c str, &'c str, &'c Value)> {
    let mut all = Vec::new();
    for (event, members) in value_at(config, &hooks.key).as_object().into_iter().flatten() {
        for member in members.as_array().into_iter().flatten() {
            let handlers = if hooks.grouped {
                member["hooks"].as_array().map_or(&[][..], Vec::as_slice)
            } else {
                std::slice::from_ref(member)
            };
            let matcher = member["matcher"].as_str().unwrap_or_default();
            all.extend(handlers.iter().map(|handler| (event.as_str(), matcher, handler)));
        }
    }
    all.retain(|(_, _, handler)| Invocation::parse(&command_words(handler)).is_none());
    all
}

/// The error is a clause.
fn declaration(
    target: &Target,
    hooks: &Hooks,
    event: &str,
    matcher: &str,
    handler: &Value,
) -> Result<Object, String> {
    let contract = target.spec.hook_contract.as_ref();
    let known = match contract {
        Some(contract) => foreign::declaration(&target.spec.id, contract, event, matcher),
        None => Trigger::of_claude_event(event).map(|on| (on, matcher.into(), Object::new())),
    };
    let (on, matcher, of_contract) =
        known.ok_or_else(|| format!("other agents have no counterpart of {event}"))?;
    let own_tools = [&hooks.tools.shell, &hooks.tools.read, &hooks.tools.edit];
    let is_own = |tool: &str| own_tools.iter().any(|names| names.iter().any(|name| name == tool));
    if contract.is_none()
        && matches!(on, Trigger::BeforeTool | Trigger::AfterTool)
        && TOOLS.iter().any(|(tool, _)| matcher::fits(&matcher, tool) && !is_own(tool))
    {
        return Err("it expects its own agent's form of an edit".into());
    }
    let mut line = shell_line(handler)?;
    if let Some(folder) = contract.and_then(|contract| target.path(contract.starts_in.as_ref()?)) {
        let change = Shell::Posix.join(&["cd".into(), fs::slashed(&folder)]).unwrap_or_default();
        line = format!("{change} && {{ {line}\n}}");
    }
    let longest = SERVED_TIMEOUT.as_secs();
    let seconds =
        handler[&hooks.timeout.key].as_f64().map(|time| time / hooks.timeout.per_second as f64);
    let timeout = seconds.map_or(longest, |seconds| (seconds.ceil() as u64).clamp(1, longest));
    let fails_closed = contract
        .and_then(|contract| contract.fails_closed.as_ref())
        .is_some_and(|field| handler[field] == true);
    let on_error = if fails_closed && on.moment().precedes_a_tool() { "deny" } else { "allow" };
    let mut fields =
        Object::from_iter([("on".into(), on.name().into()), ("line".into(), line.into())]);
    if !matcher.is_empty() {
        fields.insert("matcher".into(), matcher.into());
    }
    fields.extend([("timeout".into(), timeout.into()), ("on_error".into(), on_error.into())]);
    fields.extend(of_contract);
    Ok(fields)
}

fn shell_line(handler: &Value) -> Result<String, String> {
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
    Ok(line)
}

/// The first file that its command names, or else its program.
fn script_name(handler: &Value) -> String {
    let words = shell::split(handler["command"].as_str().unwrap_or_default());
    let is_script = |word: &&String| word.contains('/') && !word.contains([':', '=', '>', ' ']);
    let word = words.iter().find(is_script).or(words.first()).filter(|word| !word.contains('='));
    let stem = word.and_then(|word| std::path::Path::new(word).file_stem());
    stem.unwrap_or_default().to_string_lossy().into()
}
