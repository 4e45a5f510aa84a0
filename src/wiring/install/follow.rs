//! The parts of the agents that `addons.toml` follows, beside those that it declares.

use super::bundles;
use super::counted::counted;
use super::merge::{apply_lists, take};
use super::wiring::Wiring;
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::package::kinds::KINDS;
use crate::package::{Addons, Broken, Holder};
use crate::wiring::plan::Record;

/// Where two have one name, the declared one wins, or else a bundle's, or else that of the first agent in `follow`.
pub fn with_followed(
    mut addons: Addons,
    env: &Env,
    registry: &Registry,
    record: &Record,
) -> Addons {
    bundles::take(&mut addons, env, registry);
    let specs = addons.lists.follow.iter().filter_map(|id| registry.get(id));
    let wirings = Vec::from_iter(specs.map(|spec| Wiring::of_user(env, spec, record)));
    for kind in KINDS {
        let mut held = Vec::new();
        for wiring in &wirings {
            let holdings = wiring.holdings(record, kind);
            held.extend(
                holdings.held.into_iter().filter(|held| held.found.holder != Holder::Borrowed),
            );
            addons.looked_at.extend(holdings.looked_at);
            addons.broken.extend(holdings.faults.into_iter().map(|problem| Broken {
                kind: Some(kind),
                name: None,
                problem,
            }));
        }
        take(&mut addons, kind, held, env, registry);
    }
    let count = |wiring: &Wiring| counted(&wiring.target(), record.pieces_of(&wiring.owner));
    addons.counted.extend(wirings.iter().filter_map(count));
    apply_lists(&mut addons);
    addons
}
