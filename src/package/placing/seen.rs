//! What an agent's files hold, read once however many packages ask.

use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::texts::{self, UsersText};
use crate::edit::config_file::{format_of, value_in};
use crate::edit::{Format, parse_named_step};

/// Its clones share what it has read, so none may outlive a write.
#[derive(Clone, Default)]
pub struct Seen(Arc<Mutex<Files>>);

#[derive(Default)]
struct Files {
    /// By file, and for JSON by top-level key: most of a large file is never asked for.
    values: HashMap<(OsString, Vec<String>), Option<Value>>,
    /// By their type, and what was read.
    readings: HashMap<(TypeId, OsString), Box<dyn Any + Send>>,
}

impl Seen {
    pub fn has_key(&self, path: &Path, key: &[String]) -> bool {
        self.look_at(path, key, |_| ()).is_some()
    }

    /// As `value_in`.
    pub fn value(&self, path: &Path, key: &[String]) -> Option<Value> {
        self.look_at(path, key, Value::clone)
    }

    fn look_at<T>(&self, path: &Path, key: &[String], look: impl Fn(&Value) -> T) -> Option<T> {
        let depth = usize::from(format_of(path) == Format::Json);
        let (top, rest) = key.split_at(depth.min(key.len()));
        let mut files = self.files();
        let part =
            files.values.entry((path.into(), top.into())).or_insert_with(|| value_in(path, top));
        rest.iter().try_fold(part.as_ref()?, |value, step| member(value, step)).map(look)
    }

    pub fn users_text(&self, path: &Path) -> UsersText {
        self.once(path, || texts::users_text(path))
    }

    /// Each type is read once from a source, which must say all that the reading depends on. Other threads go
    /// on meanwhile.
    pub fn once<T: Any + Send + Clone>(
        &self,
        source: impl Into<OsString>,
        read: impl FnOnce() -> T,
    ) -> T {
        let key = (TypeId::of::<T>(), source.into());
        if let Some(known) = self.files().readings.get(&key).and_then(|any| any.downcast_ref::<T>())
        {
            return known.clone();
        }
        let value = read();
        self.files().readings.insert(key, Box::new(value.clone()));
        value
    }

    fn files(&self) -> MutexGuard<'_, Files> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn member<'v>(value: &'v Value, step: &str) -> Option<&'v Value> {
    match (value, parse_named_step(step)) {
        (Value::Array(list), Some((field, name))) => {
            list.iter().find(|member| member[field] == name)
        }
        _ => value.get(step),
    }
}
