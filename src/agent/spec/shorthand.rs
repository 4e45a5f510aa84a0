//! The checks that many agents need, written out from the few words that a spec gives.

use serde_json::Value;

use super::{AgentSpec, Check, Object, OneOrMore, Only};

impl AgentSpec {
    /// Those of `[[checks]]` and those of the shorthands, each with its files, message and fix.
    pub fn all_checks(&self, package: &str) -> Vec<Check> {
        let mut checks = self.hook_checks();
        checks.extend(self.server_checks(package));
        checks.extend(self.checks.iter().cloned());
        for check in &mut checks {
            check.file.get_or_insert_with(|| self.settings_or(self.server_files()));
            check.message = check.message.take().or_else(|| usual_message(&check.id, package));
            check.fix = check.fix.take().or_else(|| Some(usual_fix(check, package)));
        }
        checks
    }

    fn hook_checks(&self) -> Vec<Check> {
        let Some(hooks) = &self.hooks else { return Vec::new() };
        let files = self.settings_or(self.strongest_first(&hooks.project_file, &hooks.file));
        let check = |(key, value)| Check {
            only: Some(Only::Hooks),
            equals: Some(value),
            ..Check::new("hooks.off", files.clone(), key)
        };
        leaves(&hooks.disabled_by).into_iter().map(check).collect()
    }

    fn server_checks(&self, package: &str) -> Vec<Check> {
        let Some(mcp) = &self.mcp else { return Vec::new() };
        let one = |text: &str| Some(OneOrMore::One(text.into()));
        let entry = mcp.entry_key(&mcp.key, package);
        let in_entry = |id: &str, field: &[String]| Check {
            fix: field.last().map(|name| format!("take `{name}` out of the entry")),
            ..Check::new(id, self.server_files(), [&entry, field].concat())
        };
        let mut checks = Vec::new();
        for (field, value) in leaves(&mcp.disabled_by) {
            checks.push(Check { equals: Some(value), ..in_entry("mcp.off", &field) });
        }
        if let Some(list) = &mcp.disabled_in {
            let check = Check::new("mcp.off", self.server_files(), list.clone());
            checks.push(Check { contains: one(package), ..check });
        }
        if let Some(list) = mcp.deny_list.clone() {
            checks.push(Check { contains: one("{tool}"), ..in_entry("tools.denied", &[list]) });
        }
        if let Some(list) = mcp.allow_list.clone() {
            checks
                .push(Check { lacks: Some("{tool}".into()), ..in_entry("tools.denied", &[list]) });
        }
        checks
    }

    fn server_files(&self) -> OneOrMore {
        match &self.mcp {
            Some(mcp) => self.strongest_first(&mcp.project_file, &mcp.file),
            None => OneOrMore::More(Vec::new()),
        }
    }

    fn strongest_first(&self, project_file: &Option<String>, file: &String) -> OneOrMore {
        let mut files = Vec::new();
        for file in project_file.iter().chain([file]) {
            match self.traits(file).merged {
                merged if merged.is_empty() => files.push(file.clone()),
                merged => files.extend(merged),
            }
        }
        OneOrMore::More(files)
    }

    fn settings_or(&self, files: OneOrMore) -> OneOrMore {
        if self.setting_files.is_empty() {
            files
        } else {
            OneOrMore::More(self.setting_files.clone())
        }
    }
}

/// Each value in a nest of tables, with the keys that lead to it.
pub fn leaves(table: &Object) -> Vec<(Vec<String>, Value)> {
    let mut found = Vec::new();
    for (name, value) in table {
        let inner = value.as_object().map_or_else(|| vec![(Vec::new(), value.clone())], leaves);
        found.extend(
            inner.into_iter().map(|(key, leaf)| ([vec![name.clone()], key].concat(), leaf)),
        );
    }
    found
}

pub(super) fn usual_message(id: &str, name: &str) -> Option<String> {
    Some(match id {
        "hooks.off" => "{file} switches its hooks off".into(),
        "mcp.off" => format!("{{file}} switches {name}'s server off"),
        "mcp.shadowed" => format!("{{file}} has another server named {name}, which wins here"),
        "tools.denied" => format!("{{file}} denies it tools of {name}'s"),
        "plugin.off" => format!("{{file}} switches {name}'s plugin off"),
        "plugin.doubled" => {
            format!("{{file}} also enables a {name} plugin, so every hook runs twice")
        }
        "folder.unopened" => "it has not been opened in this project".into(),
        _ => return None,
    })
}

fn usual_fix(check: &Check, name: &str) -> String {
    let key = check.key.join(".");
    match check.id.as_str() {
        "folder.untrusted" | "folder.unopened" => "start it here and trust the folder".into(),
        "mcp.shadowed" => "rename or remove that entry".into(),
        "tools.denied" if check.contains.is_some() => format!("take that rule out of `{key}`"),
        _ if check.contains.is_some() => format!("take {name} out of `{key}`"),
        _ if check.lacks.is_some() => format!("add {name} to `{key}`"),
        _ => format!("take `{key}` out of it"),
    }
}
