//! Telling the user what has stopped working.

use std::path::Path;

use super::dialect::Dialect;
use super::log;
use crate::agent::spec::Moment;
use crate::base::env::Env;
use crate::base::{breakage, problem};

/// The command that says what is wrong with memory.
const MEMORY: &str = "doctor";

/// The reply that tells of each breakage once. `trouble` is what this event found wrong with memory.
pub fn reply(
    env: &Env,
    dialect: &Dialect,
    checkout: Option<&Path>,
    trouble: Option<&str>,
) -> Option<String> {
    let is_start = is_start(dialect);
    let is_urgent = trouble.is_some() && dialect.event.means == Moment::Prompt;
    if !(is_start || is_urgent) || !dialect.can_tell() {
        return None;
    }
    let news = breakage::note(env, MEMORY, None, trouble)
        .and_then(|()| breakage::take_news(env, checkout));
    let lines = news.unwrap_or_else(|error| {
        log::debug(&problem::explain(&error));
        // As on a full disk, there is no way to know that it has been said before.
        let trouble = if is_start { trouble } else { None };
        Vec::from_iter(trouble.map(|cause| breakage::line(MEMORY, cause)))
    });
    if lines.is_empty() { None } else { dialect.tell(&lines.join("\n")) }
}

/// A prompt stands in where the agent has no start, or shows nobody the reply to it.
fn is_start(dialect: &Dialect) -> bool {
    match dialect.event.means {
        Moment::SessionStart => true,
        Moment::Prompt => dialect
            .event_at(Moment::SessionStart)
            .is_none_or(|event| !Dialect { event, ..*dialect }.can_tell()),
        _ => false,
    }
}
