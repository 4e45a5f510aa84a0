//! Sections and whole files of ours, and telling them from the user's text.

use std::path::Path;

use crate::agent::spec::{MNEMO, Rule};
use crate::base::{fs, text};
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{self, Item, Signature};

/// What the markers of mnemo's own section start with.
pub const SECTION: &str = "mnemo:";

/// The same for an add-on's, before its name.
const ADDON_SECTION: &str = "mnemo:addon:";

const CHECKSUM: &str = "mnemo:checksum ";

pub fn section_name(part: &str) -> String {
    if part == MNEMO { SECTION.into() } else { format!("{ADDON_SECTION}{part}:") }
}

pub fn section(name: &str, text: &str) -> Item {
    Item::Section { name: name.into(), text: text.into() }
}

/// A whole file, whose last line is a checksum in a comment.
pub fn with_checksum(text: String, open: &str, close: &str) -> Item {
    let open = format!("{open} {MNEMO}:checksum");
    Item::File { text, signature: Signature::Checksum { open, close: close.into() } }
}

/// Whether mnemo wrote this file, even if it was edited since. One that cannot be read does not show that.
pub fn is_signed(path: &Path) -> bool {
    let bytes = fs::read(path, fs::MB).ok().flatten().unwrap_or_default();
    let is_checksum =
        |line: &str| line.trim_start_matches(['<', '!', '-', '#', ' ']).starts_with(CHECKSUM);
    let text = text::decode_lossy(&bytes);
    text.contains(CHECKSUM) && text.lines().any(is_checksum)
}

pub fn markdown(text: String) -> Item {
    with_checksum(text, "<!--", "-->")
}

/// A whole file that is known by what it contains.
pub fn recognised(text: String, by: &[&str]) -> Item {
    let parts = by.iter().map(|part| (*part).into()).collect();
    Item::File { text, signature: Signature::Contains(parts) }
}

/// The blank line before the checksum is for formatters.
pub fn rule_file(rule: &Rule, text: &str) -> Item {
    markdown(rule.text_with(&format!("{}\n\n", text.trim_end())))
}

/// What a file holds besides sections of ours.
#[derive(Clone, Copy)]
pub struct UsersText {
    /// A blank file must not count, or the answer would change once a section is in it.
    pub exists: bool,
    pub characters: usize,
}

pub fn users_text(path: &Path) -> UsersText {
    let Ok(Some(bytes)) = fs::read(path, FILE_LIMIT) else {
        return UsersText { exists: path.exists(), characters: 0 };
    };
    let text = edit::without_sections(&bytes, is_our_section);
    let characters = text::decode_lossy(&text).chars().count();
    UsersText { exists: !text.trim_ascii().is_empty(), characters }
}

pub fn is_the_users(path: &Path) -> bool {
    users_text(path).exists
}

pub fn is_our_section(name: &str) -> bool {
    name == SECTION || name.starts_with(ADDON_SECTION)
}
