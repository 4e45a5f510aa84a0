//! `addons.toml` is meant for a repository, and its values are copied into many files. So it may refer
//! to a secret, and never hold one.

use crate::base::problem::Problem;
use crate::base::redact;
use crate::package::phrase::{Phrase, is_variable_name};
use crate::package::table::Table;

/// Whether a variable or a header has a secret written out. Without a name, whether the text has.
pub fn holds_secret(name: &str, value: &str) -> bool {
    // A default is written out like any other text.
    let phrase = Phrase(value.into());
    if phrase.variables().count() > phrase.required().count() {
        return holds_secret(name, &String::from_iter(phrase.literals()));
    }
    let is_literal = phrase.variables().next().is_none();
    let by_name = redact::is_secret(name, value)
        || name.eq_ignore_ascii_case("cookie")
        || (name.eq_ignore_ascii_case("key") && uuid::Uuid::try_parse(value).is_ok());
    (is_literal && by_name) || redact::text(value) != value || has_key_in_path(value)
}

/// Some hosted servers give each user an address that is their key.
fn has_key_in_path(value: &str) -> bool {
    let is_random = |part: &str| {
        let kinds = [char::is_ascii_digit, char::is_ascii_lowercase, char::is_ascii_uppercase];
        part.len() >= 32 && kinds.iter().all(|is_of| part.chars().filter(is_of).count() >= 3)
    };
    let path = value.strip_prefix("https://").unwrap_or_default();
    path.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random)
}

/// A name for the variable that could hold a server's header or option, or its one token.
pub fn variable_for(server: &str, header: &str) -> String {
    let what = match header.to_lowercase().as_str() {
        "" | "authorization" => "token".to_owned(),
        other => other.trim_start_matches("x-").to_owned(),
    };
    let name = format!("{server}_{what}")
        .to_uppercase()
        .replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if name.starts_with(|c: char| c.is_ascii_digit()) { format!("_{name}") } else { name }
}

pub fn refuse_in_pair(
    table: &Table,
    key: &str,
    name: &str,
    variable: &str,
    value: &str,
) -> Result<(), Problem> {
    if table.found.is_none() && holds_secret(name, value) {
        Err(refusal(table, key, name, variable))
    } else {
        Ok(())
    }
}

/// The value in a word of a command line, with the name of the option that it belongs to, if any.
pub fn option_and_value<'a>(before: &'a [String], word: &'a str) -> (&'a str, &'a str) {
    let option = before.last().and_then(|word| word.strip_prefix('-')).unwrap_or_default();
    let option = option.trim_start_matches('-');
    match word.split_once('=') {
        Some((name, value)) if name.starts_with('-') || is_variable_name(name) => {
            (name.trim_start_matches('-'), value)
        }
        _ if word.starts_with('-') || option.contains('=') || option.starts_with("no-") => {
            ("", word)
        }
        _ => (option, word),
    }
}

pub fn refuse_in_words(
    table: &Table,
    key: &str,
    addon: &str,
    words: &[String],
) -> Result<(), Problem> {
    // What an agent holds already is not refused, but kept out of the others' files.
    if table.found.is_some() {
        return Ok(());
    }
    let mut pairs = words.iter().enumerate().map(|(at, word)| option_and_value(&words[..at], word));
    // Some programs take a password in a way of their own, as in `curl -u NAME:PASSWORD`.
    let line =
        Vec::from_iter(words.iter().filter(|word| !word.starts_with("--")).cloned()).join(" ");
    if pairs.any(|(option, value)| holds_secret(option, value)) || redact::text(&line) != line {
        return Err(refusal(table, key, key, &variable_for(addon, "")));
    }
    Ok(())
}

fn refusal(table: &Table, key: &str, name: &str, variable: &str) -> Problem {
    let hint = format!(
        "write `${{{variable}}}` in its place, in single quotes on a command line, and set that variable"
    );
    table.fault(key, &format!("`{name}` holds what looks like a secret"), &hint)
}
