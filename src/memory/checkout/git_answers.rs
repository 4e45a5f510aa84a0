//! The questions that take git's history to answer: which files were renamed or deleted, which
//! branches were merged, and who wrote the team's files. They are asked once for each commit that is checked out.

use std::cell::{Cell, LazyCell, RefCell};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::Checkout;
use crate::memory::store::{background, time_left};
use crate::memory::team::index::TeamIndex;
use crate::memory::{Anchor, Memory, MemoryId, ProjectMemory, Store, team};
use crate::project::{Authorship, BranchPoint, Commits, Head, Merges, Place, ProjectId, Removal};

/// What a command leaves undone after this long is taken up by the next run.
const BUDGET: Duration = Duration::from_secs(1);
/// How many commits are read, back from one that is checked out.
const DEPTH: usize = 500;
/// How many memories of unmerged branches one run asks about.
const MOST_MERGES: usize = 200;
/// How many removed files, or authors, a hook has time to store.
const MOST_IN_A_HOOK: usize = 2000;
/// How many answers a project keeps, so that worktrees and switches find theirs.
const KEPT: i64 = 32;

#[derive(Default)]
pub struct GitAnswers {
    pub branches: BranchMemories,
    /// What a busy or read-only store could not take.
    pub unstored: RefCell<Vec<Removal>>,
    has_seen_work_tree: Cell<bool>,
}

/// The memories of unmerged branches for which the name of the checkout's branch does not decide.
#[derive(Default, Serialize, Deserialize)]
pub struct BranchMemories {
    /// This checkout has merged their branch, although the main one has not.
    pub merged_here: Vec<MemoryId>,
    /// Theirs was an earlier branch of this one's name.
    pub abandoned: Vec<MemoryId>,
}

enum Question {
    /// What did this commit remove?
    Commit(String),
    /// Was the work merged that this memory was saved beside?
    Merge(MemoryId, BranchPoint),
    /// Who last changed these files of the team's?
    Authors(Vec<String>),
}

enum Answer {
    Commit(String, Vec<Removal>),
    Merge { id: MemoryId, in_trunk: bool, is_here: bool, has_lost_its_name: bool },
    Authors(Vec<Authorship>),
}

#[derive(Default)]
struct Findings {
    in_trunk: Vec<MemoryId>,
    branches: BranchMemories,
    commits: Vec<String>,
    removals: Vec<Removal>,
    authors: Vec<Authorship>,
    /// Unless all is answered: the memories below this id are still to be asked about.
    resume_below: Option<i64>,
}

/// One round of questions about a checkout.
struct Inquiry<'a> {
    store: &'a Store,
    /// The project's.
    key: i64,
    place: &'a Place,
    team: &'a TeamIndex,
}

impl GitAnswers {
    pub fn of(
        store: &Store,
        project: &ProjectId,
        place: &Place,
        head: &Head,
        team: &TeamIndex,
    ) -> Result<Self> {
        let Some(commit) = &head.commit else { return Ok(GitAnswers::default()) };
        let branch = head.branch.as_deref().unwrap_or_default();
        let sql = "SELECT key, merged_here, resume_below FROM projects p LEFT JOIN surveys
                   ON project = key AND branch = ?2 AND head = ?3 WHERE p.id = ?1";
        let known = store.read(|| store.row(sql, (project, branch, commit)))?;
        let Some((key, ids, resume_below)) = known else { return Ok(Self::default()) };
        let mut findings = Findings { resume_below: Some(i64::MAX), ..Findings::default() };
        // What an earlier release has stored is asked anew.
        if let Some::<String>(ids) = ids
            && let Ok(branches) = serde_json::from_str(&ids)
        {
            findings.branches = branches;
            findings.resume_below = resume_below;
        }
        let is_late = time_left(store.deadline.get()).is_zero();
        if findings.resume_below.is_none() || is_late {
            return Ok(GitAnswers { branches: findings.branches, ..GitAnswers::default() });
        }

        let inquiry = Inquiry { store, key, place, team };
        match Commits::of(place) {
            Some(commits) => inquiry.ask_git(commit, commits, &mut findings)?,
            None => findings.resume_below = None,
        }
        if store.write_if_free(|| inquiry.keep_findings(branch, commit, &findings)).is_ok() {
            return Ok(GitAnswers { branches: findings.branches, ..GitAnswers::default() });
        }
        findings.branches.merged_here.extend(findings.in_trunk);
        Ok(GitAnswers {
            branches: findings.branches,
            unstored: findings.removals.into(),
            ..GitAnswers::default()
        })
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
        let unsigned = self.store.read(|| self.team.files_without_author())?;
        if !unsigned.is_empty() {
            questions.push(Question::Authors(unsigned));
        }
        let asked = questions.len();

        let (place, head, (sender, answers)) =
            (self.place.clone(), head.to_owned(), mpsc::channel());
        std::thread::Builder::new().spawn(move || {
            // It ends once nobody listens.
            answer(questions, &place, &commits, &head)
                .try_for_each(|answer| sender.send(answer).ok())
        })?;
        for answered in 0..asked {
            if deadline.is_none() && answered > 0 && start.elapsed() > BUDGET {
                return Ok(());
            }
            let next = answers.recv_timeout(time_left(deadline));
            let is_too_much =
                |rows: usize| deadline.is_some() && findings.removals.len() + rows > MOST_IN_A_HOOK;
            match next {
                Ok(Answer::Commit(commit, removals)) if !is_too_much(removals.len()) => {
                    findings.commits.push(commit);
                    findings.removals.extend(removals);
                }
                Ok(Answer::Authors(authors)) if !is_too_much(authors.len()) => {
                    findings.authors = authors
                }
                Ok(Answer::Merge { id, in_trunk, is_here, has_lost_its_name }) => {
                    if in_trunk {
                        findings.in_trunk.push(id);
                    } else if is_here {
                        findings.branches.merged_here.push(id);
                    } else if has_lost_its_name {
                        findings.branches.abandoned.push(id);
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
        let mut questions = Vec::new();
        for memory in self.store.select(unmerged, [self.key, below, MOST_MERGES as i64])? {
            let Memory { id, anchor: Anchor { branch, commit, forked_at, .. }, created_at, .. } =
                memory;
            let [branch, commit, fork] = [branch, commit, forked_at].map(Option::unwrap_or_default);
            let sql =
                "SELECT head FROM surveys WHERE project = ?1 AND branch = ?2 ORDER BY id DESC";
            let last_seen = self.store.value(sql, (self.key, &branch))?;
            questions.push(Question::Merge(
                id,
                BranchPoint { branch, commit, fork, at: created_at.0, last_seen },
            ));
        }
        Ok(questions)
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
        findings.authors.iter().try_for_each(|author| self.team.credit(author))?;
        for &id in findings.in_trunk.iter().rev() {
            self.store.count_as_merged(id)?;
        }
        let sql = "REPLACE INTO surveys (project, branch, head, merged_here, resume_below)
                   VALUES (?, ?, ?, ?, ?)";
        let merged_here = serde_json::to_string(&findings.branches)?;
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
        let Checkout { head, git, .. } = checkout;
        if self.store.deadline.get().is_some() || git.has_seen_work_tree.get() {
            return;
        }
        let (Some(head), Some(commits)) = (&head.commit, checkout.commits()) else { return };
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

fn answer<'a>(
    questions: Vec<Question>,
    place: &'a Place,
    commits: &'a Commits,
    head: &'a str,
) -> impl Iterator<Item = Answer> + 'a {
    let mut merges = LazyCell::new(|| Merges::new(place, commits));
    let trunk_tips = LazyCell::new(|| place.trunk().map(|trunk| trunk.tips).unwrap_or_default());
    questions.into_iter().map(move |question| match question {
        Question::Commit(commit) => {
            let removals = commits.removals(&commit);
            Answer::Commit(commit, removals)
        }
        Question::Merge(id, point) => {
            let work = merges.work_since(&point);
            let in_trunk = trunk_tips.iter().any(|trunk| merges.has_reached(&work, trunk));
            let is_trunk = trunk_tips.iter().any(|trunk| trunk == head);
            let is_here = !in_trunk && !is_trunk && merges.has_reached(&work, head);
            Answer::Merge { id, in_trunk, is_here, has_lost_its_name: work.has_lost_its_name }
        }
        Question::Authors(paths) => Answer::Authors(commits.authors(head, team::FOLDER, paths)),
    })
}
