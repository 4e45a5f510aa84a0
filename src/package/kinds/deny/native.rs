//! Deny rules in an agent's own files, which hold in every folder.

use std::path::Path;

use regex_lite::Regex;
use serde_json::{Value, json};

use super::{DENY, DenyRule};
use crate::agent::spec::{DenyRules, Object, RuleBlocks, template};
use crate::base::globs;
use crate::base::shell::Shell;
use crate::edit::config_file::value_at;
use crate::edit::{Item, KnownBy};
use crate::package::found::{Findings, Found, name_from};
use crate::package::placing::{Piece, Target, texts};
use crate::package::prompt_file::read_text;

const NO_COUNTERPART: &str = "it is about neither a command nor a file";

/// For what the agent's form can say without denying more than the rule does.
pub fn pieces(rule: &DenyRule, target: &Target) -> Vec<Piece> {
    let Some(form) = target.spec.deny.as_ref().filter(|form| !form.read_only) else {
        return Vec::new();
    };
    let reason = json!(if rule.reason.is_empty() {
        "The user's deny rule forbids this."
    } else {
        &rule.reason
    })
    .to_string();
    let is_plain = |word: &String| {
        !word.contains(|c: char| c.is_whitespace() || c.is_control() || "*()\\'\"$".contains(c))
    };
    let mut rules = Vec::new();
    for words in rule.shell.iter().filter(|words| words.iter().all(is_plain)) {
        let (line, list) = (json!(words.join(" ")).to_string(), json!(words).to_string());
        let values =
            [("words", &*words.join(" ")), ("line", &line), ("list", &list), ("reason", &reason)];
        rules.extend(form.shell.iter().map(|shape| template::fill(shape, &values)));
    }
    for (shape, patterns) in [(&form.read, &rule.read), (&form.edit, &rule.edit)] {
        if let Some(shape) = shape
            && !patterns.iter().any(|pattern| pattern.contains(['!', '(', ')']))
        {
            let paths = patterns.iter().flat_map(|pattern| globs::choices(pattern)).map(own_path);
            rules.extend(paths.map(|path| template::fill(shape, &[("path", &path)])));
        }
    }
    let Some(key) = &form.key else {
        let item = texts::with_checksum(
            rules.iter().map(|rule| format!("{}\n\n", rule.trim_end())).collect(),
            "#",
            "",
        );
        return Vec::from_iter(if rules.is_empty() {
            None
        } else {
            target.text_piece(DENY.surface, &form.file, item)
        });
    };
    let piece = |rule: String| {
        let item = Item::Element {
            path: key.clone(),
            value: rule.into(),
            identity: KnownBy::Equal,
            group: None,
        };
        target.config_piece(DENY.surface, &form.file, item)
    };
    rules.into_iter().filter_map(piece).collect()
}

/// In an agent's list, one slash at the start would be the folder of its settings.
fn own_path(pattern: String) -> String {
    let folder_end = if pattern.ends_with('/') { "**" } else { "" };
    let start = if pattern.starts_with('/') && !pattern.starts_with("//") { "." } else { "" };
    format!("{start}{pattern}{folder_end}")
}

pub fn find(target: &Target, findings: &mut Findings) {
    let Some(form) = &target.spec.deny else { return };
    let key = form.key.as_deref().unwrap_or_default();
    for file in form.key.iter().flat_map(|key| target.config_paths(&form.file, key)) {
        let Some(config) = findings.read_config(target.env, &file, true) else { continue };
        let list = value_at(&config, key).as_array();
        // Those about a server's tools travel with the server.
        let is_a_servers = |rule: &&str| {
            let denied_in = target.spec.mcp.iter().flat_map(|mcp| &mcp.denied_in);
            denied_in
                .filter_map(|rules| rules.rule.split('{').next())
                .any(|start| rule.starts_with(start))
        };
        for rule in
            list.into_iter().flatten().filter_map(Value::as_str).filter(|rule| !is_a_servers(rule))
        {
            let fields = listed(target, form, &file, rule.trim());
            findings.found.push(Found {
                key: Item::slot_of(key, &json!(rule)),
                ..found(rule, &file, fields)
            });
        }
    }
    if let Some((blocks, ours)) = form.blocks.as_ref().zip(target.path(&form.file)) {
        for Found { place, .. } in findings.files_like(target.env, &ours) {
            findings.looked_at.push(place.clone());
            match read_text(&place) {
                Ok((text, _)) => findings.found.extend(in_blocks(form, blocks, &place, &text)),
                Err(cause) => findings.fault(target.env, &place, &cause),
            }
        }
    }
}

fn found(rule: &str, file: &Path, fields: Option<(&str, Vec<String>)>) -> Found {
    let obstacle = if fields.is_none() { Some(NO_COUNTERPART.into()) } else { None };
    let fields = Object::from_iter(fields.map(|(field, list)| (field.into(), list.into())));
    Found { obstacle, ..Found::new(&name_from(rule, rule), file, fields) }
}

/// A rule such as `Bash(git push *)`, as a field of a declaration.
fn listed(
    target: &Target,
    form: &DenyRules,
    file: &Path,
    rule: &str,
) -> Option<(&'static str, Vec<String>)> {
    let (tool, within) =
        rule.strip_suffix(')').and_then(|rule| rule.split_once('(')).unwrap_or((rule, "*"));
    let is_tool_of = |shape: &Option<String>| {
        shape.as_ref().is_some_and(|shape| shape.starts_with(&format!("{tool}(")))
    };
    if is_tool_of(&form.shell) {
        let is_always_a_start = !form.shell.as_ref()?.contains('*');
        let start = within.strip_suffix(":*").or_else(|| within.strip_suffix(" *"));
        return Some(match start.or(if is_always_a_start { Some(within) } else { None }) {
            Some(start) if !start.contains('*') => ("shell", vec![start.into()]),
            Some(start) => ("whole", vec![format!("{start} *")]),
            None if within.contains(['|', ';', '&', '>']) => ("shell", vec![within.into()]),
            None => ("whole", vec![within.into()]),
        });
    }
    let pattern = match within.strip_prefix("./") {
        Some(rest) => format!("/{rest}"),
        None if within.starts_with('/')
            && !within.starts_with("//")
            && !target.is_in_repository() =>
        {
            target.env.portable(file.parent()?) + within
        }
        None => within.into(),
    };
    let edits =
        target.agent.hooks.iter().any(|hooks| hooks.tools.edit.iter().any(|name| name == tool));
    match (is_tool_of(&form.read), is_tool_of(&form.edit) || edits) {
        (true, _) => Some(("read", vec![pattern])),
        (_, true) => Some(("edit", vec![pattern])),
        _ => None,
    }
}

fn in_blocks(form: &DenyRules, blocks: &RuleBlocks, file: &Path, text: &str) -> Vec<Found> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let text = Vec::from_iter(lines).join("\n");
    let is_one_command = form.shell.as_ref().is_some_and(|shape| shape.contains("{list}"));
    let read = |block: &str| {
        let commands = match value_of(block, &blocks.words) {
            Some(Value::Array(words)) if is_one_command => spelt_out(&words),
            Some(Value::Array(lines)) => {
                lines.iter().map(|line| line.as_str().map(String::from)).collect()
            }
            Some(Value::String(line)) => Some(vec![line]),
            _ => None,
        };
        let name = commands
            .as_ref()
            .map_or_else(|| block.into(), |commands| format!("run {}", commands.join(" ")));
        found(&name, file, commands.map(|commands| ("shell", commands)))
    };
    let denies = |block: &&str| {
        value_of(block, "decision").is_some_and(|decision| decision == blocks.decision)
    };
    text.split(&blocks.start).skip(1).filter(denies).map(read).collect()
}

/// The string or list after `field =`, which TOML and Starlark write alike.
fn value_of(block: &str, field: &str) -> Option<Value> {
    let start =
        Regex::new(&format!(r"\b{}\s*=\s*", regex_lite::escape(field))).ok()?.find(block)?.end();
    let rest = &block[start..];
    let ends = rest.match_indices([']', '"', '\'']).take(200);
    ends.into_iter().find_map(|(at, _)| {
        let table: Value = toml_edit::de::from_str(&format!("value = {}", &rest[..=at])).ok()?;
        Some(table["value"].clone())
    })
}

/// Each command that some words stand for, where a list among them is a choice.
fn spelt_out(words: &[Value]) -> Option<Vec<String>> {
    let mut commands = vec![Vec::new()];
    for word in words {
        let choices = word.as_array().map_or(std::slice::from_ref(word), Vec::as_slice);
        let choices: Vec<_> = choices.iter().map(Value::as_str).collect::<Option<_>>()?;
        let longer = |start: &Vec<String>| {
            Vec::from_iter(
                choices.iter().map(|word| [start.clone(), vec![(*word).into()]].concat()),
            )
        };
        // One more than a rule may have, so that it is refused and not cut short.
        commands = commands.iter().flat_map(longer).take(super::MOST_ENTRIES + 1).collect();
    }
    commands.iter().map(|words| Shell::Posix.join(words)).collect()
}
