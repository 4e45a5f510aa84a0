//! What should exist against what does, as a value. Setup, dry run, status, doctor and uninstall are
//! all views of one plan, so they cannot disagree.

mod apply;
mod compare;
mod condition;
mod diff;
mod folder;
mod keeping;
mod mask;
mod owner;
mod record;
mod step;
mod steps;
mod upgrade_mark;

use std::path::PathBuf;

use rayon::prelude::*;

use crate::base::problem::Problem;
use crate::package::Stamps;
use crate::package::placing::{Origin, Piece, Surface};

pub use crate::base::refusal::{Refusal, SkipReason};
pub use crate::edit::Condition;
pub use apply::lock;
pub use owner::{Install, Owner, Scope};
pub use record::{Made, Record};
pub use step::{Claim, Outcome, Step};
use steps::Steps;

/// Fewer files are read sooner than threads start.
const WORTH_THREADS: usize = 40;

/// What one owner should have.
#[derive(Clone, Debug, Default)]
pub struct Goal {
    /// If it is `leaving`, it has no pieces.
    pub install: Install,
    /// What may be there although no record says so, and goes unless it is wanted.
    pub sweep: Vec<Piece>,
    /// Recorded pieces that stay on record, and whose files are not touched this time.
    pub frozen: Vec<Piece>,
    /// The user's files and folders that its packages are made from, which no step may take away.
    pub sources: Vec<PathBuf>,
    /// What the user should know about this goal.
    pub notes: Vec<String>,
    pub remarks: Vec<Remark>,
}

/// How a part stands in an agent, where its pieces do not tell.
#[derive(Clone, Debug)]
pub struct Remark {
    pub name: String,
    pub surface: Surface,
    pub origin: Origin,
    pub state: State,
    /// "It" is the agent.
    pub reason: Problem,
    /// The reason lies in the part, and so holds for every agent.
    pub is_unusable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum State {
    Wired,
    /// It arrives, but without something.
    Weakened,
    /// The agent reads the original.
    Native,
    /// The agent has another of that name, which the user wrote or changed.
    Yours,
    /// It waits for `mnemo trust`.
    Untrusted,
    Impossible,
    Excluded,
    Stale,
    Missing,
    Broken,
}

impl State {
    pub fn word(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Goal {
    pub fn new(install: Install) -> Goal {
        Goal { install, ..Goal::default() }
    }

    /// To have nothing any more.
    pub fn leaving(install: Install, sweep: Vec<Piece>) -> Goal {
        let install = Install { leaving: true, pieces: Vec::new(), ..install };
        Goal { sweep, ..Goal::new(install) }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub goals: Vec<Goal>,
    /// What is in use although no record says so, and must stay.
    pub spared: Vec<Piece>,
    /// What is wrong with the declarations that had to be left out.
    pub problems: Vec<Problem>,
    /// For each followed agent, a sentence about what it has that is no part.
    pub counted: Vec<String>,
    /// Set if it brings every agent up to date with the sources.
    pub stamps: Option<Stamps>,
    /// In place of the install record as it is stored.
    pub record: Option<Record>,
}

pub struct Plan {
    pub goals: Vec<Goal>,
    /// One for each real file, however many agents and links lead to it.
    pub steps: Vec<Step>,
    pub problems: Vec<Problem>,
    pub counted: Vec<String>,
    stamps: Option<Stamps>,
    record: Record,
}

impl Plan {
    pub fn new(record: Record, request: Request) -> Plan {
        let Request { goals, spared, problems, counted, stamps, record: own_record } = request;
        let record = own_record.unwrap_or(record);
        let has_goal = |owner: &Owner| goals.iter().any(|goal| goal.install.owner == *owner);
        let others =
            record.installs.iter().filter(|other| !other.leaving && !has_goal(&other.owner));
        let kept = others.flat_map(|other| &other.pieces).chain(&spared);

        let mut steps = Steps::default();
        for (index, goal) in goals.iter().enumerate() {
            let claim = |piece: &Piece| Claim { goal: index, piece: piece.clone(), found: None };
            for piece in &goal.install.pieces {
                steps.of(piece).wanted.push(claim(piece));
            }
            let recorded = record.pieces_of(&goal.install.owner).iter();
            for piece in recorded.filter(|piece| !piece.inherited).chain(&goal.sweep) {
                steps.of(piece).previous.push(claim(piece));
            }
        }
        for piece in kept.chain(goals.iter().flat_map(|goal| &goal.frozen)) {
            steps.keep(piece);
        }
        let recorded = record.installs.iter().flat_map(|install| &install.pieces);
        let mirrored = recorded.filter_map(Piece::mirror).map(|mirror| &mirror.source);
        let mut steps = steps.finish(goals.iter().flat_map(|goal| &goal.sources).chain(mirrored));
        let evaluate = |step: &mut Step| step.evaluate(&record.undo(step));
        if steps.len() > WORTH_THREADS {
            steps.par_iter_mut().for_each(evaluate);
        } else {
            steps.iter_mut().for_each(evaluate);
        }
        steps.retain(Step::matters);
        Plan { goals, steps, problems, counted, stamps, record }
    }

    /// For pieces that no owner is recorded for.
    pub fn of_pieces(pieces: Vec<Piece>) -> Plan {
        let mut steps = Steps::default();
        for piece in pieces {
            steps.of(&piece).wanted.push(Claim { goal: 0, piece, found: None });
        }
        let mut steps = steps.finish(std::iter::empty());
        for step in &mut steps {
            step.evaluate(&Default::default());
        }
        Plan {
            goals: Vec::new(),
            steps,
            problems: Vec::new(),
            counted: Vec::new(),
            stamps: None,
            record: Record::default(),
        }
    }

    pub fn changes(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.outcome.is_change())
    }

    /// As when an agent is set up or taken out, too.
    pub fn changes_personal_servers(&self) -> bool {
        let is_personal =
            |claim: &&Claim| self.goals[claim.goal].install.owner.scope == Scope::User;
        self.changes()
            .flat_map(Step::claims)
            .filter(is_personal)
            .any(|claim| claim.piece.surface == Surface::Mcp)
    }

    pub fn record(&self) -> &Record {
        &self.record
    }

    pub fn has_failures(&self) -> bool {
        self.steps.iter().any(|step| step.failure().is_some())
    }

    /// The steps that one goal has a part in.
    pub fn steps_of(&self, goal: usize) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(move |step| step.claims().any(|claim| claim.goal == goal))
    }
}
