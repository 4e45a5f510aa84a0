//! Keeping stored text from passing for mnemo's own words: its tags, its lines and its labels.
//!
//! There is no list of look-alikes. Any character outside ASCII is taken to look like whatever
//! would do harm in its place.

use unicode_normalization::UnicodeNormalization;

use super::{Memory, MemoryKind};
use crate::base::text::{printable, squeeze};

/// The letters of mnemo's tags.
const TAGS: [&str; 3] = ["mnemomemory", "mnemonote", "mnemohandover"];
/// The labels of one word that only mnemo gives.
const OWN_LABELS: [&str; 7] =
    ["captured", "team", "personal", "pinned", "superseded", "forgotten", "stale"];

/// Breaks whatever could be read as one of mnemo's tags, and leaves all other text as it is.
pub fn defuse(text: &str) -> String {
    let (mut safe, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(is_letter) {
        let (gap, word) = rest.split_at(start);
        if gap.contains(is_angle) && could_be(word, "mnemo").is_some() {
            safe += &gap.replace(is_angle, "&lt;");
        } else {
            safe += gap;
            // Among letters that are all foreign, foreign punctuation is only punctuation.
            let is_tag = |tag: &&str| could_be(word, tag).is_some_and(|sure| sure >= 2);
            if !gap.is_ascii() && TAGS.iter().any(is_tag) {
                safe += "(quoted) ";
            }
        }
        let end = word.find(|c| !is_letter(c)).unwrap_or(word.len());
        safe += &word[..end];
        rest = &word[end..];
    }
    safe + rest
}

/// Scripts without capitals count as gaps, since some of their letters are blank or like brackets.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric()
        || (!c.is_ascii() && c.nfkd().any(|part| part.is_lowercase() || part.is_uppercase()))
}

fn is_angle(c: char) -> bool {
    c == '<' || (!c.is_ascii() && c.nfkd().eq(['<']))
}

/// If the text's first letters could be read as `name`: how many of them plainly are its letters.
fn could_be(text: &str, name: &str) -> Option<usize> {
    let letters = text.nfkd().filter(|&c| is_letter(c));
    let (mut letters, mut sure) = (letters.map(|c| c.to_ascii_lowercase()), 0);
    for wanted in name.chars() {
        match (letters.next()?, wanted) {
            (found, _) if found == wanted => sure += 1,
            (found, _) if !found.is_ascii() => {}
            ('0', 'o') => {}
            ('r', 'm') if letters.next() == Some('n') => {}
            _ => return None,
        }
    }
    Some(sure)
}

/// A type as one label. One that could pass for a label of mnemo's says what it is.
pub(super) fn type_label(category: &str) -> String {
    let label = category.replace(|c: char| !c.is_alphanumeric() && !"_/.".contains(c), "-");
    let word = label.trim_matches(|c: char| !c.is_alphanumeric());
    let is_plain = label == category && label.is_ascii() && !OWN_LABELS.contains(&word);
    if is_plain { label } else { format!("type:{label}") }
}

/// A file's or a branch's name, without what could end the label that it stands in.
pub fn name_in_label(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && !" _/.-+@[]…".contains(c), "_")
}

impl Memory {
    /// Its title, or a part of its text, as a model is shown it within a line.
    pub fn inline(&self, text: &str) -> String {
        let line = printable(&squeeze(text));
        if self.kind == MemoryKind::Shared { without_labels(&line) } else { line }
    }

    /// Its whole text for a model. No line of the team's starts a line of the answer.
    pub fn quoted_content(&self) -> String {
        if self.kind != MemoryKind::Shared {
            return self.content.clone();
        }
        let lines = self.content.split(['\n', '\u{2028}', '\u{2029}']);
        Vec::from_iter(lines.map(|line| format!("> {}", without_labels(line)))).join("\n")
    }
}

/// Labels are a bracket, a date and a comma, so such a comma becomes a semicolon.
fn without_labels(text: &str) -> String {
    const SHAPE: &str = "(0000-00-00,";
    let fits = |(c, wanted): (&char, char)| match wanted {
        '0' => c.is_numeric(),
        _ => *c == wanted || !(c.is_ascii() || c.is_numeric()),
    };
    let mut chars: Vec<char> = text.chars().collect();
    for end in SHAPE.len()..=chars.len() {
        if chars[end - SHAPE.len()..end].iter().zip(SHAPE.chars()).all(fits)
            && !chars[end - 1].is_alphabetic()
        {
            chars[end - 1] = ';';
        }
    }
    chars.into_iter().collect()
}

#[test]
fn ordinary_text_stays_as_it_is() {
    for text in [
        "Vec<Memory> and a < b, <div>, x<y",
        "“mnemo” keeps notes — mnemo is «когда-нибудь» done",
        "数据在，这是一个词，然后再说 < 5 的时候",
        "a mnemo-memory block",
    ] {
        assert_eq!(defuse(text), text);
    }
}
