//! The places where an agent takes a server, permissions, instructions, a skill or a plugin.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{InstructionList, Object, OneOrMore, Variables};
use crate::edit::{JsonExtension, named_step};

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FileTraits {
    /// What the agent's JSON parser takes beyond strict JSON.
    pub accepts: Vec<JsonExtension>,
    /// If given, any other top-level key makes the agent drop the file.
    pub top_level_keys: Vec<String>,
    /// The agent locks the file by creating a folder of its name plus `.lock`.
    pub lock_folder: bool,
    /// A file that the agent reads instead, if it exists.
    pub replaced_by: Option<String>,
    /// The files, this one included, that the agent merges, strongest first. mnemo uses the first
    /// that has its key, else the first that exists.
    pub merged: Vec<String>,
    /// Files whose hooks and rules count as well. mnemo writes to none of them.
    pub joined_by: Vec<String>,
    /// The agent does not read it when it is started in a subfolder.
    pub only_from_the_root: bool,
    /// The name of a file beside it. Without that, the agent takes any settings for those of an earlier
    /// release, and changes them. mnemo writes it along with the first settings.
    pub upgrade_mark: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Mcp {
    /// A `.toml` file is edited as TOML, a `.yaml` or `.yml` file as YAML, and any other as JSON.
    pub file: String,
    /// The file for `setup --project`, relative to the project.
    pub project_file: Option<String>,
    /// Further files with such a table, under `mcpServers`, whose servers it starts too.
    #[serde(default)]
    pub reads: Vec<String>,
    /// The keys that lead to the table of servers. `["mcpServers"]` if left out.
    #[serde(default = "servers_key")]
    pub key: Vec<String>,
    /// Another way there, used if the file has it and lacks `key`.
    pub key_alias: Option<Vec<String>>,
    /// The field that holds a server's name, if the servers are a list of tables.
    pub named_by: Option<String>,
    /// Values that the file needs, as in `{ mcp = { enabled = true } }`.
    #[serde(default)]
    pub settings: Object,
    /// A local server's entry. `{bin}` is its program, and the list element `"{args}"` its arguments.
    /// `{ command = "{bin}", args = ["{args}"] }` if left out.
    #[serde(default = "plain_entry")]
    pub entry: Object,
    /// A remote server's entry, over streamable HTTP: `{url}` is its address, and the value
    /// `"{headers}"` its table of headers.
    pub remote: Option<Object>,
    /// The same over SSE.
    pub sse: Option<Object>,
    /// Where an entry has what only some servers need. The values are `{cwd}`, a call's timeout in
    /// `{seconds}` or `{milliseconds}`, and for OAuth `{client_id}`, `{client_secret}`, `{callback_port}`,
    /// and `{scopes}` or `{scope_line}`. Any other value is written with its neighbours.
    #[serde(default)]
    pub fields: Object,
    /// The entry's table of tools, with the value that hides one, as in `{ toolExposure = "hidden" }`.
    #[serde(default)]
    pub hidden_by: Object,
    /// Where it bars a server's tools, if an entry cannot.
    pub denied_in: Option<ToolRules>,
    /// The keys that lead to a table of project folders, each with servers of its own at `key`.
    pub projects_key: Option<Vec<String>>,
    #[serde(default)]
    pub refuses: Refuses,
    #[serde(default)]
    pub variables: Variables,
    /// Fields that are written once and are then the user's to change.
    #[serde(default)]
    pub defaults: Object,
    /// More such fields, for a server whose tools the model must see from the start.
    #[serde(default)]
    pub always_load: Object,
    #[serde(default)]
    pub provenance: Provenance,
    /// It starts servers outside the project.
    #[serde(default)]
    pub starts_elsewhere: bool,
    /// Where a tool call's `_meta` has the session's id, as hooks are told it.
    pub session: Option<OneOrMore>,
    /// What it replaces by the open folder.
    pub workspace: Option<String>,
    /// The field by which the user decides on all of a server's tools. While it is there,
    /// `[approve.entry]` is not written, since that would overrule it.
    pub approval_set_by: Option<String>,
    /// The field that switches an entry off, as in `{ disabled = true }`. Doctor checks this and the
    /// next three.
    #[serde(default)]
    pub disabled_by: Object,
    /// The keys that lead to a list of servers that are switched off.
    pub disabled_in: Option<Vec<String>>,
    /// The entry's list of tools that the model does not get.
    pub deny_list: Option<String>,
    /// The entry's list of the only tools that it gets.
    pub allow_list: Option<String>,
    /// What the user must still do.
    pub next_step: Option<String>,
}

impl Mcp {
    /// The keys that lead to a server, in the table or list at `key`.
    pub fn entry_key(&self, key: &[String], name: &str) -> Vec<String> {
        let step = self.named_by.as_ref().map_or(name.into(), |field| named_step(field, name));
        [key, &[step]].concat()
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ToolRules {
    pub file: String,
    /// The list of rules, or with `fields` their table.
    pub key: Vec<String>,
    /// A rule for one `{tool}` of a `{server}`.
    pub rule: String,
    /// What stands under such a rule in a table.
    pub fields: Option<Object>,
}

impl ToolRules {
    pub fn rule_for(&self, server: &str, tool: &str) -> String {
        super::template::fill(&self.rule, &[("server", server), ("tool", tool)])
    }

    /// Whether these rules bar the whole server, and otherwise which of its tools.
    pub fn barred(&self, rules: &serde_json::Value, server: &str) -> (bool, Vec<String>) {
        let denies = |value: &serde_json::Value| {
            let mut marks = self.fields.iter().flatten();
            marks.any(|(field, mark)| value == mark || value[field] == *mark)
        };
        let listed = rules.as_array().into_iter().flatten().filter_map(|rule| rule.as_str());
        let in_table = rules.as_object().into_iter().flatten().filter(|(_, value)| denies(value));
        // Agents spell a server's name with underscores in their rules.
        let start = self
            .rule_for(&server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_"), "");
        let (mut is_whole, mut tools) = (false, Vec::new());
        for rule in listed.chain(in_table.map(|(rule, _)| rule.as_str())) {
            match rule.strip_prefix(&start) {
                Some(tool) if tool != "*" => tools.push(tool.to_owned()),
                all => {
                    is_whole |=
                        all.is_some() || rule.trim_end_matches('*') == start.trim_end_matches('_')
                }
            }
        }
        (is_whole, tools)
    }
}

/// Remote servers that the agent is not given, since it would refuse them or its whole file.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Refuses {
    /// An address with a user or a fragment, and `http:` to anything but a port of this machine.
    pub insecure_address: bool,
    /// The headers that it does not take among the others, in small letters. `*` stands for any text.
    pub headers: Vec<String>,
}

fn servers_key() -> Vec<String> {
    vec!["mcpServers".into()]
}

fn plain_entry() -> Object {
    Object::from_iter([("command".into(), "{bin}".into()), ("args".into(), ["{args}"].into())])
}

/// The key of an entry's variables. With `args` it can have none, and mnemo's server is told its
/// agent by an argument.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Provenance {
    #[default]
    Env,
    Environment,
    Envs,
    Args,
}

/// How a package's tools are allowed to run unasked. A key, list element or line that holds
/// `{tool}` is repeated for each tool.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Approve {
    /// More fields for the server entry. What the user has set in them stays.
    Entry(Object),
    /// Elements for a list in a config file.
    List {
        file: String,
        key: Vec<String>,
        add: String,
        /// Stricter lists beside that one. An element that the user moved there is not added again.
        #[serde(default)]
        unless_in: Vec<String>,
    },
    /// A table in a config file: one for each `{tool}` in `key`, or one with a field for each `{tool}`
    /// in `defaults`. What the user has set in it stays.
    Table { file: String, key: Vec<String>, defaults: Object },
    /// A file of our own, in a format with `#` comments.
    File { file: String, text: String },
}

/// The protocol text for every project. Give `section` or `rule`, or both with `hides`.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Instructions {
    /// A file of the user's that gets a marked section.
    pub section: Option<String>,
    /// A file that the agent stops reading once `section` or `hidden_by` exists. If that would hide the
    /// user's text, `rule` is used.
    pub hides: Option<String>,
    pub rule: Option<Rule>,
    /// A list in a config file that must name `rule` for the agent to read it.
    pub listed_in: Option<KeyInFile>,
    /// A file that, unless empty, the agent reads instead of `section`.
    pub hidden_by: Option<String>,
    /// A rule for some files only. Its front matter has their patterns as a `{list}`, or with commas as a
    /// `{line}` or a `{quoted}` one. Without it, mnemo's hook gives such a rule.
    pub scoped: Option<Rule>,
    /// It reads the files that `@PATH` names.
    #[serde(default)]
    pub imports: bool,
    /// Other agents' files, or folders of rules, that it reads too.
    #[serde(default)]
    pub reads: Vec<String>,
    /// For `[repository]`: the files that it reads in a subfolder, once it works on a file there. A name that ends in `/` is a folder of rules.
    #[serde(default)]
    pub in_subfolders: Vec<String>,
    /// For `[repository]`.
    pub list: Option<InstructionList>,
    /// How many characters of the file the agent reads.
    pub limit: Option<usize>,
}

/// A Markdown file that is all ours.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub file: String,
    /// The lines between the `---` fences.
    pub front_matter: Option<String>,
}

impl Rule {
    /// The file's text, spaced as Prettier would space it.
    pub fn text_with(&self, body: &str) -> String {
        match &self.front_matter {
            Some(lines) => format!("---\n{}\n---\n\n{body}", lines.trim_end()),
            None => body.into(),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct KeyInFile {
    pub file: String,
    pub key: Vec<String>,
}

/// The skill's one real copy lies in `~/.agents/skills`. An empty table says that the agent reads it
/// there.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct SkillFolders {
    /// A skills folder that gets a link. If it starts with a variable that is unset, none is needed.
    pub link: Option<String>,
    /// A skills folder that gets a copy, for an agent that ignores links.
    pub copy: Option<String>,
    /// The folder that is its alone, if `link` or `copy` is not that.
    pub own: Option<String>,
    /// Other agents' folders of skills that it reads too.
    #[serde(default)]
    pub reads: Vec<String>,
    /// It also finds a repository's skills further down in these folders.
    #[serde(default)]
    pub nested: bool,
    /// It loads a skill that has no `name`.
    #[serde(default)]
    pub names_by_folder: bool,
    /// How a skill is marked as one that only the user can start. Left out if none can be.
    pub manual: Option<ManualMark>,
    /// The table in a config file that hides a skill from the model, by `deny` under its name.
    pub denied_in: Option<KeyInFile>,
    /// It fills in `$ARGUMENTS`, and `$0` for the first.
    #[serde(default)]
    pub expands_arguments: bool,
    /// The model is shown a skill's name, but not its description.
    #[serde(default)]
    pub names_only: bool,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct ManualMark {
    /// A YAML file in the skill's folder. If left out, the front matter of `SKILL.md`.
    pub file: Option<String>,
    pub fields: Object,
}

/// What `init` writes for this agent. Paths are relative to the project.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ProjectFiles {
    /// The instruction files that the agent reads at a project's root.
    pub reads: Vec<String>,
    /// It reads only the first of those that exists.
    pub first_only: bool,
    /// How many bytes of such a file it reads.
    pub limit: Option<usize>,
    /// A file that gets a section, but only if the user has it.
    pub section: Option<String>,
    /// What that section's markers start with, if not `mnemo:`.
    pub section_name: Option<String>,
    /// Written if no section was.
    pub rule: Option<Rule>,
    /// Where `context --write` puts the context block.
    pub projection: Option<Rule>,
    /// `context --write` writes it even if this is not one of the project's agents.
    pub default_projection: bool,
    /// The agent has no other way to be shown memory, so `init` turns the projection on.
    pub needs_projection: bool,
}

/// The same wiring as a plugin. Paths other than the two folders are relative to the plugin.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Plugin {
    /// Where the agent loads a local plugin from.
    pub folder: String,
    pub project_folder: Option<String>,
    /// JSON files by path. They can use `{version}` and `{description}`.
    pub manifests: BTreeMap<String, Object>,
    pub mcp: String,
    pub hooks: String,
    pub skills: String,
    pub rule: Option<Rule>,
    /// A folder for the recall and remember commands.
    pub commands: Option<String>,
    /// Replaces `[approve]`, where a plugin's tools have other names.
    pub approve: Option<Approve>,
}

/// What an earlier mnemo left, which setup takes away.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Leftovers {
    /// The Go mnemo's hook scripts, by event. Each goes with its handler.
    pub scripts: BTreeMap<String, String>,
    /// Files by path, each with a text that shows it to be mnemo's.
    pub files: BTreeMap<String, String>,
    /// Server entries, removed if they run mnemo.
    pub servers: Vec<KeyInFile>,
    /// Single values, removed if they are `true` or name one of `files`. One that is not at the top
    /// of a TOML file is looked for in its tables too.
    pub values: Vec<KeyInFile>,
}
