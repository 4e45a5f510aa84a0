//! Small helpers for text that people or agents wrote.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use super::problem::Problem;

/// The text of a file as people save it: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Problem> {
    let (text, _, is_malformed) = UTF_8.decode(without_bom(bytes));
    if is_malformed { Err(Problem::new("it is not UTF-8", "save it as that")) } else { Ok(text) }
}

/// As `decode`, with `�` for each malformed byte.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(without_bom(bytes)).0
}

/// Text that cannot steer a terminal: control characters show as escapes, lines and tabs stay.
pub fn printable(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if reorders(c) || (c.is_control() && !matches!(c, '\n' | '\t')) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

fn reorders(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// A model must not read what a reviewer cannot see. Every line of the result ends in `\n` alone.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").replace('\r', "\n").chars() {
        let is_hidden = match c {
            '\n' | '\t' => false,
            // One of these after a letter or a picture shapes it, as in Persian and in emoji.
            '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}' => {
                shown.chars().next_back().is_none_or(|last| {
                    let is_selector = |c| matches!(c, '\u{fe0e}' | '\u{fe0f}');
                    last.is_ascii()
                        || matches!(last, '\u{200c}' | '\u{200d}')
                        || (is_selector(last) && is_selector(c))
                })
            }
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' => true,
            '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}' | '\u{1bca0}'..='\u{1bca3}' => true,
            '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{206f}' => true,
            '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}' => true,
            '\u{fff9}'..='\u{fffb}' | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}' => true,
            _ => c.is_control() || reorders(c),
        };
        if !is_hidden {
            shown.push(c);
        }
    }
    shown
}

pub fn one_line(text: &str) -> String {
    printable(text).replace(['\n', '\t'], " ")
}

pub fn without_bom(mut bytes: &[u8]) -> &[u8] {
    while let Some(rest) = bytes.strip_prefix("\u{feff}".as_bytes()) {
        bytes = rest;
    }
    bytes
}

/// The line, counted from 1, that holds this byte.
pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|&&b| b == b'\n').count()
}

/// Whether a list of words, with spaces between them, has this one.
pub fn lists(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word))
}

/// `1 file`, `2 files`.
pub fn count(n: usize, one: &str, many: &str) -> String {
    format!("{n} {}", if n == 1 { one } else { many })
}

/// The first few names, as in "`a`, `b` and 7 more".
pub fn some_of(names: &[&str]) -> String {
    const SHOWN: usize = 6;
    let mut shown = Vec::from_iter(names.iter().take(SHOWN).map(|name| format!("`{name}`")));
    if names.len() > SHOWN {
        shown.push(format!("{} more", names.len() - SHOWN));
    }
    match shown.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last}", others.join(", ")),
        _ => shown.concat(),
    }
}

/// The values of each key, in the order in which the keys first come.
pub fn grouped<K: PartialEq, V>(pairs: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Vec<V>)> {
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        match groups.iter_mut().find(|(known, _)| *known == key) {
            Some((_, values)) => values.push(value),
            None => groups.push((key, vec![value])),
        }
    }
    groups
}

/// `just now`, `5 minutes ago`, `3 days ago`.
pub fn ago(seconds: i64) -> String {
    let minutes = usize::try_from(seconds / 60).unwrap_or(0);
    match minutes {
        0 => "just now".into(),
        1..60 => count(minutes, "minute ago", "minutes ago"),
        60..1440 => count(minutes / 60, "hour ago", "hours ago"),
        _ => count(minutes / 1440, "day ago", "days ago"),
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    use sha2::Digest;
    format!("{:x}", sha2::Sha256::digest(bytes))
}

/// Enough of the hash to tell stored texts apart.
pub fn short_digest(text: &str) -> String {
    sha256(text.as_bytes()).chars().take(24).collect()
}

/// On one line, with single spaces.
pub fn squeeze(text: &str) -> String {
    let mut squeezed = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        squeezed.extend([word, " "]);
    }
    squeezed.pop();
    squeezed
}

/// At most this many characters; a cut falls between words if it can, and ends in `…`.
pub fn clip(text: &str, limit: usize) -> String {
    if text.len() <= limit || text.chars().nth(limit).is_none() {
        return text.into();
    }
    let kept: String = text.chars().take(limit.saturating_sub(1)).collect();
    let whole_words = kept.rsplit_once(' ').filter(|(_, cut)| cut.len() < 16).map(|split| split.0);
    format!("{}…", whole_words.unwrap_or(&kept))
}

/// As much of the start as fits in this many bytes.
pub fn first_bytes(text: &str, bytes: usize) -> &str {
    (0..=bytes.min(text.len())).rev().find_map(|end| text.get(..end)).unwrap_or_default()
}

/// JSON as an agent sends it, mended if it is malformed.
pub fn agents_json(bytes: &[u8]) -> serde_json::Result<serde_json::Value> {
    let bytes = without_bom(bytes);
    let mended = |_| serde_json::from_str(&mended_json(&String::from_utf8_lossy(bytes)));
    serde_json::from_slice(bytes).or_else(mended)
}

/// Agents send strings that hold raw control characters, or half of an emoji that was cut off.
pub fn mended_json(json: &str) -> String {
    let mut mended = String::with_capacity(json.len());
    let (mut chars, mut in_string) = (json.chars(), false);
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                let rest = chars.as_str();
                let second = rest.get(5..).and_then(|rest| rest.strip_prefix('\\'));
                let (kept, length) = match (code_unit(rest), second.and_then(code_unit)) {
                    (Some(0xd800..=0xdbff), Some(0xdc00..=0xdfff)) => (rest.get(..11), 11),
                    (Some(0xd800..=0xdfff), _) => (Some("ufffd"), 5),
                    _ => (rest.get(..1), 1),
                };
                mended.extend(["\\", kept.unwrap_or_default()]);
                chars.nth(length - 1);
            }
            '\0'..='\x1f' if in_string => mended += &format!("\\u{:04x}", c as u32),
            _ => {
                in_string ^= c == '"';
                mended.push(c);
            }
        }
    }
    mended
}

fn code_unit(escape: &str) -> Option<u16> {
    u16::from_str_radix(escape.strip_prefix('u')?.get(..4)?, 16).ok()
}

#[test]
fn a_byte_order_mark_names_the_encoding() {
    for bytes in [&b"\xc3\xa9"[..], b"\xef\xbb\xbf\xc3\xa9", b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9"] {
        assert_eq!(decode(bytes).unwrap(), "é");
    }
    for bytes in [&b"\xe9"[..], b"\xff\xfe\xe9"] {
        assert!(decode(bytes).is_err());
        assert_eq!(decode_lossy(bytes), "�");
    }
}
