//! An earlier item is needed only to know its values again, so a record can hold digests of them.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use super::{Item, KnownBy, Object};
use crate::base::text::sha256;

const PREFIX: &str = "sha256:";

pub fn digest(text: &str) -> String {
    if is_digest(text) {
        return text.into();
    }
    [PREFIX, &sha256(text.as_bytes())[..16]].concat()
}

pub(super) fn is_digest(text: &str) -> bool {
    text.starts_with(PREFIX) && text.len() == PREFIX.len() + 16
}

pub(super) fn is_same_text(now: &str, known: &str) -> bool {
    now == known || (is_digest(known) && digest(now) == known)
}

/// Equality, where any string of `known` may be a digest.
pub(super) fn is_same(now: &Value, known: &Value) -> bool {
    match (now, known) {
        (Value::String(now), Value::String(known)) => is_same_text(now, known),
        (Value::Array(now), Value::Array(known)) => {
            now.len() == known.len() && now.iter().zip(known).all(|(a, b)| is_same(a, b))
        }
        (Value::Object(now), Value::Object(known)) => {
            now.len() == known.len()
                && known.iter().all(|(key, b)| now.get(key).is_some_and(|a| is_same(a, b)))
        }
        _ => now == known,
    }
}

/// A number that is equal for any two values of which `is_same` holds.
pub(super) fn likeness(value: &Value) -> u64 {
    let hash = |key: &str, inner: u64| {
        let mut hasher = DefaultHasher::new();
        (key, inner).hash(&mut hasher);
        hasher.finish()
    };
    match value {
        Value::String(text) => hash(&digest(text), 0),
        Value::Array(list) => list.iter().fold(0, |sum, member| hash("", sum ^ likeness(member))),
        Value::Object(fields) => {
            fields.iter().map(|(key, field)| hash(key, likeness(field))).fold(0, u64::wrapping_add)
        }
        _ => 0,
    }
}

/// Whether an object has these fields, and perhaps more at any depth.
pub(super) fn has_fields(now: &Value, fields: &Object) -> bool {
    fields.iter().all(|(key, known)| match (now.get(key), known) {
        (Some(now), Value::Object(inner)) => has_fields(now, inner),
        (Some(now), _) => is_same(now, known),
        (None, _) => false,
    })
}

impl Item {
    /// As good as the item itself for updating or removing it later. A value that is its own place,
    /// such as an ignore line, stays.
    pub fn digested(&self) -> Item {
        self.clone().into_digested()
    }

    pub fn into_digested(mut self) -> Item {
        match &mut self {
            Item::Entry { fields, defaults, .. } => {
                fields.values_mut().chain(defaults.values_mut()).for_each(digest_strings);
            }
            Item::Element { value, identity: KnownBy::Job(_), .. } => digest_strings(value),
            Item::Section { text, .. } => {
                let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
                *text = Vec::from_iter(lines.map(digest)).join("\n");
            }
            Item::File { text, .. } => text.clear(),
            Item::Element { .. } | Item::Setting { .. } | Item::Pair { .. } | Item::Line { .. } => {
            }
        }
        self
    }
}

fn digest_strings(value: &mut Value) {
    match value {
        Value::String(text) if !is_digest(text) => *text = digest(text),
        Value::Array(list) => list.iter_mut().for_each(digest_strings),
        Value::Object(fields) => fields.values_mut().for_each(digest_strings),
        _ => {}
    }
}
