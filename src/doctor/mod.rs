//! Whether mnemo really works here: the plan as findings, what would silence it all the same, and
//! its commands tried out. Nothing here prints, and nothing outside a scratch folder is written.

mod activity;
mod addons;
mod agents;
mod command;
mod declared;
mod files;
mod finding;
mod inventory;
mod live;
mod machine;
mod model;
mod programs;
mod project;
mod reach;
mod repository;
mod scratch;
mod servers;
mod sessions;
mod trust;
mod verified;

use crate::wiring::install::Wiring;
use crate::wiring::plan::Plan;
use finding::{failure, passed, skipped, warning};

pub use crate::agent::spec::Status;
pub use finding::Finding;
pub use inventory::Inventory;
pub use verified::{NOT_VERIFIED, Proof, Verified};

/// The agent's own settings that would silence mnemo in any project. Hooks that are only just being
/// written cannot be trusted yet, so `with_trust` may leave that out.
pub fn silencers(wiring: &Wiring, with_trust: bool) -> Vec<Finding> {
    let mut findings = declared::examine(wiring, None, with_trust);
    findings.retain(|finding| finding.status.is_fault());
    findings
}

/// What keeps mnemo itself from working through these wirings.
pub fn examine_wiring(inventory: &Inventory, wirings: &[&Wiring]) -> Vec<Finding> {
    of_wiring(inventory, &inventory.plan(), wirings)
}

fn of_wiring(inventory: &Inventory, plan: &Plan, wirings: &[&Wiring]) -> Vec<Finding> {
    let mut all = machine::examine(inventory);
    all.extend(files::examine(inventory, plan));
    for wiring in wirings {
        all.extend(command::examine(wiring));
        all.extend(declared::examine(wiring, inventory.marked(), true));
        all.extend(reach::examine(inventory, wiring));
    }
    all.extend(live::examine(inventory, wirings));
    all
}

/// Each finding once, an agent's together.
pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let plan = inventory.plan();
    let mut all = agents::examine(inventory);
    all.extend(project::examine(inventory, &plan));
    all.extend(repository::examine(inventory));
    all.extend(model::examine(inventory.env));
    all.extend(of_wiring(inventory, &plan, &Vec::from_iter(inventory.wirings())));
    all.extend(addons::examine(inventory, &plan));
    all.extend(activity::examine(inventory));
    all.extend(sessions::examine(inventory));
    all.extend(verified::examine(inventory));

    let mut findings = Vec::new();
    for finding in all {
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    findings.sort_by(|a, b| a.agent.cmp(&b.agent));
    findings
}
