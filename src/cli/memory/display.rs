//! How a memory is shown.

use anyhow::Result;
use serde_json::{Value, json};

use super::project_store::Common;
use crate::base::text;
use crate::cli::ui::{self, ACCENT, BOLD, DIM};
use crate::memory::Memory;

pub fn to_json(memory: &Memory) -> Value {
    let mut fields = serde_json::Map::from_iter([("id".into(), json!(memory.id))]);
    if let Value::Object(stored) = json!(memory) {
        fields.extend(stored);
    }
    fields.shift_remove("changes");
    fields.insert("scope".into(), json!(memory.audience()));
    let standing = &memory.standing;
    let optional = [
        ("files", json!([&standing.files[..], &standing.gone].concat())),
        ("gone_files", json!(standing.gone)),
        ("other_branch", json!(standing.other_branch)),
        ("team_file", json!(standing.team_file)),
        ("corrects", json!(standing.corrects)),
    ];
    let given = optional.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
    fields.extend(given.map(|(name, value)| (name.into(), value)));
    fields.into()
}

pub fn say_json(memories: &[Memory]) -> Result<()> {
    ui::json(&Vec::from_iter(memories.iter().map(to_json)))
}

/// `#12 Title`, then its date, labels and author.
pub fn heading(memory: &Memory) -> String {
    let lead = format!("#{} ", memory.id);
    let indent = " ".repeat(lead.len());
    let title = ui::flow(&format!("{}{BOLD}", ui::paint(ACCENT, lead)), &indent, &memory.title);
    let facts =
        format!("{}, {}, by {}", memory.updated_at.date(), memory.labels(), memory.origin.agent);
    format!("{title}{BOLD:#}\n{}", ui::paint(DIM, indented(&facts)))
}

pub fn indented(text: &str) -> String {
    ui::flow("    ", "    ", text)
}

/// A memory's text, each line wrapped under its own start. A pipe gets it as it is.
pub fn content(text: &str) -> String {
    if ui::columns().is_none() {
        return text::printable(text);
    }
    let wrapped = |line: &str| {
        // A tab's width is the terminal's secret.
        let line = line.replace('\t', "    ");
        let words = line.trim_start_matches(' ');
        let indent = " ".repeat((line.len() - words.len()).min(ui::width() / 2));
        ui::flow(&indent, &indent, words)
    };
    Vec::from_iter(text.lines().map(wrapped)).join("\n")
}

/// Safe text on one line of at most this many columns.
pub fn fit(text: &str, columns: usize) -> String {
    let line = text::one_line(text);
    let mut clipped = (0..=columns).rev().map(|chars| text::clip(&line, chars));
    clipped.find(|line| textwrap::core::display_width(line) <= columns).unwrap_or_default()
}

/// Reports a change to one memory: `Pinned #12: Its title`.
pub fn report(common: &Common, verb: &str, memory: &Memory) -> Result<()> {
    if common.json {
        return ui::json(&to_json(memory));
    }
    say!("{}", fit(&format!("{verb} #{}: {}", memory.id, memory.title), ui::width()));
    Ok(())
}
