//! What the model was sent, whatever the wire format.

use serde_json::Value;

/// Most agents ask for a title or a summary without offering tools; the others are known by these words.
const SIDE_PROMPTS: [&str; 4] = [
    "summarize the conversation above into a structured summary",
    "create a detailed summary of the conversation so far",
    r#""request_kind":"compaction""#,
    "generating the session title",
];

pub struct Request {
    /// Every string in the request, one after the other.
    pub text: String,
    /// The length of all of it as JSON, so with the keys and brackets of the tools' schemas.
    pub characters: usize,
    pub tools: Vec<String>,
    /// Empty where the route names it.
    pub model: String,
}

impl Request {
    pub(super) fn new(body: &Value, tools: Vec<String>) -> Self {
        let text = strings(body).join("\n");
        let characters = body.to_string().chars().count();
        Self { text, characters, tools, model: body["model"].as_str().unwrap_or_default().into() }
    }

    pub fn count(&self, words: &str) -> usize {
        self.text.matches(words).count()
    }

    pub fn holds(&self, words: &str) -> bool {
        self.text.contains(words)
    }

    /// The offered name of `tool`, which each agent wraps in its own way.
    pub fn offered_name(&self, tool: &str) -> Option<&str> {
        let matching = self.tools.iter().filter(|name| name.contains(tool));
        matching.min_by_key(|name| name.len()).map(String::as_str)
    }

    /// Whether the agent wants a title or a summary, not a turn of the conversation.
    pub(super) fn is_side_request(&self) -> bool {
        self.tools.is_empty() || SIDE_PROMPTS.iter().any(|words| self.holds(words))
    }
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
