//! Taking the rules out: all of them for `deinit`, and one agent's for `init --drop`.

use std::collections::BTreeSet;

use super::{Rules, projections};
use crate::agent::spec::{AgentSpec, Registry, Rule};
use crate::base::env::Env;
use crate::base::fs;
use crate::package::placing::Piece;
use crate::project::{Marker, Place};
use crate::wiring::plan::{Goal, Record, Request, Scope};

impl Rules<'_> {
    /// Undoes `init` in every checkout of this project that it was run in.
    pub fn removal(env: &Env, registry: &Registry, record: &Record, place: &Place) -> Request {
        let marker = &place.readable_marker().unwrap_or_else(|| Marker::new(String::new()));
        let rules = Rules { env, registry, record, place, marker, preview: None };
        let sweep = if marker.id.is_empty() { Vec::new() } else { rules.unrecorded() };
        let notes = Vec::from_iter(rules.inherited_note());
        let mut goals = vec![Goal { notes, ..Goal::leaving(rules.install(Vec::new()), sweep) }];
        let others = record.checkouts(&place.root).filter(|install| {
            install.owner != rules.owner() && matches!(install.owner.scope, Scope::Rules { .. })
        });
        goals.extend(others.map(|install| Goal::leaving(install.clone(), Vec::new())));
        Request { goals, ..Request::default() }
    }

    /// What may be there without a record: projections, which a save writes in any worktree, and if
    /// `init` is not on record, all that it may have written.
    fn unrecorded(&self) -> Vec<Piece> {
        let projects = || self.registry.specs.iter().map(|spec| &spec.project);
        let projections = || projects().filter_map(|project| project.projection.as_ref());
        let mut pieces = Vec::from_iter(projections().flat_map(|rule| self.in_any_checkout(rule)));
        if !self.knows_rules() {
            let leftovers = self.agents().flat_map(|spec| self.leftovers(spec));
            let protocol = self.every_place().into_iter().chain(leftovers);
            if !self.marker.no_rules {
                pieces.extend(protocol.filter(|piece| !self.is_untouchable(piece)));
            }
            pieces.push(self.marker_piece());
            pieces.extend(self.marker_ignore());
            let rules = projects().filter_map(|project| project.rule.as_ref());
            pieces.extend(rules.chain(projections()).filter_map(|rule| self.hiding(rule)));
        }
        pieces.into_iter().map(Piece::into_guess).collect()
    }

    /// What an agent that is dropped may have left without a record.
    pub fn left_by(&self, spec: &AgentSpec) -> Vec<Piece> {
        let project = &spec.project;
        let mut pieces =
            Vec::from_iter(project.projection.iter().flat_map(|rule| self.in_any_checkout(rule)));
        if !self.knows_rules() {
            pieces.extend(
                self.own_places(spec).into_iter().filter(|piece| !self.is_untouchable(piece)),
            );
        }
        pieces.into_iter().map(Piece::into_guess).collect()
    }

    fn in_any_checkout(&self, projection: &Rule) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for place in self.place.checkouts() {
            let written = projections::pieces_of(&place, projection, String::new());
            pieces.extend(written.into_iter().filter(|piece| !place.tracks(&piece.path)));
        }
        pieces
    }

    fn inherited_note(&self) -> Option<String> {
        let inherited = self.recorded().filter(|piece| piece.inherited && piece.path.exists());
        let inside = inherited.flat_map(|piece| piece.path.strip_prefix(&self.place.tree));
        let files = Vec::from_iter(BTreeSet::from_iter(inside.map(fs::slashed))).join(", ");
        if files.is_empty() {
            return None;
        }
        Some(format!("The rules that came with the repository stay: {files}."))
    }
}
