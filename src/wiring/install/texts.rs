//! A package's rule and skills.

use std::path::{Path, PathBuf};

use super::Wiring;
use crate::agent::spec::{Instructions, MNEMO, Rule};
use crate::base::env::Os;
use crate::base::fs;
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{self, Item, KnownBy, Signature};
use crate::package::Skill;
use crate::wiring::plan::{Content, Mirror, Piece, Surface};

/// What the markers of mnemo's own section start with.
pub const SECTION: &str = "mnemo:";

/// The same for another package's, before its name.
const ADDON_SECTION: &str = "mnemo:addon:";

pub fn section(name: &str, text: &str) -> Item {
    Item::Section { name: name.into(), text: text.into() }
}

/// A whole file, whose last line is a checksum in a comment.
pub fn signed(text: String, open: &str, close: &str) -> Item {
    let open = format!("{open} {MNEMO}:checksum");
    Item::File { text, signature: Signature::Checksum { open, close: close.into() } }
}

pub fn markdown(text: String) -> Item {
    signed(text, "<!--", "-->")
}

/// A whole file that is known by what it contains.
pub fn recognised(text: String, by: &[&str]) -> Item {
    Item::File {
        text,
        signature: Signature::Contains(by.iter().map(|text| (*text).into()).collect()),
    }
}

/// The blank line before the checksum is for formatters.
pub fn rule_file(rule: &Rule, text: &str) -> Item {
    markdown(rule.text_with(&format!("{}\n\n", text.trim_end())))
}

/// The skill as files of its own, in a folder of skills.
pub fn skill_in(skills: &Path, skill: &Skill) -> Piece {
    match skill {
        Skill::Text { name, text } => {
            Piece::new(skills.join(name).join("SKILL.md"), Surface::Skill, markdown(text.clone()))
        }
        Skill::Folder { name, path, digest } => mirror(skills.join(name), path, digest, true),
    }
}

fn mirror(place: PathBuf, source: &Path, digest: &Option<String>, as_copy: bool) -> Piece {
    let mirror = Mirror { source: source.into(), digest: digest.clone(), as_copy };
    Piece::with(place, Surface::Skill, Content::Mirror(mirror))
}

/// What a file holds besides sections of ours.
#[derive(Clone, Copy)]
pub struct UsersText {
    /// A blank file must not count, or the answer would change once a section is in it.
    pub exists: bool,
    pub characters: usize,
}

pub fn users_text(path: &Path) -> UsersText {
    let Ok(Some(bytes)) = fs::read(path, FILE_LIMIT) else {
        return UsersText { exists: path.exists(), characters: 0 };
    };
    let text = edit::without_sections(&bytes, is_our_section);
    let characters = String::from_utf8_lossy(&text).chars().count();
    UsersText { exists: !text.trim_ascii().is_empty(), characters }
}

pub fn is_the_users(path: &Path) -> bool {
    users_text(path).exists
}

pub fn is_our_section(name: &str) -> bool {
    name == SECTION || name.starts_with(ADDON_SECTION)
}

impl Wiring<'_> {
    pub(super) fn instructions(&self) -> Vec<Piece> {
        let (Some(instructions), Some(rule)) = (&self.spec.instructions, &self.package.rule) else {
            return Vec::new();
        };
        let users = |file: &Option<String>| {
            file.as_ref()
                .and_then(|file| self.path(file))
                .is_some_and(|path| self.seen.users_text(&path).exists)
        };
        let source = rule.source.as_deref().map(fs::real);
        let is_source = |file: &Option<String>| {
            source.is_some()
                && file.as_ref().and_then(|file| self.path(file)).map(|it| fs::real(&it)) == source
        };
        let would_hide = users(&instructions.hides) && !users(&instructions.section);
        let own_file = instructions.rule.as_ref().map(|rule| rule.file.clone());
        // The agent reads that very file already.
        if is_source(&instructions.section)
            || is_source(&own_file)
            || (would_hide && is_source(&instructions.hides))
        {
            return Vec::new();
        }
        match self.rule_as_section(instructions) {
            Some(piece) if !would_hide => vec![piece],
            _ => self.rule_as_file(instructions),
        }
    }

    pub(super) fn every_instruction(&self) -> Vec<Piece> {
        let both =
            |it: &Instructions| self.rule_as_section(it).into_iter().chain(self.rule_as_file(it));
        self.spec.instructions.iter().flat_map(both).collect()
    }

    fn section_name(&self) -> String {
        match &self.package.name {
            name if name == MNEMO => SECTION.into(),
            name => format!("{ADDON_SECTION}{name}:"),
        }
    }

    fn rule_as_section(&self, instructions: &Instructions) -> Option<Piece> {
        self.text_piece(
            Surface::Instructions,
            instructions.section.as_ref()?,
            section(&self.section_name(), &self.package.rule.as_ref()?.text),
        )
    }

    fn rule_as_file(&self, instructions: &Instructions) -> Vec<Piece> {
        let rule = instructions.rule.as_ref();
        let Some(file) = rule.and_then(|rule| {
            self.text_piece(
                Surface::Instructions,
                &rule.file,
                rule_file(rule, &self.package.rule.as_ref()?.text),
            )
        }) else {
            return Vec::new();
        };
        let listing = instructions.listed_in.as_ref().and_then(|list| {
            let value = file.path.to_string_lossy().into_owned().into();
            let item = Item::Element {
                path: list.key.clone(),
                value,
                identity: KnownBy::Equal,
                group: None,
            };
            self.config_piece(Surface::Instructions, &list.file, item)
        });
        [Some(file), listing].into_iter().flatten().collect()
    }

    pub(super) fn shared_skills(&self) -> PathBuf {
        self.env.home.join(".agents").join("skills")
    }

    pub(super) fn skills(&self) -> Vec<Piece> {
        let Some(places) = &self.spec.skill else { return Vec::new() };
        let folder = |file: &Option<String>| self.path(file.as_ref()?);
        let shared = self.shared_skills();
        let linked = |skills: &Path, skill: &Skill| match skill {
            // Windows allows links only to administrators and developers.
            _ if self.env.os == Os::Windows => skill_in(skills, skill),
            Skill::Folder { name, path, digest } => mirror(skills.join(name), path, digest, false),
            Skill::Text { name, .. } => {
                Piece::with(skills.join(name), Surface::Skill, Content::Link(shared.join(name)))
            }
        };
        let mut pieces = Vec::new();
        for skill in &self.package.skills {
            pieces.push(match skill {
                Skill::Text { .. } => skill_in(&shared, skill),
                Skill::Folder { .. } => linked(&shared, skill),
            });
            pieces.extend(folder(&places.link).map(|skills| linked(&skills, skill)));
            pieces.extend(folder(&places.copy).map(|skills| skill_in(&skills, skill)));
        }
        pieces
    }

    /// Why the agent cannot have a user's rule.
    pub(super) fn rule_gap(&self) -> Option<String> {
        self.package.rule.as_ref()?.source.as_ref()?;
        self.spec
            .instructions
            .is_none()
            .then(|| "it reads no instructions for every project".into())
    }

    /// The same for a skill.
    pub(super) fn skill_gap(&self) -> Option<String> {
        let Skill::Folder { digest, .. } = self.package.skills.first()? else { return None };
        let Some(places) = &self.spec.skill else { return Some("it has no skills".into()) };
        let needs_copy = places.copy.is_some() || self.env.os == Os::Windows;
        (needs_copy && digest.is_none()).then(|| "it needs a copy, and the folder is unreadable or has more than 2,000 files or 64 MB".into())
    }
}
