//! The user's parts, added to an agent's goal beside mnemo's own.

use super::wiring::{Wiring, gap};
use crate::agent::command::Job;
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::package::kinds::KINDS;
use crate::package::placing::{Choices, HookLevel, OwnershipTest, Piece, Surface, Target};
use crate::package::{Addons, Part};
use crate::wiring::plan::{Goal, Record};

/// The two marker lines of a section and the blank lines around them, without its name.
const SECTION_FRAME: usize = 32;

impl Wiring<'_> {
    /// A project's files are shared with people who have other add-ons, so they get none.
    pub(super) fn add_addons(&self, goal: &mut Goal, addons: &Addons, record: &Record) {
        if self.project().is_some() {
            return;
        }
        for part in addons.parts.iter().filter(|part| part.is_for(&self.spec.id)) {
            let pieces = self.place(part, &self.choices);
            match pieces.and_then(|pieces| self.within_limit(&goal.install.pieces, pieces)) {
                Ok(pieces) => goal.install.pieces.extend(pieces),
                Err(problem) => goal.gaps.push(gap(part, problem)),
            }
        }
        for piece in record.pieces_of(&self.owner) {
            let kind = KINDS.into_iter().find(|kind| kind.surface == piece.surface);
            if kind.is_some_and(|kind| addons.may_be_hidden(kind, &piece.name)) {
                goal.frozen.push(piece.clone());
            }
        }
        if record.get(&self.owner).is_none() {
            goal.sweep
                .extend(addons.withdrawn_parts().flat_map(|part| self.recognisable_pieces(part)));
        }
    }

    /// What can be known as ours without a record: it has our markers or checksum, or it runs mnemo.
    /// Any other server, and a skill, may be the user's own.
    pub(super) fn recognisable_pieces(&self, part: &Part) -> Vec<Piece> {
        let choices = Choices { hooks: HookLevel::All, ..self.choices.clone() };
        // What an agent cannot have was never written.
        let pieces = self.place(part, &choices).unwrap_or_default();
        let recognisable = |piece: Piece| match piece.item()? {
            Item::Entry { fields, .. } => {
                let words = Job::Serve { addon: part.name.clone() }.words();
                let (entry, verb) = (fields.clone().into(), words.first()?.clone());
                let test = OwnershipTest::runs(&entry, &self.choices.program, &verb, words);
                if test.shows_in(&entry) { Some(piece.known_by(test)) } else { None }
            }
            _ => Some(piece),
        };
        pieces.into_iter().filter_map(recognisable).map(Piece::into_guess).collect()
    }

    fn place(&self, part: &Part, choices: &Choices) -> Result<Vec<Piece>, Problem> {
        let spec = self.spec.for_part(&part.name, part.kind.spec_tables);
        let spec = spec.ok_or_else(|| Problem::new("its spec cannot take this name", ""))?;
        let pieces = part.body.place(&Target {
            spec: &spec,
            name: &part.name,
            origin: &part.origin,
            choices,
            ..self.target()
        })?;
        Ok(pieces.into_iter().map(|piece| Piece { name: part.name.clone(), ..piece }).collect())
    }

    /// An error if a rule would end beyond what the agent reads of its file.
    fn within_limit(&self, earlier: &[Piece], pieces: Vec<Piece>) -> Result<Vec<Piece>, Problem> {
        let limit = self.spec.instructions.as_ref().and_then(|instructions| instructions.limit);
        let rule = pieces.iter().find(|piece| piece.surface == Surface::Instructions);
        let Some((limit, rule)) = limit.zip(rule) else { return Ok(pieces) };
        let length = |piece: &Piece| match piece.item() {
            Some(Item::Section { name, text }) => {
                SECTION_FRAME + 2 * name.len() + text.chars().count()
            }
            Some(Item::File { text, .. }) => text.chars().count(),
            _ => 0,
        };
        let mut used: usize =
            earlier.iter().chain([rule]).filter(|piece| piece.path == rule.path).map(length).sum();
        if let Some(Item::Section { .. }) = rule.item() {
            used += self.seen.users_text(&rule.path).characters;
        }
        if used <= limit {
            return Ok(pieces);
        }
        let file = self.env.show(&rule.path);
        let cause = format!("it reads {limit} characters of {file}, and this would make {used}");
        Err(Problem::new(cause, "shorten the rule or the file"))
    }
}
