//! Writing block-style YAML, indented like the file around it. What stands in brackets is read, and
//! may be replaced as a whole, but is never edited within.

use serde_json::Value;

use super::named::nest;
use super::node::{Form, Node, Shape};
use super::paths::PathSet;
use super::yaml_scan;
use super::{Insertion, Site, Syntax};
use crate::edit::lines::{self, Span, Splice};
use crate::edit::{Refusal, Result};

pub struct Yaml;

impl Syntax for Yaml {
    fn outline(&self, text: &str, _scope: &PathSet) -> Result<Node> {
        yaml_scan::outline(text)
    }

    fn obstacle(&self, text: &str) -> Option<Refusal> {
        yaml_scan::obstacle(text)
    }

    fn scalar(&self, raw: &[u8]) -> Value {
        yaml_scan::scalar(&lines::string(raw))
    }

    fn render(&self, Site { text, chain }: Site, value: &Value) -> Result<String> {
        let [.., parent, node] = chain else { return Err(Refusal::unsafe_edit()) };
        require_block(text, parent)?;
        Ok(YamlStyle::of(text, chain).after(parent.shape, column(text, parent, node), value))
    }

    fn insert(&self, site: Site, keys: &[String], value: &Value) -> Result<Insertion> {
        let Site { text, chain } = site;
        let style = YamlStyle::of(text, chain);
        let new =
            if keys.is_empty() { Value::from_iter([value.clone()]) } else { nest(keys, value) };
        let Some((container, parents)) = chain.split_last() else {
            return Err(Refusal::unsafe_edit());
        };
        let below = match parents {
            [] => end_of_document(text),
            _ => lines::next_line(text, container.span.end),
        };
        if let Some(last) = container.children.last() {
            require_block(text, container)?;
            let block = style.block(column(text, container, last), &new);
            return Ok(vec![Splice::insert(below, block)].into());
        }
        // Its `{}`, `[]` or `null` gives way to the first member.
        let (blank, indent) = match parents.last() {
            Some(parent) => {
                require_block(text, parent)?;
                let indent = column(text, parent, container) + style.step_to(parent.shape, &new);
                (container.span.clone(), indent)
            }
            None if container.form == Form::Implied => (below..below, 0),
            None => (line_of_empty_root(text, container)?, 0),
        };
        if lines::slice(text, container.span.clone()).contains(&b'#') {
            return Err(yaml_scan::beyond(text, blank.start, "a comment inside an empty value"));
        }
        let was = lines::string(lines::slice(text, blank.clone()));
        let first = Splice::insert(below, style.block(indent, &new));
        Ok(Insertion::opening(vec![Splice::delete(blank), first], was))
    }

    fn remove(&self, Site { text, chain }: Site) -> Result<Vec<Splice>> {
        let [.., parent, node] = chain else { return Err(Refusal::unsafe_edit()) };
        require_block(text, parent)?;
        let whole = lines::whole(text, &node.span);
        let start = whole.start + column(text, parent, node);
        // After the dash of a list around it, which stays.
        let shares_line = !lines::is_blank(lines::slice(text, whole.start..start));
        let span = lines::skip_spaces_back(text, start)..node.span.end;
        Ok(vec![Splice::delete(if shares_line { span } else { whole })])
    }

    fn restore_blank(&self, text: &[u8], node: &Node, blank: &str) -> Option<Splice> {
        let at = match node.form {
            Form::Implied => end_of_document(text),
            Form::Vacant if node.span.is_empty() => node.span.start,
            _ => return None,
        };
        if blank.is_empty() { None } else { Some(Splice::insert(at, blank)) }
    }
}

fn require_block(text: &[u8], container: &Node) -> Result<()> {
    if container.form == Form::Block {
        return Ok(());
    }
    Err(yaml_scan::beyond(text, container.span.start, "brackets around the place of the change"))
}

/// Where a member's key or dash stands in its line.
fn column(text: &[u8], container: &Node, member: &Node) -> usize {
    let line = lines::line_start(text, member.span.start);
    if container.shape == Shape::List {
        return member.span.start.saturating_sub(line + 1);
    }
    let mut key = lines::skip_spaces(text, line);
    while matches!(lines::after(text, key), [b'-', b' ' | b'\t', ..]) {
        key = lines::skip_spaces(text, key + 1);
    }
    key - line
}

/// Before the `...` that may close it.
fn end_of_document(text: &[u8]) -> usize {
    let mut end = text.len();
    for (span, line) in lines::each(text) {
        match line {
            [b'.', b'.', b'.', next, ..] if next.is_ascii_whitespace() => end = end.min(span.start),
            _ if matches!(line.trim_ascii_start(), [] | [b'#', ..]) => {}
            _ => end = text.len(),
        }
    }
    end
}

/// It can be put back only if it is the whole of the last line.
fn line_of_empty_root(text: &[u8], root: &Node) -> Result<Span> {
    let line = lines::whole(text, &root.span);
    let is_alone =
        lines::slice(text, line.clone()).trim_ascii() == lines::slice(text, root.span.clone());
    if is_alone && line.end == end_of_document(text) {
        return Ok(line);
    }
    Err(yaml_scan::beyond(text, root.span.start, "more after an empty top level"))
}

struct YamlStyle {
    line_end: &'static str,
    /// How much further in than its key an object stands.
    object_step: usize,
    /// The same for a list. Many writers leave it at 0.
    list_step: usize,
}

impl YamlStyle {
    /// Goes by the example that is nearest to the chain's end.
    fn of(text: &[u8], chain: &[&Node]) -> YamlStyle {
        let step = |shape| chain.iter().rev().find_map(|node| step_in(text, node, shape));
        let object_step = step(Shape::Object).unwrap_or(2).max(1);
        let list_step = step(Shape::List).unwrap_or(object_step);
        YamlStyle { line_end: lines::line_end(text), object_step, list_step }
    }

    fn step_to(&self, parent: Shape, value: &Value) -> usize {
        if parent == Shape::Object && value.is_array() { self.list_step } else { self.object_step }
    }

    /// The lines of a container's members.
    fn block(&self, column: usize, container: &Value) -> String {
        let (indent, end) = (" ".repeat(column), self.line_end);
        let mut block = String::new();
        for (key, value) in container.as_object().into_iter().flatten() {
            let value = self.after(Shape::Object, column, value);
            block += &format!("{indent}{}:{value}{end}", string(key));
        }
        for value in container.as_array().into_iter().flatten() {
            block += &format!("{indent}-{}{end}", self.after(Shape::List, column, value));
        }
        block
    }

    /// What follows the `:` or `-` of a member in that column, without the last line's end.
    fn after(&self, parent: Shape, column: usize, value: &Value) -> String {
        let step = if parent == Shape::List { 2 } else { self.step_to(parent, value) };
        let block = self.block(column + step, value);
        match (value, block.trim_end()) {
            (Value::String(text), _) => format!(" {}", string(text)),
            (_, "") => format!(" {value}"),
            (_, block) if parent == Shape::List => format!(" {}", block.trim_start()),
            (_, block) => format!("{}{block}", self.line_end),
        }
    }
}

/// How far the first block of this shape below the node stands in from its key.
fn step_in(text: &[u8], node: &Node, shape: Shape) -> Option<usize> {
    let mut blocks = node.children.iter().filter(|child| child.form == Form::Block);
    blocks.find_map(|child| {
        if node.shape != Shape::Object || child.shape != shape {
            return step_in(text, child, shape);
        }
        column(text, child, child.children.first()?).checked_sub(column(text, node, child))
    })
}

/// Without quotes only where no version of YAML could take it for anything else.
fn string(text: &str) -> String {
    const WORDS: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "/_.- ".contains(c))
        && !text.ends_with(' ')
        && !WORDS.contains(&text.to_lowercase().as_str());
    if is_plain {
        return text.to_owned();
    }
    // JSON's escapes are all YAML, which refuses more characters, or takes them for line ends.
    let escape = |c: char| match c {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", u32::from(c))
        }
        _ => c.to_string(),
    };
    Value::from(text).to_string().chars().map(escape).collect()
}
