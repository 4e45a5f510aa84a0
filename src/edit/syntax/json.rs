//! Writing JSON in the style of the file around it.

use serde_json::Value;

use super::brackets::Brackets;
use super::json_scan;
use super::named::nest;
use super::node::{Form, Node, Shape};
use super::paths::PathSet;
use super::{Insertion, Site, Syntax};
use crate::edit::lines::{self, Splice};
use crate::edit::{Refusal, Result};

pub struct Json;

impl Syntax for Json {
    fn outline(&self, text: &str, scope: &PathSet) -> Result<Node> {
        json_scan::outline(text.as_bytes(), scope)
    }

    fn scalar(&self, raw: &[u8]) -> Value {
        serde_json::from_slice(raw).unwrap_or_else(|_| Value::String(lines::string(raw)))
    }

    fn render(&self, Site { text, chain }: Site, value: &Value) -> Result<String> {
        let Some((old, parents)) = chain.split_last() else { return Err(Refusal::unsafe_edit()) };
        let style = JsonStyle::of(text, parents);
        let on_one_line = !lines::slice(text, old.span.clone()).contains(&b'\n');
        let flat = !style.multiline || (on_one_line && !old.children.is_empty());
        let indent = lines::indent(text, old.span.start);
        Ok(style.value(value, if flat { None } else { Some(&indent) }))
    }

    fn insert(&self, site: Site, keys: &[String], value: &Value) -> Result<Insertion> {
        let Site { text, chain } = site;
        let Some(container) = chain.last() else { return Err(Refusal::unsafe_edit()) };
        let style = JsonStyle::of(text, chain);
        if container.form == Form::Implied {
            let (root, end) = (style.value(&nest(keys, value), Some("")), style.line_end);
            // A last line that had no end is matched by a root that has none.
            let ended = lines::missing_end(text).is_empty();
            let root = if ended { root + end } else { lines::missing_end(text).to_owned() + &root };
            return Ok(vec![Splice::insert(text.len(), root)].into());
        }
        let member = |indent: Option<&str>| match keys.split_first() {
            Some((key, rest)) => style.member(key, &nest(rest, value), indent),
            None => style.value(value, indent),
        };
        let brackets = Brackets::of(text, container);
        if let Some(last) = brackets.last() {
            let indent = if style.multiline { Some(lines::indent(text, last.start)) } else { None };
            return Ok(brackets.append(&member(indent.as_deref()), style.space).into());
        }
        let blank = brackets.tail_text();
        let splice = if style.multiline || blank.contains('\n') {
            let indent = lines::indent(text, container.span.start) + &style.step;
            brackets.open_up(&(member(Some(&indent)) + style.last_comma), &style.step)
        } else {
            Splice::insert(brackets.tail().start, member(None))
        };
        Ok(Insertion::opening(vec![splice], blank))
    }

    fn remove(&self, Site { text, chain }: Site) -> Result<Vec<Splice>> {
        Ok(match chain {
            [.., parent, node] => Brackets::of(text, parent).remove(&node.span),
            [Node { span, .. }] => vec![Splice::delete(match lines::after(text, span.end) {
                [b'\n', ..] | [b'\r', b'\n', ..] => span.start..lines::next_line(text, span.end),
                _ => lines::without_end(lines::before(text, span.start)).len()..span.end,
            })],
            [] => Vec::new(),
        })
    }

    fn restore_blank(&self, text: &[u8], node: &Node, blank: &str) -> Option<Splice> {
        Brackets::of(text, node).restore_tail(blank)
    }
}

struct JsonStyle {
    multiline: bool,
    line_end: &'static str,
    step: String,
    colon: &'static str,
    /// What follows a comma within a line.
    space: &'static str,
    last_comma: &'static str,
}

impl JsonStyle {
    /// Each container, from the root inwards, overrides what it has an example of.
    fn of(text: &[u8], chain: &[&Node]) -> JsonStyle {
        let mut style = JsonStyle {
            multiline: true,
            line_end: lines::line_end(text),
            step: "  ".to_owned(),
            colon: ": ",
            space: " ",
            last_comma: "",
        };
        for node in chain.iter().filter(|node| !node.children.is_empty()) {
            let brackets = Brackets::of(text, node);
            let Some(last) = brackets.last() else { continue };
            let own_line = lines::begins_line(text, last.start);
            style.multiline = own_line || lines::slice(text, last.value.clone()).contains(&b'\n');
            style.last_comma = if brackets.has_trailing_comma() { "," } else { "" };
            if own_line {
                let outer = lines::indent(text, node.span.start);
                if let Some(step) = lines::indent(text, last.start).strip_prefix(&outer) {
                    step.clone_into(&mut style.step);
                }
            }
            if node.shape == Shape::Object {
                (style.colon, style.space) = match lines::before(text, last.value.start) {
                    [.., b' ', b':', b' '] => (" : ", " "),
                    [.., b':'] => (":", ""),
                    _ => (": ", " "),
                };
            }
        }
        style
    }

    /// `indent` is that of the line where the value begins; without one it stays on that line.
    fn value(&self, value: &Value, indent: Option<&str>) -> String {
        let inner = indent.map(|indent| format!("{indent}{}", self.step));
        let inner = inner.as_deref();
        let (open, close, members): (_, _, Vec<_>) = match value {
            Value::Array(list) => ('[', ']', list.iter().map(|v| self.value(v, inner)).collect()),
            Value::Object(map) => {
                ('{', '}', map.iter().map(|(key, v)| self.member(key, v, inner)).collect())
            }
            scalar => return scalar.to_string(),
        };
        match indent.zip(inner) {
            Some((indent, inner)) if !members.is_empty() => {
                let (end, comma) = (self.line_end, self.last_comma);
                let body = members.join(&format!(",{end}{inner}"));
                format!("{open}{end}{inner}{body}{comma}{end}{indent}{close}")
            }
            _ => format!("{open}{}{close}", members.join(&format!(",{}", self.space))),
        }
    }

    fn member(&self, key: &str, value: &Value, indent: Option<&str>) -> String {
        format!("{}{}{}", Value::from(key), self.colon, self.value(value, indent))
    }
}
