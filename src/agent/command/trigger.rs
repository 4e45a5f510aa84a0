//! The events that a user's hook can be for.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::agent::spec::{Moment, ToolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trigger {
    SessionStart,
    Prompt,
    // These two are for a hook that has a matcher.
    #[value(hide = true)]
    BeforeTool,
    #[value(hide = true)]
    AfterTool,
    BeforeShell,
    BeforeRead,
    BeforeEdit,
    AfterEdit,
    Stop,
    BeforeCompact,
    SessionEnd,
}

impl Trigger {
    pub fn moment(self) -> Moment {
        match self {
            Trigger::SessionStart => Moment::SessionStart,
            Trigger::Prompt => Moment::Prompt,
            Trigger::BeforeTool => Moment::BeforeTool,
            Trigger::BeforeShell => Moment::BeforeShell,
            Trigger::BeforeRead => Moment::BeforeRead,
            Trigger::BeforeEdit => Moment::BeforeEdit,
            Trigger::AfterTool | Trigger::AfterEdit => Moment::AfterTool,
            Trigger::Stop => Moment::Stop,
            Trigger::BeforeCompact => Moment::PreCompact,
            Trigger::SessionEnd => Moment::SessionEnd,
        }
    }

    pub fn tools(self) -> &'static [ToolKind] {
        if self == Trigger::AfterEdit { &[ToolKind::Edit] } else { self.moment().tools() }
    }

    pub fn claude_event(self) -> &'static str {
        match self {
            Trigger::SessionStart => "SessionStart",
            Trigger::Prompt => "UserPromptSubmit",
            Trigger::BeforeTool
            | Trigger::BeforeShell
            | Trigger::BeforeRead
            | Trigger::BeforeEdit => "PreToolUse",
            Trigger::AfterTool | Trigger::AfterEdit => "PostToolUse",
            Trigger::Stop => "Stop",
            Trigger::BeforeCompact => "PreCompact",
            Trigger::SessionEnd => "SessionEnd",
        }
    }

    /// Of those that share an event, the widest comes first.
    pub fn of_claude_event(name: &str) -> Option<Trigger> {
        Trigger::value_variants().iter().copied().find(|trigger| trigger.claude_event() == name)
    }

    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}
