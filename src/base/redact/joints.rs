//! What joins a name to its value, in the many syntaxes that people paste.

use super::literal::{Literal, opening_quote};
use super::values::{is_code, is_random};
use super::{leading, lists, lookahead};

#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    /// `NAME=value`, as in a shell, a query or a connection string.
    Tight,
    /// `name = value` or `name: value`, which may be code or prose as well.
    Spaced,
    /// `name:value`, which is more often a label.
    Colon,
    /// `<name>value</name>`.
    Element,
    /// `set("name", "value")`, `name("value")` or `name == "value"`: only a string counts.
    Argument,
    /// `--name value` and `name value`.
    Space,
}

/// The joint at the start of `rest`, and the text from the value on. `before` precedes the name.
pub fn after_name<'a>(before: &str, rest: &'a str) -> Option<(Joint, &'a str)> {
    let quote = opening_quote(rest);
    let is_quoted = !quote.is_empty() && before.ends_with(['"', '\'', '`', ';']);
    let rest = if is_quoted { &rest[quote.len()..] } else { rest };
    if let Some(value) = value_field(rest) {
        return Some(value);
    }
    if let Some(value) = element(before, rest) {
        return Some((Joint::Element, value));
    }
    if before.ends_with("- ")
        && rest.starts_with(['\r', '\n'])
        && rest.trim_start().starts_with("- ")
    {
        return Some((Joint::Space, set_apart(rest)?));
    }
    let endings = [" [None]", "]", "**", "[]", " string"];
    let rest = endings.iter().find_map(|ending| rest.strip_prefix(ending)).unwrap_or(rest);
    if let Some(value) = rest.strip_prefix(if is_quoted { ',' } else { '(' }) {
        return Some((Joint::Argument, spaces(value)));
    }
    let spaced = spaces(rest);
    let follows_space = spaced.len() < rest.len();

    let (joint, value) = match operator(spaced, follows_space) {
        None if follows_space => (Joint::Space, after_link(spaced).unwrap_or(spaced)),
        found => found?,
    };
    Some((joint, if joint == Joint::Spaced { set_apart(value).unwrap_or(value) } else { value }))
}

/// `is value` and `for staging is value` in prose, and the next cell of a table.
fn after_link(text: &str) -> Option<&str> {
    let after_purpose = text.strip_prefix("for ").and_then(|rest| {
        rest[leading(lookahead(rest), char::is_alphanumeric).len()..].strip_prefix(' ')
    });
    after_purpose.unwrap_or(text).strip_prefix("is ").or(text.strip_prefix("| ").map(spaces))
}

/// A value on the next line or in a list. Anything may stand there, so only a random one counts.
fn set_apart(text: &str) -> Option<&str> {
    let gap = leading(lookahead(text), |c| c.is_whitespace() || c == '[');
    let rest = &text[gap.len()..];
    let rest = rest.strip_prefix("- ").unwrap_or(rest);
    let value = Literal::at(rest);
    let is_name = value.after.trim_start_matches(value.quote).starts_with([':', '='])
        || value.text.trim_end_matches('=').contains([':', '=']);
    let is_apart =
        gap.contains("\n ") || gap.contains("\n\t") || (gap.contains('[') && value.is_quoted());
    let is_drawn = is_random(value.text) && !is_code(value.text);
    if is_apart && !is_name && is_drawn { Some(rest) } else { None }
}

fn operator(text: &str, follows_space: bool) -> Option<(Joint, &str)> {
    let strip = |operators: &[&str]| operators.iter().find_map(|start| text.strip_prefix(start));
    if text.starts_with("::") {
        return None;
    }
    if let Some(value) = strip(&["===", "!==", "==", "!=", "||", "??"]) {
        return Some((Joint::Argument, spaces(value)));
    }
    if let Some(value) = strip(&["=>", ":=", "?=", ":**", "："]) {
        return Some((Joint::Spaced, spaces(value)));
    }
    if let Some(value) = strip(&["=", "%3D", "%3d"]) {
        let is_spaced = follows_space || value.starts_with(' ');
        return Some((if is_spaced { Joint::Spaced } else { Joint::Tight }, spaces(value)));
    }
    let rest = text.strip_prefix(':')?;
    let value = spaces(rest);
    if value.len() == rest.len()
        && opening_quote(value).is_empty()
        && !value.starts_with(['\r', '\n'])
    {
        return Some((Joint::Colon, value));
    }
    let value = after_anchor(value).unwrap_or(value);
    Some((Joint::Spaced, after_type(value).or_else(|| block_scalar(value)).unwrap_or(value)))
}

/// YAML's `name: &anchor value` and `name: !!str value`.
fn after_anchor(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('&').or(text.strip_prefix("!!"))?;
    let word = leading(lookahead(rest), |c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let is_type = lists("mut dyn impl str", word) && text.starts_with('&');
    if is_type { None } else { rest[word.len()..].strip_prefix(' ') }
}

/// `name: Type = value`.
fn after_type(text: &str) -> Option<&str> {
    let name = leading(lookahead(text), |c| c.is_ascii_alphanumeric() || "&'<>[]?|_ ".contains(c));
    if name.ends_with(' ') { text[name.len()..].strip_prefix("= ").map(spaces) } else { None }
}

/// YAML's `name: |`, with the value on the next line.
fn block_scalar(text: &str) -> Option<&str> {
    let rest = text.strip_prefix(['|', '>'])?.trim_start_matches(['-', '+', '\r']);
    Some(spaces(rest.strip_prefix('\n')?))
}

/// The name is itself a value, and `value` follows: Kubernetes' `env`, .NET's `<add>`, plists, and
/// a variable's `default`.
fn value_field(text: &str) -> Option<(Joint, &str)> {
    if let Some(rest) = text.strip_prefix("</key>") {
        return Some((Joint::Element, rest.trim_start().strip_prefix("<string>")?));
    }
    let gap = leading(lookahead(text), |c| c.is_whitespace() || ",\"'\\{".contains(c));
    let field = leading(lookahead(&text[gap.len()..]), |c| c.is_ascii_alphabetic());
    if gap.is_empty() || !lists("value ParameterValue default", field) {
        return None;
    }
    let rest = &text[gap.len() + field.len()..];
    operator(spaces(&rest[opening_quote(rest).len()..]), true)
}

/// `<name>`, `<ns:name type="x">` and `<entry key="name">`.
fn element<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    let is_tag = before.ends_with(['<', ':']) || before.ends_with("=\"");
    let attributes = leading(lookahead(rest), |c| !"<>\n".contains(c));
    let inside = rest[attributes.len()..].strip_prefix('>')?;
    let is_closed =
        lookahead(inside).split_once('<').is_some_and(|(_, tag)| tag.starts_with(['/', '!']));
    if !is_tag || !is_closed || !(attributes.is_empty() || attributes.contains('=')) {
        return None;
    }
    let value = inside.trim_start();
    Some(value.strip_prefix("<![CDATA[").unwrap_or(value))
}

fn spaces(text: &str) -> &str {
    text.trim_start_matches([' ', '\t'])
}
