//! A checkout's branch and commit, from the files of its refs. This starts no process and reads no index.

use std::io::{self, BufRead, ErrorKind, Read, Seek};
use std::path::Path;

use super::binary::{self, array, bytes, git_number};
use super::layout::{GitDirs, small_text};
use crate::project::Place;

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

enum Ref {
    Commit(String),
    Symbolic(String),
    Deleted,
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
        if let Some(Ref::Commit(id)) = next {
            head.commit = is_commit_id(&id).then_some(id);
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
            (!tips.is_empty()).then_some(Trunk { name, tips })
        })
    }

    /// A branch's commit here, or else on `origin`.
    pub fn tip_of(&self, branch: &str) -> Option<String> {
        self.tips_of(branch).next()
    }

    fn tips_of(&self, branch: &str) -> impl Iterator<Item = String> {
        let git_dir = self.git_dir.as_ref().filter(|_| !branch.contains(".."));
        ["refs/heads/", ON_ORIGIN].into_iter().filter_map(move |folder| {
            match read_ref(git_dir?, &format!("{folder}{branch}"))? {
                Ref::Commit(id) if is_commit_id(&id) => Some(id),
                _ => None,
            }
        })
    }
}

pub fn is_commit_id(id: &str) -> bool {
    matches!(id.len(), 40 | 64) && id.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn read_ref(git_dir: &Path, name: &str) -> Option<Ref> {
    let folder = git_dir.join("reftable");
    if let Some(tables) = small_text(&folder.join("tables.list")) {
        return tables.lines().rev().find_map(|table| in_table(&folder.join(table), name).ok()?);
    }
    let Some(loose) = small_text(&git_dir.join(name)) else { return packed(git_dir, name) };
    Some(match loose.strip_prefix("ref:") {
        Some(target) => Ref::Symbolic(target.trim().into()),
        None => Ref::Commit(loose.trim().into()),
    })
}

fn packed(git_dir: &Path, name: &str) -> Option<Ref> {
    let list = binary::open(&git_dir.join("packed-refs")).ok()??.take(64 * crate::base::fs::MB);
    let ending = format!(" {name}");
    list.split(b'\n').map_while(Result::ok).find_map(|line| {
        Some(Ref::Commit(String::from_utf8_lossy(line.strip_suffix(ending.as_bytes())?).into()))
    })
}

/// The format is that of git's `technical/reftable` document. Blocks of sorted refs come first.
fn in_table(file: &Path, name: &str) -> io::Result<Option<Ref>> {
    let Some(mut reader) = binary::open(file)? else { return Ok(None) };
    let header: [u8; 24] = array(&mut reader)?;
    let is_sha256 = header[4] == 2 && array(&mut reader)? == *b"s256";
    let hash_length = if is_sha256 { 32 } else { 20 };
    // The first block's length counts the file's header.
    let mut start = 0;
    while let [b'r', high, middle, low] = array(&mut reader)? {
        let end = start + u64::from(u32::from_be_bytes([0, high, middle, low]));
        let length = end.saturating_sub(reader.stream_position()?);
        let mut block = Vec::new();
        reader.by_ref().take(length).read_to_end(&mut block)?;
        if let Some(found) = in_block(&block, name, hash_length)? {
            return Ok(Some(found));
        }
        while reader.fill_buf()?.first() == Some(&0) {
            reader.consume(1);
        }
        start = reader.stream_position()?;
    }
    Ok(None)
}

fn in_block(block: &[u8], name: &str, hash_length: usize) -> io::Result<Option<Ref>> {
    // The block ends with three bytes for each of its restart points, and their count.
    let (rest, count) = block.split_last_chunk().ok_or(ErrorKind::InvalidData)?;
    let length = rest.len().saturating_sub(3 * usize::from(u16::from_be_bytes(*count)));
    let (records, mut key) = (&mut &rest[..length], Vec::new());
    while !records.is_empty() {
        key.truncate(git_number(records)?);
        let length_and_kind = git_number(records)?;
        key.extend(bytes(records, length_and_kind >> 3)?);
        let _update_index = git_number(records)?;
        let value = match length_and_kind & 7 {
            0 => Ref::Deleted,
            // A tag has a second hash.
            hashes @ (1 | 2) => {
                Ref::Commit(binary::hex(&bytes(records, hashes * hash_length)?[..hash_length]))
            }
            _ => {
                let length = git_number(records)?;
                Ref::Symbolic(String::from_utf8_lossy(&bytes(records, length)?).into())
            }
        };
        if key == name.as_bytes() {
            return Ok(Some(value));
        }
    }
    Ok(None)
}

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_head_is_what_git_says_in_every_format() {
        let formats = ["", "--ref-format=reftable", "--object-format=sha256"];
        for format in formats.into_iter().chain(["--ref-format=reftable --object-format=sha256"]) {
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
