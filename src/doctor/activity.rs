//! What the hooks' log says about the real agents.

use super::{Finding, Status, Survey};
use crate::agent::spec::Moment;
use crate::base::env::DAY;
use crate::base::text;
use crate::hook::{Activity, LogEntry};
use crate::session::files;

/// After this long, an error that nothing followed is history too.
const RECENT: i64 = 7 * DAY;

pub fn examine(survey: &Survey) -> Vec<Finding> {
    let activity = Activity::load(survey.env);
    let age = |entry: &LogEntry| survey.env.now().saturating_sub(entry.time.0);
    let failure = |entry: &LogEntry| {
        let error = entry.error.as_ref()?;
        Some(format!("its {} hook failed {}: {error}", entry.event, text::ago(age(entry))))
    };
    let unwritable = files::write_trouble(survey.env);
    let mut findings = Vec::from_iter(unwritable.map(|problem| {
        Status::Error.problem("store.unwritable", problem).at(&survey.env.data_dir)
    }));
    for wiring in survey.wirings().filter(|wiring| wiring.hook_for(Moment::Stop).is_some()) {
        let Some(last) = activity.last_fired.get(wiring.spec.hook_id()) else {
            let finding =
                Status::Skipped.finding("hooks.not-fired", "no hook of its has fired yet");
            findings.push(
                finding.of(wiring.spec).fix("send it a prompt in a project that is opted in"),
            );
            continue;
        };
        let timeouts =
            activity.timeouts.iter().filter(|it| it.agent == last.agent && age(it) < RECENT);
        if let Some(latest) = timeouts.clone().next_back() {
            let hooks = text::count(timeouts.count(), "hook", "hooks");
            let message = format!(
                "{hooks} timed out in the past week, last its {} hook {}",
                latest.event,
                text::ago(age(latest))
            );
            let finding = Status::Warning.finding("hooks.timed-out", message).of(wiring.spec);
            findings
                .push(finding.fix("if it goes on, move the data folder to a faster, local disk"));
        }
        let own_error = activity.last_error.iter().filter(|entry| entry.agent == last.agent);
        match failure(last).filter(|_| age(last) < RECENT) {
            Some(message) => {
                let finding = Status::Warning.finding("hooks.last-error", message).of(wiring.spec);
                findings
                    .push(finding.fix("remove the cause; the next hook that works clears this"));
            }
            None => {
                let fired = format!("its last hook was {}, {}", last.event, text::ago(age(last)));
                findings.push(Status::Ok.finding("hooks.fired", fired).of(wiring.spec));
                findings.extend(own_error.filter_map(failure).map(|message| {
                    Status::Ok.finding("hooks.last-error", message).of(wiring.spec)
                }));
            }
        }
    }
    findings
}
