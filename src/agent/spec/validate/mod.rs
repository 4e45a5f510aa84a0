//! What a spec's types cannot say.

mod dialect;
mod fault;

use std::path::Path;

use super::paths::{Start, built_in_folder, relative_paths, split, stays_inside, user_paths};
use super::repository::TABLES;
use super::{AgentSpec, Check, Deny, Hooks, OnMissing};
use crate::base::env::Os;
use crate::base::problem::Problem;
use fault::{holds, placeholders};

pub use fault::{Fault, is_id, require, require_or};

pub fn validate(spec: &AgentSpec, stem: &str) -> Result<(), Fault> {
    let id = &spec.id;
    for name in spec.aliases.iter().chain([id]) {
        require_or(is_id(name), &format!("\"{name}\""), || {
            let hint = "use lower-case letters, digits and dashes, and not `all`";
            Problem::new(format!("`{name}` cannot name an agent"), hint)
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
        require(spelling.is_none_or(|spelling| spelling.contains("VAR")), "spelling", || {
            "`spelling` needs VAR for the name".into()
        })?;
        let mut lists = mcp.entry.values().filter_map(|value| value.as_array());
        let runs_server = lists.any(|list| list.contains(&"{args}".into()));
        require(runs_server && holds(&mcp.entry, "bin"), "entry", || {
            "the entry must run a program, as in { command = \"{bin}\", args = [\"{args}\"] }"
                .into()
        })?;
    }
    if let Some(instructions) = &spec.instructions {
        let has_place = instructions.section.is_some() || instructions.rule.is_some();
        require(has_place, "[instructions", || "give `section` or `rule`".into())?;
    }
    spec.checks.iter().try_for_each(|declared| check(spec, declared))?;
    past(spec)?;
    repository(spec)?;
    let transcripts = spec.hooks.iter().flat_map(|hooks| &hooks.transcript);
    transcripts
        .flat_map(|transcript| &transcript.file)
        .try_for_each(|path| any_path(spec, path))?;
    spec.hooks.iter().try_for_each(hooks)?;
    spec.hooks.iter().try_for_each(dialect::validate)
}

fn repository(spec: &AgentSpec) -> Result<(), Fault> {
    for table in spec.repository.keys() {
        require(TABLES.contains(&table.as_str()), "[repository", || {
            format!("`repository` takes {}, and not `{table}`", TABLES.join(", "))
        })?;
    }
    let error = spec.with_repository().err().map(|error| error.to_string());
    require(error.is_none(), "[repository", || {
        let error = error.as_deref().and_then(|error| error.split(" at line").next());
        format!("in `repository`: {}", error.unwrap_or_default())
    })
}

fn past(spec: &AgentSpec) -> Result<(), Fault> {
    let names_project =
        |file: &String| file.contains("{slug}") || !file.starts_with(['~', '$', '{', '/']);
    if let Some(past) = &spec.transcripts {
        past.files.iter().try_for_each(|path| any_path(spec, path))?;
        let places = [&past.session, &past.folder, &past.branch, &past.origin, &past.commit];
        let pointers = places.into_iter().chain([&past.time, &past.row_id, &past.rewind]);
        pointers.flatten().try_for_each(dialect::sources)?;
        past.skip.iter().try_for_each(dialect::test)?;
        let asides = past.interjections.iter().chain(&past.plans);
        past.user.iter().chain(&past.assistant).chain(asides).try_for_each(dialect::rows)?;
        let has_folder =
            past.folder.is_some() || past.folder_file.is_some() || past.queries.is_some();
        require(has_folder || past.files.iter().all(names_project), "[transcripts", || {
            "say which project a session is of, with `folder`, `folder_file` or {slug}".into()
        })?;
    }
    if let Some(memory) = &spec.memory_files {
        memory.files.iter().try_for_each(|path| any_path(spec, path))?;
        let has_folder = memory.folder_file.is_some() || memory.blocks.is_some();
        require(has_folder || memory.files.iter().all(names_project), "[memory_files", || {
            "say which project a file is about, with `folder_file`, `blocks` or {slug}".into()
        })?;
    }
    Ok(())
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
    require(stays_inside(path), path, || {
        format!("`{path}` must be a relative path that stays inside its folder")
    })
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
    let unless = check.unless.iter().map(|setting| &setting.file);
    let mut files = check.files().iter().chain(&spec.setting_files).chain(unless);
    files.try_for_each(|file| any_path(spec, file))
}

fn hooks(hooks: &Hooks) -> Result<(), Fault> {
    const RUNNERS: [&str; 4] = ["command", "sh", "powershell", "bin"];
    let handlers =
        hooks.windows_handler.iter().chain(&hooks.project_handler).chain([&hooks.handler]);
    let of_events = hooks.events.values().flat_map(|event| &event.own_handler);
    let in_use =
        if hooks.shim.is_none() { handlers.chain(of_events).collect() } else { Vec::new() };
    for handler in in_use {
        placeholders(handler, &[&RUNNERS[..], &["args", "event"]].concat())?;
        require(!hooks.flat || holds(handler, "event"), "flat", || {
            "in a flat list, `handler` must name its event, as in { event = \"{event}\" }".into()
        })?;
        require(RUNNERS.iter().any(|name| holds(handler, name)), "[hooks", || {
            "`handler` must run mnemo, as in { command = \"{command}\" }".into()
        })?;
    }
    let has_groups =
        hooks.grouped || hooks.events.values().any(|event| event.grouped == Some(true));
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
