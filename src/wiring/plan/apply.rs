//! Carrying out a plan. The record is written ahead of the files and trimmed after them, so a run
//! that is cut short anywhere can be finished or undone by the next.

use std::collections::{HashMap, HashSet};
use std::io;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use super::keeping::set_aside;
use super::{Claim, Condition, Install, Outcome, Plan, SkipReason, Step};
use crate::agent::spec::MNEMO;
use crate::base::breakage;
use crate::base::env::Env;
use crate::base::fs::{self, Access, FolderLock, Lock};
use crate::edit::config_file::FILE_LIMIT;
use crate::edit::{Item, UndoInfo};
use crate::package::placing::{Piece, Surface};

/// How often a file that its agent keeps rewriting is read again.
const ATTEMPTS: usize = 8;

/// Held from before a plan is made until it is applied.
pub fn lock(env: &Env) -> Result<Lock> {
    env.lock("installs")
}

impl Plan {
    /// Undoes the writes in place that a killed run left half done. If there were any, the plan
    /// was made from torn files, and must be made again.
    pub fn repair(&mut self, env: &Env, _lock: &Lock) -> bool {
        let mut repaired = false;
        let is_torn = |step: &&mut Step| step.is_within_reach() && fs::has_journal(&step.real);
        for step in self.steps.iter_mut().filter(is_torn) {
            match step.repair(env) {
                Ok(was_torn) => repaired |= was_torn,
                Err(error) => step.outcome = Outcome::Skipped(error.into()),
            }
        }
        repaired
    }

    /// Each step's outcome becomes what really happened.
    pub fn apply(&mut self, env: &Env, _lock: &Lock) -> Result<()> {
        let original = Vec::from_iter(self.steps.iter().map(|step| self.record.undo(step)));
        if self.changes().next().is_some() {
            self.record_ahead();
            self.record.save_if_changed(env)?;
        }
        let steps = self.steps.iter().filter(|step| step.is_within_reach());
        let folders: HashSet<&Path> = steps.filter_map(|step| step.real.parent()).collect();
        folders.into_iter().for_each(fs::remove_leftovers);
        write_all(env, self.steps.iter_mut().zip(&original).collect());
        self.record_result(&original);
        self.remove_empty_folders(env);
        self.record.trim();
        self.record.save_if_changed(env)?;
        let Some(stamps) = self.stamps.take() else { return Ok(()) };
        if self.has_failures() { stamps.outdated() } else { stamps }.save(env)?;
        let cause =
            self.first_fault(env).map(|fault| format!("your add-ons are out of step: {fault}"));
        breakage::note(env, "setup refresh", None, cause.as_deref())
    }

    /// A source that could not be read, or else a file that could not be written.
    pub fn first_fault(&self, env: &Env) -> Option<String> {
        let failures = self.steps.iter().filter_map(|step| {
            let refusal = step.failure()?;
            Some(format!("{}: {}", step.place(env, refusal.line), refusal.explain()))
        });
        // A part that was never passed on has not stopped working.
        let stuck = self.goals.iter().flat_map(|goal| {
            let was_passed_on = |name: &str| goal.frozen.iter().any(|piece| piece.name == name);
            goal.remarks
                .iter()
                .filter(move |remark| remark.is_unusable && was_passed_on(&remark.name))
        });
        let unread = self.problems.iter().chain(stuck.map(|remark| &remark.reason));
        unread.map(|problem| problem.explain()).chain(failures).next()
    }

    /// Applies the plan with no record, for files that are handed over to the user.
    pub fn apply_unrecorded(&mut self) {
        for step in &mut self.steps {
            if let Err(error) = step.write(&UndoInfo::default()) {
                step.outcome = Outcome::Skipped(error.into());
            }
        }
    }

    fn record_ahead(&mut self) {
        self.record_owners(|step| step.outcome.is_change() || step.refusal().is_some());
        let mut looked_at = HashSet::new();
        // An unchanged file has undo info too: which of the things that we want were the user's.
        for step in
            self.steps.iter().filter(|step| step.refusal().is_none() && !step.wanted.is_empty())
        {
            self.record.set_undo(step, &step.undo.covering(&self.record.undo(step)));
            let above = step.real.ancestors().skip(1);
            let missing =
                above.take_while(|folder| looked_at.insert(folder.as_os_str()) && !folder.exists());
            missing.for_each(|folder| self.record.add_folder(folder));
        }
    }

    fn record_result(&mut self, original: &[UndoInfo]) {
        self.record_owners(|step| step.failure().is_some());
        for (step, original) in self.steps.iter().zip(original) {
            self.record
                .set_undo(step, if step.refusal().is_some() { original } else { &step.undo });
        }
    }

    /// Each goal's pieces, and the ones it had before in the files that are `unfinished`.
    fn record_owners(&mut self, unfinished: impl Fn(&Step) -> bool) {
        for (index, goal) in self.goals.iter().enumerate() {
            let earlier =
                self.steps.iter().filter(|step| unfinished(step)).flat_map(|step| &step.previous);
            // A file that we could not read took nothing, so it must not hold up an uninstall.
            let taken = self.steps.iter().filter(|step| !step.is_unread());
            // Only the record makes a mirror ours, so it must not list one that is the user's.
            let is_the_users = |claim: &&Claim| {
                claim.piece.mirror().is_some() && claim.found == Some(Condition::Yours)
            };
            let wanted = taken.flat_map(|step| &step.wanted).filter(|claim| !is_the_users(claim));
            let claims = wanted.chain(earlier).filter(|claim| claim.goal == index);
            let mut pieces: Vec<Piece> = Vec::new();
            let mut by_place: HashMap<_, Vec<usize>> = HashMap::new();
            for piece in claims.map(|claim| &claim.piece).chain(&goal.frozen).map(Piece::for_record)
            {
                let place = (piece.path.clone().into_os_string(), piece.item().map(Item::place));
                let known = by_place.entry(place).or_default();
                if known.iter().all(|&index| pieces[index] != piece) {
                    known.push(pieces.len());
                    pieces.push(piece);
                }
            }
            self.record.put(Install { pieces, ..goal.install.clone() });
        }
    }

    /// Of the folders that we made or that bear our name, those that are empty now.
    fn remove_empty_folders(&mut self, env: &Env) {
        let may_be_gone =
            self.steps.iter().filter(|step| step.after.is_none() || step.refusal().is_some());
        for step in may_be_gone.filter(|step| step.real.symlink_metadata().is_err()) {
            let top = step.pieces().find_map(|piece| piece.within.as_deref()).unwrap_or(&env.home);
            let bears_our_name = |folder: &Path| {
                let mut names = folder.strip_prefix(top).into_iter().flatten().rev().take(2);
                names.any(|name| name.to_string_lossy().split('-').next() == Some(MNEMO))
            };
            // The folder may have moved since, with a link left in the place of one above it.
            let made = |folder: &Path| {
                let mut namesakes = self
                    .record
                    .folders
                    .iter()
                    .filter(|made| made.file_name() == folder.file_name());
                namesakes.any(|made| !made.is_symlink() && fs::real(made) == folder)
            };
            for folder in step.real.ancestors().skip(1).filter(|folder| folder.exists()) {
                let is_ours = made(folder) || (step.differs() && bears_our_name(folder));
                if !is_ours || std::fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
    }
}

/// In order, but for new generated files, of which only one part's depend on each other.
fn write_all(env: &Env, mut steps: Vec<(&mut Step, &UndoInfo)>) {
    let write = |steps: &mut [(&mut Step, &UndoInfo)]| {
        for (step, undo) in steps {
            if let Err(error) = step.set_aside_if_unproven(env).and_then(|()| step.write(undo)) {
                step.outcome = Outcome::Skipped(error.into());
            }
        }
    };
    let is_free = |step: &Step| matches!(step.outcome, Outcome::Created) && step.is_generated();
    for run in steps.chunk_by_mut(|(one, _), (next, _)| is_free(one) && is_free(next)) {
        match run {
            [_] => write(run),
            _ => run
                .par_chunk_by_mut(|(one, _), (next, _)| one.part() == next.part())
                .for_each(write),
        }
    }
}

impl Step {
    fn part(&self) -> Option<&str> {
        self.pieces().next().map(|piece| piece.name.as_str())
    }

    fn is_unread(&self) -> bool {
        self.failure().is_some() && self.wanted.iter().all(|claim| claim.found.is_none())
    }

    fn is_within_reach(&self) -> bool {
        self.refusal().is_none_or(|refusal| refusal.kind != SkipReason::Outside)
    }

    fn repair(&mut self, env: &Env) -> io::Result<bool> {
        let _lock = self.agents_lock()?;
        fs::repair(&self.real, |old| {
            self.set_aside = Some(set_aside(env, &self.real, old)?);
            Ok(())
        })
    }

    fn set_aside_if_unproven(&mut self, env: &Env) -> io::Result<()> {
        if self.outcome.is_change()
            && let Some(bytes) = self.unproven_content()
        {
            self.set_aside = Some(set_aside(env, &self.real, bytes)?);
        }
        if self.is_the_last_copy() {
            self.set_aside = Some(super::keeping::set_folder_aside(env, &self.real)?);
        }
        Ok(())
    }

    fn write(&mut self, undo: &UndoInfo) -> io::Result<()> {
        // A file gets its last look as it is replaced. A folder that is to go gets it here.
        if self.outcome.is_change() && self.link_target().is_some() && self.before.is_some() {
            self.evaluate(undo);
        }
        for _ in 0..ATTEMPTS {
            if !self.outcome.is_change() {
                return Ok(());
            }
            if self.write_if_unchanged()? {
                return self.take_upgrade_mark();
            }
            self.evaluate(undo);
        }
        Err(io::Error::other("another program keeps changing it"))
    }

    fn write_if_unchanged(&mut self) -> io::Result<bool> {
        fs::step()?;
        if let Some(folder) = self.real.parent() {
            std::fs::create_dir_all(folder)?;
        }
        if let Some(target) = self.link_target().map(Path::to_owned) {
            return self.write_folder(&target).map(|()| true);
        }
        self.put_upgrade_mark()?;
        // The agent's lock is held only from the last look to the rename, since a kill leaves it behind.
        let mut _lock = None;
        let mut unchanged = || {
            _lock = self.agents_lock()?;
            Ok(fs::read(&self.real, FILE_LIMIT)? == self.before)
        };
        match &self.after {
            Some(after) => fs::replace_if(&self.real, after, self.access(), unchanged),
            None if unchanged()? => fs::remove_file(&self.real).map(|()| true),
            None => Ok(false),
        }
    }

    /// The agent locks beside the path that it knows, even if that is a link.
    fn agents_lock(&self) -> io::Result<Option<FolderLock>> {
        let locked = self.pieces().find(|piece| piece.lock_folder);
        locked.map(|piece| FolderLock::beside(&piece.path)).transpose()
    }

    /// A user's server list comes to hold tokens.
    fn access(&self) -> Access {
        let lists_servers =
            self.pieces().any(|piece| piece.surface == Surface::Mcp && piece.within.is_none());
        if lists_servers {
            Access::Private
        } else if self.is_generated() {
            Access::Generated
        } else {
            Access::Usual
        }
    }
}
