//! Changing a document.
//!
//! An edit that does not bear on the others waits in a batch, so that hundreds of them cost one
//! parse. Until `catch_up`, reading shows the file without the waiting edits.

use std::collections::HashMap;

use serde_json::Value;

use super::{Document, outline};
use crate::base::text::one_line;
use crate::edit::batch::Batch;
use crate::edit::lines::{self, Splice};
use crate::edit::syntax::node::{Form, Node, join};
use crate::edit::syntax::paths::PathSet;
use crate::edit::syntax::{Site, named};
use crate::edit::{Refusal, Result};

#[derive(Clone, Default)]
pub struct Waiting {
    batch: Batch,
    /// The values that the batch adds or replaces.
    paths: PathSet,
    /// For each place where it adds text, the container that grows, or none for TOML tables.
    growing: HashMap<usize, Option<Vec<String>>>,
}

impl Document {
    /// Adds a value to the container at `path`, as `Syntax::insert` does, and returns its `blank`.
    /// One that only appends to other members waits.
    pub fn insert_later(
        &mut self,
        path: &[String],
        keys: &[String],
        value: &Value,
    ) -> Result<Option<String>> {
        let (plain_keys, spelt_out) = named::spelt_out(keys, value);
        let chain = self.chain(path)?;
        let insertion = self.syntax.insert(self.site(&chain), &plain_keys, &spelt_out)?;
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
            _ => {
                self.catch_up()?;
                let blank = self.insert_later(path, keys, value)?;
                return self.catch_up().map(|()| blank);
            }
        }
        Ok(insertion.blank)
    }

    pub fn replace(&mut self, path: &[String], value: &Value) -> Result<()> {
        self.catch_up()?;
        self.replace_later(path, value)?;
        self.catch_up()
    }

    /// As `replace`, but it waits. Returns the old value as it was written.
    pub fn replace_later(&mut self, path: &[String], value: &Value) -> Result<String> {
        self.catch_up_around(path)?;
        let raw = self.syntax.render(self.site(&self.chain(path)?), value)?;
        self.queue_replacement(path, raw)
    }

    pub fn replace_raw(&mut self, path: &[String], raw: String) -> Result<()> {
        self.catch_up()?;
        self.queue_replacement(path, raw)?;
        self.catch_up()
    }

    fn queue_replacement(&mut self, path: &[String], raw: String) -> Result<String> {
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

    pub fn remove(&mut self, path: &[String]) -> Result<()> {
        self.catch_up()?;
        while let Some(node) = self.find(path)? {
            let part = node.loose_part();
            let length = self.text.len();
            self.apply(self.syntax.remove(self.site(&self.chain(&[path, &part].concat())?))?)?;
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
    pub fn remove_inner(&mut self, paths: &[Vec<String>]) -> Result<Vec<Vec<String>>> {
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
    fn removal_of_parts<'d>(&'d self, chain: &mut Vec<&'d Node>) -> Result<Vec<Splice>> {
        let node = *chain.last().ok_or_else(Refusal::unsafe_edit)?;
        let mut splices = match node.form {
            Form::Dotted | Form::Implied => Vec::new(),
            _ => self.syntax.remove(self.site(chain))?,
        };
        for child in node.loose_children() {
            chain.push(child);
            splices.extend(self.removal_of_parts(chain)?);
            chain.pop();
        }
        Ok(splices)
    }

    pub fn restore_blank(&mut self, path: &[String], blank: &str) -> Result<()> {
        self.catch_up()?;
        let Some(node) = self.find(path)? else { return Ok(()) };
        let splice = self.syntax.restore_blank(&self.text, node, blank);
        splice.map_or(Ok(()), |splice| self.apply(vec![splice]))
    }

    fn chain(&self, path: &[String]) -> Result<Vec<&Node>> {
        let chain = self.root.chain(path);
        if chain.len() > path.len() { Ok(chain) } else { Err(Refusal::unsafe_edit()) }
    }

    fn site<'d>(&'d self, chain: &'d [&'d Node]) -> Site<'d> {
        Site { text: &self.text, chain }
    }

    fn apply(&mut self, splices: Vec<Splice>) -> Result<()> {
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
    pub fn catch_up(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.waiting).batch;
        if batch.is_empty() {
            return Ok(());
        }
        self.shifts.extend(batch.apply(&mut self.text));
        self.parses += 1;
        // The old outline goes first, since that of a large file is large.
        self.root = Node::default();
        let outline = outline(self.syntax, &self.text, &self.scope);
        self.root = outline.map_err(|_| Refusal::unsafe_edit())?;
        Ok(())
    }

    /// Catches up if the value at this path is not as reading would show it.
    pub fn catch_up_around(&mut self, path: &[String]) -> Result<()> {
        if self.waiting.paths.touches(path) { self.catch_up() } else { Ok(()) }
    }

    /// The same, but edits inside the value go on waiting.
    pub fn catch_up_to(&mut self, path: &[String]) -> Result<()> {
        if self.waiting.paths.leads_to(path) { self.catch_up() } else { Ok(()) }
    }
}
