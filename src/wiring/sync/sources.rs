//! A repository's parts: those of `.agents/addons.toml` and its bundles, and those in every agent's project files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use rayon::prelude::*;

use super::lock::Lock;
use super::pins;
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::package::kinds::{KINDS, rule};
use crate::package::placing::{Choices, Seen, Target};
use crate::package::{AddonFile, Addons, Broken, Held, Holdings, Kind};
use crate::wiring::install::counted::counted;
use crate::wiring::install::{bundles, merge};
use crate::wiring::plan::{Made, Record};

/// Whose version the user would rather have. A fault in that file is for other commands to report.
pub fn followed_by_the_user(env: &Env) -> Vec<String> {
    AddonFile::read(env).map(|file| file.lists().follow).unwrap_or_default()
}

/// In a clash, the agents of the repository's own `follow` win, and then the `preferred` ones.
pub fn parts(
    env: &Env,
    registry: &Registry,
    record: &Record,
    lock: &Lock,
    preferred: &[String],
    seen: &Seen,
) -> Addons {
    let mut addons = Addons::load(env, registry);
    bundles::take(&mut addons, env, registry);
    if env.is_sharing() {
        let stand_ins = pins::stand_ins(env, &addons, lock);
        addons.parts.extend(stand_ins);
    }
    let preferred = preferred.iter().filter_map(|name| Some(registry.named(name)?.id.clone()));
    let ranking = Vec::from_iter(addons.lists.follow.iter().cloned().chain(preferred));
    let choices = Choices::default();
    let targets = Vec::from_iter(
        registry.specs.iter().map(|spec| Target::new(env, spec.in_repository(), &choices, seen)),
    );
    let holdings: Vec<_> =
        KINDS.par_iter().map(|kind| holdings(&targets, &record.made(seen), kind)).collect();
    for (kind, Holdings { mut held, faults, looked_at }) in KINDS.into_iter().zip(holdings) {
        addons.looked_at.extend(looked_at);
        let broken = |problem| Broken { kind: Some(kind), name: None, problem };
        addons.broken.extend(faults.into_iter().map(broken));
        let rank = |held: &Held| ranking.iter().position(|id| held.part.origin.agent() == Some(id));
        held.sort_by_cached_key(|held| {
            (rank(held).unwrap_or(usize::MAX), held.found.place.clone())
        });
        settle_clashes(env, &addons, &mut held, |held| rank(held).is_some());
        merge::take(&mut addons, kind, held, env, registry);
    }
    addons.parts.sort_by_cached_key(|part| {
        (KINDS.iter().position(|kind| *kind == part.kind), rule::placing_order(part))
    });
    let ours = Vec::from_iter(
        record
            .installs
            .iter()
            .flat_map(|install| &install.pieces)
            .filter(|piece| piece.within.is_some())
            .cloned(),
    );
    addons.counted.extend(targets.iter().filter_map(|target| counted(target, &ours)));
    merge::apply_lists(&mut addons);
    addons
}

/// Each file or entry once, however many agents and links lead to it.
fn holdings(targets: &[Target], made: &Made, kind: &'static Kind) -> Holdings {
    let is_ours = |place: &Path, key: &[String]| made.has(place, key);
    let (mut all, mut faults, mut looked_at) = (Vec::new(), Vec::new(), Vec::new());
    for target in targets {
        let findings = Holdings::find(target, &is_ours, kind);
        all.extend(findings.found.into_iter().map(|found| (target, found)));
        looked_at.extend(findings.looked_at);
        faults.extend(findings.faults);
    }
    // The agent that sees most in it reads it.
    all.sort_by_cached_key(|(target, found)| {
        let imports = target.spec.instructions.as_ref().is_some_and(|own| own.imports);
        (found.holder, found.place.is_symlink(), Reverse((found.fields.len(), imports)))
    });
    let mut known = HashSet::new();
    all.retain(|(target, found)| {
        let entry =
            if found.is_whole() { None } else { Some((found.key.clone(), found.name.clone())) };
        known.insert((target.env.real(&found.place), entry))
    });
    looked_at.extend(all.iter().map(|(_, found)| found.place.clone()));
    let held = all.into_iter().map(|(target, found)| Held::read(target, kind, found)).collect();
    Holdings { held, faults, looked_at }
}

/// Where agents have different things under one name and none is preferred, no other agent gets either.
fn settle_clashes(
    env: &Env,
    addons: &Addons,
    held: &mut [Held],
    is_preferred: impl Fn(&Held) -> bool,
) {
    let mut by_name: BTreeMap<String, Vec<&mut Held>> = BTreeMap::new();
    for held in held.iter_mut().filter(|held| held.found.obstacle.is_none()) {
        by_name.entry(held.part.name.to_lowercase()).or_default().push(held);
    }
    for (name, mut namesakes) in by_name.into_iter().filter(|(_, namesakes)| namesakes.len() > 1) {
        let contents = BTreeSet::from_iter(namesakes.iter().map(|held| &held.content));
        let agents = BTreeSet::from_iter(namesakes.iter().map(|held| held.part.origin.agent()));
        let is_declared = addons
            .parts
            .iter()
            .any(|part| part.kind == namesakes[0].part.kind && part.name.to_lowercase() == name);
        if contents.len() == 1
            || agents.len() == 1
            || is_declared
            || namesakes.iter().any(|held| is_preferred(held))
        {
            continue;
        }
        let place = |held: &&mut Held| {
            let place = &held.found.place;
            let folder =
                if held.found.key.is_empty() { place.parent().unwrap_or(place) } else { place };
            env.show(folder)
        };
        let places = Vec::from_iter(BTreeSet::from_iter(namesakes.iter().map(place))).join(" and ");
        let first = agents.into_iter().flatten().next().unwrap_or_default();
        let cause = format!(
            "{places} differ in it; to choose, put `follow = [\"{first}\"]` into .agents/addons.toml"
        );
        namesakes.iter_mut().for_each(|held| held.refuse(&cause));
    }
}
