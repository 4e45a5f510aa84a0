//! The note that tells a new session where the last one stopped.

use anyhow::Result;

use super::sessions::Sessions;
use crate::agent::spec::Registry;
use crate::base::config::Config;
use crate::base::env::{DAY, Env};
use crate::base::redact;
use crate::base::text::{self, clip, squeeze};
use crate::memory::{ProjectMemory, Role, SessionInfo, Time, defuse};
use crate::project::Project;

const FRAME: &str = include_str!("../../templates/hook/handover.md");
/// In characters: the whole note, and the request in another session's line.
const LIMIT: usize = 1500;
const LINE: usize = 100;
const HOUR: i64 = 3600;
const MOST_LINES: usize = 3;
/// How many of the day's sessions are searched for this checkout's last.
const MOST_SESSIONS: usize = 50;

pub struct Handover {
    pub text: String,
    /// The session that it tells of in full.
    pub from: Option<SessionInfo>,
}

/// Whom a hand-over is for.
pub struct Newcomer<'a> {
    pub project: &'a Project,
    pub agent: &'a str,
    /// `None` for a tool call, which may come from any of the agent's open sessions.
    pub session: Option<&'a str>,
}

impl Newcomer<'_> {
    fn may_be(&self, info: &SessionInfo) -> bool {
        match self.session {
            Some(id) => info.agent == self.agent && info.id == id,
            None => info.agent == self.agent && !info.is_closed,
        }
    }

    /// Whether the checkout's last session is worth more than a line.
    fn may_continue(&self, last: &SessionInfo, now: Time) -> bool {
        let is_fresh = now.0 - last.status.active_at.0 <= HOUR;
        !last.status.finished || (last.agent != self.agent && is_fresh)
    }
}

impl Handover {
    /// `None` if it is switched off, or no other session said anything within a day.
    pub fn to(
        newcomer: &Newcomer,
        env: &Env,
        config: &Config,
        memory: &ProjectMemory,
    ) -> Result<Option<Handover>> {
        if !config.handover || !config.history_enabled {
            return Ok(None);
        }
        let (now, tree) = (memory.store.now(), &newcomer.project.place.tree);
        let sessions = Sessions::read(env, memory)?;
        let mut recent = sessions.with_turns(Time(now.0 - DAY), MOST_SESSIONS)?;
        recent.retain(|info| !newcomer.may_be(info));
        let last = recent.iter().position(|info| info.ran_in(tree));
        let from =
            last.filter(|&at| newcomer.may_continue(&recent[at], now)).map(|at| recent.remove(at));

        let mut lines = match &from {
            Some(info) => account(&sessions, info, &who_and_when(env, info))?,
            None => Vec::new(),
        };
        for info in recent.iter().take(MOST_LINES) {
            let Some(request) = sessions.first_request(info)? else { continue };
            let elsewhere = info.status.checkout.is_some() && !info.ran_in(tree);
            let place = if elsewhere { ", in another checkout" } else { "" };
            let state = if info.status.finished { "" } else { ", unfinished" };
            let lead = format!("Recent session of {}{place}{state}: ", who_and_when(env, info));
            lines.push(NoteLine::new(lead, &request, LINE));
        }
        Ok(if lines.is_empty() { None } else { Some(Handover { text: fitted(&lines), from }) })
    }
}

/// Our own words, then someone else's, which may be cut.
struct NoteLine {
    lead: String,
    quoted: String,
}

impl NoteLine {
    /// It stays one line, so that no quoted text can pass for another line or for the frame.
    fn new(lead: impl AsRef<str>, quoted: &str, longest: usize) -> NoteLine {
        let safe = |text: &str| defuse(&text::one_line(text));
        // An earlier release may have stored it, which knew fewer secrets.
        let start = squeeze(&redact::text(text::first_bytes(quoted, longest * 8)));
        NoteLine { lead: safe(lead.as_ref()), quoted: clip(&safe(&start), longest) }
    }
}

fn account(sessions: &Sessions, info: &SessionInfo, who: &str) -> Result<Vec<NoteLine>> {
    let unfinished = "did not finish: it was interrupted, or is still running";
    let state = if info.status.finished { "finished" } else { unfinished };
    let first = sessions.first_request(info)?;
    let latest = sessions.last_words(info, Role::User)?.filter(|last| Some(last) != first.as_ref());
    let files = Some(sessions.edited_files(info)?.join(", ")).filter(|files| !files.is_empty());
    let parts = [
        ("Its summary: ", sessions.summary(info)?.map(|summary| summary.content)),
        ("First request: ", first),
        ("Latest request: ", latest),
        ("Last reply: ", sessions.last_words(info, Role::Assistant)?),
        ("Files edited: ", files),
    ];
    let opening = format!("The last session here was of {who}. Its last turn {state}.");
    let mut lines = vec![NoteLine::new(opening, "", 0)];
    for (lead, quoted) in parts {
        lines.extend(quoted.map(|quoted| NoteLine::new(lead, &quoted, LIMIT)));
    }
    let lead = "For its turns, call mem_search with history and session ";
    lines.push(NoteLine::new(lead, &info.id, LINE));
    Ok(lines)
}

/// `Codex, 5 minutes ago, on branch main`.
fn who_and_when(env: &Env, info: &SessionInfo) -> String {
    let name = clip(&Registry::name_of(env, &info.agent), 30);
    let ago = text::ago(env.now() - info.status.active_at.0);
    match &info.status.branch {
        Some(branch) => format!("{name}, {ago}, on branch {}", clip(branch, 50)),
        None => format!("{name}, {ago}"),
    }
}

/// Cuts the longest quotations first, until the note fits.
fn fitted(lines: &[NoteLine]) -> String {
    let lengths = Vec::from_iter(lines.iter().map(|line| line.quoted.chars().count()));
    let leads: usize = lines.iter().map(|line| line.lead.chars().count() + 1).sum();
    let room = LIMIT.saturating_sub(FRAME.chars().count() + leads);
    let fits =
        |longest: &usize| lengths.iter().map(|length| length.min(longest)).sum::<usize>() <= room;
    let longest = Vec::from_iter(1..=room).partition_point(fits).max(1);
    let lines = lines.iter().map(|line| line.lead.clone() + &clip(&line.quoted, longest));
    FRAME.replace("{lines}", &Vec::from_iter(lines).join("\n"))
}
