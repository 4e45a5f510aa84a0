//! Parts from several sources in one list, where each name counts once.

use std::collections::HashMap;
use std::sync::Arc;

use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::problem::Problem;
use crate::package::placing::{Origin, Surface};
use crate::package::{Addons, Broken, Held, Holder, Kind, Part, Unusable};

/// Of each kind, from all followed agents together.
const MOST_PARTS: usize = 1000;

/// Adds all that was found of one kind. Of two with one name, the earlier wins.
pub fn take(
    addons: &mut Addons,
    kind: &'static Kind,
    mut held: Vec<Held>,
    env: &Env,
    registry: &Registry,
) {
    if held.len() > MOST_PARTS {
        let cause = format!("the agents' files have more than {MOST_PARTS} {}", kind.heading);
        let problem = Problem::new(cause, "remove some");
        return addons.broken.push(Broken { kind: Some(kind), name: None, problem });
    }
    // Of a repository's instructions, each agent gets the paragraphs and the imports that it lacks.
    let goes_by_paragraph = env.checkout.is_some() && kind.surface == Surface::Instructions;
    for Held { found, .. } in &held {
        if (found.holder == Holder::Own && !goes_by_paragraph) || found.obstacle.is_some() {
            addons.native.insert((Some(found.place.clone()), found.name.clone()));
        }
    }
    // One that cannot be passed on does not take the name from one that can.
    held.sort_by_key(|held| held.found.obstacle.is_some());
    add(addons, kind, held, goes_by_paragraph, registry);
}

pub fn apply_lists(addons: &mut Addons) {
    for part in &mut addons.parts {
        part.may_weaken = part.is_among(&addons.lists.weaken);
        if part.origin.is_followed() && part.is_among(&addons.lists.skip) {
            part.agents = Some(Vec::new());
        }
    }
}

fn add(
    addons: &mut Addons,
    kind: &'static Kind,
    held: Vec<Held>,
    keeps_copies: bool,
    registry: &Registry,
) {
    let declared = addons.parts.iter().filter(|part| part.kind == kind);
    let mut names = HashMap::new();
    let mut contents = HashMap::new();
    for part in declared {
        names.insert(part.name.to_lowercase(), (part.origin.clone(), Some(part.body.content())));
        // What is shared of the others must not depend on whether a bundle is fetched.
        if part.origin.bundle().is_none() {
            contents.insert(part.body.content(), (part.name.clone(), part.origin.clone()));
        }
    }
    for Held { mut part, content, found } in held {
        addons.sources.extend(part.body.sources());
        // One agent may have the same thing under two names on purpose.
        let same = content.as_ref().and_then(|content| contents.get(content));
        let same =
            same.filter(|(_, origin)| !keeps_copies && origin.agent() != part.origin.agent());
        let cause = match (names.get(&part.name.to_lowercase()), same) {
            (Some((_, its_content)), _) if content.is_some() && *its_content == content => continue,
            (Some(_), _) if found.obstacle.is_some() => None,
            (Some((origin, _)), _) => Some(format!(
                "{} has another of that name, which comes first",
                source_name(origin, registry)
            )),
            (None, Some((name, _))) => Some(format!("it is the same as `{name}`")),
            (None, None) => {
                names.insert(part.name.to_lowercase(), (part.origin.clone(), content.clone()));
                contents.extend(
                    content.map(|content| (content, (part.name.clone(), part.origin.clone()))),
                );
                None
            }
        };
        if let Some(cause) = cause {
            part = Part {
                body: Arc::new(Unusable { problem: Problem::new(cause, ""), keeps_last: false }),
                ..part
            };
        }
        addons.parts.push(part);
    }
}

fn source_name(origin: &Origin, registry: &Registry) -> String {
    if let Some(bundle) = origin.bundle() {
        return format!("the bundle `{bundle}`");
    }
    origin.agent().map_or("addons.toml", |id| registry.get(id).map_or(id, |spec| &spec.name)).into()
}
