//! Finding a repository's instruction files, and which of them an agent reads.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::with_obstacle;
use crate::agent::spec::{InstructionList, Paths, files_matching, stays_inside};
use crate::base::checkout::Checkout;
use crate::edit::Item;
use crate::package::found::{Findings, Found, Holder, plain_name};
use crate::package::placing::Target;

pub fn find(target: &Target, checkout: &Checkout, findings: &mut Findings) {
    let (env, instructions) = (target.env, target.spec.instructions.as_ref());
    let list = instructions.and_then(|own| own.list.as_ref());
    let listed = list.map(|list| listed(target, list, findings)).unwrap_or_default();
    let (mut names, mut paths) = (target.agent.project.reads.clone(), Vec::new());
    if list.is_some_and(|list| list.has_paths) { &mut paths } else { &mut names }
        .extend(listed.clone());
    let mut all = Vec::new();

    let read = read_in(target, &checkout.root, &names);
    for file in names.iter().filter_map(|name| target.path(name)) {
        let holder = if read.contains(&file) { Holder::Own } else { Holder::Unloaded };
        all.extend(
            instruction_file(target, findings, &file, "").map(|found| Found { holder, ..found }),
        );
    }
    let mut below = instructions.map(|own| own.in_subfolders.clone()).unwrap_or_default();
    if !below.is_empty() {
        below.extend(
            read.iter()
                .filter_map(|file| checkout.relative(file))
                .filter(|name| !name.contains('/')),
        );
        for folder in &checkout.folders_with_instructions {
            let name = checkout.relative(folder).unwrap_or_default();
            all.extend(
                read_in(target, folder, &below)
                    .iter()
                    .filter_map(|file| instruction_file(target, findings, file, &name)),
            );
            for rules in below.iter().filter(|name| name.ends_with('/')) {
                all.extend(rules_below(target, findings, &name, rules));
            }
        }
    }
    let listed_files = paths.iter().flat_map(|pattern| files_matching(&checkout.root, pattern));
    for file in listed_files.filter(|file| !(findings.is_ours)(file, &[])).collect::<Vec<_>>() {
        all.extend(instruction_file(target, findings, &file, ""));
    }

    let forms = instructions.into_iter().flat_map(|own| own.rule.iter().chain(&own.scoped));
    let mut folders = Vec::from_iter(forms.filter_map(|form| target.path(&form.file)));
    folders.dedup();
    for ours in folders {
        all.extend(
            findings.files_like(env, &ours).into_iter().map(|found| with_obstacle(target, found)),
        );
    }
    for other in instructions.iter().flat_map(|own| &own.reads).filter_map(|path| target.path(path))
    {
        let found = if other.is_dir() {
            findings
                .files_in(env, &other, ".md")
                .into_iter()
                .map(|found| with_obstacle(target, found))
                .collect()
        } else {
            Vec::from_iter(instruction_file(target, findings, &other, ""))
        };
        all.extend(found.into_iter().map(|found| Found { holder: Holder::Borrowed, ..found }));
    }
    findings.found.extend(all.into_iter().map(|found| found.with("format", &*target.spec.id)));
}

/// Those in a subfolder's own folder of rules, each named after both.
fn rules_below(target: &Target, findings: &mut Findings, folder: &str, rules: &str) -> Vec<Found> {
    let form = target.spec.instructions.as_ref().and_then(|own| own.rule.as_ref());
    let ours = form.and_then(|form| target.path(&form.file));
    let Some((ours, checkout)) = ours.zip(target.env.checkout.as_ref()) else { return Vec::new() };
    let like = checkout.root.join(folder).join(rules).join(ours.file_name().unwrap_or_default());
    let below = |found: Found| {
        let name = plain_name(&format!("{folder}/{}", found.name));
        with_obstacle(target, Found { name, ..found }).with("folder", folder)
    };
    findings.files_like(target.env, &like).into_iter().map(below).collect()
}

/// Those of these files that the agent reads in a folder.
pub(super) fn read_in(target: &Target, folder: &Path, names: &[String]) -> Vec<PathBuf> {
    let files = names.iter().map(|name| folder.join(name));
    let mut read = Vec::new();
    for file in files.filter(|file| file.is_file() && target.env.may_read(file)) {
        if !read.contains(&file) && (read.is_empty() || !target.agent.project.first_only) {
            read.push(file);
        }
    }
    read
}

/// It is named after its path. `folder` is the one that it is about, and empty for the whole repository.
fn instruction_file(
    target: &Target,
    findings: &mut Findings,
    file: &Path,
    folder: &str,
) -> Option<Found> {
    let name = target.env.checkout.as_ref()?.relative(file)?;
    let has_text =
        findings.look_at(target.env, file) && file.is_file() && target.seen.users_text(file).exists;
    if has_text { Some(Found::at(target.env, &name, file).with("folder", folder)) } else { None }
}

/// What the agent's config lists, but for what mnemo put there.
fn listed(target: &Target, list: &InstructionList, findings: &mut Findings) -> Vec<String> {
    let config =
        target.config_path(&list.file, &list.key).filter(|file| findings.look_at(target.env, file));
    let own = config.as_ref().and_then(|file| target.seen.value(file, &list.key));
    let users = || {
        let file = list.user_file.as_ref().filter(|_| !target.env.is_sharing())?;
        target.seen.value(&Paths::new(target.env, target.spec).resolve(file)?, &list.key)
    };
    let values = match own.or_else(users) {
        Some(Value::Array(values)) => values,
        other => Vec::from_iter(other),
    };
    let is_ours = |value: &Value| {
        config.iter().any(|file| (findings.is_ours)(file, &Item::slot_of(&list.key, value)))
    };
    let names = values.iter().filter(|value| !is_ours(value)).filter_map(Value::as_str);
    names
        .map(|name| name.trim_start_matches("./"))
        .filter(|name| stays_inside(name))
        .map(String::from)
        .collect()
}
