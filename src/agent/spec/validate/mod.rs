//! What a spec's types cannot say.

pub(super) mod dialect;

use std::path::Path;

use super::paths::{Start, built_in_folder, split};
use super::{AgentSpec, Approve, Check, Deny, Hooks, Mcp, Object, OnMissing, template};
use crate::base::env::Os;
use crate::base::problem::Problem;

pub struct Fault {
    /// Text by which to find the line.
    pub near: String,
    pub problem: Problem,
}

/// For a fault that one clause both names and tells how to mend.
pub fn require(holds: bool, near: &str, clause: impl FnOnce() -> String) -> Result<(), Fault> {
    require_or(holds, near, || Problem::new(clause(), ""))
}

pub fn require_or(holds: bool, near: &str, problem: impl FnOnce() -> Problem) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault { near: near.into(), problem: problem() }) }
}

pub fn is_id(id: &str) -> bool {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    id.starts_with(|c| c != '-') && id.chars().all(allowed) && id != "all"
}

pub fn validate(spec: &AgentSpec, stem: &str) -> Result<(), Fault> {
    let id = &spec.id;
    for name in spec.aliases.iter().chain([id]) {
        require_or(is_id(name), &format!("\"{name}\""), || {
            Problem::new(
                format!("`{name}` cannot name an agent"),
                "use lower-case letters, digits and dashes, and not `all`",
            )
        })?;
    }
    require(id == stem, &format!("\"{id}\""), || {
        format!("the id is `{id}`, so name the file {id}.toml")
    })?;
    folders(spec)?;
    user_paths(spec).into_iter().try_for_each(|path| user_path(spec, path))?;
    relative_paths(spec).into_iter().try_for_each(|path| relative_path(path))?;
    if let Some(mcp) = &spec.mcp {
        placeholders(&mcp.entry, &["bin", "args"])?;
        if let Some(remote) = &mcp.remote {
            placeholders(remote, &["url", "headers"])?;
            require(holds(remote, "url"), "remote", || "`remote` needs `{url}`".into())?;
        }
        let spelling = mcp.variables.spelling.as_ref();
        require(spelling.is_none_or(|it| it.contains("VAR")), "spelling", || {
            "`spelling` needs VAR for the name".into()
        })?;
        let runs_server = mcp
            .entry
            .values()
            .filter_map(|value| value.as_array())
            .any(|list| list.iter().any(Mcp::stands_for_arguments));
        require(runs_server && holds(&mcp.entry, "bin"), "entry", || {
            "the entry must run a program, as in { command = \"{bin}\", args = [\"{args}\"] }"
                .into()
        })?;
    }
    if let Some(instructions) = &spec.instructions {
        require(
            instructions.section.is_some() || instructions.rule.is_some(),
            "[instructions",
            || "give `section` or `rule`".into(),
        )?;
    }
    spec.checks.iter().try_for_each(|it| check(spec, it))?;
    super::past::patterns(spec).try_for_each(|path| any_path(spec, path))?;
    super::past::validate(spec)?;
    let transcripts = spec.hooks.iter().flat_map(|hooks| &hooks.transcript);
    transcripts.flat_map(|it| &it.file).try_for_each(|path| any_path(spec, path))?;
    spec.hooks.iter().try_for_each(hooks)?;
    spec.hooks.iter().try_for_each(dialect::validate)
}

fn folders(spec: &AgentSpec) -> Result<(), Fault> {
    for (name, folder) in &spec.folders {
        require_or(built_in_folder(name, Os::Linux).is_none(), name, || {
            Problem::new(format!("`{name}` is built in"), "choose another name")
        })?;
        for candidates in [Os::Linux, Os::Macos, Os::Windows].map(|os| folder.candidates(os)) {
            for path in candidates.iter().chain(folder.named_in()) {
                let on_own =
                    matches!(split(path).0, Start::Folder(name) if spec.folders.contains_key(name));
                require(!on_own, path, || {
                    format!("`{path}`: a folder cannot build on another of this spec")
                })?;
                user_path(spec, path)?;
            }
            let always = candidates.last().is_some_and(|last| !last.starts_with('$'));
            require(always, name, || {
                format!("`{name}` must end with a path that needs no variable")
            })?;
        }
    }
    Ok(())
}

fn any_path(spec: &AgentSpec, path: &str) -> Result<(), Fault> {
    relative_path(path).or_else(|_| user_path(spec, path))
}

fn user_path(spec: &AgentSpec, path: &str) -> Result<(), Fault> {
    let known = match split(path).0 {
        Start::Folder(name) => {
            spec.folders.contains_key(name) || built_in_folder(name, Os::Linux).is_some()
        }
        Start::Plain => Path::new(path).is_absolute(),
        Start::Home | Start::Variable(_) => true,
    };
    require(known, path, || {
        format!("`{path}` must start with ~, a $VARIABLE, or a {{name}} from [folders]")
    })
}

fn relative_path(path: &str) -> Result<(), Fault> {
    let inside = matches!(split(path).0, Start::Plain)
        && !path.contains(['\\', ':'])
        && path.split('/').all(|part| !matches!(part, "" | ".." | ".git"));
    require(inside, path, || {
        format!("`{path}` must be a relative path that stays inside its folder")
    })
}

/// What the agent may read in place of its config files in a project, or of those outside one.
fn stand_ins(spec: &AgentSpec, in_project: bool) -> impl Iterator<Item = &String> {
    let files =
        spec.files.iter().filter(move |(file, _)| relative_path(file).is_ok() == in_project);
    files.flat_map(|(_, traits)| traits.merged.iter().chain(&traits.replaced_by))
}

pub fn user_paths(spec: &AgentSpec) -> Vec<&String> {
    let mut paths: Vec<&String> = spec.detect.iter().collect();
    paths.extend(stand_ins(spec, false));
    paths.extend(spec.mcp.iter().map(|mcp| &mcp.file));
    paths.extend(spec.hooks.iter().map(|hooks| &hooks.file));
    paths.extend(spec.hooks.iter().flat_map(|hooks| &hooks.copied_to).map(|it| &it.file));
    paths.extend(
        spec.skill.iter().flat_map(|skill| skill.link.iter().chain(&skill.copy).chain(&skill.own)),
    );
    paths.extend(spec.plugin.iter().map(|plugin| &plugin.folder));
    if let Some(
        Approve::List { file, .. } | Approve::Table { file, .. } | Approve::File { file, .. },
    ) = &spec.approve
    {
        paths.push(file);
    }
    if let Some(it) = &spec.instructions {
        paths.extend([&it.section, &it.hides, &it.hidden_by].into_iter().flatten());
        paths.extend(
            it.rule.iter().map(|rule| &rule.file).chain(it.listed_in.iter().map(|list| &list.file)),
        );
    }
    paths
}

fn relative_paths(spec: &AgentSpec) -> Vec<&String> {
    let project = &spec.project;
    let mut paths: Vec<&String> = project.reads.iter().chain(&project.section).collect();
    paths.extend(stand_ins(spec, true));
    paths.extend(project.rule.iter().chain(&project.projection).map(|rule| &rule.file));
    paths.extend(spec.mcp.iter().flat_map(|mcp| &mcp.project_file));
    paths.extend(spec.hooks.iter().flat_map(|hooks| &hooks.project_file));
    if let Some(plugin) = &spec.plugin {
        paths.extend(
            [&plugin.mcp, &plugin.hooks, &plugin.skills].into_iter().chain(plugin.manifests.keys()),
        );
        paths.extend(plugin.project_folder.iter().chain(&plugin.commands));
        paths.extend(plugin.rule.iter().map(|rule| &rule.file));
    }
    paths
}

fn check(spec: &AgentSpec, check: &Check) -> Result<(), Fault> {
    let near = format!("\"{}\"", check.id);
    let dotted = check.id.split_once('.').is_some_and(|(topic, rest)| is_id(topic) && is_id(rest));
    require(dotted, &near, || "a check's id is two words and a dot, as in hooks.off".into())?;
    require(check.test_count() <= 1, &near, || {
        "give only one of `equals`, `contains`, `lacks`, `missing` and `strategy`".into()
    })?;
    let has_message =
        check.message.is_some() || super::shorthand::usual_message(&check.id, "").is_some();
    require(has_message, &near, || "this check needs a `message`".into())?;
    let mut files = check
        .files()
        .iter()
        .chain(&spec.setting_files)
        .chain(check.unless.iter().map(|it| &it.file));
    files.try_for_each(|file| any_path(spec, file))
}

fn hooks(hooks: &Hooks) -> Result<(), Fault> {
    const RUNNERS: [&str; 4] = ["command", "sh", "powershell", "bin"];
    let handlers =
        hooks.windows_handler.iter().chain(&hooks.project_handler).chain([&hooks.handler]);
    let of_events = hooks.events.values().flat_map(|event| &event.own_handler);
    for handler in handlers.chain(of_events).filter(|_| hooks.shim.is_none()) {
        placeholders(handler, &[&RUNNERS[..], &["args", "event"]].concat())?;
        require(!hooks.flat || holds(handler, "event"), "flat", || {
            "in a flat list, `handler` must name its event, as in { event = \"{event}\" }".into()
        })?;
        require(RUNNERS.iter().any(|name| holds(handler, name)), "[hooks", || {
            "`handler` must run mnemo, as in { command = \"{command}\" }".into()
        })?;
    }
    let has_groups = hooks.grouped || hooks.events.values().any(|it| it.grouped == Some(true));
    require(!hooks.flat || !has_groups, "flat", || "give `flat` or `grouped`, not both".into())?;
    require(!hooks.events.is_empty(), "[hooks", || "give `events` or a `dialect`".into())?;
    for (name, event) in &hooks.events {
        placeholders(&event.handler, &["tools"])?;
        let ends_with_0 = event.on_missing.unwrap_or(hooks.on_missing) == OnMissing::Blocks;
        require_or(!ends_with_0 || !matches!(event.deny, Some(Deny::ExitCode(_))), name, || {
            let cause = "the guard for `on_missing = \"blocks\"` would swallow this exit code";
            Problem::new(cause, "make `deny` a reply")
        })?;
        let alike = hooks.events.values().filter(|other| other.means == event.means).count();
        require(alike == 1, name, || {
            format!("`{name}` and another event both mean {}", event.means.name())
        })?;
    }
    Ok(())
}

fn as_text(object: &Object) -> String {
    serde_json::to_string(object).unwrap_or_default()
}

pub fn holds(object: &Object, placeholder: &str) -> bool {
    template::names(&as_text(object)).any(|name| name == placeholder)
}

pub fn placeholders(object: &Object, known: &[&str]) -> Result<(), Fault> {
    template::names(&as_text(object)).try_for_each(|name| {
        require_or(known.contains(&name), &format!("{{{name}}}"), || {
            let hint = format!("use {{{}}}", known.join("}, {"));
            Problem::new(format!("`{{{name}}}` means nothing here"), hint)
        })
    })
}
