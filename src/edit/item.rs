//! The things that a caller can own in a file.

use serde_json::{Map, Value};

pub type Object = Map<String, Value>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With or without comments and trailing commas.
    Json,
    Toml,
    Yaml,
    /// Markdown, ignore files and whole files, in any ASCII-compatible encoding.
    Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    /// An object under our name. We own `fields`, nested objects key by key, and leave other keys
    /// alone; `defaults` are written only where missing. Removal takes the whole object.
    Entry {
        path: Vec<String>,
        fields: Object,
        defaults: Object,
        /// An object that the user wrote or changed there is left alone. Otherwise our fields go into
        /// it, and it comes back on removal.
        yields: bool,
    },
    /// One element of a shared array, appended if it is new and updated in place if not.
    Element { path: Vec<String>, value: Value, identity: KnownBy, group: Option<Group> },
    /// A value that the file needs, such as a format version. It is set only if missing, and
    /// removed only if we set it and nothing else in the file could still need it.
    Setting { path: Vec<String>, value: Value },
    /// One value in a shared table. It is set only if missing, and removed if we set it.
    Pair { path: Vec<String>, value: Value },
    /// The text between `<!-- {name}start -->` and `<!-- {name}end -->`.
    Section { name: String, text: String },
    /// One line of an ignore file.
    Line { text: String },
    /// A file that is all ours.
    File { text: String, signature: Signature },
}

/// An item's place in a file, whatever its content, as a key to look it up by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Slot(std::mem::Discriminant<Item>, Vec<String>);

impl Item {
    pub fn place(&self) -> Slot {
        Slot(std::mem::discriminant(self), self.slot())
    }

    /// The same place in a file, whatever the content.
    pub fn same_slot(&self, other: &Item) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
            && self.path() == other.path()
            && match (self, other) {
                // The usual case, without the cost of spelling the values out.
                (
                    Item::Element { identity: KnownBy::Equal, value, .. },
                    Item::Element { identity: KnownBy::Equal, value: its, .. },
                ) => value == its,
                _ => self.slot() == other.slot(),
            }
    }

    /// The keys that lead to the item, if it lives in a config file.
    pub fn path(&self) -> Option<&[String]> {
        match self {
            Item::Entry { path, .. }
            | Item::Element { path, .. }
            | Item::Setting { path, .. }
            | Item::Pair { path, .. } => Some(path),
            Item::Section { .. } | Item::Line { .. } | Item::File { .. } => None,
        }
    }

    /// The slot of an element that is known by its value.
    pub fn slot_of(list: &[String], value: &Value) -> Vec<String> {
        [list, &[format!("={value}")]].concat()
    }

    /// The path, and after it whatever tells the item from others there. Undo info stores these.
    pub(super) fn slot(&self) -> Vec<String> {
        let name = match self {
            Item::Element { identity, value, .. } => Some(match identity {
                KnownBy::Equal => return Item::slot_of(self.path().unwrap_or_default(), value),
                KnownBy::Job(name) => name.clone(),
            }),
            Item::Section { name, .. } | Item::Line { text: name } => Some(name.clone()),
            Item::Entry { .. } | Item::Setting { .. } | Item::Pair { .. } | Item::File { .. } => {
                None
            }
        };
        self.path().unwrap_or_default().iter().cloned().chain(name).collect()
    }
}

/// What a file should hold, and what it may hold from earlier.
#[derive(Clone, Copy)]
pub struct Items<'a> {
    pub want: &'a [Item],
    pub previous: &'a [Item],
    pub recogniser: &'a dyn Recogniser,
}

/// The caller's own tests, for what stands in an item's place and is not as any of its forms has it.
pub trait Recogniser {
    /// Whether the value is ours by its look.
    fn knows(&self, item: &Item, value: &Value) -> bool;
    /// The jobs for which `knows` may hold of a handler in the array at this path. No other is asked about.
    fn likely_jobs(&self, path: &[String], handler: &Value) -> Vec<String>;
    /// Whether an entry bears a mark that we add and a person would not.
    fn is_marked(&self, item: &Item, entry: &Value) -> bool;
    /// The fields of a handler of ours that must go once it has those of `wanted`.
    fn rival_fields(&self, handler: &Object, wanted: &Object) -> Object;
}

impl<'a> Items<'a> {
    pub(super) fn all(self) -> impl Iterator<Item = &'a Item> {
        self.want.iter().chain(self.previous)
    }
}

/// How to tell our element from the others.
#[derive(Clone, Debug, PartialEq)]
pub enum KnownBy {
    /// It equals our value. One that the user had before we came stays when we leave.
    Equal,
    /// It is a handler that the `Recogniser` knows. This name tells it from our others in the array.
    Job(String),
}

/// The array holds groups, and each group holds handlers under `key`. Ours is looked for in every
/// group; a new one gets a group of its own with `fields`.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    pub key: String,
    pub fields: Object,
}

/// How a whole file is known to be ours even without the install record.
#[derive(Clone, Debug, PartialEq)]
pub enum Signature {
    /// A last line with a checksum of the rest between these two texts. A file
    /// that no longer matches was edited by the user, and is neither replaced nor removed.
    Checksum { open: String, close: String },
    /// The file contains all of these. If one is a `seal`, a file with another was edited by the user.
    Contains(Vec<String>),
    /// Whatever file lies at its path.
    Place,
}
