//! Passwords that a well-known command takes under a name that does not say so.

use std::sync::LazyLock;

use super::literal::Literal;
use super::values::{is_harmless, is_reference};
use super::{Span, leading, lists, lookahead};

/// How an option takes its secret.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    /// `-psecret`; after a space comes something else.
    Joined,
    Next,
    /// `user:secret`, with this sign between the two.
    AfterUser(char),
}

/// Words that start such a command, and its options.
type Command = (&'static str, &'static [&'static str], Argument);

const OPTIONS: &[Command] = &[
    ("mysql mysqldump mysqladmin mysqlcheck mysqlimport mysqlsh", &["-p"], Argument::Joined),
    ("mariadb mariadb-dump mariadb-admin 7z 7za rar unrar", &["-p"], Argument::Joined),
    ("ConvertTo-SecureString", &[""], Argument::Joined),
    (
        "secret create-secret put-secret-value",
        &["--body", "--value", "--secret-string"],
        Argument::Next,
    ),
    ("smbclient rpcclient", &["-U"], Argument::AfterUser('%')),
    ("curl", &["-b", "--cookie"], Argument::AfterUser('=')),
    ("sshpass login mongo mongosh mongodump mongorestore", &["-p"], Argument::Next),
    ("redis-cli valkey-cli", &["-a", "--pass"], Argument::Next),
    ("sqlcmd bcp zip unzip mosquitto_pub mosquitto_sub", &["-P"], Argument::Next),
    ("ldapsearch ldapadd ldapmodify", &["-w"], Argument::Next),
    ("curl", &["-u", "--user", "--proxy-user"], Argument::AfterUser(':')),
    ("http https", &["-a", "--auth"], Argument::AfterUser(':')),
    ("openssl", &["-pass", "-passin", "-passout"], Argument::AfterUser(':')),
    ("identified", &["BY", "by"], Argument::Next),
];

/// With a row for each word, since every word of a text is looked up.
static BY_WORD: LazyLock<Vec<Command>> = LazyLock::new(|| {
    let rows = |&(words, options, argument): &Command| {
        words.split(' ').map(move |word| (word, options, argument))
    };
    OPTIONS.iter().flat_map(rows).collect()
});

pub fn find(text: &str) -> Vec<Span> {
    let (mut spans, mut from) = (Vec::new(), 0);
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
    while let Some(gap) = text[from..].find(is_in_word) {
        let word = leading(&text[from + gap..], is_in_word);
        from += gap + word.len();
        let start = from + if text[from..].starts_with(".exe ") { ".exe".len() } else { 0 };
        if !text[start..].starts_with(' ') {
            continue;
        }
        for &(_, options, argument) in BY_WORD.iter().filter(|it| it.0.eq_ignore_ascii_case(word)) {
            if let Some(span) = secret(text, start, options, argument) {
                from = from.max(span.end);
                spans.push(span);
            }
        }
        if word == "echo" {
            spans.extend(piped(text, start + 1));
        }
    }
    spans
}

/// `echo secret | docker login --password-stdin`.
fn piped(text: &str, from: usize) -> Option<Span> {
    let rest = &text[from..];
    let value = Literal::at(rest.strip_prefix("-n ").unwrap_or(rest));
    let line = leading(lookahead(value.after), |c| c != '\n');
    let reader = line.trim_start_matches(['"', '\'', ' ']).strip_prefix("| ")?;
    let reads_secret = reader.split(' ').any(|word| lists("--password-stdin --with-token", word));
    (reads_secret && !is_harmless(value.text)).then(|| value.span(text))
}

fn secret(text: &str, from: usize, options: &[&str], argument: Argument) -> Option<Span> {
    let line = lookahead(&text[from..]);
    for (at, c) in line.char_indices() {
        if "|;`".contains(c)
            || line[at..].starts_with("&&")
            || (c == '\n' && !line[..at].trim_end().ends_with('\\'))
        {
            break;
        }
        let rest = &text[from + at + c.len_utf8()..];
        if c == ' '
            && let Some(option) = options.iter().find(|option| rest.starts_with(**option))
            && let Some(span) = value(text, option, &rest[option.len()..], argument)
        {
            return Some(span);
        }
    }
    None
}

fn value(text: &str, option: &str, rest: &str, argument: Argument) -> Option<Span> {
    let spaced = rest.strip_prefix([' ', '=']);
    let value = Literal::at(match argument {
        Argument::Joined => rest,
        _ if option.len() == 2 && option.starts_with('-') => spaced.unwrap_or(rest),
        _ => spaced?,
    });
    if let Argument::AfterUser(sign) = argument {
        let (user, password) = value.text.split_once(sign)?;
        if is_reference(password) || lists("env file fd", user) || password.starts_with("//") {
            return None;
        }
        let span = value.span(text);
        return Some(span.start + user.len() + 1..span.end);
    }
    // In prose, things are identified by words, and `-p 3306:3306` is a port.
    let is_prose = !option.starts_with('-') && !matches!(value.quote, "'" | "\"");
    let is_port = value.text.contains(':') && value.text.chars().all(|c| !c.is_alphabetic());
    let is_secret =
        !is_prose && !is_port && !is_harmless(value.text) && !value.text.starts_with('-');
    is_secret.then(|| value.span(text))
}
