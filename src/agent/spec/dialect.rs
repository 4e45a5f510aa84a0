//! How an agent talks to its hooks: where its payload keeps things, and what its transcript looks like.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::OneOrMore;

/// A test, as in `{ "/status" = "error" }`. Each key is a JSON pointer or a `$VARIABLE`, and all must
/// be as expected.
pub type When = BTreeMap<String, Expected>;

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(untagged, deny_unknown_fields)]
pub enum Expected {
    AnyOf(Vec<Value>),
    /// A value is set unless it is missing, null, false, 0 or empty.
    Set {
        set: bool,
    },
    /// Any value but a text that starts so.
    NotStartingWith {
        not_starting_with: String,
    },
    Equal(Value),
}

/// Where the payload keeps things: at a JSON pointer such as `/cwd`, in a `$VARIABLE`, or with `.` in
/// the folder that the hook runs in. Of a list, the first that has a value counts. The defaults are Claude Code's.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Fields {
    /// The conversation's id.
    pub session: OneOrMore,
    /// The id of the subagent that used a tool, where its events have the conversation's id too.
    pub subagent: OneOrMore,
    /// The folder that the agent works in, or a list of them. The first marked one is the project.
    pub folder: OneOrMore,
    /// What the user wrote.
    pub prompt: OneOrMore,
    /// At the end of a turn, a list of what the user said within it, each with a `text`.
    pub interjections: Option<String>,
    /// What the model or the subagent answered. `[]` says that the payload does not have it.
    pub response: OneOrMore,
    /// The summary that a compaction left.
    pub summary: OneOrMore,
    /// The path of the transcript.
    pub transcript: OneOrMore,
    /// The tool that `approve` asks about.
    pub tool: OneOrMore,
    /// What the agent puts before the name of each of mnemo's tools.
    pub tool_prefix: String,
    /// A session start that passes this holds no block, even if mnemo knows the session.
    pub fresh: When,
}

impl Default for Fields {
    fn default() -> Fields {
        let at = |pointer: &str| OneOrMore::One(pointer.into());
        let fresh = Expected::AnyOf(vec!["startup".into(), "clear".into(), "compact".into()]);
        Fields {
            session: at("/session_id"),
            subagent: at("/agent_id"),
            folder: OneOrMore::More(vec!["/cwd".into(), ".".into()]),
            prompt: at("/prompt"),
            interjections: None,
            response: at("/last_assistant_message"),
            summary: at("/compact_summary"),
            transcript: at("/transcript_path"),
            tool: at("/tool_name"),
            tool_prefix: "mcp__mnemo__".into(),
            fresh: When::from([("/source".into(), fresh)]),
        }
    }
}

impl Fields {
    pub fn sources(&self) -> [&OneOrMore; 8] {
        let Fields {
            session, subagent, folder, prompt, response, summary, transcript, tool, ..
        } = self;
        [session, subagent, folder, prompt, response, summary, transcript, tool]
    }
}

/// The tags that an agent puts around text.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Tags {
    /// Where a user's message has this tag, only what is inside is the user's.
    pub prompt: Option<String>,
    /// The same for a summary.
    pub summary: Option<String>,
    /// What is inside these is the agent's own, and is never captured.
    pub ignore: Vec<String>,
    /// What the agent or an editor puts into a user's message without a tag.
    pub inserted: Vec<Insertion>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Insertion {
    /// Its first words, at the start of a line.
    pub from: String,
    /// Its last words, without which it is none. By default it runs to the end of the message.
    pub to: Option<String>,
}

/// The most text that the agent takes from one hook.
#[derive(Clone, Copy, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Limit {
    /// As JavaScript counts them: an emoji is two.
    Characters(usize),
    Bytes(usize),
}

/// A transcript in JSON Lines, and which of its rows matter.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Transcript {
    /// Where it is, if the payload does not name the file. `{session}` is the conversation's id, and
    /// a relative path lies in the folder that the payload names. Of the files that fit a `*`, the
    /// last by name counts.
    pub file: Option<String>,
    pub user: Option<Rows>,
    pub assistant: Option<Rows>,
    /// What the user said within a turn: in a refusal, an answer or a queued message.
    pub interjections: Vec<Rows>,
    /// The plans that the model put forward outside its replies.
    pub plans: Vec<Rows>,
    /// Holds the summary that a compaction left.
    pub summary: Option<Rows>,
    /// Shows a compaction that no event announces. It is looked for at each prompt.
    pub compacted: Option<When>,
    /// Shows that a transcript which is written late has caught up. The end of a turn waits for it.
    pub caught_up: Option<When>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rows {
    pub when: When,
    /// Points to a list. `text` then points into each of its members that passes `with`.
    pub each: Option<String>,
    #[serde(default)]
    pub with: When,
    /// Points to a string, or to a list of parts that have a `text`.
    pub text: OneOrMore,
    /// How the text must start. Only what follows counts.
    pub starts: Option<OneOrMore>,
    /// The end of a preamble. Only what follows it counts, and a row without it does not.
    pub after: Option<OneOrMore>,
    /// The start of what the agent may add at the end.
    pub before: Option<OneOrMore>,
}

/// Another agent that runs this one's hooks too.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Guest {
    pub id: String,
    /// Tells that the guest is the one calling.
    pub when: When,
    /// It runs the hooks of a project, but not the user's.
    #[serde(default)]
    pub project_only: bool,
}
