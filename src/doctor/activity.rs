//! What the hooks' log says about the real agents.

use super::{Finding, Inventory, passed, skipped, warning};
use crate::agent::spec::Moment;
use crate::base::env::{DAY, Env};
use crate::base::text;
use crate::hook::{Activity, LogEntry};

/// After this long, an error that nothing followed is history too.
const RECENT: i64 = 7 * DAY;

pub fn examine(inventory: &Inventory) -> Vec<Finding> {
    let activity = match Activity::load(inventory.env) {
        Ok(activity) => activity,
        Err(error) => return vec![skipped("hooks.unchecked", format!("{error:#}")).headline()],
    };
    let mut findings = Vec::new();
    for addon in inventory.addons_in_use() {
        let name = addon.name.as_str();
        if let Some(LogEntry { time, event, agent, error: Some(error), .. }) =
            activity.addons.get(name)
            && let age @ ..RECENT = inventory.env.now().saturating_sub(time.0)
        {
            let message = format!(
                "the hook `{name}` failed {}, at {event} in {agent}: {error}",
                text::ago(age)
            );
            let fix = "mend the hook; this is shown for a week after its last failure";
            findings.push(warning("addon.hook-failed", message).fix(fix));
        }
    }
    for wiring in inventory.wirings().filter(|wiring| wiring.hook_for(Moment::Stop).is_some()) {
        let own = of_agent(inventory.env, &activity, wiring.spec.hook_id());
        findings.extend(own.into_iter().map(|finding| finding.of(wiring.spec)));
    }
    findings
}

fn of_agent(env: &Env, activity: &Activity, agent: &str) -> Vec<Finding> {
    let Some(last) = activity.last_fired.get(agent) else {
        let fix = "send it a prompt in a project that is opted in";
        return vec![skipped("hooks.not-fired", "no hook of its has fired yet").fix(fix)];
    };
    let age = |entry: &LogEntry| env.now().saturating_sub(entry.time.0);
    let ago = |entry: &LogEntry| text::ago(age(entry));
    let failed = |entry: &LogEntry| {
        Some(format!("its {} hook failed {}: {}", entry.event, ago(entry), entry.error.as_ref()?))
    };
    let mut findings = Vec::new();
    let timeouts =
        activity.timeouts.iter().filter(|entry| entry.agent == agent && age(entry) < RECENT);
    if let Some(latest) = timeouts.clone().next_back() {
        let (hooks, event) = (text::count(timeouts.count(), "hook", "hooks"), &latest.event);
        let message =
            format!("{hooks} timed out in the past week, last its {event} hook {}", ago(latest));
        let fix = "if it goes on, move the data folder to a faster, local disk";
        findings.push(warning("hooks.timed-out", message).fix(fix));
    }
    if let Some(message) = failed(last)
        && age(last) < RECENT
    {
        let fix = "remove the cause; the next hook that works clears this";
        findings.push(warning("hooks.last-error", message).fix(fix));
    } else {
        let fired = format!("its last hook was {}, {}", last.event, ago(last));
        findings.push(passed("hooks.fired", fired));
        let earlier = activity.last_error.as_ref().filter(|entry| entry.agent == agent);
        findings.extend(earlier.and_then(failed).map(|error| passed("hooks.last-error", error)));
    }
    findings
}
