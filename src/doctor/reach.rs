//! Wiring that is in place and still does not reach the model: hidden, cut off or shadowed.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::{Finding, Inventory, command, warning};
use crate::agent::command::command_words;
use crate::agent::spec::MNEMO;
use crate::base::{fs, text};
use crate::edit;
use crate::edit::config_file::{FILE_LIMIT, value_in};
use crate::package::placing::texts::SECTION;
use crate::wiring::install::Wiring;

pub fn examine(inventory: &Inventory, wiring: &Wiring) -> Vec<Finding> {
    let mut findings = Vec::new();
    if wiring.project().is_none() {
        findings.extend(instructions(wiring));
    }
    if let Some(project) = inventory.marked() {
        findings.extend(rules(wiring, &project.place.tree));
        // After `setup --project`, the entry there is the plan's to judge.
        let mut in_project = inventory.wirings().filter(|other| other.project().is_some());
        if !in_project.any(|other| other.spec.id == wiring.spec.id) {
            findings.extend(shadow(wiring, &project.place.tree));
        }
    }
    findings.into_iter().map(|finding| finding.of(wiring.spec)).collect()
}

fn instructions(wiring: &Wiring) -> Option<Finding> {
    let (env, spec) = (&wiring.env, wiring.spec.instructions.as_ref()?);
    let read = |file: &Option<String>| InstructionText::read(wiring.path(file.as_ref()?)?);
    let ours = read(&spec.section)?;
    let end = ours.through_section(SECTION)?.chars().count();
    let shown = env.show(&ours.path);
    match read(&spec.hidden_by).filter(|other| !other.text.trim().is_empty()) {
        Some(other) if other.through_section(SECTION).is_some() => None,
        Some(other) => {
            Some(hidden("instructions.hidden", &env.show(&other.path), &shown).at(&other.path))
        }
        None => {
            let limit = spec.limit.filter(|limit| end > *limit)?;
            Some(cut("instructions.cut", &format!("{limit} characters"), &shown).at(&ours.path))
        }
    }
}

/// An agent with a rule file of its own does not depend on the shared section.
fn rules(wiring: &Wiring, tree: &Path) -> Option<Finding> {
    let (env, spec) = (&wiring.env, &wiring.spec.project);
    if spec.rule.as_ref().is_some_and(|rule| tree.join(&rule.file).exists()) {
        return None;
    }
    let texts =
        Vec::from_iter(spec.reads.iter().filter_map(|file| InstructionText::read(tree.join(file))));
    let (ours, end) = texts.iter().find_map(|text| {
        let mut names = spec.section_name.as_deref().into_iter().chain([SECTION]);
        Some((text, names.find_map(|name| text.through_section(name))?.len()))
    })?;
    let shown = env.show(&ours.path);
    // Without a rule file, `init` writes one, so the plan speaks for such an agent.
    let can_be_hidden = spec.first_only && spec.rule.is_none();
    if let Some(first) = texts.first().filter(|first| can_be_hidden && first.path != ours.path) {
        return Some(hidden("rules.hidden", &env.show(&first.path), &shown).at(&first.path));
    }
    let limit = spec.limit.filter(|limit| end > *limit)?;
    Some(cut("rules.cut", &format!("{limit} bytes"), &shown).at(&ours.path))
}

fn cut(id: &str, limit: &str, ours: &str) -> Finding {
    let message = format!("it reads {limit} of {ours}, and mnemo's section ends later");
    warning(id, message).fix("move the section to the top of the file")
}

fn hidden(id: &str, by: &str, ours: &str) -> Finding {
    let message = format!("it reads {by} instead of {ours}, which has mnemo's section");
    warning(id, message).fix(format!("copy the section into {by}, or remove that"))
}

fn shadow(wiring: &Wiring, tree: &Path) -> Option<Finding> {
    let mcp = wiring.spec.mcp.as_ref()?;
    let path = tree.join(mcp.project_file.as_ref()?);
    value_in(&path, &mcp.entry_key(&mcp.key, MNEMO))
        .filter(|entry| is_other_server(wiring, entry))?;
    let message =
        format!("{} has another server named {MNEMO}, which wins here", wiring.env.show(&path));
    Some(warning("mcp.shadowed", message).at(&path).fix("rename or remove that entry"))
}

/// An entry with neither a command nor an address only adjusts ours.
pub fn is_other_server(wiring: &Wiring, entry: &Value) -> bool {
    let mut keys = entry.as_object().into_iter().flat_map(|fields| fields.keys());
    keys.any(|key| key == "command" || key.to_lowercase().ends_with("url"))
        && command::ours(wiring, &command_words(entry)).is_none()
}

struct InstructionText {
    path: PathBuf,
    text: String,
}

impl InstructionText {
    /// The plan reports a file of ours that cannot be read.
    fn read(path: PathBuf) -> Option<InstructionText> {
        let text = text::decode_lossy(&fs::read(&path, FILE_LIMIT).ok()??).into();
        Some(InstructionText { path, text })
    }

    /// The file up to the end of our section's text, if it has one.
    fn through_section(&self, name: &str) -> Option<&str> {
        edit::section(self.text.as_bytes(), name)?;
        Some(self.text.rsplit_once(&format!("\n<!-- {name}end -->"))?.0)
    }
}
