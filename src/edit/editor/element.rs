//! One element of a shared array: a hook handler, perhaps inside a group, or a plain value.

use serde_json::{Map, Value};

use crate::edit::digest::is_same;
use crate::edit::syntax::node::join;
use crate::edit::{Group, Item, KnownBy, Recogniser};

/// An array's path, and the key under which its groups hold their handlers.
pub type ListKey<'a> = (&'a [String], Option<&'a String>);

/// A handler as it stands in a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Located {
    /// Its index in the array, or that of its group.
    pub index: usize,
    /// Its index in the group.
    pub inner: Option<usize>,
    pub value: Value,
    /// The group's other fields.
    pub group: Map<String, Value>,
}

/// An `Item::Element`, taken apart.
#[derive(Clone, Copy)]
pub struct Element<'a> {
    pub item: &'a Item,
    pub path: &'a [String],
    pub value: &'a Value,
    pub identity: &'a KnownBy,
    pub group: Option<&'a Group>,
}

impl<'a> Element<'a> {
    pub fn of(item: &'a Item) -> Option<Element<'a>> {
        let Item::Element { path, value, identity, group } = item else { return None };
        Some(Element { item, path, value, identity, group: group.as_ref() })
    }

    pub fn matches(self, value: &Value, recogniser: &dyn Recogniser) -> bool {
        match self.identity {
            KnownBy::Equal => value == self.value,
            KnownBy::Job(_) => is_same(value, self.value) || recogniser.knows(self.item, value),
        }
    }

    pub fn list_key(self) -> ListKey<'a> {
        (self.path, self.group.map(|group| &group.key))
    }

    pub fn path_of(self, handler: &Located) -> Vec<String> {
        let outer = join(self.path, handler.index);
        match self.group.zip(handler.inner) {
            Some((group, inner)) => join(&join(&outer, &group.key), inner),
            None => outer,
        }
    }

    /// What a new one adds to the array.
    pub fn in_own_group(self) -> Value {
        let Some(group) = self.group else { return self.value.clone() };
        let mut fields = group.fields.clone();
        fields.insert(group.key.clone(), Value::from_iter([self.value.clone()]));
        Value::Object(fields)
    }
}
