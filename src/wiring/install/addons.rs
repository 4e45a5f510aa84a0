//! The user's packages, added to an agent's goal beside mnemo's own.

use super::Wiring;
use crate::agent::command::Job;
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::package::addon::{AddonKind, Addons};
use crate::package::{Package, Sign};
use crate::wiring::plan::{Choices, Gap, Goal, HookLevel, Piece, Record, Surface};

/// The two marker lines of a section and the blank lines around them, without its name.
const SECTION_FRAME: usize = 32;

pub fn surface_of(kind: AddonKind) -> Surface {
    match kind {
        AddonKind::Server => Surface::Mcp,
        AddonKind::Skill => Surface::Skill,
        AddonKind::Rule => Surface::Instructions,
        AddonKind::Hook => Surface::Hooks,
    }
}

/// The tables of a spec that have no say in this add-on's pieces.
fn needless_tables(package: &Package) -> Vec<&'static str> {
    let mut tables =
        vec!["project", "plugin", "transcripts", "memory_files", "leftovers", "checks"];
    let by_part = [
        ("mcp", package.server.is_none()),
        ("approve", package.allow.is_empty()),
        ("hooks", package.hooks.is_empty()),
        ("instructions", package.rule.is_none()),
    ];
    tables.extend(by_part.iter().filter(|(_, is_needless)| *is_needless).map(|(table, _)| table));
    tables
}

impl Wiring<'_> {
    /// A project's files are shared with people who have other add-ons, so they get none.
    pub(super) fn add_addons(&self, goal: &mut Goal, addons: &Addons, record: &Record) {
        if self.project().is_some() {
            return;
        }
        for addon in addons.valid.iter().filter(|addon| addon.is_for(&self.spec.id)) {
            let (pieces, mut gaps) = self.pieces_of(&addon.package);
            gaps.extend(self.size_gap(&goal.install.pieces, &pieces));
            if gaps.is_empty() {
                goal.install.pieces.extend(pieces);
            }
            goal.gaps.extend(gaps);
        }
        for piece in record.get(&self.owner).into_iter().flat_map(|install| &install.pieces) {
            let kind = AddonKind::ALL.into_iter().find(|kind| surface_of(*kind) == piece.surface);
            if kind.is_some_and(|kind| addons.may_be_hidden(kind, &piece.package)) {
                goal.frozen.push(piece.clone());
            }
        }
        if record.get(&self.owner).is_none() {
            goal.sweep.extend(addons.withdrawn.iter().flat_map(|it| self.recognisable_pieces(it)));
        }
    }

    /// What can be known as ours without a record: it has our markers or checksum, or it runs mnemo.
    /// Any other server, and a skill, may be the user's own.
    pub(super) fn recognisable_pieces(&self, package: &Package) -> Vec<Piece> {
        let choices = Choices { hooks: HookLevel::All, ..self.choices.clone() };
        let (pieces, _) = Wiring { choices, ..self.clone() }.pieces_of(package);
        let recognisable = |piece: Piece| match piece.item()? {
            Item::Entry { fields, .. } => {
                let words = Job::Serve { addon: package.name.clone() }.words();
                let (entry, verb) = (fields.clone().into(), words.first()?.clone());
                let sign = Sign::runs(&entry, &self.choices.program, &verb, words);
                sign.shows_in(&entry).then(|| piece.known_by(sign))
            }
            _ => Some(piece),
        };
        pieces.into_iter().filter_map(recognisable).map(Piece::into_guess).collect()
    }

    /// Only mnemo has the form of a plugin.
    fn pieces_of(&self, package: &Package) -> (Vec<Piece>, Vec<Gap>) {
        let Some(spec) = self.spec.for_package_without(&package.name, &needless_tables(package))
        else {
            let problem = Problem::new("its spec calls a folder `name`", "rename that folder");
            return (
                Vec::new(),
                vec![Gap { package: package.name.clone(), surface: None, problem }],
            );
        };
        let choices = Choices { plugin: false, ..self.choices.clone() };
        let wiring = Wiring { spec: &spec, package, choices, ..self.clone() };
        (wiring.pieces(), wiring.gaps())
    }

    /// Set if a rule would end beyond what the agent reads of its file.
    fn size_gap(&self, earlier: &[Piece], pieces: &[Piece]) -> Option<Gap> {
        let limit = self.spec.instructions.as_ref()?.limit?;
        let rule = pieces.iter().find(|piece| piece.surface == Surface::Instructions)?;
        let length = |piece: &Piece| match piece.item() {
            Some(Item::Section { name, text }) => {
                SECTION_FRAME + 2 * name.len() + text.chars().count()
            }
            Some(Item::File { text, .. }) => text.chars().count(),
            _ => 0,
        };
        let mut used: usize =
            earlier.iter().chain([rule]).filter(|it| it.path == rule.path).map(length).sum();
        if let Some(Item::Section { .. }) = rule.item() {
            used += self.seen.users_text(&rule.path).characters;
        }
        let cause = format!(
            "it reads {limit} characters of {}, and this would make {used}",
            self.env.show(&rule.path)
        );
        let problem = Problem::new(cause, "shorten the rule or the file");
        (used > limit).then(|| Gap {
            package: rule.package.clone(),
            surface: Some(rule.surface),
            problem,
        })
    }
}
