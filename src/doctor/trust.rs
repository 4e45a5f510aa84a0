//! The strategies for an agent that runs a hook only while it is as the user saw it.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Finding, passed};
use crate::agent::command::nested;
use crate::base::{fs, text};
use crate::edit::{Item, Located};
use crate::package::placing::Piece;
use crate::wiring::install::Wiring;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Trust {
    Trusted,
    Untrusted,
    Changed,
    Off,
}

/// Whether the command of each of our handlers is somewhere in what the agent trusts.
pub fn has_every_command(wiring: &Wiring, trusted: &Value) -> bool {
    let trusted = nested(trusted);
    let handlers = Piece::handlers_of(&wiring.pieces()).concat();
    let mut commands = handlers.iter().filter_map(|handler| handler.value.get("command"));
    commands.all(|command| trusted.contains(&command))
}

/// `decisions` is the agent's table of them, and `untrusted` the finding that the spec declares.
pub fn examine(wiring: &Wiring, decisions: &Value, untrusted: &Finding) -> Vec<Finding> {
    let mut events: BTreeMap<Trust, Vec<String>> = BTreeMap::new();
    let pieces = wiring.pieces();
    for (piece, handlers) in pieces.iter().zip(Piece::handlers_of(&pieces)) {
        let Some(Item::Element { path, .. }) = piece.item() else { continue };
        let Some(event) = path.last() else { continue };
        for handler in handlers {
            let trust = trust(decisions, &known_as(wiring, piece), &snake_case(event), &handler);
            events.entry(trust).or_default().push(event.clone());
        }
    }
    let all_alike = events.len() == 1;
    let finding = |(trust, events): (Trust, Vec<String>)| {
        let which = if all_alike { String::new() } else { format!(" ({})", events.join(", ")) };
        let (id, message) = match trust {
            Trust::Trusted => {
                return passed("hooks.trusted", format!("it trusts mnemo's hooks{which}"));
            }
            Trust::Untrusted => (&*untrusted.id, &*untrusted.message),
            Trust::Changed => {
                ("hooks.changed", "it skips hooks that changed since you trusted them")
            }
            Trust::Off => ("hooks.off", "it has hooks of mnemo's switched off"),
        };
        Finding { id: id.into(), message: format!("{message}{which}"), ..untrusted.clone() }
    };
    events.into_iter().map(finding).collect()
}

fn trust(decisions: &Value, file: &str, event: &str, handler: &Located) -> Trust {
    let key = format!("{file}:{event}:{}:{}", handler.index, handler.inner.unwrap_or(0));
    let decision = |name| decisions.get(&key)?.get(name);
    match decision("trusted_hash") {
        _ if decision("enabled") == Some(&Value::Bool(false)) => Trust::Off,
        Some(trusted) if *trusted == hash(event, handler) => Trust::Trusted,
        Some(_) => Trust::Changed,
        None => Trust::Untrusted,
    }
}

/// The agent follows the links in a folder that a variable names, and no others.
fn known_as(wiring: &Wiring, piece: &Piece) -> String {
    let moved = wiring.owner.variables.values().find_map(|folder| {
        Some(fs::resolve(folder).ok()?.join(piece.path.strip_prefix(folder).ok()?))
    });
    moved.as_ref().unwrap_or(&piece.path).to_string_lossy().into()
}

/// Of the handler as the agent understands it: defaults filled in, unknown keys left out.
fn hash(event: &str, handler: &Located) -> String {
    let given = |name: &str| handler.value.get(name).filter(|value| !value.is_null());
    let timeout = given("timeout").and_then(Value::as_u64);
    let timeout = match event {
        "session_end" => timeout.unwrap_or(1).min(3),
        _ => timeout.unwrap_or(600),
    };
    let mut fields = json!({ "async": false, "timeout": timeout });
    let takes_context = matches!(event, "session_start" | "user_prompt_submit" | "subagent_start");
    for name in ["type", "command", "async", "statusMessage", "additionalContextLimit"] {
        if let Some(value) = given(name)
            && (takes_context || name != "additionalContextLimit")
        {
            fields[name] = value.clone();
        }
    }
    let mut identity = json!({ "event_name": event, "hooks": [fields] });
    let can_match = !matches!(event, "stop" | "user_prompt_submit");
    if can_match && let Some(matcher @ Value::String(_)) = handler.group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", text::sha256(identity.to_string().as_bytes()))
}

fn snake_case(name: &str) -> String {
    let starts_word = |c: char| c.is_ascii_uppercase();
    let marked = name.chars().map(|c| if starts_word(c) { format!("_{c}") } else { c.into() });
    String::from_iter(marked).trim_start_matches('_').to_ascii_lowercase()
}
