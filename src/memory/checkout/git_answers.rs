//! The questions that take git's history to answer: which files were renamed or deleted, and which
//! branches were merged. They are asked once for each commit that is checked out.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Checkout;
use crate::memory::store::background;
use crate::memory::{Anchor, Memory, Store};
use crate::project::{Commits, Head, Place, Removal};

/// What a command leaves undone after this long is taken up by the next run.
const BUDGET: Duration = Duration::from_secs(1);
/// How many commits are read, back from one that is checked out.
const DEPTH: usize = 500;
/// How many memories of unmerged branches one run asks about.
const MOST_MERGES: usize = 200;
/// How many removed files a hook has time to store.
const MOST_IN_A_HOOK: usize = 2000;
/// How many answers a project keeps, so that worktrees and switches find theirs.
const KEPT: i64 = 32;

#[derive(Default)]
pub struct GitAnswers {
    /// The memories of branches that this checkout has merged, although the main one has not.
    pub merged_here: Vec<i64>,
    /// What a busy or read-only store could not take.
    pub unstored: RefCell<Vec<Removal>>,
    has_seen_work_tree: Cell<bool>,
    commits: OnceCell<Option<Commits>>,
}

enum Question {
    /// What did this commit remove?
    Commit(String),
    /// Was this memory's branch merged? It has that tip.
    Merge { id: i64, anchor: Anchor, tip: Option<String> },
}

enum Answer {
    Commit(String, Vec<Removal>),
    Merge { id: i64, in_trunk: bool, is_here: bool },
}

#[derive(Default)]
struct Findings {
    in_trunk: Vec<i64>,
    merged_here: Vec<i64>,
    commits: Vec<String>,
    removals: Vec<Removal>,
    /// Unless the survey is complete: the memories below this id are still to be asked about.
    resume_below: Option<i64>,
}

impl Store {
    pub(super) fn survey(&self, project: &str, place: &Place, head: &Head) -> Result<GitAnswers> {
        let Some(commit) = &head.commit else { return Ok(GitAnswers::default()) };
        let branch = head.branch.as_deref().unwrap_or_default();
        let sql = "SELECT key, merged_here, resume_below FROM projects p LEFT JOIN surveys
                   ON project = key AND branch = ?2 AND head = ?3 WHERE p.id = ?1";
        let read = |row: &rusqlite::Row| <(i64, Option<String>, Option<i64>)>::try_from(row);
        let known = self.read(|| self.first(sql, (project, branch, commit), read))?;
        let Some((project_key, ids, resume_below)) = known else {
            return Ok(GitAnswers::default());
        };
        let mut findings = Findings { resume_below: Some(i64::MAX), ..Findings::default() };
        if let Some(ids) = ids {
            findings.merged_here = serde_json::from_str(&ids).unwrap_or_default();
            findings.resume_below = resume_below;
        }
        let is_late = self.deadline.get().is_some_and(|deadline| Instant::now() >= deadline);
        if findings.resume_below.is_none() || is_late {
            return Ok(GitAnswers { merged_here: findings.merged_here, ..GitAnswers::default() });
        }

        match Commits::of(place) {
            Some(commits) => self.ask_git(project_key, place, commit, commits, &mut findings)?,
            None => findings.resume_below = None,
        }
        let keep = || self.write(|| self.keep_findings(project_key, branch, commit, &findings));
        if self.waiting_at_most(Duration::ZERO, keep).is_ok() {
            return Ok(GitAnswers { merged_here: findings.merged_here, ..GitAnswers::default() });
        }
        let merged_here = [findings.merged_here, findings.in_trunk].concat();
        Ok(GitAnswers { merged_here, unstored: findings.removals.into(), ..GitAnswers::default() })
    }

    /// One question can take any time, so git works on a thread that a hook need not wait for.
    fn ask_git(
        &self,
        project_key: i64,
        place: &Place,
        head: &str,
        commits: Commits,
        findings: &mut Findings,
    ) -> Result<()> {
        let (start, deadline) = (Instant::now(), self.deadline.get());
        let below = findings.resume_below.unwrap_or_default();
        let mut questions = self.read(|| self.unread_commits(project_key, head, &commits))?;
        let merges = self.read(|| self.open_merges(project_key, place, below))?;
        let is_all = merges.len() < MOST_MERGES;
        questions.extend(merges);
        let asked = questions.len();

        let trunk_tips = place.trunk().map(|trunk| trunk.tips).unwrap_or_default();
        let (head, (sender, answers)) = (head.to_owned(), mpsc::channel());
        std::thread::Builder::new().spawn(move || {
            let mut answers =
                questions.into_iter().map(|asked| answer(asked, &commits, &head, &trunk_tips));
            // It ends once nobody listens.
            answers.try_for_each(|answer| sender.send(answer).ok())
        })?;
        for answered in 0..asked {
            let next = match deadline {
                Some(deadline) => {
                    answers.recv_timeout(deadline.saturating_duration_since(Instant::now()))
                }
                None if answered > 0 && start.elapsed() > BUDGET => return Ok(()),
                None => answers.recv().map_err(RecvTimeoutError::from),
            };
            let is_too_much = |removals: &[Removal]| {
                deadline.is_some() && findings.removals.len() + removals.len() > MOST_IN_A_HOOK
            };
            match next {
                Ok(Answer::Commit(commit, removals)) if !is_too_much(&removals) => {
                    findings.commits.push(commit);
                    findings.removals.extend(removals);
                }
                Ok(Answer::Merge { id, in_trunk, is_here }) => {
                    if in_trunk {
                        findings.in_trunk.push(id);
                    } else if is_here {
                        findings.merged_here.push(id);
                    }
                    findings.resume_below = Some(id);
                }
                _ => {
                    if deadline.is_some() {
                        // If this fails, the user's next command does the work.
                        let _ = background::start(&self.env, Some(&place.tree));
                    }
                    return Ok(());
                }
            }
        }
        if is_all {
            findings.resume_below = None;
        }
        Ok(())
    }

    /// Looks for renames that are not committed yet, if this missing file could be one. That reads
    /// git's whole index, so a hook goes by what commands and tools have found.
    pub(super) fn survey_work_tree(&self, checkout: &Checkout, missing: &str) {
        let Checkout { project, place, head, survey, .. } = checkout;
        if self.deadline.get().is_some() || survey.has_seen_work_tree.get() {
            return;
        }
        let commits = survey.commits.get_or_init(|| Commits::of(place));
        let (Some(head), Some(commits)) = (&head.commit, commits) else { return };
        if !commits.has_file(head, missing) {
            return;
        }
        survey.has_seen_work_tree.set(true);
        let renames = commits.uncommitted_renames(head).unwrap_or_default();
        let keep = || self.write(|| self.keep_removals(self.project_key(Some(project))?, &renames));
        if !renames.is_empty() && self.waiting_at_most(Duration::ZERO, keep).is_err() {
            survey.unstored.borrow_mut().extend(renames);
        }
    }

    /// The newest first, since the oldest are most likely abandoned.
    fn open_merges(&self, project_key: i64, place: &Place, below: i64) -> Result<Vec<Question>> {
        let unmerged = "m.id IN (SELECT memory FROM unmerged WHERE project = ?1 AND memory < ?2)
                        ORDER BY 1 DESC LIMIT ?3";
        let question = |memory: Memory| {
            let tip = self.tip_of_branch(project_key, place, &memory)?;
            Ok(Question::Merge { id: memory.id, anchor: memory.anchor, tip })
        };
        self.select(unmerged, [project_key, below, MOST_MERGES as i64])?
            .into_iter()
            .map(question)
            .collect()
    }

    /// A branch that was deleted stands where it was last seen.
    fn tip_of_branch(&self, key: i64, place: &Place, memory: &Memory) -> Result<Option<String>> {
        let branch = memory.anchor.branch.as_deref().unwrap_or_default();
        if let Some(tip) = place.tip_of(branch) {
            return Ok(Some(tip));
        }
        let sql = "SELECT head FROM surveys WHERE project = ?1 AND branch = ?2 ORDER BY id DESC";
        self.first(sql, (key, branch), |row| row.get(0))
    }

    /// The oldest first, so that a commit which was read has no unread one behind it.
    fn unread_commits(&self, key: i64, head: &str, commits: &Commits) -> Result<Vec<Question>> {
        let mut unread = Vec::new();
        for commit in commits.line(head).take(DEPTH) {
            let sql = "SELECT 1 FROM read_commits WHERE project = ?1 AND id = ?2";
            if self.exists(sql, (key, &commit))? {
                break;
            }
            unread.push(Question::Commit(commit));
        }
        unread.reverse();
        Ok(unread)
    }

    fn keep_removals(&self, key: i64, removals: &[Removal]) -> Result<()> {
        for Removal { path, renamed_to } in removals {
            let row = (key, path, renamed_to.as_deref().unwrap_or_default());
            self.run("INSERT OR IGNORE INTO removals VALUES (?1, ?2, ?3)", row)?;
        }
        Ok(())
    }

    fn keep_findings(&self, key: i64, branch: &str, head: &str, findings: &Findings) -> Result<()> {
        for commit in &findings.commits {
            self.run("INSERT OR IGNORE INTO read_commits VALUES (?1, ?2)", (key, commit))?;
        }
        self.keep_removals(key, &findings.removals)?;
        for &id in findings.in_trunk.iter().rev() {
            self.count_as_merged(id)?;
        }
        let sql = "REPLACE INTO surveys (project, branch, head, merged_here, resume_below)
                   VALUES (?, ?, ?, ?, ?)";
        let merged_here = serde_json::to_string(&findings.merged_here)?;
        self.run(sql, (key, branch, head, merged_here, findings.resume_below))?;
        let sql = "DELETE FROM surveys WHERE project = ?1
                   AND id NOT IN (SELECT id FROM surveys WHERE project = ?1 ORDER BY id DESC LIMIT ?2)
                   AND id NOT IN (SELECT max(id) FROM surveys WHERE project = ?1
                     AND branch IN (SELECT branch FROM unmerged WHERE project = ?1) GROUP BY branch)";
        self.run(sql, [key, KEPT]).map(drop)
    }
}

fn answer(question: Question, commits: &Commits, head: &str, trunk_tips: &[String]) -> Answer {
    match question {
        Question::Commit(commit) => {
            let removals = commits.removals(&commit);
            Answer::Commit(commit, removals)
        }
        Question::Merge { id, anchor, tip } => {
            let is_in = |head: &str| is_merged(commits, &anchor, tip.as_deref(), head);
            let in_trunk = trunk_tips.iter().any(|trunk| is_in(trunk));
            let is_here = !in_trunk && !trunk_tips.iter().any(|trunk| trunk == head) && is_in(head);
            Answer::Merge { id, in_trunk, is_here }
        }
    }
}

/// Whether `head` holds the work that a memory was saved beside, by its commits or by its files.
fn is_merged(commits: &Commits, anchor: &Anchor, tip: Option<&str>, head: &str) -> bool {
    let (Some(fork), Some(commit)) = (&anchor.forked_at, &anchor.commit) else { return false };
    let tip = tip.unwrap_or(commit);
    // A memory often comes before its branch's first commit, and every branch holds the fork.
    let holds = |work: &str| work != fork && commits.contains(head, work);
    holds(commit) || holds(tip) || commits.took_in(head, fork, tip, &anchor.files)
}
