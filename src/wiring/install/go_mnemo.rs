//! Taking over from the Go mnemo, whose wiring would fire twice or call commands that we lack. All
//! that the wiring half knows of it is here and in `agent-specs/go-mnemo/`. A spec's own
//! `[leftovers]` are taken away by the same means.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use serde_json::Value;

use super::Wiring;
use crate::agent::command::command_words;
use crate::agent::spec::{KeyInFile, Leftovers, MNEMO, Object};
use crate::base::env::Env;
use crate::edit::{Item, KnownBy};
use crate::package::SKILL_NAME;
use crate::package::kinds::hook;
use crate::package::placing::{OwnershipTest, Piece, Surface, texts};

/// What tells its hook scripts from a user's own.
const SCRIPT_PHRASES: [&str; 3] = ["MNEMO_AGENT", "MNEMO_SOURCE", "mnemo json"];

/// Its store, if this user has one.
pub fn store(env: &Env) -> Option<PathBuf> {
    Some(env.home.join(".mnemo").join("memory.db")).filter(|path| path.is_file())
}

/// It had no choices, so its entry stands for all hooks and all permissions.
pub(super) fn wrote(entry: &Value) -> bool {
    command_words(entry).iter().any(|word| word == "--tools=agent")
}

impl Wiring<'_> {
    fn known_leftovers(&self) -> &Leftovers {
        static NONE: LazyLock<Leftovers> = LazyLock::new(Leftovers::default);
        static BY_AGENT: LazyLock<BTreeMap<String, Leftovers>> = LazyLock::new(|| {
            toml_edit::de::from_str(include_str!("../../../agent-specs/go-mnemo/leftovers.toml"))
                .unwrap_or_default()
        });
        self.spec.leftovers.as_ref().or_else(|| BY_AGENT.get(&self.spec.id)).unwrap_or(&NONE)
    }

    pub(super) fn leftovers(&self) -> Vec<Piece> {
        let leftovers = self.known_leftovers();
        let mut pieces = self.old_files();
        if self.project().is_none() {
            pieces.extend(self.old_skill());
            for (event, script) in &leftovers.scripts {
                pieces.extend(self.old_hook(event, script).into_iter().flatten());
            }
            pieces.extend(leftovers.servers.iter().flat_map(|KeyInFile { file, key }| {
                let (fields, defaults) = Default::default();
                let entry = Item::Entry { path: key.clone(), fields, defaults, yields: false };
                let test =
                    OwnershipTest::Runs { program: MNEMO.into(), args: Vec::new(), keys: None };
                Some(self.target().config_piece(Surface::Leftover, file, entry)?.known_by(test))
            }));
            pieces.extend(leftovers.values.iter().filter_map(|place| self.old_value(place)));
        }
        pieces
    }

    /// An entry that it put where the agent never looks.
    pub(super) fn stray_server(&self) -> Option<Value> {
        if self.project().is_some() {
            return None;
        }
        self.known_leftovers().servers.iter().find_map(|KeyInFile { file, key }| {
            self.seen.value(&self.target().config_path(file, key)?, key)
        })
    }

    fn old_files(&self) -> Vec<Piece> {
        let is_in_scope =
            |file: &str| file.starts_with(['~', '{', '$']) == self.project().is_none();
        let files = self.known_leftovers().files.iter().filter(|(file, _)| is_in_scope(file));
        let target = self.target();
        files
            .filter_map(|(file, phrase)| {
                target.text_piece(Surface::Leftover, file, old_file(&[phrase]))
            })
            .collect()
    }

    fn old_skill(&self) -> Vec<Piece> {
        let folder = self.target().shared_skills().join(SKILL_NAME);
        let files = [
            ("SKILL.md", "\n# mnemo Memory"),
            ("agents/openai.yaml", "display_name: \"mnemo Memory\""),
        ];
        let piece =
            |(file, phrase)| Piece::new(folder.join(file), Surface::Leftover, old_file(&[phrase]));
        // Other agents that it set up still read it, so it is only ever replaced by ours.
        if self.spec.skill.is_some() && !self.choices.plugin {
            files.map(piece).into()
        } else {
            Vec::new()
        }
    }

    fn old_hook(&self, event: &str, script: &str) -> Option<[Piece; 2]> {
        let hooks = self.spec.hooks.as_ref()?;
        let script = self.target().text_piece(Surface::Leftover, script, old_file(&SCRIPT_PHRASES));
        let script = script.filter(Piece::is_present)?;
        let path = script.path.to_string_lossy().into_owned();
        let handler = Item::Element {
            path: hooks.list_key(&hooks.key, event),
            value: Object::new().into(),
            identity: KnownBy::Job(path.clone()),
            group: hook::group(hooks.grouped),
        };
        let handler = self.target().config_piece(Surface::Leftover, &hooks.file, handler)?;
        Some([handler.known_by(OwnershipTest::Script(path)), script])
    }

    /// It appended its key to the end of a TOML file, where it may have landed in a table of its own.
    fn old_value(&self, KeyInFile { file, key }: &KeyInFile) -> Option<Piece> {
        let root = self.seen.value(&self.target().config_path(file, key)?, &[])?;
        let (path, value) = find(&root, key)?;
        let name = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_owned);
        let is_ours = match value.as_str() {
            Some(path) => self.known_leftovers().files.keys().any(|ours| name(ours) == name(path)),
            None => value == true,
        };
        let setting = Item::Setting { path, value: value.clone() };
        let piece = self.target().config_piece(Surface::Leftover, file, setting)?;
        if is_ours { Some(piece.known_by(OwnershipTest::Place)) } else { None }
    }
}

fn old_file(phrases: &[&str]) -> Item {
    texts::recognised(String::new(), phrases)
}

/// The value at `key` below this one or any table inside it, with the whole way there.
fn find<'v>(value: &'v Value, key: &[String]) -> Option<(Vec<String>, &'v Value)> {
    if let Some(found) = key.iter().try_fold(value, |value, name| value.get(name)) {
        return Some((key.to_vec(), found));
    }
    value.as_object()?.iter().find_map(|(name, inner)| {
        let (path, found) = find(inner, key)?;
        Some(([vec![name.clone()], path].concat(), found))
    })
}
