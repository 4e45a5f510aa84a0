//! A checkout's branch and commit. This starts no process and reads no index.

use super::Place;
use super::vcs::layout::GitDirs;
use super::vcs::refs::{Ref, is_commit_id, read_ref};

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

    /// `origin`'s default branch, or else the first of the usual names that exists.
    pub fn trunk(&self) -> Option<Trunk> {
        let default = match read_ref(self.git_dir.as_ref()?, &format!("{ON_ORIGIN}HEAD")) {
            Some(Ref::Symbolic(name)) => name.strip_prefix(ON_ORIGIN).map(String::from),
            _ => None,
        };
        let mut names = default.into_iter().chain(USUAL_TRUNKS.map(String::from));
        names.find_map(|name| {
            let mut tips: Vec<_> = self.tips_of(&name).collect();
            tips.dedup();
            if tips.is_empty() { None } else { Some(Trunk { name, tips }) }
        })
    }

    /// A branch's commit here, or else on `origin`.
    pub fn tip_of(&self, branch: &str) -> Option<String> {
        self.tips_of(branch).next()
    }

    fn tips_of(&self, branch: &str) -> impl Iterator<Item = String> {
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
