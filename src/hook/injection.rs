//! What the model is told, put together within the agent's size cap.

use anyhow::Result;

use super::event::HookEvent;
use super::sources::{self, Rules};
use super::{own_notes, watchdog};
use crate::agent::planted::{Channel, Planted};
use crate::agent::spec::{Limit, Registry};
use crate::base::text::{self, clip, count};
use crate::memory::{
    Block, Budget, EntryKind, Given, JournalEntry, Memory, MemoryId, Outdated, ProjectMemory,
    RECALL_BUDGET, Role, TEXT_LIMIT, Verdict, defuse, projection, turn_digest,
};
use crate::package::served::ScopedRule;
use crate::session::briefing::Briefing;
use crate::session::conversation::Conversation;
use crate::session::{Handover, Newcomer};

const START_NOTE: &str = include_str!("../../templates/hook/start.md");
const SUBAGENT: &str = include_str!("../../templates/hook/subagent.md");
const REMINDER: &str = include_str!("../../templates/hook/reminder.md");
const OUTDATED: &str = include_str!("../../templates/hook/outdated.md");
const SUBAGENT_BUDGET: usize = 2000;
/// In characters: the line for the user, and a title in it.
const NOTICE: usize = 160;
const TITLE: usize = 50;

pub struct Injection<'a> {
    event: &'a HookEvent<'a>,
    memory: &'a mut ProjectMemory,
    text: String,
    given: Vec<JournalEntry>,
    /// The name of the agent whose session is handed over in full.
    handed_over: Option<String>,
}

impl<'a> Injection<'a> {
    pub fn new(event: &'a HookEvent<'a>, memory: &'a mut ProjectMemory) -> Injection<'a> {
        Injection { event, memory, text: String::new(), given: Vec::new(), handed_over: None }
    }

    /// The hand-over, the protocol and the block, unless the conversation holds them. If it does,
    /// what has changed in the memories that it was given. Then those of the repository's instructions that it lacks.
    pub fn add_memory(&mut self, state: &mut Conversation) -> Result<()> {
        own_notes::withhold(self.event, self.memory)?;
        if state.briefing.is_missing() {
            self.add_check_word();
            if !state.has_begun && state.briefing == Briefing::Missing {
                self.add_handover()?;
            }
            state.shown = self.add_block(START_NOTE, self.event.config.context_budget)?;
            state.titled.clear();
            state.cited.clear();
            state.rules.clear();
            state.texts.clear();
            state.briefing = state.briefing.given(self.event.dialect.event.transient);
        } else {
            self.add_corrections(state)?;
        }
        self.add_rules(sources::instructions(self.event)?, state);
        Ok(())
    }

    fn add_corrections(&mut self, state: &mut Conversation) -> Result<()> {
        let Outdated { ids, replacements } = self.memory.outdated(&state.texts)?;
        let numbers = Vec::from_iter(ids.iter().map(|id| format!("#{id}"))).join(", ");
        if ids.is_empty()
            || !self.add_note(EntryKind::Correction, None, &OUTDATED.replace("{numbers}", &numbers))
        {
            return Ok(());
        }
        state.texts.retain(|(id, _)| !ids.contains(id));
        state.shown.retain(|id| !ids.contains(id));
        state.titled.retain(|id| !ids.contains(id));
        state.cited.retain(|id| !ids.contains(id));
        let chars = self.event.config.context_budget.min(RECALL_BUDGET);
        let block = self.fit(chars, |budget| Ok(Block::corrected(&replacements, budget)))?;
        if !block.ids.is_empty() {
            state.shown.extend(&block.in_full);
            self.give(EntryKind::Correction, None, block.ids, &block.text);
        }
        Ok(())
    }

    /// Notes how the memories read that the conversation has just been given.
    pub fn note_texts(&self, state: &mut Conversation) {
        let given = self.given.iter().flat_map(|entry| &entry.memories).chain(&state.shown);
        let is_new = |id: &&MemoryId| state.texts.iter().all(|(known, _)| known != *id);
        if !self.given.is_empty() {
            let new = Vec::from_iter(given.filter(is_new).copied());
            // The reply is worth more than hearing of a later change.
            state.texts.extend(self.memory.text_hashes(&new).unwrap_or_default());
        }
    }

    /// The whole reply at a subagent's start.
    pub fn for_subagent(mut self) -> Result<Option<String>> {
        own_notes::withhold(self.event, self.memory)?;
        self.add_block(SUBAGENT, self.event.config.context_budget.min(SUBAGENT_BUDGET))?;
        self.add_rules(sources::instructions(self.event)?, &mut Conversation::default());
        Ok(self.reply())
    }

    pub fn add_reminder(&mut self) {
        self.add_note(EntryKind::Reminder, None, REMINDER);
    }

    /// The memories that fit a prompt, each once in a conversation.
    pub fn add_recalled(&mut self, prompt: &str, state: &mut Conversation) -> Result<()> {
        let HookEvent { config, dialect, payload, .. } = self.event;
        let deadline = watchdog::halfway(self.event.moment);
        // A message keeps only the start of a long paste, and the question often follows it.
        let whole =
            payload.text(&dialect.hooks.payload.prompt).filter(|whole| whole.len() > TEXT_LIMIT);
        let digest = turn_digest(Role::User, prompt);
        let prompt = whole.as_deref().unwrap_or(prompt);
        let given = Given { texts: &state.shown, titles: &state.titled };
        let nearest = self.memory.recall(prompt, given, deadline)?;
        state.note_task(&nearest);
        let chars = config.context_budget.min(RECALL_BUDGET);
        let block = self.fit(chars, |budget| Ok(Block::recalled(&nearest, budget)))?;
        for near in nearest.iter().filter(|near| block.ids.contains(&near.ranked.found.id)) {
            let id = near.ranked.found.id;
            if near.verdict == Verdict::Title {
                state.titled.push(id);
            } else {
                state.used.push(id);
                state.shown.push(id);
            }
        }
        if !block.ids.is_empty() {
            self.give(EntryKind::Prompt, Some(digest), block.ids, &block.text);
        }
        Ok(())
    }

    /// Each once in a conversation. One that does not fit comes with the next file or prompt.
    pub fn add_rules(&mut self, rules: Rules, state: &mut Conversation) {
        for (name, ScopedRule { paths, text, file, folder, .. }) in rules {
            let scope = Vec::from_iter(paths.into_iter().chain(folder.map(|folder| folder + "/")))
                .join(", ");
            let title = match file {
                None => format!("The user's rule for {scope}"),
                Some(file) if scope.is_empty() => {
                    format!("This repository's instructions in {file}")
                }
                Some(file) => format!("This repository's instructions in {file}, for {scope}"),
            };
            let note = format!("{title}:\n\n{text}\n\n");
            if !state.rules.contains(&name)
                && self.add_note(EntryKind::Rule, Some(name.clone()), &note)
            {
                state.rules.push(name);
            }
        }
    }

    /// The memories that cite the files, those of the task first, and each once in a conversation.
    pub fn add_citing(
        &mut self,
        files: String,
        mut memories: Vec<Memory>,
        state: &mut Conversation,
    ) -> Result<()> {
        memories.sort_by_cached_key(|memory| {
            let place = state.task.iter().position(|&id| id == memory.id);
            (memory.standing.tier(), !memory.pinned, place.unwrap_or(usize::MAX))
        });
        let chars = self.event.config.context_budget.min(RECALL_BUDGET);
        let block = self.fit(chars, |budget| {
            Ok(Block::citing(&memories, &state.cited, &state.shown, budget))
        })?;
        if !block.ids.is_empty() {
            state.cited.extend(&block.ids);
            state.used.extend(&block.ids);
            state.shown.extend(&block.ids);
            self.give(EntryKind::File, Some(files), block.ids, &block.text);
        }
        Ok(())
    }

    pub fn reply(&self) -> Option<String> {
        if self.text.is_empty() { None } else { self.event.dialect.reply(self.text.trim_end()) }
    }

    /// The line that tells the user what the model was given.
    pub fn notice(&self) -> Option<String> {
        let mut parts =
            Vec::from_iter(self.handed_over.iter().map(|agent| format!("where {agent} stopped")));
        for JournalEntry { kind, memories, .. } in &self.given {
            if *kind == EntryKind::Start && !memories.is_empty() {
                parts.push(count(memories.len(), "memory", "memories"));
                continue;
            }
            // One that was forgotten this instant goes unnamed.
            for memory in memories.iter().flat_map(|&id| self.memory.get(id)) {
                let title = defuse(&memory.inline(&clip(&memory.title, TITLE)));
                parts.push(format!("#{} {title}", memory.id));
            }
        }
        let line = clip(&text::one_line(&format!("mnemo recalled {}", parts.join("; "))), NOTICE);
        if self.event.config.notices && !parts.is_empty() { Some(line) } else { None }
    }

    /// What was given and why.
    pub fn into_journal(mut self) -> Vec<JournalEntry> {
        if let Some(last) = self.given.last_mut() {
            last.chars = last.chars.saturating_sub(self.text.len() - self.text.trim_end().len());
        }
        self.given
    }

    /// All text goes through here, so that the journal accounts for it.
    fn give(&mut self, kind: EntryKind, subject: Option<String>, ids: Vec<MemoryId>, text: &str) {
        let (at, chars) = (self.memory.store.now(), text.chars().count());
        self.text += text;
        match self.given.last_mut().filter(|last| last.kind == kind && last.subject == subject) {
            Some(last) => {
                last.memories.extend(ids);
                last.chars += chars;
            }
            None => self.given.push(JournalEntry { at, kind, subject, memories: ids, chars }),
        }
    }

    /// Returns whether it fitted.
    fn add_note(&mut self, kind: EntryKind, subject: Option<String>, note: &str) -> bool {
        let fits = self.excess(note) == 0;
        if fits {
            self.give(kind, subject, Vec::new(), note);
        }
        fits
    }

    /// It travels with the block, so that its arrival proves the block's.
    fn add_check_word(&mut self) {
        let HookEvent { env, dialect, .. } = self.event;
        let is_for = |planted: &Planted| planted.hook_id == dialect.agent;
        if let Some(sentence) = Planted::hand_out(env, Channel::Hook, is_for) {
            self.add_note(EntryKind::Start, None, &format!("{sentence}\n"));
        }
    }

    fn add_handover(&mut self) -> Result<()> {
        let HookEvent { env, config, project, session, .. } = self.event;
        let newcomer = Newcomer { project, agent: session.agent, session: Some(session.id) };
        if let Some(Handover { text, from }) = Handover::to(&newcomer, env, config, self.memory)?
            && self.add_note(EntryKind::Handover, from.as_ref().map(|info| info.id.clone()), &text)
        {
            self.handed_over = from.map(|info| Registry::name_of(env, &info.agent));
        }
        Ok(())
    }

    /// Returns the memories whose text the agent now sees, here or in its projection.
    fn add_block(&mut self, note: &str, chars: usize) -> Result<Vec<MemoryId>> {
        let HookEvent { project, dialect, .. } = self.event;
        self.add_note(EntryKind::Start, None, note);
        let block = self.fit(chars, |budget| self.memory.context(budget))?;
        if !projection::is_current(self.memory, project, dialect.agent) {
            self.give(EntryKind::Start, None, block.ids, &block.text);
        }
        Ok(block.in_full)
    }

    fn fit(&self, chars: usize, render: impl Fn(Budget) -> Result<Block>) -> Result<Block> {
        let mut budget = Budget::chars(chars);
        match self.event.limit() {
            Some(Limit::Bytes(most)) => budget.bytes = most.saturating_sub(self.text.len()),
            Some(Limit::Characters(most)) => {
                budget.chars = chars.min(most.saturating_sub(self.text.chars().count()));
            }
            None => {}
        }
        // Only text that the agent counts twice, such as emoji, takes another round.
        loop {
            let block = render(budget)?;
            match self.excess(&block.text) {
                0 => return Ok(block),
                excess => {
                    budget.chars = block.text.chars().count().saturating_sub(excess.div_ceil(2))
                }
            }
        }
    }

    /// By how much `more` would break the cap.
    fn excess(&self, more: &str) -> usize {
        let units = |text: &str| text.encode_utf16().count();
        match self.event.limit() {
            Some(Limit::Bytes(most)) => (self.text.len() + more.len()).saturating_sub(most),
            Some(Limit::Characters(most)) => (units(&self.text) + units(more)).saturating_sub(most),
            None => 0,
        }
    }
}
