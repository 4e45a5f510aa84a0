//! A bundle's hooks and servers, made to find its files wherever they are started.

use std::path::Path;

use serde_json::Value;

use crate::agent::spec::Object;
use crate::base::fs;
use crate::package::bundle_folders::{exports, in_text, values};
use crate::package::launch::{PROJECT, relative_scripts};

/// For the declaration of a hook or a local server.
pub(super) fn anchor(root: &Path, fields: &mut Object) {
    if let Some(Value::String(line)) = fields.get_mut("line") {
        *line = exports(root) + &with_quotes(root, line);
    } else if fields.contains_key("command") {
        let before = fields.clone();
        start_in_the_bundle(root, fields);
        fields.values_mut().for_each(|value| in_value(root, value));
        if *fields != before
            && let Value::Object(env) = fields.entry("env").or_insert(Object::new().into())
        {
            env.extend(values(root).map(|(name, value)| (name.into(), value.into())));
        }
    }
}

fn in_value(root: &Path, value: &mut Value) {
    match value {
        Value::String(text) => *text = in_text(root, text),
        Value::Array(items) => items.iter_mut().for_each(|item| in_value(root, item)),
        Value::Object(table) => table.values_mut().for_each(|item| in_value(root, item)),
        _ => {}
    }
}

/// A relative path to code is the bundle's, and never that of whichever project is open.
fn start_in_the_bundle(root: &Path, fields: &mut Object) {
    let text = |key| fields.get(key).and_then(Value::as_str).map(String::from);
    let (program, folder) = (text("command").unwrap_or_default(), text("cwd"));
    let args = fields.get("args").and_then(Value::as_array).into_iter().flatten();
    let words = Vec::from_iter([&*program].into_iter().chain(args.filter_map(Value::as_str)));
    let is_relative = program.contains('/') && !program.starts_with(['/', '$', '~']);
    let names_code = is_relative || !relative_scripts(&words).is_empty();
    if let Some(below) =
        folder.as_ref().and_then(|folder| folder.strip_prefix(&format!("${{{PROJECT}}}")))
    {
        fields.insert("cwd".into(), format!("{}{below}", fs::slashed(root)).into());
    } else if names_code && folder.is_none() {
        fields.insert("cwd".into(), fs::slashed(root).into());
    }
    if is_relative {
        let whole = format!("{}/{}", fs::slashed(root), program.trim_start_matches("./"));
        fields.insert("command".into(), whole.into());
    }
}

/// Claude Code puts the folder into the line wherever the variable stands, and ours may have a space.
fn with_quotes(root: &Path, line: &str) -> String {
    let references = values(root).map(|(name, _)| format!("${{{name}}}"));
    let (mut result, mut rest, mut quote) = (String::new(), line, None);
    while let Some(c) = rest.chars().next() {
        let mut length = c.len_utf8();
        if let Some(reference) = references.iter().find(|reference| rest.starts_with(*reference)) {
            length = reference.len();
            result += &match quote {
                None => format!("\"{reference}\""),
                Some('\'') => format!("'\"{reference}\"'"),
                Some(_) => reference.clone(),
            };
        } else {
            match (c, quote) {
                ('\\', None | Some('"')) => {
                    length += rest[1..].chars().next().map_or(0, char::len_utf8)
                }
                ('\'' | '"', None) => quote = Some(c),
                _ if quote == Some(c) => quote = None,
                _ => {}
            }
            result += &rest[..length];
        }
        rest = &rest[length..];
    }
    result
}
