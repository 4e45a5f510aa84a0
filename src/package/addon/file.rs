//! `addons.toml`: reading what can be read of it, and changing it without touching the rest.

use std::path::{Path, PathBuf};

use serde_json::Value;
use toml_edit::Document;

use super::table::Table;
use super::{Addon, AddonKind, Addons, Broken, check_name, declaration};
use crate::agent::spec::{Object, Registry};
use crate::base::env::Env;
use crate::base::fs::{self, Access};
use crate::base::problem::Problem;
use crate::base::text;
use crate::edit::{self, Format, Item, Items, Recogniser, UndoInfo};
use crate::package::Package;

const MOST_ADDONS: usize = 500;
/// After so many lines that do not parse, the file is taken for something else.
const MOST_FAULTS: usize = 20;

pub struct AddonFile<'a> {
    pub(super) env: &'a Env,
    path: PathBuf,
    bytes: Vec<u8>,
    withdrawn: Vec<Declaration>,
}

/// One table of the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Declaration {
    pub kind: AddonKind,
    pub name: String,
    pub fields: Object,
}

impl<'a> AddonFile<'a> {
    pub fn read(env: &'a Env) -> Result<Self, Problem> {
        let path = Addons::path(env);
        let shown = env.show(&path);
        fs::repair_own(&path);
        let bytes = match fs::read(&path, fs::MB) {
            Ok(None) if path.is_symlink() => Err("it is a link that leads nowhere".into()),
            other => other.map_err(|error| error.to_string()),
        };
        let bytes = bytes.map_err(|cause| {
            Problem::new(format!("cannot read {shown}: {cause}"), "mend or remove it")
        })?;
        let bytes = bytes.unwrap_or_default();
        if let Err(error) = str::from_utf8(&bytes) {
            let line = text::line_at(&bytes, error.valid_up_to());
            return Err(Problem::new(
                format!("{shown}:{line}: it is not UTF-8"),
                "save it as that",
            ));
        }
        Ok(AddonFile { env, path, bytes, withdrawn: Vec::new() })
    }

    pub fn write(&self) -> Result<(), Problem> {
        let written = std::fs::create_dir_all(&self.env.config_dir)
            .and_then(|()| fs::replace(&self.path, &self.bytes, Access::Private));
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

    /// Where `~` and a relative path in the file lead. The file may be a link into a dotfiles folder.
    pub(super) fn resolve(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(rest) => self.env.home.join(rest),
            None => fs::real(&self.path)
                .parent()
                .unwrap_or(Path::new(""))
                .join(path.trim_start_matches("./")),
        }
    }

    pub fn addons(&self, registry: &Registry) -> Addons {
        let Addons { valid, mut broken, mut sources, .. } = self.parse(|_, _| true);
        let paths = self.withdrawn.iter().filter_map(|old| old.fields.get("path")?.as_str());
        sources.extend(paths.map(|path| self.resolve(path)));
        let mut checked = Vec::new();
        for addon in valid {
            match with_agent_ids(addon, registry) {
                Ok(addon) => checked.push(addon),
                Err(fault) => broken.push(fault),
            }
        }
        let package = |it: &Declaration| match it.check(self.env, registry) {
            Ok(addon) => addon.package,
            Err(_) => Package { name: it.name.clone(), ..Package::default() },
        };
        Addons {
            valid: checked,
            broken,
            withdrawn: self.withdrawn.iter().map(package).collect(),
            sources,
        }
    }

    pub(super) fn parse(&self, is_wanted: impl Fn(AddonKind, &str) -> bool) -> Addons {
        let (document, mut broken) = self.readable_part();
        let Some(document) = document else { return Addons { broken, ..Addons::default() } };
        let unparsed = Vec::from_iter(broken.iter().filter_map(|it| it.name.clone()));
        let (mut valid, mut sources) = (Vec::new(), Vec::new());
        for (heading, item) in document.iter() {
            let kind = AddonKind::ALL.into_iter().find(|kind| kind.table() == heading);
            let Some((kind, entries)) = kind.zip(item.as_table_like()) else {
                let place = Table::new(self, document.raw(), document.as_item()).place_of(heading);
                let hint = "use [servers.NAME], [skills.NAME], [rules.NAME] or [hooks.NAME]";
                let problem =
                    Problem::new(format!("{place}: `{heading}` declares no add-on"), hint);
                broken.push(Broken { name: None, problem });
                continue;
            };
            for (name, entry) in entries.iter() {
                if !is_wanted(kind, name) || unparsed.iter().any(|it| it == name) {
                    continue;
                }
                sources
                    .extend(entry.get("path").and_then(|path| Some(self.resolve(path.as_str()?))));
                let table = Table::new(self, document.raw(), entry);
                let addon = match check_name(name) {
                    Err(Problem { cause, hint }) => Err(table.fault("", &cause, &hint)),
                    _ if valid.len() >= MOST_ADDONS => Err(table.fault(
                        "",
                        &format!("there are more than {MOST_ADDONS} add-ons"),
                        "remove some",
                    )),
                    Ok(()) => declaration::read(kind, name, &table),
                };
                match addon {
                    Ok(addon) => valid.push(addon),
                    Err(problem) => broken.push(Broken { name: Some(name.into()), problem }),
                }
            }
        }
        Addons { valid, broken, withdrawn: Vec::new(), sources }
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
                text::line_at(source.as_bytes(), error.span().map_or(0, |it| it.start)) - 1;
            let is_header = |line: &&str| line.trim_start().starts_with('[') && !line.contains(',');
            // What was left open is noticed only at the next header, or at the end.
            let is_sound = |lines: &[&str]| Document::parse(lines.join("\n")).is_ok();
            if !is_sound(&lines[..at]) {
                at = (0..at).rfind(|end| is_sound(&lines[..*end])).unwrap_or(0);
            }
            let start = lines[..=at].iter().rposition(is_header);
            let end = at + 1 + lines[at + 1..].iter().take_while(|line| !is_header(line)).count();
            let name = start.and_then(|start| name_in_header(lines[start]));
            let cause = format!(
                "{}:{}: it is not valid TOML: {}",
                self.shown(),
                at + 1,
                error.message().trim()
            );
            broken.push(Broken { name, problem: Problem::new(cause, "correct that line") });
            lines[start.unwrap_or(0)..end].fill("");
        }
        broken.iter_mut().for_each(|it| it.name = None);
        (None, broken)
    }

    /// What the file says under this name, of any kind.
    pub fn declarations(&self, name: &str) -> Result<Vec<Declaration>, Problem> {
        let mut found = Vec::new();
        for kind in AddonKind::ALL {
            let value = edit::get(Format::Toml, &self.bytes, &[kind.table(), name.into()]);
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

    fn problem(&self, refusal: &crate::base::refusal::Refusal) -> Problem {
        let line = refusal.line.map_or(String::new(), |line| format!(":{line}"));
        Problem::new(format!("{}{line}: {}", self.shown(), refusal.cause), refusal.kind.remedy())
    }
}

impl Declaration {
    fn item(&self) -> Item {
        let path = vec![self.kind.table(), self.name.clone()];
        Item::Entry { path, fields: self.fields.clone(), defaults: Object::new(), yields: false }
    }

    /// As it stands in the file.
    pub fn to_toml(&self) -> String {
        let items = Items { want: &[self.item()], previous: &[], recogniser: &AllOurs };
        let edited = edit::reconcile(Format::Toml, None, items, &UndoInfo::default());
        String::from_utf8_lossy(&edited.ok().and_then(|it| it.after).unwrap_or_default()).into()
    }

    /// Reads it as the file's own would be read. A fault names no line, since it has none yet.
    pub fn check(&self, env: &Env, registry: &Registry) -> Result<Addon, Problem> {
        check_name(&self.name)?;
        let file =
            AddonFile { env, path: Addons::path(env), bytes: Vec::new(), withdrawn: Vec::new() };
        let fields = toml_edit::ser::to_document(&self.fields).unwrap_or_default();
        let table = Table::unplaced(&file, fields.as_item());
        let addon = declaration::read(self.kind, &self.name, &table)?;
        with_agent_ids(addon, registry).map_err(|broken| broken.problem)
    }
}

fn with_agent_ids(mut addon: Addon, registry: &Registry) -> Result<Addon, Broken> {
    for name in addon.agents.iter_mut().flatten() {
        let Some(spec) = registry.named(name) else {
            let cause = format!("{}: no agent is called `{name}`", addon.place);
            let problem = Problem::new(cause, "`mnemo agents` lists them");
            return Err(Broken { name: Some(addon.package.name), problem });
        };
        name.clone_from(&spec.id);
    }
    Ok(addon)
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
