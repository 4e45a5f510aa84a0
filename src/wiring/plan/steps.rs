//! Sorting pieces into one step for each real file.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::path::PathBuf;

use super::Step;
use super::keeping::Sources;
use crate::base::fs::Resolver;
use crate::edit::Item;
use crate::package::placing::Piece;

#[derive(Default)]
pub(super) struct Steps {
    steps: Vec<Step>,
    by_real_path: HashMap<OsString, usize>,
    resolver: Resolver,
}

impl Steps {
    /// The step for a piece's file, which is added if it is the first there.
    pub fn of(&mut self, piece: &Piece) -> &mut Step {
        let real = piece.real_path(&mut self.resolver);
        let index = *self.by_real_path.entry(real.clone().into()).or_insert_with(|| {
            self.steps.push(Step { path: piece.path.clone(), real, ..Step::default() });
            self.steps.len() - 1
        });
        &mut self.steps[index]
    }

    /// Has the piece stay, if its file has a step.
    pub fn keep(&mut self, piece: &Piece) {
        let real = piece.real_path(&mut self.resolver);
        if let Some(&index) = self.by_real_path.get(real.as_os_str()) {
            self.steps[index].kept.push(piece.clone());
        }
    }

    pub fn finish<'a>(mut self, sources: impl Iterator<Item = &'a PathBuf>) -> Vec<Step> {
        let sources = Sources::of(sources, &mut self.resolver);
        for step in &mut self.steps {
            step.is_source = sources.meet(&step.real);
        }
        let place = |piece: &Piece| piece.item().map(Item::place);
        for step in self.steps.iter_mut().filter(|step| !step.kept.is_empty()) {
            let kept: HashSet<_> = step.kept.iter().map(place).collect();
            step.previous.retain(|claim| !kept.contains(&place(&claim.piece)));
        }
        self.steps
    }
}
