//! What the types of a hook dialect cannot say.

use super::fault::{Fault, holds, is_id, placeholders, require};
use crate::agent::spec::{
    Deny, Event, Expected, Hooks, Moment, Object, OneOrMore, Reply, Rows, When,
};

pub fn validate(hooks: &Hooks) -> Result<(), Fault> {
    hooks.payload.sources().into_iter().try_for_each(sources)?;
    [&hooks.tools.command, &hooks.tools.file, &hooks.tools.patch]
        .into_iter()
        .try_for_each(sources)?;
    test(&hooks.payload.fresh)?;
    let notice = hooks.notice.clone().map(Reply::Json);
    hooks.reply.iter().chain(&notice).try_for_each(carrier)?;
    let mut replies =
        hooks.reply.iter().chain(hooks.events.values().flat_map(|event| &event.reply));
    require(
        notice.is_none() || replies.all(|reply| matches!(reply, Reply::Json(_))),
        "notice",
        || "a `notice` cannot go with a reply in plain text".into(),
    )?;
    for id in hooks.guests.iter().map(|guest| &guest.id).chain(&hooks.shared_as) {
        require(is_id(id), id, || format!("`{id}` cannot name an agent"))?;
    }
    hooks.guests.iter().try_for_each(|guest| test(&guest.when))?;
    if let Some(transcript) = &hooks.transcript {
        [&transcript.user, &transcript.assistant, &transcript.summary]
            .into_iter()
            .flatten()
            .chain(&transcript.interjections)
            .chain(&transcript.plans)
            .try_for_each(rows)?;
        transcript.compacted.iter().chain(&transcript.caught_up).try_for_each(test)?;
    }
    hooks.events.iter().try_for_each(|(name, event)| check_event(name, event))
}

fn check_event(name: &str, event: &Event) -> Result<(), Fault> {
    let single = [&event.skip, &event.subagent, &event.repeats].into_iter().flatten();
    single.chain(&event.defer).chain(&event.failed).try_for_each(test)?;
    let can_start_one = matches!(event.means, Moment::Prompt | Moment::SessionStart);
    require(event.subagent.is_none() || can_start_one, name, || {
        "`subagent` is only for the events that mean prompt and session-start".into()
    })?;
    require(event.repeats.is_none() || event.means == Moment::Prompt, name, || {
        "`repeats` is only for the event that means prompt".into()
    })?;
    require(
        (event.defer.is_empty() && event.failed.is_empty()) || event.means == Moment::Stop,
        name,
        || "`defer` and `failed` are only for the event that means stop".into(),
    )?;
    let is_fit = match &event.deny {
        None => !event.means.precedes_a_tool(),
        Some(Deny::Reply(_)) if matches!(event.means, Moment::Prompt | Moment::Stop) => true,
        Some(_) => event.means.precedes_a_tool(),
    };
    require(is_fit, name, || {
        "an event before a tool needs `deny`, and of the others only prompt and stop take one, as a reply".into()
    })?;
    event.ask.iter().try_for_each(carrier)?;
    if let Some(Deny::Reply(reply)) = &event.deny {
        carrier(reply)?;
    }
    match (event.means, &event.reply) {
        (Moment::Approve, reply) => require(reply.is_some(), name, || {
            format!("`{name}` needs the `reply` that allows a tool")
        }),
        (_, None) => Ok(()),
        (Moment::Stop | Moment::PostCompact, Some(reply)) => carrier(reply),
        (moment, Some(reply)) if moment.precedes_the_model() || moment.precedes_a_tool() => {
            carrier(reply)
        }
        (moment, Some(_)) => {
            require(false, name, || format!("mnemo has nothing to reply at {}", moment.name()))
        }
    }
}

fn carrier(reply: &Reply) -> Result<(), Fault> {
    let reply = &match reply {
        Reply::Json(object) => object.clone(),
        Reply::Text(_) => Object::from_iter([("reply".into(), reply.to_value())]),
    };
    placeholders(reply, &["text", "event"])?;
    let near = reply.keys().next().map_or("[hooks", String::as_str);
    require(holds(reply, "text"), near, || {
        "this reply needs `{text}` where mnemo's words go".into()
    })
}

pub fn rows(rows: &Rows) -> Result<(), Fault> {
    sources(&rows.text)?;
    rows.each.iter().try_for_each(|list| sources(&OneOrMore::One(list.clone())))?;
    if !rows.with.is_empty() {
        test(&rows.with)?;
    }
    test(&rows.when)
}

pub fn sources(sources: &OneOrMore) -> Result<(), Fault> {
    sources.list().iter().filter(|from| *from != ".").try_for_each(|from| source(from))
}

fn source(source: &str) -> Result<(), Fault> {
    require(source.starts_with(['/', '$']), &format!("\"{source}\""), || {
        format!("`{source}` must be a JSON pointer such as /cwd, or a $VARIABLE")
    })
}

pub fn test(when: &When) -> Result<(), Fault> {
    require(!when.is_empty(), "{}", || {
        "a test needs a field, as in { \"/status\" = \"error\" }".into()
    })?;
    when.iter().try_for_each(|(from, expected)| {
        source(from)?;
        let mistyped = matches!(expected, Expected::Equal(value) if value.is_object());
        require(!mistyped, &format!("\"{from}\""), || {
            format!("give `{from}` a value, a list of values, or {{ set = true }}")
        })
    })
}
