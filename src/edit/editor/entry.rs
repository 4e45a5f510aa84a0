//! An object under our name, and the fields that we own in it.

use serde_json::Value;

use super::Editor;
use crate::edit::digest::{has_fields, is_same};
use crate::edit::syntax::named;
use crate::edit::syntax::node::{Form, Shape, join};
use crate::edit::undo::Note;
use crate::edit::{Condition, Item, Object, Refusal, Result};

/// Whose an object is. In the user's, every change is noted so that it can be taken back.
#[derive(Clone, Copy, PartialEq)]
pub enum Whose {
    Us,
    User,
}

impl<'a> Editor<'a> {
    pub fn put_entry(&mut self, item: &'a Item) -> Result<Condition> {
        let Item::Entry { path, fields, defaults, yields } = item else {
            return Err(Refusal::wrong_format());
        };
        if self.is_one_of_several(path, fields)? {
            return Ok(Condition::Current);
        }
        if *yields && self.document.find(path)?.is_some_and(|node| node.shape != Shape::Object) {
            return Ok(Condition::Yours);
        }
        self.document.check_shape(path, Shape::Object)?;
        let whole = merged(fields, defaults);
        let Some(entry) = self.document.value_at(path)? else {
            self.create(path, &Value::Object(whole))?;
            return Ok(Condition::Missing);
        };
        let recogniser = self.items.recogniser;
        let adopted = recogniser.knows(item, &entry) && recogniser.is_marked(item, &entry);
        let owner = if !self.undo.is_theirs(path) && (adopted || self.made(item, path, &entry)) {
            self.undo.note(path, Note::Ours);
            Whose::Us
        } else if *yields {
            return Ok(Condition::Yours);
        } else {
            if !self.undo.is_theirs(path) {
                self.undo.note(path, Note::Theirs);
            }
            Whose::User
        };
        let edits = self.document.edits();
        if owner == Whose::Us {
            self.unfold_tables(path, &whole)?;
        }
        // New fields come first, since a TOML table without a header would go with its last key.
        self.set_fields(path, fields, owner)?;
        self.set_defaults(path, defaults, owner)?;
        for earlier in Vec::from_iter(self.items.earlier_forms(item)) {
            if let Item::Entry { fields, defaults, .. } = earlier {
                self.withdraw_fields(path, &merged(fields, defaults), &whole, owner)?;
            }
        }
        Ok(Condition::of(1, self.document.edits() > edits))
    }

    pub fn take_out_entry(&mut self, item: &'a Item) -> Result<()> {
        let Item::Entry { path, fields, defaults, .. } = item else { return Ok(()) };
        if self.leaves_whole(item)? {
            self.remove(path)
        } else if self.undo.is_theirs(path) && self.standing_entry(path, fields)?.is_some() {
            self.withdraw_fields(path, &merged(fields, defaults), &Object::new(), Whose::User)
        } else {
            Ok(())
        }
    }

    /// Whether a dropped item is an entry of ours that goes with all that it holds.
    pub fn leaves_whole(&self, item: &'a Item) -> Result<bool> {
        let Item::Entry { path, fields, defaults, yields } = item else { return Ok(false) };
        let Some(entry) = self.standing_entry(path, fields)? else { return Ok(false) };
        let whole = merged(fields, defaults);
        // Without undo info, an entry that runs nothing is known only by being just what we write.
        let as_written = !yields && !whole.is_empty() && is_same(&entry, &whole.into());
        let ours = as_written
            || self.made(item, path, &entry)
            || self.items.recogniser.knows(item, &entry);
        Ok(ours && !self.undo.is_theirs(path) && !self.items.wanted_paths.reaches(path))
    }

    /// The one object that stands in an entry's place.
    fn standing_entry(&self, path: &[String], fields: &Object) -> Result<Option<Value>> {
        if self.is_one_of_several(path, fields)?
            || self.document.check_shape(path, Shape::Object).is_err()
        {
            return Ok(None);
        }
        self.document.value_at(path)
    }

    /// A member of a list in which we own only the name, such as a rule for a tool, may be there more
    /// than once. Nothing then tells which is ours, and all are left to the user.
    fn is_one_of_several(&self, path: &[String], fields: &Object) -> Result<bool> {
        let name = path.last().and_then(|step| named::parse(step));
        let owns_only_the_name = name.is_some_and(|(field, _)| fields.keys().eq([field]));
        Ok(owns_only_the_name && self.document.is_repeated(path)?)
    }

    /// The undo info says that we made this entry, and it is not plainly someone else's by now.
    fn made(&self, item: &'a Item, path: &[String], entry: &Value) -> bool {
        let recogniser = self.items.recogniser;
        let is_written =
            |form: &Item| matches!(form, Item::Entry { fields, .. } if has_fields(entry, fields));
        let is_as_written = self.items.earlier_forms(item).chain([item]).any(is_written);
        self.undo.is_ours(path)
            && (is_as_written || recogniser.knows(item, entry) || recogniser.is_marked(item, entry))
    }

    /// TOML lets nothing be added to a table in braces, so those of ours get a header of their own.
    /// Not so in a list, where a header belongs to whichever member comes before it.
    fn unfold_tables(&mut self, path: &[String], ours: &Object) -> Result<()> {
        if named::up_to_list(path) != path {
            return Ok(());
        }
        for key in ours.keys() {
            let field = join(path, key);
            let has_header =
                self.document.find(path)?.is_some_and(|node| node.form == Form::Header);
            let Some(node) = self.document.find(&field)? else { continue };
            let is_inline = node.shape == Shape::Object && node.form == Form::Literal;
            if has_header && is_inline && !node.children.is_empty() {
                let value = self.document.value(node);
                self.document.remove(&field)?;
                self.add_field(path, key, &value, Whose::Us)?;
                self.document.catch_up()?;
            }
        }
        Ok(())
    }

    pub fn set_fields(&mut self, path: &[String], fields: &Object, owner: Whose) -> Result<()> {
        for (key, value) in fields {
            let field = join(path, key);
            match (self.document.value_at(&field)?, value) {
                (None, _) => self.add_field(path, key, value, owner)?,
                (Some(Value::Object(_)), Value::Object(inner)) => {
                    self.set_fields(&field, inner, self.whose(&field, owner))?;
                }
                (Some(old), _) if old == *value => {}
                (Some(_), _) => {
                    let raw = self.document.replace_later(&field, value)?;
                    if owner == Whose::User {
                        self.undo.note_if_new(&field, Note::Replaced(raw));
                    }
                }
            }
        }
        Ok(())
    }

    fn set_defaults(&mut self, path: &[String], defaults: &Object, owner: Whose) -> Result<()> {
        for (key, value) in defaults {
            let field = join(path, key);
            self.document.catch_up_to(&field)?;
            match (self.document.find(&field)?.map(|node| node.shape), value) {
                (None, _) => self.add_field(path, key, value, owner)?,
                (Some(Shape::Object), Value::Object(inner)) => {
                    self.set_defaults(&field, inner, self.whose(&field, owner))?;
                }
                (Some(_), _) => {}
            }
        }
        Ok(())
    }

    fn add_field(&mut self, path: &[String], key: &str, value: &Value, owner: Whose) -> Result<()> {
        match owner {
            Whose::Us => self.document.insert_later(path, &[key.to_owned()], value).map(drop),
            Whose::User => {
                self.create(&join(path, key), value)?;
                self.document.catch_up()
            }
        }
    }

    /// Takes back the fields of `old` that are not in `kept`, where they still hold our value.
    pub fn withdraw_fields(
        &mut self,
        path: &[String],
        old: &Object,
        kept: &Object,
        owner: Whose,
    ) -> Result<()> {
        for (key, ours) in old {
            let field = join(path, key);
            match kept.get(key) {
                Some(Value::Object(_)) => self.document.catch_up_to(&field)?,
                Some(_) => continue,
                None => self.document.catch_up_around(&field)?,
            }
            let Some(now) = self.document.value_at(&field)? else { continue };
            let inner_owner = self.whose(&field, owner);
            match (kept.get(key), ours, self.undo.noted(&field)) {
                (Some(Value::Object(kept)), Value::Object(old), _) if now.is_object() => {
                    self.withdraw_fields(&field, old, kept, inner_owner)?;
                }
                (Some(_), ..) => {}
                (None, _, Some(Note::Replaced(raw))) if is_same(&now, ours) => {
                    self.document.replace_raw(&field, raw.clone())?;
                    self.undo.retain(|noted| !noted.starts_with(&field));
                }
                (None, ..) if is_same(&now, ours) && inner_owner == Whose::Us => {
                    self.document.remove(&field)?;
                    if let Some(Note::Empty(blank)) = self.undo.noted(path) {
                        self.document.restore_blank(path, blank)?;
                    }
                }
                (None, Value::Object(old), _) if now.is_object() => {
                    self.withdraw_fields(&field, old, &Object::new(), inner_owner)?;
                    let emptied =
                        self.document.find(&field)?.is_some_and(|node| self.document.is_bare(node));
                    if emptied && self.undo.is_ours(&field) {
                        self.document.remove(&field)?;
                    }
                }
                (None, ..) => {}
            }
        }
        Ok(())
    }

    fn whose(&self, field: &[String], parent: Whose) -> Whose {
        let ours = matches!(self.undo.noted(field), Some(Note::Ours | Note::Replaced(_)));
        if ours { Whose::Us } else { parent }
    }
}

fn merged(fields: &Object, defaults: &Object) -> Object {
    let mut whole = fields.clone();
    for (key, default) in defaults {
        if let (Value::Object(inner), Value::Object(more)) =
            (whole.entry(key).or_insert_with(|| default.clone()), default)
        {
            *inner = merged(inner, more);
        }
    }
    whole
}
