//! What tells a repository from another that comes to lie at its path.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::vcs::refs::is_commit_id;
use super::{Marker, Place};
use crate::base::env::Env;
use crate::base::{fs, record, text};

const FOLDER: &str = "fingerprints";
const VERSION: u32 = 1;
/// How many commits, origins or times of creation are kept.
const MOST_KEPT: usize = 32;

/// What is true of a repository on any machine. No one fact always is: a shallow clone
/// lacks the first commit, a rewrite replaces it, and an origin can move or be missing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Fingerprint {
    /// The first commit of each branch, and the one that was checked out.
    commits: BTreeSet<String>,
    /// Digests of the address of `origin`, which may be private.
    origins: BTreeSet<String>,
}

impl Fingerprint {
    /// This walks the history, so it is for a person's command.
    pub fn of(place: &Place) -> Fingerprint {
        let mut fingerprint = Fingerprint::at_a_glance(place);
        // Only first parents, since unrelated projects may have merged in the same library.
        let walk = ["--max-parents=0", "--first-parent", "--reverse"];
        let roots = place.rev_list(walk.iter().chain(tips(place)).copied());
        add(&mut fingerprint.commits, roots.unwrap_or_default());
        fingerprint
    }

    /// What a few small files tell.
    fn at_a_glance(place: &Place) -> Fingerprint {
        Fingerprint::new(place.origin(), place.head().commit)
    }

    /// From the address of `origin`, and one commit.
    pub fn new(origin: Option<String>, commit: Option<String>) -> Fingerprint {
        let digest =
            |address: String| text::sha256(plain_address(&address).as_bytes())[..32].to_owned();
        Fingerprint {
            commits: commit.into_iter().filter(|id| is_commit_id(id)).collect(),
            origins: origin.into_iter().map(digest).collect(),
        }
    }

    /// Nothing is known of a plain folder, or of a repository with no commit and no origin.
    pub fn is_empty(&self) -> bool {
        self.commits.is_empty() && self.origins.is_empty()
    }

    /// Whether the two have a commit or an origin in common.
    pub fn matches(&self, other: &Fingerprint) -> bool {
        !self.commits.is_disjoint(&other.commits) || !self.origins.is_disjoint(&other.origins)
    }

    /// Whether it was taken of this repository, a clone or a fork.
    pub fn fits(&self, place: &Place) -> bool {
        self.matches(&Fingerprint::at_a_glance(place)) || self.is_in_history(place)
    }

    /// A commit that was only fetched, or was amended away, does not count.
    fn is_in_history(&self, place: &Place) -> bool {
        let ids = self.commits.iter().map(String::as_str).filter(|id| is_commit_id(id));
        let is_reached = |id: &String| {
            let args =
                ["--max-count=1", id, "--not"].into_iter().chain(tips(place).iter().copied());
            place.rev_list(args).is_some_and(|unreached| unreached.is_empty())
        };
        place.rev_list(["--no-walk"].into_iter().chain(ids)).iter().flatten().any(is_reached)
    }

    pub fn merge(&mut self, other: Fingerprint) {
        add(&mut self.commits, other.commits);
        add(&mut self.origins, other.origins);
    }
}

/// What is on record of the repositories that have held one project id. Each id has a file of its
/// own, so that the gate reads no other's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lineage {
    pub fingerprint: Fingerprint,
    /// When their folders were created. That knows a repository before its first commit and after
    /// any rewrite, but only on this machine.
    created: BTreeSet<String>,
}

impl Lineage {
    pub fn load(env: &Env, id: &str) -> Result<Lineage> {
        // An import can bring any text as an id, and no marker can hold such a one.
        if !Marker::is_valid_id(id) {
            return Ok(Lineage::default());
        }
        record::load(env, &file_of(id), VERSION)
    }

    /// Whether this is one of those repositories. With nothing on record, it may be.
    pub(super) fn admits(&self, place: &Place) -> bool {
        let is_known = |time: Option<String>| time.is_some_and(|time| self.created.contains(&time));
        *self == Lineage::default()
            || is_known(creation_of(place))
            // A plain folder may have become a repository since.
            || (self.fingerprint.is_empty() && is_known(created("folder", &place.root)))
            || self.fingerprint.fits(place)
    }

    /// In milliseconds since 1970.
    pub(super) fn creation_times(&self) -> impl Iterator<Item = i64> {
        let nanoseconds =
            self.created.iter().filter_map(|fact| fact.split_once(' ')?.1.parse().ok());
        nanoseconds.map(|time: i64| time / 1_000_000)
    }

    /// At `init` and `deinit`.
    pub fn record(env: &Env, id: &str, place: &Place) -> Result<()> {
        Lineage::load(env, id)?.extend(env, id, Fingerprint::of(place), creation_of(place))
    }

    /// Adds what another machine knows of the repository.
    pub fn learn(env: &Env, id: &str, fingerprint: Fingerprint) -> Result<()> {
        Lineage::load(env, id)?.extend(env, id, fingerprint, None)
    }

    /// For a project that `init` has not seen with a commit. It is quick enough for the gate.
    pub(super) fn complete(env: &Env, id: &str, place: &Place) -> Result<()> {
        let known = Lineage::load(env, id)?;
        if !known.fingerprint.commits.is_empty() {
            return Ok(());
        }
        known.extend(env, id, Fingerprint::at_a_glance(place), creation_of(place))
    }

    fn extend(&self, env: &Env, id: &str, seen: Fingerprint, time: Option<String>) -> Result<()> {
        let mut extended = self.clone();
        extended.fingerprint.merge(seen);
        add(&mut extended.created, time);
        if extended == *self || !Marker::is_valid_id(id) {
            return Ok(());
        }
        fs::create_private_dir(&env.data_dir.join(FOLDER))?;
        record::save(env, &file_of(id), VERSION, &extended)
    }
}

/// Where the repository's own history starts from. Without a checkout, jj's refs count too.
fn tips(place: &Place) -> &'static [&'static str] {
    let has_checkout = place.tree.join(".git").exists();
    if has_checkout { &["HEAD", "--branches", "--remotes=origin"] } else { &["--all"] }
}

fn file_of(id: &str) -> String {
    format!("{FOLDER}/{id}.json")
}

fn add(known: &mut BTreeSet<String>, more: impl IntoIterator<Item = String>) {
    for fact in more {
        if known.len() < MOST_KEPT {
            known.insert(fact);
        }
    }
}

fn creation_of(place: &Place) -> Option<String> {
    match &place.git_dir {
        Some(git_dir) => created("repository", git_dir),
        None => created("folder", &place.root),
    }
}

/// `None` on a file system that does not keep the time.
fn created(kind: &str, folder: &Path) -> Option<String> {
    let time = folder.metadata().ok()?.created().ok()?;
    let nanoseconds = time.duration_since(std::time::UNIX_EPOCH).ok()?.as_nanos();
    if nanoseconds > 0 { Some(format!("{kind} {nanoseconds}")) } else { None }
}

/// Host and path, the same over SSH and HTTPS and whoever logs in.
fn plain_address(address: &str) -> String {
    let (host, path) = match address.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => address.split_once(':').unwrap_or(("", address)),
    };
    let host = host.rsplit('@').next().and_then(|host| host.split(':').next()).unwrap_or_default();
    let path = path.trim_matches('/').trim_end_matches(".git").trim_end_matches('/');
    format!("{host}/{path}").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_the_same_in_each_spelling() {
        for address in [
            "https://example.com/team/app",
            "https://me:token@Example.com/Team/app.git/",
            "git@example.com:team/app.git",
            "ssh://git@example.com:2222/team/app.git",
        ] {
            assert_eq!(plain_address(address), "example.com/team/app");
        }
        assert_eq!(plain_address("/srv/app/.git"), plain_address("file:///srv/app"));
    }
}
