//! `.agents/addons.lock`: what `sync --shared` has generated, for whom and from what. Each line stands by
//! itself, so that git can merge two branches by keeping the lines of both. It is a repository's word, so
//! an entry counts only where the checkout holds just what it records.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agent::spec::{Object, stays_inside};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::base::{fs, text};
use crate::edit::config_file::value_in;
use crate::edit::{Item, KnownBy};
use crate::package::Part;
use crate::package::bundle::BUNDLE;
use crate::package::kinds::KINDS;
use crate::package::placing::{Content, Mirror, Piece, texts};
use crate::wiring::plan::{Install, Owner, Record, Scope};

const VERSION: u64 = 1;
const SIZE_LIMIT: u64 = 8 * fs::MB;

#[derive(Clone, Default)]
pub struct Lock {
    pub agents: BTreeSet<String>,
    pub pins: BTreeSet<Pin>,
    /// By file.
    entries: BTreeMap<String, Vec<Entry>>,
}

/// All in `addons.toml` that decides what is generated from one bundle. Its address may be a path of this
/// machine, and the commit says enough.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Pin {
    pub bundle: String,
    pub commit: Option<String>,
    pub subfolder: String,
    pub agents: Option<Vec<String>>,
    /// Each as `KIND:NAME`.
    pub parts: BTreeSet<String>,
    pub skip: BTreeSet<String>,
    pub weaken: BTreeSet<String>,
    /// The parts that were held back for lack of approval, and so are out of step.
    pub untrusted: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
pub struct Entry {
    pub file: String,
    #[serde(flatten)]
    form: Form,
    /// As `KIND:NAME`.
    pub part: String,
    /// The part's source.
    pub from: String,
    #[serde(rename = "for")]
    pub agents: BTreeSet<String>,
}

#[derive(Clone, PartialEq, Deserialize, Serialize)]
#[serde(tag = "is", rename_all = "kebab-case")]
enum Form {
    File { digest: String },
    Folder { digest: String },
    Entry { key: Vec<String>, digest: String },
    Element { key: Vec<String>, value: Value },
    Pair { key: Vec<String>, value: Value },
    Setting { key: Vec<String>, value: Value },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Line {
    Version { mnemo_lock: u64 },
    Agent { agent: String },
    Pin(Pin),
    Entry(Entry),
}

impl Lock {
    pub fn path(tree: &Path) -> PathBuf {
        tree.join(".agents").join("addons.lock")
    }

    pub fn new(agents: BTreeSet<String>, pins: BTreeSet<Pin>) -> Lock {
        Lock { agents, pins, entries: BTreeMap::new() }
    }

    /// Empty if there is none.
    pub fn read(env: &Env) -> Result<Lock, Problem> {
        let mut lock = Lock::default();
        let Some(checkout) = &env.checkout else { return Ok(lock) };
        let path = Lock::path(&checkout.root);
        let fault = |cause: &str| {
            Problem::new(
                format!(".agents/addons.lock{cause}"),
                "restore it with git, or take that out",
            )
        };
        if !checkout.holds(&path) {
            return Err(fault(" leads out of the repository"));
        }
        let bytes = fs::read(&path, SIZE_LIMIT)
            .map_err(|error| fault(&format!(" cannot be read: {error}")))?;
        let bytes = bytes.unwrap_or_default();
        for (number, line) in (1..).zip(text::decode_lossy(&bytes).lines()) {
            // Both sides of a conflict are right about their own files.
            if line.trim().is_empty()
                || ["<<<<<<<", "=======", "|||||||", ">>>>>>>"]
                    .iter()
                    .any(|mark| line.starts_with(mark))
            {
                continue;
            }
            match serde_json::from_str(line) {
                Ok(Line::Version { mnemo_lock }) if mnemo_lock > VERSION => {
                    return Err(Problem::new(
                        ".agents/addons.lock was written by a newer mnemo",
                        "upgrade this one",
                    ));
                }
                Ok(Line::Version { .. }) => {}
                Ok(Line::Agent { agent }) => drop(lock.agents.insert(agent)),
                Ok(Line::Pin(pin)) => drop(lock.pins.insert(pin)),
                Ok(Line::Entry(entry)) if stays_inside(&entry.file) => lock.add(entry),
                Ok(Line::Entry(_)) => {
                    return Err(fault(&format!(":{number}: it names a file outside the checkout")));
                }
                Err(_) => return Err(fault(&format!(":{number}: it is no line of a lock"))),
            }
        }
        Ok(lock)
    }

    pub fn add(&mut self, entry: Entry) {
        let entries = self.entries.entry(entry.file.clone()).or_default();
        match entries.iter_mut().find(|known| known.form == entry.form && known.part == entry.part)
        {
            Some(known) => known.agents.extend(entry.agents),
            None => entries.push(entry),
        }
    }

    pub fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.entries.values().flatten()
    }

    pub fn entries_at(&self, env: &Env, path: &Path) -> &[Entry] {
        let file = env.checkout.as_ref().and_then(|checkout| checkout.relative(path));
        file.and_then(|file| self.entries.get(&file)).map_or(&[], Vec::as_slice)
    }

    pub fn text(&self) -> String {
        let agents = self.agents.iter().map(|agent| json!({ "agent": agent }).to_string());
        let pins = self.pins.iter().map(|pin| json!(pin).to_string());
        let entries = BTreeSet::from_iter(self.entries().map(|entry| json!(entry).to_string()));
        let lines = [json!({ "mnemo_lock": VERSION }).to_string()]
            .into_iter()
            .chain(agents)
            .chain(pins)
            .chain(entries);
        lines.map(|line| line + "\n").collect()
    }

    pub fn has_file(&self, env: &Env, path: &Path) -> bool {
        !self.entries_at(env, path).is_empty()
    }

    /// Whether the agent has the part from generated files, its own or those that it would have got anyway.
    pub fn gives(&self, env: &Env, agent: &str, part: &Part, pieces: &[&Piece]) -> bool {
        let (label, Some(checkout)) = (part.label(), &env.checkout) else { return false };
        let is_there =
            |entry: &Entry| entry.part == label && checkout.root.join(&entry.file).exists();
        (!pieces.is_empty()
            && pieces.iter().all(|piece| self.entries_at(env, &piece.path).iter().any(is_there)))
            || (self.agents.contains(agent)
                && self.entries().any(|entry| entry.agents.contains(agent) && is_there(entry)))
    }

    /// The files, and the keys in files, that are no source.
    pub fn places(&self, env: &Env) -> HashSet<(PathBuf, Vec<String>)> {
        let place = |entry: &Entry| {
            let key = match &entry.form {
                Form::File { .. } | Form::Folder { .. } => Vec::new(),
                Form::Element { key, value } => Item::slot_of(key, value),
                Form::Entry { key, .. } | Form::Pair { key, .. } | Form::Setting { key, .. } => {
                    key.clone()
                }
            };
            Some((fs::real(&env.checkout.as_ref()?.root.join(&entry.file)), key))
        };
        self.entries().filter_map(place).collect()
    }

    /// What the install record would say, had the files been written on this machine.
    pub fn as_record(&self, env: &Env, scope: &Scope) -> Record {
        let mut by_agent: BTreeMap<&String, Vec<Piece>> =
            self.agents.iter().map(|agent| (agent, Vec::new())).collect();
        for (entry, piece) in self.entries().filter_map(|entry| Some((entry, entry.as_piece(env)?)))
        {
            entry
                .agents
                .iter()
                .for_each(|agent| by_agent.entry(agent).or_default().push(piece.clone()));
        }
        let install = |(agent, pieces): (&String, Vec<Piece>)| {
            let owner =
                Owner { scope: scope.clone(), agent: Some(agent.clone()), ..Owner::default() };
            Install { owner, pieces, ..Install::default() }
        };
        Record::unsaved(by_agent.into_iter().map(install).collect())
    }
}

impl Entry {
    pub fn of(env: &Env, agent: &str, part: &Part, piece: &Piece) -> Option<Entry> {
        let checkout = env.checkout.as_ref()?;
        let form = match &piece.content {
            Content::Mirror(mirror) => Form::Folder { digest: mirror.digest.clone()? },
            Content::Item(_, Item::File { text, .. }) => Form::File { digest: text_digest(text) },
            Content::Item(_, Item::Entry { path, fields, defaults, .. }) => {
                let whole = Object::from_iter(defaults.clone().into_iter().chain(fields.clone()));
                Form::Entry { key: path.clone(), digest: value_digest(whole.into()) }
            }
            Content::Item(_, Item::Element { path, value, .. }) => {
                Form::Element { key: path.clone(), value: value.clone() }
            }
            Content::Item(_, Item::Pair { path, value }) => {
                Form::Pair { key: path.clone(), value: value.clone() }
            }
            Content::Item(_, Item::Setting { path, value }) => {
                Form::Setting { key: path.clone(), value: value.clone() }
            }
            Content::Item(_, Item::Section { .. } | Item::Line { .. }) | Content::Link(_) => {
                return None;
            }
        };
        let source = part.origin.place().or_else(|| part.body.sources().into_iter().next());
        let bundle = part.origin.bundle().map(|name| format!("{}:{name}", BUNDLE.noun));
        let from = bundle
            .or_else(|| checkout.relative(&source?))
            .unwrap_or_else(|| ".agents/addons.toml".into());
        Some(Entry {
            file: checkout.relative(&piece.path)?,
            form,
            part: part.label(),
            from,
            agents: [agent.into()].into(),
        })
    }

    /// Its part's.
    pub fn name(&self) -> &str {
        self.part.split_once(':').map_or("", |(_, name)| name)
    }

    pub fn for_only(&self, agent: &str) -> Entry {
        Entry { agents: [agent.into()].into(), ..self.clone() }
    }

    /// Whether it is a value that someone may have written by hand just so.
    pub fn is_plain_value(&self) -> bool {
        matches!(self.form, Form::Element { .. } | Form::Pair { .. } | Form::Setting { .. })
    }

    /// Or a whole folder.
    pub fn is_whole_file(&self) -> bool {
        matches!(self.form, Form::File { .. } | Form::Folder { .. })
    }

    pub fn has_the_form_of(&self, other: &Entry) -> bool {
        self.form == other.form
    }

    /// Two agents that read one file may each have their own form of an entry, and only one is written.
    pub fn stands_for(&self, other: &Entry) -> bool {
        match (&self.form, &other.form) {
            (Form::Entry { key, .. }, Form::Entry { key: its_key, .. }) => key == its_key,
            _ => self.has_the_form_of(other),
        }
    }

    /// Whether the checkout has just what it records.
    pub fn is_as_recorded(&self, env: &Env) -> bool {
        let Some(Piece { path, .. }) = self.as_piece(env) else { return false };
        match &self.form {
            Form::File { .. } | Form::Entry { .. } => true,
            Form::Folder { digest } => fs::Tree::in_repository(&path, &|file| env.may_read(file))
                .is_ok_and(|tree| tree.digest(&Default::default()) == *digest),
            Form::Element { key, value } => value_in(&path, key)
                .is_some_and(|list| list.as_array().is_some_and(|list| list.contains(value))),
            Form::Pair { key, value } | Form::Setting { key, value } => {
                value_in(&path, key).as_ref() == Some(value)
            }
        }
    }

    /// `None` unless the checkout has what it records. A plan checks that of a folder.
    pub fn as_piece(&self, env: &Env) -> Option<Piece> {
        let root = &env.checkout.as_ref()?.root;
        let path = root.join(&self.file);
        let (noun, name) = self.part.split_once(':')?;
        let surface = KINDS.iter().find(|kind| kind.noun == noun)?.surface;
        if !env.checkout.as_ref()?.holds(&path) {
            return None;
        }
        let item = match self.form.clone() {
            Form::Folder { digest } => {
                let source = root.join(if stays_inside(&self.from) {
                    &self.from
                } else {
                    ".agents/addons.toml"
                });
                let mirror = Mirror {
                    digest: Some(digest),
                    goes_with_source: true,
                    ..Mirror::of(source, true)
                };
                let piece = Piece::with(path, surface, Content::Mirror(mirror));
                return Some(Piece { name: name.into(), ..piece.inside(Some(root)) });
            }
            Form::File { digest } => {
                let bytes = fs::read_or_empty(&path, fs::MB);
                let whole = text::decode_lossy(&bytes);
                let (text, checksum) = whole
                    .trim_end()
                    .rsplit_once('\n')
                    .filter(|(text, _)| text_digest(text) == digest)?;
                if checksum.starts_with('#') {
                    texts::with_checksum(text.into(), "#", "")
                } else {
                    texts::markdown(text.into())
                }
            }
            Form::Entry { key, digest } => {
                let value =
                    value_in(&path, &key).filter(|value| value_digest(value.clone()) == digest)?;
                Item::Entry {
                    path: key,
                    fields: value.as_object()?.clone(),
                    defaults: Object::new(),
                    yields: true,
                }
            }
            Form::Element { key, value } => {
                Item::Element { path: key, value, identity: KnownBy::Equal, group: None }
            }
            Form::Pair { key, value } => Item::Pair { path: key, value },
            Form::Setting { key, value } => Item::Setting { path: key, value },
        };
        Some(Piece { name: name.into(), ..Piece::new(path, surface, item).inside(Some(root)) })
    }
}

/// Whatever its line ends.
fn text_digest(text: &str) -> String {
    text::sha256(text.replace("\r\n", "\n").trim_end().as_bytes())
}

fn value_digest(mut value: Value) -> String {
    value.sort_all_objects();
    text::sha256(value.to_string().as_bytes())
}
