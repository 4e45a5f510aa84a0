//! Text into search terms. The index and the queries both get theirs here, so they always agree;
//! a change to how terms are made needs a migration that rebuilds the index.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const STOP_WORDS: &str = "a about after again all also am an and any are aren as at be because \
    been before being both but by can could couldn d did didn do does doesn doing don during each \
    for from had has hasn have haven having he her here hers him his how i if in into is isn it \
    its just let ll m me might more most must my no nor not of on or other our ours please re s \
    shall she should shouldn so some such t than that the their theirs them then there these they \
    this those to too us ve very was wasn we were weren what when where which while who whom \
    whose why will with would wouldn you your yours";

/// Common forms that no rule leads back to their word.
const IRREGULAR: &str = "\
    ate:eat became:become began:begin begun:begin bought:buy broke:break broken:break \
    brought:bring built:build came:come caught:catch children:child chose:choose \
    chosen:choose drawn:draw drew:draw driven:drive drove:drive fallen:fall fell:fall \
    felt:feel forgot:forget forgotten:forget found:find froze:freeze frozen:freeze gave:give \
    given:give gone:go got:get grew:grow grown:grow heard:hear held:hold hid:hide \
    hidden:hide hung:hang indices:index kept:keep knew:know known:know learnt:learn \
    lost:lose made:make meant:mean met:meet overridden:override paid:pay ran:run \
    rebuilt:rebuild rewritten:rewrite rewrote:rewrite said:say saw:see seen:see sent:send \
    shown:show slept:sleep sold:sell spent:spend spoke:speak stood:stand stuck:stick \
    taken:take taught:teach thought:think threw:throw thrown:throw told:tell took:take \
    understood:understand went:go won:win written:write wrote:write";

static REGULAR: LazyLock<HashMap<&str, &str>> =
    LazyLock::new(|| IRREGULAR.split(' ').filter_map(|pair| pair.split_once(':')).collect());

/// Calls `visit` with each word, in lower case and without accents, and the byte where it starts.
/// An identifier comes whole and in its parts; unspaced scripts come as characters and as pairs.
pub fn each_word(text: &str, mut visit: impl FnMut(&str, usize)) {
    let mut folded = String::new();
    for (at, run) in runs(text) {
        if run.starts_with(is_unspaced) {
            let mut previous = None;
            for c in run.nfkc() {
                visit(c.encode_utf8(&mut [0; 4]), at);
                if let Some(previous) = previous.replace(c) {
                    visit(&String::from_iter([previous, c]), at);
                }
            }
            continue;
        }
        if let Some(suffix) = language_suffix(run, &text[at + run.len()..]) {
            visit(&format!("{}{suffix}", fold(run, &mut folded)), at);
            continue;
        }
        visit(fold(run, &mut folded), at);
        let mut start = 0;
        for hump in humps(run) {
            visit(fold(&run[start..hump], &mut folded), at);
            start = hump;
        }
        if start > 0 {
            visit(fold(&run[start..], &mut folded), at);
        }
    }
}

/// What makes `C++`, `g++`, `C#` and `F#` words of their own, spelt out: the index takes no signs.
fn language_suffix(run: &str, after: &str) -> Option<&'static str> {
    let is_sharp =
        after.starts_with('#') && !after[1..].starts_with(|c: char| c.is_ascii_alphabetic());
    match run {
        "C" | "c" | "G" | "g" if after.starts_with("++") => Some("pp"),
        "C" | "c" | "F" | "f" | "Q" | "q" | "J" | "j" if is_sharp => Some("sharp"),
        _ => None,
    }
}

/// Unbroken stretches of letters and digits, all spaced or all unspaced.
fn runs(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.find(char::is_alphanumeric)?..];
        let unspaced = rest.starts_with(is_unspaced);
        let continues = |c: char| {
            if c.is_ascii() {
                !unspaced && c.is_ascii_alphanumeric()
            } else {
                is_combining_mark(c) || (c.is_alphanumeric() && is_unspaced(c) == unspaced)
            }
        };
        let at = text.len() - rest.len();
        let (run, after) = rest.split_at(rest.find(|c| !continues(c)).unwrap_or(rest.len()));
        rest = after;
        Some((at, run))
    })
}

/// Where the later words of `parseHTTPReply` begin.
fn humps(run: &str) -> impl Iterator<Item = usize> {
    let bytes = run.as_bytes();
    (1..bytes.len()).filter(move |&i| {
        let opens_word = || bytes.get(i + 1).is_some_and(u8::is_ascii_lowercase);
        bytes[i].is_ascii_uppercase() && (bytes[i - 1].is_ascii_lowercase() || opens_word())
    })
}

fn fold<'a>(word: &str, folded: &'a mut String) -> &'a str {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
        return folded;
    }
    for c in word.nfkd().flat_map(char::to_lowercase) {
        match c {
            c if is_optional_mark(c) => {}
            'ς' => folded.push('σ'),
            'ٱ' => folded.push('ا'),
            'ى' | 'ی' => folded.push('ي'),
            'ک' => folded.push('ك'),
            'ة' => folded.push('ه'),
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => {}
            c => folded.push(c),
        }
    }
    folded
}

/// Accents, Hebrew points, Arabic vowel marks and the stroke that stretches an Arabic word: people
/// write the same word with and without them. The marks of Indic scripts are not optional.
fn is_optional_mark(c: char) -> bool {
    let in_range =
        matches!(c, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{6ff}' | '\u{898}'..='\u{8ff}');
    (in_range && is_combining_mark(c)) || c == '\u{640}'
}

/// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean, where spaces do not mark off the words.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{1100}'..='\u{11ff}' | '\u{3005}'..='\u{9fff}'
        | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}' | '\u{ff66}'..='\u{ff9f}'
        | '\u{20000}'..='\u{323af}')
}

/// The word that an irregular form belongs to, or else the word itself.
pub fn regular(word: &str) -> &str {
    REGULAR.get(word).copied().unwrap_or(word)
}

pub fn stem(word: &str) -> String {
    let word = regular(word);
    if word.is_ascii() && word.len() <= 32 {
        Stemmer::create(Algorithm::English).stem(word).into_owned()
    } else {
        word.chars().take(64).collect()
    }
}

/// How every regular word with this stem starts: stemming rewrites at most two letters that it keeps.
pub fn root(term: &str) -> &[u8] {
    term.as_bytes().get(..term.len().saturating_sub(2).max(1)).unwrap_or_default()
}

/// A word with this stem starts in one of these ways, which is far quicker to test than stemming.
pub fn openings(term: &str) -> impl Iterator<Item = &[u8]> {
    let root = root(term);
    let irregular = REGULAR.iter().filter(move |(_, word)| word.as_bytes().starts_with(root));
    irregular.map(|(form, _)| form.as_bytes()).chain([root])
}

/// A term, and the first word of a text that has it as its stem.
pub type Spelt = (String, String);

/// The first `limit` distinct terms that carry meaning.
pub fn key_terms(text: &str, limit: usize) -> Vec<Spelt> {
    static STOPS: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    // Pairs say more than characters, so a character counts only where it stands alone.
    let alone: Vec<_> = runs(text).map(|run| run.1).filter(|run| is_character(run)).collect();
    terms(text, limit, |word| {
        !STOPS.contains(word) && (!is_character(word) || alone.contains(&word))
    })
}

/// As `key_terms`, but with the stop words.
pub fn all_terms(text: &str, limit: usize) -> Vec<Spelt> {
    terms(text, limit, |_| true)
}

fn is_character(word: &str) -> bool {
    word.starts_with(is_unspaced) && word.chars().count() == 1
}

fn terms(text: &str, limit: usize, keep: impl Fn(&str) -> bool) -> Vec<Spelt> {
    let mut terms = Vec::<Spelt>::new();
    each_word(text, |word, _| {
        if terms.len() < limit && !word.is_empty() && keep(word) {
            let term = stem(word);
            if terms.iter().all(|(known, _)| *known != term) {
                terms.push((term, word.into()));
            }
        }
    });
    terms
}
