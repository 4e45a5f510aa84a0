//! What a name says about its value.

use super::lists;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Secrecy {
    /// Any literal is a secret, even a plain word.
    Password,
    /// A literal is a secret unless it is short or reads as words.
    Token,
    /// The name has other uses, so only a random value is a secret.
    Doubtful,
    /// The value may start with a scheme, such as `Bearer`.
    Authorization,
    Cookie,
}

/// Every secret's name holds one of these, which spares most words a closer look.
const HINTS: &[&str] = &[
    "pass", "pw", "secret", "token", "key", "auth", "cred", "cookie", "sig", "salt", "bearer",
    "_pat", "psk",
];
/// Last words that leave the meaning as it is: `SECRET_KEY_BASE`, `DB_PASSWORD_PROD`.
const QUALIFIERS: &str = "base b hex data value string str plain raw old new prod production \
    dev staging test live local ci admin root primary secondary v";
const PASSWORDS: &str = "password passwd passphrase secret secretkey requirepass masterauth \
    storepass keypass sshpass dbpass";
const TOKENS: &str = "token apikey accesskey privatekey accountkey signingkey encryptionkey \
    masterkey licensekey subscriptionkey appkey authkey sharedkey clientkey";
const DOUBTFUL: &str = "key keys auth credential credentials creds sig signature salt bearer pat \
    secrets tokens passwords";
/// What makes a key or a token no secret.
const OPEN: &str = "public pub publishable primary foreign sort partition cache idempotency topic \
    object row gpg host page next continuation pagination";
/// What makes `pass` no password.
const ROUNDS: &str =
    "first second last single multi one two render compiler lint tests test must should";
/// What makes a name the label of a form, or the name of a secret that is kept elsewhere.
const LABELS: &str = "forgot forgotten reset change show hide enter invalid wrong existing pull";
/// Last words of a name that tells something about a secret.
const FACTS: &str = "id ids uid uuid guid name ref arn hash digest sha checksum fingerprint version \
    address addr contract mint account file path url uri type index count test";

pub fn secrecy(name: &str) -> Option<Secrecy> {
    let holds = |hint: &[u8]| {
        name.as_bytes().windows(hint.len()).any(|part| part.eq_ignore_ascii_case(hint))
    };
    if !HINTS.iter().map(|hint| hint.as_bytes()).any(holds) {
        return None;
    }
    let mut words = words(name);
    while words.len() > 1 && words.last().is_some_and(|word| lists(QUALIFIERS, word)) {
        words.pop();
    }
    let joined = words.concat();
    let (last, earlier) = words.split_last()?;
    let follows = |list| earlier.last().is_some_and(|word| lists(list, word));
    let ends_in = |endings: &str| endings.split(' ').any(|ending| joined.ends_with(ending));
    if last == "authorization" {
        Some(Secrecy::Authorization)
    } else if lists("cookie setcookie", &joined) {
        Some(Secrecy::Cookie)
    } else if ends_in(PASSWORDS) || lists("pwd psk", last) {
        Some(if follows(LABELS) { Secrecy::Doubtful } else { Secrecy::Password })
    } else if lists("pass pw passcode", last) && !follows(ROUNDS) {
        Some(if earlier.is_empty() { Secrecy::Token } else { Secrecy::Password })
    } else if follows(OPEN) {
        None
    } else if ends_in(TOKENS) {
        Some(Secrecy::Token)
    } else {
        // `TOKEN_GITHUB` and `API_KEY_OPENAI` say last what the secret is for.
        let names_one = earlier.iter().any(|word| lists("password passwd secret token", word))
            || earlier.concat().contains("apikey");
        let is_file = name.contains('.');
        let may_be_one = lists(DOUBTFUL, last) || (names_one && !is_file && !lists(FACTS, last));
        if may_be_one { Some(Secrecy::Doubtful) } else { None }
    }
}

/// Whether this reads as a variable that holds a secret: `api_key`, `newPassword`, `token2`.
pub fn is_variable(text: &str) -> bool {
    let text = text.strip_suffix(|c: char| c.is_ascii_digit()).unwrap_or(text);
    let is_secret_word = |word: &String| {
        lists("password passwd pwd pw pass passphrase secret token key apikey auth", word)
    };
    text.chars().all(|c| c.is_ascii_alphabetic() || c == '_')
        && words(text).iter().any(is_secret_word)
}

/// `MySecretPassword` and `super_secret` are what people type, not what they call a variable.
pub fn is_typed_password(text: &str) -> bool {
    words(text).first().is_some_and(|first| lists("my super top very", first))
}

/// In lower case, without digits.
pub fn words(name: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        if c.is_ascii_alphabetic() {
            let goes_on =
                previous.is_ascii_alphabetic() && !(previous.is_lowercase() && c.is_uppercase());
            match words.last_mut() {
                Some(word) if goes_on => word.push(c.to_ascii_lowercase()),
                _ => words.push(c.to_ascii_lowercase().into()),
            }
        }
        previous = c;
    }
    words
}
