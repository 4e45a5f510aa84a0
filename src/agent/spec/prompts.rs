//! Where an agent keeps commands and subagents, and how it writes them. Each description serves for
//! reading such a file and for writing one.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Object;

/// A prompt that the user calls by its name.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Commands {
    /// One command, in Markdown with front matter or in TOML. Without it, a skill stands in.
    pub file: Option<String>,
    /// Where it kept them in earlier versions. Those are passed on, and none is written there.
    pub retired: Option<String>,
    /// Other agents' folders of commands that it reads too.
    pub reads: Vec<String>,
    /// The fields that it takes beside `description`.
    pub fields: Vec<String>,
    /// What stands for all arguments. The first spelling is written.
    pub arguments: Vec<String>,
    /// The first argument's number, as in `$1`. Left out if it has no numbered arguments.
    pub first: Option<usize>,
    /// The highest number in a text also takes all arguments after its own.
    pub last_takes_the_rest: bool,
    /// It passes no arguments on unless the text asks for them.
    pub drops_arguments: bool,
    /// What stands before and after a shell command whose output it puts there.
    pub shell: Option<[String; 2]>,
    /// The same for a file, if that is not `@PATH`.
    pub include: Option<[String; 2]>,
    /// The beginnings of whatever else it would expand.
    pub expands: Vec<String>,
}

impl Commands {
    /// As Claude Code writes them, which is how `addons.toml` takes them.
    pub fn usual() -> Commands {
        let shell = Some(["!`".into(), "`".into()]);
        Commands {
            arguments: vec!["$ARGUMENTS".into()],
            first: Some(0),
            shell,
            ..Commands::default()
        }
    }
}

/// A helper with a prompt of its own, which the model can start.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Subagents {
    /// One subagent, in Markdown with front matter or in TOML.
    pub file: String,
    /// The key that holds the prompt in a TOML file. `prompt` if left out.
    pub prompt_key: Option<String>,
    /// Other agents' folders of subagents that it reads too. Those are in Claude Code's form.
    #[serde(default)]
    pub reads: Vec<String>,
    /// The fields that each one gets beside `description`. `{ name = "{name}" }` if left out.
    pub fields: Option<Object>,
    /// The names of its built-in ones, which a file would replace.
    #[serde(default)]
    pub reserved: Vec<String>,
    /// Left out if their tools cannot be limited.
    pub tools: Option<SubagentTools>,
    /// The fields of one that may only read, as in `{ readonly = true }`.
    #[serde(default)]
    pub read_only: Object,
    /// The beginnings of what it would expand in the prompt.
    #[serde(default)]
    pub expands: Vec<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SubagentTools {
    /// The field that lists the only tools that it gets.
    pub only: Option<String>,
    /// The field that lists the tools that it does not get.
    pub never: Option<String>,
    /// The lists are written on one line, with commas.
    pub joined: bool,
    /// In place of lists, the field whose table says `deny` of a tool.
    pub denied_in: Option<String>,
    /// What stands in that table for all tools that `names` does not have.
    pub others: Option<String>,
    /// Its names for Claude Code's tools, as in `{ Read = ["read_file"] }`. Empty if they are the same.
    pub names: BTreeMap<String, Vec<String>>,
}

/// Something in an agent's setup that mnemo does not pass on, and only counts.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Counted {
    /// One and many, as in `["plugin", "plugins"]`.
    pub what: [String; 2],
    /// A config file, or a pattern with `*` whose files count.
    pub file: String,
    /// The list or table whose members count. `*` stands for each member on the way there.
    #[serde(default)]
    pub key: Vec<String>,
    /// In place of `key`: the lines that begin so count.
    pub lines: Option<String>,
    /// A rule that has this word in quotes is passed on, and so does not count.
    pub except: Option<String>,
}
