//! What a value looks like: a reference, a placeholder, code, words, or something drawn at random.

use super::{MARK, leading, lists, names};

/// What stands after a secret's name in code, schemas and prose.
const KEYWORDS: &str = "true false null nil none undefined yes no on off empty unset required optional \
    enabled disabled default inherit auto string str text bytes bytea varchar char int integer number \
    bool boolean any unknown object value await new async function lambda self this not the and for \
    from see use set same stored missing invalid incorrect expired hidden masked redacted secret-ref \
    read write env ask prompt stdin input args ok n/a bcrypt argon2 argon2id scrypt sha1 sha256 sha512 \
    md5 base64 utf8 utf-8 uint8 int32 int64 uint32 uint64 uint256 bytes32 oauth oauth2 hs256 rs256 \
    ed25519 flag flags option options argument arguments header all instead";
const PLACEHOLDERS: &str =
    "your placeholder changeme example todo tbd here replace redacted dummy xxx xxxx";
pub const SENTENCE_WORDS: &str = "a an the is are be must your you to of for not and or enter invalid \
    wrong new missing please";

/// It stands for a value that is kept elsewhere, or was taken out.
pub fn is_reference(value: &str) -> bool {
    let is_name =
        |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "_.:->".contains(c));
    let is_variable =
        |name: &str| is_name(name) && (is_capitals(name) || name.len() < 3 || is_words(name));
    let wrapped =
        |open, close| value.strip_prefix(open).and_then(|rest: &str| rest.strip_suffix(close));
    let after_dollar = value.strip_prefix('$').map(|rest| leading(rest, |c| !"[(".contains(c)));
    let openings =
        ["${", "$(", "$_", "{{", "#{", "%{", "%(", "<%", "\\(", "\\$", "ENC[", "ENC(", MARK];
    openings.iter().any(|opening| value.starts_with(opening))
        || after_dollar.is_some_and(is_variable)
        || wrapped('%', '%').is_some_and(is_name)
        || wrapped('{', '}').or(wrapped('[', ']')).is_some_and(is_placeholder_name)
        || wrapped('<', '>').is_some()
        || lists("%s %v %q", value)
        || value.chars().all(|c| "*xX.…•?-_#".contains(c))
}

fn is_placeholder_name(name: &str) -> bool {
    name.len() < 3 || is_words(name) || is_code(name)
}

/// Whatever its name, this is not the secret itself.
pub fn is_harmless(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_pointer = value.contains("://")
        || ["arn:", "env:", "vault:", "file:"].iter().any(|start| value.starts_with(start));
    let is_version = value.contains('.')
        && value.chars().all(|c| c.is_ascii_digit() || "^~<>=v.x* ".contains(c));
    let is_placeholder = || {
        value.ends_with("...")
            || value.ends_with('…')
            || value.contains("***")
            || (!value.contains(|c: char| c.is_ascii_digit())
                && names::words(value).iter().any(|word| lists(PLACEHOLDERS, word)))
    };
    is_reference(value)
        || lists(KEYWORDS, value)
        || is_version
        || is_pointer
        || (!is_random(value) && (is_path || is_placeholder()))
}

/// Letters, digits and cases follow each other as in no word or name.
pub fn is_random(value: &str) -> bool {
    let class = |c: &u8| (c.is_ascii_digit(), c.is_ascii_uppercase());
    let runs = || value.as_bytes().split(|c| !c.is_ascii_alphanumeric());
    let pairs = runs().flat_map(|run| run.windows(2));
    let opens_word = |pair: &[u8]| pair[0].is_ascii_uppercase() && pair[1].is_ascii_lowercase();
    let turns =
        pairs.filter(|pair| class(&pair[0]) != class(&pair[1]) && !opens_word(pair)).count();
    let is_long_mix = |run: &[u8]| {
        let digits = run.iter().filter(|c| c.is_ascii_digit()).count();
        run.len() >= 16 && (4..run.len()).contains(&digits)
    };
    !value.contains(' ') && ((turns >= 3 && turns * 4 >= value.len()) || runs().any(is_long_mix))
}

/// Long and random, in the alphabet of hex or base 64.
pub fn is_drawn_key(value: &str) -> bool {
    let is_encoded = |c: char| c.is_ascii_alphanumeric() || "+/-_".contains(c);
    value.len() >= 16 && value.trim_end_matches('=').chars().all(is_encoded) && is_random(value)
}

/// `SecretStr`, `PlainText` and the like.
pub fn is_type(word: &str) -> bool {
    let types = "str string text bytes data type field hash value input credential credentials \
        buffer array option scalar";
    names::words(word).last().is_some_and(|last| lists(types, last))
}

/// Code that fetches a value, even on a line that could be a setting.
pub fn is_lookup(code: &str) -> bool {
    let sources = "os env process import settings config cfg conf self this secrets var vars local \
        args ctx context params options opts data req request form user values";
    let (first, last) =
        (leading(code, char::is_alphanumeric), code.rsplit('.').next().unwrap_or(""));
    let is_member = code.contains('.')
        && (lists(sources, first)
            || is_capitals(last)
            || (names::is_variable(last) && first != "my"));
    is_member || code.ends_with(['(', '[', ')', ']'])
}

/// Only letters, and what joins words.
pub fn is_words(value: &str) -> bool {
    value.chars().all(|c| c.is_alphabetic() || "_-.:/>".contains(c)) && !is_random(value)
}

/// `LIKE_THIS`.
pub fn is_capitals(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
        && name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
}

/// `DB_PASSWORD`, which names a value.
pub fn is_constant(value: &str) -> bool {
    is_capitals(value) && value.contains('_') && !is_random(value)
}

/// A message or a label, where a passphrase would be any words.
pub fn is_sentence(value: &str) -> bool {
    let is_telling = |word: &str| lists(SENTENCE_WORDS, word) || names::is_variable(word);
    let spaces = value.matches(' ').count();
    (spaces > 1 || (spaces == 1 && !value.starts_with(|c: char| c.is_ascii_lowercase())))
        && (value.split(' ').any(is_telling) || !value.is_ascii())
}

/// An expression: a call, an index, a path of names, a generic type or a list.
pub fn is_code(value: &str) -> bool {
    let value = value.trim_start_matches(['&', '*', '!', '@', ':', '?']);
    let path = leading(value, |c| c.is_ascii_alphanumeric() || "_.:?->$".contains(c));
    let after = value[path.len()..].trim_start_matches('!');
    let is_name = |name: &str| {
        name.starts_with(|c: char| !c.is_ascii_digit())
            && name.bytes().filter(u8::is_ascii_digit).count() <= 3
            && !is_random(name)
    };
    let mut names = path.split(['.', ':', '?', '-', '>']).filter(|name| !name.is_empty());
    let has_members = ["::", "->", "."].iter().any(|joint| path.contains(joint));
    let is_call =
        after.starts_with('(') && path.rsplit_once('.').is_some_and(|(_, method)| is_words(method));
    is_call
        || names.all(is_name)
            && (after.starts_with(['(', '[', '<', '{']) || (after.is_empty() && has_members))
}
