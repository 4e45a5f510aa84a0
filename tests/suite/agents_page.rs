//! `docs/agents.md`. Its lists of files come from dry runs, so they are what mnemo does.
//! The page lists the files that Linux gets.
#![cfg(target_os = "linux")]

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::support::generated::assert_current;
use crate::support::sandbox::Sandbox;

const HEAD: &str = r#"<!-- Generated from agent-specs/ by `UPDATE_DOCS=1 cargo test`. -->

# Agents

`mnemo agents` lists these with what it detects on your machine, and `mnemo agents show ID` prints one's
spec, whose comments say why it is wired as it is. To add an agent, [write a spec](writing-a-spec.md).

Each gets the MCP server. The rest differs:

| Column | Means |
| --- | --- |
| Memory comes by | `hook`: unasked, and [conversations are captured](hooks.md). `rule`: in a rule file that mnemo keeps fresh. `tool`: when the model calls `mem_context`, as the protocol tells it to |
| Rule, Skill | It has a place for the protocol in every project, and one for the skill |
| Allows tools | Setup lets mnemo's everyday tools run unasked, by exact name. Elsewhere the agent's own default holds |
| Project | It has files for `setup --project` |

The evidence says how far a spec has been tried against the real agent, on Linux:

| Evidence | Means |
| --- | --- |
| `probed` | Reached the model. That version ran in the [real-agent tests](testing.md), and a scripted model received what mnemo gave it |
| `loaded` | Loaded by the real program. That version read what setup wrote, but no model was reached |
| `documented` | The spec follows the maker's documentation or source, and the agent has never run against mnemo |

| Agent | Id | Memory comes by | Rule | Skill | Allows tools | Project | Plugin | Evidence |
| --- | --- | --- | --- | --- | --- | --- | --- | --- |
"#;

const NOT_PROBED: &str = "
## Agents that would not run

The tests use no account, and take programs only from their makers' packages, Debian or conda-forge.

| Agent | Why no model was reached |
| --- | --- |
";

const LEFT_OUT: &str = "
## Agents that are left out

You can still wire one of these with [a spec of your own](writing-a-spec.md).

| Agent | Why |
| --- | --- |
| Continue, Roo Code | They are reported to have ended in 2026 |
| Tabnine CLI | Its support is reported to end with 2026. Its successor reads OpenCode's files |
| Aider | It takes no MCP servers |
| IBM Bob, CodeBuddy | The sources disagree on where the user's servers are kept |
| Trae | Its guide names only a project's `.trae/mcp.json`. For the user's file, an installer of its maker's and other people's reports agree only on macOS |
| Cortex Code, JetBrains AI Assistant, Muse Code, Poolside, Qoder IDE, Trae CN, Windsurf for JetBrains, ZCode | Their files have not been checked against their makers' pages |

## Parts that are left out

| Agent | Part | Why, and what to do |
| --- | --- | --- |
| Antigravity | Allowing the tools in the desktop app | Its maker does not document where the app keeps its grants. Allow the tools the first time it asks |
| Command Code, fx | A server for `setup --project` | They read Claude Code's `.mcp.json`, which has room for one entry named `mnemo`. Run `mnemo setup --project claudecode` |
| Junie | Hooks | They are reported to run only in early-access builds of the CLI, and have not been checked against its maker's page. The model fetches memory with a tool |
| LM Studio | A folder that you have moved | mnemo does not follow `~/.lmstudio-home-pointer`. Paste what `mnemo setup print-config lmstudio` prints into the app's editor for `mcp.json` |
";

const FILES: &str = "
## Files

These are the paths on Linux, in an empty home and an empty project. Where you already have a file that
the agent would read instead, mnemo uses that. `--dry-run` shows the paths on your machine.

For any agent with skills, `setup` also writes `~/.agents/skills/mnemo-memory/SKILL.md`. For any agent, `init` also
writes `.mnemo`, a line in `.gitignore` and a section in `AGENTS.md`.
";

#[test]
fn the_page_is_current() {
    let sandbox = Sandbox::new();
    sandbox.repo("app");
    let [mut rows, mut reasons, mut sections] = [const { String::new() }; 3];
    for agent in sandbox.mnemo("agents --json").ok().json().as_array().unwrap() {
        let (spec, evidence) = (sandbox.spec(text(&agent["id"])), text(&agent["evidence"]));
        assert!(spec["mcp"].is_object(), "the page says that each has the server");
        rows += &row(&spec, evidence);
        if let Some(reason) = agent["why_not_probed"].as_str() {
            reasons += &format!("| {} | {reason} |\n", text(&spec["name"]));
        }
        sections += &section(&sandbox, &spec);
    }
    let page = [HEAD, &rows, NOT_PROBED, &reasons, LEFT_OUT, FILES, &sections];
    assert_current("docs/agents.md", &page.concat());
}

#[test]
fn the_table_on_the_readme_page_names_each_agent_under_its_evidence() {
    let agents = Sandbox::new().mnemo("agents --json").ok().json();
    let head = "| Evidence | Agents |\n| --- | --- |\n";
    let rows = [
        ("probed", "Reached the model"),
        ("loaded", "Loaded by the real program"),
        ("documented", "Documented"),
    ];
    let rows = rows.map(|(level, label)| {
        let agents = agents.as_array().unwrap().iter().filter(|it| it["evidence_level"] == level);
        format!("| {label} | {} |", Vec::from_iter(agents.map(|it| text(&it["name"]))).join(", "))
    });
    let readme = std::fs::read_to_string("README.md").unwrap();
    let (before, table) = readme.split_once(head).unwrap();
    let after = table.split_once("\n\n").unwrap().1;
    assert_current("README.md", &format!("{before}{head}{}\n\n{after}", rows.join("\n")));
}

fn row(spec: &Value, evidence: &str) -> String {
    let (id, name, hooks) = (text(&spec["id"]), text(&spec["name"]), &spec["hooks"]);
    let memory = match (!hooks["reply"].is_null(), spec["project"]["needs_projection"] == true) {
        (true, _) => "hook",
        (_, true) => "rule",
        _ => "tool",
    };
    let mut events = hooks["events"].as_object().into_iter().flat_map(|events| events.values());
    let allows = spec["approve"].is_object() || events.any(|event| event["means"] == "approve");
    let has = |surface: &str| spec[surface].is_object();
    let marks = [has("instructions"), has("skill"), allows, has_project_files(spec), has("plugin")];
    let marks = marks.map(|has| if has { "yes" } else { "no" }).join(" | ");
    let anchor = name.to_lowercase().replace(' ', "-");
    format!("| [{name}](#{anchor}) | `{id}` | {memory} | {marks} | {evidence} |\n")
}

fn section(sandbox: &Sandbox, spec: &Value) -> String {
    let (project, plugin) = (&spec["project"], &spec["plugin"]);
    let written = |applies: bool, command: &str| {
        let command = format!("{command} --dry-run --json").replace("ID", text(&spec["id"]));
        if applies { files(sandbox, &command) } else { Vec::new() }
    };
    let mut init = written(true, "init --agent ID");
    init.retain(|file| ![".mnemo", ".gitignore", "AGENTS.md"].contains(&file.as_str()));
    let mut setup = written(true, "setup ID");
    setup.retain(|file| file != "~/.agents/skills/mnemo-memory/SKILL.md");
    let in_project = plugin["project_folder"].is_string();
    let lines = [
        ("`setup`", setup),
        ("`setup`, if the agent copied mnemo's hooks there", hook_copies(spec)),
        ("`setup --project`", written(has_project_files(spec), "setup ID --project")),
        ("`init`", init),
        ("`init`, if you have it", strings(&project["section"])),
        ("`context --write`", strings(&project["projection"]["file"])),
        ("`plugin --install`", written(plugin.is_object(), "plugin ID --install")),
        ("`plugin --install --project`", written(in_project, "plugin ID --install --project")),
        ("Moved by", variables(spec)),
        ("Its folder on macOS", folder_on("macos", spec)),
        ("Its folder on Windows", folder_on("windows", spec)),
        ("Also named", strings(&spec["aliases"])),
    ];
    let lines = lines.iter().filter(|(_, items)| !items.is_empty());
    let lines = lines.map(|(what, items)| format!("- {what}: `{}`\n", items.join("`, `")));
    format!("\n### {}\n\n{}", text(&spec["name"]), String::from_iter(lines))
}

fn files(sandbox: &Sandbox, command: &str) -> Vec<String> {
    let plan = sandbox.mnemo(command).at("app").ok().json();
    let paths =
        plan["files"].as_array().unwrap().iter().map(|it| sandbox.redact(text(&it["path"])));
    paths.map(|path| path.replace("$HOME/app/", "").replace("$HOME", "~")).collect()
}

fn hook_copies(spec: &Value) -> Vec<String> {
    let folder = strings(&spec["folders"]["dir"]).pop().unwrap_or_default();
    let files = strings(&spec["hooks"]["copied_to"]["file"]);
    files.iter().map(|file| file.replace("{dir}", &folder)).collect()
}

fn variables(spec: &Value) -> Vec<String> {
    let paths = [strings(&spec["folders"]), strings(&spec["skill"])].concat();
    let names = paths.iter().filter_map(|path| match path.split('/').next()? {
        "{config}" | "{app}" => Some("XDG_CONFIG_HOME"),
        start => start.strip_prefix('$'),
    });
    BTreeSet::from_iter(names).into_iter().map(String::from).collect()
}

/// Only where it is not the one on Linux.
fn folder_on(system: &str, spec: &Value) -> Vec<String> {
    let app =
        BTreeMap::from([("macos", "~/Library/Application Support"), ("windows", "%APPDATA%")]);
    let folder = &spec["folders"]["dir"];
    let usual = strings(folder.get(system).or(folder.get("default")).unwrap_or(folder)).pop();
    Vec::from_iter(
        usual.and_then(|path| Some(app[system].to_owned() + path.strip_prefix("{app}")?)),
    )
}

fn has_project_files(spec: &Value) -> bool {
    ["mcp", "hooks"].iter().any(|surface| spec[surface]["project_file"].is_string())
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn strings(value: &Value) -> Vec<String> {
    match value {
        Value::String(text) => vec![text.clone()],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(fields) => fields.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn the_schema_is_printed() {
    let printed = Sandbox::new().mnemo("agents schema").ok().stdout;
    assert_eq!(printed, std::fs::read_to_string("agent-specs/schema.json").unwrap());
}
