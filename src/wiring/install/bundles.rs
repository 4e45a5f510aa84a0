//! The parts of the bundles that `addons.toml` declares.

use super::merge;
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::approvals::Approvals;
use crate::package::bundle::{Bundle, Contents};
use crate::package::kinds::KINDS;
use crate::package::{Addons, Part, Programs};

const STAYS_PRIVATE: &str = "it needs its bundle's own folder, so only a private sync can give it";

/// From what is fetched already, with no use of the network.
pub fn take(addons: &mut Addons, env: &Env, registry: &Registry) {
    for declared in addons.bundles.clone() {
        let Some(bundle) = declared.body_as::<Bundle>() else { continue };
        if !bundle.is_allowed(env) {
            addons.waiting.insert(declared.label());
            addons.parts.push(declared.clone());
            continue;
        }
        addons.bundle_faults.extend(lack(env, bundle));
        addons.looked_at.extend(bundle.pinned(env));
        match Contents::of(env, bundle) {
            Ok(Some(contents)) => take_one(addons, &declared, &contents, env, registry),
            Ok(None) => {}
            Err(problem) => addons.bundle_faults.push(problem),
        }
    }
    if env.checkout.is_none() && !addons.bundles.is_empty() {
        let approvals = Approvals::load(env).unwrap_or_else(|error| {
            addons.bundle_faults.push(Problem::of(&error, ""));
            Approvals::default()
        });
        let waiting =
            programs(addons).filter(|(part, programs)| !approvals.has(&part.label(), programs));
        addons.waiting = waiting.map(|(part, _)| part.label()).collect();
    }
}

/// All that the user's own bundles would run.
pub fn programs(addons: &Addons) -> impl Iterator<Item = (&Part, Programs)> {
    let parts = addons.parts.iter().filter(|part| part.origin.bundle().is_some());
    parts.filter_map(|part| Some((part, Programs::of(None, part)?)))
}

fn take_one(
    addons: &mut Addons,
    declared: &Part,
    contents: &Contents,
    env: &Env,
    registry: &Registry,
) {
    addons.counted.extend(contents.passed_over());
    for kind in KINDS {
        let mut holdings = contents.holdings(kind);
        for held in &mut holdings.held {
            held.part.agents.clone_from(&declared.agents);
            if env.is_sharing() && contents.is_named_by(held) {
                held.refuse(STAYS_PRIVATE);
            }
        }
        addons.bundle_faults.extend(holdings.faults);
        merge::take(addons, kind, holdings.held, env, registry);
    }
}

/// Why the pinned version cannot be read, if it cannot.
fn lack(env: &Env, bundle: &Bundle) -> Option<Problem> {
    let name = &bundle.name;
    let fetcher = if env.checkout.is_some() { "sync" } else { "setup refresh" };
    match bundle.pinned(env) {
        Some(folder) if folder.is_dir() => None,
        Some(_) => Some(Problem::new(
            format!("the pinned commit of the bundle `{name}` is not fetched"),
            format!("run `mnemo {fetcher}`"),
        )),
        None => Some(Problem::new(
            format!("the bundle `{name}` has no `commit`"),
            format!("run `mnemo update {name}`"),
        )),
    }
}
