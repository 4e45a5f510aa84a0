//! A shared array as it stands in the file, and which of our items each of its handlers is.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Map, Value};

use super::element::{Element, Located};
use crate::edit::digest::likeness;
use crate::edit::document::Document;
use crate::edit::index::Index;
use crate::edit::item::Slot;
use crate::edit::syntax::node::{Shape, join};
use crate::edit::{Group, KnownBy, Result};

/// The numbers in it are indexes into `handlers`.
#[derive(Default)]
pub struct Listing {
    /// Everyone's.
    handlers: Vec<Located>,
    copies: HashMap<Slot, BTreeSet<usize>>,
    wanted: BTreeSet<usize>,
}

impl Listing {
    /// Of the array that this element belongs in.
    pub fn of(element: Element, document: &Document, items: &Index) -> Result<Listing> {
        let handlers = handlers(element, document)?;
        let mut by_value: HashMap<u64, Vec<usize>> = HashMap::new();
        let mut by_job: HashMap<String, Vec<usize>> = HashMap::new();
        for (number, handler) in handlers.iter().enumerate() {
            by_value.entry(likeness(&handler.value)).or_default().push(number);
            for job in items.recogniser.likely_jobs(element.path, &handler.value) {
                by_job.entry(job).or_default().push(number);
            }
        }
        let mut listing = Listing { handlers, ..Listing::default() };
        for &(item, is_wanted) in items.at(element.path) {
            let Some(form) = Element::of(item) else { continue };
            let of_its_job = match form.identity {
                KnownBy::Job(job) => by_job.get(job),
                KnownBy::Equal => None,
            };
            let copies = listing.copies.entry(item.place()).or_default();
            for &number in
                by_value.get(&likeness(form.value)).into_iter().chain(of_its_job).flatten()
            {
                let value = &listing.handlers[number].value;
                let is_known = !is_wanted && copies.contains(&number);
                if !is_known && form.matches(value, items.recogniser) {
                    copies.insert(number);
                    if is_wanted {
                        listing.wanted.insert(number);
                    }
                }
            }
        }
        Ok(listing)
    }

    fn numbers_of(&self, element: Element) -> impl Iterator<Item = usize> {
        self.copies.get(&element.item.place()).into_iter().flatten().copied()
    }

    /// The handlers that are some form of this element.
    pub fn copies_of(&self, element: Element) -> Vec<Located> {
        self.numbers_of(element).map(|number| self.handlers[number].clone()).collect()
    }

    /// Those of them that no wanted element takes for its own.
    pub fn unwanted_copies_of(&self, element: Element) -> Vec<Located> {
        let unwanted = self.numbers_of(element).filter(|number| !self.wanted.contains(number));
        unwanted.map(|number| self.handlers[number].clone()).collect()
    }

    pub fn foreign(&self) -> Vec<Located> {
        let ours = BTreeSet::from_iter(self.copies.values().flatten());
        let others = self.handlers.iter().enumerate().filter(|(number, _)| !ours.contains(number));
        others.map(|(_, handler)| handler.clone()).collect()
    }

    pub fn is_alone_in_group(&self, handler: &Located) -> bool {
        let start = self.handlers.partition_point(|other| other.index < handler.index);
        let has_neighbour =
            self.handlers.get(start + 1).is_some_and(|next| next.index == handler.index);
        handler.inner.is_some() && !has_neighbour
    }
}

fn handlers(element: Element, document: &Document) -> Result<Vec<Located>> {
    let Some(list) = document.find(element.path)? else { return Ok(Vec::new()) };
    let mut handlers = Vec::new();
    if document.check_shape(element.path, Shape::List).is_err() {
        return Ok(handlers);
    }
    for (index, node) in list.children.iter().enumerate() {
        match (element.group, document.value(node)) {
            (None, value) => {
                handlers.push(Located { index, inner: None, value, group: Map::new() })
            }
            (Some(Group { key, .. }), Value::Object(mut group)) => {
                // For the refusal, should the group have the key twice.
                document.find(&join(&join(element.path, index), key))?;
                let Some(Value::Array(values)) = group.shift_remove(key) else { continue };
                for (inner, value) in values.into_iter().enumerate() {
                    let (inner, group) = (Some(inner), group.clone());
                    handlers.push(Located { index, inner, value, group });
                }
            }
            (Some(_), _) => {}
        }
    }
    Ok(handlers)
}
