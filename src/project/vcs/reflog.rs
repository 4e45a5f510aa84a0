//! Where a branch has been. Only the reflog tells a commit that was made on a branch from one that
//! the branch caught up with, and that of `HEAD` still knows a branch that was deleted.

use std::collections::HashMap;
use std::path::Path;

use super::git;
use super::layout::GitDirs;
use crate::base::fs;

/// A longer log counts as missing.
const LOG_LIMIT: u64 = 16 * fs::MB;
const CHECKOUT: &str = "checkout: moving from ";
const CREATED: &str = "branch: Created";

/// One entry of a reflog.
#[derive(Clone)]
pub struct Move {
    pub to: String,
    pub at: i64,
    message: String,
}

impl Move {
    /// Whether it made the commit, and that is no merge.
    pub fn is_work(&self) -> bool {
        let (action, detail) = self.message.split_once(": ").unwrap_or_default();
        let steps = ["(pick)", "(reword)", "(squash)", "(fixup)", "(continue)", "(amend)"];
        let is_rebased = action.ends_with("(finish)")
            && detail.split_once(" onto ").is_some_and(|(_, onto)| onto != self.to);
        let is_made = ["commit", "cherry-pick", "revert", "am"].contains(&action)
            || steps.iter().any(|step| action.ends_with(step));
        is_rebased || (is_made && detail != "fast-forward")
    }

    pub fn creates_branch(&self) -> bool {
        self.message.starts_with(CREATED)
    }

    /// Whether the branch starts over here: it was deleted and made anew, or its work was reset away.
    pub fn breaks_with(&self, earlier: &[Move]) -> bool {
        let is_reset =
            ["reset: ", "branch: Reset"].iter().any(|word| self.message.starts_with(word));
        earlier.last().is_some_and(|last| last.to != self.to)
            && (self.message.starts_with(CHECKOUT)
                || (is_reset && earlier.iter().any(Move::is_work)))
    }
}

/// Oldest first. git deletes this log with the branch.
pub fn of_branch(tree: &Path, branch: &str) -> Vec<Move> {
    match GitDirs::of(tree) {
        Some(dirs) if !branch.contains("..") => {
            read(tree, &dirs.common, &format!("refs/heads/{branch}"))
        }
        _ => Vec::new(),
    }
}

/// What a checkout's `HEAD` did while it was on each branch, oldest first. A branch that was
/// renamed is also listed under its earlier names.
pub fn by_branch(tree: &Path, current: Option<&str>) -> HashMap<String, Vec<Move>> {
    let log = GitDirs::of(tree).map(|dirs| read(tree, &dirs.own, "HEAD")).unwrap_or_default();
    let mut branches = HashMap::<String, Vec<Move>>::new();
    let mut file_under = |name: &str, moves: &[Move]| {
        branches.entry(name.into()).or_default().extend_from_slice(moves);
    };
    // The entries from `start` on are of one branch. A rebase names that only at its end.
    let (mut start, mut branch, mut renames) = (0, None, Vec::new());
    for (at, Move { message, .. }) in log.iter().enumerate() {
        let names = |lead: &str, between: &str| message.strip_prefix(lead)?.split_once(between);
        let renamed = names("Branch: renamed refs/heads/", " to refs/heads/");
        renames.extend(renamed);
        if let Some((from, to)) = names(CHECKOUT, " to ").or(renamed) {
            // A new branch may take a name that a rename has freed.
            renames.retain(|&(old, _)| old != to);
            file_under(from, &log[start..at]);
            (start, branch) = (at, Some(to));
        } else if message.contains("(start): checkout ") {
            branch.take().into_iter().for_each(|name| file_under(name, &log[start..at]));
            start = at;
        } else if let Some((_, name)) = message.split_once("): returning to refs/heads/") {
            branch = Some(name);
        }
    }
    branch.or(current).into_iter().for_each(|name| file_under(name, &log[start..]));
    for (old, new) in renames.into_iter().rev() {
        let later = branches.get(new).cloned().unwrap_or_default();
        branches.entry(old.into()).or_default().extend(later);
    }
    branches
}

fn read(tree: &Path, git_dir: &Path, name: &str) -> Vec<Move> {
    if git_dir.join("reftable").is_dir() {
        return git::reflog(tree, name).lines().rev().filter_map(listed_move).collect();
    }
    let Ok(Some(log)) = fs::read(&git_dir.join("logs").join(name), LOG_LIMIT) else {
        return Vec::new();
    };
    String::from_utf8_lossy(&log).lines().filter_map(stored_move).collect()
}

/// `OLD NEW NAME <EMAIL> TIME ZONE`, a tab and the message.
fn stored_move(line: &str) -> Option<Move> {
    let (facts, message) = line.split_once('\t').unwrap_or((line, ""));
    let (to, at) = (facts.split(' ').nth(1)?, facts.rsplit(' ').nth(1)?.parse().ok()?);
    // A rename first logs that the old name is gone.
    if to.bytes().all(|digit| digit == b'0') {
        return None;
    }
    Some(Move { to: to.into(), at, message: message.into() })
}

/// `NEW REF@{TIME} MESSAGE`.
fn listed_move(line: &str) -> Option<Move> {
    let (to, rest) = line.split_once(' ')?;
    let (at, message) = rest.split_once("@{")?.1.split_once("} ")?;
    Some(Move { to: to.into(), at: at.parse().ok()?, message: message.into() })
}
