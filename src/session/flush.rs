//! Moving what waits in conversations' files into the store.

use std::time::Duration;

use anyhow::Result;

use super::conversation::{Conversation, Phase};
use super::pending_journal::PendingJournal;
use super::state_file::StateFile;
use super::transcript::{Message, MessageKind};
use crate::base::env::Env;
use crate::base::text::first_bytes;
use crate::memory::{
    Change, EntryKind, JournalEntry, Origin, SaveStatus, Session, TEXT_LIMIT, Time,
};

/// Changes the store and a conversation's file together. The file is saved only after the commit;
/// if its words come again, the store folds them.
pub fn commit<T>(
    env: &Env,
    change: &Change,
    session: &Session,
    timeout: Duration,
    work: impl FnOnce(&mut Conversation) -> Result<T>,
) -> Result<T> {
    // The store's lock comes first, so that waiting for it keeps no other hook from the file.
    let (mut file, state, value) = change.commit(|| {
        let (file, mut state) = StateFile::open(env, session, timeout)?;
        let value = work(&mut state)?;
        Ok((file, state, value))
    })?;
    file.save(&state)?;
    Ok(value)
}

/// Work for `commit`. Returns whether any memory was stored.
pub fn drain(change: &Change, session: &Session, state: &mut Conversation) -> Result<bool> {
    let PendingJournal { status, journal, begun_at } = std::mem::take(&mut state.pending);
    let (store, messages) = (&change.store, std::mem::take(&mut state.capture.buffer));
    let at = status.as_ref().map_or(store.now(), |status| status.active_at);
    if let Some(begun_at) = begun_at {
        store.begin_session(session, begun_at)?;
        state.phase = Phase::Open;
    }
    for entry in &journal {
        store.add_to_journal(session, entry)?;
    }
    for message in &messages {
        store_message(change, session, message, at, state.capture.opening.as_deref())?;
    }
    if let Some(status) = status {
        store.set_session_status(session, &status)?;
    }
    Ok(messages.iter().any(Message::holds_memory))
}

fn store_message(
    change: &Change,
    session: &Session,
    message: &Message,
    at: Time,
    opening: Option<&str>,
) -> Result<()> {
    let (store, by) = (&change.store, Origin::hook(session.agent));
    let note = |kind, id| {
        let entry = JournalEntry { memories: vec![id], ..JournalEntry::new(at, kind) };
        store.add_to_journal(session, &entry)
    };
    if let Some(role) = message.kind.role() {
        store.archive(session, role, &message.text, at)?;
    }
    if message.kind == MessageKind::Summary {
        let summary = first_bytes(&message.text, TEXT_LIMIT / 2);
        let id = change.summarize(session, summary, &by)?.id;
        store.link_to_session(session.project, session.id, id, opening)?;
        note(EntryKind::Summary, id)?;
    }
    for learning in message.learnings() {
        let Some(saved) = change.capture(&learning, &by)? else { continue };
        if saved.outcome == SaveStatus::Created {
            store.link_to_session(session.project, session.id, saved.id, None)?;
        }
        note(EntryKind::Save, saved.id)?;
    }
    Ok(())
}
