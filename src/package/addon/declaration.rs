//! One table of `addons.toml`, checked and made a package.

use std::path::PathBuf;
use std::time::Duration;

use clap::ValueEnum;

use super::table::Table;
use super::{Addon, AddonKind, relative_scripts, secrets};
use crate::agent::command::Trigger;
use crate::base::fs;
use crate::base::markdown::FrontMatter;
use crate::base::problem::Problem;
use crate::edit;
use crate::package::{Hook, Launch, Package, Phrase, RuleText, Server, Skill, is_variable_name};

const RULE_LIMIT: u64 = 256 * 1024;
const USUAL_TIMEOUT: i64 = 10;
const LONGEST_TIMEOUT: i64 = 600;

pub(super) fn read(kind: AddonKind, name: &str, table: &Table) -> Result<Addon, Problem> {
    let mut package = Package { name: name.into(), ..Package::default() };
    match kind {
        AddonKind::Server if table.has("url") => package.server = Some(remote(name, table)?),
        AddonKind::Server => package.server = Some(local(name, table)?),
        AddonKind::Skill => package.skills.push(skill(name, table)?),
        AddonKind::Rule => package.rule = Some(rule(table)?),
        AddonKind::Hook => package.hooks.push(hook(name, table)?),
    }
    Ok(Addon { kind, package, agents: table.list("agents")?, place: table.place_of("agents") })
}

fn local(name: &str, table: &Table) -> Result<Server, Problem> {
    table.allow_only("local server", &["command", "args", "env", "per_project", "agents"])?;
    let program = table.required("command", table.text("command")?)?;
    let args = table.list("args")?.unwrap_or_default();
    let words = [std::slice::from_ref(&program), &args].concat();
    secrets::refuse_in_words(table, "command", name, &words[..1])?;
    secrets::refuse_in_words(table, "args", name, &words)?;
    Ok(Server::Local(launch(table, &program, &args)?))
}

fn launch(table: &Table, program: &str, args: &[String]) -> Result<Launch, Problem> {
    let mut env = Vec::new();
    for (name, value) in table.pairs("env")? {
        if !is_variable_name(&name) {
            let cause = "a key of `env` cannot name a variable";
            return Err(table.fault("env", cause, "use letters, digits and underscores"));
        }
        secrets::refuse_in_pair(table, "env", &name, &name, &value)?;
        env.push((name, Phrase(value)));
    }
    let per_project = table.flag("per_project")?;
    let whole = |path: &str| table.file.resolve(path).to_string_lossy().into_owned();
    let words = Vec::from_iter([program].into_iter().chain(args.iter().map(String::as_str)));
    let mut args = Vec::from_iter(
        args.iter().map(|arg| Phrase(if arg.starts_with("~/") { whole(arg) } else { arg.clone() })),
    );
    for script in relative_scripts(&words) {
        if !script.is_in_shell_line && table.file.resolve(script.path).exists() {
            let start = words[script.position].strip_suffix(script.path).unwrap_or_default();
            args[script.position - 1] = Phrase(format!("{start}{}", whole(script.path)));
        } else if !per_project {
            return Err(table.fault(
                if table.has("args") { "args" } else { "command" },
                &format!("`{}` would be the file of whichever project is open", script.path),
                "give its whole path, or make the add-on per_project if that is what you want",
            ));
        }
    }
    // A relative path must not start another program in each project.
    let is_path = program.contains(std::path::is_separator) && !program.starts_with("${");
    let program = if is_path { whole(program) } else { program.into() };
    Ok(Launch { program: Phrase(program), args, env, per_project })
}

fn remote(name: &str, table: &Table) -> Result<Server, Problem> {
    if table.flag("per_project")? {
        let cause = "only a local server or a hook can be for chosen projects";
        return Err(table.fault("per_project", cause, "leave that out"));
    }
    table.allow_only("remote server", &["url", "headers", "per_project", "agents"])?;
    let url = table.required("url", table.text("url")?)?;
    if !["https://", "http://", "${"].iter().any(|start| url.starts_with(start))
        || url.contains(char::is_whitespace)
    {
        return Err(table.fault("url", "`url` is no web address", "begin it with https://"));
    }
    secrets::refuse_in_words(table, "url", name, std::slice::from_ref(&url))?;
    let mut headers = Vec::new();
    for (header, value) in table.pairs("headers")? {
        let is_token = !header.is_empty()
            && header.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !is_token || value.contains(char::is_control) {
            let hint = "give a name of letters, digits and dashes, and a value on one line";
            return Err(table.fault("headers", "one of `headers` is no HTTP header", hint));
        }
        secrets::refuse_in_pair(
            table,
            "headers",
            &header,
            &secrets::variable_for(name, &header),
            &value,
        )?;
        headers.push((header, Phrase(value)));
    }
    Ok(Server::Remote { url: Phrase(url), headers })
}

fn hook(name: &str, table: &Table) -> Result<Hook, Problem> {
    table.allow_only("hook", &["on", "command", "env", "timeout", "per_project", "agents"])?;
    let events = Vec::from_iter(Trigger::value_variants().iter().map(|it| it.name())).join(", ");
    let on = table.read("on", &format!("one of {events}"), |it| {
        Trigger::from_str(it.as_str()?, false).ok()
    })?;
    let words = table.list("command")?.unwrap_or_default();
    let (program, args) =
        table.required("command", words.split_first().filter(|(it, _)| !it.is_empty()))?;
    secrets::refuse_in_words(table, "command", name, &words)?;
    let seconds = table.read("timeout", &format!("1 to {LONGEST_TIMEOUT} seconds"), |it| {
        it.as_integer().filter(|seconds| (1..=LONGEST_TIMEOUT).contains(seconds))
    })?;
    let timeout = Duration::from_secs(seconds.unwrap_or(USUAL_TIMEOUT).unsigned_abs());
    Ok(Hook::Command {
        on: table.required("on", on)?,
        launch: launch(table, program, args)?,
        timeout,
    })
}

fn path_in(table: &Table, noun: &str) -> Result<(PathBuf, String), Problem> {
    table.allow_only(noun, &["path", "agents"])?;
    let path = table.file.resolve(&table.required("path", table.text("path")?)?);
    let shown = table.file.env.show(&path);
    Ok((path.components().collect(), shown))
}

fn skill(name: &str, table: &Table) -> Result<Skill, Problem> {
    let (path, shown) = path_in(table, "skill")?;
    if !path.join("SKILL.md").is_file() {
        let cause = format!("{shown} is no folder with a SKILL.md");
        return Err(table.fault("path", &cause, "name the skill's folder"));
    }
    Ok(Skill::Folder { name: name.into(), digest: fs::tree_digest(&path).ok(), path })
}

fn rule(table: &Table) -> Result<RuleText, Problem> {
    let (path, shown) = path_in(table, "rule")?;
    let fault = |cause: &str, hint| {
        table.fault("path", &format!("{shown} cannot be a rule: {cause}"), hint)
    };
    let bytes = fs::read(&path, RULE_LIMIT)
        .map_err(|error| fault(&error.to_string(), "name a short Markdown file"))?;
    let bytes = bytes.ok_or_else(|| fault("it does not exist", "check the path"))?;
    // It may be an agent's own instruction file, which holds our sections too.
    let own = edit::without_sections(&bytes, |name| name.starts_with("mnemo:"));
    let own = String::from_utf8(own).map_err(|_| fault("it is not UTF-8", "save it as that"))?;
    let text = FrontMatter::split(&own.replace("\r\n", "\n")).1.trim().to_owned();
    if text.is_empty() {
        return Err(fault("it has no text", "write the rule into it"));
    }
    if !edit::fits_in_a_section(&text) || text.contains("<!-- mnemo:") {
        return Err(fault(
            "a code fence is left open, or it has a marker of mnemo's",
            "correct that",
        ));
    }
    Ok(RuleText { text: text + "\n", source: Some(path) })
}
