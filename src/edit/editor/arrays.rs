//! Putting our elements into a shared array, and taking them out.

use std::collections::HashSet;
use std::rc::Rc;

use serde_json::Value;

use super::Editor;
use super::element::{Element, Located};
use super::entry::Whose;
use super::listing::Listing;
use crate::edit::syntax::node::{Shape, join};
use crate::edit::syntax::paths::PathSet;
use crate::edit::undo::Note;
use crate::edit::{Condition, Item, KnownBy, Result};

impl<'a> Editor<'a> {
    /// The element's array, which is read once for each parse of the document.
    pub fn listing(&mut self, element: Element<'a>) -> Result<Rc<Listing>> {
        let (key, parses) = (element.list_key(), self.document.parses());
        if let Some((_, listing)) =
            self.listings.get(&key).filter(|(read_at, _)| *read_at == parses)
        {
            return Ok(Rc::clone(listing));
        }
        let listing = Rc::new(Listing::of(element, &self.document, &self.items)?);
        self.listings.insert(key, (parses, Rc::clone(&listing)));
        Ok(listing)
    }

    pub fn put_element(&mut self, element: Element<'a>) -> Result<Condition> {
        self.document.check_shape(element.path, Shape::List)?;
        let (slot, by_value) = (element.item.slot(), *element.identity == KnownBy::Equal);
        let copies = self.listing(element)?.copies_of(element);
        let Some((first, spare)) = copies.split_first() else {
            match self.document.find(element.path)? {
                Some(_) => self.add(element.path, &[], &element.in_own_group())?,
                None => self.create(element.path, &Value::from_iter([element.in_own_group()]))?,
            }
            if by_value {
                self.undo.note(&slot, Note::Ours);
            }
            return Ok(Condition::Missing);
        };
        if by_value && !self.undo.is_ours(&slot) {
            self.undo.note(&slot, Note::Theirs);
            return Ok(Condition::Current);
        }
        let edits = self.document.edits();
        for copy in spare.iter().rev() {
            self.remove_handler(element, copy)?;
        }
        self.update_handler(element, first)?;
        Ok(Condition::of(copies.len(), self.document.edits() > edits))
    }

    fn update_handler(&mut self, element: Element<'a>, handler: &Located) -> Result<()> {
        let path = element.path_of(handler);
        let is_alone = self.listing(element)?.is_alone_in_group(handler);
        let earlier: Vec<_> =
            self.items.earlier_forms(element.item).filter_map(Element::of).collect();
        match (&handler.value, element.value) {
            (Value::Object(now), Value::Object(fields)) => {
                self.set_fields(&path, fields, Whose::Us)?;
                // Another spelling of the command is ours too, whether or not we remember it.
                let command = self.items.recogniser.rival_fields(now, fields);
                for old in earlier.iter().filter_map(|old| old.value.as_object()).chain([&command])
                {
                    self.withdraw_fields(&path, old, fields, Whose::Us)?;
                }
            }
            (now, value) if now != value => self.document.replace(&path, value)?,
            _ => {}
        }
        // A group that we share is not ours to change.
        if let Some(group) = element.group
            && is_alone
        {
            let path = join(element.path, handler.index);
            self.set_fields(&path, &group.fields, Whose::Us)?;
            for old in earlier.iter().filter_map(|old| old.group) {
                self.withdraw_fields(&path, &old.fields, &group.fields, Whose::Us)?;
            }
        }
        Ok(())
    }

    pub fn take_out_element(&mut self, element: Element<'a>) -> Result<()> {
        let copies = self.leaving_copies(element)?;
        for copy in copies.iter().rev() {
            self.remove_handler(element, copy)?;
        }
        if copies.is_empty() { Ok(()) } else { self.prune(element.path) }
    }

    /// The paths of what goes with a dropped element.
    pub fn leaving_handlers(&mut self, element: Element<'a>) -> Result<Vec<Vec<String>>> {
        let copies = self.leaving_copies(element)?;
        copies.iter().map(|copy| self.path_to_remove(element, copy)).collect()
    }

    fn leaving_copies(&mut self, element: Element<'a>) -> Result<Vec<Located>> {
        if self.undo.is_theirs(&element.item.slot()) {
            return Ok(Vec::new());
        }
        Ok(self.listing(element)?.unwanted_copies_of(element))
    }

    fn remove_handler(&mut self, element: Element<'a>, handler: &Located) -> Result<()> {
        let path = self.path_to_remove(element, handler)?;
        self.document.remove(&path)
    }

    /// A group goes with its only handler.
    fn path_to_remove(&mut self, element: Element<'a>, handler: &Located) -> Result<Vec<String>> {
        let is_alone = self.listing(element)?.is_alone_in_group(handler);
        Ok(if is_alone { join(element.path, handler.index) } else { element.path_of(handler) })
    }

    /// What the arrays that we touch hold besides our own elements.
    pub fn foreign_handlers(&mut self) -> Result<Vec<Located>> {
        let items = Rc::clone(&self.items);
        // A list inside an entry that leaves may go with it, whatever it holds.
        let entries = items.dropped.iter().filter(|item| matches!(item, Item::Entry { .. }));
        let leaving = PathSet::from_iter(entries.map(|entry| entry.slot()));
        let (mut foreign, mut seen) = (Vec::new(), HashSet::new());
        for element in items.wanted_and_dropped().filter_map(Element::of) {
            if seen.insert(element.list_key()) && !leaving.leads_to(element.path) {
                foreign.extend(self.listing(element)?.foreign());
            }
        }
        Ok(foreign)
    }
}
