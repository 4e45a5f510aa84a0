//! The questions that take git's history to answer: which files were renamed or deleted, and which
//! branches were merged. They are asked once for each commit that is checked out.

use std::cell::{Cell, OnceCell, RefCell};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Checkout;
use crate::memory::store::{background, time_left};
use crate::memory::{Anchor, Memory, MemoryId, ProjectMemory, Store};
use crate::project::{Commits, Head, Place, ProjectId, Removal};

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
    pub merged_here: Vec<MemoryId>,
    /// What a busy or read-only store could not take.
    pub unstored: RefCell<Vec<Removal>>,
    has_seen_work_tree: Cell<bool>,
    commits: OnceCell<Option<Commits>>,
}

enum Question {
    /// What did this commit remove?
    Commit(String),
    /// Was this memory's branch merged? It has that tip.
    Merge { id: MemoryId, anchor: Anchor, tip: Option<String> },
}

enum Answer {
    Commit(String, Vec<Removal>),
    Merge { id: MemoryId, in_trunk: bool, is_here: bool },
}

#[derive(Default)]
struct Findings {
    in_trunk: Vec<MemoryId>,
    merged_here: Vec<MemoryId>,
    commits: Vec<String>,
    removals: Vec<Removal>,
    /// Unless all is answered: the memories below this id are still to be asked about.
    resume_below: Option<i64>,
}

/// One round of questions about a checkout.
struct Inquiry<'a> {
    store: &'a Store,
    /// The project's.
    key: i64,
    place: &'a Place,
}

impl GitAnswers {
    pub fn of(store: &Store, project: &ProjectId, place: &Place, head: &Head) -> Result<Self> {
        let Some(commit) = &head.commit else { return Ok(GitAnswers::default()) };
        let branch = head.branch.as_deref().unwrap_or_default();
        let sql = "SELECT key, merged_here, resume_below FROM projects p LEFT JOIN surveys
                   ON project = key AND branch = ?2 AND head = ?3 WHERE p.id = ?1";
        let known = store.read(|| store.row(sql, (project, branch, commit)))?;
        let Some((key, ids, resume_below)) = known else { return Ok(Self::default()) };
        let mut findings = Findings { resume_below: Some(i64::MAX), ..Findings::default() };
        if let Some::<String>(ids) = ids {
            findings.merged_here = serde_json::from_str(&ids).unwrap_or_default();
            findings.resume_below = resume_below;
        }
        let is_late = time_left(store.deadline.get()).is_zero();
        if findings.resume_below.is_none() || is_late {
            return Ok(GitAnswers { merged_here: findings.merged_here, ..GitAnswers::default() });
        }

        let inquiry = Inquiry { store, key, place };
        match Commits::of(place) {
            Some(commits) => inquiry.ask_git(commit, commits, &mut findings)?,
            None => findings.resume_below = None,
        }
        if store.write_if_free(|| inquiry.keep_findings(branch, commit, &findings)).is_ok() {
            return Ok(GitAnswers { merged_here: findings.merged_here, ..GitAnswers::default() });
        }
        let merged_here = [findings.merged_here, findings.in_trunk].concat();
        Ok(GitAnswers { merged_here, unstored: findings.removals.into(), ..GitAnswers::default() })
    }
}

impl Inquiry<'_> {
    /// One question can take any time, so git works on a thread that a hook need not wait for.
    fn ask_git(&self, head: &str, commits: Commits, findings: &mut Findings) -> Result<()> {
        let (start, deadline) = (Instant::now(), self.store.deadline.get());
        let below = findings.resume_below.unwrap_or_default();
        let mut questions = self.store.read(|| self.unread_commits(head, &commits))?;
        let merges = self.store.read(|| self.open_merges(below))?;
        let is_all = merges.len() < MOST_MERGES;
        questions.extend(merges);
        let asked = questions.len();

        let trunk_tips = self.place.trunk().map(|trunk| trunk.tips).unwrap_or_default();
        let (head, (sender, answers)) = (head.to_owned(), mpsc::channel());
        std::thread::Builder::new().spawn(move || {
            let mut answers =
                questions.into_iter().map(|asked| answer(asked, &commits, &head, &trunk_tips));
            // It ends once nobody listens.
            answers.try_for_each(|answer| sender.send(answer).ok())
        })?;
        for answered in 0..asked {
            if deadline.is_none() && answered > 0 && start.elapsed() > BUDGET {
                return Ok(());
            }
            let next = answers.recv_timeout(time_left(deadline));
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
                    findings.resume_below = Some(id.0);
                }
                _ => {
                    if deadline.is_some() {
                        // If this fails, the user's next command does the work.
                        let _ = background::start(&self.store.env, Some(&self.place.tree));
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

    /// The newest first, since the oldest are most likely abandoned.
    fn open_merges(&self, below: i64) -> Result<Vec<Question>> {
        let unmerged = "m.id IN (SELECT memory FROM unmerged WHERE project = ?1 AND memory < ?2)
                        ORDER BY 1 DESC LIMIT ?3";
        let question = |memory: Memory| {
            let tip = self.tip_of_branch(&memory)?;
            Ok(Question::Merge { id: memory.id, anchor: memory.anchor, tip })
        };
        let memories = self.store.select(unmerged, [self.key, below, MOST_MERGES as i64])?;
        memories.into_iter().map(question).collect()
    }

    /// A branch that was deleted stands where it was last seen.
    fn tip_of_branch(&self, memory: &Memory) -> Result<Option<String>> {
        let branch = memory.anchor.branch.as_deref().unwrap_or_default();
        if let Some(tip) = self.place.tip_of(branch) {
            return Ok(Some(tip));
        }
        let sql = "SELECT head FROM surveys WHERE project = ?1 AND branch = ?2 ORDER BY id DESC";
        self.store.value(sql, (self.key, branch))
    }

    /// The oldest first, so that a commit which was read has no unread one behind it.
    fn unread_commits(&self, head: &str, commits: &Commits) -> Result<Vec<Question>> {
        let mut unread = Vec::new();
        for commit in commits.line(head).take(DEPTH) {
            let sql = "SELECT 1 FROM read_commits WHERE project = ?1 AND id = ?2";
            if self.store.exists(sql, (self.key, &commit))? {
                break;
            }
            unread.push(Question::Commit(commit));
        }
        unread.reverse();
        Ok(unread)
    }

    fn keep_findings(&self, branch: &str, head: &str, findings: &Findings) -> Result<()> {
        for commit in &findings.commits {
            self.store
                .run("INSERT OR IGNORE INTO read_commits VALUES (?1, ?2)", (self.key, commit))?;
        }
        keep_removals(self.store, self.key, &findings.removals)?;
        for &id in findings.in_trunk.iter().rev() {
            self.store.count_as_merged(id)?;
        }
        let sql = "REPLACE INTO surveys (project, branch, head, merged_here, resume_below)
                   VALUES (?, ?, ?, ?, ?)";
        let merged_here = serde_json::to_string(&findings.merged_here)?;
        self.store.run(sql, (self.key, branch, head, merged_here, findings.resume_below))?;
        let sql = "DELETE FROM surveys WHERE project = ?1
                   AND id NOT IN (SELECT id FROM surveys WHERE project = ?1 ORDER BY id DESC LIMIT ?2)
                   AND id NOT IN (SELECT max(id) FROM surveys WHERE project = ?1
                     AND branch IN (SELECT branch FROM unmerged WHERE project = ?1) GROUP BY branch)";
        self.store.run(sql, [self.key, KEPT])
    }
}

impl ProjectMemory {
    /// Looks for renames that are not committed yet, if this missing file could be one. That reads
    /// git's whole index, so a hook goes by what commands and tools have found.
    pub(super) fn find_uncommitted_renames(&self, checkout: &Checkout, missing: &str) {
        let Checkout { place, head, git, .. } = checkout;
        if self.store.deadline.get().is_some() || git.has_seen_work_tree.get() {
            return;
        }
        let commits = git.commits.get_or_init(|| Commits::of(place));
        let (Some(head), Some(commits)) = (&head.commit, commits) else { return };
        if !commits.has_file(head, missing) {
            return;
        }
        git.has_seen_work_tree.set(true);
        let renames = commits.uncommitted_renames(head).unwrap_or_default();
        let keep = || keep_removals(&self.store, self.key()?, &renames);
        if !renames.is_empty() && self.store.write_if_free(keep).is_err() {
            git.unstored.borrow_mut().extend(renames);
        }
    }
}

fn keep_removals(store: &Store, key: i64, removals: &[Removal]) -> Result<()> {
    for Removal { path, renamed_to } in removals {
        let row = (key, path, renamed_to.as_deref().unwrap_or_default());
        store.run("INSERT OR IGNORE INTO removals VALUES (?1, ?2, ?3)", row)?;
    }
    Ok(())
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
