//! The fields of one declaration. No error quotes a value, since that may be a secret.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::Item;

use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};

pub struct Table<'a> {
    pub env: &'a Env,
    /// The file that declares it.
    pub file: &'a Path,
    /// That file's text. `None` for a declaration that is not in it yet.
    pub source: Option<&'a str>,
    pub item: &'a Item,
}

/// For a part that is named after its file or folder.
pub fn declare_path(env: &Env, path: &Path, name: fn(&Path) -> Option<&OsStr>) -> (String, Value) {
    let path = env.whole_path(path);
    // A file's name may hold what an add-on's may not.
    let name = name(&path).unwrap_or_default().to_string_lossy().replace(['.', ' '], "-");
    (name.trim_matches('-').into(), json!({ "path": env.portable(&path) }))
}

/// Where `~` and a relative path in a file lead. The file may be a link into a dotfiles folder.
pub fn resolve(env: &Env, file: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(rest) => env.home.join(rest),
        None => fs::real(file).with_file_name(path.trim_start_matches("./")),
    }
}

impl Table<'_> {
    pub fn resolve(&self, path: &str) -> PathBuf {
        resolve(self.env, self.file, path)
    }

    /// The file or folder of a part that has no other field, also as people read it.
    pub fn only_path(&self, noun: &str) -> Result<(PathBuf, String), Problem> {
        self.allow_only(noun, &["path", "agents"])?;
        let path = self.resolve(&self.required("path", self.text("path")?)?);
        Ok((path.components().collect(), self.env.show(&path)))
    }

    /// The line of a field, or else of the table.
    pub fn place_of(&self, key: &str) -> String {
        let Some(source) = self.source else { return "it cannot be added".into() };
        let of_key = self.item.as_table_like().and_then(|table| table.key(key)?.span());
        let offset = of_key.or(self.item.span()).map_or(0, |span| span.start);
        format!("{}:{}", self.env.show(self.file), text::line_at(source.as_bytes(), offset))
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
        Ok(self
            .read(key, "a string", |item| usable(item.as_str()))?
            .filter(|text| !text.is_empty()))
    }

    pub fn flag(&self, key: &str) -> Result<bool, Problem> {
        Ok(self.read(key, "true or false", Item::as_bool)?.unwrap_or(false))
    }

    pub fn list(&self, key: &str) -> Result<Option<Vec<String>>, Problem> {
        self.read(key, "a list of strings", |item| {
            item.as_array()?.iter().map(|value| usable(value.as_str())).collect()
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
