//! Bundles in the lock. Where one is not fetched, its pin and the recorded digests answer for it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Repository;
use super::drift::Drift;
use super::lock::{Entry, Lock, Pin};
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::bundle::Bundle;
use crate::package::kinds::KINDS;
use crate::package::placing::Origin;
use crate::package::{Addons, Part, Unusable};
use crate::wiring::plan::{Remark, State};

fn unread<'a>(env: &'a Env, addons: &'a Addons) -> impl Iterator<Item = &'a Bundle> {
    Bundle::all_of(&addons.bundles)
        .filter(|bundle| !bundle.is_allowed(env) || bundle.working(env).is_none())
}

/// For the parts of each bundle that cannot be read, so that they keep their names and their files.
pub fn stand_ins(env: &Env, addons: &Addons, lock: &Lock) -> Vec<Part> {
    let problem =
        Problem::new("its bundle is not fetched, so what was generated from it stays", "");
    let body = Arc::new(Unusable { problem, keeps_last: true });
    let mut parts = Vec::new();
    for bundle in unread(env, addons) {
        let root = bundle.pinned(env).unwrap_or_default();
        let origin = Origin::Bundle { name: bundle.name.clone(), place: root.clone(), root };
        let pins = lock.pins.iter().filter(|pin| pin.bundle == bundle.name);
        parts.extend(pins.flat_map(|pin| &pin.parts).filter_map(|label| {
            let (noun, name) = label.split_once(':')?;
            let kind = KINDS.into_iter().find(|kind| kind.noun == noun)?;
            Some(Part::new(name, kind, origin.clone(), body.clone()))
        }));
    }
    parts
}

impl Repository<'_> {
    /// `remarks` are those of the plan that generates the files.
    pub(super) fn pins(&self, remarks: &[&Remark]) -> BTreeSet<Pin> {
        self.addons.bundles.iter().filter_map(|declared| self.pin(declared, remarks)).collect()
    }

    fn pin(&self, declared: &Part, remarks: &[&Remark]) -> Option<Pin> {
        let Bundle { name, commit, subfolder, .. } = declared.body_as::<Bundle>()?.clone();
        let parts = self.addons.parts.iter().filter(|part| part.origin.bundle() == Some(&name));
        let among =
            |list| parts.clone().filter(|part| part.is_among(list)).map(Part::label).collect();
        let is_untrusted = |part: &&Part| {
            remarks.iter().any(|remark| {
                (remark.state, remark.surface, &remark.name)
                    == (State::Untrusted, part.kind.surface, &part.name)
            })
        };
        Some(Pin {
            untrusted: parts.clone().filter(is_untrusted).map(Part::label).collect(),
            parts: parts.clone().map(Part::label).collect(),
            skip: among(&self.addons.lists.skip),
            weaken: among(&self.addons.lists.weaken),
            agents: declared.agents.clone(),
            bundle: name.clone(),
            commit,
            subfolder,
        })
    }

    pub fn has_unread_bundles(&self) -> bool {
        unread(&self.env, &self.addons).next().is_some()
    }

    pub(super) fn is_from_an_unread_bundle(&self, entry: &Entry) -> bool {
        unread(&self.env, &self.addons).any(|bundle| entry.from == bundle.label())
    }

    /// What is out of step with the bundles that cannot be read.
    pub fn drift_by_pins(&self) -> Vec<Drift> {
        let (pins, mut drift) = (self.pins(&[]), Vec::new());
        for bundle in unread(&self.env, &self.addons) {
            let of_it = |file: &str, state| Drift {
                file: file.into(),
                state,
                source: Some(bundle.label()),
            };
            let mut differing = pins.symmetric_difference(&self.lock.pins);
            if differing.any(|pin| pin.bundle == bundle.name) {
                drift.push(of_it(".agents/addons.lock", "stale"));
            }
            for entry in self.lock.entries().filter(|entry| entry.from == bundle.label()) {
                let path = self.place.tree.join(&entry.file);
                let mut others = self.lock.entries_at(&self.env, &path).iter();
                if !path.exists() {
                    drift.push(of_it(&entry.file, "missing"));
                } else if !others
                    .any(|other| other.stands_for(entry) && other.is_as_recorded(&self.env))
                {
                    drift.push(of_it(&entry.file, "edited"));
                }
            }
        }
        drift
    }
}
