//! AgentSpecs: everything that differs between agents, as data. The doc comments on these types
//! become the JSON Schema that editors show.

mod built_in;
mod check;
mod contract;
mod deny;
mod dialect;
mod evidence;
mod hooks;
mod overlay;
mod parse;
mod past;
mod paths;
mod prompts;
mod registry;
mod repository;
mod shorthand;
mod surfaces;
pub mod template;
mod tools;
mod validate;
mod variables;
mod version_1;

use std::collections::BTreeMap;

use serde::Deserialize;

pub use check::{Check, OneOrMore, Only, Status, Strategy};
pub use contract::Contract;
pub use deny::{DenyRules, RuleBlocks};
pub use dialect::{Expected, Fields, Guest, Insertion, Limit, Rows, Tags, Transcript, When};
pub use hooks::{Deny, Event, Hooks, Moment, OnMissing, Reply, Shim};
pub use parse::{parse, parse_file};
pub use past::{Blocks, Loaded, MemoryFiles, Queries, Transcripts};
pub use paths::{Folder, Paths, files_matching, stays_inside};
pub use prompts::{Commands, Counted, SubagentTools, Subagents};
pub use registry::Registry;
pub use repository::{Consent, InstructionList};
pub use shorthand::leaves;
pub use surfaces::*;
pub use tools::{AgentTools, ToolKind};
pub use variables::{EntryPart, Variables};

pub type Object = serde_json::Map<String, serde_json::Value>;

/// The name of the program, and of the first package.
pub const MNEMO: &str = "mnemo";

/// A test makes it, since the code for that is slow to build.
pub const SCHEMA: &str = include_str!("../../../agent-specs/schema.json");

/// Where one coding agent takes servers, hooks, instructions and skills. `{name}` stands for the
/// package that is being installed, such as mnemo itself.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AgentSpec {
    /// The spec format's version, 1 or 2. It may be left out.
    #[allow(dead_code, reason = "read before the spec has a type")]
    pub version: Option<u32>,
    /// The id of a built-in spec. This file then needs to say only what differs.
    #[allow(dead_code, reason = "read before the spec has a type")]
    pub extends: Option<String>,
    /// Lower-case letters, digits and dashes. The file is named `<id>.toml`.
    pub id: String,
    pub name: String,
    /// Other names that `--agent` takes.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The version of the real agent in which mnemo reached the model.
    pub probed: Option<String>,
    /// The version of the real program that read what setup wrote, although no model was reached.
    /// With neither this nor `probed`, the spec follows the agent's documentation.
    pub loaded: Option<String>,
    /// What keeps the real agent from being run as far as the model, as a sentence.
    pub why_not_probed: Option<String>,
    /// The agent is installed if one of these paths exists.
    #[serde(default)]
    pub detect: Vec<String>,
    /// The agent is installed if one of these is on PATH.
    #[serde(default)]
    pub programs: Vec<String>,
    /// The command that takes one turn and prints only the model's answer, for `mnemo verify --run`. The
    /// prompt is added as its last word, and its program is asked for `--version`.
    #[serde(default)]
    pub headless: Vec<String>,
    /// The program that answers `--version`, where that is another or there is no such command.
    pub version_program: Option<String>,
    /// An agent that is set up along with this one where it is detected.
    pub successor: Option<String>,
    /// The agent's settings, strongest first. A check that names no file looks there.
    #[serde(default)]
    pub setting_files: Vec<String>,
    /// Names that paths can start with, as in `{dir}`.
    #[serde(default)]
    pub folders: BTreeMap<String, Folder>,
    /// How the agent treats its config files, by the path that the rest of the spec gives them.
    #[serde(default)]
    pub files: BTreeMap<String, FileTraits>,
    pub mcp: Option<Mcp>,
    pub approve: Option<Approve>,
    pub hooks: Option<Hooks>,
    /// How other agents run the hooks that were written for this one, if those differ from Claude Code's.
    pub hook_contract: Option<Contract>,
    pub instructions: Option<Instructions>,
    pub skill: Option<SkillFolders>,
    pub commands: Option<Commands>,
    pub subagents: Option<Subagents>,
    pub deny: Option<DenyRules>,
    /// What it has that is no part, such as allow rules and plugins.
    #[serde(default)]
    pub counted: Vec<Counted>,
    #[serde(default)]
    pub project: ProjectFiles,
    /// Where it keeps a repository's parts. It is laid over this spec's `files`, `mcp`, `hooks`, `instructions`,
    /// `skill`, `commands`, `subagents`, `deny`, `counted` and `consent`, and its paths are relative to
    /// the project.
    #[serde(default)]
    pub repository: Object,
    /// For `[repository]`.
    #[serde(default)]
    pub consent: Vec<Consent>,
    pub plugin: Option<Plugin>,
    pub transcripts: Option<Transcripts>,
    pub memory_files: Option<MemoryFiles>,
    /// Replaces what mnemo knows of the Go mnemo's files for this agent.
    pub leftovers: Option<Leftovers>,
    /// What would silence mnemo although its config is right. Doctor runs these.
    #[serde(default)]
    pub checks: Vec<Check>,
    /// The text this was read from.
    #[serde(skip)]
    pub source: String,
    /// As JSON, with all that it builds on, and with `{name}` still open.
    #[serde(skip)]
    pub expanded: String,
    /// The same by top-level key, each as a member of a JSON object.
    #[serde(skip)]
    members: std::sync::OnceLock<Vec<(String, String)>>,
    #[serde(skip)]
    in_repository: std::sync::OnceLock<Box<AgentSpec>>,
    /// Set for a spec from the user's own folder.
    #[serde(skip)]
    pub user_file: Option<std::path::PathBuf>,
}

/// `Claude Code, Codex`.
pub fn names_of(specs: &[&AgentSpec]) -> String {
    Vec::from_iter(specs.iter().map(|spec| &*spec.name)).join(", ")
}

impl AgentSpec {
    /// The registry's specs are mnemo's. This is the same agent as an add-on of this name sees it. It has
    /// only these tables, since a run may ask for hundreds.
    pub fn for_part(&self, name: &str, tables: &[&str]) -> Option<AgentSpec> {
        const ALWAYS: [&str; 4] = ["id", "name", "folders", "files"];
        let members = self.members.get_or_init(|| {
            let whole: Object = serde_json::from_str(&self.expanded).unwrap_or_default();
            whole.iter().map(|(key, value)| (key.clone(), format!("{key:?}:{value}"))).collect()
        });
        let kept =
            members.iter().filter(|(key, _)| ALWAYS.iter().chain(tables).any(|kept| kept == key));
        let kept = Vec::from_iter(kept.map(|(_, member)| member.as_str()));
        built_in::from_json(&format!("{{{}}}", kept.join(",")), name)
    }

    pub fn is_detected(&self, env: &crate::base::env::Env) -> bool {
        let paths = Paths::new(env, self);
        let search = if env.is_confined() { None } else { env.var("PATH") };
        let on_path =
            |program| search.is_some() && which::which_in(program, search, &env.cwd).is_ok();
        self.detect.iter().any(|path| paths.resolve(path).is_some_and(|path| path.exists()))
            || self.programs.iter().any(on_path)
    }

    /// The agent that this one's hook commands name.
    pub fn hook_id(&self) -> &str {
        self.hooks.as_ref().and_then(|hooks| hooks.shared_as.as_deref()).unwrap_or(&self.id)
    }

    pub fn surfaces(&self) -> Vec<&'static str> {
        let all = [
            ("mcp", self.mcp.is_some()),
            ("hooks", self.hooks.is_some()),
            ("rules", self.instructions.is_some()),
            ("skill", self.skill.is_some()),
            ("plugin", self.plugin.is_some()),
        ];
        all.into_iter().filter(|(_, has)| *has).map(|(name, _)| name).collect()
    }

    pub fn has_project_files(&self) -> bool {
        self.mcp.iter().any(|mcp| mcp.project_file.is_some())
            || self.hooks.iter().any(|hooks| hooks.project_file.is_some())
    }

    pub fn traits(&self, file: &str) -> FileTraits {
        self.files.get(file).cloned().unwrap_or_default()
    }
}

#[test]
fn the_schema_is_current() {
    let schema = serde_json::to_string_pretty(&schemars::schema_for!(AgentSpec)).unwrap() + "\n";
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return std::fs::write("agent-specs/schema.json", schema).unwrap();
    }
    assert!(schema == SCHEMA, "schema.json is out of date; run `UPDATE_DOCS=1 cargo test`");
}
