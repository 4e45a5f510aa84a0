//! The team's files that are not served, and why.

use super::{Finding, Inventory, passed, warning};
use crate::base::problem::Problem;
use crate::base::text;
use crate::memory::team::{self, FOLDER};

pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let Some(project) = inventory.marked() else { return Vec::new() };
    let tree = &project.place.tree;
    let (served, skipped) = team::check(tree);
    let mut findings = Vec::new();
    if served > 0 {
        let count = text::count(served, "shared memory", "shared memories");
        findings.push(passed("team.ok", format!("{FOLDER} holds {count}")).headline());
    }
    for (path, Problem { cause, hint }) in skipped {
        let message = format!("{} is skipped: {cause}", text::one_line(&path));
        findings.push(warning("team.skipped", message).fix(hint).at(&tree.join(path)));
    }
    findings
}
