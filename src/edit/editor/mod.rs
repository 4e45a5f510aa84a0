//! Reconciling a document: the order of the work, the containers, and the final check.

mod arrays;
mod element;
mod entry;
mod listing;
mod setting;

use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use serde_json::Value;

use super::document::Document;

use super::index::Index;
use super::item::Items;

use super::syntax::named;
use super::syntax::node::{Form, Node, Shape};
use super::syntax::paths::{PathSet, Routes};
use super::undo::Note;
use super::{Condition, Format, Item, Refusal, Result, Spliced, UndoInfo};

use element::ListKey;
use listing::Listing;

pub use element::{Element, Located};

#[derive(Clone)]
pub struct Editor<'a> {
    pub document: Document,
    pub undo: UndoInfo,
    pub items: Rc<Index<'a>>,
    /// Each with the document's count of parses.
    pub listings: HashMap<ListKey<'a>, (usize, Rc<Listing>)>,
}

pub fn reconcile(
    format: Format,
    text: &[u8],
    exists: bool,
    items: Items,
    undo: &mut UndoInfo,
) -> Result<Spliced> {
    let mut editor = Editor::new(format, text.to_vec(), items, undo.clone())?;
    editor.forget_what_is_gone();
    if format == Format::Json && editor.document.root().form == Form::Implied {
        editor.undo.existed = exists;
    }

    let (rest, handlers) = (editor.digest_of_the_rest(), editor.foreign_handlers()?);
    let found = editor.pass();
    // A file that needs no edit is fine, however it is written.
    if (found.is_err() || editor.document.edits() > 0)
        && let Some(obstacle) = editor.document.obstacle_in(text)
    {
        return Err(obstacle);
    }
    let found = found.map_err(|refusal| editor.document.before_edits(refusal))?;
    let (edits, handlers_after) = (editor.document.edits(), editor.foreign_handlers()?);
    if edits > 0 {
        let settled = editor.pass()?.iter().all(|found| !found.is_drift());
        let values_after = handlers_after.iter().map(|handler| &handler.value);
        let same_handlers = handlers.iter().map(|handler| &handler.value).eq(values_after);
        let same_rest = same_handlers && rest == editor.digest_of_the_rest();
        if !(settled && same_rest && edits == editor.document.edits()) {
            return Err(Refusal::unsafe_edit());
        }
    }
    let shifted = handlers.iter().zip(&handlers_after).any(|(old, new)| {
        old.value.is_object() && (old.index, old.inner) != (new.index, new.inner)
    });
    editor.forget_what_is_gone();
    *undo = editor.undo;
    Ok(Spliced { text: editor.document.into_text(), found, shifted, strays: Default::default() })
}

impl<'a> Editor<'a> {
    pub fn new(format: Format, text: Vec<u8>, items: Items<'a>, undo: UndoInfo) -> Result<Self> {
        if items.all().any(|item| item.path().is_none_or(<[String]>::is_empty)) {
            return Err(Refusal::wrong_format());
        }
        let items = Rc::new(Index::of(items));
        let document = Document::parse(format, text, items.paths.clone())?;
        Ok(Editor { document, undo, items, listings: HashMap::new() })
    }

    fn pass(&mut self) -> Result<Vec<Condition>> {
        let items = Rc::clone(&self.items);
        self.take_out_all_but_settings()?;
        // Whether a setting can go depends on what is left.
        items.dropped.iter().try_for_each(|item| self.take_out_setting(item))?;
        let found = items.want.iter().map(|item| self.put(item)).collect::<Result<_, _>>()?;
        self.document.catch_up()?;
        self.note_new_settings()?;
        Ok(found)
    }

    fn put(&mut self, item: &'a Item) -> Result<Condition> {
        match item {
            // The other elements of its array do not concern it.
            Item::Element { path, .. } => self.document.catch_up_to(path)?,
            _ => self.document.catch_up_around(item.path().unwrap_or_default())?,
        }
        match (item, Element::of(item)) {
            (_, Some(element)) => self.put_element(element),
            (Item::Setting { .. } | Item::Pair { .. }, _) => self.put_setting(item),
            _ => self.put_entry(item),
        }
    }

    /// Most go together. What is left of them, and what needs more care, goes one by one.
    pub fn take_out_all_but_settings(&mut self) -> Result<()> {
        let items = Rc::clone(&self.items);
        let mut leaving = Vec::new();
        for &item in &items.dropped {
            if let Some(element) = Element::of(item) {
                leaving.extend(self.leaving_handlers(element)?);
            } else if self.leaves_whole(item)? {
                leaving.extend(item.path().map(Vec::from));
            }
        }
        for path in &mut leaving {
            while self.goes_with_its_container(path)? {
                path.pop();
            }
        }
        let containers = BTreeSet::from_iter(self.document.remove_inner(&leaving)?);
        for &item in &items.dropped {
            match Element::of(item) {
                Some(element) => self.take_out_element(element)?,
                None => self.take_out_entry(item)?,
            }
        }
        for container in &containers {
            if let Some(Note::Empty(blank)) = self.undo.noted(container) {
                self.document.restore_blank(container, blank)?;
            }
        }
        Ok(())
    }

    /// Whether `prune` would remove the container once this member has gone.
    fn goes_with_its_container(&self, member: &[String]) -> Result<bool> {
        let container = &member[..member.len().saturating_sub(1)];
        let node = self.document.find(container)?;
        Ok(!container.is_empty()
            && node.is_some_and(|node| self.document.holds_one_thing(node))
            && !self.undo.is_theirs(container)
            && !self.items.wanted_paths.reaches(container))
    }

    /// Sets a missing value, with the objects on the way to it, and notes whose they all are.
    pub fn create(&mut self, path: &[String], value: &Value) -> Result<()> {
        let depth = self.document.depth(path);
        let (container, keys) = path.split_at_checked(depth).ok_or_else(Refusal::unsafe_edit)?;
        self.add(container, keys, value)?;
        for made in (depth + 1..=path.len()).filter_map(|length| path.get(..length)) {
            self.undo.note(made, Note::Ours);
        }
        Ok(())
    }

    /// Adds to an existing container, and notes how that was.
    pub fn add(&mut self, path: &[String], keys: &[String], value: &Value) -> Result<()> {
        let had_root = self.document.root().form == Form::Literal;
        let blank = self.document.insert_later(path, keys, value)?;
        let made_root = !had_root && self.document.root().form == Form::Literal;
        match blank {
            _ if made_root => self.undo.note(path, Note::Ours),
            Some(blank) if self.undo.noted(path).is_none_or(|old| *old == Note::Theirs) => {
                self.undo.note(path, Note::Empty(blank));
            }
            _ => self.undo.note_if_new(path, Note::Theirs),
        }
        Ok(())
    }

    /// Removes a value, and the containers that this empties unless they were there before us.
    pub fn remove(&mut self, path: &[String]) -> Result<()> {
        self.document.remove(path)?;
        path.split_last().map_or(Ok(()), |(_, parent)| self.prune(parent))
    }

    pub fn prune(&mut self, path: &[String]) -> Result<()> {
        if let Some(Note::Empty(blank)) = self.undo.noted(path) {
            return self.document.restore_blank(path, blank);
        }
        let Some(node) = self.document.find(path)? else {
            // A TOML table without a header goes with its last key.
            return path.split_last().map_or(Ok(()), |(_, parent)| self.prune(parent));
        };
        if self.undo.is_theirs(path) || !self.document.is_bare(node) || node.form == Form::Implied {
            return Ok(());
        }
        if self.items.wanted_paths.reaches(path) {
            self.undo.note_if_new(path, Note::Ours);
        } else if !path.is_empty() || self.undo.existed || self.document.is_only_root() {
            self.remove(path)?;
        }
        Ok(())
    }

    /// The undo info may tell of an edit that never reached the file, or that someone took back.
    fn forget_what_is_gone(&mut self) {
        let (root, paths) = (self.document.root(), &self.items.paths);
        let slots = PathSet::from_iter(self.items.wanted_and_dropped().map(Item::slot));
        self.undo.retain(|path| match root.chain(path).split_last() {
            // Only the items' paths were parsed, so nothing is known of what lies elsewhere.
            _ if !paths.touches(path) => true,
            Some((node, parents)) if parents.len() == path.len() => {
                !(slots.goes_below(path) && node.children.is_empty())
            }
            // Elements are noted under their list, by a name that is no index.
            Some((node, parents)) => {
                let is_element = matches!(path.get(parents.len()..), Some([name]) if named::parse(name).is_none());
                node.shape == Shape::List && is_element
            }
            None => false,
        });
    }

    /// A digest of every key and value that lies off the items' paths.
    fn digest_of_the_rest(&self) -> u64 {
        self.digest(self.document.root(), &self.items.paths.routes(), 0)
    }

    /// The digests are summed, as moving a TOML header changes the order of keys but not their meaning.
    fn digest(&self, node: &Node, paths: &Routes, place: u64) -> u64 {
        let hash = |bytes: &[u8]| {
            let mut hasher = DefaultHasher::new();
            (place, bytes).hash(&mut hasher);
            hasher.finish()
        };
        if paths.end_here() {
            return 0;
        }
        let mut steps = paths.next_steps();
        if node.form == Form::Literal && !steps.any(|step| named::container_of(step) == node.shape)
        {
            return hash(self.document.raw(node));
        }
        let mut sum = if paths.is_empty() { place } else { node.passed_over as u64 };
        for child in node.children.iter().filter(|child| child.form != Form::Filler) {
            let key = child.key.as_bytes();
            sum = sum.wrapping_add(self.digest(child, &paths.through(key), hash(key)));
        }
        sum
    }
}
