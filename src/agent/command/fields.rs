//! Where a hook handler or a server entry keeps its command.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::guard::unguarded;
use crate::agent::spec::Object;

/// The keys under which agents usually keep a command. The first one present counts.
const SPELLINGS: [&str; 5] = ["command", "cmd", "exec", "bash", "powershell"];

/// The program and arguments of a handler or an entry that uses the usual keys, without guards.
pub fn command_words(value: &Value) -> Vec<String> {
    let args = value.get("args").and_then(Value::as_array);
    let strings = |list: &[Value]| -> Vec<String> {
        list.iter().map(|v| v.as_str().map_or_else(|| v.to_string(), String::from)).collect()
    };
    let has_args = args.is_some_and(|args| !args.is_empty());
    let mut words = match spelling(value) {
        Some(("command" | "cmd" | "exec", Value::Array(words))) => strings(words),
        Some(("exec", Value::String(program))) => vec![program.clone()],
        Some(("command" | "cmd", Value::String(program))) if has_args => vec![program.clone()],
        Some((_, Value::String(line))) => return unguarded(line),
        _ => return Vec::new(),
    };
    words.extend(args.into_iter().flat_map(|args| strings(args)));
    words
}

fn spelling(value: &Value) -> Option<(&'static str, &Value)> {
    SPELLINGS.into_iter().find_map(|key| Some((key, value.get(key)?)))
}

pub fn has_command(value: &Value) -> bool {
    spelling(value).is_some()
}

/// JSON pointers to the command and its arguments, where a spec has keys of its own for them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CommandKeys {
    command: String,
    args: Option<String>,
}

impl CommandKeys {
    /// Read off what we write, given its first argument. `None` if the usual keys serve.
    pub fn of(written: &Value, verb: &str) -> Option<CommandKeys> {
        let runs_it = |words: Vec<String>| words.get(1).is_some_and(|word| word == verb);
        if runs_it(command_words(written)) {
            return None;
        }
        let mut pointers = Vec::new();
        collect_pointers(written, String::new(), &mut pointers);
        // Of several strings beside a list of arguments, the program is the one that names a file.
        let names_no_file = |pointer: &String| {
            let text = written.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
            !text.contains(['/', '\\']) && text != crate::agent::spec::MNEMO
        };
        pointers.sort_by_key(names_no_file);
        let lists = pointers.iter().cloned().map(Some);
        let mut pairs = [None].into_iter().chain(lists).flat_map(|args| {
            pointers
                .iter()
                .map(move |command| CommandKeys { command: command.clone(), args: args.clone() })
        });
        pairs.find(|keys| runs_it(keys.words(written)))
    }

    pub fn words(&self, value: &Value) -> Vec<String> {
        let args = self.args.as_ref().and_then(|args| value.pointer(args));
        command_words(&json!({ "command": value.pointer(&self.command), "args": args }))
    }
}

fn collect_pointers(value: &Value, pointer: String, pointers: &mut Vec<String>) {
    let Value::Object(fields) = value else { return pointers.push(pointer) };
    for (key, inner) in fields {
        let step = key.replace('~', "~0").replace('/', "~1");
        collect_pointers(inner, format!("{pointer}/{step}"), pointers);
    }
}

/// The fields of a handler that would compete with the command of `wanted`.
pub fn rival_fields(handler: &Object, wanted: &Object) -> Object {
    let spelt = SPELLINGS.into_iter().find(|key| handler.contains_key(*key));
    let respelt = spelt.is_some_and(|key| !wanted.contains_key(key));
    let mut command = handler.clone();
    command.retain(|key, _| key == "args" || (respelt && SPELLINGS.contains(&key.as_str())));
    command
}

/// Whether the words run more than one command, or redirect it.
pub fn is_pipeline(words: &[String]) -> bool {
    let redirects = |word: &str| word.trim_start_matches(['1', '2']).starts_with(['<', '>']);
    words.iter().any(|word| matches!(word.as_str(), ";" | "&" | "|") || redirects(word))
}

/// The value and all that is nested in it.
pub fn nested(value: &Value) -> Vec<&Value> {
    let inner: Vec<&Value> = match value {
        Value::Array(list) => list.iter().flat_map(nested).collect(),
        Value::Object(map) => map.values().flat_map(nested).collect(),
        _ => Vec::new(),
    };
    [vec![value], inner].concat()
}
