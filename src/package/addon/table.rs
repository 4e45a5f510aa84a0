//! The fields of one declaration. No error quotes a value, since that may be a secret.

use toml_edit::Item;

use super::AddonFile;
use crate::base::problem::Problem;
use crate::base::text;

pub(super) struct Table<'a> {
    pub file: &'a AddonFile<'a>,
    /// `None` for a declaration that is not in the file yet.
    source: Option<&'a str>,
    item: &'a Item,
}

impl<'a> Table<'a> {
    pub fn new(file: &'a AddonFile, source: &'a str, item: &'a Item) -> Self {
        Table { file, source: Some(source), item }
    }

    pub fn unplaced(file: &'a AddonFile, item: &'a Item) -> Self {
        Table { file, source: None, item }
    }

    /// The line of a field, or else of the table.
    pub fn place_of(&self, key: &str) -> String {
        let Some(source) = self.source else { return "it cannot be added".into() };
        let of_key = self.item.as_table_like().and_then(|table| table.key(key)?.span());
        let offset = of_key.or(self.item.span()).map_or(0, |span| span.start);
        format!("{}:{}", self.file.shown(), text::line_at(source.as_bytes(), offset))
    }

    pub fn fault(&self, key: &str, cause: &str, hint: &str) -> Problem {
        Problem::new(format!("{}: {cause}", self.place_of(key)), hint)
    }

    pub fn has(&self, key: &str) -> bool {
        self.item.get(key).is_some()
    }

    pub fn allow_only(&self, noun: &str, keys: &[&str]) -> Result<(), Problem> {
        let hint = format!("a {noun} takes {}", keys.join(", "));
        let table =
            self.item.as_table_like().ok_or_else(|| self.fault("", "this is no table", &hint))?;
        match table.iter().find(|(key, _)| !keys.contains(key)) {
            Some((key, _)) => Err(self.fault(key, &format!("`{key}` means nothing here"), &hint)),
            None => Ok(()),
        }
    }

    pub fn required<T>(&self, key: &str, value: Option<T>) -> Result<T, Problem> {
        value.ok_or_else(|| {
            self.fault(key, &format!("`{key}` is missing or empty"), "give it a value")
        })
    }

    pub fn read<T>(
        &self,
        key: &str,
        expected: &str,
        read: impl Fn(&Item) -> Option<T>,
    ) -> Result<Option<T>, Problem> {
        let wrong = || {
            self.fault(key, &format!("`{key}` has a wrong value"), &format!("make it {expected}"))
        };
        self.item.get(key).map(|item| read(item).ok_or_else(wrong)).transpose()
    }

    pub fn text(&self, key: &str) -> Result<Option<String>, Problem> {
        Ok(self.read(key, "a string", |item| usable(item.as_str()))?.filter(|it| !it.is_empty()))
    }

    pub fn flag(&self, key: &str) -> Result<bool, Problem> {
        Ok(self.read(key, "true or false", Item::as_bool)?.unwrap_or(false))
    }

    pub fn list(&self, key: &str) -> Result<Option<Vec<String>>, Problem> {
        self.read(key, "a list of strings", |item| {
            item.as_array()?.iter().map(|it| usable(it.as_str())).collect()
        })
    }

    pub fn pairs(&self, key: &str) -> Result<Vec<(String, String)>, Problem> {
        let pairs = self.read(key, "a table of strings", |item| {
            let pair = |(name, value): (&str, &Item)| Some((name.into(), usable(value.as_str())?));
            item.as_table_like()?.iter().map(pair).collect()
        });
        Ok(pairs?.unwrap_or_default())
    }
}

/// No program can be given a zero byte.
fn usable(text: Option<&str>) -> Option<String> {
    text.filter(|text| !text.contains('\0')).map(String::from)
}
