//! The user's parts, added to an agent's goal beside mnemo's own.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use super::wiring::{Wiring, remark};
use crate::agent::command::Job;
use crate::base::problem::Problem;
use crate::edit::Item;
use crate::package::kinds::{KINDS, manual, rule};
use crate::package::placing::{Choices, HookLevel, OwnershipTest, Piece, Surface, Target, Told};
use crate::package::{Addons, Held, Holder, Holdings, Part, Placement, Unusable};
use crate::wiring::accounts::{WAITS, YOURS, YOURS_AND_THE_SAME};
use crate::wiring::plan::{Goal, Record, State};

/// The two marker lines of a section and the blank lines around them, without its name.
const SECTION_FRAME: usize = 32;

/// What an agent loads of one kind without mnemo.
#[derive(Default)]
struct Loaded {
    held: Vec<Held>,
    by_name: HashMap<String, usize>,
    by_content: HashMap<String, usize>,
    files: HashSet<PathBuf>,
    told: Told,
}

impl Loaded {
    fn of(target: &Target, holdings: Holdings) -> Loaded {
        let mut loaded = Loaded::default();
        let is_loaded = |held: &Held| match held.found.holder {
            Holder::Own => true,
            Holder::Borrowed => held.part.body.can_be_borrowed(target),
            Holder::Unloaded => false,
        };
        for held in holdings.held.into_iter().filter(is_loaded) {
            let index = loaded.held.len();
            loaded.by_name.entry(held.part.name.clone()).or_insert(index);
            loaded.by_content.extend(held.content.clone().map(|content| (content, index)));
            loaded.files.extend(held.part.body.sources());
            loaded.held.push(held);
        }
        if target.is_in_repository() {
            loaded.told = rule::told_by(loaded.held.iter().map(|held| &held.part));
        }
        loaded
    }

    /// Why the agent needs nothing written, if it does not.
    fn serves(&self, target: &Target, part: &Part) -> Option<(State, String)> {
        if self.held.is_empty() {
            return None;
        }
        let namesake = self.by_name.get(&part.name).map(|index| &self.held[*index]);
        let same = self.by_content.get(&part.body.content()).map(|index| &self.held[*index]);
        let source = part.origin.place().or_else(|| part.body.sources().into_iter().next());
        let is_source = |held: &Held| {
            let place = &held.found.place;
            source.as_ref().is_some_and(|source| {
                source == place || target.env.real(source) == target.env.real(place)
            })
        };
        let is_same = |own: &Held| same.is_some_and(|same| own.content == same.content);
        let is_rule = part.kind.surface == Surface::Instructions;
        let native = Some((State::Native, String::new()));
        match (namesake, same) {
            (Some(own), _) if is_same(own) && part.origin.is_followed() => native,
            // It may lack what the file imports.
            (Some(own), _) if is_rule && target.is_in_repository() && is_source(own) => None,
            // A person's rules of one name stand side by side.
            (Some(own), _) if !is_rule || target.is_in_repository() => {
                if is_source(own) {
                    return native;
                }
                let is_same = is_same(own) || own.is_but_for_secrets(target, part);
                Some((State::Yours, if is_same { YOURS_AND_THE_SAME } else { YOURS }.into()))
            }
            (Some(own), _) if is_same(own) && is_source(own) => native,
            (_, Some(same)) if is_source(same) => native,
            (_, Some(same)) => {
                Some((State::Native, format!("it has the same as `{}`", same.part.name)))
            }
            _ => None,
        }
    }
}

impl Wiring<'_> {
    /// A project's files are shared with people who have other add-ons, so they get none of a person's.
    pub fn add_addons(&self, goal: &mut Goal, addons: &Addons, record: &Record) {
        let is_in_repository = self.env.checkout.is_some();
        if self.project().is_some() && !is_in_repository {
            return;
        }
        let skills = addons.parts.iter().filter(|part| part.kind.surface == Surface::Skill);
        let skill_names = BTreeSet::from_iter(skills.map(|part| part.name.clone()));
        let (mut by_kind, mut unreadable) = (HashMap::new(), HashSet::new());
        // A second profile of a followed agent gets the parts like any other agent.
        let is_first_profile =
            is_in_repository || Wiring::of_user(&self.env, self.spec, record).owner == self.owner;
        let neighbours = self.neighbour_pieces(addons, record);
        for part in &addons.parts {
            if addons.waiting.contains(&part.label()) && part.origin.agent().is_none() {
                if part.is_for(&self.spec.id) {
                    goal.remarks.push(remark(part, State::Untrusted, Problem::new(WAITS, "")));
                }
                continue;
            }
            if is_first_profile
                && part.origin.agent() == Some(&self.spec.id)
                && addons.native.contains(&(part.origin.place(), part.name.clone()))
            {
                goal.remarks.push(remark(part, State::Native, Problem::new("", "")));
                goal.install.pieces.extend(self.beside_original(part));
                continue;
            }
            let (is_for, others) = (part.is_for(&self.spec.id), neighbours.of(part));
            if !is_for && others.is_empty() {
                continue;
            }
            let unmarked = part.body.seen_unmarked(
                &Target { name: &part.name, origin: &part.origin, ..self.target() },
                &others.concat(),
            );
            if !is_for && unmarked.is_empty() {
                continue;
            }
            let loaded = by_kind
                .entry(part.kind.noun)
                .or_insert_with(|| Loaded::of(&self.target(), self.holdings(record, part.kind)));
            if part.body_as::<Unusable>().is_some_and(|unusable| unusable.keeps_last) {
                unreadable.insert((part.kind.noun, part.name.as_str()));
            }
            let target = Target {
                loaded: &loaded.files,
                told: Some(&loaded.told),
                skill_names: &skill_names,
                ..self.target()
            };
            let mut placement = match loaded.serves(&target, part) {
                Some((state, reason)) if state == State::Yours || unmarked.is_empty() => {
                    goal.remarks.push(remark(part, state, Problem::new(reason, "")));
                    goal.install.pieces.extend(self.beside_original(part));
                    continue;
                }
                None if is_for => self
                    .place(part, target)
                    .map(|own| Placement { pieces: self.shared_or_own(own.pieces, others), ..own }),
                _ => Ok(Placement::default()),
            };
            if !unmarked.is_empty() {
                // The agent sees it anyway, so a reason for leaving it out does not hold.
                let mut hidden = placement.unwrap_or_default();
                manual::hide(&target, &unmarked, &mut hidden);
                placement = Ok(of_part(part, hidden));
            }
            match placement.and_then(|placement| self.within_limit(&goal.install.pieces, placement))
            {
                Err(problem) => goal.remarks.push(remark(part, State::Impossible, problem)),
                Ok(Placement { pieces, losses }) => {
                    if !losses.is_empty() {
                        let reason =
                            format!("it arrives without {}", losses.join(", and without "));
                        goal.remarks.push(remark(part, State::Weakened, Problem::new(reason, "")));
                    } else if pieces.is_empty() {
                        goal.remarks.push(remark(part, State::Native, Problem::new("", "")));
                    }
                    goal.install.pieces.extend(pieces);
                }
            }
        }
        let listing = rule::list_borrowed_file(&self.target(), &addons.parts, &goal.install.pieces);
        goal.install.pieces.extend(listing);
        let wanted = HashSet::<_>::from_iter(
            goal.install.pieces.iter().map(|piece| (piece.surface, &piece.name)),
        );
        let mut frozen = Vec::new();
        for piece in record
            .pieces_of(&self.owner)
            .iter()
            .filter(|piece| !wanted.contains(&(piece.surface, &piece.name)))
        {
            let Some(kind) = KINDS.into_iter().find(|kind| kind.surface == piece.surface) else {
                continue;
            };
            if unreadable.contains(&(kind.noun, piece.name.as_str()))
                || addons.may_be_hidden(kind, &piece.name)
            {
                frozen.push(piece.clone());
            }
        }
        goal.frozen.extend(frozen);
        if record.get(&self.owner).is_none() && !is_in_repository {
            goal.sweep
                .extend(addons.withdrawn_parts().flat_map(|part| self.recognisable_pieces(part)));
        }
    }

    /// What can be known as ours without a record: it has our markers or checksum, or it runs mnemo.
    /// Any other server, and a skill, may be the user's own.
    pub(super) fn recognisable_pieces(&self, part: &Part) -> Vec<Piece> {
        let choices = Choices { hooks: HookLevel::All, ..self.choices.clone() };
        // What an agent cannot have was never written.
        let pieces = self
            .place(part, Target { choices: &choices, ..self.target() })
            .unwrap_or_default()
            .pieces;
        let recognisable = |piece: Piece| match piece.item()? {
            Item::Entry { fields, .. } => {
                let words = Job::Serve { addon: part.name.clone(), from_project: false }.words();
                let (entry, verb) = (fields.clone().into(), words.first()?.clone());
                let test = OwnershipTest::runs(&entry, &self.choices.program, &verb, words);
                if test.shows_in(&entry) { Some(piece.known_by(test)) } else { None }
            }
            Item::Element { .. } if piece.surface == Surface::Mcp => None,
            _ => Some(piece),
        };
        pieces.into_iter().filter_map(recognisable).map(Piece::into_guess).collect()
    }

    fn beside_original(&self, part: &Part) -> Vec<Piece> {
        if !part.is_for(&self.spec.id) {
            return Vec::new();
        }
        let pieces = part.body.beside_original(&Target {
            name: &part.name,
            origin: &part.origin,
            ..self.target()
        });
        pieces
            .into_iter()
            .map(|piece| Piece { name: part.name.clone(), surface: part.kind.surface, ..piece })
            .collect()
    }

    fn place(&self, part: &Part, target: Target) -> Result<Placement, Problem> {
        let spec = self.spec.for_part(&part.name, part.kind.spec_tables);
        let spec = &spec.ok_or_else(|| Problem::new("its spec cannot take this name", ""))?;
        let sections = &Vec::from_iter(self.sections_of(|agent| part.is_for(agent)));
        let Part { name, origin, may_weaken, .. } = part;
        let placement = part.body.place(&Target {
            spec,
            name,
            origin,
            may_weaken: *may_weaken,
            sections,
            ..target
        })?;
        Ok(of_part(part, placement))
    }

    /// An error if a rule would end beyond what the agent reads of its file.
    fn within_limit(&self, earlier: &[Piece], placement: Placement) -> Result<Placement, Problem> {
        let limit = self.spec.instructions.as_ref().and_then(|instructions| instructions.limit);
        let rule = placement.pieces.iter().find(|piece| piece.surface == Surface::Instructions);
        let Some((limit, rule)) = limit.zip(rule) else { return Ok(placement) };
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
            return Ok(placement);
        }
        let file = self.env.show(&rule.path);
        let cause = format!("it reads {limit} characters of {file}, and this would make {used}");
        Err(Problem::new(cause, "shorten the rule or the file"))
    }
}

fn of_part(part: &Part, mut placement: Placement) -> Placement {
    for piece in &mut placement.pieces {
        (piece.name, piece.surface) = (part.name.clone(), part.kind.surface);
    }
    placement
}
