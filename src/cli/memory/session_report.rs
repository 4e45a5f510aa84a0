//! One session, as `mnemo sessions show` tells of it.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::display::{fit, indented};
use crate::agent::spec::Registry;
use crate::base::env::Env;
use crate::base::text::{self, clip, count, squeeze};
use crate::cli::ui::{self, ACCENT, BOLD, DIM, paint};
use crate::memory::{
    EntryKind, JournalEntry, MemoryId, ProjectMemory, Role, SessionInfo, Time, turn_digest,
};
use crate::session::{Sessions, Words};

/// Characters of a turn, outside JSON.
const TURN: usize = 600;

#[derive(Serialize)]
pub struct SessionReport {
    #[serde(flatten)]
    info: SessionInfo,
    turns: Vec<Words>,
    files: Vec<String>,
    given: Vec<Given>,
    /// Of all that was given.
    characters: usize,
    saved: Vec<Title>,
}

#[derive(Serialize)]
struct Given {
    at: Time,
    why: EntryKind,
    /// The prompt's words, the file's path, or the id of the session that was handed over.
    subject: Option<String>,
    memories: Vec<Title>,
    characters: usize,
}

#[derive(Serialize)]
struct Title {
    id: MemoryId,
    /// `None` if the memory is no longer live.
    title: Option<String>,
}

impl SessionReport {
    pub fn of(sessions: &Sessions, project: &ProjectMemory, info: SessionInfo) -> Result<Self> {
        let turns = sessions.turns(&info)?;
        let title = |id| Title { id, title: project.get_live(id).ok().map(|live| live.title) };
        let digests =
            Vec::from_iter(turns.iter().map(|turn| turn_digest(Role::User, &turn.content)));
        let prompt =
            |digest| Some(turns[digests.iter().position(|own| *own == digest)?].content.clone());
        let (mut given, mut saved) = (Vec::new(), Vec::new());
        for JournalEntry { at, kind, subject, memories, chars } in sessions.journal(&info, None)? {
            let subject =
                if kind == EntryKind::Prompt { subject.and_then(prompt) } else { subject };
            match kind {
                EntryKind::Edit => {}
                EntryKind::Save | EntryKind::Summary => saved.extend(memories),
                _ => given.push(Given {
                    at,
                    why: kind,
                    subject,
                    memories: memories.into_iter().map(title).collect(),
                    characters: chars,
                }),
            }
        }
        saved.sort();
        saved.dedup();
        Ok(SessionReport {
            files: sessions.edited_files(&info)?,
            characters: given.iter().map(|part| part.characters).sum(),
            saved: saved.into_iter().map(title).collect(),
            info,
            turns,
            given,
        })
    }

    pub fn say(&self, env: &Env) {
        let SessionInfo { agent, id, status, .. } = &self.info;
        let name = format!("{} session {id}", Registry::name_of(env, agent));
        say!("{}", paint(BOLD, text::one_line(&name)));
        let facts = [
            Some(format!("Last active {}", text::ago(env.now() - status.active_at.0))),
            status.checkout.as_ref().map(|folder| format!("in {}", env.show(Path::new(folder)))),
            status.branch.as_ref().map(|branch| format!("on {branch}")),
        ];
        let facts = Vec::from_iter(facts.into_iter().flatten()).join(", ");
        let state = if status.finished { "" } else { " Its last turn did not finish." };
        say!("{}", paint(DIM, ui::hang("", &format!("{facts}.{state}"))));

        heading("Said", self.turns.is_empty());
        for Words { role, content, .. } in &self.turns {
            say!("  {}\n{}", paint(ACCENT, role.name()), indented(&clip(&squeeze(content), TURN)));
        }
        heading("Edited", self.files.is_empty());
        for file in &self.files {
            say!("  {}", text::one_line(file));
        }
        heading(&format!("Given, {} in all", characters(self.characters)), false);
        for given in &self.given {
            let cost = format!("({})", characters(given.characters));
            let reason = fit(&given.reason(), ui::width().saturating_sub(cost.len() + 3));
            say!("  {reason} {}", paint(DIM, cost));
            say_titles("    ", &given.memories);
        }
        heading("Saved", self.saved.is_empty());
        say_titles("  ", &self.saved);
    }
}

impl Given {
    fn reason(&self) -> String {
        let subject = self.subject.as_ref().map(|text| squeeze(text::first_bytes(text, 1000)));
        match (self.why, subject) {
            (EntryKind::Handover, Some(id)) => format!("Hand-over from {id}"),
            (EntryKind::Correction, _) => "Corrections of what it was given".into(),
            (EntryKind::Handover, None) => "A line for each recent session".into(),
            (EntryKind::Prompt, Some(prompt)) => format!("For the prompt \"{prompt}\""),
            (EntryKind::Prompt, None) => "For a prompt".into(),
            (EntryKind::File, Some(file)) => format!("For the file {file}"),
            (EntryKind::File, None) => "For a file".into(),
            (EntryKind::Rule, name) => format!("The rule {}", name.unwrap_or_default()),
            (EntryKind::Reminder, _) => "A reminder to save".into(),
            _ => "At the start".into(),
        }
    }
}

fn heading(name: &str, is_empty: bool) {
    say!("\n{}{}", paint(BOLD, name), if is_empty { "\n  Nothing." } else { "" });
}

fn say_titles(indent: &str, titles: &[Title]) {
    for Title { id, title } in titles {
        let lead = format!("{indent}#{id} ");
        let title = title.as_deref().unwrap_or("(since forgotten or superseded)");
        say!("{}{}", paint(ACCENT, &lead), fit(title, ui::width().saturating_sub(lead.len())));
    }
}

fn characters(n: usize) -> String {
    count(n, "character", "characters")
}
