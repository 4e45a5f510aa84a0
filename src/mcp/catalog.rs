//! The tools as a model sees them. Every word here is sent with every request, so they are few,
//! and the skill says the rest.

use anyhow::Result;
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, json};

use super::call::ToolCall;
use super::tools;
use crate::memory::Change;
use crate::package::kinds::permissions::TOOLS;

pub enum Effect {
    Reads(fn(&ToolCall) -> Result<String>),
    /// Loses nothing: earlier text is kept.
    Adds(fn(&ToolCall, &Change) -> Result<String>),
    Deletes(fn(&ToolCall, &Change) -> Result<String>),
}

/// A name and a JSON type.
type Parameter = (&'static str, &'static str);

pub struct ToolDefinition {
    pub name: &'static str,
    about: &'static str,
    required: &'static [Parameter],
    optional: &'static [Parameter],
    pub effect: Effect,
}

const ID: Parameter = ("id", "integer");
const TITLE: Parameter = ("title", "string");
const CONTENT: Parameter = ("content", "string");
const TYPE: Parameter = ("type", "string");
const TAGS: Parameter = ("tags", "string");
const TOPIC: Parameter = ("topic_key", "string");
const FILES: Parameter = ("files", "string");

const CATALOG: [ToolDefinition; 9] = [
    ToolDefinition {
        name: "mem_save",
        about: "Save a decision, bugfix or convention (its type). Same topic_key replaces.",
        required: &[TITLE, CONTENT],
        optional: &[TYPE, TAGS, TOPIC, FILES],
        effect: Effect::Adds(tools::save),
    },
    ToolDefinition {
        name: "mem_search",
        about: "Search memories or past sessions.",
        required: &[],
        optional: &[
            ("query", "string"),
            TYPE,
            TAGS,
            TOPIC,
            ("agent", "string"),
            ("history", "boolean"),
            ("session", "string"),
            ("limit", "integer"),
        ],
        effect: Effect::Reads(tools::search),
    },
    ToolDefinition {
        name: "mem_context",
        about: "Main memories, last session.",
        required: &[],
        optional: &[],
        effect: Effect::Reads(tools::context),
    },
    ToolDefinition {
        name: "mem_get_observation",
        about: "Read a memory in full.",
        required: &[ID],
        optional: &[],
        effect: Effect::Reads(tools::get),
    },
    ToolDefinition {
        name: "mem_update",
        about: "Correct a memory.",
        required: &[ID],
        optional: &[TITLE, CONTENT, TYPE, TAGS, TOPIC, FILES],
        effect: Effect::Adds(tools::update),
    },
    ToolDefinition {
        name: "mem_session_summary",
        about: "Sum up when you finish.",
        required: &[("content", "string")],
        optional: &[("session_id", "string")],
        effect: Effect::Adds(tools::summarize),
    },
    ToolDefinition {
        name: "mem_current_project",
        about: "This project.",
        required: &[],
        optional: &[],
        effect: Effect::Reads(tools::current_project),
    },
    ToolDefinition {
        name: "mem_delete",
        about: "Forget a memory. hard_delete erases its text for good.",
        required: &[ID],
        optional: &[("hard_delete", "boolean")],
        effect: Effect::Deletes(tools::delete),
    },
    ToolDefinition {
        name: "mem_stats",
        about: "Count this project's memories, sessions and archived turns.",
        required: &[],
        optional: &[],
        effect: Effect::Reads(tools::stats),
    },
];

pub fn offered(admin: bool) -> &'static [ToolDefinition] {
    if admin { &CATALOG } else { &CATALOG[..TOOLS.len()] }
}

impl ToolDefinition {
    pub fn only_reads(&self) -> bool {
        matches!(self.effect, Effect::Reads(_))
    }

    pub fn describe(&self, with_path: bool) -> Tool {
        let parameters = self.required.iter().chain(self.optional);
        let mut properties: Map<_, _> =
            parameters.map(|&(name, kind)| (name.into(), json!({ "type": kind }))).collect();
        if with_path {
            let about = "Absolute path of the project folder";
            properties.insert("path".into(), json!({ "type": "string", "description": about }));
        }
        let mut schema = Map::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
        ]);
        if !self.required.is_empty() {
            let names = self.required.iter().map(|&(name, _)| name);
            schema.insert("required".into(), names.collect());
        }
        let annotations = ToolAnnotations::new()
            .read_only(self.only_reads())
            .destructive(matches!(self.effect, Effect::Deletes(_)))
            .open_world(false);
        Tool::new(self.name, self.about, schema).with_annotations(annotations)
    }
}

#[test]
fn the_default_tools_are_those_that_setup_approves() {
    assert!(offered(false).iter().map(|tool| tool.name).eq(TOOLS));
}
