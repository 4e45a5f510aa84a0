//! The editors, through their public functions only.

mod entries;
mod fuzz;
mod generate;
mod generate_yaml;
mod handlers;
mod json;
mod many;
mod named;
mod properties;
mod text;
mod toml;
mod yaml;

use serde_json::{Value, json};

use super::*;
use crate::base::refusal::SkipReason;
use crate::package::placing::{OwnershipTest, names_its_agent};

const FORMATS: [Format; 4] = [Format::Json, Format::Toml, Format::Yaml, Format::Text];

/// Knows items as the first package does.
struct Mnemo;

impl Recogniser for Mnemo {
    fn knows(&self, item: &Item, value: &Value) -> bool {
        let args = match item {
            Item::Element { identity: KnownBy::Job(name), .. } => path(name),
            Item::Entry { yields: false, .. } => Vec::new(),
            _ => return false,
        };
        OwnershipTest::Runs { program: String::new(), args, keys: None }.shows_in(value)
    }

    fn likely_jobs(&self, _: &[String], handler: &Value) -> Vec<String> {
        let words = crate::agent::command::command_words(handler);
        (2..=words.len()).map(|end| words[1..end].join(".")).collect()
    }

    fn is_marked(&self, _: &Item, entry: &Value) -> bool {
        names_its_agent(entry)
    }

    fn rival_fields(&self, handler: &Object, wanted: &Object) -> Object {
        crate::agent::command::rival_fields(handler, wanted)
    }
}

fn path(dotted: &str) -> Vec<String> {
    dotted.split('.').map(String::from).collect()
}

fn entry(at: &str, fields: Value) -> Item {
    let fields = serde_json::from_value(fields).unwrap();
    Item::Entry { path: path(at), fields, defaults: Default::default(), yields: false }
}

fn server_fields(program: &str) -> Value {
    json!({"command": program, "args": ["mcp"], "env": {"MNEMO_AGENT": "a"}})
}

fn server(at: &str) -> Item {
    entry(at, server_fields("/bin/mnemo"))
}

fn handler(at: &str, program: &str, group: Option<Value>) -> Item {
    Item::Element {
        path: path(at),
        value: json!({"command": format!("{program} hook a stop")}),
        identity: KnownBy::Job("hook.a".into()),
        group: group.map(|fields| Group {
            key: "hooks".into(),
            fields: serde_json::from_value(fields).unwrap(),
        }),
    }
}

fn equal(at: &str, value: &str) -> Item {
    Item::Element { path: path(at), value: value.into(), identity: KnownBy::Equal, group: None }
}

fn setting(at: &str, value: impl Into<Value>) -> Item {
    Item::Setting { path: path(at), value: value.into() }
}

fn part(name: &str, text: &str) -> Item {
    Item::Section { name: name.into(), text: text.into() }
}

/// A file and its install record, over several runs.
#[derive(Clone)]
struct File {
    format: Format,
    bytes: Option<Vec<u8>>,
    installed: Vec<Item>,
    undo: UndoInfo,
}

impl File {
    fn missing(format: Format) -> File {
        File { format, bytes: None, installed: Vec::new(), undo: UndoInfo::default() }
    }

    fn new(format: Format, bytes: impl AsRef<[u8]>) -> File {
        File { bytes: Some(bytes.as_ref().to_vec()), ..File::missing(format) }
    }

    fn text(&self) -> String {
        lines::string(self.bytes.as_deref().unwrap_or(b"(no file)"))
    }

    fn attempt(&self, want: &[Item]) -> Result<Edited, Refusal> {
        let mut edited = reconcile(
            self.format,
            self.bytes.as_deref(),
            Items { want, previous: &self.installed, recogniser: &Mnemo },
            &self.undo,
        )?;
        edited.undo.keep_only_for(want);
        Ok(edited)
    }

    /// Also checks that a second run has nothing to do.
    #[track_caller]
    fn want(&mut self, want: &[Item]) -> Edited {
        let edited = self.attempt(want).unwrap_or_else(|why| panic!("{why}: {:?}", self.text()));
        self.bytes = edited.after.clone();
        self.installed = want.iter().map(Item::digested).collect();
        self.undo = serde_json::from_value(json!(edited.undo)).unwrap();
        let again = self.attempt(want).unwrap();
        assert_eq!((&again.after, &again.undo), (&self.bytes, &self.undo), "{:?}", self.text());
        assert!(again.found.iter().all(|found| !found.is_drift()));
        edited
    }

    #[track_caller]
    fn uninstall(&mut self) -> String {
        assert!(self.want(&[]).undo.is_empty());
        self.text()
    }

    /// Removes items of which there is no record.
    #[track_caller]
    fn sweep(&mut self, items: &[Item]) -> String {
        (self.installed, self.undo) = (items.to_vec(), UndoInfo::default());
        self.uninstall()
    }

    /// A change by the user.
    #[track_caller]
    fn edit(&mut self, from: &str, to: &str) {
        assert!(self.text().contains(from), "{from:?} is not in {:?}", self.text());
        self.bytes = Some(self.text().replacen(from, to, 1).into_bytes());
    }
}

/// Each case is a file before and after installing. Uninstalling must give it back.
#[track_caller]
fn round_trips(format: Format, items: &[Item], cases: &[(&str, &str)]) {
    for (before, after) in cases {
        let mut file = File::new(format, before);
        file.want(items);
        assert_eq!(file.text(), *after);
        assert_eq!(file.uninstall(), *before);
    }
}

/// Each case is a file, the line to blame and a part of the cause.
#[track_caller]
fn refuses(format: Format, item: Item, cases: &[(&[u8], Option<usize>, &str)]) {
    for (bytes, line, cause) in cases {
        let refusal = File::new(format, bytes).attempt(std::slice::from_ref(&item)).unwrap_err();
        assert!(refusal.cause.contains(cause), "{refusal} lacks {cause:?}");
        assert_eq!((refusal.line, refusal.kind), (*line, SkipReason::Malformed), "{refusal}");
    }
}
