//! Files that are all ours, and how they show it.

use std::borrow::Cow;

use crate::base::text::sha256;
use crate::edit::digest::{digest, is_digest};
use crate::edit::item::Items;
use crate::edit::{Condition, Item, Refusal, Result, Signature, lines};

pub fn put(
    text: &mut Vec<u8>,
    exists: bool,
    content: &str,
    signature: &Signature,
    items: Items,
) -> Result<Condition> {
    let wanted = with_signature(content, signature);
    if exists && (text == wanted.as_bytes() || normalized(text) == normalized(wanted.as_bytes())) {
        return Ok(Condition::Current);
    }
    if exists && !is_ours(text, items)? {
        return Err(Refusal::foreign_file());
    }
    *text = wanted.into_bytes();
    Ok(if exists { Condition::Stale } else { Condition::Missing })
}

/// Whether a file may be replaced or removed. One of ours that was edited is refused.
pub fn is_ours(text: &[u8], items: Items) -> Result<bool> {
    let text = normalized(text);
    let mut recognised = false;
    let mut seals = Vec::new();
    for item in items.all() {
        let Item::File { text: content, signature } = item else { continue };
        match signature {
            Signature::Checksum { open, close } => {
                let opening = format!("{open} ");
                let checksums =
                    lines::each(&text).filter(|(_, line)| line.starts_with(opening.as_bytes()));
                if let Some((span, _)) = checksums.last() {
                    let expected = checksum_line(lines::before(&text, span.start), open, close);
                    if lines::after(&text, span.start) == expected.as_bytes() {
                        return Ok(true);
                    }
                    return Err(Refusal::edited_file());
                }
            }
            Signature::Place => recognised = true,
            Signature::Contains(parts) => {
                let (its_seals, parts): (Vec<_>, Vec<_>) =
                    parts.iter().partition(|part| is_digest(part));
                seals.extend(its_seals);
                let has_all = parts.iter().all(|part| lines::find(&text, part).is_some());
                recognised |=
                    (has_all && !parts.is_empty()) || text == normalized(content.as_bytes());
            }
        }
    }
    let may_be_edited = recognised && !text.is_empty() && !seals.is_empty();
    if may_be_edited && !seals.contains(&&seal(&lines::string(&text))) {
        return Err(Refusal::edited_file());
    }
    Ok(recognised)
}

/// A digest of a JSON file, which has no room for a checksum. It leaves out white space, and the
/// line with the version, which each release changes.
pub fn seal(json: &str) -> String {
    let lines = json.lines().filter(|line| !line.trim_start().starts_with("\"version\":"));
    digest(&lines.flat_map(str::split_whitespace).collect::<String>())
}

fn with_signature(content: &str, signature: &Signature) -> String {
    match signature {
        Signature::Contains(_) | Signature::Place => content.to_owned(),
        Signature::Checksum { open, close } => {
            let content = content.to_owned() + lines::missing_end(content.as_bytes());
            format!("{content}{}\n", checksum_line(content.as_bytes(), open, close))
        }
    }
}

fn checksum_line(content: &[u8], open: &str, close: &str) -> String {
    let checksum: String = sha256(&normalized(content)).chars().take(16).collect();
    format!("{open} {checksum} {close}").trim_end().to_owned()
}

/// Without what git and editors change unasked: the kind of line end, and white space at the end.
fn normalized(text: &[u8]) -> Cow<'_, [u8]> {
    let text = text.trim_ascii_end();
    if !text.contains(&b'\r') {
        return text.into();
    }
    Vec::from_iter(lines::each(text).map(|(_, line)| lines::without_end(line))).join(&b'\n').into()
}
