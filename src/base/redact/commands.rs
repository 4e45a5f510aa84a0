//! Passwords that a well-known command takes under a name that does not say so.

use super::literal::Literal;
use super::values::{is_harmless, is_reference};
use super::{Span, leading, lists, lookahead};

/// How an option takes its secret.
#[derive(Clone, Copy, PartialEq)]
enum Argument {
    /// `-psecret`; after a space comes something else.
    Joined,
    Next,
    /// `user:secret`, with this character between the two.
    AfterUser(char),
}

use Argument::{AfterUser, Joined, Next};

/// Words that start such a command, and its options.
const COMMANDS: &[(&[&str], &[&str], Argument)] = &[
    (&["mysql", "mysqldump", "mysqladmin", "mysqlcheck", "mysqlimport"], &["-p"], Joined),
    (&["mysqlsh", "mariadb", "mariadb-dump", "mariadb-admin"], &["-p"], Joined),
    (&["7z", "7za", "rar", "unrar"], &["-p"], Joined),
    (&["ConvertTo-SecureString"], &[""], Joined),
    (
        &["secret", "create-secret", "put-secret-value"],
        &["--body", "--value", "--secret-string"],
        Next,
    ),
    (&["smbclient", "rpcclient"], &["-U"], AfterUser('%')),
    (&["curl"], &["-b", "--cookie"], AfterUser('=')),
    (&["sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore"], &["-p"], Next),
    (&["redis-cli", "valkey-cli"], &["-a", "--pass"], Next),
    (&["sqlcmd", "bcp", "zip", "unzip", "mosquitto_pub", "mosquitto_sub"], &["-P"], Next),
    (&["ldapsearch", "ldapadd", "ldapmodify"], &["-w"], Next),
    (&["curl"], &["-u", "--user", "--proxy-user"], AfterUser(':')),
    (&["http", "https"], &["-a", "--auth"], AfterUser(':')),
    (&["openssl"], &["-pass", "-passin", "-passout"], AfterUser(':')),
    (&["identified"], &["BY", "by"], Next),
];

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
        for &(names, options, argument) in COMMANDS {
            if names.iter().any(|name| name.eq_ignore_ascii_case(word))
                && let Some(span) = secret(text, start, options, argument)
            {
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
    if reads_secret && !is_harmless(value.text) { Some(value.span(text)) } else { None }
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
        Joined => rest,
        _ if option.len() == 2 && option.starts_with('-') => spaced.unwrap_or(rest),
        _ => spaced?,
    });
    if let AfterUser(separator) = argument {
        let (user, password) = value.text.split_once(separator)?;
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
    if is_secret { Some(value.span(text)) } else { None }
}
