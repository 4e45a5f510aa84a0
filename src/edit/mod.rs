//! Putting our items into other people's files and taking them out again. Bytes in, bytes out.
//!
//! Nothing is ever printed back from a syntax tree: every edit is a splice into the original bytes,
//! and every insertion has a removal that is its exact inverse.
//!
//! A config file goes through three layers: `syntax` knows each format, `document` reads and changes
//! by path, and `editor` decides what is ours. `text` does all of that for other files.

mod batch;
pub mod config_file;
mod digest;
mod document;
mod editor;
mod index;
mod item;
mod lines;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod undo;

use serde_json::Value;

pub use digest::digest;
pub use editor::Located;
pub use item::{Format, Group, Item, Items, KnownBy, Recogniser, Signature, Slot};
pub use syntax::json_scan::{JsonExtension, extensions};
pub use syntax::json5::json5_as_json;
pub use syntax::named::{named_step, parse as parse_named_step};
pub use syntax::node::join;
pub use text::section::{StrayLines, fits_in_a_section, section, without_sections};
pub use text::whole_file::seal;
pub use undo::UndoInfo;

use crate::base::refusal::Refusal;
use crate::base::text::without_bom;
use document::Document;
use item::Object;
use syntax::paths::PathSet;
use syntax::{node, yaml_scan};

type Result<T, E = Refusal> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq)]
pub struct Edited {
    /// `None` if the file should not exist. Equal to what it was if there is nothing to do.
    pub after: Option<Vec<u8>>,
    /// What to remember for an exact undo of `after`.
    pub undo: UndoInfo,
    /// How each wanted item stood before, in order.
    pub found: Vec<Condition>,
    /// A removal moved someone else's hook handler or group to another index.
    pub shifted: bool,
    pub strays: StrayLines,
}

/// How an item stands in its file, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    #[serde(rename = "ok")]
    Current,
    /// Something of the user's is in its place, and stays there.
    Yours,
    Stale,
    Doubled,
    Missing,
    /// We or the agent cannot read the file.
    Broken,
}

impl Condition {
    pub fn is_drift(self) -> bool {
        self > Condition::Yours
    }

    fn of(copies: usize, changed: bool) -> Condition {
        match (copies, changed) {
            (0, _) => Condition::Missing,
            (1, true) => Condition::Stale,
            (1, false) => Condition::Current,
            _ => Condition::Doubled,
        }
    }
}

/// What an editor made of a file's text.
struct Spliced {
    text: Vec<u8>,
    found: Vec<Condition>,
    shifted: bool,
    strays: StrayLines,
}

/// Makes `before` (`None`: no such file) hold every item of `want`, and none of `previous` that is
/// not wanted.
pub fn reconcile(
    format: Format,
    before: Option<&[u8]>,
    items: Items,
    undo: &UndoInfo,
) -> Result<Edited> {
    let bytes = before.unwrap_or_default();
    let original = without_bom(bytes);
    let bom = bytes.strip_suffix(original).unwrap_or_default();
    let mut undo = if before.is_some() { undo.clone() } else { UndoInfo::default() };
    let untouched = undo.is_empty();

    // The line-based editors may count on every line having an end.
    let added = if format == Format::Json { "" } else { lines::missing_end(original) };
    let text = [original, added.as_bytes()].concat();
    let Spliced { mut text, found, shifted, strays } = match format {
        Format::Text => text::reconcile(&text, before.is_some(), items, &mut undo)?,
        _ => editor::reconcile(format, &text, before.is_some(), items, &mut undo)?,
    };

    let after = if text.strip_suffix(added.as_bytes()) == Some(original) {
        before.map(<[u8]>::to_vec)
    } else {
        // If nothing of ours was in the file, it was someone else who made it.
        let all_new = untouched
            && text.starts_with(original.trim_ascii_end())
            && found.iter().all(|found| *found == Condition::Missing);
        if format != Format::Json && before.is_some() && !items.want.is_empty() {
            undo.existed |= all_new || lines::is_blank(original);
        }
        if !added.is_empty() {
            undo.note_open_end(original);
        }
        undo.reopen_end(&mut text);
        if format == Format::Yaml && !added.is_empty() && text.ends_with(b"\n") {
            yaml_scan::check_open_end(original)?;
        }
        text.splice(..0, bom.iter().copied());
        if undo.existed || !lines::is_blank(without_bom(&text)) { Some(text) } else { None }
    };
    Ok(Edited { after, undo, found, shifted, strays })
}

/// The items as a file that holds nothing else. No file is there to be refused.
pub fn render(format: Format, want: &[Item], recogniser: &dyn Recogniser) -> String {
    let items = Items { want, previous: &[], recogniser };
    let edited = reconcile(format, None, items, &UndoInfo::default());
    lines::string(&edited.ok().and_then(|edited| edited.after).unwrap_or_default())
}

/// The value at a path of a config file, without building the rest. `&[]` is the root.
pub fn get(format: Format, bytes: &[u8], path: &[String]) -> Result<Option<Value>> {
    let document =
        Document::parse(format, without_bom(bytes).to_vec(), PathSet::from_iter([path.to_vec()]))?;
    document.value_at(path)
}

/// The keys of the root object.
pub fn keys(format: Format, bytes: &[u8]) -> Result<Vec<String>> {
    let document =
        Document::parse(format, without_bom(bytes).to_vec(), PathSet::from_iter([Vec::new()]))?;
    document.check_shape(&[], node::Shape::Object)?;
    Ok(document.root().children.iter().map(|child| child.key.clone()).collect())
}

/// Our handlers for each wanted item, as they stand in the file. Only an `Element` has any.
pub fn locate(format: Format, bytes: &[u8], items: Items) -> Result<Vec<Vec<Located>>> {
    let text = without_bom(bytes).to_vec();
    let mut editor = editor::Editor::new(format, text, items, UndoInfo::default())?;
    let locate = |item| match editor::Element::of(item) {
        Some(element) => Ok(editor.listing(element)?.copies_of(element)),
        None => Ok(Vec::new()),
    };
    items.want.iter().map(locate).collect()
}
