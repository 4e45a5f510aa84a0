//! Whether the work on a branch has reached another commit. When in doubt, it has not.

use std::collections::HashMap;

use super::commits::Commits;
use super::place::Place;
use super::vcs::reflog::{self, Move};

/// A moment on a branch.
pub struct BranchPoint {
    pub branch: String,
    pub commit: String,
    /// The last commit before the branch's own.
    pub fork: String,
    pub at: i64,
    /// Where the branch was last seen checked out.
    pub last_seen: Option<String>,
}

/// What became of the work that was under way at such a moment.
#[derive(Default)]
pub struct Work {
    /// The commits that were made on the branch, from that moment's on.
    own: Vec<String>,
    /// How far it got, the furthest last.
    tips: Vec<String>,
    /// The branch was deleted, and another has its name now.
    pub has_lost_its_name: bool,
}

pub struct Merges<'a> {
    place: &'a Place,
    commits: &'a Commits,
    /// By branch, from all checkouts.
    moves: HashMap<String, Vec<Move>>,
    /// By head and tip, since a branch's memories all ask the same.
    taken_in: HashMap<(String, String), Option<bool>>,
}

impl<'a> Merges<'a> {
    pub fn new(place: &'a Place, commits: &'a Commits) -> Merges<'a> {
        let mut moves = HashMap::<_, Vec<Move>>::new();
        for checkout in place.checkouts() {
            for (branch, more) in
                reflog::by_branch(&checkout.tree, checkout.head().branch.as_deref())
            {
                moves.entry(branch).or_default().extend(more);
            }
        }
        moves.values_mut().for_each(|moves| moves.sort_by_key(|step| step.at));
        Merges { place, commits, moves, taken_in: HashMap::new() }
    }

    pub fn work_since(&self, point: &BranchPoint) -> Work {
        let BranchPoint { branch, commit, fork, at, last_seen } = point;
        let own_log = reflog::of_branch(&self.place.tree, branch);
        // A branch that was made later has only the name in common.
        let reborn = own_log.first().filter(|first| first.creates_branch() && first.at > *at);
        let of_heads = self.moves.get(branch).map_or(&[][..], Vec::as_slice);
        let later = moves_since(of_heads, point).or_else(|| moves_since(&own_log, point));
        let later = later.unwrap_or_default().iter();
        let later =
            Vec::from_iter(later.filter(|step| reborn.is_none_or(|first| step.at < first.at)));

        let never_was_there = own_log.first().is_some_and(Move::creates_branch)
            && own_log.iter().all(|step| step.to != *commit);
        let is_another = reborn.is_some() || never_was_there;
        let mut work = Work { has_lost_its_name: is_another, ..Work::default() };
        if commit != fork {
            work.own.push(commit.clone());
        }
        work.own.extend(later.iter().filter(|step| step.is_work()).map(|step| step.to.clone()));
        if let Some(last) = work.own.last() {
            work.tips.push(last.clone());
            work.tips.extend(later.last().map(|step| step.to.clone()));
        }
        // Commits that were made elsewhere show only in where the branch stands.
        for tip in last_seen.iter().cloned().chain(self.place.tips_of(branch)) {
            let is_logged = of_heads.iter().chain(&own_log).any(|step| step.to == tip);
            let goes_on = match work.tips.last() {
                Some(last) => *last != tip && self.commits.contains(&tip, last),
                None => reborn.is_none() && !is_logged && self.commits.contains(&tip, commit),
            };
            if goes_on {
                work.tips.push(tip);
            }
        }
        work
    }

    /// Whether `head` has the work: its commits, or all its changes, as after a squash or a rebase.
    pub fn has_reached(&mut self, work: &Work, head: &str) -> bool {
        let commits = self.commits;
        let took_in = |tip: &String| {
            let known = self.taken_in.entry((head.into(), tip.clone()));
            *known.or_insert_with(|| commits.took_in(head, tip))
        };
        work.own.iter().any(|own| commits.contains(head, own))
            || work.tips.iter().rev().find_map(took_in).unwrap_or(false)
    }
}

/// The moves after that moment, until the branch starts over.
fn moves_since<'a>(moves: &'a [Move], point: &BranchPoint) -> Option<&'a [Move]> {
    let (mut lives, mut start) = (Vec::new(), 0);
    for at in 1..=moves.len() {
        if moves.get(at).is_none_or(|step| step.breaks_with(&moves[start..at])) {
            lives.push(&moves[start..at]);
            start = at;
        }
    }
    let position = |life: &[Move]| life.iter().position(|step| step.to == point.commit);
    lives.retain(|life| life[0].at <= point.at && position(life).is_some());
    // Of those that began in that very second, the first is the careful guess.
    let life = lives.iter().rfind(|life| life[0].at < point.at).or(lives.first())?;
    Some(&life[position(life)? + 1..])
}

impl Place {
    /// The last commit that is not this branch's own work. `None` on the main branch, on one of its
    /// commits outside any branch, and where git cannot tell.
    pub fn fork_of(&self, branch: Option<&str>, commit: &str) -> Option<String> {
        let trunk = self.trunk().filter(|trunk| Some(trunk.name.as_str()) != branch)?;
        let fork = Commits::of(self)?.fork(commit, &trunk.tips)?;
        let Some(branch) = branch else { return if fork == commit { None } else { Some(fork) } };
        // One that has only just left another unmerged branch does not share that one's fate.
        let log = reflog::of_branch(&self.tree, branch);
        let is_new = log.first().is_some_and(Move::creates_branch)
            && !log.iter().any(Move::is_work)
            && !self.is_on_origin(branch);
        Some(if is_new { commit.into() } else { fork })
    }
}
