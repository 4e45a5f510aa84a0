//! A repository's hook, which runs only while it is just what the user approved.

use std::sync::Arc;
use std::time::Instant;

use super::answer::Answer;
use super::occasion::Occasion;
use super::{contract, failure, run_in};
use crate::base::{fs, text};
use crate::package::approvals::Approvals;
use crate::package::kinds::hook::{HOOK, Hook, RepositoryHook};
use crate::package::launch::PROJECT;
use crate::package::placing::Origin;
use crate::package::{Part, repository};
use crate::project::Project;
use crate::session::files;

/// `None` if the event is not for this hook.
pub fn run(
    occasion: &Occasion,
    project: &Project,
    name: &str,
    served: &RepositoryHook,
    deadline: Instant,
) -> Option<Answer> {
    let tree = &project.place.tree;
    let is_due =
        occasion.fault.is_some() || !contract::inputs(occasion, &served.hook, tree).is_empty();
    if !is_due || (served.only_in_subfolders && is_started_at_a_root(occasion, project)) {
        return None;
    }
    let mut env = repository::within(occasion.payload.env, project);
    env.vars.insert(PROJECT.into(), tree.to_string_lossy().into());
    let approvals = match Approvals::load(&env) {
        Ok(approvals) => approvals,
        Err(error) => {
            return Some(failure(occasion, Some(name), served.hook.denies_on_error, &error));
        }
    };
    let as_served = Part::new(name, &HOOK, Origin::Declared, Arc::new(served.hook.clone()));
    // The session's start has told of those that were never approved.
    if !approvals.knows(&as_served.label()) {
        return None;
    }
    // A source that cannot be read keeps its last good parts.
    let part = repository::read_again(&env, &HOOK, name, &served.source).unwrap_or(Some(as_served));
    let approved = part.as_ref().filter(|part| repository::is_approved(&env, &approvals, part));
    if let Some(hook) = approved.and_then(Part::body_as::<Hook>) {
        return run_in(occasion, &env, tree, name, hook, deadline);
    }
    let notice = format!(
        "mnemo: this repository's hook `{name}` has changed, so it is passed over. Run `mnemo trust`."
    );
    let is_news = files::first_today(
        &env,
        &format!("changed-{}", text::short_digest(&format!("{} {name}", tree.display()))),
    );
    Some(Answer { notices: if is_news { vec![notice] } else { Vec::new() }, ..Answer::default() })
}

fn is_started_at_a_root(occasion: &Occasion, project: &Project) -> bool {
    let start = occasion.payload.paths(&occasion.dialect.hooks.payload.folder).into_iter().next();
    start.is_some_and(|start| {
        [&project.place.tree, &project.place.root].contains(&&fs::real(&start))
    })
}
