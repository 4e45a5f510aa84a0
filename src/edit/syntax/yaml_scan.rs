//! The outline of a YAML file, from the events of `granit-parser`. Aliases are never expanded.
//!
//! In block style a value's span begins right after its `:` or `-`, so that whatever is written
//! there, on that line or below it, can be replaced and put back as one piece.

use granit_parser::{Event, Parser, ScanError, StrInput, StructureStyle};
use serde_json::{Number, Value};

use super::check_size;
use super::node::{Form, MAX_DEPTH, Node, Shape, too_deep};
use crate::base::text::one_line;
use crate::edit::lines::{self, Span};
use crate::edit::{Refusal, Result};

const MAX_BYTES: usize = 2 << 20;

/// Of the first document.
pub fn outline(text: &str) -> Result<Node> {
    check_size(text.as_bytes(), MAX_BYTES)?;
    check_characters(text)?;
    let mut scanner = Scanner { text, parser: Parser::new_from_str(text), end: 0 };
    let mut root = None;
    while let Some((event, span)) = scanner.next()? {
        if root.is_none() && event.is_node() {
            let start = span.start;
            root = Some(scanner.node((event, span), Some(start), 0)?);
        }
    }

    Ok(root.filter(|root| !root.span.is_empty()).unwrap_or_default())
}

/// The first thing by which an edit in one place could change what another means.
pub fn obstacle(text: &str) -> Option<Refusal> {
    let mut documents = 0;
    for (event, span) in Parser::new_from_str(text).map_while(Result::ok) {
        documents += usize::from(matches!(event, Event::DocumentStart { .. }));
        let feature = match event.scalar() {
            _ if documents > 1 => "several documents",
            _ if event.anchor_id().is_some() => "an anchor",
            _ if event.tag().is_some() => "a tag",
            Some(("<<", style)) if style.is_plain() => "a merge key",
            _ => continue,
        };
        return Some(beyond(text.as_bytes(), span.start.byte_offset().unwrap_or(0), feature));
    }
    None
}

/// To the agents' parsers, a line end after a `|` or `>` text would become part of it.
pub fn check_open_end(text: &[u8]) -> Result<()> {
    let ended = lines::string(text) + lines::missing_end(text);
    for (event, span) in Parser::new_from_str(&ended).map_while(Result::ok) {
        let takes_line_end = event.scalar().is_some_and(|(value, _)| value.ends_with('\n'));
        if takes_line_end && span.end.byte_offset() == Some(ended.len()) {
            return Err(beyond(text, text.len(), "no line end after a last `|` or `>` text"));
        }
    }
    Ok(())
}

pub fn beyond(text: &[u8], at: usize, feature: &str) -> Refusal {
    Refusal::unsupported(text, at, format!("YAML with {feature} is not edited automatically"))
}

/// By the core schema of YAML 1.2. A number that JSON would spell otherwise stays text.
pub fn scalar(raw: &str) -> Value {
    let member = format!("key: {raw}\n");
    let events = Vec::from_iter(Parser::new_from_str(&member).map_while(Result::ok));
    match events.iter().filter_map(|(event, _)| event.scalar()).nth(1) {
        Some((word, style)) if style.is_plain() => match word {
            _ if is_null(word) => Value::Null,
            "true" | "True" | "TRUE" => true.into(),
            "false" | "False" | "FALSE" => false.into(),
            _ => match word.parse::<Number>() {
                Ok(number) if number.to_string() == word => number.into(),
                _ => word.into(),
            },
        },
        Some((text, _)) => text.into(),
        None => raw.trim().into(),
    }
}

fn is_null(word: &str) -> bool {
    matches!(word, "" | "~" | "null" | "Null" | "NULL")
}

/// Lines must end where `lines` takes them to, and the parser stops at a NUL.
fn check_characters(text: &str) -> Result<()> {
    for (at, character) in text.char_indices() {
        let is_allowed = match character {
            '\r' => text[at..].starts_with("\r\n"),
            '\t' | '\n' => true,
            '\u{feff}' => false,
            _ => !character.is_ascii_control(),
        };
        if !is_allowed {
            let cause = format!("it holds a stray U+{:04X}", u32::from(character));
            return Err(Refusal::at(text.as_bytes(), at, cause));
        }
    }
    Ok(())
}

struct Scanner<'a> {
    text: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    /// Where the last scalar, bracket, `:` or `-` ended.
    end: usize,
}

type Placed<'a> = (Event<'a>, Span);

impl<'a> Scanner<'a> {
    fn next(&mut self) -> Result<Option<Placed<'a>>> {
        let next = self.parser.next().transpose().map_err(|error| self.invalid(&error))?;
        Ok(next.map(|(event, span)| (event, span.byte_range().unwrap_or_default())))
    }

    fn invalid(&self, error: &ScanError) -> Refusal {
        let at = error.marker().byte_offset().unwrap_or(0).min(self.text.trim_end().len());
        let cause = format!("it is not valid YAML: {}", one_line(&error.info()));
        Refusal::at(self.text.as_bytes(), at, cause)
    }

    /// `start` is where its span begins, unless it stands in brackets.
    fn node(
        &mut self,
        (event, span): Placed<'a>,
        start: Option<usize>,
        depth: usize,
    ) -> Result<Node> {
        if depth >= MAX_DEPTH {
            return Err(Refusal::at(self.text.as_bytes(), span.start, too_deep()));
        }
        self.end = start.unwrap_or(span.start);
        let first = self.end;
        let (shape, style) = match event {
            Event::MappingStart { style, .. } => (Shape::Object, style),
            Event::SequenceStart { style, .. } => (Shape::List, style),
            _ => {
                let is_null = self.pass_scalar(&event, span);
                let form = if is_null && start.is_some() { Form::Vacant } else { Form::Literal };
                return Ok(Node::new(Shape::Scalar, form, first..self.end, Vec::new()));
            }
        };
        let is_block = start.is_some() && style == StructureStyle::Block;
        let mut children = Vec::new();
        while let Some((event, span)) = self.next()? {
            if !event.is_node() {
                if !is_block {
                    self.end = self.end.max(span.end);
                }
                break;
            }
            let (key, value) = match shape {
                Shape::Object => (self.key(&event, span, is_block)?, self.next()?),
                _ => (children.len().to_string(), Some((event, span))),
            };
            let Some(value) = value else { break };
            let start = match shape {
                _ if !is_block => None,
                Shape::Object => Some(self.end),
                _ => Some(self.after_dash()),
            };
            children.push(Node { key, ..self.node(value, start, depth + 1)? });
        }
        let form = if is_block { Form::Block } else { Form::Literal };
        Ok(Node::new(shape, form, first..self.end, children))
    }

    /// Moves to the end of a scalar or an alias, and says whether it is null.
    fn pass_scalar(&mut self, event: &Event, span: Span) -> bool {
        let text = self.text.as_bytes();
        let is_omitted = event.scalar().is_some_and(|(_, style)| style.is_omitted());
        if !is_omitted {
            // The span of a `|` or `>` scalar runs on into the next line.
            let end =
                lines::without_end(lines::before(text, lines::skip_spaces_back(text, span.end)));
            self.end = self.end.max(end.len());
        }
        event.scalar().is_some_and(|(word, style)| style.is_plain() && is_null(word))
    }

    /// In block style, also moves past its `:`.
    fn key(&mut self, event: &Event, span: Span, is_block: bool) -> Result<String> {
        let text = self.text.as_bytes();
        let colon = lines::skip_spaces(text, span.end);
        match event.scalar() {
            Some((key, _)) if !is_block || text.get(colon) == Some(&b':') => {
                self.end = colon + 1;
                Ok(key.to_owned())
            }
            _ => Err(beyond(text, span.start, "a key that is not plain text")),
        }
    }

    /// Only comments, an anchor or a tag can come before it.
    fn after_dash(&self) -> usize {
        let text = self.text.as_bytes();
        let mut at = lines::skip_spaces(text, self.end);
        while text.get(at).is_some_and(|byte| *byte != b'-') {
            at = lines::skip_spaces(text, lines::next_line(text, at));
        }
        text.len().min(at + 1)
    }
}
