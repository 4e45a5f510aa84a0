//! The fields of one declaration. No error quotes a value, since that may be a secret.

use std::ffi::OsStr;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use toml_edit::Item;

use super::found::{Found, plain_name};
use super::prompt_file::PromptFile;
use crate::agent::spec::{AgentSpec, Registry};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};

#[derive(Clone, Copy)]
pub struct Table<'a> {
    pub env: &'a Env,
    /// The file that declares it.
    pub file: &'a Path,
    /// That file's text. `None` for a declaration that is not in it yet.
    pub source: Option<&'a str>,
    pub item: &'a Item,
    /// For what is read out of an agent's own files: that agent's id, and the find.
    pub found: Option<(&'a str, &'a Found)>,
}

/// For a part that is named after its file or folder.
pub fn declare_path(env: &Env, path: &Path, name: fn(&Path) -> Option<&OsStr>) -> (String, Value) {
    let path = env.whole_path(path);
    let name = plain_name(&name(&path).unwrap_or_default().to_string_lossy());
    let spelt = match &env.checkout {
        Some(checkout) => {
            fs::slashed(&fs::relative(&checkout.root.join(".agents"), &fs::real(&path)))
        }
        None => env.portable(&path),
    };
    (name, json!({ "path": spelt }))
}

/// Where `~` and a relative path in a file lead. The file may be a link into a dotfiles folder.
pub fn resolve(env: &Env, file: &Path, path: &str) -> PathBuf {
    match path.strip_prefix("~/") {
        Some(rest) => env.home.join(rest),
        None => env.real(file).with_file_name(path.trim_start_matches("./")),
    }
}

impl Table<'_> {
    /// In a repository, a path that is not beside `addons.toml` counts from the root.
    pub fn resolve(&self, path: &str) -> PathBuf {
        let beside = resolve(self.env, self.file, path);
        let Some(checkout) = &self.env.checkout else { return beside };
        let [beside, from_root] =
            [beside, checkout.root.join(path)].map(|path| fs::without_dots(&path));
        let is_beside = path.starts_with('~') || (self.found.is_none() && beside.exists());
        if is_beside { beside } else { from_root }
    }

    /// Lets `read` see a find as a table, with the values that `addons.toml` may not hold.
    pub fn of_found<T>(env: &Env, agent: &str, found: &Found, read: impl FnOnce(&Table) -> T) -> T {
        let fields = found.secret_fields.as_ref().unwrap_or(&found.fields);
        // Fields that TOML cannot hold are then reported as missing.
        let document = toml_edit::ser::to_document(fields).unwrap_or_default();
        read(&Table {
            env,
            file: &found.place,
            source: None,
            item: document.as_item(),
            found: Some((agent, found)),
        })
    }

    /// The file or folder of a part that has no fields but these.
    pub fn path(&self, noun: &str, others: &[&str]) -> Result<PathBuf, Problem> {
        self.allow_only(noun, &[&["path"], others, &["agents"]].concat())?;
        let path = self.resolve(&self.required("path", self.text("path")?)?);
        self.require_readable(noun, &path)?;
        Ok(path.components().collect())
    }

    pub fn require_readable(&self, noun: &str, path: &Path) -> Result<(), Problem> {
        if !path.exists() || self.env.may_read(path) {
            return Ok(());
        }
        let cause = "it lies outside the repository, or git ignores it";
        Err(self.unfit(noun, path, cause, "keep it among the repository's files"))
    }

    /// The agent in whose format the file is written, if one is named.
    pub fn format(&self) -> Result<Option<std::sync::Arc<AgentSpec>>, Problem> {
        let Some(id) = self.text("format")? else { return Ok(None) };
        let unknown = || {
            self.fault(
                "format",
                &format!("no agent has the id `{id}`"),
                "`mnemo agents` lists them",
            )
        };
        Registry::load_once(self.env, &id).map(Some).ok_or_else(unknown)
    }

    /// One that has text.
    pub fn prompt_file(&self, noun: &str, path: &Path, key: &str) -> Result<PromptFile, Problem> {
        let mut file = PromptFile::read(path, key)
            .map_err(|cause| self.unfit(noun, path, &cause, "check the file"))?;
        file.text = self.with_bundles_folders(&file.text);
        if file.text.is_empty() {
            return Err(self.unfit(
                noun,
                path,
                "it has no text",
                &format!("write the {noun} into it"),
            ));
        }
        Ok(file)
    }

    /// A bundle's text may name its folders by variables.
    pub fn with_bundles_folders(&self, text: &str) -> String {
        self.env
            .bundle_root()
            .map_or_else(|| text.into(), |root| super::bundle_folders::in_text(root, text))
    }

    pub fn unfit(&self, noun: &str, path: &Path, cause: &str, hint: &str) -> Problem {
        self.fault("path", &format!("{} cannot be a {noun}: {cause}", self.env.show(path)), hint)
    }

    /// With a registry, aliases become ids, and an unknown name is a fault.
    pub fn agent_ids(
        &self,
        key: &str,
        names: Vec<String>,
        registry: Option<&Registry>,
    ) -> Result<Vec<String>, Problem> {
        let Some(registry) = registry else { return Ok(names) };
        let id = |name: &String| {
            let unknown = || {
                self.fault(
                    key,
                    &format!("no agent is called `{name}`"),
                    "`mnemo agents` lists them",
                )
            };
            registry.named(name).map(|spec| spec.id.clone()).ok_or_else(unknown)
        };
        names.iter().map(id).collect()
    }

    pub fn number(
        &self,
        key: &str,
        range: RangeInclusive<i64>,
        unit: &str,
    ) -> Result<Option<i64>, Problem> {
        let expected = format!("{} to {}{unit}", range.start(), range.end());
        self.read(key, &expected, |item| item.as_integer().filter(|number| range.contains(number)))
    }

    /// The line of a field, or else of the table.
    pub fn place_of(&self, key: &str) -> String {
        let Some(source) = self.source else {
            return if self.found.is_some() {
                self.env.show(self.file)
            } else {
                "it cannot be added".into()
            };
        };
        let of_key = self.item.as_table_like().and_then(|table| table.key(key)?.span());
        let offset = of_key.or(self.item.span()).map_or(0, |span| span.start);
        format!("{}:{}", self.env.show(self.file), text::line_at(source.as_bytes(), offset))
    }

    pub fn fault(&self, key: &str, cause: &str, hint: &str) -> Problem {
        // The cause names the file already.
        if self.source.is_none() && key == "path" {
            return Problem::new(cause, hint);
        }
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
