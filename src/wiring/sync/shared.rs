//! `mnemo sync --shared` and `--check`: files that are fit to commit, and work without mnemo.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Repository;
use super::drift::Drift;
use super::goal::HeldBack;
use super::lock::{Entry, Lock};
use crate::base::text;
use crate::edit::{Item, Signature};
use crate::package::placing::{Piece, Surface};
use crate::package::{Part, Unusable};
use crate::wiring::accounts::WAITS;
use crate::wiring::plan::{Condition, Goal, Install, Outcome, Plan, Record, Request, State, Step};

/// Has git keep the lines of both sides.
const MERGE_RULE: &str = "/addons.lock merge=union";

impl Repository<'_> {
    /// Those that the lock names.
    pub fn shared_agents(&self) -> Vec<String> {
        self.lock.agents.iter().cloned().collect()
    }

    /// With `needs_approval`, a program that is new or has changed is held back until the user approves it.
    pub fn shared_request(&self, agents: &[String], needs_approval: bool) -> Request {
        let agents = BTreeSet::from_iter(agents.iter().cloned());
        let installs = Vec::from_iter(agents.iter().map(|agent| self.install(Some(agent))));
        let mut wirings = self.wirings(&installs);
        // An agent that reads another's folder of rules needs none in its own.
        let rule_files = Vec::from_iter(wirings.iter().filter_map(|wiring| {
            Some((
                wiring.spec.id.clone(),
                wiring.path(&wiring.spec.instructions.as_ref()?.rule.as_ref()?.file)?,
            ))
        }));
        wirings.iter_mut().for_each(|wiring| wiring.sections.clone_from(&rule_files));
        let mut goals = Vec::from_iter(wirings.iter().map(|wiring| self.goal(wiring)));
        for goal in &mut goals {
            self.hold_back(goal, |_, pieces| self.for_a_submodule(pieces));
        }
        let dropped = self
            .record
            .installs
            .iter()
            .filter(|old| installs.iter().all(|new| new.owner != old.owner));
        goals.extend(dropped.map(|old| Goal::leaving(old.clone(), Vec::new())));
        let mut request = self.request(goals);
        if needs_approval {
            self.hold_back_new_programs(&mut request);
        }
        let plan = Plan::new(Record::default(), request.clone());
        let lock = self.next_lock(&plan, agents);
        let notes = self
            .drift(&plan)
            .into_iter()
            .filter(|drift| drift.state == "edited")
            .map(|drift| drift.explain())
            .chain(self.edited_leftovers(&plan, &lock))
            .collect();
        request.goals.insert(
            0,
            Goal {
                notes,
                ..Goal::new(Install { pieces: self.lock_pieces(&lock), ..self.install(None) })
            },
        );
        request
    }

    /// A sentence for each generated file that would go now, had nobody edited it.
    fn edited_leftovers(&self, plan: &Plan, next: &Lock) -> BTreeSet<String> {
        let changed = HashSet::<_>::from_iter(plan.changes().map(|step| &step.path));
        let stays = |entry: &&Entry| {
            let path = self.place.tree.join(&entry.file);
            entry.is_whole_file()
                && !next.has_file(&self.env, &path)
                && !changed.contains(&path)
                && path.exists()
        };
        let note = |Entry { file, from, .. }: &Entry| {
            text::one_line(&format!(
                "{file} is no longer generated from {from}. It was edited, so it stays until you delete it."
            ))
        };
        self.lock.entries().filter(stays).map(note).collect()
    }

    fn hold_back_new_programs(&self, request: &mut Request) {
        let unapproved = HashSet::<_>::from_iter(self.unapproved().map(|(part, _)| part.label()));
        let plan = Plan::new(Record::default(), request.clone());
        let conditions = plan.conditions();
        for (index, goal) in request.goals.iter_mut().enumerate() {
            let (recorded, mut frozen) = (self.record.pieces_of(&goal.install.owner), Vec::new());
            self.hold_back(goal, |part, _| {
                let condition = conditions.get(&(index, &*part.name, part.kind.surface));
                if !unapproved.contains(&part.label()) || condition == Some(&Condition::Current) {
                    return None;
                }
                frozen.extend(
                    recorded
                        .iter()
                        .filter(|old| old.name == part.name && old.surface == part.kind.surface)
                        .cloned(),
                );
                Some(HeldBack::new(State::Untrusted, WAITS, ""))
            });
            goal.frozen.extend(frozen);
        }
    }

    /// What the lock is to say once the plan is applied.
    fn next_lock(&self, plan: &Plan, agents: BTreeSet<String>) -> Lock {
        let usable = self.addons.parts.iter().filter(|part| part.body_as::<Unusable>().is_none());
        let parts = HashMap::<_, &Part>::from_iter(
            usable.map(|part| ((part.kind.surface, &part.name), part)),
        );
        let remarks = Vec::from_iter(plan.goals.iter().flat_map(|goal| &goal.remarks));
        let mut lock = Lock::new(agents, self.pins(&remarks));
        let unread = self.lock.entries().filter(|entry| self.is_from_an_unread_bundle(entry));
        unread.for_each(|entry| lock.add(entry.clone()));
        let keep = |lock: &mut Lock, agent: &str, piece: &Piece| {
            for entry in self.lock.entries_at(&self.env, &piece.path) {
                if entry.agents.contains(agent) && entry.name() == piece.name {
                    lock.add(Entry::for_only(entry, agent));
                }
            }
        };
        for (step, claim) in
            plan.steps.iter().flat_map(|step| step.wanted.iter().map(move |claim| (step, claim)))
        {
            let (piece, agent) = (
                &claim.piece,
                plan.goals[claim.goal].install.owner.agent.as_deref().unwrap_or_default(),
            );
            let part = parts.get(&(piece.surface, &piece.name));
            let Some(entry) = part.and_then(|part| Entry::of(&self.env, agent, part, piece)) else {
                continue;
            };
            let is_listed = || {
                self.lock
                    .entries_at(&self.env, &piece.path)
                    .iter()
                    .any(|old| old.has_the_form_of(&entry))
            };
            match step.condition(claim) {
                Condition::Yours | Condition::Broken => keep(&mut lock, agent, piece),
                _ if step.refusal().is_some() => keep(&mut lock, agent, piece),
                Condition::Current if entry.is_plain_value() && !is_listed() => {}
                _ => lock.add(entry),
            }
        }
        for goal in &plan.goals {
            let agent = goal.install.owner.agent.as_deref().unwrap_or_default();
            goal.frozen.iter().for_each(|piece| keep(&mut lock, agent, piece));
        }
        lock
    }

    fn lock_pieces(&self, lock: &Lock) -> Vec<Piece> {
        let path = Lock::path(&self.place.tree);
        let rule = Piece::new(
            path.with_file_name(".gitattributes"),
            Surface::Lock,
            Item::Line { text: MERGE_RULE.into() },
        );
        // After a merge, the right lines may stand in another order.
        let text = match std::fs::read_to_string(&path) {
            Ok(text)
                if lock.text() == self.lock.text()
                    && text.lines().count() == lock.text().lines().count() =>
            {
                text
            }
            _ => lock.text(),
        };
        let file =
            Piece::new(path, Surface::Lock, Item::File { text, signature: Signature::Place });
        [file, rule].map(|piece| piece.inside(Some(&self.place.tree))).into()
    }

    /// What a plan for the shared files would change, or cannot.
    pub fn drift(&self, plan: &Plan) -> Vec<Drift> {
        let mut drift = self.drift_by_pins();
        drift.extend(plan.steps.iter().filter_map(|step| self.drift_of(step)));
        let mut broken = BTreeSet::new();
        for piece in plan.goals.iter().flat_map(|goal| &goal.frozen) {
            let entries = self.lock.entries_at(&self.env, &piece.path).iter();
            let own = entries.filter(|entry| {
                entry.name() == piece.name && !self.is_from_an_unread_bundle(entry)
            });
            broken.extend(own.map(|entry| (&entry.file, &entry.from)));
        }
        drift.extend(broken.into_iter().map(|(file, source)| Drift {
            file: file.clone(),
            state: "broken",
            source: Some(source.clone()),
        }));
        drift.sort_by(|one, other| one.file.cmp(&other.file));
        drift.dedup_by(|one, other| (&one.file, one.state) == (&other.file, other.state));
        drift
    }

    fn drift_of(&self, step: &Step) -> Option<Drift> {
        let entries = self.lock.entries_at(&self.env, &step.path);
        let is_listed = |name: &str| entries.iter().find(|entry| entry.name() == name);
        let edited = step
            .wanted
            .iter()
            .filter(|claim| step.condition(claim) == Condition::Yours)
            .find_map(|claim| is_listed(&claim.piece.name));
        let state = match step.outcome {
            _ if edited.is_some() => "edited",
            Outcome::Created => "missing",
            Outcome::Updated => "stale",
            Outcome::Removed => "unwanted",
            _ if step.failure().is_some() => "broken",
            _ => return None,
        };
        let changed = step.wanted.iter().find(|claim| claim.found != Some(Condition::Current));
        let source_of = |piece: &Piece| {
            let part = self
                .addons
                .parts
                .iter()
                .find(|part| part.kind.surface == piece.surface && part.name == piece.name)?;
            Some(Entry::of(&self.env, "", part, piece)?.from)
        };
        let gone = || {
            let is_wanted = |name: &str| step.wanted.iter().any(|claim| claim.piece.name == name);
            entries.iter().find(|entry| !is_wanted(entry.name()))
        };
        let source = changed
            .and_then(|claim| source_of(&claim.piece))
            .or_else(|| Some(edited.or_else(gone).or(entries.first())?.from.clone()));
        Some(Drift { file: self.env.checkout.as_ref()?.relative(&step.path)?, state, source })
    }
}
