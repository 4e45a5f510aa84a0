//! What mnemo does at each moment, the same for every agent. The reply comes first and needs only
//! reads, so that a busy store cannot hold it up.

use anyhow::Result;

use super::cited::Cited;
use super::dialect::UNNAMED;
use super::event::{HookEvent, own_messages};
use super::injection::Injection;
use super::privacy::PrivacyFilter;
use super::reply::merged;
use super::{news, recorder, sources};
use crate::agent::spec::Moment;
use crate::base::problem;
use crate::memory::{Marks, ProjectMemory, Session, Store, Time};
use crate::session::briefing::Briefing;
use crate::session::conversation::Conversation;
use crate::session::pending_journal::PendingJournal;
use crate::session::reminder::Reminder;
use crate::session::state_file::{self, StateFile};
use crate::session::transcript::{Message, fingerprints};

pub fn run(event: &HookEvent, answer: impl Fn(Option<String>)) -> Result<()> {
    if cfg!(debug_assertions) && event.env.var("MNEMO_TEST_FAULT") == Some("panic") {
        panic!("a test asked for this");
    }
    match event.moment {
        Moment::Approve => answer(event.approval()),
        Moment::AfterTool => after_tool(event, answer)?,
        Moment::SubagentStart => {
            let mut memory = event.memory(event.open_store()?.0)?;
            answer(Injection::new(event, &mut memory).for_subagent()?);
        }
        _ => in_conversation(event, answer)?,
    }
    Ok(())
}

fn in_conversation(event: &HookEvent, answer: impl Fn(Option<String>)) -> Result<()> {
    let mut own = own_messages(event.dialect, event.payload);
    let (file, state) = match capture(event, &mut own) {
        Ok((file, state)) => (Ok(file), state),
        Err(error) => (Err(error), assumed_state(event)),
    };
    let (store, unwritable) = event.open_store()?;
    let mut memory = event.memory(store)?;

    let mut handler = Handler { event, state, own };
    let reply = handler.reply(&mut memory)?;
    let trouble = unwritable.as_ref().or(file.as_ref().err());
    let trouble = trouble.map(|error| format!("nothing can be saved: {}", problem::explain(error)));
    let checkout = Some(&*event.project.place.tree);
    answer(merged(reply, news::reply(event.env, event.dialect, checkout, trouble.as_deref())));
    // What prompts recalled waits for the turn's end, so that a prompt writes nothing to the store.
    let ends_turn = matches!(event.moment, Moment::Stop | Moment::SessionEnd);
    let used = if ends_turn { std::mem::take(&mut handler.state.used) } else { Vec::new() };
    file?.save(&handler.state)?;
    unwritable.map_or_else(|| recorder::run(event, &memory, &handler.state, &used), Err)
}

/// It comes often, so it writes nothing to the store, and opens the conversation's file only at need.
fn after_tool(event: &HookEvent, answer: impl Fn(Option<String>)) -> Result<()> {
    if !event.edited().is_empty() {
        capture(event, &mut [])?;
    }
    let (Some(used), Some(_)) = (event.dialect.file_use(event.payload), event.dialect.shape())
    else {
        return Ok(());
    };
    let rules = sources::rules_for(event, &used.files)?;
    let Cited { mut memory, files, memories } = Cited::find(event, &used.files)?;
    if rules.is_empty() && memories.is_empty() {
        return Ok(());
    }
    // A subagent has a context of its own, so what it is given must not count for its parent.
    let subagent = event.payload.text(&event.dialect.hooks.payload.subagent);
    let reader = Session { id: subagent.as_deref().unwrap_or(event.session.id), ..event.session };
    let (mut file, mut state) = StateFile::open(event.env, &reader, event.patience())?;
    if subagent.is_some() && state.task.is_empty() {
        let parent = state_file::peek(&state_file::path(event.env, &event.session));
        state.task = parent.map(|parent| parent.task).unwrap_or_default();
    }
    let mut handler = Handler { event, state, own: Vec::new() };
    let mut injection = Injection::new(event, &mut memory);
    injection.add_rules(rules, &mut handler.state);
    injection.add_citing(files, memories, &mut handler.state)?;
    answer(if subagent.is_some() { injection.reply() } else { handler.deliver(injection) });
    file.save(&handler.state)
}

/// Puts the event's words into the conversation's file, where they outlast a busy store and the
/// deadline.
fn capture<'a>(
    event: &HookEvent<'a>,
    own: &mut [Message],
) -> Result<(StateFile<'a>, Conversation)> {
    let session = &event.session;
    let (mut file, mut state) = StateFile::open(event.env, session, event.patience())?;
    let facts = event.facts(&state.capture);
    let mut delta = event.delta(&facts, &state.capture);
    if delta.as_ref().is_some_and(|delta| delta.compacted) {
        state.briefing = Briefing::Missing;
        state.reminder = state.reminder.compacted();
    }
    // Some agents give a subagent an id of its own, under which no one ever spoke.
    if event.moment == Moment::AfterTool && !state.has_begun {
        return Ok((file, state));
    }
    state.drop_expired(Time(event.env.now()), event.config.history_days);
    PrivacyFilter { event, capture: &mut state.capture }.run(own, delta.as_mut());
    if event.is_on_record(&state.capture) {
        note_activity(event, &mut state.pending);
    } else {
        let read = delta.iter().flat_map(|delta| &delta.messages);
        Marks::of(event.env, session.project)?.add(session.id, &fingerprints(read.chain(&*own)))?;
    }
    state.capture.take_in(&facts, own, delta);
    file.save(&state)?;
    Ok((file, state))
}

/// Resuming or closing a session is no activity.
fn note_activity(event: &HookEvent, pending: &mut PendingJournal) {
    let (moment, edited, place) = (event.moment, event.edited(), &event.project.place);
    if matches!(moment, Moment::Prompt | Moment::Stop) || !edited.is_empty() {
        let has_failed = event.dialect.event.failed.iter().any(|when| event.payload.passes(when));
        pending.note_activity(event.env, place, moment == Moment::Stop && !has_failed);
    }
    for file in edited {
        pending.note_edit(event.env, place, &file);
    }
}

/// Without its file, a conversation is taken to hold the block if its start could bring one.
fn assumed_state(event: &HookEvent) -> Conversation {
    let start = event.dialect.event_at(Moment::SessionStart);
    let held = event.moment == Moment::Prompt && start.is_some_and(|start| !start.mute);
    let briefing = if held { Briefing::Held } else { Briefing::Missing };
    Conversation { briefing, ..Conversation::default() }
}

struct Handler<'a> {
    event: &'a HookEvent<'a>,
    state: Conversation,
    /// The words in the payload.
    own: Vec<Message>,
}

impl Handler<'_> {
    fn reply(&mut self, memory: &mut ProjectMemory) -> Result<Option<String>> {
        let HookEvent { config, dialect, payload, .. } = *self.event;
        self.notice_new_session(&memory.store)?;
        self.notice_saves(&memory.store)?;
        self.notice_compaction();
        let reaches_model = dialect.shape().is_some();
        let mut injection = Injection::new(self.event, memory);
        match self.event.moment {
            Moment::SessionStart | Moment::PostCompact if reaches_model => {
                injection.add_memory(&mut self.state)?;
            }
            Moment::Prompt if reaches_model => {
                if !self.follows_up() && self.state.reminder.is_due() && config.auto_save {
                    self.state.reminder = self.state.reminder.given_with_prompt();
                    injection.add_reminder();
                }
                injection.add_memory(&mut self.state)?;
                for prompt in &self.own {
                    injection.add_recalled(&prompt.text, &mut self.state)?;
                }
            }
            Moment::Stop => {
                let deferred = dialect.event.defer.iter().any(|defer| payload.passes(defer));
                if self.end_turn(deferred) {
                    injection.add_reminder();
                }
            }
            _ => {}
        }
        self.state.has_begun |= matches!(self.event.moment, Moment::Prompt | Moment::Stop);
        Ok(self.deliver(injection))
    }

    /// The reply, with the user's notice. What it gives goes into the journal.
    fn deliver(&mut self, injection: Injection) -> Option<String> {
        injection.note_texts(&mut self.state);
        let (reply, notice) = (injection.reply(), injection.notice());
        if !self.event.ambiguous {
            for mut entry in injection.into_journal() {
                if !self.event.is_on_record(&self.state.capture) {
                    entry.subject = None;
                }
                self.state.pending.add(entry);
            }
        }
        let Some(notice) = notice else { return reply };
        self.event.dialect.with_notice(reply, &notice)
    }

    /// With its start pending, a new session needs no write to the store until a turn ends.
    fn notice_new_session(&mut self, store: &Store) -> Result<()> {
        if self.event.moment == Moment::SessionStart
            && self.event.is_on_record(&self.state.capture)
            && !store.has_session(&self.event.session)?
        {
            self.state.pending.begin(self.event.env, &self.event.project.place);
        }
        Ok(())
    }

    /// A tool call does not say which conversation it is from, so any save in the project counts.
    fn notice_saves(&mut self, store: &Store) -> Result<()> {
        let latest = store.last_save(self.event.session.project, None)?.unwrap_or(0);
        if self.state.last_save.is_some_and(|seen| seen != latest) {
            self.state.reminder = Reminder::Excused;
        }
        self.state.last_save = Some(latest);
        Ok(())
    }

    /// Up to three events announce one compaction, and only the first may count: the block can be
    /// back by the time of the last.
    fn notice_compaction(&mut self) {
        let (dialect, state) = (self.event.dialect, &mut self.state);
        match self.event.moment {
            Moment::PostCompact if dialect.event_at(Moment::PreCompact).is_some() => {}
            Moment::PreCompact | Moment::PostCompact => {
                state.briefing = Briefing::Compacted;
                state.reminder = state.reminder.compacted();
            }
            // Conversations without an id cannot be told apart, so each start is a new one.
            Moment::SessionStart if self.event.session.id == UNNAMED => {
                (state.briefing, state.has_begun) = (Briefing::Missing, false);
            }
            Moment::SessionStart => {
                let is_fresh = self.event.payload.passes(&dialect.hooks.payload.fresh);
                state.briefing = state.briefing.session_started(is_fresh);
            }
            Moment::Stop => state.briefing = state.briefing.turn_ended(),
            _ => {}
        }
    }

    /// Whether reminders force a turn at the end of one, and do not wait for a prompt.
    fn follows_up(&self) -> bool {
        let stop = self.event.dialect.event_at(Moment::Stop);
        stop.is_some_and(|stop| stop.reply.is_some()) && !self.event.config.silent
    }

    /// Counts the turn, and returns whether to force another for a reminder.
    fn end_turn(&mut self, deferred: bool) -> bool {
        let (config, follows_up) = (self.event.config, self.follows_up());
        let state = &mut self.state;
        let counts = config.auto_save && !deferred && !state.reminder.is_excused();
        state.reminder = state.reminder.turn_ended(if counts { config.save_interval } else { 0 });
        let forces = counts && follows_up && state.reminder.is_due();
        if forces {
            state.reminder = Reminder::Excused;
        }
        forces
    }
}
