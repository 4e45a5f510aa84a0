//! One file, who wants what in it, and what is to happen to it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::Refusal;
use crate::agent::spec::MNEMO;
use crate::base::env::Env;
use crate::edit::{self, Condition, Item, Items, StrayLines, UndoInfo};
use crate::package::placing::{Content, Mirror, Piece};

#[derive(Default)]
pub struct Step {
    /// As the first agent that uses it knows it.
    pub path: PathBuf,
    pub real: PathBuf,
    pub wanted: Vec<Claim>,
    /// What was ours here, wanted still or not.
    pub previous: Vec<Claim>,
    /// What stays here for someone who has no part in this plan.
    pub(super) kept: Vec<Piece>,
    /// The place is a file or folder of the user's that a package is made from.
    pub(super) is_source: bool,
    pub outcome: Outcome,
    /// Where what the file held is kept, since it may have had something of the user's.
    pub set_aside: Option<PathBuf>,
    /// For a link, its target.
    pub(super) before: Option<Vec<u8>>,
    pub(super) after: Option<Vec<u8>>,
    pub(super) undo: UndoInfo,
    /// A removal moved someone else's hook to another position.
    pub shifts_others: bool,
    /// What the user had written inside a section of ours.
    pub strays: StrayLines,
    /// Why the agent cannot read this file although we can, each with its line.
    pub unreadable: Vec<(Option<usize>, String)>,
}

/// A goal's interest in a file.
pub struct Claim {
    /// An index into the plan's goals.
    pub goal: usize,
    pub piece: Piece,
    /// How a wanted piece stood, unless the file was skipped unread.
    pub found: Option<Condition>,
}

#[derive(Debug, Default)]
pub enum Outcome {
    #[default]
    Unchanged,
    Created,
    Updated,
    Removed,
    Skipped(Refusal),
}

impl Outcome {
    pub fn is_change(&self) -> bool {
        matches!(self, Outcome::Created | Outcome::Updated | Outcome::Removed)
    }

    pub fn label(&self) -> &'static str {
        match self {
            Outcome::Unchanged => "unchanged",
            Outcome::Created => "created",
            Outcome::Updated => "updated",
            Outcome::Removed => "removed",
            Outcome::Skipped(_) => "skipped",
        }
    }
}

impl Step {
    pub fn claims(&self) -> impl Iterator<Item = &Claim> {
        self.wanted.iter().chain(&self.previous)
    }

    pub(super) fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.claims().map(|claim| &claim.piece)
    }

    pub(super) fn pieces_and_kept(&self) -> impl Iterator<Item = &Piece> {
        self.pieces().chain(&self.kept)
    }

    /// Every path by which the record may know the file.
    pub(super) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.pieces_and_kept().map(|piece| &piece.path).chain([&self.real])
    }

    pub fn refusal(&self) -> Option<&Refusal> {
        if let Outcome::Skipped(refusal) = &self.outcome { Some(refusal) } else { None }
    }

    /// A refusal that is not merely the user's own arrangement.
    pub fn failure(&self) -> Option<&Refusal> {
        self.refusal().filter(|refusal| refusal.kind.is_failure())
    }

    /// `~/.cursor/mcp.json:3`.
    pub fn place(&self, env: &Env, line: Option<usize>) -> String {
        env.show(&self.path) + &line.map_or(String::new(), |line| format!(":{line}"))
    }

    pub(super) fn link_target(&self) -> Option<&Path> {
        match &self.pieces().next()?.content {
            Content::Link(target) | Content::Mirror(Mirror { source: target, .. }) => Some(target),
            Content::Item(..) => None,
        }
    }

    /// Whether all of it is made from other files of its checkout.
    pub(super) fn is_generated(&self) -> bool {
        self.is_whole() && self.pieces().all(|piece| piece.within.is_some() && piece.name != MNEMO)
    }

    /// A guess at leftovers that found none is not worth a word.
    pub(super) fn matters(&self) -> bool {
        self.differs() || self.pieces().any(|piece| !piece.guessed)
    }

    /// Whether the place is to hold something of ours, and nothing of anyone else's.
    pub fn holds_only_ours(&self) -> bool {
        let is_written = |claim: &Claim| claim.found.is_some_and(|found| found != Condition::Yours);
        let Some(first) =
            self.wanted.iter().find(|claim| is_written(claim) && self.refusal().is_none())
        else {
            return false;
        };
        let Content::Item(format, item) = &first.piece.content else { return true };
        if item.path().is_none() {
            return true;
        }
        let items = Items {
            want: &[],
            previous: &distinct(&self.wanted),
            recogniser: &Piece::tests(self.pieces()),
        };
        edit::reconcile(*format, self.after.as_deref(), items, &self.undo)
            .is_ok_and(|edited| edited.after.is_none())
    }

    /// Whether the file was read and is not as it should be, be it writable or not.
    pub fn differs(&self) -> bool {
        self.before != self.after
    }
}

/// Agents that share a file want some of the same items.
pub(super) fn distinct(claims: &[Claim]) -> Vec<Item> {
    let mut seen = HashSet::new();
    let items = claims.iter().filter_map(|claim| claim.piece.item());
    items.filter(|item| seen.insert(item.place())).cloned().collect()
}
