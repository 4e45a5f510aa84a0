//! One pass over JSON with comments and trailing commas, which checks all of it and outlines only
//! the paths asked for. Strings are skipped rather than decoded, which is fast, and accepts the half
//! surrogate pairs that JavaScript writes when it cuts a string short.

use std::borrow::Cow;

use serde::Deserialize;

use super::node::{Form, MAX_DEPTH, Node, Shape, too_deep};
use super::paths::{PathSet, Routes};
use crate::base::text::{line_at, without_bom};
use crate::edit::lines::{self, Span};
use crate::edit::{Refusal, Result};

/// Something that a strict JSON parser does not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum JsonExtension {
    Comments,
    TrailingCommas,
    Bom,
    Empty,
    /// All of these, and the rest of JSON5. A file with bare keys or single quotes is only read.
    Json5,
}

/// What a strict JSON parser would trip on, with the first line of each.
pub fn extensions(bytes: &[u8]) -> Vec<(JsonExtension, usize)> {
    let text = without_bom(bytes);
    let mut scanner = Scanner { text, at: 0, extensions: Vec::new() };
    if text.len() < bytes.len() {
        scanner.note_extension(JsonExtension::Bom, 0);
    }
    // A file that breaks off still used the extensions before that point.
    let _ = scanner.root(&Routes::default());
    scanner.extensions.into_iter().map(|(extension, at)| (extension, line_at(text, at))).collect()
}

/// Outlines the objects on the way to each path, and everything at and below it.
pub fn outline(text: &[u8], scope: &PathSet) -> Result<Node> {
    Scanner { text, at: 0, extensions: Vec::new() }.root(&scope.routes())
}

struct Scanner<'a> {
    text: &'a [u8],
    at: usize,
    extensions: Vec<(JsonExtension, usize)>,
}

impl Scanner<'_> {
    fn root(&mut self, paths: &Routes) -> Result<Node> {
        self.skip_trivia()?;
        if self.peek().is_none() {
            self.note_extension(JsonExtension::Empty, 0);
            return Ok(Node::new(Shape::Object, Form::Implied, self.at..self.at, Vec::new()));
        }
        let root = self.value(paths, 0)?;
        self.skip_trivia()?;
        match self.peek() {
            None => Ok(root),
            Some(_) => Err(self.refuse("there is more after the end of the JSON value")),
        }
    }

    /// `paths` holds what remains of the paths that lead through this value.
    fn value(&mut self, paths: &Routes, depth: usize) -> Result<Node> {
        let span = match self.peek() {
            Some(b'{') => return self.container(Shape::Object, b'}', paths, depth),
            Some(b'[') => return self.container(Shape::List, b']', paths, depth),
            Some(b'"') => self.string()?,
            _ => self.word()?,
        };
        Ok(Node::new(Shape::Scalar, Form::Literal, span, Vec::new()))
    }

    fn container(&mut self, shape: Shape, close: u8, paths: &Routes, depth: usize) -> Result<Node> {
        if depth >= MAX_DEPTH {
            return Err(self.refuse(too_deep()));
        }
        let outlined = paths.end_here() || (shape == Shape::Object && !paths.is_empty());
        let mut node = Node::new(shape, Form::Literal, self.at..self.at, Vec::new());
        self.at += 1;
        self.skip_trivia()?;
        while !self.eat(close) {
            let key = if shape == Shape::Object { Some(self.key()?) } else { None };
            node.scalars += if outlined {
                self.outline_member(&mut node, key, paths, depth + 1)?
            } else {
                self.value(&Routes::default(), depth + 1)?.scalars
            };
            self.separator(close)?;
        }
        node.span.end = self.at;
        Ok(node)
    }

    /// Adds the next value to its container, and returns how many scalars it holds.
    fn outline_member(
        &mut self,
        container: &mut Node,
        key: Option<Span>,
        paths: &Routes,
        depth: usize,
    ) -> Result<usize> {
        let text = self.text;
        let index = || container.children.len().to_string().into_bytes().into();
        let key = key.map_or_else(index, |key| decode(lines::slice(text, key)));
        let through = paths.through(&key);
        let below = if paths.end_here() { paths } else { &through };
        let value = self.value(below, depth)?;
        let scalars = value.scalars;
        if below.is_empty() {
            container.pass_over(&key, value.span);
        } else {
            container.children.push(Node { key: lines::string(&key), ..value });
        }
        Ok(scalars)
    }

    fn key(&mut self) -> Result<Span> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string()?;
        self.skip_trivia()?;
        if !self.eat(b':') {
            return Err(self.expected("`:`"));
        }
        self.skip_trivia()?;
        Ok(key)
    }

    fn separator(&mut self, close: u8) -> Result<()> {
        self.skip_trivia()?;
        let comma = self.at;
        if self.eat(b',') {
            self.skip_trivia()?;
            if self.peek() == Some(close) {
                self.note_extension(JsonExtension::TrailingCommas, comma);
            }
        } else if self.peek() != Some(close) {
            return Err(self.expected(&format!("`,` or `{}`", char::from(close))));
        }
        Ok(())
    }

    fn string(&mut self) -> Result<Span> {
        let is_hex = |digits: &[u8]| digits.iter().all(u8::is_ascii_hexdigit);
        let start = self.at;
        self.at += 1;
        loop {
            self.skip_while(|b| b != b'"' && b != b'\\' && b >= b' ');
            self.at += match self.rest() {
                [b'"', ..] => break,
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', code @ ..] if code.get(..4).is_some_and(is_hex) => 6,
                [b'\\', ..] => return Err(self.refuse("a backslash in a string must be doubled")),
                [] | [b'\r' | b'\n', ..] => return Err(self.refuse("a string is never closed")),
                _ => return Err(self.refuse("a string holds a tab or another control character")),
            };
        }
        self.at += 1;
        Ok(start..self.at)
    }

    fn word(&mut self) -> Result<Span> {
        let start = self.at;
        let literal =
            ["true", "false", "null"].iter().find(|w| self.rest().starts_with(w.as_bytes()));
        match literal {
            Some(word) => self.at += word.len(),
            None if self.number() => {}
            None => return Err(self.expected("a value")),
        }
        Ok(start..self.at)
    }

    fn number(&mut self) -> bool {
        self.eat(b'-');
        if !(self.eat(b'0') || self.digits()) || (self.eat(b'.') && !self.digits()) {
            return false;
        }
        if self.eat(b'e') || self.eat(b'E') {
            let _signed = self.eat(b'+') || self.eat(b'-');
            return self.digits();
        }
        true
    }

    fn digits(&mut self) -> bool {
        self.skip_while(|b| b.is_ascii_digit()) > 0
    }

    fn skip_trivia(&mut self) -> Result<()> {
        loop {
            self.skip_while(|b| matches!(b, b' ' | b'\t' | b'\r' | b'\n'));
            let start = self.at;
            match self.rest() {
                [b'/', b'/', ..] => {
                    self.at = lines::next_line(self.text, start);
                    // Parsers differ on whether that ends the comment.
                    if lines::slice(self.text, start..self.at).trim_ascii_end().contains(&b'\r') {
                        let cause = "a comment holds a lone carriage return";
                        return Err(Refusal::at(self.text, start, cause));
                    }
                }
                [b'/', b'*', rest @ ..] => match lines::find(rest, "*/") {
                    Some(length) => self.at += length + 4,
                    None => return Err(self.refuse("a comment is never closed")),
                },
                _ => return Ok(()),
            }
            self.note_extension(JsonExtension::Comments, start);
        }
    }

    fn note_extension(&mut self, extension: JsonExtension, at: usize) {
        if self.extensions.iter().all(|(taken, _)| *taken != extension) {
            self.extensions.push((extension, at));
        }
    }

    fn rest(&self) -> &[u8] {
        lines::after(self.text, self.at)
    }

    fn peek(&self) -> Option<u8> {
        self.text.get(self.at).copied()
    }

    fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) -> usize {
        let rest = self.rest();
        let length = rest.iter().position(|&b| !test(b)).unwrap_or(rest.len());
        self.at += length;
        length
    }

    fn expected(&self, what: &str) -> Refusal {
        let next = self.rest().utf8_chunks().next().and_then(|chunk| chunk.valid().chars().next());
        self.refuse(match next {
            Some('`') => format!("a backtick stands where {what} should be"),
            Some(c) if c.is_ascii_graphic() => format!("`{c}` stands where {what} should be"),
            Some(c) => format!("U+{:04X} stands where {what} should be", u32::from(c)),
            None => format!("it ends where {what} should be"),
        })
    }

    fn refuse(&self, cause: impl Into<String>) -> Refusal {
        Refusal::at(self.text, self.at, cause)
    }
}

/// What a string in quotes says.
fn decode(string: &[u8]) -> Cow<'_, [u8]> {
    match string {
        [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') => plain.into(),
        _ => serde_json::from_slice(string)
            .map_or(string.into(), |text: String| text.into_bytes().into()),
    }
}
