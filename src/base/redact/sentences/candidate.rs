//! Whether a word could be a password, or is one of those that sentences about passwords use.

use super::word::Word;
use crate::base::redact::values::{
    is_code, is_constant, is_harmless, is_lookup, is_random, is_sentence, is_type,
};
use crate::base::redact::{Span, lists, names};

/// Words that hold a sentence together.
const GRAMMAR: &str = "a an the this that these those it its my your our their his her is are was \
    were be been being has have had do does did can could may might must shall should will would \
    not no never always only too very so also still just now then here there where what which who \
    how why when while if unless because but and or nor for of on to in at by from with without \
    into over under as than per via each every any some both either neither one two all more less \
    most least much many again already often once twice yet ever such about after before below \
    above inside outside within between up down out off me you him them us something anything \
    nothing everything whatever somewhere elsewhere nowhere anywhere mine yours ours theirs";
/// What is said of a password, beyond words with one of the `ENDINGS`.
const STATES: &str = "wrong right correct incorrect good bad fine okay weak strong short long easy \
    hard simple complex blank empty valid safe unsafe secure insecure secret private public new \
    old stale fresh same different unique random plain plaintext cleartext clear raw case sent kept \
    shown known given taken written chosen stolen forgotten lost gone held made built found left \
    put got broken done seen thrown drawn unknown visible present absent current mandatory \
    necessary temporary static dynamic constant part enough due ready open live dead local global \
    remote next last first best better worse worth large small big null void free real fake dummy \
    important sufficient redundant irrelevant obsolete secondary binary ascii unicode numeric \
    alphanumeric lowercase uppercase configurable password passwords user username email login \
    field hash salt reset change prompt policy manager auth authentication token key problem issue \
    culprit cause test work continue proceed match check sync bug today tomorrow later though \
    anyway however garbage nonsense trivial common standard personal critical essential identical \
    internal external minimal normal active inactive consistent inconsistent persistent transient \
    permanent sticky tricky buggy flaky slow fast ugly odd weird strange overkill";
const ENDINGS: &[&str] = &[
    "ed", "ing", "ly", "able", "ible", "less", "ful", "ous", "ive", "ional", "ical", "tion",
    "sion", "ment", "ness", "ity", "ific", "ory", "ant",
];
const COMPARISONS: &str = "longer shorter stronger weaker safer older newer easier harder simpler \
    better bigger smaller larger other whether rather either neither never";
pub const UNITS: &str = "character characters chars letters digits words bytes bits long seconds minutes \
    hours days weeks months years times rounds iterations attempts";
/// Names with a digit, by the letters before it.
const TECHNICAL: &str = "sha md base argon pbkdf bcrypt scrypt blake aes rsa utf latin iso rfc cve \
    oauth auth x ed hs rs es ipv http tls ssl wpa fido u pkcs crc rot int uint v s ec k i win log";

#[derive(Clone, Copy, PartialEq)]
pub enum Look {
    /// Letters with digits or symbols, as in no word.
    Mixed,
    /// Capitals, small letters and digits, but short or shaped like code.
    Odd,
    Number,
    Quoted,
    /// A word that says nothing about a password.
    Plain,
    Other,
}

impl Look {
    pub fn of(word: &Word) -> Look {
        let text = word.text;

        if word.is_mark() || is_harmless(text) || is_constant(text) {
            Look::Other
        } else if text.len() < 4 || is_syntax(text) {
            let is_odd = has_three_kinds(text) && !text.contains(['.', ':']) && !is_term(text);
            if is_odd { Look::Odd } else { Look::Other }
        } else if text.chars().all(|c| c.is_ascii_digit()) {
            Look::Number
        } else if text.contains(' ') && is_sentence(text) {
            Look::Other
        } else if is_mixed(text) {
            Look::Mixed
        } else if names::is_variable(text) && !names::is_typed_password(text)
            || is_type(text)
            || is_code(text)
        {
            Look::Other
        } else if word.is_quoted && !word.tail.starts_with('`') && !lists(STATES, text) {
            Look::Quoted
        } else if is_plain(text) {
            Look::Plain
        } else {
            Look::Other
        }
    }
}

fn has_three_kinds(text: &str) -> bool {
    let kinds = [char::is_uppercase, char::is_lowercase, char::is_numeric];
    kinds.iter().all(|kind| text.contains(kind))
}

/// No product or class is named so: after a digit, more follows that starts no new word.
pub fn is_unmistakable(word: &Word) -> bool {
    let text = word.text;
    let goes_on = |rest: &str| {
        rest.len() >= 4 && rest.chars().take(4).all(|c| c.is_lowercase() || "-!@#$%^&*".contains(c))
    };
    text.len() >= 8
        && has_three_kinds(text)
        && Look::of(word) == Look::Mixed
        && !names::words(text).iter().any(|part| part.len() > 1 && lists(TECHNICAL, part))
        && text.split(|c: char| c.is_ascii_digit()).skip(1).any(goes_on)
}

pub fn is_noun(word: &Word) -> bool {
    word.text.chars().all(char::is_alphabetic) && !word.is(GRAMMAR)
}

/// Code, an option, an address or a file.
fn is_syntax(text: &str) -> bool {
    let is_file = text.rsplit_once('.').is_some_and(|(stem, ending)| {
        let ending = ending.split(':').next().unwrap_or(ending);
        !stem.is_empty()
            && (1..=5).contains(&ending.len())
            && ending.chars().all(char::is_lowercase)
    });
    let is_call = text.contains(['(', '[', '<', '{']) && is_code(text);
    is_file
        || is_call
        || (is_code(text) && is_lookup(text))
        || text.starts_with("--")
        || text.contains(['"', '`', '|', '\\'])
        || text.trim_end_matches('=').contains('=')
        || text.matches('/').count() > 1
        || text.contains("::")
}

fn is_mixed(text: &str) -> bool {
    let has_symbol =
        text.trim_start_matches(['@', '&', '*', '#', '!']).contains(|c| "!@#$%^&*+~".contains(c));
    let has_digit = text.contains(|c: char| c.is_ascii_digit());
    let is_drawn = text.len() >= 8 && is_random(text) && !is_code(text);
    text.len() >= 5
        && text.contains(char::is_alphabetic)
        && (has_symbol || is_drawn || (has_digit && !is_term(text)))
}

/// `sha256`, `base64-encoded`, `AES-256-GCM`, `12-character`, `SHOP-123`.
fn is_term(text: &str) -> bool {
    let words = names::words(text);
    let Some(first) = words.first() else { return false };
    let is_short =
        |word: &String| word.len() <= 4 || is_description(word) || lists(TECHNICAL, word);
    let is_named = lists(TECHNICAL, first) && (first.len() > 1 || text.len() <= 5);
    let is_measure = text.starts_with(|c: char| c.is_ascii_digit())
        && words.iter().all(|word| lists(UNITS, word) || lists("char digit bit byte day", word));
    let is_ticket = text.split_once('-').is_some_and(|(project, number)| {
        project.chars().all(|c| c.is_ascii_uppercase()) && number.parse::<u16>().is_ok()
    });
    (is_named && words[1..].iter().all(is_short)) || is_measure || is_ticket
}

fn is_plain(text: &str) -> bool {
    let parts: Vec<_> = text.split(['-', '_']).collect();
    let is_word = |part: &&str| !part.is_empty() && part.chars().all(char::is_alphabetic);
    let says_nothing = |part: &&str| !is_description(part) && !lists(GRAMMAR, part);
    // `correct-horse-battery` is a password, and `write-only` is not.
    let needed = parts.len().min(3).max(parts.len() / 2);
    let has_prefix = parts.len() == 2 && parts[0].len() <= 4;
    parts.iter().all(is_word)
        && !has_prefix
        && parts.into_iter().filter(says_nothing).count() >= needed
}

fn is_description(word: &str) -> bool {
    let word = word.to_lowercase();
    let has_ending = |ending: &&str| word.len() > ending.len() + 1 && word.ends_with(ending);
    lists(STATES, &word)
        || lists(UNITS, &word)
        || lists(COMPARISONS, &word)
        || ENDINGS.iter().any(has_ending)
}

/// Whether the sentence says no more of this word.
pub fn ends_clause(word: &Word, rest: &[Word]) -> bool {
    let turns_away = |next: &Word| {
        next.starts_line
            || next.head.contains('(')
            || next.is("and but so if for now btw please though on in - -- – —")
    };
    !word.runs_on() || rest.first().is_none_or(turns_away)
}

/// A passphrase at the start of these words: three or more that make no sentence.
pub fn phrase(words: &[Word]) -> Option<Span> {
    let is_bare = |word: &&Word| word.text.chars().all(char::is_alphanumeric) && !word.is(GRAMMAR);
    let bare = words.iter().take_while(is_bare).count();
    let last = (0..bare).find(|&at| ends_clause(&words[at], &words[at + 1..]))?;
    let words = &words[..=last];
    let is_odd =
        |word: &&Word| !is_description(word.text) && word.text.contains(char::is_alphabetic);
    let is_participle = words[0].text.ends_with("ed") && words[0].text.len() > 4;
    if is_participle || words.iter().filter(is_odd).count() < 3 {
        return None;
    }
    Some(words[0].span.start..words[last].span.end)
}
