//! An agent's hook file, and how its events map onto mnemo's one lifecycle.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{
    AgentTools, Fields, Guest, KeyInFile, Limit, Object, Tags, ToolKind, Transcript, When, template,
};
use crate::base::shell::Shell;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Hooks {
    /// `claude` or `shim`: the fields of that file in `agent-specs/dialects/` count unless they are
    /// given here. `false` in place of one of its tables takes that away.
    #[allow(dead_code, reason = "read before the spec has a type")]
    pub dialect: Option<String>,
    pub file: String,
    /// The file for `setup --project`, relative to the project.
    pub project_file: Option<String>,
    /// Some of the agent's programs read only `project_file`, so its hooks go before the user's.
    #[serde(default)]
    pub project_first: bool,
    /// Another table of events, into which the agent itself copies the handlers of `file`. The copies
    /// are kept up to date, and removed with their originals.
    pub copied_to: Option<KeyInFile>,
    /// For agents that all run `file`: the one of them whose id the commands name, and whose spec says
    /// how they talk.
    pub shared_as: Option<String>,
    /// Makes `file` a copy of this built-in plugin, for an agent that has no command hooks.
    pub shim: Option<Shim>,
    /// The keys that lead to the table of events. `["hooks"]` if left out.
    #[serde(default = "hooks_key")]
    pub key: Vec<String>,
    /// The same for the project's file, if it differs.
    pub project_key: Option<Vec<String>>,
    /// Top-level values that the file needs.
    #[serde(default)]
    pub settings: Object,
    /// An event lists groups, each with its handlers under `hooks`.
    #[serde(default)]
    pub grouped: bool,
    /// `key` leads to one list of all handlers, each of which names its `{event}`.
    #[serde(default)]
    pub flat: bool,
    /// One handler. `{command}` is the line for the agent's shell; `{sh}` and `{powershell}` are
    /// that line for those shells; `{bin}` and the list element `"{args}"` need no shell.
    #[serde(default)]
    pub handler: Object,
    /// The handler's field for its time limit, which a user's hook may need raised.
    #[serde(default)]
    pub timeout: TimeoutField,
    pub windows_handler: Option<Object>,
    pub project_handler: Option<Object>,
    /// What runs `{command}` on Windows. Elsewhere it is `sh`.
    #[serde(default)]
    pub windows_shell: Shell,
    #[serde(default)]
    pub on_missing: OnMissing,
    /// The agent trusts a hook by its position, so a removal can void someone else's trust.
    #[serde(default)]
    pub positional: bool,
    /// The setting that switches hooks off, as in `{ disableAllHooks = true }`. Doctor looks for it
    /// in `setting_files`, or else in the hook files.
    #[serde(default)]
    pub disabled_by: Object,
    /// What the user must still do.
    pub next_step: Option<String>,
    #[serde(default)]
    pub payload: Fields,
    /// The reply that gives `{text}` to the model at a session's start, a prompt, a subagent's
    /// start and after a tool. `{event}` is the agent's name for the event.
    pub reply: Option<Reply>,
    /// The reply that shows `{text}` to the user.
    pub notice: Option<Object>,
    /// What to print when there is nothing to say. Nothing, if left out.
    pub idle: Option<Object>,
    pub limit: Option<Limit>,
    #[serde(default)]
    pub tags: Tags,
    pub transcript: Option<Transcript>,
    #[serde(default)]
    pub guests: Vec<Guest>,
    /// The agents whose user's hooks it runs too.
    #[serde(default)]
    pub runs_those_of: Vec<String>,
    /// The user's hooks in `file` keep to Claude Code's contract, so other agents can run them.
    #[serde(default)]
    pub is_a_source: bool,
    #[serde(default)]
    pub tools: AgentTools,
    /// By the agent's own name for each.
    #[serde(default)]
    pub events: BTreeMap<String, Event>,
}

impl Hooks {
    /// Whether a hook's text reaches the model at this moment.
    pub fn can_speak_at(&self, moment: Moment) -> bool {
        let mut events = self.events.values().filter(|event| event.means == moment && !event.mute);
        events.any(|event| {
            event.reply.is_some() || (self.reply.is_some() && moment.precedes_the_model())
        })
    }

    /// The keys that lead from `key` to the list with an event's handlers.
    pub fn list_key(&self, key: &[String], event: &str) -> Vec<String> {
        if self.flat { key.to_vec() } else { crate::edit::join(key, event) }
    }

    /// With the agent's name for it. The event before any tool serves for those that the spec names.
    pub fn event_for(&self, moment: Moment) -> Option<(&String, &Event)> {
        let meaning = |moment| self.events.iter().find(|(_, event)| event.means == moment);
        match moment.tools() {
            [kind] if !self.tools.names(*kind).is_empty() => {
                meaning(moment).or_else(|| meaning(Moment::BeforeTool))
            }
            _ => meaning(moment),
        }
    }

    pub fn sees_before(&self, kind: ToolKind) -> bool {
        let narrow = [Moment::BeforeShell, Moment::BeforeRead, Moment::BeforeEdit];
        narrow
            .into_iter()
            .any(|moment| moment.tools() == [kind] && self.event_for(moment).is_some())
    }

    pub fn sees_after(&self, kind: ToolKind) -> bool {
        let is_among_its_tools = if self.tools.edit.is_empty() {
            kind == ToolKind::Edit
        } else {
            !self.tools.names(kind).is_empty()
        };
        is_among_its_tools && self.event_for(Moment::AfterTool).is_some()
    }
}

/// What a hook prints.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a table for a reply in JSON, or a string for plain text")]
pub enum Reply {
    Json(Object),
    Text(String),
}

impl Reply {
    pub fn to_value(&self) -> serde_json::Value {
        match self {
            Reply::Json(object) => object.clone().into(),
            Reply::Text(text) => text.as_str().into(),
        }
    }

    pub fn fill(&self, values: &template::Values) -> String {
        match self {
            Reply::Json(_) => template::fill_value(&self.to_value(), values).to_string(),
            Reply::Text(text) => template::fill(text, values),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TimeoutField {
    /// `timeout` if left out.
    pub key: String,
    /// 1000 if it counts milliseconds.
    pub per_second: u64,
}

impl Default for TimeoutField {
    fn default() -> TimeoutField {
        TimeoutField { key: "timeout".into(), per_second: 1 }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "expected a reply with {text}, or an exit code")]
pub enum Deny {
    Reply(Reply),
    /// With the reason on stderr.
    ExitCode(u8),
}

fn hooks_key() -> Vec<String> {
    vec!["hooks".into()]
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Shim {
    /// OpenCode's plugin interface.
    #[serde(rename = "plugin.js")]
    Plugin,
    /// Pi's extension interface.
    #[serde(rename = "extension.js")]
    Extension,
    /// Amp's plugin interface, of which it uses the start and the end of a turn.
    #[serde(rename = "turns.js")]
    Turns,
}

/// What the agent does when a hook's program is missing, which decides how the command is guarded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum OnMissing {
    /// Nothing. The command is never guarded.
    Ignores,
    /// It shows an error. The command is guarded in a project's files, which teammates get too.
    #[default]
    Complains,
    /// It refuses to go on. The command is always guarded.
    Blocks,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// No two events of a spec may mean the same.
    pub means: Moment,
    /// More fields for this event's handler. A string may hold `{tools}`, the tools joined by `|`.
    #[serde(default)]
    pub handler: Object,
    /// More fields for the group that holds this event's handler.
    #[serde(default)]
    pub group: Object,
    /// A whole handler, in place of the usual one.
    pub own_handler: Option<Object>,
    /// If it differs from the other events.
    pub on_missing: Option<OnMissing>,
    /// This event's own reply. At `stop` it forces a turn for a reminder, and at `approve` it allows
    /// the tool.
    pub reply: Option<Reply>,
    /// What stops a tool, a prompt or the end of a turn, with `{text}` as the reason.
    pub deny: Option<Deny>,
    /// Before a tool, what has the user asked, with `{text}` as the reason.
    pub ask: Option<Reply>,
    /// If it differs from the other events.
    pub grouped: Option<bool>,
    /// The usual reply must not be given here.
    #[serde(default)]
    pub mute: bool,
    /// A resumed conversation no longer holds this event's reply.
    #[serde(default)]
    pub transient: bool,
    /// A prompt or a session's start that passes this test is a subagent's, and counts as its start.
    pub subagent: Option<When>,
    /// A prompt that passes this test was sent before in this turn, and only the model is called again.
    pub repeats: Option<When>,
    /// An event that passes this test is ignored.
    pub skip: Option<When>,
    /// A `stop` that passes any of these is captured, but is no finished turn: it is not counted,
    /// and brings no reminder.
    #[serde(default)]
    pub defer: Vec<When>,
    /// A `stop` that passes any of these ends a turn that was cut short, by an error or by the user.
    #[serde(default)]
    pub failed: Vec<When>,
}

/// A point of the lifecycle. Its name is the last word of `mnemo hook AGENT EVENT`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Moment {
    SessionStart,
    Prompt,
    /// The agent finished a reply, and the payload holds it.
    Response,
    /// The end of a turn.
    Stop,
    PreCompact,
    PostCompact,
    SubagentStart,
    SubagentStop,
    SessionEnd,
    /// The agent asks whether one of mnemo's tools may run.
    Approve,
    /// A tool has run a command, or has read or written a file.
    AfterTool,
    /// A tool is about to do one of these.
    BeforeTool,
    /// The same for a command alone.
    BeforeShell,
    /// The same for reading a file.
    BeforeRead,
    /// The same for writing one.
    BeforeEdit,
}

impl Moment {
    pub fn tools(self) -> &'static [ToolKind] {
        match self {
            Moment::BeforeTool | Moment::AfterTool => &ToolKind::ALL,
            Moment::BeforeShell => &[ToolKind::Shell],
            Moment::BeforeRead => &[ToolKind::Read],
            Moment::BeforeEdit => &[ToolKind::Edit],
            _ => &[],
        }
    }

    pub fn precedes_a_tool(self) -> bool {
        !self.tools().is_empty() && self != Moment::AfterTool
    }

    /// Whether a request to the model waits for this hook, and can carry its text.
    pub fn precedes_the_model(self) -> bool {
        matches!(
            self,
            Moment::SessionStart | Moment::Prompt | Moment::SubagentStart | Moment::AfterTool
        )
    }

    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self)
            .map(|value| value.get_name().to_owned())
            .unwrap_or_default()
    }
}
