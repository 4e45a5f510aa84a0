//! The files of a project's projections. A plan creates them empty and removes them; it writes no memory.

use super::Rules;
use crate::agent::spec::Rule;
use crate::package::placing::{Piece, Surface, texts};
use crate::project::{Exposure, Place, ProjectionFile};

impl Rules<'_> {
    pub(super) fn projections(&self, notes: &mut Vec<String>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let specs = self.marker.projections.iter().filter_map(|id| self.registry.get(id));
        for rule in specs.filter_map(|spec| spec.project.projection.as_ref()) {
            pieces.extend(self.hiding(rule));
            let file = ProjectionFile::new(self.place, rule);
            let exposure = file.exposure();
            if let Some(exposure) = exposure
                && self.preview.is_some()
            {
                notes.push(file.problem(self.env, exposure).explain() + ".");
            }
            if exposure == Some(Exposure::Tracked) {
                continue;
            }
            let text = match (self.preview, file.read()) {
                (Some(block), _) if exposure.is_none() => file.text_with(block),
                (_, Ok(Some(as_it_is))) => as_it_is,
                _ => file.text_with(ProjectionFile::EMPTY_BLOCK),
            };
            pieces.extend(pieces_of(self.place, rule, text));
        }
        pieces
    }
}

/// A projection with this text, after the ignore file that hides it.
pub(super) fn pieces_of(place: &Place, rule: &Rule, text: String) -> Vec<Piece> {
    let file = ProjectionFile::new(place, rule);
    let mut pieces = Vec::new();
    if let Some(lines) = file.ignore_text()
        && file.is_inside()
    {
        let item = texts::recognised(lines, &[ProjectionFile::IGNORE_HEADER]);
        pieces.push(Piece::new(file.ignore_path(), Surface::Ignore, item));
    }
    let item = texts::recognised(text, &[ProjectionFile::BLOCK_START]);
    pieces.push(Piece::new(file.path, Surface::Projection, item));
    pieces.into_iter().map(|piece| piece.inside(Some(&place.tree))).collect()
}
