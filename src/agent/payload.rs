//! What an agent sends, and looking things up in it as the spec says.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::agent::spec::{Expected, OneOrMore, When};
use crate::base::env::{Env, Os};
use crate::base::{fs, text};

pub const PAYLOAD_LIMIT: u64 = 16 * fs::MB;

/// A JSON object. No error quotes the input.
pub fn parse(input: &[u8]) -> Result<Value> {
    ensure!(input.len() as u64 <= PAYLOAD_LIMIT, "it is larger than 16 MB");
    let value = text::agents_json(input)?;
    ensure!(value.is_object(), "it is not a JSON object");
    Ok(value)
}

/// A payload, or a transcript's row, along with the variables that came with it.
pub struct Payload<'a> {
    pub env: &'a Env,
    json: &'a Value,
}

impl<'a> Payload<'a> {
    pub fn new(env: &'a Env, json: &'a Value) -> Payload<'a> {
        Payload { env, json }
    }

    fn get(&self, source: &str) -> Option<Cow<'a, Value>> {
        match source.strip_prefix('$') {
            Some(name) => Some(Cow::Owned(self.env.var(name)?.into())),
            None if source == "." => Some(Cow::Owned(self.env.cwd.to_str()?.into())),
            None => self.json.pointer(source).map(Cow::Borrowed),
        }
    }

    pub fn value(&self, source: &str) -> Option<Value> {
        self.get(source).map(Cow::into_owned)
    }

    fn first(&self, sources: &OneOrMore) -> Option<Cow<'a, Value>> {
        sources.list().iter().filter_map(|source| self.get(source)).find(|value| is_set(value))
    }

    pub fn passes(&self, when: &When) -> bool {
        when.iter().all(|(source, expected)| {
            let value = self.get(source).unwrap_or_default();
            match expected {
                Expected::AnyOf(values) => values.contains(&value),
                Expected::Set { set } => is_set(&value) == *set,
                Expected::NotStartingWith { not_starting_with: start } => {
                    !value.as_str().is_some_and(|text| text.starts_with(start))
                }
                Expected::Equal(equal) => *equal == *value,
            }
        })
    }

    /// As `passes`, for a test that a spec may leave out.
    pub fn shows(&self, test: &Option<When>) -> bool {
        test.as_ref().is_some_and(|when| self.passes(when))
    }

    pub fn text(&self, sources: &OneOrMore) -> Option<String> {
        match self.first(sources)?.as_ref() {
            Value::String(text) => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            Value::Array(parts) => {
                let spoken = parts.iter().filter(|part| part["thought"] != true);
                let texts: Vec<_> = spoken.filter_map(|part| part.get("text")?.as_str()).collect();
                Some(texts.join("\n"))
            }
            _ => None,
        }
    }

    /// Those of the list at this pointer.
    pub fn members(&self, pointer: &str) -> impl Iterator<Item = Payload<'a>> {
        let list = self.json.pointer(pointer).and_then(Value::as_array);
        list.into_iter().flatten().map(|member| Payload::new(self.env, member))
    }

    pub fn path(&self, text: &str) -> PathBuf {
        path(self.env, text)
    }

    /// The absolute paths in a string or a list.
    pub fn paths(&self, sources: &OneOrMore) -> Vec<PathBuf> {
        let value = self.first(sources).unwrap_or_default();
        let values = value.as_array().map_or(std::slice::from_ref(&*value), Vec::as_slice);
        let paths = values.iter().filter_map(Value::as_str).map(|text| path(self.env, text));
        paths.filter(|path| path.is_absolute()).collect()
    }
}

fn is_set(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(truth) => *truth,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(list) => !list.is_empty(),
        Value::Object(object) => !object.is_empty(),
    }
}

/// Agents write the home folder as `~`, and a Windows drive as `/c:/`.
fn path(env: &Env, text: &str) -> PathBuf {
    match (text.strip_prefix("~/"), text.strip_prefix('/')) {
        (Some(below_home), _) => env.home.join(below_home),
        (_, Some(drive)) if env.os == Os::Windows && drive.get(1..2) == Some(":") => drive.into(),
        _ => text.into(),
    }
}

#[cfg(test)]
pub mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    pub fn seeded() -> ProptestConfig {
        let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
        ProptestConfig { rng_seed, failure_persistence: None, ..ProptestConfig::default() }
    }

    #[test]
    fn what_agents_get_wrong_is_mended() {
        let input =
            b"\xef\xbb\xbf{\n\"a\": \"one\ntwo\\\\ud83d \\ud83d \\ud83d\\ude00 \\\" \xff\"}";
        assert_eq!(parse(input).unwrap(), json!({"a": "one\ntwo\\ud83d \u{fffd} 😀 \" \u{fffd}"}));
    }

    #[test]
    fn a_drive_loses_its_leading_slash_only_on_windows() {
        let on = |os| path(&Env::bare(os, "/home".as_ref()), "/c:/code");
        assert_eq!([on(Os::Windows), on(Os::Linux)], ["c:/code", "/c:/code"].map(PathBuf::from));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn mending_leaves_good_json_as_it_is(text in any::<String>()) {
            let json = json!({"text": text}).to_string();
            prop_assert_eq!(text::mended_json(&json), json);
        }

        #[test]
        fn any_input_is_an_object_or_an_error(body in r#"(\\|\\u|d83d|de00|"|\n|é|😀|[{}:,a]){0,24}"#) {
            let parsed = parse(format!(r#"{{"a": "{body}"}}"#).as_bytes());
            prop_assert!(parsed.ok().is_none_or(|value| value.is_object()));
        }
    }
}
