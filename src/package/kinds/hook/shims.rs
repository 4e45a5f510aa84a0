//! The plugin that stands in for handlers, in an agent that has no command hooks.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::json;

use super::{Binding, GRACE};
use crate::agent::command::Job;
use crate::agent::spec::{Moment, Shim};
use crate::base::fs;
use crate::edit::Item;
use crate::edit::config_file::FILE_LIMIT;
use crate::package::placing::texts;

/// A shim is installed as one file, so the text of each module takes the place of its import.
const MODULES: [(&str, &str); 3] = [
    (r#"import { asMeant } from "./pi.js";"#, include_str!("../../../../templates/shims/pi.js")),
    (r#"import { run } from "./run.js";"#, include_str!("../../../../templates/shims/run.js")),
    (
        r#"import { plugin } from "./opencode.js";"#,
        include_str!("../../../../templates/shims/opencode.js"),
    ),
];

/// Each placeholder is a list with one string, so that a template can be linted as it is.
pub(super) fn file(shim: Shim, bindings: &[Binding]) -> Option<Item> {
    let Binding { command, .. } = bindings.first()?;
    let tools = BTreeSet::from_iter(bindings.iter().flat_map(|binding| &binding.tools));
    let timeout = bindings.iter().filter_map(|binding| binding.timeout).max().unwrap_or(GRACE);
    let mut lists =
        vec![("tools", json!(tools)), ("timeout", json!([timeout.as_millis().to_string()]))];
    let template = if let Job::Run { addon, trigger, .. } = &command.job {
        lists.extend([
            ("command", json!(command.words())),
            ("name", json!([addon])),
            ("events", json!([trigger.name()])),
        ]);
        match shim {
            Shim::Plugin => include_str!("../../../../templates/shims/addon-plugin.js"),
            Shim::Extension => include_str!("../../../../templates/shims/addon-extension.js"),
            Shim::Turns => include_str!("../../../../templates/shims/addon-turns.js"),
        }
    } else {
        // It puts each event's name between the command and the flags.
        let events = Vec::from_iter(bindings.iter().map(|binding| binding.event.means.name()));
        lists.extend([
            ("command", json!(command.words().get(..3))),
            ("events", json!(events)),
            ("flags", json!(command.flags())),
        ]);
        match shim {
            Shim::Plugin => include_str!("../../../../templates/shims/plugin.js"),
            Shim::Extension => include_str!("../../../../templates/shims/extension.js"),
            Shim::Turns => include_str!("../../../../templates/shims/turns.js"),
        }
    };
    let lists = lists.iter().map(|(name, list)| (format!("[\"{{{name}}}\"]"), list.to_string()));
    let lists = Vec::from_iter(lists);
    let fill = |line: &str| {
        if let Some((_, module)) = MODULES.iter().find(|(import, _)| line.starts_with(import)) {
            // An agent may take each export for a plugin.
            return module.replace("export ", "");
        }
        match lists.iter().find(|(placeholder, _)| line.contains(placeholder)) {
            Some((placeholder, list)) => line.replace(placeholder, list),
            None => line.to_owned(),
        }
    };
    Some(texts::with_checksum(template.split_inclusive('\n').map(fill).collect(), "//", ""))
}

/// Whether the shim in this file was written without this moment.
pub fn leaves_out(path: &Path, moment: Moment) -> bool {
    let bytes = fs::read_or_empty(path, FILE_LIMIT);
    let text = String::from_utf8_lossy(&bytes);
    let events = text.lines().find_map(|line| line.strip_prefix("const EVENTS = "));
    events.is_some_and(|list| !list.contains(&json!(moment.name()).to_string()))
}
