//! Laying a spec over what it builds on: a named hook dialect, or a built-in spec. The build uses
//! this file too.

use serde_json::Value;

/// Tables that are written in the agent's own terms. Half of one and half of another would suit no agent.
const WHOLE: [&str; 13] = [
    "entry",
    "remote",
    "deny",
    "handler",
    "windows_handler",
    "project_handler",
    "reply",
    "notice",
    "idle",
    "limit",
    "when",
    "skip",
    "disabled_by",
];

/// Tables merge key by key, `false` takes a table away, and any other value replaces.
pub fn overlay(base: &mut Value, own: &Value) {
    let (Some(table), Some(changes)) = (base.as_object_mut(), own.as_object()) else {
        return base.clone_from(own);
    };
    for (key, value) in changes {
        match table.get_mut(key) {
            Some(Value::Object(_)) if *value == false => drop(table.shift_remove(key)),
            Some(old) if !WHOLE.contains(&key.as_str()) && !is_another_form(key, old, value) => {
                overlay(old, value);
            }
            _ => drop(table.insert(key.clone(), value.clone())),
        }
    }
}

/// `[approve]` has one form at a time, which its only key names.
fn is_another_form(key: &str, old: &Value, new: &Value) -> bool {
    let mut forms = new.as_object().into_iter().flat_map(|forms| forms.keys());
    key == "approve" && forms.any(|form| old.get(form).is_none())
}

/// The tables that may name a dialect.
pub const WITH_DIALECT: [&str; 2] = ["hooks", "transcripts"];

/// Lays a table over the dialect that it names, if `dialects` has that one.
pub fn apply_dialect(spec: &mut Value, table: &str, dialects: &Value) {
    let Some(table) = spec.get_mut(table) else { return };
    if let Some(dialect) = table["dialect"].as_str().and_then(|name| dialects.get(name)) {
        let own = std::mem::replace(table, dialect.clone());
        overlay(table, &own);
    }
}

/// The spec as it reads a repository: with its project's files, and `[repository]` laid over it.
pub fn in_repository(mut spec: Value) -> Value {
    let Some(whole) = spec.as_object_mut() else { return spec };
    let changes = whole.shift_remove("repository").unwrap_or_default();
    for table in ["mcp", "hooks"] {
        if let Some(table) = whole.get_mut(table)
            && let Some(file) = table.get("project_file").cloned()
        {
            table["file"] = file;
        }
    }
    for (table, change) in changes.as_object().into_iter().flatten() {
        overlay(whole.entry(table).or_insert(Value::Null), change);
    }
    spec
}
