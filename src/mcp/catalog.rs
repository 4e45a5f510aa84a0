//! The tools as a model sees them. Every word here is sent with every request, so they are few.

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

/// A name, a JSON type and a description.
type Parameter = (&'static str, &'static str, &'static str);

pub struct ToolDefinition {
    pub name: &'static str,
    about: &'static str,
    required: &'static [Parameter],
    optional: &'static [Parameter],
    pub effect: Effect,
}

const ID: Parameter = ("id", "integer", "The memory's number");
const TITLE: Parameter = ("title", "string", "Short and searchable");
const CONTENT: Parameter = ("content", "string", "What, why and where");
const TYPE: Parameter = ("type", "string", "decision, bugfix, convention, discovery...");
const TAGS: Parameter = ("tags", "string", "Comma-separated");
const TOPIC: Parameter = ("topic_key", "string", "Stable key, such as auth/sessions");
const FILES: Parameter = ("files", "string", "Paths it is about, comma-separated");
const PATH: Parameter = ("path", "string", "Absolute path of the project folder");

const CATALOG: [ToolDefinition; 9] = [
    ToolDefinition {
        name: "mem_save",
        about: "Save a decision, fix, convention or discovery for later sessions and other agents. \
                Saving to the same topic_key supersedes the earlier memory.",
        required: &[TITLE, CONTENT],
        optional: &[TYPE, TAGS, TOPIC, FILES],
        effect: Effect::Adds(tools::save),
    },
    ToolDefinition {
        name: "mem_search",
        about: "Search this project's memories, best match first. Without a query, lists the newest.",
        required: &[],
        optional: &[
            ("query", "string", "Words or a question"),
            TYPE,
            TAGS,
            TOPIC,
            ("agent", "string", "Only this agent's"),
            ("history", "boolean", "Past sessions instead"),
            ("session", "string", "A session's id, for its turns"),
            ("limit", "integer", "Default 10, at most 20"),
        ],
        effect: Effect::Reads(tools::search),
    },
    ToolDefinition {
        name: "mem_context",
        about: "The project's main memories, and where the last session stopped. \
                Skip if a mnemo-memory block is in view, unless asked to continue earlier work.",
        required: &[],
        optional: &[],
        effect: Effect::Reads(tools::context),
    },
    ToolDefinition {
        name: "mem_get_observation",
        about: "Read one memory in full.",
        required: &[ID],
        optional: &[],
        effect: Effect::Reads(tools::get),
    },
    ToolDefinition {
        name: "mem_update",
        about: "Correct a memory. Only the given fields change, and its earlier text is kept.",
        required: &[ID],
        optional: &[TITLE, CONTENT, TYPE, TAGS, TOPIC, FILES],
        effect: Effect::Adds(tools::update),
    },
    ToolDefinition {
        name: "mem_session_summary",
        about: "Leave a summary for the next session, in place of this session's earlier one.",
        required: &[("content", "string", "Goal, what was done, what remains")],
        optional: &[("session_id", "string", "Only if you were given one")],
        effect: Effect::Adds(tools::summarize),
    },
    ToolDefinition {
        name: "mem_current_project",
        about: "The project that these tools work on.",
        required: &[],
        optional: &[],
        effect: Effect::Reads(tools::current_project),
    },
    ToolDefinition {
        name: "mem_delete",
        about: "Forget a memory.",
        required: &[ID],
        optional: &[("hard_delete", "boolean", "Also erase its text for good")],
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
        let path = if with_path { Some(&PATH) } else { None };
        let parameters = self.required.iter().chain(self.optional).chain(path);
        let properties: Map<_, _> = parameters
            .map(|&(name, kind, about)| {
                (name.into(), json!({ "type": kind, "description": about }))
            })
            .collect();
        let mut schema = Map::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
        ]);
        if !self.required.is_empty() {
            let names = self.required.iter().map(|&(name, ..)| name);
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
