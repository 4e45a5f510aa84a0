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
mod project;
mod reach;
mod scratch;
mod team;
mod trust;

pub use crate::agent::spec::Status;
pub use finding::Finding;
pub use survey::Survey;

/// The agent's own settings that would silence mnemo in any project. Hooks that are only just being
/// written cannot be trusted yet, so `with_trust` may leave that out.
pub fn silencers(wiring: &crate::wiring::install::Wiring, with_trust: bool) -> Vec<Finding> {
    declared::examine(wiring, None, with_trust)
        .into_iter()
        .filter(|it| it.status.is_fault())
        .collect()
}

/// Each finding once, an agent's together.
pub fn examine(survey: &Survey) -> Vec<Finding> {
    let plan = survey.plan();
    let mut all = agents::examine(survey);
    all.extend(project::examine(survey, &plan));
    all.extend(team::examine(survey));
    all.extend(machine::examine(survey));
    all.extend(model::examine(survey.env));
    all.extend(files::examine(survey, &plan));
    for wiring in survey.wirings() {
        all.extend(command::examine(wiring));
        all.extend(declared::examine(wiring, survey.marked(), true));
        all.extend(reach::examine(survey, wiring));
    }
    all.extend(live::examine(survey));
    all.extend(addons::examine(survey));
    all.extend(activity::examine(survey));

    let mut findings = Vec::new();
    for finding in all {
        if !findings.contains(&finding) {
            findings.push(finding);
        }
    }
    findings.sort_by(|a, b| a.agent.cmp(&b.agent));
    findings
}
