//! A JSON, TOML or YAML file, read and edited by path.
//!
//! An edit that does not bear on the others waits in a batch, so that hundreds of them cost one
//! parse. Until `catch_up`, reading shows the file without the waiting edits.

use std::collections::HashMap;

use serde_json::Value;

use super::batch::Batch;
use super::lines::{self, Shift, Splice};
use super::syntax::brackets::Brackets;
use super::syntax::json::Json;
use super::syntax::named;
use super::syntax::node::{Form, Node, Shape, join};
use super::syntax::paths::PathSet;
use super::syntax::toml::Toml;
use super::syntax::yaml::Yaml;
use super::{Format, Refusal};
use crate::base::text::one_line;

const MAX_BYTES: usize = 64 << 20;

/// What differs between the formats. A `chain` runs from the root to the node in question.
pub trait Syntax {
    /// The outline must be complete along, at and below the paths of `scope`.
    fn outline(&self, text: &str, scope: &PathSet) -> Result<Node, Refusal>;
    /// Why a text that can be read must not be edited.
    fn obstacle(&self, _text: &str) -> Option<Refusal> {
        None
    }
    fn scalar(&self, raw: &[u8]) -> Value;
    /// Spells a value that is to take the node's place.
    fn render(&self, text: &[u8], chain: &[&Node], value: &Value) -> Result<String, Refusal>;
    /// Adds a value under nested new `keys`, or to a list under none.
    fn insert(
        &self,
        text: &[u8],
        chain: &[&Node],
        keys: &[String],
        value: &Value,
    ) -> Result<Insertion, Refusal>;
    /// Removes a node that is in one piece.
    fn remove(&self, text: &[u8], chain: &[&Node]) -> Result<Vec<Splice>, Refusal>;
    /// Undoes what `Insertion::blank` stands for, if the container is empty again.
    fn restore_blank(&self, text: &[u8], node: &Node, blank: &str) -> Option<Splice>;
}

pub struct Insertion {
    /// In the order of the file.
    pub splices: Vec<Splice>,
    /// What the container held, if it had to be opened up for its first member.
    pub blank: Option<String>,
    /// It says itself where it belongs, as a TOML table does.
    pub has_header: bool,
}

impl Insertion {
    pub fn opening(splices: Vec<Splice>, blank: String) -> Insertion {
        Insertion { blank: Some(blank), ..splices.into() }
    }

    /// The one place where it adds text, if it does nothing else. More can then be added there.
    fn point(&self) -> Option<usize> {
        let at = self.splices.first()?.span.start;
        let only_adds =
            self.blank.is_none() && self.splices.iter().all(|splice| splice.span == (at..at));
        if only_adds { Some(at) } else { None }
    }
}

impl From<Vec<Splice>> for Insertion {
    fn from(splices: Vec<Splice>) -> Insertion {
        Insertion { splices, blank: None, has_header: false }
    }
}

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

#[derive(Clone, Default)]
struct Waiting {
    batch: Batch,
    /// The values that the batch adds or replaces.
    paths: PathSet,
    /// For each place where it adds text, the container that grows, or none for TOML tables.
    growing: HashMap<usize, Option<Vec<String>>>,
}

impl Document {
    /// Only the paths of `scope`, and what lies along and below them, can be used afterwards.
    pub fn parse(format: Format, text: Vec<u8>, scope: PathSet) -> Result<Self, Refusal> {
        let syntax: &dyn Syntax = match format {
            Format::Json => &Json,
            Format::Toml => &Toml,
            Format::Yaml => &Yaml,
            Format::Text => return Err(Refusal::wrong_format()),
        };
        check_size(&text, MAX_BYTES)?;
        let root = outline(syntax, &text, &scope)?;
        Ok(Document {
            syntax,
            text,
            scope,
            root,
            edits: 0,
            parses: 1,
            shifts: Vec::new(),
            waiting: Waiting::default(),
        })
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
    pub fn find(&self, path: &[String]) -> Result<Option<&Node>, Refusal> {
        let chain = self.root.chain(path);
        for (node, key) in chain.iter().zip(path) {
            if let Some(twin) = node.children_named(key).nth(1) {
                let (field, name) = named::parse(key).unwrap_or(("key", key));
                let cause = format!("the {field} `{}` appears twice", one_line(name));
                return Err(self.refuse(twin, cause));
            }
        }
        Ok(chain.get(path.len()).copied())
    }

    /// Whether the last step of the path leads to more than one node.
    pub fn has_twins(&self, path: &[String]) -> Result<bool, Refusal> {
        let Some((step, parent)) = path.split_last() else { return Ok(false) };
        Ok(self.find(parent)?.is_some_and(|it| it.children_named(step).count() > 1))
    }

    /// How many keys of the path exist.
    pub fn depth(&self, path: &[String]) -> usize {
        self.root.chain(path).len() - 1
    }

    /// Refuses unless all that exists on the way suits the path, and what is at the end has this shape.
    pub fn check_shape(&self, path: &[String], last: Shape) -> Result<(), Refusal> {
        for (depth, node) in self.root.chain(path).into_iter().enumerate() {
            let shape = path.get(depth).map_or(last, |step| named::container_of(step));
            if node.shape != shape && node.form != Form::Vacant {
                let name = match path.get(..depth).unwrap_or_default() {
                    [] => "the top level".to_owned(),
                    keys => format!("`{}`", one_line(&keys.join("."))),
                };
                let wanted = if shape == Shape::List { "a list" } else { "an object" };
                return Err(
                    self.refuse(node, format!("{name} is {}, not {wanted}", self.kind(node)))
                );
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

    pub fn value_at(&self, path: &[String]) -> Result<Option<Value>, Refusal> {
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

    /// Adds a value to the container at `path`, as `Syntax::insert` does, and returns its `blank`.
    pub fn insert(
        &mut self,
        path: &[String],
        keys: &[String],
        value: &Value,
    ) -> Result<Option<String>, Refusal> {
        self.catch_up()?;
        let blank = self.insert_later(path, keys, value)?;
        self.catch_up()?;
        Ok(blank)
    }

    /// As `insert`, but one that only appends to other members waits.
    pub fn insert_later(
        &mut self,
        path: &[String],
        keys: &[String],
        value: &Value,
    ) -> Result<Option<String>, Refusal> {
        let (plain_keys, spelt_out) = named::spelt_out(keys, value);
        let chain = self.chain(path)?;
        let insertion = self.syntax.insert(&self.text, &chain, &plain_keys, &spelt_out)?;
        let has_members = chain.last().is_some_and(|container| !container.children.is_empty());
        let grows = if insertion.has_header { None } else { Some(path.to_vec()) };
        let is_free = |at: &usize| self.waiting.growing.get(at).is_none_or(|other| *other == grows);
        match insertion.point().filter(is_free) {
            Some(at) if has_members && !self.waiting.batch.overlaps(&(at..at)) => {
                self.waiting.growing.insert(at, grows);
                self.waiting.paths.insert(join(path, keys.first().map_or("", String::as_str)));
                self.queue(insertion.splices);
            }
            _ if self.waiting.batch.is_empty() => self.apply(insertion.splices)?,
            _ => return self.insert(path, keys, value),
        }
        Ok(insertion.blank)
    }

    /// Returns the old value as it was written.
    pub fn replace(&mut self, path: &[String], value: &Value) -> Result<String, Refusal> {
        self.catch_up()?;
        let old = self.replace_later(path, value)?;
        self.catch_up()?;
        Ok(old)
    }

    /// As `replace`, but it waits.
    pub fn replace_later(&mut self, path: &[String], value: &Value) -> Result<String, Refusal> {
        self.catch_up_around(path)?;
        let raw = self.syntax.render(&self.text, &self.chain(path)?, value)?;
        self.queue_replacement(path, raw)
    }

    pub fn replace_raw(&mut self, path: &[String], raw: String) -> Result<(), Refusal> {
        self.catch_up()?;
        self.queue_replacement(path, raw)?;
        self.catch_up()
    }

    fn queue_replacement(&mut self, path: &[String], raw: String) -> Result<String, Refusal> {
        let node = self.find(path)?.ok_or_else(Refusal::unsafe_edit)?;
        if !matches!(node.form, Form::Literal | Form::Block | Form::Vacant) {
            let name = one_line(&path.join("."));
            return Err(self.refuse(node, format!("`{name}` is a table, not a plain value")));
        }
        let old = lines::string(self.raw(node));
        self.queue(vec![Splice { span: node.span.clone(), text: raw }]);
        self.waiting.paths.insert(path.to_vec());
        Ok(old)
    }

    pub fn remove(&mut self, path: &[String]) -> Result<(), Refusal> {
        self.catch_up()?;
        while let Some(node) = self.find(path)? {
            let part = node.loose_part();
            let length = self.text.len();
            self.apply(self.syntax.remove(&self.text, &self.chain(&[path, &part].concat())?)?)?;
            if self.text.len() >= length {
                return Err(Refusal::unsafe_edit());
            }
            if part.is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Removes, with one parse, those of the values that can go without regard to the others: each
    /// stands between the first and the last member of its container. Returns their containers.
    pub fn remove_inner(&mut self, paths: &[Vec<String>]) -> Result<Vec<Vec<String>>, Refusal> {
        self.catch_up()?;
        let mut containers = Vec::new();
        for path in paths {
            let mut chain = self.chain(path)?;
            let [.., container, node] = chain[..] else { continue };
            let mut ends = container.children.first().into_iter().chain(container.children.last());
            if ends.any(|end| std::ptr::eq(end, node)) {
                continue;
            }
            let mut splices = self.removal_of_parts(&mut chain)?;
            splices.sort_by_key(|splice| splice.span.start);
            let are_apart = splices.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start);
            if are_apart && !splices.iter().any(|splice| self.waiting.batch.overlaps(&splice.span))
            {
                self.queue(splices);
                containers.push(path[..path.len() - 1].to_vec());
            }
        }
        self.catch_up()?;
        Ok(containers)
    }

    /// The splices that remove the chain's last node, wherever in the file its parts lie.
    fn removal_of_parts<'d>(&'d self, chain: &mut Vec<&'d Node>) -> Result<Vec<Splice>, Refusal> {
        let node = *chain.last().ok_or_else(Refusal::unsafe_edit)?;
        let mut splices = match node.form {
            Form::Dotted | Form::Implied => Vec::new(),
            _ => self.syntax.remove(&self.text, chain)?,
        };
        for child in node.loose_children() {
            chain.push(child);
            splices.extend(self.removal_of_parts(chain)?);
            chain.pop();
        }
        Ok(splices)
    }

    pub fn restore_blank(&mut self, path: &[String], blank: &str) -> Result<(), Refusal> {
        self.catch_up()?;
        let splice = self.find(path)?.and_then(|n| self.syntax.restore_blank(&self.text, n, blank));
        splice.map_or(Ok(()), |splice| self.apply(vec![splice]))
    }

    fn chain(&self, path: &[String]) -> Result<Vec<&Node>, Refusal> {
        Some(self.root.chain(path))
            .filter(|c| c.len() > path.len())
            .ok_or_else(Refusal::unsafe_edit)
    }

    fn apply(&mut self, splices: Vec<Splice>) -> Result<(), Refusal> {
        self.queue(splices);
        self.catch_up()
    }

    fn queue(&mut self, splices: Vec<Splice>) {
        self.edits += 1;
        for splice in splices {
            self.waiting.batch.add(splice.span, splice.text);
        }
    }

    /// Carries out the edits that wait.
    pub fn catch_up(&mut self) -> Result<(), Refusal> {
        let mut batch = std::mem::take(&mut self.waiting).batch;
        if batch.is_empty() {
            return Ok(());
        }
        self.shifts.extend(batch.apply(&mut self.text));
        self.parses += 1;
        // The old outline goes first, since that of a large file is large.
        self.root = Node::new(Shape::Object, Form::Implied, 0..0, Vec::new());
        let outline = outline(self.syntax, &self.text, &self.scope);
        self.root = outline.map_err(|_| Refusal::unsafe_edit())?;
        Ok(())
    }

    /// Catches up if the value at this path is not as reading would show it.
    pub fn catch_up_around(&mut self, path: &[String]) -> Result<(), Refusal> {
        if self.waiting.paths.touches(path) { self.catch_up() } else { Ok(()) }
    }

    /// The same, but edits inside the value go on waiting.
    pub fn catch_up_to(&mut self, path: &[String]) -> Result<(), Refusal> {
        if self.waiting.paths.leads_to(path) { self.catch_up() } else { Ok(()) }
    }

    fn refuse(&self, node: &Node, cause: String) -> Refusal {
        Refusal::at(&self.text, node.span.start, cause)
    }
}

#[cfg(test)]
thread_local!(pub static PARSES: std::cell::Cell<usize> = const { std::cell::Cell::new(0) });

fn outline(syntax: &dyn Syntax, text: &[u8], scope: &PathSet) -> Result<Node, Refusal> {
    #[cfg(test)]
    PARSES.set(PARSES.get() + 1);
    let plain_scope = scope.iter().map(named::up_to_list).collect();
    let mut root = syntax.outline(utf8(text)?, &plain_scope)?;
    let value_of = |node: &Node| syntax.scalar(lines::slice(text, node.span.clone()));
    named::name_members(&mut root, &scope.routes(), &value_of);
    Ok(root)
}

pub fn check_size(text: &[u8], max_bytes: usize) -> Result<(), Refusal> {
    if text.len() > max_bytes {
        return Err(Refusal::malformed(format!("it is larger than {} MB", max_bytes >> 20)));
    }
    Ok(())
}

fn utf8(text: &[u8]) -> Result<&str, Refusal> {
    if let Some(refusal) = Refusal::if_utf16(text) {
        return Err(refusal);
    }
    str::from_utf8(text).map_err(|error| Refusal::at(text, error.valid_up_to(), "it is not UTF-8"))
}
