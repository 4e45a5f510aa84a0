//! Which tools a subagent may use, by Claude Code's names for them.

use serde_json::Value;

use crate::agent::spec::{Object, SubagentTools, Subagents};
use crate::package::prompt_file::PromptFile;

const READING: [&str; 3] = ["Read", "Grep", "Glob"];
const WRITING: [&str; 3] = ["Write", "Edit", "Bash"];

#[derive(Default)]
pub struct ToolLimit {
    only: Option<Vec<String>>,
    never: Vec<String>,
}

impl ToolLimit {
    /// Without a format, the file is in Claude Code's.
    pub fn read(file: &PromptFile, format: Option<&Subagents>) -> ToolLimit {
        let usual = SubagentTools {
            only: Some("tools".into()),
            never: Some("disallowedTools".into()),
            ..Default::default()
        };
        let mut limit = ToolLimit::default();
        if let Some(tools) = format.map_or(Some(&usual), |format| format.tools.as_ref()) {
            let listed = |field: &Option<String>| {
                Some(
                    file.list(field.as_ref()?)?
                        .iter()
                        .flat_map(|name| usual_names(tools, name))
                        .collect::<Vec<_>>(),
                )
            };
            limit.only = listed(&tools.only).filter(|only| !only.contains(&"*".into()));
            limit.never = listed(&tools.never).unwrap_or_default();
            // `tools` is the older name for such a table.
            for field in tools.denied_in.iter().flat_map(|field| [field.as_str(), "tools"]) {
                limit.read_table(tools, file.fields.get(field));
            }
        }
        let mut marks = format.iter().flat_map(|format| &format.read_only).peekable();
        if marks.peek().is_some() && marks.all(|(field, mark)| file.fields.get(field) == Some(mark))
        {
            limit.only.get_or_insert_with(|| READING.map(String::from).into());
        }
        limit
    }

    /// A tool that is allowed only after a question, or only in part, counts as denied.
    fn read_table(&mut self, tools: &SubagentTools, table: Option<&Value>) {
        let Some(Value::Object(table)) = table else { return };
        let (allowed, denied): (Vec<_>, Vec<_>) =
            table.iter().partition(|(_, rule)| *rule == "allow" || **rule == true);
        if denied.iter().any(|(name, _)| *name == "*") {
            self.only =
                Some(allowed.iter().flat_map(|(name, _)| usual_names(tools, name)).collect());
        }
        self.never.extend(
            denied
                .iter()
                .filter(|(name, _)| *name != "*")
                .flat_map(|(name, _)| usual_names(tools, name)),
        );
    }

    /// Into the agent's own fields, or else into the prompt. Returns what is lost.
    pub fn write(
        &self,
        subagents: &Subagents,
        fields: &mut Object,
        prompt: &mut String,
    ) -> Vec<String> {
        if self.only.is_none() && self.never.is_empty() {
            return Vec::new();
        }
        if !WRITING.iter().any(|tool| self.allows(tool)) {
            fields.extend(subagents.read_only.clone());
        }
        let Some(tools) = &subagents.tools else {
            *prompt += &format!("\n\n{}", self.in_words());
            return vec!["its limit on tools, which is only stated in its prompt".into()];
        };
        let list = |names: Vec<String>| {
            if tools.joined && !names.is_empty() {
                names.join(", ").into()
            } else {
                Value::from(names)
            }
        };
        if tools.names.is_empty() {
            fields.extend(tools.only.clone().zip(self.only.clone().map(list)));
            if !self.never.is_empty() {
                fields.extend(tools.never.clone().map(|field| (field, list(self.never.clone()))));
            }
            return Vec::new();
        }
        let (allowed, mut denied) = self.in_own_names(tools);
        let is_unknown = |tool: &&String| !tools.names.contains_key(*tool);
        let bars_others = self.only.is_some() || self.never.iter().any(|tool| is_unknown(&tool));
        // Only denials are written, since an `allow` would overrule the user's own settings.
        if let Some(field) = &tools.denied_in {
            if bars_others {
                denied.extend(tools.others.clone());
            }
            fields.insert(
                field.clone(),
                denied.iter().map(|name| (name, Value::from("deny"))).collect(),
            );
        }
        if allowed.is_empty() && tools.only.is_some() {
            // Some agents take an empty list for all tools.
            fields.extend(tools.never.clone().map(|field| (field, list(denied))));
            *prompt += &format!("\n\n{}", self.in_words());
        }
        fields.extend(tools.only.clone().map(|field| (field, list(allowed))));
        match &self.only {
            Some(only) if only.iter().any(|tool| is_unknown(&tool)) => {
                vec!["the tools that have no counterpart there".into()]
            }
            None if bars_others || tools.denied_in.is_none() => vec!["the tools of servers".into()],
            _ => Vec::new(),
        }
    }

    fn allows(&self, tool: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.iter().any(|name| name == tool))
            && !self.bars(tool)
    }

    /// A rule for a part of a tool, as `Bash(rm *)` is, bars all of it.
    fn bars(&self, tool: &str) -> bool {
        self.never.iter().any(|name| name.split('(').next() == Some(tool))
    }

    /// The agent's tools that are allowed, and the others.
    fn in_own_names(&self, tools: &SubagentTools) -> (Vec<String>, Vec<String>) {
        let mut names = Vec::from_iter(tools.names.values().flatten().cloned());
        names.sort();
        names.dedup();
        names.into_iter().partition(|name| {
            let usual = usual_names(tools, name);
            usual.iter().any(|tool| self.allows(tool)) && !usual.iter().any(|tool| self.bars(tool))
        })
    }

    fn in_words(&self) -> String {
        let only = self.only.iter().map(|only| match &only[..] {
            [] => "Use no tools.".into(),
            _ => format!("Use only tools that do what these do: {}.", only.join(", ")),
        });
        let never =
            self.never.iter().map(|tool| format!("Use no tool that does what {tool} does."));
        Vec::from_iter(only.chain(never)).join(" ")
    }
}

/// A name that the table lacks stays as it is.
fn usual_names(tools: &SubagentTools, own: &str) -> Vec<String> {
    let known = tools.names.iter().filter(|(_, names)| names.iter().any(|name| name == own));
    let mut known = Vec::from_iter(known.map(|(usual, _)| usual.clone()));
    if known.is_empty() {
        known.extend(
            tools
                .names
                .keys()
                .find(|usual| usual.eq_ignore_ascii_case(own))
                .cloned()
                .or(Some(own.into())),
        );
    }
    known
}
