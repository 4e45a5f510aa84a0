//! A checkout's branch and commit, and the branch that the others are merged into.

use super::Place;
use super::commits::Commits;
use super::vcs::layout::{GitDirs, small_text};
use super::vcs::refs::{Ref, is_commit_id, read_ref};
use super::vcs::{index, jj, reflog};

/// git follows no longer chain of refs.
const CHAIN_LIMIT: usize = 5;
const ON_ORIGIN: &str = "refs/remotes/origin/";
const USUAL_TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    /// `None` if `HEAD` is detached, as it is under jj.
    pub branch: Option<String>,
    /// In full. `None` before the first commit.
    pub commit: Option<String>,
}

/// The branch that the others are merged into.
pub struct Trunk {
    pub name: String,
    /// Its commit here and on `origin`, as far as they exist.
    pub tips: Vec<String>,
}

impl Place {
    /// Empty where the checkout has no `.git`, or its refs cannot be read.
    pub fn head(&self) -> Head {
        let mut head = Head::default();
        let Some(dirs) = self.git_dir.as_ref().and_then(|_| GitDirs::of(&self.tree)) else {
            return head;
        };
        let mut next = read_ref(&dirs.own, "HEAD");
        for _ in 0..CHAIN_LIMIT {
            let Some(Ref::Symbolic(name)) = next else { break };
            if !name.starts_with("refs/") || name.contains("..") || name.contains(char::is_control)
            {
                return head;
            }
            head.branch = name.strip_prefix("refs/heads/").map(String::from);
            next = read_ref(&dirs.common, &name);
        }
        if let Some(Ref::Commit(id)) = next
            && is_commit_id(&id)
        {
            head.commit = Some(id);
        }
        head
    }

    /// The branch that is being rebased, while `HEAD` is detached for that.
    pub fn rebased_branch(&self) -> Option<String> {
        let own = GitDirs::of(&self.tree)?.own;
        let name = |folder: &&str| small_text(&own.join(folder).join("head-name"));
        let name = ["rebase-merge", "rebase-apply"].iter().find_map(name)?;
        name.trim().strip_prefix("refs/heads/").map(String::from)
    }

    /// What to call the branch of a detached `HEAD`. Under jj, which always detaches it, there is none.
    pub fn branch_at(&self, commit: &str) -> Option<String> {
        if jj::is_workspace(&self.tree) {
            return None;
        }
        let named = Commits::of(self)?.branches().into_iter().find(|(_, tip)| tip == commit);
        Some(named.map_or_else(|| format!("detached-{}", &commit[..7]), |(name, _)| name))
    }

    /// The sorted paths that a sparse checkout leaves off the disk. An index that cannot be read has none.
    pub fn left_out(&self) -> Vec<String> {
        GitDirs::of(&self.tree).and_then(|dirs| index::left_out(&dirs).ok()).unwrap_or_default()
    }

    /// In bytes, which is a measure of how long a look at every file takes.
    pub fn index_size(&self) -> u64 {
        let index = GitDirs::of(&self.tree).and_then(|dirs| dirs.own.join("index").metadata().ok());
        index.map_or(0, |index| index.len())
    }

    /// `origin`'s default branch, or else the first of the usual names that exists, or else the
    /// branch that the repository began with.
    pub fn trunk(&self) -> Option<Trunk> {
        let default = match read_ref(self.git_dir.as_ref()?, &format!("{ON_ORIGIN}HEAD")) {
            Some(Ref::Symbolic(name)) => name.strip_prefix(ON_ORIGIN).map(String::from),
            _ => None,
        };
        let first = std::iter::once_with(|| self.first_branch()).flatten();
        let mut names = default.into_iter().chain(USUAL_TRUNKS.map(String::from)).chain(first);
        names.find_map(|name| {
            let mut tips: Vec<_> = self.tips_of(&name).collect();
            tips.dedup();
            if tips.is_empty() { None } else { Some(Trunk { name, tips }) }
        })
    }

    /// The oldest of those that were not made from another.
    fn first_branch(&self) -> Option<String> {
        let age = |(name, _): (String, String)| {
            let first = reflog::of_branch(&self.tree, &name).into_iter().next();
            (first.map(|first| (first.creates_branch(), first.at)), name)
        };
        Some(Commits::of(self)?.branches().into_iter().map(age).min()?.1)
    }

    pub(super) fn is_on_origin(&self, branch: &str) -> bool {
        let read = |git_dir| read_ref(git_dir, &format!("{ON_ORIGIN}{branch}"));
        matches!(self.git_dir.as_deref().and_then(read), Some(Ref::Commit(_)))
    }

    /// A branch's commit here and on `origin`.
    pub(super) fn tips_of(&self, branch: &str) -> impl Iterator<Item = String> {
        let git_dir = if branch.contains("..") { None } else { self.git_dir.as_ref() };
        ["refs/heads/", ON_ORIGIN].into_iter().filter_map(move |folder| {
            match read_ref(git_dir?, &format!("{folder}{branch}"))? {
                Ref::Commit(id) if is_commit_id(&id) => Some(id),
                _ => None,
            }
        })
    }
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_head_is_what_git_says_in_every_format() {
        let mut formats = vec!["", "--object-format=sha256"];
        if cfg!(feature = "reftable") {
            formats
                .extend(["--ref-format=reftable", "--ref-format=reftable --object-format=sha256"]);
        }
        for format in formats {
            let home = tempfile::tempdir().unwrap();
            let shell = |script: &str| {
                let mut command = Command::new("sh");
                command.env_clear().env("PATH", std::env::var_os("PATH").unwrap());
                let setup =
                    "git() { command git -c user.name=t -c user.email=t@example.com \"$@\"; }";
                command.current_dir(&home).args(["-ec", &format!("{setup}; {script}")]);
                let output = command.output().unwrap();
                assert!(output.status.success(), "{output:?}");
                String::from_utf8(output.stdout).unwrap().lines().last().map(String::from)
            };
            let many = "for n in $(seq 900); do echo create refs/heads/b$n HEAD; done";
            for (tree, step) in [
                ("app", format!("git init -q -b main {format} app")),
                ("app", "cd app; git commit -q --allow-empty -m one".into()),
                ("app", "cd app; git switch -qc fix/it; git commit -q --allow-empty -m two".into()),
                ("app", format!("cd app; {many} | git update-ref --stdin; git pack-refs --all")),
                ("side", "cd app; git worktree add -q ../side main".into()),
                ("side", "cd side; git switch -q --detach fix/it".into()),
                ("app", "cd app; git branch -qD b1; git switch -q --orphan b1".into()),
            ] {
                shell(&step);
                let expected = Head {
                    branch: shell(&format!("git -C {tree} branch --show-current")),
                    commit: shell(&format!("git -C {tree} rev-parse -q --verify HEAD || true")),
                };
                let tree = home.path().join(tree);
                let place = Place { root: tree.clone(), git_dir: Some(tree.join(".git")), tree };
                assert_eq!(place.head(), expected, "{format}: {step}");
            }
        }
    }
}
