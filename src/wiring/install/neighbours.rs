//! What mnemo writes for one agent into a folder that another agent reads too.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::wiring::Wiring;
use crate::agent::spec::Registry;
use crate::package::placing::{Content, Piece, Surface};
use crate::package::{Addons, Part};
use crate::wiring::plan::{Goal, Install, Record};

/// By a part's surface and name, its pieces for each of the other agents.
#[derive(Default)]
pub struct NeighbourPieces(HashMap<(Surface, String), Vec<Vec<Piece>>>);

impl NeighbourPieces {
    pub fn of(&self, part: &Part) -> &[Vec<Piece>] {
        self.0.get(&(part.kind.surface, part.name.clone())).map_or(&[], Vec::as_slice)
    }
}

impl Wiring<'_> {
    /// Whether it reads a folder in which the other gets skills, commands or subagents.
    pub(super) fn reads_from(&self, other: &Wiring) -> bool {
        let spec = other.spec;
        let skills = spec.skill.iter().flat_map(|skill| [&skill.link, &skill.copy, &skill.own]);
        let commands = spec.commands.iter().map(|commands| &commands.file);
        let subagents = spec.subagents.iter().map(|subagents| &subagents.file);
        let places = skills.chain(commands).flatten().chain(subagents);
        let folders = self.borrowed_folders();
        places.filter_map(|place| other.path(place)).any(|place| lies_in(&folders, &place))
    }

    fn borrowed_folders(&self) -> Vec<PathBuf> {
        let skills = self.spec.skill.iter().flat_map(|skill| &skill.reads);
        let commands = self.spec.commands.iter().flat_map(|commands| &commands.reads);
        let subagents = self.spec.subagents.iter().flat_map(|subagents| &subagents.reads);
        skills.chain(commands).chain(subagents).filter_map(|folder| self.path(folder)).collect()
    }

    /// What the other agents get in the folders that this one reads.
    pub(super) fn neighbour_pieces(&self, addons: &Addons, record: &Record) -> NeighbourPieces {
        let (folders, mut all) = (self.borrowed_folders(), NeighbourPieces::default());
        let lies_in_a_folder = |part: &&Part| {
            part.kind.spec_tables.iter().any(|table| ["skill", "subagents"].contains(table))
        };
        let parts = Vec::from_iter(addons.parts.iter().filter(lies_in_a_folder).cloned());
        if folders.is_empty() || parts.is_empty() {
            return all;
        }
        let (native, waiting) = (addons.native.clone(), addons.waiting.clone());
        let addons = Addons { parts, native, waiting, ..Addons::default() };
        for install in &self.neighbours {
            let id = install.owner.agent.as_ref();
            let Some(spec) = id.and_then(|id| Registry::load_once(&self.env, id)) else { continue };
            let mut other = Wiring::recorded(&self.env, &spec, install);
            if !self.reads_from(&other) {
                continue;
            }
            other.seen = self.seen.clone();
            // Each step leaves one out, so this ends even if two agents read each other's folders.
            let is_third = |third: &&Install| third.owner != install.owner;
            other.neighbours = self.neighbours.iter().filter(is_third).cloned().collect();
            let mut goal = Goal::new(other.install());
            other.add_addons(&mut goal, &addons, record);
            let mut by_part = HashMap::<_, Vec<_>>::new();
            for piece in goal.install.pieces {
                if lies_in(&folders, &piece.path) {
                    by_part.entry((piece.surface, piece.name.clone())).or_default().push(piece);
                }
            }
            for (part, pieces) in by_part {
                all.0.entry(part).or_default().push(pieces);
            }
        }
        all
    }

    /// Another agent's pieces in place of its own, if they give it all that its own would.
    pub(super) fn shared_or_own(&self, own: Vec<Piece>, others: &[Vec<Piece>]) -> Vec<Piece> {
        let shared_skills = self.target().shared_skills();
        if own.is_empty() || own.iter().any(|piece| piece.path.starts_with(&shared_skills)) {
            return own;
        }
        let serves = |theirs: &&Vec<Piece>| {
            own.iter().all(|own| theirs.iter().any(|other| does_as_well(other, own)))
        };
        others.iter().find(serves).cloned().unwrap_or(own)
    }
}

fn lies_in(folders: &[PathBuf], path: &Path) -> bool {
    folders.iter().any(|folder| path.starts_with(folder))
}

fn does_as_well(other: &Piece, own: &Piece) -> bool {
    match (&other.content, &own.content) {
        (Content::Mirror(other), Content::Mirror(own)) => {
            (other.as_copy || !own.as_copy)
                && own.changes.iter().all(|(file, text)| other.changes.get(file) == Some(text))
        }
        _ => other.path.file_name() == own.path.file_name() && other.content == own.content,
    }
}
