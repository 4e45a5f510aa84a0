//! A JSON, TOML or YAML file, read by path.

mod changes;

use serde_json::Value;

use super::lines::{self, Shift};
use super::syntax::brackets::Brackets;
use super::syntax::node::{Form, Node, Shape};
use super::syntax::paths::PathSet;
use super::syntax::{self, Syntax, check_size, named};
use super::{Format, Refusal, Result};
use crate::base::text::one_line;
use changes::Waiting;

const MAX_BYTES: usize = 64 << 20;

#[derive(Clone)]
pub struct Document {
    syntax: &'static dyn Syntax,
    text: Vec<u8>,
    scope: PathSet,
    root: Node,
    edits: usize,
    parses: usize,
    shifts: Vec<Shift>,
    waiting: Waiting,
}

impl Document {
    /// Only the paths of `scope`, and what lies along and below them, can be used afterwards.
    pub fn parse(format: Format, text: Vec<u8>, scope: PathSet) -> Result<Self> {
        let syntax = syntax::of(format)?;
        check_size(&text, MAX_BYTES)?;
        let root = outline(syntax, &text, &scope)?;
        let (shifts, waiting) = Default::default();
        Ok(Document { syntax, text, scope, root, edits: 0, parses: 1, shifts, waiting })
    }

    /// Why a text in this document's format must not be edited.
    pub fn obstacle_in(&self, text: &[u8]) -> Option<Refusal> {
        self.syntax.obstacle(utf8(text).ok()?)
    }

    /// A refused file stays as it was, so its lines are counted without the edits so far.
    pub fn before_edits(&self, refusal: Refusal) -> Refusal {
        let undo = |line| self.shifts.iter().rfold(line, |line, shift| shift.undo(line));
        Refusal { line: refusal.line.map(undo), ..refusal }
    }

    pub fn into_text(self) -> Vec<u8> {
        self.text
    }

    pub fn root(&self) -> &Node {
        &self.root
    }

    /// How many edits it has had.
    pub fn edits(&self) -> usize {
        self.edits
    }

    /// What was read from it holds for as long as this stays the same.
    pub fn parses(&self) -> usize {
        self.parses
    }

    pub fn raw(&self, node: &Node) -> &[u8] {
        lines::slice(&self.text, node.span.clone())
    }

    /// The node at a path. A key that appears twice is refused, since parsers differ on which counts.
    pub fn find(&self, path: &[String]) -> Result<Option<&Node>> {
        let chain = self.root.chain(path);
        for (node, key) in chain.iter().zip(path) {
            if let Some(second) = node.children_named(key).nth(1) {
                let (field, name) = named::parse(key).unwrap_or(("key", key));
                let cause = format!("the {field} `{}` appears twice", one_line(name));
                return Err(self.refuse(second, cause));
            }
        }
        Ok(chain.get(path.len()).copied())
    }

    /// Whether the last step of the path leads to more than one node.
    pub fn is_repeated(&self, path: &[String]) -> Result<bool> {
        let Some((step, parent)) = path.split_last() else { return Ok(false) };
        Ok(self.find(parent)?.is_some_and(|container| container.children_named(step).count() > 1))
    }

    /// How many keys of the path exist.
    pub fn depth(&self, path: &[String]) -> usize {
        self.root.chain(path).len() - 1
    }

    /// Refuses unless all that exists on the way suits the path, and what is at the end has this shape.
    pub fn check_shape(&self, path: &[String], last: Shape) -> Result<()> {
        for (depth, node) in self.root.chain(path).into_iter().enumerate() {
            let shape = path.get(depth).map_or(last, |step| named::container_of(step));
            if node.shape != shape && node.form != Form::Vacant {
                let name = match path.get(..depth).unwrap_or_default() {
                    [] => "the top level".to_owned(),
                    keys => format!("`{}`", one_line(&keys.join("."))),
                };
                let wanted = if shape == Shape::List { "a list" } else { "an object" };
                let cause = format!("{name} is {}, not {wanted}", self.kind(node));
                return Err(self.refuse(node, cause));
            }
        }
        Ok(())
    }

    fn kind(&self, node: &Node) -> &'static str {
        match node.shape {
            Shape::Object => "an object",
            Shape::List => "a list",
            Shape::Scalar => match self.value(node) {
                Value::Null => "null",
                Value::Bool(true) => "true",
                Value::Bool(false) => "false",
                Value::Number(_) => "a number",
                _ => "a string",
            },
        }
    }

    pub fn value(&self, node: &Node) -> Value {
        let children = node.children.iter();
        match node.shape {
            Shape::Scalar => self.syntax.scalar(self.raw(node)),
            Shape::List => children.map(|child| self.value(child)).collect(),
            Shape::Object => children.map(|child| (child.key.clone(), self.value(child))).collect(),
        }
    }

    pub fn value_at(&self, path: &[String]) -> Result<Option<Value>> {
        Ok(self.find(path)?.map(|node| self.value(node)))
    }

    /// Whether it is a container with nothing in it, not even a comment.
    pub fn is_bare(&self, node: &Node) -> bool {
        let rest_of_line = node.span.end..lines::next_line(&self.text, node.span.end);
        match node.form {
            Form::Vacant => lines::is_blank(lines::slice(&self.text, rest_of_line)),
            _ if node.shape == Shape::Scalar || !node.children.is_empty() => false,
            form => form != Form::Literal || Brackets::of(&self.text, node).is_bare(),
        }
    }

    /// Whether it is a container in brackets with one member, and surely no comment.
    pub fn holds_one_thing(&self, node: &Node) -> bool {
        let [member] = &node.children[..] else { return false };
        let around = [node.span.start..member.span.start, member.span.end..node.span.end];
        let mut bytes = around.into_iter().flat_map(|span| lines::slice(&self.text, span));
        (node.form, member.form) == (Form::Literal, Form::Literal)
            && !bytes.any(|byte| b"/#".contains(byte))
    }

    /// Whether the file has nothing around its root.
    pub fn is_only_root(&self) -> bool {
        self.text.trim_ascii() == self.raw(&self.root)
    }

    fn refuse(&self, node: &Node, cause: String) -> Refusal {
        Refusal::at(&self.text, node.span.start, cause)
    }
}

#[cfg(test)]
thread_local!(pub static PARSES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

fn outline(syntax: &dyn Syntax, text: &[u8], scope: &PathSet) -> Result<Node> {
    #[cfg(test)]
    PARSES.set(PARSES.get() + 1);
    let plain_scope = scope.iter().map(named::up_to_list).collect();
    let mut root = syntax.outline(utf8(text)?, &plain_scope)?;
    let value_of = |node: &Node| syntax.scalar(lines::slice(text, node.span.clone()));
    named::name_members(&mut root, &scope.routes(), &value_of);
    Ok(root)
}

fn utf8(text: &[u8]) -> Result<&str> {
    if let Some(refusal) = Refusal::if_utf16(text) {
        return Err(refusal);
    }
    str::from_utf8(text).map_err(|error| Refusal::at(text, error.valid_up_to(), "it is not UTF-8"))
}
