//! A secret that comes again without the words that gave it away, as when a model repeats it.

use serde::{Deserialize, Serialize};

use super::{secrets, without};
use crate::base::text::sha256;

const MOST: usize = 32;

/// 32 bits of a hash of each secret that a conversation has held.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct KnownSecrets(Vec<String>);

impl KnownSecrets {
    /// Those in a text that is not yet redacted.
    pub fn in_text(text: &str) -> KnownSecrets {
        let hashes = secrets(text).into_iter().filter_map(|span| {
            let mut words = words(&text[span]);
            let (_, word) = words.next()?;
            if words.next().is_none() { hash(word) } else { None }
        });
        KnownSecrets(hashes.take(MOST).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn learn(&mut self, more: &KnownSecrets) {
        self.0.retain(|known| !more.0.contains(known));
        self.0.extend_from_slice(&more.0);
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    pub fn redact(&self, text: &mut String) {
        if self.is_empty() {
            return;
        }
        let is_known = |word| hash(word).is_some_and(|hash| self.0.contains(&hash));
        let echoes = words(text).filter(|&(_, word)| is_known(word));
        *text = without(text, echoes.map(|(at, word)| at..at + word.len()).collect());
    }
}

/// Each with its offset, and without the punctuation around it.
fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let parts = text.split(|c: char| c.is_whitespace() || "\"'`“”=:,;()<>".contains(c));
    let words = parts.map(|part| part.trim_matches(|c| ".?!*".contains(c)));
    let offset = move |word: &str| word.as_ptr() as usize - text.as_ptr() as usize;
    words.filter(|word| !word.is_empty()).map(move |word| (offset(word), word))
}

/// A password such as `postgres` is also a word, which the conversation needs.
fn hash(word: &str) -> Option<String> {
    let is_odd = word.contains(|c: char| c.is_ascii_digit() || "!@#$%^&*+".contains(c));
    if is_odd && word.len() >= 6 { Some(sha256(word.as_bytes())[..8].into()) } else { None }
}
