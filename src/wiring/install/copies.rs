//! The copies of our handlers that an agent makes in another of its files. It runs those, so they
//! are kept up to date, and they go when their originals do. mnemo never makes one.

use super::Wiring;
use crate::edit::Item;
use crate::package::placing::Piece;
use crate::wiring::plan::Goal;

impl Wiring<'_> {
    pub(super) fn add_copies(&self, goal: &mut Goal, recorded: &[Piece]) {
        let wanted = goal.install.pieces.iter().filter_map(|piece| self.copy_of(piece));
        let wanted = Vec::from_iter(wanted);
        let handlers = Piece::handlers_of(&wanted);
        let present = wanted.into_iter().zip(handlers).filter(|(_, found)| !found.is_empty());
        let previous = recorded.iter().filter(|piece| !goal.frozen.contains(piece));
        let previous = previous.chain(&goal.sweep).filter_map(|piece| self.copy_of(piece));
        let previous = Vec::from_iter(previous.map(Piece::into_guess));
        goal.install.pieces.extend(present.map(|(piece, _)| piece));
        goal.sweep.extend(previous);
    }

    /// `None` unless the piece is a handler in the user's hook file.
    fn copy_of(&self, piece: &Piece) -> Option<Piece> {
        let hooks = self.spec.hooks.as_ref()?;
        let place = hooks.copied_to.as_ref()?;
        let mut item = piece.item()?.clone();
        let Item::Element { path, .. } = &mut item else { return None };
        if piece.path != self.target().config_path(&hooks.file, path)? {
            return None;
        }
        *path = [&place.key[..], path.strip_prefix(&hooks.key[..])?].concat();
        let copy = Piece::new(self.path(&place.file)?, piece.surface, item);
        Some(Piece { name: piece.name.clone(), test: piece.test.clone(), ..copy })
    }
}
