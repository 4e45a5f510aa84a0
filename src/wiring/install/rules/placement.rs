//! Which of a project's files get the protocol, so that no agent loses sight of the user's own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::{Rules, Wiring, imports, is_link_as_text};
use crate::agent::spec::{AgentSpec, Hooks, Moment, Rule};
use crate::base::fs;
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{self, Item};
use crate::package::PROTOCOL;
use crate::package::kinds::hook;
use crate::package::placing::texts::{self, SECTION, is_the_users};
use crate::package::placing::{Piece, Surface};
use crate::project::vcs::git;

const SHARED: &str = "AGENTS.md";
/// Several agents read this only while there is no `AGENTS.md`, teammates' agents included.
const FALLBACK: &str = "CLAUDE.md";
const NOTE: &str = include_str!("../../../../templates/project-note.md");

impl Rules<'_> {
    /// The shared section and each agent's own rules, with a note for an agent that gets neither.
    pub(super) fn protocol(&self, notes: &mut Vec<String>) -> Vec<Piece> {
        let shared = self.shared_file();
        let mut pieces = Vec::from_iter(shared.map(|file| self.section(file, SECTION, PROTOCOL)));
        let mut unseeing: BTreeMap<Option<String>, Vec<&str>> = BTreeMap::new();
        for spec in self.agents() {
            let own = self.own_rules(spec, shared);
            let sees_shared = shared.is_some_and(|file| self.sees(spec, file));
            if own.is_empty()
                && !sees_shared
                && !self.marker.private
                && !self.is_told_by_hooks(spec)
            {
                unseeing.entry(self.cure(spec, shared)).or_default().push(&spec.name);
            }
            pieces.extend(own);
        }
        let is_link = is_link_as_text(&self.path(SHARED));
        for (cure, names) in unseeing {
            let cure =
                cure.map(|cure| format!(" To cure that, {cure}, and run `mnemo init` again."));
            notes.push(unseen_note(&names, shared, is_link) + &cure.unwrap_or_default());
        }
        pieces
    }

    /// Every place where `protocol` may ever have put something.
    pub(super) fn every_place(&self) -> Vec<Piece> {
        let mut pieces = Vec::from_iter(self.agents().flat_map(|spec| self.own_places(spec)));
        // An agent that is merely detected has a say in where the shared section goes.
        let read = self.registry.specs.iter().flat_map(|spec| &spec.project.reads);
        let files: BTreeSet<&str> = read.map(String::as_str).chain([SHARED, FALLBACK]).collect();
        pieces.extend(files.into_iter().map(|file| self.section(file, SECTION, PROTOCOL)));
        pieces
    }

    /// The places that `protocol` uses for this agent alone.
    pub(super) fn own_places(&self, spec: &AgentSpec) -> Vec<Piece> {
        let (section, rule) = (spec.project.section.iter(), spec.project.rule.iter());
        let section = section.map(|file| self.section(file, section_name(spec), PROTOCOL));
        section.chain(rule.map(|rule| self.rule(rule))).collect()
    }

    /// `AGENTS.md`, unless creating it would hide one of the user's files from an agent.
    fn shared_file(&self) -> Option<&str> {
        let in_use = self.registry.specs.iter().filter(|spec| {
            spec.project.first_only
                && (self.marker.agents.contains(&spec.id) || spec.is_detected(self.env))
        });
        let hidden = in_use
            .flat_map(|spec| spec.project.reads.iter().skip_while(|file| *file != SHARED))
            .map(String::as_str);
        let users =
            [SHARED, FALLBACK].into_iter().chain(hidden).find(|file| self.has_users_text(file));
        let hides_nested = || {
            self.place.git_dir.is_some()
                && !self.path(SHARED).exists()
                && git::tracks_below(&self.place.tree, FALLBACK)
        };
        let file = match users {
            None if hides_nested() => return None,
            users => users.unwrap_or(SHARED),
        };
        if self.may_hold_section(file) && !is_link_as_text(&self.path(file)) {
            Some(file)
        } else {
            None
        }
    }

    fn has_users_text(&self, file: &str) -> bool {
        is_the_users(&self.path(file)) && !is_link_as_text(&self.path(file))
    }

    /// With `--private`, a section goes only into a file that git ignores.
    fn may_hold_section(&self, file: &str) -> bool {
        let is_ignored = || {
            git::is_ignored(&self.place.tree, Path::new(file))
                && !self.place.tracks(&self.path(file))
        };
        !self.marker.private || self.place.git_dir.is_none() || is_ignored()
    }

    /// A sync then gives it the project's instructions, wherever they stand.
    fn is_told_by_hooks(&self, spec: &AgentSpec) -> bool {
        let wiring = Wiring::of_user(self.env, spec, self.record);
        let can_speak = |hooks: &Hooks| {
            [Moment::SessionStart, Moment::Prompt].into_iter().any(|at| hooks.can_speak_at(at))
        };
        self.record.get(&wiring.owner).is_some()
            && hook::serving(&wiring.target()).is_ok_and(can_speak)
    }

    fn sees(&self, spec: &AgentSpec, file: &str) -> bool {
        let mut read =
            spec.project.reads.iter().filter(|name| *name == file || self.path(name).exists());
        if spec.project.first_only {
            read.next().is_some_and(|first| first == file)
        } else {
            read.any(|name| name == file)
        }
    }

    /// What the user can do so that this agent sees the project's instructions too.
    fn cure(&self, spec: &AgentSpec, shared: Option<&str>) -> Option<String> {
        let project = &spec.project;
        if !project.reads.iter().any(|file| file == SHARED) {
            let (own, shared) = (project.section.as_ref()?, shared?);
            return Some(format!("create {own} with a line that tells it to read {shared}"));
        }
        let mut earlier = project.reads.iter().take_while(|file| *file != SHARED);
        let hiding = earlier.find(|file| project.first_only && self.path(file).exists());
        match (hiding, shared) {
            (Some(file), Some(shared)) => {
                Some(format!("merge {file}, which it reads instead, into {shared}"))
            }
            (None, Some(FALLBACK)) => Some(format!(
                "move your own text from there to a new {SHARED}, put the line `@{SHARED}` into {FALLBACK}"
            )),
            (None, Some(file)) => Some(format!("copy your own text from {file} to a new {SHARED}")),
            (_, None) if is_link_as_text(&self.path(SHARED)) => None,
            (_, None) => Some(format!("create {SHARED} with a line of your own")),
        }
    }

    fn own_rules(&self, spec: &AgentSpec, shared: Option<&str>) -> Vec<Piece> {
        let users = |file: &&String| self.has_users_text(file) && self.may_hold_section(file);
        if let Some(file) = spec.project.section.as_ref().filter(users) {
            let beside_shared = shared
                .is_some_and(|shared| imports::brings_in(&self.path(file), &self.path(shared)));
            let text = if beside_shared { NOTE } else { PROTOCOL };
            return vec![self.section(file, section_name(spec), text)];
        }
        let Some(rule) = &spec.project.rule else { return Vec::new() };
        let hidden = if self.marker.private { self.hiding(rule) } else { None };
        hidden.into_iter().chain([self.rule(rule)]).collect()
    }

    /// Where the Go mnemo made the rule a section, the file may hold the user's text too.
    fn rule(&self, rule: &Rule) -> Piece {
        let bytes = fs::read_or_empty(&self.path(&rule.file), FILE_LIMIT);
        match edit::section(&bytes, SECTION) {
            Some(_) => self.section(&rule.file, SECTION, PROTOCOL),
            None => self.piece(&rule.file, texts::rule_file(rule, PROTOCOL)),
        }
    }

    fn section(&self, file: &str, name: &str, text: &str) -> Piece {
        self.piece(file, texts::section(name, text))
    }

    fn piece(&self, file: &str, item: Item) -> Piece {
        Piece::new(self.path(file), Surface::Rules, item).inside(Some(&self.place.tree))
    }
}

fn section_name(spec: &AgentSpec) -> &str {
    spec.project.section_name.as_deref().unwrap_or(SECTION)
}

fn unseen_note(names: &[&str], shared: Option<&str>, is_link: bool) -> String {
    let why = match shared {
        Some(file) => format!("does not read {file} here"),
        None if is_link => {
            format!("gets no section in {SHARED}, a link that git checked out as text")
        }
        None => format!("gets no {SHARED}, which would hide the {FALLBACK} files in subfolders"),
    };
    let (first, others) = names.split_first().unwrap_or((&"", &[]));
    let also = match others {
        [] => String::new(),
        _ => format!(" The same goes for {}.", others.join(", ")),
    };
    format!("{first} {why}, so it relies on what `mnemo setup` gives it.{also}")
}
