//! A value that the file needs for our items to work, such as a format version, or one that is an item itself.

use super::Editor;
use crate::edit::syntax::node::Shape;
use crate::edit::undo::Note;
use crate::edit::{Condition, Item, Refusal, Result};

impl<'a> Editor<'a> {
    pub fn put_setting(&mut self, item: &'a Item) -> Result<Condition> {
        let (Item::Setting { path, value } | Item::Pair { path, value }) = item else {
            return Err(Refusal::wrong_format());
        };
        let parent = path.split_last().map_or(&path[..], |(_, parent)| parent);
        self.document.check_shape(parent, Shape::Object)?;
        let Some(now) = self.document.value_at(path)? else {
            self.create(path, value)?;
            return Ok(Condition::Missing);
        };
        let holds = |old: &Item| matches!(old, Item::Setting { value, .. } if *value == now);
        let outdated = now != *value
            && matches!(self.undo.noted(path), Some(Note::SetAmong(_)))
            && self.items.earlier_forms(item).any(holds);
        if outdated {
            self.document.replace(path, value)?;
        }
        self.undo.note_if_new(path, Note::Theirs);
        Ok(Condition::of(1, outdated))
    }

    /// Notes what else the file holds beside each new setting, once the other items are accounted for.
    pub fn note_new_settings(&mut self) -> Result<()> {
        for item in self.items.want {
            if let Item::Setting { path, .. } = item
                && self.undo.is_ours(path)
            {
                let others = self.count_other_values()?;
                self.undo.note(path, Note::SetAmong(others));
            }
        }
        Ok(())
    }

    pub fn take_out_setting(&mut self, item: &Item) -> Result<()> {
        let (Item::Setting { path, value } | Item::Pair { path, value }) = item else {
            return Ok(());
        };
        if self.document.value_at(path)?.as_ref() != Some(value) {
            return Ok(());
        }
        let goes = match self.undo.noted(path) {
            note if matches!(item, Item::Pair { .. }) => note == Some(&Note::Ours),
            // Whatever was added since may rely on it.
            Some(Note::SetAmong(others)) => self.count_other_values()? <= *others,
            Some(_) => false,
            // Anyone might write the same number or flag, but not the same string,
            // and nobody would miss it in a file that held only our items besides.
            None => {
                value.is_string()
                    || self.items.recogniser.knows(item, value)
                    || (self.document.edits() > 0 && self.document.root().scalars == 1)
            }
        };
        if goes { self.remove(path) } else { Ok(()) }
    }

    /// How many values the file would hold without any of our items.
    fn count_other_values(&self) -> Result<usize> {
        let mut rest = self.clone();
        rest.items = self.items.all_dropped().into();
        rest.listings.clear();
        for item in self.items.wanted_and_dropped() {
            if let Item::Setting { path, .. } | Item::Pair { path, .. } = item
                && matches!(self.undo.noted(path), Some(Note::Ours | Note::SetAmong(_)))
            {
                rest.document.remove(path)?;
            }
        }
        rest.take_out_all_but_settings()?;
        Ok(rest.document.root().scalars)
    }
}
