//! What one agent should have of a repository's parts, in either kind of sync.

use std::collections::{BTreeMap, HashMap};

use super::Repository;
use crate::agent::spec::leaves;
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::edit::config_file::format_of;
use crate::package::placing::{Content, Piece, Surface};
use crate::package::{Part, Unusable};
use crate::wiring::install::{Wiring, remark};
use crate::wiring::plan::{Goal, Install, Owner, Request, State};

/// Why a part's pieces are not written after all.
pub struct HeldBack {
    pub state: State,
    pub reason: Problem,
    /// It stays in the goal all the same.
    pub keeps_pieces: bool,
}

impl HeldBack {
    pub fn new(state: State, cause: impl Into<String>, hint: &str) -> HeldBack {
        HeldBack { state, reason: Problem::new(cause.into(), hint), keeps_pieces: false }
    }
}

impl Repository<'_> {
    /// For an agent, or with none for what serves them all.
    pub(super) fn install(&self, agent: Option<&str>) -> Install {
        let owner =
            Owner { scope: self.scope(), agent: agent.map(String::from), ..Owner::default() };
        let project = self.env.checkout.as_ref().map(|checkout| checkout.project.clone());
        Install { project, ..Install::new(owner, Default::default()) }
    }

    /// Each of these agents as it reads the repository, and told of the others.
    pub(super) fn wirings(&self, installs: &[Install]) -> Vec<Wiring<'_>> {
        let wiring = |install: &Install| {
            let mut wiring =
                Wiring::recorded(&self.env, install.owner.spec(self.registry)?, install);
            wiring.seen = self.seen.clone();
            wiring.neighbours =
                installs.iter().filter(|other| other.owner != install.owner).cloned().collect();
            Some(wiring)
        };
        installs.iter().filter_map(wiring).collect()
    }

    pub(super) fn goal(&self, wiring: &Wiring) -> Goal {
        let mut goal = Goal::new(Install {
            choices: wiring.choices.clone(),
            ..self.install(Some(&wiring.spec.id))
        });
        goal.sources.clone_from(&self.addons.sources);
        wiring.add_addons(&mut goal, &self.addons, &self.record);
        goal.install.pieces = with_settings(wiring, goal.install.pieces);
        for piece in goal.install.pieces.iter_mut().filter(|piece| !self.is_served(piece)) {
            piece.within = Some(self.place.tree.clone());
        }
        goal
    }

    /// The goals, with what reading the repository has to report.
    pub(super) fn request(&self, goals: Vec<Goal>) -> Request {
        Request {
            goals,
            problems: self.addons.problems(),
            counted: self.addons.counted.clone(),
            record: Some(self.record.clone()),
            ..Request::default()
        }
    }

    /// Whether it is for mnemo's own hooks and launcher, and no file of the checkout.
    pub(super) fn is_served(&self, piece: &Piece) -> bool {
        piece.path.starts_with(&self.env.data_dir)
    }

    /// A file there would be another repository's.
    pub(super) fn for_a_submodule(&self, pieces: &[Piece]) -> Option<HeldBack> {
        let mut files = pieces.iter().filter(|piece| !self.is_served(piece));
        let folder = self.env.show(&files.find_map(|piece| self.files.submodule_of(&piece.path))?);
        let cause = format!("it would take a file in {folder}, which is a repository of its own");
        Some(HeldBack::new(State::Impossible, cause, ""))
    }

    /// Asks about each part that has pieces in the goal.
    pub(super) fn hold_back(
        &self,
        goal: &mut Goal,
        mut judge: impl FnMut(&Part, &[Piece]) -> Option<HeldBack>,
    ) {
        let mut by_part: HashMap<(Surface, String), Vec<Piece>> = HashMap::new();
        for piece in std::mem::take(&mut goal.install.pieces) {
            by_part.entry((piece.surface, piece.name.clone())).or_default().push(piece);
        }
        let mut remarks = BTreeMap::new();
        for part in self.addons.parts.iter().filter(|part| part.body_as::<Unusable>().is_none()) {
            let Some(pieces) = by_part.remove(&(part.kind.surface, part.name.clone())) else {
                continue;
            };
            let held_back = judge(part, &pieces);
            if held_back.as_ref().is_none_or(|held_back| held_back.keeps_pieces) {
                goal.install.pieces.extend(pieces);
            }
            remarks.extend(held_back.map(|HeldBack { state, reason, .. }| {
                ((part.kind.surface, part.name.clone()), remark(part, state, reason))
            }));
        }
        // What the agent reads by itself is for the agent to approve.
        for old in &mut goal.remarks {
            if !old.is_unusable
                && let Some(new) = remarks.remove(&(old.surface, old.name.clone()))
                && old.state != State::Native
            {
                *old = new;
            }
        }
        goal.remarks.extend(remarks.into_values());
    }
}

/// Whatever goes into the file of servers comes after the settings that it needs. The agent would otherwise
/// add them itself, and the file would no longer be mnemo's alone.
fn with_settings(wiring: &Wiring, pieces: Vec<Piece>) -> Vec<Piece> {
    let target = wiring.target();
    let Some((mcp, file, key)) = target.server_table() else { return pieces };
    let (config, mut all) = (target.config_path(file, key), Vec::new());
    for piece in pieces {
        if piece.surface != Surface::Mcp && config.as_ref() == Some(&piece.path) {
            let settings = leaves(&mcp.settings)
                .into_iter()
                .map(|(path, value)| Item::Setting { path, value });
            all.extend(settings.map(|item| Piece {
                content: Content::Item(format_of(&piece.path), item),
                ..piece.clone()
            }));
        }
        all.push(piece);
    }
    all
}
