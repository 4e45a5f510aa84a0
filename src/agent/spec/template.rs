//! `{name}` placeholders in a spec's values. What is filled in is never looked at again, so a path
//! or a memory that holds braces stays text.

use serde_json::Value;

use super::Object;

/// A name and its value. An agent's own `${...}` and unknown names are left as they are.
pub type Values<'a> = [(&'a str, &'a str)];

pub fn fill(template: &str, values: &Values) -> String {
    let mut filled = String::new();
    let mut rest = template;
    while let Some((before, after)) = rest.split_once('{') {
        filled.push_str(before);
        let known = match after.split_once('}') {
            Some((name, tail)) if !before.ends_with('$') => {
                values.iter().find(|(known, _)| *known == name).map(|(_, value)| (*value, tail))
            }
            _ => None,
        };
        let (value, tail) = known.unwrap_or(("{", after));
        filled.push_str(value);
        rest = tail;
    }
    filled + rest
}

pub fn fill_object(object: &Object, values: &Values) -> Object {
    object.iter().map(|(key, value)| (fill(key, values), fill_value(value, values))).collect()
}

pub fn fill_value(value: &Value, values: &Values) -> Value {
    match value {
        Value::String(text) => fill(text, values).into(),
        Value::Array(list) => list.iter().map(|value| fill_value(value, values)).collect(),
        Value::Object(object) => fill_object(object, values).into(),
        other => other.clone(),
    }
}

/// Puts the words into each of the object's lists, in place of its last `"{args}"`.
pub fn fill_arguments(object: &mut Object, words: &[String]) {
    for list in object.values_mut().filter_map(Value::as_array_mut) {
        if let Some(at) = list.iter().rposition(|word| word == "{args}") {
            list.splice(at..=at, words.iter().cloned().map(Value::from));
        }
    }
}

/// Lays `more` over `base`: objects key by key, lists by adding what is new.
pub fn merge(base: &mut Object, more: Object) {
    for (key, value) in more {
        match (base.get_mut(&key), value) {
            (Some(Value::Object(inner)), Value::Object(more)) => merge(inner, more),
            (Some(Value::Array(list)), Value::Array(mut more)) => {
                more.retain(|value| !list.contains(value));
                list.append(&mut more);
            }
            (_, value) => drop(base.insert(key, value)),
        }
    }
}

/// The names of the placeholders in a text.
pub fn names(text: &str) -> impl Iterator<Item = &str> {
    let opened = text.match_indices('{').filter(|(at, _)| !text[..*at].ends_with('$'));
    let closed = opened.filter_map(|(at, _)| text[at + 1..].split_once('}').map(|(name, _)| name));
    closed
        .filter(|name| !name.is_empty() && name.chars().all(|c| c.is_ascii_lowercase() || c == '_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filled_text_and_the_agents_own_variables_stay_as_they_are() {
        let values = [("bin", "/{text}/mnemo"), ("text", "x")];
        assert_eq!(
            fill("{bin} ${text} {other} {{text}}", &values),
            "/{text}/mnemo ${text} {other} {x}"
        );
    }
}
