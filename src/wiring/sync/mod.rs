//! A repository's own setup, given to the agents that it was not made for.

mod consent;
mod drift;
mod files;
mod goal;
mod lock;
mod pins;
mod private;
mod shared;
mod sources;

use std::time::SystemTime;

use anyhow::Result;
use rayon::prelude::*;

use super::plan::{Plan, Record, Scope};
use crate::agent::spec::Registry;
use crate::base::checkout::Checkout;
use crate::base::env::Env;
use crate::package::approvals::Approvals;
use crate::package::placing::Seen;
use crate::package::{Addons, Part, Programs, Stamps};
use crate::project::{Place, Project};
use files::Files;
use lock::Lock;

pub use drift::Drift;
pub use private::{everywhere, names_in, removal};

/// One checkout, as it was read. It must not outlive a write.
pub struct Repository<'a> {
    /// It has the checkout.
    pub env: Env,
    pub addons: Addons,
    pub approvals: Approvals,
    /// Those of the parts that would run something, each with its index.
    programs: Vec<(usize, Programs)>,
    registry: &'a Registry,
    place: Place,
    files: Files,
    lock: Lock,
    seen: Seen,
    /// What mnemo has written here.
    record: Record,
    read_at: SystemTime,
}

/// What a repository is read for.
pub enum Purpose<'r> {
    /// To write files that git ignores.
    Private(&'r Record),
    /// To write or check files that are committed.
    Shared,
}

impl<'a> Repository<'a> {
    /// `project` is its id, which it need not be marked with yet.
    pub fn read(
        env: &Env,
        registry: &'a Registry,
        place: &Place,
        project: &str,
        purpose: Purpose,
    ) -> Result<Self> {
        let read_at = SystemTime::now();
        let read_specs = || registry.specs.par_iter().for_each(|spec| _ = spec.in_repository());
        let (files, ()) = rayon::join(|| Files::of(place), read_specs);
        let unignored = match purpose {
            Purpose::Private(_) => None,
            Purpose::Shared => Some(files::unignored(env, place)?),
        };
        let subfolders = files.subfolders(registry, unignored.as_ref());
        let checkout = Checkout {
            unignored,
            folders_with_instructions: subfolders.with_instructions.iter().cloned().collect(),
            ..Checkout::new(&place.tree, project)
        };
        let (user_env, env) = (env, env.within(checkout));
        let (lock, lock_fault) = match Lock::read(&env) {
            Ok(lock) => (lock, None),
            Err(problem) if env.is_sharing() => return Err(problem.into()),
            Err(problem) => (Lock::default(), Some(problem)),
        };
        let scope = scope_of(place);
        let (mut record, preferred) = match purpose {
            Purpose::Private(record) => {
                let record = record.without(&scope, |piece| {
                    files.tracks(&piece.path) || lock.has_file(&env, &piece.path)
                });
                (record, sources::followed_by_the_user(user_env))
            }
            Purpose::Shared => (lock.as_record(&env, &scope), Vec::new()),
        };
        record.committed = lock.places(&env);
        let seen = Seen::default();
        let mut addons = sources::parts(&env, registry, &record, &lock, &preferred, &seen);
        addons.counted.extend(subfolders.counted());
        addons.counted.extend(lock_fault.map(|problem| problem.explain() + "."));
        let of_part = |(index, part)| Some((index, Programs::of(env.checkout.as_deref(), part)?));
        let programs = addons.parts.iter().enumerate().filter_map(of_part).collect();
        let (approvals, place) = (Approvals::load(&env)?, place.clone());
        Ok(Repository {
            env,
            addons,
            approvals,
            programs,
            registry,
            place,
            files,
            lock,
            seen,
            record,
            read_at,
        })
    }

    /// A marked project's, with what a private sync would do now.
    pub fn preview(
        env: &Env,
        registry: &'a Registry,
        record: &Record,
        project: &Project,
    ) -> Result<(Self, Plan)> {
        let repository = Repository::read(
            env,
            registry,
            &project.place,
            &project.id().0,
            Purpose::Private(record),
        )?;
        let plan = Plan::new(Record::default(), repository.private_request(env));
        Ok((repository, plan))
    }

    /// Whether `sync` has been run in any checkout of the project.
    pub fn is_synced(&self) -> bool {
        self.env
            .checkout
            .iter()
            .any(|checkout| Stamps::exist_in_project(&self.env, &checkout.project))
    }

    /// All that it would run, approved or not.
    pub fn programs(&self) -> impl Iterator<Item = (&Part, &Programs)> {
        self.programs.iter().map(|(index, programs)| (&self.addons.parts[*index], programs))
    }

    /// What waits for `mnemo trust`.
    pub fn unapproved(&self) -> impl Iterator<Item = (&Part, &Programs)> {
        self.programs().filter(|(part, programs)| !self.approvals.has(&part.label(), programs))
    }

    fn scope(&self) -> Scope {
        scope_of(&self.place)
    }
}

fn scope_of(place: &Place) -> Scope {
    Scope::Synced { root: place.root.clone(), tree: place.tree.clone() }
}

pub fn has_shared_files(place: &Place) -> bool {
    Lock::path(&place.tree).exists()
}
