//! A step as people read it: a diff that shows nobody's secrets, or a snippet to paste.

use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::{Value, json};
use similar::TextDiff;

use super::Step;
use super::mask::mask;
use super::step::distinct;
use crate::edit::{self, Format, Item};
use crate::package::placing::{Content, Piece};

/// Longer lines, as in minified files, show only the part that changes.
const LINE_LIMIT: usize = 400;

impl Step {
    /// The hunks of a unified diff. In config files every value that is not ours is masked, and so
    /// are comments; in other files there are no context lines.
    pub fn diff(&self) -> String {
        let [before, after] = [&self.before, &self.after]
            .map(|bytes| String::from_utf8_lossy(bytes.as_deref().unwrap_or_default()));
        let ([mut before, mut after], context) = match self.format() {
            Format::Text => ([before.into_owned(), after.into_owned()], 0),
            format => {
                let mut ours = BTreeSet::new();
                for item in self.pieces().filter_map(Piece::item) {
                    collect_texts(&values_of(item), &mut ours);
                }
                ([before, after].map(|text| mask(format, &text, &ours)), 2)
            }
        };
        let is_minified = |text: &str| text.lines().count() == 1 && text.len() > LINE_LIMIT;
        if context > 0 && is_minified(&before) && is_minified(&after) {
            (before, after) = changed_parts(&before, &after);
        }
        let diff =
            TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&before, &after);
        diff.unified_diff().context_radius(context).to_string()
    }

    /// What is wanted here, as if the file held nothing else.
    pub fn snippet(&self) -> String {
        if let Some(target) = self.link_target() {
            return format!("link to {}\n", target.display());
        }
        edit::render(self.format(), &distinct(&self.wanted), &Piece::tests(self.pieces()))
    }

    /// Whether the file is all ours, rather than one of the user's with a part of ours.
    pub fn is_whole(&self) -> bool {
        self.pieces().all(|piece| matches!(piece.item(), None | Some(Item::File { .. })))
    }

    fn format(&self) -> Format {
        match self.pieces().next().map(|piece| &piece.content) {
            Some(Content::Item(format, _)) => *format,
            _ => Format::Text,
        }
    }
}

fn values_of(item: &Item) -> Value {
    match item {
        Item::Entry { path, fields, defaults, .. } => json!([path, fields, defaults]),
        Item::Element { path, value, group, .. } => {
            json!([path, value, group.as_ref().map(|group| &group.fields)])
        }
        Item::Setting { path, value } | Item::Pair { path, value } => json!([path, value]),
        Item::Section { .. } | Item::Line { .. } | Item::File { .. } => Value::Null,
    }
}

fn collect_texts(value: &Value, texts: &mut BTreeSet<String>) {
    match value {
        Value::String(text) => {
            texts.extend([text.clone(), value.to_string().trim_matches('"').to_owned()])
        }
        Value::Array(list) => list.iter().for_each(|value| collect_texts(value, texts)),
        Value::Object(object) => object.values().for_each(|value| collect_texts(value, texts)),
        Value::Number(number) => texts.extend([number.to_string()]),
        _ => {}
    }
}

/// Each text from shortly before the first difference to shortly after the last.
fn changed_parts(before: &str, after: &str) -> (String, String) {
    const MARGIN: usize = 30;
    let same = |(a, b): &(u8, u8)| a == b;
    let head = before.bytes().zip(after.bytes()).take_while(same).count();
    let tail = before.bytes().rev().zip(after.bytes().rev()).take_while(same).count();
    let tail = tail.min(before.len().min(after.len()) - head);
    let part = |text: &str| {
        let kept = head.saturating_sub(MARGIN)..text.len() - tail.saturating_sub(MARGIN);
        let kept = String::from_utf8_lossy(&text.as_bytes()[kept]);
        format!("…{}…\n", kept.trim_matches(char::REPLACEMENT_CHARACTER).trim_end())
    };
    (part(before), part(after))
}
