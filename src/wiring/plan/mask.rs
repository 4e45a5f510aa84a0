//! A config file's text without its comments and other people's values, which may be secrets.

use std::collections::BTreeSet;

use crate::edit::{self, Format};

/// Lines keep their numbers.
pub fn mask(format: Format, text: &str, ours: &BTreeSet<String>) -> String {
    match format {
        Format::Yaml => mask_yaml(text, ours),
        _ => mask_quoted(text, ours),
    }
}

fn is_ours(text: &str, ours: &BTreeSet<String>) -> bool {
    ours.contains(text) || ours.contains(&edit::digest(text))
}

/// YAML's values need no quotes, so all of a line goes but its indentation, dashes and a short key.
/// The further lines of a value go whole, however much they look like keys.
fn mask_yaml(text: &str, ours: &BTreeSet<String>) -> String {
    let mut masked = String::new();
    // The column of the last key or dash, and whether its value has begun.
    let (mut column, mut in_value) = (0, false);
    for line in text.split_inclusive('\n') {
        let content = line.trim_end();
        let mut value = content.trim_start();
        let continues = in_value && (value.is_empty() || content.len() - value.len() > column);
        in_value = continues;
        while !continues && let Some(rest) = after_dash_or_key(value) {
            let is_dash = value.starts_with('-');
            column = content.len() - value.len();
            value = rest.trim_start();
            if !is_dash {
                break;
            }
        }
        let is_comment = value.starts_with('#');
        // A key in quotes is masked like a value, but what it holds are members.
        in_value |=
            !(value.is_empty() || is_comment || value.ends_with("\":") || value.ends_with("':"));
        let unquoted = serde_json::from_str(value).unwrap_or_else(|_| value.to_owned());
        if ["", "{}", "[]", "null", "true", "false"].contains(&value) || is_ours(&unquoted, ours) {
            masked += line;
        } else {
            masked += &content[..content.len() - value.len()];
            masked += if is_comment { "#…" } else { "…" };
            masked += &line[content.len()..];
        }
    }
    masked
}

fn after_dash_or_key(text: &str) -> Option<&str> {
    const LONGEST_KEY: usize = 32;
    let is_key = |key: &str| {
        key.len() <= LONGEST_KEY && key.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c))
    };
    let after_key = || text.split_once(':').filter(|(key, _)| is_key(key)).map(|(_, rest)| rest);
    let rest = text.strip_prefix('-').or_else(after_key)?;
    if rest.is_empty() || rest.starts_with(' ') { Some(rest) } else { None }
}

/// One scan serves JSON and TOML.
fn mask_quoted(text: &str, ours: &BTreeSet<String>) -> String {
    const SPANS: [(&str, &str); 7] = [
        ("\"\"\"", "\"\"\""),
        ("'''", "'''"),
        ("\"", "\""),
        ("'", "'"),
        ("/*", "*/"),
        ("//", "\n"),
        ("#", "\n"),
    ];
    let mut masked = String::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let span = SPANS.iter().find(|(open, _)| rest.starts_with(open));
        let (open, body, close) = match span {
            Some((open, close)) => {
                let inner = &rest[open.len()..];
                let (body, after) = inner.split_at(length_before(inner, close));
                (*open, body, after.get(..close.len()).unwrap_or_default())
            }
            None if first.is_alphanumeric() => {
                ("", rest.split(|c: char| !c.is_alphanumeric()).next().unwrap_or(rest), "")
            }
            None => (&rest[..first.len_utf8()], "", ""),
        };
        rest = &rest[open.len() + body.len() + close.len()..];
        let is_key = matches!(open, "\"" | "'")
            && rest.trim_start_matches([' ', '\t']).starts_with([':', '=', '.']);
        let is_plain = open.is_empty() && (body.len() < 6 || !first.is_ascii_digit());
        masked.push_str(open);
        if body.is_empty() || is_key || is_plain || is_ours(body, ours) {
            masked.push_str(body);
        } else {
            masked.push('…');
            masked.extend(body.matches('\n'));
        }
        masked.push_str(close);
    }
    masked
}

fn length_before(text: &str, close: &str) -> usize {
    let escaped = |at: usize| {
        close.starts_with('"')
            && text[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1
    };
    text.match_indices(close).map(|(at, _)| at).find(|&at| !escaped(at)).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn yaml_shows_keys_and_our_values_but_no_line_of_another_value() {
        let cases = [
            ("a: |\n  secret: x\n\n  - secret:\nb: mcp\n", "a: …\n  …\n\n  …\nb: mcp\n"),
            ("- a: 'x\n    secret: y'\n  b: {}\n", "- a: …\n    …\n  b: {}\n"),
            ("- >\r\n  secret: x\r\n-\r\n  b:\r\n", "- …\r\n  …\r\n-\r\n  b:\r\n"),
            ("a:\n  \"x\n  secret: y\"\nb:\n", "a:\n  …\n  …\nb:\n"),
            ("a: # x\n  # y\n  b:\n  - mcp\n", "a: #…\n  #…\n  b:\n  - mcp\n"),
            ("a: 1\n\"b\":\n  c: mcp\n", "a: …\n…\n  c: mcp\n"),
        ];
        for (text, shown) in cases {
            assert_eq!(mask(Format::Yaml, text, &BTreeSet::from(["mcp".into()])), shown);
        }
    }
}
