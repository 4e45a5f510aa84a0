//! `addons.toml`: reading what can be read of it, and changing it without touching the rest.

use std::path::PathBuf;

use serde_json::Value;
use toml_edit::Document;

use super::lists::{self, Lists};
use super::{Addons, Broken, declarable, kind_of_table};
use crate::agent::spec::{MNEMO, Object, Registry};
use crate::base::env::Env;
use crate::base::fs::{self, Access};
use crate::base::problem::Problem;
use crate::base::refusal::Refusal;
use crate::base::text;
use crate::edit::{self, Format, Item, Items, Recogniser, UndoInfo};
use crate::package::bundle::BUNDLE;
use crate::package::part::{Kind, Part};
use crate::package::placing::Origin;
use crate::package::table::{Table, resolve};

const MOST_ADDONS: usize = 500;
/// After so many lines that do not parse, the file is taken for something else.
const MOST_FAULTS: usize = 20;

pub struct AddonFile<'a> {
    env: &'a Env,
    path: PathBuf,
    bytes: Vec<u8>,
    withdrawn: Vec<Declaration>,
}

/// One table of the file.
#[derive(Clone, PartialEq)]
pub struct Declaration {
    pub kind: &'static Kind,
    pub name: String,
    pub fields: Object,
}

impl<'a> AddonFile<'a> {
    pub fn path(env: &Env) -> PathBuf {
        let folder = env.checkout.as_ref().map(|checkout| checkout.root.join(".agents"));
        folder.as_ref().unwrap_or(&env.config_dir).join("addons.toml")
    }

    pub fn read(env: &'a Env) -> Result<Self, Problem> {
        let path = AddonFile::path(env);
        let shown = env.show(&path);
        let bytes = match &env.checkout {
            Some(checkout) if !checkout.holds(&path) => {
                Err(std::io::Error::other("it leads out of the repository"))
            }
            Some(checkout) if checkout.ignores(&path) => Ok(None),
            Some(_) => fs::read(&path, fs::MB),
            None => {
                fs::repair_own(&path);
                fs::read(&path, fs::MB)
            }
        };
        let bytes = match bytes {
            Ok(None) if path.is_symlink() => Err("it is a link that leads nowhere".into()),
            other => other.map_err(|error| error.to_string()),
        };
        let bytes = bytes.map_err(|cause| {
            Problem::new(format!("cannot read {shown}: {cause}"), "mend or remove it")
        })?;
        let bytes = bytes.unwrap_or_default();
        if let Err(error) = str::from_utf8(&bytes) {
            let line = text::line_at(&bytes, error.valid_up_to());
            let cause = format!("{shown}:{line}: it is not UTF-8");
            return Err(Problem::new(cause, "save it as that"));
        }
        Ok(AddonFile { env, path, bytes, withdrawn: Vec::new() })
    }

    pub fn write(&self) -> Result<(), Problem> {
        let access = if self.env.checkout.is_some() { Access::Usual } else { Access::Private };
        let written = std::fs::create_dir_all(self.path.with_file_name(""))
            .and_then(|()| fs::replace(&self.path, &self.bytes, access));
        written.map_err(|error| {
            Problem::new(
                format!("cannot write {}: {error}", self.shown()),
                "make the change where the file is managed",
            )
        })
    }

    pub fn is_read_only(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| metadata.permissions().readonly())
    }

    pub fn shown(&self) -> String {
        self.env.show(&self.path)
    }

    pub fn addons(&self, registry: &Registry) -> Addons {
        let mut addons = self.parse(Some(registry), |_, _| true);
        for old in &self.withdrawn {
            // What is unsound can have been wired only earlier, and then the record has it.
            addons.withdrawn.push((old.name.clone(), old.check(self.env, registry).ok()));
            let path = old.fields.get("path").and_then(Value::as_str);
            addons.sources.extend(path.map(|path| resolve(self.env, &self.path, path)));
        }
        addons
    }

    /// One part, without the cost of reading the others. An error if a fault may hide it.
    pub fn part(&self, kind: &Kind, name: &str) -> Result<Option<Part>, Problem> {
        let mut found = self.parse(None, |other, its_name| (other, its_name) == (kind, name));
        found
            .broken
            .retain(|broken| broken.name.as_deref().is_none_or(|its_name| its_name == name));
        match (found.parts.pop().or(found.bundles.pop()), found.broken.pop()) {
            (None, Some(broken)) => Err(broken.problem),
            (part, _) => Ok(part),
        }
    }

    /// Those that are sound.
    pub fn bundles(&self) -> Vec<Part> {
        self.parse(None, |kind, _| *kind == BUNDLE).bundles
    }

    /// Without a registry, the agents that a part names are not checked.
    pub(super) fn parse(
        &self,
        registry: Option<&Registry>,
        is_wanted: impl Fn(&Kind, &str) -> bool,
    ) -> Addons {
        let (document, mut broken) = self.readable_part();
        let Some(document) = document else { return Addons { broken, ..Addons::default() } };
        let unparsed = Vec::from_iter(broken.iter().filter_map(|broken| broken.name.clone()));
        let table = |item| Table {
            env: self.env,
            file: &self.path,
            source: Some(document.raw()),
            item,
            found: None,
        };
        let (mut parts, mut sources) = (Vec::new(), Vec::new());
        let lists = Lists::read(&table(document.as_item()), registry).unwrap_or_else(|problem| {
            broken.push(Broken { kind: None, name: None, problem });
            Lists::default()
        });
        for (heading, item) in document.iter().filter(|(heading, _)| !lists::KEYS.contains(heading))
        {
            let Some((kind, entries)) = kind_of_table(heading).zip(item.as_table_like()) else {
                let mut others =
                    Vec::from_iter(declarable().map(|kind| format!("[{}.NAME]", kind.heading)));
                let last = others.pop().unwrap_or_default();
                let cause = format!("`{heading}` declares no add-on");
                let hint = format!("use {} or {last}", others.join(", "));
                let problem = table(document.as_item()).fault(heading, &cause, &hint);
                broken.push(Broken { kind: None, name: None, problem });
                continue;
            };
            for (name, entry) in entries.iter() {
                if !is_wanted(kind, name) || unparsed.iter().any(|unparsed| unparsed == name) {
                    continue;
                }
                let table = table(entry);
                sources
                    .extend(entry.get("path").and_then(|path| Some(table.resolve(path.as_str()?))));
                let part = match check_name(name) {
                    Err(Problem { cause, hint }) => Err(table.fault("", &cause, &hint)),
                    _ if parts.len() >= MOST_ADDONS => {
                        let cause = format!("there are more than {MOST_ADDONS} add-ons");
                        Err(table.fault("", &cause, "remove some"))
                    }
                    Ok(()) => read_part(kind, name, &table, registry),
                };
                match part {
                    Ok(part) => parts.push(part),
                    Err(problem) => {
                        broken.push(Broken { kind: None, name: Some(name.into()), problem })
                    }
                }
            }
        }
        let looked_at = [&sources[..], std::slice::from_ref(&self.path)].concat();
        let (bundles, parts) = parts.into_iter().partition(|part| *part.kind == BUNDLE);
        Addons { parts, bundles, broken, sources, lists, looked_at, ..Addons::default() }
    }

    /// A table that is no TOML is blanked out, so that the others still count.
    fn readable_part(&self) -> (Option<Document<String>>, Vec<Broken>) {
        let source = String::from_utf8_lossy(text::without_bom(&self.bytes));
        let mut lines = Vec::from_iter(source.split('\n'));
        let mut broken = Vec::new();
        while broken.len() < MOST_FAULTS {
            let source = lines.join("\n");
            let error = match Document::parse(source.clone()) {
                Ok(document) => return (Some(document), broken),
                Err(error) => error,
            };
            let mut at =
                text::line_at(source.as_bytes(), error.span().map_or(0, |span| span.start)) - 1;
            let is_header = |line: &&str| line.trim_start().starts_with('[') && !line.contains(',');
            // What was left open is noticed only at the next header, or at the end.
            let is_sound = |lines: &[&str]| Document::parse(lines.join("\n")).is_ok();
            if !is_sound(&lines[..at]) {
                at = (0..at).rfind(|end| is_sound(&lines[..*end])).unwrap_or(0);
            }
            let start = lines[..=at].iter().rposition(is_header);
            let end = at + 1 + lines[at + 1..].iter().take_while(|line| !is_header(line)).count();
            let name = start.and_then(|start| name_in_header(lines[start]));
            let (line, message) = (at + 1, error.message().trim());
            let cause = format!("{}:{line}: it is not valid TOML: {message}", self.shown());
            broken.push(Broken {
                kind: None,
                name,
                problem: Problem::new(cause, "correct that line"),
            });
            lines[start.unwrap_or(0)..end].fill("");
        }
        broken.iter_mut().for_each(|broken| broken.name = None);
        (None, broken)
    }

    /// What the file says under this name, of any kind.
    pub fn declarations(&self, name: &str) -> Result<Vec<Declaration>, Problem> {
        let mut found = Vec::new();
        for kind in declarable() {
            let value = edit::get(Format::Toml, &self.bytes, &[kind.heading.into(), name.into()]);
            if let Some(value) = value.map_err(|refusal| self.problem(&refusal))? {
                let fields = value.as_object().cloned().unwrap_or_default();
                found.push(Declaration { kind, name: name.into(), fields });
            }
        }
        Ok(found)
    }

    pub fn declare(&mut self, declaration: &Declaration) -> Result<(), Problem> {
        self.edit(&[declaration.item()], &[])
    }

    /// As they are written, or empty if they cannot be read.
    pub fn lists(&self) -> Lists {
        self.parse(None, |_, _| false).lists
    }

    /// Adds a name to one of the lists at the top.
    pub fn list(&mut self, key: &str, name: &str) -> Result<(), Problem> {
        self.edit_list(key, |list| {
            if !list.iter().any(|listed| listed.as_str() == Some(name)) {
                list.push(name);
            }
        })
    }

    pub fn unlist(&mut self, key: &str, name: &str) -> Result<(), Problem> {
        self.edit_list(key, |list| list.retain(|listed| listed.as_str() != Some(name)))
    }

    fn edit_list(
        &mut self,
        key: &str,
        change: impl FnOnce(&mut toml_edit::Array),
    ) -> Result<(), Problem> {
        let text = text::without_bom(&self.bytes);
        let mark = self.bytes.len() - text.len();
        let Some(edited) = lists::with_list(&String::from_utf8_lossy(text), key, change) else {
            let fault = self.parse(None, |_, _| false).problems().into_iter().next();
            return Err(fault
                .unwrap_or_else(|| Problem::new(format!("`{key}` is no list"), "correct that")));
        };
        self.bytes.splice(mark.., edited.into_bytes());
        Ok(())
    }

    pub fn withdraw(&mut self, declaration: &Declaration) -> Result<(), Problem> {
        self.withdrawn.push(declaration.clone());
        self.edit(&[], &[declaration.item()])
    }

    fn edit(&mut self, want: &[Item], previous: &[Item]) -> Result<(), Problem> {
        let items = Items { want, previous, recogniser: &AllOurs };
        let edited = edit::reconcile(Format::Toml, Some(&self.bytes), items, &UndoInfo::default());
        self.bytes = edited.map_err(|refusal| self.problem(&refusal))?.after.unwrap_or_default();
        Ok(())
    }

    fn problem(&self, refusal: &Refusal) -> Problem {
        let line = refusal.line.map_or(String::new(), |line| format!(":{line}"));
        Problem::new(format!("{}{line}: {}", self.shown(), refusal.cause), refusal.kind.remedy())
    }
}

impl Declaration {
    fn item(&self) -> Item {
        let path = vec![self.kind.heading.into(), self.name.clone()];
        Item::Entry { path, fields: self.fields.clone(), defaults: Object::new(), yields: false }
    }

    /// As it stands in the file.
    pub fn to_toml(&self) -> String {
        edit::render(Format::Toml, &[self.item()], &AllOurs)
    }

    /// Reads it as the file's own would be read. A fault names no line, since it has none yet.
    pub fn check(&self, env: &Env, registry: &Registry) -> Result<Part, Problem> {
        check_name(&self.name)?;
        let fields = toml_edit::ser::to_document(&self.fields).unwrap_or_default();
        let table = Table {
            env,
            file: &AddonFile::path(env),
            source: None,
            item: fields.as_item(),
            found: None,
        };
        read_part(self.kind, &self.name, &table, Some(registry))
    }
}

fn read_part(
    kind: &'static Kind,
    name: &str,
    table: &Table,
    registry: Option<&Registry>,
) -> Result<Part, Problem> {
    let body = (kind.read)(name, table)?;
    let agents = table
        .list("agents")?
        .map(|names| table.agent_ids("agents", names, registry))
        .transpose()?;
    Ok(Part { name: name.into(), kind, origin: Origin::Declared, agents, may_weaken: false, body })
}

/// A name goes into file names, keys and tool names in every agent.
fn check_name(name: &str) -> Result<(), Problem> {
    let is_plain = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
    let hint = match name.to_lowercase().split('-').next() {
        Some(MNEMO) => "choose a name that does not begin like mnemo's own",
        _ if !is_plain => "use up to 64 letters, digits, dashes and underscores",
        _ => return Ok(()),
    };
    Err(Problem::new(format!("`{name}` cannot name an add-on"), hint))
}

fn name_in_header(line: &str) -> Option<String> {
    let header = Document::parse(line.trim_end()).ok()?;
    let (_, kind) = header.iter().next()?;
    Some(kind.as_table_like()?.iter().next()?.0.into())
}

/// Whatever stands under a name in this file is that add-on.
struct AllOurs;

impl Recogniser for AllOurs {
    fn knows(&self, _: &Item, _: &Value) -> bool {
        true
    }

    fn likely_jobs(&self, _: &[String], _: &Value) -> Vec<String> {
        Vec::new()
    }

    fn is_marked(&self, _: &Item, _: &Value) -> bool {
        true
    }

    fn rival_fields(&self, _: &Object, _: &Object) -> Object {
        Object::new()
    }
}
