//! The checks that a spec declares: settings of the agent's that silence mnemo.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Finding, Status, passed, reach, trust};
use crate::agent::command::hides_a_hook;
use crate::agent::spec::{Check, Only, Paths, Strategy, template};
use crate::package::kinds::permissions::TOOLS;
use crate::package::placing::HookLevel;
use crate::project::vcs::git;
use crate::project::{Place, Project};
use crate::wiring::install::Wiring;

const ROOT: &str = "{root}";
const FOLDER: &str = "{folder}";

pub fn examine(wiring: &Wiring, project: Option<&Project>, with_trust: bool) -> Vec<Finding> {
    let settings = Settings { wiring, place: project.map(|project| &project.place) };
    let all = wiring.spec.all_checks(crate::agent::spec::MNEMO);
    let checks = all.iter().filter(|check| settings.applies(check));
    let is_about_trust = |check: &Check| {
        matches!(check.strategy, Some(Strategy::HandlerHash | Strategy::HandlerCommand))
    };
    let checks = checks.filter(|check| with_trust || !is_about_trust(check));
    let mut findings: Vec<Finding> = checks.flat_map(|check| settings.run(check)).collect();
    if !all.is_empty() && !Status::of(&findings).is_fault() {
        findings.push(passed("settings.ok", "none of its settings silences mnemo"));
    }
    findings.into_iter().map(|finding| finding.of(wiring.spec)).collect()
}

/// The agent's settings, as they hold in one project or outside any.
struct Settings<'a> {
    wiring: &'a Wiring<'a>,
    place: Option<&'a Place>,
}

impl Settings<'_> {
    fn applies(&self, check: &Check) -> bool {
        let choices = &self.wiring.choices;
        let fits = check.only.is_none_or(|only| match only {
            Only::Hooks => choices.hooks != HookLevel::None,
            Only::Plugin => choices.plugin,
            Only::Plain => !choices.plugin,
        });
        let needs_project = check.key.iter().any(|name| name == ROOT || name == FOLDER);
        let pointless = check.unless.as_ref().is_some_and(|unless| {
            let value = self.path(&unless.file).and_then(|path| self.value(&path, &unless.key));
            value.as_ref() == Some(&unless.equals)
        });
        fits && !pointless && (self.place.is_some() || !needs_project)
    }

    fn run(&self, check: &Check) -> Vec<Finding> {
        let paths: Vec<PathBuf> = check.files().iter().filter_map(|file| self.path(file)).collect();
        let Some(first) = paths.first() else { return Vec::new() };
        let mut found = paths.iter().filter_map(|path| Some((path, self.value(path, &check.key)?)));
        let raised = match (check.strategy, &check.contains) {
            (Some(Strategy::HandlerHash), _) => {
                let (path, table) = found.next().unwrap_or((first, Value::Null));
                // A file that does not parse is a finding already, and tells nothing about trust.
                if path.exists() && !self.wiring.seen.has_key(path, &[]) {
                    return Vec::new();
                }
                return trust::examine(self.wiring, &table, &self.finding(check, path));
            }
            (Some(Strategy::HandlerCommand), _) => {
                let (path, trusted) = found.next().unwrap_or((first, Value::Null));
                if trust::has_every_command(self.wiring, &trusted) { None } else { Some(path) }
            }
            (Some(Strategy::Ignored), _) => {
                // Even as a note this is shown, since nothing else would reveal it.
                let ignored = paths.iter().find(|path| self.is_ignored(path));
                return Vec::from_iter(ignored.map(|path| self.finding(check, path).headline()));
            }
            (Some(Strategy::Linked), _) => paths.iter().find(|path| self.is_linked(path)),
            (None, Some(names)) => found
                .find(|(_, list)| names.list().iter().any(|name| holds(list, name, &TOOLS)))
                .map(|(path, _)| path),
            (None, None) if check.missing => {
                if found.next().is_none() {
                    Some(first)
                } else {
                    None
                }
            }
            _ => found.next().filter(|(_, value)| self.raises(check, value)).map(|(path, _)| path),
        };
        Vec::from_iter(raised.map(|path| self.finding(check, path)))
    }

    /// For a check of the one value that counts.
    fn raises(&self, check: &Check, value: &Value) -> bool {
        let lacks = |name: &String| {
            value.is_array() && !holds(value, name, &["*"]) && !holds(value, name, &TOOLS[..1])
        };
        match check.strategy {
            Some(Strategy::OtherServer) => reach::is_other_server(self.wiring, value),
            Some(Strategy::HasHandlers) => {
                value.as_object().is_some_and(|events| events.values().any(Value::is_array))
            }
            Some(Strategy::HidesHooks) => hides_a_hook(&self.wiring.env, self.wiring.spec, value),
            _ => {
                check.equals.as_ref().is_none_or(|expected| value == expected)
                    && check.lacks.as_ref().is_none_or(lacks)
            }
        }
    }

    fn is_ignored(&self, path: &Path) -> bool {
        let Some(Place { tree, .. }) = self.place else { return false };
        path.exists() && path.strip_prefix(tree).is_ok_and(|file| git::is_ignored(tree, file))
    }

    fn is_linked(&self, path: &Path) -> bool {
        let Some(tree) = self.wiring.project() else { return false };
        path.ancestors().take_while(|part| *part != tree).any(Path::is_symlink)
    }

    fn finding(&self, check: &Check, path: &Path) -> Finding {
        let file = self.wiring.env.show(path);
        let fill = |text: &Option<String>| {
            template::fill(text.as_deref().unwrap_or(""), &[("file", &file)])
        };
        check.status.finding(&check.id, fill(&check.message)).at(path).fix(fill(&check.fix))
    }

    fn path(&self, file: &str) -> Option<PathBuf> {
        let Wiring { env, spec, .. } = self.wiring;
        let resolve = |file: &str| {
            Paths::new(env, spec).resolve_in(self.place.map(|place| &*place.tree), file)
        };
        let replacement = spec.traits(file).replaced_by.and_then(|file| resolve(&file));
        replacement.filter(|path| path.exists()).or_else(|| resolve(file))
    }

    /// Only the part of the file that holds the first placeholder is built.
    fn value(&self, path: &Path, key: &[String]) -> Option<Value> {
        let is_plain = |name: &&String| *name != ROOT && *name != FOLDER && !name.contains('*');
        let (plain, rest) = key.split_at(key.iter().take_while(is_plain).count());
        let table = self.wiring.seen.value(path, plain)?;
        rest.iter().try_fold(&table, |value, name| self.child(value, name)).cloned()
    }

    fn child<'v>(&self, table: &'v Value, name: &str) -> Option<&'v Value> {
        let find = |fits: &dyn Fn(&str) -> bool| {
            Some(table.as_object()?.iter().find(|(key, _)| fits(key))?.1)
        };
        if let Some((start, end)) = name.split_once('*') {
            return find(&|key| key.starts_with(start) && key.ends_with(end));
        }
        let mut folders = match name {
            ROOT | FOLDER => vec![self.place?.tree.as_path(), &self.place?.root],
            _ => return table.get(name),
        };
        if name == FOLDER {
            folders.extend(self.place?.tree.ancestors());
        }
        // Compared as paths, so that a trailing or a forward slash makes no difference.
        folders.into_iter().find_map(|folder| find(&|key| Path::new(key) == folder))
    }
}

fn holds(list: &Value, name: &str, tools: &[&str]) -> bool {
    let mut names = tools.iter().map(|tool| Value::from(template::fill(name, &[("tool", tool)])));
    list.as_array().is_some_and(|list| names.any(|name| list.contains(&name)))
}
