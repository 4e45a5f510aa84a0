//! Reading TOML with `toml_edit`, and finding the place for what is added or removed.

use serde_json::Value;
use toml_edit::{Item, Table};

use super::brackets::Brackets;
use super::node::{Form, MAX_DEPTH, Node, Shape, too_deep};
use super::paths::PathSet;
use super::toml_style::{TomlStyle, dotted_key};
use super::{Insertion, Site, Syntax};
use crate::base::text::one_line;
use crate::edit::lines::{self, Span, Splice};
use crate::edit::{Refusal, Result};

pub struct Toml;

impl Syntax for Toml {
    fn outline(&self, text: &str, _scope: &PathSet) -> Result<Node> {
        let document = toml_edit::Document::parse(text).map_err(|error| {
            let cause = format!("it is not valid TOML: {}", one_line(error.message().trim()));
            match error.span() {
                Some(span) => {
                    Refusal::at(text.as_bytes(), span.start.min(text.trim_end().len()), cause)
                }
                None => Refusal::malformed(cause),
            }
        })?;
        let root =
            table_node(document.as_table(), 0).ok_or_else(|| Refusal::malformed(too_deep()))?;
        Ok(Node { form: Form::Implied, span: 0..0, ..root })
    }

    fn scalar(&self, raw: &[u8]) -> Value {
        let raw = lines::string(raw);
        match raw.parse() {
            Ok(toml_edit::Value::String(string)) => string.into_value().into(),
            Ok(toml_edit::Value::Integer(integer)) => integer.into_value().into(),
            Ok(toml_edit::Value::Float(float)) => float.into_value().into(),
            Ok(toml_edit::Value::Boolean(boolean)) => boolean.into_value().into(),
            _ => raw.into(),
        }
    }

    fn render(&self, Site { text, chain }: Site, value: &Value) -> Result<String> {
        TomlStyle::of(text, chain).value(value)
    }

    fn insert(&self, site: Site, keys: &[String], value: &Value) -> Result<Insertion> {
        let Site { text, chain } = site;
        let style = TomlStyle::of(text, chain);
        let path: Vec<&String> = chain.iter().skip(1).map(|node| &node.key).chain(keys).collect();
        let Some((depth, home)) = home_of(chain) else { return Err(Refusal::unsafe_edit()) };
        let dotted = path.get(depth..).unwrap_or_default();
        if home.form == Form::Literal {
            return Ok(insert_inline(text, home, &style.pair(dotted, value)?, style.space));
        }
        let in_list = chain.iter().rev().skip(1).any(|node| node.shape == Shape::List);
        let is_root = chain.len() == 1;
        let is_dotted = chain.last().is_some_and(|table| table.form == Form::Dotted);
        let is_implied = depth > 0 && home.form == Form::Implied;

        let takes_headers = !in_list && (is_root || is_implied || !is_dotted);
        let members = match (home.shape, value) {
            (Shape::List, member) => std::slice::from_ref(member),
            (_, Value::Array(members)) => members,
            _ => &[],
        };
        if takes_headers && !members.is_empty() && members.iter().all(Value::is_object) {
            let blocks = style.list_of_tables(&path, members)?;
            return Ok(at_the_end(text, &blocks));
        }
        if home.shape == Shape::List || (in_list && is_implied) {
            let cause = "this cannot be added to an array of tables";
            return Err(Refusal::unsupported(text, home.span.start, cause));
        }
        match (value, path.split_last()) {
            (Value::Object(map), _) if takes_headers => {
                let blocks = style.tables(&path, map, 1)?.join(style.line_end);
                Ok(at_the_end(text, &blocks))
            }
            (_, Some((key, parent))) if is_implied || (is_root && keys.len() > 1) => {
                let header = format!("[{}]{}", dotted_key(parent), style.line_end);
                let table = at_the_end(text, &(header + &style.line(&[key], value)?));
                let blank = if keys.len() == 1 { Some(String::new()) } else { None };
                Ok(Insertion { blank, ..table })
            }
            _ => Ok(vec![insert_line(text, home, &style.line(dotted, value)?)].into()),
        }
    }

    fn remove(&self, Site { text, chain }: Site) -> Result<Vec<Splice>> {
        let (node, parents) = chain.split_last().ok_or_else(Refusal::unsafe_edit)?;
        Ok(match (node.form, home_of(parents)) {
            (Form::Header, _) => vec![lines::remove_block(text, block_of(text, node))],
            (_, Some((_, home))) if home.form == Form::Literal => {
                Brackets::of(text, home).remove(&node.span)
            }
            _ => vec![Splice::delete(lines::whole(text, &node.span))],
        })
    }

    fn restore_blank(&self, text: &[u8], node: &Node, blank: &str) -> Option<Splice> {
        match node.form {
            Form::Literal => Brackets::of(text, node).restore_tail(blank),
            // We gave a header to a table that only its sub-tables implied.
            Form::Header if node.literals().is_empty() => {
                Some(lines::remove_block(text, block_of(text, node)))
            }
            _ => None,
        }
    }
}

/// `None` if it is nested too deep, which dotted keys inside braces achieve in a few lines.
fn table_node(table: &Table, depth: usize) -> Option<Node> {
    let form = match (table.is_dotted(), table.is_implicit()) {
        (true, _) => Form::Dotted,
        (_, true) => Form::Implied,
        _ => Form::Header,
    };
    let children = table.iter().map(|(key, item)| (key, item_node(item, depth + 1)));
    container(Shape::Object, form, table.span(), children)
}

fn item_node(item: &Item, depth: usize) -> Option<Node> {
    match item {
        Item::Table(table) if depth < MAX_DEPTH => table_node(table, depth),
        Item::ArrayOfTables(tables) if depth < MAX_DEPTH => {
            let children = tables.iter().map(|table| table_node(table, depth + 1));
            container(Shape::List, Form::Implied, tables.span(), children.enumerate())
        }
        _ => value_node(item.as_value()?, depth),
    }
}

fn value_node(value: &toml_edit::Value, depth: usize) -> Option<Node> {
    match value {
        _ if depth >= MAX_DEPTH => None,
        toml_edit::Value::Array(array) => {
            let children = array.iter().map(|value| value_node(value, depth + 1));
            container(Shape::List, Form::Literal, array.span(), children.enumerate())
        }
        toml_edit::Value::InlineTable(table) => {
            let form = if table.is_dotted() { Form::Dotted } else { Form::Literal };
            let children = table.iter().map(|(key, value)| (key, value_node(value, depth + 1)));
            container(Shape::Object, form, table.span(), children)
        }
        _ => Some(Node::new(Shape::Scalar, Form::Literal, value.span()?, Vec::new())),
    }
}

fn container(
    shape: Shape,
    form: Form,
    span: Option<Span>,
    children: impl Iterator<Item = (impl ToString, Option<Node>)>,
) -> Option<Node> {
    let children = children.map(|(key, node)| Some(Node { key: key.to_string(), ..node? }));
    Some(Node::new(shape, form, span.unwrap_or_default(), children.collect::<Option<_>>()?))
}

/// The container whose text holds the keys of the chain's last one, and its depth.
fn home_of<'a>(chain: &[&'a Node]) -> Option<(usize, &'a Node)> {
    chain.iter().copied().enumerate().rfind(|(_, node)| node.form != Form::Dotted)
}

/// A table's lines, from its header to its last value.
fn block_of(text: &[u8], table: &Node) -> Span {
    let end = table.literals().last().map_or(table.span.start, |last| last.end);
    lines::whole(text, &(table.span.start..end))
}

fn at_the_end(text: &[u8], tables: &str) -> Insertion {
    Insertion { has_header: true, ..vec![lines::add_block(text, text.len(), tables)].into() }
}

fn insert_inline(text: &[u8], container: &Node, member: &str, space: &str) -> Insertion {
    let brackets = Brackets::of(text, container);
    if brackets.last().is_some() {
        return brackets.append(member, space).into();
    }
    let blank = brackets.tail_text();
    let pad = if container.shape == Shape::Object { space } else { "" };
    let splice = if blank.contains('\n') {
        brackets.open_up(member, "  ")
    } else {
        let closing = if blank.is_empty() { pad } else { "" };
        Splice::insert(brackets.tail().start, format!("{pad}{member}{closing}"))
    };
    Insertion::opening(vec![splice], blank)
}

fn insert_line(text: &[u8], table: &Node, line: &str) -> Splice {
    match table.literals().last() {
        Some(last) => {
            let indent = lines::indent(text, last.start);
            Splice::insert(lines::next_line(text, last.end), indent + line)
        }
        None if table.form == Form::Header => Splice::insert(block_of(text, table).end, line),
        None => Splice::insert(end_of_preamble(text), line),
    }
}

/// Opening comments stay on top, unless they belong to the first header.
fn end_of_preamble(text: &[u8]) -> usize {
    match lines::each(text).find(|(_, line)| !line.starts_with(b"#")) {
        Some((span, line)) if lines::is_blank(line) => span.start,
        Some(_) if text.starts_with(b"#:schema") => lines::next_line(text, 0),
        Some(_) => 0,
        None => text.len(),
    }
}
